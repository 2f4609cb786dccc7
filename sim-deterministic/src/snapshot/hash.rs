//! The hash of a snapshot, computed from nothing. It must equal the one that its world kept.

use hashes::{Digest, Hash, hash_sections};

use super::{RunningState, Snapshot, TrainRecord};
use crate::design::Object;
use crate::encoding::FixedWidth;
use crate::world::{Named, RUNNING_SECTIONS, digest_of_capital, root_hash};

impl RunningState {
    /// The world's hash from nothing, given the sections of its design.
    pub(crate) fn hash(&self, mut named: Named) -> Hash {
        fn column<'a, T: FixedWidth + 'a>(
            trains: &'a [TrainRecord],
            field: impl Fn(&'a TrainRecord) -> &'a T,
        ) -> Digest {
            Digest::of_section(
                trains.iter().map(|train| (train.key.raw(), field(train))),
                FixedWidth::write,
            )
        }
        let authors = self.authors.iter().map(|(author, counter)| (author.0.into(), counter));
        named.extend(RUNNING_SECTIONS.into_iter().zip([
            Digest::of_section(authors, FixedWidth::write),
            column(&self.trains, |train| &train.motion),
            column(&self.trains, |train| &train.route),
            column(&self.trains, |train| &train.duty),
            Digest::of_section(self.undo.iter().map(|(key, step)| (*key, step)), FixedWidth::write),
            digest_of_capital(&self.capital),
        ]));
        named.extend(self.passengers.digests());
        root_hash(hash_sections(&named), self.outcome, self.tick)
    }
}

impl Snapshot {
    /// The hash of the world that this was taken from, computed from nothing.
    pub fn hash(&self) -> Hash {
        self.running.hash(Object::digests(&self.design))
    }
}
