//! Saves: one keyframe.

use std::io::{Read, Write};
use std::path::Path;

use hashes::Hash;
use serde::{Deserialize, Serialize};
use sim_deterministic::{Snapshot, World};

use crate::blocks::{Block, BlockKind, FileKind, Reader, pack};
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

    /// The world in a block, and the hash that the block claims for it.
    pub(crate) fn unpack(block: &Block) -> Result<(World, Hash), FileError> {
        let Self { hash, snapshot } = block.unpack()?;
        Ok((World::restore(snapshot).map_err(|fault| block.damaged(fault))?, hash))
    }

    /// The world in a block, which must have the hash claimed.
    pub(crate) fn load(block: &Block) -> Result<World, FileError> {
        let (mut world, hash) = Self::unpack(block)?;
        match world.hash() == hash {
            true => Ok(world),
            false => Err(block.damaged("its world does not have its hash")),
        }
    }
}

pub(crate) fn read(reader: &mut Reader<impl Read>) -> Result<World, FileError> {
    let block = reader.first_block()?;
    reader.expect_end()?;
    Keyframe::load(&block)
}

/// The bytes of a save.
pub fn to_bytes(world: &mut World) -> Result<Vec<u8>, FileError> {
    Ok([FileKind::Save.header(), Keyframe::pack(BlockKind::Keyframe, world)?].concat())
}

/// The world in the bytes of a save.
pub fn from_bytes(bytes: &[u8]) -> Result<World, FileError> {
    read(&mut Reader::new(bytes)?)
}

/// Saves a world, replacing any file at `path` atomically.
pub fn save(world: &mut World, path: &Path) -> Result<(), FileError> {
    let bytes = to_bytes(world)?;
    write_atomically(path, |file| file.write_all(&bytes))?;
    Ok(())
}
