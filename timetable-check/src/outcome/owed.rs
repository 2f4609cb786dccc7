//! The calls that are still to be made when the period ends. Without them a railway that had
//! come to a stand would look punctual, and its lost runs would look removed.

use sim_deterministic::design::{Platform, Train};
use sim_deterministic::units::{Tick, Ticks};
use sim_deterministic::{Cancellation, Key, Service, Standstill, Timetable, World};

use super::Halt;
use super::watch::Watcher;

/// Each of a service's stops that is a call: its index, its first choice of platform and its times.
fn calls(
    service: Service,
    start: Tick,
    timetable: Timetable<'_>,
) -> impl Iterator<Item = (usize, Key<Platform>, [Tick; 2])> {
    timetable.calls(service).enumerate().filter_map(move |(index, call)| {
        Some((index, *call.platforms.first()?, [start + call.arrival, start + call.departure]))
    })
}

/// The first choice of platform for a stop, or for the next call if it is a waypoint.
pub(crate) fn planned_platform(
    (service, stop): (Service, u16),
    timetable: Timetable<'_>,
) -> Option<Key<Platform>> {
    let next = calls(service, Tick(0), timetable).find(|call| call.0 >= usize::from(stop));
    next.map(|(_, platform, _)| platform)
}

/// The number of stops of each run that starts in a period.
pub(super) fn planned_calls(world: &World, [from, to]: [Tick; 2]) -> impl Iterator<Item = usize> {
    let (design, timetable) = (world.design(), world.query().timetable());
    let runs = (design.iter::<Train>())
        .flat_map(move |(key, train)| timetable.workings(key, from.max(train.in_service)..to));
    runs.map(|(service, _)| service.line(design).map_or(0, |line| line.stops.len()))
}

impl Watcher {
    fn halt(&self, train: Key<Train>, world: &World) -> Option<Halt> {
        let why = world.query().train(train)?.standstill?;
        let by = why
            .waits_for()
            .and_then(|other| self.run_of(other, world.query().assignment(other), world.design()));
        (!matches!(why, Standstill::Idle | Standstill::Calling)).then_some(Halt { why, by })
    }

    /// Adds the calls that a train left out, as never made.
    pub(super) fn note_cancellation(&mut self, left_out: Cancellation, world: &World) {
        let Cancellation { service, start, train, first, calls: count } = left_out;
        let all = calls(service, start, world.query().timetable());
        for (_, platform, planned) in
            all.filter(|call| call.0 >= usize::from(first)).take(count.into())
        {
            let working =
                self.add((train, service, start), platform, (planned, [None; 2]), world.design());
            working.live.iter_mut().for_each(|live| live.is_cut_short = true);
        }
    }

    pub(super) fn note_owed(&mut self, world: &World) {
        let (design, end, query) = (world.design(), world.tick(), world.query());
        // Halts name runs that are in hand, so all are found before any later one is added.
        let halts: Vec<_> = design.iter::<Train>().map(|(key, _)| self.halt(key, world)).collect();
        for ((key, train), mut halt) in design.iter::<Train>().zip(halts) {
            let in_hand = query.assignment(key);
            let in_hand =
                in_hand.map(|it| (it.service, it.start, usize::from(it.call), it.arrival));
            let first = self.outcome.period[0].max(train.in_service);
            let first = query.job_start(key).map_or(first, |start| start + Ticks(1));
            let later = query.timetable().workings(key, first..end);
            let later = later.map(|(service, start)| (service, start, 0, None));
            for (service, start, from, arrival) in in_hand.into_iter().chain(later) {
                let mut calls = calls(service, start, query.timetable()).peekable();
                if from == 0 && calls.peek().is_some_and(|it| it.2[0] >= end) {
                    continue;
                }
                for (index, platform, planned) in calls.filter(|call| call.0 >= from) {
                    let actual = [arrival.filter(|_| index == from), None];
                    let working =
                        self.add((key, service, start), platform, (planned, actual), design);
                    if let Some(live) = &mut working.live {
                        live.halt = live.halt.or(halt.take());
                    }
                }
            }
        }
    }
}
