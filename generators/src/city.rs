//! A real city to play in, from an OpenStreetMap extract.

use std::fs;
use std::path::{Path, PathBuf};

use authoring::track::{Dropped, Inference};
use basemap::{ArchiveError, Layers, Population};
use editor_predictor::Land;
use gtfs_import::{Date, Import, ImportError, Railway, Signalling};
use osm_import::{Map, Selection};
use region::{Counted, Extract, PopulationGrid, Progress};
use replay::FileError;
use sim_deterministic::design::{Record, Station};
use sim_deterministic::{Author, Command, Refusal, World};

use crate::WORLD_FILE;
use crate::regional::{open_for_business, region_layers};

/// Stations that are given their catchments in one command.
const BATCH: usize = 256;

/// The railway that a city starts with.
#[derive(Clone)]
pub enum FirstRailway {
    /// None at all.
    Empty,
    /// The extract's track and stations.
    Track,
    /// Those, and the service of a GTFS feed on a date.
    Service(PathBuf, Date),
}

/// What a city is made from.
#[derive(Clone)]
pub struct CityPlan {
    /// An `.osm.pbf` or `.osm` file.
    pub extract: PathBuf,
    /// What its world starts with.
    pub railway: FirstRailway,
    /// Where its people live, if that is not to be estimated.
    pub population: Option<PopulationGrid>,
}

/// A city that has been written.
pub struct City {
    /// Its world, with passengers and money.
    pub world: World,
    /// How many buildings its map has.
    pub buildings: u64,
    /// How many live in it.
    pub population: u64,
    /// What the user should know of its map and its people.
    pub warnings: Vec<String>,
    /// What had to be assumed of its railway.
    pub inferred: Vec<Inference>,
    /// What of its track and its feed could not be used.
    pub dropped: Vec<Dropped>,
}

/// Why there is no city.
#[derive(Debug, thiserror::Error)]
pub enum CityError {
    /// The extract or the grid cannot be used, or an archive cannot be written.
    #[error(transparent)]
    Archives(#[from] region::Error),
    /// The population could not be read back.
    #[error(transparent)]
    Read(#[from] ArchiveError),
    /// The feed cannot be run on the extract's track.
    #[error("cannot import {0:?}: {1}")]
    Feed(PathBuf, ImportError),
    /// The simulation refused the stations' catchments.
    #[error("the city's people are past a limit: {0}")]
    Refused(#[from] Refusal),
    /// The folder or the world cannot be written.
    #[error("cannot write {0:?}: {1}")]
    Write(PathBuf, FileError),
}

/// The archives of a city, in its folder.
pub fn city_layers(folder: &Path) -> Layers {
    Layers { heights: None, ..region_layers(folder) }
}

fn first_railway(
    plan: &CityPlan,
    extract: Extract<'_>,
    progress: Progress<'_>,
) -> Result<Import, CityError> {
    let mut map = || {
        let reading = &mut |done, all| progress("reading the track", done, all);
        Map::open(&plan.extract, &Selection::default(), None, reading)
            .map_err(|it| extract.fault(it))
    };
    Ok(match &plan.railway {
        FirstRailway::Empty => {
            Import { world: World::default(), inferred: Vec::new(), dropped: Vec::new() }
        }
        FirstRailway::Track => {
            let laid = map()?.build().map_err(|error| extract.fault(error))?;
            Import { world: laid.world, inferred: laid.inferred, dropped: laid.dropped }
        }
        FirstRailway::Service(feed, date) => {
            let Map { track, company, dropped } = map()?;
            let track = (Signalling::ByMode, Some(Railway::of_map(track, company, dropped)));
            let importing = &mut |done, all| progress("importing", done, all);
            gtfs_import::import(feed, (*date, 1), track, importing)
                .map_err(|error| CityError::Feed(feed.clone(), error))?
        }
    })
}

/// Gives each station the catchment that it would have if a player built it.
fn count_people(world: &mut World, population: Population) -> Result<(), Refusal> {
    let land = Land::of(None, None, Some(population));
    let counted = world.design().iter::<Station>().filter_map(|(key, station)| {
        Some(Station { catchment: Some(land.catchment(station)?), ..station.clone() }.keyed(key))
    });
    for stations in counted.collect::<Vec<_>>().chunks(BATCH) {
        world.apply(Author::SCENARIO, &Command::Replace(stations.to_vec()))?;
    }
    Ok(())
}

fn write(plan: &CityPlan, folder: &Path, progress: Progress<'_>) -> Result<City, CityError> {
    let extract = Extract::new(&plan.extract)?;
    fs::create_dir_all(folder).map_err(|error| CityError::Write(folder.into(), error.into()))?;
    let Import { mut world, inferred, dropped } = first_railway(plan, extract, progress)?;
    let archives = extract.draw(plan.population.as_ref(), folder, progress)?;

    // An earlier world goes first and the new one comes last, so neither lies beside the other's map.
    let path = folder.join(WORLD_FILE);
    let unwritten = |error: FileError| CityError::Write(path.clone(), error);
    if let Ok(earlier) = path.canonicalize() {
        fs::remove_file(earlier).map_err(|error| unwritten(error.into()))?;
    }
    let buildings = archives.buildings;
    let Counted { population, warnings } = archives.publish()?;
    count_people(&mut world, Population::open(folder.join(region::POPULATION_FILE))?)?;
    let mut world = open_for_business(world);
    replay::save(&mut world, &path).map_err(unwritten)?;
    Ok(City { world, buildings, population, warnings, inferred, dropped })
}

/// Writes a city's map, population and world into a folder, which is made if need be. Nothing in
/// it is replaced until all of the input has been accepted.
pub fn found_city(
    plan: &CityPlan,
    folder: &Path,
    progress: Progress<'_>,
) -> Result<City, CityError> {
    let new_folders: Vec<_> = folder.ancestors().take_while(|it| !it.exists()).collect();
    // This removes only folders that are empty.
    write(plan, folder, progress)
        .inspect_err(|_| new_folders.iter().for_each(|it| _ = fs::remove_dir(it)))
}
