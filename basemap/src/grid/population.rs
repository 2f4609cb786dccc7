//! Where people live.

use std::ops::Range;
use std::path::Path;

use super::{Chunks, Content, heat};
use crate::{Archive, ArchiveError, Basemap, TileId};

/// A pixel counts tenths of a person to the square kilometre.
pub(super) const STEPS_PER_PERSON: f64 = 10.0;
/// A tile above the coarsest zoom is added up from that zoom's, so there must not be too many.
const MAX_COARSEST_TILES: usize = 1 << 16;

/// A raster archive of population density. It reads tiles as it needs them, so a query may wait
/// for the disk.
pub struct Population {
    chunks: Chunks,
}

impl Population {
    /// The `encoding` in the metadata of an archive whose pixels are [`Population::pixel`]s.
    pub const ENCODING: &str = "population";

    /// Refuses an archive of anything else, saying what it holds.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, ArchiveError> {
        let archive = Archive::open(path)?;
        let content = Content::of(&archive);
        if content != Content::Population {
            return Err(archive.refusal(format!(
                "it holds {}, not population, which is raster tiles with the `encoding` `{}`",
                content.name(),
                Self::ENCODING
            )));
        }
        let population = Self { chunks: Chunks::new(archive)? };
        let [columns, rows] = population.coarsest_within(TileId { z: 0, x: 0, y: 0 });
        if columns.len().saturating_mul(rows.len()) > MAX_COARSEST_TILES {
            return Err(population.archive().refusal(format!(
                "its coarsest zoom spans over {MAX_COARSEST_TILES} tiles: add coarser zooms"
            )));
        }
        Ok(population)
    }

    /// The archive, whose warnings tell of damaged tiles.
    pub fn archive(&self) -> &Archive {
        &self.chunks.archive
    }

    /// The people who live in a tile of any zoom: none, where the archive says nothing.
    pub fn people(&mut self, tile: TileId) -> f64 {
        let z = self.archive().zooms().0;
        if tile.z < z {
            let [columns, rows] = self.coarsest_within(tile);
            let parts = rows.flat_map(|y| columns.clone().map(move |x| TileId { z, x, y }));
            return parts.map(|part| self.people(part)).sum();
        }
        let Some((source, chunk)) = self.chunks.nearest(tile) else { return 0.0 };
        let (corner, across) = source.locate(tile);
        // The pixels along an axis that the tile meets, and how much of each it covers.
        let covered = |axis: usize| {
            let pixels = chunk.size[axis] as f64;
            let (from, to) = (corner[axis] * pixels, (corner[axis] + 1.0 / across) * pixels);
            (from as usize..(to.ceil() as usize).min(chunk.size[axis]))
                .map(move |index| (index, to.min(index as f64 + 1.0) - from.max(index as f64)))
        };
        let [width, height] = chunk.size.map(|pixels| pixels as f64);
        let row = |(row, tall): (usize, f64)| {
            let steps = |(column, wide)| wide * f64::from(chunk.number(column, row).unwrap_or(0));
            let middle = source.exact_point([0.5, (row as f64 + 0.5) / height]);
            let kilometres = middle.metres_per_unit() * source.side() / 1000.0;
            covered(0).map(steps).sum::<f64>() * tall * kilometres * kilometres / (width * height)
        };
        covered(1).map(row).sum::<f64>() / STEPS_PER_PERSON
    }

    /// A map whose tiles are translucent pictures of the density, clear where nobody lives. Draw
    /// its scenes' images over another map, without their background. The arguments are those of
    /// [`Basemap::new`].
    pub fn heat_map(&self, cache_bytes: usize, wake: impl Fn() + Send + Sync + 'static) -> Basemap {
        Basemap::recoloured(self.archive().clone(), heat, cache_bytes, wake)
    }

    /// The pixel for a mean density in people to the square kilometre. `peak` is the greatest
    /// density among the finest pixels within it, which is what the heat map shows.
    pub fn pixel(mean: f64, peak: f64) -> [u8; 4] {
        let steps = ((mean * STEPS_PER_PERSON).round() as u32).min(0xff_ffff);
        let [_, red, green, blue] = steps.to_be_bytes();
        [red, green, blue, if peak > mean { heat::peak_level(peak) } else { u8::MAX }]
    }

    /// The columns and rows of the coarsest zoom that are in a tile and in the archive's bounds.
    fn coarsest_within(&self, tile: TileId) -> [Range<u32>; 2] {
        let z = self.archive().zooms().0;
        let [west, east] = self.archive().bounds();
        let across = f64::from(z).exp2();
        [(tile.x, west.x, east.x), (tile.y, west.y, east.y)].map(|(index, from, to)| {
            let edge = |index: f64| index * tile.side();
            let (from, to) = (from.max(edge(index.into())), to.min(edge(f64::from(index) + 1.0)));
            (from * across) as u32..(to * across).ceil() as u32
        })
    }
}
