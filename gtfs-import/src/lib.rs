//! From a GTFS feed to a world that runs it. `docs/planners/gtfs-import.md` gives the method.
//!
//! `feed` reads the runs, `network` finds the track that they can share, `fleet` picks stock and
//! chains runs into duties, `capacity` decides how many tracks and signals those need, and
//! `layout` turns it all into objects.

mod capacity;
pub mod feed;
mod fleet;
mod journey;
mod layout;
mod network;
#[cfg(test)]
mod tests;

use std::path::Path;

pub use feed::{Dropped, FeedError, is_feed};
pub use jiff::civil::Date;
use sim_deterministic::design::{Company, System};
use sim_deterministic::{Author, Command, Refusal, World};

use self::feed::{Mode, Timetable};

/// Seconds from 00:00 of the first day, or a length of time. Plans may reach back before 0.
type Time = i64;

/// An imported world.
pub struct Import {
    /// The world, at 00:00 of the first day.
    pub world: World,
    /// What could not be used, and why.
    pub dropped: Vec<Dropped>,
}

/// Why a feed gave no world.
#[derive(Debug, thiserror::Error)]
pub enum ImportError {
    /// The feed cannot be read, or has nothing to run.
    #[error(transparent)]
    Feed(#[from] FeedError),
    /// The simulation refused what the feed needs.
    #[error("the railway that it needs is past a limit: {0}")]
    Refused(#[from] Refusal),
}

/// Which signalling an import has.
#[derive(Clone, Copy, Default)]
pub enum Signalling {
    /// Lineside for rail, cab signalling for metros and monorails, and the rest on sight.
    #[default]
    ByMode,
    /// One system for all.
    All(System),
}

impl Signalling {
    fn of(self, mode: Mode) -> System {
        match (self, mode) {
            (Self::All(system), _) => system,
            (Self::ByMode, Mode::Rail) => System::Lineside,
            (Self::ByMode, Mode::Metro | Mode::Monorail) => System::Cab,
            (Self::ByMode, Mode::Tram | Mode::Funicular) => System::OnSight,
        }
    }
}

/// Imports `days` of service, from 1 to 7. `progress` is told the bytes read and to read.
pub fn import(
    feed: &Path,
    (first_day, days): (Date, u8),
    signalling: Signalling,
    progress: &mut dyn FnMut(u64, u64),
) -> Result<Import, ImportError> {
    let mut import = build(feed::read(feed, first_day, days, progress)?, signalling)?;
    let company = Company {
        first_weekday: first_day.weekday().to_monday_zero_offset() as u8,
        ..import.world.design().company().clone()
    };
    import.world.apply(Author::SCENARIO, &Command::SetCompany(company))?;
    Ok(import)
}

/// Lays track for a timetable that has been read or made up, and gives it trains.
pub fn build(mut timetable: Timetable, signalling: Signalling) -> Result<Import, ImportError> {
    fleet::drop_impossible(&mut timetable)?;
    let links = fleet::link(&mut timetable);
    let mut network = network::Network::of(&timetable);
    let mut fleet = fleet::Fleet::plan(&timetable, &network, links);
    let capacity = capacity::Capacity::plan(&network, &mut fleet, signalling);
    // The company has the system of most places, and other track its own.
    let places = |system: &System| {
        network.places.iter().filter(|it| signalling.of(it.mode) == *system).count()
    };
    let company =
        Company::with(System::ALL.into_iter().max_by_key(places).unwrap_or(System::Lineside));
    let mut world = World::default();
    world.apply(Author::SCENARIO, &Command::SetCompany(company.clone()))?;
    let plans = layout::Plans {
        timetable: &timetable,
        network: &network,
        fleet: &fleet,
        capacity: &capacity,
        signalling,
        company: &company,
    };
    layout::lay(plans).build_into(&mut world)?;
    timetable.dropped.append(&mut network.dropped);
    timetable.dropped.append(&mut fleet.dropped);
    Ok(Import { world, dropped: timetable.dropped })
}

/// An id as part of a key, in such a form that no two lists of ids run together alike.
fn in_quotes(id: &str) -> String {
    format!("\"{}\"", id.replace('\\', "\\\\").replace('"', "\\\""))
}
