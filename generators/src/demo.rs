//! The demonstration's world: an invented timetable for an invented coast, laid like any import.
//!
//! Stoppers and expresses share a main line, a branch leaves it, and a metro crosses the city.

use sim_deterministic::units::Seconds;

use authoring::earth::{LatLon, Offset};
use gtfs_import::feed::{Call, Mode, Route, Stop, Timetable, Trip};
use gtfs_import::{Import, ImportError};

/// By this time the demonstration's last train is in its depot.
pub const DEMO_LENGTH: Seconds = Seconds(25 * 3600);

/// Open sea, so that the world is mistaken for no real place.
const ORIGIN: LatLon = LatLon { lat: 46.0, lon: -28.0 };

/// Names, and kilometres east and north.
const STOPS: [(&str, f64, f64); 19] = [
    ("Saltmouth Harbour", 0.0, 0.0),
    ("Saltmouth Central", 2.1, 0.9),
    ("Ropewalk", 5.0, 1.6),
    ("Gullcliff", 9.2, 1.4),
    ("Tarn Junction", 13.5, 3.0),
    ("Oxbeck", 18.0, 3.9),
    ("Marram Sands", 22.8, 3.1),
    ("Pennywick", 27.0, 4.6),
    ("Eastlight", 32.4, 5.2),
    ("Slate Bridge", 16.2, 7.0),
    ("Heronmere", 17.1, 11.8),
    ("High Tarn", 19.9, 16.0),
    ("Lantern Quay", 2.9, -1.4),
    ("Fish Market", 2.6, -0.3),
    ("Central Square", 2.1, 0.8),
    ("Observatory", 1.9, 1.9),
    ("Limekiln Park", 1.2, 2.9),
    ("University", 1.0, 4.1),
    ("North Downs", 0.2, 5.2),
];

struct Service {
    name: &'static str,
    mode: Mode,
    colour: [u8; 3],
    stops: &'static [usize],
    /// Metres a second between stops, to which each stop adds [`STOPPING`].
    speed: f64,
    /// The first departure from each end and the interval, in minutes.
    first: u32,
    every: usize,
}

const STOPPING: u32 = 70;
const DWELL: u32 = 30;
const LAST_DEPARTURE: u32 = 23 * 60;

#[rustfmt::skip]
const SERVICES: [Service; 4] = [
    Service { name: "Coast stopper", mode: Mode::Rail, colour: [0x1f, 0x77, 0xb4], stops: &[0, 1, 2, 3, 4, 5, 6, 7, 8], speed: 25.0, first: 2, every: 15 },
    Service { name: "Coast express", mode: Mode::Rail, colour: [0xd6, 0x27, 0x28], stops: &[0, 1, 8], speed: 38.0, first: 7, every: 30 },
    Service { name: "Tarn branch", mode: Mode::Rail, colour: [0x2c, 0xa0, 0x2c], stops: &[1, 2, 3, 4, 9, 10, 11], speed: 24.0, first: 27, every: 30 },
    Service { name: "Metro", mode: Mode::Metro, colour: [0xff, 0x9f, 0x1c], stops: &[12, 13, 14, 15, 16, 17, 18], speed: 20.0, first: 3, every: 4 },
];

fn calls(stops: &[Stop], order: &[usize], speed: f64, start: u32) -> Vec<Call> {
    let mut calls = vec![Call::new(order[0], start - DWELL, start)];
    for (index, hop) in order.windows(2).enumerate() {
        let running = (stops[hop[0]].at.metres_to(stops[hop[1]].at) / speed) as u32;
        let departure = calls[index].departure + running + STOPPING;
        calls.push(Call::new(hop[1], departure - DWELL, departure));
    }
    calls
}

/// The demonstration's world. It has service on the first day of each week.
pub fn demo() -> Result<Import, ImportError> {
    let stop = |&(name, east, north): &(&str, f64, f64)| {
        Stop::new(name, ORIGIN + Offset { east, north } * 1000.0)
    };
    let stops: Vec<Stop> = STOPS.iter().map(stop).collect();
    let (mut routes, mut trips) = (Vec::new(), Vec::new());
    for (route, service) in SERVICES.iter().enumerate() {
        let Service { name, mode, colour, .. } = *service;
        routes.push(Route {
            id: name.to_owned(),
            name: name.to_owned(),
            mode,
            colour: Some(colour),
        });
        let inward: Vec<usize> = service.stops.iter().rev().copied().collect();
        for (direction, order) in [("out", service.stops), ("in", &inward)] {
            trips.extend((service.first..LAST_DEPARTURE).step_by(service.every).map(|minute| {
                let id = format!("{name} {direction} {:02}:{:02}", minute / 60, minute % 60);
                Trip::new(id, route, calls(&stops, order, service.speed, 60 * minute))
            }));
        }
    }
    gtfs_import::build(
        Timetable { stops, routes, trips, ..Timetable::default() },
        gtfs_import::Signalling::ByMode,
        None,
    )
}
