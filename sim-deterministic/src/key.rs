//! Permanent names for objects.

use std::cmp::Ordering;
use std::fmt;
use std::marker::PhantomData;

use serde::{Deserialize, Serialize};

const COUNTER_BITS: u32 = 47;
const DERIVED: u64 = 1 << 63;

/// Whoever issues a command.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Author(pub u16);

impl Author {
    /// Importers and generators, who alone may use derived keys.
    pub const SCENARIO: Self = Self(0);
}

/// A type that has keys.
pub trait Keyed {
    /// What a key of it is serialised as.
    const KIND_NAME: &'static str;
}

/// The permanent key of a `T`: an author and a counter, or a hash of its id in a feed.
#[derive(Deserialize)]
#[serde(transparent)]
// With no alignment, a key and a byte beside it take 9 bytes and not 16.
#[repr(Rust, packed)]
pub struct Key<T>(u64, #[serde(skip)] PhantomData<fn() -> T>);

impl<T> Key<T> {
    /// The key that `author` gives to their object number `counter`.
    pub fn counted(author: Author, counter: u64) -> Self {
        Self::from_raw(u64::from(author.0) << COUNTER_BITS | counter & ((1 << COUNTER_BITS) - 1))
    }

    /// The key of the object that an outside source calls `id`.
    pub fn derived(id: &str) -> Self {
        Self::from_raw(u64::from_le_bytes(hashes::Hash::of(id.as_bytes()).short()) | DERIVED)
    }

    pub(crate) fn from_raw(raw: u64) -> Self {
        Self(raw, PhantomData)
    }

    pub(crate) fn raw(self) -> u64 {
        self.0
    }
}

/// The author and counter of a raw key, unless it is derived.
pub(crate) fn author_and_counter(raw: u64) -> Option<(Author, u64)> {
    let author = Author((raw >> COUNTER_BITS) as u16);
    (raw & DERIVED == 0).then_some((author, raw & ((1 << COUNTER_BITS) - 1)))
}

/// Reads what [`fmt::Display`] writes.
impl<T> std::str::FromStr for Key<T> {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let key = match text.split_once('.') {
            Some((author, counter)) => (author.parse().ok().zip(counter.parse().ok()))
                .map(|(author, counter)| Self::counted(Author(author), counter)),
            None => {
                text.get(1..).and_then(|hex| u64::from_str_radix(hex, 16).ok()).map(Self::from_raw)
            }
        };
        let key = key.filter(|key| key.to_string() == text);
        key.ok_or(
            "a key is AUTHOR.COUNTER, as in 1.25, or x and 16 hex digits from x8000000000000000",
        )
    }
}

/// `AUTHOR.COUNTER`, or `x` and 16 hex digits for a derived key.
impl<T> fmt::Display for Key<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match author_and_counter(self.0) {
            Some((author, counter)) => write!(formatter, "{}.{counter}", author.0),
            None => write!(formatter, "x{:016x}", self.raw()),
        }
    }
}

/// A number under the name of its kind. The encoding drops the name, and a diff looks it up.
impl<T: Keyed> Serialize for Key<T> {
    #[inline]
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_newtype_struct(T::KIND_NAME, &self.raw())
    }
}

// Deriving these would ask the same of `T`.
impl<T> fmt::Debug for Key<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

impl<T> Copy for Key<T> {}

impl<T> Clone for Key<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Eq for Key<T> {}

impl<T> PartialEq for Key<T> {
    fn eq(&self, other: &Self) -> bool {
        self.raw() == other.raw()
    }
}

impl<T> Ord for Key<T> {
    fn cmp(&self, other: &Self) -> Ordering {
        self.raw().cmp(&other.raw())
    }
}

impl<T> PartialOrd for Key<T> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<T> std::hash::Hash for Key<T> {
    fn hash<H: std::hash::Hasher>(&self, hasher: &mut H) {
        self.raw().hash(hasher);
    }
}
