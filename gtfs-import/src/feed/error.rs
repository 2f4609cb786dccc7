//! Why a whole feed cannot be used.

use std::io;
use std::path::PathBuf;

use super::limits;

/// Why a feed is refused. Text from the feed is escaped, so every message is safe for a terminal.
#[derive(Debug, thiserror::Error)]
pub enum FeedError {
    /// The number of days asked for is out of range.
    #[error("cannot read {0} days of a feed: give 1 to {most}", most = limits::DAYS)]
    DayCount(u8),
    /// The path is missing or cannot be opened.
    #[error("cannot open the feed {path:?}: {cause}")]
    Open {
        /// The path as it was given.
        path: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
    /// The path is some other kind of file.
    #[error("{0:?} is not a GTFS feed: it is neither a zip file nor a folder")]
    NotAZip(PathBuf),
    /// The file starts as a zip, but its index cannot be read.
    #[error("the zip file {0:?} is cut off or damaged: download it again")]
    CutOff(PathBuf),
    /// Tables lie in several folders of the zip.
    #[error("the zip file holds several feeds, in {0}: extract it and give one folder")]
    SeveralFeeds(String),
    /// A table that every feed needs is not there.
    #[error("the feed lacks the required table {table}; it holds {found}")]
    MissingTable {
        /// The table's file name.
        table: &'static str,
        /// The files that are there.
        found: String,
    },
    /// A table that every feed needs has no rows.
    #[error("the required table {0} has no rows")]
    EmptyTable(&'static str),
    /// A table's header lacks a column.
    #[error(
        "{table} lacks the required column {column}: its first line must name the columns, but \
         it has {found}"
    )]
    MissingColumn {
        /// The table's file name.
        table: &'static str,
        /// The missing column.
        column: &'static str,
        /// The columns that are there.
        found: String,
    },
    /// A table's header names a required column twice.
    #[error("{table} has more than one column named {column}: remove all but one")]
    RepeatedColumn {
        /// The table's file name.
        table: &'static str,
        /// The repeated column.
        column: &'static str,
    },
    /// A table's bytes cannot be read or decompressed.
    #[error("{table} is damaged or cannot be read: {cause}")]
    Unreadable {
        /// The table's file name.
        table: &'static str,
        /// What went wrong.
        cause: io::Error,
    },
    /// The feed passes a size limit, which the text states.
    #[error("the feed is too large: {0}")]
    TooLarge(String),
    /// No route is a railway.
    #[error("the feed has no rail routes; it has {has}")]
    NoRail {
        /// The routes that it has, counted by kind.
        has: String,
    },
    /// No rail trip runs on the days asked for.
    #[error("the feed has no rail service {asked}; {available}")]
    NoService {
        /// The days asked for.
        asked: String,
        /// The dates that have some.
        available: String,
    },
    /// Every rail run on those days was dropped.
    #[error("none of the feed's rail runs on those days can be used{example}")]
    NoUsableRuns {
        /// One of the things dropped, and why.
        example: String,
    },
}
