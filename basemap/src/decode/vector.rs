//! MLT and MVT tiles.

use mlt_core::fast_mvt::{MvtReaderRef, MvtValueRef};
use mlt_core::{Decoder, Layer, LendingIterator, Parser, PropValueRef};

use super::{Feature, Value, cause, contained};
use crate::archive::Format;

/// What one layer of an MLT tile may decode to. The decoder's own default is too small for a city.
const MLT_BUDGET_BYTES: u32 = 256 << 20;

/// Visits a tile's features, with the values of `attributes`. `select` says what the visitor needs
/// to know of a layer, or `None` to leave it undecoded.
pub(crate) fn features<L>(
    format: Format,
    bytes: &[u8],
    attributes: &[String],
    select: impl FnMut(&str) -> Option<L>,
    visit: impl FnMut(&L, &Feature),
) -> Result<(), String> {
    contained(|| match format {
        Format::Mlt => mlt(bytes, attributes, select, visit),
        Format::Mvt => mvt(bytes, attributes, select, visit),
        Format::Raster => Ok(()),
    })
}

pub(crate) fn layer_names(format: Format, bytes: &[u8]) -> Result<Vec<String>, String> {
    let mut names = Vec::new();
    let note = |name: &str| {
        names.push(name.to_owned());
        None::<()>
    };
    features(format, bytes, &[], note, |_, _| {})?;
    Ok(names)
}

// Both readers avoid `TileLayer`, which holds every attribute of every feature as an owned value.
// With a hundred languages' names that is most of the work.
fn mlt<L>(
    bytes: &[u8],
    attributes: &[String],
    mut select: impl FnMut(&str) -> Option<L>,
    mut visit: impl FnMut(&L, &Feature),
) -> Result<(), String> {
    let layers = Parser::with_max_size(MLT_BUDGET_BYTES).parse_layers(bytes).map_err(cause)?;
    if !layers.is_empty() && layers.iter().all(|layer| layer.as_layer01().is_none()) {
        return Err("none of its layers is of a known kind".into());
    }
    for layer in layers.into_iter().filter_map(Layer::into_layer01) {
        let Some(selected) = select(layer.name()) else { continue };
        let layer = layer.decode_all(&mut Decoder::with_max_size(MLT_BUDGET_BYTES));
        let layer = layer.map_err(cause)?;
        let slots: Vec<_> = (layer.iterate_prop_names())
            .map(|name| attributes.iter().position(|wanted| name == wanted.as_str()))
            .collect();
        let mut values = vec![None; attributes.len()];
        let mut features = layer.iter_features();
        while let Some(feature) = features.next() {
            let feature = feature.map_err(cause)?;
            values.fill(None);
            for (slot, value) in slots.iter().zip(feature.iter_all_properties()) {
                if let (Some(slot), Some(value)) = (slot, value) {
                    values[*slot] = Some(mlt_value(value));
                }
            }
            let (geometry, extent) = (feature.geometry(), layer.extent().get());
            visit(&selected, &Feature { values: &values, geometry, extent });
        }
    }
    Ok(())
}

fn mlt_value(value: PropValueRef<'_>) -> Value<'_> {
    Value::Number(match value {
        PropValueRef::Str(text) => return Value::Text(text),
        PropValueRef::Bool(flag) => return Value::Flag(flag),
        PropValueRef::I8(number) => number.into(),
        PropValueRef::U8(number) => number.into(),
        PropValueRef::I32(number) => number.into(),
        PropValueRef::U32(number) => number.into(),
        PropValueRef::I64(number) => number as f64,
        PropValueRef::U64(number) => number as f64,
        PropValueRef::F32(number) => number.into(),
        PropValueRef::F64(number) => number,
    })
}

fn mvt<L>(
    bytes: &[u8],
    attributes: &[String],
    mut select: impl FnMut(&str) -> Option<L>,
    mut visit: impl FnMut(&L, &Feature),
) -> Result<(), String> {
    let tile = MvtReaderRef::new(bytes).map_err(cause)?;
    let (mut sound, mut malformed) = (0, 0);
    for layer in tile.layers() {
        let Some(selected) = select(layer.name()) else { continue };
        let slots: Vec<_> = (layer.keys().iter())
            .map(|key| attributes.iter().position(|wanted| wanted == key))
            .collect();
        let table: Vec<_> = layer.values().map(mvt_value).collect();
        let mut values = vec![None; attributes.len()];
        for feature in layer.features() {
            values.fill(None);
            for [key, value] in feature.tags().as_chunks().0 {
                let (slot, value) = (slots.get(*key as usize).zip(table.get(*value as usize)))
                    .ok_or("a feature has an attribute that its layer lacks")?;
                if let Some(slot) = slot {
                    values[*slot] = *value;
                }
            }
            // Sound tiles have the odd ring that was simplified to nothing.
            let Ok(geometry) = &feature.geometry() else {
                malformed += 1;
                continue;
            };
            sound += 1;
            visit(&selected, &Feature { values: &values, geometry, extent: layer.extent() });
        }
    }
    if malformed > sound { Err("most of its shapes are malformed".into()) } else { Ok(()) }
}

fn mvt_value(value: MvtValueRef<'_>) -> Option<Value<'_>> {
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
