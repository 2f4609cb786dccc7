//! Cuts bodies into chunks and resends each until it is acknowledged.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use super::{CHUNK_BYTES, WINDOW};
use crate::wire::{Chunk, ChunkAck};

/// This many full datagrams fit a default Linux receive buffer with room to spare.
const MAX_IN_FLIGHT: usize = 64;
const ASSUMED_ROUND_TRIP: Duration = Duration::from_millis(25);
const RESEND_MARGIN: Duration = Duration::from_millis(2);
const LONGEST_RESEND: Duration = Duration::from_secs(1);

/// A chunk inside the window.
struct Slot {
    body: Arc<Vec<u8>>,
    range: Range<usize>,
    acknowledged: bool,
    sent_at: Option<Duration>,
}

impl Slot {
    fn is_last(&self) -> bool {
        self.range.end == self.body.len()
    }
}

#[derive(Default)]
pub(crate) struct Sender {
    queue: VecDeque<Arc<Vec<u8>>>,
    /// How much of the queue's first body has entered the window.
    offset: usize,
    window: VecDeque<Slot>,
    /// The number of the window's first chunk.
    base: u64,
    delivered: u64,
    round_trip: Option<Duration>,
    /// When the newest chunk known to have arrived was sent.
    echoed: Duration,
    /// When the first chunk since the last acknowledgement was sent.
    unanswered_since: Option<Duration>,
}

impl Sender {
    pub(crate) fn push(&mut self, body: Arc<Vec<u8>>) {
        self.queue.push_back(body);
    }

    /// How many bodies the receiver is known to hold whole.
    pub(crate) fn delivered(&self) -> u64 {
        self.delivered
    }

    pub(crate) fn awaits_ack(&self) -> bool {
        !self.window.is_empty()
    }

    pub(crate) fn handle_ack(&mut self, now: Duration, ack: ChunkAck) {
        let stamp = Duration::from_micros(ack.stamp).min(now);
        self.echoed = self.echoed.max(stamp);
        self.unanswered_since = None;
        let sample = (now - stamp).min(LONGEST_RESEND);
        // A long sample often means only that the other side was busy, so it counts for less.
        self.round_trip = Some(match self.round_trip {
            None => sample,
            Some(known) if sample < known => (known + sample) / 2,
            Some(known) => (known * 7 + sample) / 8,
        });
        for (number, slot) in (self.base..).zip(&mut self.window) {
            slot.acknowledged |= match number.checked_sub(ack.next) {
                None => true,
                Some(bit) => bit < WINDOW as u64 && (ack.beyond >> bit) & 1 == 1,
            };
        }
        while let Some(slot) = self.window.pop_front_if(|slot| slot.acknowledged) {
            self.base += 1;
            self.delivered += u64::from(slot.is_last());
        }
    }

    /// The chunks to send now, for the first time or again.
    pub(crate) fn poll_chunks(&mut self, now: Duration) -> Vec<Chunk> {
        self.fill_window();
        let round_trip = self.round_trip.unwrap_or(ASSUMED_ROUND_TRIP);
        // The wait grows in a long silence, so a receiver that is not polling is not flooded.
        let silence = now - self.unanswered_since.unwrap_or(now);
        let patience = (round_trip * 3 / 2 + RESEND_MARGIN).max(silence / 8).min(LONGEST_RESEND);
        // A chunk that a later one overtook by more than reordering explains is lost too.
        let is_lost =
            |sent_at: Duration| now >= sent_at + patience || sent_at + round_trip / 4 < self.echoed;
        let mut chunks = Vec::new();
        for (number, slot) in (self.base..).zip(&mut self.window) {
            if slot.acknowledged || !slot.sent_at.is_none_or(is_lost) {
                continue;
            }
            slot.sent_at = Some(now);
            self.unanswered_since.get_or_insert(now);
            chunks.push(Chunk {
                number,
                stamp: now.as_micros() as u64,
                last: slot.is_last(),
                bytes: slot.body[slot.range.clone()].to_vec(),
            });
        }
        chunks
    }

    fn fill_window(&mut self) {
        let in_flight = self.window.iter().filter(|slot| !slot.acknowledged).count();
        for _ in 0..(MAX_IN_FLIGHT - in_flight).min(WINDOW - self.window.len()) {
            let Some(body) = self.queue.front() else {
                return;
            };
            let slot = Slot {
                body: Arc::clone(body),
                range: self.offset..body.len().min(self.offset + CHUNK_BYTES),
                acknowledged: false,
                sent_at: None,
            };
            self.offset = slot.range.end;
            if slot.is_last() {
                self.queue.pop_front();
                self.offset = 0;
            }
            self.window.push_back(slot);
        }
    }
}
