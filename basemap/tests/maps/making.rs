//! Small archives, written by other people's encoders.

use std::io::Cursor;
use std::path::PathBuf;

use basemap::{Archive, Basemap, Style, TileId};
use mlt_core::geo_types::{Geometry, LineString, Point, Polygon, Rect};
use mlt_core::{PropValue, TileLayer};
use pmtiles::{PmTilesWriter, TileCoord, TileType};
use tempfile::TempDir;

/// A tile on the equator, where a pixel at zoom 14 is 4.777 m.
pub(crate) const HOME: TileId = TileId { z: 14, x: 9000, y: 8192 };

/// A shape and its attributes, as `key=value` words. An underscore in a value is a space.
pub(crate) type Thing = (Geometry<i32>, &'static str);

pub(crate) fn area(min: (i32, i32), max: (i32, i32)) -> Geometry<i32> {
    Rect::new(min, max).to_polygon().into()
}

pub(crate) fn area_with_hole(outer: [i32; 2], hole: [i32; 2]) -> Geometry<i32> {
    let ring = |[a, b]: [i32; 2]| LineString::from(vec![(a, a), (b, a), (b, b), (a, b)]);
    let mut hole = ring(hole);
    hole.0.reverse();
    Polygon::new(ring(outer), vec![hole]).into()
}

pub(crate) fn line(points: &[(i32, i32)]) -> Geometry<i32> {
    LineString::from(points.to_vec()).into()
}

pub(crate) fn point(x: i32, y: i32) -> Geometry<i32> {
    Point::new(x, y).into()
}

/// A layer whose coordinates are pixels of its tile.
pub(crate) fn layer(name: &str, things: &[Thing]) -> TileLayer {
    layer_of_extent(name, 512, things)
}

pub(crate) fn layer_of_extent(name: &str, extent: u32, things: &[Thing]) -> TileLayer {
    let attributes = |words: &'static str| {
        words.split_whitespace().map(|word| word.split_once('=').unwrap()).map(|(key, text)| {
            let value = match (text.parse(), text.parse()) {
                (Ok(number), _) => PropValue::I64(Some(number)),
                (_, Ok(flag)) => PropValue::Bool(Some(flag)),
                _ => PropValue::Str(Some(text.replace('_', " "))),
            };
            (key, value)
        })
    };
    let mut layer = TileLayer::builder(name, extent).unwrap();
    let mut keys = std::collections::BTreeMap::new();
    for (key, value) in things.iter().flat_map(|thing| attributes(thing.1)) {
        keys.entry(key).or_insert_with(|| layer.add_property(key, value.kind()).unwrap());
    }
    for (geometry, words) in things {
        let mut feature = layer.feature(geometry.clone());
        for (key, value) in attributes(words) {
            feature.property(keys[key], value).unwrap();
        }
        feature.finish().unwrap();
    }
    layer.finish()
}

pub(crate) fn mvt(layers: Vec<TileLayer>) -> Vec<u8> {
    mlt_core::mvt::tile_layers_to_mvt(layers).unwrap()
}

pub(crate) fn mlt(layers: Vec<TileLayer>) -> Vec<u8> {
    layers.into_iter().flat_map(|layer| layer.encode(Default::default()).unwrap()).collect()
}

/// A tile that is all water.
pub(crate) fn sea() -> Vec<u8> {
    mvt(vec![layer("water", &[(area((0, 0), (512, 512)), "")])])
}

/// An archive's bytes.
pub(crate) fn archived(writer: PmTilesWriter, tiles: &[(TileId, Vec<u8>)]) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    let mut writer = writer.create(&mut bytes).unwrap();
    for (TileId { z, x, y }, data) in tiles {
        writer.add_tile(TileCoord::new(*z, *x, *y).unwrap(), data).unwrap();
    }
    writer.finalize().unwrap();
    bytes.into_inner()
}

pub(crate) fn vector() -> PmTilesWriter {
    PmTilesWriter::new(TileType::Mvt).max_zoom(14)
}

/// A folder that lasts as long as a test.
pub(crate) struct Folder(TempDir);

impl Folder {
    pub(crate) fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub(crate) fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
        let path = self.0.path().join(name);
        std::fs::write(&path, bytes).unwrap();
        path
    }

    pub(crate) fn archive(&self, writer: PmTilesWriter, tiles: &[(TileId, Vec<u8>)]) -> Archive {
        Archive::open(self.write("map.pmtiles", archived(writer, tiles))).unwrap()
    }

    /// A map of the home tile alone.
    pub(crate) fn map(&self, layers: Vec<TileLayer>, style: &str) -> Basemap {
        drawn(self.archive(vector(), &[(HOME, mvt(layers))]), style)
    }
}

pub(crate) fn drawn(archive: Archive, style: &str) -> Basemap {
    Basemap::new(archive, Style::parse(style).unwrap(), Basemap::CACHE_BYTES, || {})
}
