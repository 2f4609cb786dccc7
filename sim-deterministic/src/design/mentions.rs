//! How often each object of one kind is referred to. A cache.

use hashes::Slot;
use rustc_hash::FxHashMap;

use crate::columns::cell;

/// Nearly every count fits in a byte, and the rest of one that does not is kept apart.
#[derive(Clone, Default)]
pub(super) struct Mentions {
    first: Vec<u8>,
    more: FxHashMap<Slot, u32>,
}

impl Mentions {
    pub(super) fn of(&self, slot: Slot) -> u32 {
        match self.first.get(slot.index()).copied().unwrap_or(0) {
            u8::MAX => u32::from(u8::MAX) + self.more.get(&slot).copied().unwrap_or(0),
            count => count.into(),
        }
    }

    pub(super) fn add(&mut self, slot: Slot, change: i32) {
        let count = self.of(slot).wrapping_add_signed(change);
        *cell(&mut self.first, slot) = count.try_into().unwrap_or(u8::MAX);
        if let Some(more) = count.checked_sub(u8::MAX.into()) {
            self.more.insert(slot, more);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_count_goes_past_a_byte_and_back() {
        let (mut mentions, slot) = (Mentions::default(), Slot::at(3));
        for count in (1..=600).chain((0..600).rev()).chain(1..=300) {
            mentions.add(slot, count - mentions.of(slot) as i32);
            assert_eq!([mentions.of(slot), mentions.of(Slot::at(2))], [count as u32, 0]);
        }
    }
}
