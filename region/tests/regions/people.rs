//! Towns and the population layer.

use std::collections::BTreeSet;

use basemap::{Archive, Basemap, Mercator, Population, Style, Theme, TileId, View};
use region::{HEIGHTS_FILE, POPULATION_FILE};

use crate::seeds::{full_regions, regions};

#[test]
fn a_region_has_a_city_and_nine_towns_that_are_named_on_its_map() {
    for made in full_regions() {
        let towns = &made.region.towns;
        assert_eq!(towns.iter().map(|town| &town.name).collect::<BTreeSet<_>>().len(), 10);
        assert!(towns[0].population > 2 * towns[1].population);
        assert!((250_000..400_000).contains(&made.region.population), "seed {}", made.seed);
        let style = Style::for_archive(&made.map(), Theme::Light);
        let mut map = Basemap::new(made.map(), style, Basemap::CACHE_BYTES, || {});
        let center = made.map().start().0;
        let scene = map.complete_scene(View { center, zoom: 9.0, size: [600.0; 2] });
        let labels: Vec<_> = scene.tiles.iter().flat_map(|tile| &tile.mesh.labels).collect();
        assert!(towns.iter().all(|town| labels.iter().any(|label| *label.text == *town.name)));
        assert_eq!(map.take_warnings(), Vec::<String>::new());
    }
}

#[test]
fn every_zoom_holds_everybody_and_they_live_in_the_towns() {
    for made in regions() {
        let mut population = Population::open(made.folder.join(POPULATION_FILE)).unwrap();
        let tiles = population.archive().tiles(100).unwrap();
        for z in 0..=11 {
            let people: f64 =
                tiles.iter().filter(|tile| tile.z == z).map(|tile| population.people(*tile)).sum();
            let share = people / made.region.population as f64;
            assert!((share - 1.0).abs() < 0.02, "seed {}, zoom {z}: {share}", made.seed);
        }
        for town in &made.region.towns {
            let middle = TileId::at(town.centre, 16);
            let reach = (town.radius / 430.0).ceil() as u32;
            let span = |middle: u32| middle - reach..=middle + reach;
            let around =
                span(middle.x).flat_map(|x| span(middle.y).map(move |y| TileId { z: 16, x, y }));
            let share = around.map(|tile| population.people(tile)).sum::<f64>()
                / f64::from(town.population);
            assert!((0.6..1.2).contains(&share), "seed {}, {}: {share}", made.seed, town.name);
        }
    }
}

#[test]
fn joined_from_afar_every_hamlet_is_as_bright_on_the_heat_map_as_from_near() {
    let made = &regions()[1];
    let population = Population::open(made.folder.join(POPULATION_FILE)).unwrap();
    let mut heat = population.heat_map(Basemap::CACHE_BYTES, || {});
    let mut opacities = |tile: TileId| {
        let view =
            View { center: tile.point([0.5; 2]), zoom: f64::from(tile.z) - 1.0, size: [8.0; 2] };
        let scene = heat.complete_scene(view);
        assert_eq!(scene.tiles[0].tile, tile);
        let pixels = scene.tiles[0].mesh.image.as_ref().unwrap().rgba.as_chunks::<4>().0;
        pixels.iter().map(|pixel| pixel[3]).collect::<Vec<_>>()
    };
    let fine = TileId::at(made.region.towns[1].centre, 11);
    let near = opacities(fine);
    assert!(near.iter().filter(|opacity| **opacity > 0).count() > 100);
    for z in [3, 6, 9] {
        let far = opacities(fine.ancestor(z));
        for (nth, opacity) in near.iter().enumerate() {
            let at: Mercator =
                fine.point([nth % 256, nth / 256].map(|pixel| (pixel as f32 + 0.5) / 256.0));
            let pixel = TileId::at(at, z + 8);
            assert!(
                far[(pixel.y % 256 * 256 + pixel.x % 256) as usize] + 2 >= *opacity,
                "zoom {z}"
            );
        }
    }
}

#[test]
fn open_sea_and_empty_land_cost_almost_nothing() {
    let made = &regions()[0];
    let map = made.map();
    let tiles = map.tiles(2000).unwrap();
    let contents: Vec<_> = tiles.iter().map(|tile| map.bytes(*tile).unwrap().unwrap()).collect();
    let sea = contents.iter().min_by_key(|bytes| bytes.len()).unwrap();
    assert!(sea.len() < 100 && contents.iter().filter(|bytes| *bytes == sea).count() > 100);
    // Equal tiles are stored once, so the file is the distinct ones, a header and a directory.
    let distinct: usize =
        contents.iter().collect::<BTreeSet<_>>().iter().map(|bytes| bytes.len()).sum();
    let file = made.folder.join(region::MAP_FILE).metadata().unwrap().len() as usize;
    assert!(file - distinct < 20_000, "{file} and {distinct}");

    // A tile of 65,536 pixels that is nearly all sea.
    for name in [HEIGHTS_FILE, POPULATION_FILE] {
        let layer = Archive::open(made.folder.join(name)).unwrap();
        assert!(layer.bytes(TileId { z: 0, x: 0, y: 0 }).unwrap().unwrap().len() < 3000, "{name}");
    }
}
