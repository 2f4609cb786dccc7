//! Which pieces trains can run over in both directions. Only there can they lock each other in.

use hashes::Slot;
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::graph::{Edge, Graph};
use crate::columns::cell;

/// Answers given since the track last changed: for each piece, a bit that says whether it is known
/// and one that is the answer. A cache.
#[derive(Clone, Default)]
pub(crate) struct TwoWay(Vec<u8>);

/// Whether following `next` from `start`, never against a one-way signal, finds an `is_end`.
fn leads_to<Next: Iterator<Item = Edge>>(
    graph: &Graph,
    start: Edge,
    next: impl Fn(Edge) -> Next,
    is_end: impl Fn(Edge) -> bool,
) -> bool {
    let (mut frontier, mut seen) =
        (SmallVec::<[Edge; 4]>::from_elem(start, 1), FxHashSet::default());
    while let Some(edge) = frontier.pop() {
        if graph.is_barred(edge) {
            continue;
        }
        if is_end(edge) {
            return true;
        }
        frontier.extend(next(edge).filter(|&next| seen.insert(next)));
    }
    false
}

/// Whether a train can get onto an edge, from a signal, a depot or a platform, and on to another.
fn is_usable(graph: &Graph, edge: Edge) -> bool {
    let before = |edge: Edge| graph.before(edge);
    let after = |edge: Edge| graph.after(edge).iter().copied();
    let is_stand = |port, behind: Option<Edge>| {
        graph.has_signal(port)
            || graph.is_door(port)
            || behind.is_some_and(|edge| graph.ends_platform(edge))
    };
    leads_to(graph, edge, after, |end| is_stand(graph.exit(end), Some(end)))
        && leads_to(graph, edge, before, |start| {
            is_stand(graph.entry(start), (start != edge).then_some(start))
        })
}

impl TwoWay {
    #[inline]
    pub(crate) fn includes(&mut self, edge: Edge, graph: &Graph) -> bool {
        // Most one-way pieces touch a one-way signal.
        if graph.is_barred(edge) || graph.is_barred(edge.reversed()) {
            return false;
        }
        let (place, shift) = (edge.piece.index() / 4, 2 * (edge.piece.index() % 4));
        let bits = cell(&mut self.0, Slot::at(place));
        if *bits >> shift & 1 == 0 {
            let is_two_way = is_usable(graph, edge.reversed()) && is_usable(graph, edge);
            *bits |= (1 | u8::from(is_two_way) << 1) << shift;
        }
        *bits >> shift & 2 != 0
    }
}
