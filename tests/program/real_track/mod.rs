//! Small feeds on small maps.

mod published;

use serde_json::{Value, json};

use crate::sandbox::Sandbox;

/// What eight days of a world's trains do, none of which is stuck or misses a call.
struct Outcome {
    /// Of the first week's calls, in the order that they were made.
    lateness: Vec<f64>,
    stops: Vec<String>,
}

impl Outcome {
    fn of(sandbox: &Sandbox, world: &str) -> Self {
        let ran =
            sandbox.ok(&format!("run {world} --for 7d6h --frame-ticks 100000 --calls calls.csv"));
        assert_eq!((&ran["stuck"], &ran["calls_missed"]), (&json!([]), &json!(0)));
        let time = |row: &csv::StringRecord, column: usize| row[column].parse::<f64>().unwrap();
        let rows: Vec<_> =
            sandbox.rows("calls.csv").into_iter().filter(|row| time(row, 5) < 604_800.0).collect();
        let lateness = rows.iter().map(|row| time(row, 6) - time(row, 5)).collect();
        Self { lateness, stops: rows.iter().map(|row| row[2].to_owned()).collect() }
    }

    fn worst(&self) -> f64 {
        self.lateness.iter().copied().fold(f64::MIN, f64::max)
    }
}

fn inferred<'a>(imported: &'a Value, what: &str) -> Vec<&'a Value> {
    imported["inferred"].as_array().unwrap().iter().filter(|it| it["what"] == what).collect()
}

/// Metres east and north of 10° N, 20° E.
pub(crate) fn degrees((east, north): (i32, i32)) -> (f64, f64) {
    (10.0 + f64::from(north) / 111_195.0, 20.0 + f64::from(east) / 109_506.0)
}

/// Stops A to E are 4 km apart from the origin eastwards, and W and Z are 30 km beyond. A trip is its
/// first minute and its stops, at 72 km/h and 40 s for each stop. A way is its points and its tags.
fn sandbox(trips: &[(u32, &str)], ways: &[(&[(i32, i32)], &str)]) -> Sandbox {
    let sandbox = Sandbox::new();
    let table = |name: &str, text: String| sandbox.write(&format!("feed/{name}.txt"), text);
    let east = |stop: char| {
        [('W', -30_000), ('Z', 46_000)]
            .into_iter()
            .find(|it| it.0 == stop)
            .map_or(4000 * (stop as i32 - 65), |it| it.1)
    };
    table("agency", "agency_name,agency_timezone\nRail,UTC\n".into());
    table("routes", "route_id,route_short_name,route_type\nR,Plain,2\n".into());
    table("calendar_dates", "service_id,date,exception_type\nS,20270209,1\n".into());
    let stop =
        |id: char| format!("{id},{id},{},{}\n", degrees((east(id), 2)).0, degrees((east(id), 2)).1);
    table(
        "stops",
        format!(
            "stop_id,stop_name,stop_lat,stop_lon\n{}",
            "ABCDEWZ".chars().map(stop).collect::<String>()
        ),
    );
    let (mut ids, mut times) = (
        "route_id,service_id,trip_id\n".to_owned(),
        "trip_id,stop_sequence,stop_id,arrival_time,departure_time\n".to_owned(),
    );
    for (minute, stops) in trips {
        ids += &format!("R,S,{stops}{minute}\n");
        for (number, stop) in (0..).zip(stops.chars()) {
            let time = 60 * minute
                + 40 * number
                + east(stop).abs_diff(east(stops.chars().next().unwrap())) / 20;
            let time = format!("{}:{:02}:{:02}", time / 3600, time / 60 % 60, time % 60);
            times += &format!("{stops}{minute},{number},{stop},{time},{time}\n");
        }
    }
    table("trips", ids);
    table("stop_times", times);
    let mut map = "<osm>".to_owned();
    for ((points, tags), id) in ways.iter().zip(1..) {
        let node = |&(east, north): &(i32, i32)| {
            (i64::from(east) * 100_000 + i64::from(north), degrees((east, north)))
        };
        map.extend(
            points
                .iter()
                .map(node)
                .map(|(id, (lat, lon))| format!("<node id='{id}' lat='{lat}' lon='{lon}'/>")),
        );
        let nodes: String = points.iter().map(|it| format!("<nd ref='{}'/>", node(it).0)).collect();
        let tags = tags
            .split_whitespace()
            .filter_map(|it| it.split_once('='))
            .map(|(k, v)| format!("<tag k='{k}' v='{v}'/>"));
        map += &format!(
            "<way id='{id}'>{nodes}<tag k='railway' v='rail'/>{}</way>",
            tags.collect::<String>()
        );
    }
    sandbox.write("map.osm", map + "</osm>");
    sandbox
}

