//! Feeds that were typed or saved from a spreadsheet give the runs that were meant, with a note.

use super::{TUESDAY, TinyFeed, assert_says, dropped, runs};
use crate::feed::{Mode, Timetable};

#[track_caller]
fn assert_same_but_noted(feed: &TinyFeed, saver: impl Fn(&str) -> String, words: &str) {
    let read = feed.read_as(TUESDAY, 1, |text| saver(text).into()).unwrap();
    assert!(!read.dropped.is_empty());
    dropped(&read).iter().for_each(|note| assert_says(note, words));
    assert_eq!(Timetable { dropped: Vec::new(), ..read }, feed.read());
}

#[test]
fn other_delimiters_a_title_and_times_without_seconds_change_nothing() {
    let feed = TinyFeed::line().and_frequencies("T1,06:00:00,07:00:00,1200");
    assert_same_but_noted(&feed, |text| text.replace(',', ";"), "the semicolons of");
    assert_same_but_noted(&feed, |text| text.replace(',', ";").replace('.', ","), "semicolons");
    assert_same_but_noted(&feed, |text| text.replace(',', "\t"), "the tabs of");
    assert_same_but_noted(
        &feed,
        |text| format!("Spring, 2024\n,,\n\"Draft\n{text}"),
        "the title of",
    );
    assert_same_but_noted(&feed, |text| text.replace(":00,", ","), "the seconds of");
}

#[test]
fn a_space_before_a_quote_opens_it_and_a_quote_inside_a_value_does_not() {
    let stops = r#"stop_id,stop_name,stop_lat,stop_lon
                   A,"Alder, ""The Mill"", West",50,8
                   C,Cedar "Top,50.04,8"#;
    let feed = TinyFeed::line().with("stops", stops);
    let names: Vec<_> = feed.read().stops.into_iter().map(|stop| stop.name).collect();
    assert_eq!(names, [r#"Alder, "The Mill", West"#, r#"Cedar "Top"#]);
    assert_same_but_noted(&feed, |text| text.replace("A,\"", "A,  \""), "spaces before quotes");
}

#[test]
fn times_that_begin_again_at_midnight_go_on_past_24() {
    let calls = ["23:51:00,,A,1", "23:59:00,24:00:30,B,2", "24:08:00,,C,3", "25:00:00,,A,4"];
    let feed = TinyFeed::line().with_no_night_before().and_second_trip(&calls);
    let words = r#"the times of trip "T2""#;
    assert_same_but_noted(
        &feed,
        |text| text.replace(",24:", ",00:").replace(",25:", ",01:"),
        words,
    );
    assert_same_but_noted(&feed, |text| text.replace(",24:08", ",00:08"), words);
}

#[test]
fn a_platform_with_no_position_is_at_its_station() {
    let feed = TinyFeed::line().and("stops", "B1,Birch,50.010,8,B");
    let feed = feed.and_second_trip(&["9:00:00,,A,1", "9:05:00,,B1,2"]);
    assert_same_but_noted(&feed, |text| text.replace("50.010,8", ","), r#"position of stop "B1""#);
}

#[test]
fn a_stop_that_a_slip_has_put_far_away_is_named_and_one_that_is_far_away_is_not() {
    let with_stop_at = |place: &str| {
        let feed = TinyFeed::line().and("stops", &format!("D,Dogwood,{place},"));
        feed.and("stop_times", "T1,20:00:00,,D,3").read()
    };
    for (place, slip) in
        [("8,50.1", "swapped"), ("-50.1,8", "latitude has"), ("50.1,-8", "longitude has")]
    {
        let timetable = with_stop_at(place);
        assert_eq!(runs(&timetable), ["T1: A 08:00:00, C 08:08:00"]);
        let [note] = &dropped(&timetable)[..] else { panic!("{:?}", timetable.dropped) };
        assert_says(note, r#"for stop "D" in stops.txt, it is misplaced"#);
        assert_says(note, slip);
    }
    let sleeper = with_stop_at("41.9,12.5");
    assert_eq!((sleeper.trips[0].calls.len(), sleeper.dropped.len()), (3, 0));
}

#[test]
fn the_repeats_of_a_trip_are_in_no_block_and_a_cable_tram_is_a_tram() {
    let feed = TinyFeed::line().with("trips", "route_id,service_id,trip_id,block_id\nR,WK,T1,b");
    assert_eq!(feed.read().trips[0].block.as_deref(), Some("b"));
    let feed = feed.with("routes", "route_id,route_type\nR,5");
    let timetable = feed.and_frequencies("T1,06:00:00,07:00:00,300").read();
    assert_eq!(timetable.trips.iter().filter(|trip| trip.block.is_none()).count(), 12);
    assert_eq!(timetable.routes[0].mode, Mode::Tram);
}
