//! `replay` and its commands.
//!
//! Each has a module. This one has their arguments, and the opening of a recording.

mod diff;
mod info;
mod log;
mod minimise;
pub(super) mod seek;
pub(crate) mod verify;

use std::io::Write;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use clap::Subcommand;
use replay::Recording;
use sim_deterministic::escape::printable;
use sim_deterministic::units::{Tick, Ticks};

use crate::progress::Progress;
use crate::report::{Failure, Report, say};
use crate::time::{self, clock};

#[derive(Subcommand)]
pub(crate) enum Replay {
    /// Say what a recording holds
    #[command(after_help = "Example: interlock replay info evening.ilr")]
    Info {
        /// The recording
        recording: PathBuf,
    },
    /// List who did what, and when
    #[command(after_help = "Example: interlock replay log evening.ilr --player Ada --from 1h")]
    Log(log::Log),
    /// Reach the world at any time, and write it to start a new game from
    #[command(after_help = "Example: interlock replay seek evening.ilr --at 1h30m -o branch.ilk")]
    Seek {
        /// The recording
        recording: PathBuf,
        /// The time from tick 0
        #[arg(long, value_name = "TIME", value_parser = time::length)]
        at: Ticks,
        /// The world to write
        #[arg(short, long, value_name = "WORLD")]
        output: Option<PathBuf>,
    },
    /// Play a recording again and compare the hash of every frame
    #[command(after_help = "Example: interlock replay verify evening.ilr")]
    Verify {
        /// The recording
        recording: PathBuf,
        /// The most threads to use, each of which holds a world [default: one for each core]
        #[arg(long, value_name = "N")]
        threads: Option<NonZeroUsize>,
    },
    /// Say where a desync report's sides, two recordings or two worlds differ, down to the field
    #[command(
        after_help = "Examples: interlock replay diff desync-30200-Ada.ild\n          interlock replay diff ada.ilr bob.ilr"
    )]
    Diff {
        /// A desync report, or the first recording or world
        a: PathBuf,
        /// The second recording or world
        b: Option<PathBuf>,
    },
    /// Shrink a recording to the few commands that still give a fault
    #[command(
        after_help = "Example: interlock replay minimise evening.ilr --until stuck -o cause.ilr"
    )]
    Minimise(minimise::Minimise),
}

pub(crate) fn run(replay: &Replay, json: bool) -> Result<Report, Failure> {
    match replay {
        Replay::Info { recording } => info::info(recording),
        Replay::Log(arguments) => log::log(arguments, json),
        Replay::Seek { recording, at, output } => {
            seek::seek(recording, Tick(0) + *at, output.as_deref())
        }
        Replay::Verify { recording, threads } => verify::verify(recording, *threads),
        Replay::Diff { a, b } => diff::diff(a, b.as_deref(), json),
        Replay::Minimise(arguments) => minimise::minimise(arguments),
    }
}

/// Opens a recording, having looked at all of it for damage.
fn open_checked(path: &Path) -> Result<Recording, Failure> {
    let mut progress = Progress::new("reading");
    let opened = Recording::open_checked(path, &mut |done, total| progress.set(done, total));
    drop(progress);
    let recording = opened.map_err(|error| Failure::file("read", path, error))?;
    warn_if_cut_off(&recording, path);
    Ok(recording)
}

fn warn_if_cut_off(recording: &Recording, path: &Path) {
    if recording.is_truncated() {
        say(&format!("{path:?} is cut off; using it up to {}", clock(recording.last_tick())));
    }
}

/// As in `tick 30200 (day 1 00:05:02.00)`.
fn moment(tick: Tick) -> String {
    format!("tick {} ({})", tick.0, clock(tick))
}

/// Lines of text for standard output, which may be far more than a report lists.
#[derive(Default)]
struct Lines {
    failed: Option<std::io::Error>,
}

impl Lines {
    /// Prints one line. What players wrote can neither steer a terminal nor pass for another line.
    fn print(&mut self, line: &str) {
        if self.failed.is_none() {
            self.failed = writeln!(std::io::stdout(), "{}", printable(line)).err();
        }
    }

    fn finish(self) -> Result<Report, Failure> {
        match self.failed.filter(|error| error.kind() != std::io::ErrorKind::BrokenPipe) {
            Some(error) => Err(Failure::input(format!("cannot print the result: {error}"))),
            None => Ok(Report::default()),
        }
    }
}
