//! Entering the runs, and leaving out those that would lock a single line.
//!
//! A run may wait for an opposing one wherever it has a track to itself. A route that has room for most of
//! its runs keeps them all. One that has not loses runs evenly through the day and in both directions,
//! until what is left can keep time.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use authoring::quoting::quoted;

use super::Planner;
use super::occupancy::{Occupancy, Owner, Passage};
use crate::{DWELL, FaultKind, Time};

/// The latest that a run may be at a call, and the latest on an overloaded route.
const LATEST: Time = 150;
const LATEST_IF_OVERLOADED: Time = 90;
/// The longest that it may wait in all.
const LONGEST_WAIT: Time = 900;
/// An overloaded route has at most this many more runs one way than the other.
const IMBALANCE: i32 = 3;
/// A route is overloaded if, in any hour, more than so many of its runs and one in so many have no room.
const KEPT_LATE: usize = 4;

/// Where a working has no room, and the one that it meets there unless that is on its way back.
type Meet = (Option<usize>, Passage);

impl Planner<'_> {
    /// The passages of each visit of a working, as planned.
    fn passages(&self, working: usize) -> Vec<Vec<Passage>> {
        let working = &self.workings[working];
        (0..working.visits.len())
            .map(|visit| Passage::of_visit(working, visit, &self.router))
            .collect()
    }

    fn enter(&mut self, working: usize, passages: Vec<Vec<Passage>>) {
        for (visit, passages) in passages.into_iter().enumerate() {
            self.occupancy.set(Owner::Visit(working, visit), passages);
        }
    }

    /// Enters every working, with no waits, in place of all that was entered.
    pub(crate) fn enter_as_planned(&mut self) {
        self.occupancy = Occupancy::new(self.router.links.numbers().len());
        (0..self.workings.len()).for_each(|working| self.enter(working, self.passages(working)));
    }

    /// The passages with the waits that keep them clear of opposing trains.
    fn with_waits(&self, working: usize, is_overloaded: bool) -> Result<Vec<Vec<Passage>>, Meet> {
        let (mut visits, vehicle) = (self.passages(working), self.workings[working].vehicle);
        let planned: Vec<Passage> = visits.concat();
        let mut least: Vec<Time> = Vec::new();
        for (visit, passages) in self.workings[working].visits.iter().zip(&visits) {
            let (allowed, fastest) = (
                visit.times[0] - passages[0].times[0],
                visit.leg.as_ref().map_or(0, |leg| leg.seconds(&self.router, vehicle)),
            );
            least.extend(passages.iter().map(|it| match it.times[1] - it.times[0] {
                time if it.is_standing => time.min(DWELL),
                time => time * fastest.min(allowed) / allowed.max(1),
            }));
        }
        let mut all: Vec<&mut Passage> = visits.iter_mut().flatten().collect();
        let (mut waited, mut place) = (0, 0);
        while let Some(&&mut own) = all.get(place) {
            let is_single = is_overloaded && self.router.is_used(own.span.way.reversed());
            let margin = vehicle.margin();
            let opposing =
                self.occupancy.around(own, margin).filter(|it| is_single || own.opposes(it.1));
            let Some((owner, _, delay)) = opposing.max_by_key(|it| it.2) else {
                place += 1;
                continue;
            };
            let shelter =
                all[..place].iter().rposition(|it| !self.router.is_used(it.span.way.reversed()));
            place = shelter.map_or(0, |shelter| shelter + 1);
            let (mut now, mut latest) = (all[place].times[0] + delay, 0);
            shelter.into_iter().for_each(|shelter| all[shelter].times[1] = now);
            for (passage, (planned, least)) in
                all.iter_mut().zip(planned.iter().zip(&least)).skip(place)
            {
                passage.times = [now, planned.times[1].max(now + least)];
                latest = latest.max(if planned.is_standing { now - planned.times[0] } else { 0 });
                now = passage.times[1];
            }
            waited += delay;
            if latest > if is_overloaded { LATEST_IF_OVERLOADED } else { LATEST }
                || waited > LONGEST_WAIT
            {
                return Err((Some(owner.working()), own));
            }
        }
        Ok(visits)
    }

    /// The workings in the order that they are tried: every sixteenth of each service, then every eighth,
    /// and so on.
    fn order(&self) -> Vec<usize> {
        let mut services: BTreeMap<_, Vec<usize>> = BTreeMap::new();
        for (index, working) in self.workings.iter().enumerate() {
            let trip = &self.timetable.trips[working.trip];
            services.entry((trip.route, trip.ends())).or_default().push(index);
        }
        let mut order = Vec::new();
        for mut runs in services.into_values() {
            runs.sort_by_key(|&it| self.workings[it].times());
            let rank = |(run, number): (usize, u32)| {
                (Reverse(number.trailing_zeros().min(4)), self.workings[run].times(), run)
            };
            order.extend(runs.into_iter().zip(0..).map(rank));
        }
        order.sort_unstable_by_key(|it| (!self.is_kept(it.2), *it));
        order.into_iter().map(|it| it.2).collect()
    }

    fn route(&self, working: usize) -> usize {
        self.timetable.trips[self.workings[working].trip].route
    }

    /// Enters the workings that fit, and gives the meet that each of the others fails at.
    fn try_all(&mut self, overloaded: &BTreeSet<usize>) -> BTreeMap<usize, Meet> {
        self.occupancy = Occupancy::new(self.router.links.numbers().len());
        let termini = self.termini();
        // For each route, how many more have left each terminus than have reached it, and the last to fail.
        let (mut balances, mut failures) = (BTreeMap::<_, i32>::new(), BTreeMap::new());
        let mut meets = BTreeMap::new();
        for working in self.order() {
            let route = self.route(working);
            let (is_overloaded, [from, to]) =
                (overloaded.contains(&route), termini[working].map(|it| (route, it)));
            let is_ahead = is_overloaded
                && balances.get(&from) >= Some(&IMBALANCE)
                && balances.get(&to) <= Some(&-IMBALANCE);
            match (
                self.with_waits(working, is_overloaded),
                failures.get(&route).filter(|_| is_ahead),
            ) {
                (found, _) if self.is_kept(working) => {
                    self.enter(working, found.unwrap_or_else(|_| self.passages(working)));
                    *balances.entry(from).or_default() += 1;
                    *balances.entry(to).or_default() -= 1;
                }
                (Ok(passages), None) => {
                    self.enter(working, passages);
                    *balances.entry(from).or_default() += 1;
                    *balances.entry(to).or_default() -= 1;
                }
                (Ok(_), Some(&(_, passage))) => _ = meets.insert(working, (None, passage)),
                (Err(meet), _) => {
                    failures.insert(route, meet);
                    meets.insert(working, meet);
                }
            }
        }
        meets
    }

    /// Enters the workings, but for those that an overloaded route has no room for.
    pub(crate) fn fit(&mut self) {
        let (unfit, mut counts) =
            (self.try_all(&BTreeSet::new()), BTreeMap::<_, [usize; 2]>::new());
        for (index, working) in self.workings.iter().enumerate() {
            counts.entry((self.route(index), working.times()[0] / 3600)).or_default()
                [usize::from(unfit.contains_key(&index))] += 1;
        }
        counts.retain(|_, &mut [fit, unfit]| unfit * KEPT_LATE > fit + unfit && unfit > KEPT_LATE);
        let overloaded: BTreeSet<usize> = counts.into_keys().map(|it| it.0).collect();
        let mut meets =
            if overloaded.is_empty() { BTreeMap::new() } else { self.try_all(&overloaded) };
        meets.retain(|&working, _| overloaded.contains(&self.route(working)));
        let trips: Vec<_> = self.workings.iter().map(|it| &self.timetable.trips[it.trip]).collect();
        for (&working, &(other, passage)) in &meets {
            let cause = other.map_or("its train would have no way back".to_owned(), |other| {
                format!("it would be in the way of trip {}", quoted(&trips[other].id))
            });
            self.dropped.push(trips[working].dropped((FaultKind::Unroutable, None), &self.timetable.routes, format!(
                "{cause} near {}, where trains have one track for both directions; if there are more, the map \
                 lacks them or a way onto them",
                self.router.point(passage.span)
            )));
        }
        let mut number = 0..;
        self.workings.retain(|_| number.next().is_some_and(|it| !meets.contains_key(&it)));
        self.enter_as_planned();
    }
}
