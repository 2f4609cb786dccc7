//! The lockstep rule: a frame may run once every player's input for it is here.
//!
//! A player's first input comes after `delay` empty ones, so each takes effect that many frames
//! after it is given, and an epoch's first frame waits until every player has begun. The caller
//! bounds how far ahead a player may be.

use std::collections::VecDeque;

use crate::epoch::DueCounts;

pub(super) struct InputBuffer {
    delay: usize,
    /// By seat, once it has given an input: those for the frames that are not decided yet.
    queues: Vec<Option<VecDeque<u64>>>,
}

impl InputBuffer {
    pub(super) fn new(seats: usize, delay: u8) -> Self {
        Self { delay: delay.into(), queues: vec![None; seats] }
    }

    /// Adds a seat's next input.
    pub(super) fn push(&mut self, seat: usize, due: u64) {
        self.queues[seat].get_or_insert_with(|| vec![0; self.delay].into()).push_back(due);
    }

    /// Takes everybody's input for the next frame, if all are here.
    pub(super) fn pop_frame(&mut self) -> Option<DueCounts> {
        let inputs = self.queues.iter().map(|queue| queue.as_ref()?.front().copied());
        let frame = inputs.collect::<Option<_>>()?;
        self.queues.iter_mut().flatten().for_each(|queue| _ = queue.pop_front());
        Some(frame)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn inputs_are_delayed_and_even_the_first_frame_waits_for_every_player() {
        let mut buffer = InputBuffer::new(2, 2);
        buffer.push(0, 5);
        buffer.push(0, 6);
        assert_eq!(buffer.pop_frame(), None);
        buffer.push(1, 7);
        let frames: Vec<_> = std::iter::from_fn(|| buffer.pop_frame()).collect();
        assert_eq!(frames, [[0, 0], [0, 0], [5, 7]]);
        buffer.push(1, 8);
        assert_eq!(buffer.pop_frame(), Some(vec![6, 8]));
    }
}
