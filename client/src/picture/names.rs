//! Text on the map: the credit, then the railway's names, then the map's own in what room is left.

use std::sync::Arc;

use basemap::{Labeller, Scene, View};
use egui::epaint::{ClippedShape, TextShape};
use egui::text::LayoutJob;
use egui::{Align, Align2, Color32, Context, FontId, Galley, Pos2, Rect, Shape, Vec2, emath, vec2};

use super::palette::{Palette, SIGN};
use super::sheet::Sheet;
use crate::fonts::{regular, semibold};
use crate::text::shown;

const HALO: f32 = 1.5;
/// Names wrap at this width, and keep this far from each other.
const WIDEST: f32 = 130.0;
const PADDING: Vec2 = vec2(10.0, 3.0);
/// From this zoom the map's names keep off the track, and the railway's are written even on it.
const STREETS_FROM: f64 = 13.0;
/// A name with no more than this share of it on track counts as clear.
const GRAZE: f32 = 0.12;

pub(super) struct Names {
    context: Context,
    clear: Rect,
    taken: Vec<Rect>,
    zoom: f64,
    sheet: Arc<Sheet>,
    sheet_placing: ([f32; 2], f32),
    /// By how far they reach.
    pub(super) halos: Vec<(f32, Vec<ClippedShape>)>,
    pub(super) letters: Vec<ClippedShape>,
}

fn unclipped(shape: impl Into<Shape>) -> ClippedShape {
    ClippedShape { clip_rect: Rect::EVERYTHING, shape: shape.into() }
}

impl Names {
    pub(super) fn new(context: &Context, clear: Rect, (sheet, view): (Arc<Sheet>, View)) -> Self {
        let (taken, halos, letters) = Default::default();
        let (zoom, sheet_placing) = (view.zoom, sheet.placing(&view));
        Self { context: context.clone(), clear, taken, zoom, sheet, sheet_placing, halos, letters }
    }

    /// A box's middle and size, from the view's pixels to the sheet's.
    fn on_sheet(&self, middle: Pos2, size: Vec2) -> (Pos2, Vec2) {
        let (origin, scale) = self.sheet_placing;
        ((middle - Vec2::from(origin)) / scale, size / scale)
    }

    fn set(&self, text: &str, font: FontId, width: f32, halign: Align) -> Arc<Galley> {
        let mut job =
            LayoutJob::simple(shown(text).into_owned(), font, Color32::PLACEHOLDER, width);
        (job.halign, job.wrap.max_rows) = (halign, 3);
        self.context.fonts_mut(|fonts| fonts.layout_job(job))
    }

    fn write(
        &mut self,
        galley: Arc<Galley>,
        middle: Pos2,
        angle: f32,
        colour: Color32,
        (halo, reach): (Color32, f32),
    ) {
        let start = middle - emath::Rot2::from_angle(angle) * galley.rect.center().to_vec2();
        let shape = TextShape::new(start, galley, colour).with_angle(angle);
        if reach > 0.0 && halo.a() > 0 {
            let place =
                self.halos.iter().position(|(known, _)| *known == reach).unwrap_or_else(|| {
                    self.halos.push((reach, Vec::new()));
                    self.halos.len() - 1
                });
            self.halos[place]
                .1
                .push(unclipped(TextShape { fallback_color: halo, ..shape.clone() }));
        }
        self.letters.push(unclipped(shape));
    }

    /// Puts the attribution in the bottom right corner.
    pub(super) fn credit(&mut self, text: &str, palette: Palette) {
        if text.is_empty() {
            return;
        }
        let galley = self.set(text, regular(11.0), self.clear.width() - 12.0, Align::LEFT);
        let rect =
            Align2::RIGHT_BOTTOM.anchor_size(self.clear.max, galley.size() + vec2(12.0, 5.0));
        self.letters.push(unclipped(Shape::rect_filled(rect, 0, palette.halo.gamma_multiply(0.8))));
        self.write(galley, rect.center(), 0.0, palette.text, (palette.halo, 0.0));
        self.taken.push(rect);
    }

    pub(super) fn keep_clear(&mut self, at: Pos2, radius: f32) {
        self.taken.push(Rect::from_center_size(at, Vec2::splat(2.0 * radius)));
    }

