//! Ledgers: an outcome as a small text file that changes little when the outcome does.
//!
//! `docs/check.md` gives the format.

mod lines;
mod read;
#[cfg(test)]
mod tests;
mod write;

use std::collections::BTreeMap;

use hashes::Hash;
use scenario::gtfs::NaiveDate;
use sim_deterministic::design::{Design, Kind};
use sim_deterministic::encoding::encode_into;
use sim_deterministic::units::Ticks;

pub(crate) use self::read::{is_ledger, newer_version, read, read_terms};
pub(crate) use self::write::write;
use crate::outcome::Outcome;

/// The version of the format. The first line of a ledger gives it, in a form that never changes.
const FORMAT_VERSION: u32 = 1;
/// The most bytes in a ledger.
pub(crate) const MOST_BYTES: u64 = 256 << 20;

pub(crate) struct Ledger {
    pub(crate) terms: Terms,
    /// A short hash of the objects of each kind, to say which kinds have changed.
    pub(crate) design: BTreeMap<String, String>,
    pub(crate) outcome: Outcome,
}

/// How the world was run, so that a later check needs no flags.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Terms {
    pub(crate) length: Option<Ticks>,
    pub(crate) date: Option<NaiveDate>,
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) enum LedgerError {
    Version { what: &'static str, found: u32, known: u32 },
    Damaged { line: usize, fault: &'static str },
}

pub(crate) fn design_hashes(design: &Design) -> BTreeMap<String, String> {
    // Objects come kind by kind.
    let mut objects = design.objects().into_iter();
    let hash_of = |&kind: &Kind| {
        let mut bytes = Vec::new();
        objects.by_ref().take(design.count(kind)).for_each(|it| encode_into(&it, &mut bytes));
        let hash = Hash::of(&bytes).to_string();
        (!bytes.is_empty()).then(|| (kind.name().to_owned(), hash[..16].to_owned()))
    };
    Kind::ALL.iter().filter_map(hash_of).collect()
}
