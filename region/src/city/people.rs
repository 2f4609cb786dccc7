//! Who lives in a city, estimated from its buildings and land use. `docs/players/city.md` states the
//! method.

use std::collections::BTreeMap;
use std::convert::Infallible;
use std::ops::Range;

use basemap::TileId;

use super::survey::Survey;
use super::tags::{Building, Ground, Purpose};
use crate::output::raster::{self, Layer, PIXELS, ZOOM};
use crate::output::{Frame, side};
use crate::plane::{Bounds, Grid, Point, Ring, lines, point, shapes};

/// With walls, stairs and cellars.
const FLOOR_M2_EACH: f64 = 50.0;
/// Larger houses hold no more people.
const MOST_IN_A_HOUSE: f64 = 6.0;
/// A larger "house" is a terrace that is drawn as one.
const HOUSE_M2: f64 = 250.0;
/// A smaller building of no stated kind is a shed.
const SHED_M2: f64 = 40.0;
/// A larger one is a hall, unless it is known to be tall or to stand among homes.
const HALL_M2: f64 = 2000.0;
/// On land for homes where no building is mapped.
const PEOPLE_PER_KM2: f64 = 4000.0;
/// Land that is this near to a building is taken to have its buildings mapped.
const MAPPED_METRES: f64 = 100.0;
/// How far homes reach from a residential street.
const PLOT_METRES: f64 = 40.0;
const CELL_METRES: f64 = 20.0;
/// The side of the squares in which buildings take their storeys from others.
const QUARTER_METRES: f64 = 500.0;

/// The runs of cells whose middles are in an area.
fn cells_in(land: &Grid<Ground>, rings: &[Ring]) -> Vec<Range<usize>> {
    let first_from = |metres: f64| ((metres / CELL_METRES - 0.5).ceil() as usize).min(land.across);
    let mut crossings = Vec::new();
    for (a, b) in rings.iter().flat_map(|ring| shapes::edges(ring)) {
        for row in first_from(a.y.min(b.y))..first_from(a.y.max(b.y)) {
            let along = ((row as f64 + 0.5) * CELL_METRES - a.y) / (b.y - a.y);
            crossings.push(row * land.across + first_from(a.towards(b, along).x));
        }
    }
    crossings.sort_unstable();
    crossings.as_chunks().0.iter().map(|&[from, to]| from..to).collect()
}

fn land_use(survey: &Survey) -> Grid<Ground> {
    let across = (survey.bounds.max.x.max(survey.bounds.max.y) / CELL_METRES) as usize + 1;
    let mut land =
        Grid { across, cell: CELL_METRES, values: vec![Ground::Unmapped; across * across] };
    for area in survey.areas.iter().filter(|area| area.what.ground != Ground::Unmapped) {
        for cells in cells_in(&land, &area.geometry) {
            land.values[cells].fill(area.what.ground);
        }
    }
    land
}

fn middle(rings: &[Ring]) -> Point {
    let Bounds { min, max } = Bounds::around(rings.iter().flatten());
    min.towards(max, 0.5)
}

/// The storeys of each building: its own, or the median of those of its size nearby, or else what is
/// usual for its kind.
pub(super) fn storeys(buildings: &[(Building, Vec<Ring>)]) -> Vec<f64> {
    let peers = |rings: &[Ring]| {
        let Point { x, y } = middle(rings) * (1.0 / QUARTER_METRES);
        let size = [SHED_M2, HOUSE_M2].partition_point(|&m2| m2 < shapes::area(rings));
        (x as u32, y as u32, size)
    };
    let mut known = BTreeMap::<_, Vec<f64>>::new();
    for (building, rings) in buildings {
        building.storeys.into_iter().for_each(|it| known.entry(peers(rings)).or_default().push(it));
    }
    known.retain(|_, storeys| storeys.len() >= 3);
    known.values_mut().for_each(|storeys| storeys.sort_by(f64::total_cmp));
    let storeys = |(building, rings): &(Building, Vec<Ring>)| {
        let nearby = || known.get(&peers(rings)).map(|all| all[(all.len() - 1) / 2]);
        building.storeys.unwrap_or_else(|| match building.purpose {
            Purpose::House => 1.5,
            Purpose::Flats => nearby().unwrap_or(4.0),
            _ if shapes::area(rings) <= SHED_M2 => 1.0,
            _ => nearby().unwrap_or(if shapes::area(rings) > HOUSE_M2 { 2.0 } else { 1.5 }),
        })
    };
    buildings.iter().map(storeys).collect()
}

