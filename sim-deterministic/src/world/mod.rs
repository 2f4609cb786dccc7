//! The world: its state, and the two ways in which that changes.
//!
//! [`World::apply`] takes a command, through `edit`. [`World::step`] applies a frame's commands and
//! runs its beats: `beat` has the phases, `shard` the work on one page of trains, `requests` the
//! interlocking's turn with what it is told of the `traffic`, and `referrals` and `formations` what
//! concerns several trains. `rescue` has what a controller can do for one.
//! `hash` keeps the state hash. Questions about a world are in `crate::query`,
//! and copies of it in `crate::snapshot`.

mod beat;
mod drill;
mod edit;
mod engine;
mod formations;
mod hash;
mod referrals;
mod requests;
mod rescue;
mod shard;
mod traffic;

use hashes::{Column, Hash, PAGE, Slot, Table};

pub(crate) use edit::check_stock;
pub use engine::{Engine, Kernel};
pub(crate) use hash::{Named, RUNNING_SECTIONS, digest_of_capital, root_hash};

use crate::commands::{Frame, History};
use crate::design::{Capital, Design, Prices, Stock, Train};
use crate::duty::{Duty, Summary, Timetable, TimetableIndex};
use crate::events::{Event, Events};
use crate::key::Key;
use crate::limits;
use crate::motion::{Anchor, Fleet, Formation, Progress, Tracker};
use crate::passengers::Passengers;
use crate::signalling::{Graph, Interlocking, Paths, Request};
use crate::units::{BEAT, Money, Tick, Ticks};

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
    pub(crate) outcome: Hash,
    /// What was paid for all that stands.
    pub(crate) asset_value: Money,

    // The rest is rebuilt from the above, and never changes an answer.
    pub(crate) graph: Graph,
    /// The interlocking's own. Each thread has another.
    paths: Paths,
    /// One for each page of trains.
    caches: Vec<shard::ShardCache>,
    /// Empty between beats, and kept for its memory.
    requests: Vec<Request>,
    pub(crate) fleet: Fleet,
    pub(crate) index: TimetableIndex,
    /// By train.
    pub(crate) held_until: Vec<Tick>,
    pub(crate) engine: engine::RunningEngine,
    reports_waits: bool,
    /// Whether the design has changed since it was last captured.
    pub(crate) is_edited: bool,
    pub(crate) sections: hash::Sections,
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
            asset_value: Money(0),
            graph: Graph::default(),
            paths: Paths::default(),
            caches: Vec::new(),
            requests: Vec::new(),
            is_edited: false,
            fleet: Fleet::default(),
            index: TimetableIndex::default(),
            held_until: Vec::new(),
            engine: engine::RunningEngine::new(Engine::default()),
            reports_waits: false,
            sections: hash::Sections::default(),
        }
    }
}

impl World {
    /// An empty world for trying commands in, and not for running trains: it does not work out
    /// which pieces cross, which is slow and decides no refusal.
    pub fn scratch(prices: Prices) -> Self {
        let mut world = Self::default();
        world.design.prices = prices;
        world.graph.ignores_crossings = true;
        world
    }

    /// The present tick.
    pub fn tick(&self) -> Tick {
        self.tick
    }

    /// What has been built and planned.
    pub fn design(&self) -> &Design {
        &self.design
    }

    /// Chooses how the world is computed. It has no effect on what is computed.
    pub fn set_engine(&mut self, engine: Engine) {
        self.engine = engine::RunningEngine::new(engine);
        self.passengers.planner = self.engine.planner();
        self.track_afresh();
    }

    /// Works out from their anchors when the trains are due, as after the tick has been set.
    pub(crate) fn track_afresh(&mut self) {
        self.caches.iter_mut().for_each(|cache| cache.tracker = Tracker::default());
        let trains: Vec<Slot> = self.design.trains.slots().collect();
        trains.into_iter().for_each(|train| self.expect(train));
    }

    /// Has every later step give an [`Event::Wait`] for each beat that a train waits.
    pub fn report_waits(&mut self) {
        self.reports_waits = true;
    }

    /// Applies a frame's commands and runs its ticks, stopping at [`limits::LAST_TICK`].
    pub fn step(&mut self, frame: &Frame) -> Events {
        let mut events = Vec::new();
        for (place, (author, command)) in frame.commands.iter().enumerate() {
            events.push(match self.apply(*author, command) {
                Ok(()) => Event::Applied(place),
                Err(refusal) => Event::Refused(place, refusal),
            });
        }
        let end = self.tick + frame.ticks.clamp(Ticks(0), limits::LAST_TICK.since(self.tick));
        // A beat is run on leaving its tick, so it sees the commands of that tick.
        let mut beat = self.tick.next_beat();
        while beat < end {
            self.run_beat(beat, end, &mut events);
            beat += BEAT;
            if beat < end {
                beat = beat.max(self.next_due(end));
            }
        }
        self.tick = end;
        Events(events)
    }

