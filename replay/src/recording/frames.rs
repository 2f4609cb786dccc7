//! What a recording holds between its keyframes: frames, their checks, and notes.

use hashes::Hash;
use serde::{Deserialize, Serialize};
use sim_deterministic::units::{Seconds, Tick, Ticks};
use sim_deterministic::{Author, Frame, limits};

use crate::FileError;
use crate::blocks::Block;

/// The most ticks in a frame: one day.
pub const LONGEST_FRAME: Ticks = Seconds(86_400).ticks();

pub(crate) type Check = [u8; 8];

/// A hash of every frame and every state so far. It takes in the commands too, so altering one
/// shows even if it was refused or its effect was undone.
///
/// Each link is made from the check before it, so any one frame can be checked by itself.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Chain(pub(crate) Check);

impl Chain {
    /// The chain of a game that starts from a state with this hash.
    pub(crate) fn starting_at(state: Hash) -> Self {
        Self(state.short())
    }

    /// Adds a frame and the hash of the state after it. Returns the frame's check.
    pub(crate) fn add(&mut self, frame: &Frame, state: Hash) -> [u8; 8] {
        let mut bytes = Vec::with_capacity(64);
        bytes.extend(self.0);
        bytes.extend(state.bytes());
        frame.write_hashed(&mut bytes);
        self.0 = Hash::of(&bytes).short();
        self.0
    }
}

/// Something that happened in a game and left the world as it was.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Note {
    /// Names an author: at the start, and at each join.
    Present {
        /// The author of their commands.
        author: Author,
        /// Their name.
        name: String,
    },
    /// Somebody did something other than issue a command.
    Action {
        /// Who.
        name: String,
        /// What, in words that follow the name: "left", "set the speed to 60".
        what: String,
    },
    /// Somebody said something.
    Chat {
        /// Who.
        name: String,
        /// What.
        text: String,
    },
    /// The peers disagreed.
    Desync {
        /// The end of the first frame that they disagreed about.
        tick: Tick,
        /// Those who were outvoted.
        peers: Vec<String>,
    },
}

/// One block. Frames lie apart from their checks, which do not compress.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Frames {
    #[serde(with = "sim_deterministic::stored::frames")]
    pub(crate) frames: Vec<Frame>,
    pub(crate) checks: Vec<Check>,
    /// Each after this many of the frames.
    pub(crate) notes: Vec<(u32, Note)>,
}

pub(crate) fn is_possible(frame: &Frame) -> bool {
    (Ticks(0)..=LONGEST_FRAME).contains(&frame.ticks)
}

pub(crate) fn is_in_time(tick: Tick) -> bool {
    (Tick(0)..=limits::LAST_TICK).contains(&tick)
}

/// Where a frame that starts at `tick` ends.
pub(crate) fn end_of(frame: &Frame, tick: Tick) -> Tick {
    (tick + frame.ticks).min(limits::LAST_TICK)
}

impl Frames {
    pub(crate) fn decode(block: &Block) -> Result<Self, FileError> {
        let read: Self = block.decode()?;
        let places = read.notes.iter().map(|&(place, _)| place as usize);
        let is_valid = read.frames.len() == read.checks.len()
            && read.frames.iter().all(is_possible)
            && places.chain([read.frames.len()]).is_sorted();
        if is_valid { Ok(read) } else { Err(block.damaged("its frames are impossible")) }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.frames.is_empty() && self.notes.is_empty()
    }
}
