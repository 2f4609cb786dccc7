//! The height of the ground.

use std::path::Path;

use super::{Chunks, Content, number};
use crate::{Archive, ArchiveError, Image, Mercator, TileId};

/// Terrarium counts 256ths of a metre from this far below the sea.
const TERRARIUM_FLOOR: f64 = 32_768.0;

/// A raster archive of heights, in the Terrarium or the Mapbox Terrain-RGB encoding. It reads
/// tiles as it needs them, so a query may wait for the disk.
pub struct Heights {
    chunks: Chunks,
    metres: fn(u32) -> f64,
}

impl Heights {
    /// The `encoding` in the metadata of an archive whose pixels are [`Heights::pixel`]s.
    pub const ENCODING: &str = "terrarium";

    /// Refuses an archive of anything else, saying what it holds.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, ArchiveError> {
        let archive = Archive::open(path)?;
        let metres = match Content::of(&archive) {
            Content::Terrarium => terrarium,
            Content::TerrainRgb => terrain_rgb,
            other => {
                return Err(archive.refusal(format!(
                    "it holds {}, not heights, which are raster tiles with the `encoding` \
                     `terrarium` or `mapbox`",
                    other.name()
                )));
            }
        };
        Ok(Self { chunks: Chunks::new(archive), metres })
    }

    /// The archive, whose warnings tell of damaged tiles.
    pub fn archive(&self) -> &Archive {
        &self.chunks.archive
    }

    /// Metres above the sea, between the four nearest pixels of the finest tile there is. `None`
    /// where the archive has no tile or is transparent.
    pub fn at(&mut self, point: Mercator) -> Option<f64> {
        let (tile, size, metres) = self.nearest_pixel(point)?;
        let pitch = size.map(|pixels| tile.side() / pixels as f64);
        // A pixel gives the height at its middle.
        let [x, y] = [point.x / pitch[0] - 0.5, point.y / pitch[1] - 0.5];
        let (east, south) = (x - x.floor(), y - y.floor());
        let mut corner = |right: f64, down: f64| {
            let (x, y) = (x.floor() + 0.5 + right, y.floor() + 0.5 + down);
            let pixel = self.nearest_pixel(Mercator { x: x * pitch[0], y: y * pitch[1] });
            pixel.map_or(metres, |(_, _, metres)| metres)
        };
        let mut row = |down| corner(0.0, down) * (1.0 - east) + corner(1.0, down) * east;
        Some(row(0.0) * (1.0 - south) + row(1.0) * south)
    }

    /// The Terrarium pixel that is nearest to a height in metres.
    pub fn pixel(metres: f64) -> [u8; 3] {
        let steps = (((metres + TERRARIUM_FLOOR) * 256.0).round() as u32).min(0xff_ffff);
        let [_, red, green, blue] = steps.to_be_bytes();
        [red, green, blue]
    }

    /// The tile that holds a point, its size in pixels, and the height of the pixel there.
    fn nearest_pixel(&mut self, point: Mercator) -> Option<(TileId, [usize; 2], f64)> {
        if !(point.x.is_finite() && (0.0..=1.0).contains(&point.y)) {
            return None;
        }
        let (tile, chunk) = self.chunks.nearest(TileId::at(point, self.archive().zooms().1))?;
        let index = |unit: f64, first: u32, pixels: usize| {
            (((unit / tile.side() - f64::from(first)) * pixels as f64) as usize).min(pixels - 1)
        };
        let column = index(point.x.rem_euclid(1.0), tile.x, chunk.size[0]);
        let number = chunk.number(column, index(point.y, tile.y, chunk.size[1]))?;
        Some((tile, chunk.size, (self.metres)(number)))
    }
}

fn terrarium(number: u32) -> f64 {
    f64::from(number) / 256.0 - TERRARIUM_FLOOR
}

fn terrain_rgb(number: u32) -> f64 {
    f64::from(number) / 10.0 - 10_000.0
}

/// Whether every pixel is a height found on Earth. Grey is left out: it would pass, if not too dark
/// or light, and no landscape has its three bytes equal everywhere.
pub(super) fn could_be_terrarium(image: &Image) -> bool {
    let pixels = image.rgba.as_chunks::<4>().0;
    let mut heights = pixels.iter().filter_map(|pixel| number(*pixel)).map(terrarium);
    heights.all(|metres| (-11_500.0..9_000.0).contains(&metres))
        && pixels.iter().any(|[red, green, blue, _]| red != green || green != blue)
}
