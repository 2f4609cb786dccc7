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
    /// Which edges a search has queued, by index. All false between searches.
    is_queued: Vec<bool>,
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
        if self.is_queued.len() < graph.edge_bound() {
            self.is_queued = vec![false; graph.edge_bound()];
        }
        let search = || search((design, graph), origin, goal, &mut self.is_queued);
        self.found.entry((origin, goal)).or_insert_with(search).as_ref()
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

/// Dijkstra's search over edges. An edge is as long from any predecessor, so the first to reach it
/// is the best, and it is queued only once.
fn search(
    (design, graph): (&Design, &Graph),
    origin: Origin,
    goal: Goal,
    is_queued: &mut [bool],
) -> Option<Found> {
    if matches!(origin, Origin::After(way) if goal.is_end_of(way, design)) {
        return Some(Found { ways: Arc::new([]), millimetres: 0 });
    }
    let goal_piece = match goal {
        Goal::Piece(piece) => Some(design.pieces.slot(piece.raw())?),
        Goal::Depot(_) => None,
    };
    let is_goal = |edge: Edge| match goal_piece {
        Some(piece) => edge.piece == piece,
        None => graph.is_door(graph.exit(edge)) && goal.is_end_of(edge.way(design), design),
    };
    // Each edge that has been queued, with the place here of the one before it.
    let mut reached: Vec<(Edge, Option<usize>)> = Vec::new();
    let (mut frontier, first) = (BinaryHeap::new(), origin.edges(design, graph));
    let (mut onward, mut so_far, mut from) = (first.as_slice(), 0, None);
    let found = loop {
        for &edge in onward.iter().filter(|&&edge| graph.is_open(edge)) {
            if !std::mem::replace(&mut is_queued[edge.index()], true) {
                frontier.push(Reverse((
                    so_far + i64::from(graph.length(edge.piece).0),
                    edge.way(design),
                    reached.len(),
                )));
                reached.push((edge, from));
            }
        }
        let Some(Reverse((millimetres, _, place))) = frontier.pop() else { break None };
        if is_goal(reached[place].0) {
            let back = std::iter::successors(Some(place), |&place| reached[place].1);
            let mut ways: Vec<Way> = back.map(|place| reached[place].0.way(design)).collect();
            ways.reverse();
            break Some(Found { ways: ways.into(), millimetres });
        }
        (onward, so_far, from) =
            (graph.leaving(graph.exit(reached[place].0)), millimetres, Some(place));
    };
    reached.iter().for_each(|(edge, _)| is_queued[edge.index()] = false);
    found
}
