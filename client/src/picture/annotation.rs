//! What a panel draws on the map. It goes under the names, and its lines also under stations.

use basemap::{Mercator, View};
use egui::epaint::{CircleShape, ClippedShape, QuadraticBezierShape};
use egui::{Color32, Mesh, Rect, Shape};

use super::stroke::{Projection, Stroke};
use super::{Draft, overlays};
use crate::railway::{Bounds, Curve};

const ARC_STEPS: u32 = 32;

pub(crate) struct Annotation {
    projection: Projection,
    strokes: Vec<Stroke>,
    tints: Mesh,
    shapes: Vec<Shape>,
}

impl Annotation {
    pub(crate) fn new(view: View) -> Self {
        let (strokes, tints, shapes) = Default::default();
        Self { projection: Projection::new(view), strokes, tints, shapes }
    }

    /// What is in view, and the size of a pixel, in map units.
    pub(crate) fn scope(&self) -> (Bounds, f64) {
        (self.projection.region, self.projection.pixel)
    }

    pub(crate) fn line(&mut self, ends: [Mercator; 2], half_width: f32, colour: Color32) {
        self.strokes.push(Stroke::new(self.projection.line(ends), half_width, colour));
    }

    pub(crate) fn curve(&mut self, curve: &Curve, half_width: f32, colour: Color32) {
        let (region, pixel) = self.scope();
        curve.flatten(region, pixel, &mut |ends| self.line(ends, half_width, colour));
    }

    /// A bowed line, so that those along one corridor lie apart from each other and the track.
    pub(crate) fn arc(&mut self, ends: [Mercator; 2], half_width: f32, colour: Color32) {
        let [from, to] = self.projection.line(ends);
        let points = [from, from.lerp(to, 0.5) + 0.22 * (to - from).rot90(), to];
        let bow = QuadraticBezierShape::from_points_stroke(points, false, colour, (0.0, colour));
        let points = (0..=ARC_STEPS).map(|step| bow.sample(step as f32 / ARC_STEPS as f32));
        self.shapes.push(Shape::line(points.collect(), (2.0 * half_width, colour)));
    }

    pub(crate) fn tint(&mut self, Bounds { min, max }: Bounds, colour: Color32) {
        let [min, max] = self.projection.line([min, max]);
        let rect = Rect { min, max };
        if self.projection.shows(rect.center(), rect.size().max_elem()) {
            self.tints.add_colored_rect(rect, colour);
        }
    }

    /// A circle of so many pixels, filled with a share of its colour.
    pub(crate) fn ring(&mut self, at: Mercator, radius: f32, colour: Color32, share: f32) {
        let center = self.projection.point(at);
        if self.projection.shows(center, radius) {
            let (fill, stroke) = (colour.gamma_multiply(share), egui::Stroke::new(1.6, colour));
            self.shapes.push(CircleShape { center, radius, fill, stroke }.into());
        }
    }

    /// The same, of so many metres.
    pub(crate) fn reach(&mut self, at: Mercator, metres: f64, colour: Color32, share: f32) {
        self.ring(
            at,
            (metres / at.metres_per_unit() / self.projection.pixel) as f32,
            colour,
            share,
        );
    }
}

impl Draft {
    pub(crate) fn annotated(mut self, annotation: Annotation, context: &egui::Context) -> Self {
        let Annotation { strokes, tints, shapes, .. } = annotation;
        let picture = &mut self.picture;
        let [.., highest] = &picture.moving_depths;
        let over_track = highest.end as usize;
        picture.moving.splice(over_track..over_track, strokes);
        let shapes = [Shape::mesh(tints)].into_iter().chain(shapes);
        let shapes = shapes.map(|shape| ClippedShape { clip_rect: Rect::EVERYTHING, shape });
        picture.overlays.extend(overlays(context, shapes.collect(), 0.0));
        self
    }
}
