//! Working out what the maps of demand show. All of it is slow, and none of it draws.
//!
//! `residents` reads the population layer against the stations, `gravity` shares out the journeys
//! from any place, and `contours` walks on from where trains arrive.

mod contours;
mod gravity;
mod residents;

use basemap::Mercator;
use sim_deterministic::limits;

pub(crate) use self::contours::{BANDS, Contours};
pub(crate) use self::gravity::{Wishes, wishes};
pub(crate) use self::residents::{Gain, Unserved};
use crate::railway::{Place, Railway, around, metres};

/// How far people come to a station, in metres.
pub(crate) const REACH: f64 = limits::CATCHMENT.0 as f64 / 1000.0;

/// The stations within so many metres of a place.
pub(crate) fn stations_near(railway: &Railway, at: Mercator, within: f64) -> Vec<&Place> {
    let mut found = Vec::new();
    railway.stations.index.visit(around(at, 1.01 * within), 0.0, &mut |entry| {
        let station = &railway.stations[entry.item as usize];
        found.extend((metres(station.at, at) <= within).then_some(station));
    });
    found
}

/// Whether a line that has trains calls at a station.
pub(crate) fn is_served(station: &Place, railway: &Railway) -> bool {
    station.routes.iter().any(|&route| !railway.routes[route as usize].trains.is_empty())
}
