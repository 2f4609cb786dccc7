//! OpenStreetMap extracts, as XML and as PBF.

#![no_main]

use osm_import::{Format, Map, MapError, Selection};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let format = if input.starts_with(b"<") { Format::Xml } else { Format::Pbf };
    let source = (std::io::Cursor::new(input), format);
    let map = Map::read(source, &Selection::default(), None, &mut |_, _| {});
    assert!(!matches!(map.and_then(Map::build), Err(MapError::Refused(_))));
});
