//! What a failure says: the run, the stop, the cause, and what follows from it.

use super::{FOLLOWING, METRO, PASSING_LOOP, SHUTTLE, column};
use crate::sandbox::Sandbox;

const ON_TIME: &str = r#"depart = "3m30s" }, "6m30s""#;
const LINGERING: &str = r#"depart = "7m30s" }, "10m30s""#;

#[test]
fn a_run_that_lingers_holds_up_those_behind_it_and_no_others() {
    let sandbox = Sandbox::blessed(FOLLOWING);
    sandbox.edit("world.toml", ON_TIME, LINGERING);
    let changes = sandbox.changes("world.toml");
    assert_eq!(column(&changes, "trip"), ["305", "207", "209"]);
    assert_eq!(column(&changes, "knock_on_of"), ["", "305", "305"]);
    assert_eq!((&changes[0]["stop"], &changes[0]["delta_s"]), (&"Millbrook".into(), &240.0.into()));
    assert_eq!(changes[1]["cause"], "held at signal S12 by run 305");
    assert!(changes[2]["cause"].as_str().unwrap().ends_with("by run 207"));

    // The table of calls is an independent history of how much later it is.
    let arrival = |scenario: &str| -> f64 {
        sandbox.write("witness.toml", scenario);
        sandbox.ok("run witness.toml --for 1d --calls calls.csv");
        let rows = sandbox.rows("calls.csv");
        rows.iter().find(|row| &row[1] == "207" && &row[2] == "Cove").unwrap()[6].parse().unwrap()
    };
    let later = arrival(&sandbox.text("world.toml")) - arrival(FOLLOWING);
    assert!(later > 60.0 && (changes[1]["delta_s"].as_f64().unwrap() - later).abs() < 0.005);
    let prose = sandbox.prose("check world.toml");
    assert!(prose.contains("\n    so run 207 reaches Cove "), "{prose}");
}

#[test]
fn runs_that_are_no_longer_held_go_under_the_change_that_freed_them() {
    let sandbox = Sandbox::blessed(&FOLLOWING.replace(ON_TIME, LINGERING));
    sandbox.edit("world.toml", "One = ", "# ");
    let changes = sandbox.changes("world.toml");
    assert_eq!(column(&changes, "kind"), ["removed", "retimed", "retimed"]);
    assert_eq!(column(&changes, "knock_on_of"), ["", "305", "305"]);
    assert_eq!(changes[1]["cause"], "no longer held before Millbrook by run 305");
    assert!(changes[1]["delta_s"].as_f64().unwrap() < -60.0);
}

