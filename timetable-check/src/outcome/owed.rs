//! The calls that are still to be made when the period ends. Without them a railway that had
//! come to a stand would look punctual, and its lost runs would look removed.

use sim_deterministic::design::{Design, Platform, StopAt, Train, Work};
use sim_deterministic::units::{Seconds, Tick, Ticks, WEEK};
use sim_deterministic::{Key, Service, Standstill, World};

use super::Halt;
use super::watch::Watcher;

/// Each of a service's stops that is a call: its index, its first choice of platform and its times.
fn calls(service: Service, start: Tick, design: &Design) -> Vec<(usize, Key<Platform>, [Tick; 2])> {
    let own = match service {
        Service::Run(run) => design.get(run).map(|run| &run.calls),
        Service::Line(_) => None,
    };
    let (mut calls, mut departure) = (Vec::new(), start);
    for (index, stop) in service.line(design).iter().flat_map(|line| &line.stops).enumerate() {
        if index > 0 {
            departure += stop.leg.ticks() + stop.dwell.ticks();
        }
        let own = own.and_then(|calls| calls.get(index));
        let times = own.map_or([departure - stop.dwell.ticks(), departure], |call| {
            [call.arrival, call.departure].map(|time| start + time.ticks())
        });
        let choice = match &stop.at {
            StopAt::Platforms(platforms) => platforms.first().copied(),
            StopAt::Waypoint(_) => None,
        };
        let platform = own.and_then(|call| call.platform).or(choice);
        calls.extend(platform.map(|platform| (index, platform, times)));
    }
    calls
}

/// The first choice of platform for a stop, or for the next call if it is a waypoint.
pub(crate) fn planned_platform(
    (service, stop): (Service, u16),
    design: &Design,
) -> Option<Key<Platform>> {
    let next = calls(service, Tick(0), design).into_iter().find(|call| call.0 >= usize::from(stop));
    next.map(|(_, platform, _)| platform)
}

/// The runs that a schedule starts after one tick and before another.
fn runs_between<'a>(
    train: &'a Train,
    [after, before]: [Tick; 2],
    design: &'a Design,
) -> impl Iterator<Item = (Service, Tick)> + 'a {
    let (week, count) = (WEEK.ticks().0, train.schedule.len() as i64);
    let slot = move |number: i64| {
        let slot = train.schedule[number.rem_euclid(count) as usize];
        (Tick(number.div_euclid(count) * week) + slot.start.ticks(), slot.work)
    };
    let slots = ((after.0.div_euclid(week) - 1) * count..)
        .map(move |number| (slot(number), slot(number + 1).0))
        .take_while(move |&((start, _), _)| start < before)
        .filter(move |&(_, next)| next > after);
    let runs = slots.filter_map(move |((start, work), next)| {
        let (service, interval) = match work {
            Work::Line(line, every) => {
                (Service::Line(line), every.unwrap_or(design.get(line)?.cycle()))
            }
            Work::Run(run) => (Service::Run(run), WEEK),
            Work::Depot(_) => return None,
        };
        let starts = (start.0..next.min(before).0).step_by(Seconds::ticks(interval).0 as usize);
        Some(starts.map(move |start| (service, Tick(start))))
    });
    runs.flatten().filter(move |&(_, start)| start > after)
}

/// The number of stops of each run that starts in a period.
pub(super) fn planned_calls(design: &Design, [from, to]: [Tick; 2]) -> impl Iterator<Item = usize> {
    let runs = (design.iter::<Train>())
        .flat_map(move |(_, train)| runs_between(train, [from.max(train.in_service), to], design));
    runs.map(|(service, _)| service.line(design).map_or(0, |line| line.stops.len()))
}

impl Watcher {
    fn halt(&self, train: Key<Train>, world: &World) -> Option<Halt> {
        let why = world.train(train)?.standstill?;
        let by = why.waits_for().and_then(|other| self.run_of(other, world));
        (!matches!(why, Standstill::Idle | Standstill::Calling)).then_some(Halt { why, by })
    }

    pub(super) fn note_owed(&mut self, world: &World) {
        let (design, end) = (world.design(), world.tick());
        // Halts name runs that are in hand, so all are found before any later one is added.
        let halts: Vec<_> = design.iter::<Train>().map(|(key, _)| self.halt(key, world)).collect();
        for ((key, train), mut halt) in design.iter::<Train>().zip(halts) {
            let errand = world.errand(key);
            let in_hand = errand.and_then(|errand| {
                let (service, index) = errand.call?;
                Some((service, errand.start, usize::from(index), errand.arrival))
            });
            let first = self.outcome.period()[0].max(train.in_service) - Ticks(1);
            let later = runs_between(train, [errand.map_or(first, |it| it.start), end], design);
            let later = later.map(|(service, start)| (service, start, 0, None));
            for (service, start, from, arrival) in in_hand.into_iter().chain(later) {
                let calls = calls(service, start, design);
                if from == 0 && calls.first().is_some_and(|it| it.2[0] >= end) {
                    continue;
                }
                for (index, platform, planned) in calls.into_iter().filter(|call| call.0 >= from) {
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
