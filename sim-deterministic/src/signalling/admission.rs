//! Choosing a section for a train that has a choice, or that could lock two-way track.

use hashes::Slot;
use serde::{Deserialize, Serialize};

use super::following::Following;
use super::graph::{Edge, Graph};
use super::interlocking::Interlocking;
use super::itinerary::{Itinerary, Move};
use super::paths::{Path, Paths};
use super::rehearsal::Rehearsal;
use super::traffic::{Applicant, Traffic};
use crate::design::{Design, Train};
use crate::key::Key;
use crate::units::{Seconds, Ticks};

/// A train is let onto two-way track if it could then get to a loop, and this many loops beyond.
pub(super) const LOOPS_AHEAD: usize = 3;
/// Each time that a knot of trains has stood for this long, those on the track settle for one loop
/// fewer, down to only the next shelter.
const STANDSTILL: Ticks = Seconds(75).ticks();
/// Where trains are dispatched, others make way for one that has waited this long.
pub(crate) const PATIENCE: Ticks = Seconds(10 * 60).ticks();
/// They do so for this long at most.
const MAKING_WAY: Ticks = Seconds(30 * 60).ticks();

/// Why a train was given none of the sections that it could take.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Denial {
    /// This train holds its planned section, and that one, if any, the next best.
    Held(Key<Train>, Option<Key<Train>>),
    /// A section is free, but taking it would lock the line against this train.
    WouldLock(Key<Train>),
    /// This train is to leave the depot first.
    Behind(Key<Train>),
    /// A section is free, but this train is to have it first.
    GivesWay(Key<Train>),
}

impl Denial {
    /// The train that it names first.
    pub(crate) fn train(self) -> Key<Train> {
        let (Self::Held(train, _)
        | Self::WouldLock(train)
        | Self::Behind(train)
        | Self::GivesWay(train)) = self;
        train
    }
}

/// What a train is admitted to: the first section of its path.
#[derive(Default)]
pub(crate) struct Admitted {
    /// A path that replaces its own.
    pub(super) diversion: Option<Path>,
    pub(super) following: Option<Following>,
}

pub(crate) struct Admission<'a> {
    pub(crate) design: &'a Design,
    pub(crate) graph: &'a Graph,
    pub(crate) interlocking: &'a Interlocking,
    pub(crate) paths: &'a mut Paths,
    pub(crate) traffic: &'a dyn Traffic,
    pub(crate) now: Seconds,
    /// Whether a train is taken into account. One that is not is as good as gone.
    pub(crate) counts: &'a dyn Fn(Slot) -> bool,
}

/// A first move that is open to a train.
struct Choice {
    /// Its place among the first moves, of which the planned one is the first.
    place: usize,
    step: Move,
    following: Option<Following>,
}

impl Applicant {
    /// Whether a section's being free is all that there is to decide.
    #[inline]
    pub(super) fn is_simple(self, section: &[Edge], (graph, paths): (&Graph, &mut Paths)) -> bool {
        !self.has_choice && !paths.has_two_way(section, graph)
    }
}

impl<'a> Admission<'a> {
    pub(super) fn key(&self, train: Slot) -> Key<Train> {
        Key::from_raw(self.design.trains.key(train))
    }

    /// What a train that asks for a section may have.
    pub(crate) fn verdict(
        &mut self,
        (train, applicant): (Slot, Applicant),
        section: &[Edge],
    ) -> Result<Admitted, Denial> {
        if !applicant.is_simple(section, (self.graph, self.paths)) {
            let at = (self.graph, self.now);
            if let Some(other) = self.interlocking.in_every_way(train, section, at)
                && self.way_in(train, section).is_err_and(|first| first == other)
            {
                return Err(Denial::Held(self.key(other), None));
            }
            let itinerary = Itinerary::of(train, Some(section), self);
            return self.admit(train, itinerary);
        }
        let following =
            self.way_in(train, section).map_err(|it| Denial::Held(self.key(it), None))?;
        Ok(Admitted { following, ..Admitted::default() })
    }

    /// Whether a train would follow another into a section, or else the train that is in its way.
    fn way_in(&mut self, train: Slot, section: &[Edge]) -> Result<Option<Following>, Slot> {
        let (interlocking, at) = (self.interlocking, (self.graph, self.now));
        let Some(other) = interlocking.obstacle_among(train, section, at, self.counts) else {
            return Ok(None);
        };
        let following = interlocking.leader_in((train, section), at, self.traffic);
        let may_follow =
            |it: &Following| self.traffic.joins(train, it.leader) || !self.is_single_line(section);
        following.filter(may_follow).map(Some).ok_or(other)
    }

