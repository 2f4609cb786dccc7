//! `generate buildings` and `--heights-encoding`.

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

#[test]
fn heights_with_no_metadata_open_once_their_encoding_is_stated() {
    let sandbox = Sandbox::new();
    let mut tile = Vec::new();
    let mut encoder = png::Encoder::new(&mut tile, 1, 1);
    encoder.set_color(png::ColorType::Rgb);
    // 100 m in Terrain-RGB.
    encoder.write_header().unwrap().write_image_data(&[1, 138, 136]).unwrap();
    let file = File::create(sandbox.path("ground.pmtiles")).unwrap();
    let mut heights = PmTilesWriter::new(TileType::Png).create(file).unwrap();
    heights.add_tile(TileCoord::new(0, 0, 0).unwrap(), &tile).unwrap();
    heights.finalize().unwrap();
    sandbox.write("empty.toml", "[nodes]\n");

    let host = "host empty.toml --listen 127.0.0.1:0 --for 1s --headless --heights ground.pmtiles";
    sandbox.fails(host, 2, "give --heights-encoding");
    sandbox.fails(&format!("{host} --heights-encoding terrarium"), 2, "has no height from");
    sandbox.ok(&format!("{host} --heights-encoding terrain-rgb"));
}
