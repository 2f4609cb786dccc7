//! The parts of a town that are not homes.

use super::{Place, Rank};
use crate::chance::Seed;
use crate::land::Land;
use crate::plane::{Grid, Point};

/// What a block is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Use {
    Homes,
    Park,
    Works,
    School,
    Cemetery,
}

/// Ground that is set aside before the streets are laid.
pub(super) struct Quarters(Grid<Option<Use>>);

impl Quarters {
    /// Works take level ground by water, and parks are scattered between centre and edge.
    pub(super) fn new(land: &Land, density: &Grid<f64>, places: &[Place], seed: Seed) -> Self {
        let mut uses = density.like(|_| None);
        let (mut dice, mut taken) = (seed.dice(), Vec::<Point>::new());
        for town in places.iter().filter(|place| place.rank <= Rank::Town) {
            let works = (0..1 + town.people / 35_000).map(|_| Use::Works);
            for purpose in works.chain((0..1 + town.people / 14_000).map(|_| Use::Park)) {
                let (densities, radius) = match purpose {
                    Use::Works => (0.12..0.35, dice.between(170.0, 240.0) + town.radius() / 20.0),
                    _ => (0.25..0.8, dice.between(60.0, 130.0 + town.radius() / 18.0)),
                };
                let tries: Vec<_> = (0..if purpose == Use::Works { 80 } else { 12 })
                    .map(|_| {
                        town.centre + dice.direction() * dice.between(0.0, town.radius() * 1.3)
                    })
                    .filter(|at| densities.contains(&density.at(*at)))
                    .filter(|at| taken.iter().all(|other| other.distance(*at) > 750.0))
                    .collect();
                let lowest =
                    |a: &Point, b: &Point| land.heights.at(*a).total_cmp(&land.heights.at(*b));
                let Some(centre) = tries.into_iter().min_by(lowest) else { continue };
                taken.push(centre);
                for cell in density.near(centre, radius) {
                    if density.middle(cell).distance(centre) < radius * 1.1 {
                        uses[cell] = Some(purpose);
                    }
                }
            }
        }
        Self(uses)
    }

    pub(super) fn at(&self, at: Point) -> Option<Use> {
        self.0[self.0.cell_at(at)]
    }
}
