//! Findings: a new one fails, and a blessed one is still shown.

use serde_json::Value;

use super::feeds::{move_trip, valley};
use super::{FOLLOWING, column};
use crate::sandbox::Sandbox;

/// The one finding for which a check fails. Once it is blessed, it passes and is in every report.
fn finding(sandbox: &Sandbox, world: &str) -> (Value, Vec<Value>) {
    let only = |json: &Value| match &json["worlds"][0]["findings"].as_array().unwrap()[..] {
        [finding] => finding.clone(),
        all => panic!("{all:?}"),
    };
    let failed = sandbox.fails(&format!("check {world} --tolerance 1h"), 1, "1 new finding");
    let (new, changes) =
        (only(&failed), sandbox.ok(&format!("check {world} --bless"))["changes"].clone());
    let known = only(
        &sandbox.ok(&format!("check {world} --junit out.xml --html out.html --markdown out.md")),
    );
    assert!(new["new"] == true && known["new"] == false && known["text"] == new["text"]);
    let words = new["text"].as_str().unwrap().split([':', '"']).next().unwrap();
    let reports = ["out.xml", "out.html", "out.md"].map(|it| sandbox.text(it));
    assert!(
        reports
            .iter()
            .chain([&sandbox.prose(&format!("check {world}"))])
            .all(|it| it.contains(words)),
        "{words}"
    );
    (new, changes.as_array().unwrap().clone())
}

fn identity(finding: &Value) -> [&str; 3] {
    ["kind", "trip", "stop"].map(|key| finding[key].as_str().unwrap_or(""))
}

#[test]
fn times_that_the_kept_stock_cannot_keep_are_infeasible() {
    let sandbox = valley();
    sandbox.edit("feed/stop_times.txt", "202,08:00:00,08:00:30", "202,07:58:15,07:58:15");
    let (finding, _) = finding(&sandbox, "feed");
    assert_eq!(identity(&finding), ["infeasible", "202", "QY"]);
    assert!(finding["text"].as_str().unwrap().contains("its Suburban unit"));
}

#[test]
fn a_block_that_cannot_be_worked_keeps_its_one_train_and_runs_late() {
    let sandbox = valley();
    move_trip(&sandbox, "101", 22);
    let (finding, changes) = finding(&sandbox, "feed");
    assert_eq!(identity(&finding), ["broken_block", "102", "SM"]);
    let back = changes.iter().find(|it| it["trip"] == "102").unwrap();
    assert!(back["knock_on_of"] == "101" && back["late_s"].as_f64().unwrap() > 600.0, "{back}");
}

#[test]
fn a_stop_that_the_track_does_not_reach_makes_its_run_unroutable() {
    let sandbox = valley();
    sandbox.write("feed/stops.txt", sandbox.text("feed/stops.txt") + "NW,New Town,-39.97,-19.96\n");
    sandbox.edit("feed/stop_times.txt", "23:56:00,FD", "23:56:00,NW");
    let (finding, changes) = finding(&sandbox, "feed");
    assert_eq!(
        (identity(&finding), column(&changes, "kind")),
        (["unroutable", "107", "NW"], vec!["removed"])
    );
}

#[test]
fn a_platform_that_is_too_short_is_found_once_for_its_line() {
    let sandbox = Sandbox::blessed(FOLLOWING);
    sandbox.edit("world.toml", "b1 = \"3 km\"", "b1 = \"3.1 km\"");
    let (finding, _) = finding(&sandbox, "world.toml");
    assert_eq!(identity(&finding), ["short_platform", "207", "Millbrook"]);
    assert!(finding["text"].as_str().unwrap().contains("40 m too short"));
}
