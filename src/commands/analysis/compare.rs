//! `compare`, with its arguments.

use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use clap::{Args, value_parser};
use serde_json::{Value, json};
use sim_deterministic::design::Delays;
use sim_deterministic::units::{Permille, Seconds, Ticks};
use timetable_check::{Measure, Spreader, reports};

use super::{check_page, write_page};
use crate::progress::Progress;
use crate::report::{Failure, Report};
use crate::{files, time};

/// For a first world that has none of its own.
const USUAL: Delays = Delays { seed: 0, chance: Permille(50), longest: Seconds(180) };

#[derive(Args)]
pub(crate) struct Compare {
    /// The first world
    a: PathBuf,
    /// The second, which differences are of
    b: PathBuf,
    /// How long to run each
    #[arg(long = "for", value_name = "TIME", value_parser = time::period, default_value = "1d")]
    length: Ticks,
    /// How many sets of random delays to try
    #[arg(long, value_name = "N", default_value_t = 20, value_parser = value_parser!(u32).range(2..=10_000))]
    seeds: u32,
    /// The share of calls that are delayed [default: the first world's, or else 5]
    #[arg(long, value_name = "PERCENT", value_parser = value_parser!(u16).range(0..=100))]
    chance: Option<u16>,
    /// The longest delay [default: the first world's, or else 3m]
    #[arg(long, value_name = "TIME", value_parser = time::short)]
    longest: Option<Seconds>,
    /// Write a report, as one page
    #[arg(long, value_name = "F")]
    html: Option<PathBuf>,
}

/// To a millionth, and never a negative zero.
fn rounded(value: f64) -> f64 {
    (value * 1e6).round() / 1e6 + 0.0
}

pub(crate) fn compare(
    Compare { a, b, length, seeds, chance, longest, html }: &Compare,
    is_json: bool,
) -> Result<Report, Failure> {
    check_page(html.as_deref(), &[a, b])?;
    let worlds = [files::open(a)?, files::open(b)?];
    let own = worlds[0].design().company().delays.unwrap_or(USUAL);
    let delays = Delays {
        chance: chance.map_or(own.chance, |it| Permille(10 * it)),
        longest: longest.unwrap_or(own.longest),
        ..own
    };
    let (progress, all) = (
        Mutex::new((Progress::new("comparing"), 0)),
        2 * u64::from(seeds + 1) * length.0.unsigned_abs(),
    );
    let found = timetable_check::compare(worlds, (*length, *seeds, delays), &|passed| {
        let (progress, done) = &mut *progress.lock().unwrap_or_else(PoisonError::into_inner);
        *done += passed.0.unsigned_abs();
        progress.set(*done, all);
    });
    drop(progress);
    let found =
        found.map_err(|why| Failure::input(format!("cannot compare {a:?} and {b:?}: {why}")))?;
    let measure = |it: &Measure| {
        let ([a, b], [low, high], difference) =
            (it.means.map(rounded), it.interval.map(rounded), rounded(it.difference()));
        match is_json {
            true => {
                json!({ "name": it.name, "a": a, "b": b, "difference": difference, "low": low, "high": high })
            }
            false => format!(
                "{}: {a:.2} and {b:.2}, {difference:+.2} ({low:+.2} to {high:+.2}), {}",
                it.words,
                it.verdict()
            )
            .into(),
        }
    };
    let spreader = |world: &str, Spreader { trip, leaves, departure, seconds, runs }: &Spreader| {
        match is_json {
            true => {
                json!({ "world": world, "trip": trip, "departure_s": departure, "held_s": rounded(*seconds), "runs_held": rounded(*runs) })
            }
            false => {
                format!("{world}: run {trip} ({leaves}) holds {runs:.1} runs for {seconds:.1} s")
                    .into()
            }
        }
    };
    let spreaders = ["a", "b"]
        .into_iter()
        .zip(&found.spreaders)
        .flat_map(|(world, all)| all.iter().map(move |it| spreader(world, it)));
    let names = [a, b].map(|it| it.display().to_string());
    let report = Report::default()
        .with("seeds", found.seeds)
        .with("measures", found.measures.iter().map(measure).collect::<Vec<Value>>())
        .with("spreaders", spreaders.collect::<Vec<Value>>());
    Ok(report.failing(write_page(html.as_deref(), || {
        reports::comparison_page([&names[0], &names[1]], &found)
    })))
}
