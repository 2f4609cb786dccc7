//! The one stepping loop: take a frame, step, hash, record, catch a desync.
//!
//! A [`Stepper`] does that for every kind of play. [`run`] makes its frames alone, and [`play`]
//! takes them from a lockstep game.

mod alone;
mod bot;
mod live;
mod orders;
mod script;
mod solo;
mod status;
mod stepper;

pub use alone::{Metronome, Pace, play_alone};
pub use bot::Bot;
pub use live::{Arrival, Autosave, Desync, GameResult, Part, Terms, VERSIONS, arrive, play};
pub use net_lockstep::Role;
pub use orders::{GameSpeed, Order};
pub use script::Script;
pub use solo::{FIRST_PLAYER, run};
pub use status::{HashState, Member, Status};
pub use stepper::{LoopError, Stepper, Totals, Watcher};
