//! What a save says of how its world was shown. None of it is state, and no hash covers it.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use hashes::Hash;
use serde::{Deserialize, Serialize};

use crate::FileError;
use crate::blocks::{BlockKind, FileKind, Reader, damaged};

/// An archive's header and root directory lie within this many bytes of its start.
const FINGERPRINTED_BYTES: u64 = 16 << 10;

/// Where a window looked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Camera {
    /// Of its middle, in 10⁻⁷ degrees.
    pub latitude: i32,
    /// Likewise.
    pub longitude: i32,
    /// In thousandths.
    pub zoom: u16,
}

/// A map's file, with nothing of the folder that it was in, since saves are passed around.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct MapFile {
    /// The last part of its path. One that was read from a save may be any text.
    pub name: String,
    /// What tells it from another of that name.
    pub fingerprint: [u8; 8],
}

impl MapFile {
    /// Of the file at `path`, if that can be read.
    pub fn of(path: &Path) -> Option<Self> {
        let (file, mut start) = (File::open(path).ok()?, Vec::new());
        file.take(FINGERPRINTED_BYTES).read_to_end(&mut start).ok()?;
        let name = path.file_name()?.to_string_lossy().into_owned();
        Some(Self { name, fingerprint: Hash::of(&start).short() })
    }
}

/// The camera, and the map with its layers.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Scenery {
    /// Where the window looked.
    pub camera: Option<Camera>,
    /// The map.
    pub map: Option<MapFile>,
    /// The population layer.
    pub population: Option<MapFile>,
    /// The heights layer.
    pub heights: Option<MapFile>,
    /// The encoding of the heights, if the user stated it.
    pub heights_encoding: Option<String>,
}

impl Scenery {
    /// That of the save at `path`, if it has any. The world is passed over unread.
    pub fn of_save(path: &Path) -> Result<Option<Self>, FileError> {
        let mut reader = Reader::new(File::open(path)?);
        reader.expect_header(FileKind::Save)?;
        reader.skip_block()?;
        Self::at_end(reader)
    }

    /// Reads all that follows a save's world.
    pub(crate) fn at_end(mut reader: Reader<impl Read>) -> Result<Option<Self>, FileError> {
        let offset = reader.offset;
        match reader.next_block()? {
            None if reader.offset == offset => Ok(None),
            Some(block) if block.kind == BlockKind::Scenery => {
                reader.expect_end()?;
                block.decode().map(Some)
            }
            _ => Err(damaged(offset, "bytes follow its end")),
        }
    }
}
