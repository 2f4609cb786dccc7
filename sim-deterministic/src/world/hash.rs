//! The frame hash: the digest of every section of the state, the outcome hash and the tick.

use hashes::{Digest, Hash, hash_sections};

use super::World;
use crate::activity::Activity;
use crate::design::Capital;
use crate::encoding::FixedWidth;
use crate::signalling::Route;
use crate::units::Tick;

pub(crate) type Named = Vec<(&'static str, Digest)>;

/// The sections as last hashed.
#[derive(Clone)]
pub(crate) struct Sections {
    /// Whether nothing but the tick has changed since, as after a frame with no beat or command.
    are_current: bool,
    named: Named,
    hash: Hash,
    capital: Option<(Capital, Digest)>,
}

pub(crate) fn digest_of_capital(capital: &Capital) -> Digest {
    Digest::of_section([(0, capital)], FixedWidth::write)
}

impl Sections {
    /// Takes note that the state may change.
    pub(crate) fn outdate(&mut self) {
        self.are_current = false;
    }

    fn digest_of(&mut self, capital: Capital) -> Digest {
        self.capital.take_if(|(hashed, _)| *hashed != capital);
        self.capital.get_or_insert_with(|| (capital, digest_of_capital(&capital))).1
    }
}

impl Default for Sections {
    fn default() -> Self {
        Self { are_current: false, named: Vec::new(), hash: hash_sections(&[]), capital: None }
    }
}

/// The names of the sections that follow the design's and come before the passengers'.
pub(crate) const RUNNING_SECTIONS: [&str; 6] =
    ["author", "motion", "route", "duty", "undo", "capital"];

pub(crate) fn root_hash(sections: Hash, outcome: Hash, tick: Tick) -> Hash {
    let mut bytes = [0; 72];
    bytes[..32].copy_from_slice(sections.bytes());
    bytes[32..64].copy_from_slice(outcome.bytes());
    bytes[64..].copy_from_slice(&tick.0.to_le_bytes());
    Hash::of(&bytes)
}

impl World {
    /// The hash of all state. It costs only the records that changed since the last call.
    pub fn hash(&mut self) -> Hash {
        Activity::Hashing.begin();
        if !std::mem::replace(&mut self.sections.are_current, true) {
            self.hash_sections();
        }
        root_hash(self.sections.hash, self.outcome, self.tick)
    }

    fn hash_sections(&mut self) {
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
        named.extend(RUNNING_SECTIONS.into_iter().zip([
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
    }
}
