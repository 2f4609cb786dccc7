//! `running-time` and `stock`: railtoolkit's published cases, and runs worked out on paper.

use crate::sandbox::{Sandbox, given};

/// 100 t that meet no resistance, gain 1 m/s² up to 72 km/h and brake at 0.5 m/s².
const TRAIN: &str = "\
schema_version: \"2022.05\"
trains:
  - name: Test train
    formation: [motor]
vehicles:
  - id: motor
    vehicle_type: traction unit
    length: 100
    mass: 100
    speed_limit: 72
    rotation_mass: 1
    a_braking: -0.5
    tractive_effort: [[0, 100000], [72, 100000]]
  - id: coach
    vehicle_type: passenger
    length: 20
    mass: 40
    load_limit: 10
    base_resistance: 2
    rolling_resistance: 1
    air_resistance: 4
  - {id: 642, vehicle_type: freight, length: 10, mass: 20, load_limit: 60, air_resistance: 5}
";

/// 2 km on the level, which take that train 20 s to gain speed, 70 s at speed and 40 s to stop.
const LEVEL: &str = "[0, 100, 0]; [2000, 100, 0]";

/// A sandbox with `train.yaml`, and with these rows in `path.yaml` from its fourth line on.
fn railway(train: &str, rows: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("train.yaml", train);
    let rows: String = rows.split("; ").map(|row| format!("      - {row}\n")).collect();
    sandbox.write("path.yaml", format!("paths:\n  - id: p\n    characteristic_sections:\n{rows}"));
    sandbox
}

fn seconds(sandbox: &Sandbox, train: &str) -> f64 {
    sandbox.ok(&format!("running-time {train} path.yaml"))["seconds"].as_f64().unwrap()
}

#[track_caller]
fn takes(train: &str, rows: &str, expected: f64) {
    let seconds = seconds(&railway(train, rows), "train.yaml");
    assert!((seconds / expected - 1.0).abs() < 0.005, "{seconds} s, wanted {expected}");
}

fn refused(train: &str, rows: &str, words: &str) {
    railway(train, rows).fails("running-time train.yaml path.yaml", 2, words);
}

fn reduced(train: &str) -> sim_deterministic::design::Stock {
    railtoolkit::read_train(&railway(train, LEVEL).path("train.yaml")).unwrap()
}

#[test]
#[ignore = "needs INTERLOCK_TEST_DATA"]
fn the_nine_published_cases_are_within_one_percent() {
    let data = given("INTERLOCK_TEST_DATA");
    let read = |name: String| std::fs::read(data.join("physics").join(name)).unwrap();
    let sandbox = Sandbox::new();
    sandbox.write("expected.csv", read("expected.csv".to_owned()));
    let cases = sandbox.rows("expected.csv");
    assert_eq!(cases.len(), 9);
    for case in cases {
        sandbox.write("train.yaml", read(format!("trains/{}.yaml", &case[0])));
        sandbox.write("path.yaml", read(format!("paths/{}.yaml", &case[1])));
        let (seconds, expected) =
            (seconds(&sandbox, "train.yaml"), case[2].parse::<f64>().unwrap());
        assert!((seconds / expected - 1.0).abs() < 0.01, "{case:?} took {seconds} s");
    }
}

#[test]
fn a_limit_holds_until_the_rear_has_cleared_it() {
    // 10 s up to 36 km/h, 55 s until the rear is out at 600 m, 10 s up to 72, 42.5 s and 40 s.
    takes(TRAIN, "[0, 36, 0]; [500, 100, 0]; [2000, 100, 0]", 157.5);
}

#[test]
fn a_climb_slows_the_start_but_does_not_help_the_brakes() {
    // 51 per mille take half of the effort, so that reaching 72 km/h takes 40 s and 400 m.
    takes(TRAIN, "[0, 100, 51]; [2000, 100, 0]", 140.0);
}

#[test]
fn one_path_takes_one_time_however_it_is_written() {
    let fine: Vec<_> = (0..=800).map(|n| format!("[{}, 99.6, 0]", f64::from(n) * 2.5)).collect();
    for rows in [
        LEVEL,
        "[-500.25, 100, 0]; [1499.75, 100, 0]",
        "[83000, 100, 0]; [83000, 100, 0]; [81000, 10, 90]",
        "[0, 100, 0]; [900, 10, 0]; [900, 100, 0]; [2e3, '100', 0]",
        "{position: 0, speed: 100}; {position: 700, resistance: 0}; {position: 2000, speed: 5}",
        &fine.join("; "),
    ] {
        takes(TRAIN, rows, 130.0);
    }
}

