//! Rings and shapes. Offsets and clipping are `i_overlay`'s.

use i_overlay::core::fill_rule::FillRule;
use i_overlay::core::overlay_rule::OverlayRule;
use i_overlay::float::single::SingleFloatOverlay;
use i_overlay::i_float::float::compatible::FloatPointCompatible;
use i_overlay::mesh::outline::offset::OutlineOffset;
use i_overlay::mesh::stroke::offset::StrokeOffset;
use i_overlay::mesh::style::{LineCap, LineJoin, OutlineStyle, StrokeStyle};

use super::{Bounds, Point, Ring, Shape, lines, point};

/// Joins sharper than this many radians are cut off.
const MITRE_LIMIT: f64 = 1.0;

impl FloatPointCompatible<f64> for Point {
    fn from_xy(x: f64, y: f64) -> Self {
        point(x, y)
    }

    fn x(&self) -> f64 {
        self.x
    }

    fn y(&self) -> f64 {
        self.y
    }
}

fn overlay(subject: &[Ring], clip: &[Ring], rule: OverlayRule) -> Vec<Shape> {
    subject.to_vec().overlay(&clip.to_vec(), rule, FillRule::NonZero)
}

/// What rings enclose, as separate shapes that do not cross themselves.
pub(crate) fn union(rings: &[Ring]) -> Vec<Shape> {
    overlay(rings, &[], OverlayRule::Subject)
}

/// What an odd number of rings enclose, whichever way they wind.
pub(crate) fn even_odd(rings: &[Ring]) -> Vec<Shape> {
    rings.to_vec().overlay(&Vec::<Ring>::new(), OverlayRule::Subject, FillRule::EvenOdd)
}

pub(crate) fn difference(subject: &[Ring], without: &[Ring]) -> Vec<Shape> {
    overlay(subject, without, OverlayRule::Difference)
}

pub(crate) fn intersection(subject: &[Ring], within: &[Ring]) -> Vec<Shape> {
    overlay(subject, within, OverlayRule::Intersect)
}

pub(crate) fn inset(shape: &Shape, metres: f64) -> Vec<Shape> {
    shape.outline(&OutlineStyle::new(-metres).line_join(LineJoin::Miter(MITRE_LIMIT)))
}

/// The ground within a distance of a line.
pub(crate) fn stroke(line: &[Point], half_width: f64) -> Vec<Ring> {
    let style = StrokeStyle::new(2.0 * half_width).line_join(LineJoin::Round(0.5));
    line.to_vec().stroke(style.start_cap(LineCap::Square).end_cap(LineCap::Square), false).concat()
}

pub(crate) fn edges(ring: &[Point]) -> impl Iterator<Item = (Point, Point)> {
    (0..ring.len())
        .map(|index| (ring[index], ring[if index + 1 < ring.len() { index + 1 } else { 0 }]))
}

/// Negative for a hole.
pub(crate) fn ring_area(ring: &[Point]) -> f64 {
    edges(ring).map(|(a, b)| (a - ring[0]).cross(b - ring[0])).sum::<f64>() / 2.0
}

pub(crate) fn area(shape: &[Ring]) -> f64 {
    shape.iter().map(|ring| ring_area(ring)).sum()
}

/// The centre of gravity of what a ring encloses.
pub(crate) fn centre(ring: &[Point]) -> Point {
    let moment = edges(ring).fold(Point::default(), |sum, (a, b)| {
        let (a, b) = (a - ring[0], b - ring[0]);
        sum + (a + b) * a.cross(b)
    });
    ring[0] + moment * (1.0 / (6.0 * ring_area(ring)))
}

pub(crate) fn encloses(shape: &[impl AsRef<[Point]>], at: Point) -> bool {
    let passes = |(a, b): &(Point, Point)| {
        (a.y > at.y) != (b.y > at.y) && at.x < a.towards(*b, (at.y - a.y) / (b.y - a.y)).x
    };
    shape.iter().flat_map(|ring| edges(ring.as_ref())).filter(passes).count() % 2 == 1
}

pub(crate) fn simplified(ring: &[Point], tolerance: f64) -> Ring {
    let mut ring = lines::simplified(&[ring, &ring[..1]].concat(), tolerance);
    ring.pop();
    ring
}

/// Cuts every corner, after Chaikin.
pub(crate) fn rounded(ring: &[Point]) -> Ring {
    edges(ring).flat_map(|(a, b)| [a.towards(b, 0.25), a.towards(b, 0.75)]).collect()
}

/// The part of a ring on the side of `edge` to which `inward` points. Where that is several parts,
/// they stay joined along the cut until [`union`] parts them.
pub(crate) fn cut(ring: &[Point], edge: Point, inward: Point) -> Ring {
    let mut kept = Vec::with_capacity(ring.len());
    for (a, b) in edges(ring) {
        let (from, to) = ((a - edge).dot(inward), (b - edge).dot(inward));
        if from >= 0.0 {
            kept.push(a);
        }
        if (from < 0.0) != (to < 0.0) {
            kept.push(a.towards(b, from / (from - to)));
        }
    }
    kept
}

/// Whether two convex rings overlap by more than a finger's width.
pub(crate) fn overlap(one: &[Point], other: &[Point]) -> bool {
    let parted = |one: &[Point], other: &[Point]| {
        edges(one).any(|(a, b)| {
            let inward = (b - a).unit().left();
            other.iter().all(|at| (*at - a).dot(inward) < 0.02)
        })
    };
    !parted(one, other) && !parted(other, one)
}

/// Rings cut down to a rectangle, under the proviso of [`cut`].
pub(crate) fn within(rings: &[Ring], bounds: Bounds) -> Vec<Ring> {
    let clip = |ring: &Ring| match Bounds::around(ring) {
        own if bounds.holds(own) => ring.clone(),
        own if !bounds.meets(own) => Vec::new(),
        _ => {
            let [first, rest @ ..] = bounds.sides();
            rest.iter().fold(cut(ring, first.0, first.1), |ring, side| cut(&ring, side.0, side.1))
        }
    };
    rings.iter().map(clip).filter(|ring| ring.len() > 2).collect()
}
