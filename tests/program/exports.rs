//! `export geojson` and `export gtfs`.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Cursor;

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, given};

const SURVEYED: &str = include_str!("surveyed.toml");
const SHUTTLE: &str = include_str!("../../examples/shuttle.toml");
const EXAMPLES: [&str; 4] = [
    SHUTTLE,
    include_str!("../../examples/passing-loop.toml"),
    include_str!("../../examples/junction.toml"),
    include_str!("../../examples/metro.toml"),
];
const MONDAY: &str = "2027-01-04";
const WEEK: i64 = 7 * 86_400;

fn with_world(scenario: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("world.toml", scenario);
    sandbox
}

fn geojson(scenario: &str) -> Value {
    let sandbox = with_world(scenario);
    let report = sandbox.ok("export geojson world.toml -o world.geojson");
    let collection: Value = serde_json::from_slice(&sandbox.read("world.geojson")).unwrap();
    assert_eq!(report["features"], collection["features"].as_array().unwrap().len());
    collection
}

fn of_kind<'a>(collection: &'a Value, kind: &str) -> Vec<&'a Value> {
    let features = collection["features"].as_array().unwrap();
    features.iter().filter(|it| it["properties"]["kind"] == kind).collect()
}

fn points(feature: &Value) -> Vec<[f64; 2]> {
    serde_json::from_value(feature["geometry"]["coordinates"].clone()).unwrap()
}

#[test]
fn geojson_says_what_each_thing_is_and_whether_it_was_inferred() {
    let collection = geojson(SURVEYED);
    assert_eq!(collection["attribution"], "© The \"Fen\" surveyors");
    let counts = ["track", "platform", "station", "signal", "depot"].map(|kind| {
        let all = of_kind(&collection, kind);
        let flags = all.iter().map(|it| it["properties"]["inferred"].as_bool().unwrap());
        (flags.filter(|&is_inferred| is_inferred).count(), all.len())
    });
    assert_eq!(counts, [(3, 10), (1, 2), (0, 2), (1, 2), (2, 2)]);
    let named = |kind, name: &str| {
        *of_kind(&collection, kind).iter().find(|it| it["properties"]["name"] == name).unwrap()
    };
    let piece = &named("track", "fen_west..fen_east")["properties"];
    assert_eq!(
        json!(["mode", "direction", "gauge_mm", "limit_kmh"].map(|key| &piece[key])),
        json!(["subway", "forward", 1435, 60])
    );
    assert_eq!(points(named("depot", "Beyond")).len(), 2);

    let sketch = geojson(&SHUTTLE.replace("limit =", "sketch = true\nlimit ="));
    assert!(of_kind(&sketch, "track").iter().all(|it| it["properties"]["inferred"] == true));
}

#[test]
fn a_quarter_circle_is_followed_within_a_metre() {
    let collection = geojson(
        r#"[nodes]
        south = { x = "1 km", y = "0 m", bearing = 0 }
        north = { x = "0 m", y = "1 km", bearing = 90 }
        [pieces]
        Curve = { nodes = ["south", "north"], limit = "100 km/h" }"#,
    );
    // These are the metres in a degree at the equator.
    let line = points(&collection["features"][0]);
    let line: Vec<_> = line.iter().map(|[lon, lat]| [lon * 111_319.5, lat * 110_574.3]).collect();
    let middles = line.array_windows().map(|[a, b]| [a[0].midpoint(b[0]), a[1].midpoint(b[1])]);
    for [east, north] in middles.chain(line.iter().copied()) {
        assert!((east.hypot(north) - 1000.0).abs() < 1.0, "{east}, {north}");
    }
    assert!(line[0][0] > 999.0 && line[line.len() - 1][1] > 999.0 && line.len() < 100);
}

#[test]
fn a_piece_is_cut_where_it_crosses_the_antimeridian() {
    let collection = geojson(
        r#"[nodes]
        west = { lat = -16.8, lon = 179.99 }
        east = { lat = -16.8, lon = -179.99 }
        [pieces]
        Across = { nodes = ["west", "east"], limit = "100 km/h" }"#,
    );
    let ends = |part: &&Value| points(part).iter().map(|point| point[0]).collect::<Vec<_>>();
    let parts: Vec<_> = of_kind(&collection, "track").iter().map(ends).collect();
    let ends: Vec<_> = parts.iter().map(|it| [it[0], it[it.len() - 1]]).collect();
    assert_eq!(ends, [[179.99, 180.0], [-180.0, -179.99]]);
}

/// Some columns of each row of one of a feed's tables, joined by `|`.
fn table(sandbox: &Sandbox, name: &str, columns: &str) -> Vec<String> {
    let mut zip = zip::ZipArchive::new(Cursor::new(sandbox.read("feed.zip"))).unwrap();
    let mut table = csv::Reader::from_reader(zip.by_name(name).unwrap());
    let rows = table.deserialize::<BTreeMap<String, String>>().map(Result::unwrap);
    rows.map(|row| columns.split(' ').map(|it| &*row[it]).collect::<Vec<_>>().join("|")).collect()
}

