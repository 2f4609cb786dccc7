//! Places on Earth, in the tile pyramid and on the screen.

use std::f64::consts::{PI, TAU};
use std::fmt;

/// The length of the equator in Web Mercator.
const EQUATOR_METRES: f64 = 40_075_016.685_578_49;

/// A point in Web Mercator. The world is the unit square, with `x` east and `y` south.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Mercator {
    /// 0 at 180° west and 1 at 180° east.
    pub x: f64,
    /// 0 at 85.05° north and 1 at 85.05° south.
    pub y: f64,
}

impl Mercator {
    /// Projects a point. Latitudes beyond the square come to its edge.
    pub fn from_degrees(latitude: f64, longitude: f64) -> Self {
        let north = libm::asinh(libm::tan(latitude.clamp(-89.0, 89.0).to_radians()));
        Self { x: longitude / 360.0 + 0.5, y: (0.5 - north / TAU).clamp(0.0, 1.0) }
    }

    /// Latitude and longitude.
    pub fn degrees(self) -> (f64, f64) {
        (libm::atan(libm::sinh(PI - TAU * self.y)).to_degrees(), (self.x - 0.5) * 360.0)
    }

    /// The ground metres that one unit stands for here.
    pub fn metres_per_unit(self) -> f64 {
        EQUATOR_METRES / libm::cosh(PI - TAU * self.y)
    }
}

/// A tile in the standard numbering, from the north-west.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct TileId {
    /// The zoom, at which the world is 2^`z` tiles wide.
    pub z: u8,
    /// The column.
    pub x: u32,
    /// The row.
    pub y: u32,
}

impl TileId {
    /// The tile of zoom `z` that holds a point.
    pub fn at(point: Mercator, z: u8) -> Self {
        let across = f64::from(z).exp2();
        let cell = |unit: f64| (unit * across).clamp(0.0, across - 1.0) as u32;
        Self { z, x: cell(point.x.rem_euclid(1.0)), y: cell(point.y) }
    }

    /// The tile that holds this one at zoom `z`, or itself if that is no coarser.
    pub fn ancestor(self, z: u8) -> Self {
        let up = self.z.saturating_sub(z);
        Self {
            z: self.z - up,
            x: self.x.unbounded_shr(up.into()),
            y: self.y.unbounded_shr(up.into()),
        }
    }

    /// The length of its side in Mercator units.
    pub fn side(self) -> f64 {
        (-f64::from(self.z)).exp2()
    }

    /// The point at a position in the tile, from `[0, 0]` at the north-west to `[1, 1]`.
    pub fn point(self, [x, y]: [f32; 2]) -> Mercator {
        self.exact_point([x.into(), y.into()])
    }

    pub(crate) fn exact_point(self, [x, y]: [f64; 2]) -> Mercator {
        let side = self.side();
        Mercator { x: (f64::from(self.x) + x) * side, y: (f64::from(self.y) + y) * side }
    }

    /// Where a tile within this one has its north-west corner, and how many such span this one.
    pub(crate) fn locate(self, inner: Self) -> ([f64; 2], f64) {
        let across = f64::from(inner.z - self.z).exp2();
        let corner = |inner: u32, outer: u32| f64::from(inner) / across - f64::from(outer);
        ([corner(inner.x, self.x), corner(inner.y, self.y)], across)
    }
}

impl fmt::Display for TileId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}/{}", self.z, self.x, self.y)
    }
}

/// What a window shows. Pixels are logical ones: on a dense display, scale them when drawing.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct View {
    /// The point in the middle. The world repeats to the east and west.
    pub center: Mercator,
    /// At zoom 14, a tile of zoom 14 is 512 pixels wide.
    pub zoom: f64,
    /// Width and height in pixels.
    pub size: [f32; 2],
}

impl View {
    /// The width of the whole world in pixels.
    pub fn world_pixels(&self) -> f64 {
        512.0 * self.zoom.exp2()
    }

    /// Where a point falls, in pixels from the top left.
    pub fn pixel(&self, point: Mercator) -> [f32; 2] {
        let scale = self.world_pixels();
        [
            ((point.x - self.center.x) * scale + f64::from(self.size[0]) / 2.0) as f32,
            ((point.y - self.center.y) * scale + f64::from(self.size[1]) / 2.0) as f32,
        ]
    }

    /// The point under a pixel.
    pub fn point(&self, [x, y]: [f32; 2]) -> Mercator {
        let scale = self.world_pixels();
        Mercator {
            x: self.center.x + f64::from(x - self.size[0] / 2.0) / scale,
            y: self.center.y + f64::from(y - self.size[1] / 2.0) / scale,
        }
    }
}

/// An upright rectangle, in pixels from the top left of a view.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rect {
    /// Left and top.
    pub min: [f32; 2],
    /// Right and bottom.
    pub max: [f32; 2],
}
