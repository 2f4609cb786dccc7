//! Shapes on the map, in floats. The projection keeps angles, so bearings are true.
//!
//! `curve` is a piece's shape, and `index` finds what lies near a place.

mod curve;
mod index;

use std::f64::consts::{PI, TAU};

use basemap::Mercator;
use sim_deterministic::units::Millimetres;
use sim_deterministic::{Bearing, Position};

pub use self::curve::{Curve, apart, beside, mix, on_map};
pub use self::index::{Bounds, Entry, Index};

/// A direction, in radians clockwise from north.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Heading(pub f64);

impl Heading {
    pub(crate) fn between(from: Mercator, to: Mercator) -> Self {
        Self(libm::atan2(beside(to, from).x - from.x, from.y - to.y))
    }

    pub(crate) fn of(bearing: Bearing) -> Self {
        Self((f64::from(bearing.0) / 100.0).to_radians())
    }

    pub(crate) fn bearing(self) -> Bearing {
        Bearing((self.0.to_degrees() * 100.0).round().rem_euclid(36_000.0) as u16)
    }

    pub(crate) fn turned(self, radians: f64) -> Self {
        Self(self.0 + radians)
    }

    pub(crate) fn reversed(self) -> Self {
        self.turned(PI)
    }

    /// How far to the right `other` lies, from -π to π.
    pub(crate) fn angle_to(self, other: Self) -> f64 {
        (other.0 - self.0 + PI).rem_euclid(TAU) - PI
    }

    /// This or its reverse, whichever is nearer to `other`.
    pub(crate) fn along(self, other: Self) -> Self {
        if self.angle_to(other).abs() <= PI / 2.0 { self } else { self.reversed() }
    }

    /// This or its reverse, so that two tracks that run opposite ways agree on which way is ahead.
    pub(crate) fn unsigned(self) -> Self {
        self.along(Self(1.0))
    }

    /// The other end's heading, for a circular arc that has this one and the given chord.
    pub(crate) fn mirrored(self, chord: Self) -> Self {
        chord.turned(self.angle_to(chord))
    }

    /// The place so many metres ahead and to the right.
    pub(crate) fn step(self, from: Mercator, ahead: f64, right: f64) -> Mercator {
        let ((east, north), scale) = (libm::sincos(self.0), from.metres_per_unit());
        Mercator {
            x: from.x + (ahead * east + right * north) / scale,
            y: from.y - (ahead * north - right * east) / scale,
        }
    }

    /// How many metres ahead and to the right a place is. The inverse of [`Self::step`].
    pub(crate) fn offset(self, from: Mercator, to: Mercator) -> (f64, f64) {
        let ((east, north), scale) = (libm::sincos(self.0), from.metres_per_unit());
        let (x, y) = ((beside(to, from).x - from.x) * scale, (from.y - to.y) * scale);
        (x * east + y * north, x * north - y * east)
    }
}

/// The distance between two places that are not far apart.
pub fn metres(from: Mercator, to: Mercator) -> f64 {
    apart(from, beside(to, from)) * from.metres_per_unit()
}

pub(crate) fn millimetres(metres: f64) -> Millimetres {
    Millimetres((metres * 1000.0).round() as i32)
}

/// The box that reaches so many metres each way from a place.
pub fn around(place: Mercator, metres: f64) -> Bounds {
    Bounds::at(place).grown(metres / place.metres_per_unit())
}

/// The inverse of [`on_map`].
pub fn on_earth(place: Mercator) -> Position {
    let place = Mercator { x: place.x.rem_euclid(1.0), y: place.y.clamp(0.0, 1.0) };
    let (latitude, longitude) = place.degrees();
    Position {
        latitude: (latitude * 1e7).round() as i32,
        longitude: (longitude * 1e7).round() as i32,
    }
}

impl Curve {
    /// Points along it at even steps of its parameter, both ends included.
    pub(crate) fn points(&self, steps: u32) -> impl Iterator<Item = Mercator> {
        (0..=steps).map(move |step| self.point(f64::from(step) / f64::from(steps)))
    }

    pub(crate) fn heading(&self, at: f64) -> Heading {
        Heading::between(self.point(at - 1e-3), self.point(at + 1e-3))
    }

    pub(crate) fn metres(&self) -> f64 {
        self.points(16).zip(self.points(16).skip(1)).map(|(from, to)| metres(from, to)).sum()
    }

    /// The parameter of the point that is nearest to a place.
    pub(crate) fn nearest(&self, place: Mercator) -> f64 {
        let place = beside(place, self.0[0]);
        let (mut best, mut stride) = (0.5, 1.0 / 16.0);
        for _ in 0..7 {
            let tried = (-8..=8).map(|step| (best + f64::from(step) * stride).clamp(0.0, 1.0));
            let gaps = tried.map(|at| (apart(self.point(at), place), at));
            best = gaps.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(best, |(_, at)| at);
            stride /= 8.0;
        }
        best
    }

    /// Its tightest radius in metres, which is infinite if it is straight.
    pub(crate) fn radius(&self) -> f64 {
        let radius = |step: u32| {
            let [from, to] = [step, step + 1].map(|step| f64::from(step) / 16.0);
            metres(self.point(from), self.point(to))
                / self.heading(from).angle_to(self.heading(to)).abs()
        };
        (0..16).map(radius).fold(f64::INFINITY, f64::min)
    }
}
