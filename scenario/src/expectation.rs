//! What a railway is expected to achieve. Expectations are no part of a world, or of its hashes.

use std::collections::BTreeSet;

use sim_deterministic::Key;
use sim_deterministic::design::{Delays, Line, Platform, Run};
use sim_deterministic::units::{Permille, Seconds};

/// The most seeds in one set of expectations.
pub(crate) const MOST_SEEDS: u32 = 10_000;

/// Expectations that are judged on the same days.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Expectations {
    /// The days of random delay to judge them on, or none for the world as it is.
    pub trial: Option<Trial>,
    /// What is expected.
    pub each: Vec<Expectation>,
}

/// A number of runs of the world that differ in their random delays.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Trial {
    /// The delays of the first. Each later one has the next seed.
    pub delays: Delays,
    /// How many there are.
    pub seeds: u32,
    /// An expectation must hold for this many in a hundred.
    pub percentile: u8,
}

/// One measure and its bound.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Expectation {
    /// The file and line that it is written on.
    pub place: String,
    /// What is measured.
    pub measure: Measure,
    /// Whose calls count. For a connection, whose arrivals.
    pub runs: Option<Runs>,
    /// Where they count.
    pub platforms: Option<Platforms>,
}

/// Some lines and runs.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Runs {
    /// What the file calls them.
    pub words: String,
    /// Lines, each with every run along it.
    pub lines: BTreeSet<Key<Line>>,
    /// Single runs.
    pub runs: BTreeSet<Key<Run>>,
}

/// Some platforms.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Platforms {
    /// What the file calls them.
    pub words: String,
    /// Their keys.
    pub keys: BTreeSet<Key<Platform>>,
}

/// What is measured, and its bound.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Measure {
    /// Enough arrivals are on time.
    Punctuality {
        /// How late an arrival can be and still be on time.
        within: Seconds,
        /// The least share.
        at_least: Permille,
    },
    /// No arrival is later than this.
    GreatestDelay(Seconds),
    /// No two trains leave one platform closer together than this.
    LeastHeadway(Seconds),
    /// Enough arrivals have an onward departure.
    Connection {
        /// Whose departures count.
        to: Runs,
        /// The least time that passengers need to change.
        change: Seconds,
        /// The longest time from the arrival to the departure.
        within: Seconds,
        /// The least share.
        at_least: Permille,
    },
    /// No more trains than this are used.
    Fleet(u32),
    /// No trains are left waiting for each other.
    NoDeadlock,
}
