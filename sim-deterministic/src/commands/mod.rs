//! Commands, the only way to change the design, as plain data.
//!
//! A [`Command`] asks for an edit and a [`Frame`] carries some between two stretches of time. What
//! comes of one is a list of changes, which `history` keeps for undoing, or a [`Refusal`].
//! `crate::world::edit` decides which.

mod history;
mod refusal;

use serde::{Deserialize, Serialize};

pub(crate) use history::{Change, Direction, History, Step, WriteOff, author_of as author_of_step};
pub use refusal::Refusal;

use crate::design::{Company, Node, Object, ObjectId, Piece, ScheduleSlot, Train};
use crate::geometry::Position;
use crate::key::{Author, Key};
use crate::units::{KmPerHour, Seconds, Tick, Ticks};

/// The commands to apply, and then the ticks to run.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Frame {
    /// The commands, in order.
    pub commands: Vec<(Author, Command)>,
    /// How far to run. A paused frame has no ticks.
    pub ticks: Ticks,
}

/// One finished edit. All of it happens, or none.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Command {
    /// Adds objects, under unused keys of the author's. They may refer to each other.
    Build(Vec<Object>),
    /// Replaces objects that exist.
    Replace(Vec<Object>),
    /// Removes objects that nothing else needs.
    Remove(Vec<ObjectId>),
    /// Changes a name, and nothing else.
    Rename(ObjectId, String),
    /// Moves a node, and with it the pieces that end there.
    MoveNode(Key<Node>, Position),
    /// Changes a speed limit. A train already above it brakes at once.
    SetLimit(Key<Piece>, KmPerHour),
    /// Gives a train a schedule. It first finishes any run that it has begun.
    SetSchedule(Key<Train>, Vec<ScheduleSlot>),
    /// Spreads trains over one schedule: each works it a headway after the one before, and enters
    /// service that much later if it has not yet. Every line in it comes round once for the whole
    /// fleet, so the headway holds all day, and it is refused if the fleet is too small for that.
    Spread {
        /// The trains, in order.
        trains: Vec<Key<Train>>,
        /// The first train's schedule.
        schedule: Vec<ScheduleSlot>,
        /// The time between trains.
        headway: Seconds,
    },
    /// Holds a train until a tick. One that has passed lets it go.
    Hold(Key<Train>, Tick),
    /// Closes a piece, or opens it again.
    SetClosed(Key<Piece>, bool),
    /// Changes the settings for the whole railway.
    SetCompany(Company),
    /// Builds, replaces and removes in one step, checked as a whole.
    Edit {
        /// As for [`Command::Build`].
        build: Vec<Object>,
        /// As for [`Command::Replace`].
        replace: Vec<Object>,
        /// As for [`Command::Remove`].
        remove: Vec<ObjectId>,
    },
    /// Takes back the author's last edit, if all that it touched is still as it left it.
    Undo,
    /// Makes again the edit that the author last took back.
    Redo,
    /// Tells a train to depart from its schedule, and lets it go if it is held.
    Instruct(Key<Train>, Instruction),
}

/// What a controller can tell a train to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Instruction {
    /// Give up its work, go to a depot, and stay there until its next slot begins.
    SendToDepot,
    /// Turn back at the first place from which that leads to somewhere that it is due.
    Reverse,
    /// Leave out the next call that it has yet to begin.
    SkipStop,
    /// Run empty to the first call that it can make on time.
    ResetLateness,
}
