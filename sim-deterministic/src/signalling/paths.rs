//! Shortest paths. Of two that are equally long, the one whose last differing piece has the
//! lower key wins, so the answer never depends on slots or on what was asked before.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::graph::{Edge, Graph};
use super::itinerary::Choices;
use super::loops::Bypasses;
use super::route::Section;
use super::shunts::Shunts;
use super::traffic::Goals;
use super::two_way::TwoWay;
use crate::design::{Depot, Design, DirectedTrack, Piece, Platform, Side};
use crate::key::Key;
use crate::limits;

/// The most answers kept. Past it the cache starts again.
const REMEMBERED: usize = 1 << 17;

/// A search that meets no more edges than this is quicker to do again than to look up.
const SHORT: usize = 6;

/// Where one of several searches will do, each first goes this many millimetres and then four times
/// as far, so that one which leads nowhere does not cover the whole railway.
const FIRST_REACH: i64 = 16_000_000;

/// Where a standing train's path can begin: by going on, and by reversing.
pub(crate) type Origins = [Option<Origin>; 2];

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
        self.onward(design, graph).into_iter().filter(|&edge| graph.is_open(edge)).collect()
    }

    /// The same, open or not.
    pub(super) fn onward(self, design: &Design, graph: &Graph) -> SmallVec<[Edge; 4]> {
        let ports: SmallVec<[_; 2]> = match self {
            Self::After(way) => {
                Edge::of(way, design).map(|edge| graph.exit(edge)).into_iter().collect()
            }
            Self::Depot(depot) => (design.get(depot).into_iter().flat_map(|depot| &depot.doors))
                .flat_map(|&door| [Side::Front, Side::Back].map(|side| (design.slot(door), side)))
                .collect(),
        };
        ports.into_iter().flat_map(|port| graph.leaving(port)).copied().collect()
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
    pub(super) fn test(self, design: &Design, graph: &Graph) -> impl Fn(Edge) -> bool {
        let ends = self.ends(design).map(|ends| ends.map(|way| Edge::of(way, design)));
        move |edge| match ends {
            Some(ends) => ends.contains(&Some(edge)),
            None => graph.is_door(graph.exit(edge)) && self.is_end_of(edge.way(design), design),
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

/// There is no path of up to this many millimetres.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Beyond(i64);

const NOWHERE: Beyond = Beyond(i64::MAX);

/// The least that `attempt` finds for any of some candidates, and of equals the first. It is given
/// the millimetres that it may go.
fn nearest<C: Copy, T>(
    candidates: impl Iterator<Item = C> + Clone,
    mut attempt: impl FnMut(C, i64) -> Result<(i64, T), Beyond>,
) -> Option<(i64, T)> {
    let mut reach = if candidates.clone().nth(1).is_some() { FIRST_REACH } else { i64::MAX };
    loop {
        let (mut best, mut is_open) = (None::<(i64, T)>, false);
        for candidate in candidates.clone() {
            match attempt(candidate, best.as_ref().map_or(reach, |best| best.0 - 1)) {
                Ok(found) => best = Some(found),
                Err(beyond) => is_open |= beyond < NOWHERE,
            }
        }
        if best.is_some() || !is_open {
            return best;
        }
        reach = reach.saturating_mul(4);
    }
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
    found: FxHashMap<(Origin, Goal), Result<Found, Beyond>>,
    lengths: FxHashMap<(Origin, Goal), Result<i64, Beyond>>,
    /// Goals from which a train that has stopped can get to another.
    onward: FxHashSet<[Goal; 2]>,
    choices: Choices,
    two_way: TwoWay,
    /// By the track under a standing train.
    pub(super) bypasses: FxHashMap<Section, Bypasses>,
    pub(super) shunts: Shunts,
    search: Search,
}

impl Paths {
    #[inline]
    pub(super) fn renew(&mut self, graph: &Graph) {
        if self.edition != graph.edition {
            *self = Self { edition: graph.edition, ..Self::default() };
        }
    }

    pub(super) fn choices(&mut self, graph: &Graph) -> &mut Choices {
        self.renew(graph);
        if self.choices.len() >= REMEMBERED {
            self.choices.clear();
        }
        &mut self.choices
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

    /// Shows the shortest path to `visit`, and returns its millimetres, unless they are over `reach`.
    fn shortest(
        &mut self,
        track: (&Design, &Graph),
        (origin, goal, reach): (Origin, Goal, i64),
        visit: impl FnOnce(&[DirectedTrack]),
    ) -> Result<i64, Beyond> {
        self.renew(track.1);
        match self.found.get(&(origin, goal)) {
            Some(Ok(found)) if found.millimetres > reach => return Err(Beyond(reach)),
            Some(Ok(found)) => {
                visit(&found.ways);
                return Ok(found.millimetres);
            }
            Some(&Err(beyond)) if beyond.0 >= reach => return Err(beyond),
            Some(Err(_)) | None => {}
        }
        let millimetres = self.search.run(track, origin, goal, reach);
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

    /// The same without the path. Rehearsals ask this again and again, so every answer is kept.
    fn length(
        &mut self,
        track: (&Design, &Graph),
        query @ (origin, goal, reach): (Origin, Goal, i64),
    ) -> Result<i64, Beyond> {
        self.renew(track.1);
        match self.lengths.get(&(origin, goal)) {
            Some(&Ok(millimetres)) if millimetres > reach => return Err(Beyond(reach)),
            Some(&Ok(millimetres)) => return Ok(millimetres),
            Some(&Err(beyond)) if beyond.0 >= reach => return Err(beyond),
            Some(Err(_)) | None => {}
        }
        if self.lengths.len() >= REMEMBERED {
            self.lengths.clear();
        }
        let length = self.shortest(track, query, |_| {});
        self.lengths.insert((origin, goal), length);
        length
    }

    /// The millimetres from any of `origins` to the nearest of `goals`, and that origin's place.
    pub(super) fn distance(
        &mut self,
        track: (&Design, &Graph),
        origins: Origins,
        goals: &[Goal],
    ) -> Option<(i64, usize)> {
        let pairs = (0..2)
            .flat_map(|it| goals.iter().filter_map(move |&goal| Some((it, origins[it]?, goal))));
        nearest(pairs, |(place, origin, goal), reach| {
            Ok((self.length(track, (origin, goal, reach))?, place))
        })
    }

    /// The same from one origin, unless it is over `reach`.
    pub(super) fn distance_within(
        &mut self,
        track: (&Design, &Graph),
        (origin, reach): (Origin, i64),
        goals: &[Goal],
    ) -> Option<i64> {
        goals.iter().filter_map(|&goal| self.length(track, (origin, goal, reach)).ok()).min()
    }

    fn find_within(
        &mut self,
        track: (&Design, &Graph),
        (mut origin, reach): (Origin, i64),
        goals: impl Iterator<Item = Goal>,
    ) -> Result<(i64, Path), Beyond> {
        let (mut path, mut millimetres) = (Path::new(), 0);
        for goal in goals {
            let rest = (origin, goal, if reach == i64::MAX { reach } else { reach - millimetres });
            millimetres += self.shortest(track, rest, |ways| path.extend_from_slice(ways))?;
            origin = path.last().map_or(origin, |&last| Origin::After(last));
            if path.len() > limits::PATH_PIECES {
                break;
            }
        }
        Ok((millimetres, path))
    }

    /// The shortest path to each of `goals` in turn, and whether it is from the second of
    /// `origins`. The first wins a tie.
    #[inline]
    pub(crate) fn find(
        &mut self,
        track: (&Design, &Graph),
        origins: Origins,
        goals: impl Iterator<Item = Goal> + Clone,
    ) -> Result<(Path, bool), NoPath> {
        let origins = origins.into_iter().zip([false, true]).filter_map(|(it, is)| Some((it?, is)));
        let mut fault = NoPath::Unconnected;
        let found = nearest(origins, |(origin, is_second), reach| {
            let (millimetres, path) = self.find_within(track, (origin, reach), goals.clone())?;
            if path.len() > limits::PATH_PIECES {
                fault = NoPath::TooLong;
                return Err(NOWHERE);
            }
            Ok((millimetres, (path, is_second)))
        });
        found.map(|(_, found)| found).ok_or(fault)
    }

    /// Whether a train that has stopped at a goal could get from there to any of `next`.
    pub(crate) fn leads_on(&mut self, track: (&Design, &Graph), goal: Goal, next: &[Goal]) -> bool {
        self.renew(track.1);
        if next.iter().any(|&next| self.onward.contains(&[goal, next])) {
            return true;
        }
        let Some(ends) = goal.ends(track.0) else { return true };
        let is_usable =
            |way: &DirectedTrack| Edge::of(*way, track.0).is_some_and(|it| !track.1.is_barred(it));
        let origins = ends.map(|way| Some(way).filter(is_usable).map(Origin::After));
        let Some((millimetres, which)) = self.distance(track, origins, next) else { return false };
        let is_nearest = |next: &&Goal| {
            origins[which].is_some_and(|it| self.length(track, (it, **next, millimetres)).is_ok())
        };
        let nearest = next.iter().find(is_nearest);
        if self.onward.len() >= REMEMBERED {
            self.onward.clear();
        }
        self.onward.extend(nearest.map(|&next| [goal, next]));
        true
    }

    /// Takes from a choice of goals those that do not lead on to any of `next`, unless none does.
    pub(crate) fn keep_those_leading_on(
        &mut self,
        track: (&Design, &Graph),
        goals: &mut Goals,
        next: &[Goal],
    ) {
        let kept: Goals =
            goals.iter().copied().filter(|&it| self.leads_on(track, it, next)).collect();
        if !kept.is_empty() {
            *goals = kept;
        }
    }

    /// Why no path leads from any of `origins`, over each of `via`, to any of `goals`, if none does.
    pub(crate) fn fault(
        &mut self,
        track: (&Design, &Graph),
        origins: Origins,
        via: &[Key<Piece>],
        goals: impl IntoIterator<Item = Goal>,
    ) -> Option<NoPath> {
        let mut fault = NoPath::Unconnected;
        for goal in goals {
            let marks = via.iter().copied().map(Goal::Piece).chain([goal]);
            fault = fault.max(self.find(track, origins, marks).err()?);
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
        reach: i64,
    ) -> Result<i64, Beyond> {
        let Self { reached, later, frontier, ways } = self;
        if reached.len() > SHORT {
            *later = FxHashSet::default();
        }
        reached.clear();
        frontier.clear();
        ways.clear();
        if matches!(origin, Origin::After(way) if goal.is_end_of(way, design)) {
            return if reach < 0 { Err(Beyond(reach)) } else { Ok(0) };
        }
        let is_goal = goal.test(design, graph);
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
            let Reverse((millimetres, _, place)) = frontier.pop().ok_or(NOWHERE)?;
            if millimetres > reach {
                return Err(Beyond(reach));
            }
            if is_goal(reached[place].0) {
                let back = std::iter::successors(Some(place), |&place| reached[place].1);
                ways.extend(back.map(|place| reached[place].0.way(design)));
                ways.reverse();
                return Ok(millimetres);
            }
            (onward, so_far, from) =
                (graph.leaving(graph.exit(reached[place].0)), millimetres, Some(place));
        }
    }
}
