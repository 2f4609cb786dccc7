//! The zip file, and the tables in it.

use std::fs::File;
use std::io::{self, Seek, Write};
use std::path::Path;

use zip::write::SimpleFileOptions;
use zip::{DateTime, System, ZipArchive, ZipWriter};

use crate::spreadsheet::field;

/// The zip file's comment, by which it is told from a feed that somebody published.
const MARK: &str = "Exported by Interlock";

/// Whether a file is a feed that Interlock wrote.
pub fn is_exported_feed(path: &Path) -> bool {
    let archive = File::open(path).ok().and_then(|file| ZipArchive::new(file).ok());
    archive.is_some_and(|archive| archive.comment() == MARK.as_bytes())
}

/// A name, or for something that has none its kind and key.
pub(super) fn name_or(name: &str, kind: &str, key: impl std::fmt::Display) -> String {
    Some(field(name)).filter(|name| !name.is_empty()).unwrap_or_else(|| format!("{kind} {key}"))
}

pub(super) struct Archive<W: Write + Seek>(ZipWriter<W>);

impl<W: Write + Seek> Archive<W> {
    pub(super) fn new(output: W) -> Self {
        Self(ZipWriter::new(output))
    }

    /// Writes a table row by row. One with no rows is left out.
    pub(super) fn table<const N: usize>(
        &mut self,
        name: &str,
        columns: [&str; N],
        rows: impl IntoIterator<Item = [impl AsRef<str>; N]>,
    ) -> io::Result<()> {
        let mut rows = rows.into_iter().peekable();
        if rows.peek().is_none() {
            return Ok(());
        }
        // Neither the clock nor the platform shows in the file.
        let options =
            SimpleFileOptions::default().last_modified_time(DateTime::DEFAULT).system(System::Unix);
        self.0.start_file(name, options)?;
        let mut table = csv::Writer::from_writer(&mut self.0);
        table.write_record(columns)?;
        rows.try_for_each(|row| table.write_record(row.iter().map(AsRef::as_ref)))?;
        table.flush()
    }

    pub(super) fn finish(mut self) -> io::Result<()> {
        self.0.set_comment(MARK)?;
        self.0.finish()?.flush()
    }
}
