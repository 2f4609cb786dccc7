//! Sharing a grid's cells among pixels by the area that they have in common.
//!
//! By Green's theorem, what a pixel holds is the integral round its outline of what lies to the left
//! in each row. Neighbours share their sides, so nobody is lost or counted twice.

use crate::plane::Point;

/// Some cells of a grid, as sums along their rows. Beyond them there is nobody.
pub(super) struct RowSums {
    columns: usize,
    /// For each row, the sum before each of its cells and then that of all.
    sums: Vec<f64>,
}

impl RowSums {
    pub(super) fn of(cells: &[f32], columns: usize) -> Self {
        let mut sums = Vec::with_capacity(cells.len() + cells.len() / columns);
        for row in cells.chunks(columns) {
            sums.push(0.0);
            row.iter().for_each(|&cell| sums.push(sums[sums.len() - 1] + f64::from(cell)));
        }
        Self { columns, sums }
    }

    /// What lies to the left of a point in its row.
    fn left_of(&self, at: Point) -> f64 {
        let x = at.x.clamp(0.0, self.columns as f64);
        let column = (x as usize).min(self.columns - 1);
        let first = (at.y as usize).saturating_mul(self.columns + 1).saturating_add(column);
        match self.sums.get(first..) {
            Some(&[before, after, ..]) if at.y >= 0.0 => {
                before + (after - before) * (x - column as f64)
            }
            _ => 0.0,
        }
    }

    /// The integral of that along a side. It is linear within a cell, so middles give it exactly.
    fn along(&self, from: Point, to: Point) -> f64 {
        // How far along the side it next enters a column or a row, and how far apart those are.
        let crossings = |from: f64, to: f64| {
            let ahead = if to > from { from.floor() + 1.0 - from } else { from - from.floor() };
            let apart = 1.0 / (to - from).abs().max(1e-12);
            (ahead * apart, apart)
        };
        let (mut column, mut row) = (crossings(from.x, to.x), crossings(from.y, to.y));
        let (mut done, mut sum) = (0.0, 0.0);
        while done < 1.0 {
            let next = if column.0 < row.0 { &mut column } else { &mut row };
            let end = next.0.min(1.0);
            next.0 += next.1;
            sum += self.left_of(from.towards(to, (done + end) / 2.0)) * (end - done);
            done = end;
        }
        sum * (to.y - from.y)
    }

    /// For each pixel of a square, the sum of the cells under it and how many cells that is.
    /// `corners` are those of the pixels, in rows of `pixels + 1`, and are measured in cells.
    pub(super) fn under(&self, corners: &[Point], pixels: usize) -> Vec<(f64, f64)> {
        let stride = pixels + 1;
        let sides = |step: usize| -> Vec<f64> {
            let side = |nth: usize| match step == 1 && nth % stride == pixels {
                true => 0.0,
                false => self.along(corners[nth], corners[nth + step]),
            };
            (0..corners.len() - step).map(side).collect()
        };
        let (eastward, southward) = (sides(1), sides(stride));
        let pixel = |nth: usize| {
            let first = nth / pixels * stride + nth % pixels;
            let [a, b, c, d] = [0, 1, stride + 1, stride].map(|step| corners[first + step]);
            let area = (c - a).cross(d - b) / 2.0;
            let sum = eastward[first] + southward[first + 1]
                - eastward[first + stride]
                - southward[first];
            // Rounding leaves a trace where there is nobody.
            (Some(sum * area.signum()).filter(|&sum| sum > 1e-6).unwrap_or(0.0), area.abs())
        };
        (0..pixels * pixels).map(pixel).collect()
    }
}
