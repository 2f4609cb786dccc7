//! Saves: one keyframe.

use std::io::{Read, Write};
use std::path::Path;

use hashes::Hash;
use serde::Deserialize;
use sim_deterministic::{Frozen, Snapshot, World};

use crate::FileError;
use crate::blocks::{Block, BlockKind, FileKind, Reader, damaged, pack};

/// A whole world and its whole hash, as a [`Frozen`] one is encoded.
#[derive(Deserialize)]
pub(crate) struct Keyframe {
    pub(crate) hash: Hash,
    pub(crate) snapshot: Snapshot,
}

pub(crate) fn read(source: impl Read) -> Result<World, FileError> {
    unpack(&Reader::new(source).only_block(FileKind::Save, BlockKind::Keyframe)?)
}

fn checked(mut world: World, hash: Hash, offset: u64) -> Result<World, FileError> {
    match world.hash() == hash {
        true => Ok(world),
        false => Err(damaged(offset, "its world does not have its hash")),
    }
}

/// The world of a block that has a whole one.
fn unpack(block: &Block) -> Result<World, FileError> {
    let (world, hash) = World::load(block.stream()?).map_err(|fault| block.damaged(fault))?;
    checked(world, hash, block.offset)
}

/// The world of a snapshot from the block at `offset`, which must have the hash claimed.
pub(crate) fn load(snapshot: Snapshot, hash: Hash, offset: u64) -> Result<World, FileError> {
    checked(World::restore(snapshot).map_err(|fault| damaged(offset, fault))?, hash, offset)
}

/// The bytes of a save of a frozen world.
pub fn frozen_to_bytes(world: &Frozen) -> Result<Vec<u8>, FileError> {
    Ok([FileKind::Save.header(), pack(BlockKind::Keyframe, world)?].concat())
}

/// The bytes of a save.
pub fn to_bytes(world: &mut World) -> Result<Vec<u8>, FileError> {
    frozen_to_bytes(&world.freeze())
}

/// The world in the bytes of a save.
pub fn from_bytes(bytes: &[u8]) -> Result<World, FileError> {
    read(bytes)
}

/// Saves a frozen world, replacing any file at `path` atomically.
pub fn save_frozen(world: &Frozen, path: &Path) -> Result<(), FileError> {
    let bytes = frozen_to_bytes(world)?;
    atomic_file::write(path, |file| file.write_all(&bytes))?;
    Ok(())
}

/// Saves a world, replacing any file at `path` atomically.
pub fn save(world: &mut World, path: &Path) -> Result<(), FileError> {
    save_frozen(&world.freeze(), path)
}
