//! Track and what stands on it.

use serde::{Deserialize, Serialize};

use super::{DepotKind, Signalling, Survey};
use crate::geometry::{Bearing, Curve, Position};
use crate::key::Key;
use crate::units::{KmPerHour, Millimetres, People};

/// A point where pieces meet. Trains pass from one side to the other, so track never kinks, and
/// a side with several pieces is a junction.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Node {
    /// Its name, which may be empty.
    pub name: String,
    /// Where it is.
    pub position: Position,
    /// Its height above sea level. Gradients follow from heights.
    pub height: Millimetres,
    /// The direction in which track leaves its front side.
    pub bearing: Bearing,
}

/// One of the two sides of a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Side {
    /// Along the node's bearing.
    Front,
    /// Against the node's bearing.
    Back,
}

impl Side {
    /// Where and in what direction track leaves this side of a node with this position and bearing.
    pub(crate) fn leaving(self, (position, bearing): (Position, Bearing)) -> (Position, Bearing) {
        (position, if self == Self::Front { bearing } else { bearing.reversed() })
    }

    /// The other side.
    #[must_use]
    pub fn opposite(self) -> Self {
        match self {
            Self::Front => Self::Back,
            Self::Back => Self::Front,
        }
    }
}

/// One side of one node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Joint {
    /// The node.
    pub node: Key<Node>,
    /// Its side.
    pub side: Side,
}

/// A smooth curve of track between two nodes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Piece {
    /// Its name, which may be empty.
    pub name: String,
    /// Where it starts and where it ends.
    pub ends: [Joint; 2],
    /// Its speed limit. A tight curve lowers it.
    pub limit: KmPerHour,
    /// Its level, from -3 to 3, where 0 is the ground. Pieces that cross on one level conflict.
    pub depth: i8,
    /// Its shape is only a sketch of the real track, as an import's is, so neither a curve limit
    /// nor a crossing is taken from it.
    pub is_sketch: bool,
    /// No train is let onto it. One that holds it already goes on.
    pub is_closed: bool,
    /// Its signalling, if that is not the company's.
    pub signalling: Option<Signalling>,
    /// What a map says of it, if it was imported from one.
    pub survey: Option<Survey>,
}

impl Piece {
    /// An open piece on the ground, with no name.
    pub fn new(ends: [Joint; 2], limit: KmPerHour) -> Self {
        Self {
            name: String::new(),
            ends,
            limit,
            depth: 0,
            is_sketch: false,
            is_closed: false,
            signalling: None,
            survey: None,
        }
    }

    /// Whether an import added it to the track of a map.
    pub fn is_inferred(&self) -> bool {
        self.survey.is_some_and(|survey| survey.is_inferred)
    }

    pub(crate) fn curve<'a>(&self, node: impl Fn(Key<Node>) -> &'a Node) -> Curve {
        Curve::between(self.ends.map(|end| {
            let node = node(end.node);
            end.side.leaving((node.position, node.bearing))
        }))
    }
}

/// A piece and a direction along it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct DirectedTrack {
    /// The piece.
    pub piece: Key<Piece>,
    /// From its end to its start.
    pub backward: bool,
}

impl DirectedTrack {
    /// From the piece's start to its end.
    pub fn forward(piece: Key<Piece>) -> Self {
        Self { piece, backward: false }
    }

    /// The same piece in the other direction.
    #[must_use]
    pub fn reversed(self) -> Self {
        Self { backward: !self.backward, ..self }
    }
}

/// A signal, for trains in one direction.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Signal {
    /// Its name, which may be empty.
    pub name: String,
    /// It governs trains that leave this node by this side.
    pub guards: Joint,
    /// What it does.
    pub kind: SignalKind,
    /// An import put it there, where its map has none.
    pub is_inferred: bool,
}

impl Signal {
    /// A signal with no name.
    pub fn new(guards: Joint, kind: SignalKind) -> Self {
        Self { name: String::new(), guards, kind, is_inferred: false }
    }
}

