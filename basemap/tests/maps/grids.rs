//! Heights and population.

use std::path::PathBuf;

use basemap::{Basemap, HeightEncoding, Heights, Layers, Mercator, Population, TileId, View};
use pmtiles::{PmTilesWriter, TileType};

use crate::making::{Folder, HOME, archived, sea, vector};

const EAST: TileId = TileId { x: HOME.x + 1, ..HOME };
/// The area of a tile of zoom 14 on the equator.
const HOME_KM2: f64 = 2.445_985 * 2.445_985;

/// A PNG of 4 by 4 pixels.
fn picture(pixel: impl Fn(u32, u32) -> [u8; 4]) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, 4, 4);
    encoder.set_color(png::ColorType::Rgba);
    let samples: Vec<_> = (0..16).flat_map(|index| pixel(index % 4, index / 4)).collect();
    encoder.write_header().unwrap().write_image_data(&samples).unwrap();
    bytes
}

fn ground(metres: impl Fn(u32, u32) -> f64) -> Vec<u8> {
    picture(|x, y| {
        let [red, green, blue] = Heights::pixel(metres(x, y));
        [red, green, blue, 255]
    })
}

fn raster(encoding: &str) -> PmTilesWriter {
    let metadata = format!(r#"{{"encoding": "{encoding}"}}"#);
    PmTilesWriter::new(TileType::Png).min_zoom(13).max_zoom(14).metadata(&metadata)
}

fn file(folder: &Folder, encoding: &str, tiles: &[(TileId, Vec<u8>)]) -> PathBuf {
    let writer = raster(encoding).bounds(17.0, -1.0, 18.5, 1.0);
    folder.write(&format!("{encoding}-layer.pmtiles"), archived(writer, tiles))
}

fn assert_near(found: f64, expected: f64) {
    assert!((found - expected).abs() <= 1e-4 * expected.abs(), "{found} is not {expected}");
}

#[test]
fn a_slope_is_smooth_across_the_edge_of_a_tile() {
    let slope = |first: u32| ground(move |x, y| f64::from(10 * (first + x) + y) - 20.0);
    let folder = Folder::new();
    let path = file(&folder, "terrarium", &[(HOME, slope(0)), (EAST, slope(4))]);
    let mut heights = Heights::open(path).unwrap();
    for x in [0.125, 0.3, 0.9, 1.0, 1.05, 1.8] {
        let expected = 10.0 * (4.0 * f64::from(x) - 0.5) + 1.5 - 20.0;
        assert_near(heights.at(HOME.point([x, 0.5])).unwrap(), expected);
    }
    assert_near(heights.at(HOME.point([0.01, 0.125])).unwrap(), -20.0);
    assert_eq!(heights.at(HOME.point([-0.5, 0.5])), None);
    assert_eq!(heights.at(Mercator { x: f64::NAN, y: 0.5 }), None);
}

#[test]
fn terrain_rgb_is_read_where_the_metadata_says_so_and_terrarium_where_it_is_silent() {
    let folder = Folder::new();
    for (encoding, pixel, metres) in
        [("mapbox", [1, 138, 136, 255], 100.0), ("", [129, 4, 128, 255], 260.5)]
    {
        let path = file(&folder, encoding, &[(HOME, picture(|_, _| pixel))]);
        assert_near(Heights::open(path).unwrap().at(HOME.point([0.5; 2])).unwrap(), metres);
    }
}

fn stated(path: PathBuf, encoding: HeightEncoding) -> Layers {
    Layers { heights: Some(path), heights_encoding: Some(encoding), ..Layers::default() }
}

#[test]
fn a_stated_encoding_comes_before_the_metadata_and_must_give_heights_found_on_earth() {
    let folder = Folder::new();
    for metadata in ["", "terrarium", "mapbox"] {
        let path = file(&folder, metadata, &[(HOME, picture(|_, _| [1, 138, 136, 255]))]);
        let heights = stated(path.clone(), HeightEncoding::TerrainRgb).open_heights();
        assert_near(heights.unwrap().unwrap().at(HOME.point([0.5; 2])).unwrap(), 100.0);
        let refusal = stated(path, HeightEncoding::Terrarium).open_heights().err().unwrap();
        assert!(refusal.to_string().ends_with("no height from -11500 to 9000 m"), "{refusal}");
    }
}

#[test]
fn a_stated_encoding_stays_with_its_own_file() {
    let first = stated("first".into(), HeightEncoding::TerrainRgb);
    let second = Layers { heights: Some("second".into()), ..Layers::default() };
    assert_eq!(Layers::default().or(first.clone()), first);
    assert_eq!(first.clone().or(second.clone()), first);
    assert_eq!(second.clone().or(first), second);
}

const LOSSY: [(&str, &[u8]); 3] = [
    ("JPEG", include_bytes!("pictures/red.jpg")),
    ("lossy WebP", include_bytes!("pictures/lossy.webp")),
    ("AVIF", b"\0\0\0\x1cftypavif"),
];

#[test]
fn numbers_in_a_lossy_format_are_refused() {
    let folder = Folder::new();
    for (format, bytes) in LOSSY {
        let tiles = [(HOME, bytes.to_vec())];
        let heights = file(&folder, "terrarium", &tiles);
        // It must not pass for a map of pictures either.
        assert_eq!(Layers::of_file(heights.clone()).unwrap().heights.as_ref(), Some(&heights));
        for refusal in [
            Heights::open(heights).err(),
            stated(file(&folder, "", &tiles), HeightEncoding::Terrarium).open_heights().err(),
            Population::open(file(&folder, "population", &tiles)).err(),
        ] {
            let message = refusal.unwrap().to_string();
            assert!(message.contains(&format!("{format} does not keep exact")), "{message}");
        }
    }
}

#[test]
fn a_lossy_tile_among_exact_ones_is_skipped_with_a_warning() {
    let folder = Folder::new();
    for (format, bytes) in LOSSY {
        let tiles = [(HOME.ancestor(13), ground(|_, _| 7.0)), (HOME, bytes.to_vec())];
        let mut heights = Heights::open(file(&folder, "terrarium", &tiles)).unwrap();
        assert_near(heights.at(HOME.point([0.5; 2])).unwrap(), 7.0);
        assert!(heights.archive().take_warnings()[0].contains(format));
    }
}

#[test]
fn heights_in_lossless_webp_are_read() {
    let mut tile = Vec::new();
    let encoder = image_webp::WebPEncoder::new(&mut tile);
    encoder.encode(&Heights::pixel(260.5), 1, 1, image_webp::ColorType::Rgb8).unwrap();
    let folder = Folder::new();
    let mut heights = Heights::open(file(&folder, "terrarium", &[(HOME, tile)])).unwrap();
    assert_near(heights.at(HOME.point([0.5; 2])).unwrap(), 260.5);
}

#[test]
fn a_damaged_tile_warns_once_and_its_ancestor_answers() {
    let folder = Folder::new();
    let tiles = [(HOME.ancestor(13), ground(|_, _| 7.0)), (HOME, b"\x89PNG, but no more".to_vec())];
    let mut heights = Heights::open(file(&folder, "terrarium", &tiles)).unwrap();
    assert_near(heights.at(HOME.point([0.5; 2])).unwrap(), 7.0);
    assert_eq!(heights.archive().take_warnings().len(), 1);
}

#[test]
fn people_are_counted_in_tiles_of_any_zoom() {
    let village = |density| {
        picture(move |x, y| Population::pixel(if (x, y) == (1, 0) { density } else { 0.0 }, 0.0))
    };
    let coarse = picture(|x, y| Population::pixel(if x + y == 0 { 400.0 } else { 0.0 }, 0.0));
    let folder = Folder::new();
    let path = file(&folder, "population", &[(HOME.ancestor(13), coarse), (HOME, village(1600.0))]);
    let mut population = Population::open(path).unwrap();
    let everyone = 100.0 * HOME_KM2;
    for z in [0, 9, 13, 14, 15, 16] {
        assert_near(population.people(TileId::at(HOME.point([0.3, 0.1]), z)), everyone);
    }
    assert_near(population.people(TileId::at(HOME.point([0.3, 0.1]), 18)), everyone / 16.0);
    assert_eq!(population.people(TileId::at(HOME.point([0.1, 0.1]), 16)), 0.0);
    assert_eq!(population.people(TileId { z: 16, x: 5, y: 5 }), 0.0);
}

#[test]
fn the_heat_map_is_clear_where_nobody_lives_and_shows_a_small_place_by_its_peak() {
    let densities = [(0.0, 0.0), (2.0, 0.0), (2.0, 4900.0), (4900.0, 0.0)];
    let tile = picture(|x, _| Population::pixel(densities[x as usize].0, densities[x as usize].1));
    let folder = Folder::new();
    let population = Population::open(file(&folder, "population", &[(HOME, tile)])).unwrap();
    let view = View { center: HOME.point([0.5; 2]), zoom: 14.0, size: [100.0; 2] };
    let scene = population.heat_map(Basemap::CACHE_BYTES, || {}).complete_scene(view);
    let pixels = scene.tiles[0].mesh.image.as_ref().unwrap().rgba.as_chunks::<4>().0;
    assert_eq!(pixels[0][3], 0);
    assert!(0 < pixels[1][3] && pixels[1][3] < pixels[2][3] && pixels[2][3] < 255);
    assert_eq!(pixels[2], pixels[3]);
}

#[test]
fn a_file_of_the_wrong_kind_is_refused_by_name() {
    let folder = Folder::new();
    let map = folder.write("map.pmtiles", archived(vector(), &[(HOME, sea())]));
    let photo = file(&folder, "", &[(HOME, picture(|x, _| [60 * x as u8, 200, 90, 255]))]);
    let heights = file(&folder, "terrarium", &[(HOME, ground(|_, _| 5.0))]);
    let people = file(&folder, "population", &[(HOME, picture(|_, _| [0, 1, 0, 255]))]);
    let begins = |message: String, path: &PathBuf, words: String| {
        assert!(message.starts_with(&format!("{}: it holds {words}", path.display())), "{message}");
    };
    let neither = [(&map, "a vector map"), (&photo, "ordinary pictures")];
    for (path, what) in neither.into_iter().chain([(&heights, "heights")]) {
        let message = Population::open(path).err().unwrap().to_string();
        begins(message, path, format!("{what}, not population"));
    }
    for (path, what) in neither.into_iter().chain([(&people, "population")]) {
        let message = Heights::open(path).err().unwrap().to_string();
        begins(message, path, format!("{what}, not heights"));
    }
}

#[test]
fn population_of_the_whole_world_needs_coarse_zooms() {
    let folder = Folder::new();
    let bytes = archived(raster("population"), &[(HOME, picture(|_, _| [0, 1, 0, 255]))]);
    let refusal = Population::open(folder.write("fine.pmtiles", bytes)).err().unwrap();
    assert!(refusal.to_string().contains("add coarser zooms"), "{refusal}");
}
