//! Ledgers: an outcome as a text file that changes only where the outcome does.
//!
//! `docs/developers/files.md` gives the format.
//!
//! `write` and `read` go between the two, by way of checksummed `lines`, with `runs` and `times` for the
//! greater part. `format_1` reads the runs of older ledgers.

mod format_1;
mod lines;
mod read;
mod runs;
#[cfg(test)]
mod tests;
mod times;
mod write;

use std::collections::BTreeMap;

use gtfs_import::Date;
use sim_deterministic::design::{Design, Kind};
use sim_deterministic::units::Ticks;

pub(crate) use self::read::{is_format_1, is_ledger, newer_version, read, read_terms};
pub(crate) use self::write::write;
use crate::findings::Finding;
use crate::outcome::Outcome;

/// The version of the format. The first line of a ledger gives it, in a form that never changes.
pub(crate) const FORMAT_VERSION: u32 = 2;
/// The most bytes in a ledger.
pub(crate) const MOST_BYTES: u64 = 256 << 20;

/// How many trains of each type begin their week on each line, by the names of the line and the type.
pub(crate) type Fleet = BTreeMap<(String, String), u32>;

#[derive(Default)]
pub(crate) struct Ledger {
    pub(crate) format: u32,
    /// The rules version that wrote it. Only under the same one do its state and design hashes say
    /// anything.
    pub(crate) rules: u32,
    pub(crate) terms: RunSettings,
    /// A feed's distinct days, if those are run in place of a period.
    pub(crate) days: Vec<ServiceDay>,
    /// The date at tick 0, for a feed.
    pub(crate) origin: Option<Date>,
    /// A hash of a feed's file of track.
    pub(crate) track: Option<String>,
    /// A short hash of the objects of each kind, to say which kinds have changed.
    pub(crate) design: BTreeMap<String, String>,
    /// Whether it has the outcome's checkpoints, which every edit moves.
    pub(crate) keeps_hashes: bool,
    /// What a feed needs.
    pub(crate) fleet: Fleet,
    /// Format 1 knows of none.
    pub(crate) findings: Option<Vec<Finding>>,
    pub(crate) outcome: Outcome,
}

/// A date that is run, and all those in order that have the same service.
#[derive(Clone)]
pub(crate) struct ServiceDay {
    pub(crate) date: Date,
    pub(crate) dates: Vec<Date>,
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

/// Whether two ledgers say the same, however they were saved.
pub(crate) fn are_alike<'a>(one: &'a str, other: &'a str) -> bool {
    let said = |text| lines::lines(text).map(|line| line.map(|(_, it)| (it.words, it.names)).ok());
    said(one).eq(said(other))
}

/// The hashes of the kinds that no edit to a timetable moves. All else that a feed's world has is made to suit
/// its timetable, or is in its file of track.
pub(crate) fn design_hashes(design: &Design, is_feed: bool) -> BTreeMap<String, String> {
    let is_kept = |kind: Kind| match kind {
        Kind::Company | Kind::Station => true,
        Kind::Line | Kind::Run | Kind::Train => false,
        _ => !is_feed,
    };
    let kinds = Kind::ALL.iter().filter(|&&kind| design.count(kind) > 0 && is_kept(kind));
    kinds
        .map(|&kind| (kind.name().to_owned(), format!("{:.16}", design.hash_of(kind).to_string())))
        .collect()
}
