//! Geometry on flat ground, in metres east and south.
//!
//! `lines` and `shapes` are open and closed, `index` finds segments near a place, and `contour`
//! outlines the values of a `grid`.

mod contour;
mod grid;
mod index;
pub(crate) mod lines;
pub(crate) mod shapes;

use std::ops::{Add, Mul, Neg, Sub};

pub(crate) use self::grid::Grid;
pub(crate) use self::index::{Index, Segment};

/// A place or a direction.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Point {
    pub(crate) x: f64,
    pub(crate) y: f64,
}

/// A closed line, whose last point does not repeat its first. Its inside lies to the
/// [left](Point::left), so a hole runs the other way round.
pub(crate) type Ring = Vec<Point>;
/// An outer ring and then its holes.
pub(crate) type Shape = Vec<Ring>;

pub(crate) const fn point(x: f64, y: f64) -> Point {
    Point { x, y }
}

impl Point {
    /// The direction at an angle from east.
    pub(crate) fn heading(radians: f64) -> Self {
        point(libm::cos(radians), libm::sin(radians))
    }

    pub(crate) fn dot(self, other: Self) -> f64 {
        self.x * other.x + self.y * other.y
    }

    pub(crate) fn cross(self, other: Self) -> f64 {
        self.x * other.y - self.y * other.x
    }

    pub(crate) fn length(self) -> f64 {
        self.dot(self).sqrt()
    }

    pub(crate) fn distance(self, other: Self) -> f64 {
        (self - other).length()
    }

    pub(crate) fn unit(self) -> Self {
        self * (1.0 / self.length().max(1e-12))
    }

    /// A quarter turn from `x` towards `y`.
    pub(crate) fn left(self) -> Self {
        point(-self.y, self.x)
    }

    /// Turned by the angle of a direction.
    pub(crate) fn turned(self, by: Self) -> Self {
        self * by.x + self.left() * by.y
    }

    pub(crate) fn towards(self, other: Self, fraction: f64) -> Self {
        self + (other - self) * fraction
    }
}

impl Add for Point {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        point(self.x + other.x, self.y + other.y)
    }
}

impl Sub for Point {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        point(self.x - other.x, self.y - other.y)
    }
}

impl Mul<f64> for Point {
    type Output = Self;
    fn mul(self, factor: f64) -> Self {
        point(self.x * factor, self.y * factor)
    }
}

impl Neg for Point {
    type Output = Self;
    fn neg(self) -> Self {
        self * -1.0
    }
}

/// An upright rectangle.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Bounds {
    pub(crate) min: Point,
    pub(crate) max: Point,
}

impl Bounds {
    pub(crate) fn square(min: Point, side: f64) -> Self {
        Self { min, max: min + point(side, side) }
    }

    pub(crate) fn around<'a>(points: impl IntoIterator<Item = &'a Point>) -> Self {
        let far = point(f64::INFINITY, f64::INFINITY);
        points.into_iter().fold(Self { min: far, max: -far }, |Self { min, max }, at| Self {
            min: point(min.x.min(at.x), min.y.min(at.y)),
            max: point(max.x.max(at.x), max.y.max(at.y)),
        })
    }

    /// What two that meet have in common.
    pub(crate) fn shared(self, other: Self) -> Self {
        Self {
            min: point(self.min.x.max(other.min.x), self.min.y.max(other.min.y)),
            max: point(self.max.x.min(other.max.x), self.max.y.min(other.max.y)),
        }
    }

    pub(crate) fn grown(self, by: f64) -> Self {
        Self { min: self.min - point(by, by), max: self.max + point(by, by) }
    }

    pub(crate) fn meets(self, other: Self) -> bool {
        (self.min.x <= other.max.x && other.min.x <= self.max.x)
            && (self.min.y <= other.max.y && other.min.y <= self.max.y)
    }

    pub(crate) fn holds(self, other: Self) -> bool {
        (self.min.x <= other.min.x && other.max.x <= self.max.x)
            && (self.min.y <= other.min.y && other.max.y <= self.max.y)
    }

    pub(crate) fn ring(self) -> Ring {
        let Self { min, max } = self;
        vec![min, point(max.x, min.y), max, point(min.x, max.y)]
    }

    /// A point on each side, and the way in from there.
    pub(crate) fn sides(self) -> [(Point, Point); 4] {
        let (east, south) = (point(1.0, 0.0), point(0.0, 1.0));
        [(self.min, east), (self.min, south), (self.max, -east), (self.max, -south)]
    }
}

/// Eases from 0 at `from` to 1 at `to`.
pub(crate) fn ramp(from: f64, to: f64, value: f64) -> f64 {
    let along = ((value - from) / (to - from)).clamp(0.0, 1.0);
    along * along * (3.0 - 2.0 * along)
}
