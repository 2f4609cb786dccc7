//! How the track connects, by slot. A cache of the design.

use std::collections::BTreeMap;

use hashes::Slot;
use rustc_hash::FxHashMap;

use super::crossings::Crossings;
use super::speed_ranges::{self, Ranges, Source};
use crate::columns::cell;
use crate::design::{
    Company, Design, DirectedTrack, Joint, Node, Object, Piece, Platform, Side, Signal, SignalKind,
    Signalling, StoppingMark,
};
use crate::geometry::Bounds;
use crate::key::Key;
use crate::motion::driver::{Stretch, Stretches};
use crate::units::{Gradient, Length, Millimetres, Speed};

/// A [`DirectedTrack`] by slot.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Edge {
    pub(crate) piece: Slot,
    pub(crate) backward: bool,
}

impl Edge {
    pub(crate) fn of(way: DirectedTrack, design: &Design) -> Option<Self> {
        let piece = design.pieces.slot(way.piece.raw())?;
        Some(Self { piece, backward: way.backward })
    }

    pub(crate) fn reversed(self) -> Self {
        Self { backward: !self.backward, ..self }
    }

    pub(crate) fn way(self, design: &Design) -> DirectedTrack {
        let piece = Key::from_raw(design.pieces.key(self.piece));
        DirectedTrack { piece, backward: self.backward }
    }
}

/// A [`Joint`] by slot.
pub(crate) type Port = (Slot, Side);

/// What geometry says about a piece.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Measure {
    pub(crate) length: Millimetres,
    /// From its start to its end.
    pub(crate) gradient: Gradient,
    /// What its curve allows.
    pub(crate) limit: Speed,
}

#[derive(Clone, Default)]
struct NodeSide {
    /// How many edges leave by it, and the edge if that is one.
    count: u8,
    only: Edge,
    /// Whether a signal guards this side, and if so whether it is one-way.
    signal: Option<bool>,
}

#[derive(Clone)]
struct Link {
    /// Of its two ends, kept apart so that they pack well.
    nodes: [Slot; 2],
    sides: [Side; 2],
    measure: Measure,
    limit: Speed,
    is_platform: bool,
    /// Whether a platform ends where it does, running forward and backward.
    ends_platform: [bool; 2],
    is_closed: bool,
}

impl Default for Link {
    fn default() -> Self {
        Self {
            nodes: [Slot::default(); 2],
            sides: [Side::Front; 2],
            measure: Measure::default(),
            limit: Speed::ZERO,
            is_platform: false,
            ends_platform: [false; 2],
            is_closed: false,
        }
    }
}

impl Link {
    #[inline]
    fn end(&self, end: usize) -> Port {
        (self.nodes[end], self.sides[end])
    }
}

#[derive(Clone, Default)]
pub(crate) struct Graph {
    nodes: Vec<[NodeSide; 2]>,
    pieces: Vec<Link>,
    /// The edges of each side that has several.
    branches: FxHashMap<Port, Vec<Edge>>,
    /// How many depots have a door at each node that any has.
    doors: FxHashMap<Slot, u32>,
    /// It rises with each change that bears on paths.
    pub(crate) edition: u64,
    crossings: Crossings,
    pub(crate) ignores_crossings: bool,
    speed_signals: BTreeMap<Key<Signal>, Source>,
    ranges: Ranges,
    /// The company's, and that of each piece that has its own.
    signalling: Signalling,
    overrides: FxHashMap<Slot, Signalling>,
    /// By the last edge of each platform that has any.
    marks: FxHashMap<Edge, Vec<StoppingMark>>,
}

fn port(joint: Joint, design: &Design) -> Port {
    (design.slot(joint.node), joint.side)
}

impl Graph {
    fn side(&self, (node, side): Port) -> &NodeSide {
        &self.nodes[node.index()][side as usize]
    }

    fn side_mut(&mut self, (node, side): Port) -> &mut NodeSide {
        &mut self.nodes[node.index()][side as usize]
    }

