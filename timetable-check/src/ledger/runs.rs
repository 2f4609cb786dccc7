//! A run as one line, which gives all that it did and refers to no other line but the platforms'.

use std::collections::BTreeMap;
use std::fmt::Write;

use gtfs_import::Date;
use sim_deterministic::units::{Tick, Ticks};

use super::lines::{NAME, quoted};
use super::times::{bounded, clock, days, read_clock, read_days, read_seconds, seconds, signed};
use crate::describe::{DAY, SECOND};
use crate::outcome::{Call, Event, Hold, Outcome, ServiceId, Side, Working, WorkingId};

/// The words for a hold before an arrival, and before a departure.
const HOLDS: [(&str, Side); 2] = [("checked", Side::Arrival), ("held", Side::Departure)];
/// Fewer runs than this at an even interval each have a line.
const FEWEST_REPEATS: usize = 3;

/// The calls of a working, with clock times that count from `midnight`.
fn calls(working: &Working, midnight: Tick, (outcome, labels): (&Outcome, &[String])) -> String {
    let other = |id: WorkingId| {
        let name = quoted(&outcome.workings[outcome.find(id)?].name);
        Some(format!("{name} {}", signed(id.start.since(working.id.start))))
    };
    let mut text = String::new();
    for (index, call) in working.calls.iter().enumerate() {
        let [arrival, departure] = call.planned.map(|time| clock(time.since(midnight)));
        let _ = write!(text, " | {} {arrival}", labels[call.place]);
        if arrival != departure {
            let _ = write!(text, ">{departure}");
        }
        let late = [0, 1].map(|side| call.actual[side].map(|it| it.since(call.planned[side])));
        if late != [Some(Ticks(0)); 2] {
            let [arrival, departure] = late.map(|it| it.map_or("x".to_owned(), signed));
            let _ = write!(text, " {arrival}/{departure}");
        }
        for (word, side) in HOLDS {
            if let Some(hold) = working.hold(Event { call: index, side }) {
                let by = hold.by.and_then(other).map(|it| format!(" by {it}")).unwrap_or_default();
                let _ = write!(text, " {word} {}{by}", seconds(hold.length));
            }
        }
        let matters =
            index == 0 && (working.is_of_line || late[0].is_none_or(|late| late >= SECOND));
        if let Some(after) = working.after.filter(|_| matters).and_then(other) {
            let _ = write!(text, " after {after}");
        }
    }
    text + &working
        .home
        .map(|home| format!(" home {}", clock(home.since(midnight))))
        .unwrap_or_default()
}

/// The lines of some workings of one line, in order. Those that differ only in their day share one, and so do
/// those at an even interval.
pub(super) fn write(
    workings: &[&Working],
    context: (&Outcome, &[String]),
    origin: Option<Date>,
) -> Vec<String> {
    let midnight = |working: &Working| Tick(working.day * DAY.0);
    let mut alike: BTreeMap<_, Vec<(&Working, Vec<i64>)>> = BTreeMap::new();
    for &working in workings {
        let shape = (&working.name, working.is_of_line, calls(working, working.id.start, context));
        let twins = alike.entry((shape, working.id.start.since(midnight(working)))).or_default();
        match twins.iter_mut().find(|it| it.1.last() < Some(&working.day)) {
            Some((_, days)) => days.push(working.day),
            None => twins.push((working, vec![working.day])),
        }
    }
    let mut by_days: BTreeMap<_, Vec<(Ticks, &Working)>> = BTreeMap::new();
    for ((shape, time), twins) in &alike {
        twins.iter().for_each(|(first, days)| {
            by_days.entry((shape, days)).or_default().push((*time, first))
        });
    }
    let mut lines = Vec::new();
    for (((name, is_of_line, _), on), times) in &by_days {
        let mut rest = &times[..];
        while let [(time, first), ..] = *rest {
            let mut gaps = rest.array_windows().map(|[one, next]| next.0 - one.0);
            let every = gaps.next().unwrap_or_default();
            let count = Some(2 + gaps.take_while(|&it| it == every).count())
                .filter(|&it| it >= FEWEST_REPEATS);
            let repeats = count
                .map(|count| format!(" {count} times every {}", seconds(every)))
                .unwrap_or_default();
            let (word, calls) =
                (if *is_of_line { "cycle" } else { "run" }, calls(first, midnight(first), context));
            lines.push((
                name,
                time,
                on,
                format!("{word} {} on {}{repeats}{calls}", quoted(name), days(on, origin)),
            ));
            rest = &rest[count.unwrap_or(1)..];
        }
    }
    lines.sort();
    lines.into_iter().map(|it| it.3).collect()
}

