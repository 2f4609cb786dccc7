//! Getting to a goal that no path leads to, by reversing on the way.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::goals::{Goal, Origin, Origins};
use super::graph::{Edge, Graph};
use super::paths::Paths;
use crate::design::{Design, DirectedTrack};
use crate::units::Length;

/// The way with the fewest reversals, and of those the shortest. Closed track counts as open, since
/// a train waits for that.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Shunt {
    pub(crate) reversals: u32,
    pub(crate) millimetres: i64,
    /// Where the first reversal is.
    pub(crate) turn: Option<DirectedTrack>,
}

/// Answers given since the track last changed. A cache.
pub(crate) type Shunts = FxHashMap<(Origins, Goal, Length), Option<Shunt>>;

/// An edge that has been reached, with the place of the one before it.
type Reached = (Edge, Option<usize>);

/// The rearmost edge under a train at the end of the one at `place`, if it may reverse there: at a
/// platform, a door or the end of the track.
fn reversing(reached: &[Reached], place: usize, length: Length, graph: &Graph) -> Option<Edge> {
    let front = reached[place].0;
    let is_end = graph.after(front).iter().all(|&next| graph.is_barred(next));
    if !graph.ends_platform(front) && !graph.is_door(graph.exit(front)) && !is_end {
        return None;
    }
    let mut covered = Length::ZERO;
    for place in std::iter::successors(Some(place), |&place| reached[place].1) {
        let edge = Some(reached[place].0).filter(|edge| !graph.is_barred(edge.reversed()))?;
        covered += graph.length(edge.piece).length();
        if covered >= length || reached[place].1.is_none() {
            return Some(edge);
        }
    }
    None
}

fn search(
    (design, graph): (&Design, &Graph),
    (origins, goal, length): (Origins, Goal, Length),
) -> Option<Shunt> {
    let is_goal = goal.test(design, graph);
    let (mut reached, mut settled) = (Vec::<Reached>::new(), FxHashSet::default());
    let mut frontier = BinaryHeap::new();
    let start = Shunt { reversals: 0, millimetres: 0, turn: None };
    let mut onward: Vec<(Edge, Option<usize>, Shunt)> = Vec::new();
    for origin in origins.into_iter().flatten() {
        if matches!(origin, Origin::After(way) if goal.is_end_of(way, design)) {
            return Some(start);
        }
        onward.extend(origin.onward(design, graph).into_iter().map(|edge| (edge, None, start)));
    }
    loop {
        for (edge, before, so_far) in onward.drain(..).filter(|it| !graph.is_barred(it.0)) {
            let millimetres = so_far.millimetres + i64::from(graph.length(edge.piece).0);
            let from = before.map(|place| reached[place].0.way(design));
            frontier.push(Reverse((
                Shunt { millimetres, ..so_far },
                edge.way(design),
                from,
                edge,
                before,
            )));
        }
        let Reverse((so_far, way, _, edge, before)) = frontier.pop()?;
        if !settled.insert(edge) {
            continue;
        }
        if is_goal(edge) {
            return Some(so_far);
        }
        reached.push((edge, before));
        let place = reached.len() - 1;
        onward.extend(graph.after(edge).iter().map(|&next| (next, Some(place), so_far)));
        if let Some(rear) = reversing(&reached, place, length, graph) {
            let turned = Shunt {
                reversals: so_far.reversals + 1,
                turn: so_far.turn.or(Some(way)),
                ..so_far
            };
            onward.extend(graph.after(rear.reversed()).iter().map(|&next| (next, None, turned)));
        }
    }
}

impl Paths {
    /// The best way for a train of some length to any of `goals`, if there is one at all.
    pub(crate) fn shunt(
        &mut self,
        track: (&Design, &Graph),
        (origins, length): (Origins, Length),
        goals: &[Goal],
    ) -> Option<Shunt> {
        self.renew(track.1);
        let known = |&goal: &Goal| {
            *self
                .shunts
                .entry((origins, goal, length))
                .or_insert_with_key(|&key| search(track, key))
        };
        goals.iter().filter_map(known).min()
    }
}
