//! Why a run kept other times.

use sim_deterministic::Standstill;
use sim_deterministic::design::Signal;
use sim_deterministic::units::Ticks;

use super::Comparison;
use super::difference::{Pair, slip};
use crate::describe::span;
use crate::outcome::{Event, Hold, Side, Spot, Working};

/// Words for a cause, and the run that they name, by its index before and after.
type Cause = (String, [Option<usize>; 2]);

impl Comparison<'_> {
    fn station(&self, working: &Working, call: usize) -> &str {
        &self.place(1, working, call).station_name
    }

    fn held(&self, hold: &Hold, working: &Working) -> Cause {
        let station = self.station(working, hold.before.call);
        let name = |signal| self.design.get::<Signal>(signal).map_or("", |it| &it.name);
        let spot = match (hold.spot, hold.before.side) {
            (Some(Spot::Depot), _) => "in the depot".to_owned(),
            (Some(Spot::Signal(signal)), _) if !name(signal).is_empty() => {
                format!("at signal {}", name(signal))
            }
            (Some(Spot::Signal(_)), Side::Arrival) => format!("at a signal before {station}"),
            (Some(Spot::Signal(_)), Side::Departure) => format!("at the signal out of {station}"),
            (None, Side::Arrival) => format!("before {station}"),
            (None, Side::Departure) => format!("at {station}"),
        };
        let (other, culprit) = self.other(1, hold.by);
        (format!("held {spot} by {other}"), culprit)
    }

    /// A hold before an event that is longer than it was, or one that is shorter.
    fn hold_cause(&self, [old, new]: Pair<'_>, event: Event, is_later: bool) -> Option<Cause> {
        let (was, is) = (old.hold(event), new.hold(event));
        let length = |hold: Option<&Hold>| hold.map_or(Ticks(0), |hold| hold.length);
        if is_later {
            return is.filter(|is| is.length > length(was)).map(|is| self.held(is, new));
        }
        let (other, culprit) = self.other(0, was.filter(|was| was.length > length(is))?.by);
        let how = if is.is_some() { "held less" } else { "no longer held" };
        let spot = if event.side == Side::Arrival { "before" } else { "at" };
        Some((format!("{how} {spot} {} by {other}", self.station(new, event.call)), culprit))
    }

    /// A late start that the train's run before explains, or one that it no longer does.
    fn turn_cause(&self, [old, new]: Pair<'_>, is_later: bool) -> Option<Cause> {
        let (side, after) = match (is_later, old.after) {
            (false, Some(after)) => (0, after),
            _ => (1, new.after?),
        };
        let (other, culprit) = self.other(side, Some(after));
        let when = if is_later { "later" } else { "sooner" };
        Some((format!("its train comes {when} from {other}"), culprit))
    }

    /// The cause of the largest step towards the slip at `worst`.
    pub(super) fn cause_of_slip(
        &self,
        pair @ [_, new]: Pair<'_>,
        worst: Event,
        is_replanned: bool,
    ) -> Cause {
        let slip = |event| slip(pair, event, is_replanned).unwrap_or_default().0;
        let (sign, mut so_far) = (slip(worst).signum(), 0);
        let steps =
            Event::of_calls(worst.call + 1).take_while(|&event| event <= worst).map(|event| {
                (sign * (slip(event) - std::mem::replace(&mut so_far, slip(event))), event)
            });
        let (step, event) = steps
            .max_by_key(|&(step, event)| (step, std::cmp::Reverse(event)))
            .unwrap_or((0, worst));
        let (is_later, here) = (sign > 0, self.station(new, event.call));
        let turn = || (event == Event::FIRST).then(|| self.turn_cause(pair, is_later)).flatten();
        // A check changes the pace that the driver picks, which can move an arrival either way.
        let pace = || (step < 100).then(|| self.hold_cause(pair, event, !is_later)).flatten();
        // A train that is checked just as long may still be checked at a worse place.
        let same = || new.hold(event).filter(|_| is_later).map(|hold| self.held(hold, new));
        let found =
            self.hold_cause(pair, event, is_later).or_else(pace).or_else(same).or_else(turn);
        found.unwrap_or_else(|| {
            let more = format!("{} {}", span(Ticks(step)), if is_later { "more" } else { "less" });
            let words = match (event.side, event.call.checked_sub(1)) {
                (Side::Arrival, None) => format!("its train needs {more} to get there"),
                (Side::Arrival, Some(before)) => {
                    format!("running from {} to {here} takes {more}", self.station(new, before))
                }
                (Side::Departure, _) if self.design.company().delays.is_some() => {
                    format!("it stands {more} at {here}, under random delays")
                }
                (Side::Departure, _) => format!("it stands {more} at {here}"),
            };
            (words, [None; 2])
        })
    }

    /// Why an event happens in only one of the outcomes.
    pub(super) fn cause_of_cut(&self, pair @ [_, new]: Pair<'_>, event: Event) -> Cause {
        let is_lost = new.actual(event).is_none();
        if let Some((halt, train)) =
            new.live.and_then(|live| Some((live.halt?, live.train))).filter(|_| is_lost)
        {
            if halt.why.waits_for().is_none() {
                let until = match halt.why {
                    Standstill::OnHold(until) => format!(" until {}", self.calendar.moment(until)),
                    _ => String::new(),
                };
                return (format!("{}{until}", halt.why.in_brief()), [None; 2]);
            }
            let (other, culprit) = self.other(1, halt.by);
            let is_locked = self.outcomes[1].deadlocks.iter().any(|ring| ring.contains(&train));
            let how = if is_locked { "deadlocked with" } else { "still held by" };
            return (format!("{how} {other}"), culprit);
        }
        if is_lost && new.live.is_some_and(|live| live.is_cut_short) {
            return ("its train left it out, to get back to its timetable".to_owned(), [None; 2]);
        }
        let turn = (event == Event::FIRST).then(|| {
            let (words, culprit) = self.turn_cause(pair, is_lost)?;
            let stuck = || format!("its train is still on {}", self.other(1, new.after).0);
            Some((if is_lost { stuck() } else { words }, culprit))
        });
        (turn.flatten().or_else(|| self.hold_cause(pair, event, is_lost))).unwrap_or_else(|| {
            let words = if is_lost { "the period ends first" } else { "it was not made before" };
            (words.to_owned(), [None; 2])
        })
    }
}
