//! Questions about a timetable, answered by running a copy of the world.
//!
//! `estimate` times a line, `feasibility` tries a train's schedule, and `running_time` times a bare
//! path, each with one train alone. `legs` does the sum of those runs without one. `starvation` has them
//! all together. `tracing` notes the blocking times of any run, and `alone` those of each train by itself.

mod alone;
mod estimate;
mod feasibility;
mod legs;
mod running_time;
mod starvation;
mod tracing;

pub use estimate::{Estimate, EstimateError};
pub use feasibility::{Problem, Shortfall};
pub use legs::LegTimer;
pub use running_time::{PathSection, RunningTimeError, running_time};
pub use starvation::{Starvation, Starved};
pub use tracing::{Block, Sample, Trace, Tracer};

use crate::commands::{Command, Frame};
use crate::design::{Company, Dispatching, Object, Train};
use crate::duty::{Assignment, MadeCall, Place};
use crate::key::{Author, Key};
use crate::limits;
use crate::query::{Query, Standstill};
use crate::signalling::Holders;
use crate::units::{Tick, Ticks};
use crate::world::World;

/// A copy of a world with no trains, passengers or random delays, in which one train at a time is
/// tried.
struct Scratch {
    world: World,
    train: Option<Key<Train>>,
}

impl Query<'_> {
    /// A copy of the world with no passengers or random delays.
    pub fn undisturbed(self) -> World {
        let company =
            Company { delays: None, passengers: None, goal: None, ..self.design.company().clone() };
        let mut world = self.world.clone();
        world.apply(Author::SCENARIO, &Command::SetCompany(company)).expect("it was in range");
        world
    }
}

impl Scratch {
    fn without_trains(original: &World) -> Self {
        let mut scratch = Self { world: original.query().undisturbed(), train: None };
        // A formation is removed in one command, so each unit is listed with its leader.
        let leaders = original
            .design
            .trains
            .slots()
            .filter(|&it| !matches!(original.duties[it].place, Place::Coupled(_)));
        for leaders in leaders.collect::<Vec<_>>().chunks(limits::COMMAND_OBJECTS / limits::UNITS) {
            let units = leaders.iter().flat_map(|&it| original.units(it).chain([it]));
            scratch.edit(Command::Remove(units.map(|unit| original.key(unit).into()).collect()));
        }
        scratch
    }

    /// The same, in which no cycle is dropped.
    fn of(original: &World) -> Self {
        let mut scratch = Self::without_trains(original);
        let company = scratch.world.design.company().clone();
        let dispatching = Dispatching { drop_cycle_after: None, ..company.dispatching };
        scratch.edit(Command::SetCompany(Company { dispatching, ..company }));
        scratch
    }

    fn edit(&mut self, command: Command) {
        self.world
            .apply(Author::SCENARIO, &command)
            .expect("with no train in the way, these edits are sound");
    }

    /// Starts again from tick 0 with this train in place of the last.
    fn start(&mut self, key: Key<Train>, train: Train) {
        if let Some(last) = self.train.replace(key) {
            self.edit(Command::Remove(vec![last.into()]));
        }
        (self.world.tick, self.world.interlocking.holders) = (Tick(0), Holders::default());
        self.world.track_afresh();
        self.world
            .rebuild(vec![Object::Train(key, train)])
            .expect("the train refers to what the world has");
    }

    fn assignment(&self) -> Option<Assignment> {
        self.world.query().assignment(self.train?)
    }

    /// Runs on for a while, and says why if the train has come to a stand for good.
    fn run(&mut self, ticks: Ticks, calls: &mut Vec<MadeCall>) -> Result<(), Standstill> {
        calls.extend(self.world.step(&Frame { commands: Vec::new(), ticks }).into_stops());
        match self.train.and_then(|train| self.world.query().train(train)?.standstill) {
            Some(
                why @ (Standstill::NoPath
                | Standstill::PathTooLong
                | Standstill::DoesNotFit
                | Standstill::Stalled
                | Standstill::HeldBy(_)),
            ) => Err(why),
            _ => Ok(()),
        }
    }
}
