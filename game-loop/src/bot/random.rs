//! Random choices from a world.

use sim_deterministic::design::{DirectedTrack, Joint, Node, Piece, Record, Side};
use sim_deterministic::{Author, Key, World};

pub(super) struct Random<'a> {
    pub(super) random: fastrand::Rng,
    pub(super) world: &'a World,
    pub(super) author: Author,
    pub(super) counter: &'a mut u64,
}

impl<'a> Random<'a> {
    /// A number below `bound`, which is not 0. It is the same on every word size.
    pub(super) fn below(&mut self, bound: usize) -> usize {
        self.random.u64(0..bound as u64) as usize
    }

    pub(super) fn pick<T: Record>(&mut self) -> Option<(Key<T>, &'a T)> {
        let design = self.world.design();
        design.nth(self.below(design.count(T::KIND).max(1)))
    }

    pub(super) fn key<T: Record>(&mut self) -> Option<Key<T>> {
        Some(self.pick()?.0)
    }

    pub(super) fn new_key<T>(&mut self) -> Key<T> {
        *self.counter = self.counter.wrapping_add(1);
        Key::counted(self.author, *self.counter)
    }

    pub(super) fn name(&mut self, kind: &str) -> String {
        format!("{kind} {}", self.below(1000))
    }

    /// True one time in four.
    pub(super) fn seldom(&mut self) -> bool {
        self.random.u8(0..4) == 0
    }

    /// One of the values that have words.
    pub(super) fn variant<T: Copy>(&mut self, words: &[(&str, T)]) -> T {
        words[self.below(words.len())].1
    }

    pub(super) fn joint(&mut self) -> Option<Joint> {
        let side = if self.random.bool() { Side::Front } else { Side::Back };
        Some(Joint { node: self.key::<Node>()?, side })
    }

    pub(super) fn way(&mut self) -> Option<DirectedTrack> {
        Some(DirectedTrack { piece: self.key::<Piece>()?, backward: self.random.u8(0..4) == 0 })
    }
}
