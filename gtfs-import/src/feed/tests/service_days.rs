//! Which trips run, and what the timetable keeps of their routes, stops and shapes.

use super::{TUESDAY, TinyFeed, dropped, runs};
use crate::feed::{LatLon, Mode, Route};

fn days_in_a_week(feed: &TinyFeed) -> Vec<i8> {
    feed.read_days(TUESDAY, 7).unwrap().trips.iter().map(|trip| trip.day).collect()
}

#[test]
fn exceptions_add_and_remove_days() {
    let exceptions = "service_id,date,exception_type\nWK,20240306,2\nWK,20240310,1";
    let feed = TinyFeed::line();
    assert_eq!(days_in_a_week(&feed), [0, 1, 2, 3, 6]);
    let feed = feed.with("calendar_dates", exceptions);
    assert_eq!(days_in_a_week(&feed), [0, 2, 3, 5, 6]);
    assert_eq!(days_in_a_week(&feed.without("calendar")), [5]);
}

#[test]
fn later_days_are_timed_from_the_first() {
    let timetable = TinyFeed::line().read_days(TUESDAY, 2).unwrap();
    assert_eq!(runs(&timetable), ["T1: A 08:00:00, C 08:08:00", "T1: A 32:00:00, C 32:08:00"]);
}

#[test]
fn basic_and_extended_route_types_name_the_same_modes() {
    let modes = [
        (Mode::Tram, [0, 901]),
        (Mode::Metro, [1, 401]),
        (Mode::Rail, [2, 109]),
        (Mode::Monorail, [12, 405]),
        (Mode::Funicular, [7, 1400]),
    ];
    for (mode, types) in modes {
        for route_type in types {
            let routes = format!("route_id,route_long_name,route_type\nR,Hill,{route_type}");
            let expected = Route { id: "R".into(), name: "Hill".into(), mode, colour: None };
            assert_eq!(TinyFeed::line().with("routes", &routes).read().routes, [expected]);
        }
    }
}

#[test]
fn a_bus_route_is_listed_once_and_only_if_it_runs() {
    let feed = TinyFeed::line()
        .and("routes", "9,Nine,3,\n10,Ten,3,")
        .and("calendar", "SUN,0,0,0,0,0,0,1,20240101,20241231")
        .and("trips", "9,WK,B1,,\n9,WK,B2,,\n10,SUN,B3,,")
        .and("stop_times", "B1,soon,later,nowhere,1,");
    assert_eq!(dropped(&feed.read()), [r#"route "9": it is not rail but bus"#]);
}

#[test]
fn only_served_stops_are_kept_and_each_knows_its_station() {
    let feed = TinyFeed::line()
        .and("stops", "P,Pine,,,\nP1,Pine north,50.1,8,P")
        .and_second_trip(&["9:00:00,,A,1", "9:10:00,,P1,2"]);
    let timetable = feed.read();
    let stations: Vec<[&str; 3]> = timetable
        .stops
        .iter()
        .map(|stop| [&*stop.id, &stop.station_id, &stop.station_name])
        .collect();
    assert_eq!(stations, [["A", "A", "Alder"], ["C", "C", "Cedar"], ["P1", "P", "Pine"]]);
    assert_eq!(timetable.routes[0].colour, Some([0xFF, 0x88, 0]));
    assert_eq!(timetable.dropped, []);
}

#[test]
fn a_trip_keeps_its_block_and_its_shape_in_order() {
    let feed = TinyFeed::line()
        .with("trips", "route_id,service_id,trip_id,shape_id,block_id\nR,WK,T1,S,K")
        .with("shapes", "shape_id,shape_pt_lat,shape_pt_lon,shape_pt_sequence")
        .and("shapes", "S,50.04,8,10\nS,50,8,1\nS,50,8,2\nIDLE,1,1,1");
    let timetable = feed.read();
    assert_eq!(timetable.shapes, [[50.0, 50.04].map(|lat| LatLon { lat, lon: 8.0 })]);
    assert_eq!(timetable.trips[0].shape, Some(0));
    assert_eq!(timetable.trips[0].block.as_deref(), Some("K"));
}
