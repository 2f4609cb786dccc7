//! Running a world: the one stepping loop, and the sessions that are built on it.
//!
//! The command line and the window call [`session`], which opens, runs, plays, hosts, joins and
//! saves. Under it a [`Stepper`] steps, hashes and records each frame, wherever that came from: `batch`
//! makes frames as fast as it can, `alone` at the pace of a clock, and `live` takes them from a
//! lockstep game. All that happens is told to a [`Watcher`]. While people play, `home` records,
//! autosaves and logs in the [`Home`] folder.

mod alone;
mod batch;
mod bot;
mod error;
mod home;
mod live;
mod orders;
mod recording;
mod script;
pub mod session;
mod status;
mod stepper;
#[cfg(test)]
mod sync_test;
mod watcher;

pub use alone::{FrameClock, Pace, play_alone};
pub use batch::{FIRST_PLAYER, run};
pub use bot::Bot;
pub use error::LoopError;
pub use home::{
    GameLog, HOME_VARIABLE, Home, HomeError, Label, NOTICE_TARGET, SharedLabel, Unfinished,
};
pub use live::Desync;
pub use net_lockstep::Role;
pub use orders::{GameSpeed, Order};
pub use status::{DroppedEdit, HashState, Member, Reconnecting, Status};
pub use stepper::{Stepper, Totals};
pub use watcher::Watcher;
