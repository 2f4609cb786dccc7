//! Where a train is going next, for signalling to plan by.

use super::timetable::Timetable;
use super::{Duty, Job, Place, Stage, Working, schedule};
use crate::design::{Piece, Train};
use crate::key::Key;
use crate::signalling::{Applicant, Destination, Goal, Goals, Route};
use crate::units::{Length, Tick};

/// The outlook ends at a depot, or after this many jobs.
const JOBS: usize = 3;

fn at(goal: Goal, is_stop: bool) -> Destination {
    Destination { goals: Goals::from_elem(goal, 1), is_stop }
}

/// The waypoints and stops of a job, less the first `skipped` waypoints of its first leg.
fn of_job(job: Job, skipped: usize, timetable: Timetable<'_>) -> impl Iterator<Item = Destination> {
    let (working, depot) = match job {
        Job::Work(working) => (Some(working), None),
        Job::Stable(depot, _) => (None, Some(at(Goal::Depot(depot), true))),
    };
    let calls = working.into_iter().flat_map(move |Working { service, call, .. }| {
        (usize::from(call)..).map_while(move |index| timetable.call(service, index))
    });
    let legs = calls.enumerate().flat_map(move |(number, call)| {
        let via = call.via.iter().skip(if number == 0 { skipped } else { 0 });
        let stop = Destination { goals: call.goals(), is_stop: true };
        via.map(|&piece| at(Goal::Piece(piece), false)).chain([stop])
    });
    legs.chain(depot)
}

impl Duty {
    #[inline]
    pub(crate) fn applicant(&self, length: Length) -> Applicant {
        let depot = if let Place::Stored(depot) = self.place { Some(depot) } else { None };
        Applicant { has_choice: self.has_choice, depot, denial: self.denial, length }
    }

    /// The working in hand, at the call that a train with a path is heading for.
    pub(crate) fn heading(&self) -> Option<Working> {
        let Job::Work(working) = self.job? else { return None };
        Some(match working.stage {
            Stage::Leaving(_) => {
                Working { call: working.call + 1, stage: Stage::Running, passed: 0, ..working }
            }
            Stage::Positioning | Stage::Closing | Stage::Running | Stage::Calling(_) => working,
        })
    }

    /// Where a train is going from the end of what it holds.
    pub(crate) fn destinations<'a>(
        self,
        (train, route): (&'a Train, &Route),
        now: Tick,
        timetable: Timetable<'a>,
    ) -> impl Iterator<Item = Destination> + use<'a> {
        let has_path = !route.ahead().is_empty();
        let in_hand = self.heading().filter(|_| has_path).map(Job::Work).or(self.job);
        let is_ahead =
            |piece: &Key<Piece>| route.ahead().iter().any(|step| step.way.piece == *piece);
        let skipped = match in_hand {
            Some(Job::Work(working)) => timetable
                .call(working.service, working.call.into())
                .map_or(0, |call| match working.stage {
                    _ if has_path => call.via.iter().take_while(|piece| !is_ahead(piece)).count(),
                    Stage::Positioning | Stage::Closing => {
                        call.via.len() - working.waypoints_left(call).len()
                    }
                    Stage::Running | Stage::Calling(_) | Stage::Leaving(_) => call.via.len(),
                }),
            Some(Job::Stable(..)) | None => 0,
        };
        let (mut in_hand, mut taken, mut is_stabled) = (in_hand, self.taken, false);
        let jobs = (0..JOBS).map_while(move |_| {
            let (job, skipped) = in_hand.take().map(|job| (job, skipped)).or_else(|| {
                let job =
                    (!is_stabled).then(|| schedule::next_job(train, taken, now, timetable))?;
                taken = Some(job.start());
                Some((job, 0))
            })?;
            is_stabled = matches!(job, Job::Stable(..));
            Some(of_job(job, skipped, timetable))
        });
        jobs.flatten()
    }
}