    /// Whether a section is laid out for trains to take turns on. Those that shared it could not
    /// reverse, and so could not be got out of a lock.
    fn is_single_line(&mut self, section: &[Edge]) -> bool {
        let graph = self.graph;
        let is_for_both_ways = |edge: Edge| {
            let back = edge.reversed();
            graph.is_merge(edge) || graph.is_merge(back) || graph.ends_at_signal(back)
        };
        section.iter().any(|&edge| is_for_both_ways(edge) && self.paths.is_two_way(edge, graph))
    }

    /// The first section that is free and locks nothing: the planned one, or else another.
    pub(super) fn admit(
        &mut self,
        train: Slot,
        mut itinerary: Itinerary<'a>,
    ) -> Result<Admitted, Denial> {
        let (mut choices, mut holders) = (Vec::new(), Vec::new());
        for (place, step) in itinerary.moves(0, self).to_vec().into_iter().enumerate() {
            match self.way_in(train, &step.edges) {
                Ok(following) => choices.push(Choice { place, step, following }),
                Err(holder) => holders.push(self.key(holder)),
            }
        }
        let joins =
            |it: &Choice| it.following.is_some_and(|it| self.traffic.joins(train, it.leader));
        choices.sort_by_key(|choice| (!joins(choice), choice.following.is_some()));
        let joins = choices.first().is_some_and(joins);
        let mut rehearsal = Rehearsal::of(train, itinerary, self);
        let first_that_passes = |loops: usize, rehearsal: &mut Rehearsal<'a>, this: &mut Self| {
            choices.iter().find_map(|Choice { place, step, following }| {
                let is_exposed = !joins && this.paths.has_two_way(&step.edges, this.graph);
                let leader = following.map(|following| following.leader);
                let passes = !is_exposed || rehearsal.gets_on((step.to, leader), loops, this);
                let diversion = match passes.then_some(*place)? {
                    0 => None,
                    _ => Some(rehearsal.own().path_by(step, this)?),
                };
                Some((Admitted { diversion, following: *following }, is_exposed))
            })
        };
        if let Some((admitted, is_exposed)) = first_that_passes(LOOPS_AHEAD, &mut rehearsal, self) {
            let is_dispatched = self.design.company().dispatching.order_wait.0 > 0;
            let starved = (is_exposed && is_dispatched)
                .then(|| self.starved(train, &mut rehearsal))
                .flatten();
            return starved.map_or(Ok(admitted), |other| Err(Denial::GivesWay(self.key(other))));
        }
        let Some(other) = rehearsal.first_met() else {
            let Some(&first) = holders.first() else { return Ok(Admitted::default()) };
            return Err(Denial::Held(first, holders.into_iter().find(|&other| other != first)));
        };
        let is_on_track = self.traffic.applicant(train).depot.is_none();
        let since = rehearsal.at_a_standstill_since(self).filter(|_| is_on_track);
        let since = since.unwrap_or(self.now.tick());
        let steps = self.now.tick().since(since).0 / STANDSTILL.0;
        (0..LOOPS_AHEAD)
            .rev()
            .take(steps as usize)
            .find_map(|loops| Some(first_that_passes(loops, &mut rehearsal, self)?.0))
            .ok_or(Denial::WouldLock(self.key(other)))
    }

    /// A train that has waited too long for track that this one would take, and that could get
    /// going if this one stayed where it is.
    fn starved(&mut self, train: Slot, rehearsal: &mut Rehearsal<'a>) -> Option<Slot> {
        let (routes, now) = (&self.interlocking.routes, self.now.tick());
        let own = routes[train].waiting_since.filter(|&since| now.since(since) < MAKING_WAY)?;
        let has_waited = |&other: &Slot| {
            routes[other].waiting_since.is_some_and(|it| it < own && now.since(it) >= PATIENCE)
        };
        let seniors: Vec<Slot> = self.interlocking.waiting().filter(has_waited).collect();
        if seniors.is_empty() || !rehearsal.is_sheltered(self) {
            return None;
        }
        let (pieces, section) =
            (rehearsal.own().pieces(), routes[train].section(self.design, self.graph)?);
        seniors.into_iter().find(|&other| {
            let is_near = |edge: &Edge| pieces.contains(&edge.piece);
            if !routes[other]
                .section(self.design, self.graph)
                .is_some_and(|it| it.iter().any(is_near))
            {
                return false;
            }
            let mut theirs = Rehearsal::of(other, Itinerary::of(other, None, self), self);
            theirs.gets_on_by_waiting(0, self) && !theirs.has_moved(train) && {
                let wanted = theirs.own().pieces();
                section.iter().any(|edge| wanted.contains(&edge.piece))
            }
        })
    }
}
