//! Stuck trains, in `run`, `inspect` and `check`.

use serde_json::json;

use super::{FOLLOWING, SHUTTLE, column};
use crate::sandbox::Sandbox;

/// The first train never leaves Cove's platform, which the others need.
fn blocked() -> String {
    let parked = r#"
        Parked = { stock = "regional", on = ["c1", "c2"], schedule = [{ at = "Mon 00:00", line = "Stay" }] }
        [lines.Stay]
        stops = [{ at = "Cove", leg = "0s", dwell = "1d" }]
        "#;
    FOLLOWING.replace("Three = ", "# ").replace("Four = ", "# ") + parked
}

#[test]
fn run_and_inspect_name_stuck_trains_and_run_counts_their_calls() {
    let sandbox = Sandbox::new();
    sandbox.write("world.toml", blocked());
    let ran = sandbox.ok("run world.toml --for 9h --save end.ilk");
    let mut stuck = ran["stuck"].as_array().unwrap().clone();
    stuck.sort_by_key(|it| it["since_tick"].as_i64());
    assert_eq!(column(&stuck, "train"), ["One", "Two"]);
    assert_eq!(
        column(&stuck, "why"),
        [
            "the track ahead is held by Parked, which is parked there for good; its call is Cove (stop 3 of 305)",
            "the track ahead is held by One, which is stuck; its call is Millbrook (stop 2 of 207)"
        ]
    );
    // It leaves Millbrook at 08:03:30, and is due at Cove at 08:06:30.
    assert!((2_901_000..2_919_000).contains(&stuck[0]["since_tick"].as_i64().unwrap()));
    assert_eq!((&ran["calls_missed"], &ran["deadlocks"]), (&json!(3), &json!([])));
    assert_eq!(sandbox.ok("inspect end.ilk")["stuck"], ran["stuck"]);
}

#[test]
fn a_stuck_train_fails_a_check_blessed_or_not_and_misses_no_deadlock() {
    let sandbox = Sandbox::new();
    sandbox.write("world.toml", blocked());
    for flags in ["--for 9h --bless", "--junit out.xml --html out.html"] {
        let json = sandbox.fails(&format!("check world.toml {flags}"), 1, "has 2 stuck trains");
        let findings = json["worlds"][0]["findings"].as_array().unwrap();
        assert_eq!(column(findings, "kind"), ["stuck"; 2]);
        assert_eq!(
            [column(findings, "trip"), column(findings, "stop")],
            [["305", "207"], ["Cove", "Millbrook"]]
        );
    }
    for text in
        [sandbox.prose("check world.toml"), sandbox.text("out.xml"), sandbox.text("out.html")]
    {
        assert!(text.contains("train Two is stuck from Mon 08:0"), "{text}");
    }
    sandbox.write("world.expect.toml", "[[expect]]\nno_deadlock = true");
    let json = sandbox.fails("check world.toml", 1, "misses 1 expectation");
    assert_eq!(json["worlds"][0]["expectations"][0]["value"], 2.0);
}

#[test]
fn a_train_that_is_stuck_only_under_random_delays_fails_the_check_with_its_seed() {
    // The second tram comes to stay at Harbour, just after the first should have gone home past it.
    let world = SHUTTLE.replace("daily 23:00", "daily 06:01")
        + r#"
        [lines.Stay]
        stops = [{ at = "Harbour", leg = "0s", dwell = "0s" }]
        [trains.Cafe]
        stock = "tram"
        depot = "Shed"
        in_service = "Mon 06:10"
        schedule = [{ at = "Mon 06:10", line = "Stay", every = "1d" }]
        "#;
    let sandbox = Sandbox::new();
    sandbox.write("world.toml", world);
    sandbox.ok("check world.toml --for 12h --bless");
    let trial = "seeds = 4\ndelays = { chance = \"100%\", longest = \"1h\", seed = 7 }";
    sandbox.write("world.expect.toml", format!("[[expect]]\n{trial}\nfleet = 2"));
    let json = sandbox.fails("check world.toml", 1, "with seed 7, train Tram is stuck");
    assert_eq!(json["worlds"][0]["expectations"][0]["met"], true);
}
