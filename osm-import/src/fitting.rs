//! Smooth curves for a line that is drawn as straight segments.

use authoring::earth::Course;
use authoring::track::{Curve, Mark};

/// Track passes within this many metres of the map's nodes and of the lines between them.
const TOLERANCE: f64 = 0.5;
/// In a bend it may bulge from those lines as an arc would, by up to this much more.
const BULGE: f64 = 4.0;
/// A turn of more than this many radians at one node is a corner, and is eased by up to half of that.
const CORNER: f64 = 0.1;
/// No piece is longer than this, and none that is shorter than the other is cut.
const LONGEST: f64 = 1000.0;
const SHORTEST: f64 = 5.0;

/// A line of the map.
pub(crate) struct Polyline {
    pub(crate) course: Course,
    /// The radians by which it turns at each point.
    turns: Vec<f64>,
}

/// A node that is to be built.
#[derive(Clone, Copy)]
pub(crate) struct Knot {
    pub(crate) mark: Mark,
    pub(crate) metres: f64,
    /// The point of the line that it is at, or the last before it.
    pub(crate) point: usize,
}

impl Polyline {
    pub(crate) fn of(course: Course) -> Self {
        let inner = course.points().array_windows().map(|&[a, b, c]| (b - a).turn_to(c - b));
        Self { turns: [0.0].into_iter().chain(inner).chain([0.0]).collect(), course }
    }

    /// The knot at one of its points.
    pub(crate) fn knot(&self, point: usize) -> Knot {
        let points = self.course.points();
        let [before, after] = [point.saturating_sub(1), (point + 1).min(points.len() - 1)];
        let mark = Mark { at: points[point], direction: (points[after] - points[before]).unit() };
        Knot { mark, metres: self.course.chainage()[point], point }
    }

    /// The radius of its bend between two distances along it, taken as one arc.
    pub(crate) fn radius(&self, from: f64, to: f64) -> f64 {
        let [first, last] =
            [from, to].map(|end| self.course.chainage().partition_point(|&it| it < end));
        let turn =
            |sign: f64| self.turns[first..last].iter().map(|it| (it * sign).max(0.0)).sum::<f64>();
        (to - from) / turn(1.0).max(turn(-1.0)).max(1e-9)
    }

    /// How far the middle of a segment may be from the track.
    fn slack(&self, segment: usize) -> f64 {
        let (before, after) = (self.turns[segment], self.turns[segment + 1]);
        let length = self.course.chainage()[segment + 1] - self.course.chainage()[segment];
        let bend = if before * after > 0.0 { before.abs().min(after.abs()) } else { 0.0 };
        let corner = (before.abs().max(after.abs()) - CORNER).max(0.0);
        TOLERANCE + (length * bend / 6.0).min(BULGE).max((length * corner / 12.0).min(BULGE / 2.0))
    }

    /// Where to cut a piece that strays, if it does.
    fn cut(&self, [from, to]: [Knot; 2]) -> Option<Knot> {
        let (chainage, length) = (self.course.chainage(), to.metres - from.metres);
        let last = chainage.partition_point(|&it| it < to.metres);
        let is_apart =
            |knot: &Knot| [from, to].iter().all(|it| it.mark.at.metres_to(knot.mark.at) >= 1.0);
        let inner = (from.point + 1..last).map(|it| self.knot(it)).filter(is_apart);
        if length > LONGEST || from.mark.at.metres_to(to.mark.at) < 0.7 * length {
            let off_centre =
                |knot: &Knot| (knot.metres - from.metres.midpoint(to.metres)).abs().to_bits();
            return inner
                .min_by_key(off_centre)
                .or_else(|| self.between(from.metres + length / 2.0, length));
        }
        let curve = Curve::between([from.mark, to.mark]).course();
        let strays = |segment: usize| {
            let [start, end] =
                [chainage[segment].max(from.metres), chainage[segment + 1].min(to.metres)];
            let misses =
                [0.3, 0.7].map(|it| curve.metres_from(self.course.at(start + (end - start) * it)));
            misses[0].max(misses[1]) > self.slack(segment)
        };
        let worst =
            inner.map(|it| (curve.metres_from(it.mark.at), it)).max_by(|a, b| a.0.total_cmp(&b.0));
        if worst.is_none_or(|it| it.0 <= TOLERANCE) && !(from.point..last).any(strays) {
            return None;
        }
        // On one straight line, the cut goes near the end that points away from it.
        let on_line = || {
            let chord = to.mark.at - from.mark.at;
            let [first, second] = [from, to].map(|it| it.mark.direction.turn_to(chord).abs());
            let reach = (5.0 * self.slack(from.point) / first.max(second))
                .max(SHORTEST / 2.0)
                .min(length / 2.0);
            self.between(
                if first > second { from.metres + reach } else { to.metres - reach },
                length,
            )
        };
        worst.map(|it| it.1).or_else(on_line)
    }

    /// The knot at a distance along a segment, for a piece that is long enough to cut.
    fn between(&self, metres: f64, length: f64) -> Option<Knot> {
        let (points, point) =
            (self.course.points(), self.course.chainage().partition_point(|&it| it <= metres) - 1);
        let direction = (*points.get(point + 1)? - points[point]).unit();
        let mark = Mark { at: self.course.at(metres), direction };
        (length >= SHORTEST).then_some(Knot { mark, metres, point })
    }

    /// The knots that are needed between two, in order.
    pub(crate) fn fit(&self, [from, to]: [Knot; 2]) -> Vec<Knot> {
        let (mut knots, mut ends) = (vec![from], vec![to]);
        while let Some(&end) = ends.last() {
            match self.cut([knots[knots.len() - 1], end]) {
                Some(knot) => ends.push(knot),
                None => knots.extend(ends.pop()),
            }
        }
        knots[1..knots.len() - 1].to_vec()
    }
}