    /// No beat before this need be run. It is `otherwise` if there never was a train.
    #[inline]
    pub(crate) fn next_due(&self, otherwise: Tick) -> Tick {
        let company = self.design.company();
        let may_skip =
            self.engine.lanes.is_some() && company.passengers.is_none() && company.goal.is_none();
        if !may_skip || self.interlocking.is_anyone_waiting() {
            return Tick(0);
        }
        self.caches.iter().map(|cache| cache.tracker.idle_until()).min().unwrap_or(otherwise)
    }

    pub(crate) fn timetable(&self) -> Timetable<'_> {
        Timetable { design: &self.design, index: &self.index }
    }

    pub(crate) fn capital(&self) -> Capital {
        Capital { prices: self.design.prices, spent: self.asset_value }
    }

    /// The capital, the loan and the fares, less what is built, what selling has lost and all costs.
    pub(crate) fn funds(&self) -> Money {
        let (figures, company) = (self.passengers.ever(), self.design.company());
        let spent = figures.costs + self.asset_value + self.passengers.unrefunded();
        company.capital.unwrap_or_default() + company.loan + figures.fares - spent
    }

    /// Where a train is now.
    pub(crate) fn progress(&self, train: Slot) -> Progress {
        let tracker = &self.caches[train.index() / PAGE].tracker;
        tracker.progress(train, &self.anchors[train], self.fleet.of(train), self.tick)
    }

    pub(crate) fn key(&self, train: Slot) -> Key<Train> {
        Key::from_raw(self.anchors.key(train))
    }

    /// Has a train's page take note of it as it now is, between beats.
    pub(crate) fn expect(&mut self, train: Slot) {
        self.expect_from(train, self.tick.next_beat());
    }

    /// The same, where this is the next beat to be run.
    fn expect_from(&mut self, train: Slot, next_beat: Tick) {
        let cache = crate::columns::cell(&mut self.caches, Slot::at(train.index() / PAGE));
        cache.summarise(train, &self.duties[train]);
        match self.engine.lanes {
            Some(_) => cache.tracker.expect(train, &self.anchors[train], &self.fleet, next_beat),
            None => cache.tracker.enrol(train, true),
        }
    }

    /// Takes away a train's running state.
    pub(crate) fn scrap(&mut self, train: Slot) {
        let cache = &mut self.caches[train.index() / PAGE];
        cache.summaries[train.index() % PAGE] = Summary::default();
        match self.engine.lanes {
            Some(_) => cache.tracker.forget(train),
            None => cache.tracker.enrol(train, false),
        }
        self.anchors.remove(train);
        self.duties.remove(train);
        self.interlocking.remove_train(train, &self.design);
    }

    /// The trains that may be wanted, by the summaries of their duties, in no order that may matter.
    pub(crate) fn trains_with(&self, is_wanted: impl Fn(Summary) -> bool) -> Vec<Slot> {
        let mut trains = Vec::new();
        for (page, cache) in self.caches.iter().enumerate() {
            let found = cache.summaries.iter().enumerate().filter(|(_, it)| is_wanted(**it));
            trains.extend(found.map(|(place, _)| Slot::at(page * PAGE + place)));
        }
        trains
    }

    /// Gives a train the dynamics of its formation and brake factor.
    pub(crate) fn equip(&mut self, train: Slot) {
        let (design, routes) = (&self.design, &self.interlocking.routes);
        let units: Formation = [train].into_iter().chain(self.units(train)).collect();
        let factor = self.duties[train].brake_factor;
        if units.iter().any(|&unit| routes[unit].former_stock().is_some()) {
            let stock: Vec<_> = units.iter().map(|&it| routes[it].stock(it, design)).collect();
            return self.fleet.assign_former(train, &stock, factor);
        }
        let stock = units.iter().map(|&unit| design.slot(design.trains[unit].stock)).collect();
        self.fleet.assign(train, (stock, factor), design);
    }

    /// The stock that a train runs as.
    pub(crate) fn stock_in_use(&self, train: Slot) -> &Stock {
        self.interlocking.routes[train].stock(train, &self.design)
    }

    /// Forgets a train's path beyond what it holds.
    fn drop_path(&mut self, train: Slot) {
        let (ahead, timetable) = (
            self.interlocking.routes[train].ahead(),
            Timetable { design: &self.design, index: &self.index },
        );
        self.duties[train]
            .lose_path(timetable, |piece| ahead.iter().any(|it| it.way.piece == piece));
        self.interlocking.drop_path(train);
    }
}
