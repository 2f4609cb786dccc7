//! The one shape that the railway is drawn with, and where places fall on the screen.

use std::collections::BTreeSet;
use std::sync::Arc;

use basemap::{Mercator, View};
use bytemuck::{Pod, Zeroable};
use egui::{Color32, Pos2};
use sim_deterministic::design::ObjectId;

use super::palette::Palette;
use crate::railway::{Bounds, MapItem, beside};

/// A bar with rounded corners. With both ends in one place it is a disc.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Stroke {
    pub(super) ends: [Pos2; 2],
    /// The part of its half-width that is scaled as its ends are.
    pub(super) ground: f32,
    /// The part that is scaled by the picture's boldness.
    pub(super) bold: f32,
    /// How far it is shifted to its right, in half-widths.
    pub(super) aside: f32,
    /// The radius of its corners, in half-widths. It reaches this far past its ends.
    pub(super) round: f32,
    pub(super) colour: Color32,
}

impl Stroke {
    pub(super) fn new(ends: [Pos2; 2], half_width: f32, colour: Color32) -> Self {
        Self { ends, ground: half_width, round: 1.0, colour, ..Self::default() }
    }
}

/// A value that runs straight between the zooms at which it is given.
pub(super) fn by_zoom(zoom: f64, stops: &[(f64, f32)]) -> f32 {
    let next = stops.partition_point(|stop| stop.0 < zoom).clamp(1, stops.len() - 1);
    let ((from, low), (to, high)) = (stops[next - 1], stops[next]);
    egui::lerp(low..=high, ((zoom - from) / (to - from)).clamp(0.0, 1.0) as f32)
}

/// A view, with what follows from it worked out once.
#[derive(Clone, Copy)]
pub(super) struct Projection {
    pub(super) view: View,
    /// The size of a pixel in map units.
    pub(super) pixel: f64,
    /// Pixels for a metre, in the middle of the view.
    pub(super) metre: f32,
    /// The view and a little more, so that what straddles its edge is drawn.
    pub(super) region: Bounds,
}

impl Projection {
    pub(super) fn new(view: View) -> Self {
        let pixel = view.world_pixels().recip();
        let metre = (pixel * view.center.metres_per_unit()).recip();
        let region = Bounds::of(&view).grown((20.0 + 8.0 * metre) * pixel);
        Self { view, pixel, metre: metre as f32, region }
    }

    fn exactly(&self, point: Mercator) -> Pos2 {
        let View { center, size, .. } = self.view;
        let along = |offset: f64, size: f32| (offset / self.pixel + f64::from(size) / 2.0) as f32;
        Pos2::new(along(point.x - center.x, size[0]), along(point.y - center.y, size[1]))
    }

    pub(super) fn point(&self, point: Mercator) -> Pos2 {
        self.exactly(beside(point, self.view.center))
    }

    pub(super) fn line(&self, [from, to]: [Mercator; 2]) -> [Pos2; 2] {
        let from = beside(from, self.view.center);
        [self.exactly(from), self.exactly(beside(to, from))]
    }
}

/// Draws straight onto the screen, and notes what can be pointed at.
pub(super) struct Pen {
    pub(super) projection: Projection,
    pub(super) palette: Palette,
    pub(super) strokes: Vec<Stroke>,
    pub(super) marks: Vec<(MapItem, [Pos2; 2], f32)>,
    hidden: Arc<BTreeSet<ObjectId>>,
}

impl Pen {
    pub(super) fn new(
        projection: Projection,
        palette: Palette,
        hidden: Arc<BTreeSet<ObjectId>>,
    ) -> Self {
        Self { projection, palette, strokes: Vec::new(), marks: Vec::new(), hidden }
    }

    /// Whether an edit is drawn in an object's place.
    pub(super) fn hides(&self, id: impl Into<ObjectId>) -> bool {
        self.hidden.contains(&id.into())
    }

    pub(super) fn line(&mut self, ends: [Pos2; 2], half_width: f32, colour: Color32) {
        self.strokes.push(Stroke::new(ends, half_width, colour));
    }

    pub(super) fn disc(&mut self, at: Pos2, radius: f32, colour: Color32) {
        self.line([at; 2], radius, colour);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_millimetre_of_panning_shows_as_a_millimetre_anywhere_on_earth() {
        for (latitude, longitude) in [(0.0, 0.0), (-45.9, 170.5), (78.2, 179.999_999_9)] {
            let place = Mercator::from_degrees(latitude, longitude);
            let projection_at = |millimetres: f64| {
                let x = (place.x + millimetres / 1000.0 / place.metres_per_unit()).fract();
                Projection::new(View {
                    center: Mercator { x, ..place },
                    zoom: 21.0,
                    size: [800.0, 600.0],
                })
            };
            for step in 0..50 {
                let [here, next] = [step, step + 1].map(|step| projection_at(step.into()));
                let moved = here.point(place).x - next.point(place).x;
                assert!((moved - here.metre / 1000.0).abs() < 1e-3, "{latitude}: {moved}");
            }
        }
    }
}
