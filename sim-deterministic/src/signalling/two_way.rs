//! Which pieces trains can run over in both directions. Only there can they lock each other in.

use hashes::Slot;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::graph::{Edge, Graph};

/// Answers given since the track last changed. A cache.
#[derive(Clone, Default)]
pub(crate) struct TwoWay(FxHashMap<Slot, bool>);

/// A look at this many edges is quicker to take again than to look up.
const GLANCE: usize = 4;

/// Whether following `next` from `start`, never against a one-way signal, finds an `is_end`, if
/// that can be told from `most` edges.
fn leads_to<Next: Iterator<Item = Edge>>(
    (graph, most): (&Graph, usize),
    start: Edge,
    next: impl Fn(Edge) -> Next,
    is_end: impl Fn(Edge) -> bool,
) -> Option<bool> {
    let (mut frontier, mut seen) =
        (SmallVec::<[Edge; GLANCE]>::from_elem(start, 1), FxHashSet::default());
    for met in 0..most {
        let Some(edge) = frontier.pop() else { return Some(false) };
        // Meeting one of the first few again does no harm, and a glance then needs no set.
        if graph.is_barred(edge) || met >= GLANCE && !seen.insert(edge) {
            continue;
        }
        if is_end(edge) {
            return Some(true);
        }
        frontier.extend(next(edge));
    }
    None
}

/// Whether a train can get onto an edge, from a signal, a depot or a platform, and on to another.
fn is_usable(search @ (graph, _): (&Graph, usize), edge: Edge) -> Option<bool> {
    let before = |edge: Edge| graph.before(edge);
    let after = |edge: Edge| graph.after(edge).iter().copied();
    let is_stand = |port, behind: Option<Edge>| {
        graph.has_signal(port)
            || graph.is_door(port)
            || behind.is_some_and(|edge| graph.ends_platform(edge))
    };
    Some(
        leads_to(search, edge, after, |end| is_stand(graph.exit(end), Some(end)))?
            && leads_to(search, edge, before, |start| {
                is_stand(graph.entry(start), (start != edge).then_some(start))
            })?,
    )
}

impl TwoWay {
    pub(crate) fn includes(&mut self, edge: Edge, graph: &Graph) -> bool {
        // Most one-way pieces touch a one-way signal.
        if graph.is_barred(edge) || graph.is_barred(edge.reversed()) {
            return false;
        }
        let within = |most| {
            Some(is_usable((graph, most), edge.reversed())? && is_usable((graph, most), edge)?)
        };
        self.0.get(&edge.piece).copied().or_else(|| within(GLANCE)).unwrap_or_else(|| {
            *self.0.entry(edge.piece).or_insert(within(usize::MAX) == Some(true))
        })
    }
}
