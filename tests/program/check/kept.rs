//! The track that a feed is blessed on, and what edits to the feed do there.

use super::column;
use super::feeds::{move_trip, unblessed, valley};

#[test]
fn a_trip_that_is_moved_into_an_express_holds_it_up_and_only_relaying_makes_room() {
    let sandbox = valley();
    let track = sandbox.read("feed.track");
    move_trip(&sandbox, "105", 7);
    let held = |changes: &[serde_json::Value]| {
        changes.iter().find(|it| it["trip"] == "201").unwrap().clone()
    };
    let express = held(&sandbox.changes("feed"));
    assert!(
        express["knock_on_of"] == "105" && express["late_s"].as_f64().unwrap() > 240.0,
        "{express}"
    );
    sandbox.ok("check feed --bless");
    assert_eq!(sandbox.read("feed.track"), track);
    sandbox.ok("check feed --strict");

    sandbox.fails("check feed --relay", 2, "--bless");
    let express = held(sandbox.ok("check feed --bless --relay")["changes"].as_array().unwrap());
    assert!(
        express["late_s"].as_f64().unwrap() < 120.0 && sandbox.read("feed.track") != track,
        "{express}"
    );
}

#[test]
fn track_that_is_missing_or_damaged_is_said_to_be_and_is_not_laid_again() {
    let sandbox = valley();
    let mut track = sandbox.read("feed.track");
    track[100] ^= 1;
    sandbox.write("feed.track", track);
    sandbox.fails("check feed", 2, "cannot read \"feed.track\"");
    std::fs::remove_file(sandbox.path("feed.track")).unwrap();
    for flags in ["", "--bless"] {
        sandbox.fails(&format!("check feed {flags}"), 2, "\"feed.track\", is missing");
    }
    sandbox.write("feed.track", "somebody's walk");
    sandbox.fails("check feed --bless --relay", 2, "is not a feed's track");
    assert_eq!(sandbox.text("feed.track"), "somebody's walk");
}

#[test]
fn a_merge_conflict_in_the_ledger_is_blessed_away_on_the_same_track() {
    let sandbox = valley();
    let track = sandbox.read("feed.track");
    move_trip(&sandbox, "105", 7);
    sandbox.edit("feed.ledger", "run \"105\"", "<<<<<<< ours\nrun \"105\"");
    sandbox.fails("check feed", 2, "merge conflict");
    sandbox.ok("check feed --bless");
    assert_eq!(sandbox.read("feed.track"), track);
}

#[test]
fn new_ids_and_a_stop_that_moves_a_little_change_nothing() {
    let sandbox = valley();
    sandbox.edit("feed/stops.txt", "-39.99009", "-39.99005");
    sandbox.ok("check feed --strict");
    for table in ["trips", "stop_times"].map(|it| format!("feed/{it}.txt")) {
        // The two locals swap their ids, and the others get new ones.
        let text = sandbox
            .text(&table)
            .replace("103,", "x,")
            .replace("105,", "103,")
            .replace("x,", "105,");
        sandbox.write(&table, text.replace("201,", "spring-1,").replace("202,", "spring-2,"));
    }
    assert_eq!(sandbox.ok("check feed")["changes"], serde_json::json!([]));
    move_trip(&sandbox, "spring-2", 2);
    assert_eq!(column(&sandbox.changes("feed"), "kind"), ["replanned"]);
}

#[test]
fn one_more_train_is_a_change() {
    let sandbox = unblessed();
    sandbox.ok("check feed --date 2026-03-10 --for 1d --bless");
    sandbox.edit("feed/trips.txt", "L,WK,107,", "L,WK,106,down,\nL,WK,107,");
    sandbox.edit(
        "feed/stop_times.txt",
        "107,23:49",
        "106,07:16:00,07:16:00,MK,1\n106,07:19:00,07:19:00,QY,2\n107,23:49",
    );
    let changes = sandbox.changes("feed");
    assert_eq!(column(&changes, "kind"), ["added", "fleet"]);
    assert!(changes[1]["text"].as_str().unwrap().contains("needs 1 more train"));
    sandbox.ok("check feed --bless");
    sandbox.ok("check feed --strict");
}

#[test]
fn the_first_bless_keeps_the_track_that_it_is_given() {
    let sandbox = unblessed();
    sandbox.ok("import gtfs feed --date 2026-03-10 -o slow.toml");
    sandbox.edit("slow.toml", "130 km/h\", sketch", "50 km/h\", sketch");
    let kinds = |line: &str| {
        column(sandbox.ok(line)["worlds"][0]["findings"].as_array().unwrap(), "kind").join(" ")
    };
    assert!(
        kinds("check feed --date 2026-03-10 --for 1d --on slow.toml --bless")
            .contains("infeasible")
    );
    std::fs::remove_file(sandbox.path("slow.toml")).unwrap();
    assert!(kinds("check feed --bless").contains("infeasible"));
    assert_eq!(kinds("check feed --bless --relay"), "");
}

#[test]
fn a_run_whose_train_comes_late_is_a_knock_on_though_it_is_then_held_by_one_that_is_as_it_was() {
    let sandbox = valley();
    // Its train goes on as 102, and so leaves behind 104 and the express.
    move_trip(&sandbox, "101", 28);
    let changes = sandbox.changes("feed");
    let late = changes.iter().find(|it| it["trip"] == "102").unwrap();
    assert!(late["knock_on_of"] == "101" && late["late_s"].as_f64().unwrap() > 900.0, "{late}");
}
