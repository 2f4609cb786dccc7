//! Seeded random delays. Each is a function of its own call, so no other train can reshuffle it.

use hashes::Hash;

use super::Working;
use crate::design::{Delays, Service, Train};
use crate::encoding::encode;
use crate::key::Key;
use crate::units::{Seconds, Ticks};

impl Delays {
    /// The delay to the call in hand. It belongs to the working, or to a train if one is given.
    pub(super) fn at(self, working: Working, train: Option<Key<Train>>) -> Ticks {
        let (kind, owner) = match (train, working.service) {
            (Some(train), _) => ("delay", train.raw()),
            (None, Service::Line(line)) => ("line delay", line.raw()),
            (None, Service::Run(run)) => ("run delay", run.raw()),
        };
        let call = (kind, self.seed, owner, working.start.0, working.call);
        let draw = u64::from_le_bytes(Hash::of(&encode(&call)).short());
        if draw % 1000 >= u64::from(self.chance.0) {
            return Ticks(0);
        }
        Seconds(1 + (draw / 1000 % u64::from(self.longest.0)) as u32).ticks()
    }
}
