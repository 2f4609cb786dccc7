//! From a seed to three archives.

use std::collections::BTreeMap;
use std::path::Path;

use basemap::{Heights, Population};
use pmtiles::{Compression, TileType};
use serde_json::{Value, json};

use crate::chance::Seed;
use crate::land::Land;
use crate::output::vector::Feature;
use crate::output::{Cover, Draft, MAP_ZOOM, TILE_METRES, features, on_earth, raster, vector};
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

    let cover = |format, finest: u8, metadata: Value| Cover {
        format,
        // MLT and PNG are compressed already.
        tile_compression: Compression::None,
        zooms: (0, finest),
        bounds: [land.bounds().min, land.bounds().max].map(on_earth),
        start: (on_earth(land.bounds().max * 0.5), 10),
        metadata: metadata.to_string(),
    };
    let raster = |encoding| cover(TileType::Png, raster::ZOOM, json!({ "encoding": encoding }));
    let tiles = vector::tiles(&features, land.bounds());
    map.write_all(cover(TileType::Mlt, MAP_ZOOM, metadata(&features)), tiles)?;
    heights.write_all(raster(Heights::ENCODING), raster::heights(&land.heights))?;
    population.write_all(raster(Population::ENCODING), raster::population(&towns.residents()))?;
    [map, heights, population].into_iter().try_for_each(Draft::publish)?;

    let town = |place: &Place| Town {
        name: place.name.clone(),
        centre: on_earth(place.centre),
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

/// Lists the layers and their attributes. Keys are written in order, so that it does not matter
/// whether `serde_json` was built to sort them.
fn metadata(features: &[Feature]) -> Value {
    let mut layers = BTreeMap::<_, BTreeMap<_, _>>::new();
    for feature in features {
        let fields = layers.entry(feature.layer).or_default();
        for (key, value) in &feature.attributes {
            let is_text = matches!(value, mlt_core::PropValue::Str(_));
            fields.insert(*key, if is_text { "String" } else { "Number" });
        }
    }
    let layers: Vec<_> =
        layers.iter().map(|(id, fields)| json!({ "fields": fields, "id": id })).collect();
    json!({ "name": crate::MAP_NAME, "vector_layers": layers })
}
