//! Chaining turns into duties, each of which ends the week in the depot where it began.

use std::collections::{BTreeMap, BTreeSet};

use sim_deterministic::units::WEEK;

use super::Yards;
use crate::Time;
use crate::feed::Timetable;
use crate::journey::Journey;
use authoring::stock::Class;

/// The time from one turn to the next: into the depot, out again, and a margin for lateness.
const TURNROUND: Time = 240;
/// Trains go home from a depot this far apart, so that they do not flood the line.
const HOMEWARD_HEADWAY: Time = 180;

#[derive(Clone, Copy)]
pub(crate) enum Task {
    Trip(usize),
    Depot(usize),
}

/// One train's week.
pub(crate) struct Duty {
    pub(crate) class: Class,
    pub(crate) home: usize,
    /// By rising start. They may run on into the second week, but span less than one.
    pub(crate) tasks: Vec<(Time, Task)>,
    /// The depot that the last task leaves it in, and when it is ready to leave again.
    yard: usize,
    ready: Time,
}

impl Duty {
    fn push(&mut self, start: Time, task: Task) {
        let after = self.tasks.last().map_or(0, |&(last, _)| last + 1);
        self.tasks.push((start.max(after), task));
    }

    /// When it must be home again for the next week.
    fn deadline(&self) -> Time {
        self.tasks[0].0 + Time::from(WEEK.0) - TURNROUND
    }

    /// Sends it empty to a depot. A train skips no slot, so each part follows on the one before.
    fn move_to(&mut self, yard: usize, start: impl FnOnce(Time) -> Time, yards: &mut Yards) {
        let empty_move = yards.empty_move(self.class, self.yard, yard).cloned();
        let empty_move = empty_move.expect("every depot that a train reaches has a way back");
        yards.provide_for(self.yard, &empty_move);
        let start = start(empty_move.seconds);
        empty_move.through.iter().for_each(|&yard| self.push(start, Task::Depot(yard)));
        self.yard = yard;
    }
}

/// The most turns of each class that are under way at once.
fn peaks(turns: &[Vec<usize>], journeys: &[Journey]) -> BTreeMap<Class, usize> {
    let mut events = Vec::new();
    for turn in turns {
        let (first, last) = (&journeys[turn[0]], &journeys[turn[turn.len() - 1]]);
        events.extend([
            (first.class, first.first().arrival, 1),
            (first.class, last.last().departure, -1),
        ]);
    }
    events.sort_unstable();
    let (mut peaks, mut under_way) = (BTreeMap::new(), 0_isize);
    for (class, _, change) in events {
        under_way += change;
        let peak: &mut usize = peaks.entry(class).or_default();
        *peak = under_way.unsigned_abs().max(*peak);
    }
    peaks
}

struct Chaining<'a> {
    yards: &'a mut Yards,
    duties: Vec<Duty>,
    /// The trains of each class in each depot, by when they are ready.
    stabled: BTreeMap<(Class, usize), BTreeSet<(Time, usize)>>,
}

impl Chaining<'_> {
    /// The train in one depot that has waited longest and can work `first` to `last`, and still
    /// be home in time. It comes with the length of its empty move.
    fn available(&mut self, yard: usize, first: &Journey, last: &Journey) -> Option<(Time, usize)> {
        let (class, from, to) = (first.class, self.yards.ends(first).0, self.yards.ends(last).1);
        let empty = self.yards.empty_move(class, yard, from)?.seconds;
        let ready =
            self.stabled.get(&(class, yard))?.range(..=(first.first().arrival - empty, usize::MAX));
        let mut trains = ready.map(|&(_, train)| (empty, train));
        trains.find(|&(_, train)| {
            let duty = &self.duties[train];
            let home = self.yards.empty_move(class, to, duty.home);
            home.is_some_and(|home| {
                last.last().departure + TURNROUND + home.seconds <= duty.deadline()
            })
        })
    }
}

/// The duties, and whether any of them runs empty between depots while service goes on.
///
/// Each turn goes to a train in the depot where it starts, or else to a new train. Once a class
/// has twice the trains that are ever under way, it fetches an idle one from elsewhere instead.
pub(super) fn chain(
    mut turns: Vec<Vec<usize>>,
    journeys: &[Journey],
    timetable: &Timetable,
    yards: &mut Yards,
) -> (Vec<Duty>, bool) {
    turns.sort_by_key(|turn| journeys[turn[0]].first().arrival);
    let mut may_buy = peaks(&turns, journeys);
    may_buy.values_mut().for_each(|count| *count *= 2);
    let mut chaining = Chaining { yards, duties: Vec::new(), stabled: BTreeMap::new() };
    let mut mixes = false;
    for turn in turns {
        let (first, last) = (&journeys[turn[0]], &journeys[turn[turn.len() - 1]]);
        let (class, home) = (first.class, chaining.yards.ends(first).0);
        let mut found = chaining.available(home, first, last);
        if found.is_none() && may_buy[&class] == 0 {
            found = (0..chaining.yards.leaders.len())
                .filter_map(|yard| chaining.available(yard, first, last))
                .min();
        }
        let Chaining { yards, duties, stabled } = &mut chaining;
        let train = found.map_or(duties.len(), |(_, train)| train);
        if found.is_none() {
            may_buy.entry(class).and_modify(|count| *count = count.saturating_sub(1));
            duties.push(Duty { class, home, tasks: Vec::new(), yard: home, ready: 0 });
        }
        let duty = &mut duties[train];
        stabled.entry((class, duty.yard)).or_default().remove(&(duty.ready, train));
        for journey in turn.iter().map(|&journey| &journeys[journey]) {
            let (from, to) = yards.ends(journey);
            mixes |= duty.yard != from;
            duty.move_to(from, |seconds| journey.first().arrival - seconds, yards);
            for &trip in &journey.trips {
                duty.push(timetable.trips[trip].calls[0].arrival.into(), Task::Trip(trip));
            }
            duty.push(0, Task::Depot(to));
            let running = journey.last().departure - journey.first().arrival;
            (duty.yard, duty.ready) = (to, journey.last().departure + TURNROUND + running / 100);
        }
        stabled.entry((class, duty.yard)).or_default().insert((duty.ready, train));
    }
    mixes |= send_home(&mut chaining.duties, chaining.yards);
    (chaining.duties, mixes)
}

/// Ends each duty at home: after the last run of all where the week has room, and else as soon
/// as the train is free. Returns whether any has to go while service goes on.
fn send_home(duties: &mut [Duty], yards: &mut Yards) -> bool {
    let quiet_from = duties.iter().map(|duty| duty.ready).max().unwrap_or(0);
    let quiet_until = duties.iter().map(Duty::deadline).min().unwrap_or(0);
    let mut next_release: BTreeMap<usize, Time> = BTreeMap::new();
    let mut mixes = false;
    for duty in duties.iter_mut().filter(|duty| duty.yard != duty.home) {
        let (release, ready, deadline) =
            (next_release.entry(duty.yard).or_insert(quiet_from), duty.ready, duty.deadline());
        let start = |seconds: Time| {
            if *release + seconds > quiet_until {
                mixes = true;
                return ready.min(deadline - seconds);
            }
            *release += HOMEWARD_HEADWAY;
            *release - HOMEWARD_HEADWAY
        };
        duty.move_to(duty.home, start, yards);
    }
    mixes
}
