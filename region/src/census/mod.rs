//! A population layer from a grid in a GeoTIFF.
//!
//! `geotiff` reads the cells, and `georeference` finds the cell at a place by its `projection`. For
//! each tile that meets the grid, `resample` shares the cells among the pixels.

mod georeference;
mod geotiff;
mod projection;
mod resample;

use std::path::{Path, PathBuf};

use basemap::{Mercator, Population, TileId};

use self::geotiff::GeoTiff;
use self::resample::RowSums;
use crate::output::raster::{self, DENSEST, Layer, PIXELS, ZOOM};
use crate::output::{Cover, Draft, EARTH, children, corner, side};
use crate::plane::{Bounds, Point, point};
use crate::{Error, Progress};

/// Of the finest zoom. They hold 19 million km² at the equator, and half of that at 45°.
const MOST_TILES: usize = 50_000;
/// Under one tile, which allows cells of 5 m.
const MOST_CELLS: f64 = 20e6;
/// Every so many of the pixels' corners are projected, and those between are interpolated.
const STRIDE: usize = 8;

/// A GeoTIFF of where people live.
#[derive(Clone)]
pub struct PopulationGrid {
    /// The file.
    pub path: PathBuf,
    /// Whether a cell has people to the km², and not the people who live in it.
    pub is_density: bool,
}

/// What a population layer holds.
pub struct Counted {
    /// Everybody.
    pub population: u64,
    /// What the user should know of it.
    pub warnings: Vec<String>,
}

/// A grid that is open.
pub(crate) struct Census<'a> {
    grid: &'a PopulationGrid,
    cells: GeoTiff,
}

fn in_units(tile: TileId) -> Bounds {
    Bounds::square(corner(tile), side(tile))
}

/// The longitude and latitude of a point in Mercator units.
fn degrees(at: Point) -> Point {
    let (lat, lon) = Mercator { x: at.x, y: at.y }.degrees();
    point(lon, lat)
}

/// The corners of a square's `steps` by `steps` parts, row by row.
fn lattice(bounds: Bounds, steps: usize) -> impl Iterator<Item = Point> {
    let (span, part) = (bounds.max - bounds.min, move |nth: usize| nth as f64 / steps as f64);
    let row = move |y| (0..=steps).map(move |x| point(span.x * part(x), span.y * part(y)));
    (0..=steps).flat_map(row).map(move |step| bounds.min + step)
}

impl Layer {
    pub(crate) fn counted(&self) -> Counted {
        let warning = self.excess.map(|densest| {
            format!(
                "some pixels have up to {densest:.0} people to the km², which is cut to the limit \
                 of {DENSEST}; check the grid's nodata value, and whether it needs --per-km2"
            )
        });
        Counted { population: self.people.round() as u64, warnings: Vec::from_iter(warning) }
    }
}

impl<'a> Census<'a> {
    pub(crate) fn open(grid: &'a PopulationGrid) -> Result<Self, Error> {
        let cells = GeoTiff::open(&grid.path);
        Ok(Self {
            grid,
            cells: cells.map_err(|cause| Error::Grid { path: grid.path.clone(), cause })?,
        })
    }

    fn fault(&self, cause: impl Into<String>) -> Error {
        Error::Grid { path: self.grid.path.clone(), cause: cause.into() }
    }

    fn extent(&self) -> Bounds {
        let [columns, rows] = self.cells.size;
        Bounds { min: Point::default(), max: point(columns as f64, rows as f64) }
    }

    /// What can be added to a tile's longitudes for it to meet the grid. Some grids count from 0°
    /// to 360°.
    fn turns(&self, tile: TileId) -> Vec<Point> {
        let (georeference, Bounds { min, max }) = (&self.cells.georeference, in_units(tile));
        let (domain, corners) = (georeference.projection.domain(), [min, max].map(degrees));
        let meets = |turn: &Point| {
            let own = Bounds::around(&corners.map(|corner| corner + *turn));
            let cells = lattice(own.shared(domain), 8).map(|at| georeference.cell(at));
            domain.grown(-1e-6).meets(own) && {
                let cells = Bounds::around(&cells.collect::<Vec<_>>());
                // Its sides may bulge between those points.
                let bulge = cells.min.distance(cells.max) * side(tile).max(0.001);
                cells.grown(bulge).meets(self.extent())
            }
        };
        [0.0, -360.0, 360.0].map(|turn| point(turn, 0.0)).into_iter().filter(meets).collect()
    }

    /// Adds the finest tiles in a tile that meet both the grid and `within`, until there are too many.
    fn list(&self, tile: TileId, within: Bounds, found: &mut Vec<TileId>) {
        if found.len() > MOST_TILES || !in_units(tile).meets(within) || self.turns(tile).is_empty()
        {
            return;
        }
        match tile.z {
            ZOOM => found.push(tile),
            _ => children(tile).into_iter().for_each(|child| self.list(child, within, found)),
        }
    }

