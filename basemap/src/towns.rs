//! The named places of a map.

use std::collections::BTreeMap;

use crate::decode::{self, Feature, Shape, Value};
use crate::{Archive, Mercator, TileId};

/// Villages and suburbs are in the tiles of this zoom.
const ZOOM: u8 = 12;
/// A wider search reads coarser tiles, which have only the larger places.
const MOST_TILES: usize = 1024;
/// As OpenMapTiles, Protomaps and Shortbread call the layer.
pub(crate) const PLACE_LAYERS: [&str; 3] = ["place", "places", "place_labels"];
/// Each is some schema's word for what kind of thing a feature is.
pub(crate) const KINDS: [&str; 6] =
    ["class", "kind_detail", "pmap:kind_detail", "place", "kind", "pmap:kind"];

/// How much of a place it is, from the most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum TownKind {
    /// A city.
    City,
    /// A town.
    Town,
    /// A village.
    Village,
    /// A part of a city or a town.
    Suburb,
}

/// A named place where people live.
#[derive(Clone, Debug, PartialEq)]
pub struct Town {
    /// Its name, as the map has it.
    pub name: String,
    /// Where the map puts that name.
    pub centre: Mercator,
    /// How much of a place it is.
    pub kind: TownKind,
    /// How many live there, or 0 if the map does not say.
    pub population: u32,
    /// Its place in the map's own order of importance, from 1, or 0 if the map has none.
    pub rank: u32,
}

/// Finds towns. It reads tiles as it needs them, so a query may wait for the disk.
pub struct Towns {
    archive: Archive,
    tiles: BTreeMap<TileId, Vec<Town>>,
}

fn town(tile: TileId, feature: &Feature) -> Option<Town> {
    let kind = feature.values[3..].iter().find_map(|value| match (*value)? {
        Value::Text("city" | "capital" | "state_capital") => Some(TownKind::City),
        Value::Text("town") => Some(TownKind::Town),
        Value::Text("village") => Some(TownKind::Village),
        Value::Text("suburb") => Some(TownKind::Suburb),
        _ => None,
    })?;
    let (Value::Text(name), Shape::Points(points)) = (feature.values[0]?, feature.shape()) else {
        return None;
    };
    // Its neighbours repeat a place that is near the edge of a tile.
    let point = points.first().filter(|point| point.iter().all(|it| (0.0..1.0).contains(it)))?;
    let [population, rank] =
        [1, 2].map(|it| feature.values[it].and_then(Value::number).unwrap_or(0.0) as u32);
    Some(Town { name: name.to_owned(), centre: tile.exact_point(*point), kind, population, rank })
}

fn read(archive: &Archive, tile: TileId) -> Vec<Town> {
    let attributes = ["name", "population", "rank"].into_iter().chain(KINDS).map(str::to_owned);
    let (attributes, mut towns): (Vec<_>, _) = (attributes.collect(), Vec::new());
    let outcome = archive.tile(tile).and_then(|bytes| {
        let Some(bytes) = bytes else { return Ok(()) };
        let select = |layer: &str| PLACE_LAYERS.contains(&layer).then_some(());
        decode::features(archive.format(), &bytes, &attributes, select, |(), feature| {
            towns.extend(town(tile, feature));
        })
    });
    outcome.unwrap_or_else(|cause| archive.report_damage(tile, &cause));
    towns
}

impl Towns {
    /// Reads nothing yet. Damaged tiles show in [`Archive::take_warnings`].
    pub fn new(archive: Archive) -> Self {
        Self { archive, tiles: BTreeMap::new() }
    }

    /// Those between a north-west and a south-east corner, from the greatest.
    pub fn within(&mut self, [from, to]: [Mercator; 2]) -> Vec<Town> {
        let (coarsest, finest) = self.archive.zooms();
        let tiles = |z: u8| {
            let [first, last] = [from, to].map(|at| {
                TileId::at(Mercator { x: at.x.clamp(0.0, 1.0_f64.next_down()), ..at }, z)
            });
            let rows = first.y..=last.y;
            let all = rows.flat_map(|y| (first.x..=last.x).map(move |x| TileId { z, x, y }));
            Some(all.take(MOST_TILES + 1).collect()).filter(|all: &Vec<_>| all.len() <= MOST_TILES)
        };
        let mut zooms = (coarsest..=ZOOM.max(coarsest).min(finest)).rev();
        if self.tiles.len() > 4 * MOST_TILES {
            self.tiles.clear();
        }
        let mut towns = Vec::new();
        for tile in zooms.find_map(tiles).unwrap_or_default() {
            let known = self.tiles.entry(tile).or_insert_with(|| read(&self.archive, tile));
            let is_inside = |town: &&Town| {
                (from.x..=to.x).contains(&town.centre.x) && (from.y..=to.y).contains(&town.centre.y)
            };
            towns.extend(known.iter().filter(is_inside).cloned());
        }
        towns.sort_by_key(|town| (town.kind, u32::MAX - town.population, town.rank));
        towns
    }
}
