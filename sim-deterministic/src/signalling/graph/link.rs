//! One piece as the graph keeps it, with what follows from its neighbours worked out.

use hashes::Slot;

use super::{Edge, Measure, Port};
use crate::design::Side;
use crate::units::KmPerHour;

/// What holds for a piece in one direction, a bit for each.
#[derive(Clone, Copy, Default)]
pub(super) struct Facts(u8);

#[derive(Clone, Copy)]
pub(super) enum Fact {
    /// A train may be let onto it.
    Open,
    /// It runs into the back of a one-way signal.
    Barred,
    EndsAtSignal,
    EndsZone,
    EndsPlatform,
    /// Other track joins where it begins.
    Merge,
    /// A train can be in its way without holding it.
    Contested,
    /// It has stopping marks.
    Marked,
}

impl Facts {
    #[inline]
    pub(super) fn has(self, fact: Fact) -> bool {
        self.0 >> fact as u8 & 1 == 1
    }

    pub(super) fn set(&mut self, fact: Fact, holds: bool) {
        self.0 = self.0 & !(1 << fact as u8) | u8::from(holds) << fact as u8;
    }
}

#[derive(Clone, Copy, Default)]
#[repr(Rust, packed)]
pub(super) struct Link {
    nodes: [Slot; 2],
    pub(super) measure: Measure,
    pub(super) limit: KmPerHour,
    /// Forward and backward.
    pub(super) facts: [Facts; 2],
    /// A bit for each end that is at the back of its node.
    backs: u8,
    pub(super) is_platform: bool,
    pub(super) is_closed: bool,
}

impl Link {
    #[inline]
    pub(super) fn end(&self, end: usize) -> Port {
        (self.nodes[end], if self.backs >> end & 1 == 1 { Side::Back } else { Side::Front })
    }

    pub(super) fn join(&mut self, ends: [Port; 2]) {
        let [start, end] = ends.map(|end| u8::from(end.1 == Side::Back));
        (self.nodes, self.backs) = (ends.map(|end| end.0), start | end << 1);
    }
}

#[derive(Clone, Default)]
pub(super) struct NodeSide {
    /// How many edges leave by it, and the edge if that is one.
    pub(super) count: u8,
    pub(super) only: Edge,
    /// Whether a signal guards this side, and if so whether it is one-way.
    pub(super) signal: Option<bool>,
}
