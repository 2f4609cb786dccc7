//! Saves: one keyframe, and then any scenery.

use std::io::{Read, Write};
use std::path::Path;

use hashes::Hash;
use sim_deterministic::stored::State;
use sim_deterministic::{Frozen, Snapshot, World};

use crate::blocks::{Block, BlockKind, FileKind, Reader, damaged, encode_block};
use crate::{FileError, Scenery};

/// A block of a whole world: its hash, and then its state.
pub(crate) fn pack_world(kind: BlockKind, world: &Frozen) -> Result<Vec<u8>, FileError> {
    encode_block(kind, &(world.hash(), State::Frozen(world)))
}

/// The hash that such a block claims, and its state, unchecked.
pub(crate) fn decode_snapshot(block: &Block) -> Result<(Hash, Snapshot), FileError> {
    block.read(|reader| Ok((reader.value()?, reader.snapshot()?)))
}

pub(crate) fn read(source: impl Read) -> Result<World, FileError> {
    let mut reader = Reader::new(source);
    let mut block = reader.first_block(FileKind::Save, BlockKind::Keyframe)?;
    Scenery::at_end(reader)?;
    let (hash, world) = block.consume(|reader| Ok((reader.value()?, reader.world()?)))?;
    checked(world, block.versions.are_current().then_some(hash), block.offset)
}

/// The world of the block at `offset`, unless it should have a hash and has another.
pub(crate) fn checked(
    mut world: World,
    hash: Option<Hash>,
    offset: u64,
) -> Result<World, FileError> {
    match hash.is_none_or(|hash| world.hash() == hash) {
        true => Ok(world),
        false => Err(damaged(offset, "its world does not have its hash")),
    }
}

/// The bytes of a save of a frozen world.
pub fn frozen_to_bytes(world: &Frozen) -> Result<Vec<u8>, FileError> {
    Ok([FileKind::Save.header(), pack_world(BlockKind::Keyframe, world)?].concat())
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
pub fn save_frozen(
    world: &Frozen,
    scenery: Option<&Scenery>,
    path: &Path,
) -> Result<(), FileError> {
    let mut bytes = frozen_to_bytes(world)?;
    if let Some(scenery) = scenery {
        bytes.extend(encode_block(BlockKind::Scenery, scenery)?);
    }
    atomic_file::write(path, |file| file.write_all(&bytes))?;
    Ok(())
}

/// Saves a world, replacing any file at `path` atomically.
pub fn save(world: &mut World, path: &Path) -> Result<(), FileError> {
    save_frozen(&world.freeze(), None, path)
}
