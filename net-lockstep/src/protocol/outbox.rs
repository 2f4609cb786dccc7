//! The datagrams and events that wait to be polled.

use std::collections::VecDeque;
use std::net::SocketAddr;

use crate::Event;

const MAX_DATAGRAMS: usize = 4096;
const MAX_NOTICES: usize = 256;

#[derive(Default)]
pub(super) struct Outbox {
    pub(super) datagrams: VecDeque<(SocketAddr, Vec<u8>)>,
    pub(super) events: VecDeque<Event>,
}

impl Outbox {
    /// A datagram that finds no room is lost like any other.
    pub(super) fn send(&mut self, to: SocketAddr, datagram: Vec<u8>) {
        if self.datagrams.len() < MAX_DATAGRAMS {
            self.datagrams.push_back((to, datagram));
        }
    }

    /// Queues an event that only informs. Strangers can cause these, so they
    /// are dropped when the caller is not taking them.
    pub(super) fn notify(&mut self, event: Event) {
        self.events.pop_back_if(|last| matches!(last, Event::Downloading { .. }));
        if self.events.len() < MAX_NOTICES {
            self.events.push_back(event);
        }
    }
}
