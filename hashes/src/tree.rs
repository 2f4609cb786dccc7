//! The definition of the hash tree, computed from nothing.
//!
//! Records in key order fall into chunks, and chunks into groups. Each key says for itself
//! whether it opens a chunk or a group, so an insertion moves no other boundary, and counted
//! keys and scattered keys give equally full chunks.

use crate::Hash;

/// A group holds 2 to this power of chunks on average.
const GROUP_BITS: u32 = 6;

/// A section's chunks hold 2 to this power of records on average. It is part of the hash.
#[derive(Clone, Copy, Debug)]
pub struct ChunkSize(pub u32);

impl ChunkSize {
    pub(crate) fn opens_chunk(self, key: u64) -> bool {
        key != 0 && scramble(key).trailing_zeros() >= self.0
    }

    pub(crate) fn opens_group(self, key: u64) -> bool {
        key != 0 && scramble(key).trailing_zeros() >= self.0 + GROUP_BITS
    }
}

/// Spreads the bits of a key (the SplitMix64 finaliser).
#[inline]
pub fn scramble(key: u64) -> u64 {
    let mixed = (key ^ (key >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    mixed ^ (mixed >> 31)
}

/// The first byte hashed at each level, so that no level can pass for another.
#[derive(Clone, Copy)]
pub(crate) enum Level {
    Chunk,
    Group,
    Section,
    State,
}

/// Hashes records, which `encode` must write in a form that shows where it ends.
pub(crate) fn hash_records<T>(
    records: impl Iterator<Item = (u64, T)>,
    encode: &impl Fn(T, &mut Vec<u8>),
    buffer: &mut Vec<u8>,
) -> Option<Hash> {
    buffer.clear();
    buffer.push(Level::Chunk as u8);
    for (key, record) in records {
        buffer.extend_from_slice(&key.to_le_bytes());
        encode(record, buffer);
    }
    (buffer.len() > 1).then(|| Hash::of(buffer))
}

/// Hashes the hashes of the level below. Nothing has no hash.
pub(crate) fn hash_children(
    level: Level,
    children: impl Iterator<Item = Hash>,
    buffer: &mut Vec<u8>,
) -> Option<Hash> {
    buffer.clear();
    buffer.push(level as u8);
    children.for_each(|child| buffer.extend_from_slice(child.bytes()));
    (buffer.len() > 1).then(|| Hash::of(buffer))
}

/// The hash of a section from its records in key order, or none if it is empty.
pub fn hash_section<T>(
    size: ChunkSize,
    records: &[(u64, T)],
    encode: impl Fn(&T, &mut Vec<u8>),
) -> Option<Hash> {
    let mut buffer = Vec::new();
    let mut groups = Vec::new();
    for group in records.chunk_by(|_, next| !size.opens_group(next.0)) {
        let mut chunks = Vec::new();
        for chunk in group.chunk_by(|_, next| !size.opens_chunk(next.0)) {
            let records = chunk.iter().map(|(key, record)| (*key, record));
            chunks.extend(hash_records(records, &encode, &mut buffer));
        }
        groups.extend(hash_children(Level::Group, chunks.into_iter(), &mut buffer));
    }
    hash_children(Level::Section, groups.into_iter(), &mut buffer)
}

/// The hash of named sections. An empty one adds nothing, so a later subsystem leaves the
/// hashes of worlds that do not use it alone.
pub fn hash_sections(sections: &[(&str, Option<Hash>)]) -> Hash {
    let mut buffer = Vec::with_capacity(48 * sections.len());
    buffer.push(Level::State as u8);
    for (name, hash) in sections {
        if let Some(hash) = hash {
            buffer.extend_from_slice(name.as_bytes());
            buffer.push(0);
            buffer.extend_from_slice(hash.bytes());
        }
    }
    Hash::of(&buffer)
}
