//! What a renderer is given to draw.

use std::ops::Range;
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};

use crate::{Color, Label, Rect, TileId, View};

/// A corner of a triangle, in a fill or a stroke. On the screen it lies at
///
/// ```text
/// tile.origin + position * tile.side + extrude * (half_metres * tile.pixels_per_metre + half_pixels)
/// ```
///
/// Triangles face either way, so draw them without culling, blended in the order given.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Vertex {
    /// From `[0, 0]` at the tile's north-west to `[1, 1]`, and a little beyond.
    pub position: [f32; 2],
    /// The way out from a stroke's middle, in half-widths. Zero in a fill.
    pub extrude: [f32; 2],
    /// The part of the half-width that lies on the ground.
    pub half_metres: f32,
    /// The part of the half-width that is the same at every zoom.
    pub half_pixels: f32,
    /// sRGB and alpha, not premultiplied.
    pub color: Color,
}

/// The zooms at which something shows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Zooms {
    /// It shows from this zoom.
    pub(crate) min: f32,
    /// It is gone at this zoom.
    pub(crate) max: f32,
}

impl Zooms {
    /// Whether it shows at a view's zoom.
    pub fn contains(self, zoom: f64) -> bool {
        (f64::from(self.min)..f64::from(self.max)).contains(&zoom)
    }
}

/// The triangles of one step of the style in one tile.
#[derive(Clone, Debug, PartialEq)]
pub struct Batch {
    /// Its place in the drawing order. Each pass of each block is a step.
    pub step: u32,
    /// When to draw it.
    pub zooms: Zooms,
    /// Its part of [`Mesh::indices`].
    pub indices: Range<u32>,
}

/// A raster tile's pixels.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Image {
    /// Pixels in a row.
    pub width: u32,
    /// Rows, from the north.
    pub height: u32,
    /// sRGB and alpha, not premultiplied, four bytes to a pixel.
    pub rgba: Vec<u8>,
}

/// One tile, ready to upload. It never changes, and may be empty.
#[derive(Debug, Default)]
pub struct Mesh {
    /// No other mesh in this process has it, so it can key a cache of GPU buffers.
    pub id: u64,
    /// Corners of triangles.
    pub vertices: Vec<Vertex>,
    /// Three for each triangle.
    pub indices: Vec<u32>,
    /// In order of their steps.
    pub batches: Vec<Batch>,
    /// A raster tile's picture, which covers the tile and lies under everything else.
    pub image: Option<Image>,
    /// What a [`Labeller`](crate::Labeller) chooses from.
    pub labels: Vec<Label>,
}

/// A mesh and its place in a view. One mesh may be placed several times, with different clips.
#[derive(Clone, Debug)]
pub struct PlacedTile {
    /// The square that the mesh's positions count from.
    pub tile: TileId,
    /// What to draw.
    pub mesh: Arc<Mesh>,
    /// The pixel of the tile's north-west corner.
    pub origin: [f32; 2],
    /// The tile's side in pixels.
    pub side: f32,
    /// The scale of widths on the ground.
    pub pixels_per_metre: f32,
    /// Draw nothing outside this. It lies within the view, and neighbours share their edges
    /// exactly, so rounding each edge to the nearest pixel leaves neither gap nor overlap.
    pub clip: Rect,
}

/// The map in one view.
#[derive(Clone, Debug)]
pub struct Scene {
    /// The view that was asked for.
    pub(crate) view: View,
    /// The colour of the ground.
    pub background: Color,
    /// Their clips never overlap.
    pub tiles: Vec<PlacedTile>,
    /// False while other tiles stand in for some that are being read.
    pub complete: bool,
    pub(crate) tracks_steps: [u32; 7],
}

impl Scene {
    /// The batches that show at this zoom, step by step across all tiles.
    pub fn batches(&self) -> Vec<(&PlacedTile, &Batch)> {
        let mut batches: Vec<_> = (self.tiles.iter())
            .flat_map(|tile| tile.mesh.batches.iter().map(move |batch| (tile, batch)))
            .filter(|(_, batch)| batch.zooms.contains(self.view.zoom))
            .collect();
        batches.sort_by_key(|(_, batch)| batch.step);
        batches
    }

    /// Tracks at a depth from -3 to 3 go over the steps below this one, and under the rest.
    pub fn tracks_step(&self, depth: i8) -> u32 {
        self.tracks_steps[(depth.clamp(-3, 3) + 3) as usize]
    }
}
