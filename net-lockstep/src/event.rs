//! What a peer tells its caller.

use serde::{Deserialize, Serialize};

/// A player's place in the roster. The host is 0 and joiners count up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct PlayerId(pub u8);

impl PlayerId {
    pub(crate) const HOST: Self = Self(0);

    pub(crate) fn index(self) -> usize {
        usize::from(self.0)
    }

    /// Everybody but this player in a game of `players`.
    pub(crate) fn others(self, players: usize) -> impl Iterator<Item = Self> {
        (0..=u8::MAX).take(players).map(Self).filter(move |&other| other != self)
    }
}

/// One step of the game, the same on every peer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Frame {
    /// Counts from 0.
    pub number: u64,
    /// By player, then in the order submitted.
    pub commands: Vec<(PlayerId, Vec<u8>)>,
}

/// News of the lobby. Names are safe to print.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Event {
    /// On the host: a joiner took a seat.
    Joined {
        /// The name the joiner plays under.
        name: String,
    },
    /// On the host: a joiner left the lobby, and the seat is free.
    Left {
        /// The name given in `Joined`.
        name: String,
    },
    /// On the host: a joiner was turned away.
    Refused {
        /// The name the joiner asked for.
        name: String,
        /// The reason, for the user.
        why: String,
    },
    /// On a joiner: more of the snapshot has arrived.
    Downloading {
        /// Bytes so far.
        received: u64,
        /// Bytes in all.
        total: u64,
    },
    /// On a joiner, once, before `Started`: the host's snapshot. The joiner
    /// counts as ready from its next poll.
    Snapshot(Vec<u8>),
    /// Everybody is ready, and frames can be taken.
    Started {
        /// This peer.
        you: PlayerId,
        /// Everybody's name, by [`PlayerId`]. No two are equal.
        names: Vec<String>,
    },
}

/// A disagreement between the peers' hashes, the same on every peer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Desync {
    /// The first frame whose hashes differ.
    pub frame: u64,
    /// The players outside the largest group that agrees. On a tie, the group
    /// with the lowest [`PlayerId`] stands, which favours the host.
    pub outvoted: Vec<String>,
}
