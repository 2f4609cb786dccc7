//! Choosing another berth for a call, where its usual one is taken.

use std::rc::Rc;

use authoring::track::Span;

use super::occupancy::{Owner, Passage};
use super::{Planner, Purpose, id};
use crate::Time;
use crate::feed::Mode;
use crate::matching::{Leg, Limits, Vehicle};

/// Another berth may cost this much more than the usual one, in metres of track.
const DEARER: f64 = 3500.0;
/// The berth itself may cost this much more for each metre of the train, so a tram keeps to its stop.
const FARTHER: f64 = 1.5;
/// The most berths that are tried for a call.
const MOST: usize = 8;
/// The longest move from one run to the next at a terminus, in metres.
const TURN_BACK: f64 = 2500.0;
/// A train that stands for this long at a call is worth moving out of another's way.
const LONG_STAND: Time = 45;

/// A berth for a visit, with the legs to it and from it.
#[derive(Clone)]
pub(super) struct Choice {
    pub(super) stand: Span,
    legs: [Option<Rc<Leg>>; 2],
}

impl Planner<'_> {
    /// The cheapest leg between two stands, now that the directions of the tracks are settled.
    pub(super) fn leg(
        &mut self,
        ends: [Span; 2],
        vehicle: Vehicle,
        purpose: Purpose,
    ) -> Option<Rc<Leg>> {
        let router = &self.router;
        let search = || {
            let metres = match purpose {
                Purpose::Through | Purpose::Terminal => {
                    2.0 * router.point(ends[0]).metres_to(router.point(ends[1])) + 1000.0
                }
                Purpose::TurnBack => TURN_BACK,
                Purpose::Empty => f64::INFINITY,
            };
            let (reversal, shunts) = (Some(vehicle.reversal_cost()), purpose >= Purpose::TurnBack);
            let wrong_way = if purpose == Purpose::Through { 0.0 } else { vehicle.wrong_way() };
            let limits = Limits {
                vehicle,
                metres,
                wrong_way,
                reversal,
                shunts,
                shape: None,
                keeps_to: None,
            };
            Some(Rc::new(router.search(&[(ends[0], 0.0)], &ends[1..], limits).leg(0)?.1))
        };
        self.legs.entry((ends.map(id), vehicle, purpose)).or_insert_with(search).clone()
    }

    fn present(&self, working: usize, visit: usize) -> Choice {
        let visits = &self.workings[working].visits;
        Choice {
            stand: visits[visit].stand,
            legs: [visit, visit + 1].map(|it| visits.get(it)?.leg.clone()),
        }
    }

    /// The berth that a visit has, and then the others that it could have, the cheapest first.
    pub(super) fn choices(&mut self, working: usize, visit: usize) -> Vec<Choice> {
        let (own, present) = (&self.workings[working], self.present(working, visit));
        let (trip, vehicle) = (&self.timetable.trips[own.trip], own.vehicle);
        let Some(call) = own.visits[visit].call.filter(|_| !self.fixed.contains(&(working, visit)))
        else {
            return vec![present];
        };
        let [before, after] =
            [visit.wrapping_sub(1), visit + 1].map(|it| Some(own.visits.get(it)?.stand));
        let is_terminal = before.is_none() || after.is_none() || vehicle.mode == Mode::Rail;
        let purpose = if is_terminal { Purpose::Terminal } else { Purpose::Through };
        let (mut stands, mut others) =
            (self.berths.of_call(trip, call, vehicle.mode).to_vec(), Vec::new());
        let usual = stands.iter().find(|it| it.0 == present.stand).map_or(0.0, |it| it.1);
        stands.retain(|it| it.1 <= usual + FARTHER * vehicle.metres());
        for (stand, cost) in stands {
            // Only a train that reversed there anyway is to reverse.
            let mut leg = |ends: Option<[Span; 2]>, usual: &Option<Rc<Leg>>, from: Option<Span>| {
                let Some(ends) = ends else { return Some(None) };
                let reverses = usual
                    .as_ref()
                    .zip(from)
                    .is_some_and(|(leg, from)| leg.spans[0].way != from.way);
                self.leg(ends, vehicle, purpose)
                    .filter(|it| reverses || it.spans[0].way == ends[0].way)
                    .map(Some)
            };
            if let Some(to) = leg(before.map(|it| [it, stand]), &present.legs[0], before)
                && let Some(from) =
                    leg(after.map(|it| [stand, it]), &present.legs[1], Some(present.stand))
            {
                others.push((
                    cost + to.iter().chain(&from).map(|leg| leg.cost).sum::<f64>(),
                    Choice { stand, legs: [to, from] },
                ));
            }
        }
        others.sort_by(|a, b| a.0.total_cmp(&b.0));
        let dearest = others.first().map_or(0.0, |it| it.0 + DEARER);
        let others = others.into_iter().filter(|it| it.0 <= dearest && it.1.stand != present.stand);
        [present.clone()].into_iter().chain(others.map(|it| it.1)).take(MOST).collect()
    }

    /// Gives a visit a berth, and returns the one that it had.
    pub(super) fn take(&mut self, working: usize, visit: usize, choice: &Choice) -> Choice {
        let (old, visits) = (self.present(working, visit), &mut self.workings[working].visits);
        if old.stand != choice.stand {
            visits[visit].stand = choice.stand;
            for (visit, leg) in (visit..visits.len()).zip(&choice.legs) {
                self.workings[working].visits[visit].leg.clone_from(leg);
                let passages = Passage::of_visit(&self.workings[working], visit, &self.router);
                self.occupancy.set(Owner::Visit(working, visit), passages);
            }
        }
        old
    }

    /// Who a visit clashes with at its berth, or meets head on between there and its neighbours.
    pub(super) fn clashes_at(&self, working: usize, visit: usize, partner: usize) -> Vec<Owner> {
        let (own, ignored) = (&self.workings[working], [working, partner]);
        let (margin, stand) = (own.vehicle.margin(), &own.visits[visit]);
        let mut owners =
            self.occupancy.clashes(&[Passage::standing(stand.stand, stand.times)], margin, ignored);
        for &passage in [visit, visit + 1]
            .into_iter()
            .flat_map(|it| self.occupancy.of(Owner::Visit(working, it)))
        {
            // Trains that lay over are in the way too, unlike those that only call.
            let is_in_way = |it: &(Owner, &Passage, Time)| {
                !ignored.contains(&it.0.working())
                    && (passage.opposes(it.1)
                        || it.1.is_standing && !matches!(it.0, Owner::Visit(..)))
            };
            owners.extend(self.occupancy.around(passage, margin).filter(is_in_way).map(|it| it.0));
        }
        owners.sort_unstable();
        owners.dedup();
        owners
    }

    /// Moves a visit to a berth where it clashes with nobody, if there is one. Returns the one it had.
    pub(super) fn move_clear(&mut self, working: usize, visit: usize) -> Option<Choice> {
        self.choices(working, visit)[1..].iter().find_map(|choice| {
            let old = self.take(working, visit, choice);
            if self.clashes_at(working, visit, working).is_empty() {
                return Some(old);
            }
            self.take(working, visit, &old);
            None
        })
    }

    /// Moves trains that stand for long where another is to call or to pass, and then those others.
    pub(super) fn part_at_platforms(&mut self) {
        for working in 0..self.workings.len() {
            for visit in 0..self.workings[working].visits.len() {
                let own = &self.workings[working].visits[visit];
                let (stand, times) = (own.stand, own.times);
                let is_kept = |it: (Owner, &Passage, Time)| {
                    let stands = [times, it.1.times].map(|[from, to]| to - from);
                    it.0.working() != working
                        && (stands[0] >= LONG_STAND || it.1.is_standing && stands[1] >= LONG_STAND)
                };
                if self.occupancy.around(Passage::standing(stand, times), 0).any(is_kept) {
                    self.move_clear(working, visit);
                }
            }
        }
    }
}
