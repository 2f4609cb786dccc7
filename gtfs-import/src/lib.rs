//! From a GTFS feed to a world that runs it. `docs/planners/gtfs-import.md` gives the method.
//!
//! `feed` reads the runs, `links` and `portions` find those that share a train, and `stock` picks its
//! type. The track is then a `sketch` that is drawn along their `hops`, or else `on_track` has `matching`
//! find their ways over a railway that exists, as `kept` does over that of an earlier import. Each way, `planning` gives them berths and trains, and
//! `works` turns it all into objects.

pub mod feed;
mod hops;
mod kept;
mod links;
mod matching;
mod on_track;
mod planning;
mod portions;
mod sketch;
mod stock;
#[cfg(test)]
mod tests;
mod works;

use std::path::Path;

use authoring::earth::LatLon;
use authoring::track::Inference;
pub use authoring::track::{FaultKind, TripFault};
pub use feed::{Days, Dropped, FeedError, distinct_days, is_feed};
pub use jiff::civil::Date;
pub use on_track::Railway;
use sim_deterministic::design::{self, Company, Month, System};
use sim_deterministic::{Author, Command, Refusal, World};

use self::feed::{Call, Mode, Timetable};

/// Seconds from 00:00 of the first day, or a length of time. Plans may reach back before 0.
type Time = i64;

/// The least time that an imported train stands at a stop.
const DWELL: Time = 15;

/// An imported world.
pub struct Import {
    /// The world, at 00:00 of the first day.
    pub world: World,
    /// What had to be assumed of real track.
    pub inferred: Vec<Inference>,
    /// What could not be used, and why.
    pub dropped: Vec<Dropped>,
}

/// Why a feed gave no world.
#[derive(Debug, thiserror::Error)]
pub enum ImportError {
    /// The feed cannot be read, or has nothing to run.
    #[error(transparent)]
    Feed(#[from] FeedError),
    /// The feed and the track are of different places, or of different kinds of railway.
    #[error(
        "no stop is within 150 m of track of its kind: the feed has a stop at {stop}, and {}",
        .track.map_or("there is no track".to_owned(), |at| format!("there is track at {at}"))
    )]
    NoOverlap {
        /// One of the stops.
        stop: LatLon,
        /// Some of the track.
        track: Option<LatLon>,
    },
    /// They overlap, but the track joins the stops of no run.
    #[error("no run has a way over the track; for one, {0}")]
    NoWay(String),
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

/// Imports `days` of service, from 1 to 7, on a railway or else on a sketch. `progress` is told the bytes read and to read.
pub fn import(
    feed: &Path,
    (first_day, days): (Date, u8),
    (signalling, railway): (Signalling, Option<Railway>),
    progress: &mut dyn FnMut(u64, u64),
) -> Result<Import, ImportError> {
    let days = Days { first: first_day, count: days, has_night_before: true };
    starting(first_day, build(feed::read(feed, (days, &[]), progress)?, signalling, railway)?)
}

/// One railway for some days and for up to 60 other dates, to be kept for [`import_on_kept`].
pub fn lay(
    feed: &Path,
    days: (Days, &[Date]),
    railway: Option<Railway>,
) -> Result<Import, ImportError> {
    starting(
        days.0.first,
        build(feed::read(feed, days, &mut |_, _| {})?, Signalling::ByMode, railway)?,
    )
}

/// Imports some days on the track of an earlier import, with its types of train. Runs that it had keep their
/// platforms, their ways and, where they can, their trains.
pub fn import_on_kept(feed: &Path, days: Days, kept: &World) -> Result<Import, ImportError> {
    starting(
        days.first,
        kept::build(feed::read(feed, (days, &[]), &mut |_, _| {})?, kept.design())?,
    )
}

fn starting(first_day: Date, mut import: Import) -> Result<Import, ImportError> {
    let month = Month((12 * i32::from(first_day.year()) + i32::from(first_day.month()) - 1) as u32);
    let week = design::Date { month, day: first_day.day() as u8 }.week_and_weekday();
    let company = Company {
        first_week: week.map_or(Company::IDEAL.first_week, |(week, _)| week),
        first_weekday: first_day.weekday().to_monday_zero_offset() as u8,
        ..import.world.design().company().clone()
    };
    import.world.apply(Author::SCENARIO, &Command::SetCompany(company))?;
    Ok(import)
}

/// Gives track and trains to a timetable that has been read or made up.
pub fn build(
    mut timetable: Timetable,
    signalling: Signalling,
    railway: Option<Railway>,
) -> Result<Import, ImportError> {
    stock::drop_impossible(&mut timetable);
    if let Some(Dropped { what, why, .. }) =
        timetable.dropped.last().filter(|_| timetable.trips.is_empty())
    {
        return Err(FeedError::NoUsableRuns {
            example: format!("; {what} was dropped because {why}"),
        }
        .into());
    }
    let links = links::link(&mut timetable);
    match railway {
        Some(railway) => on_track::build(timetable, &links, signalling, railway),
        None => sketch::build(timetable, &links, signalling),
    }
}

/// When a train must stand at the platform to keep both of a call's times.
fn due(call: &Call) -> Time {
    Time::from(call.arrival).min(Time::from(call.departure) - DWELL)
}

/// An id as part of a key, in such a form that no two lists of ids run together alike.
fn in_quotes(id: &str) -> String {
    format!("\"{}\"", id.replace('\\', "\\\\").replace('"', "\\\""))
}
