//! Cutting features into vector tiles.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use basemap::TileId;
use i_overlay::core::fill_rule::FillRule;
use i_overlay::core::simplify::Simplify;
use i_overlay::i_float::int::point::IntPoint;
use mlt_core::encoder::EncoderConfig;
use mlt_core::geo_types::{self as geo, LineString, MultiLineString, MultiPolygon, Polygon};
use mlt_core::{MltResult, PropValue, TileLayer};
use rayon::prelude::*;
use serde_json::{Value, json};

use super::{EARTH, Frame, MAP_ZOOM, children};
use crate::plane::{Bounds, Point, Ring, lines, shapes};

const EXTENT: u32 = 4096;
/// How far a tile's features reach beyond it, in sides of the tile.
const BUFFER: f64 = 1.0 / 64.0;

#[derive(Clone)]
pub(crate) enum Geometry {
    Point(Point),
    Lines(Vec<Vec<Point>>),
    /// Whatever the rings wind around.
    Area(Vec<Ring>),
}

pub(crate) struct Feature {
    pub(crate) layer: &'static str,
    pub(crate) zooms: RangeInclusive<u8>,
    pub(crate) geometry: Geometry,
    pub(crate) attributes: Vec<(&'static str, PropValue)>,
}

impl Feature {
    /// A feature that shows from a zoom onwards.
    pub(crate) fn new(layer: &'static str, from: u8, geometry: Geometry) -> Self {
        Self { layer, zooms: from..=MAP_ZOOM, geometry, attributes: Vec::new() }
    }

    pub(crate) fn text(mut self, key: &'static str, text: impl Into<String>) -> Self {
        self.attributes.push((key, PropValue::Str(Some(text.into()))));
        self
    }

    pub(crate) fn number(mut self, key: &'static str, number: u32) -> Self {
        self.attributes.push((key, PropValue::U32(Some(number))));
        self
    }

    pub(crate) fn whole(&self) -> Part<'_> {
        Part {
            feature: self,
            bounds: self.geometry.bounds(),
            geometry: Cow::Borrowed(&self.geometry),
        }
    }
}

impl Geometry {
    fn bounds(&self) -> Bounds {
        match self {
            Self::Point(at) => Bounds::around([at]),
            Self::Lines(all) | Self::Area(all) => Bounds::around(all.iter().flatten()),
        }
    }

    /// In a tile's whole units, without the detail that `tolerance` of them hides.
    fn quantised(&self, tile: Bounds, tolerance: f64) -> Option<geo::Geometry<i32>> {
        let unit = (tile.max.x - tile.min.x) / f64::from(EXTENT);
        let round = |at: &Point| {
            let at = (*at - tile.min) * (1.0 / unit);
            IntPoint::new(at.x.round() as i32, at.y.round() as i32)
        };
        let round_all = |line: Vec<Point>| {
            let mut line: Vec<_> = line.iter().map(round).collect();
            line.dedup();
            line
        };
        let string =
            |line: &Vec<IntPoint>| line.iter().map(|at| (at.x, at.y)).collect::<LineString<_>>();
        match self {
            Self::Point(at) => Some(geo::Point::new(round(at).x, round(at).y).into()),
            Self::Lines(all) => {
                let all =
                    all.iter().map(|line| round_all(lines::simplified(line, tolerance * unit)));
                let all: Vec<_> =
                    all.filter(|line| line.len() > 1).map(|line| string(&line)).collect();
                (!all.is_empty()).then(|| MultiLineString(all).into())
            }
            Self::Area(rings) => {
                let rings =
                    rings.iter().map(|ring| round_all(shapes::simplified(ring, tolerance * unit)));
                let rings: Vec<_> = rings.filter(|ring| ring.len() > 2).collect();
                // Cutting, simplifying and rounding can each make a ring touch or cross itself.
                let shapes = match &rings[..] {
                    [] => return None,
                    [ring] if is_convex(ring) => vec![rings],
                    _ => rings.simplify(FillRule::NonZero, Default::default()),
                };
                let polygon = |shape: &Vec<Vec<_>>| {
                    Polygon::new(string(&shape[0]), shape[1..].iter().map(string).collect())
                };
                (!shapes.is_empty())
                    .then(|| shapes.iter().map(polygon).collect::<MultiPolygon<_>>().into())
            }
        }
    }
}

/// Whether a ring of four corners turns left at each.
fn is_convex(ring: &[IntPoint]) -> bool {
    let turns_left = |nth: usize| {
        let [a, b, c] = [0, 1, 2].map(|ahead| ring[(nth + ahead) % 4]);
        (b - a).cross_product(c - b) > 0
    };
    ring.len() == 4 && (0..4).all(turns_left)
}

/// What there is of a feature in some tile.
pub(crate) struct Part<'a> {
    feature: &'a Feature,
    bounds: Bounds,
    geometry: Cow<'a, Geometry>,
}

