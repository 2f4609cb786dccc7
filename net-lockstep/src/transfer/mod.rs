//! Delivering bodies of any size, once each and in order, over lossy datagrams.

mod receiver;
mod sender;

pub(crate) use receiver::Receiver;
pub(crate) use sender::Sender;

/// Leaves room in a datagram for every header.
const CHUNK_BYTES: usize = 1100;

/// How far past the oldest missing chunk a sender may go: one acknowledgement's bits.
const WINDOW: usize = u128::BITS as usize;

/// What a body counts for against a memory bound, so that empty ones count too.
pub(crate) fn weight(body: &[u8]) -> usize {
    body.len() + 64
}
