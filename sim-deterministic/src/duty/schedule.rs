//! Reading jobs off a weekly schedule.

use super::{Job, Stage, Working};
use crate::design::{Design, Run, ScheduleSlot, Train, Work};
use crate::key::Key;
use crate::units::{Tick, Ticks, WEEK};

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

    /// The start of the last job that the slot has begun by `tick`.
    fn latest_start(&self, tick: Tick) -> Tick {
        match self.slot().work {
            Work::Repeat(_, interval) => {
                tick - Ticks(tick.since(self.start()).0 % interval.ticks().0)
            }
            Work::Run(_) | Work::Depot(_) => self.start(),
        }
    }

    fn job(&self, start: Tick) -> (Job, Tick) {
        match self.slot().work {
            Work::Run(run) | Work::Repeat(run, _) => (working(run, start, 0), start),
            Work::Depot(depot) => (Job::Stable(depot, start), start),
        }
    }
}

fn working(run: Key<Run>, start: Tick, call: u16) -> Job {
    Job::Work(Working { run, start, call, stage: Stage::Positioning })
}

/// The first job that starts after `tick`, and its start. A late train skips nothing.
fn job_after(schedule: &[ScheduleSlot], tick: Tick) -> (Job, Tick) {
    let current = Occurrence::at(schedule, tick);
    let next = current.next();
    if let Work::Repeat(_, interval) = current.slot().work {
        let again = current.latest_start(tick) + interval.ticks();
        if again < next.start() {
            return current.job(again);
        }
    }
    next.job(next.start())
}

/// The job for a train that takes up its schedule at `tick`. It joins a repeating run at the next
/// call to depart, and lets a single run that has already started go.
fn job_on_joining(schedule: &[ScheduleSlot], tick: Tick, design: &Design) -> (Job, Tick) {
    let current = Occurrence::at(schedule, tick);
    let start = current.latest_start(tick);
    match current.slot().work {
        Work::Run(_) | Work::Repeat(..) if start == tick => current.job(start),
        Work::Depot(_) => current.job(start),
        Work::Run(_) => job_after(schedule, tick),
        Work::Repeat(run, _) => {
            let mut calls = design.get(run).into_iter().flat_map(|run| &run.calls);
            match calls.position(|call| start + call.departure.ticks() > tick) {
                Some(call) => (working(run, start, call as u16), start),
                None => job_after(schedule, tick),
            }
        }
    }
}

/// The job that follows the one that started at `taken`, and its start.
pub(super) fn next_job(
    train: &Train,
    taken: Option<Tick>,
    now: Tick,
    design: &Design,
) -> Option<(Job, Tick)> {
    (!train.schedule.is_empty()).then(|| match taken {
        Some(taken) => job_after(&train.schedule, taken),
        None => job_on_joining(&train.schedule, now.max(train.in_service), design),
    })
}
