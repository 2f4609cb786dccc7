//! How far each place spreads: along its roads, and away from slopes and the sea.

use super::{Place, Rank, Road};
use crate::chance::Seed;
use crate::land::Land;
use crate::plane::{Grid, Point};
use crate::queue::Queue;

/// The density at the very edge of a place.
const FRINGE: f64 = 0.08;

pub(crate) struct Spread {
    /// How built up the ground is, from 0 in the country to 1 in the middle of the city.
    pub(crate) density: Grid<f64>,
    /// The number of the place to which each cell belongs.
    owner: Grid<Option<u16>>,
}

impl Spread {
    /// Each place takes the cells that are quickest to reach, until it has room for its people.
    pub(super) fn new(land: &Land, places: &[Place], roads: &[Road], seed: Seed) -> Self {
        let heights = &land.heights;
        let mut on_road = heights.like(|_| false);
        for at in roads.iter().flat_map(|road| &road.line) {
            on_road[heights.cell_at(*at)] = true;
        }
        let (mut density, mut owner) = (heights.like(|_| 0.0), heights.like(|_| None));
        for (place, number) in places.iter().zip(0..) {
            let wanted = (place.area() / (heights.cell * heights.cell)).ceil();
            let peak = match place.rank {
                Rank::City => 1.0,
                Rank::Town => 0.85,
                Rank::Village => 0.36,
                Rank::Hamlet => 0.05,
            };
            let (mut open, mut taken) = (Queue::default(), 0.0);
            open.push(0.0, heights.cell_at(place.centre));
            while taken < wanted
                && let Some((cost, cell)) = open.pop()
            {
                if owner[cell].is_some() || heights[cell] <= 0.0 {
                    continue;
                }
                owner[cell] = Some(number);
                density[cell] = FRINGE + peak * (1.0 - (taken / wanted).sqrt());
                taken += 1.0;
                let luck = libm::exp(1.5 * seed.rough(heights.middle(cell), 1100.0, 2));
                for (near, run) in heights.around(cell) {
                    let going = if on_road[near] { 0.5 } else { luck };
                    open.push(cost + run * going * (1.0 + 14.0 * land.steepness[near]), near);
                }
            }
        }
        Self { density: density.blurred(1), owner }
    }

    /// The number of the place to which a point belongs, or which it borders.
    pub(crate) fn owner(&self, at: Point) -> Option<usize> {
        self.owner
            .near(at, 3.0 * self.owner.cell)
            .find_map(|cell| self.owner[cell])
            .map(usize::from)
    }
}
