//! What trains are meant to do.

use serde::{Deserialize, Serialize};

use super::{Depot, Platform, Stock, Way};
use crate::key::Key;
use crate::units::{Millimetres, Seconds, Tick};

/// A service as passengers know it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Line {
    /// Its name.
    pub name: String,
    /// Red, green and blue, if it has a colour.
    pub colour: Option<[u8; 3]>,
}

/// Timed calls along a path. A schedule says when it starts and which train works it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Run {
    /// Its name, or the trip id in the feed it came from.
    pub name: String,
    /// Its line.
    pub line: Key<Line>,
    /// Its calls, in order.
    pub calls: Vec<Call>,
}

/// One stop of a run, and the leg that leads to it. Times count from the run's start.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Call {
    /// Track that the leg must take, in order. Otherwise it takes the shortest path.
    pub via: Vec<Way>,
    /// Where the train stops.
    pub platform: Key<Platform>,
    /// The planned arrival.
    pub arrival: Seconds,
    /// The planned departure, before which the train never leaves.
    pub departure: Seconds,
    /// The least time that the train stands, however late it is.
    pub dwell: Seconds,
}

/// One train and its weekly schedule.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Train {
    /// Its name.
    pub name: String,
    /// Its type.
    pub stock: Key<Stock>,
    /// Where it first appears.
    pub delivery: Delivery,
    /// It takes up its schedule at this tick, or when it is built if that is later.
    pub in_service: Tick,
    /// Its slots, by rising start. With none, it stays where it is.
    pub schedule: Vec<ScheduleSlot>,
}

/// Where a new train appears.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Delivery {
    /// Inside a depot.
    Depot(Key<Depot>),
    /// At rest on one piece, as soon as that is free and the whole train fits on it.
    Track {
        /// The piece, and the direction that the train faces.
        way: Way,
        /// How far along it the front stands.
        front: Millimetres,
    },
}

/// What a train does from one time in the week until its next slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ScheduleSlot {
    /// The time in the week. The first week begins at tick 0.
    pub start: Seconds,
    /// The purpose. The empty move that leads to it is implied.
    pub work: Work,
}

/// The purpose of a slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Work {
    /// Work a run that starts when the slot does.
    Run(Key<Run>),
    /// Work a run that starts when the slot does, and again at this interval while it lasts.
    Repeat(Key<Run>, Seconds),
    /// Set off for a depot when the slot starts, and stay there.
    Depot(Key<Depot>),
}
