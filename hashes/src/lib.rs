//! BLAKE3 state trees and hash chains.
//!
//! State is a list of named sections, and a section is a set of records with 64-bit keys. Its
//! hash depends on those keys and records alone: never on slots, or on the order of past edits.

mod chunks;
mod hash;
mod table;
mod tree;

pub use chunks::Journal;
pub use hash::Hash;
pub use table::{Slot, Table};
pub use tree::{ChunkSize, hash_section, hash_sections, scramble};