    /// For each of a tile's pixels, the sum of the cells under it and how many cells that is.
    fn under(&mut self, tile: TileId, turn: Point) -> Result<Vec<(f64, f64)>, Error> {
        const STEPS: usize = PIXELS / STRIDE;
        let cell = |at| self.cells.georeference.cell(degrees(at) + turn);
        let coarse: Vec<_> = lattice(in_units(tile), STEPS).map(cell).collect();
        let reach = Bounds::around(&coarse);
        let span = reach.max - reach.min + point(1.0, 1.0);
        if !(..MOST_CELLS).contains(&(span.x * span.y)) {
            return Err(self.fault("its cells are under 5 m wide; sum them into larger ones"));
        }
        let Bounds { min, max } = reach.shared(self.extent());
        let window = [(min.x, max.x), (min.y, max.y)].map(|it| it.0 as usize..it.1.ceil() as usize);
        if window.iter().any(|range| range.is_empty()) {
            return Ok(Vec::new());
        }
        let cells = self.cells.cells(&window).map_err(|cause| self.fault(cause))?;
        if cells.is_empty() {
            return Ok(Vec::new());
        }
        let origin = point(window[0].start as f64, window[1].start as f64);
        let corner = |nth: usize| {
            let [(column, east), (row, south)] =
                [nth % (PIXELS + 1), nth / (PIXELS + 1)].map(|it| {
                    let step = (it / STRIDE).min(STEPS - 1);
                    (step, (it - step * STRIDE) as f64 / STRIDE as f64)
                });
            let [upper, lower] = [row, row + 1]
                .map(|row| row * (STEPS + 1) + column)
                .map(|first| coarse[first].towards(coarse[first + 1], east));
            upper.towards(lower, south) - origin
        };
        let corners: Vec<_> = (0..(PIXELS + 1) * (PIXELS + 1)).map(corner).collect();
        Ok(RowSums::of(&cells, window[0].len()).under(&corners, PIXELS))
    }

    /// The people in each of a tile's pixels whose middle is `within`.
    fn people(&mut self, tile: TileId, within: Bounds) -> Result<Option<Vec<f64>>, Error> {
        let (mut people, pixel) = (None, side(tile) / PIXELS as f64);
        for turn in self.turns(tile) {
            for (row, sums) in self.under(tile, turn)?.chunks(PIXELS).enumerate() {
                let people = people.get_or_insert_with(|| vec![0.0; PIXELS * PIXELS]);
                let km2 = raster::pixel_km2(tile, row);
                for (column, &(sum, cells)) in sums.iter().enumerate().filter(|it| it.1.0 > 0.0) {
                    let middle =
                        corner(tile) + point(column as f64 + 0.5, row as f64 + 0.5) * pixel;
                    if within.holds(Bounds::square(middle, 0.0)) {
                        people[row * PIXELS + column] +=
                            if self.grid.is_density { sum / cells * km2 } else { sum };
                    }
                }
            }
        }
        Ok(people)
    }

    /// The layer between a north-western and a south-eastern corner, or else of the whole grid, and
    /// the corners of the tiles that were read.
    pub(crate) fn layer(
        mut self,
        corners: Option<[Mercator; 2]>,
        progress: Progress<'_>,
    ) -> Result<(Layer, [Mercator; 2]), Error> {
        let within = corners.map_or(in_units(EARTH), |corners| {
            Bounds::around(&corners.map(|it| point(it.x, it.y)))
        });
        let (mut tiles, mut done) = (Vec::new(), 0);
        self.list(EARTH, within, &mut tiles);
        if tiles.len() > MOST_TILES {
            return Err(self.fault(format!(
                "it covers more than {MOST_TILES} tiles of zoom {ZOOM}; choose a part with --bbox"
            )));
        }
        let source = &mut |tile| {
            done += 1;
            progress("counting people", done, tiles.len() as u64);
            self.people(tile, within)
        };
        let layer = raster::population(source, &tiles)?;
        if layer.people < 0.5 {
            let place = if corners.is_some() { "the part of it that is wanted" } else { "it" };
            return Err(self.fault(format!("nobody lives in {place}")));
        }
        let ends: Vec<_> =
            tiles.into_iter().map(in_units).flat_map(|it| [it.min, it.max]).collect();
        let Bounds { min, max } = Bounds::around(&ends).shared(within);
        Ok((layer, [min, max].map(|Point { x, y }| Mercator { x, y })))
    }
}

/// Writes a grid as a population layer: all of it, or what lies between a north-western and a
/// south-eastern corner.
pub fn convert_population(
    grid: &PopulationGrid,
    corners: Option<[Mercator; 2]>,
    output: &Path,
    progress: Progress<'_>,
) -> Result<Counted, Error> {
    let mut draft = Draft::new(output)?;
    let (layer, [from, to]) = Census::open(grid)?.layer(corners, progress)?;
    let middle = Mercator { x: (from.x + to.x) / 2.0, y: (from.y + to.y) / 2.0 };
    let counted = layer.counted();
    draft
        .write_all(Cover::of_raster(Population::ENCODING, [from, to], (middle, 9)), layer.tiles)?;
    draft.publish()?;
    Ok(counted)
}
