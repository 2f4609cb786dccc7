//! Who goes first, and what becomes of late trains.

use super::{Day, trunk};
use crate::sandbox::Sandbox;

const METRO: &str = include_str!("../../../examples/metro.toml");
const PASSING_LOOP: &str = include_str!("../../../examples/passing-loop.toml");

fn hold(train: &str, from: &str, length: &str) -> String {
    format!("[[command]]\nat = 'Mon {from}'\nhold = {{ train = '{train}', for = '{length}' }}\n")
}

/// Which line is first over the trunk. Main is planned two minutes ahead, and both are held.
fn first(company: &str, branch: &str, holds: [&str; 2]) -> &'static str {
    let scenario = trunk(company, [("Main", "06:00", "9m"), ("Branch", "06:02", "9m")])
        .replace("Branch = { stops", &format!("Branch = {{ {branch} stops"));
    let script = hold("Main", "05:59", holds[0]) + &hold("Branch", "05:59", holds[1]);
    let day = Day::with_script(&scenario, &script);
    match day.call("Main", "East").arrival < day.call("Branch", "South").arrival {
        true => "Main",
        false => "Branch",
    }
}

#[test]
fn the_planned_order_holds_at_a_junction_for_a_bounded_time() {
    let patient = "dispatching.order_wait = '3m'";
    assert_eq!(first(patient, "", ["3m30s", "1s"]), "Main");
    assert_eq!(first("dispatching.order_wait = '0s'", "", ["3m30s", "1s"]), "Branch");
    assert_eq!(first(patient, "", ["9m", "1s"]), "Branch");
}

#[test]
fn out_of_their_order_the_line_with_priority_goes_first() {
    assert_eq!(first("", "", ["11m", "11m20s"]), "Main");
    assert_eq!(first("", "priority = 1,", ["11m", "11m20s"]), "Branch");
}

#[test]
fn a_very_late_train_drops_a_cycle_and_is_on_time_again() {
    // The line has so little time to spare that the train would be late for hours.
    let shuttle = include_str!("../../../examples/shuttle.toml").replace(", every = \"10m\"", "");
    let tight = shuttle.replace("[lines.Shuttle]", "[lines.Shuttle]\nmargin = '0%'");
    let day = |company: &str| {
        Day::with_script(&format!("[company]\n{company}\n{tight}"), &hold("Tram", "07:00", "40m"))
    };
    let at_nine =
        |day: &Day| day.calls.iter().find(|call| call.arrival > 9.0 * 3600.0).unwrap().lateness();
    let (dropping, keeping) = (day(""), day("dispatching.drop_cycle_after = false"));
    assert!(at_nine(&dropping) < 240.0 && at_nine(&keeping) > 1500.0);
    assert!(dropping.summary["calls_missed"].as_u64() > Some(8));
}

#[test]
fn a_change_of_roster_moves_no_random_delay() {
    let delays = "delays = { chance = '100%', longest = '50s', seed = 3 }";
    let departures = |company: &str, train: &str| {
        let scenario = trunk(company, [("Main", "06:00", "9m"), ("Branch", "07:00", "9m")]);
        let day = Day::of(&scenario.replace("[trains.Main]", &format!("[trains.{train}]")));
        day.calls.iter().map(|call| call.departure).collect::<Vec<_>>()
    };
    assert_eq!(departures(delays, "Main"), departures(delays, "Spare"));
    let by_train = format!("{delays}\ndispatching.delays_by = 'train'");
    assert_ne!(departures(&by_train, "Main"), departures(&by_train, "Spare"));
}

#[test]
fn the_examples_keep_time_under_real_signalling() {
    for example in [METRO, PASSING_LOOP] {
        let day = Day::of(example);
        assert!(day.calls.len() > 100 && day.worst_lateness() < 1.0);
    }
}

/// Each train needs both ends of a line that has no loop, and never goes to a depot in between.
#[test]
fn a_timetable_that_starves_a_train_is_named_by_inspect_and_check() {
    let other = "[lines.Back]\nstops = ['Market', 'Harbour']
        [trains.Other]\nstock = 'tram'
        schedule = [{ at = 'daily 06:05', line = 'Back', every = '10m' }, { at = 'daily 22:00', depot = 'Shed' }]";
    let sandbox = Sandbox::new();
    sandbox.write("world.toml", include_str!("../../../examples/shuttle.toml").to_owned() + other);
    assert!(sandbox.prose("inspect world.toml").contains("so its timetable cannot be worked"));
    sandbox.fails("check world.toml --for 1d --bless", 1, "starved train");
}
