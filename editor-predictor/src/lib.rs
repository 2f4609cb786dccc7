//! Editing tools and their private scratch world, with no drawing.
//!
//! An [`Editor`] takes [`Event`]s. After each, the tool in hand says what it would do, and that
//! command is run in a scratch world which holds only what it touches. The outcome is the
//! [`Preview`]. Confirming sends that one command, which stays in sight, and can be built on,
//! until the real world has taken or refused it. If a train is in the way, it waits.
//!
//! [`join_places`] and [`Network`] are the automatic builder, which is also one of the tools.
//!
//! `tools` read a `design_view`: the `indexed_world` under the `changes` of `pending_edits`. They
//! write a `plan`, which `dry_run` and `checks` try and `sketch` describes for drawing. They share
//! `trail` to follow the line, and `ramps`, `signalling` and `naming` for what comes with new track.
//! The indexed world keeps up with the real one as its `replica`.

mod alteration;
mod builder;
mod changes;
mod checks;
mod design_view;
mod dry_run;
mod editor;
mod figures;
pub mod geometry;
mod gesture;
mod indexed_world;
mod land;
mod naming;
mod pending_edits;
mod plan;
mod ramps;
mod replica;
mod settings;
mod signalling;
mod sketch;
mod tools;
mod trail;
mod units;

pub use alteration::{Alteration, Extent};
pub use builder::{Network, Place, Proposal, join_places};
pub use editor::{Editor, Preview};
pub use gesture::Gesture;
pub use indexed_world::{DesignCopy, IndexedWorld, is_waypoint};
pub use land::{Census, Gazetteer, Land, Obstacles, Relief};
pub use pending_edits::Obstruction;
pub use replica::Difference;
pub use settings::{Settings, SignalType};
pub use sketch::{Mark, Sketch, Stretch};
pub use tools::{Event, Pointer, ToolKind};
pub use units::Units;
