//! Buildings for a real map that has roads but none.
//!
//! This module copies the archive, and `tile` finds the blocks of each tile and builds on them.

mod tile;

use std::path::Path;

use basemap::{Archive, Format, Style, TileId};
use buffa::Message;
use mlt_core::fast_mvt::proto;
use pmtiles::{Compression, TileType};
use rayon::prelude::*;
use serde_json::{Value, json};

use crate::Error;
use crate::output::{Cover, Draft, MAP_ZOOM};

const MAX_TILES: usize = 1_000_000;
/// Coarser tiles leave out side streets.
const COARSEST_ZOOM: u8 = 13;
/// Tiles are shared among threads this many at a time, which bounds the memory.
const BATCH: usize = 32;

/// What was added to a map.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Filled {
    /// The new buildings.
    pub buildings: u64,
    /// The tiles that were given some.
    pub tiles: u64,
}

/// Copies a map in the OpenMapTiles schema, adding buildings along the streets of each of its
/// finest tiles that has none. `output` may be `input`. `progress` hears how many tiles are done,
/// and of how many.
pub fn fill_buildings(
    input: &Path,
    output: &Path,
    progress: &mut dyn FnMut(u64, u64),
) -> Result<Filled, Error> {
    let unsuitable = |cause: String| Error::Unsuitable { path: input.into(), cause };
    let archive = Archive::open(input)?;
    let cover = cover(&archive).map_err(unsuitable)?;
    let mut draft = Draft::new(output)?;
    let tiles = archive.tiles(MAX_TILES)?;
    let style = Style::parse(include_str!("obstacles.txt")).expect("the tests read this style");

    let copy = |tile: &TileId| -> Result<_, Error> {
        let mut bytes = archive.bytes(*tile)?.unwrap_or_default();
        if tile.z != archive.zooms().1 {
            return Ok((*tile, bytes, 0));
        }
        let (layer, buildings) = tile::building_layer(&archive, &style, *tile)?;
        if buildings > 0 && archive.format() == Format::Mvt && !free_layer_name(&mut bytes) {
            return Ok((*tile, bytes, 0));
        }
        // In both formats a tile is its layers, one after another.
        bytes.extend(layer);
        Ok((*tile, bytes, buildings))
    };
    let (mut filled, mut done) = (Filled::default(), 0);
    let copies =
        tiles.chunks(BATCH).flat_map(|batch| batch.par_iter().map(copy).collect::<Vec<_>>());
    let counted = copies.map(|copy| {
        let (tile, bytes, buildings) = copy?;
        filled.buildings += buildings;
        filled.tiles += buildings.min(1);
        done += 1;
        progress(done, tiles.len() as u64);
        Ok((tile, bytes))
    });
    draft.write(cover, counted)?;
    if filled.buildings == 0 {
        return Err(unsuitable("wherever it has streets, it has buildings already".into()));
    }
    drop(archive);
    draft.publish().map(|()| filled)
}

/// MVT forbids two layers of one name, so this removes an empty `building` layer from a tile.
/// Returns false if it has one with features.
fn free_layer_name(bytes: &mut Vec<u8>) -> bool {
    // Only layers of a later version fail here, since the tile has just been read.
    let Ok(mut tile) = proto::Tile::decode_from_slice(bytes) else { return true };
    let Some(index) = tile.layers.iter().position(|layer| layer.name == "building") else {
        return true;
    };
    let is_empty = tile.layers.remove(index).features.is_empty();
    if is_empty {
        *bytes = tile.encode_to_vec();
    }
    is_empty
}

/// The same header and metadata, with the new layer listed.
fn cover(archive: &Archive) -> Result<Cover, String> {
    let format = match archive.format() {
        Format::Mlt => TileType::Mlt,
        Format::Mvt => TileType::Mvt,
        Format::Raster => return Err("it holds pictures, not a vector map".into()),
    };
    let mut metadata: serde_json::Map<_, _> =
        serde_json::from_str(archive.metadata()).unwrap_or_default();
    if let Some(Value::Array(layers)) = metadata.get_mut("vector_layers") {
        let has = |name: &str| layers.iter().any(|layer| layer["id"] == name);
        if !has("transportation") {
            return Err(
                "it has no `transportation` layer, as maps in the OpenMapTiles schema do".into()
            );
        }
        if !has("building") {
            layers.push(json!({ "fields": { "render_height": "Number" }, "id": "building" }));
        }
    }
    let zooms = archive.zooms();
    if !(COARSEST_ZOOM..=MAP_ZOOM).contains(&zooms.1) {
        return Err(format!("its finest zoom is {}, not {COARSEST_ZOOM} or {MAP_ZOOM}", zooms.1));
    }
    let (centre, zoom) = archive.start();
    Ok(Cover {
        format,
        tile_compression: Compression::Gzip,
        zooms,
        bounds: archive.bounds(),
        start: (centre, zoom as u8),
        metadata: Value::Object(metadata).to_string(),
    })
}
