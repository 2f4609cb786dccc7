//! Questions about a world. Nothing here writes to one.
//!
//! [`World::query`] gives a [`Query`], whose methods are in `trains`, `track`, `stuck` and
//! `finance`. `describe` puts their answers into words.

mod describe;
mod finance;
mod stuck;
mod track;
mod trains;

use hashes::Hash;

pub use describe::Describer;
pub use stuck::Stuck;
pub use track::Pathfinder;
pub use trains::{Occupancy, Standstill, TrainView};

use crate::design::Station;
use crate::duty::Timetable;
use crate::key::{Author, Key};
use crate::passengers::Journey;
use crate::units::Seconds;
use crate::world::{Kernel, World};

/// A read-only view of a world.
#[derive(Clone, Copy)]
pub struct Query<'a> {
    pub(crate) world: &'a World,
}

impl std::ops::Deref for Query<'_> {
    type Target = World;

    fn deref(&self) -> &World {
        self.world
    }
}

impl World {
    /// What can be asked of it.
    pub fn query(&self) -> Query<'_> {
        Query { world: self }
    }
}

impl<'a> Query<'a> {
    /// What its trains are planned to do.
    pub fn timetable(self) -> Timetable<'a> {
        self.world.timetable()
    }

    /// The highest counter in a key that `author` has built with, or 0.
    pub fn last_counter(self, author: Author) -> u64 {
        self.authors.get(author.0.into()).copied().unwrap_or(0)
    }

    /// Whether any player has edited it, and not only the importer or generator that made it.
    pub fn has_players_edits(self) -> bool {
        self.history.steps.slots().next().is_some()
            || self.authors.iter().any(|(author, _)| author != u64::from(Author::SCENARIO.0))
    }

    /// A hash of which run called where and when. Names and internals do not show in it.
    pub fn outcome_hash(self) -> Hash {
        self.outcome
    }

    /// How many of their edits a player could undo, and how many redo, if nothing is in the way.
    pub fn undo_steps(self, author: Author) -> (usize, usize) {
        self.history.depths(author)
    }

    /// The [`Kernel::name`] of the motion path in use.
    pub fn kernel_name(self) -> &'static str {
        self.engine.lanes.map_or(Kernel::Reference.name(), |lanes| lanes.name())
    }

    /// The earliest arrival by the timetable for someone on the platform at a time from tick 0,
    /// as a passenger would plan it.
    pub fn journey(self, stations: [Key<Station>; 2], time: Seconds) -> Option<Journey> {
        self.passengers.journey(self.timetable(), stations, time)
    }
}
