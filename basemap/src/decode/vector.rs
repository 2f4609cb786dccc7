//! Vector tiles of either format.
//!
//! Both readers avoid `mlt_core::TileLayer`, which holds every attribute of every feature as an
//! owned value. With a hundred languages' names that is most of the work.

use super::{Feature, contained, mlt, mvt};
use crate::archive::Format;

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
        Format::Mlt => mlt::features(bytes, attributes, select, visit),
        Format::Mvt => mvt::features(bytes, attributes, select, visit),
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
