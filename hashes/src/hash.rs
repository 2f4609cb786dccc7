//! One hash value.

use std::fmt;

use serde::{Deserialize, Serialize};

/// A BLAKE3 hash. It prints as lower-case hex, and is all zeros by default.
#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Hash([u8; 32]);

impl Hash {
    /// Hashes some bytes.
    pub fn of(bytes: &[u8]) -> Self {
        Self(blake3::hash(bytes).into())
    }

    /// The next link of a chain that stands at this hash.
    #[must_use]
    pub fn chain(self, bytes: &[u8]) -> Self {
        let mut hasher = blake3::Hasher::new();
        Self(hasher.update(&self.0).update(bytes).finalize().into())
    }

    /// The hash whose [`bytes`](Self::bytes) these are.
    pub fn from_bytes(bytes: [u8; 32]) -> Self {
        Self(bytes)
    }

    /// All 32 bytes.
    pub fn bytes(&self) -> &[u8; 32] {
        &self.0
    }

    /// The first 8 bytes, which is what peers exchange and recordings keep for each frame.
    pub fn short(&self) -> [u8; 8] {
        std::array::from_fn(|index| self.0[index])
    }
}

impl fmt::Display for Hash {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        blake3::Hash::from(self.0).fmt(formatter)
    }
}

impl fmt::Debug for Hash {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}