const ON: &str = "import gtfs feed --date 2027-02-09 -o world.ilk --on";
const SINGLE: (&[(i32, i32)], &str) = (&[(-300, 0), (16_300, 0)], "");
const EASTBOUND: (&[(i32, i32)], &str) =
    (&[(-300, 0), (16_300, 0)], "railway:preferred_direction=forward");
const WESTBOUND: (&[(i32, i32)], &str) =
    (&[(16_300, 5), (-300, 5)], "railway:preferred_direction=forward");

/// A train each way every 20 minutes, from 06:00 until 09:00.
fn both_ways() -> Vec<(u32, &'static str)> {
    (360..540).step_by(20).flat_map(|minute| [(minute, "ABCDE"), (minute, "EDCBA")]).collect()
}

#[test]
fn a_loop_is_inferred_only_where_trains_meet_and_never_in_a_world() {
    let apart = sandbox(&[(360, "ABCDE"), (400, "EDCBA")], &[SINGLE]);
    let imported = apart.ok(&format!("{ON} map.osm"));
    assert!(
        imported["added_km"] == 0.0
            && imported["trains"] == 1
            && Outcome::of(&apart, "world.ilk").worst() < 1.0
    );

    let sandbox = sandbox(&both_ways(), &[SINGLE]);
    let imported = sandbox.ok(&format!("{ON} map.osm"));
    let [at_c] = inferred(&imported, "passing loop")[..] else { panic!("{imported}") };
    assert!(
        (at_c["lon"].as_f64().unwrap() - degrees((8000, 0)).1).abs() < 0.001
            && imported["runs"] == 18
    );
    assert!(Outcome::of(&sandbox, "world.ilk").worst() < 60.0);

    let track = sandbox.ok("import osm map.osm -o track.ilk");
    let imported = sandbox.ok(&format!("{ON} track.ilk"));
    let [before, after] = [&track, &imported].map(|it| it["track_km"].as_f64().unwrap());
    assert!(imported["added_km"] == 0.0 && (before - after).abs() < 0.002);
    assert!(Outcome::of(&sandbox, "world.ilk").worst() > 300.0, "the meets are not built away");
}

#[test]
fn a_feed_runs_the_same_on_the_world_that_it_was_fitted_to() {
    let sandbox = sandbox(&both_ways(), &[SINGLE]);
    let first = sandbox.ok(&format!("{ON} map.osm"));
    let expected = Outcome::of(&sandbox, "world.ilk").lateness;
    sandbox.ok("convert world.ilk -o track.toml");
    let second = sandbox.ok(&format!("{ON} track.toml"));
    assert!(
        ["signals", "platforms", "track_km"].iter().all(|&key| first[key] == second[key]),
        "{first} {second}"
    );
    let lateness = Outcome::of(&sandbox, "world.ilk").lateness;
    assert!(
        lateness.len() == expected.len()
            && lateness.iter().zip(expected).all(|(a, b)| (a - b).abs() < 2.0)
    );
}

#[test]
fn trains_keep_to_their_own_track_and_turn_back_by_an_inferred_crossover() {
    let sandbox = sandbox(&both_ways(), &[EASTBOUND, WESTBOUND]);
    let imported = sandbox.ok(&format!("{ON} map.osm"));
    assert_eq!(
        [inferred(&imported, "turn-back").len(), inferred(&imported, "passing loop").len()],
        [2, 0]
    );
    // Each takes 16 minutes, so it can turn back in the 4 that are left.
    assert!(imported["trains"] == 2 && imported["added_km"].as_f64() < Some(0.1));
    assert!(Outcome::of(&sandbox, "world.ilk").worst() < 1.0);
}