/// Reads one call into a working on day 0. The runs that it names are left relative to its start.
fn read_call(
    words: &[&str],
    names: &mut impl Iterator<Item = String>,
    places: &BTreeMap<&str, usize>,
    working: &mut Working,
) -> Option<()> {
    let [label, times, ref rest @ ..] = *words else { return None };
    let (arrival, departure) = times.split_once('>').unwrap_or((times, times));
    let (planned, mut rest) =
        ([Tick(0) + read_clock(arrival)?, Tick(0) + read_clock(departure)?], rest);
    let mut call = Call { place: *places.get(label)?, planned, actual: planned.map(Some) };
    let mut other = |offset: &str| {
        Some(WorkingId {
            service: ServiceId::named(&names.next()?),
            start: Tick(0) + read_seconds(offset)?,
        })
    };
    while let [word, ref after @ ..] = *rest {
        rest = match (word, HOLDS.iter().find(|it| it.0 == word), after) {
            (_, Some(&(_, side)), [length, after @ ..]) => {
                let (by, after) = match after {
                    ["by", NAME, offset, after @ ..] => (Some(other(offset)?), after),
                    _ => (None, after),
                };
                let before = Event { call: working.calls.len(), side };
                working.holds.push(Hold { before, length: read_seconds(length)?, by, spot: None });
                after
            }
            ("after", _, [NAME, offset, after @ ..]) => {
                working.after = Some(other(offset)?);
                after
            }
            ("home", _, [time, after @ ..]) => {
                working.home = Some(Tick(0) + read_clock(time)?);
                after
            }
            (late, ..) => {
                for (side, late) in <[&str; 2]>::from(late.split_once('/')?).into_iter().enumerate()
                {
                    call.actual[side] =
                        if late == "x" { None } else { Some(planned[side] + read_seconds(late)?) };
                }
                after
            }
        };
    }
    working.calls.push(call);
    Some(())
}

/// The workings of such a line, unless they have more calls than there is `room` for.
pub(super) fn read(
    (words, names): (&[&str], Vec<String>),
    (line, places, origin): (&str, &BTreeMap<&str, usize>, Option<Date>),
    room: usize,
) -> Option<Vec<Working>> {
    let (mut parts, mut names) = (words.split(|&word| word == "|"), names.into_iter());
    let [word, NAME, "on", on, ref repeats @ ..] = *parts.next()? else { return None };
    let (count, every) = match *repeats {
        [] => (1, Ticks(0)),
        [count, "times", "every", every] => (count.parse::<u32>().ok()?, read_seconds(every)?),
        _ => return None,
    };
    let mut first = Working::new(names.next()?, line.to_owned(), word == "cycle");
    parts.try_for_each(|words| read_call(words, &mut names, places, &mut first))?;
    first.id = WorkingId {
        service: ServiceId::named(&first.name),
        start: first.calls.first()?.planned[1],
    };
    let start = first.id.start.since(Tick(0));
    first.others().for_each(|other| other.start += start);
    let days = read_days(on, origin)?;
    bounded(every.0.checked_mul(count.into())?)?;
    days.len()
        .checked_mul(count as usize)?
        .checked_mul(first.calls.len())
        .filter(|&calls| calls <= room)?;
    let repeats =
        days.into_iter().flat_map(|day| (0..i64::from(count)).map(move |repeat| (day, repeat)));
    Some(repeats.map(|(day, repeat)| first.clone().later(day, Ticks(every.0 * repeat))).collect())
}
