//! Agreeing on frames and members.
//!
//! A [`Peer`] hosts or joins a game over UDP and hands its caller the same
//! [`Frame`]s as every other peer. Commands and snapshots are opaque bytes.
//! `docs/network.md` describes the protocol.

mod error;
mod event;
mod game;
mod limits;
mod names;
mod options;
mod pacing;
mod peer;
mod protocol;
#[cfg(test)]
mod tests;
mod transfer;
mod udp;
mod versions;
mod wire;

pub use error::{ErrorKind, Fault, NetError, Refusal};
pub use event::{Desync, Event, Frame, PlayerId};
pub use limits::{MAX_COMMAND_BYTES, MAX_NAME_BYTES, MAX_PLAYERS, MAX_SNAPSHOT_BYTES};
pub use options::{HostOptions, JoinOptions};
pub use peer::Peer;
pub use versions::Versions;
