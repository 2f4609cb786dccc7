//! The world, its commands and its step. No I/O, no floats and no clock.
//!
//! The world at a tick is a pure function of its starting state and the commands before that
//! tick: frame length, kernel, thread count and reloading never show in it.
//!
//! The modules are layers. Each imports only from those that are declared before it below, which
//! `tests/railway/layers.rs` checks. A [`World`] can step, apply a command, be
//! [queried](Query) and give a [`Snapshot`].
#![deny(clippy::float_arithmetic, clippy::wildcard_enum_match_arm)]

// Numbers, names and bytes.
mod activity;
mod columns;
pub mod escape;
pub mod units;

// Bounds, places and keys.
mod key;
pub mod limits;

// Shapes on the Earth.
mod geometry;

// How values become bytes.
pub mod encoding;

// What was built and planned.
pub mod design;

// The edits that can be made to that, and how trains move.
mod commands;
mod motion;

// Where trains may move.
mod signalling;

// Where they want to.
mod duty;

// Who rides them, and what happened.
mod events;
mod passengers;

// All of that together.
mod world;

// Questions about a world, copies of it, and what its hash covers.
mod hashed;
mod query;
mod snapshot;

// Questions that need a copy to be run, and files.
mod planning;
pub mod stored;

// The test that a copy runs as the original does.
mod twin;

pub use activity::Activity;
pub use commands::{Command, Frame, Instruction, Refusal};
pub use design::Service;
pub use duty::{Assignment, Cancellation, MadeCall, PlannedCall, Timetable};
pub use events::{Event, Events, Wait};
pub use geometry::{Bearing, Position};
pub use key::{Author, Key};
pub use motion::run_bare_kernel;
pub use passengers::{
    Account, Attainment, DESTINATIONS_TRIED, DemandSurvey, Deterrent, Figures, Grievance,
    HALVING_METRES, Headcount, JOURNEYS_A_THOUSAND, Journey, Ride, Statement, Tally, Verdict,
    WALKING_MM_A_SECOND,
};
pub use planning::{
    Block, Estimate, EstimateError, LegTimer, PathSection, Problem, RunningTimeError, Sample,
    Shortfall, Starvation, Starved, Trace, Tracer, running_time,
};
pub use query::{Describer, Occupancy, Pathfinder, Query, Standstill, Stuck, TrainView};
pub use snapshot::{Frozen, Image, InvalidState, Patch, PatchBase, Snapshot};
pub use twin::{Divergence, Twin};
pub use world::{Engine, Kernel, World};

/// The version of the rules. It rises when the same state and commands can give another result, or
/// another hash.
pub const RULES_VERSION: u32 = 2;
