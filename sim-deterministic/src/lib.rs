//! The world, its commands and its step. No I/O, no floats and no clock.
//!
//! The world at a tick is a pure function of its starting state and the commands before that
//! tick: frame length, kernel, thread count and reloading never show in it.
#![deny(clippy::float_arithmetic)]

mod activity;
mod commands;
pub mod design;
mod duty;
pub mod encoding;
pub mod escape;
mod geometry;
mod hashed;
mod key;
pub mod limits;
mod motion;
mod passengers;
mod planning;
mod signalling;
pub mod stored;
pub mod units;
mod world;

pub use activity::Activity;
pub use commands::{Command, Refusal};
pub use duty::{MadeCall, Service};
pub use geometry::{Bearing, Position};
pub use key::{Author, Key};
pub use motion::run_bare_kernel;
pub use passengers::{Account, Figures, Headcount, Journey, Ride};
pub use planning::{
    Estimate, EstimateError, PathSection, Problem, RunningTimeError, Shortfall, running_time,
};
pub use world::{Assignment, Pathfinder, Words};
pub use world::{
    Cover, Divergence, Engine, Frame, Frozen, Image, Kernel, Outline, Patch, Snapshot, Standstill,
    Stepped, TrainView, Twin, Unsound, World,
};
pub use world::{Errand, Stuck, Wait};

/// The version of the rules. It rises when the same state and commands can give another result, or
/// another hash.
pub const RULES_VERSION: u32 = 2;

/// The entry for a slot in a column kept beside a table, which grows to hold it.
fn cell<T: Clone + Default>(column: &mut Vec<T>, slot: hashes::Slot) -> &mut T {
    if column.len() <= slot.index() {
        column.resize(slot.index() + 1, T::default());
    }
    &mut column[slot.index()]
}

/// Whether a tick from a file is small enough to calculate with.
fn is_storable(tick: units::Tick) -> bool {
    tick.0.unsigned_abs() <= 2 * limits::LAST_TICK.0.unsigned_abs()
}
