//! The height of the ground.

use std::ops::Range;
use std::path::Path;

use super::{Chunks, Content, number};
use crate::{Archive, ArchiveError, Image, Mercator, TileId};

/// Terrarium counts 256ths of a metre from this far below the sea.
const TERRARIUM_FLOOR: f64 = 32_768.0;
/// From below the deepest trench to above the highest peak.
const EARTH_METRES: Range<f64> = -11_500.0..9_000.0;

/// How a pixel stands for a height.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HeightEncoding {
    /// Mapzen's Terrarium.
    Terrarium,
    /// Mapbox's Terrain-RGB.
    TerrainRgb,
}

impl HeightEncoding {
    fn metres(self, number: u32) -> f64 {
        match self {
            Self::Terrarium => f64::from(number) / 256.0 - TERRARIUM_FLOOR,
            Self::TerrainRgb => f64::from(number) / 10.0 - 10_000.0,
        }
    }

    /// For each pixel that has data, whether it is a height found on Earth.
    fn plausible(self, image: &Image) -> impl Iterator<Item = bool> {
        let numbers = image.rgba.as_chunks().0.iter().filter_map(|pixel| number(*pixel));
        numbers.map(move |number| EARTH_METRES.contains(&self.metres(number)))
    }
}

/// A raster archive of heights. It reads tiles as it needs them, so a query may wait for the disk.
#[derive(Clone)]
pub struct Heights {
    chunks: Chunks,
    encoding: HeightEncoding,
}

impl Heights {
    /// The `encoding` in the metadata of an archive whose pixels are [`Heights::pixel`]s.
    pub const ENCODING: &str = "terrarium";

    /// Refuses an archive of anything else, saying what it holds.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, ArchiveError> {
        Self::open_as(path.as_ref(), None)
    }

    /// An encoding that the user has stated comes before that of the metadata.
    pub(crate) fn open_as(
        path: &Path,
        stated: Option<HeightEncoding>,
    ) -> Result<Self, ArchiveError> {
        let archive = Archive::open(path)?;
        let encoding = match (Content::of(&archive), stated) {
            (Content::Heights(_) | Content::Pictures, Some(stated)) => stated,
            (Content::Heights(found), None) => found,
            (other, _) => {
                let advice = match other {
                    Content::Pictures => "; if it does hold heights, give --heights-encoding",
                    _ => "",
                };
                return Err(archive.refusal(format!(
                    "it holds {}, not heights, which are raster tiles with the `encoding` \
                     `terrarium` or `mapbox`{advice}",
                    other.name()
                )));
            }
        };
        let heights = Self { chunks: Chunks::new(archive)?, encoding };
        if stated.is_some() {
            heights.check_encoding()?;
        }
        Ok(heights)
    }

    /// Refuses an encoding in which the first tile has data, and none of it is a height on Earth.
    fn check_encoding(&self) -> Result<(), ArchiveError> {
        let sample = Content::sample(self.archive());
        if sample.and_then(|tile| self.encoding.plausible(&tile).max()) != Some(false) {
            return Ok(());
        }
        Err(self.archive().refusal(format!(
            "in the encoding given, its first tile has no height from {} to {} m",
            EARTH_METRES.start, EARTH_METRES.end
        )))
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
        Some((tile, chunk.size, self.encoding.metres(number)))
    }
}

/// Whether every pixel is a height found on Earth. Grey is left out: it would pass, if not too dark
/// or light, and no landscape has its three bytes equal everywhere.
pub(super) fn could_be_terrarium(image: &Image) -> bool {
    let pixels = image.rgba.as_chunks::<4>().0;
    HeightEncoding::Terrarium.plausible(image).all(|is_plausible| is_plausible)
        && pixels.iter().any(|[red, green, blue, _]| red != green || green != blue)
}
