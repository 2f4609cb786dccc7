//! What a controller can tell a train to do.

use super::{Day, script};

const METRO: &str = include_str!("../../../examples/metro.toml");

/// One track with a shed at its west end, and a shuttle that calls at Mill only on its way east.
const SINGLE: &str = "
    nodes = { shed = '-200 m', a = '0 m', b = '100 m', c = '3 km', d = '3.1 km', e = '6 km', f = '6.1 km' }
    track = [{ nodes = ['shed', 'a', 'b', 'c', 'd', 'e', 'f'], limit = '60 km/h' }]
    depots.Shed = 'shed'
    lines.Shuttle.stops = ['West', 'Mill', 'East']
    [stations]
    West.platforms.1 = ['a', 'b']
    Mill.platforms.1 = ['c', 'd']
    East.platforms.1 = ['e', 'f']
    [trains.Tram]
    stock = 'tram'
    schedule = [{ at = '06:00', line = 'Shuttle', every = '30m' }, { at = '09:00', depot = 'Shed' }]
";

fn stops_of<'a>(day: &'a Day, train: &'a str, hours: [f64; 2]) -> Vec<&'a str> {
    day.between(hours[0], hours[1]).filter(|it| it.train == train).map(|it| &*it.stop).collect()
}

#[test]
fn a_train_that_is_sent_to_its_depot_stays_there_until_its_next_slot_begins() {
    let scenario = METRO.replace(
        "{ at = \"Sun 07:00\"",
        "{ at = \"Mon 12:06\", line = \"Red\" },\n{ at = \"Sun 07:00\"",
    );
    let day = Day::with_script(&scenario, &script(&[("08:00", "send_to_depot = 'Red 2'")]));
    assert!(stops_of(&day, "Red 2", [8.01, 12.166]).is_empty());
    // Its own slot begins one headway after the fleet's, at 12:10.
    let (plain, later) = (Day::of(&scenario), [12.166, 24.0]);
    assert_eq!(stops_of(&day, "Red 2", later), stops_of(&plain, "Red 2", later));
    assert_eq!(day.summary["calls_missed"], plain.calls.len() - day.calls.len());
    day.assert_on_time(8.3, 24.0);
}

#[test]
fn a_train_that_cannot_reach_a_depot_is_hauled_there_and_frees_the_line() {
    let jam = [("08:00", "close = ['n4', 'n5']"), ("08:00", "close = ['s2', 's1']")];
    let stuck = Day::with_script(METRO, &script(&jam));
    assert_eq!(stuck.summary["stuck"].as_array().unwrap().len(), 3);
    let rescues = ["send_to_depot = 'Red 1'", "send_to_depot = 'Red 2'", "send_to_depot = 'Red 3'"];
    let commands: Vec<_> = jam.into_iter().chain(rescues.map(|words| ("09:00", words))).collect();
    let day = Day::with_script(METRO, &script(&commands));
    assert_eq!(
        (&day.summary["stuck"], &day.summary["trains"]),
        (&serde_json::json!([]), &3.into())
    );
}

#[test]
fn a_stop_is_skipped_without_stopping_whenever_the_train_is_told() {
    for at in ["05:59:50", "06:00:30", "06:02:00"] {
        let day = Day::with_script(SINGLE, &script(&[(at, "skip_stop = 'Tram'")]));
        assert_eq!(stops_of(&day, "Tram", [5.9, 6.6]), ["West", "East", "West", "Mill"], "{at}");
        assert_eq!(day.summary["calls_missed"], 1);
        day.assert_on_time(5.0, 10.0);
    }
}

#[test]
fn a_train_reverses_for_the_first_place_that_it_is_due_at_behind_it() {
    let day = Day::with_script(SINGLE, &script(&[("06:03", "reverse = 'Tram'")]));
    assert_eq!(stops_of(&day, "Tram", [5.9, 6.6]), ["West", "Mill", "West", "Mill"]);
    assert_eq!(day.summary["calls_missed"], 1);
    day.assert_on_time(5.0, 10.0);
}

#[test]
fn a_train_on_one_way_track_goes_on_until_it_can_reverse() {
    let day = Day::with_script(METRO, &script(&[("08:03", "reverse = 'Red 1'")]));
    day.assert_on_time(8.3, 24.0);
}

#[test]
fn a_train_whose_lateness_is_reset_makes_its_next_call_on_time() {
    let hold = ("06:01", "hold = { train = 'Tram', for = '12m' }");
    let late = Day::with_script(SINGLE, &script(&[hold]));
    assert!(late.between(6.01, 6.4).all(|call| call.lateness() > 600.0));
    assert_eq!(late.summary["calls_missed"], 0);
    let day = Day::with_script(SINGLE, &script(&[hold, ("06:12", "reset_lateness = 'Tram'")]));
    day.assert_on_time(5.0, 10.0);
    assert_eq!(day.summary["calls_missed"], 2);

    let punctual = Day::with_script(SINGLE, &script(&[("06:01", "reset_lateness = 'Tram'")]));
    assert_eq!(punctual.calls, Day::of(SINGLE).calls);
}
