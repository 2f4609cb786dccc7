//! A path for one more train, which holds up no other and is held up by none.
//!
//! `route` finds its track, `plan` makes that into a run and times it alone, and `slots` finds when its
//! blocking times fit among the others'. What is found is then tried in the simulation.

mod plan;
mod route;
mod slots;

use std::collections::{BTreeMap, BTreeSet};

use sim_deterministic::design::{Platform, Station, Stock, Train};
use sim_deterministic::units::{Permille, Seconds, Tick, Ticks};
use sim_deterministic::{Author, Command, Event, Key, MadeCall, Trace, Tracer, World};

use self::plan::Plan;
use self::slots::Slots;
use crate::{AnalysisError, check_window, run_to};

/// The other trains are traced from this long before the earliest departure.
const LEAD: Ticks = Seconds(15 * 60).ticks();
/// The search first looks at paths that end up to this much later than the quickest could, and then twice as
/// far each time. It goes this far past the latest departure, for the time that a train may wait on the way.
const HORIZON: Seconds = Seconds(1800);
/// A path is watched in the simulation for this long after its last call.
const AFTERMATH: Ticks = Seconds(10 * 60).ticks();
/// The most paths that are tried in the simulation.
const MOST_TRIALS: usize = 60;

/// The train that is wanted.
pub struct PathRequest {
    /// The name of its run, its line and itself.
    pub name: String,
    /// Its type, which is added to the world unless that has the key.
    pub stock: (Key<Stock>, Stock),
    /// For each of two or more calls, the stations that would do.
    pub stops: Vec<BTreeSet<Key<Station>>>,
    /// The earliest and the latest departure from the first.
    pub departure: [Tick; 2],
    /// The least time at each call.
    pub dwell: Seconds,
    /// What is added to each leg's least time.
    pub margin: Permille,
}

/// One call of a path.
pub struct PathCall {
    /// Where.
    pub platform: Key<Platform>,
    /// The arrival and the departure.
    pub times: [Tick; 2],
}

/// A path, and what adds it to the world.
pub struct FoundPath {
    /// Its calls in order.
    pub calls: Vec<PathCall>,
    /// Builds its line, run and train, and a depot beyond the map with a door at each end.
    pub command: Command,
}

/// The railway without the new train.
struct Traffic {
    /// As it is shortly before the earliest departure.
    start: World,
    tracer: Tracer,
    calls: Vec<MadeCall>,
}

fn in_ticks(seconds: i64) -> Ticks {
    Ticks(100 * seconds)
}

