//! What players ask of a game.

use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use sim_deterministic::Command;
use sim_deterministic::units::Ticks;

use crate::Role;

/// The most times faster than real time that can be asked for by number.
const FASTEST: u16 = 10_000;
/// The real time between frames at a numbered speed.
pub(crate) const FRAME_INTERVAL: Duration = Duration::from_millis(20);
/// After a longer stall than this, play goes on from now and does not race to catch up.
pub(crate) const MOST_CATCH_UP: Duration = Duration::from_millis(500);

/// How fast a game goes. It sets the length and pace of frames, and never shows in the world.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum GameSpeed {
    /// This many times real time, at 50 frames a second.
    Times(u16),
    /// Frames of 2 s, as fast as the slowest peer can step them.
    Max,
}

impl GameSpeed {
    pub(crate) fn frame_ticks(self) -> Ticks {
        match self {
            Self::Times(times) => Ticks(2 * i64::from(times.clamp(1, FASTEST))),
            Self::Max => Ticks(200),
        }
    }
}

impl FromStr for GameSpeed {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.parse() {
            Ok(times @ 1..=FASTEST) => Ok(Self::Times(times)),
            _ if text == "max" => Ok(Self::Max),
            _ => Err(format!("a speed is a whole number from 1 to {FASTEST}, or max")),
        }
    }
}

impl fmt::Display for GameSpeed {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Times(times) => times.fmt(formatter),
            Self::Max => formatter.write_str("max"),
        }
    }
}

/// What a player asks for. All but chat and gestures takes effect in the same frame on every peer.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[expect(clippy::large_enum_variant, reason = "few are ever queued, and most of those are edits")]
pub enum Order {
    /// Edit the world.
    Edit(Command),
    /// Change the speed.
    Speed(GameSpeed),
    /// Stop the clock. Frames go on, and still carry edits.
    Pause,
    /// Start the clock again.
    Resume,
    /// End the game for everybody. Only an owner can.
    Stop,
    /// Say something to everybody.
    Chat(String),
    /// Go, and let the game go on.
    Leave,
    /// Put the member of this name out. Only an owner can.
    Kick(String),
    /// Put the member of this name out for good. Only an owner can.
    Ban(String),
    /// Give the member of this name a role. Only an owner can.
    SetRole(String, Role),
    /// Show the others what this player is pointing at or editing, in up to 1,000 bytes. It may be
    /// lost, and each replaces the last.
    Gesture(Vec<u8>),
    /// Make every invite void, and give each member a new one. Only an owner can.
    RevokeInvites,
    /// Stop waiting for a lost connection. The others are still looked for.
    GoOnAlone,
}
