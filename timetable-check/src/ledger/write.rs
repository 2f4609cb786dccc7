//! From an outcome to text. Runs share lists of stops and times, and a list's label comes from
//! its contents, so one run that changes touches only its own lines.

use std::collections::BTreeMap;
use std::fmt::Write;

use hashes::Hash;
use sim_deterministic::units::{Tick, Ticks};

use super::lines::{quoted, sealed};
use super::{FORMAT_VERSION, Ledger};
use crate::describe::{SECOND, typed};
use crate::outcome::{Event, Outcome, Side, Working, WorkingId};

/// Texts by their labels.
#[derive(Default)]
struct Labelled(BTreeMap<String, String>);

impl Labelled {
    /// The label of `text`, which is made from `identity` and differs from all others.
    fn label(&mut self, identity: &str, text: &str) -> String {
        let mut hash = Hash::of(identity.as_bytes());
        loop {
            let label = hash.to_string()[..6].to_owned();
            if self.0.entry(label.clone()).or_insert_with(|| text.to_owned()) == text {
                return label;
            }
            hash = hash.chain(&[]);
        }
    }

    fn list(&mut self, items: impl Iterator<Item = String>) -> String {
        let text = items.collect::<Vec<_>>().join(" ");
        self.label(&text, &text)
    }

    fn lines(&self, word: &str) -> impl Iterator<Item = String> {
        self.0.iter().map(move |(label, text)| format!("{word} {label} {text}"))
    }
}

/// Seconds, with no decimals where they are whole.
fn seconds(time: Ticks) -> String {
    Tick(time.0).to_string().trim_end_matches(".00").to_owned()
}

/// Hours from tick 0, however many, and minutes and seconds.
fn clock(tick: Tick) -> String {
    let (hours, within) = (tick.0.div_euclid(360_000), tick.0.rem_euclid(360_000));
    let text =
        format!("{hours:02}:{:02}:{:02}.{:02}", within / 6000, within / 100 % 60, within % 100);
    text.trim_end_matches(".00").to_owned()
}

/// Each call as the time since the departure before, and then any time at the platform.
fn plan(working: &Working) -> impl Iterator<Item = String> {
    working.calls.iter().scan(working.id.start, |left, call| {
        let [arrival, departure] = call.planned;
        let leg = seconds(arrival.since(std::mem::replace(left, departure)));
        let dwell = departure.since(arrival);
        Some(if dwell == Ticks(0) { leg } else { format!("{leg}+{}", seconds(dwell)) })
    })
}

/// Each call as how late it was in ticks, and what held it up.
fn kept(working: &Working) -> impl Iterator<Item = String> {
    let other = |id: WorkingId| {
        format!("{:010x}@{}", id.service.0, seconds(id.start.since(working.id.start)))
    };
    let late = |event| working.actual(event).map(|time| time.since(working.planned(event)));
    (0..working.calls.len()).map(move |call| {
        let [arrival, departure] =
            [Side::Arrival, Side::Departure].map(|side| Event { call, side });
        let ticks = |event| late(event).map_or("x".to_owned(), |late| late.0.to_string());
        let mut text = ticks(arrival);
        if late(departure) != Some(Ticks(0)) {
            text += &format!("/{}", ticks(departure));
        }
        for (event, mark) in [(arrival, '<'), (departure, '>')] {
            if let Some(hold) = working.hold(event) {
                let by = hold.by.map(|by| format!(":{}", other(by))).unwrap_or_default();
                let _ = write!(text, ",{mark}{}{by}", seconds(hold.length));
            }
        }
        let starts_late = call == 0 && late(arrival).is_none_or(|late| late >= SECOND);
        if let Some(after) = working.after.filter(|_| starts_late) {
            let _ = write!(text, ",^{}", other(after));
        }
        text
    })
}

fn outcome_lines(outcome: &Outcome) -> Vec<String> {
    let [mut platforms, mut stops, mut plans, mut keepings] = <[Labelled; 4]>::default();
    let mut labels: Vec<Option<String>> = vec![None; outcome.places.len()];
    let mut label_of = |index: usize| {
        let place = &outcome.places[index];
        let label = labels[index].get_or_insert_with(|| {
            let names = [&place.station_name, &place.name].into_iter().chain(&place.stop_id);
            let names = names.map(|name| quoted(name)).collect::<Vec<_>>().join(" ");
            let key = place.platform.to_string();
            platforms.label(&key, &format!("{key} {} {names}", place.piece))
        });
        label.clone()
    };
    let mut runs: Vec<(&Working, String)> = Vec::new();
    for working in &outcome.workings {
        let stops = stops.list(working.calls.iter().map(|call| label_of(call.place)));
        let (plan, kept) = (plans.list(plan(working)), keepings.list(kept(working)));
        runs.push((working, format!("{stops} {plan} {kept}")));
    }
    // Alike workings of one line lie together, so that those at an even interval share a line.
    runs.sort_by(|(a, a_lists), (b, b_lists)| {
        (&a.name, a.id.service, a_lists, a.id.start).cmp(&(
            &b.name,
            b.id.service,
            b_lists,
            b.id.start,
        ))
    });
    let mut entries = Vec::new();
    for mut alike in runs.chunk_by(|a, b| (a.0.id.service, &a.1) == (b.0.id.service, &b.1)) {
        while let [(first, lists), ..] = alike {
            let mut gaps =
                alike.windows(2).map(|pair| pair[1].0.id.start.since(pair[0].0.id.start));
            let every = gaps.next();
            let count = every.map_or(1, |every| 2 + gaps.take_while(|&gap| gap == every).count());
            let repeats =
                every.map(|every| format!("+{}*{count}", seconds(every))).unwrap_or_default();
            let word = if first.is_of_line { "line" } else { "run" };
            let (service, start, name) =
                (first.id.service.0, clock(first.id.start), quoted(&first.name));
            let text = format!("{word} {service:010x} {start}{repeats} {lists} {name}");
            entries.push((&first.name, first.id.start, text));
            alike = &alike[count..];
        }
    }
    entries.sort();
    let lists =
        [(&platforms, "platform"), (&stops, "stops"), (&plans, "plan"), (&keepings, "kept")];
    let lists = lists.into_iter().flat_map(|(table, word)| table.lines(word));
    lists.chain(entries.into_iter().map(|(.., text)| text)).collect()
}

pub(crate) fn write(Ledger { rules, terms, design, outcome }: &Ledger) -> String {
    let mut lines = vec![format!("interlock ledger {FORMAT_VERSION}"), format!("rules {rules}")];
    lines.extend(terms.length.map(|length| format!("for {}", typed(length))));
    lines.extend(terms.date.map(|date| format!("date {date}")));
    lines.extend(design.iter().map(|(kind, hash)| format!("design {kind} {hash}")));
    let checkpoints = outcome.checkpoints.iter();
    lines
        .extend(checkpoints.map(|it| format!("at {} {} {}", clock(it.tick), it.state, it.outcome)));
    lines.extend(outcome_lines(outcome));
    lines.push(format!("end {}", lines.len()));
    lines.iter().map(|line| sealed(line)).collect()
}
