//! The cheapest smooth way between two places.
//!
//! The way is a graph over the straight line between them: so far to one side at each of a row of
//! columns. A state of the search is an offset and a slope, and the slope changes only a little
//! from one column to the next, so every way that it can find is fit for speed.

use basemap::Mercator;

use super::route::{Others, RoutePoint};
use crate::Land;
use crate::geometry::{Heading, metres};

const COLUMN_METRES: f64 = 250.0;
/// The radius that a change of slope by one gives: enough for 160 km/h.
const RADIUS_METRES: f64 = 1560.0;
/// In rows for each column. The steepest is about 60° from the straight line.
const SLOPES: isize = 11;
/// What a change of slope by one and by two costs, in metres of plain track.
const BENDS: [f64; 3] = [0.0, 25.0, 150.0];
/// How far to either side the search goes: this share of the distance, and no more than this.
const WIDTH: (f64, f64) = (0.4, 6000.0);
/// Ground of this slope doubles the cost of track, which is never more than a tunnel's.
const DEAR_SLOPE: f64 = 0.025;
const TUNNEL: f64 = 6.0;

/// How far to either side of the straight line a way of this length can stray.
pub(super) fn half_width(distance: f64) -> f64 {
    (WIDTH.0 * distance).min(WIDTH.1)
}

#[derive(Clone, Copy)]
struct Cell {
    height: Option<f64>,
    /// What a metre of track costs here beyond a metre's worth.
    surcharge: f64,
}

/// The points that a way can pass through.
pub(super) struct Lattice {
    origin: Mercator,
    heading: Heading,
    columns: isize,
    /// On each side of the straight line.
    rows: isize,
    /// Between columns, and between rows.
    pitch: [f64; 2],
}

impl Lattice {
    pub(super) fn between(from: Mercator, to: Mercator) -> Self {
        let distance = metres(from, to);
        let columns = (distance / COLUMN_METRES).round().max(1.0);
        let ahead = distance / columns;
        let aside = ahead * ahead / RADIUS_METRES;
        let (heading, rows) = (Heading::between(from, to), (half_width(distance) / aside) as isize);
        Self { origin: from, heading, columns: columns as isize, rows, pitch: [ahead, aside] }
    }

    fn place(&self, column: f64, row: f64) -> Mercator {
        self.heading.step(self.origin, column * self.pitch[0], row * self.pitch[1])
    }

    /// The furthest row of a column that a way can get to and back from.
    fn reach(&self, column: isize) -> isize {
        (SLOPES * column.min(self.columns - column)).min(self.rows)
    }

    fn sample(&self, column: isize, land: &Land, others: &Others) -> Result<Vec<Cell>, String> {
        let (reach, mut cells) = (self.reach(column), Vec::<Cell>::new());
        for row in -reach..=reach {
            let [before, at, after] =
                [-0.5, 0.0, 0.5].map(|ahead| self.place(column as f64 + ahead, row as f64));
            let halves = [land.met(&[before, at], 0)?, land.met(&[at, after], 0)?];
            let price = |kind: &String| match kind.as_str() {
                "road" => 0.3,
                "water" => 4.0,
                _ => 1.5,
            };
            let beside_track = if others.depths_near(at, 60.0).is_empty() { 0.0 } else { 1.5 };
            let dearest = |kinds: &Vec<String>| kinds.iter().map(price).fold(0.0, f64::max);
            let is_wet = halves.iter().flatten().any(|kind| kind == "water");
            cells.push(Cell {
                height: land.height(at).map(|it| if is_wet { it.max(0.0) } else { it }),
                surcharge: dearest(&halves[0]).midpoint(dearest(&halves[1])) + beside_track,
            });
        }
        Ok(cells)
    }

    fn cost(&self, from: Cell, to: Cell, slope: isize) -> f64 {
        let (ahead, aside) = (self.pitch[0], slope as f64 * self.pitch[1]);
        let length = (ahead * ahead + aside * aside).sqrt();
        let rise = from.height.zip(to.height).map_or(0.0, |(from, to)| to - from);
        let steepness = rise / length / DEAR_SLOPE;
        length * (1.0 + (steepness * steepness + from.surcharge.midpoint(to.surcharge)).min(TUNNEL))
    }