#[test]
fn falling_stations_are_run_in_the_order_written_with_the_gradients_as_given() {
    let sandbox = railway(TRAIN, "[2000, 36, 0]; [1500, 100, 0]; [0, 100, 0]");
    let run = sandbox.ok("running-time train.yaml path.yaml");
    assert_eq!([&run["from_m"], &run["to_m"]], [2000.0, 0.0]);
    // The runs of the two tests above, with the posts counted from the other end.
    takes(TRAIN, "[2000, 36, 0]; [1500, 100, 0]; [0, 100, 0]", 157.5);
    takes(TRAIN, "[2000, 100, 51]; [0, 100, 0]", 140.0);
    takes(TRAIN, "{position: 500, speed: 100, resistance: 51}; {position: -1500}", 140.0);
}

#[test]
fn without_trains_the_one_powered_vehicle_is_the_train() {
    let vehicles = &TRAIN[TRAIN.find("vehicles:").unwrap()..];
    let stock = reduced(vehicles);
    assert_eq!((&*stock.name, stock.length.0, stock.mass.0), ("motor", 100_000, 100_000));
    takes(vehicles, LEVEL, 130.0);

    let two = vehicles.replace("passenger", "multiple unit");
    refused(&two, LEVEL, "2 powered vehicles (\"coach\", \"motor\"); add a train");
    refused(&vehicles.replace("traction unit", "freight"), LEVEL, "no trains, and no traction");
    refused(&TRAIN.replace("trains:", "train:"), LEVEL, "the nearest is \"trains\"");
    railway(vehicles, LEVEL).fails("running-time tram train.yaml", 2, "swapped");
}

