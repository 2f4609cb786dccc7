//! Trains that others keep waiting for so long that their timetable cannot be worked.

use std::collections::BTreeMap;

use crate::commands::Frame;
use crate::design::Train;
use crate::events::{Event, Wait};
use crate::key::Key;
use crate::limits;
use crate::query::Query;
use crate::units::{BEAT, Seconds, Tick, Ticks, WEEK};
use crate::world::World;

/// A train is starved once it has waited in one place for this long.
const STARVED: Ticks = Seconds(3600).ticks();
const FRAME: Ticks = Seconds(60).ticks();

/// A train's longest wait in one place, where that is an hour or more.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Starved {
    /// The first beat of it.
    pub wait: Wait,
    /// How long it has lasted.
    pub length: Ticks,
}

/// Finds starved trains from the [waits](Event::Wait) of a world.
pub struct Starvation {
    /// Until then a train is on hold, and waits are no fault of the timetable.
    held_until: Tick,
    waiting: BTreeMap<Key<Train>, Starved>,
    longest: BTreeMap<Key<Train>, Starved>,
}

impl Starvation {
    /// For a world as it is before the waits.
    pub fn new(world: &World) -> Self {
        let holds = world.design.iter::<Train>().map(|(_, train)| train.held_until);
        let held_until = holds.filter(|&until| until < limits::LAST_TICK).max().unwrap_or_default();
        Self { held_until, waiting: BTreeMap::new(), longest: BTreeMap::new() }
    }

    /// Takes in the next wait.
    pub fn note(&mut self, &wait: &Wait) {
        let fresh = Starved { wait, length: Ticks(0) };
        let so_far = self.waiting.entry(wait.train).or_insert(fresh);
        let has_moved = so_far.wait.authority != wait.authority;
        if has_moved
            || wait.tick <= self.held_until
            || wait.tick.since(so_far.wait.tick) > so_far.length + FRAME
        {
            *so_far = fresh;
        }
        so_far.length = wait.tick.since(so_far.wait.tick) + BEAT;
        if so_far.length >= STARVED
            && self.longest.get(&wait.train).is_none_or(|it| it.length < so_far.length)
        {
            self.longest.insert(wait.train, *so_far);
        }
    }

    /// The trains that have been starved and are not stuck at the end, in key order.
    pub fn starved(self, world: &World) -> Vec<Starved> {
        let mut longest = self.longest;
        if !longest.is_empty() {
            world.query().stuck().iter().for_each(|stuck| _ = longest.remove(&stuck.train));
        }
        longest.into_values().collect()
    }
}

impl Query<'_> {
    /// Runs all the trains together for a week, with no passengers or random delays, and gives
    /// those that are starved. `progress` is told the ticks done and to do.
    pub fn starved(self, progress: &mut dyn FnMut(u64, u64)) -> Vec<Starved> {
        let (mut world, mut starvation) = (self.undisturbed(), Starvation::new(self.world));
        world.report_waits();
        for done in (0..WEEK.ticks().0).step_by(FRAME.0 as usize) {
            progress(done.unsigned_abs(), WEEK.ticks().0.unsigned_abs());
            for event in world.step(&Frame { commands: Vec::new(), ticks: FRAME }).0 {
                if let Event::Wait(wait) = event {
                    starvation.note(&wait);
                }
            }
        }
        starvation.starved(&world)
    }
}
