//! Text scenarios: the examples, round trips, and what a writer is told about mistakes.

use std::collections::BTreeSet;

use sim_deterministic::design::{Line, Node, Object, Platform, Signal, Stock, StopAt, Train};
use sim_deterministic::units::{KmPerHour, Seconds};
use sim_deterministic::{Key, World};

use crate::sandbox::{Sandbox, given};

const SHUTTLE: &str = include_str!("../../examples/shuttle.toml");
const PASSING_LOOP: &str = include_str!("../../examples/passing-loop.toml");

fn read(text: &str) -> World {
    let sandbox = Sandbox::new();
    sandbox.write("world.toml", text);
    scenario::read_scenario(&sandbox.path("world.toml")).unwrap_or_else(|error| panic!("{error}"))
}

fn design(sandbox: &Sandbox, save: &str) -> Vec<Object> {
    replay::open(&sandbox.path(save), &mut |_, _| {}).unwrap().world.design().objects()
}

/// Takes `world.ilk` to text and back, as `back.ilk`.
fn assert_design_survives(sandbox: &Sandbox) {
    sandbox.ok("convert world.ilk -o text.toml");
    sandbox.ok("convert text.toml -o back.ilk");
    let (before, after) = (design(sandbox, "world.ilk"), design(sandbox, "back.ilk"));
    assert_eq!(before.len(), after.len());
    before.iter().zip(&after).for_each(|(before, after)| assert_eq!(before, after));
}

fn assert_outcome_survives(sandbox: &Sandbox, time: &str) {
    assert_design_survives(sandbox);
    let [before, after] = ["world.ilk", "text.toml"]
        .map(|world| sandbox.ok(&format!("run {world} --for {time} --frame-ticks 100000")));
    assert!(before["calls"].as_u64().unwrap() > 0);
    assert_eq!(before["outcome_hash"], after["outcome_hash"]);
}

fn assert_keeps_time(example: &str, calls: usize) {
    let sandbox = Sandbox::new();
    sandbox.write("example.toml", example);
    let ran =
        sandbox.ok("run example.toml --for 7d1h --frame-ticks 100000 --calls calls.csv --paranoid");
    assert_eq!((&ran["stuck"], &ran["calls_missed"]), (&serde_json::json!([]), &0.into()));
    let rows = sandbox.rows("calls.csv");
    for row in &rows {
        let [planned_arrival, arrival, planned_departure, departure] =
            [5, 6, 7, 8].map(|column| row[column].parse::<f64>().unwrap());
        assert!(arrival - planned_arrival <= 2.0, "{row:?} arrived late");
        assert!((0.0..=2.0).contains(&(departure - planned_departure)), "{row:?} left off time");
    }
    assert_eq!(rows.len(), calls);
    sandbox.ok("convert example.toml -o world.ilk");
    assert_outcome_survives(&sandbox, "30h");
}

#[test]
fn the_shuttle_keeps_time_for_a_week() {
    assert!(SHUTTLE.lines().count() < 40);
    assert_keeps_time(SHUTTLE, 7 * 17 * 6 * 2);
}

#[test]
fn trains_cross_at_the_loop_on_time_for_a_week() {
    assert_keeps_time(PASSING_LOOP, 7 * 2 * 16 * 4);
}

#[test]
fn the_junction_keeps_time_for_a_week() {
    assert_keeps_time(include_str!("../../examples/junction.toml"), 2 * (7 * 24 + 2 + 5 * 20));
}

#[test]
fn the_metro_keeps_time_for_a_week() {
    assert_keeps_time(include_str!("../../examples/metro.toml"), 3 * 7 * (6 * 94 + 86));
}

#[test]
fn generated_worlds_survive_a_trip_through_text() {
    for generator in ["demo", "rings --trains 20"] {
        let sandbox = Sandbox::new();
        sandbox.ok(&format!("generate {generator} -o world.ilk"));
        assert_outcome_survives(&sandbox, "8h");
    }
}

#[test]
fn what_a_bot_built_survives_a_trip_through_text() {
    let sandbox = Sandbox::new();
    sandbox.write("start.toml", PASSING_LOOP);
    for seed in 1..=3 {
        sandbox.ok(&format!(
            "run start.toml --for 2h --frame-ticks 10000 --bot {seed} --save world.ilk"
        ));
        assert_design_survives(&sandbox);
    }
    let said = sandbox.start("convert world.ilk -o text.toml").end().said;
    assert!(said.contains("keeps only its design"), "{said}");
}

