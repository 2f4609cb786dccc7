//! The trains that are coming up to the junctions, crossings and two-way track of a section.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use hashes::Slot;
use rustc_hash::FxHashSet;

use super::graph::{Edge, Graph};
use super::interlocking::Interlocking;
use crate::units::{Length, Ticks};

/// Few searches meet more edges than this.
const USUAL_REACH: usize = 48;

impl Interlocking {
    /// The nearest train on each other way to some track, if it could be there within a time at line
    /// speed. They are in key order.
    pub(crate) fn approaching(
        &self,
        train: Slot,
        ends: impl Iterator<Item = Edge>,
        (graph, within): (&Graph, Ticks),
    ) -> Vec<Slot> {
        let mut frontier: BinaryHeap<_> = ends.map(|edge| Reverse((0, edge))).collect();
        let (mut trains, mut seen) = (Vec::new(), FxHashSet::default());
        seen.reserve(USUAL_REACH * frontier.len().min(1));
        while let Some(Reverse((time, edge))) = frontier.pop() {
            if !seen.insert(edge) {
                continue;
            }
            for before in graph.before(edge).filter(|&before| !graph.is_barred(before)) {
                let stretch = graph.stretch(before, Length::ZERO);
                let time = time + stretch.end.bits() / i64::from(stretch.limit.bits().max(1));
                match self.holders.of(before.piece) {
                    Some(holder) => trains.push(holder),
                    None if time <= within.0 => frontier.push(Reverse((time, before))),
                    None => {}
                }
            }
        }
        trains.retain(|&other| other != train);
        trains.sort_unstable_by_key(|&other| self.routes.key(other));
        trains.dedup();
        trains
    }
}
