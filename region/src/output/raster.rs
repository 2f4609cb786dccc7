//! The heights and the population as pyramids of PNG tiles.

use std::collections::BTreeMap;

use basemap::{Heights, Population, TileId};
use rayon::prelude::*;

use super::{HOME, metres_per_unit, side};
use crate::plane::Grid;

/// The finest zoom, at which a pixel is a cell of the region's grids.
pub(crate) const ZOOM: u8 = 11;
pub(crate) const PIXELS: usize = 256;

/// One tile's values. Sea and empty land cost one of them.
enum Chunk<T> {
    Uniform(T),
    Dense(Vec<T>),
}

impl<T: Copy + PartialEq> Chunk<T> {
    fn new(value: impl Fn(usize, usize) -> T) -> Self {
        let values: Vec<_> =
            (0..PIXELS * PIXELS).map(|nth| value(nth % PIXELS, nth / PIXELS)).collect();
        match values.iter().all(|value| *value == values[0]) {
            true => Self::Uniform(values[0]),
            false => Self::Dense(values),
        }
    }

    fn at(&self, x: usize, y: usize) -> T {
        match self {
            Self::Uniform(value) => *value,
            Self::Dense(values) => values[y * PIXELS + x],
        }
    }
}

/// The chunks of every zoom. `merge` makes a pixel of the four under it.
fn pyramid<T: Copy + Default + PartialEq>(
    grid: &Grid<f64>,
    value: impl Fn(f64) -> T,
    merge: impl Fn([T; 4]) -> T,
) -> BTreeMap<TileId, Chunk<T>> {
    let (across, up) = (grid.across / PIXELS, ZOOM - HOME.z);
    let mut chunks = BTreeMap::new();
    for (column, row) in (0..across * across).map(|nth| (nth % across, nth / across)) {
        let tile =
            TileId { z: ZOOM, x: (HOME.x << up) + column as u32, y: (HOME.y << up) + row as u32 };
        let first = (row * grid.across + column) * PIXELS;
        chunks.insert(tile, Chunk::new(|x, y| value(grid[first + y * grid.across + x])));
    }
    for z in (0..ZOOM).rev() {
        let finer: Vec<_> = chunks.keys().filter(|tile| tile.z == z + 1).copied().collect();
        for parent in finer.into_iter().map(|tile| tile.ancestor(z)) {
            if chunks.contains_key(&parent) {
                continue;
            }
            let children = super::children(parent).map(|child| chunks.get(&child));
            let chunk = Chunk::new(|x, y| {
                let child = children[2 * y / PIXELS * 2 + 2 * x / PIXELS];
                let (x, y) = (2 * x % PIXELS, 2 * y % PIXELS);
                child.map_or(T::default(), |child| {
                    merge([
                        child.at(x, y),
                        child.at(x + 1, y),
                        child.at(x, y + 1),
                        child.at(x + 1, y + 1),
                    ])
                })
            });
            chunks.insert(parent, chunk);
        }
    }
    chunks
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

pub(crate) fn heights(heights: &Grid<f64>) -> Vec<(TileId, Vec<u8>)> {
    let chunks = pyramid(heights, |metres| metres, |four| four.iter().sum::<f64>() / 4.0);
    // Finer steps than a sixteenth of a metre would only make the file larger.
    let pixel = |metres: f64| Heights::pixel((metres * 16.0).round() / 16.0);
    chunks.par_iter().map(|(tile, chunk)| (*tile, png(|x, y| pixel(chunk.at(x, y))))).collect()
}

/// Each pixel has the people within it, and those of the fullest cell within it.
pub(crate) fn population(residents: &Grid<f64>) -> Vec<(TileId, Vec<u8>)> {
    let merge = |four: [(f64, f64); 4]| {
        four.iter().fold((0.0, 0.0_f64), |all, one| (all.0 + one.0, all.1.max(one.1)))
    };
    let chunks = pyramid(residents, |people| (people, people), merge);
    let cell_km2 = residents.cell * residents.cell / 1e6;
    let encode = |(tile, chunk): (&TileId, &Chunk<(f64, f64)>)| {
        let pixel_km2 = |row: usize| {
            let y = (f64::from(tile.y) + (row as f64 + 0.5) / PIXELS as f64) * side(*tile);
            let kilometres = metres_per_unit(y) / 1000.0 * side(*tile) / PIXELS as f64;
            kilometres * kilometres
        };
        let areas: Vec<_> = (0..PIXELS).map(pixel_km2).collect();
        let pixel = |x, y| {
            let (people, fullest) = chunk.at(x, y);
            let peak = if tile.z < ZOOM { fullest / cell_km2 } else { 0.0 };
            Population::pixel(people / areas[y], peak)
        };
        (*tile, png(pixel))
    };
    chunks.par_iter().map(encode).collect()
}
