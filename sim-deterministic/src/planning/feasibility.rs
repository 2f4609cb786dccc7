//! Where a schedule cannot be met even with the railway to itself, and by how much.

use std::collections::{BTreeMap, BTreeSet};

use super::Scratch;
use crate::design::Service;
use crate::design::{Platform, Stock, Train, Work};
use crate::key::Key;
use crate::query::{Query, Standstill};
use crate::units::{Millimetres, Seconds, Tick, Ticks, WEEK};

/// Losing no more than this is keeping time.
const TOLERANCE: Ticks = Seconds(1).ticks();
/// A platform that is typed as long as its train may come out this much shorter.
const ROUNDING: Millimetres = Millimetres(100);
/// A schedule is tried for a week and this much, so that its wrap is tried too.
const OVERLAP: Ticks = Seconds(86_400).ticks();

/// Time that a train loses on the way to one stop.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shortfall {
    /// What it is working.
    pub service: Service,
    /// Which stop, from 0. The way to the first is from whatever the train did before.
    pub stop: u16,
    /// When it is due there, on the worst occasion, with weeks counted from tick 0.
    pub due: Tick,
    /// How much more time it needs then.
    pub by: Ticks,
}

/// Something that a train cannot do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Problem {
    /// It cannot keep a time.
    Short(Shortfall),
    /// It is longer, by this much to a tenth of a metre, than a platform at which it may call.
    TooLong(Key<Platform>, Millimetres),
    /// It comes to a stand for good, after this call if it has made any.
    Stuck(Standstill, Option<(Service, u16)>),
}

impl Query<'_> {
    /// The platforms that are too short for a train.
    fn short_platforms(self, train: &Train) -> impl Iterator<Item = Problem> {
        let service = |work: Work| match work {
            Work::Line(line, _) => Some(Service::Line(line)),
            Work::Run(run) => Some(Service::Run(run)),
            Work::Depot(_) => None,
        };
        let services: BTreeSet<_> =
            train.schedule.iter().filter_map(|it| service(it.work)).collect();
        let calls = services.into_iter().flat_map(|service| self.timetable().calls(service));
        let platforms: BTreeSet<_> = calls.flat_map(|call| call.platforms).copied().collect();
        let stock = &self.world.design.stock[self.design.slot(train.stock)];
        platforms
            .into_iter()
            .filter_map(move |it| Some(Problem::TooLong(it, self.overhang(stock, it)?)))
    }

    /// How much longer than a platform a train is, to a tenth of a metre. The length of a sketch says nothing.
    pub fn overhang(self, stock: &Stock, platform: Key<Platform>) -> Option<Millimetres> {
        let platform = self
            .design
            .get(platform)
            .filter(|it| !self.design.pieces[self.design.slot(it.piece())].is_sketch)?;
        let excess = Millimetres(stock.length.0 - self.platform_length(platform).0);
        (excess > ROUNDING).then_some(Millimetres((excess.0 + 50) / 100 * 100))
    }

    /// Runs each train alone through its week. `progress` is told the trains done and to do.
    pub fn schedule_problems(
        self,
        progress: &mut dyn FnMut(u64, u64),
    ) -> Vec<(Key<Train>, Problem)> {
        let (mut scratch, mut problems) = (Scratch::of(self.world), Vec::new());
        for ((key, train), done) in self.design.iter::<Train>().zip(0..) {
            progress(done, self.design.trains.count() as u64);
            let in_service = Tick(train.in_service.0 % WEEK.ticks().0);
            scratch.start(key, Train { in_service, held_until: Tick(0), ..train.clone() });
            let (mut calls, mut stuck) = (Vec::new(), None);
            while stuck.is_none() && scratch.world.tick < in_service + WEEK.ticks() + OVERLAP {
                stuck = scratch.run(Seconds(3600).ticks(), &mut calls).err();
            }
            let mut worst: BTreeMap<(Service, u16), Shortfall> = BTreeMap::new();
            let mut late_already = Ticks(0);
            for call in &calls {
                let by = call.arrival.since(call.planned_arrival) - late_already;
                // What it loses in reversing counts against the next leg.
                let dwell =
                    self.timetable().call(call.service, call.index.into()).map(|it| it.dwell);
                let ready = (call.arrival + dwell.unwrap_or_default()).max(call.planned_departure);
                late_already = call.departure.min(ready.next_beat()).since(call.planned_departure);
                let shortfall = Shortfall {
                    service: call.service,
                    stop: call.index,
                    due: call.planned_arrival,
                    by,
                };
                if by > worst.get(&(call.service, call.index)).map_or(TOLERANCE, |known| known.by) {
                    worst.insert((call.service, call.index), shortfall);
                }
            }
            let last_call = calls.last().map(|call| (call.service, call.index));
            let stuck = stuck.map(|why| {
                Problem::Stuck(
                    why,
                    scratch.assignment().map(|it| (it.service, it.call)).or(last_call),
                )
            });
            problems.extend(
                stuck
                    .into_iter()
                    .chain(self.short_platforms(train))
                    .chain(worst.into_values().map(Problem::Short))
                    .map(|problem| (key, problem)),
            );
        }
        problems
    }
}
