//! `conflicts` and `capacity`, with their arguments. `path` has `find-path`, and `compare` that.

mod compare;
mod path;

use std::io::Write;
use std::path::{Path, PathBuf};

use analysis::{AnalysisError, Conflict, Headway};
use clap::Args;
use serde_json::{Value, json};
use sim_deterministic::units::{Tick, Ticks};
use sim_deterministic::{Describer, World};
use timetable_check::{reports, seconds};

pub(crate) use self::compare::{Compare, compare};
pub(crate) use self::path::{FindPath, find_path};
use crate::outputs::{self, Content};
use crate::progress::Progress;
use crate::report::{Exit, Failure, Report};
use crate::{files, time};

/// A world, the time to look at, and where to draw it.
#[derive(Args)]
pub(crate) struct Study {
    /// The world to read
    world: PathBuf,
    /// From this time [default: the world's own]
    #[arg(long, value_name = "TIME", value_parser = time::length)]
    at: Option<Ticks>,
    /// For this long, up to 7d
    #[arg(long = "for", value_name = "TIME", value_parser = time::period, default_value = "1d")]
    length: Ticks,
    /// Write a report with blocking-time diagrams, as one page
    #[arg(long, value_name = "F")]
    html: Option<PathBuf>,
}

#[derive(Args)]
pub(crate) struct Capacity {
    #[command(flatten)]
    study: Study,
    /// The station where the section begins
    #[arg(long, value_name = "STATION")]
    from: String,
    /// The station where it ends
    #[arg(long, value_name = "STATION")]
    to: String,
}

fn since_start(tick: Tick) -> f64 {
    seconds(tick.since(Tick(0)))
}

fn failure(world: &Path) -> impl Fn(AnalysisError) -> Failure {
    move |error| Failure::input(format!("cannot analyse {world:?}: {error}"))
}

/// Fails now if a page could not be written later.
fn check_page(page: Option<&Path>, inputs: &[&Path]) -> Result<(), Failure> {
    outputs::check(page.map(|it| (Content::Report, it)).as_slice(), inputs)
}

fn write_page(path: Option<&Path>, page: impl FnOnce() -> String) -> Option<Failure> {
    let written = atomic_file::write(path?, |file| file.write_all(page().as_bytes()));
    written.err().map(|error| Failure::file("write", path.unwrap_or(Path::new("")), error))
}

impl Study {
    fn open(&self) -> Result<(World, [Tick; 2]), Failure> {
        check_page(self.html.as_deref(), &[&self.world])?;
        let world = files::open(&self.world)?;
        let from = self.at.map_or(world.tick(), |at| Tick(0) + at);
        Ok((world, [from, from + self.length]))
    }

    fn name(&self) -> String {
        self.world.display().to_string()
    }
}

pub(crate) fn conflicts(study: &Study, is_json: bool) -> Result<Report, Failure> {
    let ((world, window), mut progress) =
        (study.open()?, Progress::new("running each train alone"));
    let found = analysis::conflicts(&world, window, &mut |done, all| progress.set(done, all))
        .map_err(failure(&study.world))?;
    drop(progress);
    let entry = |Conflict { trips, trains, kind, place, times, overlap, .. }: &Conflict| {
        let (clock, [first, second]) = (Describer::of(&world).weekly(times[0]), trips);
        let text = format!(
            "{clock}, {place}: {first} and {second}, {} s ({})",
            seconds(*overlap),
            kind.name()
        );
        if !is_json {
            return text.into();
        }
        json!({
            "trips": trips,
            "trains": trains.map(|it| Describer::of(&world).train(it)),
            "where": place,
            "kind": kind.name(),
            "from_s": since_start(times[0]),
            "to_s": since_start(times[1]),
            "overlap_s": seconds(*overlap),
            "text": text,
        })
    };
    let count = found.conflicts.len();
    let message =
        format!("{:?} has {count} conflict{}", study.world, if count == 1 { "" } else { "s" });
    let unwritten = write_page(study.html.as_deref(), || {
        reports::conflicts_page(&study.name(), (&world, window), &found)
    });
    let report = Report::default()
        .with("conflicts", found.conflicts.iter().map(entry).collect::<Vec<Value>>());
    Ok(report
        .failing(unwritten)
        .failing((count > 0).then_some(Failure { exit: Exit::Difference, message })))
}

pub(crate) fn capacity(
    Capacity { study, from, to }: &Capacity,
    is_json: bool,
) -> Result<Report, Failure> {
    let ((world, window), mut progress) =
        (study.open()?, Progress::new("running each train alone"));
    let [first, last] = [from, to]
        .map(|name| analysis::stations_named(name, &world).map_err(failure(&study.world)));
    let found = analysis::capacity(&world, [&first?, &last?], window, &mut |done, all| {
        progress.set(done, all)
    });
    let found = found.map_err(failure(&study.world))?;
    drop(progress);
    if found.through.is_none() {
        return Err(Failure::input(format!(
            "no train of {:?} runs from {from:?} to {to:?} in or near that time without reversing, so the section is not known",
            study.world
        )));
    }
    let headway = |Headway { lines: [leader, follower], least, pairs }: &Headway| {
        let least = seconds(*least);
        match is_json {
            true => {
                json!({ "leader": leader, "follower": follower, "headway_s": least, "pairs": pairs })
            }
            false => format!("{follower} behind {leader}: {least} s, the least of {pairs}").into(),
        }
    };
    let name = format!("{}, {from} to {to}", study.name());
    let unwritten = write_page(study.html.as_deref(), || {
        reports::capacity_page(&name, (&world, window), &found)
    });
    let report = Report::default()
        .with("trains", found.trains)
        .with("occupancy", (1e4 * seconds(found.compressed) / seconds(study.length)).round() / 1e4)
        .with("compressed_s", seconds(found.compressed))
        .with("least_headway_s", found.headways.first().map(|it| seconds(it.least)))
        .with("bottleneck", found.bottleneck.clone())
        .with("headways", found.headways.iter().map(headway).collect::<Vec<Value>>());
    Ok(report.failing(unwritten))
}
