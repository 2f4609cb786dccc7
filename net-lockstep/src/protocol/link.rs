//! The path between the host and one joiner, and the beat that keeps it alive.

use std::net::SocketAddr;
use std::time::Duration;

use super::outbox::Outbox;
use crate::wire::{Message, Ticket};

pub(super) const BEAT_INTERVAL: Duration = Duration::from_millis(50);

/// Nobody stays to resend a last word. At 20% loss, one in ten million loses
/// every copy, and then the other side waits out the silence instead.
const LAST_WORD_COPIES: usize = 10;

pub(super) struct Link {
    pub(super) address: SocketAddr,
    pub(super) ticket: Ticket,
    pub(super) heard_at: Duration,
    last_beat: Option<(Duration, Message)>,
}

impl Link {
    pub(super) fn new(now: Duration, address: SocketAddr, ticket: Ticket) -> Self {
        Self { address, ticket, heard_at: now, last_beat: None }
    }

    pub(super) fn send(&self, outbox: &mut Outbox, message: &Message) {
        outbox.send(self.address, message.encode(self.ticket));
    }

    /// Sends this side's state when it changes and at every interval. Because a
    /// beat is a state and not a step, it needs no acknowledgement.
    pub(super) fn beat(&mut self, now: Duration, outbox: &mut Outbox, state: Message) {
        let is_due =
            |(at, last): &(Duration, Message)| *last != state || now >= *at + BEAT_INTERVAL;
        if self.last_beat.as_ref().is_none_or(is_due) {
            self.send(outbox, &state);
            self.last_beat = Some((now, state));
        }
    }

    pub(super) fn send_last_word(&self, outbox: &mut Outbox, message: &Message) {
        for _ in 0..LAST_WORD_COPIES {
            self.send(outbox, message);
        }
    }
}
