//! `check`: its arguments, the reports that it writes, and the exit code of all its verdicts
//! together.

use std::cmp::Reverse;
use std::io::Write;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use clap::Args;
use gtfs_import::Date;
use sim_deterministic::units::{Tick, Ticks};
use timetable_check::{Options, Shard, Standing, Subject, Verdict, reports};

use super::import::MapOptions;
use crate::outputs::{self, Content};
use crate::progress::Progress;
use crate::report::{Exit, Failure, Report};
use crate::time;

/// Run worlds against their ledgers and expectations, and say what has changed and why
#[derive(Args)]
#[command(after_help = "Example: interlock check feed.zip --on city.osm.pbf --bless\n         \
                        interlock check feed.zip --html report.html")]
pub(crate) struct Check {
    /// Worlds, GTFS feeds, or folders of them
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// How long to run [default: as in the ledger, or else 7d]
    #[arg(long = "for", value_name = "TIME", value_parser = time::period)]
    length: Option<Ticks>,
    /// The first day for feeds [default: as in the ledger, or else each distinct day of service]
    #[arg(long, value_name = "YYYY-MM-DD", value_parser = time::date)]
    date: Option<Date>,
    /// At a feed's first --bless or with --relay, the track to keep: an .osm.pbf or .osm extract, or a world [default: a sketch]
    #[arg(long, value_name = "TRACK")]
    on: Option<PathBuf>,
    /// With --bless, lay each feed's track and choose its stock afresh
    #[arg(long, requires = "bless")]
    relay: bool,
    /// Let changes of time up to this pass
    #[arg(long, value_name = "TIME", value_parser = tolerance, default_value = "0s")]
    tolerance: Ticks,
    /// Fail if anything differs, even when every call is as it was. With --bless, keep state hashes to compare
    #[arg(long)]
    strict: bool,
    /// Accept what happens now, and write it to the ledgers
    #[arg(long)]
    bless: bool,
    /// Keep the ledgers in this folder, and not beside their worlds
    #[arg(long, value_name = "DIR")]
    ledgers: Option<PathBuf>,
    /// Write a JUnit report
    #[arg(long, value_name = "F")]
    junit: Option<PathBuf>,
    /// Write a summary for a comment on a pull request
    #[arg(long, value_name = "F")]
    markdown: Option<PathBuf>,
    /// Write a report with charts, as one page
    #[arg(long, value_name = "F")]
    html: Option<PathBuf>,
    /// Write the time-distance diagram of the first change
    #[arg(long, value_name = "F")]
    svg: Option<PathBuf>,
    /// Draw this line, and not those that have changed
    #[arg(long, value_name = "NAME")]
    line: Option<String>,
    /// Draw from this time, and not from that of the changes
    #[arg(long, value_name = "TIME", value_parser = time::length)]
    at: Option<Ticks>,
    /// Do only job I's share of the worlds and seeds, out of N jobs numbered from 1
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// The most worlds and seeds to run at once [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
}

fn tolerance(text: &str) -> Result<Ticks, &'static str> {
    if text == "0" { Ok(Ticks(0)) } else { time::length(text) }
}

impl Check {
    fn options(&self) -> Options {
        let mut options = Options::default();
        (options.length, options.date) = (self.length, self.date);
        (options.strict, options.bless) = (self.strict, self.bless);
        (options.relay, options.tolerance) = (self.relay, self.tolerance);
        options.shard = self.shard.unwrap_or_default();
        options.threads = self.threads.and_then(|threads| NonZeroUsize::new(threads.into()));
        options.draws = self.html.is_some() || self.svg.is_some();
        (options.line, options.at) = (self.line.clone(), self.at.map(|at| Tick(0) + at));
        options
    }

