//! Published feeds give the runs and calls that were counted in them independently.
//!
//! A sum is of the day's own service and the night before.
//!
//! The feeds are other people's and are not in the repository. `INTERLOCK_TEST_DATA` names the
//! folder that holds them, under `gtfs/`.

use std::path::PathBuf;

use crate::feed::{self, FeedError, Timetable};

/// Reads one day of a feed.
fn read(name: &str, date: &str) -> Result<Timetable, FeedError> {
    let data = std::env::var_os("INTERLOCK_TEST_DATA").expect("INTERLOCK_TEST_DATA is set");
    let path = PathBuf::from(data).join(format!("gtfs/{name}.zip"));
    feed::read(&path, super::days(date.parse().unwrap(), 1), &mut |_, _| {})
}

/// The runs and calls that the list of what was dropped accounts for.
fn listed(timetable: &Timetable) -> (usize, usize) {
    let (mut runs, mut calls) = (0, 0);
    for entry in &timetable.dropped {
        if entry.what.starts_with("run of ") {
            let (_, tail) = entry.what.rsplit_once('(').unwrap();
            runs += 1;
            calls += tail.split(' ').next().unwrap().parse::<usize>().unwrap();
        } else if entry.what.starts_with("call ") {
            calls += 1;
        } else {
            let whys = ["it is not rail", "it is under way when the first day begins"];
            assert!(whys.iter().any(|why| entry.why.starts_with(why)), "{entry:?}");
        }
    }
    (runs, calls)
}

/// The feed has `published` runs and calls, and all but the `lost` ones are in the timetable.
fn check(name: &str, date: &str, published: (usize, usize), lost: (usize, usize)) {
    let timetable = read(name, date).unwrap();
    let calls: usize = timetable.trips.iter().map(|trip| trip.calls.len()).sum();
    assert_eq!(listed(&timetable), lost);
    assert_eq!((timetable.trips.len() + lost.0, calls + lost.1), published);

    let keys = timetable.trips.iter().map(|trip| (&trip.id, trip.day, trip.calls[0].departure));
    assert!(keys.is_sorted_by(|a, b| a < b));
    for trip in &timetable.trips {
        let times = trip.calls.iter().flat_map(|call| [call.arrival, call.departure]);
        assert!(trip.calls.len() >= 2 && times.is_sorted(), "{trip:?}");
    }
}

#[test]
#[ignore = "needs INTERLOCK_TEST_DATA"]
fn caltrain_with_byte_order_marks_and_times_past_midnight() {
    check("caltrain", "2017-07-18", (92 + 1, 1_481 + 22), (0, 0));
}

#[test]
#[ignore = "needs INTERLOCK_TEST_DATA"]
fn new_york_with_parent_stations() {
    check("nyc-subway", "2018-06-26", (6_831 + 68, 190_961 + 2_384), (0, 0));
}

#[test]
#[ignore = "needs INTERLOCK_TEST_DATA"]
fn paris_with_hops_of_no_time() {
    check("paris-metro", "2019-03-12", (12_103, 283_463), (0, 0));
}

#[test]
#[ignore = "needs INTERLOCK_TEST_DATA"]
fn sao_paulo_with_frequencies() {
    check("sao-paulo", "2019-03-12", (7_192, 116_718), (0, 0));
}

#[test]
#[ignore = "needs INTERLOCK_TEST_DATA"]
fn milan_with_dates_only() {
    check("milan", "2014-10-21", (1_957 + 57, 53_242 + 1_490), (0, 0));
}

#[test]
#[ignore = "needs INTERLOCK_TEST_DATA"]
fn kobe_with_japanese_ids() {
    check("kobe-subway", "2017-09-05", (617 + 6, 8_271 + 66), (0, 0));
}

#[test]
#[ignore = "needs INTERLOCK_TEST_DATA"]
fn portland_with_blocks() {
    check("portland-max", "2021-10-26", (302 + 7, 6_144 + 61), (0, 0));
}

#[test]
#[ignore = "needs INTERLOCK_TEST_DATA"]
fn amtrak_loses_the_runs_that_repeat_another() {
    check("amtrak", "2021-10-13", (518, 8_205), (252, 4_286));
}

/// Two of its trip ids each stand for many trains, whose calls cannot be told apart.
#[test]
#[ignore = "needs INTERLOCK_TEST_DATA"]
fn hyderabad_loses_two_jumbled_trips_and_its_untimed_ends() {
    check("hyderabad-metro", "2018-10-25", (397, 6_711), (2, 1_689));
}

#[test]
#[ignore = "needs INTERLOCK_TEST_DATA"]
fn the_reference_samples_have_only_buses() {
    for name in ["reference-sample", "reference-sample-nested"] {
        let message = read(name, "2007-06-04").unwrap_err().to_string();
        assert_eq!(message, "the feed has no rail routes; it has 5 bus routes");
    }
}
