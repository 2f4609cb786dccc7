//! A railway that an import is still working on.
//!
//! A [`Track`] is the records that will be built, and the list of what had to be assumed. [`Links`]
//! is a view of it as plain line between junctions, in which a place is a link and so many metres.
//! `editing` cuts it and adds to it by such places, `signals` spaces signals along it, and
//! `nearby` finds places by position.

mod curve;
mod editing;
mod links;
mod nearby;
mod signals;

use std::collections::BTreeMap;

pub use curve::{Curve, Mark};
pub use editing::sides;
pub use links::{Link, Links, Span, Step, Way};
pub use nearby::Place;
use serde::Serialize;
pub use signals::Spacing;
use sim_deterministic::Key;
use sim_deterministic::design::{
    Depot, Design, Joint, Node, Piece, Platform, Record, Signal, SignalKind, Station, System,
    TrackMode, Walk,
};
use sim_deterministic::limits::NAME_BYTES;

use crate::builder::Builder;
use crate::earth::LatLon;

/// What a station is called until something names it.
pub const UNNAMED: &str = "Unnamed station";

/// Something in a feed or a map that is not used.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Dropped {
    /// What it is, with its id.
    pub what: String,
    /// The reason.
    pub why: String,
    /// What is wrong with the timetable, if that is why.
    #[serde(skip)]
    pub fault: Option<Box<TripFault>>,
}

/// A run of a feed that cannot be worked as it is planned.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct TripFault {
    /// What is wrong.
    pub kind: FaultKind,
    /// Its `trip_id`.
    pub trip: String,
    /// The name of its route, or else the id.
    pub route: String,
    /// The id of the stop where that shows, if it does at one.
    pub stop: Option<String>,
    /// When it is to leave, in seconds from the start of the first day, if it has a time.
    pub departure: Option<u32>,
}

/// What is wrong with a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum FaultKind {
    /// No train could keep its times.
    Infeasible,
    /// The train of its block cannot be there.
    BrokenBlock,
    /// It has no way over the track.
    Unroutable,
}

impl Dropped {
    /// The last place that it names, if it names any.
    pub fn place(&self) -> Option<LatLon> {
        let place = |word: &str| {
            let (lat, lon) = word.trim_end_matches([',', ':', ';']).split_once(',')?;
            Some(LatLon { lat: lat.parse().ok()?, lon: lon.parse().ok()? })
                .filter(|at| at.lat.abs() <= 90.0 && at.lon.abs() <= 180.0)
        };
        self.what.split(' ').chain(self.why.split(' ')).rev().find_map(place)
    }
}

/// Something that an import had to assume.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Inference {
    /// Its kind.
    pub what: &'static str,
    /// The reason.
    pub why: String,
    /// Degrees north.
    pub lat: f64,
    /// Degrees east.
    pub lon: f64,
    /// The track that it adds.
    pub metres: f64,
}

/// Track and what stands on it.
#[derive(Clone, Default)]
pub struct Track {
    /// Its nodes.
    pub nodes: BTreeMap<Key<Node>, Node>,
    /// Its pieces.
    pub pieces: BTreeMap<Key<Piece>, Piece>,
    /// The signals that stop trains, by what they guard.
    pub signals: BTreeMap<Joint, (Key<Signal>, Signal)>,
    speed_signals: Vec<(Key<Signal>, Signal)>,
    /// Its stations.
    pub stations: BTreeMap<Key<Station>, Station>,
    walks: Vec<(Key<Walk>, Walk)>,
    platforms: BTreeMap<Key<Platform>, Platform>,
    platform_of: BTreeMap<Key<Piece>, Key<Platform>>,
    /// Its depots.
    pub depots: BTreeMap<Key<Depot>, Depot>,
    /// What was assumed.
    pub inferred: Vec<Inference>,
}

/// Text from a feed or a map, as a name that the simulation accepts.
pub fn name(text: &str) -> String {
    let text = text.replace(char::is_control, " ");
    text[..text.floor_char_boundary(NAME_BYTES)].to_owned()
}

