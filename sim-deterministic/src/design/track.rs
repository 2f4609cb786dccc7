//! Track and what stands on it.

use serde::{Deserialize, Serialize};

use crate::geometry::{Bearing, Position};
use crate::key::Key;
use crate::units::{KmPerHour, Millimetres};

/// A point where pieces meet. Trains pass from one side to the other, so track never kinks, and
/// a side with several pieces is a junction.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Node {
    /// Where it is.
    pub position: Position,
    /// Its height above sea level. Gradients follow from heights.
    pub height: Millimetres,
    /// The direction in which track leaves its front side.
    pub bearing: Bearing,
}

/// One of the two sides of a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Side {
    /// Along the node's bearing.
    Front,
    /// Against the node's bearing.
    Back,
}

impl Side {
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

/// A smooth curve of track between two nodes, and the unit that trains reserve.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Piece {
    /// Where it starts and where it ends.
    pub ends: [Joint; 2],
    /// Its speed limit.
    pub limit: KmPerHour,
}

/// A piece and a direction along it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Way {
    /// The piece.
    pub piece: Key<Piece>,
    /// From its end to its start.
    pub backward: bool,
}

impl Way {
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

/// A path signal: a train passes it only with the track reserved up to the next, or to its stop.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Signal {
    /// It governs trains that leave this node by this side.
    pub guards: Joint,
    /// Whether it bars trains from the other direction.
    pub one_way: bool,
}

/// A named group of platforms.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Station {
    /// Its name.
    pub name: String,
}

/// A piece where trains call. They stop with their front at its far end.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Platform {
    /// Its name within the station.
    pub name: String,
    /// The stop id in the feed it came from.
    pub stop_id: Option<String>,
    /// Its station.
    pub station: Key<Station>,
    /// Its track.
    pub piece: Key<Piece>,
}

/// A place that stores any number of trains off the track.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Depot {
    /// Its name.
    pub name: String,
    /// The nodes at which trains leave the track and join it.
    pub doors: Vec<Key<Node>>,
}