#[test]
fn files_saved_on_windows_or_pasted_from_the_web_are_read() {
    let sandbox = railway(TRAIN, LEVEL);
    let text = format!("\u{feff}{}", TRAIN.replace('\n', "\r\n").replace(": ", ":\u{a0}"));
    sandbox.write("8.yaml", &text);
    sandbox.write("16.yaml", text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    let plain = seconds(&sandbox, "train.yaml");
    assert_eq!([seconds(&sandbox, "8.yaml"), seconds(&sandbox, "16.yaml")], [plain; 2]);
}

#[test]
fn a_mixed_formation_adds_up() {
    let stock = reduced(&TRAIN.replace("[motor]", "[motor, coach, coach, 642]"));
    assert_eq!((stock.length.0, stock.mass.0, stock.load.0), (150_000, 200_000, 80_000));
    assert_eq!((stock.rotating_mass.0, stock.top_speed.0, stock.braking.0), (1030, 72, 500));
    // The coaches weigh 980.7 kN and meet 2.09, 2.2 and 4 per mille. The wagon adds 5 on 784.5 kN.
    let terms = stock.resistance;
    assert_eq!([terms.constant.0, terms.linear.0, terms.quadratic.0], [2050, 2157, 7845]);
}

#[test]
fn every_traction_unit_pulls() {
    let banker = "  - {id: banker, vehicle_type: multiple unit, length: 9, mass: 50, \
                  tractive_effort: [[10, 41000], [30.5, 0]]}\n";
    let stock = reduced(&(TRAIN.replace("[motor]", "[motor, banker, motor]") + banker));
    let rows: Vec<_> = stock.effort.iter().map(|(speed, effort)| (speed.0, effort.0)).collect();
    assert_eq!(rows, [(0, 241_000), (10, 241_000), (30, 201_000), (31, 200_000), (72, 200_000)]);
}

#[test]
fn figures_left_out_get_their_defaults() {
    let (head, tail) = (TRAIN.find("    speed_limit").unwrap(), TRAIN.find("  - id: co").unwrap());
    let bare = [&TRAIN[..head], &TRAIN[tail..]].concat();
    let alone = reduced(&bare);
    assert_eq!((alone.rotating_mass.0, alone.top_speed.0, alone.braking.0), (1090, 504, 375));
    assert_eq!(alone.effort[0].1.0, 196_133);
    assert_eq!(reduced(&bare.replace("[motor]", "[motor, 642]")).braking.0, 225);
}

#[test]
fn a_bad_train_is_refused_with_its_line_and_cause() {
    for (from, to, words) in [
        (
            "[motor]",
            "[motor, caoch]",
            "line 4: no vehicle has the id \"caoch\"; the nearest is \"co",
        ),
        ("[motor]", "[\"\\e[2J\"]", "line 4: no vehicle has the id \"\\u{1b}[2J\""),
        ("[motor]", "[coach]", "line 4: the formation has no traction unit"),
        ("[motor]", "[]", "line 4: the formation has no traction unit"),
        ("[motor]", "[motor]\n  - {id: b, formation: [motor]}", "line 5: it holds 2 trains"),
        ("[motor]", &format!("[{}]", "motor,".repeat(81)), "from 1 to 8000 m, but is 8100"),
        ("mass: 100", "mass: .nan", "\"train.yaml\", line 9: mass must be a number"),
        ("mass: 100", "mass: 99,5", "but is \"99,5\""),
        ("mass: 100", "weight: 100", "line 6: \"mass\" is missing"),
        ("mass: 100", "mass: 100\n    mass: 90", "line 10: bad YAML"),
        ("speed_limit", "speed_limt", "line 10: unknown key \"speed_limt\"; the nearest is \"sp"),
        ("-0.5", "-9", "line 12: a_braking must be a number from -3 to -0.05"),
        ("[72, 100000]", "[0, 90000]", "line 13: speeds must rise"),
        ("traction unit", "engine", "line 7: vehicle_type must be"),
        ("id: coach", "id: motor", "line 14: two vehicles have the id \"motor\""),
        ("2022.05", "2024.07", "line 1: schema_version must be 2022.05"),
    ] {
        refused(&TRAIN.replace(from, to), LEVEL, words);
    }
}

#[test]
fn a_bad_path_is_refused_with_its_line_and_cause() {
    for (rows, words) in [
        ("[0, 80, 0]", "at least two rows"),
        ("[0, 80, 0]; [900, 80, 0]; [90, 80, 0]", "line 6: stations must be in order"),
        ("[900, 80, 0]; [90, 80, 0]; [99, 80, 0]", "line 6: stations must be in order"),
        ("[0, 0, 0]; [900, 80, 0]", "\"path.yaml\", line 4: the speed limit must be"),
        ("[0, 80, 151]; [900, 80, 0]", "from -150 to 150 per mille, but is \"151\""),
        ("[0, 80, 0]; [.inf, 80, 0]", "line 5: the station must be a number"),
        ("[0, 80, 2,5]; [900, 80, 0]", "line 4: a row must be [station, speed limit, resistance]"),
        ("[0, 80, 0]; [9e7, 80, 0]", "90000000 m is longer than the limit of 2147483.647 m"),
        ("{position: 0, resistance: 1}; {position: 9, speed: 80}", "line 4: the first section"),
    ] {
        refused(TRAIN, rows, words);
    }
}

#[test]
fn a_train_that_cannot_climb_says_so() {
    refused(TRAIN, "[0, 100, 0]; [500, 100, 140]; [9000, 100, 0]", "stall");
}

#[test]
fn files_too_large_to_hold_are_refused() {
    refused(&"#".repeat(9 << 20), LEVEL, "larger than 8 MiB");
    let level = |n: u32| format!("a{}: &a{0} [{}]\n", n + 1, format!("*a{n},").repeat(10));
    let aliases: String = (0..12).map(level).collect();
    refused(&format!("a0: &a0 x\n{aliases}"), LEVEL, "over 250000 values with aliases expanded");
    refused(&"- ".repeat(10_000), LEVEL, "nests more than 64 deep");
    refused(&format!("- &a x\n{}", "- *a\n".repeat(50_001)), LEVEL, "over 50000 aliases");
}

#[test]
fn wrong_arguments_are_explained() {
    let sandbox = railway(TRAIN, LEVEL);
    sandbox.fails("running-time path.yaml train.yaml", 2, "swapped");
    sandbox.fails("running-time tram train.yaml", 2, "swapped");
    sandbox.fails("running-time trum path.yaml", 2, "nor a built-in train: funicular, tram");
    sandbox.fails("running-time tram gone.yaml", 2, "\"gone.yaml\": cannot read it");
}

#[test]
fn every_listed_train_climbs_a_main_line_near_its_top_speed() {
    let sandbox = railway(TRAIN, "[0, 400, 10]; [3000, 400, 0]; [100000, 400, 0]");
    let listed = sandbox.ok("stock");
    assert_eq!(listed["freight"]["load_t"], 850.0);
    for (id, figures) in listed.as_object().unwrap() {
        let flat_out = 100.0 * 3600.0 / figures["top_speed_kmh"].as_f64().unwrap();
        let share = seconds(&sandbox, id) / flat_out;
        assert!((1.0..1.2).contains(&share), "{id} takes {share} of the time at top speed");
    }
}