fn exported(scenario: &str) -> Sandbox {
    let sandbox = with_world(scenario);
    let report = sandbox.ok(&format!("export gtfs world.toml --date {MONDAY} -o feed.zip"));
    for (key, name, id) in [("trips", "trips.txt", "trip_id"), ("stops", "stops.txt", "stop_id")] {
        assert_eq!(report[key], BTreeSet::from_iter(table(&sandbox, name, id)).len());
    }
    sandbox
}

#[test]
fn a_run_keeps_its_ids_and_goes_past_midnight_and_an_empty_run_is_no_trip() {
    let sandbox = exported(SURVEYED);
    let table = |name, columns| table(&sandbox, name, columns);
    assert_eq!(table("trips.txt", "trip_id service_id block_id"), ["Owl|Mon-Sun|Unit"]);
    assert_eq!(
        table("stop_times.txt", "stop_id arrival_time departure_time pickup_type drop_off_type"),
        ["F1|23:51:00|23:51:00|0|1", "M-east|24:10:00|24:11:00|0|0"]
    );
    let along: f64 = table("stop_times.txt", "shape_dist_traveled")[1].parse().unwrap();
    assert!((along - 420.0).abs() < 2.0, "{along}");
    assert_eq!(
        table("calendar.txt", "start_date end_date monday tuesday sunday"),
        ["20270104|20270110|1|0|1"]
    );
    // The survey says that it is a metro, though a tram works it.
    assert_eq!(table("routes.txt", "route_short_name route_type route_color"), ["Branch|1|1060C0"]);
    assert!(
        table("stops.txt", "stop_id parent_station platform_code").contains(&"F1|Fen|1".into())
    );
    assert_eq!(table("attributions.txt", "organization_name"), ["© The \"Fen\" surveyors"]);
}

#[test]
fn a_line_comes_back_to_its_first_stop_and_its_train_counts_from_entering_service() {
    let sandbox = exported(&SHUTTLE.replace("stock =", "in_service = \"Sun 22:35\"\nstock ="));
    assert_eq!(
        table(&sandbox, "stop_times.txt", "trip_id stop_id"),
        [
            "Shuttle 22:40:00|Harbour/1",
            "Shuttle 22:40:00|Market/1",
            "Shuttle 22:40:00|Harbour/1",
            "Shuttle 22:50:00|Harbour/1",
            "Shuttle 22:50:00|Market/1",
        ]
    );
    assert_eq!(table(&sandbox, "calendar.txt", "service_id"), ["Sun"]);
    assert_eq!(table(&sandbox, "routes.txt", "route_type"), ["0"]);
    // It has no origin, and validators refuse a stop within a degree of where it lies.
    assert!(table(&sandbox, "stops.txt", "stop_lon").iter().all(|lon| lon.starts_with("2.0")));
}

#[test]
fn transfers_name_the_stops_routes_and_trips_that_they_are_for() {
    let transfers = r#"[transfers]
    Held = { from = { at = "City", line = "Hill" }, to = { at = "City", line = "Coast" }, wait = "4m" }
    Subway = { from = "City/1", to = "City/2", change = "5m" }
    Barred = { from = "City", to = { at = "City", run = "Night owl" }, change = false }"#;
    let sandbox = exported(&format!("{}\n{transfers}", EXAMPLES[2]));
    let columns = "from_stop_id from_route_id to_stop_id to_route_id to_trip_id transfer_type min_transfer_time";
    assert_eq!(
        table(&sandbox, "transfers.txt", columns),
        ["City||City/1||Night owl|3|", "City|Hill|City|Coast||1|60", "City/1||City/2|||2|300"]
    );
}

#[test]
fn names_stay_text_on_one_line_and_ids_stay_apart() {
    let name = r#"name = "=1+1,\u2028\"Quay\"""#;
    let stations = format!("[stations]\nHarbour.{name}\nMarket.{name}");
    let sandbox = exported(&SHUTTLE.replace("[stations]", &stations));
    assert_eq!(table(&sandbox, "stops.txt", "stop_name"), ["'=1+1, \"Quay\""; 4]);
}

/// The station, planned arrival and planned departure of each call of the workings that start in a
/// world's first week. `stations` has the names of a feed's stops.
fn calls_made(
    sandbox: &Sandbox,
    world: &str,
    stations: &BTreeMap<&str, &str>,
) -> BTreeSet<(String, i64, i64)> {
    sandbox.ok(&format!("run {world} --for 8d --frame-ticks 1000000 --calls calls.csv"));
    let start = |row: &csv::StringRecord| row[0].split_once('@').unwrap().1.parse::<i64>().unwrap();
    let rows = sandbox.rows("calls.csv").into_iter().filter(|row| start(row) < WEEK);
    let call = |row: csv::StringRecord| {
        let [arrival, departure] = [5, 7].map(|it| row[it].parse::<f64>().unwrap() as i64);
        ((*stations.get(&row[2]).unwrap_or(&&row[2])).to_owned(), arrival, departure)
    };
    rows.map(call).collect()
}

