//! Which mesh draws each part of a view.

use std::ops::Range;

use super::cache::{Cache, Made};
use crate::mesh::Plan;
use crate::{Archive, Mercator, PlacedTile, Rect, Style, TileId, View, Zooms, decode};

const MAX_LEVEL: u8 = 26;
/// Enough for a view 16,384 pixels square in the smallest tiles.
const MAX_CELLS: i64 = 10_000;
/// Above an archive's coarsest zoom, that zoom's tiles are drawn small if they are this few.
const MAX_SHRUNK_CELLS: i64 = 128;
/// A mesh is enlarged at most 2^9 times, at which `f32` still places it to 1/32 of a pixel.
const MAX_OVERZOOM: u8 = 8;
/// Past that it is cut into squares this many zooms finer, and those again.
const CUT_ZOOMS: u8 = 6;

/// Which zooms an archive has, and which suits a view.
pub(super) struct Pyramid {
    min_zoom: u8,
    max_zoom: u8,
    bounds: [Mercator; 2],
    raster: bool,
    /// Added to a view's zoom before it is rounded down to that of its tiles.
    bias: f64,
}

/// A square of the view. Unlike a tile's, its column runs on into the world's repeats.
#[derive(Clone, Copy)]
struct Cell {
    z: u8,
    column: i64,
    row: i64,
}

impl Cell {
    fn tile(self) -> TileId {
        TileId { z: self.z, x: self.column.rem_euclid(1 << self.z) as u32, y: self.row as u32 }
    }

    fn ancestor(self, z: u8) -> Self {
        Self { z, column: self.column >> (self.z - z), row: self.row >> (self.z - z) }
    }

    fn children(self) -> [Self; 4] {
        let (z, column, row) = (self.z + 1, self.column * 2, self.row * 2);
        [0, 1, 2, 3].map(|index| Self { z, column: column + index % 2, row: row + index / 2 })
    }

    /// The pixel of a point in it, from `[0, 0]` to `[1, 1]`.
    fn pixel(self, view: &View, [x, y]: [f64; 2]) -> [f32; 2] {
        let side = self.tile().side();
        view.pixel(Mercator { x: (self.column as f64 + x) * side, y: (self.row as f64 + y) * side })
    }
}

impl Pyramid {
    pub(super) fn of(archive: &Archive) -> Self {
        let ((min_zoom, max_zoom), raster) = (archive.zooms(), archive.is_raster());
        let mut bias = 0.0;
        if raster {
            // Pictures look best at the zoom whose pixels are nearest in size to the screen's.
            let sample = archive.first_tile().and_then(|bytes| decode::image(&bytes).ok());
            bias = if sample.is_some_and(|image| image.width >= 512) { 0.5 } else { 1.5 };
        }
        Self { min_zoom, max_zoom, bounds: archive.bounds(), raster, bias }
    }

    /// What can be drawn of a view, and what is still to be made for it, from the middle outwards.
    pub(super) fn cover(
        &self,
        view: View,
        style: &Style,
        cache: &mut Cache,
    ) -> (Vec<PlacedTile>, Vec<Plan>) {
        let last_rule = style.0.rules.iter().map(|rule| rule.zooms.min).fold(0.0, f32::max);
        let (mut tiles, mut wanted) = (Vec::new(), Vec::new());
        for cell in self.cells(&view) {
            let Some(source) = self.source(cell.tile(), cache) else { continue };
            let cuts = (cell.z - source.z).saturating_sub(MAX_OVERZOOM).div_ceil(CUT_ZOOMS);
            let square = cell.tile().ancestor(source.z + cuts * CUT_ZOOMS);
            let plan = Plan { source, square, zooms: self.zooms(source, view.zoom, last_rule) };
            if let Some(made) = cache.ready(plan) {
                tiles.extend(place(&made, cell, &view));
                continue;
            }
            let [x, y] = cell.pixel(&view, [0.5; 2]);
            wanted.push(((x - view.size[0] / 2.0).hypot(y - view.size[1] / 2.0) as u32, plan));
            tiles.extend(stand_ins(cell, &view, cache));
        }
        wanted.sort_by_key(|(distance, _)| *distance);
        let mut plans = Vec::new();
        for (_, plan) in wanted {
            if !plans.contains(&plan) {
                plans.push(plan);
            }
        }
        (joined(joined(tiles, 0), 1), plans)
    }

