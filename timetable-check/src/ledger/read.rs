//! From text to a ledger.

use std::collections::BTreeMap;

use sim_deterministic::RULES_VERSION;
use sim_deterministic::units::Tick;

use super::format_1::Lists;
use super::lines::{Line, NAME, lines};
use super::times::{read_clock, read_days};
use super::{FORMAT_VERSION, Ledger, LedgerError, RunSettings, ServiceDay, runs};
use crate::describe::date_of;
use crate::findings::{Finding, FindingKind};
use crate::outcome::{Checkpoint, MOST_CALLS, Place};

/// The first lines: what each gives the version of, its words, and the version that is known here.
const HEADS: [(&str, &[&str], u32); 2] =
    [("format", &["interlock", "ledger"], FORMAT_VERSION), ("rules", &["rules"], RULES_VERSION)];
/// More distinct days than a check ever writes.
const MOST_DAYS: usize = 1000;

#[derive(Default)]
struct Reader<'a> {
    ledger: Ledger,
    places: BTreeMap<&'a str, usize>,
    /// The line whose entries these are.
    line: String,
    lists: Lists<'a>,
    calls: usize,
}

impl RunSettings {
    fn take(&mut self, words: &[&str]) -> Option<()> {
        match *words {
            ["for", length] => self.length = Some(scenario::length_of_time(length).ok()?),
            ["date", date] => self.date = Some(date.parse().ok()?),
            _ => return None,
        }
        Some(())
    }
}

impl<'a> Reader<'a> {
    fn take(&mut self, Line { words, names }: Line<'a>) -> Option<()> {
        let (ledger, room) = (&mut self.ledger, MOST_CALLS - self.calls);
        match (&words[..], &names[..]) {
            (&["for" | "date", _], []) => {
                ledger.terms.take(&words)?;
                ledger.origin = ledger.terms.date;
            }
            (&["track", hash], []) => ledger.track = Some(hash.into()),
            (&["service", date, dates], []) if ledger.days.len() < MOST_DAYS => {
                let date = date.parse().ok()?;
                let dates = read_days(dates, Some(date))?.into_iter().map(|day| date_of(date, day));
                ledger.days.push(ServiceDay { date, dates: dates.collect::<Option<_>>()? });
                ledger.origin.get_or_insert(date);
            }
            (&["design", kind, hash], []) => _ = ledger.design.insert(kind.into(), hash.into()),
            (&["at", time, state, outcome], []) => {
                let checkpoint = Checkpoint {
                    tick: Tick(0) + read_clock(time)?,
                    state: state.into(),
                    outcome: outcome.into(),
                };
                ledger.outcome.checkpoints.push(checkpoint);
            }
            (&["platform", label, key, piece, ..], [station, name, stop_id @ ..]) => {
                self.places.insert(label, ledger.outcome.places.len());
                ledger.outcome.places.push(Place {
                    platform: key.parse().ok()?,
                    piece: piece.parse().ok()?,
                    station: None,
                    stop_id: stop_id.first().cloned(),
                    station_name: station.clone(),
                    name: name.clone(),
                });
            }
            (&["line", NAME], [name]) => self.line.clone_from(name),
            (&["trains", count, NAME], [stock]) => {
                ledger.fleet.insert((self.line.clone(), stock.clone()), count.parse().ok()?);
            }
            (&["finding", kind, NAME, time, _, NAME], [trip, stop @ .., text]) => {
                ledger.findings.as_mut()?.push(Finding {
                    kind: FindingKind::ALL.into_iter().find(|it| it.name() == kind)?,
                    line: self.line.clone(),
                    trip: trip.clone(),
                    departure: read_clock(time),
                    stop: stop.first().cloned(),
                    text: text.clone(),
                    is_new: false,
                });
            }
            (words, _) => {
                let workings = match words.first()? {
                    _ if ledger.format == 1 => {
                        self.lists.take((words, &names), &self.places, room)?
                    }
                    &("run" | "cycle") => {
                        runs::read((words, names), (&self.line, &self.places, ledger.origin), room)?
                    }
                    _ => return None,
                };
                self.calls += workings.iter().map(|it| it.calls.len()).sum::<usize>();
                ledger.outcome.workings.extend(workings);
            }
        }
        Some(())
    }
}

/// Whether a ledger says that it is of format 1, whatever else is wrong with it.
pub(crate) fn is_format_1(text: &str) -> bool {
    lines(text)
        .next()
        .and_then(Result::ok)
        .is_some_and(|it| it.1.words == ["interlock", "ledger", "1"])
}

/// The terms of a ledger that may be damaged or of another version, as far as they can be read.
pub(crate) fn read_terms(text: &str) -> RunSettings {
    let mut terms = RunSettings::default();
    lines(text).take(8).flatten().for_each(|(_, line)| _ = terms.take(&line.words));
    terms
}

/// Whether a text is a ledger or what is left of one.
pub(crate) fn is_ledger(text: &str) -> bool {
    text.trim_start_matches('\u{feff}').starts_with("interlock ledger")
        || lines(text).any(|line| line.is_ok())
}

/// The first version that a ledger states which is newer than ours, even in a line that is damaged
/// or on one side of a merge conflict.
pub(crate) fn newer_version(text: &str) -> Option<LedgerError> {
    text.trim_start_matches('\u{feff}').lines().find_map(|line| {
        let words: Vec<&str> = line.split_whitespace().take(3).collect();
        HEADS.into_iter().find_map(|(what, head, known)| {
            let found = words.strip_prefix(head)?.first()?.parse().ok()?;
            (found > known).then_some(LedgerError::Version { what, found, known })
        })
    })
}

pub(crate) fn read(text: &str) -> Result<Ledger, LedgerError> {
    let damaged = |line, fault| LedgerError::Damaged { line, fault };
    let (mut lines, mut versions, mut last) = (lines(text), [0; 2], 1);
    for ((what, head, known), version) in HEADS.into_iter().zip(&mut versions) {
        let (line, Line { words, .. }) = lines.next().ok_or(damaged(last, "it is cut off"))??;
        let found = words.strip_prefix(head).and_then(|rest| rest.first()?.parse().ok());
        let found = found.ok_or(damaged(line, "it does not begin as a ledger does"))?;
        if !(1..=known).contains(&found) {
            return Err(LedgerError::Version { what, found, known });
        }
        (last, *version) = (line, found);
    }
    let ([format, rules], mut count) = (versions, HEADS.len());
    let ledger =
        Ledger { format, rules, findings: (format > 1).then(Vec::new), ..Ledger::default() };
    let mut reader = Reader { ledger, ..Reader::default() };
    while let Some((number, line)) = lines.next().transpose()? {
        if let ["end", ref stated @ ..] = line.words[..] {
            let mut ledger = reader.ledger;
            let is_counted = format > 1 || stated == [count.to_string()];
            let is_whole = ledger.terms.length.is_some() == ledger.days.is_empty();
            if !is_counted || !is_whole || lines.next().is_some() {
                return Err(damaged(number, "lines have been lost or added"));
            }
            ledger.keeps_hashes = !ledger.outcome.checkpoints.is_empty();
            ledger.outcome.checkpoints.sort_by_key(|checkpoint| checkpoint.tick);
            if format == 1 {
                ledger.outcome.identify()
            } else {
                ledger.outcome.sort()
            }
            return Ok(ledger);
        }
        reader.take(line).ok_or(damaged(number, "it is no entry, or needs one that is missing"))?;
        (count, last) = (count + 1, number);
    }
    Err(damaged(last, "it is cut off"))
}
