//! The shape that the simulation gives a piece, in floats.

use sim_deterministic::design::{Node, Side};

use crate::earth::{Course, LatLon, Offset};

/// A point on a track, and the direction of travel there.
#[derive(Clone, Copy, Debug)]
pub struct Mark {
    /// The point.
    pub at: LatLon,
    /// The direction, of length 1.
    pub direction: Offset,
}

impl Mark {
    /// Where track leaves one side of a node.
    pub fn leaving(node: &Node, side: Side) -> Self {
        let direction = Offset::heading((f64::from(node.bearing.0) / 100.0).to_radians());
        Self { at: node.position.into(), direction }.reversed_if(side == Side::Back)
    }

    /// The same point, facing the other way if `is_reversed`.
    #[must_use]
    pub fn reversed_if(self, is_reversed: bool) -> Self {
        Self { direction: self.direction * if is_reversed { -1.0 } else { 1.0 }, ..self }
    }

    /// The mark this many metres ahead and to the right.
    #[must_use]
    pub fn shifted(self, ahead: f64, right: f64) -> Self {
        Self { at: self.at + (self.direction * ahead + self.direction.right() * right), ..self }
    }
}

/// A cubic Bézier curve.
pub struct Curve {
    start: LatLon,
    /// From each control point to the next.
    legs: [Offset; 3],
}

impl Curve {
    /// The curve that a piece from one mark to another has.
    pub fn between([from, to]: [Mark; 2]) -> Self {
        let chord = to.at - from.at;
        let span = chord.metres().max(1e-6);
        let [first, last] = [from, to].map(|Mark { direction, .. }| {
            direction * (2.0 * span * span / (3.0 * (span + chord.dot(direction).max(0.0))))
        });
        Self { start: from.at, legs: [first, chord + (first + last) * -1.0, last] }
    }

    fn mix(&self, [a, b, c]: [f64; 3]) -> Offset {
        self.legs[0] * a + self.legs[1] * b + self.legs[2] * c
    }

    fn at(&self, done: f64) -> Mark {
        let left = 1.0 - done;
        let weights =
            [1.0 - left * left * left, done * done * (done + 3.0 * left), done * done * done];
        let direction = self.mix([left * left, 2.0 * left * done, done * done]).unit();
        Mark { at: self.start + self.mix(weights), direction }
    }

    /// Straight lines, between equal steps of its parameter, that keep within 10 cm of it.
    pub fn course(&self) -> Course {
        let [a, b, c] = self.legs;
        let sideways =
            |one: Offset, other: Offset| (other + one * -1.0).dot((a + b + c).unit().right());
        let bend = sideways(a, b).abs().max(sideways(b, c).abs());
        let steps = (libm::ceil(libm::sqrt(7.5 * bend)) as u32).clamp(1, 256);
        Course::through(
            (0..=steps).map(|it| self.at(f64::from(it) / f64::from(steps)).at).collect(),
        )
    }

    /// The mark at a share of its length.
    pub fn along(&self, share: f64) -> Mark {
        let course = self.course();
        let (chainage, metres) = (course.chainage(), share * course.metres());
        let step = chainage.partition_point(|&it| it <= metres).clamp(1, chainage.len() - 1) - 1;
        let within = (metres - chainage[step]) / (chainage[step + 1] - chainage[step]).max(1e-9);
        self.at((step as f64 + within) / (chainage.len() - 1) as f64)
    }
}
