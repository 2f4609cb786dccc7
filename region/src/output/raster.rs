//! The heights and the population as pyramids of PNG tiles.

use std::convert::Infallible;

use basemap::{Heights, Population, TileId};

use super::{EARTH, HOME, children, metres_per_unit, side};
use crate::plane::Grid;

/// The finest zoom, at which a pixel is a cell of the region's grids.
pub(crate) const ZOOM: u8 = 11;
pub(crate) const PIXELS: usize = 256;

/// The most people to the km² that a pixel holds.
pub(crate) const DENSEST: f64 = 1_677_721.5;

pub(crate) type Tiles = Vec<(TileId, Vec<u8>)>;
/// A tile's values, row by row, or nothing if it is to be left out.
type Chunk<T> = Option<Vec<T>>;
/// Gives the chunk of a tile of the finest zoom.
type Source<'a, T, E> = &'a mut dyn FnMut(TileId) -> Result<Chunk<T>, E>;

/// Makes the tiles of every zoom depth first, so that only a few chunks are held at a time.
struct Pyramid<'a, T, E> {
    source: Source<'a, T, E>,
    /// Makes a pixel of the four under it.
    merge: fn([T; 4]) -> T,
    encode: fn(TileId, &[T]) -> Vec<u8>,
}

impl<T: Copy + Default, E> Pyramid<'_, T, E> {
    /// `finest` are the tiles that the source is asked for.
    fn tiles(mut self, finest: &[TileId]) -> Result<Tiles, E> {
        let mut tiles = Vec::new();
        self.descend(EARTH, finest, &mut tiles)?;
        Ok(tiles)
    }

    fn descend(
        &mut self,
        tile: TileId,
        finest: &[TileId],
        tiles: &mut Tiles,
    ) -> Result<Chunk<T>, E> {
        let within: Vec<_> =
            finest.iter().copied().filter(|it| it.ancestor(tile.z) == tile).collect();
        let mut chunk = None;
        match tile.z {
            _ if within.is_empty() => {}
            ZOOM => chunk = (self.source)(tile)?,
            _ => {
                for (nth, child) in children(tile).into_iter().enumerate() {
                    let Some(child) = self.descend(child, &within, tiles)? else { continue };
                    let own = chunk.get_or_insert_with(|| vec![T::default(); PIXELS * PIXELS]);
                    self.shrink(&child, &mut own[(nth / 2 * PIXELS + nth % 2) * PIXELS / 2..]);
                }
            }
        }
        tiles.extend(chunk.as_ref().map(|chunk| (tile, (self.encode)(tile, chunk))));
        Ok(chunk)
    }

    /// Fills the quarter of a chunk whose first pixel is the first of `quarter`.
    fn shrink(&self, child: &[T], quarter: &mut [T]) {
        for (x, y) in (0..PIXELS / 2).flat_map(|y| (0..PIXELS / 2).map(move |x| (x, y))) {
            let four = [0, 1, PIXELS, PIXELS + 1].map(|step| child[2 * (y * PIXELS + x) + step]);
            quarter[y * PIXELS + x] = (self.merge)(four);
        }
    }
}

fn png<const CHANNELS: usize>(pixel: impl Fn(usize, usize) -> [u8; CHANNELS]) -> Vec<u8> {
    let pixels: Vec<_> =
        (0..PIXELS * PIXELS).map(|nth| pixel(nth % PIXELS, nth / PIXELS)).collect();
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, PIXELS as u32, PIXELS as u32);
    encoder.set_color(if CHANNELS == 3 { png::ColorType::Rgb } else { png::ColorType::Rgba });
    // The other levels use whichever zlib the build has, and so could differ between machines.
    encoder.set_compression(png::Compression::Fast);
    (encoder.write_header().and_then(|mut writer| writer.write_image_data(pixels.as_flattened())))
        .expect("a whole picture is written to memory");
    bytes
}

/// The ground under each pixel of a row of a tile.
pub(crate) fn pixel_km2(tile: TileId, row: usize) -> f64 {
    let y = (f64::from(tile.y) + (row as f64 + 0.5) / PIXELS as f64) * side(tile);
    let kilometres = metres_per_unit(y) / 1000.0 * side(tile) / PIXELS as f64;
    kilometres * kilometres
}

