//! Published timetables on published maps, which `INTERLOCK_TEST_DATA` holds.

use serde_json::Value;

use super::{Outcome, inferred};
use crate::sandbox::{Sandbox, given};

/// Prints a row of the manual's table, and returns the runs that are worked.
fn check([map, feed]: [&str; 2], date: &str, most_added: f64) -> (u64, Value) {
    let (sandbox, data) = (Sandbox::new(), given("INTERLOCK_TEST_DATA"));
    let [map_path, feed] =
        [format!("osm/{map}"), feed.to_owned()].map(|it| data.join(it).display().to_string());
    let imported =
        sandbox.ok(&format!("import gtfs {feed} --date {date} --on {map_path} -o world.ilk"));
    let outcome = Outcome::of(&sandbox, "world.ilk");
    assert_eq!(imported["calls"], outcome.lateness.len());
    let punctual = outcome.lateness.iter().filter(|late| late.abs() <= 180.0).count() as f64
        / outcome.lateness.len() as f64;
    let [track, added] = ["track_km", "added_km"].map(|key| imported[key].as_f64().unwrap());
    let tagged = inferred(&imported, "second track")
        .iter()
        .map(|it| it["metres"].as_f64().unwrap() / 1000.0)
        .sum::<f64>();
    let share = (added - tagged) / (track - added);
    let [runs, calls, trains] =
        ["runs", "calls", "trains"].map(|key| imported[key].as_u64().unwrap());
    println!(
        "| {map} | {runs} | {calls} | {:.2}% | {trains} | {:.0} | {:.2}% |",
        100.0 * punctual,
        track - added,
        100.0 * share
    );
    assert!(punctual >= 0.95 && share <= most_added);
    (runs, imported)
}

#[test]
#[ignore = "needs INTERLOCK_TEST_DATA"]
fn milan() {
    assert_eq!(check(["milan.osm.pbf", "gtfs/milan.zip"], "2014-10-21", 0.03).0, 1957 + 57);
}

#[test]
#[ignore = "needs INTERLOCK_TEST_DATA"]
fn erfurt_to_halle() {
    assert_eq!(
        check(["erfurt-halle.osm.pbf", "osm/erfurt-halle.gtfs.zip"], "2019-03-12", 0.03).0,
        126
    );
}

#[test]
#[ignore = "needs INTERLOCK_TEST_DATA"]
fn costa_rica() {
    assert_eq!(check(["costa-rica.osm", "osm/costa-rica.gtfs.zip"], "2020-03-10", 0.1).0, 85);
}

/// Its map draws most lines as one track, so most runs have no room. Each of those must be listed.
#[test]
#[ignore = "needs INTERLOCK_TEST_DATA"]
fn new_york() {
    let (runs, imported) = check(["nyc-subway.osm.pbf", "gtfs/nyc-subway.zip"], "2018-06-26", 0.03);
    let dropped = imported["dropped"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|it| it["what"].as_str().unwrap().starts_with("run of"));
    let reasons: Vec<&str> = dropped.map(|it| it["why"].as_str().unwrap()).collect();
    assert!(runs > 1500 && runs as usize + reasons.len() == 6831 + 68);
    assert_eq!(
        reasons
            .iter()
            .filter(|it| it.contains("Utica Av") && it.contains("the track ends at 40.679"))
            .count(),
        200
    );
}

#[test]
#[ignore = "needs INTERLOCK_TEST_DATA"]
fn each_map_has_the_track_and_the_signals_that_it_draws() {
    let maps = [
        ("cologne.osm.pbf", 1935.0, 864),
        ("aachen.osm", 95.0, 89),
        ("helsinki-whole.osm.pbf", 31.0, 28),
    ];
    for (map, km, signals) in maps {
        let path = given("INTERLOCK_TEST_DATA").join("osm").join(map);
        let imported = Sandbox::new().ok(&format!("import osm {} -o world.ilk", path.display()));
        let mapped =
            imported["signals"].as_i64().unwrap() - inferred(&imported, "signal").len() as i64;
        let drawn = imported["track_km"].as_f64().unwrap() - imported["added_km"].as_f64().unwrap();
        assert!(
            (drawn / km - 1.0).abs() < 0.02 && (mapped - signals).abs() <= signals / 20,
            "{map}: {drawn} km, {mapped}"
        );
    }
}
