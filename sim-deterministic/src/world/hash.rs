//! The frame hash: the tick, the outcome hash, and the tree over every section of the state.

mod design;

use hashes::{ChunkSize, Hash, hash_section, hash_sections};

use super::World;
use super::snapshot::{Running, Snapshot, TrainRecord};
use crate::commands::History;
use crate::design::Object;
use crate::encoding::encode_into;
use crate::signalling::Interlocking;
use crate::units::Tick;

/// Most chunks of motion change at every beat, so they are large enough for BLAKE3's SIMD.
pub(super) const MOTION_CHUNKS: ChunkSize = ChunkSize(8);
pub(super) const DUTY_CHUNKS: ChunkSize = ChunkSize(3);
pub(super) const AUTHOR_CHUNKS: ChunkSize = ChunkSize(6);

pub(super) type Named = Vec<(&'static str, Option<Hash>)>;

/// The sections as last hashed. Between beats only the tick changes, and this is reused.
#[derive(Clone, Default)]
pub(super) struct Sections {
    named: Named,
    hash: Hash,
}

fn root(sections: Hash, tick: Tick) -> Hash {
    sections.chain(&tick.0.to_le_bytes())
}

fn running_sections(
    outcome: Hash,
    [authors, motion, routes, duties, undo]: [Option<Hash>; 5],
) -> [(&'static str, Option<Hash>); 6] {
    [
        ("author", authors),
        ("motion", motion),
        ("route", routes),
        ("duty", duties),
        ("undo", undo),
        ("outcome", Some(outcome)),
    ]
}

impl World {
    /// The hash of all state. It costs only the chunks that changed since the last call.
    pub fn hash(&mut self) -> Hash {
        let mut named = self.design.hash_sections();
        let running = [
            self.authors.hash(encode_into),
            self.anchors.hash(encode_into),
            self.interlocking.hash(),
            self.duties.hash(encode_into),
            self.history.hash(),
        ];
        named.extend(running_sections(self.outcome, running));
        named.extend(self.passengers.hashes());
        if named != self.sections.named {
            self.sections = Sections { hash: hash_sections(&named), named };
        }
        root(self.sections.hash, self.tick)
    }
}

impl Running {
    /// The world's hash from nothing, given the sections of its design.
    pub(super) fn hash(&self, mut named: Named) -> Hash {
        fn column<'a, T: serde::Serialize + 'a>(
            size: ChunkSize,
            trains: &'a [TrainRecord],
            field: impl Fn(&'a TrainRecord) -> &'a T,
        ) -> Option<Hash> {
            let records: Vec<_> =
                trains.iter().map(|train| (train.key.raw(), field(train))).collect();
            hash_section(size, &records, encode_into)
        }
        let authors: Vec<(u64, u64)> =
            self.authors.iter().map(|&(author, counter)| (author.0.into(), counter)).collect();
        let running = [
            hash_section(AUTHOR_CHUNKS, &authors, encode_into),
            column(MOTION_CHUNKS, &self.trains, |train| &train.motion),
            column(Interlocking::CHUNKS, &self.trains, |train| &train.route),
            column(DUTY_CHUNKS, &self.trains, |train| &train.duty),
            hash_section(History::CHUNKS, &self.undo, encode_into),
        ];
        named.extend(running_sections(self.outcome, running));
        named.extend(self.passengers.hashes());
        root(hash_sections(&named), self.tick)
    }
}

impl Snapshot {
    /// The hash of the world that this was taken from, computed from nothing.
    pub fn hash(&self) -> Hash {
        self.running.hash(Object::hash_sections(&self.design))
    }
}
