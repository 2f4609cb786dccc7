//! Ledgers: an outcome as a small text file that changes little when the outcome does.
//!
//! `docs/planners/check.md` gives the format.
//!
//! `write` and `read` go between the two, by way of checksummed `lines`.

mod lines;
mod read;
#[cfg(test)]
mod tests;
mod write;

use std::collections::BTreeMap;

use gtfs_import::{Date, Signalling};
use sim_deterministic::design::System;
use sim_deterministic::design::{Design, Kind};
use sim_deterministic::units::Ticks;

pub(crate) use self::read::{is_ledger, newer_version, read, read_terms};
pub(crate) use self::write::write;
use crate::outcome::Outcome;

/// The version of the format. The first line of a ledger gives it, in a form that never changes.
const FORMAT_VERSION: u32 = 1;
/// The most bytes in a ledger.
pub(crate) const MOST_BYTES: u64 = 256 << 20;

pub(crate) struct Ledger {
    /// The rules version that wrote it. Only under the same one do its state and design hashes say
    /// anything.
    pub(crate) rules: u32,
    pub(crate) terms: RunSettings,
    /// A short hash of the objects of each kind, to say which kinds have changed.
    pub(crate) design: BTreeMap<String, String>,
    pub(crate) outcome: Outcome,
}

impl Ledger {
    /// What a feed was imported with. The first rules had only ideal signalling.
    pub(crate) fn signalling(&self) -> Signalling {
        if self.rules == 1 { Signalling::All(System::Ideal) } else { Signalling::ByMode }
    }
}

/// How the world was run, so that a later check needs no flags.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct RunSettings {
    pub(crate) length: Option<Ticks>,
    pub(crate) date: Option<Date>,
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) enum LedgerError {
    Version { what: &'static str, found: u32, known: u32 },
    Damaged { line: usize, fault: &'static str },
}

pub(crate) fn design_hashes(design: &Design) -> BTreeMap<String, String> {
    let kinds = Kind::ALL.iter().filter(|&&kind| design.count(kind) > 0);
    kinds
        .map(|&kind| (kind.name().to_owned(), format!("{:.16}", design.hash_of(kind).to_string())))
        .collect()
}
