//! What happened when a world was run: which run called where and when, and what held it up.
//!
//! `watch` gathers that from the step's events, and `owed` adds the calls that were not made.
//! `joining` makes one outcome of those of several days.

mod joining;
mod owed;
mod watch;

use std::collections::BTreeMap;

use hashes::Hash;
use sim_deterministic::design::{Design, Line, Piece, Platform, Signal, Station, Train};
use sim_deterministic::units::{Tick, Ticks};
use sim_deterministic::{Key, Service, Standstill};

pub(crate) use self::owed::planned_platform;
pub(crate) use self::watch::{watch, watch_while};
use crate::stuck::StuckTrain;

/// The most calls in one outcome.
pub(crate) const MOST_CALLS: usize = 20_000_000;

#[derive(Default)]
pub(crate) struct Outcome {
    /// A ledger does not keep it.
    pub(crate) period: [Tick; 2],
    /// From the start of the period to its end.
    pub(crate) checkpoints: Vec<Checkpoint>,
    pub(crate) places: Vec<Place>,
    /// In the order of their ids.
    pub(crate) workings: Vec<Working>,
    /// Each ring of trains that wait for each other at the end. A ledger does not keep them.
    pub(crate) deadlocks: Vec<Vec<Key<Train>>>,
    /// The trains that are stuck at the end, earliest first. A ledger does not keep them either.
    pub(crate) stuck: Vec<StuckTrain>,
    /// Nor those that waited an hour in one place.
    pub(crate) starved: Vec<StuckTrain>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Checkpoint {
    pub(crate) tick: Tick,
    pub(crate) state: String,
    pub(crate) outcome: String,
}

/// A platform.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Place {
    pub(crate) platform: Key<Platform>,
    pub(crate) piece: Key<Piece>,
    /// None for a ledger's platform whose station the world no longer has.
    pub(crate) station: Option<Key<Station>>,
    pub(crate) stop_id: Option<String>,
    pub(crate) station_name: String,
    pub(crate) name: String,
}

/// A line or a run, by 40 bits of a hash of its name, or of its key while it is being run.
#[derive(Default, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct ServiceId(pub(crate) u64);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct WorkingId {
    pub(crate) service: ServiceId,
    /// Its first departure, or its start in the schedule while it is being run.
    pub(crate) start: Tick,
}

/// One train's pass along a line. Reports call it a run.
#[derive(Clone, Default)]
pub(crate) struct Working {
    pub(crate) id: WorkingId,
    pub(crate) name: String,
    /// The name of its line.
    pub(crate) line: String,
    /// The day that a ledger lists it under, from 0.
    pub(crate) day: i64,
    /// Whether it keeps a line's times, having none of its own.
    pub(crate) is_of_line: bool,
    /// At least one. Those that the period's end cut off lack their actual times.
    pub(crate) calls: Vec<Call>,
    pub(crate) holds: Vec<Hold>,
    /// The train's working before this one. A ledger keeps it only for a late start or a cycle.
    pub(crate) after: Option<WorkingId>,
    /// When the train got to its depot, if this was a line's last cycle. No call times that leg.
    pub(crate) home: Option<Tick>,
    /// What a ledger does not keep.
    pub(crate) live: Option<Live>,
}

#[derive(Clone, Copy)]
pub(crate) struct Live {
    pub(crate) service: Service,
    /// Its start in its own world's schedule.
    pub(crate) start: Tick,
    pub(crate) line: Option<Key<Line>>,
    pub(crate) train: Key<Train>,
    /// Whether the train comes to the first stop in service, from the line's last.
    pub(crate) comes_round: bool,
    /// Whether it goes on in service from the last stop to the first.
    pub(crate) goes_round: bool,
    /// What kept it standing at the end of the period.
    pub(crate) halt: Option<Halt>,
    /// Whether its train left some of it out.
    pub(crate) is_cut_short: bool,
}

