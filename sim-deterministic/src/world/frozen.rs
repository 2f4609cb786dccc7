//! A copy of all state that is quick to take, for another thread to save.

use hashes::Hash;
use serde::Serialize;

use super::World;
use super::snapshot::Running;
use crate::design::FrozenDesign;
use crate::units::Tick;

/// A world at one moment. It shares its design with the world, so only running state is copied.
/// It is encoded as its hash and then a [`crate::Snapshot`].
#[derive(Serialize)]
pub struct Frozen {
    hash: Hash,
    pub(super) design: FrozenDesign,
    pub(super) running: Running,
}

impl World {
    /// This takes time in proportion to the trains and passengers, and none for the track.
    pub fn freeze(&mut self) -> Frozen {
        Frozen { hash: self.hash(), design: self.design.frozen(), running: self.running() }
    }
}

impl Frozen {
    /// The world's hash.
    pub fn hash(&self) -> Hash {
        self.hash
    }

    /// The world's tick.
    pub fn tick(&self) -> Tick {
        self.running.tick
    }

    /// How many objects its design has.
    pub fn objects(&self) -> usize {
        self.design.count
    }
}
