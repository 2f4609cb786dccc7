//! What differs about one run, and the call that shows it best.

use std::collections::BTreeSet;

use sim_deterministic::units::{Tick, Ticks};

use super::{Change, Comparison, Kind};
use crate::describe::{MINUTE, SECOND, counted, shift, span};
use crate::outcome::{Event, Place, Side, Working};

/// A run before and after, with the same stops.
pub(super) type Pair<'a> = [&'a Working; 2];

/// How much later than before an event is, beyond any change in its planned time.
pub(super) fn slip([old, new]: Pair<'_>, event: Event, is_replanned: bool) -> Option<Ticks> {
    let moved = new.planned(event).since(old.planned(event));
    Some(new.actual(event)?.since(old.actual(event)?) - if is_replanned { moved } else { Ticks(0) })
}

/// The first arrival that has slipped about as far as any, or the first departure if those slip more than twice as
/// far. Departures wait for a whole second, so a fraction of one does not decide it.
fn worst(pair: Pair<'_>, is_replanned: bool) -> Option<(Event, Ticks)> {
    let slips = Event::of_calls(pair[0].calls.len())
        .filter_map(|event| Some((event, slip(pair, event, is_replanned)?)));
    let [arrival, departure] = [Side::Arrival, Side::Departure].map(|side| {
        slips.clone().filter(|it| it.0.side == side).map(|it| it.1.0.abs()).max().unwrap_or(0)
    });
    let (side, most) = if 2 * arrival >= departure {
        (Side::Arrival, arrival)
    } else {
        (Side::Departure, departure)
    };
    let enough = if most >= 2 * SECOND.0 { most - SECOND.0 + 1 } else { most.max(1) };
    slips.into_iter().find(|(event, slip)| event.side == side && slip.0.abs() >= enough)
}

fn verb(side: Side) -> &'static str {
    match side {
        Side::Arrival => "reaches",
        Side::Departure => "leaves",
    }
}

fn stem(side: Side) -> &'static str {
    match side {
        Side::Arrival => "reach",
        Side::Departure => "leave",
    }
}

fn listed<'a>(names: impl Iterator<Item = &'a str>) -> String {
    let mut seen = BTreeSet::new();
    let names: Vec<&str> = names.filter(|&name| seen.insert(name)).collect();
    match names[..] {
        [first, second, _, _, ..] => format!("{first}, {second} and {} more", names.len() - 2),
        _ => names.join(", "),
    }
}

