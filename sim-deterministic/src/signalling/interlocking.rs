//! Path reservation. A train moves only on pieces that it holds, and a piece has one holder
//! unless one train is `following` another. Authority grows by whole sections, from signal to signal.

use std::num::NonZeroU32;

use hashes::{Column, Slot};

use super::graph::{Edge, Graph, Port};
use super::holders::Holders;
use super::route::{Route, RouteRecord};
use crate::design::Design;
use crate::limits;
use crate::units::{Length, Seconds, Tick};

/// A train that asks for its next section.
#[derive(Clone)]
pub(crate) struct Request {
    /// Requests are served in this order: the longest wait first, and then the lowest key.
    turn: (Tick, u64),
    pub(crate) train: Slot,
    /// How many pieces the section has, if it was prepared in this beat and its being free is all
    /// that there is to decide.
    pub(crate) plain: Option<NonZeroU32>,
}

impl Request {
    pub(crate) fn new(train: Slot, key: u64, since: Tick) -> Self {
        Self { turn: (since, key), train, plain: None }
    }

    /// Puts requests in the order that they are served. Each must then be granted, kept waiting or
    /// withdrawn.
    pub(crate) fn sort(requests: &mut [Self]) {
        requests.sort_unstable_by_key(|request| request.turn);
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
    /// Takes a train off the track, wherever it is.
    pub(crate) fn lift(&mut self, train: Slot, design: &Design) {
        self.withdraw(train);
        self.step_out_of_line(train, design);
        self.routes[train].leave_track((train, &self.holders));
    }

    pub(crate) fn remove_train(&mut self, train: Slot, design: &Design) {
        self.lift(train, design);
        for (piece, _) in &self.routes[train].detail().cleared {
            if let Some(piece) = design.pieces.slot(piece.raw()) {
                self.holders.free(piece, train, Seconds(0));
            }
        }
        self.routes.remove(train);
    }

    /// Forgets the path beyond the authority.
    pub(crate) fn drop_path(&mut self, train: Slot) {
        self.routes[train].divert_by_keys(&[]);
        self.withdraw(train);
    }

    /// Takes a train out of the queue.
    pub(crate) fn withdraw(&mut self, train: Slot) {
        if self.routes[train].waiting_since.take().is_some() {
            self.queue.retain(|request| request.train != train);
        }
    }

    /// The trains in the queue. While requests are served, those are the ones denied so far.
    pub(crate) fn waiting(&self) -> impl Iterator<Item = Slot> {
        self.queue.iter().map(|request| request.train)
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
        let route = &mut self.routes[train];
        route.prepare(section, graph);
        route.take_back(section.len());
        self.hand_over(train, section.len());
    }

    /// Gives a train some pieces that it has prepared.
    #[inline]
    pub(super) fn hand_over(&mut self, train: Slot, count: usize) {
        let route = &mut self.routes[train];
        route.ahead()[..count].iter().for_each(|step| self.holders.give(step.edge().piece, train));
        route.take(count);
    }

    /// The first train that blocks any of some edges now, or a way across one.
    pub(crate) fn obstacle(
        &self,
        train: Slot,
        edges: &[Edge],
        at: (&Graph, Seconds),
    ) -> Option<Slot> {
        self.obstacle_among(train, edges, at, &|_| true)
    }

    /// The first train that blocks a section before the first points at which it could be left.
    pub(super) fn in_every_way(
        &self,
        train: Slot,
        section: &[Edge],
        (graph, now): (&Graph, Seconds),
    ) -> Option<Slot> {
        self.routes[train].held().last()?;
        let is_only_way = |edge: &&Edge| graph.leaving(graph.entry(**edge)).len() == 1;
        let trunk = &section[..section.iter().take_while(is_only_way).count()];
        self.obstacle(train, trunk, (graph, now))
    }

    /// The first that blocks some edges, as if only the trains that `counts` were on the track.
    #[inline]
    pub(super) fn obstacle_among(
        &self,
        train: Slot,
        edges: &[Edge],
        (graph, now): (&Graph, Seconds),
        counts: &dyn Fn(Slot) -> bool,
    ) -> Option<Slot> {
        edges.iter().find_map(|&edge| {
            let blocker = |&piece: &Slot| self.holders.blocker(piece, now);
            let across = || {
                let others = graph.crossed_by(edge.piece).iter().filter_map(blocker);
                (others.chain(self.crosser(graph.entry(edge), (graph, now))))
                    .filter(|&other| other != train && counts(other))
                    .min_by_key(|&other| self.routes.key(other))
            };
            // A train need not wait for what it has just cleared itself.
            blocker(&edge.piece)
                .filter(|&other| other != train || self.holders.of(edge.piece).is_some())
                .filter(|&other| counts(other))
                .or_else(|| graph.is_contested(edge).then(across)?)
        })
    }

    /// The train that holds a way through a node. Where either side has a single piece, holding
    /// that piece says as much, so only nodes that branch both ways need looking at.
    fn crosser(&self, (node, side): Port, (graph, now): (&Graph, Seconds)) -> Option<Slot> {
        if !graph.branches_both_ways(node) {
            return None;
        }
        let holders = |side| {
            graph
                .leaving((node, side))
                .iter()
                .filter_map(move |edge| self.holders.blocker(edge.piece, now))
        };
        let through = holders(side.opposite()).filter(|&train| holders(side).any(|it| it == train));
        through.min_by_key(|&train| self.routes.key(train))
    }

    /// Notes that a train holds one of its steps, unless one that follows it does.
    fn restore_holder(&mut self, train: Slot, place: usize) -> Result<(), &'static str> {
        let step = self.routes[train].held()[place];
        // How far a train may go, measured from the end of the piece.
        let reach = |it: Slot| {
            let own = self.routes[it].held().iter().find(|own| own.way == step.way)?;
            Some((self.routes[it].authority() - own.stretch.end, self.routes[it].detail().leader))
        };
        let is_rearmost = match self.holders.of(step.edge().piece) {
            None => true,
            Some(other) => match reach(train).zip(reach(other)) {
                Some(((own, Some(_)), (others, _))) if own < others => true,
                Some(((own, _), (others, Some(_)))) if others < own => false,
                _ => return Err("the track it holds is held twice"),
            },
        };
        if is_rearmost {
            self.holders.give(step.edge().piece, train);
        }
        Ok(())
    }

