//! The goals that come with the program.

use std::path::Path;

use sim_deterministic::World;

use crate::TextError;
use crate::read::world_of;
use crate::source::Source;

/// A scenario of `examples/goals`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ShippedGoal {
    /// The name of its file there.
    pub file: &'static str,
    text: &'static str,
}

macro_rules! shipped {
    ($($file:literal),*) => {
        [$(ShippedGoal { file: $file, text: include_str!(concat!("../../examples/goals/", $file)) }),*]
    };
}

/// From the easiest.
pub const GOALS: [ShippedGoal; 5] = shipped!(
    "first-tram.toml",
    "standing-room.toml",
    "in-the-red.toml",
    "new-town.toml",
    "late-railway.toml"
);

impl ShippedGoal {
    /// Its world at tick 0.
    pub fn world(self) -> Result<World, TextError> {
        world_of(&Source::of(Path::new(self.file), self.text.to_owned())).map(|(world, _)| world)
    }
}
