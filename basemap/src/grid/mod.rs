//! Raster archives whose pixels are numbers: heights and population.
//!
//! This module decodes and caches their tiles. `heights` and `population` give the numbers their
//! meaning, and `heat` colours population for drawing.

mod heat;
mod heights;
mod population;

use std::collections::HashMap;
use std::sync::Arc;

pub(crate) use self::heat::heat;
pub use self::heights::{HeightEncoding, Heights};
pub use self::population::Population;
use crate::{Archive, ArchiveError, Image, TileId, decode};

const CACHE_BYTES: usize = 32 << 20;

/// What an archive holds, as far as its metadata and its first tile tell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Content {
    Vectors,
    Pictures,
    Heights(HeightEncoding),
    Population,
}

impl Content {
    pub(crate) fn of(archive: &Archive) -> Self {
        match archive.encoding() {
            _ if !archive.is_raster() => Self::Vectors,
            Heights::ENCODING => Self::Heights(HeightEncoding::Terrarium),
            "mapbox" | "terrain-rgb" => Self::Heights(HeightEncoding::TerrainRgb),
            Population::ENCODING => Self::Population,
            // Many Terrarium archives do not say that they are.
            "" if Self::sample(archive).is_some_and(|tile| heights::could_be_terrarium(&tile)) => {
                Self::Heights(HeightEncoding::Terrarium)
            }
            _ => Self::Pictures,
        }
    }

    fn sample(archive: &Archive) -> Option<Image> {
        decode::image(&archive.first_tile()?).ok()
    }

    fn name(self) -> &'static str {
        match self {
            Self::Vectors => "a vector map",
            Self::Pictures => "ordinary pictures",
            Self::Heights(_) => "heights",
            Self::Population => "population",
        }
    }
}

/// The number that a pixel's red, green and blue spell, or `None` if it is transparent.
fn number([red, green, blue, alpha]: [u8; 4]) -> Option<u32> {
    (alpha > 0).then(|| u32::from_be_bytes([0, red, green, blue]))
}

/// One tile's pixels. Sea and empty land take four bytes.
struct Chunk {
    size: [usize; 2],
    /// Row by row, or a single pixel that stands for all.
    pixels: Vec<[u8; 4]>,
}

impl Chunk {
    fn new(image: &Image) -> Self {
        let pixels = image.rgba.as_chunks().0;
        let uniform = pixels.iter().all(|pixel| *pixel == pixels[0]);
        let pixels = if uniform { &pixels[..1] } else { pixels }.to_vec();
        Self { size: [image.width as usize, image.height as usize], pixels }
    }

    fn number(&self, column: usize, row: usize) -> Option<u32> {
        number(match self.pixels[..] {
            [only] => only,
            _ => self.pixels[row * self.size[0] + column],
        })
    }
}

/// Refuses a format in which a pixel may not be the number that was written. An error of 1 in the
/// red of a Terrarium pixel is 256 m.
fn check_lossless(tile: &[u8]) -> Result<(), String> {
    decode::lossy_format(tile).map_or(Ok(()), |format| {
        Err(format!("{format} does not keep exact numbers; use PNG or lossless WebP"))
    })
}

/// An archive's tiles, decoded as they are needed.
#[derive(Clone)]
struct Chunks {
    archive: Archive,
    /// `None` for a tile that is missing or damaged.
    cache: HashMap<TileId, Option<Arc<Chunk>>>,
    bytes: usize,
}

impl Chunks {
    /// Refuses an archive whose first tile is lossy, or the finest one at its centre.
    fn new(archive: Archive) -> Result<Self, ArchiveError> {
        let centre = TileId::at(archive.start().0, archive.zooms().1);
        for tile in
            [archive.first_tile(), archive.tile(centre).unwrap_or_default()].iter().flatten()
        {
            check_lossless(tile).map_err(|cause| archive.refusal(cause))?;
        }
        Ok(Self { archive, cache: HashMap::new(), bytes: 0 })
    }

    /// A tile, or the nearest ancestor that the archive has.
    fn nearest(&mut self, tile: TileId) -> Option<(TileId, Arc<Chunk>)> {
        let (coarsest, finest) = self.archive.zooms();
        let mut sources = (coarsest..=finest.min(tile.z)).rev().map(|z| tile.ancestor(z));
        sources.find_map(|source| Some((source, self.exactly(source)?)))
    }

    fn exactly(&mut self, tile: TileId) -> Option<Arc<Chunk>> {
        if let Some(known) = self.cache.get(&tile) {
            return known.clone();
        }
        // Queries keep to one neighbourhood for long, so starting afresh costs little.
        if self.bytes > CACHE_BYTES {
            (self.cache, self.bytes) = Default::default();
        }
        let image = self.archive.tile(tile).transpose().and_then(|bytes| {
            let image =
                bytes.and_then(|bytes| check_lossless(&bytes).and_then(|()| decode::image(&bytes)));
            image.inspect_err(|cause| self.archive.report_damage(tile, cause)).ok()
        });
        let chunk = image.map(|image| Arc::new(Chunk::new(&image)));
        self.bytes += 96 + chunk.as_ref().map_or(0, |chunk| size_of_val(&chunk.pixels[..]));
        self.cache.insert(tile, chunk.clone());
        chunk
    }
}
