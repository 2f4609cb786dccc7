//! Reading jobs off a weekly schedule.

use super::{Job, Stage, Timetable, Working};
use crate::design::Service;
use crate::design::{ScheduleSlot, Train, Work};
use crate::units::{Seconds, Tick, Ticks, WEEK};

/// A train that takes up a line's roster still makes a departure that was due this long ago.
const JOINING_GRACE: Ticks = Seconds(120).ticks();

/// One slot in one week. Slots are numbered on through the weeks, and back before the first.
struct Occurrence<'a> {
    schedule: &'a [ScheduleSlot],
    number: i64,
}

impl<'a> Occurrence<'a> {
    /// The slot in force at a tick.
    fn at(schedule: &'a [ScheduleSlot], tick: Tick) -> Self {
        let (week, within) = (tick.0.div_euclid(WEEK.ticks().0), tick.0.rem_euclid(WEEK.ticks().0));
        let begun = schedule.partition_point(|slot| slot.start.ticks().0 <= within);
        Self { schedule, number: week * schedule.len() as i64 + begun as i64 - 1 }
    }

    fn next(&self) -> Self {
        Self { number: self.number + 1, ..*self }
    }

    fn slot(&self) -> ScheduleSlot {
        self.schedule[self.number.rem_euclid(self.schedule.len() as i64) as usize]
    }

    fn start(&self) -> Tick {
        let week = self.number.div_euclid(self.schedule.len() as i64);
        Tick(week * WEEK.ticks().0) + self.slot().start.ticks()
    }

    /// For a line, how often the train sets out, and how much of that is layover.
    fn interval(&self, timetable: Timetable<'_>) -> Option<(Ticks, Seconds)> {
        let Work::Line(line, interval) = self.slot().work else { return None };
        let cycle = timetable.cycle(line);
        let interval = interval.map_or(cycle, Seconds::ticks);
        Some((interval, Seconds(((interval - cycle).0.max(0) / 100) as u32)))
    }

    /// The start of the last job that the slot has begun by `tick`.
    fn latest_start(&self, tick: Tick, timetable: Timetable<'_>) -> Tick {
        let since_latest =
            |(interval, _): (Ticks, _)| Ticks(tick.since(self.start()).0 % interval.0);
        self.interval(timetable).map_or(self.start(), |interval| tick - since_latest(interval))
    }

    fn job(&self, start: Tick) -> Job {
        let service = match self.slot().work {
            Work::Line(line, _) => Service::Line(line),
            Work::Run(run) => Service::Run(run),
            Work::Depot(depot) => return Job::Stable(depot, start),
        };
        Job::Work(Working {
            service,
            start,
            layover: Seconds(0),
            call: 0,
            stage: Stage::Positioning,
            passed: 0,
            berth: 0,
        })
    }
}

/// The first job that starts after `tick`.
pub(super) fn job_after(schedule: &[ScheduleSlot], tick: Tick, timetable: Timetable<'_>) -> Job {
    let current = Occurrence::at(schedule, tick);
    let next = current.next();
    if let Some((interval, layover)) = current.interval(timetable)
        && let again = current.latest_start(tick, timetable) + interval
        && (again < next.start()
            || again == next.start() && next.slot().work == current.slot().work)
        && let Job::Work(working) = current.job(again)
    {
        return Job::Work(Working { stage: Stage::Closing, layover, ..working });
    }
    next.job(next.start())
}

/// The slots of a week, from the one in force at a tick.
pub(super) fn slots_from(
    schedule: &[ScheduleSlot],
    tick: Tick,
) -> impl Iterator<Item = ScheduleSlot> {
    let first = Occurrence::at(schedule, tick);
    std::iter::successors(Some(first), |it| Some(it.next()))
        .take(schedule.len())
        .map(|it| it.slot())
}

pub(super) fn begins_slot(schedule: &[ScheduleSlot], tick: Tick) -> bool {
    Occurrence::at(schedule, tick).start() == tick
}

