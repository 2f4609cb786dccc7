//! From text to an outcome.

use std::collections::BTreeMap;

use sim_deterministic::RULES_VERSION;
use sim_deterministic::limits::LAST_TICK;
use sim_deterministic::units::{Tick, Ticks};

use super::lines::{Line, lines};
use super::{FORMAT_VERSION, Ledger, LedgerError, RunSettings};
use crate::outcome::{
    Call, Checkpoint, Event, Hold, MOST_CALLS, Outcome, Place, ServiceId, Side, Working, WorkingId,
};

/// The first lines: what each gives the version of, its words, and the version that is known here.
const HEADS: [(&str, &[&str], u32); 2] =
    [("format", &["interlock", "ledger"], FORMAT_VERSION), ("rules", &["rules"], RULES_VERSION)];

#[derive(Default)]
struct Reader<'a> {
    terms: RunSettings,
    design: BTreeMap<String, String>,
    outcome: Outcome,
    places: BTreeMap<&'a str, usize>,
    /// By kind and label.
    lists: BTreeMap<(&'a str, &'a str), Vec<&'a str>>,
    calls: usize,
}

/// Nothing in a ledger is longer than a world lasts, so sums of these cannot overflow.
fn bounded(ticks: i64) -> Option<Ticks> {
    (ticks.unsigned_abs() <= 2 * LAST_TICK.0.unsigned_abs()).then_some(Ticks(ticks))
}

fn seconds(text: &str) -> Option<Ticks> {
    let (whole, hundredths) = text.split_once('.').unwrap_or((text, "00"));
    bounded(format!("{whole}{hundredths}").parse().ok().filter(|_| hundredths.len() == 2)?)
}

fn clock(text: &str) -> Option<Tick> {
    let [hours, minutes, rest] = text.split(':').collect::<Vec<_>>()[..] else { return None };
    let minutes =
        i64::from(hours.parse::<i32>().ok()?) * 60 + i64::from(minutes.parse::<u8>().ok()?);
    Some(Tick(0) + bounded(minutes * 6000)? + seconds(rest)?)
}

fn service(text: &str) -> Option<ServiceId> {
    u64::from_str_radix(text, 16).ok().map(ServiceId)
}

