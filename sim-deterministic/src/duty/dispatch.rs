//! Takes one train through its jobs: what to do next, and when.

use hashes::{Page, Slot};

use super::navigation::WayOn;
use super::timetable::{PlannedCall, Timetable};
use super::{
    Cancellation, Duty, Job, MadeCall, Place, PlatformStop, Stage, Trouble, Working, schedule,
};
use crate::design::{Delivery, Depot, Design, Piece, Train};
use crate::key::Key;
use crate::motion::{Dynamics, Paces, Progress, driver};
use crate::signalling::{Goal, Graph, Holders, Paths, Route};
use crate::units::{BEAT, Length, Seconds, Speed, Tick, Ticks, WEEK};

/// How long a train in trouble waits before it tries again.
const RETRY: Ticks = Seconds(10).ticks();

/// An empty train sets off this much, and a tenth of its running time, before it would have to.
const POSITIONING_MARGIN: Ticks = Seconds(5).ticks();

/// And this much more if it is to be coupled there, since one unit must wait for the other.
const COUPLING_MARGIN: Ticks = Seconds(90).ticks();

/// What going into a depot and coming out again takes, beyond the way there and back.
const STABLING_MARGIN: Ticks = Seconds(120).ticks();

/// The most steps of its duty that a train gets through in one beat without moving.
const STEPS_IN_A_BEAT: usize = 16;

/// What a standing train does once a step of its duty is settled.
pub(super) enum Next {
    Step,
    /// Nothing until this tick.
    Wait(Tick),
    /// Nothing until it has moved, or been edited.
    Rest,
}

/// What a train's duty leaves to be settled with other trains at the end of the beat.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Referral {
    /// It has units, or is at a call that may wait for another train.
    Calls,
    /// It would set off, but shares its track.
    Leaves { reverses: bool },
    /// It has been sent to a depot, and cannot get there by itself.
    Haul,
}

/// One train at one beat, with the parts of the world that its duty reads and writes.
pub(crate) struct Dispatch<'a> {
    pub(crate) now: Tick,
    pub(crate) train: Slot,
    pub(crate) duty: Duty,
    pub(crate) held_until: Tick,
    pub(crate) progress: &'a mut Progress,
    pub(crate) dynamics: &'a Dynamics,
    pub(crate) design: &'a Design,
    pub(crate) timetable: Timetable<'a>,
    pub(crate) graph: &'a Graph,
    pub(crate) paces: &'a mut Paces,
    pub(crate) paths: &'a mut Paths,
    pub(crate) routes: &'a mut Page<Route>,
    pub(crate) holders: &'a Holders,
    pub(crate) calls: &'a mut Vec<MadeCall>,
    pub(crate) cancellations: &'a mut Vec<Cancellation>,
    pub(crate) referral: Option<Referral>,
    /// Whether it came to rest in this beat.
    pub(crate) has_just_stopped: bool,
    /// Lets people off and on, if there are any, and says when the doors are clear.
    pub(crate) exchange: Option<&'a mut dyn FnMut(&PlatformStop<'_>) -> Tick>,
}

impl<'a> Dispatch<'a> {
    /// Decides for a train that stands with no path ahead. Returns when to decide again.
    pub(crate) fn at_rest(&mut self) -> Option<Tick> {
        if self.duty.pace > Speed::ZERO {
            self.has_just_stopped = true;
            let stopped = self.progress.stopped.unwrap_or(self.now).second();
            self.duty.stopped = if self.dynamics.reversal.0 > 0 { stopped } else { Seconds(0) };
        }
        (self.duty.pace, self.duty.trouble, self.duty.denial) = (Speed::ZERO, None, None);
        for _ in 0..STEPS_IN_A_BEAT {
            let next = match (self.duty.place, self.duty.job) {
                (Place::Undelivered, _) => self.deliver(),
                (Place::Coupled(_), _) => self.ride(),
                _ if self.has_units() && !self.duty.is_under_way() => self.refer(),
                (_, None) => match self.duty.recalled {
                    Some(since) => self.sit_out(since),
                    None => self.take_job(),
                },
                (_, Some(Job::Stable(depot, start))) => self.stable(depot, start),
                (_, Some(Job::Work(working))) => self.work(working),
            };
            match next {
                Next::Step => {}
                Next::Wait(tick) => return Some(tick),
                Next::Rest => return None,
            }
        }
        Some(self.now)
    }

