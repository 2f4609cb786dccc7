//! The archives that Interlock makes: an invented region's map, heights and population, a real
//! city's map and population, population from a grid, and buildings for real maps.
//!
//! Only basic float operations and `libm` are used, and threads share no state, so one seed or
//! input gives the same files everywhere.
//!
//! `generate` makes the `land`, settles `towns` on it, adds `buildings` and `countryside`, and has
//! `output` write them. `fill` runs the same buildings on a real map. `city` draws an extract and
//! `census` reads a GeoTIFF, for the same `output`.

mod buildings;
mod census;
mod chance;
mod city;
mod countryside;
mod fill;
mod generate;
mod land;
mod output;
mod plane;
mod queue;
mod towns;

use std::io;
use std::path::{Path, PathBuf};

use basemap::{ArchiveError, Mercator};

pub use census::{Counted, PopulationGrid, convert_population};
pub use city::{CITY_MAP_NAME, CityArchives, Extract};
pub use fill::{Filled, fill_buildings};
pub use generate::generate_sized;

/// Goes up whenever a seed gives other files than it did, so a cache can be keyed on it.
pub const VERSION: u32 = 2;

/// The `name` in the metadata of a region's map, by which it is told from other maps.
pub const MAP_NAME: &str = "A generated region";
/// The name of a region's map in its folder.
pub const MAP_FILE: &str = "map.pmtiles";
/// The name of its population layer.
pub const POPULATION_FILE: &str = "population.pmtiles";
/// The name of its heights.
pub const HEIGHTS_FILE: &str = "heights.pmtiles";

/// What was generated.
#[derive(Clone, Debug, PartialEq)]
pub struct Region {
    /// The city and then the towns, from the largest down. Villages are left out.
    pub towns: Vec<Town>,
    /// How many buildings the map has.
    pub buildings: u64,
    /// Everybody, in villages too.
    pub population: u64,
}

/// A place that is worth a station.
#[derive(Clone, Debug, PartialEq)]
pub struct Town {
    /// No other place in the region has it.
    pub name: String,
    /// Where its main roads meet, on dry and fairly level ground.
    pub centre: Mercator,
    /// The people who live in it.
    pub population: u32,
    /// The radius in metres of a circle as large as its built-up ground.
    pub radius: f64,
}

/// How large a region is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Size {
    /// 55 km square, with ten towns.
    Full,
    /// 28 km square, with four towns. It takes a quarter of the time, which suits tests.
    Small,
}

/// Why nothing was written. It names the file.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A file or its folder could not be written.
    #[error("cannot write {path:?}: {cause}")]
    Write {
        /// The file or folder.
        path: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
    /// A map could not be read.
    #[error(transparent)]
    Read(#[from] ArchiveError),
    /// A map is not one that can be given buildings.
    #[error("cannot add buildings to {path:?}: {cause}")]
    Unsuitable {
        /// The map.
        path: PathBuf,
        /// What is wrong with it.
        cause: String,
    },
    /// An extract gives no city.
    #[error("cannot make a city of {path:?}: {cause}")]
    Extract {
        /// The extract.
        path: PathBuf,
        /// What is wrong with it.
        cause: String,
    },
    /// A population grid gives no layer.
    #[error("cannot read population from {path:?}: {cause}")]
    Grid {
        /// The GeoTIFF.
        path: PathBuf,
        /// What is wrong with it.
        cause: String,
    },
}

/// Hears the name of a task, and how much of it is done, of how much.
pub type Progress<'a> = &'a mut dyn FnMut(&'static str, u64, u64);

/// Writes the three archives of a full-sized region into a folder, which is made if need be.
/// No file is replaced until all three are complete.
pub fn generate(seed: u64, folder: &Path) -> Result<Region, Error> {
    generate_sized(seed, Size::Full, folder)
}
