//! Path reservation. A train moves only on pieces that it holds, and a piece has one holder.
//!
//! A train's route is the pieces it holds, from under its rear to the end of its authority, and
//! then the path it means to take. Authority grows by whole sections, from signal to signal.

use hashes::{ChunkSize, Hash, Journal, Slot, Table};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::graph::{Edge, Graph, Port};
use crate::arena::{Arena, List};
use crate::design::{Design, Way};
use crate::encoding::encode_into;
use crate::motion::Progress;
use crate::motion::driver::Stretch;
use crate::units::{Length, Tick};
use crate::{cell, limits};

/// One piece of a route. All but `way` is a cache, filled in when the piece is reserved.
#[derive(Clone, Copy)]
pub(crate) struct Step {
    pub(crate) way: Way,
    piece: Slot,
    pub(crate) stretch: Stretch,
}

impl Step {
    fn intended(way: Way) -> Self {
        Self { way, piece: Slot::default(), stretch: Stretch::default() }
    }

    pub(crate) fn edge(&self) -> Edge {
        Edge { piece: self.piece, backward: self.way.backward }
    }
}

#[derive(Clone, Default)]
struct Route {
    steps: List,
    held: u32,
    /// Where the first step begins.
    start: Length,
    waiting_since: Option<Tick>,
}

/// A route as it is stored and hashed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct RouteRecord<Ways = Vec<Way>> {
    ways: Ways,
    held: u32,
    start: Length,
    waiting_since: Option<Tick>,
}

/// Serialises as the list of its ways, without copying them.
struct WaysOf<'a>(&'a [Step]);

impl Serialize for WaysOf<'_> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.iter().map(|step| step.way))
    }
}

impl Route {
    fn record<Ways>(&self, ways: Ways) -> RouteRecord<Ways> {
        RouteRecord { ways, held: self.held, start: self.start, waiting_since: self.waiting_since }
    }
}

#[derive(Clone)]
pub(crate) struct Interlocking {
    routes: Table<Route>,
    steps: Arena<Step>,
    /// The train that holds each piece. A cache.
    holders: Vec<Option<Slot>>,
    /// The trains that have asked for a section. A cache.
    queue: Vec<Slot>,
}

impl Interlocking {
    pub(crate) const CHUNKS: ChunkSize = ChunkSize(3);

    pub(crate) fn new() -> Self {
        let routes = Table::new(Self::CHUNKS);
        Self { routes, steps: Arena::new(), holders: Vec::new(), queue: Vec::new() }
    }

    pub(crate) fn add_train(&mut self, key: u64) -> Slot {
        self.routes.put(key, Route::default())
    }

    pub(crate) fn remove_train(&mut self, train: Slot) {
        self.leave_track(train);
        self.routes.remove(self.routes.key(train));
    }

    #[inline]
    pub(crate) fn held(&self, train: Slot) -> &[Step] {
        let route = &self.routes[train];
        &self.steps.get(&route.steps)[..route.held as usize]
    }

    #[inline]
    pub(crate) fn ahead(&self, train: Slot) -> &[Step] {
        let route = &self.routes[train];
        &self.steps.get(&route.steps)[route.held as usize..]
    }

    /// Where the first held piece begins.
    pub(crate) fn start(&self, train: Slot) -> Length {
        self.routes[train].start
    }

    /// Where the train must be able to stop.
    #[inline]
    pub(crate) fn authority(&self, train: Slot) -> Length {
        self.held(train).last().map_or(Length::ZERO, |last| last.stretch.end)
    }

    pub(crate) fn holder(&self, piece: Slot) -> Option<Slot> {
        self.holders.get(piece.index()).copied().flatten()
    }

    pub(crate) fn waiting_since(&self, train: Slot) -> Option<Tick> {
        self.routes[train].waiting_since
    }

    /// Gives up the pieces that the rear has cleared.
    #[inline]
    pub(crate) fn release(&mut self, train: Slot, rear: Length) {
        let held = self.held(train);
        let cleared = held.iter().take_while(|step| step.stretch.end <= rear).count();
        if cleared == 0 {
            return;
        }
        let route = &mut self.routes[train];
        for step in &self.steps.get(&route.steps)[..cleared] {
            self.holders[step.piece.index()] = None;
            route.start = step.stretch.end;
        }
        self.steps.drop_first(&mut route.steps, cleared);
        route.held -= cleared as u32;
    }

