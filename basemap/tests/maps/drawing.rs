//! What each view shows.

use std::sync::mpsc;
use std::time::Duration;

use basemap::{Basemap, Mercator, Style, TileId, View};
use pmtiles::{PmTilesWriter, TileType};

use crate::looking::*;
use crate::making::*;

const CASED_ROAD: &str = "
    [StyleLine]
    source_layer = roads
    pass1_half_stroke_phys_mm = 20000
    pass1_half_stroke_px_dec = 30
    pass1_color = red
    pass2_half_stroke_phys_mm = 20000
    pass2_color = blue
";

#[test]
fn a_lake_keeps_its_island_in_either_format_at_any_extent() {
    for (kind, encode) in [(TileType::Mvt, mvt as fn(_) -> _), (TileType::Mlt, mlt)] {
        for extent in [100, 4096, 65_536] {
            let lake =
                area_with_hole([extent / 10, extent * 9 / 10], [extent * 2 / 5, extent * 3 / 5]);
            let tile = encode(vec![layer_of_extent("water", extent as u32, &[(lake, "")])]);
            let folder = Folder::new();
            let archive = folder.archive(PmTilesWriter::new(kind), &[(HOME, tile)]);
            let scene = drawn(archive, BLUE_WATER).complete_scene(view(HOME, 14.0));
            let across = [48.0, 54.0, 256.0, 458.0, 464.0].map(|x| color_at(&scene, [x, 250.0]));
            assert_eq!(across, [None, Some(BLUE), None, Some(BLUE), None], "{kind:?} {extent}");
        }
    }
}

#[test]
fn one_mesh_gives_a_road_its_metres_and_its_pixels_at_every_zoom() {
    let folder = Folder::new();
    let mut map =
        folder.map(vec![layer("roads", &[(line(&[(0, 256), (512, 256)]), "")])], CASED_ROAD);
    let first = map.complete_scene(view(HOME, 14.0)).tiles[0].mesh.id;
    for zoom in [14.0, 14.7, 16.25, 19.0] {
        let scene = map.scene(view(HOME, zoom));
        assert!(scene.complete && scene.tiles.len() == 1 && scene.tiles[0].mesh.id == first);
        let edge = 256.0 + (20.0 / 4.777_314 * f64::exp2(zoom - 14.0)) as f32;
        let outwards = [-0.1, 0.1, 2.9, 3.1].map(|by| color_at(&scene, [250.0, edge + by]));
        assert_eq!(outwards, [Some(BLUE), Some(RED), Some(RED), None], "zoom {zoom}");
    }
}

#[test]
fn a_stroke_covers_what_lies_within_its_width_at_any_bend() {
    let style = "[StyleLine]\nsource_layer=roads\npass1_color=red\npass1_half_stroke_px_dec=200";
    for end in [(450, 256), (450, 300), (256, 450), (100, 290), (300, 60), (60, 256)] {
        let folder = Folder::new();
        let road = line(&[(60, 256), (256, 256), end]);
        let scene =
            folder.map(vec![layer("roads", &[(road, "")])], style).complete_scene(view(HOME, 14.0));
        for (x, y) in [(60, 256), (256, 256), end] {
            for (sine, cosine) in (0..40).map(|step| (step as f32 / 6.0 + 0.01).sin_cos()) {
                let pixel = [x as f32 + 18.5 * cosine, y as f32 + 18.5 * sine];
                assert_eq!(color_at(&scene, pixel), Some(RED), "{pixel:?} on the way to {end:?}");
            }
        }
        assert_eq!(color_at(&scene, [38.5, 256.0]), None);
    }
}

#[test]
fn casings_lie_under_the_surface_of_every_road() {
    let roads = [(line(&[(0, 256), (512, 256)]), ""), (line(&[(256, 0), (256, 512)]), "")];
    let folder = Folder::new();
    let scene =
        folder.map(vec![layer("roads", &roads)], CASED_ROAD).complete_scene(view(HOME, 14.0));
    assert_eq!(color_at(&scene, [262.0, 256.5]), Some(BLUE));
    assert_eq!(color_at(&scene, [256.5, 262.0]), Some(BLUE));
    assert_eq!(color_at(&scene, [262.0, 262.0]), Some(RED));
}

#[test]
fn a_missing_tile_is_drawn_from_its_nearest_ancestor_and_no_pixel_twice() {
    let land = || mvt(vec![layer("land", &[(area((0, 0), (512, 512)), "")])]);
    let folder = Folder::new();
    let tiles = [(HOME.ancestor(2), land()), (HOME.ancestor(7), sea()), (HOME, land())];
    let style = format!("{BLUE_WATER}[StyleMesh]\nsource_layer = land\ncolor = red");
    let mut map = drawn(folder.archive(vector(), &tiles), &style);
    let center = HOME.point([1.0, 1.0]);
    let scene = map.complete_scene(View { center, zoom: 14.3, size: [1000.0, 700.0] });
    assert_eq!(color_at(&scene, [499.0, 349.0]), Some(RED));
    for pixel in [[501.0, 349.0], [499.0, 351.0], [999.0, 699.0]] {
        assert_eq!(color_at(&scene, pixel), Some(BLUE));
    }
    let areas = scene
        .tiles
        .iter()
        .map(|t| (t.clip.max[0] - t.clip.min[0]) * (t.clip.max[1] - t.clip.min[1]));
    assert_eq!(areas.sum::<f32>(), 1000.0 * 700.0);
}

