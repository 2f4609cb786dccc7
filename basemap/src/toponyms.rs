//! What a map calls the places and streets around a point.

use std::collections::BTreeMap;

use crate::decode::{self, Feature, Shape, Value};
use crate::geometry::{Point, distance, distance_to_segment};
use crate::towns::{KINDS, PLACE_LAYERS};
use crate::{Archive, Mercator, TileId};

/// Side streets and neighbourhoods are in the tiles of this zoom.
const ZOOM: u8 = 14;
const MOST_TILES: usize = 256;
const STREET_METRES: f64 = 300.0;
/// As OpenMapTiles, Protomaps and Shortbread call the layer.
const STREET_LAYERS: [&str; 3] = ["transportation_name", "roads", "street_labels"];
/// Kinds of place that are too large to say where a station is, and of line that are no street.
const UNFIT: [&str; 12] = [
    "continent",
    "country",
    "state",
    "province",
    "region",
    "county",
    "island",
    "rail",
    "ferry",
    "aerialway",
    "subway",
    "transit",
];

/// The name of something near a point.
#[derive(Clone, Debug, PartialEq)]
pub struct Toponym {
    /// As the map has it.
    pub name: String,
    /// How far away it is.
    pub metres: f64,
    /// If it is not a street, it is a place: anything from a city to a neighbourhood.
    pub is_street: bool,
}

/// A place's point, or the lines of a street.
struct Named {
    name: String,
    lines: Vec<Vec<Point>>,
    is_street: bool,
}

/// Finds names. It reads tiles as it needs them, so a query may wait for the disk.
pub struct Toponyms {
    archive: Archive,
    tiles: BTreeMap<TileId, Vec<Named>>,
}

fn named(tile: TileId, feature: &Feature, is_street: bool) -> Option<Named> {
    let Value::Text(name) = feature.values[0]? else { return None };
    let is_unfit = |value: &Value| matches!(value, Value::Text(kind) if UNFIT.contains(kind));
    let lines = match feature.shape() {
        _ if feature.values[1..].iter().flatten().any(is_unfit) => return None,
        Shape::Points(points) if !is_street => vec![vec![*points.first()?]],
        Shape::Lines(lines) if is_street => lines,
        _ => return None,
    };
    let placed = |at: Point| {
        let Mercator { x, y } = tile.exact_point(at);
        [x, y]
    };
    let lines = lines.into_iter().map(|line| line.into_iter().map(placed).collect());
    Some(Named { name: name.to_owned(), lines: lines.collect(), is_street })
}

fn read(archive: &Archive, tile: TileId) -> Vec<Named> {
    let attributes: Vec<_> = ["name"].into_iter().chain(KINDS).map(str::to_owned).collect();
    let select = |layer: &str| {
        let is_street = STREET_LAYERS.contains(&layer);
        (is_street || PLACE_LAYERS.contains(&layer)).then_some(is_street)
    };
    let mut found = Vec::new();
    let outcome = archive.tile(tile).and_then(|bytes| {
        bytes.map_or(Ok(()), |bytes| {
            decode::features(
                archive.format(),
                &bytes,
                &attributes,
                select,
                |&is_street, feature| {
                    found.extend(named(tile, feature, is_street));
                },
            )
        })
    });
    outcome.unwrap_or_else(|cause| archive.report_damage(tile, &cause));
    found
}

impl Toponyms {
    /// How far away a place can be.
    pub const PLACE_METRES: f64 = 1500.0;

    /// Reads nothing yet. Damaged tiles show in [`Archive::take_warnings`].
    pub fn new(archive: Archive) -> Self {
        Self { archive, tiles: BTreeMap::new() }
    }

    /// The places within 1.5 km and the streets within 300 m, in no order and perhaps repeated.
    pub fn near(&mut self, at: Mercator) -> Vec<Toponym> {
        let ((coarsest, finest), scale) = (self.archive.zooms(), at.metres_per_unit());
        let (z, at) = (ZOOM.max(coarsest).min(finest), [at.x.rem_euclid(1.0), at.y]);
        let [first, last] = [-1.0, 1.0].map(|side| {
            let [x, y] = at
                .map(|it| (it + side * Self::PLACE_METRES / scale).clamp(0.0, 1.0_f64.next_down()));
            TileId::at(Mercator { x, y }, z)
        });
        if self.tiles.len() > MOST_TILES {
            self.tiles.clear();
        }
        let tiles =
            (first.y..=last.y).flat_map(|y| (first.x..=last.x).map(move |x| TileId { z, x, y }));
        let mut found = Vec::new();
        for tile in tiles.take(MOST_TILES) {
            for it in self.tiles.entry(tile).or_insert_with(|| read(&self.archive, tile)) {
                let gaps = it.lines.iter().flat_map(|line| {
                    let sides = line.array_windows().map(|&[a, b]| distance_to_segment(a, b, at));
                    sides.chain(line.first().map(|&point| distance(point, at)))
                });
                let metres = scale * gaps.fold(f64::INFINITY, f64::min);
                if metres <= if it.is_street { STREET_METRES } else { Self::PLACE_METRES } {
                    found.push(Toponym { name: it.name.clone(), metres, is_street: it.is_street });
                }
            }
        }
        found
    }
}