#[test]
fn trains_are_stabled_in_a_mapped_yard() {
    let yard: &[(i32, i32)] = &[(1000, 0), (1100, 10), (1400, 10)];
    let sandbox = sandbox(
        &[(360, "ABC"), (380, "CBA")],
        &[(&[(-300, 0), (1000, 0), (8300, 0)], ""), (yard, "service=yard")],
    );
    let imported = sandbox.ok(&format!("{ON} map.osm"));
    assert!(imported["depots"] == 1 && inferred(&imported, "sidings").is_empty(), "{imported}");
    assert!(Outcome::of(&sandbox, "world.ilk").worst() < 1.0);
}

#[test]
fn a_train_from_beyond_the_map_comes_in_at_its_edge_on_time() {
    let long: &[(i32, i32)] = &[(-6000, 0), (12_000, 0)];
    let sandbox = sandbox(&[(360, "WABCZ"), (480, "ZBW"), (600, "WZ")], &[(long, "")]);
    let imported = sandbox.ok(&format!("{ON} map.osm"));
    let outcome = Outcome::of(&sandbox, "world.ilk");
    assert!(
        outcome.stops == ["A", "B", "C", "B"] && outcome.worst() < 1.0 && imported["calls"] == 4
    );
    let mut edges: Vec<i64> = inferred(&imported, "edge of the map")
        .iter()
        .map(|it| (it["lon"].as_f64().unwrap() * 1e4).round() as i64)
        .collect();
    edges.sort_unstable();
    assert_eq!(edges, [199_452, 201_096]);
    assert!(imported["dropped"].to_string().contains("WZ600"));
}

#[test]
fn a_run_with_no_way_is_dropped_with_the_place_where_the_map_breaks() {
    let sandbox = sandbox(
        &[(360, "AB"), (400, "ABCDE")],
        &[(&[(-300, 0), (6000, 0)], ""), (&[(6050, 0), (16_300, 0)], "")],
    );
    let imported = sandbox.ok(&format!("{ON} map.osm"));
    let [dropped] = &imported["dropped"].as_array().unwrap()[..] else { panic!("{imported}") };
    assert!(imported["runs"] == 1 && dropped["what"].as_str().unwrap().contains("ABCDE400"));
    assert!(
        dropped["why"]
            .as_str()
            .unwrap()
            .ends_with(r#"to stop "C" ("C"): the track ends at 10.00000,20.05479"#)
    );
}

#[test]
fn a_line_that_cannot_carry_its_timetable_is_thinned_and_keeps_time() {
    let trips: Vec<_> =
        (360..480).step_by(4).flat_map(|minute| [(minute, "ABCDE"), (minute, "EDCBA")]).collect();
    let sandbox = sandbox(&trips, &[SINGLE]);
    let imported = sandbox.ok(&format!("{ON} map.osm"));
    let (runs, dropped) =
        (imported["runs"].as_u64().unwrap() as usize, imported["dropped"].as_array().unwrap());
    assert!(runs >= 12 && !dropped.is_empty() && runs + dropped.len() == trips.len(), "{imported}");
    assert!(
        imported["added_km"].as_f64() < Some(1.66)
            && Outcome::of(&sandbox, "world.ilk").worst() < 300.0
    );
}

#[test]
fn bad_input_is_refused_with_its_cause() {
    let sandbox = sandbox(&[(360, "AB")], &[(&[(0, 9000), (4000, 9000)], "")]);
    sandbox.fails(&format!("{ON} map.osm"), 2, "no stop is within 150 m of track of its kind");
    sandbox.fails(
        &format!("{ON} map.osm --modes tram"),
        2,
        "none of its 1 ways is track of the modes tram",
    );
    sandbox.fails("import osm map.osm --modes bus -o w.ilk", 2, "the modes are rail, subway");
    sandbox.fails(
        "import osm map.osm --bbox -5,50,-4,51 -o w.ilk",
        2,
        "none of its track is in the box",
    );
    sandbox.fails("import osm map.osm --bbox 1,2,3 -o w.ilk", 2, "west,south,east,north");
    sandbox.fails("import osm map.osm.bz2 -o w.ilk", 2, "unpack one that is compressed");
    sandbox.fails("import gtfs feed --date 2027-02-09 --modes rail -o w.ilk", 2, "need an extract");
    std::fs::File::create(sandbox.path("planet.osm.pbf")).unwrap().set_len(17 << 30).unwrap();
    sandbox.fails("import osm planet.osm.pbf -o w.ilk", 2, "limit of 16 GiB");
    assert!(!sandbox.path("w.ilk").exists() && !sandbox.path("world.ilk").exists());
}
