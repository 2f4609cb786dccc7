//! What a window asks beyond [`World::train`]. Nothing here writes to the world.

use super::{Standstill, World};
use crate::design::{Piece, Train, Way};
use crate::duty::{Job, Service, Stage};
use crate::key::Key;
use crate::signalling::{Goal, Origin, Paths};
use crate::units::Tick;

/// The working of a run that a train has in hand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Assignment {
    /// Whose times it keeps.
    pub service: Service,
    /// When the working was planned to start.
    pub start: Tick,
    /// The call that it is making or heading for.
    pub call: u16,
    /// Whether it stands at that call.
    pub is_calling: bool,
    /// Whether it has yet to reach the place where it takes up the run.
    pub is_positioning: bool,
}

/// Finds paths as trains do, and remembers them.
pub struct Pathfinder<'a> {
    world: &'a World,
    paths: Paths,
}

impl Pathfinder<'_> {
    /// The shortest open path from either end of `from`, over each of `via`, to the end of `to`.
    pub fn leg(
        &mut self,
        from: Key<Piece>,
        via: &[Key<Piece>],
        to: Key<Piece>,
    ) -> Option<Vec<Way>> {
        let track = (&self.world.design, &self.world.graph);
        let goals = || via.iter().copied().chain([to]).map(Goal::Piece);
        let origins = [Way::forward(from), Way::forward(from).reversed()].map(Origin::After);
        let found =
            origins.into_iter().filter_map(|origin| self.paths.find(track, origin, goals()).ok());
        Some(found.min_by_key(|(_, millimetres)| *millimetres)?.0.into_vec())
    }

    /// Why there is no such path, if there is none.
    pub fn fault(
        &mut self,
        from: Key<Piece>,
        via: &[Key<Piece>],
        to: Key<Piece>,
    ) -> Option<Standstill> {
        let track = (&self.world.design, &self.world.graph);
        let origins = [Way::forward(from), Way::forward(from).reversed()].map(Origin::After);
        self.paths.fault(track, origins.map(Some), via, [Goal::Piece(to)]).map(Standstill::of)
    }
}

impl World {
    /// The run that a train is working or is to work next, unless it is bound for a depot.
    pub fn assignment(&self, train: Key<Train>) -> Option<Assignment> {
        let job = self.duties[self.design.trains.slot(train.raw())?].job?;
        let Job::Work(working) = job else { return None };
        Some(Assignment {
            service: working.service,
            start: job.start(),
            call: working.call,
            is_calling: matches!(working.stage, Stage::Calling(_) | Stage::Leaving(_)),
            is_positioning: working.stage == Stage::Positioning,
        })
    }

    /// Something to ask about paths.
    pub fn pathfinder(&self) -> Pathfinder<'_> {
        Pathfinder { world: self, paths: Paths::default() }
    }
}