impl Traffic {
    /// The traces up to a tick that some plans could meet: as they are run, and as if each were alone.
    fn traces(&mut self, end: Tick, plans: &[Plan<'_>]) -> Vec<Trace> {
        let call = |event| if let Event::Call(call) = event { Some(call) } else { None };
        self.calls.extend(self.tracer.run_to(end).into_iter().filter_map(call));
        let query = self.start.query();
        let own = plans.iter().flat_map(|it| &it.traces).flat_map(|it| &it.blocks).map(|it| it.way);
        let near = own.flat_map(|way| {
            let met = query.junction_before(way).into_iter().flat_map(|it| query.pieces_at(it));
            met.chain(query.crossed_by(way.piece)).chain([way.piece])
        });
        let near: BTreeSet<_> = near.collect();
        let is_near = |trace: &Trace| trace.blocks.iter().any(|it| near.contains(&it.way.piece));
        let mut traces = self.tracer.traces();
        traces.retain(is_near);
        let trains: BTreeSet<Key<Train>> = traces.iter().map(|it| it.train).collect();
        let mut formations = query.formations();
        formations.retain(|all| all.iter().any(|it| trains.contains(it)));
        let alone = query.traces_alone(&formations, [self.start.tick(), end], &mut |_, _| {});
        traces.extend(alone.into_iter().filter(is_near));
        traces
    }

    /// Runs the railway with a path. If that holds a train, is held or moves a call, says when it
    /// first does and for how long.
    fn upset(
        &self,
        path: &FoundPath,
        train: Key<Train>,
    ) -> Result<Option<(Tick, Ticks)>, AnalysisError> {
        let (mut world, end) =
            (self.start.clone(), path.calls[path.calls.len() - 1].times[1] + AFTERMATH);
        world.apply(Author::SCENARIO, &path.command)?;
        world.report_waits();
        let events = run_to(&mut world, end);
        let waits = events.0.iter().filter_map(|event| match event {
            Event::Wait(wait) if wait.train == train || wait.blocker == train => Some(wait.tick),
            _ => None,
        });
        let waits: Vec<Tick> = waits.collect();
        if let Some(&first) = waits.first() {
            return Ok(Some((first, in_ticks(waits.len() as i64))));
        }
        let mut before = self.calls.iter().take_while(|it| it.departure < end);
        let moved =
            events.calls().filter(|it| it.train != train).find(|&it| before.next() != Some(it));
        let missing = moved.or_else(|| before.next());
        let own =
            events.calls().filter(|it| it.train == train && it.departure == it.planned_departure);
        let late = path.calls.get(own.count()).map(|it| it.times[1]);
        Ok(missing.map(|it| it.arrival).or(late).map(|tick| (tick, Ticks(0))))
    }
}

/// The path that reaches its last stop earliest, and of those the one that leaves latest, if there is any.
pub fn find_path(world: &World, request: &PathRequest) -> Result<Option<FoundPath>, AnalysisError> {
    let [after, before] = request.departure;
    check_window(world, request.departure)?;
    let mut start = world.query().undisturbed();
    run_to(&mut start, after - LEAD);
    let mut traffic = Traffic { tracer: Tracer::new(start.clone()), start, calls: Vec::new() };
    traffic.traces(after + HORIZON.ticks(), &[]);
    let (routes, empty) =
        (route::all(world, request, &traffic.tracer.traces())?, world.query().without_trains());
    let plans = routes.into_iter().map(|route| Plan::new(route, request, &empty));
    let (plans, faults): (Vec<_>, Vec<_>) = plans.partition(Result::is_ok);
    let plans: Vec<Plan<'_>> = plans.into_iter().flatten().collect();
    if let Some(Err(fault)) = faults.into_iter().next().filter(|_| plans.is_empty()) {
        return Err(fault);
    }
    // A train needs a little while to come to its first platform.
    let earliest = plans.iter().map(|it| world.tick() + it.lead()).fold(after, Tick::max);
    let earliest = Tick((earliest.0 + 99) / 100 * 100);
    let Ok(latest) = usize::try_from(before.since(earliest).0.div_euclid(100)) else {
        return Ok(None);
    };
    let quickest = plans.iter().map(Plan::length).min().unwrap_or_default();
    let (mut horizon, last_horizon) = (HORIZON.0 as usize, latest + HORIZON.0 as usize);
    // The seconds at which each leg of each plan has been found to upset the simulation.
    let mut barred: BTreeMap<usize, Vec<(usize, [usize; 2])>> = BTreeMap::new();
    loop {
        let slowest = plans.iter().map(Plan::length).max().unwrap_or_default();
        let traces = traffic
            .traces(earliest + in_ticks(horizon as i64) + slowest + AFTERMATH + LEAD, &plans);
        let mut slots = Slots::of_all(&plans, (&traces, world), (earliest, horizon));
        barred.iter().for_each(|(&plan, all)| all.iter().for_each(|&it| slots[plan].bar(it)));
        while barred.values().map(Vec::len).sum::<usize>() < MOST_TRIALS {
            let found = slots.iter().enumerate().filter_map(|(plan, slots)| {
                let delays = slots.earliest(latest)?;
                let arrival = in_ticks(delays[delays.len() - 1] as i64) + plans[plan].length();
                Some((arrival, plan, delays))
            });
            let is_settled = |it: &(Ticks, _, _)| {
                horizon == last_horizon || it.0 <= in_ticks(horizon as i64) + quickest
            };
            let Some((_, plan, delays)) = found.min().filter(is_settled) else { break };
            let path = plans[plan].path(earliest, &delays, world);
            let Some((tick, length)) = traffic.upset(&path, plans[plan].train())? else {
                return Ok(Some(path));
            };
            let leg = path.calls[1..delays.len()].partition_point(|it| it.times[1] <= tick);
            let bar = (leg, [delays[leg], delays[leg] + (length.0 as usize / 100).clamp(15, 120)]);
            slots[plan].bar(bar);
            barred.entry(plan).or_default().push(bar);
        }
        if horizon == last_horizon {
            return Ok(None);
        }
        horizon = (2 * horizon).min(last_horizon);
    }
}
