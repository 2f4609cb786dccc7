//! A world's week as passengers read it.
//!
//! `tables` gathers the runs into a table for each line and direction, and `page` prints those or a
//! station's departures.

mod page;
mod tables;

use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;

use sim_deterministic::design::{Design, Station};
use sim_deterministic::escape::printable;
use sim_deterministic::{Key, World};

use crate::patterns::DAY;
use crate::week::Week;
use crate::{ExportError, THERE, without_formula};

/// How many lines a message names.
const NAMED: usize = 12;

/// What to print.
pub struct Selection {
    /// Only the lines of this name.
    pub line: Option<String>,
    /// A sheet of the calls at these stations, in place of the lines' tables.
    pub stations: Option<BTreeSet<Key<Station>>>,
}

/// How to print it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TimetableForm {
    /// A page.
    Html,
    /// A row for each call.
    Csv,
}

/// A call as passengers know it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Call<'a> {
    /// In seconds from the start of its run's day.
    times: [i64; 2],
    station: Key<Station>,
    platform: &'a str,
    sets_down: bool,
    picks_up: bool,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Run<'a> {
    line: &'a str,
    calls: Vec<Call<'a>>,
    name: &'a str,
    /// A bit for each day of the week, from Monday.
    days: u8,
}

fn station_name(station: Key<Station>, design: &Design) -> &str {
    &design.get(station).expect(THERE).name
}

/// As in `Mon–Fri` or `Mon, Wed`.
fn days_in_words(days: u8) -> String {
    const DAYS: [&str; 7] = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"];
    let all: Vec<usize> = (0..7).filter(|day| days >> day & 1 == 1).collect();
    let words = |row: &[usize]| match *row {
        [first, _, .., last] => format!("{}–{}", DAYS[first], DAYS[last]),
        _ => row.iter().map(|&day| DAYS[day]).collect::<Vec<_>>().join(", "),
    };
    all.chunk_by(|a, b| a + 1 == *b).map(words).collect::<Vec<_>>().join(", ")
}

/// The week's runs, by line and then by time.
fn runs<'a>(week: &Week<'a>, design: &'a Design) -> Vec<Run<'a>> {
    let mut days: BTreeMap<_, u8> = BTreeMap::new();
    for trip in &week.trips {
        let pattern = &week.patterns[trip.pattern];
        let (name, line) =
            pattern.service.name(design).zip(pattern.service.line(design)).expect(THERE);
        // A run belongs to the day on which it leaves.
        let day = (trip.start + pattern.calls[0].times[1]).div_euclid(DAY);
        let call = |(index, call): (usize, &crate::patterns::Call)| {
            let (platform, stop) =
                (design.get(call.platform).expect(THERE), &line.stops[call.stop]);
            Call {
                times: call.times.map(|time| trip.start + time - day * DAY),
                station: platform.station,
                platform: &platform.name,
                sets_down: stop.sets_down && index > 0,
                picks_up: stop.picks_up && index + 1 < pattern.calls.len(),
            }
        };
        let mut calls: Vec<Call<'a>> = pattern.calls.iter().enumerate().map(call).collect();
        let last = calls.len() - 1;
        (calls[0].times, calls[last].times) = ([calls[0].times[1]; 2], [calls[last].times[0]; 2]);
        let shifted =
            u16::from(trip.days) << (i64::from(design.company().first_weekday) + day).rem_euclid(7);
        *days.entry((&*line.name, calls, name)).or_default() |=
            (shifted | shifted >> 7) as u8 & 0x7f;
    }
    days.into_iter().map(|((line, calls, name), days)| Run { line, calls, name, days }).collect()
}

fn write_csv(
    calls: &[(&Run<'_>, &Call<'_>)],
    design: &Design,
    output: impl Write,
) -> std::io::Result<()> {
    let mut writer = csv::Writer::from_writer(output);
    writer.write_record([
        "line",
        "run",
        "days",
        "destination",
        "station",
        "platform",
        "arrival",
        "departure",
    ])?;
    for (run, call) in calls {
        let destination = station_name(run.calls[run.calls.len() - 1].station, design);
        let days = days_in_words(run.days).replace('–', "-");
        let names = [
            run.line,
            run.name,
            &days,
            destination,
            station_name(call.station, design),
            call.platform,
        ];
        let clock = |(time, is_open): (i64, bool)| match is_open {
            true => format!("{:02}:{:02}:{:02}", time / 3600, time / 60 % 60, time % 60),
            false => String::new(),
        };
        let times = [(call.times[0], call.sets_down), (call.times[1], call.picks_up)].map(clock);
        writer.write_record(
            names.map(|it| without_formula(printable(it))).into_iter().chain(times),
        )?;
    }
    writer.flush()
}

/// Writes the week that the world is in, and gives how many runs and calls that has.
pub fn write_timetable(
    world: &World,
    (selection, form): (&Selection, TimetableForm),
    mut output: impl Write,
) -> Result<[usize; 2], ExportError> {
    let design = world.design();
    let mut runs = runs(&Week::of(world)?, design);
    if let Some(line) = &selection.line {
        let mut names: Vec<String> =
            runs.chunk_by(|a, b| a.line == b.line).map(|it| format!("{:?}", it[0].line)).collect();
        runs.retain(|run| run.line == line);
        if runs.is_empty() {
            let more = if names.len() > NAMED { " and more" } else { "" };
            names.truncate(NAMED);
            return Err(ExportError::NoLine(line.clone(), names.join(", ") + more));
        }
    }
    let is_wanted = |call: &Call<'_>| {
        (call.picks_up || call.sets_down)
            && selection.stations.as_ref().is_none_or(|it| it.contains(&call.station))
    };
    runs.retain(|run| run.calls.iter().any(is_wanted));
    let mut calls: Vec<_> = runs
        .iter()
        .flat_map(|run| run.calls.iter().filter(|it| is_wanted(it)).map(move |it| (run, it)))
        .collect();
    if selection.stations.is_some() {
        calls.sort_by_key(|it| it.1.times[1]);
    }
    match form {
        _ if calls.is_empty() => return Err(ExportError::NoCalls),
        TimetableForm::Csv => write_csv(&calls, design, output)?,
        TimetableForm::Html if selection.stations.is_some() => {
            output.write_all(page::station(&calls, design).as_bytes())?
        }
        TimetableForm::Html => {
            output.write_all(page::lines(&tables::of(&runs), design).as_bytes())?
        }
    }
    Ok([runs.len(), calls.len()])
}
