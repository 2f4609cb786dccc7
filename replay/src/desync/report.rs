//! The one file that explains a desync on any machine.

use std::fs::{self, File};
use std::io::{ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

use sim_deterministic::stored::State;

use super::dump::{DesyncDump, Unchecked};
use crate::FileError;
use crate::blocks::{BlockKind, FileKind, Reader, encode_block};

/// The most letters of a peer's name in a report's.
const NAME_LETTERS: usize = 32;

/// The dumps about one desync.
pub struct Report {
    /// That of the peer that was outvoted.
    pub diverged: DesyncDump,
    /// That of a peer whose world the game went on with, if one came.
    pub reference: Option<DesyncDump>,
}

impl Report {
    /// Reads a report.
    pub fn open(path: &Path) -> Result<Self, FileError> {
        Self::read(File::open(path)?)
    }

    pub(crate) fn from_bytes(bytes: &[u8]) -> Result<Self, FileError> {
        Self::read(bytes)
    }

    fn read(source: impl Read) -> Result<Self, FileError> {
        let block = Reader::new(source).only_block(FileKind::Report, BlockKind::Evidence)?;
        let (diverged, reference) = block.read(|reader| {
            let start = reader.snapshot()?;
            let (diverged, has_reference) =
                (Unchecked::read(reader, start.clone())?, reader.value::<bool>()?);
            let own_start = has_reference.then(|| reader.patched(start)).transpose()?;
            Ok((diverged, own_start.map(|start| Unchecked::read(reader, start)).transpose()?))
        })?;
        Ok(Self {
            diverged: diverged.check(&block)?,
            reference: reference.map(|it| it.check(&block)).transpose()?,
        })
    }
}

/// Writes a report into `dir`, which is made if need be, and returns its path. It is named
/// `desync-TICK-PEER.ild`, with a number after that if the name is taken.
pub fn write_report(
    dir: &Path,
    diverged: &DesyncDump,
    reference: Option<&DesyncDump>,
) -> Result<PathBuf, FileError> {
    let own_start = reference.map(|reference| reference.start.patch(&diverged.start));
    let reference = own_start.as_ref().map(State::Patch).zip(reference.map(DesyncDump::ending));
    let block = encode_block(
        BlockKind::Evidence,
        &(State::Snapshot(&diverged.start), diverged.ending(), reference),
    )?;
    let safe = |letter: char| if letter.is_alphanumeric() { letter } else { '_' };
    let peer: String = diverged.peer().chars().take(NAME_LETTERS).map(safe).collect();
    let named = |suffix: &str| dir.join(format!("desync-{}-{peer}{suffix}.ild", diverged.tick().0));
    fs::create_dir_all(dir)?;
    // Peers on one machine may write into one folder at one moment, so the name is taken first.
    let (mut path, mut number) = (named(""), 1);
    while let Err(error) = File::create_new(&path) {
        if error.kind() != ErrorKind::AlreadyExists {
            return Err(error.into());
        }
        number += 1;
        path = named(&format!("-{number}"));
    }
    let bytes = [FileKind::Report.header(), block].concat();
    atomic_file::write(&path, |file| file.write_all(&bytes))
        .inspect_err(|_| _ = fs::remove_file(&path))?;
    Ok(path)
}