impl Part<'_> {
    /// What of it is in a tile, or in the tile's buffer.
    pub(crate) fn within(&self, tile: Bounds) -> Option<Part<'_>> {
        let kept = tile.grown((tile.max.x - tile.min.x) * BUFFER);
        let geometry = match &*self.geometry {
            _ if !kept.meets(self.bounds) => return None,
            Geometry::Lines(all) if !kept.holds(self.bounds) => {
                Geometry::Lines(all.iter().flat_map(|line| lines::within(line, kept)).collect())
            }
            Geometry::Area(rings) if !kept.holds(self.bounds) => {
                Geometry::Area(shapes::within(rings, kept))
            }
            whole => return Some(Part { geometry: Cow::Borrowed(whole), ..*self }),
        };
        Some(Part {
            feature: self.feature,
            bounds: geometry.bounds(),
            geometry: Cow::Owned(geometry),
        })
    }
}

/// The layers of a tile, in order of their names.
pub(crate) fn layers<'a>(
    parts: impl Iterator<Item = &'a Part<'a>>,
    tile: Bounds,
    tolerance: f64,
) -> MltResult<Vec<TileLayer>> {
    let mut by_layer = BTreeMap::<_, Vec<_>>::new();
    for Part { feature, geometry, .. } in parts {
        if let Some(geometry) = geometry.quantised(tile, tolerance) {
            by_layer.entry(feature.layer).or_default().push((geometry, &feature.attributes));
        }
    }
    let mut layers = Vec::new();
    for (name, features) in by_layer {
        let (mut layer, mut keys) = (TileLayer::builder(name, EXTENT)?, BTreeMap::new());
        for (key, value) in features.iter().flat_map(|(_, attributes)| *attributes) {
            if !keys.contains_key(key) {
                keys.insert(*key, layer.add_property(*key, value.kind())?);
            }
        }
        for (geometry, attributes) in features {
            let mut feature = layer.feature(geometry);
            for (key, value) in attributes {
                feature.property(keys[key], value.clone())?;
            }
            feature.finish()?;
        }
        layers.push(layer.finish());
    }
    Ok(layers)
}

pub(crate) fn mlt(layers: Vec<TileLayer>) -> MltResult<Vec<u8>> {
    // Trying every order and every packing takes several times as long, to save little.
    let plain = EncoderConfig::default()
        .with_spatial_morton_sort(false)
        .with_spatial_hilbert_sort(false)
        .with_id_sort(false)
        .with_fsst(false)
        .with_fastpfor(false)
        .with_shared_dict(false);
    let layers: MltResult<Vec<_>> = layers.into_iter().map(|layer| layer.encode(plain)).collect();
    Ok(layers?.concat())
}

/// Every MLT tile that meets `region`. Around it, readers fall back on the coarser ones.
pub(crate) fn tiles(features: &[Feature], frame: Frame, region: Bounds) -> Vec<(TileId, Vec<u8>)> {
    let parts: Vec<_> = features.iter().map(Feature::whole).collect();
    descend(EARTH, &parts, frame, region.grown(-1.0))
}

fn descend(tile: TileId, above: &[Part], frame: Frame, region: Bounds) -> Vec<(TileId, Vec<u8>)> {
    let bounds = frame.bounds_of(tile);
    if tile.z > MAP_ZOOM || !bounds.meets(region) {
        return Vec::new();
    }
    let is_wanted = |part: &Part| *part.feature.zooms.end() >= tile.z;
    let cut: Vec<_>;
    // A coarse tile holds the whole of a city, which need not be listed again for it.
    let parts = match above.iter().all(|part| is_wanted(part) && bounds.holds(part.bounds)) {
        true => above,
        false => {
            let wanted = above.iter().filter(|part| is_wanted(part));
            cut = wanted.filter_map(|part| part.within(bounds)).collect();
            &cut
        }
    };
    let own = || {
        let shown = parts.iter().filter(|part| part.feature.zooms.contains(&tile.z));
        // A pixel is eight units, but the finest tiles are seen enlarged.
        let tolerance = if tile.z == MAP_ZOOM { 0.4 } else { 2.5 };
        layers(shown, bounds, tolerance).and_then(mlt).expect("each attribute keeps to one type")
    };
    let finer = || -> Vec<_> {
        children(tile)
            .par_iter()
            .flat_map_iter(|child| descend(*child, parts, frame, region))
            .collect()
    };
    let (own, mut tiles) = rayon::join(own, finer);
    tiles.push((tile, own));
    tiles
}

/// The layers and their attributes, for the metadata. Keys are written in order, so that it does not matter
/// whether `serde_json` was built to sort them.
pub(crate) fn vector_layers(features: &[Feature]) -> Value {
    let mut layers = BTreeMap::<_, BTreeMap<_, _>>::new();
    for feature in features {
        let fields = layers.entry(feature.layer).or_default();
        for (key, value) in &feature.attributes {
            let is_text = matches!(value, PropValue::Str(_));
            fields.insert(*key, if is_text { "String" } else { "Number" });
        }
    }
    layers.iter().map(|(id, fields)| json!({ "fields": fields, "id": id })).collect()
}
