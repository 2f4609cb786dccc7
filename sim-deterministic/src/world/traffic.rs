//! What signalling is told of the trains, and which of two is to go first.

use hashes::{Column, PAGE, Slot};

use super::World;
use super::shard::ShardCache;
use crate::design::System;
use crate::duty::{Course, Duty, Navigator, Timetable};
use crate::limits;
use crate::motion::{Anchor, Fleet, Progress};
use crate::signalling::{
    Applicant, Denial, Destination, Edge, Graph, Interlocking, PATIENCE, Paths, Route, Traffic,
};
use crate::units::{Tick, Ticks};

pub(crate) struct Trains<'a> {
    /// The tick at which they read their schedules.
    pub(crate) now: Tick,
    /// The tick up to which they have moved.
    pub(super) moved_to: Tick,
    pub(super) timetable: Timetable<'a>,
    pub(super) graph: &'a Graph,
    pub(super) fleet: &'a Fleet,
    pub(super) anchors: &'a Column<Anchor>,
    pub(super) duties: &'a Column<Duty>,
    pub(super) caches: &'a [ShardCache],
}

impl World {
    /// The trains at a beat that is being run, or at the present tick.
    pub(crate) fn trains(&self, now: Tick) -> Trains<'_> {
        let Self { graph, fleet, anchors, duties, caches, .. } = self;
        Trains {
            now,
            moved_to: now,
            timetable: self.timetable(),
            graph,
            fleet,
            anchors,
            duties,
            caches,
        }
    }
}

impl Trains<'_> {
    pub(crate) fn navigator<'a>(
        &'a self,
        (train, route): (Slot, &Route),
        paths: &'a mut Paths,
    ) -> Navigator<'a> {
        let (duty, dynamics) = (&self.duties[train], self.fleet.of(train));
        Navigator {
            timetable: self.timetable,
            graph: self.graph,
            paths,
            train: &self.timetable.design.trains[train],
            dynamics,
            origins: duty.origins(
                route,
                self.progress(train).position - dynamics.length,
                self.graph,
            ),
            taken: duty.taken,
            now: self.now,
        }
    }

    fn course(
        &self,
        (train, route): (Slot, &Route),
        looks_beyond: bool,
        paths: &mut Paths,
    ) -> Option<Course> {
        let place = (route, self.progress(train).position);
        self.navigator((train, route), paths).course(&self.duties[train], place, looks_beyond)
    }

    /// Whether a train can be waited for: nothing keeps it but the time that it needs to come.
    fn is_coming(&self, train: Slot, interlocking: &Interlocking) -> bool {
        let (design, route, duty) =
            (self.timetable.design, &interlocking.routes[train], &self.duties[train]);
        let is_free = || {
            let section = route.section(design, self.graph).unwrap_or_default();
            interlocking.obstacle(train, &section, (self.graph, self.now.second())).is_none()
        };
        design.trains[train].held_until <= self.now
            && duty.trouble.is_none()
            && !matches!(duty.denial, Some(Denial::WouldLock(_) | Denial::GivesWay(_)))
            && (route.waiting_since.is_none() || self.progress(train).speed.bits() > 0 || is_free())
    }
}

