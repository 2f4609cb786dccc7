//! The evidence of a desync. A fault that came from a machine cannot be had by simulating again,
//! so each peer keeps its real states until the others have agreed with them.

mod report;
mod testimony;
mod witness;

pub use report::{Report, write_report};
pub use testimony::{Machine, Testimony};
pub use witness::Witness;
