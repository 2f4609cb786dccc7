//! Reading a state of any format that has been released.

use std::collections::VecDeque;
use std::io::Read;

use hashes::Hash;
use serde::de::DeserializeOwned;

use super::commands::StepV2;
use super::convert::Stored;
use super::design::{PartV1, StoredObject};
use super::migrations::{self, Valuation};
use super::running::{
    CapitalV1, CrowdV2, HomesV1, HoursV1, LineBookV1, LoadV2, PatronageV1, StandingV1, TallyV1,
    TotalsV1, TrainRecordV2, TreasuryV1, VisitorsV1,
};
use super::version_1::{CrowdV1, LoadV1, StepV1, TrainRecordV1};
use super::{DESIGN, DESIGN_PATCH, RUNNING};
use crate::design::{Capital, Object};
use crate::encoding::{Malformed, Stream};
use crate::passengers::Records;
use crate::snapshot::{InvalidState, Part, RunningState, Snapshot, TrainRecord};
use crate::units::Tick;
use crate::world::World;

/// Why stored bytes are not a state.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ReadError {
    /// A later Interlock wrote them.
    #[error("its section {name:?} has version {version}, which this Interlock does not know")]
    UnknownSection {
        /// The section's name.
        name: String,
        /// Its version.
        version: u32,
    },
    /// They are damaged.
    #[error(transparent)]
    InvalidState(#[from] InvalidState),
}

impl From<Malformed> for ReadError {
    fn from(malformed: Malformed) -> Self {
        Self::InvalidState(malformed.into())
    }
}

/// Reads the states and other values of one block of a file, in the order that they were written.
pub struct Reader<R> {
    stream: Stream<R>,
    format: u32,
    /// The sections of the present state that are still to be read.
    sections: VecDeque<(String, u32)>,
}

impl<R: Read> Reader<R> {
    /// `format` is the version in the file's header.
    pub fn new(source: R, format: u32) -> Self {
        Self { stream: Stream::new(source), format, sections: VecDeque::new() }
    }

    /// A value that is no part of a state.
    pub fn value<T: DeserializeOwned>(&mut self) -> Result<T, ReadError> {
        Ok(self.stream.next()?)
    }

    /// A whole state, as a world. It is read a record at a time, so it needs little more memory
    /// than the world does.
    pub fn world(&mut self) -> Result<World, ReadError> {
        self.begin(DESIGN)?;
        let (mut world, mut valuation) = (World::default(), self.valuation());
        let objects = self.items::<StoredObject, Object>(DESIGN.0)?;
        world.restore_design(objects.inspect(|object| {
            valuation.iter_mut().zip(object).for_each(|(valuation, object)| valuation.add(object));
        }))?;
        world.restore_rest(self.all_but_trains(valuation)?)?;
        world.restore_trains(self.trains()?)?;
        Ok(world)
    }

    /// A whole state, unchecked.
    pub fn snapshot(&mut self) -> Result<Snapshot, ReadError> {
        self.begin(DESIGN)?;
        let design = self.list::<StoredObject, Object>(DESIGN.0)?;
        self.with_running(design)
    }

    /// A state that was written in terms of `earlier`, unchecked.
    pub fn patched(&mut self, earlier: Snapshot) -> Result<Snapshot, ReadError> {
        self.begin(DESIGN_PATCH)?;
        let parts = self.list::<PartV1, Part>(DESIGN_PATCH.0)?;
        self.with_running(earlier.patched_design(parts)?)
    }

    /// Reads through such a state without the earlier one, and gives its tick.
    pub fn tick_of_patch(&mut self) -> Result<Tick, ReadError> {
        self.begin(DESIGN_PATCH)?;
        self.list::<PartV1, Part>(DESIGN_PATCH.0)?;
        Ok(self.with_running(Vec::new())?.tick())
    }

    /// Refuses anything that is left over.
    pub fn finish(self) -> Result<(), ReadError> {
        Ok(self.stream.finish()?)
    }

    /// Reads the table of sections.
    fn begin(&mut self, design: (&str, u32)) -> Result<(), ReadError> {
        let implied = migrations::implied_sections(self.format, design.0);
        self.sections = implied.map_or_else(|| self.stream.next(), Ok)?;
        let is_known = |(name, version): &&(String, u32)| {
            let mut known = [DESIGN, DESIGN_PATCH].into_iter().chain(RUNNING);
            known.any(|(known, newest)| known == name && (1..=newest).contains(version))
        };
        match self.sections.iter().find(|section| !is_known(section)).cloned() {
            Some((name, version)) => Err(ReadError::UnknownSection { name, version }),
            None => Ok(()),
        }
    }

