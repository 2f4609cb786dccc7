//! The runs of a ledger of format 1, which share lists of stops and times.

use std::collections::BTreeMap;

use sim_deterministic::units::Tick;

use super::lines::NAME;
use super::times::{bounded, read_clock, read_seconds as seconds};
use crate::outcome::{Call, Event, Hold, ServiceId, Side, Working, WorkingId};

/// The lists, by kind and label.
#[derive(Default)]
pub(super) struct Lists<'a>(BTreeMap<(&'a str, &'a str), Vec<&'a str>>);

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

impl<'a> Lists<'a> {
    /// Takes in a list, or gives the workings of a run if there is `room` for their calls.
    pub(super) fn take(
        &mut self,
        (words, names): (&[&'a str], &[String]),
        places: &BTreeMap<&str, usize>,
        room: usize,
    ) -> Option<Vec<Working>> {
        if let [kind @ ("stops" | "plan" | "kept"), label, ref items @ ..] = *words {
            self.0.insert((kind, label), items.to_vec());
            return Some(Vec::new());
        }
        let [kind @ ("run" | "line"), id, starts, stops, plan, kept, NAME] = *words else {
            return None;
        };
        let (first, repeats) = starts.split_once('+').unwrap_or((starts, "0*1"));
        let (every, count) = repeats.split_once('*')?;
        let (mut start, every) = (Tick(0) + read_clock(first)?, seconds(every)?);
        let count: usize = count.parse().ok()?;
        self.0.get(&("stops", stops))?.len().checked_mul(count).filter(|&calls| calls <= room)?;
        let working = |_| {
            let id = WorkingId { service: service(id)?, start };
            start = Tick(0) + bounded(start.0 + every.0)?;
            let working =
                Working { id, ..Working::new(names[0].clone(), String::new(), kind == "line") };
            self.with_calls(working, [stops, plan, kept], places)
        };
        (0..count).map(working).collect()
    }

    fn with_calls(
        &self,
        mut working: Working,
        [stops, plan, kept]: [&'a str; 3],
        places: &BTreeMap<&str, usize>,
    ) -> Option<Working> {
        let [stops, plan, kept] =
            [("stops", stops), ("plan", plan), ("kept", kept)].map(|key| self.0.get(&key));
        let (stops, plan, kept) = (stops?, plan?, kept?);
        if stops.is_empty() || stops.len() != plan.len() || stops.len() != kept.len() {
            return None;
        }
        let mut left = working.id.start;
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
                place: *places.get(stop)?,
                planned: [arrival, left],
                actual,
            });
            parts.try_for_each(|part| note(part, call, &mut working))?;
        }
        Some(working)
    }
}
