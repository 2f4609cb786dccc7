//! A world in other formats. `docs/planners/export.md` says what each file holds.
//!
//! `geojson` writes what was built, and `gtfs` and `timetable` what is planned. For those, `week` folds the
//! trains' workings into trips, each of which follows one of the `patterns`. `polyline` gives the shape of
//! track, and `spreadsheet` keeps users' text from running as a formula.

mod geojson;
mod gtfs;
mod patterns;
mod polyline;
mod spreadsheet;
mod timetable;
mod week;

pub use geojson::write_geojson;
pub use gtfs::{Agency, FeedSummary, check_time_zone, check_url, is_exported_feed, write_gtfs};
pub use spreadsheet::without_formula;
pub use timetable::{Selection, TimetableForm, write_timetable};

const THERE: &str = "a world has all that its objects refer to";

/// Why a world gave no file.
#[derive(Debug, thiserror::Error)]
pub enum ExportError {
    /// There is nothing to put on a map.
    #[error("it has no track and no station")]
    NothingBuilt,
    /// There is nothing to put in a timetable.
    #[error("no passenger train is to call at two platforms in its week")]
    NoTrips,
    /// No line has the name that was asked for.
    #[error("no passenger train runs on a line {0:?}; its lines are {1}")]
    NoLine(String, String),
    /// The station that was asked for has no call.
    #[error("no such train calls at that station")]
    NoCalls,
    /// The feed would be too large.
    #[error("its week has more than {0} calls")]
    TooManyCalls(usize),
    /// The week does not fit the calendar.
    #[error("its week would end after the year 9999")]
    TooLate,
    /// The file could not be written.
    #[error(transparent)]
    Io(#[from] std::io::Error),
}
