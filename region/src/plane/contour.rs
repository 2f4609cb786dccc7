//! Outlines of a grid's values, by marching squares.

use super::{Grid, Point, Ring, shapes};

impl Grid<f64> {
    /// Smooth rings around what is above a level, without those that enclose less than `least`
    /// square metres. The rim counts as below, so that every ring closes.
    pub(crate) fn outlines(&self, level: f64, least: f64) -> Vec<Ring> {
        let across = self.across;
        let mut above: Vec<bool> = self.values.iter().map(|value| *value > level).collect();
        for along in 0..across {
            for cell in [along, along * across] {
                above[cell] = false;
                above[across * across - 1 - cell] = false;
            }
        }
        // Every ring passes somewhere between a cell above and the one to its west, which is below.
        let mut passed = vec![false; above.len()];
        let mut rings = Vec::new();
        for start in 1..above.len() {
            if above[start] && !above[start - 1] && !passed[start] {
                let ring = self.trace(start, level, &above, &mut passed);
                if shapes::ring_area(&ring).abs() >= least {
                    rings.push(shapes::simplified(&shapes::rounded(&ring), self.cell / 50.0));
                }
            }
        }
        rings
    }

    /// Walks with one hand on the cells that are above. Those that touch only at a corner are apart.
    fn trace(&self, start: usize, level: f64, above: &[bool], passed: &mut [bool]) -> Ring {
        const WEST: usize = 0;
        let row = self.across as isize;
        let step = |cell: usize, way: usize| cell.wrapping_add_signed([-1, -row, 1, row][way % 4]);
        let (mut inside, mut out, mut ring) = (start, WEST, Vec::new());
        loop {
            passed[inside] |= out == WEST;
            ring.push(self.crossing(inside, step(inside, out), level));
            let ahead = step(inside, out + 1);
            (inside, out) = match (above[ahead], above[step(ahead, out)]) {
                (false, _) => (inside, (out + 1) % 4),
                (true, false) => (ahead, out),
                (true, true) => (step(ahead, out), (out + 3) % 4),
            };
            if (inside, out) == (start, WEST) {
                return ring;
            }
        }
    }

    fn crossing(&self, inside: usize, outside: usize, level: f64) -> Point {
        let fraction = (self[inside] - level) / (self[inside] - self[outside].min(level));
        self.middle(inside).towards(self.middle(outside), fraction)
    }
}