    /// Gives a train with no route a stored one, if it is one that the train could have.
    pub(crate) fn restore(
        &mut self,
        train: Slot,
        record: &RouteRecord,
        (design, graph): (&Design, &Graph),
    ) -> Result<(), &'static str> {
        let RouteRecord { ways, held, start, waiting_since, detail } = record;
        let held = ways.get(..*held as usize).ok_or("it holds more than its route")?;
        const { assert!(3 * limits::PATH_PIECES == 60_000) };
        if ways.len() > 3 * limits::PATH_PIECES {
            return Err("its route has over 60,000 pieces");
        }
        if !(0..1 << 61).contains(&start.bits()) {
            return Err("its route starts at an impossible distance");
        }
        if !waiting_since.is_none_or(limits::is_storable) {
            return Err("it has waited since an impossible time");
        }
        if waiting_since.is_some()
            && held.len() == ways.len()
            && detail.as_ref().is_none_or(|it| it.limit.is_none())
        {
            return Err("it waits for no track");
        }
        self.routes[train].divert_by_keys(ways);
        self.routes[train].start = *start;
        let (mut edges, mut port) = (Vec::new(), None);
        for &way in held {
            let edge = Edge::of(way, design).ok_or("it holds track that does not exist")?;
            if port.is_some_and(|port| port != graph.entry(edge)) {
                return Err("the track it holds is not joined up");
            }
            edges.push(edge);
            port = Some(graph.exit(edge));
        }
        let route = &mut self.routes[train];
        route.prepare(&edges, graph);
        route.take(edges.len());
        if let Some(detail) = detail {
            let is_held = |place: &Length| (route.start..=route.end()).contains(place);
            if !detail.mark.iter().chain(&detail.limit).all(is_held)
                || detail.leader.is_some() && detail.limit.is_none()
                || detail.timing_point.is_some_and(|it| it.bits().unsigned_abs() > 1 << 61)
                || detail.units.len() >= limits::UNITS
                || detail.cleared.iter().any(|&(_, until)| until == Holders::HELD)
            {
                return Err("its authority is impossible");
            }
            route.detail_mut().clone_from(detail);
            for &(piece, until) in &detail.cleared {
                if let Some(piece) = design.pieces.slot(piece.raw()) {
                    self.holders.block(piece, train, until);
                }
            }
        }
        (0..edges.len()).try_for_each(|place| self.restore_holder(train, place))?;
        self.routes[train].waiting_since = *waiting_since;
        self.keep_waiting(train);
        Ok(())
    }
}
