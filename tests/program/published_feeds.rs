//! Published timetables, judged by their table of calls alone. They are other people's files and
//! are not in the repository: `INTERLOCK_TEST_DATA` names the folder that holds them.

use std::collections::{BTreeMap, BTreeSet};

use crate::sandbox::{Sandbox, given};

struct Row {
    stop: String,
    train: String,
    planned_arrival: f64,
    arrival: f64,
    planned_departure: f64,
    departure: f64,
}

/// The latitude and longitude of each stop in radians, straight from the feed.
fn stops(feed: &std::path::Path) -> BTreeMap<String, [f64; 2]> {
    let mut zip = zip::ZipArchive::new(std::fs::File::open(feed).unwrap()).unwrap();
    let mut table = csv::Reader::from_reader(zip.by_name("stops.txt").unwrap());
    let rows = table.deserialize::<BTreeMap<String, String>>().map(Result::unwrap);
    let position = |row: &BTreeMap<String, String>| {
        ["stop_lat", "stop_lon"]
            .map(|key| row[key].trim().parse().map_or(f64::NAN, f64::to_radians))
    };
    rows.map(|row| (row["stop_id"].clone(), position(&row))).collect()
}

fn metres([lat1, lon1]: [f64; 2], [lat2, lon2]: [f64; 2]) -> f64 {
    let haversine = |angle: f64| (angle / 2.0).sin().powi(2);
    2.0 * 6_371_000.0
        * (haversine(lat2 - lat1) + lat1.cos() * lat2.cos() * haversine(lon2 - lon1)).sqrt().asin()
}

fn check(name: &str, date: &str, (runs, calls): (usize, usize)) {
    let data = given("INTERLOCK_TEST_DATA");
    let (sandbox, feed) = (Sandbox::new(), data.join(format!("gtfs/{name}.zip")));
    std::fs::copy(&feed, sandbox.path("feed.zip")).unwrap();
    let imported = sandbox.ok(&format!("import gtfs feed.zip --date {date} -o world.ilk"));
    assert_eq!((&imported["runs"], &imported["calls"]), (&runs.into(), &calls.into()));
    let ran = sandbox.ok("run world.ilk --for 4d --frame-ticks 100000 --calls calls.csv");
    assert_eq!((&ran["stuck"], &ran["calls_missed"]), (&serde_json::json!([]), &0.into()));

    let mut by_run: BTreeMap<String, Vec<Row>> = BTreeMap::new();
    let mut by_platform: BTreeMap<String, Vec<[f64; 4]>> = BTreeMap::new();
    for row in sandbox.rows("calls.csv") {
        let [planned_arrival, arrival, planned_departure, departure] =
            [5, 6, 7, 8].map(|column| row[column].parse().unwrap());
        let (stop, train) = (row[2].to_owned(), row[4].to_owned());
        by_run.entry(row[0].to_owned()).or_default().push(Row {
            stop,
            train,
            planned_arrival,
            arrival,
            planned_departure,
            departure,
        });
        by_platform.entry(row[3].to_owned()).or_default().push([
            arrival,
            departure,
            planned_arrival,
            planned_departure,
        ]);
    }
    let rows = || by_run.values().flatten();
    assert_eq!((by_run.len(), rows().count()), (runs, calls));
    assert!(rows().all(|row| row.departure >= row.planned_departure), "a train left early");

    let positions = stops(&feed);
    for hop in by_run.values().flat_map(|rows| rows.windows(2)) {
        let least = 2.0 * (metres(positions[&hop[0].stop], positions[&hop[1].stop]) / 1.5).sqrt();
        assert!(
            hop[1].arrival - hop[0].departure >= least,
            "{} to {} was too quick",
            hop[0].stop,
            hop[1].stop
        );
    }
    for (platform, stays) in &mut by_platform {
        stays.sort_by(|a, b| a.partial_cmp(b).unwrap());
        // Portions of one train come in together or leave together.
        let is_apart = |[a, b]: &[[f64; 4]; 2]| a[1] <= b[0] || a[2] == b[2] || a[3] == b[3];
        assert!(stays.array_windows().all(is_apart), "{platform} was shared");
    }

    let ends = |rows: &Vec<Row>| {
        [(rows[0].planned_departure as i64, 1), (rows.last().unwrap().planned_arrival as i64, -1)]
    };
    let mut changes: Vec<(i64, i64)> = by_run.values().flat_map(ends).collect();
    changes.sort_unstable();
    let peak = changes
        .iter()
        .fold((0, 0), |(now, most), (_, change)| (now + change, most.max(now + change)))
        .1;
    let fleet = imported["trains"].as_i64().unwrap();
    assert_eq!(rows().map(|row| &row.train).collect::<BTreeSet<_>>().len() as i64, fleet);
    let served = rows().map(|row| &row.stop).collect::<BTreeSet<_>>().len();
    let platforms = imported["platforms"].as_f64().unwrap() / served as f64;
    let punctual = rows().filter(|row| (row.arrival - row.planned_arrival).abs() <= 180.0).count()
        as f64
        / calls as f64;
    println!(
        "| {name} | {runs} | {calls} | {:.2}% | {fleet} | {peak} | {platforms:.2} | {:.0} |",
        100.0 * punctual,
        imported["track_km"].as_f64().unwrap()
    );
    // Its distinct one-way hops come to 416 km.
    assert!(name != "paris-metro" || imported["track_km"].as_f64() <= Some(1.25 * 416.0));
    assert!(punctual >= 0.97 && fleet <= 10 + 3 * peak && platforms <= 3.0);
}

