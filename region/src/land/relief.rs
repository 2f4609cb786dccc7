//! What makes hills show on a map: shade, contours and summits.

use rayon::prelude::*;

use crate::plane::{Grid, Point, Ring, point, ramp};

/// How steeply the ground falls away from the light at the edge of each deeper shade.
const SHADES: [f64; 9] = [0.009, 0.018, 0.03, 0.046, 0.068, 0.095, 0.13, 0.175, 0.23];
const CONTOUR_METRES: u32 = 20;

/// Ever smaller and darker shadows, lit from the north-west, to be drawn over one another.
/// They stop at the edge of towns, whose buildings they would drown.
pub(crate) fn shadows(heights: &Grid<f64>, built_up: &Grid<f64>) -> Vec<Vec<Ring>> {
    let built_up = built_up.blurred(3);
    let shade = heights.like(|cell| {
        let slope = heights.slope(cell);
        (slope.dot(point(-0.6, -0.6)) + 0.25 * slope.length()) * ramp(0.16, 0.02, built_up[cell])
    });
    let shade = shade.blurred(1);
    SHADES.par_iter().map(|level| shade.outlines(*level, 30_000.0)).collect()
}

/// Each height with its rings.
pub(crate) fn contours(heights: &Grid<f64>) -> Vec<(u32, Vec<Ring>)> {
    let highest = heights.values.iter().copied().fold(0.0, f64::max) as u32;
    let levels = (1..highest / CONTOUR_METRES + 1).into_par_iter().map(|nth| nth * CONTOUR_METRES);
    levels.map(|metres| (metres, heights.outlines(metres.into(), 20_000.0))).collect()
}

/// The places that are the highest for a long way around, from the highest down.
pub(crate) fn summits(heights: &Grid<f64>) -> Vec<(Point, f64)> {
    let tops = |cell: &usize, reach: f64| {
        heights.near(heights.middle(*cell), reach).all(|near| heights[near] <= heights[*cell])
    };
    let cells = heights.cells().filter(|cell| heights[*cell] > 110.0);
    let cells = cells.filter(|cell| tops(cell, 100.0) && tops(cell, 2200.0));
    let mut summits: Vec<_> = cells.map(|cell| (heights.middle(cell), heights[cell])).collect();
    summits.sort_by(|a, b| b.1.total_cmp(&a.1));
    summits
}
