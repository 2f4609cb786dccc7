//! Rivers as lines, and the beds that they cut.

use super::drainage::Drainage;
use crate::chance::Seed;
use crate::plane::{Grid, Point, Ring, Segment, lines, ramp};

/// The catchment in km² at which a stream springs.
const SPRING_KM2: f64 = 1.6;
/// Narrower water is a stream, drawn as a line alone.
pub(crate) const RIVER_HALF_WIDTH: f64 = 4.0;

/// A watercourse from its spring to the sea, or to the larger one that it joins.
pub(crate) struct River {
    pub(crate) line: Vec<Point>,
    /// In metres at each point of the line. They never shrink.
    pub(crate) half_widths: Vec<f64>,
    /// The height of the water at each point.
    levels: Vec<f64>,
}

impl River {
    /// The number of the first point at which it is at least so wide, if a stretch follows.
    pub(crate) fn reaches(&self, half_width: f64) -> Option<usize> {
        Some(self.half_widths.partition_point(|own| *own < half_width))
            .filter(|first| first + 1 < self.line.len())
    }

    /// Its water from a point onwards, with a margin on each bank.
    pub(crate) fn outline(&self, first: usize, margin: f64) -> Ring {
        lines::widened(&self.line[first..], |nth| self.half_widths[first + nth] + margin)
    }
}

/// Every watercourse, each after those that join it.
pub(super) fn trace(heights: &Grid<f64>, drainage: &Drainage, seed: Seed) -> Vec<River> {
    let Drainage { order, outlet, catchment } = drainage;
    let wet: Vec<_> = order.iter().copied().filter(|cell| catchment[*cell] >= SPRING_KM2).collect();
    let mut feeder = heights.like(|_| None::<usize>);
    for &cell in &wet {
        if feeder[outlet[cell]].is_none_or(|other| catchment[cell] > catchment[other]) {
            feeder[outlet[cell]] = Some(cell);
        }
    }
    let mut places = heights.like(|cell| heights.middle(cell));
    for &cell in wet.iter().cycle().take(4 * wet.len()) {
        if let Some(above) = feeder[cell] {
            places[cell] = places[cell].towards((places[above] + places[outlet[cell]]) * 0.5, 0.5);
        }
    }
    let steepness = heights.like(|cell| heights.slope(cell).length()).blurred(4);
    // One displacement bends every river, so that they still meet where they did and never cross.
    let meander = |at: Point| {
        let freedom =
            ramp(0.0, 3.0, heights.at(at)) * (0.2 + 0.8 * ramp(0.05, 0.0, steepness.at(at)));
        let at = at + seed.nth(1).drift(at, 800.0, 1) * (210.0 * freedom);
        at + seed.drift(at, 260.0, 1) * (115.0 * freedom)
    };
    let course = |spring: usize| {
        let mut cells = vec![spring, outlet[spring]];
        while let [.., above, last] = cells[..]
            && feeder[last] == Some(above)
            && outlet[last] != last
        {
            cells.push(outlet[last]);
        }
        let own = catchment[cells[cells.len() - 2]];
        // The drawn coast is rounded, so the first cell of an inlet may be dry on the map.
        let mouth = cells[cells.len() - 1];
        if heights[mouth] <= 0.0 {
            let beyond = heights.around(mouth).into_iter().map(|near| near.0);
            cells.extend(beyond.min_by(|a, b| heights[*a].total_cmp(&heights[*b])));
        }
        let line: Vec<_> = cells.iter().map(|cell| places[*cell]).collect();
        let line: Vec<_> = lines::subdivided(&line).into_iter().map(meander).collect();
        let line = lines::subdivided(&line);
        let between = |values: Vec<f64>| {
            let at = |index: usize| {
                let (from, to) = (values[index / 4], values[index.div_ceil(4)]);
                from + (to - from) * (index % 4) as f64 / 4.0
            };
            (0..line.len()).map(at).collect()
        };
        let half_width = |cell: &usize| {
            let tide = 1.0 + 1.2 * ramp(2.5, 0.0, heights[*cell]);
            1.15 * catchment[*cell].min(own).sqrt() * tide
        };
        let mut widest = 0.0_f64;
        let widening = |cell| {
            widest = widest.max(half_width(cell));
            widest
        };
        let half_widths = between(cells.iter().map(widening).collect());
        let levels = between(cells.iter().map(|cell| heights[*cell].max(0.0)).collect());
        (own, River { line, half_widths, levels })
    };
    let springs = wet.iter().copied().filter(|cell| feeder[*cell].is_none());
    let mut rivers: Vec<_> = springs.map(course).collect();
    rivers.sort_by(|a, b| a.0.total_cmp(&b.0));
    // A mere trickle is left out, unless it is large enough for another to have joined it.
    rivers.retain(|(catchment, river)| river.line.len() > 20 || *catchment >= 2.0 * SPRING_KM2);
    rivers.into_iter().map(|(_, river)| river).collect()
}

/// Levels a valley floor along each river, and then cuts away whatever would still dam it.
pub(super) fn carve(heights: &mut Grid<f64>, rivers: &[River]) {
    let (floor, reach) = (0.8 * heights.cell, 2.5 * heights.cell);
    let mut nearest = heights.like(|_| (reach, 0.0));
    for river in rivers {
        for first in (0..river.line.len() - 2).step_by(2) {
            let segment =
                Segment { a: river.line[first], b: river.line[first + 2], half_width: 0.0 };
            for cell in heights.near(river.line[first + 1], reach) {
                let at = heights.middle(cell);
                let distance = segment.nearest(at).distance(at);
                if distance < nearest[cell].0 {
                    let fall = river.levels[first] - river.levels[first + 2];
                    nearest[cell] = (distance, river.levels[first] - fall * segment.fraction(at));
                }
            }
        }
    }
    for (height, (distance, level)) in heights.values.iter_mut().zip(nearest.values) {
        if *height > 0.0 {
            *height += (level - *height) * ramp(reach, floor, distance);
        }
    }
    // Each cut lowers the ground, and none goes below the sea, so this ends.
    while rivers.iter().filter(|river| cut_dams(heights, river)).count() > 0 {}
}

/// Whether there was anything to cut.
fn cut_dams(heights: &mut Grid<f64>, river: &River) -> bool {
    const RIPPLE_METRES: f64 = 0.02;
    let (mut lowest, mut cut) = (f64::INFINITY, false);
    for at in river.line.array_windows().flat_map(|&[a, b]| [a.towards(b, 0.5), b]) {
        let dam = heights.at(at) - lowest;
        if dam > RIPPLE_METRES {
            let cells = heights.weights(at);
            let excess = |(cell, weight): (usize, f64)| (heights[cell] - lowest).max(0.0) * weight;
            let share = dam / cells.into_iter().map(excess).sum::<f64>();
            for (cell, _) in cells {
                heights[cell] -= (heights[cell] - lowest).max(0.0) * share;
            }
            cut = true;
        }
        lowest = lowest.min(heights.at(at));
    }
    cut
}
