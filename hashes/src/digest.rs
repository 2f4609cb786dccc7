//! The definition of the state hash: records, sections and the whole.
//!
//! A section's digest is the sum of its records', so a change costs just the record that changed,
//! and threads can add theirs up in any order. That shows up accidents, which is all it is for:
//! someone who set out to could make two worlds with one hash.

use std::iter::Sum;
use std::ops::{AddAssign, SubAssign};

use xxhash_rust::xxh3::xxh3_128;

use crate::{Encoding, Hash};

/// The sum of the 128-bit XXH3 hashes of some records. That of none is the default.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(Rust, packed(8))]
pub struct Digest(u128);

impl Digest {
    /// Of one record, which `encode` appends, and the bytes of its key and itself.
    #[inline(always)]
    pub(crate) fn of(
        key: u64,
        buffer: &mut Encoding,
        encode: impl Fn(&mut Encoding),
    ) -> (Self, &[u8]) {
        let bytes = buffer.of(|buffer| {
            buffer.append(&key.to_le_bytes());
            encode(buffer);
        });
        (Self(xxh3_128(bytes)), bytes)
    }

    /// Of a section, from nothing.
    pub fn of_section<'a, T: 'a>(
        records: impl IntoIterator<Item = (u64, &'a T)>,
        encode: impl Fn(&T, &mut Encoding),
    ) -> Self {
        let mut buffer = Encoding::default();
        let digest = |(key, record)| Self::of(key, &mut buffer, |buffer| encode(record, buffer)).0;
        records.into_iter().map(digest).sum()
    }
}

impl AddAssign for Digest {
    #[inline]
    fn add_assign(&mut self, other: Self) {
        self.0 = self.0.wrapping_add(other.0);
    }
}

impl SubAssign for Digest {
    #[inline]
    fn sub_assign(&mut self, other: Self) {
        self.0 = self.0.wrapping_sub(other.0);
    }
}

impl Sum for Digest {
    fn sum<I: Iterator<Item = Self>>(digests: I) -> Self {
        Self(digests.fold(0, |sum, digest| sum.wrapping_add(digest.0)))
    }
}

/// Spreads the bits of a key (the SplitMix64 finaliser).
#[inline]
pub fn scramble(key: u64) -> u64 {
    let mixed = (key ^ (key >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    mixed ^ (mixed >> 31)
}

/// The hash of named sections. An empty one adds nothing, so a later subsystem leaves the
/// hashes of worlds that do not use it alone.
pub fn hash_sections(sections: &[(&str, Digest)]) -> Hash {
    let mut buffer = Vec::with_capacity(32 * sections.len());
    for (name, digest) in sections.iter().filter(|(_, digest)| *digest != Digest::default()) {
        buffer.extend_from_slice(name.as_bytes());
        buffer.push(0);
        buffer.extend_from_slice(&digest.0.to_le_bytes());
    }
    Hash::of(&buffer)
}
