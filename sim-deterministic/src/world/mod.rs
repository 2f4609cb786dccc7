//! The world: its state, and the step that takes it from one frame to the next.

mod beat;
mod business;
mod drill;
mod engine;
mod frozen;
mod grants;
mod hash;
mod image;
mod patch;
mod restore;
mod scratch;
mod shard;
mod showing;
mod snapshot;
mod stuck;
mod twin;
mod view;
mod waits;
mod words;

use hashes::{Column, Hash, PAGE, Slot, Table};
use serde::{Deserialize, Serialize};

pub use engine::{Engine, Kernel};
pub use frozen::Frozen;
pub use image::Image;
pub(crate) use patch::Part;
pub use patch::{Outline, Patch};
pub use restore::Unsound;
pub use showing::{Assignment, Pathfinder};
pub use snapshot::Snapshot;
pub(crate) use snapshot::{Running, TrainRecord};
pub use stuck::Stuck;
pub use twin::{Divergence, Twin};
pub use view::{Cover, Standstill, TrainView};
pub use waits::{Errand, Wait};
pub use words::Words;

use crate::commands::History;
use crate::design::Design;
use crate::duty::{Departures, Duty, MadeCall, Summary};
use crate::motion::{Anchor, Fleet, Progress, Tracker};
use crate::passengers::Passengers;
use crate::signalling::{Graph, Interlocking, Paths};
use crate::units::{BEAT, Money, Tick, Ticks};
use crate::{Author, Command, Refusal, limits};

/// The commands to apply, and then the ticks to run.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Frame {
    /// The commands, in order.
    pub commands: Vec<(Author, Command)>,
    /// How far to run. A paused frame has no ticks.
    pub ticks: Ticks,
}

/// What happened in a frame.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stepped {
    /// The commands that were refused, by their place in the frame.
    pub refused: Vec<(usize, Refusal)>,
    /// The calls that were finished.
    pub calls: Vec<MadeCall>,
}

/// Everything that is simulated.
#[derive(Clone)]
pub struct World {
    pub(crate) tick: Tick,
    pub(crate) design: Design,
    /// The highest counter that each author has used.
    pub(crate) authors: Table<u64>,
    pub(crate) history: History,
    /// The trains' running state, in columns that share the slots of the design's trains.
    pub(crate) anchors: Column<Anchor>,
    pub(crate) duties: Column<Duty>,
    pub(crate) interlocking: Interlocking,
    pub(crate) passengers: Passengers,
    outcome: Hash,
    /// What was paid for all that stands.
    pub(crate) worth: Money,

    // The rest is rebuilt from the above, and never changes an answer.
    pub(crate) graph: Graph,
    /// The interlocking's own. Each thread has another.
    paths: Paths,
    /// One for each page of trains.
    desks: Vec<shard::Desk>,
    pub(crate) fleet: Fleet,
    pub(crate) departures: Departures,
    /// By train.
    pub(crate) held_until: Vec<Tick>,
    engine: engine::Running,
    /// Whether the design has changed since the last [`Image`].
    pub(crate) is_edited: bool,
    sections: hash::Sections,
}

impl Default for World {
    /// An empty world at tick 0.
    fn default() -> Self {
        Self {
            tick: Tick(0),
            design: Design::new(),
            authors: Table::default(),
            history: History::default(),
            anchors: Column::default(),
            duties: Column::default(),
            interlocking: Interlocking::default(),
            passengers: Passengers::default(),
            outcome: Hash::default(),
            worth: Money(0),
            graph: Graph::default(),
            paths: Paths::default(),
            desks: Vec::new(),
            is_edited: false,
            fleet: Fleet::default(),
            departures: Departures::default(),
            held_until: Vec::new(),
            engine: engine::Running::new(Engine::default()),
            sections: hash::Sections::default(),
        }
    }
}

impl World {
    /// The present tick.
    pub fn tick(&self) -> Tick {
        self.tick
    }

    /// What has been built and planned.
    pub fn design(&self) -> &Design {
        &self.design
    }

    /// The highest counter in a key that `author` has built with, or 0.
    pub fn last_counter(&self, author: Author) -> u64 {
        self.authors.get(author.0.into()).copied().unwrap_or(0)
    }

