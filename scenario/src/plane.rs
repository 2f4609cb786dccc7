//! Metres east and north on the ellipsoid that the simulation measures on, so that a kilometre in
//! a schematic layout is a kilometre of track, and a straight line is straight.

use sim_deterministic::Position;
use sim_deterministic::design::{Node, Side};

use authoring::earth::{LatLon, Offset};

const TURN: i64 = 3_600_000_000;

/// Metres in a ten-millionth of a degree, each way.
fn scale(latitude: f64) -> Offset {
    const RADIUS: f64 = 6_378_137.0;
    const ECCENTRICITY_SQUARED: f64 = 0.006_694_379_990_14;
    let (sine, cosine) = libm::sincos((latitude / 1e7).to_radians());
    let flattened = 1.0 - ECCENTRICITY_SQUARED * sine * sine;
    let across = RADIUS / libm::sqrt(flattened) * 1e-7_f64.to_radians();
    Offset {
        east: across * cosine.max(1e-4),
        north: across * (1.0 - ECCENTRICITY_SQUARED) / flattened,
    }
}

fn wrapped(longitude: i64) -> i64 {
    (longitude + TURN / 2).rem_euclid(TURN) - TURN / 2
}

/// The place at an offset from an origin. One beyond a pole is left for the simulation to refuse.
pub(super) fn moved(origin: Position, offset: Offset) -> Position {
    let scale = scale(origin.latitude.into());
    let east = libm::round(offset.east / scale.east) as i64;
    Position {
        latitude: origin.latitude.saturating_add(libm::round(offset.north / scale.north) as i32),
        longitude: wrapped(i64::from(origin.longitude) + east) as i32,
    }
}

pub(super) fn between(from: Position, to: Position) -> Offset {
    let scale = scale(f64::from(from.latitude).midpoint(to.latitude.into()));
    Offset {
        east: wrapped(i64::from(to.longitude) - i64::from(from.longitude)) as f64 * scale.east,
        north: (f64::from(to.latitude) - f64::from(from.latitude)) * scale.north,
    }
}

/// The middle of some places, whatever their order.
pub(super) fn middle(mut places: Vec<Position>) -> Option<Position> {
    places.sort_by_key(|place| (place.latitude, place.longitude));
    let degrees = |place: &Position| LatLon {
        lat: f64::from(place.latitude) / 1e7,
        lon: f64::from(place.longitude) / 1e7,
    };
    let first = degrees(places.first()?);
    let sum = places.iter().fold(Offset::default(), |sum, place| sum + (degrees(place) - first));
    Some((first + sum * (1.0 / places.len() as f64)).position())
}

/// The direction in which track leaves a node's front.
pub(super) fn axis(node: &Node) -> Offset {
    Offset::heading((f64::from(node.bearing.0) / 100.0).to_radians())
}

/// The side of a node that faces another.
pub(super) fn side_towards(node: &Node, other: &Node) -> Side {
    let is_ahead = between(node.position, other.position).dot(axis(node)) >= 0.0;
    if is_ahead { Side::Front } else { Side::Back }
}
