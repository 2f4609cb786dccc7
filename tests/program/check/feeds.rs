//! Feeds: our own small one, and Caltrain where the published feeds are at hand.

use std::io::Write;
use std::path::Path;

use super::column;
use crate::sandbox::{Sandbox, given};

fn tables_in(folder: &Path) -> Vec<(String, Vec<u8>)> {
    let files = folder.read_dir().unwrap().map(Result::unwrap);
    files
        .map(|it| (it.file_name().into_string().unwrap(), std::fs::read(it.path()).unwrap()))
        .collect()
}

/// Our own feed as the folder `feed`, with no ledger.
pub(super) fn unblessed() -> Sandbox {
    let (sandbox, folder) =
        (Sandbox::new(), Path::new(env!("CARGO_MANIFEST_DIR")).join("hashes/golden/valley"));
    tables_in(&folder)
        .into_iter()
        .for_each(|(name, bytes)| sandbox.write(&format!("feed/{name}"), bytes));
    sandbox
}

/// The same with its ledger for a Tuesday.
pub(super) fn valley() -> Sandbox {
    let sandbox = unblessed();
    sandbox.ok("check feed --date 2026-03-10 --for 27h --bless");
    sandbox
}

pub(super) fn move_trip(sandbox: &Sandbox, trip: &str, minutes: u32) {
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

fn caltrain() -> Sandbox {
    let (sandbox, zip) = (Sandbox::new(), given("INTERLOCK_TEST_DATA").join("gtfs/caltrain.zip"));
    zip::ZipArchive::new(std::fs::File::open(zip).unwrap())
        .unwrap()
        .extract(sandbox.path("feed"))
        .unwrap();
    sandbox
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
    assert!(sandbox.prose("check feed").contains("the design differs in: station"));
    sandbox.fails("check feed --strict", 1, "--strict");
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
    let sandbox = caltrain();
    sandbox.ok("check feed --date 2017-07-18 --for 27h --bless");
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
    sandbox.fails("check feed.zip", 1, "interlock check feed.zip --bless");
}

#[test]
fn one_more_departure_at_a_frequency_is_one_added_run() {
    let sandbox = valley();
    sandbox.edit("feed/frequencies.txt", "301,07:15:00", "301,06:45:00");
    let changes = sandbox.changes("feed");
    assert_eq!((&changes[0]["trip"], &changes[0]["kind"]), (&"301".into(), &"added".into()));
    assert!(column(&changes[1..], "kind").iter().all(|&kind| kind == "fleet"), "{changes:?}");
}

/// The witness is the table of calls of a day's import, in which the same trip has been moved by hand.
#[test]
#[ignore = "needs INTERLOCK_TEST_DATA"]
fn a_published_trip_that_is_moved_into_an_express_makes_it_as_late_as_on_the_track_that_was_blessed()
 {
    let (sandbox, id) = (caltrain(), |number: u32| format!("{number}-CT-17JUL-Combo-Weekday-01"));
    sandbox.ok("import gtfs feed --date 2017-07-18 -o witness.toml");
    let text = sandbox.text("witness.toml");
    let slot = text.find("run = \"6512042").unwrap();
    let slot = text[..slot].rfind('\n').unwrap();
    sandbox.write(
        "witness.toml",
        text[..slot].to_owned() + &text[slot..].replacen("07:15", "07:30", 2),
    );
    sandbox.ok("run witness.toml --for 1d --calls calls.csv");

    sandbox.ok("check feed --date 2017-07-18 --for 1d --bless");
    move_trip(&sandbox, &id(6512042), 15);
    let changes = sandbox.changes("feed");
    for (trip, least) in [(id(6512035), 600.0), (id(6512072), 60.0)] {
        let rows = sandbox.rows("calls.csv").into_iter().filter(|row| row[1] == trip);
        let late = rows
            .map(|row| row[6].parse::<f64>().unwrap() - row[5].parse::<f64>().unwrap())
            .fold(0.0, f64::max);
        let change = changes.iter().find(|it| it["trip"] == trip).unwrap();
        assert!(
            late > least && (change["late_s"].as_f64().unwrap() - late).abs() < 0.01,
            "{late}: {change}"
        );
        assert_eq!(change["knock_on_of"], id(6512042));
    }
}