    fn cells(&self, view: &View) -> Vec<Cell> {
        let (mut start, mut end) = (view.point([0.0; 2]), view.point(view.size));
        if ![start.x, start.y, end.x, end.y].iter().all(|unit| unit.abs() < 1e6) {
            return Vec::new();
        }
        let (mut z, mut most) = (((view.zoom + self.bias) as u8).min(MAX_LEVEL), MAX_CELLS);
        if z < self.min_zoom {
            let ([west, east], repeat) = (self.bounds, view.center.x.floor());
            start = Mercator { x: start.x.max(west.x + repeat), y: start.y.max(west.y) };
            end = Mercator { x: end.x.min(east.x + repeat), y: end.y.min(east.y) };
            (z, most) = (self.min_zoom, MAX_SHRUNK_CELLS);
        }
        let across = f64::from(z).exp2();
        let span = |from: f64, to: f64| (from * across).floor() as i64..(to * across).ceil() as i64;
        let (columns, rows) = (span(start.x, end.x), span(start.y.max(0.0), end.y.min(1.0)));
        let count = |span: &Range<i64>| (span.end - span.start).max(0);
        if !(1..=most).contains(&count(&columns).saturating_mul(count(&rows))) {
            return Vec::new();
        }
        rows.flat_map(|row| columns.clone().map(move |column| Cell { z, column, row })).collect()
    }

    /// The tile or its nearest ancestor, as far as is known which tiles are missing.
    fn source(&self, tile: TileId, cache: &mut Cache) -> Option<TileId> {
        let zooms = (self.min_zoom..=tile.z.min(self.max_zoom)).rev();
        zooms.map(|z| tile.ancestor(z)).find(|ancestor| !cache.is_missing(*ancestor))
    }

    /// The zooms that a mesh must serve: the view's, and those next to its tile's own, where it
    /// stands in while another is made. Nothing is added once the style's last rule has appeared.
    fn zooms(&self, source: TileId, zoom: f64, last_rule: f32) -> Zooms {
        let own = f32::from(source.z);
        let level = if self.raster { own } else { zoom.floor() as f32 };
        Zooms { min: level.min(own - 1.0), max: (level + 1.0).max(own + 2.0).min(last_rule + 0.5) }
    }
}

/// What is at hand for a cell whose mesh is not: its children, left from zooming out, or else the
/// nearest ancestor.
fn stand_ins(cell: Cell, view: &View, cache: &mut Cache) -> Vec<PlacedTile> {
    let own = cache.any(cell.tile());
    let zooms = (cell.z.saturating_sub(MAX_OVERZOOM + 2)..=cell.z).rev();
    let nearest = zooms.into_iter().find_map(|z| cache.any(cell.tile().ancestor(z)));
    let choose = |child: Cell| {
        let made = own.clone().or_else(|| cache.any(child.tile())).or_else(|| nearest.clone())?;
        place(&made, child, view)
    };
    cell.children().into_iter().filter_map(choose).collect()
}

/// A mesh, clipped to a cell within it and to the view.
fn place(made: &Made, cell: Cell, view: &View) -> Option<PlacedTile> {
    let corner = |at| [0, 1].map(|axis| cell.pixel(view, at)[axis].min(view.size[axis]).max(0.0));
    let clip = Rect { min: corner([0.0; 2]), max: corner([1.0; 2]) };
    // One latitude serves the whole view, so that a road has one width on both sides of a seam.
    let here = Mercator { y: view.center.y.clamp(0.0, 1.0), ..view.center };
    let tile = made.plan.square;
    (0..2).all(|axis| clip.min[axis] < clip.max[axis]).then(|| PlacedTile {
        tile,
        mesh: made.mesh.clone(),
        origin: cell.ancestor(tile.z).pixel(view, [0.0; 2]),
        side: (tile.side() * view.world_pixels()) as f32,
        pixels_per_metre: (view.world_pixels() / here.metres_per_unit()) as f32,
        clip,
    })
}

/// Joins clips that continue one another along an axis, so that a mesh is drawn fewer times.
fn joined(tiles: Vec<PlacedTile>, axis: usize) -> Vec<PlacedTile> {
    let mut joined: Vec<PlacedTile> = Vec::new();
    for tile in tiles {
        let leads_to = |before: &&mut PlacedTile| {
            let (a, b) = (before.clip, tile.clip);
            (before.mesh.id, before.origin) == (tile.mesh.id, tile.origin)
                && a.max[axis] == b.min[axis]
                && (a.min[1 - axis], a.max[1 - axis]) == (b.min[1 - axis], b.max[1 - axis])
        };
        match joined.iter_mut().rev().find(leads_to) {
            Some(before) => before.clip.max = tile.clip.max,
            None => joined.push(tile),
        }
    }
    joined
}
