//! Dijkstra's search over edges. Of two paths that are equally long, the one whose last differing
//! piece has the lower key wins, so the answer never depends on slots.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashSet;

use super::goals::{Goal, Origin, Origins};
use super::graph::{Edge, Graph, Region};
use super::paths::Path;
use crate::design::{Design, DirectedTrack};

/// A search that meets no more edges than this is quicker to do again than to look up.
const SHORT: usize = 6;

/// There is no path of up to this many millimetres.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Beyond(pub(super) i64);

pub(super) const NOWHERE: Beyond = Beyond(i64::MAX);

/// The path to a goal, if it is short, meets no facing points, and is all that a train can set off on.
#[inline]
pub(crate) fn plain_path(
    (design, graph): (&Design, &Graph),
    origins: Origins,
    goal: Goal,
) -> Option<Path> {
    let is_goal = goal.test(design, graph);
    let start = |origin| match origin {
        Origin::After(way) => Edge::of(way, design).filter(|&edge| !is_goal(edge)),
        Origin::Depot(_) => None,
    };
    if let Some(back) = origins[1]
        && graph.after(start(back)?).iter().any(|&edge| graph.is_open(edge))
    {
        return None;
    }
    let (mut edge, mut path) = (start(origins[0]?)?, Path::new());
    while path.len() < path.inline_size() {
        let &[next] = graph.after(edge) else { break };
        edge = Some(next).filter(|&next| graph.is_open(next))?;
        path.push(edge);
        if is_goal(edge) {
            return Some(path);
        }
    }
    None
}

/// The last search. Nothing of it bears on the next but its memory.
#[derive(Clone, Default)]
pub(super) struct Search {
    /// Each edge that has been queued, with the place here of the one before it.
    reached: Vec<(Edge, Option<u32>)>,
    /// Those beyond the first few, which are quicker to go through.
    later: FxHashSet<Edge>,
    frontier: BinaryHeap<Reverse<(i64, DirectedTrack, u32)>>,
    /// The path that was found.
    pub(super) path: Vec<Edge>,
}

impl Search {
    /// The millimetres of the shortest path, unless they are over `reach`. An edge is as long from any
    /// predecessor, so the first to reach it is the best, and it is queued only once.
    pub(super) fn run(
        &mut self,
        (design, graph): (&Design, &Graph),
        (origin, goal, reach): (Origin, Goal, i64),
    ) -> Result<i64, Beyond> {
        let Self { reached, later, frontier, path } = self;
        if reached.len() > SHORT {
            *later = FxHashSet::default();
        }
        reached.clear();
        frontier.clear();
        path.clear();
        let is_goal = goal.test(design, graph);
        let doors;
        let mut onward = match origin {
            Origin::Depot(_) => {
                doors = origin.onward(design, graph);
                doors.as_slice()
            }
            Origin::After(way) => match Edge::of(way, design).ok_or(NOWHERE) {
                Ok(edge) if !is_goal(edge) => graph.after(edge),
                Err(nowhere) if !goal.is_end_of(way, design) => return Err(nowhere),
                Ok(_) | Err(_) => return if reach < 0 { Err(Beyond(reach)) } else { Ok(0) },
            },
        };
        let (mut so_far, mut from) = (0, None);
        loop {
            // On plain line the one edge that is open need not be queued.
            let (is_plain, mut next) = (onward.len() == 1 && frontier.is_empty(), None);
            for &edge in onward.iter().filter(|&&edge| graph.is_open(edge)) {
                let is_known = reached.iter().take(SHORT).any(|(other, _)| *other == edge)
                    || reached.len() >= SHORT && !later.insert(edge);
                if !is_known {
                    let millimetres = so_far + i64::from(graph.length(edge.piece).0);
                    let place = reached.len() as u32;
                    match is_plain {
                        true => next = Some((millimetres, place)),
                        false => frontier.push(Reverse((millimetres, edge.way(design), place))),
                    }
                    reached.push((edge, from));
                }
            }
            let queued =
                || frontier.pop().map(|Reverse((millimetres, _, place))| (millimetres, place));
            let (millimetres, place) = next.or_else(queued).ok_or(NOWHERE)?;
            if millimetres > reach {
                return Err(Beyond(reach));
            }
            let edge = reached[place as usize].0;
            if is_goal(edge) {
                let back = std::iter::successors(Some(place), |&place| reached[place as usize].1);
                path.extend(back.map(|place| reached[place as usize].0));
                path.reverse();
                return Ok(millimetres);
            }
            (onward, so_far, from) = (graph.after(edge), millimetres, Some(place));
        }
    }

    pub(super) fn was_short(&self) -> bool {
        self.reached.len() <= SHORT
    }

    /// The regions in which a change could alter its answer.
    pub(super) fn footprint(
        &self,
        (design, graph): (&Design, &Graph),
        origin: Origin,
    ) -> Box<[Region]> {
        let exits = self.reached.iter().map(|&(edge, _)| graph.exit(edge));
        let ports = exits.chain(origin.ports(design, graph));
        let mut regions: Vec<Region> = ports.map(|(node, _)| Region::of(node)).collect();
        regions.sort_unstable();
        regions.dedup();
        regions.into()
    }
}
