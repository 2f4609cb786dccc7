//! Rivers, coast and slopes.

use std::collections::BTreeSet;

use basemap::{Heights, Mercator, Style, TileId};
use region::HEIGHTS_FILE;

use crate::reading::{self, areas, between, distance, edges, encloses, finest_tiles, lines};
use crate::seeds::{full_regions, regions};

#[test]
fn no_river_runs_uphill() {
    // Heights are written in sixteenths of a metre, and lines are rounded to 0.4 m on hillsides.
    const ROUNDING_METRES: f64 = 0.15;
    let style = Style::parse(&lines("river", "waterway", "", 1.0)).unwrap();
    for made in regions() {
        let (map, mut heights) =
            (made.map(), Heights::open(made.folder.join(HEIGHTS_FILE)).unwrap());
        let (mut length, mut fall) = (0.0, 0.0);
        for river in finest_tiles(&map).iter().flat_map(|tile| reading::shapes(&map, *tile, &style))
        {
            let mut lowest = f64::INFINITY;
            for [a, b] in edges(&river) {
                let metres = distance(a, b) * Mercator { x: a[0], y: a[1] }.metres_per_unit();
                let steps = (metres / 10.0).ceil();
                for [x, y] in (0..=steps as u32).map(|step| between(a, b, f64::from(step) / steps))
                {
                    let height = heights.at(Mercator { x, y }).unwrap();
                    let (rise, place) = (height - lowest, Mercator { x, y }.degrees());
                    assert!(rise < ROUNDING_METRES, "seed {}: {rise} m up at {place:?}", made.seed);
                    fall += if lowest.is_finite() { (-rise).max(0.0) } else { 0.0 };
                    lowest = lowest.min(height);
                }
                length += metres;
            }
        }
        assert!(length > 80_000.0 && fall > 500.0, "seed {}: {length} m fall {fall} m", made.seed);
    }
}

#[test]
fn every_river_ends_in_another_or_in_the_sea() {
    let style = [lines("river", "waterway", "", 1.0), areas("sea", "water", "and class = ocean")];
    let style = Style::parse(&style.concat()).unwrap();
    for made in regions() {
        let (map, mut mouths) = (made.map(), 0);
        for tile in finest_tiles(&map) {
            let shapes = reading::shapes(&map, tile, &style);
            for (nth, river) in shapes.iter().enumerate().filter(|(_, shape)| !shape.filled) {
                let end = *river.lines[0].last().unwrap();
                let place = Mercator { x: end[0], y: end[1] };
                if TileId::at(place, tile.z) != tile {
                    continue;
                }
                let touches =
                    |edge| reading::distance_to_edge(edge, end) * place.metres_per_unit() < 1.0;
                let joins = shapes
                    .iter()
                    .enumerate()
                    .any(|(other, shape)| other != nth && edges(shape).any(touches));
                let is_mouth = shapes.iter().any(|shape| encloses(shape, end));
                assert!(joins || is_mouth, "seed {}: dry at {:?}", made.seed, place.degrees());
                mouths += u32::from(is_mouth);
            }
        }
        assert!(mouths > 5, "seed {}: {mouths}", made.seed);
    }
}

#[test]
fn the_towns_are_joined_by_land_that_is_nowhere_steeper_than_a_railway() {
    for made in regions() {
        let mut heights = Heights::open(made.folder.join(HEIGHTS_FILE)).unwrap();
        let spot = |at| TileId::at(at, 19);
        let mut wanted: BTreeSet<_> =
            made.region.towns.iter().map(|town| spot(town.centre)).collect();
        let start = spot(made.region.towns[0].centre);
        let metres = start.side() * start.point([0.5; 2]).metres_per_unit();
        let (mut seen, mut waiting) = (BTreeSet::from([start]), BTreeSet::from([(0, start)]));
        while let Some((_, tile)) = waiting.pop_first() {
            wanted.remove(&tile);
            let Some(goal) = wanted.first() else { break };
            let [here, west, east, north, south] =
                [[0.5, 0.5], [-0.5, 0.5], [1.5, 0.5], [0.5, -0.5], [0.5, 1.5]]
                    .map(|at| (spot(tile.point(at)), heights.at(tile.point(at)).unwrap()));
            if here.1 + west.1 + east.1 > 0.0
                && (east.1 - west.1).hypot(south.1 - north.1) / (2.0 * metres) <= 0.035
            {
                let fresh = [west.0, east.0, north.0, south.0]
                    .into_iter()
                    .filter(|near| seen.insert(*near));
                waiting.extend(
                    fresh.map(|near| (near.x.abs_diff(goal.x) + near.y.abs_diff(goal.y), near)),
                );
            }
        }
        assert!(wanted.is_empty(), "seed {}: {wanted:?} are cut off", made.seed);
    }
}

#[test]
fn the_island_is_over_40_km_each_way_with_hills_and_open_sea_all_round() {
    for made in full_regions() {
        let mut heights = Heights::open(made.folder.join(HEIGHTS_FILE)).unwrap();
        let home = TileId::at(made.region.towns[0].centre, 9);
        let (mut land, mut highest) = (Vec::new(), 0.0_f64);
        for nth in 0..200 * 200_u16 {
            let at = [nth % 200, nth / 200].map(|step| f32::from(step) / 199.0);
            let height = heights.at(home.point(at)).unwrap();
            highest = highest.max(height);
            land.extend((height > 0.0).then_some(at.map(f64::from)));
        }
        let [least, most] = reading::bounds(&land, 0.0);
        let kilometres = home.side() * home.point([0.5; 2]).metres_per_unit() / 1000.0;
        for axis in 0..2 {
            assert!(least[axis] > 0.0 && most[axis] < 1.0, "seed {}", made.seed);
            assert!((most[axis] - least[axis]) * kilometres > 40.0, "seed {}", made.seed);
        }
        assert!(highest > 250.0, "seed {}: {highest}", made.seed);
        assert_eq!(heights.at(Mercator::from_degrees(40.0, -35.0)), Some(0.0));
    }
}
