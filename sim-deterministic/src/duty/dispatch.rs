//! Takes one train through its jobs: when to leave, by which path, and how fast.

use hashes::Slot;

use super::{Duty, Job, MadeCall, Place, Stage, Trouble, Working, schedule};
use crate::design::{Call, Delivery, Depot, Design, Way};
use crate::key::Key;
use crate::motion::driver::{self, Stretch};
use crate::motion::{Dynamics, Progress, pace};
use crate::signalling::{Edge, Goal, Graph, Interlocking, Origin, Paths};
use crate::units::{Length, Seconds, Speed, Tick, Ticks};

/// How long a train in trouble waits before it tries again.
const RETRY: Ticks = Seconds(10).ticks();

/// A paced train aims this much early, since the pace is only an estimate.
const PACE_MARGIN: Ticks = Seconds(1).ticks();

/// An empty train sets off this much, and a tenth of its running time, before it would have to.
const POSITIONING_MARGIN: Ticks = Seconds(5).ticks();

/// The most steps of its duty that a train gets through in one beat without moving.
const STEPS_IN_A_BEAT: usize = 16;

/// What a standing train does once a step of its duty is settled.
enum Next {
    Step,
    /// Nothing until this tick.
    Wait(Tick),
    /// Nothing until it has moved, or been edited.
    Rest,
}

/// A way of getting somewhere.
struct Plan {
    reverses: bool,
    path: Vec<Way>,
}

/// One train at one beat, with the parts of the world that its duty reads and writes.
pub(crate) struct Dispatch<'a> {
    pub(crate) now: Tick,
    pub(crate) train: Slot,
    pub(crate) duty: Duty,
    pub(crate) progress: &'a mut Progress,
    pub(crate) dynamics: &'a Dynamics,
    pub(crate) design: &'a Design,
    pub(crate) graph: &'a Graph,
    pub(crate) paths: &'a mut Paths,
    pub(crate) interlocking: &'a mut Interlocking,
    pub(crate) calls: &'a mut Vec<MadeCall>,
}

impl Working {
    /// When the train must stand at the platform to keep both of a call's times.
    fn due(&self, call: &Call) -> Tick {
        self.start + call.arrival.ticks().min(call.departure.ticks() - call.dwell.ticks())
    }

    fn next_call(self, stage: Stage) -> Job {
        Job::Work(Self { call: self.call + 1, stage, ..self })
    }
}

