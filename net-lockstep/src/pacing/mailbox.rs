//! The socket that ggrs sees. Only messages built here ever reach ggrs.

use std::mem;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use serde::{Deserialize, Serialize};

use crate::PlayerId;
use crate::wire::{InputRun, codec};

/// ggrs tells sessions apart by this number. Tickets do that here, so any but 0 serves.
const MAGIC: u16 = 1;

/// `ggrs::Message` hides its fields. It serialises as a magic number and then this.
#[derive(Serialize, Deserialize)]
enum Body {
    SyncRequest(u32),
    SyncReply(u32),
    Input {
        /// For each player, whether it is cut off and at which frame.
        players: Vec<(bool, i32)>,
        disconnect: bool,
        start: i32,
        ack: i32,
        bytes: Vec<u8>,
    },
    InputAck(i32),
}

#[derive(Default)]
struct Trays {
    incoming: Vec<(PlayerId, ggrs::Message)>,
    outgoing: Vec<(PlayerId, InputRun)>,
}

/// Shared, because a ggrs session owns its socket and never lends it back.
#[derive(Clone, Default)]
pub(super) struct Mailbox(Arc<Mutex<Trays>>);

impl Mailbox {
    pub(super) fn deliver_ack(&self, from: PlayerId, ack: i32) {
        self.deliver(from, &Body::InputAck(ack));
    }

    /// The message says that nobody is cut off, so no peer can make ggrs drop a player.
    pub(super) fn deliver_run(&self, from: PlayerId, players: usize, run: InputRun) {
        let body = Body::Input {
            players: vec![(false, ggrs::NULL_FRAME); players],
            disconnect: false,
            start: run.start,
            ack: ggrs::NULL_FRAME,
            bytes: run.bytes,
        };
        self.deliver(from, &body);
    }

    pub(super) fn take_runs(&self) -> Vec<(PlayerId, InputRun)> {
        mem::take(&mut self.trays().outgoing)
    }

    fn deliver(&self, from: PlayerId, body: &Body) {
        let message =
            codec::decode(&codec::encode(&(MAGIC, body))).expect("`Body` mirrors the pinned ggrs");
        self.trays().incoming.push((from, message));
    }

    fn trays(&self) -> MutexGuard<'_, Trays> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl ggrs::NonBlockingSocket<PlayerId> for Mailbox {
    fn send_to(&mut self, message: &ggrs::Message, to: &PlayerId) {
        match codec::decode::<(u16, Body)>(&codec::encode(message)) {
            // The lobby has shown that the peer is there. Five more round trips,
            // retried on ggrs's slow timer, would only delay the start.
            Some((_, Body::SyncRequest(number))) => self.deliver(*to, &Body::SyncReply(number)),
            Some((_, Body::Input { start, bytes, .. })) => {
                self.trays().outgoing.push((*to, InputRun { start, bytes }));
            }
            // Lanes send the acknowledgements, and beats stand in for ggrs's reports.
            _ => {}
        }
    }

    fn receive_all_messages(&mut self) -> Vec<(PlayerId, ggrs::Message)> {
        mem::take(&mut self.trays().incoming)
    }
}
