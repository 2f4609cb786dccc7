//! All state as plain data, with keys and no slots: what files store and joiners download.

use hashes::Hash;
use serde::{Deserialize, Serialize};

use super::{Engine, World};
use crate::commands::{History, Step, author_of_step};
use crate::design::{Object, ObjectId, Train};
use crate::duty::Duty;
use crate::motion::{Anchor, Regime};
use crate::passengers::{Passengers, Records};
use crate::signalling::RouteRecord;
use crate::units::Tick;
use crate::{Author, Key, Refusal, limits};

/// Objects checked at a time in loading, which bounds the memory that planning takes.
const BATCH: usize = 1024;

/// The whole state of a world.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Snapshot {
    pub(super) design: Vec<Object>,
    pub(super) running: Running,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Running {
    pub(super) tick: Tick,
    pub(super) outcome: Hash,
    pub(super) authors: Vec<(Author, u64)>,
    pub(super) trains: Vec<TrainRecord>,
    pub(super) undo: Vec<(u64, Step)>,
    pub(super) passengers: Records,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct TrainRecord {
    pub(super) key: Key<Train>,
    pub(super) motion: Anchor,
    pub(super) route: RouteRecord,
    pub(super) duty: Duty,
}

/// Why a snapshot is not a state that any commands could have led to.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Unsound {
    /// Its design fails the checks that commands meet.
    #[error("{0}")]
    Design(#[from] Refusal),
    /// One train's running state is impossible.
    #[error("{0}: {1}")]
    Train(ObjectId, &'static str),
    /// Its parts do not fit together.
    #[error("{0}")]
    Shape(&'static str),
}

impl Snapshot {
    /// The tick that it was taken at.
    pub fn tick(&self) -> Tick {
        self.running.tick
    }

    /// Its [`World::outcome_hash`].
    pub fn outcome_hash(&self) -> Hash {
        self.running.outcome
    }

    /// Its design, in order of id.
    pub fn objects(&self) -> &[Object] {
        &self.design
    }

    /// Each author's [`World::last_counter`], in order.
    pub fn counters(&self) -> &[(Author, u64)] {
        &self.running.authors
    }

    /// Each edit that can be undone or redone, by its author and a number that rises. It can only
    /// be compared and serialised.
    pub fn undo_steps(
        &self,
    ) -> impl Iterator<Item = ((Author, u64), &(impl Serialize + Eq + use<>))> {
        self.running.undo.iter().map(|(key, step)| ((author_of_step(*key), *key), step))
    }

    /// Each record of passengers and money, in order of its section and of what it belongs to. It
    /// can only be compared and serialised.
    pub fn passengers(
        &self,
    ) -> impl Iterator<Item = ((&'static str, ObjectId), impl Serialize + Eq)> {
        self.running.passengers.all()
    }

    /// Each train's running state, in key order. It can only be compared and serialised.
    pub fn trains(&self) -> impl Iterator<Item = (Key<Train>, &(impl Serialize + Eq + use<>))> {
        self.running.trains.iter().map(|train| (train.key, train))
    }
}

impl World {
    /// A copy of all state.
    pub fn snapshot(&self) -> Snapshot {
        Snapshot { design: self.design.objects(), running: self.running() }
    }

    pub(super) fn running(&self) -> Running {
        let authors =
            self.authors.iter().map(|(author, &counter)| (Author(author as u16), counter));
        let trains = self.anchors.slots().map(|train| TrainRecord {
            key: Key::from_raw(self.anchors.key(train)),
            motion: self.anchors[train],
            route: self.interlocking.record(train),
            duty: self.duties[train],
        });
        Running {
            tick: self.tick,
            outcome: self.outcome,
            authors: authors.collect(),
            trains: trains.collect(),
            undo: self.history.records(),
            passengers: self.passengers.records(),
        }
    }

    /// Rebuilds a world and its caches, checking everything that the step relies on.
    pub fn restore(Snapshot { design, running }: Snapshot) -> Result<Self, Unsound> {
        if !(Tick(0)..=limits::LAST_TICK).contains(&running.tick) {
            return Err(Unsound::Shape("its tick is out of range"));
        }
        if !design.is_sorted_by_key(Object::id) {
            return Err(Unsound::Shape("its objects are out of order"));
        }
        let mut world = Self { tick: running.tick, outcome: running.outcome, ..Self::default() };
        let mut objects = design.into_iter();
        while objects.len() > 0 {
            world.rebuild(objects.by_ref().take(BATCH).collect())?;
        }
        world.authors = Self::default().authors;
        for (author, counter) in running.authors {
            world.authors.put(author.0.into(), counter);
        }
        let history = History::restore(running.undo);
        world.history = history.ok_or(Unsound::Shape("its undo history is impossible"))?;
        let trains = world.design.iter::<Train>().map(|(key, _)| key);
        if !trains.eq(running.trains.iter().map(|train| train.key)) {
            return Err(Unsound::Shape("its trains and their running state do not match"));
        }
        for train in &running.trains {
            world.restore_train(train).map_err(|fault| Unsound::Train(train.key.into(), fault))?;
        }
        let passengers = Passengers::restore(running.passengers, &world.design);
        world.passengers = passengers.ok_or(Unsound::Shape("its passengers do not add up"))?;
        world.set_engine(Engine::default());
        Ok(world)
    }

    fn restore_train(&mut self, record: &TrainRecord) -> Result<(), &'static str> {
        let train = self.design.slot(record.key);
        self.interlocking.restore(train, &record.route, (&self.design, &self.graph))?;
        let holds_track = !self.interlocking.held(train).is_empty();
        if !record.duty.is_sound(holds_track, &self.design) {
            return Err("its duty is impossible");
        }
        self.duties[train] = record.duty;
        self.equip(train);
        let (rate, authority) = (self.fleet.of(train).braking, self.interlocking.authority(train));
        if !record.motion.is_sound(self.tick, rate, authority)
            || record.motion.position < self.interlocking.start(train)
            || !holds_track && record.motion.regime != Regime::Standing
        {
            return Err("its motion is impossible");
        }
        self.anchors[train] = record.motion;
        Ok(())
    }
}