    /// The row of the cheapest way at each column.
    fn cheapest(&self, land: &Land, others: &Others) -> Result<Vec<f64>, String> {
        let state = |reach: isize, row: isize, slope: isize| {
            ((row + reach) * (2 * SLOPES + 1) + slope + SLOPES) as usize
        };
        let (mut behind, mut costs) =
            (self.sample(0, land, others)?, vec![0.0; state(0, 1, -SLOPES)]);
        // For each state of each column, how the slope changed on the best way to it.
        let mut bends: Vec<Vec<i8>> = Vec::new();
        for column in 1..=self.columns {
            let (cells, reach, last_reach) =
                (self.sample(column, land, others)?, self.reach(column), self.reach(column - 1));
            let mut next = vec![f64::INFINITY; state(reach, reach + 1, -SLOPES)];
            let mut chosen = vec![0; next.len()];
            for (row, &cell) in (-reach..).zip(&cells) {
                for slope in (-SLOPES..=SLOPES).filter(|slope| (row - slope).abs() <= last_reach) {
                    let step = self.cost(behind[(row - slope + last_reach) as usize], cell, slope);
                    let here = state(reach, row, slope);
                    for bend in (-2..=2).filter(|bend| (slope - bend).abs() <= SLOPES) {
                        let before = costs[state(last_reach, row - slope, slope - bend)];
                        let total = before + step + BENDS[bend.unsigned_abs()];
                        if total < next[here] {
                            (next[here], chosen[here]) = (total, bend as i8);
                        }
                    }
                }
            }
            (behind, costs) = (cells, next);
            bends.push(chosen);
        }
        let last = (-SLOPES..).zip(costs).min_by(|a, b| a.1.total_cmp(&b.1));
        let (mut row, mut slope, mut rows) = (0, last.map_or(0, |it| it.0), vec![0.0]);
        for column in (1..=self.columns).rev() {
            let bend = bends[column as usize - 1][state(self.reach(column), row, slope)];
            (row, slope) = (row - slope, slope - isize::from(bend));
            rows.push(row as f64);
        }
        rows.reverse();
        Ok(rows)
    }

    /// Pegs along the cheapest way, about `step` metres apart, from `margin` metres after its
    /// start to as far before its end. It also gives their true spacing.
    pub(super) fn peg_out(
        &self,
        (land, others): (&Land, &Others),
        step: f64,
        margin: f64,
    ) -> Result<(Vec<RoutePoint>, f64), String> {
        const SAMPLES: usize = 32;
        let mut rows = self.cheapest(land, others)?;
        // Slopes come in steps, and a way between two of them would weave.
        for _ in 0..2 {
            let smoothed = rows.array_windows().map(|[a, b, c]| (a + 2.0 * b + c) / 4.0);
            rows = [0.0].into_iter().chain(smoothed).chain([0.0]).collect();
        }
        let spline = Spline::through(rows);
        let place = |column: f64| self.place(column, spline.row(column));
        let mut distances = vec![0.0];
        for sample in 0..self.columns as usize * SAMPLES {
            let [from, to] = [sample, sample + 1].map(|it| place(it as f64 / SAMPLES as f64));
            distances.push(distances[sample] + metres(from, to));
        }
        let length = distances[distances.len() - 1] - 2.0 * margin;
        let spans = (length / step).round();
        let route_point = |number: usize| {
            let along = margin + length * number as f64 / spans;
            let sample = distances.partition_point(|&it| it <= along) - 1;
            let share = (along - distances[sample]) / (distances[sample + 1] - distances[sample]);
            let column = (sample as f64 + share) / SAMPLES as f64;
            let heading = Heading::between(place(column - 0.01), place(column + 0.01));
            RoutePoint { at: place(column), heading }
        };
        Ok(((0..=spans as usize).map(route_point).collect(), length / spans))
    }
}

/// A uniform cubic B-spline, which bends no more tightly than its points do.
struct Spline(Vec<f64>);

impl Spline {
    /// Mirrored points beyond each end make it reach that end, and be straight there.
    fn through(rows: Vec<f64>) -> Self {
        let (before, after) = (-rows[1], -rows[rows.len() - 2]);
        Self([before].into_iter().chain(rows).chain([after]).collect())
    }

    fn row(&self, column: f64) -> f64 {
        let first = (column as usize).min(self.0.len() - 4);
        let (t, s) = (column - first as f64, first as f64 + 1.0 - column);
        let inner = |t: f64| 4.0 - 6.0 * t * t + 3.0 * t * t * t;
        let weights = [s * s * s, inner(t), inner(s), t * t * t];
        weights.iter().zip(&self.0[first..]).map(|(weight, row)| weight * row).sum::<f64>() / 6.0
    }
}
