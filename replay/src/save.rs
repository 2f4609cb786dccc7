//! Saves: one keyframe.

use std::io::{Read, Write};
use std::path::Path;

use hashes::Hash;
use serde::{Deserialize, Serialize};
use sim_deterministic::{Snapshot, World};

use crate::blocks::{BlockKind, FileKind, Reader, damaged, pack};
use crate::{FileError, write_atomically};

/// A whole world and its whole hash.
#[derive(Serialize, Deserialize)]
pub(crate) struct Keyframe {
    pub(crate) hash: Hash,
    pub(crate) snapshot: Snapshot,
}

impl Keyframe {
    pub(crate) fn pack(kind: BlockKind, world: &mut World) -> Result<Vec<u8>, FileError> {
        pack(kind, &Self { hash: world.hash(), snapshot: world.snapshot() })
    }
}

pub(crate) fn read(source: impl Read) -> Result<World, FileError> {
    let block = Reader::new(source).only_block(FileKind::Save, BlockKind::Keyframe)?;
    let Keyframe { hash, snapshot } = block.unpack()?;
    load(snapshot, hash, block.offset)
}

/// The world of a snapshot from the block at `offset`, which must have the hash claimed.
pub(crate) fn load(snapshot: Snapshot, hash: Hash, offset: u64) -> Result<World, FileError> {
    let mut world = World::restore(snapshot).map_err(|fault| damaged(offset, fault))?;
    match world.hash() == hash {
        true => Ok(world),
        false => Err(damaged(offset, "its world does not have its hash")),
    }
}

/// The bytes of a save.
pub fn to_bytes(world: &mut World) -> Result<Vec<u8>, FileError> {
    Ok([FileKind::Save.header(), Keyframe::pack(BlockKind::Keyframe, world)?].concat())
}

/// The world in the bytes of a save.
pub fn from_bytes(bytes: &[u8]) -> Result<World, FileError> {
    read(bytes)
}

/// Saves a world, replacing any file at `path` atomically.
pub fn save(world: &mut World, path: &Path) -> Result<(), FileError> {
    let bytes = to_bytes(world)?;
    write_atomically(path, |file| file.write_all(&bytes))?;
    Ok(())
}
