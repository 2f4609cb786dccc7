//! The bounds on sizes and waits that a user or a caller can meet.

use std::time::Duration;

/// The most players in one game, counting the host.
pub const MAX_PLAYERS: u8 = 8;

/// The longest player name, in bytes of UTF-8.
pub const MAX_NAME_BYTES: usize = 48;

/// The largest command.
pub const MAX_COMMAND_BYTES: usize = 8 << 20;

/// The largest snapshot.
pub const MAX_SNAPSHOT_BYTES: usize = 256 << 20;

/// The most that one player's commands may weigh while they wait for a frame.
pub(crate) const MAX_BACKLOG_BYTES: usize = 32 << 20;

/// The largest UDP payload. It crosses any IPv6 path unfragmented.
pub(crate) const MAX_DATAGRAM_BYTES: usize = 1200;

/// The frames between giving an input and its taking effect. Eight hold 50 frames
/// a second between two joiners that are each a 150 ms round trip from the host.
pub(crate) const INPUT_DELAY: u8 = 8;

/// ggrs counts frames in an `i32`, and inputs run a little ahead of frames.
pub(crate) const MAX_FRAMES: u64 = 2_000_000_000;

/// How long a peer may be silent, and how long a joiner keeps trying.
pub(crate) const SILENCE_LIMIT: Duration = Duration::from_secs(10);

/// How long a joiner may be silent while its caller loads the snapshot.
pub(crate) const LOADING_LIMIT: Duration = Duration::from_secs(120);

/// How long a peer that has finished waits for peers that are alive but have not.
pub(crate) const FINISH_LIMIT: Duration = Duration::from_secs(60);
