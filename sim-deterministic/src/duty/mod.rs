//! Duty: what each train is doing for the timetable, and what it does next.

mod dispatch;
mod schedule;

use serde::{Deserialize, Serialize};

pub(crate) use dispatch::Dispatch;

use crate::design::{Delivery, Depot, Design, Platform, Run, Train};
use crate::is_storable;
use crate::key::Key;
use crate::units::{Speed, Tick};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Place {
    /// Waiting for the piece that it is delivered on.
    Undelivered,
    Stored(Key<Depot>),
    OnTrack,
}

/// How far a train has got with one call.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Stage {
    /// Running empty to where it takes up the run.
    Positioning,
    /// On the leg from the call before.
    Running,
    /// At the platform since this tick.
    Calling(Tick),
    /// At the platform since this tick, and waiting only for the signal.
    Leaving(Tick),
}

/// One working of a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Working {
    pub(crate) run: Key<Run>,
    start: Tick,
    call: u16,
    pub(crate) stage: Stage,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Job {
    Work(Working),
    /// Set off for this depot at this tick.
    Stable(Key<Depot>, Tick),
}

/// Why a train cannot get on with its job. It tries again every few seconds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Trouble {
    NoPath,
    DoesNotFit,
}

/// The running state of one train's duty.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Duty {
    pub(crate) place: Place,
    pub(crate) job: Option<Job>,
    /// The start of the last job taken from the schedule, if one has been since it was set.
    taken: Option<Tick>,
    /// The speed that the driver keeps under. Zero holds the train where it is.
    pub(crate) pace: Speed,
    pub(crate) trouble: Option<Trouble>,
}

impl Duty {
    pub(crate) fn of_new(train: &Train) -> Self {
        let place = match train.delivery {
            Delivery::Depot(depot) => Place::Stored(depot),
            Delivery::Track { .. } => Place::Undelivered,
        };
        Self { place, job: None, taken: None, pace: Speed::ZERO, trouble: None }
    }

    /// Takes up a new schedule: at once, or after the run if one has begun.
    /// Returns whether a job was given up.
    pub(crate) fn reschedule(&mut self, now: Tick) -> bool {
        self.taken = None;
        let has_begun = |job: &mut Job| match job {
            Job::Work(working) => match working.stage {
                Stage::Positioning => false,
                Stage::Calling(arrival) => arrival <= now,
                Stage::Running | Stage::Leaving(_) => true,
            },
            Job::Stable(..) => false,
        };
        self.job.take_if(|job| !has_begun(job)).is_some()
    }

    /// Whether a stored duty is one that a train on or off the track could have.
    pub(crate) fn is_sound(&self, holds_track: bool, design: &Design) -> bool {
        let job_is_sound = match self.job {
            None => true,
            Some(Job::Stable(_, start)) => is_storable(start),
            Some(Job::Work(Working { start, stage, .. })) => match stage {
                Stage::Calling(arrival) | Stage::Leaving(arrival) if !is_storable(arrival) => false,
                _ => is_storable(start),
            },
        };
        let place_is_sound = match self.place {
            Place::Undelivered => !holds_track,
            Place::Stored(depot) => !holds_track && design.get(depot).is_some(),
            Place::OnTrack => holds_track,
        };
        job_is_sound
            && place_is_sound
            && self.taken.is_none_or(is_storable)
            && self.pace >= Speed::ZERO
    }
}

/// A call that a train has finished.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MadeCall {
    /// The run.
    pub run: Key<Run>,
    /// When this working of the run was planned to start.
    pub start: Tick,
    /// Which of the run's calls it was, from 0.
    pub index: u16,
    /// The train.
    pub train: Key<Train>,
    /// Where it stopped.
    pub platform: Key<Platform>,
    /// When it should have stopped.
    pub planned_arrival: Tick,
    /// When it came to rest. For a run's first call it is no earlier than the train was due, so
    /// a layover is not part of the call.
    pub arrival: Tick,
    /// When it should have left.
    pub planned_departure: Tick,
    /// When it moved off. For a run's last call, when it was free to.
    pub departure: Tick,
}
