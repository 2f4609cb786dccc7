//! PMTiles archives, and where on Earth a plane lies in them.
//!
//! `features` names what is on a region's map and `vector` cuts a map into tiles. `raster` makes the tiles of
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
/// The tile that holds all others.
pub(crate) const EARTH: TileId = TileId { z: 0, x: 0, y: 0 };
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

/// Where a plane's metres lie on Earth.
#[derive(Clone, Copy)]
pub(crate) struct Frame {
    /// In Mercator units.
    origin: Point,
    metres_per_unit: f64,
}

impl Frame {
    pub(crate) fn of_region() -> Self {
        Self { origin: corner(HOME), metres_per_unit: METRES_PER_UNIT }
    }

    /// One whose origin is a north-western corner, and whose scale is true half way to the
    /// south-eastern one.
    pub(crate) fn between([from, to]: [Mercator; 2]) -> Self {
        let metres_per_unit = metres_per_unit((from.y + to.y) / 2.0);
        Self { origin: point(from.x, from.y), metres_per_unit }
    }

    pub(crate) fn on_earth(self, at: Point) -> Mercator {
        let unit = |origin: f64, metres: f64| origin + metres / self.metres_per_unit;
        Mercator { x: unit(self.origin.x, at.x), y: unit(self.origin.y, at.y) }
    }

    pub(crate) fn in_plane(self, at: Mercator) -> Point {
        (point(at.x, at.y) - self.origin) * self.metres_per_unit
    }

    /// Where a tile lies in its metres.
    pub(crate) fn bounds_of(self, tile: TileId) -> Bounds {
        let scale = self.metres_per_unit;
        Bounds::square((corner(tile) - self.origin) * scale, side(tile) * scale)
    }
}

/// A tile's north-western corner, in Mercator units.
pub(crate) fn corner(tile: TileId) -> Point {
    point(tile.x.into(), tile.y.into()) * side(tile)
}

pub(crate) fn children(TileId { z, x, y }: TileId) -> [TileId; 4] {
    [0, 1, 2, 3].map(|nth| TileId { z: z + 1, x: 2 * x + nth % 2, y: 2 * y + nth / 2 })
}
