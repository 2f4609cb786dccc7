//! Setting a standing train off, and pacing it.

use super::Working;
use super::dispatch::{Dispatch, Next, Referral};
use super::navigation::{Navigator, Plan};
use crate::design::{DirectedTrack, PassingTime};
use crate::motion::driver::{self, Stretches};
use crate::signalling::Edge;
use crate::units::{BEAT, Length, Ticks};

impl Dispatch<'_> {
    /// The edge of a way that the train holds or is delivered on.
    pub(super) fn edge(&self, way: DirectedTrack) -> Edge {
        Edge { piece: self.design.slot(way.piece), backward: way.backward }
    }

    pub(super) fn navigator(&mut self) -> Navigator<'_> {
        let rear = self.progress.position - self.dynamics.length;
        Navigator {
            timetable: self.timetable,
            graph: self.graph,
            paths: self.paths,
            train: &self.design.trains[self.train],
            dynamics: self.dynamics,
            origins: self.duty.origins(&self.routes[self.train], rear, self.graph),
            taken: self.duty.taken,
            now: self.now,
        }
    }

    /// What a train must wait for before it can follow a plan, if anything.
    pub(super) fn hindrance(&mut self, plan: &Plan) -> Option<Next> {
        let turned = plan.reverses.then(|| (self.duty.stopped + self.dynamics.reversal).tick());
        let ready = turned.unwrap_or_default().max(self.held_until);
        if self.now < ready {
            return Some(Next::Wait(ready));
        }
        let route = &self.routes[self.train];
        let (has_leader, has_split) = (route.detail().leader.is_some(), route.detail().has_split);
        let is_hemmed_in = match plan.reverses {
            true => has_leader || route.is_followed(self.train, self.holders),
            // It waits a beat, in which it may be put in front of the units that it was split from.
            false => has_leader && has_split && self.now != self.duty.not_before.tick(),
        };
        is_hemmed_in.then(|| {
            self.referral = Some(Referral::Leaves { reverses: plan.reverses });
            self.duty.not_before = (self.now + BEAT).second();
            Next::Wait(self.now + BEAT)
        })
    }

    pub(super) fn set_off(&mut self, plan: &Plan) -> Next {
        if let Some(wait) = self.hindrance(plan) {
            return wait;
        }
        self.duty.has_choice = plan.has_choice;
        let (route, length) = (&mut self.routes[self.train], self.dynamics.length);
        if plan.reverses {
            route.reverse(length, self.progress, self.graph);
            let cleared = route.cleared(self.progress, length, self.graph);
            route.release(cleared, self.now.second(), (self.train, self.holders), self.graph);
        }
        route.set_path(&plan.path, self.progress, (self.design, self.graph));
        self.duty.pace = self.dynamics.top_speed;
        // Reversing alone may have brought the train to its goal, and then nothing else wakes it.
        if route.is_complete() && driver::is_at(self.progress, route.authority()) {
            return Next::Wait(self.now);
        }
        Next::Rest
    }

    /// About how long a plan takes at the least.
    pub(super) fn running_time(&mut self, plan: &Plan) -> Ticks {
        plan.shunting.unwrap_or_else(|| {
            let track = self.profile(plan.path.iter().copied(), plan.path.last().copied());
            self.paces.least_time(self.progress, self.dynamics, &track)
        })
    }

    /// The edges that the train holds, and then `path`.
    fn edges(&self, path: impl Iterator<Item = Edge>) -> impl Iterator<Item = Edge> {
        self.routes[self.train].held().iter().map(|step| step.edge()).chain(path)
    }

    /// The track that the train holds, and then `path` as far as the stopping mark of its `last` edge.
    fn profile(&self, path: impl Iterator<Item = Edge>, last: Option<Edge>) -> Stretches {
        let mut track = self.graph.stretches(self.edges(path), self.routes[self.train].start);
        let short = last.and_then(|last| self.graph.mark(last, self.dynamics.length));
        let mark = short.zip(track.last()).map(|(short, last)| last.end - short);
        if let Some(mark) = mark.or(self.routes[self.train].detail().mark) {
            track.iter_mut().for_each(|it| it.end = it.end.min(mark.max(self.progress.position)));
        }
        track
    }

    /// The first of some passing times that is still ahead, and where it is.
    fn next_passing(&self, times: &[PassingTime]) -> Option<(PassingTime, Length)> {
        let route = &self.routes[self.train];
        let (mut end, path) = (route.start, route.path((self.design, self.graph)));
        self.edges(path).take_while(|_| !times.is_empty()).find_map(|edge| {
            end += self.graph.length(edge.piece).length();
            let piece = edge.way(self.design).piece;
            let passing =
                times.iter().find(|it| it.piece == piece && end > self.progress.position)?;
            Some((*passing, end))
        })
    }

    pub(super) fn set_pace(&mut self, working: Working, onward: usize) {
        let Some(call) = self.call(working, onward) else { return };
        let route = &self.routes[self.train];
        let last = route.ahead().last().filter(|_| self.graph.has_marks());
        let last = last.and_then(|last| Edge::of(last.way, self.design));
        let track = self.profile(route.path((self.design, self.graph)), last);
        let is_on_the_way =
            |&(_, place): &(_, Length)| track.last().is_some_and(|last| place < last.end);
        let passing = self.next_passing(call.passing.0).filter(is_on_the_way);
        let due = passing
            .map_or(working.due(call), |(it, _)| working.start + call.passing.1 + it.time.ticks());
        let place = passing.map(|(_, place)| place);
        if self.routes[self.train].detail().timing_point != place {
            self.routes[self.train].detail_mut().timing_point = place;
        }
        self.duty.pace =
            self.paces.pace_for((due.since(self.now), place), self.progress, self.dynamics, &track);
    }
}