    /// Puts a platform's sign at a point, unless another is in the way.
    pub(super) fn sign(&mut self, at: Pos2, text: &str, size: f32) -> Option<Rect> {
        let galley = self.set(text, semibold(size), f32::INFINITY, Align::Center);
        let height = (1.35 * size).round();
        let rect = Rect::from_center_size(at, vec2((galley.size().x + 6.0).max(height), height));
        if self.taken.iter().any(|taken| taken.intersects(rect)) {
            return None;
        }
        self.taken.push(rect);
        self.letters.push(unclipped(Shape::rect_filled(rect.expand(1.0), 4, Color32::WHITE)));
        self.letters.push(unclipped(Shape::rect_filled(rect, 3, SIGN)));
        self.write(galley, at, 0.0, Color32::WHITE, (SIGN, 0.0));
        Some(rect)
    }

    /// Writes a name just beyond a point, if it has room there.
    pub(super) fn beyond(
        &mut self,
        (at, way): (Pos2, Vec2),
        text: &str,
        font: FontId,
        palette: Palette,
    ) -> Option<Rect> {
        let galley = self.set(text, font, WIDEST, Align::Center);
        let middle = at + way * (galley.size().dot(way.abs()) / 2.0 + PADDING.y);
        let rect = Rect::from_center_size(middle, galley.size());
        let is_free = !self.taken.iter().any(|taken| taken.intersects(rect));
        is_free.then(|| self.put(galley, rect, palette))
    }

    fn put(&mut self, galley: Arc<Galley>, rect: Rect, palette: Palette) -> Rect {
        self.taken.push(rect.expand2(PADDING));
        self.write(galley, rect.center(), 0.0, palette.text, (palette.halo, HALO));
        rect
    }

    /// Writes a name on the side of a point that is clearest of track, if one has room.
    pub(super) fn beside(
        &mut self,
        at: Pos2,
        gap: f32,
        text: &str,
        font: FontId,
        palette: Palette,
    ) -> Option<Rect> {
        let galley = self.set(text, font, WIDEST, Align::Center);
        let sides = [
            (Align2::LEFT_CENTER, vec2(1.1, 0.0)),
            (Align2::CENTER_BOTTOM, vec2(0.0, -1.0)),
            (Align2::RIGHT_CENTER, vec2(-1.1, 0.0)),
            (Align2::CENTER_TOP, vec2(0.0, 1.0)),
            (Align2::LEFT_BOTTOM, vec2(0.8, -0.5)),
            (Align2::RIGHT_TOP, vec2(-0.8, 0.5)),
            (Align2::LEFT_TOP, vec2(0.8, 0.5)),
            (Align2::RIGHT_BOTTOM, vec2(-0.8, -0.5)),
        ];
        let mut best = (if self.zoom < STREETS_FROM { GRAZE } else { f32::INFINITY }, None);
        for (anchor, way) in sides {
            let rect = anchor.anchor_size(at + way * gap, galley.size());
            if best.0 > 0.0 && !self.taken.iter().any(|taken| taken.intersects(rect)) {
                let (middle, size) = self.on_sheet(rect.center(), rect.size());
                let share = self.sheet.cover.share(middle, size, 0.0);
                best = if share < best.0 { (share, Some(rect)) } else { best };
            }
        }
        Some(self.put(galley, best.1?, palette))
    }

    pub(super) fn label(&mut self, scene: &Scene, labeller: &mut Labeller) {
        let taken = self
            .taken
            .iter()
            .map(|rect| basemap::Rect { min: rect.min.into(), max: rect.max.into() });
        let set = |names: &Self, text: &str, size| {
            names.set(text, regular(size), f32::INFINITY, Align::Center)
        };
        let measure = |text: &str, size| set(self, text, size).size().into();
        let is_clear = |label: &basemap::Label, middle: [f32; 2], size: [f32; 2]| {
            let (middle, size) = self.on_sheet(middle.into(), size.into());
            self.zoom < STREETS_FROM || !self.sheet.cover.touches(middle, size, label.angle)
        };
        for placed in labeller.place_where(scene, &taken.collect::<Vec<_>>(), measure, is_clear) {
            let label = &placed.label;
            let [colour, halo] =
                [label.color, label.halo_color].map(|[red, green, blue, alpha]| {
                    Color32::from_rgba_unmultiplied(red, green, blue, alpha)
                });
            let galley = set(self, &label.text, label.size);
            self.write(
                galley,
                placed.center.into(),
                label.angle,
                colour,
                (halo, label.halo_pixels),
            );
        }
    }
}
