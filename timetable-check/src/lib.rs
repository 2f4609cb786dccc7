//! Ledgers against runs, expectations and reports. `docs/planners/check.md` is the manual.
//!
//! `search` finds worlds, `outcome` runs one and notes what happened, `ledger` stores that,
//! `changes` compares two outcomes and finds the causes, `expectations` judges one, and `findings`
//! are its stuck trains. `check` does all that for a world and gives a [`Verdict`], which `reports`
//! and `charts` show.

mod changes;
mod charts;
mod check;
mod corridor;
mod describe;
mod expectations;
mod findings;
mod ledger;
mod outcome;
pub mod reports;
mod search;
mod shard;
mod verdict;

pub use check::{LONGEST, Options, check, check_strays};
pub use search::{Found, SearchError, Subject, find};
pub use shard::Shard;
pub use verdict::{Standing, Verdict};
