//! From a seed to three archives.

use std::path::Path;

use basemap::{Heights, Population};
use serde_json::json;

use crate::chance::Seed;
use crate::land::Land;
use crate::output::vector::Feature;
use crate::output::{Cover, Draft, Frame, MAP_ZOOM, TILE_METRES, features, raster, vector};
use crate::towns::names::Names;
use crate::towns::{Place, Rank, Towns};
use crate::{Error, HEIGHTS_FILE, MAP_FILE, POPULATION_FILE, Region, Size, Town, countryside};

/// As [`generate`](crate::generate), in a chosen size.
pub fn generate_sized(seed: u64, size: Size, folder: &Path) -> Result<Region, Error> {
    std::fs::create_dir_all(folder).map_err(|cause| Error::Write { path: folder.into(), cause })?;
    let draft = |name| Draft::new(&folder.join(name));
    let (mut map, mut heights, mut population) =
        (draft(MAP_FILE)?, draft(HEIGHTS_FILE)?, draft(POPULATION_FILE)?);

    let (raster_tiles, town_count) = match size {
        Size::Full => (4, 10),
        Size::Small => (2, 4),
    };
    let side = (raster_tiles << (MAP_ZOOM - raster::ZOOM)) as f64 * TILE_METRES;
    let seed = Seed(seed).of("region");
    let mut names = Names::new(seed.of("names"));
    let land = Land::new(seed.of("land"), raster_tiles * raster::PIXELS, side);
    let towns = Towns::new(&land, town_count, seed.of("towns"), &mut names);
    let features = describe(&land, &towns, seed, &mut names);

    let frame = Frame::of_region();
    let bounds = [land.bounds().min, land.bounds().max].map(|at| frame.on_earth(at));
    let start = (frame.on_earth(land.bounds().max * 0.5), 10);
    let raster = |encoding| Cover::of_raster(encoding, bounds, start);
    let metadata =
        json!({ "name": crate::MAP_NAME, "vector_layers": vector::vector_layers(&features) });
    let tiles = vector::tiles(&features, frame, land.bounds());
    map.write_all(Cover::of_map(&metadata, bounds, start), tiles)?;
    heights.write_all(raster(Heights::ENCODING), raster::heights(&land.heights))?;
    population.write_all(raster(Population::ENCODING), raster::residents(&towns.residents()))?;
    [map, heights, population].into_iter().try_for_each(Draft::publish)?;

    let town = |place: &Place| Town {
        name: place.name.clone(),
        centre: frame.on_earth(place.centre),
        population: place.people,
        radius: place.radius(),
    };
    Ok(Region {
        towns: towns.places.iter().filter(|place| place.rank <= Rank::Town).map(town).collect(),
        buildings: towns.buildings().count() as u64,
        population: towns.places.iter().map(|place| u64::from(place.people)).sum(),
    })
}

fn describe(land: &Land, towns: &Towns, seed: Seed, names: &mut Names) -> Vec<Feature> {
    let cover = countryside::cover(land, towns, seed.of("countryside"));
    let mut all: Vec<_> = cover.into_iter().map(features::landcover).collect();
    all.extend(features::water(land, names));
    all.extend(features::hills(land, towns, names));
    all.extend(features::roads(towns, land, names));
    all.extend(features::blocks(towns, names));
    all.extend(features::places(towns, names));
    all
}
