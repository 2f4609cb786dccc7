//! What a standing train has still to do: since when it has had to, and the calls it owes.

use super::timetable::{PlannedCall, Timetable};
use super::{Duty, Job, Place, Stage, Working, schedule};
use crate::design::Service;
use crate::design::{Train, Work};
use crate::signalling::Goal;
use crate::units::{BEAT, Seconds, Tick, Ticks, WEEK};

impl Working {
    /// The calls that it has not finished.
    fn remaining(self, timetable: Timetable<'_>) -> impl Iterator<Item = PlannedCall<'_>> {
        (usize::from(self.call)..).map_while(move |index| self.planned(index, timetable))
    }
}

impl Job {
    /// When its last call is planned to end, if it has calls.
    fn planned_end(self, timetable: Timetable<'_>) -> Option<Tick> {
        let Self::Work(working) = self else { return None };
        Some(working.start + working.remaining(timetable).last()?.departure)
    }
}

impl Duty {
    /// Whether all that the train will ever have to do is to call where it stands.
    pub(crate) fn is_parked(
        &self,
        train: &Train,
        timetable: Timetable<'_>,
        is_at: impl Fn(Goal) -> bool,
    ) -> bool {
        let is_here =
            |call: PlannedCall<'_>| call.via.is_empty() && call.goals().into_iter().any(&is_at);
        let stays_for = |service| timetable.calls(service).all(&is_here);
        let stays_now = self.job.is_none_or(|job| match job {
            Job::Work(working) => working.remaining(timetable).all(&is_here),
            Job::Stable(..) => false,
        });
        stays_now
            && train.schedule.iter().all(|slot| match slot.work {
                Work::Line(line, _) => stays_for(Service::Line(line)),
                Work::Run(run) => stays_for(Service::Run(run)),
                Work::Depot(_) => false,
            })
    }

    /// A train that was rescheduled on its way is routed for whichever job it would join at the
    /// moment. For such a train, this gives a tick of next week for each place that it could join at.
    pub(crate) fn joining_times<'a>(
        &self,
        train: &'a Train,
        now: Tick,
        timetable: Timetable<'a>,
    ) -> impl Iterator<Item = Tick> + 'a {
        let slots =
            if self.job.is_none() && self.taken.is_none() { &train.schedule[..] } else { &[] };
        let week = Tick((now.0 / WEEK.ticks().0 + 1) * WEEK.ticks().0);
        slots.iter().flat_map(move |slot| {
            let departures = match slot.work {
                Work::Line(line, _) => {
                    let stops = timetable.departures(line).map(Seconds::ticks);
                    stops.chain([timetable.cycle(line)]).collect()
                }
                Work::Run(_) | Work::Depot(_) => vec![Ticks(0)],
            };
            // Just before a departure the train would join there, and at it the next stop.
            let times = departures.into_iter().map(move |after| week + slot.start.ticks() + after);
            times.flat_map(|time| [time - BEAT, time])
        })
    }

    /// When a train with no path should have moved on. Trying again leaves no record of the first
    /// attempt, so this goes by its timetable.
    pub(crate) fn stranded_since(
        &self,
        train: &Train,
        now: Tick,
        timetable: Timetable<'_>,
    ) -> Tick {
        let Some(job) = self.job else { return train.in_service.min(now) };
        let before = schedule::job_before(&train.schedule, job.start(), timetable);
        let freed = before.planned_end(timetable).filter(|_| self.place == Place::OnTrack);
        let once_due = |due: Tick| if due <= now { due } else { before.start() };
        let in_hand = match job {
            Job::Work(working) => working.remaining(timetable).next().map(|call| (working, call)),
            Job::Stable(..) => None,
        };
        let since = match in_hand {
            None => once_due(job.start()).max(freed.unwrap_or_default()),
            Some((working, call)) => match working.stage {
                Stage::Calling(arrival) | Stage::Leaving(arrival) => {
                    (working.start + call.departure).max(arrival + call.dwell)
                }
                Stage::Positioning if working.call == 0 => {
                    freed.unwrap_or(once_due(working.due(call)))
                }
                Stage::Positioning | Stage::Closing | Stage::Running => working.due(call),
            },
        };
        since.clamp(Tick(0), now)
    }

    /// The planned departure of each call at a platform that the train has yet to make, of the jobs
    /// that start before `end`. A schedule that it has not taken up counts from `joins`.
    pub(crate) fn calls_owed<'a>(
        self,
        train: &'a Train,
        [joins, end]: [Tick; 2],
        timetable: Timetable<'a>,
    ) -> impl Iterator<Item = Tick> + 'a {
        let next = move |taken| schedule::next_job(train, taken, joins, timetable);
        let later =
            std::iter::successors(Some(next(self.taken)), move |job| Some(next(Some(job.start()))));
        let jobs = self.job.into_iter().chain(later.take_while(move |job| job.start() < end));
        let workings = jobs.filter_map(|job| if let Job::Work(it) = job { Some(it) } else { None });
        workings.flat_map(move |working| {
            let calls = working.remaining(timetable).filter(|call| !call.platforms.is_empty());
            calls.map(move |call| working.start + call.departure)
        })
    }
}
