//! Carrying out what a controller has told a train to do, in place of what its schedule says.

use super::dispatch::{Dispatch, Next, Referral};
use super::navigation::{Plan, WayOn};
use super::{Job, Place, Stage, Working, schedule};
use crate::commands::Instruction;
use crate::design::{Delivery, Depot, Work};
use crate::key::Key;
use crate::signalling::{Goal, Goals};
use crate::units::{Seconds, Speed, Tick, Ticks};

/// A train that is sent to a depot is hauled there once it has stood for this long.
const HAULED_AFTER: Ticks = Seconds(5 * 60).ticks();

/// A train that is no later than this has no lateness to reset.
const ON_TIME: Ticks = Seconds(30).ticks();

/// How many depots are tried for one that a train can reach.
const DEPOTS_TRIED: usize = 16;

impl Working {
    /// The first call that it has yet to begin.
    fn next_to_begin(self) -> usize {
        usize::from(self.call) + usize::from(self.arrival().is_some())
    }
}

impl Dispatch<'_> {
    /// Acts on what cannot wait until the train next stands. Returns when it must be looked at again.
    pub(crate) fn take_instruction(&mut self) -> Option<Tick> {
        let is_moving = self.progress.speed > Speed::ZERO;
        let is_redirected = match (self.duty.instruction, self.duty.place, self.duty.working()) {
            (_, Place::Undelivered | Place::Coupled(_), _) => false,
            (Some(Instruction::SendToDepot), ..) => self.recall(),
            (Some(Instruction::SkipStop), _, Some(working)) if is_moving && !self.has_units() => {
                self.skip(working);
                true
            }
            _ => false,
        };
        if is_redirected && is_moving {
            self.run_on();
        }
        let stood = self.duty.recalled.as_mut().filter(|_| self.duty.place == Place::OnTrack)?;
        if is_moving || self.progress.stopped.is_some() {
            *stood = self.now.second();
        }
        let haul = stood.tick() + HAULED_AFTER;
        self.referral = (self.now >= haul).then_some(Referral::Haul);
        Some(haul.max(self.now))
    }

    /// Acts on what waits until a train is free to leave where it stands.
    pub(super) fn obey(&mut self) -> Option<Next> {
        let instruction = self.duty.instruction.filter(|_| !self.has_units())?;
        let is_out = self.duty.place == Place::OnTrack;
        if instruction == Instruction::Reverse && is_out {
            return self.turn_back();
        }
        self.duty.instruction = None;
        match (instruction, self.duty.working()?) {
            (Instruction::SkipStop, working) => self.skip(working),
            (Instruction::ResetLateness, working) => self.catch_up(working)?,
            (Instruction::Reverse | Instruction::SendToDepot, _) => return None,
        }
        Some(Next::Step)
    }

    /// Ends any call in hand, and leaves out those after it up to an index.
    fn leave_out(&mut self, working: Working, until: usize) {
        working.arrival().inspect(|&arrival| self.finish_call(working, arrival.min(self.now)));
        self.cancel(working, working.next_to_begin()..until);
    }

    /// Makes a later call the one in hand. The train runs empty to it unless it stays `in_service`.
    fn go_on_to(&mut self, working: Working, index: usize, in_service: bool) {
        self.leave_out(working, index);
        let stage = if in_service { Stage::Running } else { Stage::Positioning };
        let later = Working { call: index as u16, passed: 0, stage, ..working };
        self.duty.job = self.call(later, 0).map(|_| Job::Work(later));
    }

    fn skip(&mut self, working: Working) {
        self.duty.instruction = None;
        self.go_on_to(working, working.next_to_begin() + 1, working.stage != Stage::Positioning);
    }

    /// The depots of its schedule, the one that it came from and then any other.
    fn depots(&self) -> Vec<Key<Depot>> {
        let train = &self.design.trains[self.train];
        let planned = schedule::slots_from(&train.schedule, self.now);
        let planned = planned.filter_map(|slot| match slot.work {
            Work::Depot(depot) => Some(depot),
            Work::Line(..) | Work::Run(_) => None,
        });
        let first = if let Delivery::Depot(it) = train.delivery { Some(it) } else { None };
        let others = self.design.iter::<Depot>().map(|(key, _)| key);
        planned.take(1).chain(first).chain(others).take(DEPOTS_TRIED).collect()
    }

    /// Gives up the job in hand for a depot. Says whether there is one.
    fn recall(&mut self) -> bool {
        self.duty.instruction = None;
        let depots = if let Place::Stored(it) = self.duty.place { vec![it] } else { self.depots() };
        let mut navigator = self.navigator();
        let is_in_reach = |it: &&_| matches!(navigator.way_to(Goal::Depot(**it)), WayOn::Go(_));
        let Some(&depot) = depots.iter().find(is_in_reach).or(depots.first()) else { return false };
        match self.duty.job {
            // One that is still to start goes back into the schedule.
            Some(job) if job.start() > self.now && self.duty.taken == Some(job.start()) => {
                self.duty.taken = Some(job.start() - Ticks(1));
            }
            Some(Job::Work(working)) => self.leave_out(working, usize::MAX),
            Some(Job::Stable(..)) | None => {}
        }
        self.duty.job = Some(Job::Stable(depot, self.now));
        self.duty.recalled = Some(self.now.second());
        true
    }

    /// Keeps a recalled train in its depot, and leaves out its work, until a slot begins.
    pub(super) fn sit_out(&mut self, since: Seconds) -> Next {
        let (train, job) = (&self.design.trains[self.train], self.next_job());
        let is_fresh =
            job.start() > since.tick() && schedule::begins_slot(&train.schedule, job.start());
        if is_fresh || self.duty.place == Place::OnTrack {
            self.duty.recalled = None;
        } else if self.now < job.start() {
            return Next::Wait(job.start());
        } else {
            self.duty.taken = Some(job.start());
            job.working().inspect(|&working| self.leave_out(working, usize::MAX));
        }
        Next::Step
    }

    fn goals_of(&mut self, job: Job) -> Goals {
        match job {
            Job::Work(working) => self.navigator().goals(working, working.call.into()),
            Job::Stable(depot, _) => Goals::from_elem(Goal::Depot(depot), 1),
        }
    }

    /// Gives a moving train a path on to its new job, if there is one. Otherwise it stops where its
    /// authority ends, and finds one from there.
    fn run_on(&mut self) -> Option<()> {
        let job = self.duty.job?;
        let via = job.working().and_then(|it| Some(it.waypoints_left(self.call(it, 0)?)));
        let (goals, mut navigator) = (self.goals_of(job), self.navigator());
        navigator.origins[1] = None;
        let plan = navigator.direct(via.unwrap_or_default(), &goals)?;
        self.routes[self.train].run_on(&plan.path, (self.design, self.graph));
        (self.duty.has_choice, self.duty.pace) = (plan.has_choice, self.dynamics.top_speed);
        Some(())
    }

    /// The way to a job that begins by reversing.
    fn way_back_to(&mut self, job: Job) -> Option<Plan> {
        let (goals, mut navigator) = (self.goals_of(job), self.navigator());
        navigator.origins[0] = None;
        navigator.direct(&[], &goals).filter(|plan| !plan.path.is_empty())
    }

    /// Reverses for the first place that the train is due at and can reach that way. Where there is
    /// none it goes on as usual, and tries again at its next stand.
    fn turn_back(&mut self) -> Option<Next> {
        let (route, in_hand) = (&self.routes[self.train], self.duty.job?);
        if route.detail().leader.is_some() || route.is_followed(self.train, self.holders) {
            return None;
        }
        let timetable = self.timetable;
        let calls = in_hand.working().into_iter().flat_map(|working| {
            let indices = working.next_to_begin()..timetable.calls(working.service).count();
            indices.map(move |call| Job::Work(Working { call: call as u16, ..working }))
        });
        let last = in_hand.working().map_or(in_hand, |_| self.next_job());
        let mut jobs = calls.map(|job| (job, false)).chain([(last, last != in_hand)]);
        let (job, is_next, plan) =
            jobs.find_map(|(job, is_next)| Some((job, is_next, self.way_back_to(job)?)))?;
        if let Some(wait) = self.hindrance(&plan) {
            return Some(wait);
        }
        match (in_hand, job) {
            (Job::Work(working), Job::Work(later)) if !is_next => {
                let is_usual = usize::from(later.call) == working.next_to_begin();
                let in_service = is_usual && working.stage != Stage::Positioning;
                self.go_on_to(working, later.call.into(), in_service);
            }
            (Job::Work(working), _) => {
                self.leave_out(working, usize::MAX);
                (self.duty.job, self.duty.taken) =
                    (Some(job.joined_from_afar()), Some(job.start()));
            }
            (Job::Stable(..), _) => {}
        }
        self.duty.instruction = None;
        Some(self.set_off(&plan))
    }

    /// Whether the train could run empty to a call and be there by this long after it is due.
    fn is_in_time(&mut self, working: Working, index: usize, grace: Ticks) -> bool {
        let Some(call) = self.timetable.call(working.service, index) else { return false };
        let (spare, mut navigator) =
            ((working.due(call) + grace).since(self.now), self.navigator());
        let plan = (spare >= Ticks(0)).then(|| {
            let goals = navigator.goals(working, index);
            navigator.direct(&[], &goals)
        });
        plan.flatten().is_some_and(|plan| {
            let turning = if plan.reverses { self.dynamics.reversal.ticks() } else { Ticks(0) };
            self.running_time(&plan) + turning <= spare
        })
    }

    /// Leaves out every call until the first that the train can make on time, if it is late.
    fn catch_up(&mut self, mut working: Working) -> Option<()> {
        let is_punctual = match working.arrival() {
            Some(_) => self.now <= working.departure(self.timetable)? + ON_TIME,
            None => self.is_in_time(working, working.call.into(), ON_TIME),
        };
        (!is_punctual).then_some(())?;
        loop {
            let mut later = working.next_to_begin()..self.timetable.calls(working.service).count();
            let call = later.find(|&index| self.is_in_time(working, index, Ticks(0)));
            // With no way to anywhere, it does not give up work that is still to start.
            let call = call.or((working.start > self.now).then_some(working.next_to_begin()));
            self.go_on_to(
                working,
                call.unwrap_or(self.timetable.calls(working.service).count()),
                false,
            );
            let next = self.next_job();
            let Some(next) = next.working().filter(|_| call.is_none()) else { return Some(()) };
            (working, self.duty.taken) = (next, Some(next.start));
        }
    }
}
