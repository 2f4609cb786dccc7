//! What people made of the land.
//!
//! `sites` are chosen, given `names` and joined by `highways`. Each then grows `streets` and
//! `quays` as far as its `spread`, around its `quarters`, and `blocks` are what lies between.

mod blocks;
mod highways;
pub(crate) mod names;
mod quarters;
mod quays;
mod sites;
mod spread;
mod streets;

use self::blocks::Block;
use self::names::Names;
use self::quarters::Quarters;
pub(crate) use self::quarters::Use;
use self::spread::Spread;
use self::streets::Streets;
use crate::buildings::Building;
use crate::chance::Seed;
use crate::land::Land;
use crate::plane::{Grid, Point, Shape, lines, shapes};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Rank {
    City,
    Town,
    Village,
    Hamlet,
}

pub(crate) struct Place {
    pub(crate) name: String,
    pub(crate) rank: Rank,
    pub(crate) centre: Point,
    pub(crate) people: u32,
}

impl Place {
    /// The square metres that its people need.
    fn area(&self) -> f64 {
        let people_per_km2 = match self.rank {
            Rank::City => 4800.0,
            Rank::Town => 3900.0,
            Rank::Village => 2400.0,
            Rank::Hamlet => 800.0,
        };
        f64::from(self.people) / people_per_km2 * 1e6
    }

    /// The radius in metres of a circle as large as it is.
    pub(crate) fn radius(&self) -> f64 {
        (self.area() / std::f64::consts::PI).sqrt()
    }
}

/// The classes of OpenMapTiles, from the greatest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Class {
    Trunk,
    Primary,
    Secondary,
    Tertiary,
    Minor,
}

impl Class {
    /// In metres, as the built-in styles draw it.
    pub(crate) fn half_width(self) -> f64 {
        match self {
            Self::Trunk => 6.0,
            Self::Primary => 5.5,
            Self::Secondary => 4.5,
            Self::Tertiary => 4.0,
            Self::Minor => 3.0,
        }
    }
}

pub(crate) struct Road {
    pub(crate) line: Vec<Point>,
    pub(crate) class: Class,
}

pub(crate) struct Towns {
    /// From the largest down.
    pub(crate) places: Vec<Place>,
    pub(crate) roads: Vec<Road>,
    /// How many of the roads run between places. The rest are streets.
    pub(crate) highways: usize,
    pub(crate) spread: Spread,
    /// The built-up ground.
    pub(crate) ground: Vec<Shape>,
    pub(crate) blocks: Vec<Block>,
}

impl Towns {
    pub(crate) fn new(land: &Land, towns: usize, seed: Seed, names: &mut Names) -> Self {
        let places = sites::choose(land, towns, seed.of("sites"), names);
        let mut roads = highways::build(land, &places, seed.of("highways"));
        let highways = roads.len();
        let spread = Spread::new(land, &places, &roads, seed.of("spread"));
        let density = &spread.density;
        let quarters = Quarters::new(land, density, &places, &roads, seed.of("quarters"));
        roads.extend(quarters.streets());
        let quays = quays::build(land, density, &roads);
        roads.extend(quays);
        let mut roads = Streets::grow(land, density, &quarters, roads, seed.of("streets"));
        roads.iter_mut().for_each(|road| road.line = lines::simplified(&road.line, 0.2));
        let ground = blocks::ground(land, &density.outlines(0.038, 3000.0));
        let blocks = blocks::build(&ground, land, &roads, density, &quarters, seed.of("blocks"));
        Self { places, roads, highways, spread, ground, blocks }
    }

    pub(crate) fn buildings(&self) -> impl Iterator<Item = &Building> {
        self.blocks.iter().flat_map(|block| &block.buildings)
    }

    /// The people in each cell. Those of a place share its homes by floor area.
    pub(crate) fn residents(&self) -> Grid<f64> {
        let homes = self.blocks.iter().filter(|block| block.purpose == Use::Homes);
        let mut floors = vec![Vec::new(); self.places.len()];
        for home in homes.flat_map(|block| &block.buildings) {
            let at = shapes::centre(&home.outline);
            if let Some(owner) = self.spread.owner(at) {
                // Of a tall building, much is shops and offices.
                let floor = shapes::ring_area(&home.outline) * f64::from(home.storeys).sqrt();
                floors[owner].push((at, floor));
            }
        }
        let mut residents = self.spread.density.like(|_| 0.0);
        for (place, mut floors) in self.places.iter().zip(floors) {
            if floors.is_empty() {
                floors.push((place.centre, 1.0));
            }
            let all: f64 = floors.iter().map(|(_, floor)| floor).sum();
            for (at, floor) in floors {
                let cell = residents.cell_at(at);
                residents[cell] += f64::from(place.people) * floor / all;
            }
        }
        residents
    }
}