/// What a signal does. A side of a node has at most one that is not a speed signal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum SignalKind {
    /// A train passes it only with the track reserved up to the next, or to its stop.
    Path,
    /// A path signal that also bars trains from the other direction.
    OneWay,
    /// It stops no train, but limits the speed of every train in range.
    Speed {
        /// The limit.
        limit: KmPerHour,
        /// How far along the track beyond it, down every branch, the limit holds.
        range: Millimetres,
    },
}

/// A named group of platforms.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Station {
    /// Its name.
    pub name: String,
    /// Where walks to other stations are measured from.
    pub position: Position,
    /// Who lives around it, if its builder had a population layer to tell from.
    pub catchment: Option<Vec<Neighbourhood>>,
}

impl Station {
    /// A station whose catchment is not known.
    pub fn new(name: impl Into<String>, position: Position) -> Self {
        Self { name: name.into(), position, catchment: None }
    }
}

/// The people of one map tile near a station. Stations that list the same tile share them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Neighbourhood {
    /// The tile's column and row at zoom 16.
    pub tile: [u16; 2],
    /// Who lives there.
    pub people: People,
    /// How far its middle is from the station.
    pub distance: Millimetres,
}

impl Neighbourhood {
    /// Nobody lives in this tile, which is at the edge of the map in the Arctic Ocean.
    pub(crate) const NOWHERE: [u16; 2] = [0, 0];

    /// People who are on no map, and so belong to one station alone.
    pub fn unshared(people: People) -> Self {
        Self { tile: Self::NOWHERE, people, distance: Millimetres(0) }
    }
}

/// A chosen walk, in both directions. Stations that are close need none.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Walk {
    /// The stations at its ends.
    pub stations: [Key<Station>; 2],
}

/// A stretch of track where trains call.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Platform {
    /// Its name within the station.
    pub name: String,
    /// The stop id in the feed it came from.
    pub stop_id: Option<String>,
    /// Its station.
    pub station: Key<Station>,
    /// Its pieces, in order from one end to the other. There is at least one.
    pub track: Vec<DirectedTrack>,
    /// By rising length. A train that none is for stops with its front at the far end.
    pub marks: Vec<StoppingMark>,
    /// An import put it there, where its map has none.
    pub is_inferred: bool,
}

/// Where trains up to some length stop, in either direction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct StoppingMark {
    /// The longest train that it is for.
    pub up_to: Millimetres,
    /// How far it is before the far end of the platform.
    pub before_end: Millimetres,
}

impl Platform {
    /// A platform along one piece, with no marks.
    pub fn new(name: impl Into<String>, station: Key<Station>, piece: Key<Piece>) -> Self {
        let track = vec![DirectedTrack::forward(piece)];
        Self {
            name: name.into(),
            stop_id: None,
            station,
            track,
            marks: Vec::new(),
            is_inferred: false,
        }
    }

    /// Its pieces in order.
    pub fn pieces(&self) -> impl Iterator<Item = Key<Piece>> + '_ {
        self.track.iter().map(|way| way.piece)
    }

    /// The piece in its middle, which stands for it on a map.
    pub fn piece(&self) -> Key<Piece> {
        self.track[self.track.len() / 2].piece
    }

    /// The last of its track for a train in each direction.
    pub(crate) fn ends(&self) -> [DirectedTrack; 2] {
        [self.track[self.track.len() - 1], self.track[0].reversed()]
    }
}

/// A place that stores any number of trains off the track.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Depot {
    /// Its name.
    pub name: String,
    /// The nodes at which trains leave the track and join it.
    pub doors: Vec<Key<Node>>,
    /// What it stands for.
    pub kind: DepotKind,
}

impl Depot {
    /// A depot that is built.
    pub fn new(name: impl Into<String>, doors: Vec<Key<Node>>) -> Self {
        Self { name: name.into(), doors, kind: DepotKind::Built }
    }
}
