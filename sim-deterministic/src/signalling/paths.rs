//! Shortest paths. Of two that are equally long, the one whose last differing piece has the
//! lower key wins, so the answer never depends on slots or on what was asked before.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::graph::{Edge, Graph};
use super::two_way::TwoWay;
use crate::design::{Depot, Design, Piece, Side, Way};
use crate::key::Key;
use crate::limits;

/// The most answers kept. Past it the cache starts again.
const REMEMBERED: usize = 1 << 19;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Origin {
    /// The train is on this way, and the path begins after it.
    After(Way),
    Depot(Key<Depot>),
}

impl Origin {
    /// The open edges that lead on from here, in no order that may matter.
    pub(super) fn edges(self, design: &Design, graph: &Graph) -> Vec<Edge> {
        let ports: Vec<_> = match self {
            Self::After(way) => {
                Edge::of(way, design).map(|edge| graph.exit(edge)).into_iter().collect()
            }
            Self::Depot(depot) => (design.get(depot).into_iter().flat_map(|depot| &depot.doors))
                .flat_map(|&door| [Side::Front, Side::Back].map(|side| (design.slot(door), side)))
                .collect(),
        };
        ports
            .into_iter()
            .flat_map(|port| graph.leaving(port))
            .copied()
            .filter(|&edge| graph.is_open(edge))
            .collect()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Goal {
    /// The far end of a piece, in either direction.
    Piece(Key<Piece>),
    Depot(Key<Depot>),
}

impl Goal {
    /// Whether a train at the end of `way` is at the goal.
    pub(crate) fn is_end_of(self, way: Way, design: &Design) -> bool {
        match self {
            Self::Piece(piece) => piece == way.piece,
            Self::Depot(depot) => {
                let node =
                    design.get(way.piece).map(|piece| piece.ends[usize::from(!way.backward)]);
                let depot = design.get(depot).zip(node);
                depot.is_some_and(|(depot, end)| depot.doors.contains(&end.node))
            }
        }
    }
}

#[derive(Clone)]
struct Found {
    ways: Arc<[Way]>,
    millimetres: i64,
}

/// Answers given since the track last changed. A cache.
#[derive(Clone, Default)]
pub(crate) struct Paths {
    found: FxHashMap<(Origin, Goal), Option<Found>>,
    pub(crate) two_way: TwoWay,
}

impl Paths {
    fn shortest(
        &mut self,
        (design, graph): (&Design, &Graph),
        origin: Origin,
        goal: Goal,
    ) -> Option<&Found> {
        if self.found.len() >= REMEMBERED {
            self.found.clear();
        }
        self.found
            .entry((origin, goal))
            .or_insert_with(|| search(design, graph, origin, goal))
            .as_ref()
    }

    /// The millimetres of the shortest path.
    pub(super) fn distance(
        &mut self,
        track: (&Design, &Graph),
        origin: Origin,
        goal: Goal,
    ) -> Option<i64> {
        Some(self.shortest(track, origin, goal)?.millimetres)
    }

    /// The shortest path to each of `goals` in turn, and its length in millimetres.
    pub(crate) fn find(
        &mut self,
        track: (&Design, &Graph),
        mut origin: Origin,
        goals: impl Iterator<Item = Goal>,
    ) -> Option<(Vec<Way>, i64)> {
        let (mut path, mut millimetres) = (Vec::new(), 0);
        for goal in goals {
            let found = self.shortest(track, origin, goal)?;
            path.extend_from_slice(&found.ways);
            millimetres += found.millimetres;
            origin = path.last().map_or(origin, |&last| Origin::After(last));
            if path.len() > limits::PATH_PIECES {
                return None;
            }
        }
        Some((path, millimetres))
    }
}

fn search(design: &Design, graph: &Graph, origin: Origin, goal: Goal) -> Option<Found> {
    if matches!(origin, Origin::After(way) if goal.is_end_of(way, design)) {
        return Some(Found { ways: Arc::new([]), millimetres: 0 });
    }
    let onward = |origin: Origin, so_far: i64, from: Option<Way>| {
        let entry = move |edge: Edge| {
            Reverse((so_far + i64::from(graph.length(edge.piece).0), edge.way(design), from))
        };
        origin.edges(design, graph).into_iter().map(entry)
    };
    let mut frontier: BinaryHeap<_> = onward(origin, 0, None).collect();
    let mut came_from: FxHashMap<Way, Option<Way>> = FxHashMap::default();
    while let Some(Reverse((millimetres, way, from))) = frontier.pop() {
        if came_from.contains_key(&way) {
            continue;
        }
        came_from.insert(way, from);
        if goal.is_end_of(way, design) {
            let mut ways: Vec<Way> =
                std::iter::successors(Some(way), |way| came_from[way]).collect();
            ways.reverse();
            return Some(Found { ways: ways.into(), millimetres });
        }
        frontier.extend(onward(Origin::After(way), millimetres, Some(way)));
    }
    None
}