    /// Moves on to a section that every state has, and gives its version.
    fn section(&mut self, name: &str) -> Result<u32, ReadError> {
        let next = self.sections.pop_front_if(|(next, _)| next == name);
        let missing = || Malformed(format!("its section {name:?} is missing or out of place"));
        Ok(next.ok_or_else(missing)?.1)
    }

    fn items<S: Stored<L> + DeserializeOwned, L>(
        &mut self,
        name: &str,
    ) -> Result<impl Iterator<Item = Result<L, Malformed>>, ReadError> {
        self.section(name)?;
        Ok(self.stream.list::<S>()?.map(|item| item.map(S::live)))
    }

    fn list<S: Stored<L> + DeserializeOwned, L>(
        &mut self,
        name: &str,
    ) -> Result<Vec<L>, ReadError> {
        Ok(self.items::<S, L>(name)?.collect::<Result<_, _>>()?)
    }

    /// The records of a section that has a first version and a second.
    fn migrated<Old: DeserializeOwned, New: From<Old> + Stored<L> + DeserializeOwned, L>(
        &mut self,
        name: &str,
    ) -> Result<Vec<(u64, L)>, ReadError> {
        let migrated = |(key, record): (u64, Old)| (key, New::from(record));
        let records: Result<Vec<(u64, New)>, Malformed> = match self.section(name)? {
            1 => self.stream.list()?.map(|record| record.map(migrated)).collect(),
            _ => self.stream.list()?.collect(),
        };
        Ok(records?.live())
    }

    /// The records of a section that format 1 lacks.
    fn added<S: Stored<L> + DeserializeOwned, L>(
        &mut self,
        name: &str,
    ) -> Result<Vec<(u64, L)>, ReadError> {
        if self.format == 1 { Ok(Vec::new()) } else { self.list::<(u64, S), _>(name) }
    }

    fn trains(
        &mut self,
    ) -> Result<Box<dyn Iterator<Item = Result<TrainRecord, Malformed>> + '_>, ReadError> {
        let migrated = |train: TrainRecordV1| TrainRecordV2::from(train).live();
        Ok(match self.section("trains")? {
            1 => Box::new(self.stream.list()?.map(move |train| train.map(migrated))),
            _ => Box::new(self.stream.list()?.map(|train| train.map(TrainRecordV2::live))),
        })
    }

    /// What is to work out the capital, if the state does not hold it.
    fn valuation(&self) -> Option<Valuation> {
        self.sections.iter().all(|(name, _)| name != "capital").then(Valuation::default)
    }

    fn capital(&mut self, valuation: Option<Valuation>) -> Result<Capital, ReadError> {
        if let Some(valuation) = valuation {
            return Ok(valuation.capital());
        }
        self.section("capital")?;
        Ok(self.value::<CapitalV1>()?.live())
    }

    fn all_but_trains(&mut self, valuation: Option<Valuation>) -> Result<RunningState, ReadError> {
        self.section("clock")?;
        let (tick, outcome): (i64, [u8; 32]) = self.value()?;
        Ok(RunningState {
            tick: Tick(tick),
            outcome: Hash::from_bytes(outcome),
            authors: self.list::<(u16, u64), _>("authors")?,
            undo: self.migrated::<StepV1, StepV2, _>("undo")?,
            capital: self.capital(valuation)?,
            passengers: Records {
                accounts: self.list::<(u64, TotalsV1), _>("accounts")?,
                crowd: self.migrated::<CrowdV1, CrowdV2, _>("crowd")?,
                line_figures: self.list::<(u64, HoursV1), _>("line_figures")?,
                load: self.migrated::<LoadV1, LoadV2, _>("load")?,
                station_figures: self.list::<(u64, HoursV1), _>("station_figures")?,
                goal: self.added::<StandingV1, _>("goal")?,
                homes: self.added::<HomesV1, _>("homes")?,
                line_book: self.added::<LineBookV1, _>("line_book")?,
                patronage: self.added::<PatronageV1, _>("patronage")?,
                tally: self.added::<TallyV1, _>("tally")?,
                treasury: self.added::<TreasuryV1, _>("treasury")?,
                visitors: self.added::<VisitorsV1, _>("visitors")?,
            },
            trains: Vec::new(),
        })
    }

    fn with_running(&mut self, design: Vec<Object>) -> Result<Snapshot, ReadError> {
        let mut valuation = self.valuation();
        valuation.iter_mut().for_each(|it| design.iter().for_each(|object| it.add(object)));
        let rest = self.all_but_trains(valuation)?;
        let trains = self.trains()?.collect::<Result<_, _>>()?;
        Ok(Snapshot { design, running: RunningState { trains, ..rest } })
    }
}
