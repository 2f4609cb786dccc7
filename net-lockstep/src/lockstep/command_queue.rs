//! One member's commands that are in no frame yet. They are numbered from its first, so that an
//! input can name them by a count. A peer also keeps the last of its own that frames have had,
//! since a snapshot can take it to a history without those frames.

use std::collections::VecDeque;

use crate::limits::{MAX_BACKLOG_BYTES, MAX_RETAINED_BYTES};
use crate::transfer::weight;

#[derive(Default)]
pub(crate) struct CommandQueue {
    /// How many came before those kept.
    first: u64,
    bodies: VecDeque<Vec<u8>>,
    weight: usize,
    /// Those just before `first` and their weight, if they are this peer's.
    retained: Option<(VecDeque<Vec<u8>>, usize)>,
}

impl CommandQueue {
    /// The queue of this peer's own commands.
    pub(crate) fn own() -> Self {
        Self { retained: Some(Default::default()), ..Self::default() }
    }

    /// How many have been put into frames.
    pub(crate) fn issued(&self) -> u64 {
        self.first
    }

    /// How many have been put into frames or are here.
    pub(crate) fn held(&self) -> u64 {
        self.first + self.bodies.len() as u64
    }

    pub(crate) fn is_full(&self) -> bool {
        self.weight > MAX_BACKLOG_BYTES
    }

    pub(crate) fn has_room_for(&self, body: &[u8]) -> bool {
        self.weight + weight(body) <= MAX_BACKLOG_BYTES
    }

    pub(crate) fn push(&mut self, body: Vec<u8>) {
        self.weight += weight(&body);
        self.bodies.push_back(body);
    }

    pub(crate) fn get(&self, number: u64) -> Option<&[u8]> {
        let place = usize::try_from(number.checked_sub(self.first)?).ok()?;
        self.bodies.get(place).map(Vec::as_slice)
    }

    /// The next command, if it is one of the first `due`.
    pub(crate) fn take(&mut self, due: u64) -> Option<Vec<u8>> {
        let body = self.bodies.pop_front_if(|_| self.first < due)?;
        self.first += 1;
        self.weight -= weight(&body);
        if let Some((retained, total)) = &mut self.retained {
            retained.push_back(body.clone());
            *total += weight(&body);
            while let Some(oldest) = retained.pop_front_if(|_| *total > MAX_RETAINED_BYTES) {
                *total -= weight(&oldest);
            }
        }
        Some(body)
    }

    /// Has those after the first `issued` wait for a frame again, as far as they were retained.
    pub(crate) fn rewind_to(&mut self, issued: u64) {
        let Some((retained, total)) = &mut self.retained else { return };
        while let Some(body) = retained.pop_back_if(|_| self.first > issued) {
            self.first -= 1;
            *total -= weight(&body);
            self.weight += weight(&body);
            self.bodies.push_front(body);
        }
    }

    /// Drops those that an epoch says were run, and numbers the rest on from there.
    pub(crate) fn skip_to(&mut self, issued: u64) {
        while self.take(issued).is_some() {}
        self.first = issued;
    }
}