/// The pyramid of one of the region's grids.
fn of_region<T: Copy + Default>(
    grid: &Grid<f64>,
    value: impl Fn(f64) -> T,
    pyramid: impl FnOnce(Source<'_, T, Infallible>, &[TileId]) -> Result<Tiles, Infallible>,
) -> Tiles {
    let (across, up) = ((grid.across / PIXELS) as u32, ZOOM - HOME.z);
    let (west, north) = (HOME.x << up, HOME.y << up);
    let tile = |nth| TileId { z: ZOOM, x: west + nth % across, y: north + nth / across };
    let finest: Vec<_> = (0..across * across).map(tile).collect();
    let source = &mut |tile: TileId| {
        let first = ((tile.y - north) as usize * grid.across + (tile.x - west) as usize) * PIXELS;
        let pixel = |nth| value(grid[first + nth / PIXELS * grid.across + nth % PIXELS]);
        Ok(Some((0..PIXELS * PIXELS).map(pixel).collect()))
    };
    let Ok(tiles) = pyramid(source, &finest);
    tiles
}

pub(crate) fn heights(heights: &Grid<f64>) -> Tiles {
    let merge = |four: [f64; 4]| four.iter().sum::<f64>() / 4.0;
    // Finer steps than a sixteenth of a metre would only make the file larger.
    let encode = |_, metres: &[f64]| {
        png(|x, y| Heights::pixel((metres[y * PIXELS + x] * 16.0).round() / 16.0))
    };
    of_region(heights, |it| it, |source, finest| Pyramid { source, merge, encode }.tiles(finest))
}

pub(crate) fn residents(residents: &Grid<f64>) -> Tiles {
    let cell_km2 = residents.cell * residents.cell / 1e6;
    of_region(residents, |people| Crowd { people, peak: people / cell_km2 }, crowds)
}

/// The people in a pixel, and how many to the km² are in the fullest of the finest ones within it.
#[derive(Clone, Copy, Default)]
struct Crowd {
    people: f64,
    peak: f64,
}

fn crowds<E>(source: Source<'_, Crowd, E>, finest: &[TileId]) -> Result<Tiles, E> {
    let merge = |four: [Crowd; 4]| {
        four.iter().fold(Crowd::default(), |all, one| Crowd {
            people: all.people + one.people,
            peak: all.peak.max(one.peak),
        })
    };
    let encode = |tile: TileId, chunk: &[Crowd]| {
        let areas: Vec<_> = (0..PIXELS).map(|row| pixel_km2(tile, row)).collect();
        png(|x, y| {
            let Crowd { people, peak } = chunk[y * PIXELS + x];
            Population::pixel(people / areas[y], if tile.z < ZOOM { peak } else { 0.0 })
        })
    };
    Pyramid { source, merge, encode }.tiles(finest)
}

/// A population layer that is yet to be written.
pub(crate) struct Layer {
    pub(crate) tiles: Tiles,
    pub(crate) people: f64,
    /// The greatest density in people to the km², if it was more than a pixel can hold.
    pub(crate) excess: Option<f64>,
}

/// The layer whose finest pixels have the people that `source` gives for each of `finest`.
pub(crate) fn population<E>(source: Source<'_, f64, E>, finest: &[TileId]) -> Result<Layer, E> {
    let (mut all, mut densest) = (0.0, 0.0_f64);
    let source = &mut |tile: TileId| {
        let pixels = source(tile)?.filter(|pixels| pixels.iter().any(|&people| people > 0.0));
        let Some(pixels) = pixels else { return Ok(None) };
        let mut chunk = Vec::with_capacity(pixels.len());
        for (row, pixels) in pixels.chunks(PIXELS).enumerate() {
            let km2 = pixel_km2(tile, row);
            for &people in pixels {
                densest = densest.max(people / km2);
                let people = people.min(DENSEST * km2);
                all += people;
                chunk.push(Crowd { people, peak: people / km2 });
            }
        }
        Ok(Some(chunk))
    };
    let mut tiles = crowds(source, finest)?;
    if tiles.is_empty() {
        tiles.push((EARTH, png(|_, _| Population::pixel(0.0, 0.0))));
    }
    Ok(Layer { tiles, people: all, excess: Some(densest).filter(|&it| it > DENSEST) })
}
