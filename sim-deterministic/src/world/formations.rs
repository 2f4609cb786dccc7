//! Joining units into formations, and splitting them.
//!
//! The unit that stood first at the platform leads a formation, and has its route and its motion.
//! The others are off the track, and make their calls as it makes its own. Units stand in the order
//! in which they are to leave, as if they had been marshalled for it.

use hashes::Slot;

use super::World;
use crate::design::Train;
use crate::duty::{Job, Place, Stage, Working};
use crate::key::Key;
use crate::limits;
use crate::motion::{Progress, Regime, driver};
use crate::signalling::{Goal, Traffic};
use crate::units::{Length, Speed, Tick};

impl World {
    /// The units that are coupled to a train.
    pub(crate) fn units(&self, train: Slot) -> impl Iterator<Item = Slot> {
        let keys = self.interlocking.routes[train].detail().units.iter();
        keys.filter_map(|unit| self.design.trains.slot(unit.raw()))
    }

    /// Has a unit begin a call at the platform where its leader stands.
    fn begin_call(&mut self, unit: Slot, leader: Slot, (working, arrival): (Working, Tick)) {
        let last = self.interlocking.routes[leader].held().last().map(|step| step.way);
        let is_here = |&it| last.is_some_and(|way| Goal::Platform(it).is_end_of(way, &self.design));
        let call = self.timetable().call(working.service, working.call.into());
        let berth =
            call.and_then(|call| call.platforms.iter().position(is_here)).unwrap_or(0) as u8;
        self.duties[unit].job =
            Some(Working { berth, ..working }.at_stage(Stage::Calling(arrival)));
    }

    /// Makes some units a formation that the first leads.
    fn form(&mut self, units: &[Slot], beat: Tick) {
        let (leader, keys) =
            (self.key(units[0]), units[1..].iter().map(|&it| self.key(it)).collect());
        self.interlocking.routes[units[0]].detail_mut().units = keys;
        self.duties[units[0]].place = Place::OnTrack;
        for &unit in &units[1..] {
            let duty = &mut self.duties[unit];
            (duty.place, duty.pace, duty.denial) = (Place::Coupled(leader), Speed::ZERO, None);
            self.equip(unit);
            self.stand(unit, Length::ZERO, beat);
        }
        self.equip(units[0]);
    }

    /// Has a train wait at its call for the units that are to join it, and couples any that has come.
    pub(super) fn join_units(&mut self, train: Slot, beat: Tick) {
        let Some((working, departure)) = self.call_in_hand(train) else { return };
        let (timetable, mut partners) = (self.timetable(), Vec::new());
        for (coupling, service) in timetable.joinings(working) {
            let is_due = |other: &Slot| {
                let theirs = self.duties[*other].working().filter(|_| *other != train);
                let mut calls = theirs.into_iter().flat_map(|it| {
                    let later = (it.call + u16::from(it.arrival().is_some())..)
                        .map(move |call| Working { call, ..it });
                    later.take_while(|it| it.departure(timetable).is_some_and(|it| it <= departure))
                });
                calls.any(|theirs| timetable.are_to_join(working, theirs))
            };
            let others = self.trains_with(|duty| {
                duty.service.is_some_and(|it| service.covers(it, &self.design))
            });
            partners.extend(
                others.into_iter().filter(is_due).map(|it| (it, departure + coupling.wait.ticks())),
            );
        }
        partners.sort_by_key(|&(other, latest)| (self.key(other), latest));
        for (other, latest) in partners {
            let ready = self.couple([train, other], beat);
            self.keep_waiting(train, ready, [beat, ready.unwrap_or(latest)]);
        }
    }

    /// Couples a train that has drawn up to another. Returns when it has made its call.
    fn couple(&mut self, pair @ [front, rear]: [Slot; 2], beat: Tick) -> Option<Tick> {
        let (leader, offset) =
            self.interlocking.leader(rear, &self.design).filter(|it| it.0 == front)?;
        let (position, working) =
            (self.anchors[front].position + offset, self.duties[rear].heading()?);
        let units: Vec<Slot> =
            pair.into_iter().flat_map(|it| [it].into_iter().chain(self.units(it))).collect();
        let has_come = pair.iter().all(|&it| self.anchors[it].regime == Regime::Standing)
            && driver::is_at(&self.anchors[rear].start(), position - self.fleet.of(front).length)
            && self.interlocking.routes[leader].ahead().is_empty()
            && self.trains(beat).joins(rear, front);
        (has_come && units.len() <= limits::UNITS).then_some(())?;
        let call = self.timetable().call(working.service, working.call.into())?;
        let (due, dwell) =
            (working.start + call.arrival.min(call.departure - call.dwell), call.dwell);
        let arrival = if working.stage == Stage::Positioning { due.max(beat) } else { beat };
        self.interlocking.couple(pair, offset, (&self.design, &self.graph));
        self.form(&units, beat);
        self.begin_call(rear, front, (working, arrival));
        self.stand(front, position, beat);
        Some(arrival + dwell)
    }