#[derive(Clone, Copy)]
pub(crate) struct Halt {
    pub(crate) why: Standstill,
    pub(crate) by: Option<WorkingId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Side {
    Arrival,
    Departure,
}

/// One side of one of a working's calls.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Event {
    pub(crate) call: usize,
    pub(crate) side: Side,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Call {
    /// An index into the outcome's places.
    pub(crate) place: usize,
    /// By side.
    pub(crate) planned: [Tick; 2],
    pub(crate) actual: [Option<Tick>; 2],
}

/// The time for which a train was denied track before an event.
#[derive(Clone, Copy)]
pub(crate) struct Hold {
    pub(crate) before: Event,
    pub(crate) length: Ticks,
    /// Whoever was in the way for longest, unless that train had no run.
    pub(crate) by: Option<WorkingId>,
    /// A ledger does not keep it.
    pub(crate) spot: Option<Spot>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Spot {
    Signal(Key<Signal>),
    Depot,
}

impl ServiceId {
    pub(crate) fn of(service: Service) -> Self {
        let text = match service {
            Service::Line(line) => format!("line {line}"),
            Service::Run(run) => format!("run {run}"),
        };
        Self::named(&text)
    }

    pub(crate) fn named(name: &str) -> Self {
        Self(u64::from_be_bytes(Hash::of(name.as_bytes()).short()) >> 24)
    }
}

impl Event {
    pub(crate) const FIRST: Self = Self { call: 0, side: Side::Arrival };

    /// Both sides of so many calls, in order.
    pub(crate) fn of_calls(count: usize) -> impl Iterator<Item = Self> + Clone {
        (0..count).flat_map(|call| [Side::Arrival, Side::Departure].map(|side| Self { call, side }))
    }
}

impl Call {
    /// How late it arrived, or at least will if it has not by `end` and is due.
    pub(crate) fn lateness(&self, end: Tick) -> Option<Ticks> {
        let arrival = self.actual[0].or((self.planned[0] < end).then_some(end))?;
        Some(arrival.since(self.planned[0]))
    }
}

impl Working {
    /// One with no calls yet.
    pub(crate) fn new(name: String, line: String, is_of_line: bool) -> Self {
        Self { name, line, is_of_line, ..Self::default() }
    }

    pub(crate) fn planned(&self, event: Event) -> Tick {
        self.calls[event.call].planned[event.side as usize]
    }

    pub(crate) fn actual(&self, event: Event) -> Option<Tick> {
        self.calls[event.call].actual[event.side as usize]
    }

    pub(crate) fn hold(&self, event: Event) -> Option<&Hold> {
        self.holds.iter().find(|hold| hold.before == event)
    }

    /// The planned departure from the first stop, by which people know it.
    pub(crate) fn departure(&self) -> Tick {
        self.calls[0].planned[1]
    }
}

impl Place {
    pub(crate) fn all_of(design: &Design) -> Vec<Self> {
        let place = |(key, platform): (_, &Platform)| Self {
            platform: key,
            piece: platform.piece(),
            station: Some(platform.station),
            stop_id: platform.stop_id.clone(),
            station_name: design
                .get(platform.station)
                .map(|it| it.name.clone())
                .unwrap_or_default(),
            name: platform.name.clone(),
        };
        design.iter().map(place).collect()
    }

    /// Its id in the feed, or else its station's name, as in a table of calls.
    pub(crate) fn stop(&self) -> &str {
        self.stop_id.as_ref().unwrap_or(&self.station_name)
    }

    pub(crate) fn is_same_stop(&self, other: &Self) -> bool {
        match (&self.stop_id, &other.stop_id) {
            (Some(id), Some(other)) if id == other => true,
            _ => self.station.is_some() && self.station == other.station,
        }
    }
}

impl Outcome {
    pub(crate) fn calls_made(&self) -> usize {
        let calls = self.workings.iter().flat_map(|working| &working.calls);
        calls.filter(|call| call.actual[1].is_some()).count()
    }

    pub(crate) fn find(&self, id: WorkingId) -> Option<usize> {
        let place = self.workings.partition_point(|working| working.id < id);
        self.workings.get(place).filter(|working| working.id == id).map(|_| place)
    }

    /// Gives a ledger's platforms the keys and names that they have now. A platform is the same
    /// if its key or its track is, so a new identifier for either is no change.
    pub(crate) fn adopt(&mut self, now: &[Place]) {
        fn by<K: Ord>(places: &[Place], key: fn(&Place) -> K) -> BTreeMap<K, &Place> {
            places.iter().map(|place| (key(place), place)).collect()
        }
        let (by_key, by_piece) = (by(now, |place| place.platform), by(now, |place| place.piece));
        let by_stop = by(now, |place| place.stop().to_owned());
        for place in &mut self.places {
            match by_key.get(&place.platform).or(by_piece.get(&place.piece)) {
                Some(&same) => *place = same.clone(),
                None => place.station = by_stop.get(place.stop()).and_then(|other| other.station),
            }
        }
    }
}
