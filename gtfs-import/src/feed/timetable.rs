//! What reading a feed gives.

use super::Dropped;
use authoring::earth::LatLon;

/// The rail service of a feed on some days. It holds only what its runs use.
#[derive(Clone, Debug, PartialEq)]
pub struct Timetable {
    /// The served stops, sorted by id.
    pub stops: Vec<Stop>,
    /// The routes with a run, sorted by id.
    pub routes: Vec<Route>,
    /// Lines that runs follow, each of two or more points with no point twice in a row.
    pub shapes: Vec<Vec<LatLon>>,
    /// One for each run, sorted by id, day and first departure, which together are unique.
    pub trips: Vec<Trip>,
    /// What could not be used, sorted.
    pub dropped: Vec<Dropped>,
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
    /// An index into [`Timetable::routes`].
    pub route: usize,
    /// An index into [`Timetable::shapes`].
    pub shape: Option<usize>,
    /// The feed's `block_id`: runs of one block and day are made by one train.
    pub block: Option<String>,
    /// The service day, counted from 0.
    pub day: u8,
    /// At least two calls, whose times never decrease.
    pub calls: Vec<Call>,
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
