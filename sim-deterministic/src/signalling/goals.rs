//! Where a path begins, and where it ends.

use smallvec::SmallVec;

use super::graph::{Edge, Graph, Port};
use crate::design::{Depot, Design, DirectedTrack, Piece, Platform, Side};
use crate::key::Key;

/// Where a standing train's path can begin: by going on, and by reversing.
pub(crate) type Origins = [Option<Origin>; 2];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Origin {
    /// The train is on this way, and the path begins after it.
    After(DirectedTrack),
    Depot(Key<Depot>),
}

impl Origin {
    /// The open edges that lead on from here, in no order that may matter.
    pub(super) fn edges(self, design: &Design, graph: &Graph) -> SmallVec<[Edge; 4]> {
        self.onward(design, graph).into_iter().filter(|&edge| graph.is_open(edge)).collect()
    }

    /// The same, open or not.
    pub(super) fn onward(self, design: &Design, graph: &Graph) -> SmallVec<[Edge; 4]> {
        self.ports(design, graph)
            .into_iter()
            .flat_map(|port| graph.leaving(port))
            .copied()
            .collect()
    }

    /// The sides of nodes that they leave by.
    pub(super) fn ports(self, design: &Design, graph: &Graph) -> SmallVec<[Port; 2]> {
        match self {
            Self::After(way) => {
                Edge::of(way, design).map(|edge| graph.exit(edge)).into_iter().collect()
            }
            Self::Depot(depot) => (design.get(depot).into_iter().flat_map(|depot| &depot.doors))
                .flat_map(|&door| [Side::Front, Side::Back].map(|side| (design.slot(door), side)))
                .collect(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Goal {
    /// The far end of a piece, in either direction.
    Piece(Key<Piece>),
    /// The same in one direction.
    Way(DirectedTrack),
    Platform(Key<Platform>),
    Depot(Key<Depot>),
}

impl Goal {
    /// The track that a train ends on there. A depot has its doors instead.
    #[inline]
    pub(crate) fn ends(self, design: &Design) -> Option<[DirectedTrack; 2]> {
        match self {
            Self::Piece(piece) => {
                Some([false, true].map(|backward| DirectedTrack { piece, backward }))
            }
            Self::Way(way) => Some([way; 2]),
            Self::Platform(platform) => design.berth(platform),
            Self::Depot(_) => None,
        }
    }

    /// Whether a train at the end of `way` is at the goal.
    #[inline]
    pub(crate) fn is_end_of(self, way: DirectedTrack, design: &Design) -> bool {
        let Self::Depot(depot) = self else {
            return self.ends(design).is_some_and(|ends| ends.contains(&way));
        };
        let node = design.get(way.piece).map(|piece| piece.ends[usize::from(!way.backward)]);
        design.get(depot).zip(node).is_some_and(|(depot, end)| depot.doors.contains(&end.node))
    }

    /// The same test by edge, for many in a row.
    #[inline]
    pub(super) fn test(self, design: &Design, graph: &Graph) -> impl Fn(Edge) -> bool {
        let ends = self.ends(design);
        move |edge| {
            let is_end = || ends.is_some_and(|ends| ends.contains(&edge.way(design)));
            match self {
                Self::Piece(_) | Self::Way(_) => is_end(),
                Self::Platform(_) => graph.ends_platform(edge) && is_end(),
                Self::Depot(_) => {
                    graph.is_door(graph.exit(edge)) && self.is_end_of(edge.way(design), design)
                }
            }
        }
    }
}
