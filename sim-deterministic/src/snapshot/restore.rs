//! From stored state to a world, checking everything that the step relies on.

use hashes::{Slot, Table};

use super::{RunningState, Snapshot, TrainRecord};
use crate::commands::{History, Refusal};
use crate::design::{Kind, Object, ObjectId};
use crate::duty::{Place, Timetable};
use crate::encoding::Malformed;
use crate::limits;
use crate::motion::Regime;
use crate::passengers::Passengers;
use crate::units::Tick;
use crate::world::{Engine, World, check_stock};

/// Objects checked at a time, which bounds the memory that planning takes.
const BATCH: usize = 256;
/// What was read only to check others by is packed again after this many objects, or after a
/// part of all so far if that is more, which bounds the cost where references are scattered.
const PACK_EVERY: (usize, usize) = (1 << 16, 64);

const MISMATCH: InvalidState =
    InvalidState::Shape("its trains and their running state do not match");

/// Why a snapshot is not a state that any commands could have led to.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum InvalidState {
    /// Its design is one that the simulation could not run.
    #[error("{0}")]
    Design(#[from] Refusal),
    /// One train's running state is impossible.
    #[error("{0}: {1}")]
    Train(ObjectId, &'static str),
    /// Its parts do not fit together.
    #[error("{0}")]
    Shape(&'static str),
    /// Its bytes cannot be read.
    #[error("{0}")]
    Malformed(#[from] Malformed),
}

impl TrainRecord {
    fn invalid(&self, fault: &'static str) -> InvalidState {
        InvalidState::Train(self.key.into(), fault)
    }
}

impl World {
    /// Rebuilds a world and its caches.
    pub fn restore(Snapshot { design, mut running }: Snapshot) -> Result<Self, InvalidState> {
        let (mut world, trains) = (Self::default(), std::mem::take(&mut running.trains));
        world.restore_design(design.into_iter().map(Ok))?;
        world.restore_rest(running)?;
        world.restore_trains(trains.into_iter().map(Ok))?;
        Ok(world)
    }

    pub(crate) fn restore_design(
        &mut self,
        objects: impl Iterator<Item = Result<Object, Malformed>>,
    ) -> Result<(), InvalidState> {
        let (mut batch, mut last, mut next_pack) = (Vec::new(), None, PACK_EVERY.0);
        for (count, object) in objects.enumerate() {
            let object = object?;
            if last.replace(object.id()) > Some(object.id()) {
                return Err(InvalidState::Shape("its objects are out of order"));
            }
            if count == next_pack {
                self.design.pack();
                next_pack += PACK_EVERY.0.max(count / PACK_EVERY.1);
            }
            batch.push(object);
            if batch.len() == BATCH {
                self.reload(std::mem::take(&mut batch))?;
            }
        }
        self.reload(batch)?;
        self.design.pack();
        Ok(())
    }

    /// Takes in all running state but the trains'.
    pub(crate) fn restore_rest(&mut self, running: RunningState) -> Result<(), InvalidState> {
        if !(Tick(0)..=limits::LAST_TICK).contains(&running.tick) {
            return Err(InvalidState::Shape(
                "its tick is not within the 100 years that a world lasts",
            ));
        }
        (self.tick, self.outcome, self.authors) = (running.tick, running.outcome, Table::default());
        if !running.capital.prices.is_valid() {
            return Err(InvalidState::Shape("its prices are impossible"));
        }
        (self.design.prices, self.asset_value) = (running.capital.prices, running.capital.spent);
        for (author, counter) in running.authors {
            self.authors.put(author.0.into(), counter);
        }
        let history = History::restore(running.undo);
        self.history = history.ok_or(InvalidState::Shape("its undo history is impossible"))?;
        let passengers = Passengers::restore(running.passengers, &self.design);
        self.passengers = passengers.ok_or(InvalidState::Shape("its passengers do not add up"))?;
        Ok(())
    }

    pub(crate) fn restore_trains(
        &mut self,
        trains: impl Iterator<Item = Result<TrainRecord, Malformed>>,
    ) -> Result<(), InvalidState> {
        let (mut count, mut last, mut leaders) = (0, None, Vec::new());
        for train in trains {
            let train = train?;
            if last.replace(train.key) >= Some(train.key) || self.design.get(train.key).is_none() {
                return Err(MISMATCH);
            }
            self.restore_route(&train).map_err(|fault| train.invalid(fault))?;
            // How a formation moves rests on what each of its units runs as.
            match self.interlocking.routes[self.design.slot(train.key)].detail().units.is_empty() {
                true => self.restore_motion(&train).map_err(|fault| train.invalid(fault))?,
                false => leaders.push(train),
            }
            count += 1;
        }
        for train in leaders {
            self.restore_motion(&train).map_err(|fault| train.invalid(fault))?;
        }
        if count != self.design.count(Kind::Train) {
            return Err(MISMATCH);
        }
        if !self.design.trains.slots().all(|train| self.is_in_its_formation(train)) {
            return Err(InvalidState::Shape("its formations and their units do not match"));
        }
        self.set_engine(Engine::default());
        if self.design.company().passengers.is_some() {
            self.passengers.get_ready(Timetable { design: &self.design, index: &self.index });
        }
        Ok(())
    }

    fn is_in_its_formation(&self, train: Slot) -> bool {
        let units = &self.interlocking.routes[train].detail().units;
        let is_led = |unit: Slot| self.duties[unit].place == Place::Coupled(self.key(train));
        let is_listed =
            |leader: Slot| self.units(leader).filter(|&unit| unit == train).count() == 1;
        match self.duties[train].place {
            Place::OnTrack => self.units(train).filter(|&unit| is_led(unit)).count() == units.len(),
            Place::Coupled(leader) => {
                units.is_empty() && self.design.trains.slot(leader.raw()).is_some_and(is_listed)
            }
            Place::Undelivered | Place::Stored(_) => units.is_empty(),
        }
    }

    pub(crate) fn restore_route(&mut self, record: &TrainRecord) -> Result<(), &'static str> {
        let train = self.design.slot(record.key);
        self.interlocking.restore(train, &record.route, (&self.design, &self.graph))?;
        let holds_track = !self.interlocking.routes[train].held().is_empty();
        if !record.duty.is_valid(holds_track, &self.design) {
            return Err("its duty is impossible");
        }
        let former = self.interlocking.routes[train].former_stock();
        if former.is_some_and(|stock| !record.duty.is_out() || check_stock(stock).is_err()) {
            return Err("the stock that it runs as is impossible");
        }
        self.duties[train] = record.duty;
        Ok(())
    }

    pub(crate) fn restore_motion(&mut self, record: &TrainRecord) -> Result<(), &'static str> {
        let train = self.design.slot(record.key);
        self.equip(train);
        let route = &self.interlocking.routes[train];
        if !record.motion.is_valid(self.tick, self.fleet.of(train), route.authority())
            || record.motion.position < route.start
            || route.held().is_empty() && record.motion.regime != Regime::Standing
        {
            return Err("its motion is impossible");
        }
        self.anchors[train] = record.motion;
        Ok(())
    }
}
