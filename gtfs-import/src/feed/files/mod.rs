//! From a zip or a folder to rows, one at a time.
//!
//! Libraries for GTFS hold every table in memory and fail a table on one bad row, so none is used.
//!
//! `source` finds a table, `records` splits it, and `row` reads a record by column name.

mod records;
mod row;
mod source;

use std::ffi::OsStr;
use std::io::{self, BufReader, Read};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;

pub(super) use row::Row;

use super::dropped::DropList;
use super::{FeedError, limits};
use authoring::quoting::all_quoted;
use records::Records;
use row::Header;
use source::Source;

/// The tables that are read. No other file of a feed is opened.
const TABLES: [&str; 10] = [
    "routes.txt",
    "trips.txt",
    "stops.txt",
    "stop_times.txt",
    "calendar.txt",
    "calendar_dates.txt",
    "frequencies.txt",
    "shapes.txt",
    "agency.txt",
    "transfers.txt",
];
const REQUIRED: &[&str] = TABLES.split_at(4).0;

/// Whether a zip, or a folder's own files, are meant as a feed. A zip that cannot be read counts,
/// so that its fault is heard of.
pub fn is_feed(path: &Path) -> bool {
    let Ok(mut files) = path.read_dir() else {
        return Source::open(path).map_or(true, |zip| REQUIRED.iter().any(|table| zip.has(table)));
    };
    let is_table = |name: &OsStr| REQUIRED.iter().any(|table| name.eq_ignore_ascii_case(table));
    files.any(|file| file.is_ok_and(|file| is_table(&file.file_name())))
}

/// What is asked of one table.
pub(super) struct Table {
    pub(super) name: &'static str,
    /// The columns that it must have.
    pub(super) columns: &'static [&'static str],
    pub(super) most_rows: usize,
}

/// An open feed.
pub(super) struct Feed<'a> {
    source: Source,
    progress: Progress<'a>,
}

struct Progress<'a> {
    done: u64,
    total: u64,
    report: &'a mut dyn FnMut(u64, u64),
}

impl<'a> Feed<'a> {
    /// Finds the tables, and refuses a feed that lacks one or is too large before reading any.
    pub(super) fn open(
        path: &Path,
        report: &'a mut dyn FnMut(u64, u64),
    ) -> Result<Self, FeedError> {
        let mut source = Source::open(path)?;
        let no_calendar = !source.has("calendar.txt") && !source.has("calendar_dates.txt");
        let missing = REQUIRED.iter().copied().find(|table| !source.has(table));
        if let Some(table) = missing.or(no_calendar.then_some("calendar.txt or calendar_dates.txt"))
        {
            return Err(FeedError::MissingTable { table, found: all_quoted(source.names()) });
        }
        let mut total = 0;
        for table in TABLES {
            total += source.table(table)?.map_or(0, |(_, size)| size);
        }
        report(0, total);
        Ok(Self { source, progress: Progress { done: 0, total, report } })
    }

    /// Shows `visit` every row of a table. An optional table that is absent has no rows.
    pub(super) fn each_row(
        &mut self,
        table: &Table,
        dropped: &mut DropList,
        mut visit: impl FnMut(&Row, &mut DropList) -> Result<(), FeedError>,
    ) -> Result<(), FeedError> {
        let Some((bytes, size)) = self.source.table(table.name)? else {
            return Ok(());
        };
        let text = DecodeReaderBytesBuilder::new()
            .encoding(Some(encoding_rs::UTF_8))
            .bom_override(true)
            .build(Metered { bytes, left: size, progress: &mut self.progress });
        let mut records = Records::new(table.name, BufReader::with_capacity(1 << 16, text));
        let header = Header::new(table, records.open(table.columns)?, dropped);
        let rows_of_table = format!("rows in {}", table.name);
        let (mut rows, mut has_loose_quotes) = (0, false);
        while let Some(record) = records.next(header.width())? {
            // An optional table without rows says nothing, so its header does not matter.
            if rows == 0 {
                header.check()?;
            }
            rows += 1;
            limits::check(rows, table.most_rows, &rows_of_table)?;
            if record.has_loose_quote && !std::mem::replace(&mut has_loose_quotes, true) {
                let what = format!("spaces before quotes in {}", table.name);
                dropped.note(what, "a quoted value begins with its quote");
            }
            if !header.is_repeated_by(record) {
                visit(&Row::new(&header, record), dropped)?;
            }
            limits::check(dropped.len(), limits::DROPPED, "rows that cannot be used")?;
        }
        if rows == 0 && REQUIRED.contains(&table.name) {
            return Err(FeedError::EmptyTable(table.name));
        }
        Ok(())
    }

    /// Completes the progress, which a table that was not needed leaves short.
    pub(super) fn finish(self) {
        (self.progress.report)(self.progress.total, self.progress.total);
    }
}

/// Reports progress, and stops a zip entry that holds more than the size that passed the limits.
struct Metered<'a, 'b> {
    bytes: Box<dyn Read + 'a>,
    left: u64,
    progress: &'a mut Progress<'b>,
}

impl Read for Metered<'_, '_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        const REPORT_EVERY: u64 = 1 << 18;
        let count = self.bytes.read(buffer)?;
        self.left = (self.left.checked_sub(count as u64))
            .ok_or_else(|| io::Error::other("it is longer than its stated size"))?;
        let Progress { done, total, report } = &mut *self.progress;
        let before = *done;
        *done += count as u64;
        if before / REPORT_EVERY != *done / REPORT_EVERY {
            report(*done, *total);
        }
        Ok(count)
    }
}
