//! A generated region with its first railway, as the automatic builder lays it.

use std::path::Path;

use authoring::stock::builders_stock;
use basemap::{Archive, ArchiveError, Heights, Layers, Population, Style, Theme, TileId};
use editor_predictor::{IndexedWorld, Land, Network, Place, Proposal, join_places};
use region::{Region, Size};
use sim_deterministic::design::{Company, Difficulty, Station};
use sim_deterministic::{Author, Command, World};

/// Goes up whenever a region's railway is laid otherwise, so that a cache can be keyed on it.
pub const RAILWAY_VERSION: u32 = 2;
/// The most lines from the city to its own suburbs.
const SUBURBAN_LINES: usize = 3;

/// Why a region has no world.
#[derive(Debug, thiserror::Error)]
pub enum RegionError {
    /// Its archives could not be written.
    #[error(transparent)]
    Land(#[from] region::Error),
    /// They could not be read back.
    #[error(transparent)]
    Read(#[from] ArchiveError),
    /// A town could not be joined to the rest.
    #[error("cannot lay the region's railway: {0}")]
    Railway(String),
}

/// The archives of a region, in its folder.
pub fn region_layers(folder: &Path) -> Layers {
    let [map, population, heights] =
        [region::MAP_FILE, region::POPULATION_FILE, region::HEIGHTS_FILE]
            .map(|name| Some(folder.join(name)));
    Layers { map, population, heights, heights_encoding: None }
}

/// Whether one of a world's stations took its catchment from this very layer. A world does not
/// say what map it was built on, and this tells nearly as well.
pub fn is_peopled_from(world: &World, population: &mut Population) -> bool {
    const TRIED: usize = 16;
    let stations = world.design().iter::<Station>();
    let catchments = stations.filter_map(|(_, station)| station.catchment.as_ref());
    catchments.filter(|it| !it.is_empty()).take(TRIED).any(|catchment| {
        catchment.iter().all(|it| {
            let [x, y] = it.tile.map(u32::from);
            population.people(TileId { z: 16, x, y }).round() as u32 == it.people.0
        })
    })
}

/// Gives a world passengers, and money to build with.
pub(crate) fn open_for_business(mut world: World) -> World {
    let own = world.design().iter::<Company>().next().map(|(_, company)| company.clone());
    let company =
        Difficulty::default().company(own.unwrap_or_default(), world.query().asset_value());
    world.apply(Author::SCENARIO, &Command::SetCompany(company)).expect("these are in range");
    world
}

/// A world with no railway yet, whose people are ready to ride one.
pub fn greenfield() -> World {
    open_for_business(World::default())
}

/// Writes a region's archives into a folder, and joins its towns and suburbs by rail. `progress` hears
/// how many are joined, of how many.
pub fn settle_region(
    (seed, size): (u64, Size),
    folder: &Path,
    progress: &mut dyn FnMut(u64, u64),
) -> Result<(Region, World), RegionError> {
    let region = region::generate_sized(seed, size, folder)?;
    let map = Archive::open(folder.join(region::MAP_FILE))?;
    let land = Land::of(
        Some((map.clone(), Style::for_archive(&map, Theme::Light))),
        Some(Heights::open(folder.join(region::HEIGHTS_FILE))?),
        Some(Population::open(folder.join(region::POPULATION_FILE))?),
    );
    let towns = region.towns.iter().map(|it| Place { name: it.name.clone(), centre: it.centre });
    let (mut network, stock) = (Network::new(towns.collect()), builders_stock());
    let (mut world, mut fault) = (World::default(), String::new());
    let build = |world: &mut World, Proposal { command, .. }| {
        let outcome = world.apply(Author::SCENARIO, &command);
        outcome.map_err(|refusal| RegionError::Railway(refusal.to_string()))
    };
    loop {
        let survey = IndexedWorld::of(world.clone());
        let joined = network.joined(&survey).into_iter().filter(|&it| it).count();
        progress(joined as u64, region.towns.len() as u64);
        match network.next((&survey, Author::SCENARIO), (&land, &stock)) {
            Some(Ok(proposal)) => build(&mut world, proposal)?,
            // The town may yet be joined to another.
            Some(Err(why)) => fault = why,
            None if joined == region.towns.len() => break,
            None => return Err(RegionError::Railway(fault)),
        }
    }
    for _ in 0..SUBURBAN_LINES {
        let (survey, reach) = (IndexedWorld::of(world.clone()), 1.8 * region.towns[0].radius);
        let Some(suburb) = network.unserved_suburb(&survey, &land, reach) else { break };
        let ends = [&network.towns()[0], &suburb];
        if let Ok(line) = join_places((&survey, Author::SCENARIO), (&land, &stock), ends) {
            build(&mut world, line)?;
        }
    }
    Ok((region, open_for_business(world)))
}
