//! Reliable streams: bodies of any size, delivered once each and in order over lossy datagrams.
//!
//! A [`Sender`] cuts bodies into chunks and resends them. A [`Receiver`] reorders them and sends
//! selective acknowledgements. Neither knows what a body means.

mod receiver;
mod sender;

pub(crate) use receiver::Receiver;
pub(crate) use sender::Sender;

/// Leaves room in a datagram for every header, a relay's included.
const CHUNK_BYTES: usize = 1024;

/// How far past the oldest missing chunk a sender may go: one acknowledgement's bits.
const WINDOW: usize = u128::BITS as usize;

/// The other side sent what no correct peer sends.
#[derive(Debug)]
pub(crate) struct ProtocolViolation;

/// What a body counts for against a memory bound, so that empty ones count too.
pub(crate) fn weight(body: &[u8]) -> usize {
    body.len() + 64
}

/// Both directions of one channel.
pub(crate) struct Stream {
    pub(crate) sender: Sender,
    pub(crate) receiver: Receiver,
}

impl Stream {
    pub(crate) fn new(max_body_bytes: usize) -> Self {
        Self { sender: Sender::default(), receiver: Receiver::new(max_body_bytes) }
    }
}
