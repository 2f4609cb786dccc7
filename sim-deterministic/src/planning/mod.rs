//! Questions about a timetable, answered by simulating one train alone.

mod estimate;
mod feasibility;
mod running_time;

pub use estimate::{Estimate, EstimateError};
pub use feasibility::{Problem, Shortfall};
pub use running_time::{PathSection, RunningTimeError, running_time};

use crate::design::{Company, Object, ObjectId, Train};
use crate::units::{Tick, Ticks};
use crate::{Author, Command, Engine, Frame, Key, MadeCall, Standstill, World};

/// A copy of a world with no trains, passengers or random delays, in which one train at a time is tried.
struct Scratch {
    world: World,
    train: Option<Key<Train>>,
}

impl Scratch {
    fn of(original: &World) -> Self {
        let mut scratch = Self { world: original.clone(), train: None };
        let trains: Vec<ObjectId> =
            original.design.iter::<Train>().map(|(key, _)| key.into()).collect();
        trains
            .chunks(crate::limits::COMMAND_OBJECTS)
            .for_each(|ids| scratch.edit(Command::Remove(ids.to_vec())));
        scratch.edit(Command::SetCompany(Company {
            delays: None,
            passengers: None,
            ..original.design.company().clone()
        }));
        scratch
    }

    fn edit(&mut self, command: Command) {
        self.world
            .execute(Author::SCENARIO, &command)
            .expect("with no train in the way, these edits are sound");
    }

    /// Starts again from tick 0 with this train in place of the last.
    fn start(&mut self, key: Key<Train>, train: Train) {
        if let Some(last) = self.train.replace(key) {
            self.edit(Command::Remove(vec![last.into()]));
        }
        self.world.tick = Tick(0);
        self.world.set_engine(Engine::default());
        self.world
            .rebuild(vec![Object::Train(key, train)])
            .expect("the train refers to what the world has");
    }

    /// Runs on for a while, and says why if the train has come to a stand for good.
    fn run(&mut self, ticks: Ticks, calls: &mut Vec<MadeCall>) -> Result<(), Standstill> {
        calls.extend(self.world.step(&Frame { commands: Vec::new(), ticks }).calls);
        match self.train.and_then(|train| self.world.train(train)?.standstill) {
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
