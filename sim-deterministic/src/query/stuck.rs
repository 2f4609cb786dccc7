//! Finding the trains that cannot move again without an edit.
//!
//! Every standing train is first supposed to stay where it is. One that could get on although all
//! those stayed is struck off, and the trains that it was in the way of are looked at again. Those
//! that are left keep each other standing. All of it is read from state, and none is written.

use std::cell::RefCell;
use std::collections::{BTreeMap, VecDeque};

use hashes::Slot;
use rustc_hash::FxHashMap;

use super::{Query, Standstill};
use crate::commands::Instruction;
use crate::design::{Delivery, Train};
use crate::duty::{Job, Place, Trouble};
use crate::key::Key;
use crate::limits;
use crate::motion::{Regime, driver};
use crate::signalling::{Admission, Denial, Edge, Goal, Holders, NoPath, Paths, Traffic};
use crate::units::{Length, Seconds, Tick, Ticks};

/// A train that can move has missed a call once it is this far overdue.
const OVERDUE: Ticks = Seconds(30 * 60).ticks();

/// A train that cannot move again without an edit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stuck {
    /// The train.
    pub train: Key<Train>,
    /// When it was first kept standing. For a train with no path, when its timetable needed one.
    pub since: Tick,
    /// What keeps it there.
    pub why: Standstill,
    /// Whether the train that it waits for is not stuck itself, but will never be asked to move.
    pub is_behind_parked: bool,
    /// Whether it is in a ring of trains in which each holds track that the one before needs.
    pub is_deadlocked: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Prospect {
    Moves,
    /// It does all that is asked of it where it stands.
    Parked,
    Stuck(Standstill),
}

/// Each ring of trains that hold each other's track, starting with its lowest key.
fn rings(stuck: &[Stuck]) -> Vec<Vec<Key<Train>>> {
    let holder = |it: &Stuck| {
        let (Standstill::HeldBy(holder) | Standstill::WouldLock(holder)) = it.why else {
            return None;
        };
        Some((it.train, holder))
    };
    let (mut waits, mut rings) =
        (stuck.iter().filter_map(holder).collect::<BTreeMap<_, _>>(), Vec::new());
    while let Some(mut train) = waits.keys().next().copied() {
        let mut chain = Vec::new();
        while let Some(holder) = waits.remove(&train) {
            chain.push(std::mem::replace(&mut train, holder));
        }
        if let Some(start) = chain.iter().position(|&member| member == train) {
            let mut ring = chain.split_off(start);
            let lowest = (0..ring.len()).min_by_key(|&place| ring[place]).unwrap_or(0);
            ring.rotate_left(lowest);
            rings.push(ring);
        }
    }
    rings
}