/// Exports a world and imports that, and counts the calls, which must be the same in both.
fn round_trip(sandbox: &Sandbox, world: &str, date: &str, has_feed_ids: bool) -> usize {
    let export = |name| sandbox.ok(&format!("export gtfs {world} --date {date} -o {name}"));
    assert_eq!(export("feed.zip"), export("again.zip"));
    assert!(sandbox.read("feed.zip") == sandbox.read("again.zip"));
    sandbox.ok(&format!("import gtfs feed.zip --date {date} --days 7 -o back.ilk"));
    let stops = table(sandbox, "stops.txt", "stop_id stop_name");
    let stations = stops.iter().filter(|_| !has_feed_ids).filter_map(|it| it.split_once('|'));
    let stations = stations.collect();
    let [before, after] = [world, "back.ilk"].map(|it| calls_made(sandbox, it, &stations));
    // The week's last trip round a line ends with the call that begins the next week's first.
    let added = after.difference(&before).filter(|(.., departure)| *departure < WEEK);
    let differences: Vec<_> = before.difference(&after).chain(added).take(6).collect();
    assert!(differences.is_empty(), "{differences:?}");
    before.len()
}

#[test]
fn the_examples_and_the_demo_make_the_same_calls_once_exported_and_imported() {
    for example in EXAMPLES {
        assert!(round_trip(&with_world(example), "world.toml", MONDAY, false) > 500);
    }
    let sandbox = Sandbox::new();
    let calls = sandbox.ok("generate demo -o demo.ilk")["calls"].clone();
    assert_eq!(calls, round_trip(&sandbox, "demo.ilk", MONDAY, true));
}

#[test]
fn what_cannot_be_exported_is_refused_and_no_file_is_lost() {
    let sandbox = exported(SHUTTLE);
    sandbox.write("empty.toml", "[company]\n");
    sandbox.write(
        "idle.toml",
        SHUTTLE.split("[trains").next().unwrap().split("[lines").next().unwrap(),
    );
    sandbox.write("published.zip", "somebody's feed");
    let earlier = sandbox.read("feed.zip");
    sandbox.fails("export geojson empty.toml -o a.geojson", 2, "no track and no station");
    sandbox.fails("export geojson world.toml -o world.toml", 2, "also uses it");
    sandbox.fails("export gtfs world.toml --date 9999-12-30 -o feed.zip", 2, "after the year 9999");
    for (arguments, words) in [
        ("idle.toml -o feed.zip", "no passenger train"),
        ("world.toml -o feed.ilk", "ends in .zip"),
        ("world.toml -o published.zip", "not a feed that Interlock exported"),
        ("world.toml --timezone Europe/Pariss -o feed.zip", "IANA"),
        ("world.toml --url example.org -o feed.zip", "https://"),
    ] {
        sandbox.fails(&format!("export gtfs --date {MONDAY} {arguments}"), 2, words);
    }
    assert!(sandbox.read("feed.zip") == earlier && !sandbox.path("a.geojson").exists());

    let flags = "--agency Quayside --timezone europe/paris --url https://example.org/trams";
    sandbox.ok(&format!("export gtfs world.toml --date {MONDAY} {flags} -o feed.zip"));
    assert_eq!(
        table(&sandbox, "agency.txt", "agency_name agency_timezone agency_url"),
        ["Quayside|Europe/Paris|https://example.org/trams"]
    );
}

macro_rules! feeds {
    ($($test:ident: $name:literal, $date:literal, $days:literal;)*) => {$(
        #[test]
        #[ignore = "needs INTERLOCK_TEST_DATA"]
        fn $test() {
            let (sandbox, data) = (Sandbox::new(), given("INTERLOCK_TEST_DATA"));
            std::fs::copy(data.join(concat!("gtfs/", $name, ".zip")), sandbox.path("a.zip")).unwrap();
            sandbox.ok(&format!("import gtfs a.zip --date {} --days {} -o a.ilk", $date, $days));
            let calls = round_trip(&sandbox, "a.ilk", $date, true);
            println!("{}: {calls} calls", $name);
            assert!(calls > 1000);
        }
    )*};
}

feeds! {
    published_amtrak_comes_back: "amtrak", "2021-10-13", 1;
    published_caltrain_comes_back: "caltrain", "2017-07-17", 7;
    published_hyderabad_comes_back: "hyderabad-metro", "2018-10-25", 1;
    published_kobe_comes_back: "kobe-subway", "2017-09-05", 7;
    published_milan_comes_back: "milan", "2014-10-21", 1;
    published_new_york_comes_back: "nyc-subway", "2018-06-26", 1;
    published_paris_comes_back: "paris-metro", "2019-03-12", 1;
    published_portland_comes_back: "portland-max", "2021-10-26", 7;
    published_sao_paulo_comes_back: "sao-paulo", "2019-03-12", 1;
}