    /// Takes a formation's units through the calls that its leader makes, and splits it where they
    /// go different ways.
    pub(super) fn keep_formation(&mut self, leader: Slot, beat: Tick) {
        let (units, own) = (self.units(leader).collect::<Vec<_>>(), self.duties[leader].working());
        for &unit in &units {
            let (Some(own), Some(theirs)) = (own, self.duties[unit].working()) else { continue };
            match (own.stage, theirs.stage) {
                (Stage::Calling(arrival), Stage::Running) => {
                    self.begin_call(unit, leader, (theirs, arrival))
                }
                (Stage::Running, Stage::Calling(arrival)) => {
                    self.finish_call(unit, theirs, [arrival, beat]);
                    self.duties[unit].job = Some(theirs.next_call());
                }
                _ => {}
            }
            self.stand(unit, Length::ZERO, beat);
        }
        if !units.is_empty() && self.duties[leader].pace == Speed::ZERO {
            self.split(leader, units, beat);
        }
    }

    fn split(&mut self, leader: Slot, mut left: Vec<Slot>, beat: Tick) {
        let stay_together =
            |one: Slot, other: Slot| match [one, other].map(|it| self.duties[it].job) {
                [Some(Job::Work(one)), Some(Job::Work(other))] => {
                    one.arrival().and(other.arrival()).is_some()
                        && self.timetable().stay_coupled(one, other)
                }
                _ => false,
            };
        left.insert(0, leader);
        let mut parts: Vec<Vec<Slot>> = Vec::new();
        while !left.is_empty() {
            let mut part = vec![left.remove(0)];
            while let Some(place) =
                left.iter().position(|&unit| part.iter().any(|&it| stay_together(it, unit)))
            {
                part.push(left.remove(place));
            }
            parts.push(part);
        }
        if parts.len() == 1 {
            return;
        }
        // Those that have further to go leave before any whose working ends here.
        parts.sort_by_key(|part| {
            let onward = self
                .call_in_hand(part[0])
                .filter(|(it, _)| it.station(1, self.timetable()).is_some());
            onward.map_or(limits::LAST_TICK, |(_, departure)| departure)
        });
        let (stopped, front) = (self.duties[leader].stopped, self.anchors[leader].position);
        let ends = (
            self.interlocking.routes[leader].detail().leader,
            self.interlocking.follower(leader, &self.design),
        );
        for part in &parts {
            self.form(part, beat);
            self.duties[part[0]].stopped = stopped;
        }
        let order: Vec<Slot> = parts.iter().map(|part| part[0]).collect();
        self.line_up(&order, (leader, front), ends, beat);
    }

    /// Stands trains end to end on the track that `last` holds, with the first at `front`.
    fn line_up(
        &mut self,
        order: &[Slot],
        (last, mut front): (Slot, Length),
        (leader, follower): (Option<Key<Train>>, Option<Slot>),
        beat: Tick,
    ) {
        let mut parts = Vec::new();
        for &part in order {
            // A unit whose front would still be in a depot is shown at its door.
            parts.push((part, front.max(self.interlocking.routes[last].start)));
            front = front - self.fleet.of(part).length;
        }
        self.interlocking.line_up((last, follower), &parts, leader);
        parts.into_iter().for_each(|(part, front)| self.stand(part, front, beat));
    }

    /// Puts a train that has been split off, and is the first to leave, at the end by which it leaves.
    pub(super) fn marshal(&mut self, train: Slot, reverses: bool, beat: Tick) {
        let (design, interlocking) = (&self.design, &self.interlocking);
        let behind = std::iter::successors(Some(train), |&it| interlocking.follower(it, design));
        let last = behind.take(limits::UNITS).last().unwrap_or(train);
        let line =
            std::iter::successors(Some(last), |&it| Some(interlocking.leader(it, design)?.0));
        let mut order: Vec<Slot> = line.take(limits::UNITS + 1).collect();
        let length = order.iter().fold(Length::ZERO, |sum, &it| sum + self.fleet.of(it).length);
        let rear = self.anchors[last].position - self.fleet.of(last).length;
        let route = &interlocking.routes[last];
        if !(2..=limits::UNITS).contains(&order.len())
            || !order.iter().all(|&it| interlocking.routes[it].detail().has_split)
            || rear + length > route.end()
            || reverses && route.origins(rear, &self.graph)[1].is_none()
        {
            return;
        }
        let mut progress = Progress { position: rear + length, ..Progress::default() };
        match reverses {
            true => self.interlocking.routes[last].reverse(length, &mut progress, &self.graph),
            false => order.reverse(),
        }
        order.sort_by_key(|&part| part != train);
        self.line_up(&order, (last, progress.position), (None, None), beat);
    }
}
