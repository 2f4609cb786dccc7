//! Who lives within reach of a place, and who is out of reach of the railway.

use basemap::{Mercator, TileId};
use editor_predictor::Census;

use super::REACH;
use crate::railway::{Bounds, around, metres};

/// The zoom of the tiles that catchments are made of.
pub(super) const FINEST: u8 = 16;
/// A region is read in no more cells than this along a side.
const MOST_ACROSS: f64 = 200.0;
const MOST_SITES: usize = 5;

/// The columns and rows of a zoom that a region meets. Columns may be past the antimeridian.
fn span(Bounds { min, max }: Bounds, zoom: u8) -> [std::ops::Range<i64>; 2] {
    let across = f64::from(zoom).exp2();
    let cells = |from: f64, to: f64| (from * across).floor() as i64..(to * across).ceil() as i64;
    [cells(min.x, max.x), cells(min.y.max(0.0), max.y.min(1.0))]
}

/// The tiles that a region meets, row by row.
pub(super) fn tiles(region: Bounds, z: u8) -> impl Iterator<Item = TileId> {
    let [columns, rows] = span(region, z);
    let tile = move |x: i64, y: i64| TileId { z, x: x.rem_euclid(1 << z) as u32, y: y as u32 };
    rows.flat_map(move |y| columns.clone().map(move |x| tile(x, y)))
}

pub(super) fn middle(tile: TileId) -> Mercator {
    tile.point([0.5; 2])
}

pub(super) fn extent(tile: TileId) -> Bounds {
    Bounds { min: tile.point([0.0; 2]), max: tile.point([1.0; 2]) }
}

/// What a station at a place would reach.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Gain {
    pub(crate) people: u64,
    /// Those of them that no other station reaches.
    pub(crate) new: u64,
}

impl Gain {
    pub(crate) fn at(at: Mercator, others: &[Mercator], census: &mut impl Census) -> Self {
        let mut gain = Self::default();
        for tile in tiles(around(at, 1.02 * REACH), FINEST) {
            let is_near = |station: &Mercator| metres(*station, middle(tile)) <= REACH;
            if is_near(&at) {
                let people = census.people(tile).round() as u64;
                gain.people += people;
                gain.new += if others.iter().any(is_near) { 0 } else { people };
            }
        }
        gain
    }
}

/// The people of a region who are beyond the reach of every station that is served.
#[derive(Default)]
pub(crate) struct Unserved {
    /// Where they live, with the people to a square kilometre.
    pub(crate) cells: Vec<(Bounds, f32)>,
    pub(crate) people: u64,
    /// All who live in the region.
    pub(crate) among: u64,
    /// Where a station would reach most of them, from the best. None shares people with another.
    pub(crate) sites: Vec<(Mercator, u64)>,
}

impl Unserved {
    pub(crate) fn within(
        region: Bounds,
        is_reached: impl Fn(Mercator) -> bool,
        census: &mut impl Census,
    ) -> Self {
        let zoom = (MOST_ACROSS / region.longest_side()).log2().clamp(0.0, FINEST.into()) as u8;
        let (mut found, mut among) = (Self::default(), 0.0);
        let mut unreached = |tile| {
            let people = census.people(tile);
            among += people;
            (tile, if people >= 0.5 && !is_reached(middle(tile)) { people } else { 0.0 })
        };
        let grid: Vec<(TileId, f64)> = tiles(region, zoom).map(&mut unreached).collect();
        let width = span(region, zoom)[0].clone().count();
        let mut sites = Vec::new();
        for (place, &(tile, people)) in grid.iter().enumerate().filter(|it| it.1.1 > 0.0) {
            let side = tile.side() * middle(tile).metres_per_unit();
            found.cells.push((extent(tile), (1e6 * people / side / side) as f32));
            let (cells, row, column) = ((REACH / side) as usize, place / width, place % width);
            let mut near = 0.0;
            for y in row.saturating_sub(cells)..(row + cells + 1).min(grid.len() / width) {
                let across =
                    ((REACH / side).powi(2) - y.abs_diff(row).pow(2) as f64).sqrt() as usize;
                let columns = column.saturating_sub(across)..(column + across + 1).min(width);
                near += grid[y * width..][columns].iter().map(|it| it.1).sum::<f64>();
            }
            // A cell that is wider than a station's reach says nothing of where to put one.
            sites.extend((side < 2.0 * REACH).then_some((
                middle(tile),
                near.round() as u64,
                people,
            )));
        }
        // Of those that reach as many, the best is where most of them live.
        sites.sort_by_key(|site| std::cmp::Reverse((site.1, site.2 as u64)));
        for site in sites.into_iter().map(|site| (site.0, site.1)) {
            let is_apart = |other: &(Mercator, u64)| metres(other.0, site.0) > 2.0 * REACH;
            if found.sites.len() < MOST_SITES && found.sites.iter().all(is_apart) {
                found.sites.push(site);
            }
        }
        let people: f64 = grid.iter().map(|it| it.1).sum();
        Self { people: people.round() as u64, among: among.round() as u64, ..found }
    }
}