#[test]
#[ignore = "needs INTERLOCK_TEST_DATA"]
fn a_week_of_a_published_feed_survives_a_trip_through_text() {
    let data = given("INTERLOCK_TEST_DATA");
    let sandbox = Sandbox::new();
    std::fs::copy(data.join("gtfs/caltrain.zip"), sandbox.path("feed.zip")).unwrap();
    sandbox.ok("import gtfs feed.zip --date 2017-07-17 --days 7 -o world.ilk");
    assert_outcome_survives(&sandbox, "7d");
}

#[test]
fn awkward_names_and_rare_fields_survive_a_trip_through_text() {
    let sandbox = Sandbox::new();
    sandbox.write("odd.toml", include_str!("odd.toml"));
    sandbox.ok("convert odd.toml -o world.ilk");
    assert_design_survives(&sandbox);
    assert!(String::from_utf8(sandbox.read("text.toml")).unwrap().contains("[stations.\"東京\"]"));
}

#[test]
fn the_order_of_a_file_and_display_names_leave_keys_alone() {
    let blocks: Vec<&str> = PASSING_LOOP.split("\n\n[").collect();
    let reversed: String = blocks[1..].iter().rev().map(|block| format!("[{block}\n\n")).collect();
    let objects = read(PASSING_LOOP).design().objects();
    assert_eq!(read(&reversed).design().objects(), objects);

    let renamed =
        read(&PASSING_LOOP.replace("[trains.Heather]", "[trains.Heather]\nname = \"Ling\""));
    assert_eq!(renamed.design().get::<Train>(Key::derived("Heather")).unwrap().name, "Ling");
}

#[test]
fn a_main_line_stays_straight_and_its_loop_lies_parallel() {
    let world = read(PASSING_LOOP);
    let bearings: BTreeSet<u16> =
        world.design().iter::<Node>().map(|(_, node)| node.bearing.0).collect();
    assert_eq!(bearings, [9000].into());
    let length = world.query().piece_length(Key::derived("ash_east..west")).unwrap();
    assert!((length.0 - 4_800_000).abs() < 20, "{length:?}");
    assert_eq!(world.design().iter::<Signal>().count(), 4);
}

#[test]
fn a_station_stands_for_all_its_platforms_and_only_missing_legs_are_estimated() {
    let world = read(&PASSING_LOOP.replacen(
        "{ at = \"Moor/2\", leg = \"6m\", dwell = \"2m\" }",
        "\"Moor\"",
        1,
    ));
    let stops = &world.design().get::<Line>(Key::derived("From Ash")).unwrap().stops;
    assert_eq!(
        stops[1].at,
        StopAt::Platforms(["Moor/1", "Moor/2"].map(Key::<Platform>::derived).into())
    );
    // 5.15 km takes 185 s at the line's limit.
    assert!((200..300).contains(&stops[1].leg.0), "{:?}", stops[1].leg);
    assert_eq!(stops[2].leg, Seconds(360));
}

#[test]
fn slots_count_from_the_first_weekday() {
    let text = SHUTTLE.replace("daily 06", "Sat-Mon 06").replace("daily 23", "Tue 24");
    let world = read(&format!("{text}\n[company]\nfirst_weekday = \"Sunday\""));
    let (_, train) = world.design().nth::<Train>(0).unwrap();
    let hours: Vec<u32> = train.schedule.iter().map(|slot| slot.start.0 / 3600).collect();
    assert_eq!(hours, [6, 24 + 6, 3 * 24, 6 * 24 + 6]);
}

#[test]
fn stock_comes_from_a_file_beside_the_scenario() {
    let sandbox = Sandbox::new();
    let vehicle = "{id: car, vehicle_type: multiple unit, length: 25, mass: 40, speed_limit: 90}";
    sandbox.write(
        "line/railcar.yaml",
        format!("trains: [{{id: t, formation: [car]}}]\nvehicles: [{vehicle}]"),
    );
    let stock = "[stock.tram]\nfile = \"railcar.yaml\"\ntop_speed = \"25 mph\"";
    sandbox.write("line/world.toml", format!("{SHUTTLE}\n{stock}"));
    let world = scenario::read_scenario(&sandbox.path("line/world.toml")).unwrap();
    let (_, stock) = world.design().nth::<Stock>(0).unwrap();
    assert_eq!((stock.length.0, stock.top_speed), (25_000, KmPerHour(40)));
}

