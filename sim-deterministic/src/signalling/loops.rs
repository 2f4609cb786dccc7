//! Passing loops: the ways by which a train could get past one that faces it.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::graph::{Edge, Graph};
use super::itinerary::DETOUR;
use super::paths::Paths;
use super::route::Section;
use crate::design::Design;

/// A loop leaves the line, and joins it again, within this many sets of points of the train in it.
const POINTS: u32 = 4;

/// Each way round a standing train, for one that comes the other way.
pub(super) type Bypasses = Arc<[Vec<Edge>]>;

#[derive(Clone, Copy)]
struct Reached {
    edge: Edge,
    /// From the start of the first edge to the end of this.
    millimetres: i64,
    /// The place of the edge before.
    before: Option<usize>,
}

/// The edges that lead on from `start`, which is the first, through a number of sets of points.
fn spread(
    (design, graph): (&Design, &Graph),
    (start, points): (Edge, u32),
    is_allowed: impl Fn(Edge) -> bool,
) -> Vec<Reached> {
    let (mut reached, mut seen) = (Vec::new(), FxHashSet::from_iter([start]));
    let length = |edge: Edge| i64::from(graph.length(edge.piece).0);
    let mut frontier =
        BinaryHeap::from([Reverse((length(start), start.way(design), start, None, 0))]);
    while let Some(Reverse((millimetres, _, edge, before, passed))) = frontier.pop() {
        for &next in graph.after(edge) {
            let passed = passed + u32::from(graph.after(edge).len() > 1 || graph.is_merge(next));
            if passed <= points && is_allowed(next) && seen.insert(next) {
                let place = Some(reached.len());
                frontier.push(Reverse((
                    millimetres + length(next),
                    next.way(design),
                    next,
                    place,
                    passed,
                )));
            }
        }
        reached.push(Reached { edge, millimetres, before });
    }
    reached
}

fn search(track @ (design, graph): (&Design, &Graph), body: &[Edge]) -> Vec<Vec<Edge>> {
    let (Some(rear), Some(&front)) = (body.first(), body.last()) else { return Vec::new() };
    let is_clear = |edge: Edge| body.iter().all(|own| own.piece != edge.piece);
    let own: i64 = body.iter().map(|edge| i64::from(graph.length(edge.piece).0)).sum();
    let behind = spread(track, (rear.reversed(), POINTS), is_clear);
    let behind: FxHashMap<Edge, i64> = behind.iter().map(|it| (it.edge, it.millimetres)).collect();
    let is_usable = |edge: Edge| is_clear(edge) && graph.is_open(edge);
    let mut bypasses = Vec::new();
    for ahead in spread(track, (front, POINTS - 1), is_clear) {
        let back = ahead.edge.reversed();
        let mut others = graph.leaving(graph.entry(back)).to_vec();
        others.retain(|&other| other != back && is_usable(other));
        others.sort_unstable_by_key(|other| other.way(design));
        for other in others {
            let way = spread(track, (other, 2 * POINTS), is_usable);
            let rejoins = |it: &&Reached| {
                behind
                    .get(&it.edge)
                    .is_some_and(|far| it.millimetres <= ahead.millimetres + own + far + DETOUR)
            };
            let last = way.iter().find(rejoins).and_then(|it| it.before);
            let places = std::iter::successors(last, |&place| way[place].before);
            bypasses.extend(last.map(|_| places.map(|place| way[place].edge).collect()));
        }
    }
    bypasses
}

impl Paths {
    /// Those round a train that stands on `body`, if any of that is two-way.
    pub(super) fn bypasses(
        &mut self,
        track: (&Design, &Graph),
        body: &Section,
    ) -> Option<Bypasses> {
        self.renew(track.1);
        self.bypasses.get(body).cloned().or_else(|| {
            let found: Bypasses =
                self.has_two_way(body, track.1).then(|| search(track, body))?.into();
            self.bypasses.insert(body.clone(), found.clone());
            Some(found)
        })
    }
}