    fn relink(&mut self, port: Port, edit: impl FnOnce(&mut Vec<Edge>)) {
        let mut edges = self.branches.remove(&port).unwrap_or_else(|| self.leaving(port).to_vec());
        edit(&mut edges);
        let side = self.side_mut(port);
        (side.count, side.only) = (edges.len() as u8, edges.first().copied().unwrap_or_default());
        if edges.len() > 1 {
            self.branches.insert(port, edges);
        }
    }

    fn set_platform(&mut self, platform: &Platform, is_there: bool, design: &Design) {
        for piece in platform.pieces() {
            self.pieces[design.slot(piece).index()].is_platform = is_there;
        }
        for end in platform.ends().into_iter().filter_map(|way| Edge::of(way, design)) {
            self.pieces[end.piece.index()].ends_platform[usize::from(end.backward)] = is_there;
            match is_there && !platform.marks.is_empty() {
                true => self.marks.insert(end, platform.marks.clone()),
                false => self.marks.remove(&end),
            };
        }
    }

    /// Takes in an object that the design now holds.
    pub(crate) fn attach(&mut self, object: &Object, design: &Design) {
        match object {
            Object::Node(key, _) => _ = cell(&mut self.nodes, design.slot(*key)),
            Object::Piece(key, record) => {
                let piece = design.slot(*key);
                let ends = record.ends.map(|end| port(end, design));
                let link = cell(&mut self.pieces, piece);
                (link.nodes, link.sides) = (ends.map(|end| end.0), ends.map(|end| end.1));
                (link.limit, link.is_closed) = (record.limit.speed(), record.is_closed);
                self.overrides.extend(record.signalling.map(|own| (piece, own)));
                for (end, backward) in ends.into_iter().zip([false, true]) {
                    self.relink(end, |edges| edges.push(Edge { piece, backward }));
                }
            }
            Object::Signal(
                key,
                Signal { guards, kind: SignalKind::Speed { limit, range }, .. },
            ) => {
                self.speed_signals.insert(*key, (port(*guards, design), limit.speed(), *range));
            }
            Object::Signal(_, signal) => {
                self.side_mut(port(signal.guards, design)).signal =
                    Some(signal.kind == SignalKind::OneWay);
            }
            Object::Depot(_, depot) => {
                depot
                    .doors
                    .iter()
                    .for_each(|&door| *self.doors.entry(design.slot(door)).or_default() += 1);
            }
            Object::Platform(_, platform) => self.set_platform(platform, true, design),
            Object::Company(_, company) => self.signalling = company.signalling,
            Object::Transfer(..)
            | Object::Coupling(..)
            | Object::Station(..)
            | Object::Walk(..)
            | Object::Stock(..)
            | Object::Line(..)
            | Object::Run(..)
            | Object::Train(..) => {}
        }
    }

    /// Forgets an object that the design still holds.
    pub(crate) fn detach(&mut self, object: &Object, design: &Design) {
        match object {
            Object::Piece(key, _) => {
                let piece = design.slot(*key);
                self.overrides.remove(&piece);
                for end in [0, 1].map(|end| self.pieces[piece.index()].end(end)) {
                    self.relink(end, |edges| edges.retain(|edge| edge.piece != piece));
                }
            }
            Object::Signal(key, Signal { kind: SignalKind::Speed { .. }, .. }) => {
                _ = self.speed_signals.remove(key)
            }
            Object::Signal(_, signal) => self.side_mut(port(signal.guards, design)).signal = None,
            Object::Depot(_, depot) => {
                depot
                    .doors
                    .iter()
                    .for_each(|&door| *self.doors.entry(design.slot(door)).or_default() -= 1);
            }
            Object::Platform(_, platform) => self.set_platform(platform, false, design),
            Object::Company(..) => self.signalling = Company::IDEAL.signalling,
            Object::Transfer(..)
            | Object::Coupling(..)
            | Object::Node(..)
            | Object::Station(..)
            | Object::Walk(..)
            | Object::Stock(..)
            | Object::Line(..)
            | Object::Run(..)
            | Object::Train(..) => {}
        }
    }

