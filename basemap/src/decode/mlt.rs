//! MapLibre tiles.

use mlt_core::{Decoder, Layer, LendingIterator, MltError, Parser, PropValueRef};

use super::{Feature, Value};

/// What one layer may decode to. The decoder's own default is too small for a city.
const BUDGET_BYTES: u32 = 256 << 20;

pub(super) fn features<L>(
    bytes: &[u8],
    attributes: &[String],
    mut select: impl FnMut(&str) -> Option<L>,
    mut visit: impl FnMut(&L, &Feature),
) -> Result<(), String> {
    let layers = Parser::with_max_size(BUDGET_BYTES).parse_layers(bytes).map_err(cause)?;
    // A layer with an unknown tag is of a kind that was defined later, and is skipped.
    for layer in layers.into_iter().filter_map(Layer::into_layer01) {
        let Some(selected) = select(layer.name()) else { continue };
        let layer = layer.decode_all(&mut Decoder::with_max_size(BUDGET_BYTES));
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
                    values[*slot] = Some(attribute_value(value));
                }
            }
            let (geometry, extent) = (feature.geometry(), layer.extent().get());
            visit(&selected, &Feature { values: &values, geometry, extent });
        }
    }
    Ok(())
}

fn attribute_value(value: PropValueRef<'_>) -> Value<'_> {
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

fn cause(error: MltError) -> String {
    match error {
        MltError::MemoryLimitExceeded { .. } => {
            format!("a layer decodes to more than {} MiB", BUDGET_BYTES >> 20)
        }
        other => other.to_string(),
    }
}
