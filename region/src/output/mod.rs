//! PMTiles archives, and where on Earth the region lies in them.
//!
//! `features` names what is on the map and `vector` cuts it into tiles. `raster` makes the tiles of
//! heights and population, and `archive` writes either kind.

mod archive;
pub(crate) mod features;
mod gzip;
pub(crate) mod raster;
pub(crate) mod vector;

use std::f64::consts::{PI, TAU};

use basemap::{Mercator, TileId};

pub(crate) use self::archive::{Cover, Draft};
use crate::plane::{Bounds, Point, point};

/// The tile whose corner is the region's: open Atlantic, north of the Azores, at 45° N and 30° W.
const HOME: TileId = TileId { z: 9, x: 213, y: 184 };
/// The finest zoom of the map.
pub(crate) const MAP_ZOOM: u8 = 14;
/// The side of a tile of that zoom in the middle of [`HOME`]. At its edges this is 0.5% out.
pub(crate) const TILE_METRES: f64 = 1734.4;
const METRES_PER_UNIT: f64 = TILE_METRES * (1 << MAP_ZOOM) as f64;

pub(crate) fn side(tile: TileId) -> f64 {
    1.0 / f64::from(1_u32 << tile.z)
}

/// The ground metres that one Mercator unit stands for, the same on every platform.
pub(crate) fn metres_per_unit(y: f64) -> f64 {
    40_075_016.685_578 / libm::cosh(PI - TAU * y)
}

pub(crate) fn on_earth(at: Point) -> Mercator {
    let unit = |index: u32, metres: f64| f64::from(index) * side(HOME) + metres / METRES_PER_UNIT;
    Mercator { x: unit(HOME.x, at.x), y: unit(HOME.y, at.y) }
}

/// Where a tile lies in the region's metres.
pub(crate) fn bounds_of(tile: TileId) -> Bounds {
    let corner = |tile: TileId| point(tile.x.into(), tile.y.into()) * side(tile);
    Bounds::square((corner(tile) - corner(HOME)) * METRES_PER_UNIT, side(tile) * METRES_PER_UNIT)
}

pub(crate) fn children(TileId { z, x, y }: TileId) -> [TileId; 4] {
    [0, 1, 2, 3].map(|nth| TileId { z: z + 1, x: 2 * x + nth % 2, y: 2 * y + nth / 2 })
}
