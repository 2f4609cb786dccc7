//! How a game stands, for showing.

use std::time::Duration;

use sim_deterministic::Author;

use crate::session::Reach;
use crate::{GameSpeed, Role};

/// How a member's state compares with the others'.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HashState {
    /// Its hashes are compared at every frame, and agree.
    Agreed,
    /// It only watches, so the others do not compare its hashes.
    Watching,
    /// It is fetching the world or catching up.
    CatchingUp,
}

/// One member of a game.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Member {
    /// The name, which is unique in the game.
    pub name: String,
    /// What it may do.
    pub role: Role,
    /// Whether it is the player on this machine.
    pub is_you: bool,
    /// The round trip to it, once that is known.
    pub round_trip: Option<Duration>,
    /// How its state compares.
    pub hash_state: HashState,
}

/// A wait for players who have gone silent, during which the game stands still.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reconnecting {
    /// Their names.
    pub missing: Vec<String>,
    /// In how many seconds it goes on without them. For a spectator it never does.
    pub alone_in_s: Option<u64>,
}

/// An edit that was made on one side of a split, and is not in the game that the sides became.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DroppedEdit {
    /// What it did, in words that follow its author's name.
    pub what: String,
    /// Why it no longer fits.
    pub why: String,
}

/// How a game stands.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Status {
    /// The speed that it goes at unless paused.
    pub speed: GameSpeed,
    /// Whether the clock is stopped.
    pub is_paused: bool,
    /// Everybody in it. Empty when playing alone.
    pub members: Vec<Member>,
    /// The name of the member who is slowing it, if one is.
    pub slowed_by: Option<String>,
    /// What it waits for, if this peer has been cut off.
    pub reconnecting: Option<Reconnecting>,
    /// The author of the commands of the player on this machine.
    pub author: Author,
    /// What others can join through this peer with, in a shared game.
    pub invite: Option<String>,
    /// Where that works from.
    pub reach: Reach,
}
