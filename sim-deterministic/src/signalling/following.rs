//! Several trains in one zone: in moving block, on sight, and while units join and split.
//!
//! A follower holds its pieces together with its leader, and its authority has a limit behind the
//! leader's rear. It takes no more track until the leader has left the last of them.

use hashes::Slot;

use super::graph::{Edge, Graph};
use super::holders::Holders;
use super::interlocking::Interlocking;
use super::route::Route;
use super::traffic::Traffic;
use crate::design::{Design, Train};
use crate::key::Key;
use crate::units::{Length, Seconds};

/// How a train is to follow another into a section.
#[derive(Clone, Copy)]
pub(crate) struct Following {
    pub(super) leader: Slot,
    /// How many of the section's pieces it can have.
    pub(super) count: usize,
}

impl Route {
    /// Whether another train holds some of its track behind it.
    pub(crate) fn is_followed(&self, train: Slot, holders: &Holders) -> bool {
        self.held().iter().any(|step| holders.of(step.edge().piece) != Some(train))
    }

    /// What to add to a position on another route to have it on this one, if that holds this one's
    /// last piece too.
    pub(crate) fn offset_from(&self, other: &Self) -> Option<Length> {
        let last = self.held().last()?;
        let shared = other.held().iter().find(|step| step.way == last.way)?;
        Some(last.stretch.end - shared.stretch.end)
    }
}

impl Interlocking {
    /// The train that another may follow into a section: one that is going the same way, with its
    /// rear there and nothing else in between.
    pub(super) fn leader_in(
        &self,
        (train, section): (Slot, &[Edge]),
        (graph, now): (&Graph, Seconds),
        traffic: &dyn Traffic,
    ) -> Option<Following> {
        let mut held =
            (0..).zip(section).filter_map(|(it, edge)| Some((it, self.holders.of(edge.piece)?)));
        let (first, leader) = held.next().filter(|&(_, holder)| holder != train)?;
        let is_permissive =
            section[first..].iter().all(|it| graph.signalling(it.piece).system.is_permissive());
        let is_being_delivered =
            self.routes[train].held().is_empty() && traffic.applicant(train).depot.is_none();
        if is_being_delivered || !is_permissive && !traffic.joins(train, leader) {
            return None;
        }
        let (route, mut count) = (&self.routes[leader], first);
        for (&edge, step) in section[first..].iter().zip(route.held()) {
            if step.edge() != edge || self.holders.of(edge.piece) != Some(leader) {
                break;
            }
            count += 1;
            if graph.ends_zone(edge) {
                break;
            }
        }
        let rear = traffic.progress(leader).position - traffic.applicant(leader).length;
        let is_clear = self.obstacle(train, &section[..first], (graph, now)).is_none();
        // One that is to stop at a waypoint may reverse there, which it could not with a train behind it.
        let turns = route.ahead().is_empty()
            && route
                .held()
                .last()
                .is_some_and(|it| section.contains(&it.edge()) && !graph.ends_platform(it.edge()));
        let crosses = section[..count].iter().any(|edge| !graph.crossed_by(edge.piece).is_empty());
        let is_clear = is_clear && (!crosses && !turns || traffic.joins(train, leader));
        (count > first && rear >= route.start && is_clear).then_some(Following { leader, count })
    }

    /// The train that one follows, if that still holds its last piece, and the offset from its route.
    pub(crate) fn leader(&self, train: Slot, design: &Design) -> Option<(Slot, Length)> {
        let leader = design.trains.slot(self.routes[train].detail().leader?.raw())?;
        Some((leader, self.routes[train].offset_from(&self.routes[leader])?))
    }

    /// The limit that a follower can have now, if it still has a leader.
    pub(crate) fn limit(
        &self,
        train: Slot,
        (design, graph): (&Design, &Graph),
        traffic: &dyn Traffic,
    ) -> Option<Length> {
        let (route, (leader, offset)) = (&self.routes[train], self.leader(train, design)?);
        let (ahead, signalling) =
            (traffic.progress(leader), graph.signalling(route.held().last()?.edge().piece));
        let reaction = traffic.progress(train).speed.over(signalling.sighting.ticks());
        let gap = match traffic.joins(train, leader) {
            true => Length::ZERO,
            false => signalling.tail(ahead.speed) + reaction,
        };
        let rear = ahead.position - traffic.applicant(leader).length + offset;
        Some((rear - gap).min(route.end()).max(route.detail().limit?))
    }