/// The signalling that a kind of railway usually has.
pub fn usual_system(mode: TrackMode) -> System {
    match mode {
        TrackMode::Rail | TrackMode::NarrowGauge => System::Lineside,
        TrackMode::Subway | TrackMode::Monorail => System::Cab,
        TrackMode::Tram | TrackMode::LightRail | TrackMode::Funicular => System::OnSight,
    }
}

fn all<T: Record + Clone, C: FromIterator<(Key<T>, T)>>(design: &Design) -> C {
    design.iter::<T>().map(|(key, record)| (key, record.clone())).collect()
}

impl Track {
    /// All of a world but its lines and trains.
    pub fn of(design: &Design) -> Self {
        let (speed_signals, signals): (Vec<(_, Signal)>, Vec<_>) =
            all::<_, Vec<(_, Signal)>>(design)
                .into_iter()
                .partition(|(_, signal)| matches!(signal.kind, SignalKind::Speed { .. }));
        let mut track = Self {
            nodes: all(design),
            pieces: all(design),
            signals: signals.into_iter().map(|it| (it.1.guards, it)).collect(),
            speed_signals,
            stations: all(design),
            walks: all(design),
            depots: all(design),
            ..Self::default()
        };
        design.iter().for_each(|(key, it): (_, &Platform)| track.set_platform(key, it.clone()));
        track
    }

    /// Hands over every record, and gives back what was assumed.
    pub fn into_builder(mut self, builder: &mut Builder) -> Vec<Inference> {
        let stands = |it: &(_, Walk)| it.1.stations.iter().all(|it| self.stations.contains_key(it));
        builder.extend(self.walks.into_iter().filter(stands));
        builder.extend(self.nodes);
        builder.extend(self.pieces);
        builder.extend(self.signals.into_values().chain(self.speed_signals));
        builder.extend(self.stations);
        builder.extend(self.platforms);
        builder.extend(self.depots);
        // Added track comes first, since it matters most.
        self.inferred.sort_by_key(|it| it.metres == 0.0);
        self.inferred
    }

    /// Lists something that was assumed, with the metres of track that it adds.
    pub fn infer(&mut self, what: &'static str, why: impl Into<String>, at: LatLon, metres: f64) {
        let LatLon { lat, lon } = at.position().into();
        let metres = libm::round(metres * 10.0) / 10.0;
        self.inferred.push(Inference { what, why: why.into(), lat, lon, metres });
    }

    /// Takes back what was assumed within a few metres of a place.
    pub fn retract(&mut self, what: &str, at: LatLon) {
        self.inferred.retain(|it| {
            it.what != what || at.metres_to(LatLon { lat: it.lat, lon: it.lon }) > 2.0
        });
    }

    /// The metres of track that have been added.
    pub fn added_metres(&self) -> f64 {
        self.inferred.iter().fold(0.0, |sum, it| sum + it.metres)
    }

    /// Its platforms.
    pub fn platforms(&self) -> &BTreeMap<Key<Platform>, Platform> {
        &self.platforms
    }

    /// The platform that a piece is part of.
    pub fn platform_on(&self, piece: Key<Piece>) -> Option<Key<Platform>> {
        self.platform_of.get(&piece).copied()
    }

    /// Adds a platform, or replaces it.
    pub fn set_platform(&mut self, key: Key<Platform>, platform: Platform) {
        self.remove_platform(key);
        self.platform_of.extend(platform.pieces().map(|piece| (piece, key)));
        self.platforms.insert(key, platform);
    }

    /// Takes a platform out.
    pub fn remove_platform(&mut self, key: Key<Platform>) -> Option<Platform> {
        let platform = self.platforms.remove(&key)?;
        platform.pieces().for_each(|piece| _ = self.platform_of.remove(&piece));
        Some(platform)
    }

    /// The shape of a piece, from its start.
    pub fn curve(&self, piece: &Piece) -> Curve {
        let [from, to] = piece.ends.map(|end| Mark::leaving(&self.nodes[&end.node], end.side));
        Curve::between([from, to.reversed_if(true)])
    }
}
