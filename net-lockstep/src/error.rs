//! Why a game could not start or go on.

use std::net::SocketAddr;

use serde::{Deserialize, Serialize};
use thiserror::Error;

use crate::limits::{
    FINISH_LIMIT, MAX_BACKLOG_BYTES, MAX_COMMAND_BYTES, MAX_FRAMES, MAX_NAME_BYTES, SILENCE_LIMIT,
};

/// The class of a [`NetError`], from which a program picks its exit code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// The caller asked for something that cannot be done.
    Usage,
    /// The host runs another version.
    Version,
    /// The host or another player cannot be played with.
    Lost,
}

/// Why a game could not start or go on.
#[derive(Clone, Debug, Error, PartialEq, Eq)]
pub enum NetError {
    /// The socket could not be opened.
    #[error("cannot listen on {address}: {cause}")]
    Bind {
        /// The address asked for.
        address: SocketAddr,
        /// What the operating system said.
        cause: String,
    },
    /// An option is out of range.
    #[error("{0}")]
    BadOption(String),
    /// A command of this many bytes was not accepted. The game goes on.
    #[error("a command of {0} bytes is over the limit of {MAX_COMMAND_BYTES}")]
    CommandTooLarge(usize),
    /// A command was not accepted because too many are waiting. The game goes on.
    #[error("the commands waiting for a frame would be over {MAX_BACKLOG_BYTES} bytes")]
    Backlog,
    /// A frame was asked for before this one was confirmed. The game goes on.
    #[error("frame {0} must be confirmed before the next is taken")]
    Unconfirmed(u64),
    /// The game has as many frames as can be counted.
    #[error("the game has reached its limit of {MAX_FRAMES} frames; save it and host it again")]
    OutOfFrames,
    /// The host runs another version.
    #[error("the host at {host} runs another version: {difference}")]
    Version {
        /// Where the host is.
        host: SocketAddr,
        /// Each number that differs, on both sides.
        difference: String,
    },
    /// Nothing came back from the host.
    #[error("no host answered at {0} within {limit} s", limit = SILENCE_LIMIT.as_secs())]
    NoAnswer(SocketAddr),
    /// The host turned this player away.
    #[error("the host at {host} refused: {why}")]
    Refused {
        /// Where the host is.
        host: SocketAddr,
        /// The host's reason.
        why: Refusal,
    },
    /// The game ended because of one player, who may be this one.
    #[error("{player} {fault}")]
    Lost {
        /// The player's name.
        player: String,
        /// What the player did.
        fault: Fault,
    },
    /// The socket stopped working.
    #[error("cannot receive on {address}: {cause}")]
    Socket {
        /// The socket's own address.
        address: SocketAddr,
        /// What the operating system said.
        cause: String,
    },
}

/// Why a host turns away a joiner of its own version.
#[derive(Clone, Copy, Debug, Error, PartialEq, Eq, Serialize, Deserialize)]
pub enum Refusal {
    /// Every seat in the lobby is taken.
    #[error("the game is full; host it with a larger --wait-for")]
    Full,
    /// The lobby has closed.
    #[error("the game has already begun; host it with --wait-for and the number of players")]
    Begun,
    /// The joiner's name cannot be shown.
    #[error("a name must have 1 to {MAX_NAME_BYTES} bytes and no control characters")]
    BadName,
}

/// How a player ended a game for everybody.
#[derive(Clone, Copy, Debug, Error, PartialEq, Eq, Serialize, Deserialize)]
pub enum Fault {
    /// Nothing was heard from the player for too long.
    #[error("went silent")]
    Silent,
    /// The player quit, or finished at an earlier frame than the others.
    #[error("left before the end of the game")]
    Left,
    /// The player still answers but never came to the end.
    #[error("did not finish within {} s of the others", FINISH_LIMIT.as_secs())]
    Unfinished,
    /// The player sent something that no correct peer sends.
    #[error("broke the network protocol")]
    Misbehaved,
}

impl NetError {
    /// The class of this error.
    pub fn kind(&self) -> ErrorKind {
        match self {
            Self::Bind { .. }
            | Self::BadOption(_)
            | Self::CommandTooLarge(_)
            | Self::Backlog
            | Self::Unconfirmed(_)
            | Self::OutOfFrames => ErrorKind::Usage,
            Self::Version { .. } => ErrorKind::Version,
            Self::NoAnswer(_) | Self::Refused { .. } | Self::Lost { .. } | Self::Socket { .. } => {
                ErrorKind::Lost
            }
        }
    }
}

impl Fault {
    /// The error that blames `player` for this fault.
    pub(crate) fn of(self, player: &str) -> NetError {
        NetError::Lost { player: player.to_owned(), fault: self }
    }
}
