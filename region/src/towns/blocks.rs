//! The ground between a town's streets, and what stands on it.

use rayon::prelude::*;

use super::Road;
use super::quarters::{Quarters, Use};
use crate::buildings::{self, Building, Character};
use crate::chance::Seed;
use crate::land::{BANK, Land};
use crate::plane::{Bounds, Grid, Index, Ring, Shape, lines, shapes};

/// The metres that are left open along the shore.
const STRAND: f64 = 14.0;

pub(crate) struct Block {
    pub(crate) shape: Shape,
    pub(crate) purpose: Use,
    pub(crate) buildings: Vec<Building>,
}

/// The dry ground within some outlines.
pub(super) fn ground(land: &Land, outlines: &[Ring]) -> Vec<Shape> {
    let dry = shapes::inset(&land.coast, STRAND).concat();
    shapes::intersection(outlines, &dry)
}

/// Divides one stretch of built-up ground by its roads and rivers.
fn divide(ground: &Shape, land: &Land, roads: &[(Bounds, &Road)]) -> Vec<Shape> {
    let bounds = Bounds::around(&ground[0]).grown(40.0);
    let mut taken = Vec::new();
    for (_, road) in roads.iter().filter(|road| road.0.meets(bounds)) {
        for line in lines::within(&road.line, bounds) {
            taken.extend(buildings::verge(&line, road.class.half_width()));
        }
    }
    for river in &land.rivers {
        if river.line.iter().any(|at| bounds.grown(100.0).holds(Bounds { min: *at, max: *at })) {
            taken.extend(shapes::union(&[river.outline(0, BANK)]).concat());
        }
    }
    shapes::difference(ground, &taken)
}

fn purpose(shape: &Shape, density: &Grid<f64>, quarters: &Quarters, seed: Seed) -> Use {
    let (centre, hectares) = (shapes::centre(&shape[0]), shapes::area(shape) / 1e4);
    let (luck, density) = (seed.fraction(), density.at(centre));
    let roomy = hectares > 0.9 && hectares < 4.0 && density > 0.2;
    match quarters.at(centre) {
        Some(purpose) if hectares < 30.0 => purpose,
        _ if roomy && luck < 0.035 => Use::School,
        _ if roomy && luck < 0.05 => Use::Cemetery,
        _ if density > 0.22 && hectares < 3.0 && (luck > 0.97 || hectares < 0.05) => Use::Park,
        _ => Use::Homes,
    }
}

pub(super) fn build(
    ground: &[Shape],
    land: &Land,
    roads: &[Road],
    density: &Grid<f64>,
    quarters: &Quarters,
    seed: Seed,
) -> Vec<Block> {
    let mut streets = Index::new(land.bounds());
    roads.iter().for_each(|road| streets.add_line(&road.line, road.class.half_width()));
    let roads: Vec<_> = roads.iter().map(|road| (Bounds::around(&road.line), road)).collect();
    let shapes: Vec<_> =
        ground.par_iter().flat_map_iter(|part| divide(part, land, &roads)).collect();
    let block = |(number, shape): (usize, Shape)| {
        let seed = seed.nth(number);
        let purpose = purpose(&shape, density, quarters, seed.of("use"));
        let character = |at| match purpose {
            Use::Works => Character::Works,
            Use::School => Character::School,
            _ => Character::Homes(density.at(at)),
        };
        let buildings = match purpose {
            Use::Park | Use::Cemetery => Vec::new(),
            _ => buildings::furnish(&shape, &streets, character, seed),
        };
        Block { shape, purpose, buildings }
    };
    shapes.into_par_iter().enumerate().map(block).collect()
}
