//! What an editor needs to try commands out away from the real world.

use super::World;
use crate::design::{Node, Piece, Prices};
use crate::key::Key;
use crate::signalling::Edge;
use crate::units::{KmPerHour, Length};

impl World {
    /// An empty world for trying commands in, and not for running trains: it does not work out
    /// which pieces cross, which is slow and decides no refusal.
    pub fn scratch(prices: Prices) -> Self {
        let mut world = Self::default();
        world.design.prices = prices;
        world.graph.ignores_crossings = true;
        world
    }

    /// The pieces that end at a node, in no order that may matter.
    pub fn pieces_at(&self, node: Key<Node>) -> Vec<Key<Piece>> {
        self.graph.pieces_at(node, &self.design)
    }

    /// The lower of a piece's own limit and its curve's.
    pub fn piece_speed(&self, piece: Key<Piece>) -> Option<KmPerHour> {
        let edge = Edge { piece: self.design.pieces.slot(piece.raw())?, backward: false };
        let bits = i64::from(self.graph.stretch(edge, Length::ZERO).limit.bits());
        Some(KmPerHour(((bits * 360 + (1 << 29)) >> 30) as u16))
    }
}
