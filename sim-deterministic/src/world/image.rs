//! State as the very bytes that were hashed, so that a past state can be produced without
//! simulating it again.

use std::collections::BTreeMap;

use hashes::{Hash, Journal};
use serde::de::DeserializeOwned;

use super::World;
use super::snapshot::{Running, Snapshot, TrainRecord};
use crate::design::{Kind, Object, ObjectId};
use crate::encoding::{Malformed, decode_next};
use crate::passengers::Records;
use crate::units::Tick;
use crate::{Author, Key};

/// The sections that follow those of the design.
const AUTHORS: usize = Kind::ALL.len();
const MOTION: usize = AUTHORS + 1;
const ROUTES: usize = AUTHORS + 2;
const DUTIES: usize = AUTHORS + 3;
const UNDO: usize = AUTHORS + 4;
const PASSENGERS: usize = AUTHORS + 5;

/// The chunks of a world at one moment: all of them, or those that changed since the last image.
#[derive(Clone)]
pub struct Image {
    tick: Tick,
    outcome: Hash,
    is_whole: bool,
    /// By section and opening key.
    chunks: BTreeMap<(usize, u64), Box<[u8]>>,
    bytes: usize,
}

impl World {
    fn journals(&mut self) -> impl Iterator<Item = Journal<'_>> {
        self.design
            .journals()
            .into_iter()
            .chain([
                self.authors.journal(),
                self.anchors.journal(),
                self.interlocking.journal(),
                self.duties.journal(),
                self.history.journal(),
            ])
            .chain(self.passengers.journals())
    }

    fn take_journals(&mut self, is_whole: bool) -> Image {
        self.hash();
        let mut chunks = BTreeMap::new();
        for (section, journal) in self.journals().enumerate() {
            chunks.extend(journal.take().into_iter().map(|(key, bytes)| ((section, key), bytes)));
        }
        let bytes = chunks.values().map(|bytes| bytes.len()).sum();
        Image { tick: self.tick, outcome: self.outcome, is_whole, chunks, bytes }
    }

    /// All of the state. From now on the world keeps what [`World::changes`] needs.
    pub fn image(&mut self) -> Image {
        self.journals().for_each(Journal::start);
        self.take_journals(true)
    }

    /// What has changed since the last image or changes, at the cost of just that.
    pub fn changes(&mut self) -> Image {
        match self.authors.journal().is_started() {
            true => self.take_journals(false),
            false => self.image(),
        }
    }
}

impl Image {
    /// The tick that it shows.
    pub fn tick(&self) -> Tick {
        self.tick
    }

    /// About how much memory it takes.
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// Takes in the changes that came next.
    pub fn absorb(&mut self, later: Self) {
        if later.is_whole {
            *self = later;
            return;
        }
        (self.tick, self.outcome) = (later.tick, later.outcome);
        self.bytes += later.bytes;
        for (place, bytes) in later.chunks {
            let replaced = match self.is_whole && bytes.is_empty() {
                true => self.chunks.remove(&place),
                false => self.chunks.insert(place, bytes),
            };
            self.bytes -= replaced.map_or(0, |bytes| bytes.len());
        }
    }

    fn records<T>(
        &self,
        section: usize,
        mut read: impl FnMut(u64, &mut &[u8]) -> Result<T, Malformed>,
    ) -> Option<Vec<T>> {
        let mut records = Vec::new();
        for (_, bytes) in self.chunks.range((section, 0)..=(section, u64::MAX)) {
            let mut bytes = &**bytes;
            while let Some((key, rest)) = bytes.split_first_chunk() {
                bytes = rest;
                records.push(read(u64::from_le_bytes(*key), &mut bytes).ok()?);
            }
        }
        Some(records)
    }

    fn column<T: DeserializeOwned>(&self, section: usize) -> Option<Vec<(u64, T)>> {
        self.records(section, |key, bytes| Ok((key, decode_next(bytes, usize::MAX)?)))
    }

    /// The state that it shows, unless it holds only changes.
    pub fn snapshot(&self) -> Option<Snapshot> {
        if !self.is_whole {
            return None;
        }
        let mut design = Vec::new();
        for (section, &kind) in Kind::ALL.iter().enumerate() {
            let read = |key, bytes: &mut &[u8]| Object::decode_next(ObjectId { kind, key }, bytes);
            design.extend(self.records(section, read)?);
        }
        let authors = self.column(AUTHORS)?.into_iter();
        let columns =
            self.column(MOTION)?.into_iter().zip(self.column(ROUTES)?).zip(self.column(DUTIES)?);
        let trains = columns.map(|(((key, motion), (_, route)), (_, duty))| TrainRecord {
            key: Key::from_raw(key),
            motion,
            route,
            duty,
        });
        let running = Running {
            tick: self.tick,
            outcome: self.outcome,
            authors: authors.map(|(author, counter)| (Author(author as u16), counter)).collect(),
            trains: trains.collect(),
            undo: self.column(UNDO)?,
            passengers: Records::decode(|place, read| {
                self.records(PASSENGERS + place, read).map(drop)
            })?,
        };
        Some(Snapshot { design, running })
    }
}
