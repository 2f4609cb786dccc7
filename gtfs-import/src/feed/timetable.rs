//! What reading a feed gives.

use std::collections::{BTreeMap, BTreeSet};

use super::Dropped;
use authoring::earth::LatLon;
use authoring::quoting::quoted;
use authoring::track::{FaultKind, TripFault};

/// Runs that end within this many metres of each other have one terminus.
const TERMINUS: f64 = 700.0;

/// The rail service of a feed on some days. It holds only what its runs use.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Timetable {
    /// The served stops, sorted by id.
    pub stops: Vec<Stop>,
    /// The routes with a run, sorted by id.
    pub routes: Vec<Route>,
    /// Lines that runs follow, each of two or more points with no point twice in a row.
    pub shapes: Vec<Vec<LatLon>>,
    /// One for each run, sorted by id, day and first departure, which together are unique.
    pub trips: Vec<Trip>,
    /// The rules for changing between its runs, sorted.
    pub transfers: Vec<Transfer>,
    /// What could not be used, sorted.
    pub dropped: Vec<Dropped>,
}

impl Timetable {
    /// For each stop where runs of a mode begin or end, the first of the stops that share its terminus.
    pub(crate) fn termini(&self) -> BTreeMap<(usize, Mode), usize> {
        let ends = |trip: &Trip| trip.ends().map(|stop| (stop, self.routes[trip.route].mode));
        let (ends, mut leaders): (BTreeSet<_>, Vec<(usize, Mode)>) =
            (self.trips.iter().flat_map(ends).collect(), Vec::new());
        let leader = |end @ (stop, mode): (usize, Mode)| {
            let is_near = |it: &&(usize, Mode)| {
                it.1 == mode && self.stops[it.0].at.metres_to(self.stops[stop].at) <= TERMINUS
            };
            let found = leaders.iter().find(is_near).map(|it| it.0);
            leaders.extend(found.is_none().then_some(end));
            (end, found.unwrap_or(stop))
        };
        ends.into_iter().map(leader).collect()
    }
}

/// A place where runs call.
#[derive(Clone, Debug, PartialEq)]
pub struct Stop {
    /// The feed's `stop_id`.
    pub id: String,
    /// Its name, or its id where it has none.
    pub name: String,
    /// Where it is.
    pub at: LatLon,
    /// The parent station's id, or the stop's own.
    pub station_id: String,
    /// The parent station's name, or the stop's own.
    pub station_name: String,
    /// The feed's `platform_code`.
    pub platform: Option<String>,
}

impl Stop {
    /// A stop that is a station of its own, and is called by its id.
    pub fn new(id: &str, at: LatLon) -> Self {
        let [id, name, station_id, station_name] = [id; 4].map(str::to_owned);
        Self { id, name, at, station_id, station_name, platform: None }
    }
}

/// One row of `transfers.txt`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Transfer {
    /// The arrivals and the departures that it is about.
    pub ends: [TransferEnd; 2],
    /// What it says of them.
    pub kind: TransferKind,
}

/// The ids that one end of a transfer gives.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct TransferEnd {
    /// A stop or a parent station.
    pub stop: Option<String>,
    /// A route.
    pub route: Option<String>,
    /// A trip.
    pub trip: Option<String>,
}

/// A `transfer_type`, with any `min_transfer_time` in seconds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum TransferKind {
    /// 0: a good place to change.
    Recommended,
    /// 1: the departure waits for the arrival.
    Timed(u32),
    /// 2: the change takes this long.
    Minimum(u32),
    /// 3: it cannot be made.
    NotPossible,
    /// 4 and 5: one train works both trips, and people may stay aboard or may not.
    SameTrain {
        /// Whether they may.
        stays_aboard: bool,
    },
}

/// A kind of railway.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Mode {
    /// Tram, streetcar or light rail.
    Tram,
    /// Metro, subway or urban railway.
    Metro,
    /// Suburban, regional or long-distance railway.
    Rail,
    /// Monorail.
    Monorail,
    /// Funicular.
    Funicular,
}

impl Mode {
    /// The word for it in what keys are made from, which ledgers rely on.
    pub(crate) fn in_key(self) -> &'static str {
        match self {
            Self::Tram => "Tram",
            Self::Metro => "Metro",
            Self::Rail => "Rail",
            Self::Monorail => "Monorail",
            Self::Funicular => "Funicular",
        }
    }
}