    /// Forgets what a piece crosses, before it is removed or reshaped.
    pub(crate) fn lift(&mut self, piece: Slot) {
        self.crossings.remove(piece);
    }

    /// Gives a piece its shape. One with no bounds crosses nothing.
    pub(crate) fn lay(
        &mut self,
        piece: Slot,
        (measure, bounds): (Measure, Option<Bounds>),
        design: &Design,
    ) {
        self.pieces[piece.index()].measure = measure;
        if let Some(bounds) = bounds.filter(|_| !self.ignores_crossings) {
            self.crossings.insert(piece, bounds, design);
        }
    }

    /// Works out the ranges of speed signals again. Returns the pieces whose limits have changed.
    pub(crate) fn range_speed_signals(&mut self) -> Vec<Slot> {
        let new = speed_ranges::ranges(self.speed_signals.values().copied(), self);
        let old = std::mem::replace(&mut self.ranges, new);
        let changed = old
            .keys()
            .chain(self.ranges.keys())
            .filter(|edge| old.get(edge) != self.ranges.get(edge));
        changed.map(|edge| edge.piece).collect()
    }

    pub(crate) fn has_speed_ranges(&self) -> bool {
        !self.ranges.is_empty()
    }

    /// The stretches of some edges in a row, cut where the range of a speed signal ends.
    pub(crate) fn stretches(
        &self,
        edges: impl Iterator<Item = Edge>,
        mut start: Length,
    ) -> Stretches {
        let mut track = Stretches::new();
        for edge in edges {
            let whole = self.stretch(edge, start);
            let limits = self.ranges.get(&edge).map_or(&[][..], Vec::as_slice);
            let limited = limits.iter().enumerate().map(|(index, (reach, _))| {
                let limit =
                    limits[index..].iter().fold(whole.limit, |lowest, range| lowest.min(range.1));
                Stretch { end: start + reach.length(), limit, ..whole }
            });
            track.extend(limited.chain([whole]));
            start = whole.end;
        }
        track.dedup_by_key(|stretch| stretch.end);
        track
    }

    /// The pieces that cross one on its level, in no order that may matter.
    pub(crate) fn crossed_by(&self, piece: Slot) -> &[Slot] {
        self.crossings.of(piece)
    }

    pub(crate) fn is_door(&self, (node, _): Port) -> bool {
        self.doors.get(&node).is_some_and(|&doors| doors > 0)
    }

    /// Whether a train may be let onto an edge.
    pub(crate) fn is_open(&self, edge: Edge) -> bool {
        !self.pieces[edge.piece.index()].is_closed && !self.is_barred(edge)
    }

    pub(crate) fn length(&self, piece: Slot) -> Millimetres {
        self.pieces[piece.index()].measure.length
    }

    pub(crate) fn length_of(&self, piece: Key<Piece>, design: &Design) -> Option<Millimetres> {
        Some(self.length(design.pieces.slot(piece.raw())?))
    }

    pub(crate) fn is_platform(&self, piece: Slot) -> bool {
        self.pieces[piece.index()].is_platform
    }

    pub(crate) fn ends_platform(&self, edge: Edge) -> bool {
        self.pieces[edge.piece.index()].ends_platform[usize::from(edge.backward)]
    }

    #[inline]
    pub(crate) fn has_marks(&self) -> bool {
        !self.marks.is_empty()
    }

    /// How far before the end of an edge a train of some length stops, if it has a mark there.
    #[inline]
    pub(crate) fn mark(&self, edge: Edge, length: Length) -> Option<Length> {
        let mark = self.marks.get(&edge)?.iter().find(|mark| length <= mark.up_to.length())?;
        Some(mark.before_end.length())
    }

    #[inline]
    pub(crate) fn signalling(&self, piece: Slot) -> &Signalling {
        self.overrides.get(&piece).unwrap_or(&self.signalling)
    }