impl<'a> Dispatch<'a> {
    /// Decides for a train that stands with no path ahead. Returns when to decide again.
    pub(crate) fn at_rest(&mut self) -> Option<Tick> {
        (self.duty.pace, self.duty.trouble) = (Speed::ZERO, None);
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
        let authority = self.interlocking.authority(self.train);
        if self.interlocking.held(self.train).is_empty() {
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
                    self.duty.job = Some(working.next_call(Stage::Running));
                    self.set_pace(working, 1);
                }
                Stage::Running => self.set_pace(working, 0),
                Stage::Positioning | Stage::Calling(_) => {}
            }
        }
        None
    }

    fn call(&self, working: Working, onward: usize) -> Option<&'a Call> {
        self.design.get(working.run)?.calls.get(usize::from(working.call) + onward)
    }

    fn platform_goal(&self, call: &Call) -> Goal {
        Goal::Piece(self.design.platforms[self.design.slot(call.platform)].piece)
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
            Delivery::Track { way, .. } => {
                self.interlocking.set_path(self.train, &[way], self.progress);
                match self.interlocking.look_ahead(self.train, self.design, self.graph) {
                    crate::signalling::Answer::Broken => {
                        self.interlocking.drop_path(self.train);
                        self.give_up(Trouble::NoPath)
                    }
                    _ => Next::Rest,
                }
            }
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
        self.interlocking.leave_track(self.train);
        (self.duty.place, self.duty.trouble) = (Place::Undelivered, Some(Trouble::DoesNotFit));
        self.now + RETRY
    }

    fn take_job(&mut self) -> Next {
        let train = &self.design.trains[self.train];
        match schedule::next_job(train, self.duty.taken, self.now, self.design) {
            Some((job, start)) => {
                (self.duty.job, self.duty.taken) = (Some(job), Some(start));
                Next::Step
            }
            None => Next::Rest,
        }
    }

    fn is_at(&self, goal: Goal) -> bool {
        self.interlocking.held(self.train).last().is_some_and(|last| {
            driver::is_at(self.progress, last.stretch.end) && goal.is_end_of(last.way, self.design)
        })
    }

    fn stable(&mut self, depot: Key<Depot>, start: Tick) -> Next {
        if self.now < start {
            return Next::Wait(start);
        }
        if self.is_at(Goal::Depot(depot)) {
            self.interlocking.leave_track(self.train);
            *self.progress = Progress::default();
            self.duty.place = Place::Stored(depot);
        }
        if self.duty.place == Place::Stored(depot) || self.design.get(depot).is_none() {
            return self.end_job();
        }
        match self.plan(&[], Goal::Depot(depot)) {
            Some(plan) => self.set_off(&plan),
            None => self.give_up(Trouble::NoPath),
        }
    }

    fn work(&mut self, working: Working) -> Next {
        // An edit may have taken the call away.
        let Some(call) = self.call(working, 0) else {
            return self.end_job();
        };
        let goal = self.platform_goal(call);
        let stage = match (working.stage, self.is_at(goal)) {
            (Stage::Calling(arrival) | Stage::Leaving(arrival), true) => {
                return self.dwell(working, call, arrival);
            }
            (Stage::Calling(_) | Stage::Leaving(_), false) => Stage::Running,
            (Stage::Positioning, true) => {
                Stage::Calling(self.progress.stopped.unwrap_or(self.now).max(working.due(call)))
            }
            (Stage::Running, true) => Stage::Calling(self.progress.stopped.unwrap_or(self.now)),
            (Stage::Positioning, false) => return self.position(working, call),
            // An edit has cut the leg short, and some of its `via` may lie behind.
            (Stage::Running, false) => {
                return match self.plan(&[], goal) {
                    Some(plan) => self.set_off(&plan),
                    None => self.give_up(Trouble::NoPath),
                };
            }
        };
        self.duty.job = Some(Job::Work(Working { stage, ..working }));
        // The stop is used up: another call at this platform begins when this one ends.
        self.progress.stopped = None;
        Next::Step
    }

    /// Sends an empty train to its first call, as late as it can safely go.
    fn position(&mut self, working: Working, call: &Call) -> Next {
        let via = if working.call == 0 { call.via.as_slice() } else { &[] };
        let Some(plan) = self.plan(via, self.platform_goal(call)) else {
            return self.give_up(Trouble::NoPath);
        };
        let track = self.profile(plan.path.iter().copied());
        let time = pace::least_time(self.progress, self.dynamics, &track);
        let set_off = working.due(call) - time - Ticks(time.0 / 10) - POSITIONING_MARGIN;
        if self.now < set_off { Next::Wait(set_off) } else { self.set_off(&plan) }
    }

    fn dwell(&mut self, working: Working, call: &Call, arrival: Tick) -> Next {
        self.duty.job = Some(Job::Work(Working { stage: Stage::Calling(arrival), ..working }));
        let ready = (working.start + call.departure.ticks()).max(arrival + call.dwell.ticks());
        if self.now < ready {
            return Next::Wait(ready);
        }
        let onward = self.call(working, 1).map(|next| (next, self.platform_goal(next)));
        let Some((next, goal)) = onward.filter(|&(_, goal)| !self.is_at(goal)) else {
            self.finish_call(working, arrival);
            self.duty.job = onward.map(|_| working.next_call(Stage::Running));
            return Next::Step;
        };
        let Some(plan) = self.plan(&next.via, goal) else {
            return self.give_up(Trouble::NoPath);
        };
        self.duty.job = Some(Job::Work(Working { stage: Stage::Leaving(arrival), ..working }));
        self.set_off(&plan)
    }

    fn finish_call(&mut self, working: Working, arrival: Tick) {
        let Some(call) = self.call(working, 0) else {
            return;
        };
        self.calls.push(MadeCall {
            run: working.run,
            start: working.start,
            index: working.call,
            train: Key::from_raw(self.design.trains.key(self.train)),
            platform: call.platform,
            planned_arrival: working.start + call.arrival.ticks(),
            arrival,
            planned_departure: working.start + call.departure.ticks(),
            departure: self.now,
        });
    }

    /// The shorter of going on and reversing; going on wins a tie. If `via` cannot be followed,
    /// any path will do.
    fn plan(&mut self, via: &[Way], goal: Goal) -> Option<Plan> {
        let held = self.interlocking.held(self.train);
        let onward = match (self.duty.place, held.last()) {
            (Place::Stored(depot), _) => Origin::Depot(depot),
            (_, last) => Origin::After(last?.way),
        };
        // A train cannot reverse with its tail still in a depot, or against a one-way signal.
        let is_open =
            |way: Way| Edge::of(way, self.design).is_some_and(|edge| !self.graph.is_barred(edge));
        let rear = self.progress.position - self.dynamics.length;
        let back = (held.first().map(|first| first.way.reversed()))
            .filter(|&way| rear >= self.interlocking.start(self.train) && is_open(way));
        let track = (self.design, self.graph);
        let options = [(false, Some(onward)), (true, back.map(Origin::After))];
        let found = options.into_iter().filter_map(|(reverses, origin)| {
            let (path, length) = self.paths.find(track, origin?, via, goal)?;
            Some((length, Plan { reverses, path }))
        });
        match found.min_by_key(|(length, _)| *length) {
            None if !via.is_empty() => self.plan(&[], goal),
            shortest => shortest.map(|(_, plan)| plan),
        }
    }

    fn set_off(&mut self, plan: &Plan) -> Next {
        if plan.reverses {
            self.interlocking.reverse(self.train, self.dynamics.length, self.progress, self.graph);
        }
        self.interlocking.set_path(self.train, &plan.path, self.progress);
        self.duty.pace = self.dynamics.top_speed;
        // Reversing alone may have brought the train to its goal, and then nothing else wakes it.
        let authority = self.interlocking.authority(self.train);
        if plan.path.is_empty() && driver::is_at(self.progress, authority) {
            return Next::Wait(self.now);
        }
        Next::Rest
    }

    /// The limits from the train's front to the end of its authority and then along `path`.
    fn profile(&self, path: impl Iterator<Item = Way>) -> Vec<Stretch> {
        let held = self.interlocking.held(self.train).iter().map(|step| step.stretch);
        let mut end = self.interlocking.authority(self.train);
        let onward = path.map_while(|way| Edge::of(way, self.design)).map(|edge| {
            let stretch = self.graph.stretch(edge, end);
            end = stretch.end;
            stretch
        });
        let mut track: Vec<Stretch> = Vec::new();
        for stretch in held.filter(|held| held.end > self.progress.position).chain(onward) {
            match track.last_mut() {
                Some(last) if last.limit == stretch.limit => last.end = stretch.end,
                _ => track.push(stretch),
            }
        }
        track
    }

    fn set_pace(&mut self, working: Working, onward: usize) {
        let Some(call) = self.call(working, onward) else {
            return;
        };
        let track = self.profile(self.interlocking.ahead(self.train).iter().map(|step| step.way));
        let time = working.due(call).since(self.now) - PACE_MARGIN;
        self.duty.pace = pace::pace_for(time, self.progress, self.dynamics, &track);
    }
}
