//! Getting a train out of a lock, such as one that an edit has made.

use std::collections::VecDeque;

use hashes::Slot;
use rustc_hash::FxHashSet;

use super::admission::{Admission, LOOPS_AHEAD};
use super::goals::{Goal, Origin, Origins};
use super::graph::Edge;
use super::itinerary::Itinerary;
use super::paths::Path;
use super::rehearsal::Rehearsal;
use crate::design::Depot;
use crate::key::Key;
use crate::units::{Seconds, Ticks};

/// How many of the places behind a train are tried, nearest first.
const PLACES_TRIED: usize = 24;

/// A train goes to a depot only when all that are locked in with it have stood for this long.
const LAST_RESORT: Ticks = Seconds(10 * 60).ticks();

pub(crate) enum Escape {
    /// Reverse, and take this path to a place from which it can get on.
    SetBack(Path),
    /// Give up its work and run empty to this depot, which leaves the others more room.
    Retreat(Key<Depot>),
}

impl Admission<'_> {
    /// The way out for a train that stands on two-way track, if waiting cannot help it.
    pub(crate) fn escape(&mut self, train: Slot) -> Option<Escape> {
        let route = &self.interlocking.routes[train];
        let rear = self.traffic.progress(train).position - self.traffic.applicant(train).length;
        let last = route.held().first()?.edge();
        self.paths.is_two_way(last, self.graph).then_some(())?;
        let mut rehearsal = Rehearsal::of(train, Itinerary::of(train, None, self), self);
        if route.detail().limit.is_some() || rehearsal.gets_on_by_waiting(1, self) {
            return None;
        }
        let [onward, back] = route.origins(rear, self.graph);
        let back = back.filter(|_| !route.is_followed(train, &self.interlocking.holders));
        if let Some(path) = back.and_then(|back| self.set_back(train, (back, last.reversed()))) {
            return Some(Escape::SetBack(path));
        }
        let since = rehearsal.at_a_standstill_since(self)?;
        (self.now.tick().since(since) >= LAST_RESORT).then_some(())?;
        self.depot_in_reach([onward, back]).map(Escape::Retreat)
    }

    /// Whether a train is to leave the end of its track by reversing.
    pub(crate) fn is_to_reverse(&mut self, train: Slot) -> bool {
        let mut itinerary = Itinerary::of(train, None, self);
        !itinerary.moves(0, self).is_empty() && itinerary.stands[0].reverses
    }

    /// The edges that are open and free, in an order that does not depend on slots.
    fn free(&self, edges: impl IntoIterator<Item = Edge>) -> Vec<Edge> {
        let is_held = |piece| self.interlocking.holders.of(piece).is_some_and(self.counts);
        let is_free = |edge: &Edge| self.graph.is_open(*edge) && !is_held(edge.piece);
        let mut free: Vec<Edge> = edges.into_iter().filter(is_free).collect();
        free.sort_unstable_by_key(|edge| edge.way(self.design));
        free
    }

    /// The depot that is fewest pieces away over free track.
    fn depot_in_reach(&self, origins: Origins) -> Option<Key<Depot>> {
        let (design, graph) = (self.design, self.graph);
        let first = origins.into_iter().flatten().flat_map(|it| it.edges(design, graph));
        let (mut frontier, mut seen) = (VecDeque::from(self.free(first)), FxHashSet::default());
        while let Some(edge) = frontier.pop_front() {
            if graph.is_door(graph.exit(edge)) {
                let mut depots = design.iter::<Depot>().map(|(key, _)| key);
                return depots.find(|&it| Goal::Depot(it).is_end_of(edge.way(design), design));
            }
            let onward = self.free(graph.after(edge).iter().copied());
            frontier.extend(onward.into_iter().filter(|&next| seen.insert(next)));
        }
        None
    }

    /// A path behind a train, which begins after `start`, to a place from which it could get on.
    fn set_back(&mut self, train: Slot, (back, start): (Origin, Edge)) -> Option<Path> {
        let track @ (design, graph) = (self.design, self.graph);
        let (mut frontier, mut seen, mut tried) =
            (VecDeque::from([start]), FxHashSet::default(), 0);
        while tried < PLACES_TRIED
            && let Some(edge) = frontier.pop_front()
        {
            let onward = self.free(graph.after(edge).iter().copied());
            frontier.extend(onward.into_iter().filter(|&next| seen.insert(next)));
            let exit = graph.exit(edge);
            if edge == start
                || !(graph.has_signal(exit) || graph.ends_platform(edge) || graph.is_door(exit))
            {
                continue;
            }
            tried += 1;
            let way = edge.way(design);
            let mut rehearsal =
                Rehearsal::of(train, Itinerary::setting_back(train, way, self), self);
            if rehearsal.gets_on_by_waiting(LOOPS_AHEAD + tried / 2, self) {
                return self
                    .paths
                    .find(track, [Some(back), None], [Goal::Way(way)].into_iter())
                    .ok()
                    .map(|it| it.0);
            }
        }
        None
    }
}
