//! The receiving half of a stream. It puts chunks back in order and joins them into bodies, and
//! stops acknowledging while too many of those wait to be taken.

use std::collections::{BTreeMap, VecDeque};
use std::mem;

use super::{ProtocolViolation, WINDOW, weight};
use crate::wire::{Chunk, ChunkAck};

/// No more is accepted while whole bodies of this weight are waiting to be taken.
const UNTAKEN_BYTES: usize = 1 << 20;

pub(crate) struct Receiver {
    max_body_bytes: usize,
    next: u64,
    /// Chunks that came before their turn, at most a window of them.
    early: BTreeMap<u64, Chunk>,
    partial: Vec<u8>,
    whole: VecDeque<Vec<u8>>,
    whole_weight: usize,
    /// The newest stamp among the chunks that are owed an acknowledgement.
    stamp: Option<u64>,
}

impl Receiver {
    pub(crate) fn new(max_body_bytes: usize) -> Self {
        Self {
            max_body_bytes,
            next: 0,
            early: BTreeMap::new(),
            partial: Vec::new(),
            whole: VecDeque::new(),
            whole_weight: 0,
            stamp: None,
        }
    }

    pub(crate) fn handle_chunk(&mut self, chunk: Chunk) -> Result<(), ProtocolViolation> {
        // A full receiver is silent, so that the sender offers the chunk again ever more slowly.
        if self.whole_weight >= UNTAKEN_BYTES {
            return Ok(());
        }
        self.stamp = self.stamp.max(Some(chunk.stamp));
        if (self.next..self.next + WINDOW as u64).contains(&chunk.number) {
            self.early.insert(chunk.number, chunk);
        }
        while let Some(chunk) = self.early.remove(&self.next) {
            if self.partial.len() + chunk.bytes.len() > self.max_body_bytes {
                return Err(ProtocolViolation);
            }
            self.next += 1;
            self.partial.extend_from_slice(&chunk.bytes);
            if chunk.last {
                self.whole_weight += weight(&self.partial);
                self.whole.push_back(mem::take(&mut self.partial));
            }
        }
        Ok(())
    }

    pub(crate) fn poll_ack(&mut self) -> Option<ChunkAck> {
        let stamp = self.stamp.take()?;
        let beyond = self.early.keys().fold(0, |bits, number| bits | 1 << (number - self.next));
        Some(ChunkAck { next: self.next, beyond, stamp })
    }

    pub(crate) fn poll_body(&mut self) -> Option<Vec<u8>> {
        let body = self.whole.pop_front()?;
        self.whole_weight -= weight(&body);
        Some(body)
    }

    /// How much has come of the body that is not yet whole.
    pub(crate) fn partial_bytes(&self) -> usize {
        self.partial.len()
    }
}