    /// Acts on the interlocking's answer, for a train that stands or has been kept waiting.
    /// Returns when to decide again, if the answer calls for that.
    pub(crate) fn after_signalling(&mut self) -> Option<Tick> {
        let authority = self.routes[self.train].authority();
        if self.routes[self.train].held().is_empty() {
            return None;
        }
        if std::mem::replace(&mut self.duty.place, Place::OnTrack) == Place::Undelivered {
            return Some(self.appear(authority));
        }
        if let Some(Job::Work(working)) = self.duty.job
            && self.duty.pace > Speed::ZERO
            && !driver::is_at(self.progress, authority)
        {
            match working.stage {
                Stage::Leaving(arrival) => {
                    self.finish_call(working, arrival);
                    self.duty.job = Some(working.next_call());
                    self.set_pace(working, 1);
                    self.referral = self.has_units().then_some(Referral::Calls);
                }
                Stage::Running => self.set_pace(working, 0),
                Stage::Positioning | Stage::Closing | Stage::Calling(_) => {}
            }
        }
        None
    }

    pub(super) fn call(&self, working: Working, onward: usize) -> Option<PlannedCall<'a>> {
        working.planned(usize::from(working.call) + onward, self.timetable)
    }

    fn give_up(&mut self, trouble: Trouble) -> Next {
        self.duty.trouble = Some(trouble);
        Next::Wait(self.now + RETRY)
    }

    pub(super) fn has_units(&self) -> bool {
        !self.routes[self.train].detail().units.is_empty()
    }

    fn refer(&mut self) -> Next {
        self.referral = Some(Referral::Calls);
        Next::Wait(self.now + BEAT)
    }

    /// A unit that is coupled to another has only its doors to see to.
    fn ride(&mut self) -> Next {
        if let Some(Job::Work(working @ Working { stage: Stage::Calling(arrival), .. })) =
            self.duty.job
        {
            self.open_doors(working, arrival);
        }
        Next::Rest
    }

    /// Notes that a working's calls from one index up to another are not to be made.
    pub(super) fn cancel(&mut self, working: Working, indices: std::ops::Range<usize>) {
        self.cancellations.extend(working.cancellation(self.key(), indices, self.timetable));
    }

    fn end_job(&mut self) -> Next {
        self.duty.job = None;
        Next::Step
    }

    fn deliver(&mut self) -> Next {
        match self.design.trains[self.train].delivery {
            Delivery::Depot(depot) => {
                self.duty.place = Place::Stored(depot);
                Next::Step
            }
            Delivery::Track { way, .. } if self.graph.is_open(self.edge(way)) => {
                let (path, track) = ([self.edge(way)], (self.design, self.graph));
                self.routes[self.train].set_path(&path, self.progress, track);
                Next::Rest
            }
            Delivery::Track { .. } => self.give_up(Trouble::NoPath),
        }
    }

    /// Stands a new train on the piece it was granted, unless an edit has made that too short.
    fn appear(&mut self, piece_length: Length) -> Tick {
        if let Delivery::Track { front, .. } = self.design.trains[self.train].delivery
            && (self.dynamics.length..=piece_length).contains(&front.length())
        {
            self.progress.position = front.length();
            return self.now;
        }
        self.routes[self.train].leave_track((self.train, self.holders));
        (self.duty.place, self.duty.trouble) = (Place::Undelivered, Some(Trouble::DoesNotFit));
        self.now + RETRY
    }

    pub(super) fn next_job(&self) -> Job {
        let train = &self.design.trains[self.train];
        schedule::next_job(train, self.duty.taken, self.now, self.timetable)
    }

    /// The depot for a train that takes up a roster to wait in, if it would be in others' way at
    /// the platform and has the time to go there and back.
    fn depot_to_wait_in(&mut self, next: Working) -> Option<Key<Depot>> {
        let service = Some(next.service).filter(|&it| self.timetable.has_plan(it))?;
        let plan = service.line(self.design)?.plan.as_ref()?;
        let is_before_it = |time: &Seconds| {
            let until = (time.ticks().0 - self.now.0).rem_euclid(WEEK.ticks().0);
            self.now + Ticks(until) < next.start
        };
        plan.departures().into_iter().filter(is_before_it).nth(1)?;
        let Delivery::Depot(depot) = self.design.trains[self.train].delivery else { return None };
        let WayOn::Go(way) = self.navigator().way_to(Goal::Depot(depot)) else { return None };
        let time = self.running_time(&way);
        (self.now + time + time + STABLING_MARGIN < next.start).then_some(depot)
    }

    fn take_job(&mut self) -> Next {
        let mut job = self.next_job();
        if self.duty.place != Place::OnTrack && job.start() > self.now {
            job = job.joined_from_afar();
        } else if let Some(next) = job.working().filter(|_| self.duty.taken.is_none())
            && let Some(depot) = self.depot_to_wait_in(next)
        {
            self.duty.job = Some(Job::Stable(depot, self.now));
            self.duty.taken = Some(next.start - Ticks(1));
            return Next::Step;
        }
        (self.duty.job, self.duty.taken) = (Some(job), Some(job.start()));
        while self.duty.working().is_some_and(|working| self.drop_cycle(working)) {}
        Next::Step
    }

    /// Takes the next cycle in place of one that has yet to leave, if the train is too late for that.
    fn drop_cycle(&mut self, late: Working) -> bool {
        let train = &self.design.trains[self.train];
        let is_scheduled = self.duty.taken == Some(late.start);
        let next =
            is_scheduled.then(|| schedule::cycle_instead(train, late, self.now, self.timetable));
        let Some(next) = next.flatten() else { return false };
        self.cancel(late, 0..usize::MAX);
        (self.duty.job, self.duty.taken) = (Some(next), Some(next.start()));
        true
    }

    /// Which of a call's goals the train stands at, if any.
    fn goal_reached(&self, call: PlannedCall<'_>) -> Option<usize> {
        let way = self.routes[self.train].stands_at(self.progress)?;
        let is_berth = |&it| self.design.berth(it).is_some_and(|ends| ends.contains(&way));
        let berth = call.platforms.iter().position(is_berth);
        berth.or((call.waypoint == Some(way.piece)).then_some(call.platforms.len()))
    }

    fn is_at(&self, goal: Goal) -> bool {
        self.routes[self.train].is_at(goal, self.progress, self.design)
    }

    fn stable(&mut self, depot: Key<Depot>, start: Tick) -> Next {
        if self.now < start {
            return Next::Wait(start);
        }
        if self.is_at(Goal::Depot(depot)) {
            let (route, owner) = (&mut self.routes[self.train], (self.train, self.holders));
            route.release(route.held().len(), self.now.second(), owner, self.graph);
            route.leave_track(owner);
            *self.progress = Progress::default();
            self.duty.place = Place::Stored(depot);
            // It is replaced at the end of this beat, and must not have set off again by then.
            if self.routes[self.train].former_stock().is_some() {
                return Next::Wait(self.now + BEAT);
            }
        }
        if self.duty.place == Place::Stored(depot) || self.design.get(depot).is_none() {
            return self.end_job();
        }
        if let Some(next) = self.obey() {
            return next;
        }
        match self.navigator().way_to(Goal::Depot(depot)) {
            WayOn::Go(plan) => self.set_off(&plan),
            WayOn::Rejoin(_) | WayOn::Abandon | WayOn::Blocked => self.give_up(Trouble::NoPath),
        }
    }

    /// Acts on the way on that a train has found to one of its calls.
    fn take_way(&mut self, way: WayOn, working: Working, index: usize) -> Next {
        let rejoins = match way {
            WayOn::Go(plan) => return self.set_off(&plan),
            WayOn::Blocked => return self.give_up(Trouble::NoPath),
            WayOn::Rejoin(call) => Some(call),
            WayOn::Abandon => None,
        };
        if let Some(arrival) = working.arrival() {
            self.finish_call(working, arrival);
        }
        if working.stage != Stage::Positioning {
            self.cancel(working, index..rejoins.map_or(usize::MAX, usize::from));
        }
        self.duty.job =
            rejoins.map(|call| Working { call, passed: 0, ..working }.at_stage(Stage::Positioning));
        Next::Step
    }

    fn work(&mut self, working: Working) -> Next {
        // An edit may have taken the call away.
        let (Some(call), index) = (self.call(working, 0), working.call.into()) else {
            return self.end_job();
        };
        let stopped = self.progress.stopped.unwrap_or(self.now);
        let reached = self.goal_reached(call);
        let is_there = match (working.stage, reached) {
            (Stage::Positioning, Some(_)) if call.platforms.len() > 1 => {
                self.navigator().goals(working, index).into_iter().any(|goal| self.is_at(goal))
            }
            (Stage::Calling(_), None) => self.routes[self.train].detail().has_split,
            (_, reached) => reached.is_some(),
        };
        let is_on_its_way = matches!(working.stage, Stage::Positioning | Stage::Running);
        if let Some(next) = (is_on_its_way && !is_there).then(|| self.obey()).flatten() {
            return next;
        }
        let stage = match (working.stage, is_there) {
            (Stage::Calling(arrival) | Stage::Leaving(arrival), true) => {
                let berth = reached.map_or(working.berth, |berth| berth as u8);
                return self.dwell(Working { berth, ..working }, call, arrival);
            }
            (Stage::Calling(_) | Stage::Leaving(_) | Stage::Closing, _) => Stage::Running,
            (Stage::Positioning, true) => Stage::Calling(stopped.max(working.due(call))),
            (Stage::Running, true) => Stage::Calling(stopped),
            (Stage::Positioning, false) => return self.position(working, call),
            (Stage::Running, false) => {
                let way =
                    self.navigator().way_to_call(working, index, working.waypoints_left(call));
                return self.take_way(way, working, index);
            }
        };
        self.duty.job = Some(working.at_stage(stage));
        // The stop is used up: another call at this platform begins when this one ends.
        self.progress.stopped = None;
        Next::Step
    }

    /// Sends an empty train to its first call, as late as it can safely go.
    fn position(&mut self, working: Working, call: PlannedCall<'_>) -> Next {
        let index = working.call.into();
        let way = self.navigator().way_to_call(working, index, working.waypoints_left(call));
        if let WayOn::Go(plan) = &way {
            let time = self.running_time(plan);
            let coupling =
                self.timetable.joinings(working).next().map_or(Ticks(0), |_| COUPLING_MARGIN);
            let set_off =
                working.due(call) - time - Ticks(time.0 / 10) - POSITIONING_MARGIN - coupling;
            if self.now < set_off {
                return Next::Wait(set_off);
            }
        }
        // One that a lock has put out of place goes any way that it can.
        let is_closed = |&piece: &Key<Piece>| self.design.get(piece).is_some_and(|it| it.is_closed);
        let waypoints = working.waypoints_left(call);
        if matches!(way, WayOn::Blocked)
            && !waypoints.is_empty()
            && !waypoints.iter().any(is_closed)
            && matches!(self.navigator().way_to_call(working, index, &[]), WayOn::Go(_))
        {
            self.duty.job = Some(Job::Work(Working { passed: call.via.len() as u16, ..working }));
            return Next::Step;
        }
        self.take_way(way, working, index)
    }

    /// When a train may leave a call, as far as its own times and its passengers go.
    fn ready(&mut self, working: Working, call: PlannedCall<'_>, arrival: Tick) -> Tick {
        let company = self.design.company();
        let train = (!company.dispatching.delays_by_run).then(|| self.key());
        let delays = company.delays.filter(|_| !call.platforms.is_empty());
        let delay = delays.map_or(Ticks(0), |delays| delays.at(working, train));
        let ready = ((working.start + call.departure).max(arrival + call.dwell) + delay)
            .max(self.held_until)
            .max(self.duty.not_before.tick());
        self.open_doors(working, arrival).map_or(ready, |clear| clear.max(ready))
    }

    fn dwell(&mut self, working: Working, call: PlannedCall<'_>, arrival: Tick) -> Next {
        let working = Working { stage: Stage::Calling(arrival), ..working };
        self.duty.job = Some(Job::Work(working));
        let ready = self.ready(working, call, arrival);
        let minds_others = self.has_units()
            || self.timetable.joinings(working).next().is_some()
            || self.timetable.connections(working).next().is_some();
        if minds_others && (self.now < ready || self.has_just_stopped) {
            return self.refer();
        }
        if self.now < ready {
            return Next::Wait(ready);
        }
        if let Some(next) = self.obey() {
            return next;
        }
        let (onward, index) = (self.call(working, 1), usize::from(working.call) + 1);
        let elsewhere =
            onward.filter(|&next| !next.via.is_empty() || self.goal_reached(next).is_none());
        match elsewhere.map(|next| self.navigator().way_to_call(working, index, next.via)) {
            Some(WayOn::Go(plan)) if plan.reverses || !plan.path.is_empty() => {
                if self.drop_cycle(working) {
                    return Next::Step;
                }
                if let Some(wait) = self.hindrance(&plan) {
                    return wait;
                }
                self.duty.job = Some(working.at_stage(Stage::Leaving(arrival)));
                self.set_off(&plan)
            }
            Some(WayOn::Go(_)) | None => {
                self.finish_call(working, arrival);
                self.duty.job = onward.map(|_| working.next_call());
                Next::Step
            }
            Some(way) => self.take_way(way, working, index),
        }
    }

    /// Lets people off and on, once the call has begun. Returns when they are through.
    fn open_doors(&mut self, working: Working, arrival: Tick) -> Option<Tick> {
        if self.exchange.is_none() || self.now < arrival {
            return None;
        }
        let (design, timetable, now) = (self.design, self.timetable, self.now);
        let (line, stop) = (working.service.line_key(design)?, working.call);
        let station = design.station_of(design.get(line)?.stops.get(usize::from(stop))?)?;
        let after =
            |taken| schedule::next_job(&design.trains[self.train], Some(taken), now, timetable);
        let next =
            if let Some(Job::Work(next)) = self.duty.taken.map(after) { Some(next) } else { None };
        let goes_round =
            |next: &Working| next.stage == Stage::Closing && next.service == working.service;
        let rounds = [Some(working), next.filter(goes_round)];
        let is_through = |next: &Working| {
            timetable.runs_through(working, next.service) && self.call(working, 1).is_none()
        };
        let runs_into = next.filter(is_through).and_then(|next| next.service.line_key(design));
        let halt = PlatformStop {
            now,
            arrival,
            train: self.key(),
            stock: self.routes[self.train].stock(self.train, design),
            line,
            stop,
            station,
            timetable,
            rounds,
            runs_into,
        };
        self.exchange.as_mut().map(|exchange| exchange(&halt))
    }

    fn key(&self) -> Key<Train> {
        Key::from_raw(self.routes.key(self.train))
    }

    pub(super) fn finish_call(&mut self, working: Working, arrival: Tick) {
        self.calls.extend(working.made(self.key(), [arrival, self.now], self.timetable));
    }
}
