//! Copies of a world's state, and the way back from one to a world.
//!
//! A [`Snapshot`] is all state as plain data, with keys and no slots: what a file is read into, and
//! what a diff compares. `restore` makes a world of it. The others are cheaper ways to one: a
//! [`Frozen`] world shares its records with the live one, a [`Patch`] leaves out the design that an
//! earlier snapshot has, and an [`Image`] follows a world frame by frame.

mod frozen;
mod hash;
mod image;
mod patch;
mod restore;

use hashes::Hash;
use serde::{Deserialize, Serialize};

pub use frozen::Frozen;
pub use image::Image;
pub(crate) use patch::Part;
pub use patch::{Patch, PatchBase};
pub use restore::InvalidState;

use crate::commands::{Step, author_of_step};
use crate::design::{Capital, Object, ObjectId, Train};
use crate::duty::Duty;
use crate::key::{Author, Key};
use crate::motion::Anchor;
use crate::passengers::Records;
use crate::signalling::RouteRecord;
use crate::units::Tick;
use crate::world::World;

/// The whole state of a world.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Snapshot {
    pub(crate) design: Vec<Object>,
    pub(crate) running: RunningState,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct RunningState {
    pub(crate) tick: Tick,
    pub(crate) outcome: Hash,
    pub(crate) authors: Vec<(Author, u64)>,
    pub(crate) undo: Vec<(u64, Step)>,
    pub(crate) capital: Capital,
    pub(crate) passengers: Records,
    pub(crate) trains: Vec<TrainRecord>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct TrainRecord {
    pub(crate) key: Key<Train>,
    pub(crate) motion: Anchor,
    pub(crate) route: RouteRecord,
    pub(crate) duty: Duty,
}

impl Snapshot {
    /// The tick that it was taken at.
    pub fn tick(&self) -> Tick {
        self.running.tick
    }

    /// Its outcome hash.
    pub fn outcome_hash(&self) -> Hash {
        self.running.outcome
    }

    /// Its design, in order of id.
    pub fn objects(&self) -> &[Object] {
        &self.design
    }

    /// The highest counter that each author has used, in order.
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

    /// Its prices and what has been spent. They can only be compared and serialised.
    pub fn capital(&self) -> &(impl Serialize + Eq + use<>) {
        &self.running.capital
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

    pub(crate) fn record(&self, train: hashes::Slot) -> TrainRecord {
        TrainRecord {
            key: Key::from_raw(self.anchors.key(train)),
            motion: self.anchors[train],
            route: self.interlocking.routes[train].record(),
            duty: self.duties[train],
        }
    }

    pub(crate) fn running(&self) -> RunningState {
        let trains = self.design.trains.slots().map(|train| self.record(train));
        let mut all = Vec::with_capacity(self.design.trains.count());
        all.extend(trains);
        let (undo, passengers) = (self.history.steps.records(), self.passengers.records());
        RunningState { trains: all, undo, passengers, ..self.small_state() }
    }

    /// The running state with no trains, undo steps or passengers.
    fn small_state(&self) -> RunningState {
        let authors =
            self.authors.iter().map(|(author, &counter)| (Author(author as u16), counter));
        RunningState {
            tick: self.tick,
            outcome: self.outcome,
            authors: authors.collect(),
            trains: Vec::new(),
            undo: Vec::new(),
            capital: self.capital(),
            passengers: Records::default(),
        }
    }
}
