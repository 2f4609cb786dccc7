//! The one shape that the railway is drawn with, and where places fall on the screen.

use std::collections::BTreeSet;
use std::sync::Arc;

use basemap::{Mercator, View};
use bytemuck::{Pod, Zeroable};
use egui::{Color32, Pos2, Vec2};
use sim_deterministic::design::ObjectId;

use super::axes::Axes;
use super::layers::storey;
use super::palette::Palette;
use super::sheet::CLOSE_FROM;
use crate::railway::{Bounds, Curve, MapItem, beside};

/// The pixels from one dash to the next, and the share of that which is drawn.
const DASH_SPACING: f32 = 11.0;
const DASH: f32 = 0.62;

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

    /// The axes at a parameter of a curve, facing along it.
    pub(super) fn axes(&self, curve: &Curve, at: f64) -> Axes {
        let [from, to] = [at - 1e-3, at + 1e-3].map(|at| curve.point(at));
        let heading = [to.x - from.x, to.y - from.y].map(|way| (way / self.pixel) as f32);
        Axes::new(self.point(curve.point(at)), heading.into(), self.metre)
    }

    /// The axes at the end of a curve whose parameter is 0 or 1, facing away from it.
    pub(super) fn beyond(&self, curve: &Curve, end: f64) -> Axes {
        let axes = self.axes(curve, end);
        if end == 0.0 { axes.reversed() } else { axes }
    }

    /// A stroke as dashes. They are cut by stripes that are fixed to the map, so that they run on
    /// from one stroke to the next, and those of tracks side by side are in step.
    pub(super) fn dashes(&self, stroke: Stroke) -> impl Iterator<Item = Stroke> + use<> {
        use std::f32::consts::{FRAC_PI_6, PI};
        let [from, to] = stroke.ends;
        let turn = ((to - from).angle().rem_euclid(PI) / FRAC_PI_6).round() % 6.0;
        let (way, View { center, size, .. }) = (Vec2::angled(turn * FRAC_PI_6), self.view);
        let middle = (center.x * f64::from(way.x) + center.y * f64::from(way.y)) / self.pixel;
        let phase = middle.rem_euclid(DASH_SPACING.into()) as f32;
        let [start, end] = [from, to]
            .map(|at| ((at.to_vec2() - Vec2::from(size) / 2.0).dot(way) + phase) / DASH_SPACING);
        let (low, high) = (start.min(end), start.max(end));
        (low.floor() as i32..=high.floor() as i32).filter_map(move |dash| {
            let cut = [(dash as f32).max(low), (dash as f32 + DASH).min(high)];
            let ends = cut.map(|at| from.lerp(to, (at - start) / (end - start)));
            (cut[0] < cut[1]).then_some(Stroke { ends, round: 0.02, ..stroke })
        })
    }

    /// Whether anything within so many pixels of a point is in view.
    pub(super) fn shows(&self, at: Pos2, reach: f32) -> bool {
        egui::Rect::from_min_size(Pos2::ZERO, self.view.size.into()).expand(reach).contains(at)
    }
}

/// Draws straight onto the screen, and notes what can be pointed at.
pub(super) struct Pen {
    pub(super) projection: Projection,
    pub(super) palette: Palette,
    /// What goes over everything.
    pub(super) strokes: Vec<Stroke>,
    /// What goes on the track of each depth, and under that of the next.
    pub(super) depths: [Vec<Stroke>; 7],
    pub(super) marks: Vec<(MapItem, [Pos2; 2], f32)>,
    hidden: Arc<BTreeSet<ObjectId>>,
}

impl Pen {
    pub(super) fn new(
        projection: Projection,
        palette: Palette,
        hidden: Arc<BTreeSet<ObjectId>>,
    ) -> Self {
        let (strokes, depths, marks) = Default::default();
        Self { projection, palette, strokes, depths, marks, hidden }
    }

    /// Where to put what is at a depth. Only close up does it pass under what is above it.
    pub(super) fn at_depth(&mut self, depth: i8) -> &mut Vec<Stroke> {
        match self.projection.view.zoom >= CLOSE_FROM {
            true => &mut self.depths[storey(depth)],
            false => &mut self.strokes,
        }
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
    fn dashes_are_the_same_however_a_line_is_cut_and_whichever_way_it_runs() {
        let center = Mercator::from_degrees(48.0, 2.0);
        let projection = Projection::new(View { center, zoom: 15.0, size: [800.0, 600.0] });
        let inked = |joints: &[f32]| {
            let lines = joints.array_windows().map(|ends| ends.map(|x| Pos2::new(x, 50.0)));
            let dashes: Vec<Stroke> = lines
                .flat_map(|it| projection.dashes(Stroke::new(it, 1.0, Color32::RED)))
                .collect();
            let is_inked = |x: u8| {
                let x = f32::from(x) + 0.5;
                dashes.iter().any(|it| (it.ends[0].x < x) != (it.ends[1].x < x))
            };
            (0..110).map(is_inked).collect::<Vec<_>>()
        };
        let whole = inked(&[0.0, 110.0]);
        assert!((60..=70).contains(&whole.iter().filter(|&&it| it).count()));
        assert_eq!(inked(&[110.0, 73.0, 70.0, 68.0, 21.0, 0.0]), whole);
    }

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