#[test]
fn a_shore_holds_still_at_zoom_22_whatever_tile_it_comes_from() {
    for source in [0, 5, 13, 14].map(|z| HOME.ancestor(z)) {
        let folder = Folder::new();
        let tile = mvt(vec![layer_of_extent("water", 4096, &[(area((0, 0), (3001, 4096)), "")])]);
        let mut map = drawn(folder.archive(vector(), &[(source, tile)]), BLUE_WATER);
        let shore = source.point([3001.0 / 4096.0, 0.37]);
        for step in 0..20 {
            let mut view = View { center: shore, zoom: 22.0, size: [512.0; 2] };
            view.center.x += f64::from(step) * 0.37 / view.world_pixels();
            let (scene, x) = (map.complete_scene(view), 256.0 - step as f32 * 0.37);
            let sides = [x - 0.05, x + 0.05].map(|x| color_at(&scene, [x, 99.0]));
            assert_eq!(sides, [Some(BLUE), None], "from {source} at step {step}");
        }
    }
}

#[test]
fn the_world_repeats_to_the_east_and_west_only() {
    let folder = Folder::new();
    let mut map = drawn(folder.archive(vector(), &[(HOME.ancestor(0), sea())]), BLUE_WATER);
    let center = Mercator { x: 0.0, y: 0.5 };
    let scene = map.complete_scene(View { center, zoom: 0.0, size: [2000.0, 800.0] });
    let colors = [[5.0, 400.0], [1995.0, 400.0], [900.0, 100.0]].map(|at| color_at(&scene, at));
    assert_eq!(colors, [Some(BLUE), Some(BLUE), None]);
    assert!(map.complete_scene(View { center, zoom: f64::NAN, size: [9.0; 2] }).tiles.is_empty());
}

#[test]
fn an_archive_of_one_zoom_still_shows_from_further_out() {
    let folder = Folder::new();
    let ((north, west), (south, east)) =
        (HOME.point([0.0; 2]).degrees(), HOME.point([1.0; 2]).degrees());
    let writer = vector().min_zoom(14).bounds(west, south, east, north);
    let scene =
        drawn(folder.archive(writer, &[(HOME, sea())]), BLUE_WATER).complete_scene(view(HOME, 9.0));
    assert_eq!([263.0, 265.0].map(|x| color_at(&scene, [x, 255.0])), [Some(BLUE), None]);
}

#[test]
fn what_is_at_hand_stands_in_until_the_window_is_woken() {
    let folder = Folder::new();
    let parent = HOME.ancestor(13);
    let archive = folder.archive(vector(), &[(parent, sea()), (HOME, sea())]);
    let (wake, woken) = mpsc::channel();
    let style = Style::parse(BLUE_WATER).unwrap();
    let mut map =
        Basemap::new(archive, style, Basemap::CACHE_BYTES, move || wake.send(()).unwrap());
    let settle = |map: &mut Basemap, view| {
        woken.recv_timeout(Duration::from_secs(60)).expect("no wake-up came");
        map.scene(view)
    };
    assert!(map.scene(view(parent, 13.0)).tiles.is_empty());
    assert!(settle(&mut map, view(parent, 13.0)).complete);

    let zoomed = map.scene(view(HOME, 14.0));
    assert_eq!((zoomed.complete, zoomed.tiles.len(), zoomed.tiles[0].tile), (false, 1, parent));
    assert_eq!(settle(&mut map, view(HOME, 14.0)).tiles[0].tile, HOME);

    map.set_style(Style::parse(&BLUE_WATER.replace("blue", "red")).unwrap());
    assert_eq!(color_at(&map.scene(view(HOME, 14.0)), [9.0, 5.0]), Some(BLUE));
    assert_eq!(color_at(&settle(&mut map, view(HOME, 14.0)), [9.0, 5.0]), Some(RED));
    drop(map);
    assert_eq!(woken.iter().count(), 0, "it woke the window for nothing");
}

#[test]
fn a_long_pan_stays_within_the_cache() {
    const BUDGET: usize = 100_000;
    let tiles: Vec<_> = (0..60).map(|step| (TileId { x: HOME.x + step, ..HOME }, sea())).collect();
    let folder = Folder::new();
    let style = Style::parse(BLUE_WATER).unwrap();
    let mut map = Basemap::new(folder.archive(vector(), &tiles), style, BUDGET, || {});
    let mesh_of = |map: &mut Basemap, tile| map.complete_scene(view(tile, 14.0)).tiles[0].mesh.id;
    let ids: Vec<_> = tiles.iter().map(|(tile, _)| mesh_of(&mut map, *tile)).collect();
    assert!((BUDGET / 2..=BUDGET).contains(&map.cached_bytes()));
    assert_eq!(mesh_of(&mut map, tiles[58].0), ids[58]);
    assert_ne!(mesh_of(&mut map, tiles[0].0), ids[0]);
}