/// A line as passengers know it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Route {
    /// The feed's `route_id`.
    pub id: String,
    /// Its short name, or else its long name, or else its id.
    pub name: String,
    /// The kind of railway.
    pub mode: Mode,
    /// Red, green and blue.
    pub colour: Option<[u8; 3]>,
}

/// One run of a trip.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Trip {
    /// The feed's `trip_id`, which all runs of the trip share.
    pub id: String,
    /// The feed's `trip_short_name`.
    pub number: Option<String>,
    /// An index into [`Timetable::routes`].
    pub route: usize,
    /// An index into [`Timetable::shapes`].
    pub shape: Option<usize>,
    /// The feed's `block_id`: runs of one block and day are made by one train.
    pub block: Option<String>,
    /// The service day, counted from 0. The night before is -1.
    pub day: i8,
    /// Its calls, whose times never decrease. There are at least two until it is cut to a map.
    pub calls: Vec<Call>,
    /// How far along the shape each call is, in millionths of it, if the feed says.
    pub along: Vec<u32>,
}

impl Trip {
    /// A run on the first day, with no shape and in no block.
    pub fn new(id: String, route: usize, calls: Vec<Call>) -> Self {
        Self { id, number: None, route, shape: None, block: None, day: 0, calls, along: Vec::new() }
    }

    /// Its first stop and its last.
    pub(crate) fn ends(&self) -> [usize; 2] {
        [0, self.calls.len() - 1].map(|call| self.calls[call].stop)
    }

    /// What is wrong with it, perhaps at a stop.
    pub(crate) fn fault(
        &self,
        (kind, stop): (FaultKind, Option<&Stop>),
        routes: &[Route],
    ) -> Box<TripFault> {
        Box::new(TripFault {
            kind,
            trip: self.id.clone(),
            route: routes[self.route].name.clone(),
            stop: stop.map(|it| it.id.clone()),
            departure: Some(self.calls[0].departure),
        })
    }

    /// The entry for leaving it out.
    pub(crate) fn dropped(
        &self,
        fault: (FaultKind, Option<&Stop>),
        routes: &[Route],
        why: String,
    ) -> Dropped {
        let (id, day, calls) = (quoted(&self.id), self.day + 1, self.calls.len());
        let fault = Some(self.fault(fault, routes));
        Dropped { what: format!("run of trip {id} on day {day} ({calls} calls)"), why, fault }
    }

    /// Whether the train runs through one of its calls, which is then only a timing point.
    pub(crate) fn passes(&self, index: usize) -> bool {
        let Call { arrival, departure, picks_up, sets_down, .. } = self.calls[index];
        !picks_up
            && !sets_down
            && arrival == departure
            && (1..self.calls.len() - 1).contains(&index)
    }

    /// The calls at which the train stops.
    pub(crate) fn stops(&self) -> impl Iterator<Item = &Call> + Clone {
        self.calls
            .iter()
            .enumerate()
            .filter(|&(index, _)| !self.passes(index))
            .map(|(_, call)| call)
    }
}

/// A run's visit to a stop.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Call {
    /// An index into [`Timetable::stops`].
    pub stop: usize,
    /// Seconds from 00:00 of the first day.
    pub arrival: u32,
    /// Seconds from 00:00 of the first day.
    pub departure: u32,
    /// Whether people may get on.
    pub picks_up: bool,
    /// Whether they may get off.
    pub sets_down: bool,
}

impl Call {
    /// A call where people get on and off.
    pub fn new(stop: usize, arrival: u32, departure: u32) -> Self {
        Self { stop, arrival, departure, picks_up: true, sets_down: true }
    }
}

/// Refuses what is off the globe, and the 0,0 that exporters write for "unknown".
pub(super) fn checked_place(lat: f64, lon: f64) -> Result<LatLon, String> {
    if !(-90.0..=90.0).contains(&lat) || !(-180.0..=180.0).contains(&lon) {
        Err(format!(
            "the coordinates {lat:?},{lon:?} are out of range: latitude is within 90 and longitude within 180"
        ))
    } else if lat == 0.0 && lon == 0.0 {
        Err("the coordinates are 0,0".to_owned())
    } else {
        Ok(LatLon { lat, lon })
    }
}
