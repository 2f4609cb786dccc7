//! The one file that explains a desync on any machine.

use std::fs::{self, File};
use std::io::{ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

use sim_deterministic::stored::State;

use super::testimony::{Testimony, Unchecked};
use crate::FileError;
use crate::blocks::{BlockKind, FileKind, Reader, pack};

/// The most letters of a peer's name in a report's.
const NAME_LETTERS: usize = 32;

/// The testimonies about one desync.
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
        let (odd, standing) = block.read(|reader| {
            let start = reader.snapshot()?;
            let (odd, has_standing) =
                (Unchecked::read(reader, start.clone())?, reader.value::<bool>()?);
            let own_start = has_standing.then(|| reader.patched(start)).transpose()?;
            Ok((odd, own_start.map(|start| Unchecked::read(reader, start)).transpose()?))
        })?;
        Ok(Self {
            odd: odd.check(&block)?,
            standing: standing.map(|it| it.check(&block)).transpose()?,
        })
    }
}

/// Writes a report into `dir`, which is made if need be, and returns its path. It is named
/// `desync-TICK-PEER.ild`, with a number after that if the name is taken.
pub fn write_report(
    dir: &Path,
    odd: &Testimony,
    standing: Option<&Testimony>,
) -> Result<PathBuf, FileError> {
    let own_start = standing.map(|standing| standing.start.patch(&odd.start));
    let standing = own_start.as_ref().map(State::Patch).zip(standing.map(Testimony::ending));
    let block = pack(BlockKind::Evidence, &(State::Snapshot(&odd.start), odd.ending(), standing))?;
    let safe = |letter: char| if letter.is_alphanumeric() { letter } else { '_' };
    let peer: String = odd.peer().chars().take(NAME_LETTERS).map(safe).collect();
    let named = |suffix: &str| dir.join(format!("desync-{}-{peer}{suffix}.ild", odd.tick().0));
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
