//! What the MVT and MLT specifications allow, though common encoders do not write it.

use basemap::Color;
use buffa::Message;
use mlt_core::fast_mvt::proto::{Feature, GeomType, Layer, Tile};
use pmtiles::{PmTilesWriter, TileType};

use crate::looking::*;
use crate::making::*;

/// The colours of a tile at these pixels of its diagonal, and its warnings.
fn draw<const N: usize>(
    kind: TileType,
    tile: Vec<u8>,
    pixels: [f32; N],
) -> ([Option<Color>; N], Vec<String>) {
    let folder = Folder::new();
    let archive = folder.archive(PmTilesWriter::new(kind).max_zoom(14), &[(HOME, tile)]);
    let mut map = drawn(archive, BLUE_WATER);
    let scene = map.complete_scene(view(HOME, 14.0));
    (pixels.map(|at| color_at(&scene, [at, at + 1.0])), map.take_warnings())
}

/// A square on the diagonal: where it starts, its side, and whether it runs clockwise.
type Square = (i32, i32, bool);

/// One feature with these rings, exactly as given.
fn polygon(squares: &[Square]) -> Feature {
    let zigzag = |step: i32| ((step << 1) ^ (step >> 31)) as u32;
    let (mut geometry, mut cursor) = (Vec::new(), [0, 0]);
    for &(start, side, is_clockwise) in squares {
        let [x, y] = if is_clockwise { [side, 0] } else { [0, side] };
        geometry.extend([9, zigzag(start - cursor[0]), zigzag(start - cursor[1]), 26]);
        geometry.extend([x, y, y, x, -x, -y].map(zigzag));
        geometry.push(15);
        cursor = [start + y, start + x];
    }
    Feature { r#type: Some(GeomType::Polygon), geometry, ..Feature::default() }
}

fn water(version: u32, features: Vec<Feature>) -> Vec<u8> {
    let name = "water".to_owned();
    let layer = Layer { version, name, features, extent: Some(512), ..Layer::default() };
    Tile { layers: vec![layer] }.encode_to_vec()
}

#[test]
fn an_mvt_layer_of_unknown_version_is_skipped_and_the_next_is_drawn() {
    // Version 9, whose field 2 is a number and not a feature.
    let alien = vec![0x1a, 4, 0x10, 1, 0x78, 9];
    let unknown = water(9, vec![polygon(&[(0, 100, true)])]);
    let tile = [alien, unknown, water(2, vec![polygon(&[(200, 100, true)])])].concat();
    assert_eq!(draw(TileType::Mvt, tile, [50.0, 250.0]), ([None, Some(BLUE)], Vec::new()));
}

#[test]
fn an_mvt_layer_without_a_version_is_damage() {
    let (_, warnings) = draw(TileType::Mvt, vec![0x1a, 3, 0x0a, 1, b'x'], []);
    assert!(warnings[0].ends_with("a layer has no version"), "{warnings:?}");
}

#[test]
fn mvt_features_of_unknown_type_are_ignored_however_many() {
    let unknown = |kind| Feature { r#type: kind, ..polygon(&[(0, 100, true)]) };
    let features =
        vec![unknown(Some(GeomType::Unknown)), unknown(None), polygon(&[(200, 100, true)])];
    let drawing = draw(TileType::Mvt, water(2, features), [50.0, 250.0]);
    assert_eq!(drawing, ([None, Some(BLUE)], Vec::new()));
}

#[test]
fn rings_of_mvt_version_1_are_holes_by_where_they_lie_whichever_way_they_wind() {
    // A lake, an island in it, a pond on that, and a second lake.
    let rings = [(0, 300), (50, 200), (100, 100), (400, 100)];
    for windings in 0..16 {
        let squares: [Square; 4] =
            std::array::from_fn(|nth| (rings[nth].0, rings[nth].1, windings >> nth & 1 == 1));
        let tile = water(1, vec![polygon(&squares)]);
        let drawing = draw(TileType::Mvt, tile, [25.0, 75.0, 150.0, 350.0, 450.0]);
        let expected = [Some(BLUE), None, Some(BLUE), None, Some(BLUE)];
        assert_eq!(drawing, (expected, Vec::new()), "{squares:?}");
    }
}

#[test]
fn an_mlt_layer_with_an_unknown_tag_is_skipped_even_if_it_is_the_only_one() {
    let unknown = vec![4, 77, 1, 2, 3];
    let known = mlt(vec![layer("water", &[(area((0, 0), (512, 512)), "")])]);
    let both = [unknown.clone(), known].concat();
    assert_eq!(draw(TileType::Mlt, both, [50.0]), ([Some(BLUE)], Vec::new()));
    assert_eq!(draw(TileType::Mlt, unknown, [50.0]), ([None], Vec::new()));
}
