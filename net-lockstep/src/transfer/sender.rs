//! The sending half of a stream. It cuts bodies into chunks and resends each until it is
//! acknowledged, within a congestion window that follows queueing delay.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use super::{CHUNK_BYTES, WINDOW, weight};
use crate::wire::{Chunk, ChunkAck};

const MIN_IN_FLIGHT: usize = 2 * CHUNK_BYTES;
const INITIAL_IN_FLIGHT: usize = 4 * CHUNK_BYTES;
/// This many full datagrams fit a default Linux receive buffer with room to spare.
const MAX_IN_FLIGHT: usize = 64 * CHUNK_BYTES;
/// The longest queue that chunks may build up, since inputs wait in it too.
const QUEUE_TARGET: Duration = Duration::from_millis(25);
/// The shortest round trip is forgotten after one or two of these, as the route may have changed.
const BASE_SPAN: Duration = Duration::from_secs(20);
const RESEND_MARGIN: Duration = Duration::from_millis(2);
const LONGEST_RESEND: Duration = Duration::from_secs(2);

/// A chunk inside the window.
struct Slot {
    body: Arc<Vec<u8>>,
    range: Range<usize>,
    acknowledged: bool,
    sent_at: Option<Duration>,
}

/// How much may be in flight. It follows delay and not loss, which on a radio link says nothing.
#[derive(Default)]
struct CongestionWindow {
    bytes: Option<usize>,
    /// The shortest round trips of this span and of the last.
    shortest: [Option<Duration>; 2],
    span_began: Duration,
}

impl CongestionWindow {
    fn bytes(&self) -> usize {
        self.bytes.unwrap_or(INITIAL_IN_FLIGHT)
    }

    fn acknowledged(&mut self, now: Duration, bytes: usize, round_trip: Duration) {
        if now - self.span_began > BASE_SPAN {
            (self.shortest, self.span_began) = ([None, self.shortest[0]], now);
        }
        let lately = self.shortest[0].map_or(round_trip, |known| known.min(round_trip));
        self.shortest[0] = Some(lately);
        let base = self.shortest[1].map_or(lately, |earlier| earlier.min(lately));
        let allowed = match round_trip < base + QUEUE_TARGET {
            true => self.bytes() + bytes / 2,
            false => self.bytes().saturating_sub(bytes / 2),
        };
        self.bytes = Some(allowed.clamp(MIN_IN_FLIGHT, MAX_IN_FLIGHT));
    }
}

#[derive(Default)]
pub(crate) struct Sender {
    queue: VecDeque<Arc<Vec<u8>>>,
    queue_weight: usize,
    /// How much of the queue's first body has entered the window.
    offset: usize,
    window: VecDeque<Slot>,
    /// The number of the window's first chunk.
    base: u64,
    congestion: CongestionWindow,
    round_trip: Option<Duration>,
    /// When the newest chunk known to have arrived was sent.
    echoed: Duration,
    /// When the first chunk since the last acknowledgement was sent.
    unanswered_since: Option<Duration>,
}

impl Sender {
    pub(crate) fn push(&mut self, body: impl Into<Arc<Vec<u8>>>) {
        let body = body.into();
        self.queue_weight += weight(&body);
        self.queue.push_back(body);
    }

    /// The weight of the bodies that have not wholly entered the window.
    pub(crate) fn backlog(&self) -> usize {
        self.queue_weight
    }

    /// Whether the window could soon run dry.
    pub(crate) fn has_room(&self) -> bool {
        self.queue_weight < MAX_IN_FLIGHT
    }

    /// Whether the receiver has everything.
    pub(crate) fn is_idle(&self) -> bool {
        self.window.is_empty() && self.queue.is_empty()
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
        let mut bytes = 0;
        for (number, slot) in (self.base..).zip(&mut self.window) {
            let has_come = match number.checked_sub(ack.next) {
                None => true,
                Some(bit) => bit < WINDOW as u64 && (ack.beyond >> bit) & 1 == 1,
            };
            if has_come && !slot.acknowledged {
                slot.acknowledged = true;
                bytes += slot.range.len();
            }
        }
        self.congestion.acknowledged(now, bytes, sample);
        while self.window.pop_front_if(|slot| slot.acknowledged).is_some() {
            self.base += 1;
        }
    }

    /// The chunks to send now, for the first time or again. The link's round trip stands in for
    /// the stream's own until it has one.
    pub(crate) fn poll_chunks(&mut self, now: Duration, link: Duration) -> Vec<Chunk> {
        self.fill_window();
        let round_trip = self.round_trip.unwrap_or(link);
        // The wait grows in a long silence, so a receiver that is full is not flooded.
        let silence = now - self.unanswered_since.unwrap_or(now);
        let timeout = (round_trip * 3 / 2 + RESEND_MARGIN).max(silence / 8).min(LONGEST_RESEND);
        // A chunk that a later one overtook by more than reordering explains is lost too.
        let is_lost =
            |sent_at: Duration| now >= sent_at + timeout || sent_at + round_trip / 4 < self.echoed;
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
                last: slot.range.end == slot.body.len(),
                bytes: slot.body[slot.range.clone()].to_vec(),
            });
        }
        chunks
    }

    fn fill_window(&mut self) {
        let unacknowledged = self.window.iter().filter(|slot| !slot.acknowledged);
        let mut in_flight: usize = unacknowledged.map(|slot| slot.range.len()).sum();
        while in_flight < self.congestion.bytes()
            && self.window.len() < WINDOW
            && let Some(body) = self.queue.front().cloned()
        {
            let range = self.offset..body.len().min(self.offset + CHUNK_BYTES);
            in_flight += range.len();
            self.offset = range.end;
            if range.end == body.len() {
                self.queue.pop_front();
                self.queue_weight -= weight(&body);
                self.offset = 0;
            }
            self.window.push_back(Slot { body, range, acknowledged: false, sent_at: None });
        }
    }
}
