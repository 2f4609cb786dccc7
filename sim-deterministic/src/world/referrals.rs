//! The last phase of a beat: what one train's duty cannot settle without another's.
//!
//! It runs on one thread in key order, after every driver has acted, and so only standing trains
//! are changed.

use hashes::Slot;

use super::World;
use crate::design::{Transfer, TransferRule};
use crate::duty::{Job, Referral, Working};
use crate::motion::{Anchor, Regime};
use crate::signalling::{Admission, Escape};
use crate::units::{BEAT, Length, Seconds, Tick};

/// A train that has stood for this long is looked at each minute, in case it is locked in.
const LOCKED_IN: Seconds = Seconds(120);
/// After ten minutes it is looked at in one minute of five. Trains have different seconds.
const LOOKS: [(Seconds, u64); 2] = [(Seconds(600), 300), (LOCKED_IN, 60)];

impl World {
    pub(super) fn settle_referrals(&mut self, beat: Tick) {
        let mut referrals = Vec::new();
        self.caches.iter_mut().for_each(|cache| referrals.append(&mut cache.referrals));
        referrals.sort_by_key(|&(train, _)| self.duties.key(train));
        for (train, referral) in referrals {
            match referral {
                Referral::Calls => {
                    self.keep_formation(train, beat);
                    self.join_units(train, beat);
                    self.hold_for_connections(train, beat);
                }
                Referral::Haul => self.haul(train, beat),
                Referral::Leaves { reverses } => {
                    self.interlocking.forget_leader(train, &self.design);
                    self.marshal(train, reverses, beat);
                }
            }
        }
        let is_looked_at = |&train: &Slot| {
            let stood = beat.since(self.anchors[train].tick);
            let turn = self.duties.key(train).wrapping_add(beat.second().0.into());
            let stage = LOOKS.iter().find(|(after, _)| stood >= after.ticks());
            stage.is_some_and(|&(_, every)| turn.is_multiple_of(every))
        };
        let mut standing: Vec<Slot> = self.interlocking.waiting().filter(is_looked_at).collect();
        standing.sort_unstable_by_key(|&train| self.duties.key(train));
        standing.into_iter().for_each(|train| _ = self.unlock(train, beat));
    }

    /// Stands a train somewhere, and has it attended to at the next beat.
    pub(super) fn stand(&mut self, train: Slot, position: Length, beat: Tick) {
        self.anchors[train] = Anchor::standing(beat, position, Some(beat + BEAT));
        self.expect_from(train, beat + BEAT);
    }

    /// Keeps a train at its call until a tick, or for one more beat, but not past `latest`.
    pub(super) fn keep_waiting(
        &mut self,
        train: Slot,
        until: Option<Tick>,
        [beat, latest]: [Tick; 2],
    ) {
        let until = until.unwrap_or(beat + BEAT + BEAT).min(latest).second();
        if self.duties[train].not_before < until {
            self.duties[train].not_before = until;
        }
    }

    /// The working of a train that is at a call, and when it is planned to leave.
    pub(super) fn call_in_hand(&self, train: Slot) -> Option<(Working, Tick)> {
        let working = self.duties[train].working().filter(|it| it.arrival().is_some())?;
        Some((working, working.departure(self.timetable())?))
    }

    fn hold_for_connections(&mut self, train: Slot, beat: Tick) {
        let Some((working, departure)) = self.call_in_hand(train) else { return };
        let (timetable, mut holds) = (self.timetable(), Vec::new());
        for connection @ Transfer { from, rule, .. } in timetable.connections(working) {
            let &TransferRule::Connection { change, wait } = rule else { continue };
            let latest = departure + wait.ticks();
            if !(departure - change.ticks() - BEAT..latest).contains(&beat) {
                continue;
            }
            let may_feed = |service| {
                from.services.is_empty()
                    || from.services.iter().any(|it| it.covers(service, &self.design))
            };
            for other in self.trains_with(|duty| duty.service.is_some_and(may_feed)) {
                let feeder = self.duties[other].working().filter(|_| other != train);
                let arrival =
                    feeder.and_then(|it| timetable.feeds(it, (connection, change), departure));
                holds
                    .extend(arrival.map(|arrival| (arrival.map(|it| it + change.ticks()), latest)));
            }
        }
        holds
            .into_iter()
            .for_each(|(until, latest)| self.keep_waiting(train, until, [beat, latest]));
    }

    /// Sends a train that is locked in on its way out, if it has one.
    fn unlock(&mut self, train: Slot, beat: Tick) -> Option<()> {
        let (anchor, dynamics) = (self.anchors[train], self.fleet.of(train));
        let has_stood = beat.since(anchor.tick) >= LOCKED_IN.max(dynamics.reversal).ticks();
        (anchor.regime == Regime::Standing && has_stood).then_some(())?;
        let other =
            self.anchors[self.design.trains.slot(self.hindrance(train, beat)?.train().raw())?];
        (other.regime == Regime::Standing && beat.since(other.tick) >= LOCKED_IN.ticks())
            .then_some(())?;
        let mut paths = std::mem::take(&mut self.paths);
        let escape = Admission {
            design: &self.design,
            graph: &self.graph,
            interlocking: &self.interlocking,
            paths: &mut paths,
            traffic: &self.trains(beat),
            now: beat.second(),
            counts: &|_| true,
        }
        .escape(train);
        self.paths = paths;
        let (escape, length, mut progress) = (escape?, dynamics.length, anchor.start());
        self.drop_path(train);
        if let Some((working, arrival)) =
            self.duties[train].working().and_then(|it| Some((it, it.arrival()?)))
        {
            self.duties[train].job = Some(working.next_call());
            self.finish_call(train, working, [arrival, beat]);
        }
        self.duties[train].has_choice = false;
        match escape {
            Escape::SetBack(path) => {
                let route = &mut self.interlocking.routes[train];
                route.reverse(length, &mut progress, &self.graph);
                route.set_path(&path, &mut progress, (&self.design, &self.graph));
            }
            Escape::Retreat(depot) => {
                let rest = |it: Working| {
                    it.cancellation(self.key(train), it.call.into()..usize::MAX, self.timetable())
                };
                let (left_out, cache) = (
                    self.duties[train].working().and_then(rest),
                    &mut self.caches[train.index() / hashes::PAGE],
                );
                self.duties[train].job = Some(Job::Stable(depot, beat));
                cache.cancellations.extend(left_out);
                cache.summarise(train, &self.duties[train]);
            }
        }
        self.stand(train, progress.position, beat);
        Some(())
    }

    /// Records a call that a train has not finished by its own duty.
    pub(super) fn finish_call(&mut self, train: Slot, working: Working, times: [Tick; 2]) {
        let call = working.made(self.key(train), times, self.timetable());
        self.caches[train.index() / hashes::PAGE].calls.extend(call);
    }
}
