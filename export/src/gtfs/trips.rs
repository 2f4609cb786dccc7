//! `calendar.txt`, `trips.txt` and `stop_times.txt`.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::io::{self, Seek, Write};

use jiff::civil::Date;
use sim_deterministic::design::{Design, Train};
use sim_deterministic::{Key, Service};

use super::agency::date;
use super::archive::{Archive, name_or};
use super::ids::Ids;
use super::routes::Routes;
use super::shapes::{Shape, distance};
use super::stops::{Stops, station_name};
use crate::THERE;
use crate::week::{Trip, Week};

const CALENDAR: [&str; 10] = [
    "service_id",
    "start_date",
    "end_date",
    "monday",
    "tuesday",
    "wednesday",
    "thursday",
    "friday",
    "saturday",
    "sunday",
];

const STOP_TIMES: [&str; 9] = [
    "trip_id",
    "arrival_time",
    "departure_time",
    "stop_id",
    "stop_sequence",
    "pickup_type",
    "drop_off_type",
    "shape_dist_traveled",
    "timepoint",
];

/// A time of a service day. A train that leaves as the week begins is not there before that.
fn clock(seconds: i64) -> String {
    let seconds = seconds.max(0);
    format!("{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60)
}

fn flag(is_so: bool) -> String {
    u8::from(is_so).to_string()
}

/// The row of `calendar.txt` for some days of the world's week.
fn service(days: u8, dates: [Date; 7]) -> [String; 10] {
    let dates_run = || (0..7).filter(|day| days >> day & 1 == 1).map(|day| dates[day]);
    std::array::from_fn(|column| match column {
        0 => dates_run().map(|it| it.strftime("%a").to_string()).collect::<Vec<_>>().join("-"),
        1 => date(dates[0]),
        2 => date(dates[6]),
        _ => flag(dates_run().any(|it| it.weekday().to_monday_zero_offset() == column as i8 - 3)),
    })
}

/// A run's name if it has just one trip, and otherwise a name and a time.
fn trip_ids(week: &Week<'_>, design: &Design) -> Vec<String> {
    let name = |trip: &Trip| match week.patterns[trip.pattern].service {
        Service::Run(run) => (name_or(&design.get(run).expect(THERE).name, "Run", run), true),
        Service::Line(line) => (name_or(&design.get(line).expect(THERE).name, "Line", line), false),
    };
    let mut counts: HashMap<_, usize> = HashMap::new();
    week.trips.iter().for_each(|trip| *counts.entry(name(trip)).or_default() += 1);
    let wanted = week.trips.iter().map(|trip| match name(trip) {
        own @ (_, true) if counts[&own] == 1 => own,
        (name, _) => {
            let departure = trip.start + week.patterns[trip.pattern].calls[0].times[1];
            (format!("{name} {}", clock(departure)), false)
        }
    });
    Ids::default().take_all(wanted.collect())
}

fn block_ids(design: &Design) -> BTreeMap<Key<Train>, String> {
    let mut ids = Ids::default();
    design
        .iter::<Train>()
        .map(|(key, it)| (key, ids.take(name_or(&it.name, "Train", key))))
        .collect()
}

/// Returns the id of each trip.
pub(super) fn write(
    archive: &mut Archive<impl Write + Seek>,
    week: &Week<'_>,
    (routes, stops, shapes): (&Routes, &Stops, &[Option<Shape>]),
    dates: [Date; 7],
    design: &Design,
) -> io::Result<Vec<String>> {
    let days: BTreeSet<u8> = week.trips.iter().map(|trip| trip.days).collect();
    let services: BTreeMap<_, _> = days.into_iter().map(|it| (it, service(it, dates))).collect();
    archive.table("calendar.txt", CALENDAR, services.values().cloned())?;

    let (ids, blocks) = (trip_ids(week, design), block_ids(design));
    let rows = week.trips.iter().zip(&ids).map(|(trip, id)| {
        let line = week.patterns[trip.pattern].service.line_key(design).expect(THERE);
        let calls = &stops.of_calls[trip.pattern];
        let [first, last] = [0, calls.len() - 1].map(|call| stops.stops[calls[call]].station);
        [
            routes.0[&line].clone(),
            services[&trip.days][0].clone(),
            id.clone(),
            if first == last { String::new() } else { station_name(last, design) },
            week.patterns[trip.pattern].service.number(design).unwrap_or_default().to_owned(),
            if trip.is_in_block { blocks[&trip.train].clone() } else { String::new() },
            shapes[trip.pattern].as_ref().map(|shape| shape.id.clone()).unwrap_or_default(),
        ]
    });
    let columns = [
        "route_id",
        "service_id",
        "trip_id",
        "trip_headsign",
        "trip_short_name",
        "block_id",
        "shape_id",
    ];
    archive.table("trips.txt", columns, rows)?;

    let rows = week.trips.iter().zip(&ids).flat_map(|(trip, id)| {
        let (pattern, shape) = (&week.patterns[trip.pattern], shapes[trip.pattern].as_ref());
        let line = pattern.service.line(design).expect(THERE);
        pattern.calls.iter().enumerate().map(move |(number, call)| {
            let [arrival, departure] = call.times.map(|time| clock(trip.start + time));
            [
                id.clone(),
                arrival,
                departure,
                stops.stops[stops.of_calls[trip.pattern][number]].id.clone(),
                (number + 1).to_string(),
                flag(!line.stops[call.stop].picks_up),
                flag(!line.stops[call.stop].sets_down),
                shape.map(|shape| distance(shape.distances[number])).unwrap_or_default(),
                flag(true),
            ]
        })
    });
    archive.table("stop_times.txt", STOP_TIMES, rows)?;
    Ok(ids)
}
