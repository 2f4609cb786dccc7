//! A world in other programs' formats. `docs/planners/export.md` says what each file holds.
//!
//! `geojson` writes what was built and `gtfs` what is planned. Both take the shape of track from
//! `polyline`, and `spreadsheet` keeps users' text from running as a formula.

mod geojson;
mod gtfs;
mod polyline;
mod spreadsheet;

pub use geojson::write_geojson;
pub use gtfs::{Agency, FeedSummary, check_time_zone, check_url, is_exported_feed, write_gtfs};
pub use spreadsheet::without_formula;

/// Why a world gave no file.
#[derive(Debug, thiserror::Error)]
pub enum ExportError {
    /// There is nothing to put on a map.
    #[error("it has no track and no station")]
    NothingBuilt,
    /// There is nothing to put in a timetable.
    #[error("no passenger train is to call at two platforms in its week")]
    NoTrips,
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
