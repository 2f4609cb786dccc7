//! Where people settle: on flat ground, by rivers and harbours, and not too near each other.

use super::names::{self, Names};
use super::{Place, Rank};
use crate::chance::Seed;
use crate::land::Land;
use crate::plane::{Grid, Point, ramp};

/// The people of the city, for each 1,000 km² of the region with its sea.
const CITY_PEOPLE: f64 = 46_000.0;
/// The largest town beside the city. The rest follow the rank-size rule.
const SECOND_SHARE: f64 = 0.27;
const RAILWAY_SLOPE: f64 = 0.03;

/// How well each cell suits a town, or zero where none can stand.
fn appeal(land: &Land, seed: Seed) -> Grid<f64> {
    let heights = &land.heights;
    let dry = |cell: usize| heights[cell] > 0.0;
    let flat =
        heights.like(|cell| if dry(cell) { ramp(0.05, 0.015, land.steepness[cell]) } else { 0.0 });
    let (room, footing) = (flat.blurred(28), flat.blurred(5));
    let sea = heights.like(|cell| if dry(cell) { 0.0 } else { 1.0 }).blurred(16);
    let mut water = heights.like(|_| 0.0);
    for river in &land.rivers {
        for (at, half_width) in river.line.iter().zip(&river.half_widths) {
            water[heights.cell_at(*at)] = *half_width;
        }
    }
    let water = water.blurred(7);
    Grid::new(heights.across / 4, heights.side(), |at| {
        if footing.at(at) < 0.35 || land.by_sea(at, 260.0) || land.river_near(at, 110.0) > 0.0 {
            return 0.0;
        }
        let harbour = ramp(0.0, 0.08, sea.at(at));
        let favour = 0.6 + 0.7 * water.at(at).max(0.0).sqrt() + 0.5 * harbour;
        let low = 0.25 + 0.75 * ramp(170.0, 50.0, heights.at(at));
        room.at(at) * footing.at(at) * favour * low * (1.0 + 0.3 * seed.noise(at, 2500.0))
    })
}

/// The largest stretch of land over which a railway can go any way it likes.
fn lowland(land: &Land) -> Grid<bool> {
    let heights = &land.heights;
    let gentle = heights.like(|cell| heights[cell] > 0.0 && land.steepness[cell] < RAILWAY_SLOPE);
    let mut lowland = heights.like(|_| false);
    for cell in gentle.patches().into_iter().max_by_key(Vec::len).into_iter().flatten() {
        lowland[cell] = true;
    }
    lowland
}

fn endings(land: &Land, at: Point) -> &'static str {
    match (land.by_sea(at, 900.0), land.river_near(at, 500.0) > 4.0) {
        (true, true) => names::AT_MOUTH,
        (true, false) => names::BY_SEA,
        (false, true) => names::BY_RIVER,
        (false, false) => names::INLAND,
    }
}

/// Every place, from the largest down. There are `towns`, counting the city.
pub(super) fn choose(land: &Land, towns: usize, seed: Seed, names: &mut Names) -> Vec<Place> {
    let appeal = appeal(land, seed);
    let mut sites: Vec<_> = appeal.cells().filter(|cell| appeal[*cell] > 0.0).collect();
    sites.sort_by(|a, b| appeal[*b].total_cmp(&appeal[*a]));
    let mut sites: Vec<_> = sites.into_iter().map(|cell| appeal.middle(cell)).collect();

    let side = land.heights.side();
    let mut dice = seed.dice();
    let city = CITY_PEOPLE * side * side / 1e9 * dice.between(0.92, 1.12);
    let mut places: Vec<Place> = Vec::new();
    let is_free = |places: &[Place], at: Point, gap: f64| {
        places.iter().all(|place| place.centre.distance(at) > place.radius() * 1.2 + gap)
    };
    let lowland = lowland(land);
    let mut gap = 7000.0;
    while places.len() < towns && gap > 500.0 {
        let suits = |at: &&Point| lowland[lowland.cell_at(**at)] && is_free(&places, **at, gap);
        let Some(&centre) = sites.iter().find(suits) else {
            gap *= 0.85;
            continue;
        };
        let (rank, people) = match places.len() {
            0 => (Rank::City, city),
            nth => (Rank::Town, city * SECOND_SHARE * libm::pow(nth as f64, -0.75)),
        };
        let people = (people * dice.between(0.92, 1.08)) as u32;
        let telling = rank == Rank::City || dice.chance(0.5);
        let endings = if telling { endings(land, centre) } else { names::INLAND };
        places.push(Place { name: names.place(endings), rank, centre, people });
    }
    for &centre in &sites {
        if is_free(&places, centre, 2300.0 + 2600.0 * seed.of("gaps").noise(centre, 6000.0).abs()) {
            let size = dice.between(0.0, 1.0);
            let people = (130.0 + 1000.0 * size * size * appeal.at(centre).min(1.0)) as u32;
            let endings = if dice.chance(0.4) { endings(land, centre) } else { names::INLAND };
            places.push(Place { name: names.place(endings), rank: Rank::Village, centre, people });
        }
    }
    // A farm needs only room.
    sites.sort_by_key(|at| seed.of("farms").nth(appeal.cell_at(*at)).0);
    for &centre in sites.iter().take(sites.len() / 40) {
        if is_free(&places, centre, 950.0) {
            let people = dice.between(8.0, 24.0) as u32;
            places.push(Place {
                name: names.place(names::INLAND),
                rank: Rank::Hamlet,
                centre,
                people,
            });
        }
    }
    places.sort_by_key(|place| (place.rank, std::cmp::Reverse(place.people)));
    places
}
