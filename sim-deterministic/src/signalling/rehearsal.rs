//! Whether a train could get on over two-way track, or would be locked in.
//!
//! Trains move one at a time and with no clock, each from where it stands to its next shelter: a
//! place where it leaves room for a train to come the other way. One that is in the way is moved on
//! first, and so is any that is in the way of that. Only the trains that are met are looked at, so
//! the cost is that of the queue ahead, however many trains there are.

use std::collections::VecDeque;

use hashes::Slot;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::admission::Admission;
use super::graph::{Edge, Graph};
use super::itinerary::Itinerary;
use crate::units::{Speed, Tick};

/// Something that only one train can have.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Resource {
    Piece(Slot),
    Node(Slot),
}

/// A piece, and its first node if a train could cross that without using it.
fn resources(edge: Edge, graph: &Graph) -> impl Iterator<Item = Resource> + use<> {
    let node = Some(graph.entry(edge).0).filter(|&node| graph.branches_both_ways(node));
    node.map(Resource::Node).into_iter().chain([Resource::Piece(edge.piece)])
}

fn occupied(body: &[Edge], graph: &Graph) -> impl Iterator<Item = Resource> {
    let rest = body.iter().skip(1).flat_map(|&edge| resources(edge, graph));
    body.first().map(|rear| Resource::Piece(rear.piece)).into_iter().chain(rest)
}

/// Actors, by their places in a rehearsal.
type Cast = SmallVec<[usize; 2]>;

struct Actor<'a> {
    train: Slot,
    itinerary: Itinerary<'a>,
    /// Its stand, unless it has gone.
    at: Option<usize>,
    /// The stands that it has left.
    left: Vec<usize>,
    /// Whether it waits for another to be moved.
    is_waiting: bool,
    /// How many moves had been made when it was found unable to make one.
    failed_after: Option<usize>,
}

pub(super) struct Rehearsal<'a> {
    /// The first is the train that it is held for.
    actors: Vec<Actor<'a>>,
    /// The place of each train that has been met, unless it does not count.
    places: FxHashMap<Slot, Option<usize>>,
    occupants: FxHashMap<Resource, Cast>,
    moves: usize,
    first_met: Option<Slot>,
}

impl<'a> Rehearsal<'a> {
    pub(super) fn of(train: Slot, itinerary: Itinerary<'a>, context: &Admission<'a>) -> Self {
        let (places, occupants) = Default::default();
        let mut this = Self { actors: Vec::new(), places, occupants, moves: 0, first_met: None };
        this.enter(train, itinerary, context.graph);
        this
    }

