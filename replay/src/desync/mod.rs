//! The evidence of a desync. A fault that came from a machine cannot be had by simulating again,
//! so each peer keeps its real states until the others have agreed with them.
//!
//! `history` keeps them, and gives a `dump` when a frame is disputed. A `report` is the dumps of
//! two sides.

mod dump;
mod history;
mod report;

pub use dump::{DesyncDump, Machine};
pub use history::StateHistory;
pub use report::{Report, write_report};
