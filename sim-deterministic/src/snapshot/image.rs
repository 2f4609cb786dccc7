//! Running state as the very bytes that were hashed, beside the design of the moment, so that a
//! past state can be produced without simulating it again.

use hashes::{Hash, Journal, read_journal};
use rustc_hash::FxHashMap;

use super::{RunningState, Snapshot, TrainRecord};
use crate::design::{Capital, FrozenDesign};
use crate::encoding::fixed_width::read_records;
use crate::key::{Author, Key};
use crate::passengers::Records;
use crate::units::Tick;
use crate::world::World;

/// The sections, in the order of [`World::journals`].
const AUTHORS: usize = 0;
const MOTION: usize = 1;
const ROUTES: usize = 2;
const DUTIES: usize = 3;
const UNDO: usize = 4;
const PASSENGERS: usize = 5;

/// The records of one section. One that was removed has no bytes.
#[derive(Clone, Default)]
struct Section {
    settled: FxHashMap<u64, Option<Vec<u8>>>,
    /// What came after those.
    journal: Vec<u8>,
}

/// A world at one moment: all of it, or what changed since the last image.
#[derive(Clone)]
pub struct Image {
    tick: Tick,
    outcome: Hash,
    capital: Capital,
    is_whole: bool,
    /// It shares its records with the world's, and is left out of changes that have none to it.
    design: Option<FrozenDesign>,
    sections: Vec<Section>,
    bytes: usize,
}

impl World {
    fn journals(&mut self) -> impl Iterator<Item = &mut dyn Journal> {
        let trains: [&mut dyn Journal; 3] =
            [&mut self.anchors, &mut self.interlocking.routes, &mut self.duties];
        let own = [self.authors.journal()].into_iter().chain(trains);
        own.chain([self.history.steps.journal()]).chain(self.passengers.journals())
    }

    fn take_journals(&mut self, is_whole: bool) -> Option<Image> {
        self.hash();
        let journals: Vec<Vec<u8>> = self.journals().map(Journal::take).collect::<Option<_>>()?;
        let has_changed = std::mem::take(&mut self.is_edited) || is_whole;
        Some(Image {
            tick: self.tick,
            outcome: self.outcome,
            capital: self.capital(),
            is_whole,
            design: has_changed.then(|| self.design.frozen()),
            bytes: journals.iter().map(Vec::len).sum(),
            sections: journals
                .into_iter()
                .map(|journal| Section { journal, ..Section::default() })
                .collect(),
        })
    }
}

impl Image {
    /// All of a world's state. From now on the world keeps what [`Image::of_changes`] needs.
    pub fn of(world: &mut World) -> Self {
        world.journals().for_each(Journal::start);
        world.sections.outdate();
        let mut image = world.take_journals(true).expect("the journals have been started");
        image.settle(Vec::new());
        image
    }

    /// What has changed in a world since its last image, at the cost of just that.
    pub fn of_changes(world: &mut World) -> Self {
        world.take_journals(false).unwrap_or_else(|| Self::of(world))
    }

    /// About how much memory it takes of its own.
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// Takes in its own journals, and then the sections that came next.
    fn settle(&mut self, later: Vec<Section>) {
        const ENTRY_BYTES: usize = 12;
        let (is_whole, bytes, mut later) = (self.is_whole, &mut self.bytes, later.into_iter());
        for Section { settled, journal } in &mut self.sections {
            let (own, next) = (std::mem::take(journal), later.next().unwrap_or_default());
            *bytes -= own.len();
            let merged = next.settled.iter().map(|(&key, record)| (key, record.as_deref()));
            for (key, record) in read_journal(&own).chain(merged).chain(read_journal(&next.journal))
            {
                let kept = settled.entry(key).or_insert_with(|| {
                    *bytes += ENTRY_BYTES;
                    None
                });
                *bytes = *bytes + record.map_or(0, <[u8]>::len) - kept.as_ref().map_or(0, Vec::len);
                match record {
                    Some(record) => record.clone_into(kept.get_or_insert_default()),
                    None if is_whole => (_, *bytes) = (settled.remove(&key), *bytes - ENTRY_BYTES),
                    None => *kept = None,
                }
            }
        }
    }

    /// Takes in the changes that came next.
    pub fn absorb(&mut self, later: Self) {
        if later.is_whole {
            *self = later;
            return;
        }
        (self.tick, self.outcome, self.capital) = (later.tick, later.outcome, later.capital);
        self.design = later.design.or(self.design.take());
        self.settle(later.sections);
    }

    /// The bytes of each record of a whole image's section, in key order.
    fn records(&self, section: usize) -> Vec<(u64, &[u8])> {
        let all = self.sections[section].settled.iter();
        let mut all: Vec<_> =
            all.filter_map(|(&key, bytes)| Some((key, bytes.as_deref()?))).collect();
        all.sort_unstable_by_key(|(key, _)| *key);
        all
    }

    /// The state that it shows, unless it holds only changes.
    pub fn snapshot(&self) -> Option<Snapshot> {
        let design = self.design.as_ref().filter(|_| self.is_whole)?.objects();
        let authors = read_records(self.records(AUTHORS))?.into_iter();
        let columns = read_records(self.records(MOTION))?
            .into_iter()
            .zip(read_records(self.records(ROUTES))?);
        let trains = columns.zip(read_records(self.records(DUTIES))?);
        let trains = trains.map(|(((key, motion), (_, route)), (_, duty))| TrainRecord {
            key: Key::from_raw(key),
            motion,
            route,
            duty,
        });
        let running = RunningState {
            tick: self.tick,
            outcome: self.outcome,
            authors: authors.map(|(author, counter)| (Author(author as u16), counter)).collect(),
            undo: read_records(self.records(UNDO))?,
            capital: self.capital,
            passengers: Records::decode(|place| self.records(PASSENGERS + place))?,
            trains: trains.collect(),
        };
        Some(Snapshot { design, running })
    }
}
