//! What trains are meant to do.

use serde::{Deserialize, Serialize};

use super::{Depot, Design, DirectedTrack, ObjectId, Piece, Platform, ServicePlan, Station, Stock};
use crate::key::Key;
use crate::units::{Millimetres, Seconds, Tick};

/// A commercial service: its stops in order, after which it starts again from the first.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Line {
    /// Its name.
    pub name: String,
    /// Red, green and blue, if it has a colour.
    pub colour: Option<[u8; 3]>,
    /// Its stops.
    pub stops: Vec<Stop>,
    /// Once the planned order is lost, trains of a line with a higher number go first.
    pub priority: i8,
    /// When its trains are to leave, if it is timetabled as a whole and not train by train.
    pub plan: Option<ServicePlan>,
}

impl Line {
    /// A line with no colour, and priority 0.
    pub fn new(name: impl Into<String>, stops: Vec<Stop>) -> Self {
        Self { name: name.into(), colour: None, stops, priority: 0, plan: None }
    }

    /// The time from one departure from the first stop to the next, with no layover.
    pub fn cycle(&self) -> Seconds {
        let times = self.stops.iter().flat_map(|stop| [stop.leg, stop.dwell]);
        Seconds(times.fold(0_u32, |sum, time| sum.saturating_add(time.0)).max(1))
    }
}

/// One stop of a line, and the leg that leads to it. The first stop's leg comes from the last.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stop {
    /// Waypoints: pieces that the leg must run over, in order, without stopping.
    pub via: Vec<Key<Piece>>,
    /// The wanted time from leaving the stop before. The train runs slower to meet it.
    pub leg: Seconds,
    /// Where the train stops.
    pub at: StopAt,
    /// How long it stands, and the least that it does however late it is.
    pub dwell: Seconds,
    /// Times on the leg, in order, from leaving the stop before.
    pub passing: Vec<PassingTime>,
    /// Whether people may get on.
    pub picks_up: bool,
    /// Whether people may get off.
    pub sets_down: bool,
    /// Its id in the feed that it came from, where that is not its platform's.
    pub stop_id: Option<String>,
}

impl Stop {
    /// A stop where people get on and off, by the shortest way there.
    pub fn new(at: StopAt, leg: Seconds, dwell: Seconds) -> Self {
        Self {
            via: Vec::new(),
            leg,
            at,
            dwell,
            passing: Vec::new(),
            picks_up: true,
            sets_down: true,
            stop_id: None,
        }
    }
}

/// When a train is to pass the far end of a piece. It paces itself for that, and does not stop.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PassingTime {
    /// The piece. The time has no effect on a train that goes another way.
    pub piece: Key<Piece>,
    /// The time.
    pub time: Seconds,
}

impl Design {
    /// The trains of some stock, in no order that may matter.
    pub(crate) fn trains_of(&self, stock: Key<Stock>) -> impl Iterator<Item = hashes::Slot> {
        self.trains.slots().filter(move |&train| self.trains[train].stock == stock)
    }

    /// The id in a feed of one of a service's calls at a platform, if it came from one.
    pub fn stop_id(&self, service: Service, call: usize, platform: Key<Platform>) -> Option<&str> {
        let own = service.line(self).and_then(|line| line.stops.get(call)?.stop_id.as_deref());
        own.or_else(|| self.get(platform)?.stop_id.as_deref())
    }

    /// The station of a stop, which is that of its first platform. A waypoint has none.
    pub fn station_of(&self, stop: &Stop) -> Option<Key<Station>> {
        Some(self.get(*stop.at.platforms().first()?)?.station)
    }
}

/// Where a stop is.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum StopAt {
    /// A call at the first of these platforms, or at another if that one cannot be had.
    Platforms(Vec<Key<Platform>>),
    /// A waypoint that holds the train at the far end of a piece, with no call.
    Waypoint(Key<Piece>),
}

impl StopAt {
    /// Its choice of platforms. A waypoint has none.
    pub fn platforms(&self) -> &[Key<Platform>] {
        match self {
            Self::Platforms(platforms) => platforms,
            Self::Waypoint(_) => &[],
        }
    }
}

