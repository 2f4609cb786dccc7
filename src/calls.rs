//! The table of calls made, as CSV.

use std::fs::File;
use std::io::{self, Seek};
use std::path::{Path, PathBuf};

use game_loop::Watcher;
use sim_deterministic::design::Design;
use sim_deterministic::escape::printable;
use sim_deterministic::{Events, MadeCall, World};

use crate::report::Failure;

const COLUMNS: [&str; 9] = [
    "run",
    "trip",
    "stop",
    "platform",
    "train",
    "planned_arrival",
    "arrival",
    "planned_departure",
    "departure",
];

/// Rows gather in a file with no name, so a run that is killed leaves nothing half-written.
pub(crate) struct CallsFile {
    path: PathBuf,
    rows: csv::Writer<File>,
}

/// Text that is safe to print, and that a spreadsheet will not take for a formula.
fn as_text(text: &str) -> String {
    export::without_formula(printable(text))
}

impl CallsFile {
    pub(crate) fn create(path: &Path) -> Result<Self, Failure> {
        let start = || -> io::Result<Self> {
            let mut rows = csv::Writer::from_writer(tempfile::tempfile()?);
            rows.write_record(COLUMNS)?;
            Ok(Self { path: path.to_owned(), rows })
        };
        start().map_err(|error| Failure::file("write", path, error))
    }

    /// Adds a call from the frame just stepped, in which no command can have followed it.
    fn add(&mut self, call: &MadeCall, design: &Design) -> io::Result<()> {
        const THERE: &str = "what a call names outlasts the frame in which it is made";
        let Some(berth) = call.platform else { return Ok(()) };
        let platform = design.get(berth).expect(THERE);
        let stop = design
            .stop_id(call.service, call.index.into(), berth)
            .unwrap_or_else(|| &design.get(platform.station).expect(THERE).name);
        let train = &design.get(call.train).expect(THERE).name;
        self.rows.write_field(format!("{}@{}", call.train, call.start.0 / 100))?;
        self.rows.write_field(as_text(call.service.name(design).expect(THERE)))?;
        self.rows.write_field(as_text(stop))?;
        self.rows.write_field(format!("#{berth}"))?;
        self.rows.write_field(as_text(&format!("{train} #{}", call.train)))?;
        let times = [call.planned_arrival, call.arrival, call.planned_departure, call.departure];
        Ok(self.rows.write_record(times.map(|time| time.to_string()))?)
    }

    pub(crate) fn finish(self) -> Result<(), Failure> {
        let written = atomic_file::write(&self.path, |file| {
            let mut rows = self.rows.into_inner().map_err(csv::IntoInnerError::into_error)?;
            rows.rewind()?;
            io::copy(&mut rows, file).map(drop)
        });
        written.map(drop).map_err(|error| Failure::file("write", &self.path, error))
    }
}

impl Watcher for CallsFile {
    fn stepped(&mut self, world: &World, events: &Events) -> io::Result<()> {
        let written = events.calls().try_for_each(|call| self.add(call, world.design()));
        written.map_err(|error| io::Error::other(format!("cannot write the calls: {error}")))
    }
}