    /// Gives a train the first pieces of a section, behind another.
    pub(super) fn reserve_behind(
        &mut self,
        train: Slot,
        edges: &[Edge],
        leader: Slot,
        graph: &Graph,
    ) {
        let (authority, leader) =
            (self.routes[train].end(), Key::from_raw(self.routes.key(leader)));
        self.reserve(train, edges, graph);
        let detail = self.routes[train].detail_mut();
        (detail.limit, detail.leader) = (Some(authority), Some(leader));
    }

    /// Has a standing train forget a leader that has gone. It keeps its limit until it next asks.
    pub(crate) fn forget_leader(&mut self, train: Slot, design: &Design) {
        if self.routes[train].detail().leader.is_some() && self.leader(train, design).is_none() {
            self.routes[train].detail_mut().leader = None;
        }
    }

    /// The train that follows one.
    pub(crate) fn follower(&self, train: Slot, design: &Design) -> Option<Slot> {
        let leader = |other: &Slot| Some(self.leader(*other, design)?.0);
        let rearmost = self.holders.of(self.routes[train].held().first()?.edge().piece);
        let line = std::iter::successors(rearmost, leader).take(design.trains.count());
        line.take_while(|&other| other != train).find(|other| leader(other) == Some(train))
    }

    /// Has one train take the place of another, as the last on its track and as a leader.
    fn stand_in(&mut self, [old, new]: [Slot; 2], follower: Option<Slot>) {
        let pieces = self.routes[new].held().iter().map(|step| step.edge().piece);
        for piece in pieces.filter(|&piece| self.holders.of(piece) == Some(old)).collect::<Vec<_>>()
        {
            self.holders.give(piece, new);
        }
        if let Some(follower) = follower {
            let key = Key::<Train>::from_raw(self.routes.key(new));
            self.routes[follower].detail_mut().leader = Some(key);
        }
    }

    /// Has those that share track with a train that is to be removed close the gap.
    pub(super) fn step_out_of_line(&mut self, train: Slot, design: &Design) {
        match (self.leader(train, design), self.follower(train, design)) {
            (Some((leader, _)), follower) => self.stand_in([train, leader], follower),
            (None, Some(follower)) => self.routes[follower].detail_mut().leader = None,
            (None, None) => {}
        }
    }

    /// Makes one train of two that stand end to end. The first's positions gain `offset`.
    pub(crate) fn couple(
        &mut self,
        [front, rear]: [Slot; 2],
        offset: Length,
        (design, graph): (&Design, &Graph),
    ) {
        self.withdraw(rear);
        let (behind, follower) = (self.routes[rear].clone(), self.follower(rear, design));
        let (key, route) = (Key::from_raw(self.routes.key(rear)), &mut self.routes[front]);
        let beyond =
            route.held().iter().skip_while(|step| step.stretch.end + offset <= behind.end());
        let beyond: Vec<_> = beyond.copied().collect();
        route.hold_as(&behind);
        route.extend(&beyond, graph);
        let detail = route.detail_mut();
        for place in [&mut detail.mark, &mut detail.limit].into_iter().flatten() {
            *place += offset;
        }
        detail.units.extend([key].iter().chain(&behind.detail().units));
        self.stand_in([rear, front], follower);
        self.routes[rear].leave_track((rear, &self.holders));
    }

    /// Stands some trains end to end on the track of `last`, each with its front at a position. That
    /// one is among them, and the first of them is to follow `leader`.
    pub(crate) fn line_up(
        &mut self,
        (last, follower): (Slot, Option<Slot>),
        parts: &[(Slot, Length)],
        mut leader: Option<Key<Train>>,
    ) {
        let track = self.routes[last].clone();
        for &(part, front) in parts {
            let route = &mut self.routes[part];
            route.hold_as(&track);
            let detail = route.detail_mut();
            (detail.mark, detail.limit, detail.leader) =
                (Some(front), leader.map(|_| front), leader);
            detail.has_split = true;
            leader = Some(Key::from_raw(self.routes.key(part)));
        }
        parts
            .last()
            .into_iter()
            .for_each(|&(rearmost, _)| self.stand_in([last, rearmost], follower));
    }
}
