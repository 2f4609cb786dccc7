//! A value for each cell of a square whose north-west corner is the origin.

use std::ops::{Index, IndexMut};

use rayon::prelude::*;

use super::{Point, point};

#[derive(Clone)]
pub(crate) struct Grid<T> {
    /// Cells along a side.
    pub(crate) across: usize,
    /// The side of a cell in metres.
    pub(crate) cell: f64,
    /// Row by row.
    pub(crate) values: Vec<T>,
}

impl<T> Grid<T> {
    /// Asks for the value at the middle of each cell.
    pub(crate) fn new(across: usize, side: f64, value: impl Fn(Point) -> T + Sync) -> Self
    where
        T: Send,
    {
        let cell = side / across as f64;
        let row = |y: usize| {
            let value = &value;
            (0..across).map(move |x| value(point(x as f64 + 0.5, y as f64 + 0.5) * cell))
        };
        Self { across, cell, values: (0..across).into_par_iter().flat_map_iter(row).collect() }
    }

    /// A grid of the same cells, with a value for the number of each.
    pub(crate) fn like<U>(&self, value: impl FnMut(usize) -> U) -> Grid<U> {
        Grid { across: self.across, cell: self.cell, values: self.cells().map(value).collect() }
    }

    pub(crate) fn cells(&self) -> std::ops::Range<usize> {
        0..self.values.len()
    }

    pub(crate) fn side(&self) -> f64 {
        self.across as f64 * self.cell
    }

    pub(crate) fn middle(&self, cell: usize) -> Point {
        point((cell % self.across) as f64 + 0.5, (cell / self.across) as f64 + 0.5) * self.cell
    }

    /// The cell that holds a point, or else the nearest.
    pub(crate) fn cell_at(&self, at: Point) -> usize {
        let index = |metres: f64| ((metres / self.cell) as usize).min(self.across - 1);
        index(at.y) * self.across + index(at.x)
    }

    pub(crate) fn is_rim(&self, cell: usize) -> bool {
        let (x, y) = (cell % self.across, cell / self.across);
        x.min(y) == 0 || x.max(y) == self.across - 1
    }

    /// The cells around one that is not on the rim, with their distances: first the four beside
    /// it, and then the four at its corners.
    pub(crate) fn around(&self, cell: usize) -> [(usize, f64); 8] {
        let (above, below) = (cell - self.across, cell + self.across);
        let (near, far) = (self.cell, self.cell * std::f64::consts::SQRT_2);
        [
            (cell - 1, near),
            (cell + 1, near),
            (above, near),
            (below, near),
            (above - 1, far),
            (above + 1, far),
            (below - 1, far),
            (below + 1, far),
        ]
    }

    /// The cells whose middles are in the square that reaches a distance from a point.
    pub(crate) fn near(&self, at: Point, reach: f64) -> impl Iterator<Item = usize> + use<T> {
        let across = self.across;
        let span = |metres: f64| {
            let index = |metres: f64| ((metres / self.cell + 0.5) as usize).min(across);
            index(metres - reach)..index(metres + reach)
        };
        let columns = span(at.x);
        span(at.y).flat_map(move |row| row * across + columns.start..row * across + columns.end)
    }

    /// The four cells between which a point lies, and the weight of each.
    pub(crate) fn weights(&self, at: Point) -> [(usize, f64); 4] {
        let split = |metres: f64| {
            let place = (metres / self.cell - 0.5).clamp(0.0, self.across as f64 - 1.000_001);
            (place as usize, place - (place as usize) as f64)
        };
        let ((x, east), (y, south)) = (split(at.x), split(at.y));
        let first = y * self.across + x;
        [
            (first, (1.0 - east) * (1.0 - south)),
            (first + 1, east * (1.0 - south)),
            (first + self.across, (1.0 - east) * south),
            (first + self.across + 1, east * south),
        ]
    }
}

impl Grid<bool> {
    /// The sets of true cells that are joined side by side, without the rim, from the north-west.
    pub(crate) fn patches(mut self) -> Vec<Vec<usize>> {
        let mut patches = Vec::new();
        for start in self.cells() {
            let mut patch = Vec::new();
            let mut waiting = if self[start] { vec![start] } else { continue };
            while let Some(cell) = waiting.pop() {
                if std::mem::take(&mut self[cell]) && !self.is_rim(cell) {
                    patch.push(cell);
                    waiting.extend(self.around(cell)[..4].iter().map(|near| near.0));
                }
            }
            if !patch.is_empty() {
                patches.push(patch);
            }
        }
        patches
    }
}

impl Grid<f64> {
    pub(crate) fn at(&self, at: Point) -> f64 {
        let [a, b, c, d] = self.weights(at);
        self[a.0] * a.1 + self[b.0] * b.1 + self[c.0] * c.1 + self[d.0] * d.1
    }

    /// The rise per metre, eastwards and southwards.
    pub(crate) fn slope(&self, cell: usize) -> Point {
        if self.is_rim(cell) {
            return Point::default();
        }
        let rise = |step: usize| (self[cell + step] - self[cell - step]) / (2.0 * self.cell);
        point(rise(1), rise(self.across))
    }

    /// Each cell's mean with those within `reach` cells of it. Beyond the rim counts as zero.
    pub(crate) fn blurred(&self, reach: usize) -> Self {
        let across = self.across;
        let share = 1.0 / (2 * reach + 1) as f64;
        let pass = |from: &[f64], step: usize, line_step: usize| {
            let mut to = vec![0.0; from.len()];
            for first in (0..across).map(|line| line * line_step) {
                let mut sum = 0.0;
                for ahead in 0..across + reach {
                    if ahead < across {
                        sum += from[first + ahead * step];
                    }
                    if ahead > 2 * reach {
                        sum -= from[first + (ahead - 2 * reach - 1) * step];
                    }
                    if ahead >= reach {
                        to[first + (ahead - reach) * step] = sum * share;
                    }
                }
            }
            to
        };
        Self { values: pass(&pass(&self.values, 1, across), across, 1), ..*self }
    }
}

impl<T> Index<usize> for Grid<T> {
    type Output = T;
    fn index(&self, cell: usize) -> &T {
        &self.values[cell]
    }
}

impl<T> IndexMut<usize> for Grid<T> {
    fn index_mut(&mut self, cell: usize) -> &mut T {
        &mut self.values[cell]
    }
}