impl Comparison<'_> {
    pub(super) fn place(&self, side: usize, working: &Working, call: usize) -> &Place {
        &self.outcomes[side].places[working.calls[call].place]
    }

    /// A change to be filled in, shown at one call of the run as one outcome has it.
    fn change(
        &self,
        kind: Kind,
        workings: [Option<usize>; 2],
        (side, call): (usize, usize),
    ) -> Change {
        let working =
            |side: usize| workings[side].map(|index| &self.outcomes[side].workings[index]);
        let shown = working(side).expect("a change is shown in an outcome that has its run");
        let (place, latest) = (self.place(side, shown, call), working(1).unwrap_or(shown));
        let starts = (0..2).filter_map(|side| Some(working(side)?.calls[0].planned[0]));
        Change {
            kind,
            workings,
            trip: latest.name.clone(),
            run: self.label(latest),
            departure: latest.departure(),
            stop: place.stop().to_owned(),
            station: place.station_name.clone(),
            call,
            delta: Ticks(0),
            late: working(1).and_then(|it| {
                it.calls.iter().filter_map(|it| Some(it.actual[0]?.since(it.planned[0]))).max()
            }),
            effect: String::new(),
            cause: String::new(),
            culprit: [None; 2],
            onset: [Tick(i64::MIN), starts.min().unwrap_or(shown.id.start)],
        }
    }

    fn outline(&self, side: usize, index: usize) -> String {
        let working = &self.outcomes[side].workings[index];
        let [from, to] =
            [0, working.calls.len() - 1].map(|call| &self.place(side, working, call).station_name);
        let (time, calls) =
            (self.calendar.moment(working.departure()), counted(working.calls.len(), "call"));
        format!("{time} from {from} to {to}, {calls}")
    }

    pub(super) fn added(&self, new: usize) -> Change {
        Change {
            effect: format!("is added: {}", self.outline(1, new)),
            cause: "the run was added".to_owned(),
            ..self.change(Kind::Added, [None, Some(new)], (1, 0))
        }
    }

    pub(super) fn removed(&self, old: usize) -> Change {
        Change {
            effect: format!("is removed: {}", self.outline(0, old)),
            cause: "the run was removed".to_owned(),
            ..self.change(Kind::Removed, [Some(old), None], (0, 0))
        }
    }

    pub(super) fn difference(&self, indices: [usize; 2]) -> Option<Change> {
        let pair = [0, 1].map(|side| &self.outcomes[side].workings[indices[side]]);
        let workings = indices.map(Some);
        (self.rerouted(pair, workings))
            .or_else(|| self.replanned(pair, workings))
            .or_else(|| self.ran_otherwise(pair, workings))
            .or_else(|| self.came_home(pair, workings))
    }

    fn is_tolerated(&self, time: Ticks) -> bool {
        time.0.abs() <= self.tolerance.0
    }

    fn came_home(&self, [old, new]: Pair<'_>, workings: [Option<usize>; 2]) -> Option<Change> {
        let (delta, last) = (new.home?.since(old.home?), new.calls.len() - 1);
        (!self.is_tolerated(delta)).then(|| Change {
            effect: format!("gets to its depot {}", shift(delta)),
            cause: format!("on its last leg, from {}", self.place(1, new, last).station_name),
            delta,
            ..self.change(Kind::Retimed, workings, (1, last))
        })
    }

    fn rerouted(&self, pair: Pair<'_>, workings: [Option<usize>; 2]) -> Option<Change> {
        let places = |side: usize| {
            (0..pair[side].calls.len()).map(move |call| self.place(side, pair[side], call))
        };
        let is_same = |(old, new): (&Place, &Place)| old.is_same_stop(new);
        if pair[0].calls.len() == pair[1].calls.len() && places(0).zip(places(1)).all(is_same) {
            return None;
        }
        let only_in = |side: usize| -> Vec<usize> {
            let is_lone = |place: &Place| !places(1 - side).any(|other| other.is_same_stop(place));
            places(side)
                .zip(0..)
                .filter(|(place, _)| is_lone(place))
                .map(|(_, call)| call)
                .collect()
        };
        let (mut parts, mut shown) = (Vec::new(), None);
        for (side, words) in [(0, "no longer calls at"), (1, "now calls at")] {
            let calls = only_in(side);
            let name = |&call: &usize| self.place(side, pair[side], call).station_name.as_str();
            if let Some(&call) = calls.first() {
                parts.push(format!("{words} {}", listed(calls.iter().map(name))));
                shown = shown.or(Some((side, call)));
            }
        }
        if parts.is_empty() {
            let [old, new] = pair.map(|working| working.calls.len());
            parts.push(format!(
                "calls at its stops in another order, {new} times where it was {old}"
            ));
        }
        Some(Change {
            effect: parts.join(", and "),
            cause: "its stops changed".to_owned(),
            ..self.change(Kind::Replanned, workings, shown.unwrap_or((1, 0)))
        })
    }

    fn replanned(
        &self,
        pair @ [old, new]: Pair<'_>,
        workings: [Option<usize>; 2],
    ) -> Option<Change> {
        let moved = |event| new.planned(event).since(old.planned(event));
        // On a line, the first arrival is the end of the run before, and moves with that.
        let events = Event::of_calls(new.calls.len()).skip(usize::from(new.is_of_line));
        events.clone().find(|&event| !self.is_tolerated(moved(event)))?;
        let first = events.clone().find(|&event| moved(event) != Ticks(0))?;
        let station = |event: Event| &self.place(1, new, event.call).station_name;
        let at = |event: Event| {
            format!("{} {} {}", stem(event.side), station(event), shift(moved(event)))
        };
        let mut effect = if events.clone().all(|event| moved(event) == moved(first)) {
            let [was, is] = pair.map(|working| self.calendar.moment(working.departure()));
            format!(
                "is planned {}: it leaves {} at {is}, not {was}",
                shift(moved(first)),
                station(first)
            )
        } else {
            let larger = |most: Event, event| {
                if moved(event).0.abs() > moved(most).0.abs() { event } else { most }
            };
            match events.fold(first, larger) {
                most if most == first => format!("is planned to {}", at(first)),
                most => format!("is planned to {}, and to {}", at(first), at(most)),
            }
        };
        let is_telling = |(event, slip): &(Event, Ticks)| {
            slip.0.abs() >= 2 * SECOND.0 && (*event != Event::FIRST || !new.is_of_line)
        };
        if let Some((event, slip)) = worst(pair, true).filter(is_telling) {
            let (cause, _) = self.cause_of_slip(pair, event, true);
            let (verb, station, slip) = (verb(event.side), station(event), shift(slip));
            effect +=
                &format!("; against its plan it {verb} {station} {slip} than before, {cause}");
        }
        Some(Change {
            effect,
            cause: "its planned times changed".to_owned(),
            delta: moved(first),
            ..self.change(Kind::Replanned, workings, (1, first.call))
        })
    }

    fn ran_otherwise(
        &self,
        pair @ [old, new]: Pair<'_>,
        workings: [Option<usize>; 2],
    ) -> Option<Change> {
        let events = Event::of_calls(new.calls.len());
        let is_moved = |event: Event| {
            let [was, is] = [0, 1].map(|side| self.place(side, pair[side], event.call).platform);
            // A call that is not finished has only a planned platform.
            was != is && pair.iter().all(|working| working.calls[event.call].actual[1].is_some())
        };
        let end = self.outcomes[1].period[1];
        let is_retimed = |event: Event| match [old.actual(event), new.actual(event)] {
            [Some(was), Some(is)] => !self.is_tolerated(is.since(was)),
            // It may have slipped just past the end of the period.
            [Some(time), None] | [None, Some(time)] => {
                !self.is_tolerated(end.since(time)) || self.tolerance == Ticks(0)
            }
            [None, None] => false,
        };
        let differs = |&event: &Event| is_retimed(event) || is_moved(event);
        let first = events.clone().find(differs)?;
        let cut = events
            .clone()
            .find(|&it| old.actual(it).is_some() != new.actual(it).is_some() && is_retimed(it));
        let is_halted = new.live.is_some_and(|live| live.halt.is_some());
        let station = |event: Event| &self.place(1, new, event.call).station_name;
        let (kind, event, delta, effect, (cause, culprit)) =
            match (cut, worst(pair, false).filter(|_| events.clone().any(is_retimed))) {
                (Some(event), slip) if is_halted || slip.is_none() => {
                    let effect = match new.actual(event) {
                        Some(_) => format!("now {} {}", verb(event.side), station(event)),
                        None => format!("does not {} {}", stem(event.side), station(event)),
                    };
                    (Kind::Unfinished, event, Ticks(0), effect, self.cause_of_cut(pair, event))
                }
                (_, Some((event, slip))) => {
                    let late = new
                        .actual(event)
                        .map(|it| it.since(new.planned(event)))
                        .filter(|&it| it >= MINUTE);
                    let late = late.map(|it| format!(" ({} late)", span(it))).unwrap_or_default();
                    let effect =
                        format!("{} {} {}{late}", verb(event.side), station(event), shift(slip));
                    (Kind::Retimed, event, slip, effect, self.cause_of_slip(pair, event, false))
                }
                _ => {
                    let [was, is] =
                        [0, 1].map(|side| &self.place(side, pair[side], first.call).name);
                    let effect = match was == is {
                        true => format!("uses another track at {}", station(first)),
                        false => {
                            format!("uses platform {is} at {} in place of {was}", station(first))
                        }
                    };
                    (
                        Kind::Replatformed,
                        first,
                        Ticks(0),
                        effect,
                        ("at the same times".into(), [None; 2]),
                    )
                }
            };
        let same_until =
            events.take_while(|&event| event < first).filter_map(|it| new.actual(it)).last();
        let times = |event| pair.map(|it| it.actual(event).unwrap_or(self.outcomes[1].period[1]));
        let onset = [same_until.unwrap_or(Tick(i64::MIN)), times(event)[0].max(times(event)[1])];
        Some(Change {
            effect,
            cause,
            culprit,
            delta,
            onset,
            ..self.change(kind, workings, (1, event.call))
        })
    }
}