#[test]
fn planned_changes_come_before_other_first_causes_however_late_in_the_day() {
    let sandbox = Sandbox::blessed(&FOLLOWING.replace("Three = ", "# "));
    sandbox.write("world.toml", FOLLOWING);
    sandbox.edit("world.toml", "Mon 10:00", "Mon 09:58");
    sandbox.edit("world.toml", r#"One = { stock = "regional""#, r#"One = { stock = "tram""#);
    let changes = sandbox.changes("world.toml");
    assert_eq!(column(&changes, "trip")[..3], ["411", "209", "305"]);
    assert_eq!(column(&changes, "kind")[..3], ["replanned", "added", "retimed"]);
    assert_eq!(changes[0]["delta_s"], -120.0);
    assert!(
        changes[2]["cause"].as_str().unwrap().starts_with("running from Aspen to Millbrook takes")
    );
}

#[test]
fn closed_track_loses_runs_and_does_not_remove_them() {
    let sandbox = Sandbox::blessed(PASSING_LOOP);
    sandbox.edit("world.toml", "limit = \"60 km/h\"", "limit = \"60 km/h\"\nclosed = true");
    let changes = sandbox.changes("world.toml");
    assert_eq!(column(&changes, "kind"), ["unfinished"; 32]);
    assert_eq!(changes[0]["cause"], "no open track leads there");
    assert!(column(&changes, "knock_on_of").iter().filter(|it| it.is_empty()).count() <= 2);
}

#[test]
fn a_cycle_that_is_dropped_says_so() {
    let sandbox = Sandbox::blessed(SHUTTLE);
    sandbox.edit("world.toml", "stock = \"tram\"", "stock = \"tram\"\nheld_until = \"06:30\"");
    let changes = sandbox.changes("world.toml");
    assert!(column(&changes, "cause").iter().any(|it| it.contains("left it out")), "{changes:?}");
}

#[test]
fn a_line_that_is_moved_keeps_its_runs_and_is_said_once() {
    let sandbox = Sandbox::blessed(SHUTTLE);
    sandbox.edit("world.toml", "daily 06:00", "daily 06:02");
    let changes = sandbox.changes("world.toml");
    assert_eq!(column(&changes, "kind"), ["replanned"; 102]);
    assert!(changes.iter().all(|change| change["delta_s"] == 120.0));
    let prose = sandbox.prose("check world.toml");
    assert!(prose.lines().count() < 8 && prose.contains("likewise 101 more runs"), "{prose}");
}

#[test]
fn a_stop_that_is_dropped_is_named() {
    let sandbox = Sandbox::blessed(METRO);
    sandbox.edit("world.toml", r#""Park/1", "Stadium", "Park/2", "#, r#""Stadium", "#);
    let changes = sandbox.changes("world.toml");
    assert!(
        changes[0]["text"].as_str().unwrap().ends_with("no longer calls at Park"),
        "{}",
        changes[0]
    );
}

#[test]
fn a_new_name_or_identifier_passes_unless_the_check_is_strict() {
    for (old, new, note) in [
        ("[stations]", "[stations]\nMarket.name = \"Bazaar\"", "the design differs in: station"),
        ("Market", "Bazaar", "every call is as it was"),
        ("Shuttle", "Hopper", "every call is as it was"),
    ] {
        let sandbox = Sandbox::blessed(SHUTTLE);
        assert_eq!(sandbox.ok("check world.toml --strict")["worlds"][0]["notes"][0].as_str(), None);
        sandbox.edit("world.toml", old, new);
        let json = sandbox.ok("check world.toml");
        assert!(json["worlds"][0]["notes"][0].as_str().unwrap().contains(note), "{json}");
        assert_eq!(sandbox.fails("check world.toml --strict", 1, "--strict")["failed"], 1);
    }
}

#[test]
fn state_hashes_are_kept_once_a_bless_is_strict() {
    let sandbox = Sandbox::blessed(SHUTTLE);
    sandbox.ok("check world.toml --strict --bless");
    sandbox.ok("check world.toml --bless");
    sandbox.edit("world.toml", "[trains.Tram]", "[trains.Tram]\nname = \"Old faithful\"");
    assert!(sandbox.prose("check world.toml").contains("only the state hash moved"));
    sandbox.fails("check world.toml --strict", 1, "--strict");
}

#[test]
fn the_last_leg_of_a_lines_last_cycle_is_checked() {
    let world = FOLLOWING.split("[runs]").next().unwrap().to_owned()
        + r#"[trains.One]
        stock = "regional"
        depot = "Shed"
        schedule = [{ at = "Mon 08:00", line = "Down", every = "1h" }, { at = "Mon 08:01", depot = "Yard" }]"#;
    let sandbox = Sandbox::blessed(&world);
    sandbox.edit("world.toml", "yard = \"6.5 km\"", "yard = \"9 km\"");
    let changes = sandbox.changes("world.toml");
    assert!(changes.len() == 1 && changes[0]["delta_s"].as_f64().unwrap() > 60.0, "{changes:?}");
    assert_eq!(changes[0]["cause"], "on its last leg, from Cove");
}

#[test]
fn a_tolerance_lets_small_changes_of_time_pass_and_no_others() {
    let sandbox = Sandbox::blessed(FOLLOWING);
    sandbox.edit("world.toml", "Mon 10:00", "Mon 10:00:20");
    sandbox.ok("check world.toml --tolerance 20s");
    assert_eq!(column(&sandbox.changes("world.toml --tolerance 19s"), "trip"), ["411"]);
    sandbox.edit("world.toml", "Four = ", "# ");
    assert_eq!(column(&sandbox.changes("world.toml --tolerance 1h"), "kind"), ["removed"]);
}
