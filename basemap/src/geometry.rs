//! Points, segments and rings in the plane.

pub(crate) type Point = [f64; 2];

pub(crate) fn minus(a: Point, b: Point) -> Point {
    [a[0] - b[0], a[1] - b[1]]
}

pub(crate) fn dot(a: Point, b: Point) -> f64 {
    a[0] * b[0] + a[1] * b[1]
}

pub(crate) fn cross(a: Point, b: Point) -> f64 {
    a[0] * b[1] - a[1] * b[0]
}

pub(crate) fn distance(a: Point, b: Point) -> f64 {
    dot(minus(a, b), minus(a, b)).sqrt()
}

/// The point that is the fraction `t` of the way from `a` to `b`.
pub(crate) fn between(a: Point, b: Point, t: f64) -> Point {
    [a[0] + (b[0] - a[0]) * t, a[1] + (b[1] - a[1]) * t]
}

/// How far from `a` to `b`, from 0 to 1, that segment comes nearest to a point.
pub(crate) fn nearest_fraction(a: Point, b: Point, point: Point) -> f64 {
    let along = minus(b, a);
    if a == b { 0.0 } else { (dot(minus(point, a), along) / dot(along, along)).clamp(0.0, 1.0) }
}

pub(crate) fn distance_to_segment(a: Point, b: Point, point: Point) -> f64 {
    distance(between(a, b, nearest_fraction(a, b, point)), point)
}

/// Whether a point is inside a polygon and outside its holes.
pub(crate) fn encloses(rings: &[Vec<Point>], [x, y]: Point) -> bool {
    let passes = |[a, b]: &&[Point; 2]| {
        (a[1] > y) != (b[1] > y) && x < between(*a, *b, (y - a[1]) / (b[1] - a[1]))[0]
    };
    rings.iter().flat_map(|ring| ring.array_windows()).filter(passes).count() % 2 == 1
}

/// An upright rectangle, edges included.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Bounds {
    pub(crate) min: Point,
    pub(crate) max: Point,
}

impl Bounds {
    pub(crate) const UNIT: Self = Self { min: [0.0; 2], max: [1.0; 2] };

    pub(crate) fn around(points: &[Point]) -> Self {
        let none = Self { min: [f64::INFINITY; 2], max: [f64::NEG_INFINITY; 2] };
        points.iter().fold(none, |Self { min, max }, [x, y]| Self {
            min: [min[0].min(*x), min[1].min(*y)],
            max: [max[0].max(*x), max[1].max(*y)],
        })
    }

    pub(crate) const fn grown(self, by: f64) -> Self {
        let Self { min, max } = self;
        Self { min: [min[0] - by, min[1] - by], max: [max[0] + by, max[1] + by] }
    }

    pub(crate) fn contains(self, point: Point) -> bool {
        self.meets(Self { min: point, max: point })
    }

    pub(crate) fn meets(self, other: Self) -> bool {
        (0..2).all(|axis| self.min[axis] <= other.max[axis] && other.min[axis] <= self.max[axis])
    }

    /// The fractions of the way from `a` to `b` between which that segment is inside.
    pub(crate) fn clip_segment(self, a: Point, b: Point) -> Option<[f64; 2]> {
        let [mut enter, mut leave] = [0.0_f64, 1.0_f64];
        for axis in 0..2 {
            let step = b[axis] - a[axis];
            let [low, high] = [self.min[axis] - a[axis], self.max[axis] - a[axis]];
            if step != 0.0 {
                enter = enter.max((low / step).min(high / step));
                leave = leave.min((low / step).max(high / step));
            } else if low > 0.0 || high < 0.0 {
                return None;
            }
        }
        (enter <= leave).then_some([enter, leave])
    }

    /// The stretches of a line that are inside.
    pub(crate) fn clip_line(self, line: Vec<Point>) -> Vec<Vec<Point>> {
        if line.iter().all(|point| self.contains(*point)) {
            return vec![line];
        }
        let mut stretches: Vec<Vec<Point>> = Vec::new();
        for &[a, b] in line.array_windows() {
            let Some([enter, leave]) = self.clip_segment(a, b) else { continue };
            let end = if leave < 1.0 { between(a, b, leave) } else { b };
            match stretches.last_mut() {
                Some(stretch) if stretch.last() == Some(&a) => stretch.push(end),
                _ => stretches.push(vec![between(a, b, enter), end]),
            }
        }
        stretches
    }

    /// The corners of the part of a convex polygon that is inside.
    pub(crate) fn clip_convex(self, mut corners: Vec<Point>) -> Vec<Point> {
        for axis in 0..2 {
            for (edge, inward) in [(self.min[axis], 1.0), (self.max[axis], -1.0)] {
                let depth = |point: Point| (point[axis] - edge) * inward;
                let whole = std::mem::take(&mut corners);
                for (&a, &b) in whole.iter().zip(whole.iter().cycle().skip(1)) {
                    if depth(a) >= 0.0 {
                        corners.push(a);
                    }
                    if depth(a) * depth(b) < 0.0 {
                        // Neighbours share this edge, and must cut it at the very same point.
                        let (a, b) = if depth(a) > 0.0 { (a, b) } else { (b, a) };
                        corners.push(between(a, b, depth(a) / (depth(a) - depth(b))));
                    }
                }
            }
        }
        corners
    }
}
