//! Carries each player's commands to the others and holds them until their frame.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;
use std::time::Duration;

use crate::limits::{MAX_BACKLOG_BYTES, MAX_COMMAND_BYTES};
use crate::transfer::{Receiver, Sender, weight};
use crate::wire::{Chunk, ChunkAck, Part};
use crate::{Fault, NetError, PlayerId};

struct Exchange {
    sender: Sender,
    receiver: Receiver,
    /// How many of the other player's commands have gone into frames.
    taken: u64,
}

/// It starts with no other players, so that commands can be submitted in the lobby.
#[derive(Default)]
pub(crate) struct Commands {
    backlog: VecDeque<Arc<Vec<u8>>>,
    backlog_weight: usize,
    /// How many of our own commands have gone into frames.
    taken: u64,
    others: BTreeMap<PlayerId, Exchange>,
}

impl Commands {
    pub(super) fn add_player(&mut self, player: PlayerId) {
        let mut sender = Sender::default();
        for command in &self.backlog {
            sender.push(Arc::clone(command));
        }
        let receiver = Receiver::new(MAX_COMMAND_BYTES);
        self.others.insert(player, Exchange { sender, receiver, taken: 0 });
    }

    pub(crate) fn submit(&mut self, command: Vec<u8>) -> Result<(), NetError> {
        if command.len() > MAX_COMMAND_BYTES {
            return Err(NetError::CommandTooLarge(command.len()));
        }
        if self.backlog_weight + weight(&command) > MAX_BACKLOG_BYTES {
            return Err(NetError::Backlog);
        }
        self.backlog_weight += weight(&command);
        let command = Arc::new(command);
        for other in self.others.values_mut() {
            other.sender.push(Arc::clone(&command));
        }
        self.backlog.push_back(command);
        Ok(())
    }

    /// How many of our commands everybody holds. Only those are declared due,
    /// so no frame ever waits for a body, however large.
    pub(super) fn due(&self) -> u64 {
        let submitted = self.taken + self.backlog.len() as u64;
        self.others.values().map(|other| other.sender.delivered()).fold(submitted, u64::min)
    }

    /// Takes those of `player`'s first `due` commands that no frame has had yet.
    pub(super) fn take(&mut self, player: PlayerId, due: u64) -> Result<Vec<Vec<u8>>, Fault> {
        let mut bodies = Vec::new();
        if let Some(other) = self.others.get_mut(&player) {
            while other.taken < due {
                bodies.push(other.receiver.poll_body().ok_or(Fault::Misbehaved)?);
                other.taken += 1;
            }
        } else {
            while self.taken < due {
                let body = self.backlog.pop_front().ok_or(Fault::Misbehaved)?;
                self.backlog_weight -= weight(&body);
                bodies.push(Arc::unwrap_or_clone(body));
                self.taken += 1;
            }
        }
        Ok(bodies)
    }

    pub(super) fn handle_chunk(&mut self, from: PlayerId, chunk: Chunk) -> Result<(), Fault> {
        self.others.get_mut(&from).map_or(Ok(()), |other| other.receiver.handle_chunk(chunk))
    }

    pub(super) fn handle_ack(&mut self, now: Duration, from: PlayerId, ack: ChunkAck) {
        if let Some(other) = self.others.get_mut(&from) {
            other.sender.handle_ack(now, ack);
        }
    }

    pub(super) fn awaits_ack(&self) -> bool {
        self.others.values().any(|other| other.sender.awaits_ack())
    }

    pub(super) fn poll_parts(&mut self, now: Duration, parts: &mut Vec<(PlayerId, Part)>) {
        for (&to, other) in &mut self.others {
            parts.extend(other.receiver.poll_ack().map(|ack| (to, Part::CommandAck(ack))));
            let chunks = other.sender.poll_chunks(now);
            parts.extend(chunks.into_iter().map(|chunk| (to, Part::Command(chunk))));
        }
    }
}
