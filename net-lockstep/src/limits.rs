//! The bounds on sizes and waits that a user or a caller can meet. `docs/developers/network.md` lists them.
//! Those that only tune the protocol are beside the code that uses them.

use std::time::Duration;

/// The most members who may build, counting the host.
pub(crate) const MAX_PLAYERS: usize = 8;

pub(crate) const MAX_SPECTATORS: usize = 16;

/// The most people who can ever have been in one game.
pub(crate) const MAX_IDENTITIES: usize = 4096;

/// The longest name, in bytes of UTF-8.
pub(crate) const MAX_NAME_BYTES: usize = 48;

/// The most addresses at which the others try a member.
pub(crate) const MAX_ADDRESSES: usize = 4;

/// The largest command.
pub const MAX_COMMAND_BYTES: usize = 8 << 20;

/// The largest snapshot.
pub const MAX_SNAPSHOT_BYTES: usize = 256 << 20;

/// The largest message outside the frames.
pub const MAX_DIRECT_MESSAGE_BYTES: usize = 64 << 20;

/// The largest presence update, which fits one datagram.
pub(crate) const MAX_PRESENCE_BYTES: usize = 1000;

/// The most that one player's commands may weigh while they wait for a frame.
pub(crate) const MAX_BACKLOG_BYTES: usize = 32 << 20;

/// The most that a player keeps of its commands that have been run, in case a snapshot lacks them.
pub(crate) const MAX_RETAINED_BYTES: usize = 32 << 20;

/// The most that past frames, or frames not yet run, may weigh.
pub(crate) const MAX_LOG_BYTES: usize = 64 << 20;

/// The largest UDP payload. It crosses any IPv6 path unfragmented.
pub(crate) const MAX_DATAGRAM_BYTES: usize = 1200;

/// The longest input delay, in frames.
pub(crate) const MAX_DELAY: u8 = 50;

/// How long a player may be silent. The game stands still meanwhile.
pub(crate) const SILENCE_LIMIT: Duration = Duration::from_secs(3);

/// How long the smaller side then waits for the others, before it goes on alone.
pub(crate) const RECONNECT_LIMIT: Duration = Duration::from_secs(30);

/// How long a spectator, who never goes on alone, waits before it gives up.
pub(crate) const SPECTATOR_RECONNECT_LIMIT: Duration = Duration::from_secs(600);

/// The most lost members that are looked for.
pub(crate) const MAX_LOST: usize = 32;

/// How long a member whom nobody waits for may be silent.
pub(crate) const FOLLOWER_SILENCE_LIMIT: Duration = Duration::from_secs(30);

/// How long a player who still answers may hold up one frame before losing their seat.
pub(crate) const STALL_LIMIT: Duration = Duration::from_secs(30);

/// How long a joiner keeps trying without an answer.
pub(crate) const JOIN_LIMIT: Duration = Duration::from_secs(10);

/// How long a peer that has finished waits for peers that are alive but have not.
pub(crate) const FINISH_LIMIT: Duration = Duration::from_secs(60);
