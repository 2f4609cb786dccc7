//! State that keeps its own hash, and BLAKE3 hash chains.
//!
//! State is a list of named sections, and a section is a set of records with 64-bit keys. Its
//! hash depends on those keys and records alone: never on slots, or on the order of past edits.
//!
//! `digest` defines it, over the `encoding` of each record. A `column` holds records that are
//! written in place, a `table` adds an `index` of keys to one, and a `shared_table` holds records
//! that are replaced whole.

mod cells;
mod column;
mod digest;
mod encoding;
mod hash;
mod index;
mod shared_table;
mod table;

pub use column::{Column, FrozenColumn, Journal, PAGE, Page, read_journal};
pub use digest::{Digest, hash_sections, scramble};
pub use encoding::Encoding;
pub use hash::Hash;
pub use index::Slot;
pub use shared_table::{Codec, Frozen, SharedTable};
pub use table::{FrozenTable, Table};
