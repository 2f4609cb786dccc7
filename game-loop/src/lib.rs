//! The one stepping loop: take a frame, step, hash, record, catch a desync.
//!
//! A [`Stepper`] does that for every kind of play. [`run`] makes its frames alone, and [`play`]
//! takes them from a lockstep game. While people play, a [`Keeper`] records and autosaves in the
//! [`Home`] folder.

mod alone;
mod bot;
mod error;
mod home;
mod live;
mod orders;
mod recording;
mod script;
mod solo;
mod status;
mod stepper;
#[cfg(test)]
mod sync_test;
mod watcher;

pub use alone::{Metronome, Pace, play_alone};
pub use bot::Bot;
pub use error::LoopError;
pub use home::{HOME_VARIABLE, Home, HomeError, IdentityLock, Keeper, Keeping, Label, Unfinished};
pub use live::{Arrival, Desync, GameResult, Part, Terms, VERSIONS, arrive, play};
pub use net_lockstep::Role;
pub use orders::{GameSpeed, Order};
pub use script::Script;
pub use solo::{FIRST_PLAYER, run};
pub use status::{HashState, Member, Status};
pub use stepper::{Stepper, Totals};
pub use watcher::Watcher;
