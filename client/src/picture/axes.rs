//! Drawing a thing in its own metres, wherever it stands and whichever way it faces.

use std::ops::Range;

use egui::{Color32, Pos2, Vec2};

use super::stroke::Stroke;

/// How far the shadow of a point falls, for each metre of its height. The sun is in the north-west,
/// as on any map.
pub(super) const SHADOW: Vec2 = Vec2::new(0.25, 0.4);

/// `x` is metres along the thing, and `y` metres across it.
#[derive(Clone, Copy)]
pub(super) struct Axes {
    pub(super) origin: Pos2,
    /// A metre of each, in pixels.
    pub(super) along: Vec2,
    pub(super) across: Vec2,
}

impl Axes {
    /// With `y` to the right of a heading.
    pub(super) fn new(origin: Pos2, heading: Vec2, metre: f32) -> Self {
        let along = heading.normalized() * metre;
        Self { origin, along, across: -along.rot90() }
    }

    pub(super) fn at(self, x: f32, y: f32) -> Pos2 {
        self.origin + self.along * x + self.across * y
    }

    /// The same, from another point.
    pub(super) fn moved(self, x: f32, y: f32) -> Self {
        Self { origin: self.at(x, y), ..self }
    }

    /// The same, facing back.
    pub(super) fn reversed(self) -> Self {
        Self { along: -self.along, ..self }
    }

    /// Where the shadow of what is so many metres up falls.
    pub(super) fn shadow(self, height: f32) -> Self {
        Self { origin: self.origin + SHADOW * height * self.along.length(), ..self }
    }

    /// The metres along that a pixel is.
    pub(super) fn pixel(self) -> f32 {
        self.along.length().recip()
    }

    pub(super) fn rect(self, x: Range<f32>, y: Range<f32>, colour: Color32) -> Stroke {
        self.rounded(x, y, 0.0, colour)
    }

    /// A rectangle whose corners have a radius, in metres across.
    pub(super) fn rounded(
        self,
        x: Range<f32>,
        y: Range<f32>,
        radius: f32,
        colour: Color32,
    ) -> Stroke {
        let half = (y.end - y.start).abs() / 2.0 * self.across.length();
        let [from, to] = [x.start, x.end].map(|x| self.at(x, y.start.midpoint(y.end)));
        // Ends that met would leave it no direction.
        let radius = (radius * self.across.length()).min(half).min(0.49 * from.distance(to));
        let inset = (to - from).normalized() * radius;
        let round = radius / half.max(f32::EPSILON);
        Stroke { round, ..Stroke::new([from + inset, to - inset], half, colour) }
    }

    /// A disc whose radius is in metres across.
    pub(super) fn disc(self, x: f32, y: f32, radius: f32, colour: Color32) -> Stroke {
        Stroke::new([self.at(x, y); 2], radius * self.across.length(), colour)
    }
}

/// From minus a half-width to plus it.
pub(super) fn about(middle: f32, half: f32) -> Range<f32> {
    middle - half..middle + half
}

/// The middles of equal parts of a length, each about `spacing` long.
pub(super) fn spaced(Range { start, end }: Range<f32>, spacing: f32) -> impl Iterator<Item = f32> {
    let count = ((end - start) / spacing).round().max(1.0);
    (0..count as u32).map(move |part| start + (end - start) * (part as f32 + 0.5) / count)
}
