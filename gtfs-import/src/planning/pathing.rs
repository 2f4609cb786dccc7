//! Entering the runs, and leaving out those that would lock a single line.
//!
//! A run may wait for an opposing one wherever it has a track to itself. A route that cannot be
//! carried loses runs evenly through the day, so that what is left is still a service.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use authoring::quoting::quoted;

use super::Planner;
use super::occupancy::{Occupancy, Owner, Passage};
use crate::{DWELL, Time};

/// The latest that a run may be at a call, and the longest that it may wait in all.
const LATEST: Time = 150;
const LONGEST_WAIT: Time = 900;
/// A late train takes this many times as long as at line speed, and this long more to start and stop.
const HURRYING: (f64, Time) = (1.2, 15);
/// A route that has room for all but one in so many of its runs keeps them all, late if need be.
const KEPT_LATE: usize = 4;

/// The run that is met, and where.
type Meet = (usize, Passage);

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
    fn with_waits(&self, working: usize) -> Result<Vec<Vec<Passage>>, Meet> {
        let (mut visits, vehicle) = (self.passages(working), self.workings[working].vehicle);
        let planned: Vec<Passage> = visits.concat();
        let least = |it: &Passage| {
            let running =
                || (HURRYING.0 * self.router.at_line_speed(it.span, vehicle)) as Time + HURRYING.1;
            (it.times[1] - it.times[0]).min(if it.is_standing { DWELL } else { running() })
        };
        let mut all: Vec<&mut Passage> = visits.iter_mut().flatten().collect();
        let (mut waited, mut place) = (0, 0);
        while let Some(&&mut own) = all.get(place) {
            let opposing =
                self.occupancy.around(own, vehicle.margin() / 2).filter(|it| own.opposes(it.1));
            let Some((owner, _, delay)) = opposing.max_by_key(|it| it.2) else {
                place += 1;
                continue;
            };
            let shelter =
                all[..place].iter().rposition(|it| !self.router.is_used(it.span.way.reversed()));
            place = shelter.map_or(0, |shelter| shelter + 1);
            let (mut now, mut latest) = (all[place].times[0] + delay, 0);
            shelter.into_iter().for_each(|shelter| all[shelter].times[1] = now);
            for (passage, planned) in all[place..].iter_mut().zip(&planned[place..]) {
                passage.times = [now, planned.times[1].max(now + least(planned))];
                latest = latest.max(if planned.is_standing { now - planned.times[0] } else { 0 });
                now = passage.times[1];
            }
            waited += delay;
            if latest > LATEST || waited > LONGEST_WAIT {
                return Err((owner.working(), own));
            }
        }
        Ok(visits)
    }

    /// Enters the workings that fit, and drops the rest.
    pub(crate) fn fit(&mut self) {
        let mut services: BTreeMap<_, Vec<usize>> = BTreeMap::new();
        for (index, working) in self.workings.iter().enumerate() {
            let trip = &self.timetable.trips[working.trip];
            services.entry((trip.route, trip.ends())).or_default().push(index);
        }
        // Every sixteenth run of each service goes first, then every eighth, and so on.
        let mut order = Vec::new();
        for mut runs in services.into_values() {
            runs.sort_by_key(|&it| self.workings[it].times());
            let rank = |(run, number): (usize, u32)| {
                (Reverse(number.trailing_zeros().min(4)), self.workings[run].times(), run)
            };
            order.extend(runs.into_iter().zip(0..).map(rank));
        }
        order.sort_unstable();
        let mut meets: BTreeMap<usize, Meet> = BTreeMap::new();
        let mut by_route: BTreeMap<usize, [usize; 2]> = BTreeMap::new();
        for (.., working) in order {
            let counts = by_route
                .entry(self.timetable.trips[self.workings[working].trip].route)
                .or_default();
            match self.with_waits(working) {
                Ok(passages) => self.enter(working, passages),
                Err(meet) => counts[1] += usize::from(meets.insert(working, meet).is_none()),
            }
            counts[0] += 1;
        }
        let trips: Vec<_> = self.workings.iter().map(|it| &self.timetable.trips[it.trip]).collect();
        meets.retain(|&working, _| {
            let [all, unfit] = by_route[&trips[working].route];
            unfit * KEPT_LATE > all && unfit > KEPT_LATE
        });
        for (&working, &(other, passage)) in &meets {
            self.dropped.push(trips[working].dropped(format!(
                "it would meet trip {} head on near {}, where both have the same track; if there are \
                 more tracks there, the map lacks them or a way onto them",
                quoted(&trips[other].id),
                self.router.point(passage.span)
            )));
        }
        let mut number = 0..;
        self.workings.retain(|_| number.next().is_some_and(|it| !meets.contains_key(&it)));
        self.enter_as_planned();
    }
}
