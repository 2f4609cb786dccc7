//! Raster archives whose pixels are numbers: heights and population.

mod heat;
mod heights;
mod population;

use std::collections::HashMap;
use std::sync::Arc;

pub(crate) use self::heat::heat;
pub use self::heights::Heights;
pub use self::population::Population;
use crate::{Archive, Image, TileId, decode};

const CACHE_BYTES: usize = 32 << 20;

/// What an archive holds, as far as its metadata and its first tile tell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Content {
    Vectors,
    Pictures,
    Terrarium,
    TerrainRgb,
    Population,
}

impl Content {
    fn of(archive: &Archive) -> Self {
        match archive.encoding() {
            _ if !archive.is_raster() => Self::Vectors,
            "terrarium" => Self::Terrarium,
            "mapbox" => Self::TerrainRgb,
            Population::ENCODING => Self::Population,
            // Many Terrarium archives do not say that they are.
            "" if Self::sample(archive).is_some_and(|tile| heights::could_be_terrarium(&tile)) => {
                Self::Terrarium
            }
            _ => Self::Pictures,
        }
    }

    /// The first tile, unless it is a JPEG, which cannot hold exact numbers.
    fn sample(archive: &Archive) -> Option<Image> {
        let bytes = archive.first_tile().filter(|bytes| !bytes.starts_with(&[0xff, 0xd8]))?;
        decode::image(&bytes).ok()
    }

    fn name(self) -> &'static str {
        match self {
            Self::Vectors => "a vector map",
            Self::Pictures => "ordinary pictures",
            Self::Terrarium | Self::TerrainRgb => "heights",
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

/// An archive's tiles, decoded as they are needed.
struct Chunks {
    archive: Archive,
    /// `None` for a tile that is missing or damaged.
    cache: HashMap<TileId, Option<Arc<Chunk>>>,
    bytes: usize,
}

impl Chunks {
    fn new(archive: Archive) -> Self {
        Self { archive, cache: HashMap::new(), bytes: 0 }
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
            let image = bytes.and_then(|bytes| decode::image(&bytes));
            image.inspect_err(|cause| self.archive.report_damage(tile, cause)).ok()
        });
        let chunk = image.map(|image| Arc::new(Chunk::new(&image)));
        self.bytes += 96 + chunk.as_ref().map_or(0, |chunk| size_of_val(&chunk.pixels[..]));
        self.cache.insert(tile, chunk.clone());
        chunk
    }
}
