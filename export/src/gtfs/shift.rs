//! Moving a railway away from latitude and longitude 0, where a scenario with no origin lies.
//!
//! Validators refuse a point within a degree of there, as one whose position was never filled in.
//! It is open sea, and a move along the parallels changes no length.

use authoring::earth::LatLon;
use sim_deterministic::design::{Design, Node, Station};

use crate::polyline::{degrees, eastward};

/// The degree that validators refuse, and room for the longest piece to bulge.
const CLEARANCE: f64 = 1.5;

/// Whole degrees east.
#[derive(Clone, Copy)]
pub(super) struct Shift(pub(super) u8);

impl Shift {
    /// The least that takes all track and stations clear, if there is one.
    pub(super) fn of(design: &Design) -> Self {
        let nodes = design.iter::<Node>().map(|(_, it)| it.position);
        let places = nodes.chain(design.iter::<Station>().map(|(_, it)| it.position)).map(degrees);
        let longitudes: Vec<f64> =
            places.filter(|it| it.lat.abs() <= CLEARANCE).map(|it| it.lon).collect();
        let is_clear = |&shift: &u8| {
            longitudes.iter().all(|lon| eastward(0.0, lon + f64::from(shift)).abs() > CLEARANCE)
        };
        Self((0..180).find(is_clear).unwrap_or(0))
    }

    /// The latitude and longitude that the feed gives a place.
    pub(super) fn coordinates(self, place: LatLon) -> [String; 2] {
        [place.lat, eastward(0.0, place.lon + f64::from(self.0))].map(|part| format!("{part:.7}"))
    }
}
