//! The one file that explains a desync on any machine.

use std::fs::{self, File};
use std::io::{ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

use sim_deterministic::{Patch, Snapshot};

use super::testimony::{Stored, Testimony};
use crate::FileError;
use crate::atomic::draft_in;
use crate::blocks::{BlockKind, FileKind, Reader, pack};

/// The most letters of a peer's name in a report's.
const NAME_LETTERS: usize = 32;

/// The testimonies about one desync.
#[non_exhaustive]
pub struct Report {
    /// That of the peer that was outvoted.
    pub odd: Testimony,
    /// That of a peer whose world the game went on with, if one came.
    pub standing: Option<Testimony>,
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
        let (start, odd, standing): (Snapshot, Stored, Option<(Patch, Stored)>) = block.unpack()?;
        let standing = standing.map(|(own_start, standing)| {
            let start = start.clone().patched(own_start).map_err(|fault| block.damaged(fault))?;
            standing.starting_from(start, &block)
        });
        Ok(Self { standing: standing.transpose()?, odd: odd.starting_from(start, &block)? })
    }
}

/// Writes a report into `dir`, which is made if need be, and returns its path. It is named
/// `desync-TICK-PEER.ild`, with a number after that if the name is taken.
pub fn write_report(
    dir: &Path,
    odd: &Testimony,
    standing: Option<&Testimony>,
) -> Result<PathBuf, FileError> {
    let standing = standing.map(|standing| (standing.start.patch(&odd.start), standing.stored()));
    let block = pack(BlockKind::Evidence, &(&odd.start, odd.stored(), standing))?;
    let safe = |letter: char| if letter.is_alphanumeric() { letter } else { '_' };
    let peer: String = odd.peer().chars().take(NAME_LETTERS).map(safe).collect();
    let named = |suffix: &str| dir.join(format!("desync-{}-{peer}{suffix}.ild", odd.tick().0));
    fs::create_dir_all(dir)?;
    let mut draft = draft_in(dir)?;
    draft.write_all(&[FileKind::Report.header(), block].concat())?;
    draft.as_file().sync_all()?;
    // Peers on one machine may write into one folder at one moment.
    let (mut path, mut number) = (named(""), 1);
    while let Err(refused) = draft.persist_noclobber(&path) {
        if refused.error.kind() != ErrorKind::AlreadyExists {
            return Err(refused.error.into());
        }
        number += 1;
        (draft, path) = (refused.file, named(&format!("-{number}")));
    }
    Ok(path)
}