    /// Fails now, before any work, if a file cannot be written or would replace one that is read.
    fn check_outputs(&self, subjects: &[Subject]) -> Result<(), Failure> {
        let reports = [&self.junit, &self.markdown, &self.html, &self.svg].into_iter().flatten();
        let mut written: Vec<_> = reports.map(|path| (Content::Report, path.as_path())).collect();
        let mut read: Vec<&Path> = subjects.iter().map(|subject| subject.path.as_path()).collect();
        read.extend(self.on.as_deref());
        let ledgers = subjects.iter().map(|subject| subject.ledger.as_path());
        match self.bless {
            true => written.extend(ledgers.map(|ledger| (Content::Ledger, ledger))),
            false => read.extend(ledgers),
        }
        outputs::check(&written, &read)
    }

    fn write_reports(&self, verdicts: &[Verdict]) -> Vec<Failure> {
        let write = |path: &Path, text: Option<String>| {
            let text = text.ok_or_else(|| {
                let line = self.line.as_ref().map(|line| format!(" on a line {line:?}"));
                Failure::input(format!(
                    "cannot draw {path:?}: no train runs{}",
                    line.unwrap_or_default()
                ))
            })?;
            let written = atomic_file::write(path, |file| file.write_all(text.as_bytes()));
            written.map(drop).map_err(|error| Failure::file("write", path, error))
        };
        let results = [
            self.junit.as_ref().map(|path| write(path, Some(reports::junit(verdicts)))),
            self.markdown.as_ref().map(|path| write(path, Some(reports::markdown(verdicts)))),
            self.html.as_ref().map(|path| write(path, Some(reports::html(verdicts)))),
            self.svg.as_ref().map(|path| write(path, reports::svg(verdicts))),
        ];
        results.into_iter().flatten().filter_map(Result::err).collect()
    }
}

fn run(subjects: &[Subject], options: &Options) -> Vec<Verdict> {
    let progress = Mutex::new((Progress::new("checking"), Ticks(0)));
    timetable_check::check(subjects, options, &|passed| {
        let (progress, done) = &mut *progress.lock().unwrap_or_else(PoisonError::into_inner);
        *done += passed;
        progress.show(0, None, || format!("{} hours simulated", done.0 / 360_000));
    })
}

fn failure(verdict: &Verdict) -> Option<Failure> {
    let exit = match verdict.standing() {
        Standing::Passed | Standing::Blessed => return None,
        Standing::Failed => Exit::Difference,
        Standing::OtherVersion => Exit::OtherVersion,
        Standing::BadInput => Exit::BadInput,
    };
    Some(Failure { exit, message: verdict.complaint()? })
}

pub(crate) fn check(arguments: &Check, json: bool) -> Result<Report, Failure> {
    let mut options = arguments.options();
    if !options.draws && (options.line.is_some() || options.at.is_some()) {
        return Err(Failure::input(
            "--line and --at choose what is drawn, and need --html or --svg",
        ));
    }
    let found = timetable_check::find(&arguments.paths, arguments.ledgers.as_deref())
        .map_err(Failure::input)?;
    arguments.check_outputs(&found.subjects)?;
    if let Some(path) = &arguments.on {
        if !found.subjects.iter().any(Subject::is_feed) {
            return Err(Failure::input("--on gives track to a feed, and there is none to check"));
        }
        let mut progress = Progress::new("reading the map");
        options.on = Some(Arc::new(
            MapOptions::default().railway(path, &mut |done, all| progress.set(done, all))?,
        ));
    }
    let mut verdicts = run(&found.subjects, &options);
    verdicts.extend(timetable_check::check_strays(&found, options.shard));

    let mut gravest_first: Vec<&Verdict> = verdicts.iter().collect();
    gravest_first.sort_by_key(|verdict| Reverse(verdict.standing()));
    let mut report = Report::default().failing(gravest_first.into_iter().filter_map(failure));
    report = report.failing(arguments.write_reports(&verdicts));
    if json {
        let add = |report: Report, (key, value)| report.with(key, value);
        return Ok(reports::json(&verdicts).into_iter().fold(report, add));
    }
    // If nobody is listening, the exit code still tells.
    let _ = std::io::stdout().write_all(reports::text(&verdicts).as_bytes());
    Ok(report)
}
