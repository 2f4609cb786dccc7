//! This peer's hash chain, over the frames that not everybody has agreed to yet. Each checksum
//! covers all earlier frames, so one comparison checks them all.

use std::collections::VecDeque;

use crate::codec::digest;
use crate::wire::Checksum;

pub(crate) struct HashChain {
    /// How many frames are known to have given every player this chain.
    agreed: u64,
    /// The chain after `agreed` frames, and after each one run since.
    chain: VecDeque<Checksum>,
    /// Where the frames that have not been counted as compared begin.
    uncounted: u64,
    pub(crate) compared: u64,
}

impl HashChain {
    pub(crate) fn starting_at(frames: u64, check: Checksum, compared: u64) -> Self {
        Self { agreed: frames, chain: [check].into(), uncounted: frames, compared }
    }

    pub(crate) fn agreed(&self) -> u64 {
        self.agreed
    }

    /// How many frames have been run.
    pub(crate) fn confirmed(&self) -> u64 {
        self.agreed + self.chain.len() as u64 - 1
    }

    pub(crate) fn last(&self) -> Checksum {
        self.chain[self.chain.len() - 1]
    }

    pub(crate) fn after(&self, frames: u64) -> Option<Checksum> {
        self.chain.get(usize::try_from(frames.checked_sub(self.agreed)?).ok()?).copied()
    }

    pub(crate) fn since_agreed(&self) -> impl Iterator<Item = Checksum> {
        self.chain.iter().copied()
    }

    /// Adds a frame. The chain takes in the history too, so a player who sends different commands
    /// to different peers causes a desync even if those commands are refused.
    pub(crate) fn add(&mut self, history: Checksum, state: Checksum) -> Checksum {
        self.chain.push_back(digest(&[&self.last(), &history, &state]));
        self.last()
    }

    /// Another peer, which ran the frames from `from` on, had this chain after `to` frames.
    pub(crate) fn count_compared(&mut self, from: u64, to: u64) {
        self.compared += to.saturating_sub(from.max(self.uncounted));
        self.uncounted = self.uncounted.max(to);
    }

    pub(crate) fn agree(&mut self, frames: u64) {
        while self.agreed < frames && self.chain.len() > 1 {
            self.chain.pop_front();
            self.agreed += 1;
        }
    }
}
