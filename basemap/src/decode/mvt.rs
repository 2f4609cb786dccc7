//! Mapbox vector tiles, versions 1 and 2.

use buffa::DecodeError;
use buffa::encoding::{Tag, WireType, decode_varint, skip_field};
use buffa::types::borrow_bytes;
use i_overlay::core::fill_rule::FillRule;
use i_overlay::float::simplify::SimplifyShape;
use mlt_core::fast_mvt::proto::GeomType;
use mlt_core::fast_mvt::{MvtLayerRef, MvtReaderRef, MvtValueRef};
use mlt_core::geo_types::{Geometry, LineString, MultiPolygon, Polygon};

use super::{Feature, Value, cause};

/// The protobuf field of a tile that holds a layer.
const LAYER_FIELD: u32 = 3;
/// The protobuf field of a layer that holds its version.
const VERSION_FIELD: u32 = 15;

/// The features that had a sound geometry, and those that had not.
#[derive(Default)]
struct Tally {
    sound: usize,
    malformed: usize,
}

pub(super) fn features<L>(
    mut bytes: &[u8],
    attributes: &[String],
    mut select: impl FnMut(&str) -> Option<L>,
    mut visit: impl FnMut(&L, &Feature),
) -> Result<(), String> {
    let mut tally = Tally::default();
    // The decoder refuses a whole tile for one layer of unknown version, so it gets them one by one.
    while let Some((layer, as_tile)) = next_layer(&mut bytes).map_err(cause)? {
        if !matches!(version(layer).map_err(cause)?.ok_or("a layer has no version")?, 1 | 2) {
            continue;
        }
        for layer in MvtReaderRef::new(as_tile).map_err(cause)?.layers() {
            if let Some(selected) = select(layer.name()) {
                read_layer(layer, attributes, &mut tally, |feature| visit(&selected, feature))?;
            }
        }
    }
    // Sound tiles have the odd ring that was simplified to nothing.
    match tally.malformed > tally.sound {
        true => Err("most of its shapes are malformed".into()),
        false => Ok(()),
    }
}

/// A layer's message, and the same bytes with their tag and length, which are a tile of one layer.
type LayerBytes<'a> = (&'a [u8], &'a [u8]);

fn next_layer<'a>(tile: &mut &'a [u8]) -> Result<Option<LayerBytes<'a>>, DecodeError> {
    while !tile.is_empty() {
        let start = *tile;
        let tag = Tag::decode(tile)?;
        if (tag.field_number(), tag.wire_type()) == (LAYER_FIELD, WireType::LengthDelimited) {
            let layer = borrow_bytes(tile)?;
            return Ok(Some((layer, &start[..start.len() - tile.len()])));
        }
        skip_field(tag, tile)?;
    }
    Ok(None)
}

fn version(mut layer: &[u8]) -> Result<Option<u64>, DecodeError> {
    while !layer.is_empty() {
        let tag = Tag::decode(&mut layer)?;
        if (tag.field_number(), tag.wire_type()) == (VERSION_FIELD, WireType::Varint) {
            return decode_varint(&mut layer).map(Some);
        }
        skip_field(tag, &mut layer)?;
    }
    Ok(None)
}

fn read_layer(
    layer: MvtLayerRef,
    attributes: &[String],
    tally: &mut Tally,
    mut visit: impl FnMut(&Feature),
) -> Result<(), String> {
    let slots: Vec<_> = (layer.keys().iter())
        .map(|key| attributes.iter().position(|wanted| wanted == key))
        .collect();
    let table: Vec<_> = layer.values().map(attribute_value).collect();
    let mut values = vec![None; attributes.len()];
    for feature in layer.features() {
        // The specification keeps this type for experiments, which a reader may ignore.
        if matches!(feature.geom_type(), None | Some(GeomType::Unknown)) {
            continue;
        }
        values.fill(None);
        for [key, value] in feature.tags().as_chunks().0 {
            let (slot, value) = (slots.get(*key as usize).zip(table.get(*value as usize)))
                .ok_or("a feature has an attribute that its layer lacks")?;
            if let Some(slot) = slot {
                values[*slot] = *value;
            }
        }
        let geometry = match (feature.geometry(), layer.version()) {
            (Ok(Geometry::Polygon(one)), 1) if !one.interiors().is_empty() => by_nesting(&[one]),
            (Ok(Geometry::MultiPolygon(all)), 1) => by_nesting(&all.0),
            (Ok(geometry), _) => geometry,
            (Err(_), _) => {
                tally.malformed += 1;
                continue;
            }
        };
        tally.sound += 1;
        visit(&Feature { values: &values, geometry: &geometry, extent: layer.extent() });
    }
    Ok(())
}

/// The decoder tells holes by their winding, for which version 1 has no rule. This regroups the
/// rings so that one within an odd number of others is a hole.
fn by_nesting(polygons: &[Polygon<i32>]) -> Geometry<i32> {
    let rings: Vec<Vec<[f64; 2]>> = (polygons.iter())
        .flat_map(|polygon| [polygon.exterior()].into_iter().chain(polygon.interiors()))
        .map(|ring| ring.coords().map(|at| [at.x.into(), at.y.into()]).collect())
        .collect();
    let polygon = |rings: Vec<Vec<[f64; 2]>>| {
        let mut rings = rings.into_iter().map(|ring| {
            ring.into_iter().map(|at| at.map(|unit| unit.round() as i32)).collect::<LineString<_>>()
        });
        Some(Polygon::new(rings.next()?, rings.collect()))
    };
    let shapes = rings.simplify_shape(FillRule::EvenOdd);
    MultiPolygon(shapes.into_iter().filter_map(polygon).collect()).into()
}

fn attribute_value(value: MvtValueRef<'_>) -> Option<Value<'_>> {
    Some(match value {
        MvtValueRef::String(text) => Value::Text(text),
        MvtValueRef::Bool(flag) => Value::Flag(flag),
        MvtValueRef::Float(number) => Value::Number(number.into()),
        MvtValueRef::Double(number) => Value::Number(number),
        MvtValueRef::Int(number) | MvtValueRef::SInt(number) => Value::Number(number as f64),
        MvtValueRef::UInt(number) => Value::Number(number as f64),
        MvtValueRef::Null => return None,
    })
}
