//! Rock rises, rivers cut it down, slopes creep, and the sea comes up the valleys.

use super::drainage::Drainage;
use crate::chance::Seed;
use crate::plane::{Grid, Point, point, ramp};

/// Each pass: how many times coarser than the result it is, its steps, and the length of a step.
/// Time is counted in metres, as the way that a change travels up a river of 1 km².
const PASSES: [(usize, usize, f64); 3] = [(8, 36, 900.0), (4, 14, 300.0), (2, 9, 180.0)];
/// The catchment in km² below which ground creeps more than it is washed away.
const HILLSIDE_KM2: f64 = 0.14;
/// The metres by which the sea rises at the end.
const SEA_RISE: f64 = 4.5;

/// How fast the ground rises, given as the slope at which a river of 1 km² keeps pace.
struct Uplift {
    seed: Seed,
    side: f64,
    /// The way from the middle to the mountains.
    inland: Point,
}

impl Uplift {
    /// Zero under the sea.
    fn at(&self, at: Point) -> f64 {
        let plain = at * (2.0 / self.side) - point(1.0, 1.0);
        let bent = plain + self.seed.of("bend").drift(plain, 0.7, 3) * 0.34;
        let (across, along) = (bent.dot(self.inland), bent.cross(self.inland));
        let bell = |off: f64| libm::exp(-off * off);

        let radius = 0.68 * bent.length() + 0.36 * plain.length();
        let bay = 0.4 * bell((along - 0.1) / 0.17) * ramp(-0.2, -0.8, across);
        let rim = 0.5 * ramp(0.84, 1.04, plain.x.abs().max(plain.y.abs()));
        let coast = self.seed.of("coast");
        let ragged = 0.3 * coast.rough(plain, 0.3, 2) + 0.11 * coast.nth(9).rough(plain, 0.085, 4);
        if radius + bay + rim + ragged > 0.9 || plain.x.abs().max(plain.y.abs()) > 0.96 {
            return 0.0;
        }
        let range = bell((across - 0.4) / 0.2) * bell(along * along / 0.3);
        let massifs = ramp(-0.6, 0.4, self.seed.of("massifs").rough(plain, 0.25, 2));
        let hills = ramp(0.05, 0.5, self.seed.of("hills").rough(plain, 0.33, 3));
        let slopes = 1.0 + 0.8 * self.seed.of("rock").rough(plain, 0.07, 2);
        (0.007 + 0.032 * hills + 0.15 * range * massifs) * slopes.max(0.3)
    }
}

/// The heights of one island, which are negative only in the sea around it.
pub(super) fn eroded(seed: Seed, across: usize, side: f64) -> Grid<f64> {
    let uplift = Uplift { seed, side, inland: seed.of("mountains").dice().direction() };
    let mut heights = Grid::new(across / 8, side, |at| {
        let inland = 1.0 - at.distance(point(side, side) * 0.5) / side;
        40.0 * inland + 12.0 * seed.of("first").rough(at, 9000.0, 3) + 2000.0 * uplift.at(at)
    });
    for (coarser, steps, step) in PASSES {
        let rates = Grid::new(across / coarser, side, |at| uplift.at(at));
        let luck = seed.of("grain").nth(coarser);
        heights = rates.like(|cell| {
            let grain = luck.nth(cell).fraction() * rates[cell] * rates.cell * 1.2;
            if rates[cell] > 0.0 { heights.at(rates.middle(cell)).max(0.01) + grain } else { 0.0 }
        });
        for _ in 0..steps {
            erode(&mut heights, &rates, step, luck.of("flow"));
        }
    }
    let mut heights = Grid::new(across, side, |at| heights.at(at) - SEA_RISE);
    creep(&mut heights, 0.8);
    keep_one_island(&mut heights);
    heights
}

/// One implicit step of the stream power law, after Braun and Willett.
fn erode(heights: &mut Grid<f64>, rates: &Grid<f64>, step: f64, seed: Seed) {
    creep(heights, 0.18);
    let Drainage { order, outlet, catchment } = Drainage::of(heights, seed);
    for cell in order {
        let run = heights.middle(cell).distance(heights.middle(outlet[cell]));
        let power = step * (catchment[cell] + HILLSIDE_KM2).sqrt() / run;
        let risen = heights[cell] + step * rates[cell];
        heights[cell] = (risen + power * heights[outlet[cell]]) / (1.0 + power);
    }
}

/// Moves the land part of the way to the mean of its surroundings.
fn creep(heights: &mut Grid<f64>, part: f64) {
    let mean = heights.blurred(1);
    for (height, mean) in heights.values.iter_mut().zip(mean.values) {
        if *height > 0.0 {
            *height += (mean - *height) * part;
        }
    }
}

/// Raises hollows that the sea does not reach, and sinks all land but the largest piece.
fn keep_one_island(heights: &mut Grid<f64>) {
    let patches = |heights: &Grid<f64>, land: bool| {
        heights.like(|cell| (heights[cell] > 0.0) == land).patches()
    };
    // The first patch of water starts in the corner, so it is the sea.
    for cell in patches(heights, false).into_iter().skip(1).flatten() {
        heights[cell] = 0.05;
    }
    let mut islands = patches(heights, true);
    islands.sort_by_key(Vec::len);
    for cell in islands.into_iter().rev().skip(1).flatten() {
        heights[cell] = -0.5;
    }
}
