//! The lockstep rule: a frame may run once every player's input for it is here.
//!
//! Each player starts with `delay` empty inputs, so an input takes effect that many frames after
//! it is given. The caller bounds how far ahead a player may be.

use std::collections::VecDeque;

use crate::epoch::DueCounts;

/// By seat, the inputs for the frames that are not decided yet.
pub(super) struct InputBuffer(Vec<VecDeque<u64>>);

impl InputBuffer {
    pub(super) fn new(seats: usize, delay: u8) -> Self {
        Self(vec![vec![0; delay.into()].into(); seats])
    }

    /// Adds a seat's input for the first frame that lacks one.
    pub(super) fn push(&mut self, seat: usize, due: u64) {
        self.0[seat].push_back(due);
    }

    /// Takes everybody's input for the next frame, if all are here.
    pub(super) fn pop_frame(&mut self) -> Option<DueCounts> {
        if self.0.iter().any(VecDeque::is_empty) {
            return None;
        }
        self.0.iter_mut().map(VecDeque::pop_front).collect()
    }
}