/// One pass along a line with times of its own, as an imported trip has.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Run {
    /// Its name, or the trip id in the feed it came from.
    pub name: String,
    /// The train number by which passengers know it.
    pub number: Option<String>,
    /// Its line.
    pub line: Key<Line>,
    /// One for each of the line's stops.
    pub calls: Vec<Call>,
}

/// What a run does at one stop of its line. Times count from the start of its slot.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Call {
    /// Waypoints to use in place of the stop's, unless there are none.
    pub via: Vec<Key<Piece>>,
    /// The one platform to use in place of the stop's choice.
    pub platform: Option<Key<Platform>>,
    /// The planned arrival.
    pub arrival: Seconds,
    /// The planned departure, before which the train never leaves.
    pub departure: Seconds,
    /// Times on the leg, in order. The stop's own do not apply to a run.
    pub passing: Vec<PassingTime>,
}

impl Call {
    /// A call that differs from its stop only in its times.
    pub fn new(arrival: Seconds, departure: Seconds) -> Self {
        Self { via: Vec::new(), platform: None, arrival, departure, passing: Vec::new() }
    }
}

/// Whose times a train keeps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Service {
    /// A line's own.
    Line(Key<Line>),
    /// Those of a run.
    Run(Key<Run>),
}

impl Service {
    /// The name of the line or the run, if it exists.
    pub fn name(self, design: &Design) -> Option<&str> {
        match self {
            Self::Line(line) => Some(&design.get(line)?.name),
            Self::Run(run) => Some(&design.get(run)?.name),
        }
    }

    /// A run's train number, if it has one.
    pub fn number(self, design: &Design) -> Option<&str> {
        if let Self::Run(run) = self { design.get(run)?.number.as_deref() } else { None }
    }

    /// The line that is worked, if it exists.
    pub fn line(self, design: &Design) -> Option<&Line> {
        design.get(self.line_key(design)?)
    }

    /// Whether it is `other`, or the line that `other` is a run of.
    pub(crate) fn covers(self, other: Self, design: &Design) -> bool {
        self == other || other.line_key(design).is_some_and(|line| self == Self::Line(line))
    }

    pub(super) fn id(self) -> ObjectId {
        match self {
            Self::Line(line) => line.into(),
            Self::Run(run) => run.into(),
        }
    }

    /// The key of the line that is worked.
    pub fn line_key(self, design: &Design) -> Option<Key<Line>> {
        match self {
            Self::Line(line) => Some(line),
            Self::Run(run) => Some(design.get(run)?.line),
        }
    }
}

/// One train and its weekly schedule.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Train {
    /// Its name.
    pub name: String,
    /// Its type. If that is changed while it is out, it runs as it was until it reaches a depot.
    pub stock: Key<Stock>,
    /// Where it first appears.
    pub delivery: Delivery,
    /// It takes up its schedule at this tick, or when it is built if that is later.
    pub in_service: Tick,
    /// At least one slot, by rising start. The last goes on until the first of the next week.
    pub schedule: Vec<ScheduleSlot>,
    /// Until this tick it is held: it stops where it is and asks for no track.
    pub held_until: Tick,
}

/// Where a new train appears.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Delivery {
    /// Inside a depot.
    Depot(Key<Depot>),
    /// At rest on one piece, as soon as that is free and the whole train fits on it.
    Track {
        /// The piece, and the direction that the train faces.
        way: DirectedTrack,
        /// How far along it the front stands.
        front: Millimetres,
    },
}

/// What a train does from one time in the week until its next slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ScheduleSlot {
    /// The time in the week. Weeks count from tick 0, whichever weekday that is.
    pub start: Seconds,
    /// The purpose. The empty move that leads to it is implied.
    pub work: Work,
}

/// The purpose of a slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Work {
    /// Leave a line's first stop when the slot starts, and again at this interval, or else every
    /// cycle, for as long as the slot lasts.
    Line(Key<Line>, Option<Seconds>),
    /// Work a line once, to a run's own times.
    Run(Key<Run>),
    /// Set off for a depot when the slot starts, and stay there.
    Depot(Key<Depot>),
}

impl Work {
    /// The line that is worked, to its own times or to a run's.
    pub fn line(self, design: &Design) -> Option<Key<Line>> {
        match self {
            Self::Line(line, _) => Some(line),
            Self::Run(run) => design.get(run).map(|run| run.line),
            Self::Depot(_) => None,
        }
    }
}
