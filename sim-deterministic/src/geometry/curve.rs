//! The shape of a piece: its length, its tightest radius and what it crosses.

use fixed::types::I2F62;

use super::{Bearing, Position, Vector, between, millimetres, norm, scale};
use crate::units::{KmPerHour, Millimetres, Speed};

/// The lowest and highest corner of a box in Earth-centred space, in metres.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Bounds(pub(crate) [i32; 3], pub(crate) [i32; 3]);

impl Bounds {
    pub(crate) fn meet(self, other: Self) -> bool {
        (0..3).all(|axis| self.0[axis] <= other.1[axis] && other.0[axis] <= self.1[axis])
    }
}

/// The cubic Bézier curve that leaves each end of a piece along that end's bearing.
///
/// Each handle has the length that best imitates a circular arc, so ends that mirror each other
/// are joined by what is a circle to within 0.03% for up to a quarter turn.
pub(crate) struct Curve {
    start: Vector,
    /// From each control point to the next.
    legs: [Vector; 3],
    /// The straight line between its ends. The rest means nothing unless this is within limits.
    pub(crate) span: Millimetres,
}

/// A curve is measured at this many steps and one more points.
const STEPS: i64 = 8;

impl Curve {
    pub(crate) fn between(ends: [(Position, Bearing); 2]) -> Self {
        let [(start, leaving), (end, returning)] =
            ends.map(|(place, bearing)| place.in_space(bearing));
        let chord = between(start, end);
        let span = norm(chord).max(1);
        let handle = |direction: [I2F62; 3], sign: i64| -> Vector {
            let along: i64 = (0..3).map(|axis| scale(chord[axis], direction[axis])).sum();
            let reach =
                2 * i128::from(span).pow(2) / i128::from(3 * (span + (sign * along).max(0)));
            direction.map(|part| scale(sign * reach as i64, part))
        };
        let (first, last) = (handle(leaving, 1), handle(returning, -1));
        let middle = std::array::from_fn(|axis| chord[axis] - first[axis] - last[axis]);
        Self { start, legs: [first, middle, last], span: millimetres(span) }
    }

    fn mix(&self, weights: [i64; 3]) -> Vector {
        std::array::from_fn(|axis| (0..3).map(|leg| weights[leg] * self.legs[leg][axis]).sum())
    }

    /// The derivative after `done` steps, times a third of the square of [`STEPS`].
    fn tangent(&self, done: i64) -> Vector {
        let left = STEPS - done;
        self.mix([left * left, 2 * left * done, done * done])
    }

    /// By Simpson's rule over the derivative.
    pub(crate) fn length(&self) -> Millimetres {
        let weighted = (0..)
            .zip([1, 4, 2, 4, 2, 4, 2, 4, 1])
            .map(|(done, weight)| weight * norm(self.tangent(done)));
        millimetres(weighted.sum::<i64>() / STEPS.pow(3)).max(self.span)
    }

    /// The speed at which its tightest point pushes a train sideways at 1.3 m/s², which is cant
    /// and cant deficiency together, rounded down to whole km/h and no less than 10.
    pub(crate) fn speed_limit(&self) -> Speed {
        let radius_in_millimetres = |done: i64| {
            let (tangent, bend) =
                (self.tangent(done), self.mix([done - STEPS, STEPS - 2 * done, done]));
            let pace = i128::from(norm(tangent)).max(1);
            let along: i128 =
                (0..3).map(|axis| i128::from(tangent[axis]) * i128::from(bend[axis])).sum();
            let sideways = norm(std::array::from_fn(|axis| {
                bend[axis] - (along / pace * i128::from(tangent[axis]) / pace) as i64
            }));
            // The derivative is 3 / STEPS² of `tangent`, and the second is 6 / STEPS of `bend`.
            3 * pace * pace / (2000 * i128::from(STEPS).pow(3) * i128::from(sideways).max(1))
        };
        let tightest = (0..=STEPS).map(radius_in_millimetres).min().unwrap_or(0);
        // v² = 1.3 r, with v in km/h.
        let limit =
            (tightest * 16_848 / 1_000_000).isqrt().clamp(10, crate::limits::SPEED.end().0.into());
        KmPerHour(limit as u16).speed()
    }

    pub(crate) fn controls(&self) -> [Vector; 4] {
        let offsets = CONTROLS.map(|weights| self.mix(weights));
        offsets.map(|offset| std::array::from_fn(|axis| self.start[axis] + offset[axis]))
    }

    pub(crate) fn bounds(&self) -> Bounds {
        // A long chord runs below the ground, by up to its square over eight Earth radii.
        let margin = 2 + (self.span.0 / 7_000_000 + 1).pow(2);
        let controls = self.controls();
        let along =
            |axis: usize| controls.map(|point| (point[axis] / 1_000_000) as i32).into_iter();
        Bounds(
            std::array::from_fn(|axis| along(axis).fold(i32::MAX, i32::min) - margin),
            std::array::from_fn(|axis| along(axis).fold(i32::MIN, i32::max) + margin),
        )
    }