/// Reads what held a call up into its working.
fn note(text: &str, call: usize, working: &mut Working) -> Option<()> {
    let start = working.id.start;
    let other = |text: &str| {
        let (id, offset) = text.split_once('@')?;
        Some(WorkingId { service: service(id)?, start: start + seconds(offset)? })
    };
    let (side, rest) = match text.split_at_checked(1)? {
        ("<", rest) => (Side::Arrival, rest),
        (">", rest) => (Side::Departure, rest),
        ("^", rest) => return other(rest).map(|after| working.after = Some(after)),
        _ => return None,
    };
    let (length, by) = match rest.split_once(':') {
        Some((length, by)) => (length, Some(other(by)?)),
        None => (rest, None),
    };
    let hold = Hold { before: Event { call, side }, length: seconds(length)?, by, spot: None };
    working.holds.push(hold);
    Some(())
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
        match (&words[..], &names[..]) {
            (&["design", kind, hash], []) => _ = self.design.insert(kind.into(), hash.into()),
            (&["at", tick, state, outcome], []) => {
                let checkpoint =
                    Checkpoint { tick: clock(tick)?, state: state.into(), outcome: outcome.into() };
                self.outcome.checkpoints.push(checkpoint);
            }
            (&["platform", label, key, piece], [station, name, stop_id @ ..]) => {
                self.places.insert(label, self.outcome.places.len());
                self.outcome.places.push(Place {
                    platform: key.parse().ok()?,
                    piece: piece.parse().ok()?,
                    station: None,
                    stop_id: stop_id.first().cloned(),
                    station_name: station.clone(),
                    name: name.clone(),
                });
            }
            (&[kind @ ("stops" | "plan" | "kept"), label, ref items @ ..], []) => {
                self.lists.insert((kind, label), items.to_vec());
            }
            (&[kind @ ("run" | "line"), id, starts, stops, plan, kept], [name]) => {
                let (first, repeats) = starts.split_once('+').unwrap_or((starts, "0*1"));
                let (every, count) = repeats.split_once('*')?;
                let (mut start, every) = (clock(first)?, seconds(every)?);
                let count: usize = count.parse().ok()?;
                let calls = self.lists.get(&("stops", stops))?.len().checked_mul(count)?;
                self.calls = self.calls.checked_add(calls).filter(|&calls| calls <= MOST_CALLS)?;
                for _ in 0..count {
                    let id = WorkingId { service: service(id)?, start };
                    let working = self.working(id, (name, kind == "line"), [stops, plan, kept])?;
                    self.outcome.workings.push(working);
                    start = Tick(0) + bounded(start.0 + every.0)?;
                }
            }
            (words, _) => self.terms.take(words)?,
        }
        Some(())
    }

    fn working(
        &self,
        id: WorkingId,
        (name, is_of_line): (&str, bool),
        [stops, plan, kept]: [&'a str; 3],
    ) -> Option<Working> {
        let [stops, plan, kept] =
            [("stops", stops), ("plan", plan), ("kept", kept)].map(|key| self.lists.get(&key));
        let (stops, plan, kept) = (stops?, plan?, kept?);
        if stops.is_empty() || stops.len() != plan.len() || stops.len() != kept.len() {
            return None;
        }
        let (calls, holds) = (Vec::with_capacity(stops.len()), Vec::new());
        let mut working = Working {
            id,
            name: name.to_owned(),
            is_of_line,
            calls,
            holds,
            after: None,
            live: None,
        };
        let mut left = id.start;
        for (call, ((stop, plan), kept)) in stops.iter().zip(plan).zip(kept).enumerate() {
            let (leg, dwell) = plan.split_once('+').unwrap_or((plan, "0"));
            let arrival = left + seconds(leg)?;
            left = Tick(0) + bounded(arrival.0 + seconds(dwell)?.0)?;
            let mut parts = kept.split(',');
            let late = parts.next()?;
            let late = late.split_once('/').unwrap_or((late, "0"));
            let actual = |planned: Tick, late: &str| match late {
                "x" => Some(None),
                ticks => Some(Some(planned + bounded(ticks.parse().ok()?)?)),
            };
            let actual = [actual(arrival, late.0)?, actual(left, late.1)?];
            working.calls.push(Call {
                place: *self.places.get(stop)?,
                planned: [arrival, left],
                actual,
            });
            parts.try_for_each(|part| note(part, call, &mut working))?;
        }
        Some(working)
    }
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
    let (mut lines, mut reader, mut last) = (lines(text), Reader::default(), 1);
    let mut rules = 0;
    for (what, head, known) in HEADS {
        let (line, Line { words, .. }) = lines.next().ok_or(damaged(last, "it is cut off"))??;
        let found = words.strip_prefix(head).and_then(|rest| rest.first()?.parse().ok());
        let found = found.ok_or(damaged(line, "it does not begin as a ledger does"))?;
        if !(1..=known).contains(&found) {
            return Err(LedgerError::Version { what, found, known });
        }
        (last, rules) = (line, found);
    }
    let mut count = HEADS.len();
    while let Some((number, line)) = lines.next().transpose()? {
        if let ["end", stated] = line.words[..] {
            let Reader { terms, design, mut outcome, .. } = reader;
            let is_whole = terms.length.is_some() && !outcome.checkpoints.is_empty();
            if stated.parse() != Ok(count) || !is_whole || lines.next().is_some() {
                return Err(damaged(number, "lines have been lost or added"));
            }
            outcome.checkpoints.sort_by_key(|checkpoint| checkpoint.tick);
            outcome.workings.sort_by_key(|working| working.id);
            return Ok(Ledger { rules, terms, design, outcome });
        }
        reader.take(line).ok_or(damaged(number, "it is no entry, or needs one that is missing"))?;
        (count, last) = (count + 1, number);
    }
    Err(damaged(last, "it is cut off"))
}
