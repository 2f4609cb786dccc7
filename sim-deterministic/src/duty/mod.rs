//! Duty: what each train is doing for the timetable, and what it does next.
//!
//! `timetable` says what is planned, from each train's weekly `schedule`, and `associations` what
//! ties one `working` to another. `dispatch` takes a standing train through its jobs, with `navigation`
//! to find its way, `legs` to set it off and pace it, and `delays` to hold it back. `outlook` and
//! `course` are what signalling is told of its plans, `platform_stop` what passengers see, and
//! `outstanding` what it still owes. `edits` keeps it to a design that has changed, and
//! `instructions` to what a controller has told it.

mod associations;
mod course;
mod delays;
mod dispatch;
mod edits;
mod instructions;
mod legs;
mod navigation;
mod outlook;
mod outstanding;
mod platform_stop;
mod schedule;
mod timetable;
mod working;

use serde::{Deserialize, Serialize};

pub(crate) use course::Course;
pub(crate) use dispatch::{Dispatch, Referral};
pub(crate) use edits::Renumbering;
pub(crate) use navigation::Navigator;
pub(crate) use platform_stop::PlatformStop;
pub(crate) use schedule::{Series, series};
pub(crate) use timetable::TimetableIndex;
pub use timetable::{PlannedCall, Timetable};

use crate::commands::Instruction;
use crate::design::{Delivery, Depot, Design, Platform, Service, Train};
use crate::key::Key;
use crate::limits::is_storable;
use crate::signalling::Denial;
use crate::units::{Permille, Seconds, Speed, Tick};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Place {
    /// Waiting for the piece that it is delivered on.
    Undelivered,
    Stored(Key<Depot>),
    OnTrack,
    /// Part of the formation that this train leads.
    Coupled(Key<Train>),
}

/// How far a train has got with one call.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Stage {
    /// Running empty to where it takes up the run.
    Positioning,
    /// About to run from a line's last stop to its first.
    Closing,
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
    pub(crate) service: Service,
    pub(crate) start: Tick,
    /// How much longer than its dwell the train is to stand at the first stop.
    pub(crate) layover: Seconds,
    pub(crate) call: u16,
    pub(crate) stage: Stage,
    /// How many of the leg's waypoints were behind the train when an edit cut its path.
    pub(crate) passed: u16,
    /// Which of the call's platforms it stands at.
    pub(crate) berth: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Job {
    Work(Working),
    /// Set off for this depot at this tick.
    Stable(Key<Depot>, Tick),
}

impl Job {
    fn working(self) -> Option<Working> {
        if let Self::Work(working) = self { Some(working) } else { None }
    }

    /// The same for a train that does not come straight from the cycle before.
    fn joined_from_afar(self) -> Self {
        let afresh = |it| Working { stage: Stage::Positioning, layover: Seconds(0), ..it };
        self.working().map(afresh).map_or(self, Self::Work)
    }

    /// When it starts in the schedule.
    pub(crate) fn start(self) -> Tick {
        match self {
            Self::Work(Working { start, .. }) | Self::Stable(_, start) => start,
        }
    }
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
    pub(crate) taken: Option<Tick>,
    /// The speed that the driver keeps under. Zero holds the train where it is.
    pub(crate) pace: Speed,
    pub(crate) trouble: Option<Trouble>,
    /// The company's factor when the train last stood. It cannot change under a braking train.
    pub(crate) brake_factor: Permille,
    /// Whether its path leads to one of several platforms.
    pub(crate) has_choice: bool,
    pub(crate) denial: Option<Denial>,
    /// When it last came to rest, from tick 0, if it takes time to reverse.
    pub(crate) stopped: Seconds,
    /// Until then it waits at its call for another train.
    pub(crate) not_before: Seconds,
    /// What it has been told to do, and has yet to.
    pub(crate) instruction: Option<Instruction>,
    /// If it has been sent to a depot, when it last moved.
    pub(crate) recalled: Option<Seconds>,
}

/// As much of a duty as an edit looks for trains by.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Summary {
    /// Whose times the train is keeping, if anyone's.
    pub(crate) service: Option<Service>,
    pub(crate) is_stored: bool,
}