impl Traffic for Trains<'_> {
    fn applicant(&self, train: Slot) -> Applicant {
        self.duties[train].applicant(self.fleet.of(train).length)
    }

    fn destinations(
        &self,
        train: Slot,
        route: &Route,
    ) -> Box<dyn Iterator<Item = Destination> + '_> {
        let record = &self.timetable.design.trains[train];
        Box::new(self.duties[train].destinations((record, route), self.now, self.timetable))
    }

    fn progress(&self, train: Slot) -> Progress {
        let cache = &self.caches[train.index() / PAGE];
        let due = cache.attended.get(..cache.due).unwrap_or_default();
        match due.binary_search_by_key(&train, |entry| entry.train) {
            Ok(place) => due[place].progress,
            Err(_) => cache.tracker.progress(
                train,
                &self.anchors[train],
                self.fleet.of(train),
                self.moved_to,
            ),
        }
    }

    fn joins(&self, train: Slot, other: Slot) -> bool {
        if self.timetable.design.couplings.count() == 0 {
            return false;
        }
        let standing = self.duties[other].working().filter(|it| it.arrival().is_some());
        let length = self.fleet.of(train).length + self.fleet.of(other).length;
        self.duties[train]
            .heading()
            .zip(standing)
            .is_some_and(|(one, other)| self.timetable.are_to_join(one, other))
            && length <= limits::TRAIN_LENGTH.end().length()
    }

    /// The planned order holds while neither train is later than the company's wait. After that the
    /// higher priority goes first. No train waits for one that would keep it for longer than that.
    fn goes_first(
        &self,
        (train, section): (Slot, &[Edge]),
        interlocking: &Interlocking,
        paths: &mut Paths,
    ) -> Option<Slot> {
        let (design, graph, route) =
            (self.timetable.design, self.graph, &interlocking.routes[train]);
        let wait =
            Some(design.company().dispatching.order_wait.ticks()).filter(|wait| wait.0 > 0)?;
        let since =
            route.waiting_since.filter(|&since| self.now.since(since) < PATIENCE.max(wait))?;
        let ahead = route.path((design, graph));
        let single: Vec<Edge> = match paths.has_two_way(section, graph) {
            true => {
                ahead.filter(|&edge| paths.is_two_way(edge, graph)).map(Edge::reversed).collect()
            }
            false => Vec::new(),
        };
        // Drivers on sight take a junction in the order that they come to it.
        if single.is_empty() && graph.signalling(section.first()?.piece).system == System::OnSight {
            return None;
        }
        let contested = section.iter().filter(|&&edge| graph.is_contested(edge));
        let crossed = contested.flat_map(|edge| graph.crossed_by(edge.piece));
        let across =
            crossed.flat_map(|&piece| [false, true].map(|backward| Edge { piece, backward }));
        let merges = section.iter().copied().filter(|&edge| graph.is_merge(edge));
        // A train may ask long before it gets there, and others have that time to come too.
        let to_go = route.end() - self.progress(train).position;
        let to_go =
            Ticks(to_go.bits().checked_div(self.duties[train].pace.bits().into()).unwrap_or(0));
        let rivals = interlocking.approaching(
            train,
            merges.chain(across).chain(single.iter().copied()),
            (graph, wait + to_go.min(PATIENCE)),
        );
        let own = rivals.first().and_then(|_| self.course((train, route), false, paths))?;
        let mut is_first = |&other: &Slot| {
            let follows = interlocking.leader(other, design).is_some_and(|it| it.0 == train);
            let theirs = self.course((other, &interlocking.routes[other]), true, paths)?;
            let is_open =
                |(edge, _): &&(Edge, Tick)| interlocking.holders.of(edge.piece) != Some(train);
            let meets = |edge: Edge| {
                let is_met = |(own, _): &&(Edge, Tick)| {
                    own.piece == edge.piece || graph.crossed_by(own.piece).contains(&edge.piece)
                };
                own.edges.iter().take(section.len()).find(is_met).map(|&(_, time)| time)
            };
            let mut open = theirs.edges.iter().take_while(is_open);
            let (planned, own_planned) =
                open.find_map(|&(edge, time)| Some((time, meets(edge)?)))?;
            let enters = theirs
                .edges
                .iter()
                .find(|(edge, _)| single.contains(edge))
                .map_or(planned, |it| it.1);
            let is_near = enters.min(planned) + theirs.lateness
                <= (since.max(own_planned) + wait).max(self.now);
            let rank = |course: &Course, planned: Tick| {
                let is_in_order = own.lateness.max(theirs.lateness) <= wait;
                (if is_in_order { 0 } else { -i16::from(course.priority) }, planned)
            };
            Some(
                is_near
                    && !follows
                    && rank(&theirs, planned) < rank(&own, own_planned)
                    && !self.joins(train, other),
            )
        };
        rivals
            .into_iter()
            .find(|other| self.is_coming(*other, interlocking) && is_first(other) == Some(true))
    }
}
