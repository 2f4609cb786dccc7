//! `generate buildings`.

use std::fs::File;

use mlt_core::TileLayer;
use mlt_core::geo_types::LineString;
use pmtiles::{PmTilesWriter, TileCoord, TileType};

use crate::sandbox::Sandbox;

#[test]
fn a_map_of_streets_is_given_buildings_once() {
    let sandbox = Sandbox::new();
    let mut streets = TileLayer::builder("transportation", 4096).unwrap();
    for y in (500..2000).step_by(200) {
        streets.feature(LineString::from(vec![(500, y), (2000, y)]).into()).finish().unwrap();
    }
    let tile = mlt_core::mvt::tile_layers_to_mvt(vec![streets.finish()]).unwrap();
    let file = File::create(sandbox.path("roads.pmtiles")).unwrap();
    let mut map = PmTilesWriter::new(TileType::Mvt).max_zoom(14).create(file).unwrap();
    map.add_tile(TileCoord::new(14, 8300, 5600).unwrap(), &tile).unwrap();
    map.finalize().unwrap();

    let report = sandbox.ok("generate buildings roads.pmtiles -o built.pmtiles");
    assert!(report["tiles"] == 1 && report["buildings"].as_u64() > Some(200), "{report}");
    sandbox.fails("generate buildings built.pmtiles -o again.pmtiles", 2, "has buildings already");
    sandbox.fails("generate buildings absent.pmtiles -o again.pmtiles", 2, "absent.pmtiles");
    assert!(!sandbox.path("again.pmtiles").exists());
}
