//! Choosing a standing train's path, setting it off, and pacing it.

use super::dispatch::{Dispatch, Next};
use super::{Duty, Place, Working};
use crate::design::{DirectedTrack, Piece};
use crate::key::Key;
use crate::motion::driver::{self, Stretches};
use crate::signalling::{Edge, Goal, Graph, Origin, Path, Route};
use crate::units::Length;

/// A way of getting somewhere.
pub(super) struct Plan {
    pub(super) reverses: bool,
    has_choice: bool,
    pub(super) path: Path,
}

impl Duty {
    /// Where a standing train's path can begin: by going on, and by reversing.
    pub(crate) fn origins(
        &self,
        route: &Route,
        rear: Length,
        graph: &Graph,
    ) -> [Option<Origin>; 2] {
        let held = route.held();
        let onward = match self.place {
            Place::Stored(depot) => Some(Origin::Depot(depot)),
            Place::Undelivered | Place::OnTrack => held.last().map(|last| Origin::After(last.way)),
        };
        let may_reverse =
            |_: &_| graph.may_reverse(held.iter().map(|step| step.edge()), rear - route.start);
        [onward, held.first().filter(may_reverse).map(|first| Origin::After(first.way.reversed()))]
    }
}

impl Dispatch<'_> {
    /// The edge of a way that the train holds or is delivered on.
    pub(super) fn edge(&self, way: DirectedTrack) -> Edge {
        Edge { piece: self.design.slot(way.piece), backward: way.backward }
    }

    /// The way to the first of `goals` that has one: the shorter of going on and reversing, and
    /// going on wins a tie.
    pub(super) fn plan(
        &mut self,
        via: &[Key<Piece>],
        mut goals: impl Iterator<Item = Goal> + Clone,
    ) -> Option<Plan> {
        let rear = self.progress.position - self.dynamics.length;
        let [onward, back] = self.duty.origins(&self.routes[self.train], rear, self.graph);
        let (track, has_choice) = ((self.design, self.graph), goals.clone().count() > 1);
        goals.find_map(|goal| {
            let found =
                [(false, onward), (true, back)].into_iter().filter_map(|(reverses, origin)| {
                    let (path, length) = self
                        .paths
                        .find(track, origin?, via.iter().copied().map(Goal::Piece).chain([goal]))
                        .ok()?;
                    Some((length, Plan { reverses, has_choice, path }))
                });
            Some(found.min_by_key(|(length, _)| *length)?.1)
        })
    }

    pub(super) fn set_off(&mut self, plan: &Plan) -> Next {
        if self.now < self.held_until {
            return Next::Wait(self.held_until);
        }
        self.duty.has_choice = plan.has_choice;
        if plan.reverses {
            self.routes[self.train].reverse(
                self.dynamics.length,
                self.progress,
                (self.graph, self.holders),
            );
        }
        self.routes[self.train].set_path(&plan.path, self.progress);
        self.duty.pace = self.dynamics.top_speed;
        // Reversing alone may have brought the train to its goal, and then nothing else wakes it.
        let authority = self.routes[self.train].authority();
        if plan.path.is_empty() && driver::is_at(self.progress, authority) {
            return Next::Wait(self.now);
        }
        Next::Rest
    }

    /// The track that the train holds, and then `path`.
    pub(super) fn profile(&self, path: impl Iterator<Item = DirectedTrack>) -> Stretches {
        let held = self.routes[self.train].held().iter().map(|step| step.edge());
        let edges = held.chain(path.map_while(|way| Edge::of(way, self.design)));
        self.graph.stretches(edges, self.routes[self.train].start)
    }

    pub(super) fn set_pace(&mut self, working: Working, onward: usize) {
        let Some(call) = self.call(working, onward) else { return };
        let track = self.profile(self.routes[self.train].ahead().iter().map(|step| step.way));
        self.duty.pace = self.paces.pace_for(
            working.due(call).since(self.now),
            self.progress,
            self.dynamics,
            &track,
        );
    }
}