    /// Gives up everything, for a train that goes into a depot or out of the world.
    pub(crate) fn leave_track(&mut self, train: Slot) {
        self.drop_path(train);
        self.release(train, self.authority(train));
        self.steps.free(std::mem::take(&mut self.routes[train]).steps);
    }

    /// Forgets the path beyond the authority.
    pub(crate) fn drop_path(&mut self, train: Slot) {
        self.divert(train, &[]);
        self.withdraw(train);
    }

    /// Replaces the path beyond the authority.
    pub(crate) fn divert(&mut self, train: Slot, path: &[Way]) {
        let route = &mut self.routes[train];
        route.steps.truncate(route.held as usize);
        path.iter().for_each(|&way| self.steps.push(&mut route.steps, Step::intended(way)));
    }

    /// Takes a train out of the queue.
    pub(crate) fn withdraw(&mut self, train: Slot) {
        if self.routes[train].waiting_since.take().is_some() {
            self.queue.retain(|&other| other != train);
        }
    }

    /// Gives a standing train a path on from its authority. Positions start again from the first
    /// held piece, so they stay small however far the train has come.
    pub(crate) fn set_path(&mut self, train: Slot, path: &[Way], progress: &mut Progress) {
        let route = &mut self.routes[train];
        let shift = std::mem::take(&mut route.start);
        progress.position = progress.position - shift;
        for step in self.steps.get_mut(&mut route.steps) {
            step.stretch.end = step.stretch.end - shift;
        }
        self.divert(train, path);
    }

    /// Makes the rear of a standing train, which has no path ahead, its front.
    pub(crate) fn reverse(
        &mut self,
        train: Slot,
        length: Length,
        progress: &mut Progress,
        graph: &Graph,
    ) {
        let authority = self.authority(train);
        let route = &mut self.routes[train];
        let steps = self.steps.get_mut(&mut route.steps);
        steps.reverse();
        steps.iter_mut().for_each(|step| step.way = step.way.reversed());
        route.start = Length::ZERO;
        progress.position = authority - progress.position + length;
        self.refresh(train, graph);
        self.release(train, progress.position - length);
    }

    /// Reads the lengths, limits and gradients of the held pieces from the graph again.
    pub(crate) fn refresh(&mut self, train: Slot, graph: &Graph) {
        let route = &mut self.routes[train];
        let mut start = route.start;
        for step in &mut self.steps.get_mut(&mut route.steps)[..route.held as usize] {
            step.stretch = graph.stretch(step.edge(), start);
            start = step.stretch.end;
        }
    }

    /// Puts a train in the queue for its next section, unless it is there already.
    pub(crate) fn ask(&mut self, train: Slot, now: Tick) {
        if self.routes[train].waiting_since.is_none() {
            self.routes[train].waiting_since = Some(now);
            self.queue.push(train);
        }
    }

    /// The trains that are asking, in the order they are served: the longest wait first, and
    /// of equal waits the lowest key. Each must then be granted, kept waiting or withdrawn.
    pub(crate) fn take_queue(&mut self) -> Vec<Slot> {
        let routes = &self.routes;
        self.queue.sort_by_cached_key(|&train| (routes[train].waiting_since, routes.key(train)));
        std::mem::take(&mut self.queue)
    }

    pub(crate) fn is_anyone_waiting(&self) -> bool {
        !self.queue.is_empty()
    }

    /// Puts a train that was denied back in the queue.
    pub(crate) fn keep_waiting(&mut self, train: Slot) {
        self.queue.push(train);
    }

    /// Has a train that was just granted a section ask for another in the same turn.
    pub(crate) fn ask_again(&mut self, train: Slot, now: Tick) {
        self.routes[train].waiting_since = Some(now);
    }

    /// Gives a train the next `count` pieces of its path, which must be free.
    pub(crate) fn grant(&mut self, train: Slot, count: usize, design: &Design, graph: &Graph) {
        self.routes[train].waiting_since = None;
        self.reserve(train, count, design, graph);
    }

    fn reserve(&mut self, train: Slot, count: usize, design: &Design, graph: &Graph) {
        let route = &mut self.routes[train];
        for step in &mut self.steps.get_mut(&mut route.steps)[route.held as usize..][..count] {
            step.piece = design.slot(step.way.piece);
            *cell(&mut self.holders, step.piece) = Some(train);
        }
        route.held += count as u32;
        self.refresh(train, graph);
    }

