//! The track in range of speed signals. A cache of the design.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap};

use super::graph::{Edge, Graph, Port};
use crate::units::{Millimetres, Speed};

/// A speed signal: where it stands, its limit and its range.
pub(super) type Source = (Port, Speed, Millimetres);

/// The limits that hold from the start of each edge, and how far each reaches, nearest first.
pub(super) type Ranges = BTreeMap<Edge, Vec<(Millimetres, Speed)>>;

pub(super) fn ranges(sources: impl Iterator<Item = Source>, graph: &Graph) -> Ranges {
    let mut ranges = Ranges::new();
    for (port, limit, range) in sources {
        let onward = |port: Port, so_far: i32| {
            graph.leaving(port).iter().map(move |&edge| Reverse((so_far, edge)))
        };
        let mut frontier: BinaryHeap<_> = onward(port, 0).collect();
        let mut reached = BTreeSet::new();
        while let Some(Reverse((so_far, edge))) = frontier.pop() {
            if so_far < range.0 && reached.insert(edge) {
                let length = graph.length(edge.piece).0;
                ranges
                    .entry(edge)
                    .or_default()
                    .push((Millimetres(length.min(range.0 - so_far)), limit));
                frontier.extend(onward(graph.exit(edge), so_far + length));
            }
        }
    }
    ranges.values_mut().for_each(|limits| limits.sort_unstable());
    ranges
}
