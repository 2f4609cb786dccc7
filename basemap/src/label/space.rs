//! Which parts of the screen are written on.

use std::ops::RangeInclusive;

use crate::Rect;

/// The grid has this many cells each way, whatever the size of the view.
const CELLS: usize = 32;

/// A rectangle at any angle.
#[derive(Clone, Copy)]
pub(super) struct Footprint {
    center: [f32; 2],
    half: [f32; 2],
    /// The direction of its width.
    along: [f32; 2],
}

impl Footprint {
    pub(super) fn new(center: [f32; 2], half: [f32; 2], angle: f32) -> Self {
        let (sine, cosine) = angle.sin_cos();
        Self { center, half, along: [cosine, sine] }
    }

    pub(super) fn of(Rect { min, max }: Rect) -> Self {
        let center = [0, 1].map(|axis| (min[axis] + max[axis]) / 2.0);
        Self::new(center, [0, 1].map(|axis| (max[axis] - min[axis]) / 2.0), 0.0)
    }

    fn axes(&self) -> [[f32; 2]; 2] {
        [self.along, [-self.along[1], self.along[0]]]
    }

    /// How far it extends from its centre in a direction.
    fn reach(&self, direction: [f32; 2]) -> f32 {
        let [along, across] = self.axes().map(|axis| dot(axis, direction).abs());
        self.half[0] * along + self.half[1] * across
    }

    pub(super) fn overlaps(&self, other: &Self) -> bool {
        let apart = [0, 1].map(|axis| other.center[axis] - self.center[axis]);
        let mut axes = self.axes().into_iter().chain(other.axes());
        axes.all(|axis| dot(apart, axis).abs() < self.reach(axis) + other.reach(axis))
    }
}

fn dot(a: [f32; 2], b: [f32; 2]) -> f32 {
    a[0] * b[0] + a[1] * b[1]
}

/// Footprints, filed by the cells that they touch. Those beyond the view fall in its edge cells.
pub(super) struct Space {
    view_size: [f32; 2],
    cells: Vec<Vec<Footprint>>,
}

impl Space {
    pub(super) fn new(view_size: [f32; 2]) -> Self {
        Self { view_size, cells: vec![Vec::new(); CELLS * CELLS] }
    }

    pub(super) fn is_free(&self, footprint: &Footprint) -> bool {
        let mut near = self.cells_under(footprint).flat_map(|cell| &self.cells[cell]);
        !near.any(|other| other.overlaps(footprint))
    }

    pub(super) fn take(&mut self, footprint: Footprint) {
        for cell in self.cells_under(&footprint) {
            self.cells[cell].push(footprint);
        }
    }

    fn cells_under(&self, footprint: &Footprint) -> impl Iterator<Item = usize> + use<> {
        let span = |axis: usize, direction| -> RangeInclusive<usize> {
            let cell =
                |at: f32| ((at / self.view_size[axis] * CELLS as f32) as usize).min(CELLS - 1);
            let (center, reach) = (footprint.center[axis], footprint.reach(direction));
            cell(center - reach)..=cell(center + reach)
        };
        let (columns, rows) = (span(0, [1.0, 0.0]), span(1, [0.0, 1.0]));
        rows.flat_map(move |row| columns.clone().map(move |column| row * CELLS + column))
    }
}
