//! Feeds: our own small one, and Caltrain where the published feeds are at hand.

use std::io::Write;
use std::path::Path;

use super::column;
use crate::sandbox::{Sandbox, given};

/// A copy of a feed as the folder `feed`, with its ledger.
fn blessed(tables: Vec<(String, Vec<u8>)>, date: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    tables.into_iter().for_each(|(name, bytes)| sandbox.write(&format!("feed/{name}"), bytes));
    sandbox.ok(&format!("check feed --date {date} --for 27h --bless"));
    sandbox
}

fn tables_in(folder: &Path) -> Vec<(String, Vec<u8>)> {
    let files = folder.read_dir().unwrap().map(Result::unwrap);
    files
        .map(|it| (it.file_name().into_string().unwrap(), std::fs::read(it.path()).unwrap()))
        .collect()
}

fn valley() -> Sandbox {
    blessed(
        tables_in(&Path::new(env!("CARGO_MANIFEST_DIR")).join("hashes/golden/valley")),
        "2026-03-10",
    )
}

fn move_trip(sandbox: &Sandbox, trip: &str, minutes: u32) {
    let moved =
        |field: &str| match field.split(':').map(str::parse).collect::<Vec<Result<u32, _>>>()[..] {
            [Ok(hours), Ok(minute), Ok(second)] => {
                let total = hours * 60 + minute + minutes;
                format!("{:02}:{:02}:{second:02}", total / 60, total % 60)
            }
            _ => field.to_owned(),
        };
    let row = |row: &str| match row.split(',').any(|field| field == trip) {
        true => row.split(',').map(moved).collect::<Vec<_>>().join(",") + "\n",
        false => format!("{row}\n"),
    };
    sandbox.write(
        "feed/stop_times.txt",
        sandbox.text("feed/stop_times.txt").lines().map(row).collect::<String>(),
    );
}

/// Shuffled rows change no hash, a new name passes, and a trip that is moved fails by name.
fn assert_only_a_moved_trip_fails(sandbox: &Sandbox, station: &str, trip: &str) {
    let mut dice = fastrand::Rng::with_seed(5);
    for (name, bytes) in tables_in(&sandbox.path("feed")) {
        let text = String::from_utf8(bytes).unwrap();
        let mut rows: Vec<&str> = text.lines().collect();
        dice.shuffle(rows.get_mut(1..).unwrap_or_default());
        sandbox.write(&format!("feed/{name}"), rows.join("\n"));
    }
    sandbox.ok("check feed --strict");

    sandbox.edit("feed/stops.txt", station, "Renamed");
    assert!(sandbox.prose("check feed").contains("only the state hash moved"));
    sandbox.ok("check feed");

    move_trip(sandbox, trip, 2);
    let changes = sandbox.changes("feed");
    assert_eq!((&changes[0]["trip"], &changes[0]["delta_s"]), (&trip.into(), &120.0.into()));
    assert_eq!(column(&changes, "kind").iter().filter(|&&kind| kind == "replanned").count(), 1);
}

#[test]
fn of_three_edits_to_our_own_feed_only_a_moved_trip_fails() {
    assert_only_a_moved_trip_fails(&valley(), "Foundry", "103");
}

#[test]
#[ignore = "needs INTERLOCK_TEST_DATA"]
fn of_three_edits_to_a_published_feed_only_a_moved_trip_fails() {
    let data = given("INTERLOCK_TEST_DATA");
    let unpacked = Sandbox::new();
    let zip = std::fs::File::open(data.join("gtfs/caltrain.zip")).unwrap();
    zip::ZipArchive::new(zip).unwrap().extract(unpacked.path("")).unwrap();
    let sandbox = blessed(tables_in(&unpacked.path("")), "2017-07-18");
    assert_only_a_moved_trip_fails(&sandbox, "Millbrae", "6512071-CT-17JUL-Combo-Weekday-01");
}

#[test]
fn a_zip_shares_a_ledger_with_its_folder_and_needs_a_date_only_once() {
    let sandbox = valley();
    let mut zip = zip::ZipWriter::new(std::fs::File::create(sandbox.path("feed.zip")).unwrap());
    for (name, bytes) in tables_in(&sandbox.path("feed")) {
        zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(&bytes).unwrap();
    }
    zip.finish().unwrap();
    sandbox.ok("check feed.zip --strict");
    sandbox.fails("check .", 2, "would share the ledger");
    std::fs::remove_file(sandbox.path("feed.ledger")).unwrap();
    sandbox.fails("check feed.zip", 1, "interlock check feed.zip --date YYYY-MM-DD --bless");
    sandbox.fails("check feed.zip --bless", 2, "needs --date");
}

#[test]
fn one_more_departure_at_a_frequency_is_one_added_run() {
    let sandbox = valley();
    sandbox.edit("feed/frequencies.txt", "301,07:15:00", "301,06:45:00");
    let changes = sandbox.changes("feed");
    assert_eq!((&changes[0]["trip"], &changes[0]["kind"]), (&"301".into(), &"added".into()));
    // The import gives the extra train a platform of its own.
    assert!(column(&changes[1..], "kind").iter().all(|&kind| kind == "replatformed"));
}

#[test]
fn a_moved_trip_changes_few_lines_of_the_ledger() {
    let sandbox = valley();
    let before = sandbox.text("feed.ledger");
    move_trip(&sandbox, "107", 2);
    sandbox.ok("check feed --bless");
    let after = sandbox.text("feed.ledger");
    let is_hash = |line: &&str| line.starts_with("at ") || line.starts_with("design ");
    let new: Vec<&str> = after.lines().filter(|it| !is_hash(it) && !before.contains(it)).collect();
    assert!(new.len() == 1 && new[0].contains("\"107\""), "{new:?}");
}