fn residents(purpose: Purpose, footprint: f64, storeys: f64, ground: Ground) -> f64 {
    let if_all_homes = footprint * storeys / FLOOR_M2_EACH;
    let share = match (purpose, ground) {
        (Purpose::House, _) if footprint <= HOUSE_M2 => return if_all_homes.min(MOST_IN_A_HOUSE),
        (Purpose::House | Purpose::Flats, _) => 1.0,
        (Purpose::Other, _) | (_, Ground::Uninhabited) => 0.0,
        _ if footprint <= SHED_M2 => 0.0,
        (_, Ground::Homes) => 0.8,
        _ if footprint > HALL_M2 && storeys < 3.0 => 0.0,
        (_, Ground::Business) => 0.1,
        (_, Ground::Unmapped | Ground::Open) => 0.5,
    };
    share * if_all_homes
}

/// The points that a building's people are shared among.
fn homes(land: &Grid<Ground>, rings: &[Ring]) -> Vec<Point> {
    let cells = cells_in(land, rings).into_iter().flatten();
    let homes: Vec<_> = cells.map(|cell| land.middle(cell)).collect();
    if homes.is_empty() { vec![middle(rings)] } else { homes }
}

/// Leaves as homes only the land whose people no mapped building stands for.
fn keep_unmapped_homes(land: &mut Grid<Ground>, survey: &Survey) {
    let streets = survey.routes.iter().filter(|it| it.what.subclass == "residential");
    for line in streets.flat_map(|street| &street.geometry) {
        for step in 0..=(lines::length(line) / CELL_METRES) as u32 {
            for cell in land.near(lines::along(line, f64::from(step) * CELL_METRES).0, PLOT_METRES)
            {
                if land[cell] == Ground::Unmapped {
                    land[cell] = Ground::Homes;
                }
            }
        }
    }
    for (_, rings) in &survey.buildings {
        let reach = MAPPED_METRES + shapes::area(rings).sqrt() / 2.0;
        land.near(middle(rings), reach).for_each(|cell| land[cell] = Ground::Open);
    }
}

/// The people in each pixel of the finest tiles.
struct Tally(Frame, BTreeMap<TileId, Vec<f64>>);

impl Tally {
    fn add(&mut self, at: Point, people: f64) {
        let at = self.0.on_earth(at);
        let tile = TileId::at(at, ZOOM);
        let pixel = |unit: f64| (unit / side(tile) * PIXELS as f64) as usize % PIXELS;
        let pixels = self.1.entry(tile).or_insert_with(|| vec![0.0; PIXELS * PIXELS]);
        pixels[pixel(at.y) * PIXELS + pixel(at.x)] += people;
    }
}

fn count(survey: &Survey, storeys: &[f64]) -> Tally {
    let (mut land, mut tally) = (land_use(survey), Tally(survey.frame, BTreeMap::new()));
    for ((building, rings), &storeys) in survey.buildings.iter().zip(storeys) {
        let (at, footprint) = (middle(rings), shapes::area(rings));
        let people = residents(building.purpose, footprint, storeys, land[land.cell_at(at)]);
        if people > 0.0 {
            let homes = homes(&land, rings);
            homes.iter().for_each(|&at| tally.add(at, people / homes.len() as f64));
        }
    }
    keep_unmapped_homes(&mut land, survey);
    // Cells and pixels are of a like size, so whole cells would make stripes.
    let quarters = [point(-1.0, -1.0), point(1.0, -1.0), point(-1.0, 1.0), point(1.0, 1.0)];
    for cell in land.cells().filter(|&cell| land[cell] == Ground::Homes) {
        for at in quarters.map(|way| land.middle(cell) + way * (CELL_METRES / 4.0)) {
            tally.add(at, PEOPLE_PER_KM2 * CELL_METRES * CELL_METRES / 4e6);
        }
    }
    tally
}

/// Whether the extract was filtered to its railway. Its few buildings are then not the city's.
fn is_filtered(survey: &Survey) -> bool {
    let railways = survey.routes.iter().filter(|route| route.what.is_railway()).count();
    railways > 2 * (survey.routes.len() - railways)
}

pub(super) fn estimate(survey: &Survey, storeys: &[f64]) -> Layer {
    let mut people = if is_filtered(survey) { BTreeMap::new() } else { count(survey, storeys).1 };
    let tiles: Vec<_> = people.keys().copied().collect();
    let Ok(layer) = raster::population::<Infallible>(&mut |tile| Ok(people.remove(&tile)), &tiles);
    layer
}
