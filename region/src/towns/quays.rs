//! Streets along the water, where a town is dense.

use super::{Class, Road};
use crate::land::Land;
use crate::plane::{Grid, Index, Point, Segment, lines, shapes};

/// The metres from the water's edge to the middle of the street.
const SET_BACK: f64 = 22.0;
const LEAST_DENSITY: f64 = 0.3;
const SHORTEST: f64 = 350.0;

pub(super) fn build(land: &Land, density: &Grid<f64>, roads: &[Road]) -> Vec<Road> {
    let mut ways = Index::new(land.bounds());
    roads.iter().for_each(|road| ways.add_line(&road.line, 0.0));
    let banks =
        land.rivers.iter().filter_map(|river| Some(river.outline(river.reaches(7.0)?, SET_BACK)));
    let dry = shapes::inset(&land.coast, SET_BACK).concat();
    let is_wanted = |(a, b): &(Point, Point)| {
        let alongside = |road: Segment| {
            road.nearest(*a).distance(*a) < 40.0
                && road.direction().dot((*b - *a).unit()).abs() > 0.8
        };
        density.at(*a) > LEAST_DENSITY && !ways.near(*a, 40.0).any(alongside)
    };
    let mut quays = Vec::new();
    for ring in shapes::difference(&dry, &banks.collect::<Vec<_>>()).concat() {
        let edges: Vec<_> = shapes::edges(&ring).collect();
        for run in edges.split(|edge| !is_wanted(edge)).filter(|run| !run.is_empty()) {
            let line: Vec<_> =
                [run[0].0].into_iter().chain(run.iter().map(|edge| edge.1)).collect();
            if lines::length(&line) > SHORTEST {
                quays.push(Road { line: lines::simplified(&line, 0.5), class: Class::Minor });
            }
        }
    }
    quays
}
