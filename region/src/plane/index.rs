//! Finding the lines near a place.

use super::{Bounds, Point};

const BUCKET_METRES: f64 = 96.0;

/// A straight piece of a road, a river or an outline.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Segment {
    pub(crate) a: Point,
    pub(crate) b: Point,
    pub(crate) half_width: f64,
}

impl Segment {
    pub(crate) fn direction(self) -> Point {
        (self.b - self.a).unit()
    }

    /// How far along, from 0 to 1, it comes nearest to a point.
    pub(crate) fn fraction(self, to: Point) -> f64 {
        let along = self.b - self.a;
        ((to - self.a).dot(along) / along.dot(along).max(1e-12)).clamp(0.0, 1.0)
    }

    pub(crate) fn nearest(self, to: Point) -> Point {
        self.a.towards(self.b, self.fraction(to))
    }

    /// How far from `from` to `to`, from 0 to 1, that way crosses its middle.
    pub(crate) fn crossed(self, from: Point, to: Point) -> Option<f64> {
        let (way, own, apart) = (to - from, self.b - self.a, self.a - from);
        let [on_way, on_own] = [own, way].map(|other| apart.cross(other) / way.cross(own));
        ((0.0..=1.0).contains(&on_way) && (-1e-9..=1.0 + 1e-9).contains(&on_own)).then_some(on_way)
    }
}

/// Segments in square buckets. Those beyond its bounds share the outermost buckets.
pub(crate) struct Index {
    corner: Point,
    size: [usize; 2],
    buckets: Vec<Vec<u32>>,
    segments: Vec<Segment>,
}

impl Index {
    pub(crate) fn new(bounds: Bounds) -> Self {
        let span = bounds.max - bounds.min;
        let size = [span.x, span.y].map(|metres| (metres / BUCKET_METRES) as usize + 1);
        let buckets = vec![Vec::new(); size[0] * size[1]];
        Self { corner: bounds.min, size, buckets, segments: Vec::new() }
    }

    pub(crate) fn add(&mut self, segment: Segment) {
        for bucket in
            self.buckets(Bounds::around(&[segment.a, segment.b]).grown(segment.half_width))
        {
            self.buckets[bucket].push(self.segments.len() as u32);
        }
        self.segments.push(segment);
    }

    pub(crate) fn add_line(&mut self, line: &[Point], half_width: f64) {
        line.array_windows().for_each(|&[a, b]| self.add(Segment { a, b, half_width }));
    }

    /// Every segment whose edge is within a distance, some more than once, and some others.
    pub(crate) fn near(&self, at: Point, distance: f64) -> impl Iterator<Item = Segment> {
        let buckets = self.buckets(Bounds { min: at, max: at }.grown(distance));
        buckets.flat_map(|bucket| &self.buckets[bucket]).map(|index| self.segments[*index as usize])
    }

    /// The first segment whose edge is within a distance.
    pub(crate) fn within(&self, at: Point, distance: f64) -> Option<Segment> {
        self.near(at, distance)
            .find(|near| near.nearest(at).distance(at) < distance + near.half_width)
    }

    fn buckets(&self, bounds: Bounds) -> impl Iterator<Item = usize> + use<> {
        let [width, height] = self.size;
        let [from, to] = [bounds.min, bounds.max].map(|at| {
            let at = (at - self.corner) * (1.0 / BUCKET_METRES);
            ((at.x as usize).min(width - 1), (at.y as usize).min(height - 1))
        });
        (from.1..to.1 + 1).flat_map(move |row| row * width + from.0..row * width + to.0 + 1)
    }
}
