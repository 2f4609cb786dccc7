//! Questions about track: its lengths and limits, and the paths across it.

use super::{Query, Standstill};
use crate::design::{DirectedTrack, Node, Piece, Platform};
use crate::key::Key;
use crate::signalling::{Edge, Goal, Origin, Paths};
use crate::units::{KmPerHour, Length, Millimetres};
use crate::world::World;

/// Finds paths as trains do, and remembers them.
pub struct Pathfinder<'a> {
    world: &'a World,
    paths: Paths,
}

impl Pathfinder<'_> {
    /// The shortest open path from either end of `from`, over each of `via`, to the end of `to`.
    pub fn leg(
        &mut self,
        from: Key<Piece>,
        via: &[Key<Piece>],
        to: Key<Piece>,
    ) -> Option<Vec<DirectedTrack>> {
        let track = (&self.world.design, &self.world.graph);
        let goals = || via.iter().copied().chain([to]).map(Goal::Piece);
        let origins = [DirectedTrack::forward(from), DirectedTrack::forward(from).reversed()]
            .map(Origin::After);
        Some(
            self.paths
                .find(track, origins.map(Some), goals())
                .ok()?
                .0
                .iter()
                .map(|it| it.way(track.0))
                .collect(),
        )
    }

    /// Whether trains can run over a piece in both directions.
    pub fn is_two_way(&mut self, piece: Key<Piece>) -> bool {
        let edge = Edge::of(DirectedTrack::forward(piece), &self.world.design);
        edge.is_some_and(|edge| self.paths.is_two_way(edge, &self.world.graph))
    }

    /// Why there is no such path, if there is none even by reversing on the way.
    pub fn fault(
        &mut self,
        from: Key<Piece>,
        via: &[Key<Piece>],
        to: Key<Piece>,
    ) -> Option<Standstill> {
        let track = (&self.world.design, &self.world.graph);
        let origins = [DirectedTrack::forward(from), DirectedTrack::forward(from).reversed()]
            .map(Origin::After);
        let fault = self.paths.fault(track, origins.map(Some), via, [Goal::Piece(to)])?;
        let first = Goal::Piece(via.first().copied().unwrap_or(to));
        let shunt = self.paths.shunt(track, (origins.map(Some), Length::ZERO), &[first]);
        shunt.is_none_or(|shunt| shunt.turn.is_none()).then(|| Standstill::of(fault))
    }
}

impl<'a> Query<'a> {
    /// Something to ask about paths.
    pub fn pathfinder(self) -> Pathfinder<'a> {
        Pathfinder { world: self.world, paths: Paths::default() }
    }

    /// The true length of a piece.
    pub fn piece_length(self, piece: Key<Piece>) -> Option<Millimetres> {
        self.graph.length_of(piece, &self.design)
    }

    /// The control points of a piece's Bézier curve, in micrometres in Earth-centred space.
    pub fn piece_controls(self, piece: Key<Piece>) -> Option<[[i64; 3]; 4]> {
        let node = |key| &self.design.nodes[self.design.slot(key)];
        Some(self.design.get(piece)?.curve(node).controls())
    }

    /// The length of all a platform's pieces.
    pub fn platform_length(self, platform: &Platform) -> Millimetres {
        let lengths = platform.pieces().filter_map(|piece| self.piece_length(piece));
        Millimetres(lengths.fold(0, |sum: i32, length| sum.saturating_add(length.0)))
    }

    /// The pieces that end at a node, in no order that may matter.
    pub fn pieces_at(self, node: Key<Node>) -> Vec<Key<Piece>> {
        self.graph.pieces_at(node, &self.design)
    }

    /// Whether a way is open, and does not lead into the back of a one-way signal.
    pub fn may_run(self, way: DirectedTrack) -> bool {
        Edge::of(way, &self.design)
            .is_some_and(|it| self.graph.is_open(it) && !self.graph.is_barred(it))
    }

    /// The ways that a train [may run](Self::may_run) on to from one, in no order that may matter.
    pub fn ways_after(self, way: DirectedTrack) -> Vec<DirectedTrack> {
        let edges =
            Edge::of(way, &self.design).into_iter().flat_map(|it| self.world.graph.after(it));
        edges.map(|edge| edge.way(&self.design)).filter(|&way| self.may_run(way)).collect()
    }

    /// The pieces that cross one on its level, in no order that may matter.
    pub fn crossed_by(self, piece: Key<Piece>) -> Vec<Key<Piece>> {
        let pieces = &self.world.design.pieces;
        let crossed =
            pieces.slot(piece.raw()).into_iter().flat_map(|it| self.world.graph.crossed_by(it));
        crossed.map(|&it| Key::from_raw(pieces.key(it))).collect()
    }

    /// The node where a way begins, if several pieces meet on both its sides. One train at a time may pass it.
    pub fn junction_before(self, way: DirectedTrack) -> Option<Key<Node>> {
        let (node, _) = self.graph.entry(Edge::of(way, &self.design)?);
        self.graph.branches_both_ways(node).then(|| Key::from_raw(self.design.nodes.key(node)))
    }

    /// The lower of a piece's own limit and its curve's.
    pub fn piece_speed(self, piece: Key<Piece>) -> Option<KmPerHour> {
        let edge = Edge { piece: self.design.pieces.slot(piece.raw())?, backward: false };
        let bits = i64::from(self.graph.stretch(edge, Length::ZERO).limit.bits());
        Some(KmPerHour(((bits * 360 + (1 << 29)) >> 30) as u16))
    }
}
