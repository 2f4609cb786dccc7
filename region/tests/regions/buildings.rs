//! Where buildings stand.

use std::collections::BTreeMap;

use basemap::{Archive, Colliders, Mercator, Obstacle, Style, Theme, TileId};

use crate::reading::{self, Point, areas, bounds, edges, encloses, finest_tiles, lines};
use crate::seeds::regions;

/// Roads, bridges too, as wide as the built-in style draws them; all water; and buildings.
fn everything() -> Style {
    let road = |class: &str, half_width| {
        let condition = format!("and class = {class}\nand not brunnel = tunnel");
        lines("road", "transportation", &condition, half_width)
    };
    let blocks = [
        road("motorway, trunk", 6.0),
        road("primary", 5.5),
        road("secondary", 4.5),
        road("tertiary", 4.0),
        road("minor", 3.0),
        road("service", 1.5),
        lines("water", "waterway", "and not brunnel = tunnel", 4.0),
        areas("water", "water", "and not brunnel = tunnel"),
        areas("building", "building", ""),
    ];
    Style::parse(&blocks.concat()).unwrap()
}

/// The squares of about 100 m that some bounds meet.
fn squares([least, most]: [Point; 2]) -> impl Iterator<Item = (u32, u32)> {
    let span = move |axis: usize| (least[axis] * 3e5) as u32..=(most[axis] * 3e5) as u32;
    span(0).flat_map(move |x| span(1).map(move |y| (x, y)))
}

/// Fails if a building touches a road or water, or runs into another. Returns how many there are.
pub(crate) fn check_buildings(map: &Archive, tile: TileId) -> usize {
    let shapes = reading::shapes(map, tile, &everything());
    let (buildings, others): (Vec<_>, Vec<_>) =
        shapes.iter().partition(|shape| &*shape.kind == "building");
    let mut near = BTreeMap::<_, Vec<(&Obstacle, [Point; 2])>>::new();
    for other in others.iter().filter(|_| !buildings.is_empty()) {
        for edge in edges(other) {
            for square in squares(bounds(&edge, other.half_width)) {
                near.entry(square).or_default().push((other, edge));
            }
        }
    }
    // Corners are rounded to the tile's grid, so walls that are shared may be this far out.
    let rounding = 1.5 * tile.side() / 4096.0;
    let mut neighbours = BTreeMap::<_, Vec<&Obstacle>>::new();
    let runs_into = |one: &Obstacle, other: &Obstacle| {
        edges(one).flat_map(|[a, b]| [a, reading::between(a, b, 0.5)]).any(|at| {
            encloses(other, at)
                && edges(other).all(|wall| reading::distance_to_edge(wall, at) > rounding)
        })
    };
    for building in &buildings {
        let [x, y] = building.lines[0][0];
        let place = Mercator { x, y }.degrees();
        assert!(!others.iter().any(|other| encloses(other, [x, y])), "in water at {place:?}");
        let own = bounds(&building.lines[0], 0.0);
        for square in squares(own) {
            for (other, edge) in near.get(&square).into_iter().flatten() {
                let clear =
                    edges(building).all(|wall| reading::gap(wall, *edge) > other.half_width);
                assert!(clear && !encloses(building, edge[0]), "on {} at {place:?}", other.kind);
            }
            let earlier = neighbours.entry(square).or_default();
            for other in
                earlier.iter().filter(|other| reading::distance(other.lines[0][0], [x, y]) < 2e-6)
            {
                assert!(
                    !runs_into(building, other) && !runs_into(other, building),
                    "fused at {place:?}"
                );
            }
            earlier.push(building);
        }
    }
    buildings.len()
}

#[test]
fn no_building_overlaps_a_road_water_or_another() {
    for made in regions() {
        let map = made.map();
        eprintln!("seed {}", made.seed);
        let seen: usize = finest_tiles(&map).iter().map(|tile| check_buildings(&map, *tile)).sum();
        // Those near an edge are in two tiles.
        let repeats = seen as f64 / made.region.buildings as f64;
        assert!(seen > 10_000 && (1.0..1.15).contains(&repeats), "seed {}: {seen}", made.seed);
    }
}

#[test]
fn the_city_centre_has_terraces_and_villages_have_detached_houses() {
    let style = Style::parse(&areas("building", "building", "")).unwrap();
    for made in regions() {
        let map = made.map();
        let attached_share = |tiles: &[TileId], wanted: &dyn Fn(Mercator) -> bool| {
            let mut corners = BTreeMap::<_, u32>::new();
            // A building near an edge is in two tiles, and is counted in one.
            let own = |tile: &TileId| {
                let mut all = reading::shapes(&map, *tile, &style);
                all.retain(|one| {
                    let [x, y] = bounds(&one.lines[0], 0.0)[0];
                    TileId::at(Mercator { x, y }, tile.z) == *tile
                });
                all
            };
            let mut all: Vec<_> = tiles.iter().flat_map(own).collect();
            all.retain(|one| wanted(Mercator { x: one.lines[0][0][0], y: one.lines[0][0][1] }));

            for [corner, _] in all.iter().flat_map(edges) {
                *corners.entry(corner.map(f64::to_bits)).or_default() += 1;
            }
            let is_attached =
                |one: &&Obstacle| edges(one).any(|[at, _]| corners[&at.map(f64::to_bits)] > 1);
            assert!(all.len() > 100);
            all.iter().filter(is_attached).count() as f64 / all.len() as f64
        };
        let towns = &made.region.towns;
        let radii = |at: Mercator, town: &region::Town| {
            reading::distance([at.x, at.y], [town.centre.x, town.centre.y]) * at.metres_per_unit()
                / town.radius
        };
        let centre =
            attached_share(&[TileId::at(towns[0].centre, 14)], &|at| radii(at, &towns[0]) < 0.25);
        let mut far = finest_tiles(&map);
        far.retain(|tile| towns.iter().all(|town| radii(tile.point([0.5; 2]), town) > 3.0));
        let country = attached_share(&far, &|_| true);
        assert!(centre > 0.8 && country < 0.1, "seed {}: {centre} and {country}", made.seed);
    }
}

#[test]
fn track_through_the_city_and_out_to_sea_meets_roads_buildings_and_water() {
    let made = &regions()[1];
    let style = Style::for_archive(&made.map(), Theme::Light);
    let centre = made.region.towns[0].centre;
    let path = [centre, Mercator { x: centre.x + 0.002, ..centre }];
    let crossings = Colliders::new(made.map(), style).crossings(&path, 0).unwrap();
    for kind in ["road", "building", "water"] {
        assert!(crossings.iter().any(|crossing| &*crossing.kind == kind), "no {kind}");
    }
}