/// The job for a train that takes up its schedule at `tick`. It joins a line at the next call to
/// depart, or at its first stop if it has a service plan, and lets a single run that has already
/// started go.
fn job_on_joining(schedule: &[ScheduleSlot], tick: Tick, timetable: Timetable<'_>) -> Job {
    let current = Occurrence::at(schedule, tick);
    let start = current.latest_start(tick, timetable);
    let job = current.job(start);
    let Job::Work(working) = job else { return job };
    let is_planned = timetable.has_plan(working.service);
    if start == tick || is_planned && tick <= start + JOINING_GRACE {
        return job;
    }
    let mut calls = timetable.calls(working.service);
    match (working.service, calls.position(|call| start + call.departure > tick)) {
        (Service::Line(_), Some(call)) if !is_planned => {
            Job::Work(Working { call: call as u16, ..working })
        }
        _ => match job_after(schedule, tick, timetable) {
            Job::Stable(depot, _) if is_planned => Job::Stable(depot, tick),
            next @ (Job::Work(_) | Job::Stable(..)) => next.joined_from_afar(),
        },
    }
}

/// The last job that starts before `tick`.
pub(super) fn job_before(schedule: &[ScheduleSlot], tick: Tick, timetable: Timetable<'_>) -> Job {
    let current = Occurrence::at(schedule, tick - Ticks(1));
    current.job(current.latest_start(tick - Ticks(1), timetable))
}

/// The job that follows the one that started at `taken`.
pub(super) fn next_job(
    train: &Train,
    taken: Option<Tick>,
    now: Tick,
    timetable: Timetable<'_>,
) -> Job {
    match taken {
        Some(taken) => job_after(&train.schedule, taken, timetable),
        None => job_on_joining(&train.schedule, now.max(train.in_service), timetable),
    }
}

/// The next cycle, for a train that is so late for one of a line's that it is to drop it. The last
/// cycle of a slot is never dropped.
pub(super) fn cycle_instead(
    train: &Train,
    late: Working,
    now: Tick,
    timetable: Timetable<'_>,
) -> Option<Job> {
    let (after, lateness) =
        (timetable.design.company().dispatching.drop_cycle_after?, now.since(late.start));
    let is_late = late.call == 0 && lateness.0 > 0;
    let Job::Work(next) = is_late.then(|| job_after(&train.schedule, late.start, timetable))?
    else {
        return None;
    };
    let interval = next.start.since(late.start).0.max(0);
    let is_very_late = lateness.0 > after.ticks().0.clamp(interval / 2, interval * 3 / 4);
    (next.stage == Stage::Closing && is_very_late)
        .then_some(Job::Work(Working { stage: late.stage, ..next }))
}

/// Workings that follow each other at one interval in every week.
#[derive(Clone, Copy)]
pub(crate) struct Series {
    pub(crate) service: Service,
    /// The time in the week at which the first starts.
    pub(crate) first: Seconds,
    pub(crate) interval: Seconds,
    pub(crate) count: u32,
    /// Whether each goes straight round into another.
    pub(crate) goes_round: bool,
    /// When the train enters service.
    pub(crate) in_service: Seconds,
}

/// Every working that [`next_job`] gives a train in a week.
pub(crate) fn series(train: &Train, timetable: Timetable<'_>) -> impl Iterator<Item = Series> {
    let seconds = |ticks: Ticks| Seconds((ticks.0 / 100) as u32);
    let in_slot = move |number: usize| {
        let slot = Occurrence { schedule: &train.schedule, number: number as i64 };
        let Job::Work(Working { service, .. }) = slot.job(slot.start()) else { return None };
        let length = seconds(slot.next().start().since(slot.start()));
        let interval = slot.interval(timetable).map_or(length, |(interval, _)| seconds(interval));
        let (first, in_service) = (slot.slot().start, seconds(train.in_service.since(Tick(0))));
        let rounds = length.0.div_ceil(interval.0) - 1;
        let last = first + Seconds(rounds * interval.0);
        let after = job_after(&train.schedule, Tick(0) + last.ticks(), timetable);
        let goes_round = matches!(after, Job::Work(Working { stage: Stage::Closing, .. }));
        let all = Series { service, first, interval, count: rounds, goes_round: true, in_service };
        Some(match goes_round {
            true => [Series { count: rounds + 1, ..all }, Series { count: 0, ..all }],
            false => [all, Series { first: last, count: 1, goes_round, ..all }],
        })
    };
    (0..train.schedule.len()).filter_map(in_slot).flatten().filter(|series| series.count > 0)
}
