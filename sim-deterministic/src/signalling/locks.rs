//! Whether some trains can all get through their itineraries, or have locked each other in.
//!
//! It is a puzzle with no clock: trains move one at a time, each from one refuge to the next. A
//! refuge is a stand that is not in the only path of a train coming the other way.

use rustc_hash::{FxHashMap, FxHashSet};

use super::graph::Edge;
use super::itinerary::{Itinerary, Resource};

/// The most positions examined for one answer. Past it, the answer is no.
const MOST_POSITIONS: usize = 1500;

/// The stand of each train, or none for one that is through.
type Position = Vec<Option<usize>>;

pub(super) struct LockSearch<'a> {
    trains: &'a [Itinerary],
    /// By train and stand.
    is_refuge: Vec<Vec<bool>>,
}

/// Where one train can go while the others stand still.
#[derive(Default)]
struct Reach {
    is_through: bool,
    refuges: Vec<usize>,
}

impl<'a> LockSearch<'a> {
    pub(super) fn of(trains: &'a [Itinerary]) -> Self {
        let unavoidable = |train: &Itinerary| -> FxHashSet<Edge> {
            let choices = train.stands.iter().filter_map(|stand| stand.moves.split_first());
            choices
                .flat_map(|(first, others)| {
                    first
                        .edges
                        .iter()
                        .filter(|edge| others.iter().all(|other| other.edges.contains(edge)))
                })
                .copied()
                .collect()
        };
        let unavoidable: Vec<FxHashSet<Edge>> = trains.iter().map(unavoidable).collect();
        let refuges = |(index, train): (usize, &Itinerary)| {
            let is_opposed = |edge: &Edge| {
                unavoidable
                    .iter()
                    .enumerate()
                    .any(|(other, edges)| other != index && edges.contains(&edge.reversed()))
            };
            train
                .stands
                .iter()
                .map(|stand| stand.is_aside || !stand.body.last().is_some_and(is_opposed))
                .collect()
        };
        Self { trains, is_refuge: trains.iter().enumerate().map(refuges).collect() }
    }

    fn occupiers(&self, position: &Position) -> FxHashMap<Resource, usize> {
        let stands = position
            .iter()
            .enumerate()
            .filter_map(|(train, stand)| Some((train, &self.trains[train].stands[(*stand)?])));
        stands
            .flat_map(|(train, stand)| {
                stand.occupies.iter().map(move |&resource| (resource, train))
            })
            .collect()
    }

    /// The first refuges that a train can reach, and whether it can get right through.
    fn reach(&self, train: usize, start: usize, is_blocked: impl Fn(&Resource) -> bool) -> Reach {
        let stands = &self.trains[train].stands;
        let (mut reach, mut seen) = (Reach::default(), vec![false; stands.len()]);
        // Each entry is a stand, and whether a refuge lies on the way to it.
        let mut frontier = std::collections::VecDeque::from([(start, false)]);
        while let Some((stand, is_beyond)) = frontier.pop_front() {
            if stands[stand].moves.is_empty() {
                return Reach { is_through: true, ..reach };
            }
            for step in &stands[stand].moves {
                if !seen[step.to] && !step.needs.iter().any(&is_blocked) {
                    seen[step.to] = true;
                    let is_refuge = self.is_refuge[train][step.to];
                    reach.refuges.extend((is_refuge && !is_beyond).then_some(step.to));
                    frontier.push_back((step.to, is_beyond || is_refuge));
                }
            }
        }
        reach
    }

    /// Takes out trains, one after another, for as long as one `can_go`.
    fn thin(&self, position: &mut Position, can_go: impl Fn(&Reach) -> bool) {
        let occupiers = self.occupiers(position);
        loop {
            let goes = |&train: &usize| {
                let is_blocked = |need: &Resource| {
                    occupiers
                        .get(need)
                        .is_some_and(|&other| other != train && position[other].is_some())
                };
                position[train].is_some_and(|stand| can_go(&self.reach(train, stand, is_blocked)))
            };
            match (0..position.len()).find(goes) {
                Some(train) => position[train] = None,
                None => return,
            }
        }
    }

    /// Whether all get through, with the first train at `stand` and the others at their first.
    pub(super) fn is_solvable(&self, stand: usize) -> bool {
        let mut start: Position = vec![Some(0); self.trains.len()];
        start[0] = Some(stand);
        let (mut open, mut seen) = (vec![start], FxHashSet::default());
        while let Some(mut position) = open.pop().filter(|_| seen.len() < MOST_POSITIONS) {
            self.thin(&mut position, |reach| reach.is_through);
            if position.iter().all(Option::is_none) {
                return true;
            }
            if !seen.insert(position.clone()) {
                continue;
            }
            // Trains that could not move even if every train that can were gone are locked.
            let mut locked = position.clone();
            self.thin(&mut locked, |reach| reach.is_through || !reach.refuges.is_empty());
            if locked.iter().any(Option::is_some) {
                continue;
            }
            let occupiers = self.occupiers(&position);
            for (train, stand) in
                position.iter().enumerate().filter_map(|(train, stand)| Some((train, (*stand)?)))
            {
                let is_blocked =
                    |need: &Resource| occupiers.get(need).is_some_and(|&other| other != train);
                for refuge in self.reach(train, stand, is_blocked).refuges.into_iter().rev() {
                    open.push(position.clone());
                    open.last_mut().expect("it was just pushed")[train] = Some(refuge);
                }
            }
        }
        false
    }
}
