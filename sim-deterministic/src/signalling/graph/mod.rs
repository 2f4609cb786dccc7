//! How the track connects, by slot. A cache of the design.

mod edits;
mod link;

use std::collections::BTreeMap;

use hashes::Slot;
use rustc_hash::FxHashMap;

use self::link::{Fact, Link, NodeSide};
use super::crossings::Crossings;
use super::speed_ranges::{Ranges, Source};
use crate::design::{Design, DirectedTrack, Node, Piece, Side, Signal, Signalling, StoppingMark};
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

    #[inline]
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

/// The nodes that count as one in telling where track has changed. In most worlds it is one node.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Region(u16);

impl Region {
    pub(super) fn of(node: Slot) -> Self {
        Self(node.index() as u16)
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
    pub(super) edition: u32,
    /// By region, the last edition in which a piece that ends there may have changed.
    changed_in: Vec<u32>,
    /// The nodes at which the edit under way has changed something.
    touched: Vec<Slot>,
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

impl Graph {
    #[inline]
    fn has(&self, edge: Edge, fact: Fact) -> bool {
        self.pieces[edge.piece.index()].facts[usize::from(edge.backward)].has(fact)
    }

    /// Whether the track of some regions is as it was in an edition.
    pub(super) fn is_unchanged(&self, regions: &[Region], since: u32) -> bool {
        regions
            .iter()
            .all(|it| self.changed_in.get(usize::from(it.0)).is_none_or(|&it| it <= since))
    }

    #[inline]
    fn side(&self, (node, side): Port) -> &NodeSide {
        &self.nodes[node.index()][side as usize]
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
            let Some(limits) = self.ranges.get(&edge) else {
                track.push(whole);
                start = whole.end;
                continue;
            };
            let limited = limits.iter().enumerate().map(|(index, (reach, _))| {
                let limit =
                    limits[index..].iter().fold(whole.limit, |lowest, range| lowest.min(range.1));
                Stretch { end: start + reach.length(), limit, ..whole }
            });
            track.extend(limited.chain([whole]));
            start = whole.end;
        }
        if self.has_speed_ranges() {
            track.dedup_by_key(|stretch| stretch.end);
        }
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
    #[inline]
    pub(crate) fn is_open(&self, edge: Edge) -> bool {
        self.has(edge, Fact::Open)
    }

    #[inline]
    pub(crate) fn length(&self, piece: Slot) -> Millimetres {
        self.pieces[piece.index()].measure.length
    }

    pub(crate) fn length_of(&self, piece: Key<Piece>, design: &Design) -> Option<Millimetres> {
        Some(self.length(design.pieces.slot(piece.raw())?))
    }

    pub(crate) fn is_platform(&self, piece: Slot) -> bool {
        self.pieces[piece.index()].is_platform
    }

    #[inline]
    pub(crate) fn ends_platform(&self, edge: Edge) -> bool {
        self.has(edge, Fact::EndsPlatform)
    }

    #[inline]
    pub(crate) fn ends_at_signal(&self, edge: Edge) -> bool {
        self.has(edge, Fact::EndsAtSignal)
    }

    /// Whether an edge is crossed, or begins at a node that branches both ways.
    #[inline]
    pub(crate) fn is_contested(&self, edge: Edge) -> bool {
        self.has(edge, Fact::Contested)
    }

    #[inline]
    pub(crate) fn has_marks(&self) -> bool {
        !self.marks.is_empty()
    }

    /// How far before the end of an edge a train of some length stops, if it has a mark there.
    #[inline]
    pub(crate) fn mark(&self, edge: Edge, length: Length) -> Option<Length> {
        let marks = self.has(edge, Fact::Marked).then(|| self.marks.get(&edge))??;
        let mark = marks.iter().find(|mark| length <= mark.up_to.length())?;
        Some(mark.before_end.length())
    }

    #[inline]
    pub(crate) fn signalling(&self, piece: Slot) -> &Signalling {
        if self.overrides.is_empty() { &self.signalling } else { self.own_signalling(piece) }
    }

    #[inline(never)]
    fn own_signalling(&self, piece: Slot) -> &Signalling {
        self.overrides.get(&piece).unwrap_or(&self.signalling)
    }

    /// Whether a zone ends with an edge: at a signal, points, a door, a flat crossing or the end of a platform.
    #[inline]
    pub(crate) fn ends_zone(&self, edge: Edge) -> bool {
        self.has(edge, Fact::EndsZone)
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
        self.has(edge, Fact::Merge)
    }

    /// An edge as the driver sees it, when it begins at `start`.
    #[inline]
    pub(crate) fn stretch(&self, edge: Edge, start: Length) -> Stretch {
        let Link { measure, limit, .. } = self.pieces[edge.piece.index()];
        let rise = measure.gradient.0;
        let gradient = Gradient(if edge.backward { -rise } else { rise });
        Stretch {
            end: start + measure.length.length(),
            limit: limit.speed().min(measure.limit),
            gradient,
        }
    }

    /// The side of the node by which an edge leaves it.
    #[inline]
    pub(crate) fn entry(&self, edge: Edge) -> Port {
        self.pieces[edge.piece.index()].end(edge.backward.into())
    }

    /// The side by which a train goes on from the node that ends an edge.
    #[inline]
    pub(crate) fn exit(&self, edge: Edge) -> Port {
        let (node, side) = self.pieces[edge.piece.index()].end((!edge.backward).into());
        (node, side.opposite())
    }

    /// The edges that leave by a side, in no order that may matter.
    #[inline]
    pub(crate) fn leaving(&self, port: Port) -> &[Edge] {
        match self.side(port) {
            NodeSide { count: 0, .. } => &[],
            NodeSide { count: 1, only, .. } => std::slice::from_ref(only),
            _ => self.branches(port),
        }
    }

    #[inline(never)]
    fn branches(&self, port: Port) -> &[Edge] {
        &self.branches[&port]
    }

    pub(crate) fn branches_both_ways(&self, node: Slot) -> bool {
        self.nodes[node.index()].iter().all(|side| side.count > 1)
    }

    pub(crate) fn has_signal(&self, port: Port) -> bool {
        self.side(port).signal.is_some()
    }

    /// Whether an edge runs into the back of a one-way signal.
    #[inline]
    pub(crate) fn is_barred(&self, edge: Edge) -> bool {
        self.has(edge, Fact::Barred)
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