    /// Whether any player has edited it, and not only the importer or generator that made it.
    pub fn has_players_edits(&self) -> bool {
        self.history.steps.slots().next().is_some()
            || self.authors.iter().any(|(author, _)| author != u64::from(Author::SCENARIO.0))
    }

    /// A hash of which run called where and when. Names and internals do not show in it.
    pub fn outcome_hash(&self) -> Hash {
        self.outcome
    }

    /// Chooses how the world is computed. It has no effect on what is computed.
    pub fn set_engine(&mut self, engine: Engine) {
        self.engine = engine::Running::new(engine);
        self.desks.iter_mut().for_each(|desk| desk.tracker = Tracker::default());
        let trains: Vec<Slot> = self.design.trains.slots().collect();
        trains.into_iter().for_each(|train| self.expect(train));
    }

    /// The [`Kernel::name`] of the motion path in use.
    pub fn kernel_name(&self) -> &'static str {
        self.engine.lanes.map_or(Kernel::Reference.name(), |lanes| lanes.name())
    }

    /// Applies a frame's commands and runs its ticks, stopping at [`limits::LAST_TICK`].
    pub fn step(&mut self, frame: &Frame) -> Stepped {
        let mut stepped = Stepped::default();
        for (place, (author, command)) in frame.commands.iter().enumerate() {
            if let Err(refusal) = self.execute(*author, command) {
                stepped.refused.push((place, refusal));
            }
        }
        let end = self.tick + frame.ticks.clamp(Ticks(0), limits::LAST_TICK.since(self.tick));
        // A beat is run on leaving its tick, so it sees the commands of that tick.
        let mut beat = self.tick.next_beat();
        while beat < end {
            self.run_beat(beat, end, &mut stepped.calls);
            beat += BEAT;
            let may_skip =
                self.engine.lanes.is_some() && self.design.company().passengers.is_none();
            if beat < end && may_skip && !self.interlocking.is_anyone_waiting() {
                let idle_until = self.desks.iter().map(|desk| desk.tracker.idle_until()).min();
                beat = beat.max(idle_until.unwrap_or(end));
            }
        }
        self.tick = end;
        stepped
    }

    /// Where a train is now.
    fn progress(&self, train: Slot) -> Progress {
        let tracker = &self.desks[train.index() / PAGE].tracker;
        tracker.progress(train, &self.anchors[train], self.fleet.of(train), self.tick)
    }

    /// Has a train's desk take note of it as it now is, between beats.
    pub(crate) fn expect(&mut self, train: Slot) {
        let desk = crate::cell(&mut self.desks, Slot::at(train.index() / PAGE));
        desk.summarise(train, &self.duties[train]);
        match self.engine.lanes {
            Some(_) => {
                desk.tracker.expect(train, &self.anchors[train], &self.fleet, self.tick.next_beat())
            }
            None => desk.tracker.enrol(train, true),
        }
    }

    /// Takes away a train's running state.
    pub(crate) fn scrap(&mut self, train: Slot) {
        let desk = &mut self.desks[train.index() / PAGE];
        desk.summaries[train.index() % PAGE] = Summary::default();
        match self.engine.lanes {
            Some(_) => desk.tracker.forget(train),
            None => desk.tracker.enrol(train, false),
        }
        self.fleet.release(train);
        self.anchors.remove(train);
        self.duties.remove(train);
        self.interlocking.remove_train(train);
    }

    /// The trains that may be wanted, by the summaries of their duties, in no order that may matter.
    pub(crate) fn trains_with(&self, is_wanted: impl Fn(Summary) -> bool) -> Vec<Slot> {
        let mut trains = Vec::new();
        for (page, desk) in self.desks.iter().enumerate() {
            let found = desk.summaries.iter().enumerate().filter(|(_, it)| is_wanted(**it));
            trains.extend(found.map(|(place, _)| Slot::at(page * PAGE + place)));
        }
        trains
    }

    /// Gives a train the dynamics of its stock and brake factor.
    pub(crate) fn equip(&mut self, train: Slot) {
        let stock = self.design.slot(self.design.trains[train].stock);
        self.fleet.assign(
            train,
            (stock, &self.design.stock[stock]),
            self.duties[train].brake_factor,
        );
    }
}
