//! Ledgers against runs, expectations and reports. `docs/planners/check.md` is the manual.
//!
//! `search` finds worlds, `outcome` runs one and notes what happened, `ledger` stores that,
//! `changes` compares two outcomes and finds the causes, and `expectations` judges one. Its `findings` and
//! `stuck` trains are wrong whatever the ledger says. `check` does all that for a world and gives a [`Verdict`],
//! which `reports` and `charts` show. `robustness` sets two worlds' outcomes under random delays side by side.

mod changes;
mod charts;
mod check;
mod describe;
mod expectations;
mod findings;
mod ledger;
mod outcome;
pub mod reports;
mod robustness;
mod search;
mod shard;
mod stuck;
mod verdict;

pub use check::{LONGEST, Options, check, check_strays};
pub use describe::seconds;
pub use robustness::{Comparison, Measure, Spreader, compare};
pub use search::{Found, SearchError, Subject, find};
pub use shard::Shard;
pub use verdict::{Standing, Verdict};
