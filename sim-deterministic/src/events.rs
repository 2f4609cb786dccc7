//! What happened in a step, as one stream that every observer reads.
//!
//! Tables of calls, ledgers and the window all learn from these, and none looks into the world to
//! find out what has changed. Events are no part of the state.

use crate::commands::Refusal;
use crate::design::{DirectedTrack, Train};
use crate::duty::{Assignment, Cancellation, MadeCall};
use crate::key::Key;
use crate::units::Tick;

/// One thing that happened.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Event {
    /// The command at this place in the frame changed the design.
    Applied(usize),
    /// The command at this place in the frame changed nothing.
    Refused(usize, Refusal),
    /// A train finished a call at a platform.
    Call(MadeCall),
    /// A train finished a stop at a waypoint, which is no call.
    WaypointStop(MadeCall),
    /// A train went into a depot at this beat.
    Stabled(Key<Train>, Tick),
    /// A train left out some calls.
    Cancelled(Cancellation),
    /// A train, moving or not, was kept from track for one beat. A world gives these only once
    /// [asked to](crate::World::report_waits), since a jam makes a great many.
    Wait(Box<Wait>),
}

/// A train that was denied track at a beat, and the train that was in its way.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Wait {
    /// The beat.
    pub tick: Tick,
    /// The train.
    pub train: Key<Train>,
    /// The run that it is working, unless it is bound for a depot.
    pub assignment: Option<Assignment>,
    /// The last piece that it holds, unless it is off the track.
    pub authority: Option<DirectedTrack>,
    /// The train that is in its way.
    pub blocker: Key<Train>,
    /// The run that that one is working.
    pub blockers_assignment: Option<Assignment>,
    /// Whether the two are drawing up to be coupled.
    pub is_coupling: bool,
}

/// The events of a frame in order: one for each command, and then each beat's stops and waits.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Events(pub Vec<Event>);

impl Events {
    /// What became of each of the frame's commands, in order.
    pub fn results(&self) -> impl Iterator<Item = Result<(), &Refusal>> {
        self.0.iter().map_while(|event| match event {
            Event::Applied(_) => Some(Ok(())),
            Event::Refused(_, refusal) => Some(Err(refusal)),
            Event::Call(_)
            | Event::WaypointStop(_)
            | Event::Stabled(..)
            | Event::Cancelled(_)
            | Event::Wait(_) => None,
        })
    }

    /// The commands that were refused, by their place in the frame.
    pub fn refusals(&self) -> impl Iterator<Item = (usize, &Refusal)> {
        self.results().enumerate().filter_map(|(place, result)| Some((place, result.err()?)))
    }

    /// The calls at platforms.
    pub fn calls(&self) -> impl Iterator<Item = &MadeCall> {
        self.0.iter().filter_map(|it| if let Event::Call(call) = it { Some(call) } else { None })
    }

    /// The calls that were left out.
    pub fn cancellations(&self) -> impl Iterator<Item = &Cancellation> {
        self.0.iter().filter_map(|it| if let Event::Cancelled(it) = it { Some(it) } else { None })
    }

    /// The calls, and the stops at waypoints too.
    pub fn into_stops(self) -> impl Iterator<Item = MadeCall> {
        self.0.into_iter().filter_map(|event| match event {
            Event::Call(stop) | Event::WaypointStop(stop) => Some(stop),
            Event::Applied(_)
            | Event::Refused(..)
            | Event::Stabled(..)
            | Event::Cancelled(_)
            | Event::Wait(_) => None,
        })
    }
}
