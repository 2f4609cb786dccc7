//! How calls get their times.

use super::{TinyFeed, dropped, runs};

/// The run of a trip with these calls, from which nothing may be dropped.
fn run_of(calls: &[&str]) -> String {
    let timetable = TinyFeed::line().with_no_night_before().and_second_trip(calls).read();
    assert_eq!(timetable.dropped, []);
    runs(&timetable).remove(1)
}

#[test]
fn a_blank_time_follows_the_distance_over_the_ground() {
    let run = run_of(&["9:00:00,9:00:00,A,1", ",,B,2", "9:08:00,9:09:00,C,3"]);
    assert_eq!(run, "T2: A 09:00:00, B 09:02:00, C 09:08:00-09:09:00");
}

#[test]
fn a_blank_time_follows_the_distance_along_the_shape_where_it_is_given() {
    let run = run_of(&["9:00:00,9:00:00,A,1,1", ",,B,2,4", "9:08:00,9:08:00,C,3,5"]);
    assert_eq!(run, "T2: A 09:00:00, B 09:06:00, C 09:08:00");
}

#[test]
fn distances_that_shrink_or_stand_still_are_not_believed() {
    for (middle, last) in [(9, 5), (0, 0)] {
        let (middle, last) = (format!(",,B,2,{middle}"), format!("9:08:00,9:08:00,C,3,{last}"));
        let run = run_of(&["9:00:00,9:00:00,A,1,0", &middle, &last]);
        assert_eq!(run, "T2: A 09:00:00, B 09:02:00, C 09:08:00");
    }
}

#[test]
fn one_time_stands_for_both_and_a_hop_may_take_no_time() {
    let run = run_of(&[",23:59:00,A,10", "25:01:00,,B,20", "25:01:00,25:01:00,C,30"]);
    assert_eq!(run, "T2: A 23:59:00, B 25:01:00, C 25:01:00");
}

#[test]
fn a_run_loses_only_the_untimed_calls_at_its_ends() {
    let calls = [",,C,1", "9:00:00,9:00:00,B,2", "9:05:00,9:05:00,A,3", ",,B,4"];
    let timetable = TinyFeed::line().and_second_trip(&calls).read();
    assert_eq!(runs(&timetable)[1], "T2: B 09:00:00, A 09:05:00");
    assert_eq!(
        dropped(&timetable),
        [
            r#"call 1 (stop "C") of trip "T2" on 2024-03-05: it has no time, and neither has any call before it"#,
            r#"call 4 (stop "B") of trip "T2" on 2024-03-05: it has no time, and neither has any call after it"#,
        ]
    );
}

#[test]
fn a_frequency_runs_from_its_start_until_before_its_end() {
    let feed =
        TinyFeed::line().and_frequencies("T1,06:20:00,06:30:00,900\nT1,06:00:00,06:20:00,600");
    let timetable = feed.read();
    assert_eq!(
        runs(&timetable),
        ["T1: A 06:00:00, C 06:08:00", "T1: A 06:10:00, C 06:18:00", "T1: A 06:20:00, C 06:28:00"]
    );
    assert_eq!(timetable.dropped, []);
}

#[test]
fn a_frequency_that_starts_at_midnight_has_no_time_before_it() {
    let feed = TinyFeed::line().and_second_trip(&["8:59:00,9:00:00,A,1", "9:05:00,9:05:00,B,2"]);
    let timetable = feed.and_frequencies("T2,00:00:00,00:20:00,600").read();
    assert_eq!(
        runs(&timetable)[1..],
        ["T2: A 00:00:00, B 00:05:00", "T2: A 00:09:00-00:10:00, B 00:15:00"]
    );
}

#[test]
fn a_train_listed_twice_runs_once() {
    let timetable = TinyFeed::line().and_second_trip(&["8:00:00,,A,5", "8:08:00,,C,6"]).read();
    assert_eq!(runs(&timetable), ["T1: A 08:00:00, C 08:08:00"]);
    assert_eq!(
        dropped(&timetable),
        [
            r#"run of trip "T2" on 2024-03-05 (2 calls): it has the same stops and times as a run of trip "T1""#
        ]
    );
}

#[test]
fn frequencies_that_overlap_do_not_double_a_run() {
    let feed =
        TinyFeed::line().and_frequencies("T1,06:00:00,06:11:00,600\nT1,06:10:00,06:11:00,60");
    let timetable = feed.read();
    assert_eq!((timetable.trips.len(), timetable.dropped.len()), (2, 1));
}
