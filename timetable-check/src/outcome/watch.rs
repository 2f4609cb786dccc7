//! Running a world, and gathering its events into workings: their calls, and who held up whom.

use std::collections::BTreeMap;

use sim_deterministic::design::{
    Design, DirectedTrack, Joint, Line, Platform, Signal, SignalKind, Train,
};
use sim_deterministic::limits::LAST_TICK;
use sim_deterministic::units::{BEAT, Tick, Ticks};
use sim_deterministic::{
    Assignment, Event as StepEvent, Frame, Key, MadeCall, Service, Starvation, Wait, World,
};

use super::owed::planned_calls;
use super::{
    Call, Checkpoint, Event, Hold, Live, MOST_CALLS, Outcome, Place, ServiceId, Side, Spot,
    Working, WorkingId,
};
use crate::LONGEST;
use crate::describe::{MINUTE, typed};
use crate::stuck::StuckTrain;

/// The period is cut into at most this many spans of whole minutes.
const SPANS: i64 = 14;

/// How long one train has been denied track, for each blocker and place.
#[derive(Default)]
struct Tally(Vec<(Option<WorkingId>, Option<Spot>, Ticks)>);

#[derive(Default)]
struct Progress {
    /// Its latest working, as an index.
    working: Option<usize>,
    /// By side, since its last call.
    tallies: [Tally; 2],
}

pub(super) struct Watcher {
    pub(super) outcome: Outcome,
    trains: BTreeMap<Key<Train>, Progress>,
    signals: BTreeMap<Joint, Key<Signal>>,
}

fn check_size(mut calls: impl Iterator<Item = usize>) -> Result<(), String> {
    let total = calls.try_fold(0, |sum, calls| Some(sum + calls).filter(|&sum| sum <= MOST_CALLS));
    total.map(drop).ok_or_else(|| format!("it plans over {MOST_CALLS} calls; give a shorter --for"))
}

/// Runs a world for `length`. `progress` is told of each stretch of time as it passes.
pub(crate) fn watch(
    world: World,
    length: Ticks,
    progress: &dyn Fn(Ticks),
) -> Result<Outcome, String> {
    watch_while(world, length, progress, &mut |_| Frame { commands: Vec::new(), ticks: MINUTE })
}

/// The same, where `steer` gives each frame's commands and its most ticks.
pub(crate) fn watch_while(
    mut world: World,
    length: Ticks,
    progress: &dyn Fn(Ticks),
    steer: &mut dyn FnMut(&World) -> Frame,
) -> Result<Outcome, String> {
    if length > LONGEST {
        return Err(format!("a check runs for at most {}", typed(LONGEST)));
    } else if world.tick() + length > LAST_TICK {
        return Err("a world lasts at most 100 years".to_owned());
    }
    check_size(planned_calls(&world, [world.tick(), world.tick() + length]))?;
    world.report_waits();
    let (mut watcher, mut starvation) = (Watcher::new(world.design()), Starvation::new(&world));
    let interval = Ticks(((length.0 - 1).max(0) / (SPANS * MINUTE.0) + 1) * MINUTE.0);
    let (end, mut next) = (world.tick() + length, world.tick());
    watcher.outcome.period = [next, end];
    loop {
        if world.tick() == next {
            let (state, outcome) =
                (world.hash().to_string(), world.query().outcome_hash().to_string());
            watcher.outcome.checkpoints.push(Checkpoint { tick: next, state, outcome });
            if next == end {
                break;
            }
            next = end.min(next + interval);
        }
        let Frame { commands, ticks } = steer(&world);
        let ticks = ticks.min(MINUTE).min(next.since(world.tick()));
        for event in world.step(&Frame { commands, ticks }).0 {
            match event {
                StepEvent::Call(stop) | StepEvent::WaypointStop(stop) => {
                    watcher.note_call(&stop, world.design());
                }
                StepEvent::Wait(wait) => {
                    starvation.note(&wait);
                    watcher.note_wait(&wait, BEAT.min(end.since(wait.tick)), world.design());
                }
                StepEvent::Stabled(train, tick) => watcher.note_home(train, tick),
                StepEvent::Cancelled(it) => watcher.note_cancellation(it, &world),
                StepEvent::Applied(_) | StepEvent::Refused(..) => {}
            }
        }
        progress(ticks);
    }
    watcher.note_owed(&world);
    let mut outcome = watcher.outcome;
    // Runs that began before the period come on top of those that were counted.
    check_size(outcome.workings.iter().map(|working| working.calls.len()))?;
    outcome.deadlocks = world.query().deadlocks();
    outcome.stuck = world
        .query()
        .stuck()
        .iter()
        .map(|it| StuckTrain::of(it, &world, &outcome.places))
        .collect();
    outcome.stuck.sort_by_key(|finding| finding.since);
    outcome.starved = starvation
        .starved(&world)
        .iter()
        .map(|it| StuckTrain::starved(it, &world, &outcome.places))
        .collect();
    outcome.identify();
    Ok(outcome)
}

impl Tally {
    fn add(&mut self, by: Option<WorkingId>, spot: Option<Spot>, time: Ticks) {
        match self.0.iter_mut().find(|entry| (entry.0, entry.1) == (by, spot)) {
            Some(entry) => entry.2 += time,
            None => self.0.push((by, spot, time)),
        }
    }

