//! Shortest paths. Of two that are equally long, the one whose last differing piece has the
//! lower key wins, so the answer never depends on slots or on what was asked before.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::graph::{Edge, Graph};
use super::two_way::TwoWay;
use crate::design::{Depot, Design, DirectedTrack, Piece, Side};
use crate::key::Key;
use crate::limits;

/// The most answers kept. Past it the cache starts again.
const REMEMBERED: usize = 1 << 17;

/// A search that meets no more edges than this is quicker to do again than to look up.
const SHORT: usize = 6;

pub(crate) type Path = SmallVec<[DirectedTrack; 8]>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Origin {
    /// The train is on this way, and the path begins after it.
    After(DirectedTrack),
    Depot(Key<Depot>),
}

impl Origin {
    /// The open edges that lead on from here, in no order that may matter.
    pub(super) fn edges(self, design: &Design, graph: &Graph) -> SmallVec<[Edge; 4]> {
        let ports: SmallVec<[_; 2]> = match self {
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
    pub(crate) fn is_end_of(self, way: DirectedTrack, design: &Design) -> bool {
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

/// Why there is no path.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum NoPath {
    Unconnected,
    /// The shortest has more than [`limits::PATH_PIECES`].
    TooLong,
}

#[derive(Clone)]
struct Found {
    ways: Arc<[DirectedTrack]>,
    millimetres: i64,
}

/// The last search. Nothing of it bears on the next but its memory.
#[derive(Clone, Default)]
struct Search {
    /// Each edge that has been queued, with the place here of the one before it.
    reached: Vec<(Edge, Option<usize>)>,
    /// Those beyond the first few, which are quicker to go through.
    later: FxHashSet<Edge>,
    frontier: BinaryHeap<Reverse<(i64, DirectedTrack, usize)>>,
    ways: Vec<DirectedTrack>,
}

/// Answers given since the track last changed. A cache.
#[derive(Clone, Default)]
pub(crate) struct Paths {
    /// The graph's, when these were found.
    edition: u64,
    found: FxHashMap<(Origin, Goal), Option<Found>>,
    two_way: TwoWay,
    search: Search,
}

impl Paths {
    #[inline]
    fn renew(&mut self, graph: &Graph) {
        if self.edition != graph.edition {
            *self = Self { edition: graph.edition, ..Self::default() };
        }
    }

    /// Whether trains can run over an edge's piece in both directions.
    pub(crate) fn is_two_way(&mut self, edge: Edge, graph: &Graph) -> bool {
        self.renew(graph);
        self.two_way.includes(edge, graph)
    }

    /// Whether any piece of a section is two-way.
    pub(crate) fn has_two_way(&mut self, section: &[Edge], graph: &Graph) -> bool {
        section.iter().any(|&edge| self.is_two_way(edge, graph))
    }

    /// Shows the shortest path to `visit`, and returns its millimetres.
    fn shortest(
        &mut self,
        track: (&Design, &Graph),
        (origin, goal): (Origin, Goal),
        visit: impl FnOnce(&[DirectedTrack]),
    ) -> Option<i64> {
        self.renew(track.1);
        if let Some(found) = self.found.get(&(origin, goal)) {
            return found.as_ref().inspect(|found| visit(&found.ways)).map(|it| it.millimetres);
        }
        let millimetres = self.search.run(track, origin, goal);
        if self.search.reached.len() > SHORT {
            if self.found.len() >= REMEMBERED {
                self.found.clear();
            }
            let found =
                |millimetres| Found { ways: self.search.ways.as_slice().into(), millimetres };
            self.found.insert((origin, goal), millimetres.map(found));
        }
        millimetres.inspect(|_| visit(&self.search.ways))
    }

    /// The millimetres of the shortest path.
    pub(super) fn distance(
        &mut self,
        track: (&Design, &Graph),
        origin: Origin,
        goal: Goal,
    ) -> Option<i64> {
        self.shortest(track, (origin, goal), |_| {})
    }

    /// The shortest path to each of `goals` in turn, and its length in millimetres.
    pub(crate) fn find(
        &mut self,
        track: (&Design, &Graph),
        mut origin: Origin,
        goals: impl Iterator<Item = Goal>,
    ) -> Result<(Path, i64), NoPath> {
        let (mut path, mut millimetres) = (Path::new(), 0);
        for goal in goals {
            let found = self.shortest(track, (origin, goal), |ways| path.extend_from_slice(ways));
            millimetres += found.ok_or(NoPath::Unconnected)?;
            origin = path.last().map_or(origin, |&last| Origin::After(last));
            if path.len() > limits::PATH_PIECES {
                return Err(NoPath::TooLong);
            }
        }
        Ok((path, millimetres))
    }

    /// Why no path leads from any of `origins`, over each of `via`, to any of `goals`, if none does.
    pub(crate) fn fault(
        &mut self,
        track: (&Design, &Graph),
        origins: [Option<Origin>; 2],
        via: &[Key<Piece>],
        goals: impl IntoIterator<Item = Goal>,
    ) -> Option<NoPath> {
        let mut fault = NoPath::Unconnected;
        for goal in goals {
            for origin in origins.into_iter().flatten() {
                let marks = via.iter().copied().map(Goal::Piece).chain([goal]);
                fault = fault.max(self.find(track, origin, marks).err()?);
            }
        }
        Some(fault)
    }
}

impl Search {
    /// Dijkstra's search over edges. An edge is as long from any predecessor, so the first to reach
    /// it is the best, and it is queued only once. It leaves the path in `ways`.
    fn run(
        &mut self,
        (design, graph): (&Design, &Graph),
        origin: Origin,
        goal: Goal,
    ) -> Option<i64> {
        let Self { reached, later, frontier, ways } = self;
        if reached.len() > SHORT {
            *later = FxHashSet::default();
        }
        reached.clear();
        frontier.clear();
        ways.clear();
        if matches!(origin, Origin::After(way) if goal.is_end_of(way, design)) {
            return Some(0);
        }
        let goal_piece = match goal {
            Goal::Piece(piece) => Some(design.pieces.slot(piece.raw())?),
            Goal::Depot(_) => None,
        };
        let is_goal = |edge: Edge| match goal_piece {
            Some(piece) => edge.piece == piece,
            None => graph.is_door(graph.exit(edge)) && goal.is_end_of(edge.way(design), design),
        };
        let first = origin.edges(design, graph);
        let (mut onward, mut so_far, mut from) = (first.as_slice(), 0, None);
        loop {
            for &edge in onward.iter().filter(|&&edge| graph.is_open(edge)) {
                let is_known = reached.iter().take(SHORT).any(|(other, _)| *other == edge)
                    || reached.len() >= SHORT && !later.insert(edge);
                if !is_known {
                    let millimetres = so_far + i64::from(graph.length(edge.piece).0);
                    frontier.push(Reverse((millimetres, edge.way(design), reached.len())));
                    reached.push((edge, from));
                }
            }
            let Reverse((millimetres, _, place)) = frontier.pop()?;
            if is_goal(reached[place].0) {
                let back = std::iter::successors(Some(place), |&place| reached[place].1);
                ways.extend(back.map(|place| reached[place].0.way(design)));
                ways.reverse();
                return Some(millimetres);
            }
            (onward, so_far, from) =
                (graph.leaving(graph.exit(reached[place].0)), millimetres, Some(place));
        }
    }
}
