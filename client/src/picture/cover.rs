//! Which parts of a sheet have track on them, so that names can keep off it.

use egui::emath::Rot2;
use egui::{Pos2, Vec2, vec2};

/// The side of a cell, in pixels of the sheet.
pub(super) const CELL: f32 = 4.0;

#[derive(Default)]
pub(super) struct TrackMask {
    size: [usize; 2],
    cells: Vec<bool>,
}

impl TrackMask {
    pub(super) fn new(pixels: [f32; 2]) -> Self {
        let size = pixels.map(|side| (side / CELL).ceil() as usize);
        Self { size, cells: vec![false; size[0] * size[1]] }
    }

    pub(super) fn add(&mut self, [from, to]: [Pos2; 2], half_width: f32) {
        let steps = (from.distance(to) / half_width.max(CELL)).ceil().max(1.0);
        for step in 0..=steps as u32 {
            let at = from.lerp(to, step as f32 / steps);
            let [columns, rows] = [0, 1].map(|axis| {
                let cell = |pixel: f32| ((pixel / CELL) as usize).min(self.size[axis]);
                cell(at[axis] - half_width)..cell(at[axis] + half_width + CELL)
            });
            for row in rows {
                self.cells[row * self.size[0]..][columns.clone()].fill(true);
            }
        }
    }

    /// For points all over a box that is turned about its middle, whether each is on track.
    fn samples(&self, middle: Pos2, size: Vec2, angle: f32) -> impl Iterator<Item = bool> {
        let (turn, size) = (Rot2::from_angle(angle), size / CELL);
        // Track is two cells wide or so, and cannot slip between points that are closer than that.
        let counts = (size / 1.5).ceil().max(Vec2::splat(1.0));
        let step = size / counts;
        let first = middle / CELL + turn * ((step - size) / 2.0);
        let (along, across) = (turn * vec2(step.x, 0.0), turn * vec2(0.0, step.y));
        let points = (0..counts.x as u32).flat_map(move |column| {
            (0..counts.y as u32).map(move |row| first + along * column as f32 + across * row as f32)
        });
        points.map(|point| {
            let (column, row) = (point.x as u32 as usize, point.y as u32 as usize);
            column < self.size[0] && row < self.size[1] && self.cells[row * self.size[0] + column]
        })
    }

    /// The share of such a box that lies on track.
    pub(super) fn share(&self, middle: Pos2, size: Vec2, angle: f32) -> f32 {
        let count = |(covered, all): (u32, u32), is_on| (covered + u32::from(is_on), all + 1);
        let (covered, all) = self.samples(middle, size, angle).fold((0, 0), count);
        covered as f32 / all as f32
    }

    pub(super) fn touches(&self, middle: Pos2, size: Vec2, angle: f32) -> bool {
        self.samples(middle, size, angle).any(|is_on| is_on)
    }
}

#[cfg(test)]
mod tests {
    use egui::pos2;

    use super::*;

    #[test]
    fn a_name_along_track_is_covered_and_one_beside_it_is_not() {
        let mut cover = TrackMask::new([200.0, 200.0]);
        cover.add([pos2(-50.0, -50.0), pos2(250.0, 250.0)], 4.0);
        let along = |middle| cover.share(middle, vec2(80.0, 6.0), std::f32::consts::FRAC_PI_4);
        assert_eq!([pos2(100.0, 100.0), pos2(120.0, 80.0)].map(along), [1.0, 0.0]);
    }
}
