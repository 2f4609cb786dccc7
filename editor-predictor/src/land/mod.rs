//! What the map's layers say about a place. The simulation never reads them: an edit carries the
//! facts that it needs.
//!
//! `grading` lays new track on the ground at the heights that `profile` finds, and `catchment`
//! counts who lives around a station.

mod catchment;
mod grading;
pub(crate) mod profile;

use std::sync::{Mutex, MutexGuard, PoisonError};

use basemap::{
    Archive, Colliders, Heights, Mercator, Population, Style, TileId, Toponym, Toponyms, Town,
    Towns,
};

use crate::geometry::{Bounds, around, metres};
use crate::plan::Plan;

pub(crate) use self::grading::divide;

/// What on the map stands in the way of track.
pub trait Obstacles: Send {
    /// The kind of each thing that a path meets at a depth, in order, or why that cannot be told.
    fn met(&mut self, path: &[Mercator], depth: i8) -> Result<Vec<String>, String>;
}

/// The height of the ground.
pub trait Relief: Send {
    /// Metres above the sea, if that is known here.
    fn height(&mut self, at: Mercator) -> Option<f64>;
}

/// Where people live.
pub trait Census: Send {
    /// How many live in a tile.
    fn people(&mut self, tile: TileId) -> f64;

    /// Whether it says anything of a place. Elsewhere, it is as if there were no layer.
    fn covers(&self, _at: Mercator) -> bool {
        true
    }
}

/// The names of places.
pub trait Gazetteer: Send {
    /// Those in a region, from the greatest.
    fn towns(&mut self, region: Bounds) -> Vec<Town>;

    /// The places and streets that a station could be named after, in any order.
    fn names(&mut self, at: Mercator) -> Vec<Toponym> {
        let towns = self.towns(around(at, Toponyms::PLACE_METRES)).into_iter();
        let named =
            |it: Town| Toponym { metres: metres(at, it.centre), name: it.name, is_street: false };
        towns.map(named).collect()
    }
}

impl Obstacles for Colliders {
    fn met(&mut self, path: &[Mercator], depth: i8) -> Result<Vec<String>, String> {
        let crossings = self.crossings(path, depth).map_err(|error| error.to_string())?;
        Ok(crossings.iter().map(|crossing| crossing.kind.to_string()).collect())
    }
}

impl Relief for Heights {
    fn height(&mut self, at: Mercator) -> Option<f64> {
        self.at(at)
    }
}

impl Census for Population {
    fn people(&mut self, tile: TileId) -> f64 {
        Population::people(self, tile)
    }

    fn covers(&self, at: Mercator) -> bool {
        let [min, max] = self.archive().bounds();
        Bounds { min, max }.meets(Bounds::at(at))
    }
}

impl Gazetteer for (Towns, Toponyms) {
    fn towns(&mut self, region: Bounds) -> Vec<Town> {
        self.0.within([region.min, region.max])
    }

    fn names(&mut self, at: Mercator) -> Vec<Toponym> {
        self.1.near(at)
    }
}

type Layer<T> = Option<Mutex<Box<T>>>;

/// A layer holds only a cache, so a panic elsewhere cannot have left it wrong.
fn open<T: ?Sized>(layer: &Layer<T>) -> Option<MutexGuard<'_, Box<T>>> {
    Some(layer.as_ref()?.lock().unwrap_or_else(PoisonError::into_inner))
}

/// The layers that there are. Threads can share it.
#[derive(Default)]
pub struct Land {
    obstacles: Layer<dyn Obstacles>,
    relief: Layer<dyn Relief>,
    census: Layer<dyn Census>,
    gazetteer: Layer<dyn Gazetteer>,
}

impl Land {
    /// The layers of these archives.
    pub fn of(
        map: Option<(Archive, Style)>,
        heights: Option<Heights>,
        population: Option<Population>,
    ) -> Self {
        let mut land = Self::default();
        if let Some((archive, style)) = map {
            land =
                land.with_gazetteer((Towns::new(archive.clone()), Toponyms::new(archive.clone())));
            land = land.with_obstacles(Colliders::new(archive, style));
        }
        land = heights.into_iter().fold(land, Self::with_relief);
        population.into_iter().fold(land, Self::with_census)
    }

    /// Track may not cross these on their level.
    pub fn with_obstacles(self, layer: impl Obstacles + 'static) -> Self {
        Self { obstacles: Some(Mutex::new(Box::new(layer))), ..self }
    }

    /// Track takes its heights from this.
    pub fn with_relief(self, layer: impl Relief + 'static) -> Self {
        Self { relief: Some(Mutex::new(Box::new(layer))), ..self }
    }

    /// Stations take their catchments from this.
    pub fn with_census(self, layer: impl Census + 'static) -> Self {
        Self { census: Some(Mutex::new(Box::new(layer))), ..self }
    }

    /// The automatic builder finds its towns in this, and stations their names.
    pub fn with_gazetteer(self, layer: impl Gazetteer + 'static) -> Self {
        Self { gazetteer: Some(Mutex::new(Box::new(layer))), ..self }
    }

    /// The named places in a region, from the greatest.
    pub(crate) fn towns(&self, region: Bounds) -> Vec<Town> {
        open(&self.gazetteer).map(|mut layer| layer.towns(region)).unwrap_or_default()
    }

    pub(crate) fn names(&self, at: Mercator) -> Vec<Toponym> {
        open(&self.gazetteer).map(|mut layer| layer.names(at)).unwrap_or_default()
    }

    pub(crate) fn met(&self, path: &[Mercator], depth: i8) -> Result<Vec<String>, String> {
        open(&self.obstacles).map_or(Ok(Vec::new()), |mut layer| layer.met(path, depth))
    }

    pub(crate) fn height(&self, at: Mercator) -> Option<f64> {
        open(&self.relief)?.height(at).filter(|metres| metres.is_finite())
    }

    /// Gives what a tool has laid or moved its heights, and its stations their catchments.
    pub(crate) fn settle(&self, plan: &mut Plan<'_>) {
        if !std::mem::replace(&mut plan.is_graded, true) && self.relief.is_some() {
            grading::grade(plan, self);
        }
        self.count_people(plan);
    }
}
