//! Saves and recordings: writing, reading and verifying. `docs/files.md` gives the formats.

mod atomic;
mod blocks;
mod error;
mod recording;
mod save;
#[cfg(test)]
mod tests;
mod verify;

use std::path::Path;

use sim_deterministic::World;

pub use atomic::{check_writable, write_atomically};
pub use error::FileError;
pub use recording::{Chain, LONGEST_FRAME, Recorder};
pub use save::{from_bytes, save, to_bytes};
pub use verify::{Verification, verify};

use crate::blocks::{FileKind, Reader};

/// The version of the file formats. It rises when the same state is stored as other bytes.
pub const FORMAT_VERSION: u32 = 1;

/// A world from a file.
pub struct Opened {
    /// The world.
    pub world: World,
    /// Whether it is the last whole block of a recording that was cut off.
    pub truncated: bool,
}

/// Opens a save, or the end of a recording. The contents say which it is, not the name.
/// A recording that was cut off is replayed, and `progress` is told how that is going.
pub fn open(path: &Path, progress: &mut dyn FnMut(u64, u64)) -> Result<Opened, FileError> {
    let mut reader = Reader::open(path)?;
    match reader.kind {
        FileKind::Save => Ok(Opened { world: save::read(&mut reader)?, truncated: false }),
        FileKind::Recording => verify::end_of(reader, progress),
    }
}