    /// The section after a train's authority: up to the next signal or the path's end. There is
    /// none if the train has no path, or an edit has cut it.
    pub(crate) fn section(
        &self,
        train: Slot,
        design: &Design,
        graph: &Graph,
    ) -> Option<SmallVec<[Edge; 8]>> {
        let mut port = self.held(train).last().map(|last| graph.exit(last.edge()));
        let mut section: SmallVec<[Edge; 8]> = SmallVec::new();
        for step in self.ahead(train) {
            let edge = Edge::of(step.way, design).filter(|&edge| graph.is_open(edge))?;
            if port.is_some_and(|port| port != graph.entry(edge)) {
                return None;
            }
            // A path may turn on a loop and come back over track that the train must first clear.
            let is_repeat = self.holder(edge.piece) == Some(train)
                || section.iter().any(|earlier| earlier.piece == edge.piece);
            if is_repeat && !section.is_empty() {
                break;
            }
            section.push(edge);
            port = Some(graph.exit(edge));
            if port.is_some_and(|port| graph.has_signal(port)) {
                break;
            }
        }
        (!section.is_empty()).then_some(section)
    }

    /// The first train that holds any of some edges, or a way across one.
    pub(crate) fn obstacle(&self, train: Slot, edges: &[Edge], graph: &Graph) -> Option<Slot> {
        edges.iter().find_map(|&edge| {
            let across =
                graph.crossed_by(edge.piece).iter().filter_map(|&piece| self.holder(piece));
            let others = across
                .chain(self.crosser(graph.entry(edge), graph))
                .filter(|&other| other != train);
            self.holder(edge.piece).or_else(|| others.min_by_key(|&other| self.routes.key(other)))
        })
    }

    /// The train that holds a way through a node. Where either side has a single piece, holding
    /// that piece says as much, so only nodes that branch both ways need looking at.
    fn crosser(&self, (node, side): Port, graph: &Graph) -> Option<Slot> {
        let [near, far] = [side.opposite(), side].map(|side| graph.leaving((node, side)));
        if near.len() < 2 || far.len() < 2 {
            return None;
        }
        let holders = |edges: &'_ [Edge]| -> Vec<Slot> {
            edges.iter().filter_map(|edge| self.holder(edge.piece)).collect()
        };
        let beyond = holders(far);
        let through = holders(near).into_iter().filter(|train| beyond.contains(train));
        through.min_by_key(|&train| self.routes.key(train))
    }

    pub(crate) fn record(&self, train: Slot) -> RouteRecord {
        let route = &self.routes[train];
        route.record(self.steps.get(&route.steps).iter().map(|step| step.way).collect())
    }

    /// Gives a train with no route a stored one, if it is one that the train could have.
    pub(crate) fn restore(
        &mut self,
        train: Slot,
        record: &RouteRecord,
        (design, graph): (&Design, &Graph),
    ) -> Result<(), &'static str> {
        let RouteRecord { ways, held, start, waiting_since } = record;
        let held = ways.get(..*held as usize).ok_or("it holds more than its route")?;
        if ways.len() > 3 * limits::PATH_PIECES || !(0..1 << 61).contains(&start.bits()) {
            return Err("its route is too long");
        }
        if waiting_since.is_some() && held.len() == ways.len() {
            return Err("it waits for no track");
        }
        self.set_path(train, ways, &mut Progress::default());
        self.routes[train].start = *start;
        let mut port = None;
        for &way in held {
            let edge = Edge::of(way, design).ok_or("it holds track that does not exist")?;
            if port.is_some_and(|port| port != graph.entry(edge)) {
                return Err("the track it holds is not joined up");
            }
            if cell(&mut self.holders, edge.piece).replace(train).is_some() {
                return Err("the track it holds is held twice");
            }
            port = Some(graph.exit(edge));
        }
        self.reserve(train, held.len(), design, graph);
        waiting_since.iter().for_each(|&since| self.ask(train, since));
        Ok(())
    }

    pub(crate) fn journal(&mut self) -> Journal<'_> {
        self.routes.journal()
    }

    pub(crate) fn hash(&mut self) -> Option<Hash> {
        let steps = &self.steps;
        (self.routes).hash(|route, buffer| {
            encode_into(&route.record(WaysOf(steps.get(&route.steps))), buffer);
        })
    }
}
