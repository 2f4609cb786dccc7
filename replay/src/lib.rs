//! Saves, recordings and desync reports: writing, reading, seeking, verifying and comparing.
//! `docs/developers/files.md` gives the formats.
//!
//! Every file is a list of `blocks`: a `save` has one and its `scenery`, a `recording` many, and a
//! `desync` report holds two peers' states. `diff` compares any of them, and `describe` puts what
//! it finds into words. `minimise` shrinks a recording to the cause of a fault.

mod blocks;
mod describe;
mod desync;
mod diff;
mod error;
pub mod fuzzing;
mod minimise;
mod recording;
mod save;
mod scenery;
#[cfg(test)]
mod tests;

use std::fs::File;
use std::io::Read;
use std::path::Path;

use sim_deterministic::World;

pub use blocks::{FileKind, Versions};
pub use describe::{describe_command, describe_refusal};
pub use desync::{DesyncDump, Machine, Report, StateHistory, write_report};
pub use diff::{Diff, Difference};
pub use error::FileError;
pub use minimise::{Fault, Reproduction};
pub use recording::{
    Entry, EntryKind, LONGEST_FRAME, Mark, Marked, Note, Playback, Recorder, Recording, Step,
    Verification,
};
pub use save::{from_bytes, frozen_to_bytes, save, save_frozen, to_bytes};
pub use scenery::{Camera, MapFile, Scenery};
pub use sim_deterministic::stored::FORMAT_VERSION;

use crate::blocks::{FILE_HEADER_BYTES, Reader};

/// A world from a file.
pub struct Opened {
    /// The world.
    pub world: World,
    /// Whether it is the last whole block of a recording that was cut off.
    pub truncated: bool,
}

/// Opens a save, or the end of a recording. The contents say which it is, not the name.
/// All of a recording is checked for damage, and `progress` is told how that is going.
pub fn open(path: &Path, progress: &mut dyn FnMut(u64, u64)) -> Result<Opened, FileError> {
    // The header is read only once, since a save may come through a pipe.
    let mut file = File::open(path)?;
    let header = Reader::new(&mut file).take(FILE_HEADER_BYTES as u64)?;
    if Reader::new(header.as_slice()).expect_header(FileKind::Recording).is_err() {
        return Ok(Opened { world: save::read(header.chain(file))?, truncated: false });
    }
    let recording = Recording::checked(file, progress)?;
    Ok(Opened { world: recording.end()?, truncated: recording.is_truncated() })
}