impl Query<'_> {
    /// Every train that cannot move again without an edit, in key order.
    pub fn stuck(self) -> Vec<Stuck> {
        self.stuck_from(self.design.trains.slots().filter(|&it| self.stands(it)).collect())
    }

    /// Whether one train is stuck. Only the trains that it waits for are looked at.
    pub fn stuck_train(self, key: Key<Train>) -> Option<Stuck> {
        let train = self.design.trains.slot(key.raw()).filter(|&it| self.stands(it))?;
        self.stuck_from([train].into()).into_iter().find(|stuck| stuck.train == key)
    }

    /// Each ring of standing trains in which every one holds track that the one before needs,
    /// and has no other way to go. A ring starts with its lowest key.
    pub fn deadlocks(self) -> Vec<Vec<Key<Train>>> {
        rings(&self.stuck())
    }

    /// How many calls were due to end from `start` on and have not been made: all those of the
    /// trains that are [`Self::stuck`], and those of others that are over 30 minutes overdue.
    pub fn calls_missed(self, start: Tick, stuck: &[Stuck]) -> u64 {
        let since: BTreeMap<_, _> = stuck.iter().map(|it| (it.train, it.since)).collect();
        let missed = |(key, train): (Key<Train>, &Train)| {
            let period @ [_, end] =
                since.get(&key).map_or([self.tick, self.tick - OVERDUE], |&it| [it, self.tick]);
            let owed =
                self.duties[self.design.slot(key)].calls_owed(train, period, self.timetable());
            owed.filter(|due| (start..end).contains(due)).count() as u64
        };
        self.design.iter().map(missed).sum()
    }

    fn stands(self, train: Slot) -> bool {
        self.anchors[train].regime == Regime::Standing
    }

    /// Those that are stuck, of some standing trains and all that they wait for.
    fn stuck_from(self, mut queue: VecDeque<Slot>) -> Vec<Stuck> {
        let (mut prospects, mut paths) = (FxHashMap::default(), Paths::default());
        // For each train, those whose prospect rests on its staying where it is.
        let mut dependants: FxHashMap<Slot, Vec<Slot>> = FxHashMap::default();
        // Whether each train that has been met is in the queue.
        let mut is_queued: FxHashMap<Slot, bool> = queue.iter().map(|&it| (it, true)).collect();
        let mut met = Vec::from(queue.clone());
        while let Some(train) = queue.pop_front() {
            is_queued.insert(train, false);
            let relied_on = RefCell::new(Vec::new());
            let prospect = self.prospect(train, &mut paths, |other| {
                let stays = self.stands(other) && prospects.get(&other) != Some(&Prospect::Moves);
                relied_on.borrow_mut().extend(stays.then_some(other));
                stays
            });
            prospects.insert(train, prospect);
            if prospect == Prospect::Moves {
                let freed = dependants.remove(&train).unwrap_or_default().into_iter();
                let freed = freed.filter(|other| prospects[other] != Prospect::Moves);
                queue.extend(freed.filter(|&other| is_queued.insert(other, true) != Some(true)));
                continue;
            }
            for other in relied_on.into_inner() {
                dependants.entry(other).or_default().push(train);
                is_queued.entry(other).or_insert_with(|| {
                    met.push(other);
                    queue.push_back(other);
                    true
                });
            }
        }
        let describe = |train: Slot| {
            let Prospect::Stuck(why) = prospects[&train] else { return None };
            let ahead = why.waits_for().map(|other| prospects[&self.design.slot(other)]);
            Some(Stuck {
                train: Key::from_raw(self.anchors.key(train)),
                since: self.stuck_since(train, why),
                why,
                is_behind_parked: ahead == Some(Prospect::Parked),
                is_deadlocked: false,
            })
        };
        let mut stuck: Vec<Stuck> = met.into_iter().filter_map(describe).collect();
        stuck.sort_unstable_by_key(|it| it.train);
        for train in rings(&stuck).into_iter().flatten() {
            let place = stuck.partition_point(|it| it.train < train);
            stuck[place].is_deadlocked = true;
        }
        stuck
    }

    fn stuck_since(self, train: Slot, why: Standstill) -> Tick {
        if why.waits_for().is_some() || why == Standstill::Stalled {
            return self.anchors[train].tick;
        }
        self.duties[train].stranded_since(&self.design.trains[train], self.tick, self.timetable())
    }

    /// What becomes of a standing train if each train that `stays` never moves, and the rest go.
    fn prospect(self, train: Slot, paths: &mut Paths, stays: impl Fn(Slot) -> bool) -> Prospect {
        let (duty, route) = (&self.duties[train], &self.interlocking.routes[train]);
        let (anchor, record) = (&self.anchors[train], &self.design.trains[train]);
        // One that is sent to a depot is hauled there if need be.
        let is_recalled =
            duty.recalled.is_some() || duty.instruction == Some(Instruction::SendToDepot);
        if matches!(duty.place, Place::Coupled(_)) || is_recalled && duty.is_out() {
            return Prospect::Moves;
        }
        if let Some(why) = self.delivery_fault(train).or_else(|| self.path_fault(train, paths)) {
            return Prospect::Stuck(why);
        }
        let is_waiting = route.waiting_since.is_some();
        if !is_waiting && anchor.alarm.is_none() {
            // Nothing is left that could wake it.
            return Prospect::Stuck(Standstill::Stalled);
        }
        if record.held_until == limits::LAST_TICK
            || route.is_complete()
                && duty.is_parked(record, self.timetable(), |goal| self.is_at(train, goal))
        {
            return Prospect::Parked;
        }
        let (design, graph, interlocking) = (&self.design, &self.graph, &self.interlocking);
        let follower = interlocking
            .follower(train, design)
            .filter(|_| route.is_complete() && !route.detail().has_split);
        if let Some(follower) = follower {
            let (traffic, now) = (&self.trains(self.tick), Holders::EVENTUALLY);
            let mut admission =
                Admission { design, graph, interlocking, paths, traffic, now, counts: &|_| true };
            if !traffic.joins(follower, train) && admission.is_to_reverse(train) && stays(follower)
            {
                return Prospect::Stuck(Standstill::HeldBy(self.key(follower)));
            }
        }
        // A train on hold asks for no track, but will need it.
        let needs_track = is_waiting || driver::is_at(&anchor.start(), route.authority());
        let denied = needs_track.then(|| self.denied(train, paths, stays)).flatten();
        denied.map_or(Prospect::Moves, Prospect::Stuck)
    }

    /// Why a train would get no more track even if only those that `stays` were in its way.
    fn denied(
        self,
        train: Slot,
        paths: &mut Paths,
        stays: impl Fn(Slot) -> bool,
    ) -> Option<Standstill> {
        let (duty, routes) = (&self.duties[train], &self.interlocking.routes);
        let (design, graph, interlocking) = (&self.design, &self.graph, &self.interlocking);
        if let Some((leader, _)) = interlocking.leader(train, design) {
            let limit = interlocking.limit(train, (design, graph), &self.trains(self.tick));
            let is_held = !routes[train].is_complete()
                && limit == routes[train].detail().limit
                && stays(leader);
            return is_held.then(|| Standstill::HeldBy(self.key(leader)));
        }
        let section = routes[train]
            .section(design, graph)
            .filter(|_| routes[train].detail().limit.is_none())?;
        if let Some(Denial::Behind(key)) = duty.denial
            && let Some(other) = self.design.trains.slot(key.raw())
            && [train, other].iter().all(|&it| routes[it].waiting_since.is_some())
            && stays(other)
        {
            return Some(Standstill::Behind(key));
        }
        let mut denial = |tick: Tick| {
            let mut traffic = self.trains(self.tick);
            traffic.now = tick;
            let (traffic, now) = (&traffic, Holders::EVENTUALLY);
            let mut admission =
                Admission { design, graph, interlocking, paths, traffic, now, counts: &stays };
            let denial = admission
                .verdict((train, duty.applicant(self.fleet.of(train).length)), &section)
                .err();
            denial.filter(|_| admission.escape(train).is_none())
        };
        let mut later = duty.joining_times(&design.trains[train], self.tick, self.timetable());
        denial(self.tick).filter(|_| later.all(|tick| denial(tick).is_some())).map(Standstill::from)
    }

    fn is_at(self, train: Slot, goal: Goal) -> bool {
        self.interlocking.routes[train].is_at(goal, &self.anchors[train].start(), &self.design)
    }

    /// Why a new train can never be put on its piece.
    fn delivery_fault(self, train: Slot) -> Option<Standstill> {
        let (Place::Undelivered, Delivery::Track { way, front }) =
            (self.duties[train].place, self.design.trains[train].delivery)
        else {
            return None;
        };
        let Some(edge) = Edge::of(way, &self.design).filter(|&it| self.graph.is_open(it)) else {
            return Some(Standstill::NoPath);
        };
        let room = self.fleet.of(train).length..=self.graph.stretch(edge, Length::ZERO).end;
        (!room.contains(&front.length())).then_some(Standstill::DoesNotFit)
    }

    /// Why a standing train would find no path now, if it last found none or waits on the track to
    /// leave for a depot. An edit may have laid one since it tried.
    pub(super) fn path_fault(self, train: Slot, paths: &mut Paths) -> Option<Standstill> {
        let (duty, route) = (&self.duties[train], &self.interlocking.routes[train]);
        let has_not_tried =
            matches!((duty.place, duty.job), (Place::OnTrack, Some(Job::Stable(..))))
                && route.ahead().is_empty();
        if duty.trouble != Some(Trouble::NoPath) && !has_not_tried {
            return None;
        }
        let is_at =
            |goal| self.is_at(train, goal) || route.detail().has_split && duty.is_under_way();
        self.trains(self.tick)
            .navigator((train, route), paths)
            .fault(duty.job?, is_at)
            .map(Standstill::of)
    }
}

impl Standstill {
    pub(super) fn of(fault: NoPath) -> Self {
        match fault {
            NoPath::Unconnected => Self::NoPath,
            NoPath::TooLong => Self::PathTooLong,
        }
    }
}
