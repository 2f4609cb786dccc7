//! Where the rain goes.

use crate::chance::Seed;
use crate::plane::Grid;
use crate::queue::Queue;

pub(super) struct Drainage {
    /// The cells of the land, each after the one that it drains into.
    pub(super) order: Vec<usize>,
    /// The cell into which each drains. The sea drains into itself.
    pub(super) outlet: Vec<usize>,
    /// The square kilometres that drain through each cell.
    pub(super) catchment: Vec<f64>,
}

impl Drainage {
    /// Silts up every hollow until it spills, by flooding inwards from the sea. The sea is the
    /// cells that are not above zero, and includes the rim.
    pub(super) fn of(heights: &mut Grid<f64>, seed: Seed) -> Self {
        let mut reached: Vec<bool> = heights.values.iter().map(|height| *height <= 0.0).collect();
        let mut shore = Queue::default();
        for cell in heights.cells() {
            if !reached[cell] && heights.around(cell).iter().any(|near| heights[near.0] <= 0.0) {
                reached[cell] = true;
                shore.push(heights[cell], cell);
            }
        }
        let mut order = Vec::new();
        let mut outlet: Vec<_> = heights.cells().collect();
        while let Some((height, cell)) = shore.pop() {
            order.push(cell);
            // Some luck in the choice keeps valleys from following the grid.
            let (mut steepest, mut luck) = (0.0, seed.nth(cell).0);
            for (near, distance) in heights.around(cell) {
                let favour = 1.0 + f64::from(luck as u8) / 400.0;
                luck >>= 8;
                let fall = (height - heights[near].max(0.0)) / distance * favour;
                if !reached[near] {
                    reached[near] = true;
                    heights[near] = heights[near].max(height + (favour - 0.9) * distance * 1e-4);
                    shore.push(heights[near], near);
                } else if fall > steepest {
                    (steepest, outlet[cell]) = (fall, near);
                }
            }
        }
        let mut catchment = vec![heights.cell * heights.cell / 1e6; outlet.len()];
        for &cell in order.iter().rev() {
            catchment[outlet[cell]] += catchment[cell];
        }
        Self { order, outlet, catchment }
    }
}
