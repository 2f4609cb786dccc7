//! Why a game could not start or go on. [`NetError`] is what callers get, [`ErrorKind`] picks an
//! exit code, and [`Refusal`] also travels to a joiner that is refused.

use std::net::SocketAddr;

use serde::{Deserialize, Serialize};
use thiserror::Error;

use crate::Departure;
use crate::limits::{
    JOIN_LIMIT, MAX_BACKLOG_BYTES, MAX_IDENTITIES, MAX_NAME_BYTES, MAX_PLAYERS, MAX_SPECTATORS,
    SPECTATOR_RECONNECT_LIMIT,
};

/// The class of a [`NetError`], from which a program picks its exit code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// The caller asked for something that cannot be done. A game goes on.
    Usage,
    /// The host runs another version.
    Version,
    /// The game could not be joined, or was lost.
    Lost,
}

/// Why a game could not start or go on, or a request was not accepted.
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
    /// Something is too large to send.
    #[error("{what} of {bytes} bytes is over the limit of {limit}")]
    TooLarge {
        /// What it is.
        what: &'static str,
        /// Its size.
        bytes: usize,
        /// The most that can be sent.
        limit: usize,
    },
    /// Too much is waiting to be sent already.
    #[error("what is waiting to be sent would be over {MAX_BACKLOG_BYTES} bytes")]
    Backlog,
    /// This player's role does not allow it.
    #[error("{0}")]
    NotAllowed(&'static str),
    /// The host runs another version.
    #[error("the host at {host} runs another version: {difference}")]
    Version {
        /// Where the host is.
        host: String,
        /// Each number that differs, on both sides.
        difference: String,
    },
    /// Nothing came back from the host.
    #[error("no host answered at {0} within {limit} s", limit = JOIN_LIMIT.as_secs())]
    NoAnswer(String),
    /// Whoever answered is not who the invite names, or does not know the password.
    #[error("whoever answers at {0} is not the host that was asked for; get a new invite")]
    Impostor(String),
    /// The host refused this player.
    #[error("the host at {host} refused: {why}")]
    Refused {
        /// Where the host is.
        host: String,
        /// The host's reason.
        why: Refusal,
    },
    /// Everybody who had the world went before it had come.
    #[error("the game's players were lost before the world had come from them")]
    NoWorld,
    /// A spectator waited in vain for its connection to come back.
    #[error("no player has been heard for {} s", SPECTATOR_RECONNECT_LIMIT.as_secs())]
    CutOff,
    /// None of those whom a ticket names answered for its game.
    #[error("nobody who was in that game answers, or its invite has been revoked")]
    GameGone,
    /// An owner kicked or banned this player.
    #[error("this player {0}")]
    Expelled(Departure),
    /// The socket stopped working.
    #[error("cannot receive on {address}: {cause}")]
    Socket {
        /// The socket's own address.
        address: SocketAddr,
        /// What the operating system said.
        cause: String,
    },
}

/// Why a joiner of the right version is refused.
#[derive(Clone, Copy, Debug, Error, PartialEq, Eq, Serialize, Deserialize)]
pub enum Refusal {
    /// The joiner has only the address.
    #[error("the game is by invite only; ask one of its players for the whole invite")]
    InviteNeeded,
    /// The secret in the joiner's invite is not the game's.
    #[error("the invite has been revoked, is for another game or is mistyped; ask for a new one")]
    WrongInvite,
    /// The passwords differ.
    #[error("wrong password")]
    WrongPassword,
    /// The game has a password, and the joiner gave none.
    #[error("the game has a password, and none was given (--password-file)")]
    PasswordNeeded,
    /// The joiner gave a password, and so would not trust a host without it.
    #[error("a password was given, and the game has none")]
    NoPassword,
    /// Every builder's place is taken.
    #[error("the game is full, with {MAX_PLAYERS} players; --spectate can still watch")]
    Full,
    /// Every spectator's place is taken.
    #[error("the game is full, with {MAX_SPECTATORS} spectators")]
    FullOfSpectators,
    /// No more identities can be remembered.
    #[error("the game has had {MAX_IDENTITIES} members; save it and host it again")]
    TooManyIdentities,
    /// A program with this identity is in the game and still answers.
    #[error("this player is in the game already; join under another name")]
    AlreadyIn,
    /// An owner banned this identity.
    #[error("this player is banned from the game")]
    Banned,
    /// The joiner's name cannot be shown.
    #[error("a name must have 1 to {MAX_NAME_BYTES} bytes and no control characters")]
    BadName,
}

impl NetError {
    /// The class of this error.
    pub fn kind(&self) -> ErrorKind {
        match self {
            Self::Bind { .. }
            | Self::BadOption(_)
            | Self::TooLarge { .. }
            | Self::Backlog
            | Self::NotAllowed(_) => ErrorKind::Usage,
            Self::Version { .. } => ErrorKind::Version,
            _ => ErrorKind::Lost,
        }
    }
}

pub(crate) fn check_size(what: &'static str, bytes: &[u8], limit: usize) -> Result<(), NetError> {
    match bytes.len() {
        bytes if bytes > limit => Err(NetError::TooLarge { what, bytes, limit }),
        _ => Ok(()),
    }
}
