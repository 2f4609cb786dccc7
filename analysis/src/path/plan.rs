//! A route as a run with times, and the blocking times that the simulation gives it.

use sim_deterministic::design::{
    Call, Delivery, Depot, DepotKind, DirectedTrack, Line, Object, Run, ScheduleSlot, Stop, StopAt,
    Train, Work,
};
use sim_deterministic::units::{BEAT, DAY, Seconds, Tick, Ticks, WEEK};
use sim_deterministic::{Author, Command, Describer, Event, Key, MadeCall, Trace, Tracer, World};

use super::route::Halt;
use super::{FoundPath, PathCall, PathRequest, in_ticks};
use crate::AnalysisError;

/// A train that is timed alone leaves this long after its world's tick, and is given up if it then makes no
/// call for this long.
const START: Ticks = Seconds(3600).ticks();
const PATIENCE: Ticks = DAY.ticks();

pub(super) struct Plan<'a> {
    route: Vec<Halt>,
    request: &'a PathRequest,
    /// Each call's arrival and departure, from the first departure.
    times: Vec<[Ticks; 2]>,
    /// What the train does alone, if its first departure is at `origin`.
    pub(super) traces: Vec<Trace>,
    pub(super) origin: Tick,
}

fn whole_seconds(time: Ticks) -> Ticks {
    in_ticks((time.0 + 99).div_euclid(100))
}

fn seconds(time: Ticks) -> Seconds {
    Seconds((time.0 / 100) as u32)
}

impl<'a> Plan<'a> {
    /// Times a route in a world with no trains: flat out, and then to the times that come of that.
    pub(super) fn new(
        route: Vec<Halt>,
        request: &'a PathRequest,
        empty: &World,
    ) -> Result<Self, AnalysisError> {
        let (dwell, origin) =
            (request.dwell.ticks(), Tick(0) + whole_seconds(empty.tick().since(Tick(0))) + START);
        let mut times = vec![[Ticks(0); 2]; route.len()];
        times[0][0] = Ticks(0) - dwell;
        let mut plan = Self { route, request, times, traces: Vec::new(), origin };
        let (calls, _) = plan.run(empty)?;
        for (call, [from, to]) in (1..).zip(calls.array_windows()) {
            let leg = Ticks(
                to.arrival.since(from.departure).0 * (1000 + i64::from(request.margin.0)) / 1000,
            );
            let arrival = plan.times[call - 1][1] + whole_seconds(leg);
            // It stands for longer than its dwell only to reverse.
            let stood = Some(to.departure.since(to.arrival)).filter(|&it| it > dwell + BEAT);
            plan.times[call] = [arrival, arrival + stood.map_or(dwell, whole_seconds)];
        }
        plan.traces = plan.run(empty)?.1;
        Ok(plan)
    }

    fn run(&self, empty: &World) -> Result<(Vec<MadeCall>, Vec<Trace>), AnalysisError> {
        let mut world = empty.clone();
        world.apply(
            Author::SCENARIO,
            &self.path(self.origin, &vec![0; self.legs()], empty).command,
        )?;
        let (mut tracer, mut calls, mut now) =
            (Tracer::new(world), Vec::<MadeCall>::new(), self.origin);
        while let Some(next) = self.route.get(calls.len()) {
            if now > calls.last().map_or(self.origin, |it| it.departure) + PATIENCE {
                return Err(AnalysisError::Unreached(Describer::of(empty).platform(next.platform)));
            }
            now += START;
            let call = |event| if let Event::Call(call) = event { Some(call) } else { None };
            calls.extend(tracer.run_to(now).into_iter().filter_map(call));
        }
        tracer.run_to(now + START);
        Ok((calls, tracer.finish().0))
    }

    pub(super) fn legs(&self) -> usize {
        self.route.len() - 1
    }

    /// The leg that is under way at a time of its traces, or was last.
    pub(super) fn leg_at(&self, tick: Tick) -> usize {
        self.times[1..self.legs()].partition_point(|it| self.origin + it[1] <= tick)
    }

    /// From its first departure to its last arrival.
    pub(super) fn length(&self) -> Ticks {
        self.times[self.legs()][0]
    }

    /// How long before its first departure it comes onto the track.
    pub(super) fn lead(&self) -> Ticks {
        self.origin.since(self.traces[0].blocks[0].times[0])
    }

    fn key<T>(&self) -> Key<T> {
        Key::derived(&format!("path {}", self.request.name))
    }

    pub(super) fn train(&self) -> Key<Train> {
        self.key()
    }

    /// The path that leaves at a tick, but for each leg's being so many seconds later.
    pub(super) fn path(&self, departure: Tick, delays: &[usize], world: &World) -> FoundPath {
        let PathRequest { name, stock, dwell, .. } = self.request;
        let at = |call: usize, side: usize| {
            let leg = (call + side).saturating_sub(1).min(self.legs() - 1);
            departure + self.times[call][side] + in_ticks(delays[leg] as i64)
        };
        let call = |(call, halt): (usize, &Halt)| PathCall {
            platform: halt.platform,
            times: [at(call, 0), at(call, 1)],
        };
        let (calls, start): (Vec<PathCall>, _) =
            (self.route.iter().enumerate().map(call).collect(), at(0, 0));
        let stop = |(call, halt): (usize, &Halt)| {
            let leg =
                call.checked_sub(1).map_or(Ticks(0), |before| at(call, 0).since(at(before, 1)));
            Stop {
                via: halt.via.clone(),
                ..Stop::new(StopAt::Platforms(vec![halt.platform]), seconds(leg), *dwell)
            }
        };
        let own = |it: &PathCall| {
            Call::new(seconds(it.times[0].since(start)), seconds(it.times[1].since(start)))
        };
        let start_of = |way: DirectedTrack| {
            Some(world.design().get(way.piece)?.ends[usize::from(way.backward)].node)
        };
        let last = &self.route[self.legs()].track;
        let mut doors: Vec<_> = [self.route[0].track[0], last[last.len() - 1].reversed()]
            .into_iter()
            .filter_map(start_of)
            .collect();
        doors.dedup();
        let slot = |time: Tick, work: Work| ScheduleSlot {
            start: seconds(Ticks(time.0 % WEEK.ticks().0)),
            work,
        };
        let mut schedule =
            vec![slot(start, Work::Run(self.key())), slot(start + BEAT, Work::Depot(self.key()))];
        schedule.sort_by_key(|it| it.start);
        let train = Train {
            name: name.clone(),
            stock: stock.0,
            delivery: Delivery::Depot(self.key()),
            in_service: start,
            schedule,
            held_until: Tick(0),
        };
        let is_new = world.design().get(stock.0).is_none();
        let objects = is_new.then(|| Object::Stock(stock.0, stock.1.clone())).into_iter().chain([
            Object::Depot(self.key(), Depot { name: name.clone(), doors, kind: DepotKind::OffMap }),
            Object::Line(
                self.key(),
                Line::new(name, self.route.iter().enumerate().map(stop).collect()),
            ),
            Object::Run(
                self.key(),
                Run {
                    number: None,
                    name: name.clone(),
                    line: self.key(),
                    calls: calls.iter().map(own).collect(),
                },
            ),
            Object::Train(self.key(), train),
        ]);
        FoundPath { command: Command::Build(objects.collect()), calls }
    }
}
