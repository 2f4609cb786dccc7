//! Places on Earth and the true length of track between them, in integers.
//!
//! Lengths are measured in Earth-centred space on the WGS 84 ellipsoid, so neither the poles nor
//! the antimeridian are special.
//!
//! `curve` gives a piece its shape.

mod curve;

use fixed::types::I2F62;
use serde::{Deserialize, Serialize};

pub(crate) use self::curve::{Bounds, Curve};
use crate::units::Millimetres;

const DEGREE: i64 = 10_000_000;

/// A place, in ten-millionths of a degree (about 1 cm).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Position {
    /// North of the equator.
    pub latitude: i32,
    /// East of Greenwich.
    pub longitude: i32,
}

/// A direction, in hundredths of a degree clockwise from north.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Bearing(pub u16);

impl Bearing {
    pub(crate) const TURN: u16 = 36_000;

    /// The opposite direction.
    #[must_use]
    pub fn reversed(self) -> Self {
        Self((self.0 % Self::TURN + Self::TURN / 2) % Self::TURN)
    }
}

/// Micrometres in Earth-centred space.
type Vector = [i64; 3];

fn sine(angle: i64) -> I2F62 {
    // Fold into a quarter turn either side of zero, where eight terms are exact to 1e-11.
    let angle = (angle + 90 * DEGREE).rem_euclid(360 * DEGREE);
    let angle = 90 * DEGREE - (angle - 180 * DEGREE).abs();
    let radians = I2F62::FRAC_PI_2 / (90 * DEGREE) * angle;
    let quarter_square = (radians / 2) * (radians / 2);
    let mut series = I2F62::ONE;
    for term in (1..=8).rev() {
        series = I2F62::ONE - quarter_square * series / (term * (2 * term + 1)) * 2;
    }
    radians * series
}

fn sine_cosine(angle: i64) -> (I2F62, I2F62) {
    (sine(angle), sine(angle + 90 * DEGREE))
}

fn scale(length: i64, factor: I2F62) -> i64 {
    ((i128::from(length) * i128::from(factor.to_bits())) >> 62) as i64
}

fn norm(vector: Vector) -> i64 {
    let squares = vector.map(|part| u128::from(part.unsigned_abs()).pow(2));
    squares.iter().sum::<u128>().isqrt() as i64
}

fn between(from: Vector, to: Vector) -> Vector {
    std::array::from_fn(|axis| to[axis] - from[axis])
}

fn millimetres(micrometres: i64) -> Millimetres {
    Millimetres(i32::try_from((micrometres + 500) / 1000).unwrap_or(i32::MAX))
}

impl Position {
    pub(crate) fn is_on_earth(self) -> bool {
        i64::from(self.latitude).abs() <= 90 * DEGREE
            && i64::from(self.longitude).abs() <= 180 * DEGREE
    }

    /// The point in space, and the unit vector along `bearing` there.
    fn in_space(self, bearing: Bearing) -> (Vector, [I2F62; 3]) {
        const EQUATORIAL_RADIUS: i64 = 6_378_137_000_000;
        const ECCENTRICITY_SQUARED: I2F62 = I2F62::lit("0.00669437999014");
        let (sin_lat, cos_lat) = sine_cosine(self.latitude.into());
        let (sin_lon, cos_lon) = sine_cosine(self.longitude.into());
        let (east, north) = sine_cosine(i64::from(bearing.0) * (DEGREE / 100));
        // The series for 1 / sqrt(1 - x).
        let x = ECCENTRICITY_SQUARED * sin_lat * sin_lat;
        let radius = scale(EQUATORIAL_RADIUS, I2F62::ONE + x / 2 + x * x * 3 / 8);
        let point =
            [cos_lat * cos_lon, cos_lat * sin_lon, (I2F62::ONE - ECCENTRICITY_SQUARED) * sin_lat];
        let direction = [
            -east * sin_lon - north * sin_lat * cos_lon,
            east * cos_lon - north * sin_lat * sin_lon,
            north * cos_lat,
        ];
        (point.map(|part| scale(radius, part)), direction)
    }

    /// Metres along the three axes of Earth-centred space.
    pub(crate) fn in_metres(self) -> [i32; 3] {
        self.in_space(Bearing(0)).0.map(|part| (part / 1_000_000) as i32)
    }

    /// The straight line to `other`. Beyond 2,147 km it gives that much.
    pub fn distance_to(self, other: Self) -> Millimetres {
        let [from, to] = [self, other].map(|place| place.in_space(Bearing(0)).0);
        millimetres(norm(between(from, to)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(latitude: i32, longitude: i32) -> Position {
        Position { latitude, longitude }
    }

    #[test]
    fn a_hundredth_of_a_degree_has_its_published_length() {
        for (from, to, millimetres) in [
            (at(0, 0), at(0, 100_000), 1_113_195),
            (at(-50_000, 0), at(50_000, 0), 1_105_743),
            (at(450_000_000, 0), at(450_000_000, 100_000), 788_468),
            (at(449_950_000, 0), at(450_050_000, 0), 1_111_318),
            (at(0, 1_799_950_000), at(0, -1_799_950_000), 1_113_195),
            (at(899_950_000, 0), at(899_950_000, 1_800_000_000), 1_116_940),
        ] {
            let measured = from.distance_to(to).0;
            assert!((measured - millimetres).abs() <= 2, "{from:?}: {measured}");
        }
    }
}
