//! Seeded random delays. Each is a function of its own call, so no other train can reshuffle it.

use hashes::Hash;

use crate::design::{Delays, Train};
use crate::encoding::encode;
use crate::key::Key;
use crate::units::{Seconds, Tick, Ticks};

impl Delays {
    /// The delay to one call of the run that a train starts at `start`.
    pub(super) fn at(self, train: Key<Train>, start: Tick, call: u16) -> Ticks {
        let draw = u64::from_le_bytes(
            Hash::of(&encode(&("delay", self.seed, train.raw(), start.0, call))).short(),
        );
        if draw % 1000 >= u64::from(self.chance.0) {
            return Ticks(0);
        }
        Seconds(1 + (draw / 1000 % u64::from(self.longest.0)) as u32).ticks()
    }
}
