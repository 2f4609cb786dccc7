//! What track would run into.

use basemap::{Colliders, Mercator, Style, TileId};

use crate::making::*;

const OBSTACLES: &str = "
    [StyleMesh]
    source_layer = water
    color = blue
    gameplay_collider = water

    [StyleLine]
    source_layer = roads
    and class = street
    pass1_half_stroke_phys_mm = 10000
    pass1_color = white
    gameplay_collider = road

    [StyleLine]
    source_layer = roads
    and class = viaduct
    pass1_half_stroke_px_dec = 10
    pass1_color = white
    gameplay_collider = viaduct
    gameplay_layer = 1

    [StyleLine]
    source_layer = roads
    pass1_half_stroke_px_dec = 10
    pass1_color = grey
";

/// A lake with an island, and east of it a street, a viaduct and a path, all running south.
fn town(folder: &Folder, more: &[(TileId, Vec<u8>)]) -> Colliders {
    let south = |x| line(&[(x, 0), (x, 512)]);
    let roads =
        [(south(300), "class=street"), (south(400), "class=viaduct"), (south(450), "class=path")];
    let lake = layer("water", &[(area_with_hole([50, 250], [100, 200]), "")]);
    let tiles = [more, &[(HOME, mvt(vec![layer("roads", &roads), lake]))]].concat();
    Colliders::new(folder.archive(vector(), &tiles), Style::parse(OBSTACLES).unwrap())
}

/// What a path meets, as each kind, its segment, and its distance east in pixels.
fn met(colliders: &mut Colliders, pixels: &[[f32; 2]], depth: i8) -> Vec<String> {
    let path: Vec<_> = pixels.iter().map(|pixel| HOME.point(pixel.map(|at| at / 512.0))).collect();
    let east =
        |at: Mercator| ((at.x - HOME.point([0.0; 2]).x) / HOME.side() * 512.0).round() as i32;
    let crossings = colliders.crossings(&path, depth).unwrap();
    crossings.iter().map(|c| format!("{} {} {}", c.kind, c.segment, east(c.at))).collect()
}

#[test]
fn track_meets_what_is_marked_at_its_own_depth_in_order() {
    let folder = Folder::new();
    let (mut town, path) = (town(&folder, &[]), [[10.0, 150.0], [240.0, 150.0], [500.0, 170.0]]);
    assert_eq!(met(&mut town, &path, 0), ["water 0 50", "road 1 300"]);
    assert_eq!(met(&mut town, &path, 1), ["viaduct 1 400"]);
    assert!(met(&mut town, &path, -1).is_empty());
}

#[test]
fn track_may_stand_on_an_island_or_beside_a_street_but_not_in_either() {
    let folder = Folder::new();
    let mut town = town(&folder, &[]);
    let mut southwards = |x| met(&mut town, &[[x, 120.0], [x, 180.0]], 0);
    assert!(southwards(150.0).is_empty());
    assert_eq!(southwards(70.0), ["water 0 70"]);
    // The street reaches 10 m, or 2.09 pixels, to each side.
    assert_eq!(southwards(302.0), ["road 0 302"]);
    assert!(southwards(302.2).is_empty());
}

#[test]
fn an_ancestor_counts_only_where_it_is_what_is_drawn() {
    let folder = Folder::new();
    let mut town = town(&folder, &[(HOME.ancestor(9), sea())]);
    assert_eq!(met(&mut town, &[[460.0, 9.0], [2000.0, 30.0]], 0), ["water 0 512"]);
}

#[test]
fn a_path_across_a_continent_is_refused() {
    let folder = Folder::new();
    let path = [Mercator { x: 0.1, y: 0.5 }, Mercator { x: 0.3, y: 0.5 }];
    assert!(town(&folder, &[]).crossings(&path, 0).unwrap_err().to_string().contains("1024"));
}
