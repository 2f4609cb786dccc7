//! Deterministic lockstep over UDP: every member gets the same frames in the same order, and their
//! hashes are compared. Commands and snapshots are opaque bytes. `docs/developers/network.md` describes the
//! protocol.
//!
//! The core has no socket, clock or source of randomness of its own. [`Peer`] drives it over UDP,
//! and the tests drive it in a simulator. From the bottom up:
//!
//! - `mesh`: an encrypted link to each member, direct or relayed. It carries the messages of
//!   `wire`.
//! - `transfer`: reliable streams over those links.
//! - `admission`: invites and passwords, for a peer that is not a member yet.
//! - `lockstep`: one epoch's exchange of inputs and hashes.
//! - `epoch`: the members and seats, and the rules by which they change.
//! - `game`: one member's state machine, which ties those to the `log` of frames.
//! - `search`: looking for lost members, whose side of a split game this one may have to join.
//! - `endpoint`: a mesh and a game behind one interface of datagrams, time and events.

mod admission;
mod closed_ports;
mod codec;
mod endpoint;
mod epoch;
mod error;
mod event;
mod game;
mod identity;
mod invite;
mod limits;
mod lockstep;
mod log;
mod mesh;
mod names;
mod options;
mod peer;
mod rate_limit;
mod search;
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

pub use epoch::{Departure, MemberId, Moderation, Role};
pub use error::{ErrorKind, NetError, Refusal};
pub use event::{Desync, Event, Frame, Member, PeerStatus, Reconnecting, Roster};
pub use identity::Identity;
pub use invite::Invite;
pub use limits::{MAX_COMMAND_BYTES, MAX_DIRECT_MESSAGE_BYTES, MAX_SNAPSHOT_BYTES};
pub use names::one_line;
pub use options::{HostOptions, JoinOptions, Player};
pub use peer::Peer;
#[cfg(feature = "fuzzing")]
#[doc(hidden)]
pub use simulator::{hostile_member, hostile_stranger};
pub use versions::Versions;
