//! The cheapest first.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// Numbers in order of a cost that is not negative. The lower number wins a tie.
#[derive(Default)]
pub(crate) struct Queue(BinaryHeap<Reverse<u128>>);

impl Queue {
    pub(crate) fn push(&mut self, cost: f64, number: usize) {
        self.0.push(Reverse(u128::from(cost.to_bits()) << 64 | number as u128));
    }

    pub(crate) fn pop(&mut self) -> Option<(f64, usize)> {
        let Reverse(both) = self.0.pop()?;
        Some((f64::from_bits((both >> 64) as u64), both as u64 as usize))
    }
}