    fn into_hold(self, before: Event) -> Option<Hold> {
        let &(by, spot, _) = self.0.iter().max_by_key(|entry| entry.2)?;
        let length = self.0.iter().fold(Ticks(0), |sum, entry| sum + entry.2);
        Some(Hold { before, length, by, spot })
    }
}

impl Watcher {
    fn new(design: &Design) -> Self {
        let signals = (design.iter::<Signal>())
            .filter(|(_, signal)| !matches!(signal.kind, SignalKind::Speed { .. }))
            .map(|(key, signal)| (signal.guards, key));
        Self {
            outcome: Outcome { places: Place::all_of(design), ..Outcome::default() },
            trains: BTreeMap::new(),
            signals: signals.collect(),
        }
    }

    /// The run that a train is on or bound for, or else the one that it has just worked.
    pub(super) fn run_of(
        &self,
        train: Key<Train>,
        work: Option<Assignment>,
        design: &Design,
    ) -> Option<WorkingId> {
        let has_calls = |line: &Line| line.stops.iter().any(|it| !it.at.platforms().is_empty());
        let work = work.filter(|it| it.service.line(design).is_some_and(has_calls));
        let current =
            work.map(|it| WorkingId { service: ServiceId::of(it.service), start: it.start });
        current.or_else(|| Some(self.outcome.workings[self.trains.get(&train)?.working?].id))
    }

    fn signal_at(&self, way: DirectedTrack, design: &Design) -> Option<Key<Signal>> {
        let end = design.get(way.piece)?.ends[usize::from(!way.backward)];
        self.signals.get(&Joint { node: end.node, side: end.side.opposite() }).copied()
    }

    fn note_wait(&mut self, wait: &Wait, time: Ticks, design: &Design) {
        let Some(assignment) = wait.assignment else { return };
        let spot = match wait.authority {
            Some(way) => self.signal_at(way, design).map(Spot::Signal),
            None => Some(Spot::Depot),
        };
        let side = if assignment.arrival.is_some() { Side::Departure } else { Side::Arrival };
        let by = self.run_of(wait.blocker, wait.blockers_assignment, design);
        self.trains.entry(wait.train).or_default().tallies[side as usize].add(by, spot, time);
    }

    fn note_home(&mut self, train: Key<Train>, tick: Tick) {
        let last = self
            .trains
            .get(&train)
            .and_then(|it| it.working)
            .map(|it| &mut self.outcome.workings[it]);
        last.into_iter().filter(|it| it.is_of_line).for_each(|it| _ = it.home.get_or_insert(tick));
    }

    fn note_call(&mut self, call: &MadeCall, design: &Design) {
        let Some(platform) = call.platform else {
            // A wait to leave a waypoint is part of the way to the next platform.
            let [arrival, departure] = &mut self.trains.entry(call.train).or_default().tallies;
            return arrival.0.append(&mut departure.0);
        };
        let times = [call.planned_arrival, call.planned_departure];
        let actual = [Some(call.arrival), Some(call.departure)];
        self.add((call.train, call.service, call.start), platform, (times, actual), design);
    }

    /// Adds a call to a train's working, which it begins if need be, and returns that.
    pub(super) fn add(
        &mut self,
        (train, service, start): (Key<Train>, Service, Tick),
        platform: Key<Platform>,
        (planned, actual): ([Tick; 2], [Option<Tick>; 2]),
        design: &Design,
    ) -> &mut Working {
        let Outcome { workings, places, .. } = &mut self.outcome;
        let progress = self.trains.entry(train).or_default();
        let is_this = |&index: &usize| {
            let working: &Working = &workings[index];
            working.id.start == start && working.live.is_some_and(|live| live.service == service)
        };
        let index = progress.working.filter(is_this).unwrap_or_else(|| {
            let before = progress.working.map(|index| &mut workings[index]);
            let working = begin((train, service, start), planned[0], before, design);
            workings.push(working);
            workings.len() - 1
        });
        progress.working = Some(index);
        let working = &mut workings[index];
        let (call, tallies) = (working.calls.len(), std::mem::take(&mut progress.tallies));
        for (tally, side) in tallies.into_iter().zip([Side::Arrival, Side::Departure]) {
            working.holds.extend(tally.into_hold(Event { call, side }));
        }
        let place = places.partition_point(|place| place.platform < platform);
        working.calls.push(Call { place, planned, actual });
        working
    }
}

fn begin(
    (train, service, start): (Key<Train>, Service, Tick),
    due: Tick,
    mut before: Option<&mut Working>,
    design: &Design,
) -> Working {
    let (id, is_of_line) =
        (WorkingId { service: ServiceId::of(service), start }, matches!(service, Service::Line(_)));
    let cycle = service.line(design).filter(|_| is_of_line).map(|line| line.cycle().ticks());
    let comes_round = before.as_ref().zip(cycle).is_some_and(|(before, cycle)| {
        before.id.service == id.service && due <= before.id.start + cycle
    });
    if let Some(live) = before.as_mut().and_then(|before| before.live.as_mut()) {
        live.goes_round = comes_round;
    }
    let line = service.line_key(design);
    let [name, line_name] = [service.name(design), service.line(design).map(|it| &*it.name)]
        .map(|it| it.unwrap_or_default().to_owned());
    Working {
        id,
        after: before.map(|before| before.id),
        live: Some(Live {
            service,
            start,
            line,
            train,
            comes_round,
            goes_round: false,
            halt: None,
            is_cut_short: false,
        }),
        ..Working::new(name, line_name, is_of_line)
    }
}
