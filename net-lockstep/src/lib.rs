//! Agreeing on frames and members. `docs/network.md` describes the protocol.
//!
//! Commands and snapshots are opaque bytes here. The core has no socket, clock or source of
//! randomness of its own, and [`Peer`] drives it over UDP.

mod allowance;
mod codec;
mod door;
mod endpoint;
mod epoch;
mod error;
mod event;
mod game;
mod identity;
mod invite;
mod limits;
mod log;
mod mesh;
mod names;
mod options;
mod peer;
mod play;
#[cfg(any(test, feature = "fuzzing"))]
#[cfg_attr(not(test), allow(dead_code, reason = "the fuzzer uses only part of it"))]
#[cfg_attr(not(feature = "fuzzing"), allow(unreachable_pub))]
mod simulator;
#[cfg(test)]
mod tests;
mod transfer;
mod udp;
mod versions;
mod wire;

pub use epoch::{Departure, MemberId, Role, Ruling};
pub use error::{ErrorKind, NetError, Refusal};
pub use event::{Desync, Event, Frame, Member, Roster, Standing};
pub use identity::Identity;
pub use invite::Invite;
pub use limits::{MAX_ASIDE_BYTES, MAX_COMMAND_BYTES, MAX_SNAPSHOT_BYTES};
pub use names::one_line;
pub use options::{HostOptions, JoinOptions, Player};
pub use peer::Peer;
#[cfg(feature = "fuzzing")]
#[doc(hidden)]
pub use simulator::{hostile_member, hostile_stranger};
pub use versions::Versions;
