//! Which parts of a sheet have track on them, so that names can keep off it.

use egui::emath::Rot2;
use egui::{Pos2, Vec2, vec2};

/// The side of a cell, in pixels of the sheet.
pub(super) const CELL: f32 = 4.0;

#[derive(Default)]
pub(super) struct Cover {
    size: [usize; 2],
    cells: Vec<bool>,
}

impl Cover {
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

    fn holds(&self, point: Pos2) -> bool {
        let [column, row] = [point.x, point.y].map(|pixel| (pixel / CELL) as usize);
        column < self.size[0] && self.cells.get(row * self.size[0] + column) == Some(&true)
    }

    /// The share of a box, turned about its middle, that lies on track.
    pub(super) fn share(&self, middle: Pos2, size: Vec2, angle: f32) -> f32 {
        let (turn, steps) = (Rot2::from_angle(angle), (size / CELL).ceil().max(Vec2::splat(1.0)));
        let mut covered = 0.0;
        for row in 0..steps.y as u32 {
            for column in 0..steps.x as u32 {
                let part = vec2(column as f32 + 0.5, row as f32 + 0.5) / steps - Vec2::splat(0.5);
                covered += f32::from(self.holds(middle + turn * (part * size)));
            }
        }
        covered / (steps.x * steps.y)
    }
}

#[cfg(test)]
mod tests {
    use egui::pos2;

    use super::*;

    #[test]
    fn a_name_along_track_is_covered_and_one_beside_it_is_not() {
        let mut cover = Cover::new([200.0, 200.0]);
        cover.add([pos2(-50.0, -50.0), pos2(250.0, 250.0)], 4.0);
        let along = |middle| cover.share(middle, vec2(80.0, 6.0), std::f32::consts::FRAC_PI_4);
        assert_eq!([pos2(100.0, 100.0), pos2(120.0, 80.0)].map(along), [1.0, 0.0]);
    }
}
