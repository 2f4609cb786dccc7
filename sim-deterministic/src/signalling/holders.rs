//! Who holds each piece, or last cleared it. A cache of the routes.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use hashes::Slot;

use crate::columns::cell;
use crate::units::Seconds;

/// For each piece a train, and the second until which it blocks the piece. Of several trains on
/// one piece it has the rearmost. Threads only ever give up their own trains' pieces, so their order
/// cannot show.
#[derive(Default)]
pub(crate) struct Holders(Vec<AtomicU64>);

impl Clone for Holders {
    fn clone(&self) -> Self {
        Self(self.0.iter().map(|holder| holder.load(Relaxed).into()).collect())
    }
}

fn word(train: Slot, until: Seconds) -> u64 {
    u64::from(until.0) << 32 | train.index() as u64
}

impl Holders {
    /// A piece that a train still holds is blocked until then.
    pub(super) const HELD: Seconds = Seconds(u32::MAX);
    /// By then only what is held is blocked.
    pub(crate) const EVENTUALLY: Seconds = Seconds(u32::MAX - 1);

    /// Grows at once to hold so many pieces. Growing by steps would leave much memory unused.
    #[inline]
    pub(crate) fn make_room(&mut self, pieces: usize) {
        if self.0.is_empty() {
            self.0.reserve_exact(pieces);
        }
    }

    #[inline]
    fn entry(&self, piece: Slot) -> (Slot, Seconds) {
        let word = self.0.get(piece.index()).map_or(0, |word| word.load(Relaxed));
        (Slot::at(word as u32 as usize), Seconds((word >> 32) as u32))
    }

    #[inline]
    pub(crate) fn of(&self, piece: Slot) -> Option<Slot> {
        let (train, until) = self.entry(piece);
        (until == Self::HELD).then_some(train)
    }

    /// The train that holds a piece, or cleared it too lately for another to have it now.
    #[inline]
    pub(crate) fn blocker(&self, piece: Slot, now: Seconds) -> Option<Slot> {
        let (train, until) = self.entry(piece);
        (now < until).then_some(train)
    }

    #[inline]
    fn set(&mut self, piece: Slot, word: u64) {
        *cell(&mut self.0, piece).get_mut() = word;
    }

    #[inline]
    pub(super) fn give(&mut self, piece: Slot, train: Slot) {
        self.set(piece, word(train, Self::HELD));
    }

    /// Has a train block a piece until a time, unless something blocks it for longer.
    pub(super) fn block(&mut self, piece: Slot, train: Slot, until: Seconds) {
        if self.entry(piece).1 < until {
            self.set(piece, word(train, until));
        }
    }

    /// Frees a piece at a time, if the train is the last on it. Says whether it was.
    #[inline]
    pub(super) fn free(&self, piece: Slot, train: Slot, at: Seconds) -> bool {
        let is_last = self.entry(piece).0 == train;
        if let Some(entry) = self.0.get(piece.index()).filter(|_| is_last) {
            entry.store(word(train, at), Relaxed);
        }
        is_last
    }
}