/// The lines of the message for the shuttle with some words changed.
fn problems(changes: &[(&str, &str)]) -> Vec<String> {
    let sandbox = Sandbox::new();
    let text =
        changes.iter().fold(SHUTTLE.to_owned(), |text, (old, new)| text.replacen(old, new, 1));
    sandbox.write("bad.toml", text);
    let json = sandbox.fails("run bad.toml --for 1s", 2, "bad.toml:");
    json["error"].as_str().unwrap().lines().map(str::to_owned).collect()
}

#[test]
fn every_mistake_is_reported_at_once_with_its_line() {
    let found = problems(&[
        ("limit", "limt"),
        ("\"tram\"", "\"trem\""),
        ("\"Market\"]", "\"Markt\"]"),
        ("daily 23", "Mo 23"),
    ]);
    assert_eq!(
        found,
        [
            r#"bad.toml:12: unknown key "limt"; the nearest is "limit""#,
            r#"bad.toml:22: there is no station or platform "Markt"; the nearest is "Market""#,
            r#"bad.toml:25: there is no stock "trem"; the nearest is "tram""#,
            r#"bad.toml:28: "at" cannot be "Mo 23:00": the days are Mon, Tue, Wed, Thu, Fri, Sat and Sun"#,
        ]
    );
}

#[test]
fn one_mistake_is_one_problem() {
    for (old, new, words) in [
        ("\"60 m\"", "60", ":6: \"harbour_east\" cannot be \"60\": write it as in \"1.2 km\""),
        ("1.5 km", "1,5 km", ":7: \"market_west\" cannot be \"1,5 km\""),
        ("\"harbour_east\", \"m", "\"harbor_east\", \"m", ":11: there is no node \"harbor_east\""),
        ("60 km/h", "700 km/h", ":11: piece \"shed..harbour_west\": its speed limit"),
        (
            "60 km/h",
            "70000 km/h",
            ":12: \"limit\" cannot be \"70000 km/h\": it must be from 1 km/h to 600",
        ),
        (
            "limit =",
            "depth = 200\nlimit =",
            ":12: \"depth\" cannot be \"200\": it must be from -3 to 3",
        ),
        (
            "1.56 km",
            "3000 km",
            ":8: \"market_east\" cannot be \"3000 km\": it must be from -2147483.647 m",
        ),
        ("1.56 km", "1.4 km", ":11: the track turns back at \"market_west\""),
        ("[stations]", "[staions]", ":14: unknown key \"staions\"; the nearest is \"stations\""),
        (
            "[\"market_west\", ",
            "[\"shed\", ",
            ":16: platform \"Market/1\": its piece is a platform already",
        ),
        ("Shed = \"shed\"", "Shed = \"shed", ":19: this is not TOML"),
        ("Market.platforms.1", "Market.platforms", ":16: \"platforms\" needs a table"),
        ("[depots]", "[[depots]]", ":18: \"depots\" needs a table"),
        ("[nodes]", "[[nodes]]", ":3: \"nodes\" needs a table"),
        ("[trains.Tram]", "[[trains]]", ":24: \"trains\" needs a table"),
        ("daily 23:00", "Wed 06:00", ":28: two slots start at Wed 06:00"),
        ("stock = \"tram\"", "", ":24: \"Tram\" needs the key \"stock\""),
        ("\"10m\"", "\"10.5s\"", ":27: \"every\" cannot be \"10.5s\": a timetable is in whole"),
        ("\"Shed\" }", "\"\\u001b[2J\" }", ":28: there is no depot \"\\u{1b}[2J\""),
    ] {
        let found = problems(&[(old, new)]);
        assert!(found.len() == 1 && found[0].contains(words), "{new}: {found:#?}");
    }
}

#[test]
fn an_empty_file_is_refused_but_an_empty_world_is_not() {
    let sandbox = Sandbox::new();
    sandbox.write("empty.toml", "# Nothing yet.\n");
    sandbox.fails("convert empty.toml -o world.ilk", 2, "empty.toml:1: the file holds no tables");
    sandbox.write("empty.toml", "[nodes]");
    sandbox.ok("convert empty.toml -o world.ilk");
    assert_design_survives(&sandbox);
}

#[test]
fn a_file_that_is_too_large_or_not_text_is_refused() {
    let sandbox = Sandbox::new();
    std::fs::File::create(sandbox.path("huge.toml")).unwrap().set_len((256 << 20) + 1).unwrap();
    sandbox.fails("convert huge.toml -o out.ilk", 2, "at most 256 MiB");
    sandbox.write("latin.toml", b"[nodes]\n\"Z\xfcrich\" = \"0 m\"");
    sandbox.fails("convert latin.toml -o out.ilk", 2, "latin.toml:2: this is not UTF-8");
}
