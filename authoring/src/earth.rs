//! Plane geometry on the Earth, good enough for choosing where track goes. The simulation
//! measures the result exactly.

use std::fmt;
use std::ops::{Add, Mul, Sub};

use sim_deterministic::{Bearing, Position};

/// A degree of a great circle, in metres.
const DEGREE: f64 = 111_195.0;

/// A place, in degrees.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub struct LatLon {
    /// Degrees north.
    pub lat: f64,
    /// Degrees east.
    pub lon: f64,
}

/// A displacement in metres, or a direction.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Offset {
    /// Metres east.
    pub east: f64,
    /// Metres north.
    pub north: f64,
}

fn wrapped(degrees: f64) -> f64 {
    degrees - 360.0 * libm::round(degrees / 360.0)
}

/// Metres in a degree of longitude.
fn parallel(lat: f64) -> f64 {
    DEGREE * libm::cos(lat.to_radians()).max(1e-4)
}

impl Sub for LatLon {
    type Output = Offset;

    fn sub(self, from: Self) -> Offset {
        Offset {
            east: wrapped(self.lon - from.lon) * parallel(self.lat.midpoint(from.lat)),
            north: (self.lat - from.lat) * DEGREE,
        }
    }
}

impl Add<Offset> for LatLon {
    type Output = Self;

    fn add(self, offset: Offset) -> Self {
        let lat = (self.lat + offset.north / DEGREE).clamp(-90.0, 90.0);
        Self { lat, lon: wrapped(self.lon + offset.east / parallel(lat.midpoint(self.lat))) }
    }
}

impl From<Position> for LatLon {
    fn from(Position { latitude, longitude }: Position) -> Self {
        Self { lat: f64::from(latitude) / 1e7, lon: f64::from(longitude) / 1e7 }
    }
}

/// Latitude and longitude to about a metre, as a map's search box takes them.
impl fmt::Display for LatLon {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{:.5},{:.5}", self.lat, self.lon)
    }
}

impl LatLon {
    /// Metres from the Earth's centre along three axes, for an index that has no seam.
    pub fn in_space(self) -> [f64; 3] {
        let (north, across) = libm::sincos(self.lat.to_radians());
        let (east, front) = libm::sincos(self.lon.to_radians());
        [across * front, across * east, north].map(|part| part * DEGREE.to_degrees())
    }

    /// The distance to a place nearby.
    pub fn metres_to(self, other: Self) -> f64 {
        (other - self).metres()
    }

    /// The place this share of the way to another.
    pub fn towards(self, other: Self, share: f64) -> Self {
        self + (other - self) * share
    }

    /// The nearest position that a world can hold.
    pub fn position(self) -> Position {
        let [latitude, longitude] = [self.lat, self.lon].map(|part| libm::round(part * 1e7) as i32);
        Position { latitude, longitude }
    }
}

impl Add for Offset {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { east: self.east + other.east, north: self.north + other.north }
    }
}

impl Mul<f64> for Offset {
    type Output = Self;

    fn mul(self, factor: f64) -> Self {
        Self { east: self.east * factor, north: self.north * factor }
    }
}

impl Offset {
    /// The direction this many radians clockwise from north.
    pub fn heading(radians: f64) -> Self {
        Self { east: libm::sin(radians), north: libm::cos(radians) }
    }

    /// The radians by which `other` is turned clockwise from it, up to half a turn either way.
    pub fn turn_to(self, other: Self) -> f64 {
        libm::atan2(self.right().dot(other), self.dot(other))
    }

    /// The dot product.
    pub fn dot(self, other: Self) -> f64 {
        self.east * other.east + self.north * other.north
    }

    /// Its length.
    pub fn metres(self) -> f64 {
        libm::sqrt(self.dot(self))
    }

    /// Its direction. Nothing points north.
    pub fn unit(self) -> Self {
        let metres = self.metres();
        if metres > 1e-9 { self * (1.0 / metres) } else { Self { east: 0.0, north: 1.0 } }
    }

    /// Turned a quarter clockwise.
    pub fn right(self) -> Self {
        Self { east: self.north, north: -self.east }
    }

    /// Its direction, as a world holds it.
    pub fn bearing(self) -> Bearing {
        let hundredths = libm::round(libm::atan2(self.east, self.north).to_degrees() * 100.0);
        Bearing((hundredths as i32).rem_euclid(36_000) as u16)
    }
}

/// The share of the way along a segment that is nearest to `point`, and how near.
pub fn nearest_on([from, to]: [LatLon; 2], point: LatLon) -> (f64, f64) {
    let (segment, offset) = (to - from, point - from);
    let share = (offset.dot(segment) / segment.dot(segment).max(1e-9)).clamp(0.0, 1.0);
    (share, (offset + segment * -share).metres())
}

/// A polyline of at least one point.
#[derive(Clone, Debug)]
pub struct Course {
    points: Vec<LatLon>,
    /// Metres from the start to each point.
    chainage: Vec<f64>,
}

impl Course {
    /// The course through these points.
    pub fn through(points: Vec<LatLon>) -> Self {
        let mut chainage = vec![0.0];
        for (index, pair) in points.windows(2).enumerate() {
            chainage.push(chainage[index] + pair[0].metres_to(pair[1]));
        }
        Self { points, chainage }
    }

    /// Its points.
    pub fn points(&self) -> &[LatLon] {
        &self.points
    }

    /// The metres from its start to each point.
    pub fn chainage(&self) -> &[f64] {
        &self.chainage
    }

    /// Its length.
    pub fn metres(&self) -> f64 {
        self.chainage[self.chainage.len() - 1]
    }

    /// The point this far along, or the nearer end.
    pub fn at(&self, metres: f64) -> LatLon {
        let after = self.chainage.partition_point(|&chainage| chainage <= metres);
        if after == 0 || after == self.points.len() {
            return self.points[after.saturating_sub(1)];
        }
        let (from, to) = (self.chainage[after - 1], self.chainage[after]);
        self.points[after - 1].towards(self.points[after], (metres - from) / (to - from))
    }

    /// The least distance from it to a point.
    pub fn metres_from(&self, point: LatLon) -> f64 {
        let misses = self.points.array_windows().map(|&ends| nearest_on(ends, point).1);
        misses.fold(self.points[0].metres_to(point), f64::min)
    }

    /// Its points strictly between two distances along it.
    pub fn points_between(&self, from: f64, to: f64) -> &[LatLon] {
        let first = self.chainage.partition_point(|&chainage| chainage <= from);
        &self.points[first..self.chainage.partition_point(|&chainage| chainage < to).max(first)]
    }

    /// A course through `points` that leaves out those within `tolerance` metres of it
    /// (Douglas and Peucker's method).
    pub fn simplified(points: &[LatLon], tolerance: f64) -> Self {
        let mut kept = vec![0];
        let mut ends = vec![points.len() - 1];
        while let Some(&end) = ends.last() {
            let start = kept[kept.len() - 1];
            let stray =
                |index: usize| (nearest_on([points[start], points[end]], points[index]).1, index);
            match (start + 1..end).map(stray).max_by(|a, b| a.0.total_cmp(&b.0)) {
                Some((metres, index)) if metres > tolerance => ends.push(index),
                _ => kept.extend(ends.pop()),
            }
        }
        Self::through(kept.into_iter().map(|index| points[index]).collect())
    }
}
