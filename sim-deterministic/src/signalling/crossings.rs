//! Pieces that cross on one level without sharing a node. A cache of the design.

use std::num::NonZeroU16;

use hashes::Slot;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::columns::cell;
use crate::design::{Design, Piece};
use crate::geometry::Bounds;

/// Space is indexed in cubes of 2 to this power of metres.
const CELL_BITS: u32 = 13;

/// Bounds in half the room: a corner in steps of 4 m, and how many steps they reach from it.
#[derive(Clone, Copy)]
#[repr(Rust, packed)]
struct Packed {
    /// Earth is less than 2 to the 23rd of these across.
    corner: [[u8; 3]; 3],
    reach: [NonZeroU16; 3],
}

impl Packed {
    /// It may be a little larger than `bounds`.
    fn of(Bounds(low, high): Bounds) -> Self {
        let corner = low.map(|low| std::array::from_fn(|byte| (low >> (2 + 8 * byte)) as u8));
        let steps = |axis: usize| ((high[axis] >> 2) - (low[axis] >> 2)) as u16;
        Self {
            corner,
            reach: std::array::from_fn(|axis| NonZeroU16::MIN.saturating_add(steps(axis))),
        }
    }

    fn bounds(self) -> Bounds {
        let (low, reach) =
            (self.corner.map(|[a, b, c]| i32::from_le_bytes([0, a, b, c]) >> 6), self.reach);
        Bounds(low, std::array::from_fn(|axis| low[axis] + 4 * i32::from(reach[axis].get())))
    }
}

#[derive(Clone, Default)]
pub(super) struct Crossings {
    /// Of the pieces that can cross, by slot.
    bounds: Vec<Option<Packed>>,
    cells: FxHashMap<[i16; 3], SmallVec<[Slot; 4]>>,
    crossed: FxHashMap<Slot, Vec<Slot>>,
}

fn cells(bounds: Bounds) -> impl Iterator<Item = [i16; 3]> {
    let along = move |axis: usize| {
        (bounds.0[axis] >> CELL_BITS) as i16..=(bounds.1[axis] >> CELL_BITS) as i16
    };
    along(0).flat_map(move |x| along(1).flat_map(move |y| along(2).map(move |z| [x, y, z])))
}

impl Crossings {
    /// The pieces that one crosses, in no order that may matter.
    #[inline]
    pub(super) fn of(&self, piece: Slot) -> &[Slot] {
        self.crossed.get(&piece).map_or(&[], Vec::as_slice)
    }

    pub(super) fn remove(&mut self, piece: Slot) {
        for index in
            cell(&mut self.bounds, piece).take().map(Packed::bounds).into_iter().flat_map(cells)
        {
            self.cells.entry(index).or_default().retain(|other| *other != piece);
        }
        for other in self.crossed.remove(&piece).unwrap_or_default() {
            self.crossed.entry(other).or_default().retain(|other| *other != piece);
        }
    }

    pub(super) fn insert(&mut self, piece: Slot, bounds: Bounds, design: &Design) {
        let packed = Packed::of(bounds);
        let (bounds, mut near) = (packed.bounds(), Vec::new());
        for index in cells(bounds) {
            let present = self.cells.entry(index).or_default();
            let overlaps = |other: &&Slot| {
                self.bounds[other.index()].is_some_and(|other| other.bounds().meet(bounds))
            };
            near.extend(present.iter().filter(overlaps));
            present.push(piece);
        }
        *cell(&mut self.bounds, piece) = Some(packed);
        near.sort_unstable();
        near.dedup();
        let curve = |piece: &Piece| piece.curve(|node| &design.nodes[design.slot(node)]);
        for other in near {
            // The pair is taken in key order, so that it does not matter which was laid first.
            let mut pair = [piece, other];
            pair.sort_by_key(|&slot| design.pieces.key(slot));
            let [first, second] = pair.map(|slot| &design.pieces[slot]);
            let are_joined =
                first.ends.iter().any(|end| second.ends.iter().any(|other| other.node == end.node));
            if first.depth == second.depth && !are_joined && curve(first).crosses(&curve(second)) {
                self.crossed.entry(piece).or_default().push(other);
                self.crossed.entry(other).or_default().push(piece);
            }
        }
    }
}
