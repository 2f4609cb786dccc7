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
use sim_deterministic::design::Company;
use sim_deterministic::{Author, Command, Refusal, World};

use self::feed::Timetable;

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

/// Imports `days` of service, from 1 to 7. `progress` is told the bytes read and to read.
pub fn import(
    feed: &Path,
    first_day: Date,
    days: u8,
    progress: &mut dyn FnMut(u64, u64),
) -> Result<Import, ImportError> {
    let mut import = build(feed::read(feed, first_day, days, progress)?)?;
    let company = Company {
        first_weekday: first_day.weekday().to_monday_zero_offset() as u8,
        ..Company::default()
    };
    import.world.apply(Author::SCENARIO, &Command::SetCompany(company))?;
    Ok(import)
}

/// Lays track for a timetable that has been read or made up, and gives it trains.
pub fn build(mut timetable: Timetable) -> Result<Import, ImportError> {
    fleet::drop_impossible(&mut timetable)?;
    let network = network::Network::of(&timetable);
    let mut fleet = fleet::Fleet::plan(&timetable, &network);
    let capacity = capacity::Capacity::plan(&network, &mut fleet);
    let mut world = World::default();
    layout::lay(&timetable, &network, &fleet, &capacity).build_into(&mut world)?;
    timetable.dropped.append(&mut fleet.dropped);
    Ok(Import { world, dropped: timetable.dropped })
}

/// An id as part of a key, in such a form that no two lists of ids run together alike.
fn in_quotes(id: &str) -> String {
    format!("\"{}\"", id.replace('\\', "\\\\").replace('"', "\\\""))
}
