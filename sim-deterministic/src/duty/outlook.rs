//! Where a train is going next, for signalling to plan by.

use super::timetable::Timetable;
use super::{Duty, Job, Place, Stage, schedule};
use crate::design::{Piece, Train};
use crate::key::Key;
use crate::signalling::{Applicant, Destination, Goal, ItineraryStart, Origin, Route};
use crate::units::{Length, Tick};

/// The outlook ends at a depot, or after this many runs or destinations.
const RUNS: usize = 3;
const WAYMARKS: usize = 60;

fn stop(goals: impl IntoIterator<Item = Goal>) -> Destination {
    Destination { goals: goals.into_iter().collect(), is_stop: true }
}

/// The destinations of a train, where `is_ahead` says whether a piece is on the path it has set.
fn destinations(
    (train, mut duty): (&Train, Duty),
    now: Tick,
    timetable: Timetable<'_>,
    is_ahead: Option<&dyn Fn(Key<Piece>) -> bool>,
) -> Vec<Destination> {
    let mut marks = Vec::new();
    for _ in 0..RUNS {
        let job = duty.job.take().unwrap_or_else(|| {
            let job = schedule::next_job(train, duty.taken, now, timetable);
            duty.taken = Some(job.start());
            job
        });
        let working = match job {
            Job::Work(working) => working,
            Job::Stable(depot, _) => {
                marks.push(stop([Goal::Depot(depot)]));
                break;
            }
        };
        let has_left = matches!(working.stage, Stage::Leaving(_)) && is_ahead.is_some();
        let first = usize::from(working.call) + usize::from(has_left);
        for call in (first..).map_while(|index| timetable.call(working.service, index)) {
            let is_to_come = |piece: &&Key<Piece>| match is_ahead {
                _ if !marks.is_empty() => true,
                Some(is_ahead) => is_ahead(**piece),
                None => matches!(working.stage, Stage::Positioning | Stage::Closing),
            };
            let via: Vec<Key<Piece>> = call.via.iter().filter(is_to_come).copied().collect();
            marks.extend(
                via.into_iter()
                    .map(|piece| Destination { goals: vec![Goal::Piece(piece)], is_stop: false }),
            );
            marks.push(stop(call.goals(timetable.design)));
            if marks.len() >= WAYMARKS {
                return marks;
            }
        }
    }
    marks
}

impl Duty {
    #[inline]
    pub(crate) fn applicant(&self) -> Applicant {
        let is_in_depot = matches!(self.place, Place::Stored(_));
        Applicant { has_choice: self.has_choice, is_in_depot, denial: self.denial }
    }

    /// Where a train of this length is going from the end of its route's authority.
    pub(crate) fn outset(
        self,
        (train, route, length): (&Train, &Route, Length),
        now: Tick,
        timetable: Timetable<'_>,
    ) -> ItineraryStart {
        let ahead = route.ahead();
        let is_ahead = |piece: Key<Piece>| ahead.iter().any(|step| step.way.piece == piece);
        let is_ahead: Option<&dyn Fn(_) -> _> =
            if ahead.is_empty() { None } else { Some(&is_ahead) };
        let depot = match self.place {
            Place::Stored(depot) => Some(Origin::Depot(depot)),
            Place::Undelivered | Place::OnTrack => None,
        };
        ItineraryStart {
            marks: destinations((train, self), now, timetable, is_ahead),
            length,
            depot,
        }
    }
}