    /// Whether a zone ends with an edge: at a signal, points, a door, a flat crossing or the end of a platform.
    #[inline]
    pub(crate) fn ends_zone(&self, edge: Edge) -> bool {
        let exit @ (node, _) = self.exit(edge);
        let is_bound = |side: &NodeSide| side.count != 1 || side.signal.is_some();
        self.nodes[node.index()].iter().any(is_bound)
            || self.ends_platform(edge)
            || self.ends_platform(self.side(exit).only.reversed())
            || self.is_door(exit)
            || !self.crossed_by(edge.piece).is_empty()
    }

    /// The edges that lead into one, in no order that may matter.
    pub(crate) fn before(&self, edge: Edge) -> impl Iterator<Item = Edge> {
        self.leaving(self.exit(edge.reversed())).iter().map(|edge| edge.reversed())
    }

    /// The edges that lead on from one, in no order that may matter.
    #[inline]
    pub(crate) fn after(&self, edge: Edge) -> &[Edge] {
        self.leaving(self.exit(edge))
    }

    /// Whether other track joins where an edge begins.
    #[inline]
    pub(crate) fn is_merge(&self, edge: Edge) -> bool {
        self.side(self.exit(edge.reversed())).count > 1
    }

    /// An edge as the driver sees it, when it begins at `start`.
    pub(crate) fn stretch(&self, edge: Edge, start: Length) -> Stretch {
        let Link { measure, limit, .. } = self.pieces[edge.piece.index()];
        let rise = measure.gradient.0;
        let gradient = Gradient(if edge.backward { -rise } else { rise });
        Stretch { end: start + measure.length.length(), limit: limit.min(measure.limit), gradient }
    }

    /// The side of the node by which an edge leaves it.
    pub(crate) fn entry(&self, edge: Edge) -> Port {
        self.pieces[edge.piece.index()].end(edge.backward.into())
    }

    /// The side by which a train goes on from the node that ends an edge.
    pub(crate) fn exit(&self, edge: Edge) -> Port {
        let (node, side) = self.pieces[edge.piece.index()].end((!edge.backward).into());
        (node, side.opposite())
    }

    /// The edges that leave by a side, in no order that may matter.
    pub(crate) fn leaving(&self, port: Port) -> &[Edge] {
        match self.side(port) {
            NodeSide { count: 0, .. } => &[],
            NodeSide { count: 1, only, .. } => std::slice::from_ref(only),
            _ => &self.branches[&port],
        }
    }

    pub(crate) fn branches_both_ways(&self, node: Slot) -> bool {
        self.nodes[node.index()].iter().all(|side| side.count > 1)
    }

    pub(crate) fn has_signal(&self, port: Port) -> bool {
        self.side(port).signal.is_some()
    }

    /// Whether an edge runs into the back of a one-way signal.
    pub(crate) fn is_barred(&self, edge: Edge) -> bool {
        let (node, side) = self.exit(edge);
        self.side((node, side.opposite())).signal == Some(true)
    }

    /// Whether a train on these edges, whose rear is `rear` past the start of them, may reverse.
    /// It cannot with its tail still in a depot, or against a one-way signal.
    pub(crate) fn may_reverse(&self, mut edges: impl Iterator<Item = Edge>, rear: Length) -> bool {
        rear >= Length::ZERO && edges.all(|edge| !self.is_barred(edge.reversed()))
    }

    /// The edges that leave a node by either side.
    pub(crate) fn edges_at(&self, node: Slot) -> impl Iterator<Item = Edge> {
        [Side::Front, Side::Back]
            .into_iter()
            .flat_map(move |side| self.leaving((node, side)))
            .copied()
    }

    /// The pieces that end at a node.
    pub(crate) fn pieces_at(&self, node: Key<Node>, design: &Design) -> Vec<Key<Piece>> {
        let edges = design.nodes.slot(node.raw()).into_iter().flat_map(|it| self.edges_at(it));
        edges.map(|edge| edge.way(design).piece).collect()
    }
}
