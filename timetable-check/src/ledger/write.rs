//! From a ledger to text.
//!
//! No line depends on all the runs, and a blank one follows each run, so edits to different runs merge.

use std::collections::BTreeMap;

use sim_deterministic::units::Tick;

use super::lines::{quoted, sealed};
use super::times::{clock, days};
use super::{FORMAT_VERSION, Ledger, runs};
use crate::describe::{day_of, typed};
use crate::findings::Finding;
use crate::outcome::{Place, Working};

/// The most letters of a name in a platform's label.
const LABEL: usize = 24;

/// What a ledger has for one line.
#[derive(Default)]
struct Section<'a> {
    entries: Vec<String>,
    workings: Vec<&'a Working>,
}

/// For each platform its stop and its name as one word, and a number if another has the same.
fn labels(places: &[Place]) -> Vec<String> {
    let plain = |letter: char| {
        if letter.is_alphanumeric() || "-.:".contains(letter) { letter } else { '_' }
    };
    let word = |text: &str| text.chars().take(LABEL).map(plain).collect::<String>();
    let mut uses: BTreeMap<String, usize> = BTreeMap::new();
    let label = |place: &Place| {
        let label = format!("{}/{}", word(place.stop()), word(&place.name));
        match *uses.entry(label.clone()).and_modify(|it| *it += 1).or_insert(1) {
            1 => label,
            number => format!("{label}~{number}"),
        }
    };
    places.iter().map(label).collect()
}

fn finding(Finding { kind, trip, stop, departure, text, .. }: &Finding) -> String {
    let (time, stop) =
        (departure.map_or("-".to_owned(), clock), stop.as_deref().map_or("-".to_owned(), quoted));
    format!("finding {} {} {time} {stop} {}", kind.name(), quoted(trip), quoted(text))
}

pub(crate) fn write(ledger: &Ledger) -> String {
    let Ledger { rules, terms, origin, outcome, .. } = ledger;
    let mut lines = vec![format!("interlock ledger {FORMAT_VERSION}"), format!("rules {rules}")];
    lines.extend(terms.length.map(|length| format!("for {}", typed(length))));
    lines.extend(terms.date.map(|date| format!("date {date}")));
    lines.extend(ledger.track.iter().map(|hash| format!("track {hash}")));
    for day in &ledger.days {
        let dates: Vec<i64> = day.dates.iter().map(|&date| day_of(day.date, date)).collect();
        lines.push(format!("service {} {}", day.date, days(&dates, Some(day.date))));
    }
    lines.extend(ledger.design.iter().map(|(kind, hash)| format!("design {kind} {hash}")));
    for checkpoint in outcome.checkpoints.iter().filter(|_| ledger.keeps_hashes) {
        lines.push(format!(
            "at {} {} {}",
            clock(checkpoint.tick.since(Tick(0))),
            checkpoint.state,
            checkpoint.outcome
        ));
    }
    let labels = labels(&outcome.places);
    let platform = |(place, label): (&Place, &String)| {
        let names = [&place.station_name, &place.name].into_iter().chain(&place.stop_id);
        let names: Vec<String> = names.map(|name| quoted(name)).collect();
        format!("platform {label} {} {} {}", place.platform, place.piece, names.join(" "))
    };
    let mut platforms: Vec<String> = outcome.places.iter().zip(&labels).map(platform).collect();
    platforms.sort_unstable();
    lines.extend(platforms);

    let mut sections: BTreeMap<&str, Section<'_>> = BTreeMap::new();
    for ((line, stock), count) in &ledger.fleet {
        sections.entry(line).or_default().entries.push(format!("trains {count} {}", quoted(stock)));
    }
    for it in ledger.findings.iter().flatten() {
        sections.entry(&it.line).or_default().entries.push(finding(it));
    }
    outcome.workings.iter().for_each(|it| sections.entry(&it.line).or_default().workings.push(it));
    for (name, Section { entries, workings }) in sections {
        lines.extend([String::new(), format!("line {}", quoted(name))]);
        let runs = runs::write(&workings, (outcome, &labels), *origin);
        lines.extend(entries.into_iter().chain(runs).flat_map(|line| [String::new(), line]));
    }
    lines.extend([String::new(), "end".to_owned()]);
    lines.iter().map(|line| sealed(line)).collect()
}
