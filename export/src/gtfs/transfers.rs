//! `transfers.txt`: the rules for changing, chosen walks, and runs that people stay aboard for.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Seek, Write};

use sim_deterministic::Service;
use sim_deterministic::design::{CallsAt, Design, Transfer, TransferRule, Walk};
use sim_deterministic::units::Seconds;

use super::archive::Archive;
use super::routes::Routes;
use super::stops::Stops;
use crate::week::Week;

const COLUMNS: [&str; 8] = [
    "from_stop_id",
    "from_route_id",
    "from_trip_id",
    "to_stop_id",
    "to_route_id",
    "to_trip_id",
    "transfer_type",
    "min_transfer_time",
];

/// The ids of a stop, a route and a trip. The last two may be empty.
type End<'a> = [&'a str; 3];

struct Directory<'a> {
    week: &'a Week<'a>,
    routes: &'a Routes,
    stops: &'a Stops,
    trips: &'a [String],
}

impl<'a> Directory<'a> {
    fn calls_of(&self, trip: usize) -> &'a [usize] {
        &self.stops.of_calls[self.week.trips[trip].pattern]
    }

    /// What the feed has of some calls.
    fn ends(&self, calls: &CallsAt) -> Vec<End<'a>> {
        let Some((station, places)) = self.stops.stations.get(&calls.station) else {
            return Vec::new();
        };
        let id = |place: usize| &*self.stops.stops[place].id;
        let places = places.iter().copied().filter(|&place| {
            let platforms = &self.stops.stops[place].platforms;
            calls.platforms.is_empty() || calls.platforms.iter().any(|it| platforms.contains(it))
        });
        let stops: Vec<&str> = match calls.platforms.is_empty() {
            true => vec![station],
            false => places.clone().map(id).collect(),
        };
        let on_route = |route: &'a str| stops.iter().map(move |&stop| [stop, route, ""]);
        let mut ends: Vec<End<'a>> = on_route("").filter(|_| calls.services.is_empty()).collect();
        for &service in &calls.services {
            match service {
                Service::Line(line) => {
                    ends.extend(self.routes.0.get(&line).into_iter().flat_map(|it| on_route(it)));
                }
                Service::Run(_) => self.week.trips_of(service).for_each(|trip| {
                    let called_at = places.clone().filter(|it| self.calls_of(trip).contains(it));
                    ends.extend(called_at.map(|place| [id(place), "", &self.trips[trip]]));
                }),
            }
        }
        ends
    }

    /// The trips that one train works in a row, with people staying aboard.
    fn through_workings(&self, design: &Design) -> impl Iterator<Item = [End<'a>; 2]> {
        let mut allowed = BTreeSet::new();
        for (_, Transfer { from, to, rule }) in design.iter() {
            for &before in from.services.iter().filter(|_| *rule == TransferRule::StayAboard) {
                allowed.extend(to.services.iter().map(|&after| (before, after, from.station)));
            }
        }
        self.week.successions.iter().filter_map(move |&[(before, from), (after, to)]| {
            let [end, start] = [self.calls_of(from).last()?, self.calls_of(to).first()?]
                .map(|&place| &self.stops.stops[place]);
            (end.station == start.station && allowed.contains(&(before, after, end.station)))
                .then(|| [[&*end.id, "", &self.trips[from]], [&*start.id, "", &self.trips[to]]])
        })
    }
}

pub(super) fn write(
    archive: &mut Archive<impl Write + Seek>,
    week: &Week<'_>,
    (routes, stops, trips): (&Routes, &Stops, &[String]),
    design: &Design,
) -> io::Result<()> {
    let directory = Directory { week, routes, stops, trips };
    // Of rows with the same ends, the last is kept.
    let mut rows: BTreeMap<[End<'_>; 2], (u8, Option<Seconds>)> = BTreeMap::new();
    for (_, Walk { stations }) in design.iter() {
        if let [Some(one), Some(other)] = stations.map(|it| stops.stations.get(&it)) {
            let [one, other] = [one, other].map(|(id, _)| [&**id, "", ""]);
            rows.extend([[one, other], [other, one]].map(|ends| (ends, (0, None))));
        }
    }
    for (_, Transfer { from, to, rule }) in design.iter() {
        let kind = match *rule {
            TransferRule::Connection { change, .. } => (1, Some(change)),
            TransferRule::Takes(change) => (2, Some(change)),
            TransferRule::Forbidden => (3, None),
            TransferRule::StayAboard => continue,
        };
        let departures = directory.ends(to);
        for arrival in directory.ends(from) {
            rows.extend(departures.iter().map(|&departure| ([arrival, departure], kind)));
        }
    }
    rows.extend(directory.through_workings(design).map(|ends| (ends, (4, None))));
    let rows = rows.into_iter().map(|(ends, (kind, time))| {
        std::array::from_fn(|column| match column {
            0..6 => ends.as_flattened()[column].to_owned(),
            6 => kind.to_string(),
            _ => time.map(|time| time.0.to_string()).unwrap_or_default(),
        })
    });
    archive.table("transfers.txt", COLUMNS, rows)
}