impl Duty {
    pub(crate) fn of_new(train: &Train, brake_factor: Permille) -> Self {
        let place = match train.delivery {
            Delivery::Depot(depot) => Place::Stored(depot),
            Delivery::Track { .. } => Place::Undelivered,
        };
        Self {
            place,
            job: None,
            taken: None,
            pace: Speed::ZERO,
            trouble: None,
            brake_factor,
            has_choice: false,
            denial: None,
            stopped: Seconds(0),
            not_before: Seconds(0),
            instruction: None,
            recalled: None,
        }
    }

    #[inline]
    pub(crate) fn is_instructed(&self) -> bool {
        self.instruction.is_some() || self.recalled.is_some()
    }

    /// Whether it is on the track, alone or in a formation.
    pub(crate) fn is_out(&self) -> bool {
        matches!(self.place, Place::OnTrack | Place::Coupled(_))
    }

    #[inline]
    pub(crate) fn summary(&self) -> Summary {
        let service = self.working().map(|working| working.service);
        Summary { service, is_stored: matches!(self.place, Place::Stored(_)) }
    }

    /// The run that the train is working or is to work next, unless it is bound for a depot.
    pub(crate) fn assignment(&self, now: Tick) -> Option<Assignment> {
        let working @ Working { service, start, call, stage, .. } = self.working()?;
        let since = working.arrival();
        Some(Assignment {
            service,
            start,
            call,
            // A train that is early for its first call is given the time at which it is due.
            arrival: since.filter(|&since| since <= now),
            is_calling: since.is_some(),
            is_positioning: stage == Stage::Positioning,
        })
    }

    pub(crate) fn working(&self) -> Option<Working> {
        self.job?.working()
    }

    /// Whether the train is between the first call of a working and its last.
    pub(crate) fn is_under_way(&self) -> bool {
        self.working().is_some_and(|it| !matches!(it.stage, Stage::Positioning | Stage::Closing))
    }

    /// Whether the train is working a run, and so may carry passengers.
    pub(crate) fn is_in_service(&self) -> bool {
        matches!(self.job, Some(Job::Work(working)) if working.stage != Stage::Positioning)
    }

    /// Whether a stored duty is one that a train on or off the track could have.
    pub(crate) fn is_valid(&self, holds_track: bool, design: &Design) -> bool {
        let job_is_valid = match self.job {
            None => true,
            Some(Job::Stable(_, start)) => is_storable(start),
            Some(Job::Work(Working { call: u16::MAX, .. })) => false,
            Some(Job::Work(Working { start, stage, .. })) => match stage {
                Stage::Calling(arrival) | Stage::Leaving(arrival) => {
                    is_storable(start) && is_storable(arrival)
                }
                Stage::Positioning | Stage::Closing | Stage::Running => is_storable(start),
            },
        };
        let place_is_valid = match self.place {
            Place::Undelivered | Place::Coupled(_) => !holds_track,
            Place::Stored(depot) => !holds_track && design.get(depot).is_some(),
            Place::OnTrack => holds_track,
        };
        job_is_valid
            && place_is_valid
            && self.taken.is_none_or(is_storable)
            && self.pace >= Speed::ZERO
            && crate::limits::BRAKE_FACTOR.contains(&self.brake_factor)
    }
}

/// A call that a train has finished.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MadeCall {
    /// The line or run that was being worked.
    pub service: Service,
    /// When this working of the run was planned to start.
    pub start: Tick,
    /// Which of the run's calls it was, from 0.
    pub index: u16,
    /// The train.
    pub train: Key<Train>,
    /// Where it stopped, or none if this was a waypoint that held it.
    pub platform: Option<Key<Platform>>,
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

/// Calls that a train has left out, to get back to its timetable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cancellation {
    /// Whose calls they were.
    pub service: Service,
    /// When their working was planned to start.
    pub start: Tick,
    /// The train.
    pub train: Key<Train>,
    /// The stop from which they count, from 0.
    pub first: u16,
    /// How many there were.
    pub calls: u16,
}

/// The working of a run that a train has in hand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Assignment {
    /// Whose times it keeps.
    pub service: Service,
    /// When the working was planned to start.
    pub start: Tick,
    /// The call that it is making or heading for.
    pub call: u16,
    /// When it arrived for that call, if it has.
    pub arrival: Option<Tick>,
    /// Whether it stands at that call.
    pub is_calling: bool,
    /// Whether it has yet to reach the place where it takes up the run.
    pub is_positioning: bool,
}
