//! A bad row costs as little as it can, and is always listed.

use super::{TUESDAY, TinyFeed, assert_says, dropped, runs};

/// Trip T1 must run as ever, and the one entry in the list must say `words`.
#[track_caller]
fn check(feed: &TinyFeed, words: &str) {
    let timetable = feed.read();
    assert_eq!(runs(&timetable), ["T1: A 08:00:00, C 08:08:00"]);
    let dropped = dropped(&timetable);
    assert_eq!(dropped.len(), 1, "{dropped:?}");
    assert_says(&dropped[0], words);
}

#[test]
fn a_trip_with_a_bad_call_is_dropped_alone() {
    for (call, words) in [
        ("9:05:00,,Z,2", r#"stop "Z", which is not in stops.txt"#),
        ("8:55:00,,B,2", "backwards at call 2, from 09:00:00 to 08:55:00"),
        ("9:05:00,9:04:00,B,2", "backwards at call 2, from 09:05:00 to 09:04:00"),
        ("9:75:00,,B,2", r#"arrival_time "9:75:00" is not a time"#),
        ("4000000000:00:00,,B,2", "is not a time"),
        ("144:00:01,,B,2", "more than 6 days"),
        ("9:05:00,,B,second", r#"stop_sequence "second" is not a whole number"#),
        ("9:05:00,,B,1", "two different calls have stop_sequence 1"),
        ("9:05:00,,B,2,3,4", "more values than columns"),
        (",,B,2", "fewer than two calls"),
    ] {
        let feed = TinyFeed::line().with_no_night_before().and_second_trip(&["9:00:00,,A,1", call]);
        check(&feed, words);
        check(&feed, r#"run of trip "T2" on 2024-03-05 (2 calls)"#);
    }
}

#[test]
fn a_trip_may_have_two_thousand_calls_and_no_more() {
    let calls: Vec<String> =
        (0..=2000).map(|n| format!("9:00:00,,{},{n}", ["A", "B"][n % 2])).collect();
    let calls: Vec<&str> = calls.iter().map(String::as_str).collect();
    check(&TinyFeed::line().and_second_trip(&calls), "more than 2000 calls");
    assert_eq!(TinyFeed::line().and_second_trip(&calls[1..]).read().trips[1].calls.len(), 2000);
}

#[test]
fn a_bad_trip_is_listed_for_each_run_that_it_would_have_made() {
    let feed = TinyFeed::line().and_second_trip(&["9:00:00,,A,1", "9:05:00,,Z,2"]);
    let timetable =
        feed.and_frequencies("T2,06:00:00,07:00:00,1200").read_days(TUESDAY, 2).unwrap();
    assert_eq!((timetable.trips.len(), timetable.dropped.len()), (2, 6));
}

#[test]
fn a_stop_without_a_place_costs_only_its_calls() {
    for (place, words) in [
        (",", "stop_lat is blank"),
        ("0,0", "the coordinates are 0,0"),
        ("91,8", "out of range"),
        ("NaN,8", "out of range"),
        (r#""50,5",8"#, r#"stop_lat "50,5" is not a number"#),
    ] {
        let feed = TinyFeed::line().and("stops", &format!("D,Dogwood,{place},"));
        let feed = feed.and("stop_times", "T1,08:20:00,,D,3");
        check(&feed, words);
        check(&feed, r#"call 3 (stop "D") of trip "T1""#);
    }
}

#[test]
fn rows_that_cannot_be_used_are_listed() {
    for (table, row, words) in [
        ("trips", "Q,WK,T2,,", r#"trip "T2": routes.txt has no usable route "Q""#),
        ("trips", "R,XMAS,T2,,", r#"its service "XMAS" is in no calendar"#),
        ("trips", "R,WK,T2,,", r#"run of trip "T2" on 2024-03-05 (0 calls)"#),
        ("routes", "Q,Quay,train,", r#"route_type "train" is not a whole number"#),
        ("calendar", "X,1,1,1,1,1,1,1,2024-01-01,20241231", "is not a date written YYYYMMDD"),
        ("calendar", "X,1,1,1,1,1,1,1,20240230,20241231", "a value is not valid"),
        ("stops", "A,Ash,51,8,", r#"further definition of stop "A""#),
        ("stop_times", "T9,9:00:00,,A,1", r#"for trip "T9": trips.txt has no such trip"#),
        ("stop_times", "T1,08:08:00,08:08:00,C,2,", "it repeats another row"),
    ] {
        check(&TinyFeed::line().and(table, row), words);
    }
}

#[test]
fn a_trip_whose_frequency_is_bad_does_not_run_at_its_template_times() {
    let feed = TinyFeed::line().and_second_trip(&["0:00:00,,A,1", "0:05:00,,B,2"]);
    check(&feed.clone().and_frequencies("T2,06:00:00,07:00:00,0"), "headway_secs is 0");
    check(&feed.and_frequencies("T2,07:00:00,06:00:00,60"), "end_time is not after start_time");
}

#[test]
fn a_bad_colour_or_distance_loses_only_itself() {
    let feed = TinyFeed::line().with("routes", "route_id,route_type,route_color\nR,2,aéaé");
    check(&feed, r#"colour of route "R""#);
    let calls = "trip_id,arrival_time,departure_time,stop_id,stop_sequence,shape_dist_traveled
                 T1,8:00:00,,A,1,0
                 T1,8:08:00,,C,2,\"4,400\"";
    check(&TinyFeed::line().with("stop_times", calls), "shape_dist_traveled");
}

#[test]
fn a_bad_shape_loses_only_the_shape() {
    let feed = TinyFeed::line().with("trips", "route_id,service_id,trip_id,shape_id\nR,WK,T1,S");
    check(&feed, "no points for it");
    for (columns, words) in [
        ("shape_pt_lon,shape_pt_sequence\nS,50,8,1\nS,51,,2", "shape_pt_lon is blank"),
        ("shape_pt_lon,shape_pt_sequence\nS,50,8,1", "only one point"),
        ("shape_pt_sequence\nS,50,1", "lacks the required column shape_pt_lon"),
    ] {
        let feed = feed.clone().with("shapes", &format!("shape_id,shape_pt_lat,{columns}"));
        check(&feed, words);
        assert_eq!(feed.read().trips[0].shape, None);
    }
}

#[test]
fn a_quote_that_is_never_closed_does_not_swallow_the_rows_after_it() {
    let trips = "route_id,service_id,trip_id,trip_headsign\nR,WK,T0,\"Cedar\nR,WK,T1,\"Cedar\"";
    check(&TinyFeed::line().with("trips", trips), "a quote is never closed");
}

#[test]
fn control_characters_in_the_feed_never_reach_a_message() {
    check(&TinyFeed::line().and("trips", "\u{1b}[2J,WK,T2,,"), r#"route "\u{1b}[2J""#);
}