#[test]
#[ignore = "needs INTERLOCK_TEST_DATA"]
fn a_week_of_caltrain_runs_each_days_own_service() {
    let data = given("INTERLOCK_TEST_DATA");
    let sandbox = Sandbox::new();
    std::fs::copy(data.join("gtfs/caltrain.zip"), sandbox.path("feed.zip")).unwrap();
    // Each call as its planned arrival from the start of the week, its trip and its stop.
    let calls = |first_day: i64, days: u8| -> BTreeSet<(i64, String, String)> {
        sandbox.ok(&format!(
            "import gtfs feed.zip --date 2017-07-{} --days {days} -o world.ilk",
            17 + first_day
        ));
        sandbox.ok("run world.ilk --for 7d3h --frame-ticks 1000000 --calls calls.csv");
        let call = |row: &csv::StringRecord| {
            let [planned, arrival] = [5, 6].map(|column| row[column].parse::<f64>().unwrap());
            assert!((arrival - planned).abs() <= 180.0, "{row:?}");
            (planned as i64 + 86_400 * first_day, row[1].to_owned(), row[2].to_owned())
        };
        // What starts in the next week is a repeat.
        let is_in_week = |row: &&csv::StringRecord| {
            row[0].split_once('@').unwrap().1.parse::<i64>().unwrap() < 86_400 * (7 - first_day)
        };
        sandbox.rows("calls.csv").iter().filter(is_in_week).map(call).collect()
    };
    let days: Vec<_> = (0..7).map(|day| calls(day, 1)).collect();
    println!("calls each day: {:?}", days.iter().map(BTreeSet::len).collect::<Vec<_>>());
    assert!(
        days[0].len() == 1481 && days[5].len() < days[0].len() && days[6].len() < days[5].len()
    );
    let (week, days) = (calls(0, 7), days.into_iter().flatten().collect::<BTreeSet<_>>());
    assert_eq!(week.symmetric_difference(&days).collect::<Vec<_>>(), Vec::<&(_, _, _)>::new());
}

macro_rules! feeds {
    ($($test:ident: $name:literal, $date:literal, $counts:expr;)*) => {$(
        #[test]
        #[ignore = "needs INTERLOCK_TEST_DATA"]
        fn $test() {
            check($name, $date, $counts);
        }
    )*};
}

// Amtrak's and Hyderabad's counts are less what they drop, which the reader's own tests add up.
// What is added is the night before. New York's are less the timing points that its trains pass.
feeds! {
    amtrak: "amtrak", "2021-10-13", (518 - 252, 8205 - 4286);
    caltrain: "caltrain", "2017-07-18", (92 + 1, 1481 + 22);
    hyderabad: "hyderabad-metro", "2018-10-25", (397 - 2, 6711 - 1689);
    kobe: "kobe-subway", "2017-09-05", (617 + 6, 8271 + 66);
    milan: "milan", "2014-10-21", (1957 + 57, 53_242 + 1490);
    new_york: "nyc-subway", "2018-06-26", (6831 + 68, 190_961 + 2384 - 3222);
    paris: "paris-metro", "2019-03-12", (12_103, 283_463);
    portland: "portland-max", "2021-10-26", (302 + 7, 6144 + 61);
    sao_paulo: "sao-paulo", "2019-03-12", (7192, 116_718);
}