    pub(super) fn own(&mut self) -> &mut Itinerary<'a> {
        &mut self.actors[0].itinerary
    }

    /// The first train that was found in the way.
    pub(super) fn first_met(&self) -> Option<Slot> {
        self.first_met
    }

    pub(super) fn has_moved(&self, train: Slot) -> bool {
        self.places.get(&train).copied().flatten().is_some_and(|it| self.actors[it].at != Some(0))
    }

    /// Since when all the trains that have been met have waited, if they all stand.
    pub(super) fn at_a_standstill_since(&self, context: &Admission<'a>) -> Option<Tick> {
        self.actors.iter().try_fold(Tick(0), |latest, &Actor { train, .. }| {
            let since = context.interlocking.routes[train].waiting_since?;
            (context.traffic.progress(train).speed == Speed::ZERO).then(|| latest.max(since))
        })
    }

    /// Whether the train is in a shelter where it is.
    pub(super) fn is_sheltered(&mut self, context: &mut Admission<'a>) -> bool {
        self.reset(context.graph);
        self.shelter((0, 0), context).is_ok()
    }

    /// Whether the train, put at a stand behind a leader or none, could get to a shelter and then to
    /// a number of others.
    pub(super) fn gets_on(
        &mut self,
        (stand, leader): (usize, Option<Slot>),
        loops: usize,
        context: &mut Admission<'a>,
    ) -> bool {
        self.reset(context.graph);
        let leader = leader.and_then(|leader| self.meet(leader, context));
        self.put(0, Some(stand), context.graph);
        if let Some(leader) = leader {
            let front = self.own().stands[stand].body.last().copied();
            let Actor { train, itinerary, .. } = &mut self.actors[leader];
            itinerary.moves(0, context);
            let is_past = context.interlocking.routes[*train]
                .held()
                .iter()
                .any(|it| Some(it.edge()) == front);
            self.first_met.get_or_insert(*train);
            self.actors[0].is_waiting = true;
            if !is_past
                || self.actors[leader].itinerary.stands[0].reverses
                || !self.move_on(leader, context)
            {
                return false;
            }
        }
        let to_shelter = usize::from(self.shelter((0, stand), context).is_err());
        (0..to_shelter + loops).all(|_| self.move_on(0, context))
    }

    /// The same for a train that waits where it is until others have made room.
    pub(super) fn gets_on_by_waiting(&mut self, loops: usize, context: &mut Admission<'a>) -> bool {
        self.reset(context.graph);
        (0..=loops).all(|_| self.move_on(0, context))
    }

    fn reset(&mut self, graph: &Graph) {
        for actor in 0..self.actors.len() {
            self.put(actor, Some(0), graph);
            let actor = &mut self.actors[actor];
            (actor.is_waiting, actor.failed_after) = (false, None);
            actor.left.clear();
        }
    }

    fn enter(&mut self, train: Slot, itinerary: Itinerary<'a>, graph: &Graph) -> usize {
        let place = self.actors.len();
        self.actors.push(Actor {
            train,
            itinerary,
            at: None,
            left: Vec::new(),
            is_waiting: false,
            failed_after: None,
        });
        self.places.insert(train, Some(place));
        self.put(place, Some(0), graph);
        place
    }

    /// Brings in a train, and those that it follows, where they are.
    fn meet(&mut self, train: Slot, context: &mut Admission<'a>) -> Option<usize> {
        let mut next = Some(train);
        while let Some(train) = next.filter(|train| !self.places.contains_key(train)) {
            match (context.counts)(train) {
                true => _ = self.enter(train, Itinerary::of(train, None, context), context.graph),
                false => _ = self.places.insert(train, None),
            }
            next = context.interlocking.leader(train, context.design).map(|(leader, _)| leader);
        }
        self.places[&train]
    }

    fn put(&mut self, place: usize, stand: Option<usize>, graph: &Graph) {
        let Actor { itinerary, at, left, .. } = &mut self.actors[place];
        if *at == stand {
            return;
        }
        let resources = |stand: Option<usize>| {
            stand.into_iter().flat_map(|it| occupied(&itinerary.stands[it].body, graph))
        };
        resources(*at)
            .for_each(|it| self.occupants.entry(it).or_default().retain(|it| *it != place));
        resources(stand).for_each(|it| self.occupants.entry(it).or_default().push(place));
        left.extend(std::mem::replace(at, stand));
    }

    /// Adds those but one actor that have a resource.
    fn add_occupants(
        &mut self,
        (actor, resource): (usize, Resource),
        cast: &mut Cast,
        context: &mut Admission<'a>,
    ) {
        let (graph, holders) = (context.graph, &context.interlocking.holders);
        let mut meet = |piece: Slot| _ = holders.of(piece).map(|train| self.meet(train, context));
        match resource {
            Resource::Piece(piece) => meet(piece),
            Resource::Node(node) => graph.edges_at(node).for_each(|edge| meet(edge.piece)),
        }
        cast.extend(
            self.occupants.get(&resource).into_iter().flatten().copied().filter(|&it| it != actor),
        );
    }

    /// Whether a stand is a shelter. If it is not, the trains that would have to leave the loop.
    fn shelter(
        &mut self,
        (actor, stand): (usize, usize),
        context: &mut Admission<'a>,
    ) -> Result<(), Vec<Cast>> {
        let Some(bypasses) = self.actors[actor].itinerary.bypasses(stand, context) else {
            return Ok(());
        };
        let mut in_the_way = Vec::new();
        for bypass in &*bypasses {
            let mut alongside = Cast::new();
            for &edge in bypass {
                let mut cast = Cast::new();
                self.add_occupants((actor, Resource::Piece(edge.piece)), &mut cast, context);
                alongside.extend(
                    cast.into_iter().filter(|&other| !self.leaves_along(other, edge, context)),
                );
            }
            if alongside.is_empty() {
                return Ok(());
            }
            in_the_way.push(alongside);
        }
        Err(in_the_way)
    }

    /// Whether an actor that stands on an edge's piece will leave in the edge's direction.
    fn leaves_along(&mut self, actor: usize, edge: Edge, context: &mut Admission<'a>) -> bool {
        let Actor { itinerary, at: Some(at), .. } = &mut self.actors[actor] else { return true };
        itinerary.moves(*at, context);
        itinerary.stands[*at].body.contains(&edge) != itinerary.stands[*at].reverses
    }

    /// The nearest shelter that an actor can reach, or none if it can go for good. Failing that, each
    /// set of actors that would open a way by moving, and in `turn` the first place where it reverses.
    fn reach(
        &mut self,
        (actor, turn): (usize, &mut Option<usize>),
        context: &mut Admission<'a>,
    ) -> Result<Option<usize>, Vec<Cast>> {
        let Actor { train, at: Some(start), .. } = self.actors[actor] else { return Ok(None) };
        if start == 0
            && let Some((leader, _)) = context.interlocking.leader(train, context.design)
            && let Some(leader) =
                self.meet(leader, context).filter(|&it| self.actors[it].at == Some(0))
            && self.actors[leader].itinerary.stands[0].body.last()
                == self.actors[actor].itinerary.stands[0].body.last()
        {
            return Err(vec![Cast::from_elem(leader, 1)]);
        }
        let (graph, mut in_the_way) = (context.graph, Vec::new());
        let (mut frontier, mut seen) = (VecDeque::from([start]), vec![start]);
        while let Some(stand) = frontier.pop_front() {
            let moves = self.actors[actor].itinerary.moves(stand, context).to_vec();
            if moves.is_empty() {
                return Ok(None);
            }
            for step in moves {
                let mut cast = Cast::new();
                for &edge in &step.edges {
                    let crossed =
                        graph.crossed_by(edge.piece).iter().map(|&it| Resource::Piece(it));
                    resources(edge, graph)
                        .chain(crossed)
                        .for_each(|it| self.add_occupants((actor, it), &mut cast, context));
                }
                if !cast.is_empty() {
                    in_the_way.push(cast);
                } else if step.to == start || self.actors[actor].left.contains(&step.to) {
                    // It would go round for ever, and so is in nobody's way for long.
                    return Ok(None);
                } else if !seen.contains(&step.to) {
                    match self.shelter((actor, step.to), context) {
                        Ok(()) => return Ok(Some(step.to)),
                        Err(alongside) => in_the_way.extend(alongside),
                    }
                    if self.actors[actor].itinerary.stands[step.to].reverses {
                        turn.get_or_insert(step.to);
                    }
                    seen.push(step.to);
                    frontier.push_back(step.to);
                }
            }
        }
        Err(in_the_way)
    }

    /// Takes an actor to its next shelter, after any that are in its way. Says whether it could.
    fn move_on(&mut self, actor: usize, context: &mut Admission<'a>) -> bool {
        let (mut waiting, mut has_moved) = (vec![actor], false);
        while let Some(&actor) = waiting.last() {
            self.actors[actor].is_waiting = true;
            let mut turn = None;
            let reached = self.reach((actor, &mut turn), context);
            if let Err(in_the_way) = &reached {
                let first = |cast: &Cast| {
                    cast.iter().copied().min_by_key(|&it| context.key(self.actors[it].train))
                };
                let may_move = |&other: &usize| {
                    !self.actors[other].is_waiting
                        && self.actors[other].failed_after != Some(self.moves)
                };
                let met = in_the_way.first().and_then(first).map(|it| self.actors[it].train);
                let next = in_the_way.iter().find(|cast| cast.iter().all(may_move)).and_then(first);
                self.first_met = self.first_met.or(met);
                if let Some(next) = next {
                    waiting.push(next);
                    continue;
                }
            }
            let reached = reached.or_else(|_| turn.map(Some).ok_or(()));
            has_moved = reached.is_ok();
            match reached {
                Ok(stand) => {
                    self.put(actor, stand, context.graph);
                    self.moves += 1;
                }
                Err(()) => self.actors[actor].failed_after = Some(self.moves),
            }
            self.actors[actor].is_waiting = false;
            waiting.pop();
        }
        has_moved
    }
}
