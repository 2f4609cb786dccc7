//! Takes one train through its jobs: what to do next, and when.

use hashes::{Page, Slot};

use super::timetable::{PlannedCall, Timetable};
use super::{Duty, Job, MadeCall, Place, PlatformStop, Stage, Trouble, Working, schedule};
use crate::design::{Delivery, Depot, Design, Piece, Train};
use crate::key::Key;
use crate::motion::{Dynamics, Paces, Progress, driver};
use crate::signalling::{Goal, Graph, Holders, Paths, Route};
use crate::units::{Length, Seconds, Speed, Tick, Ticks};

/// How long a train in trouble waits before it tries again.
const RETRY: Ticks = Seconds(10).ticks();

/// An empty train sets off this much, and a tenth of its running time, before it would have to.
const POSITIONING_MARGIN: Ticks = Seconds(5).ticks();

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
    /// Lets people off and on, if there are any, and says when the doors are clear.
    pub(crate) exchange: Option<&'a mut dyn FnMut(&PlatformStop<'_>) -> Tick>,
}

impl Working {
    /// When the train must stand at the platform to keep both of a call's times.
    pub(super) fn due(&self, call: PlannedCall<'_>) -> Tick {
        self.start + call.arrival.min(call.departure - call.dwell)
    }

    /// One of its calls, with any layover at the first.
    pub(super) fn planned(self, index: usize, timetable: Timetable<'_>) -> Option<PlannedCall<'_>> {
        let mut call = timetable.call(self.service, index)?;
        let layover = if index == 0 { self.layover.ticks() } else { Ticks(0) };
        call.arrival = call.arrival - layover;
        Some(call)
    }

    fn at_stage(self, stage: Stage) -> Job {
        Job::Work(Self { stage, ..self })
    }

    fn next_call(self) -> Job {
        Job::Work(Self { call: self.call + 1, stage: Stage::Running, passed: 0, ..self })
    }
}

impl<'a> Dispatch<'a> {
    /// Decides for a train that stands with no path ahead. Returns when to decide again.
    pub(crate) fn at_rest(&mut self) -> Option<Tick> {
        (self.duty.pace, self.duty.trouble, self.duty.denial) = (Speed::ZERO, None, None);
        for _ in 0..STEPS_IN_A_BEAT {
            let next = match (self.duty.place, self.duty.job) {
                (Place::Undelivered, _) => self.deliver(),
                (_, None) => self.take_job(),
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
                self.routes[self.train].set_path(&[way], self.progress);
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
        self.routes[self.train].leave_track(self.holders);
        (self.duty.place, self.duty.trouble) = (Place::Undelivered, Some(Trouble::DoesNotFit));
        self.now + RETRY
    }

    fn take_job(&mut self) -> Next {
        let train = &self.design.trains[self.train];
        let job = schedule::next_job(train, self.duty.taken, self.now, self.timetable);
        (self.duty.job, self.duty.taken) = (Some(job), Some(job.start()));
        Next::Step
    }

    /// Which of a call's goals the train stands at, if any.
    fn goal_reached(&self, call: PlannedCall<'_>) -> Option<usize> {
        call.goals(self.design).position(|goal| self.is_at(goal))
    }

    fn is_at(&self, goal: Goal) -> bool {
        self.routes[self.train].is_at(goal, self.progress, self.design)
    }

    fn stable(&mut self, depot: Key<Depot>, start: Tick) -> Next {
        if self.now < start {
            return Next::Wait(start);
        }
        if self.is_at(Goal::Depot(depot)) {
            self.routes[self.train].leave_track(self.holders);
            *self.progress = Progress::default();
            self.duty.place = Place::Stored(depot);
        }
        if self.duty.place == Place::Stored(depot) || self.design.get(depot).is_none() {
            return self.end_job();
        }
        self.go(&[], [Goal::Depot(depot)].into_iter())
    }

    fn go(&mut self, via: &[Key<Piece>], goals: impl Iterator<Item = Goal> + Clone) -> Next {
        match self.plan(via, goals) {
            Some(plan) => self.set_off(&plan),
            None => self.give_up(Trouble::NoPath),
        }
    }

    fn work(&mut self, working: Working) -> Next {
        // An edit may have taken the call away.
        let Some(call) = self.call(working, 0) else { return self.end_job() };
        let via = call.via.get(working.passed.into()..).unwrap_or_default();
        let stopped = self.progress.stopped.unwrap_or(self.now);
        let stage = match (working.stage, self.goal_reached(call).is_some()) {
            (Stage::Calling(arrival) | Stage::Leaving(arrival), true) => {
                return self.dwell(working, call, arrival);
            }
            (Stage::Calling(_) | Stage::Leaving(_) | Stage::Closing, _) => Stage::Running,
            (Stage::Positioning, true) => Stage::Calling(stopped.max(working.due(call))),
            (Stage::Running, true) => Stage::Calling(stopped),
            // A train that joins a line part way round does not come by the leg.
            (Stage::Positioning, false) => {
                return self.position(working, call, if working.call == 0 { via } else { &[] });
            }
            (Stage::Running, false) => return self.go(via, call.goals(self.design)),
        };
        self.duty.job = Some(working.at_stage(stage));
        // The stop is used up: another call at this platform begins when this one ends.
        self.progress.stopped = None;
        Next::Step
    }

    /// Sends an empty train to its first call, as late as it can safely go.
    fn position(&mut self, working: Working, call: PlannedCall<'_>, via: &[Key<Piece>]) -> Next {
        let Some(plan) = self.plan(via, call.goals(self.design)) else {
            return self.give_up(Trouble::NoPath);
        };
        let track = self.profile(plan.path.iter().copied());
        let time = self.paces.least_time(self.progress, self.dynamics, &track);
        let set_off = working.due(call) - time - Ticks(time.0 / 10) - POSITIONING_MARGIN;
        if self.now < set_off { Next::Wait(set_off) } else { self.set_off(&plan) }
    }

    fn dwell(&mut self, working: Working, call: PlannedCall<'_>, arrival: Tick) -> Next {
        let working = Working { berth: self.goal_reached(call).unwrap_or(0) as u8, ..working };
        self.duty.job = Some(working.at_stage(Stage::Calling(arrival)));
        let delays = self.design.company().delays.filter(|_| !call.platforms.is_empty());
        let delay =
            delays.map_or(Ticks(0), |delays| delays.at(self.key(), working.start, working.call));
        let ready = ((working.start + call.departure).max(arrival + call.dwell) + delay)
            .max(self.held_until);
        let ready = self.open_doors(working, arrival).map_or(ready, |clear| clear.max(ready));
        if self.now < ready {
            return Next::Wait(ready);
        }
        let onward = self.call(working, 1);
        let plan = match onward
            .filter(|&next| !next.via.is_empty() || self.goal_reached(next).is_none())
        {
            Some(next) => match self.plan(next.via, next.goals(self.design)) {
                None => return self.give_up(Trouble::NoPath),
                plan => plan.filter(|plan| plan.reverses || !plan.path.is_empty()),
            },
            None => None,
        };
        let Some(plan) = plan else {
            self.finish_call(working, arrival);
            self.duty.job = onward.map(|_| working.next_call());
            return Next::Step;
        };
        self.duty.job = Some(working.at_stage(Stage::Leaving(arrival)));
        self.set_off(&plan)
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
        let next = match self.duty.taken.map(after) {
            Some(Job::Work(next)) if next.stage == Stage::Closing => Some(next),
            _ => None,
        };
        let rounds = [Some(working), next.filter(|next| next.service == working.service)];
        let halt = PlatformStop {
            now,
            arrival,
            train: self.key(),
            line,
            stop,
            station,
            timetable,
            rounds,
        };
        self.exchange.as_mut().map(|exchange| exchange(&halt))
    }

    fn key(&self) -> Key<Train> {
        Key::from_raw(self.routes.key(self.train))
    }

    fn finish_call(&mut self, working: Working, arrival: Tick) {
        let Some(call) = self.call(working, 0) else { return };
        self.calls.push(MadeCall {
            service: working.service,
            start: working.start,
            index: working.call,
            train: self.key(),
            platform: call
                .platforms
                .get(usize::from(working.berth))
                .or(call.platforms.first())
                .copied(),
            planned_arrival: working.start + call.arrival,
            arrival,
            planned_departure: working.start + call.departure,
            departure: self.now,
        });
    }
}
