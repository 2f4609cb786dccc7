//! Which pieces trains can run over in both directions. Only there can they lock each other in.

use hashes::Slot;
use rustc_hash::{FxHashMap, FxHashSet};

use super::graph::{Edge, Graph};

/// Answers given since the track last changed. A cache.
#[derive(Clone, Default)]
pub(crate) struct TwoWay(FxHashMap<Slot, bool>);

/// Whether following `next` from `start`, never against a one-way signal, finds an `is_end`.
fn leads_to(
    graph: &Graph,
    start: Edge,
    next: impl Fn(Edge) -> Vec<Edge>,
    is_end: impl Fn(Edge) -> bool,
) -> bool {
    let (mut frontier, mut seen) = (vec![start], FxHashSet::default());
    while let Some(edge) = frontier.pop() {
        if graph.is_barred(edge) || !seen.insert(edge) {
            continue;
        }
        if is_end(edge) {
            return true;
        }
        frontier.extend(next(edge));
    }
    false
}

/// Whether a train can get onto an edge, from a signal, a depot or a platform, and on to another.
fn is_usable(graph: &Graph, edge: Edge) -> bool {
    let before = |edge: Edge| {
        graph.leaving(graph.exit(edge.reversed())).iter().map(|edge| edge.reversed()).collect()
    };
    let after = |edge: Edge| graph.leaving(graph.exit(edge)).to_vec();
    let is_stand = |port, piece: Option<Slot>| {
        graph.has_signal(port)
            || graph.is_door(port)
            || piece.is_some_and(|piece| graph.is_platform(piece))
    };
    leads_to(graph, edge, after, |end| is_stand(graph.exit(end), Some(end.piece)))
        && leads_to(graph, edge, before, |start| {
            is_stand(graph.entry(start), (start != edge).then_some(start.piece))
        })
}

impl TwoWay {
    pub(crate) fn includes(&mut self, edge: Edge, graph: &Graph) -> bool {
        // Most one-way pieces touch a one-way signal, and need no entry.
        let both = [edge, edge.reversed()];
        !both.iter().any(|&edge| graph.is_barred(edge))
            && *self
                .0
                .entry(edge.piece)
                .or_insert_with(|| both.iter().all(|&edge| is_usable(graph, edge)))
    }
}
