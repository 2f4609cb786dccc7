//! A piece's shape on the map: the simulation's own Bézier curve, in floats.

use std::ops::Range;

use basemap::Mercator;
use sim_deterministic::design::{Node, Piece, Side};
use sim_deterministic::{Key, Position};

use super::Bounds;

/// Distances are turned into places on the curve through this many samples.
const STEPS: usize = 16;

/// Where a position is on the map.
pub fn on_map(position: Position) -> Mercator {
    Mercator::from_degrees(f64::from(position.latitude) / 1e7, f64::from(position.longitude) / 1e7)
}

/// The copy of a point that is nearest to `other`, since the world repeats to the east and west.
pub fn beside(point: Mercator, other: Mercator) -> Mercator {
    Mercator { x: point.x + (other.x - point.x).round(), ..point }
}

/// The point a share of the way from one to another.
pub fn mix(from: Mercator, to: Mercator, share: f64) -> Mercator {
    Mercator { x: from.x + (to.x - from.x) * share, y: from.y + (to.y - from.y) * share }
}

/// The distance between two points, in map units.
pub fn apart(from: Mercator, to: Mercator) -> f64 {
    let (east, south) = (to.x - from.x, to.y - from.y);
    (east * east + south * south).sqrt()
}

/// Four control points.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Curve(pub [Mercator; 4]);

impl Curve {
    /// The shape of a piece, unless one of its nodes is missing.
    pub fn of<'a>(piece: &Piece, node: impl Fn(Key<Node>) -> Option<&'a Node>) -> Option<Self> {
        let [from, to] = piece.ends.map(|end| {
            let node = node(end.node)?;
            let bearing =
                if end.side == Side::Front { node.bearing } else { node.bearing.reversed() };
            let (east, north) = libm::sincos((f64::from(bearing.0) / 100.0).to_radians());
            Some((on_map(node.position), [east, -north]))
        });
        let ((start, leaving), (end, returning)) = (from?, to?);
        let end = beside(end, start);
        let span = apart(start, end).max(f64::MIN_POSITIVE);
        let handle = |from: Mercator, to: Mercator, [x, y]: [f64; 2]| {
            let along = ((to.x - from.x) * x + (to.y - from.y) * y).max(0.0);
            let reach = 2.0 * span * span / (3.0 * (span + along));
            Mercator { x: from.x + x * reach, y: from.y + y * reach }
        };
        Some(Self([start, handle(start, end, leaving), handle(end, start, returning), end]))
    }

    /// With three equal arguments it is a point of the curve, and otherwise a control point of a
    /// part of it.
    fn blossom(&self, [first, second, third]: [f64; 3]) -> Mercator {
        let [a, b, c] = [0, 1, 2].map(|leg| mix(self.0[leg], self.0[leg + 1], first));
        mix(mix(a, b, second), mix(b, c, second), third)
    }

    /// The point at a parameter from 0 to 1.
    pub fn point(&self, at: f64) -> Mercator {
        self.blossom([at; 3])
    }

    /// The part between two parameters, which runs backward if they do.
    pub fn part(&self, Range { start: a, end: b }: Range<f64>) -> Self {
        Self([[a, a, a], [a, a, b], [a, b, b], [b, b, b]].map(|at| self.blossom(at)))
    }

    /// A function from a share of the curve's length to the parameter there.
    pub fn ruler(&self) -> impl Fn(f64) -> f64 + use<> {
        let (mut lengths, mut last) = ([0.0; STEPS + 1], self.0[0]);
        for step in 1..=STEPS {
            let next = self.point(step as f64 / STEPS as f64);
            lengths[step] = lengths[step - 1] + apart(std::mem::replace(&mut last, next), next);
        }
        move |share| {
            let wanted = share.clamp(0.0, 1.0) * lengths[STEPS];
            let step = lengths.partition_point(|&length| length <= wanted).clamp(1, STEPS) - 1;
            let stride = (lengths[step + 1] - lengths[step]).max(f64::MIN_POSITIVE);
            (step as f64 + (wanted - lengths[step]) / stride) / STEPS as f64
        }
    }

    /// A box that holds all of it.
    pub fn bounds(&self) -> Bounds {
        self.0[1..]
            .iter()
            .fold(Bounds::at(self.0[0]), |bounds, &point| bounds.with(Bounds::at(point)))
    }

    /// Visits, in order, straight lines that stray less than a quarter of `pixel` from the curve.
    /// Those outside `region` are left out, and none is so long that `f32` would misplace it.
    pub fn flatten(&self, region: Bounds, pixel: f64, visitor: &mut impl FnMut([Mercator; 2])) {
        if !self.bounds().meets(region) {
            return;
        }
        let [start, first, second, end] = self.0;
        let span = apart(start, end);
        let stray = |handle: Mercator| {
            ((handle.x - start.x) * (end.y - start.y) - (handle.y - start.y) * (end.x - start.x))
                .abs()
        };
        if span < pixel
            || (stray(first).max(stray(second)) < pixel / 3.0 * span && span < 1024.0 * pixel)
        {
            return visitor([start, end]);
        }
        self.part(0.0..0.5).flatten(region, pixel, visitor);
        self.part(0.5..1.0).flatten(region, pixel, visitor);
    }
}
