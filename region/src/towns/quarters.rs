//! The parts of a town that are not homes.

use super::{Class, Place, Rank, Road};
use crate::chance::Seed;
use crate::land::{Land, RIVER_HALF_WIDTH};
use crate::plane::{Bounds, Grid, Index, Point, Ring, shapes};

/// What a block is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Use {
    Homes,
    Park,
    Works,
    School,
    Cemetery,
}

struct Quarter {
    purpose: Use,
    outline: Ring,
    bounds: Bounds,
}

/// Ground that is set aside before the streets are laid.
pub(super) struct Quarters(Vec<Quarter>);

impl Quarters {
    /// Works take the lowest ground near the edge. Parks lie further in, between the roads.
    pub(super) fn new(
        land: &Land,
        density: &Grid<f64>,
        places: &[Place],
        roads: &[Road],
        seed: Seed,
    ) -> Self {
        let mut ways = Index::new(land.bounds());
        roads.iter().for_each(|road| ways.add_line(&road.line, 0.0));
        let (mut dice, mut quarters) = (seed.dice(), Vec::<Quarter>::new());
        for town in places.iter().filter(|place| place.rank <= Rank::Town) {
            let works = (0..1 + town.people / 35_000).map(|_| Use::Works);
            for purpose in works.chain((0..1 + town.people / 12_000).map(|_| Use::Park)) {
                let (densities, radius) = match purpose {
                    Use::Works => (0.12..0.35, dice.between(200.0, 280.0) + town.radius() / 20.0),
                    _ => (0.22..0.8, dice.between(110.0, 150.0 + town.radius() / 16.0)),
                };
                let is_clear = |at: Point, reach: f64| {
                    ways.within(at, reach).is_none()
                        && !land.by_sea(at, reach)
                        && land.river_near(at, reach) < RIVER_HALF_WIDTH
                };
                let sites = (0..80)
                    .map(|_| {
                        town.centre + dice.direction() * dice.between(0.0, town.radius() * 1.3)
                    })
                    .filter(|at| densities.contains(&density.at(*at)))
                    .filter(|at| {
                        quarters.iter().all(|other| other.outline[0].distance(*at) > 950.0)
                    })
                    .filter(|at| purpose == Use::Works || is_clear(*at, radius + 45.0));
                let height =
                    |at: &Point| if purpose == Use::Works { land.heights.at(*at) } else { 0.0 };
                let Some(centre) = sites.min_by(|a, b| height(a).total_cmp(&height(b))) else {
                    continue;
                };
                let (axis, width) = (dice.direction(), dice.between(0.55, 0.8));
                let corner = |(along, across): (f64, f64)| {
                    let way =
                        axis * along + axis.left() * (across * width * dice.between(0.8, 1.2));
                    centre + way.unit() * (radius * dice.between(0.85, 1.0))
                };
                let outline =
                    [(1.0, 1.0), (-1.0, 1.0), (-1.0, -1.0), (1.0, -1.0)].map(corner).to_vec();
                quarters.push(Quarter { purpose, bounds: Bounds::around(&outline), outline });
            }
        }
        Self(quarters)
    }

    pub(super) fn at(&self, at: Point) -> Option<Use> {
        let mut near =
            self.0.iter().filter(|quarter| quarter.bounds.holds(Bounds { min: at, max: at }));
        near.find(|quarter| shapes::encloses(&[&quarter.outline], at))
            .map(|quarter| quarter.purpose)
    }

    /// A street along each side of each park.
    pub(super) fn streets(&self) -> impl Iterator<Item = Road> {
        let parks = self.0.iter().filter(|quarter| quarter.purpose == Use::Park);
        let sides = parks.flat_map(|park| shapes::edges(&park.outline));
        sides.map(|(a, b)| Road { line: vec![a, b], class: Class::Minor })
    }
}
