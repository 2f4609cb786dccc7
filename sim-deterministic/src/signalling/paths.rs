//! Shortest paths. Of two that are equally long, the one whose last differing piece has the
//! lower key wins, so the answer never depends on slots or on what was asked before.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::graph::{Edge, Graph};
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

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Goal {
    Way(Way),
    /// The far end of a piece, in either direction.
    Piece(Key<Piece>),
    Depot(Key<Depot>),
}

impl Goal {
    /// Whether a train at the end of `way` is at the goal.
    pub(crate) fn is_end_of(self, way: Way, design: &Design) -> bool {
        match self {
            Self::Way(goal) => goal == way,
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
pub(crate) struct Paths(FxHashMap<(Origin, Goal), Option<Found>>);

impl Paths {
    pub(crate) fn forget(&mut self) {
        // Clearing a large map costs as much as its capacity, on every later edit.
        self.0 = FxHashMap::default();
    }

    /// The shortest path through each of `via` in turn to `goal`, and its length in millimetres.
    pub(crate) fn find(
        &mut self,
        (design, graph): (&Design, &Graph),
        mut origin: Origin,
        via: &[Way],
        goal: Goal,
    ) -> Option<(Vec<Way>, i64)> {
        let (mut path, mut millimetres) = (Vec::new(), 0);
        for goal in via.iter().copied().map(Goal::Way).chain([goal]) {
            if self.0.len() >= REMEMBERED {
                self.forget();
            }
            let entry = self.0.entry((origin, goal));
            let found = entry.or_insert_with(|| search(design, graph, origin, goal)).as_ref()?;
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
    let mut frontier = BinaryHeap::new();
    let onward = |port, so_far: i64, from: Option<Way>| {
        let open = graph.leaving(port).iter().filter(|&&edge| !graph.is_barred(edge));
        open.map(move |edge| {
            Reverse((so_far + i64::from(graph.length(edge.piece).0), edge.way(design), from))
        })
    };
    match origin {
        Origin::After(way) if goal.is_end_of(way, design) => {
            return Some(Found { ways: Arc::new([]), millimetres: 0 });
        }
        Origin::After(way) => frontier.extend(onward(graph.exit(Edge::of(way, design)?), 0, None)),
        Origin::Depot(depot) => {
            for &door in &design.get(depot)?.doors {
                for side in [Side::Front, Side::Back] {
                    frontier.extend(onward((design.slot(door), side), 0, None));
                }
            }
        }
    }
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
        frontier.extend(onward(graph.exit(Edge::of(way, design)?), millimetres, Some(way)));
    }
    None
}
