//! The frame hash: the digest of every section of the state, the outcome hash and the tick.

use hashes::{Digest, Hash, hash_sections};

use super::World;
use super::snapshot::{Running, Snapshot, TrainRecord};
use crate::Activity;
use crate::design::{Capital, Object};
use crate::encoding::FixedWidth;
use crate::signalling::Route;
use crate::units::Tick;

pub(super) type Named = Vec<(&'static str, Digest)>;

/// The sections as last hashed. Between beats only the tick changes, and this is reused.
#[derive(Clone)]
pub(super) struct Sections {
    named: Named,
    hash: Hash,
    capital: Option<(Capital, Digest)>,
}

fn digest_of(capital: &Capital) -> Digest {
    Digest::of_section([(0, capital)], FixedWidth::write)
}

impl Sections {
    fn digest_of(&mut self, capital: Capital) -> Digest {
        self.capital.take_if(|(hashed, _)| *hashed != capital);
        self.capital.get_or_insert_with(|| (capital, digest_of(&capital))).1
    }
}

impl Default for Sections {
    fn default() -> Self {
        Self { named: Vec::new(), hash: hash_sections(&[]), capital: None }
    }
}

/// The names of the sections that follow the design's and come before the passengers'.
const RUNNING: [&str; 6] = ["author", "motion", "route", "duty", "undo", "capital"];

fn root(sections: Hash, outcome: Hash, tick: Tick) -> Hash {
    sections.chain(&[outcome.bytes().as_slice(), &tick.0.to_le_bytes()].concat())
}

impl World {
    /// The hash of all state. It costs only the records that changed since the last call.
    pub fn hash(&mut self) -> Hash {
        Activity::Hashing.begin();
        let columns = self.anchors.pages().iter_mut().zip(self.duties.pages());
        let pages = columns.zip(self.interlocking.routes.pages());
        let mut pages: Vec<_> = pages.filter(|((anchors, _), _)| anchors.is_marked()).collect();
        self.engine.share_out(&mut pages, |((anchors, duties), routes)| {
            anchors.settle(FixedWidth::write);
            duties.settle(FixedWidth::write);
            routes.settle(Route::encode);
        });
        let capital = self.capital();
        let (mut named, capital) = (self.design.digests(), self.sections.digest_of(capital));
        named.extend(RUNNING.into_iter().zip([
            self.authors.digest(FixedWidth::write),
            self.anchors.digest(FixedWidth::write),
            self.interlocking.routes.digest(Route::encode),
            self.duties.digest(FixedWidth::write),
            self.history.steps.digest(FixedWidth::write),
            capital,
        ]));
        named.extend(self.passengers.digests());
        if named != self.sections.named {
            (self.sections.hash, self.sections.named) = (hash_sections(&named), named);
        }
        root(self.sections.hash, self.outcome, self.tick)
    }

    /// A hash of the design alone. It costs the same however large the world is.
    pub fn design_hash(&self) -> Hash {
        hash_sections(&self.design.digests())
    }
}

impl Running {
    /// The world's hash from nothing, given the sections of its design.
    pub(super) fn hash(&self, mut named: Named) -> Hash {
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
        named.extend(RUNNING.into_iter().zip([
            Digest::of_section(authors, FixedWidth::write),
            column(&self.trains, |train| &train.motion),
            column(&self.trains, |train| &train.route),
            column(&self.trains, |train| &train.duty),
            Digest::of_section(self.undo.iter().map(|(key, step)| (*key, step)), FixedWidth::write),
            digest_of(&self.capital),
        ]));
        named.extend(self.passengers.digests());
        root(hash_sections(&named), self.outcome, self.tick)
    }
}

impl Snapshot {
    /// The hash of the world that this was taken from, computed from nothing.
    pub fn hash(&self) -> Hash {
        self.running.hash(Object::digests(&self.design))
    }
}
