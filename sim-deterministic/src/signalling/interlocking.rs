//! Path reservation. A train moves only on pieces that it holds, and a piece has one holder.
//! Authority grows by whole sections, from signal to signal.

use hashes::{Column, Slot};

use super::graph::{Edge, Graph, Port};
use super::route::{Holders, Route, RouteRecord, Section};
use crate::design::Design;
use crate::limits;
use crate::units::Tick;

/// A train that asks for its next section.
#[derive(Clone)]
pub(crate) struct Request {
    /// Requests are served in this order: the longest wait first, and then the lowest key.
    turn: (Tick, u64),
    pub(crate) train: Slot,
    /// The section, prepared in this beat, if its being free is all that there is to decide.
    pub(crate) plain: Option<Section>,
}

impl Request {
    pub(crate) fn new(train: Slot, key: u64, since: Tick) -> Self {
        Self { turn: (since, key), train, plain: None }
    }
}

#[derive(Clone, Default)]
pub(crate) struct Interlocking {
    pub(crate) routes: Column<Route>,
    pub(crate) holders: Holders,
    /// The trains whose routes say that they wait. A cache.
    pub(crate) queue: Vec<Request>,
}

impl Interlocking {
    pub(crate) fn remove_train(&mut self, train: Slot) {
        self.withdraw(train);
        self.routes[train].leave_track(&self.holders);
        self.routes.remove(train);
    }

    /// Forgets the path beyond the authority.
    pub(crate) fn drop_path(&mut self, train: Slot) {
        self.routes[train].divert(&[]);
        self.withdraw(train);
    }

    /// Takes a train out of the queue.
    pub(crate) fn withdraw(&mut self, train: Slot) {
        if self.routes[train].waiting_since.take().is_some() {
            self.queue.retain(|request| request.train != train);
        }
    }

    /// The requests in the order that they are served. Each must then be granted, kept waiting or
    /// withdrawn.
    pub(crate) fn take_queue(&mut self) -> Vec<Request> {
        self.queue.sort_unstable_by_key(|request| request.turn);
        std::mem::take(&mut self.queue)
    }

    pub(crate) fn is_anyone_waiting(&self) -> bool {
        !self.queue.is_empty()
    }

    /// Puts a train whose route says that it waits in the queue.
    pub(super) fn keep_waiting(&mut self, train: Slot) {
        let request = |since| Request::new(train, self.routes.key(train), since);
        self.queue.extend(self.routes[train].waiting_since.map(request));
    }

    /// Gives a train the next pieces of its path, which must be free.
    pub(super) fn reserve(&mut self, train: Slot, section: &[Edge], graph: &Graph) {
        self.routes[train].prepare(section, graph);
        self.hand_over(train, section);
    }

    #[inline]
    pub(super) fn hand_over(&mut self, train: Slot, section: &[Edge]) {
        section.iter().for_each(|edge| self.holders.give(edge.piece, train));
        self.routes[train].take(section.len());
    }

    /// The first train that holds any of some edges, or a way across one.
    pub(crate) fn obstacle(&self, train: Slot, edges: &[Edge], graph: &Graph) -> Option<Slot> {
        self.obstacle_among(train, edges, graph, &|_| true)
    }

    /// The same, as if only the trains that `counts` were on the track.
    pub(super) fn obstacle_among(
        &self,
        train: Slot,
        edges: &[Edge],
        graph: &Graph,
        counts: &impl Fn(Slot) -> bool,
    ) -> Option<Slot> {
        edges.iter().find_map(|&edge| {
            let across =
                graph.crossed_by(edge.piece).iter().filter_map(|&piece| self.holders.of(piece));
            let others = across
                .chain(self.crosser(graph.entry(edge), graph))
                .filter(|&other| other != train && counts(other));
            self.holders
                .of(edge.piece)
                .filter(|&holder| counts(holder))
                .or_else(|| others.min_by_key(|&other| self.routes.key(other)))
        })
    }

    /// The train that holds a way through a node. Where either side has a single piece, holding
    /// that piece says as much, so only nodes that branch both ways need looking at.
    fn crosser(&self, (node, side): Port, graph: &Graph) -> Option<Slot> {
        if !graph.branches_both_ways(node) {
            return None;
        }
        let holders = |side| {
            graph.leaving((node, side)).iter().filter_map(|edge| self.holders.of(edge.piece))
        };
        let through = holders(side.opposite()).filter(|&train| holders(side).any(|it| it == train));
        through.min_by_key(|&train| self.routes.key(train))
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
        const { assert!(3 * limits::PATH_PIECES == 60_000) };
        if ways.len() > 3 * limits::PATH_PIECES {
            return Err("its route has over 60,000 pieces");
        }
        if !(0..1 << 61).contains(&start.bits()) {
            return Err("its route starts at an impossible distance");
        }
        if waiting_since.is_some() && held.len() == ways.len() {
            return Err("it waits for no track");
        }
        self.routes[train].divert(ways);
        self.routes[train].start = *start;
        let mut port = None;
        for &way in held {
            let edge = Edge::of(way, design).ok_or("it holds track that does not exist")?;
            if port.is_some_and(|port| port != graph.entry(edge)) {
                return Err("the track it holds is not joined up");
            }
            if self.holders.of(edge.piece).is_some() {
                return Err("the track it holds is held twice");
            }
            self.reserve(train, &[edge], graph);
            port = Some(graph.exit(edge));
        }
        self.routes[train].waiting_since = *waiting_since;
        self.keep_waiting(train);
        Ok(())
    }
}
