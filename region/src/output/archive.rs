//! Writing an archive so that its name is always either the old file or the whole new one.

use std::f64::consts::{PI, TAU};
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use atomic_file::AtomicWriteFile;
use basemap::{Mercator, TileId};
use pmtiles::{Compression, PmTilesWriter, TileCoord, TileType};
use serde_json::{Value, json};

use super::gzip::PortableGzip;
use super::{MAP_ZOOM, raster};
use crate::Error;

/// What an archive's header and metadata say.
pub(crate) struct Cover {
    pub(crate) format: TileType,
    pub(crate) tile_compression: Compression,
    pub(crate) zooms: (u8, u8),
    /// North-west and south-east.
    pub(crate) bounds: [Mercator; 2],
    pub(crate) start: (Mercator, u8),
    pub(crate) metadata: String,
}

impl Cover {
    pub(crate) fn of_map(metadata: &Value, bounds: [Mercator; 2], start: (Mercator, u8)) -> Self {
        Self {
            format: TileType::Mlt,
            // MLT and PNG are compressed already.
            tile_compression: Compression::None,
            zooms: (0, MAP_ZOOM),
            bounds,
            start,
            metadata: metadata.to_string(),
        }
    }

    pub(crate) fn of_raster(encoding: &str, bounds: [Mercator; 2], start: (Mercator, u8)) -> Self {
        let map = Self::of_map(&json!({ "encoding": encoding }), bounds, start);
        Self { format: TileType::Png, zooms: (0, raster::ZOOM), ..map }
    }
}

/// A new file, which is removed unless it is published.
pub(crate) struct Draft {
    file: AtomicWriteFile,
    path: PathBuf,
}

/// Longitude and latitude, the same on every platform.
fn degrees(at: Mercator) -> (f64, f64) {
    ((at.x - 0.5) * 360.0, libm::atan(libm::sinh(PI - TAU * at.y)) * 180.0 / PI)
}

fn coordinates(tile: TileId) -> io::Result<TileCoord> {
    TileCoord::new(tile.z, tile.x, tile.y).map_err(io::Error::other)
}

/// With no leaf directories, `pmtiles` leaves their offset at 0, which is within the header. This
/// puts the empty section in its usual place, just before the tiles.
fn place_empty_leaf_section(mut file: &File) -> io::Result<()> {
    const LEAF_OFFSET_FIELD: SeekFrom = SeekFrom::Start(40);
    let mut fields = [[0; 8]; 3];
    file.seek(LEAF_OFFSET_FIELD)?;
    file.read_exact(fields.as_flattened_mut())?;
    let [_, leaf_length, tile_offset] = fields;
    if u64::from_le_bytes(leaf_length) == 0 {
        file.seek(LEAF_OFFSET_FIELD)?;
        file.write_all(&tile_offset)?;
    }
    Ok(())
}

impl Draft {
    /// Fails now, before any work, if the file could not be put at `path`.
    pub(crate) fn new(path: &Path) -> Result<Self, Error> {
        let file =
            atomic_file::create(path).map_err(|cause| Error::Write { path: path.into(), cause })?;
        Ok(Self { file, path: path.into() })
    }

    /// Writes tiles in the archive's own order, in which equal neighbours share one entry.
    pub(crate) fn write_all(
        &mut self,
        cover: Cover,
        mut tiles: Vec<(TileId, Vec<u8>)>,
    ) -> Result<(), Error> {
        tiles.sort_by_key(|(tile, _)| {
            coordinates(*tile).map(|at| pmtiles::TileId::from(at).value()).ok()
        });
        self.write(cover, tiles.into_iter().map(Ok))
    }

    /// Writes tiles as they come. Equal ones are stored once.
    pub(crate) fn write(
        &mut self,
        cover: Cover,
        tiles: impl Iterator<Item = Result<(TileId, Vec<u8>), Error>>,
    ) -> Result<(), Error> {
        let failed = |cause| Error::Write { path: self.path.clone(), cause };
        let refused = |cause| failed(io::Error::other(cause));
        let ([(west, north), (east, south)], start) =
            (cover.bounds.map(degrees), degrees(cover.start.0));
        let mut writer = PmTilesWriter::new(cover.format)
            .tile_compression(cover.tile_compression)
            // Some readers take directories in no other compression.
            .internal_codec(PortableGzip)
            .min_zoom(cover.zooms.0)
            .max_zoom(cover.zooms.1)
            .bounds(west, south, east, north)
            .center(start.0, start.1)
            .center_zoom(cover.start.1)
            .metadata(cover.metadata)
            .create(self.file.as_file())
            .map_err(refused)?;
        for tile in tiles {
            let (tile, bytes) = tile?;
            writer.add_tile(coordinates(tile).map_err(failed)?, &bytes).map_err(refused)?;
        }
        writer.finalize().map_err(refused)?;
        place_empty_leaf_section(self.file.as_file()).map_err(failed)
    }

    pub(crate) fn publish(self) -> Result<(), Error> {
        let Self { file, path } = self;
        file.commit().map_err(|cause| Error::Write { path, cause })
    }
}
