//! Choosing a section for a train that has a choice, or that could lock two-way track.

use hashes::Slot;
use serde::{Deserialize, Serialize};

use super::graph::{Edge, Graph};
use super::interlocking::Interlocking;
use super::itinerary::{Itinerary, ItineraryBuilder, ItineraryStart, Move, Resource};
use super::locks::LockSearch;
use super::paths::{Goal, Origin, Paths};
use super::route::Route;
use crate::design::{Design, DirectedTrack, Train};
use crate::key::Key;

/// The most trains taken into account, nearest first.
const MOST_TRAINS: usize = 24;
/// The most stands in a whole itinerary.
const MOST_STANDS: usize = 400;

/// Why a train was given none of the sections that it could take.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Denial {
    /// This train holds its planned section, and that one, if any, the next best.
    Held(Key<Train>, Option<Key<Train>>),
    /// A section is free, but taking it would lock the line against this train.
    WouldLock(Key<Train>),
    /// This train is to leave the depot first.
    Behind(Key<Train>),
}

/// What a train is admitted to.
pub(crate) enum Admitted {
    AsPlanned,
    /// The first section of this path, which replaces its own.
    Diverted(Vec<DirectedTrack>),
}

pub(crate) struct Admission<'a, F, C> {
    pub(crate) design: &'a Design,
    pub(crate) graph: &'a Graph,
    pub(crate) interlocking: &'a Interlocking,
    pub(crate) paths: &'a mut Paths,
    /// Where each train is going. Signalling does not know why.
    pub(crate) outset_of: F,
    /// Whether a train is taken into account. One that is not is as good as gone.
    pub(crate) counts: C,
}

impl<F: Fn(Slot, &Route) -> ItineraryStart, C: Fn(Slot) -> bool> Admission<'_, F, C> {
    pub(super) fn key(&self, train: Slot) -> Key<Train> {
        Key::from_raw(self.design.trains.key(train))
    }

    fn survey(
        &mut self,
        train: Slot,
        outset: &ItineraryStart,
        planned: Option<&[Edge]>,
        depth: usize,
    ) -> Itinerary {
        let held: Vec<Edge> =
            self.interlocking.routes[train].held().iter().map(|step| step.edge()).collect();
        let has_path = !self.interlocking.routes[train].ahead().is_empty();
        ItineraryBuilder {
            design: self.design,
            graph: self.graph,
            paths: self.paths,
            outset,
            depth,
            pieces_seen: 0,
        }
        .survey(&held, planned, has_path)
    }

    /// Adds every train that holds track which one already there may need.
    fn gather(&mut self, trains: &mut Vec<Slot>, itineraries: &mut Vec<Itinerary>) {
        let mut next = 0;
        while next < itineraries.len() {
            let mut met = Vec::new();
            for step in itineraries[next].stands.iter().flat_map(|stand| &stand.moves) {
                let first = met.len();
                met.extend(step.needs.iter().filter_map(|need| match need {
                    Resource::Piece(piece) => self.interlocking.holders.of(*piece),
                    Resource::Node(_) => None,
                }));
                met[first..].sort_by_key(|&train| self.key(train));
            }
            for train in met {
                if !trains.contains(&train) && trains.len() < MOST_TRAINS && (self.counts)(train) {
                    trains.push(train);
                    itineraries.push(self.survey(
                        train,
                        &(self.outset_of)(train, &self.interlocking.routes[train]),
                        None,
                        MOST_STANDS,
                    ));
                }
            }
            next += 1;
        }
    }

    /// The first section that is free and locks nothing: the `planned` one, or else another.
    ///
    /// Where the trains are past saving whatever this one does, it is not held back: the layout
    /// has forced the deadlock, and it will be reported when they come to a stand.
    pub(super) fn admit(&mut self, train: Slot, planned: &[Edge]) -> Result<Admitted, Denial> {
        let outset = (self.outset_of)(train, &self.interlocking.routes[train]);
        // Most requests are settled by the choices alone, with no need to look further.
        let Itinerary { stands } = self.survey(train, &outset, Some(planned), 1);
        let (mut trains, mut itineraries) = (vec![train], Vec::new());
        let (mut holders, mut would_lock, mut is_solvable_now) = (Vec::new(), false, None);
        for (choice, &Move { ref edges, to, .. }) in stands[0].moves.iter().enumerate() {
            if let Some(holder) =
                self.interlocking.obstacle_among(train, edges, self.graph, &self.counts)
            {
                holders.push(self.key(holder));
                continue;
            }
            if self.paths.has_two_way(edges, self.graph) {
                if itineraries.is_empty() {
                    itineraries.push(self.survey(train, &outset, Some(planned), MOST_STANDS));
                    self.gather(&mut trains, &mut itineraries);
                }
                let puzzle = LockSearch::of(&itineraries);
                if !puzzle.is_solvable(to)
                    && *is_solvable_now.get_or_insert_with(|| puzzle.is_solvable(0))
                {
                    would_lock = true;
                    continue;
                }
            }
            if choice == 0 {
                return Ok(Admitted::AsPlanned);
            }
            if let Some(path) = self.divert(edges, &outset, stands[to].passed) {
                return Ok(Admitted::Diverted(path));
            }
        }
        match (trains.get(1).filter(|_| would_lock), holders.first()) {
            (Some(&other), _) => Err(Denial::WouldLock(self.key(other))),
            (None, Some(&first)) => {
                Err(Denial::Held(first, holders.into_iter().find(|&other| other != first)))
            }
            (None, None) => Ok(Admitted::AsPlanned),
        }
    }

    /// A section, and the rest of the way from there to the train's next stop.
    fn divert(
        &mut self,
        section: &[Edge],
        outset: &ItineraryStart,
        passed: usize,
    ) -> Option<Vec<DirectedTrack>> {
        let mut path: Vec<DirectedTrack> =
            section.iter().map(|edge| edge.way(self.design)).collect();
        let origin = Origin::After(*path.last()?);
        let stop = outset.marks.iter().position(|mark| mark.is_stop)?;
        if passed <= stop {
            let via: Vec<Goal> =
                outset.marks[passed..stop].iter().map(|mark| mark.goals[0]).collect();
            let mut goals = outset.marks[stop].goals.iter();
            let track = (self.design, self.graph);
            path.extend(
                goals
                    .find_map(|&goal| {
                        self.paths.find(track, origin, via.iter().copied().chain([goal])).ok()
                    })?
                    .0,
            );
        }
        Some(path)
    }
}
