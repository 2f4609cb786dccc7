//! A copy of all state that is quick to take, for another thread to save.

use std::sync::LazyLock;

use hashes::Hash;

use super::{RunningState, Snapshot, TrainRecord};
use crate::design::FrozenDesign;
use crate::key::Key;
use crate::units::Tick;
use crate::world::World;

/// A world at one moment. It shares its records with the world.
pub struct Frozen {
    hash: Hash,
    tick: Tick,
    pub(crate) design: FrozenDesign,
    /// Gathered by whoever first reads it, which gives the world its records back.
    pub(crate) running: LazyLock<RunningState, Box<dyn FnOnce() -> RunningState + Send>>,
}

impl World {
    /// This copies no track, trains, passengers or undo steps.
    pub fn freeze(&mut self) -> Frozen {
        let (hash, rest, count) = (self.hash(), self.small_state(), self.design.trains.count());
        let (anchors, routes, duties) =
            (self.anchors.freeze(), self.interlocking.routes.freeze(), self.duties.freeze());
        let (undo, passengers) = (self.history.steps.freeze(), self.passengers.freeze());
        let gather =
            move || {
                let mut trains = Vec::with_capacity(count);
                let columns = anchors.iter().zip(routes.iter()).zip(duties.iter());
                trains.extend(columns.map(|(((key, &motion), (_, route)), (_, &duty))| {
                    TrainRecord { key: Key::from_raw(key), motion, route: route.record(), duty }
                }));
                trains.sort_unstable_by_key(|train| train.key);
                RunningState { trains, undo: undo.records(), passengers: passengers(), ..rest }
            };
        let design = self.design.frozen();
        Frozen { hash, tick: self.tick, design, running: LazyLock::new(Box::new(gather)) }
    }
}

impl Frozen {
    /// The world's hash.
    pub fn hash(&self) -> Hash {
        self.hash
    }

    /// The world's tick.
    pub fn tick(&self) -> Tick {
        self.tick
    }

    /// How many objects its design has.
    pub fn objects(&self) -> usize {
        self.design.count
    }

    /// A world to go on from. It takes about as long as loading a save.
    pub fn thaw(&self) -> World {
        let running = self.running.clone();
        World::restore(Snapshot { design: self.design.objects(), running })
            .expect("a world's own state is sound")
    }
}
