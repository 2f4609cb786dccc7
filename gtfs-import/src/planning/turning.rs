//! Turning a train from one run to the next at a terminus: at its platform, in a siding or round a loop.

use std::rc::Rc;

use authoring::track::Span;

use super::occupancy::{Owner, Passage};
use super::platforms::Choice;
use super::{Planner, Purpose, Task};
use crate::Time;
use crate::matching::{Leg, Vehicle};

/// A train that turns back has this long in hand besides.
const RECOVERY: Time = 45;
/// How late another may be, and still come before it.
const OVERDUE: Time = 120;
/// The most ways of dividing a layover that are tried.
const DIVISIONS: Time = 8;

/// A train's moves and stands between two times.
#[derive(Default)]
pub(super) struct Movement {
    pub(super) passages: Vec<Passage>,
    /// Each with the time at which it is to be done.
    pub(super) tasks: Vec<(Time, Task)>,
}

impl Planner<'_> {
    /// An empty train sets off a tenth of its running time and 5 s early, and this is that time.
    fn part_time(&self, part: &[Span], vehicle: Vehicle) -> Time {
        self.router.seconds(part, vehicle.metres().min(part[0].metres()), vehicle) * 11 / 10 + 5
    }

    /// The least time that a leg takes, with its reversals.
    pub(super) fn least_time(&self, from: Span, leg: &Leg, vehicle: Vehicle) -> Time {
        let reversals = leg.parts().count() as Time - Time::from(leg.spans[0].way == from.way);
        let moving =
            leg.parts().filter(|_| leg.metres > 0.0).map(|part| self.part_time(part, vehicle));
        moving.sum::<Time>() + reversals * vehicle.reversal()
    }

    /// A leg that is begun at a time. The train lingers for some more where it first reverses on the way.
    pub(super) fn movement(
        &self,
        (from, leg): (Span, &Leg),
        [mut now, mut linger]: [Time; 2],
        vehicle: Vehicle,
    ) -> Movement {
        let (mut movement, mut at) = (Movement::default(), from);
        for (number, part) in leg.parts().enumerate().filter(|_| leg.metres > 0.0) {
            if part[0].way != at.way {
                let stands =
                    vehicle.reversal() + if number > 0 { std::mem::take(&mut linger) } else { 0 };
                movement.passages.push(Passage::standing(at, [now, now + stands]));
                now += stands;
            }
            let arrival = now + self.part_time(part, vehicle);
            movement.passages.extend(Passage::running(part, [now, arrival], vehicle, &self.router));
            movement.tasks.push((arrival, Task::Empty(Rc::from(part))));
            (now, at) = (arrival, part[part.len() - 1]);
        }
        movement
    }

    /// The leg between two runs with the berths that those have now, the times between which it is to be made,
    /// and the least that it takes.
    fn turn_back(&mut self, [before, after]: [usize; 2]) -> Option<(Rc<Leg>, [Time; 2], Time)> {
        let (last, first) =
            (self.workings[before].end(1).clone(), self.workings[after].end(0).clone());
        let vehicle = self.workings[after].vehicle;
        let leg = self.leg([last.stand, first.stand], vehicle, Purpose::TurnBack)?;
        // A train that stays where it is changes ends while its doors are open.
        let times = if leg.metres > 0.0 {
            [last.times[1], first.times[0]]
        } else {
            [last.times[0], first.times[1]]
        };
        let least = self.least_time(last.stand, &leg, vehicle);
        Some((leg, times, least))
    }

    /// Whether there is time to turn from one run to the next, with none in hand.
    pub(super) fn has_time(&mut self, pair: [usize; 2]) -> bool {
        self.turn_back(pair).is_some_and(|(_, [free, due], least)| free + least <= due)
    }

    /// The ways of spending the time between two runs, with the berths that those have now.
    fn layovers(&mut self, pair @ [before, after]: [usize; 2], is_forced: bool) -> Vec<Movement> {
        let Some((leg, [free, due], least)) = self.turn_back(pair) else { return Vec::new() };
        let (last, first) = (self.workings[before].end(1), self.workings[after].end(0));
        let vehicle = self.workings[after].vehicle;
        let spare = match due - free - least {
            ..RECOVERY if !is_forced => return Vec::new(),
            spare => spare.max(0),
        };
        let layover = |[wait, linger]: [Time; 2]| {
            let mut movement = self.movement((last.stand, &leg), [free + wait, linger], vehicle);
            movement.passages.push(Passage::standing(last.stand, [free, free + wait]));
            movement.passages.push(Passage::standing(
                first.stand,
                [(free + wait + linger + least).min(due), due],
            ));
            movement
        };
        let in_siding = (leg.parts().count() > 1).then_some([0, spare]);
        let steps = if leg.metres > 0.0 { (spare / 20).clamp(1, DIVISIONS) } else { 0 };
        let divided = (0..steps).map(|step| [spare * step / steps, 0]).chain([[spare, 0]]);
        in_siding.into_iter().chain(divided).map(layover).collect()
    }

    /// Enters a layover, if those that it clashes with can all have other berths.
    fn make_room(&mut self, [before, after]: [usize; 2], layover: &Movement) -> bool {
        let margin = self.workings[after].vehicle.margin();
        // A train that is due just before a long stand may be late, and would then wait for all of it.
        // Those of one service keep their order, unless they come out of sidings.
        let early = |it: &Passage| Passage { times: [it.times[0] - OVERDUE, it.times[0]], ..*it };
        let is_long = |it: &&Passage| it.is_standing && it.times[1] - it.times[0] > OVERDUE;
        let earlier: Vec<Passage> = layover.passages.iter().filter(is_long).map(early).collect();
        let clashes = |this: &Self| {
            let mut owners = this.occupancy.clashes(&earlier, margin, [before, after]);
            let may_swap = |it: &Owner| {
                let ends = [it.working(), before, after]
                    .map(|it| this.timetable.trips[this.workings[it].trip].ends());
                !ends[1..].contains(&ends[0])
                    || matches!(it, Owner::Visit(other, 0) if !this.fixed.contains(&(*other, 0)))
            };
            owners.retain(may_swap);
            [this.occupancy.clashes(&layover.passages, margin, [before, after]), owners].concat()
        };
        self.occupancy.set(Owner::Before(after), layover.passages.clone());
        let mut moved: Vec<(usize, usize, Choice)> = Vec::new();
        while let Some(&owner) = clashes(self).first() {
            let Owner::Visit(other, visit) = owner else { break };
            // A train's first leg lies on its first berth, but belongs to its second visit.
            let mut visits = [visit, visit.saturating_sub(1)].into_iter();
            let is_new = !moved.iter().any(|it| it.0 == other);
            let Some((visit, old)) =
                visits.find_map(|it| Some((it, is_new.then(|| self.move_clear(other, it))??)))
            else {
                break;
            };
            moved.push((other, visit, old));
        }
        let is_clear = clashes(self).is_empty();
        if !is_clear {
            self.occupancy.set(Owner::Before(after), Vec::new());
            moved
                .into_iter()
                .rev()
                .for_each(|(other, visit, old)| _ = self.take(other, visit, &old));
        }
        is_clear
    }

    /// The empty moves from one working to the next, if there is a way that keeps no other train, or any
    /// way at all when it `is_forced`. It may give them other berths, which they then keep.
    pub(super) fn turn(
        &mut self,
        pair @ [before, after]: [usize; 2],
        is_forced: bool,
    ) -> Option<Vec<(Time, Task)>> {
        let ends = [(before, self.workings[before].visits.len() - 1), (after, 0)];
        let [arrivals, departures] = ends.map(|(working, visit)| self.choices(working, visit));
        let vehicle = self.workings[after].vehicle;
        let mut pairs = Vec::new();
        for (arrival, departure) in arrivals
            .iter()
            .zip(0..)
            .flat_map(|it| departures.iter().zip(0..).map(move |to| (it, to)))
        {
            let leg = self.leg([arrival.0.stand, departure.0.stand], vehicle, Purpose::TurnBack);
            let order = |leg: Rc<Leg>| {
                (leg.cost as i64 + 100 * (arrival.1 + departure.1), [arrival.0, departure.0])
            };
            pairs.extend(leg.map(order));
        }
        pairs.sort_by_key(|it| it.0);
        let met = |this: &Self| {
            [this.clashes_at(before, ends[0].1, after), this.clashes_at(after, 0, before)]
                .concat()
                .len()
        };
        let usual = met(self);
        for (_, choices) in pairs {
            let old = [0, 1].map(|end| self.take(ends[end].0, ends[end].1, choices[end]));
            // Any train that is met at the berths themselves is then given the chance to move.
            let layovers = if is_forced || met(self) <= usual + 2 {
                self.layovers(pair, is_forced)
            } else {
                Vec::new()
            };
            for layover in layovers {
                if is_forced {
                    self.occupancy.set(Owner::Before(after), layover.passages.clone());
                } else if !self.make_room(pair, &layover) {
                    continue;
                } else if met(self) > usual {
                    self.occupancy.set(Owner::Before(after), Vec::new());
                    break;
                }
                self.fixed.extend(ends);
                return Some(layover.tasks);
            }
            [1, 0].into_iter().for_each(|end| _ = self.take(ends[end].0, ends[end].1, &old[end]));
        }
        None
    }
}