    /// Whether two nearby curves meet, seen from above.
    pub(crate) fn crosses(&self, other: &Self) -> bool {
        const SEGMENTS: i64 = 64;
        // Slide each point along the vertical onto the plane of the two most level axes.
        let up = (0..3).max_by_key(|&axis| self.start[axis].abs()).unwrap_or(0);
        let flatten = |curve: &Self, along: Vector| -> Point {
            let offset =
                |axis: usize| i128::from(curve.start[axis] - self.start[axis] + along[axis]);
            [(up + 1) % 3, (up + 2) % 3].map(|axis| {
                offset(axis)
                    - offset(up) * i128::from(self.start[axis]) / i128::from(self.start[up])
            })
        };
        let [ours, theirs] =
            [self, other].map(|it| CONTROLS.map(|weights| flatten(it, it.mix(weights))));
        if is_clear_of(ours, theirs) || is_clear_of(theirs, ours) {
            return false;
        }
        let [ours, theirs] = [self, other].map(|curve| -> Vec<Point> {
            let point = |done: i64| {
                let left = SEGMENTS - done;
                let weights =
                    [SEGMENTS.pow(3) - left.pow(3), done * done * (done + 3 * left), done.pow(3)];
                flatten(curve, curve.mix(weights).map(|part| part / SEGMENTS.pow(3)))
            };
            (0..=SEGMENTS).map(point).collect()
        });
        lines_cross(&ours, &theirs)
    }
}

/// Micrometres on a plane.
type Point = [i128; 2];

/// The weights of a curve's legs that lead to each of its control points.
const CONTROLS: [[i64; 3]; 4] = [[0, 0, 0], [1, 0, 0], [1, 1, 0], [1, 1, 1]];

/// How far a point is to the left of a line, times the line's length.
fn leftward([from, to]: [Point; 2], point: Point) -> i128 {
    (to[0] - from[0]) * (point[1] - from[1]) - (to[1] - from[1]) * (point[0] - from[0])
}

/// Whether one curve's control points are all a millimetre or more to one side of another's, as those of
/// most tracks that run side by side are.
fn is_clear_of(own: [Point; 4], other: [Point; 4]) -> bool {
    let margin = 1000 * ((own[3][0] - own[0][0]).abs() + (own[3][1] - own[0][1]).abs());
    let [own, other] = [own, other].map(|points| points.map(|it| leftward([own[0], own[3]], it)));
    let is_beyond =
        |sign: i128| own.iter().all(|own| other.iter().all(|other| sign * (other - own) > margin));
    is_beyond(1) || is_beyond(-1)
}

/// Whether a segment of one polyline straddles a segment of another, and that straddles it.
fn lines_cross(ours: &[Point], theirs: &[Point]) -> bool {
    let is_before = |one: &[Point], other: &[Point], axis: usize| {
        one.iter().map(|it| it[axis]).max() < other.iter().map(|it| it[axis]).min()
    };
    let straddles =
        |line, ends: [Point; 2]| (leftward(line, ends[0]) > 0) != (leftward(line, ends[1]) > 0);
    match (ours, theirs) {
        _ if (0..2).any(|axis| is_before(ours, theirs, axis) || is_before(theirs, ours, axis)) => {
            false
        }
        (&[a, b], &[c, d]) => straddles([a, b], [c, d]) && straddles([c, d], [a, b]),
        _ if ours.len() < theirs.len() => lines_cross(theirs, ours),
        _ => {
            lines_cross(&ours[..=ours.len() / 2], theirs)
                || lines_cross(&ours[ours.len() / 2..], theirs)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(latitude: i32, longitude: i32) -> Position {
        Position { latitude, longitude }
    }

    #[test]
    fn straight_track_is_as_long_as_its_span() {
        let curve = Curve::between([(at(0, 0), Bearing(9000)), (at(0, 100_000), Bearing(27_000))]);
        assert_eq!(curve.length(), Millimetres(1_113_195));
        assert_eq!(curve.speed_limit(), KmPerHour(600).speed());
    }

    #[test]
    fn a_quarter_turn_is_a_quarter_of_a_circle() {
        // A radius of 1,000 m.
        let curve = Curve::between([(at(0, 0), Bearing(0)), (at(90_437, 89_832), Bearing(27_000))]);
        assert!((curve.length().0 - 1_570_796).abs() < 470, "{:?}", curve.length());
        // The square root of 1.3 m/s² times 1,000 m is 129.8 km/h.
        assert_eq!(curve.speed_limit(), KmPerHour(129).speed());
    }
}
