//! The outer format of a datagram, which travels in the clear: the three messages of a handshake, a
//! sealed packet, or any of those in a relayed wrapper.

use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use crate::identity::PeerId;
use crate::versions::WireVersions;

/// A hello is padded to this size, which is above that of any reply.
pub(super) const HELLO_BYTES: usize = 160;

/// A random number by which one side finds a handshake or a link, whatever address it comes from.
pub(super) type ConnectionId = [u8; 4];

/// The first two have the same layout in every version of the protocol.
#[derive(Serialize, Deserialize)]
pub(crate) enum Datagram {
    /// `body` is a [`Hello`] if the versions are ours.
    Hello {
        versions: WireVersions,
        initiator: ConnectionId,
        body: ByteBuf,
    },
    VersionMismatch {
        versions: WireVersions,
        initiator: ConnectionId,
    },
    Reply {
        initiator: ConnectionId,
        responder: ConnectionId,
        noise: ByteBuf,
    },
    Confirmation {
        responder: ConnectionId,
        noise: ByteBuf,
    },
    Sealed {
        to: ConnectionId,
        nonce: u64,
        body: ByteBuf,
    },
    /// One of the others, from a peer that only passed it on.
    Relayed(ByteBuf),
}

#[derive(Serialize, Deserialize)]
pub(super) struct Hello {
    /// Whom a relay is to pass the reply to.
    pub(super) from: PeerId,
    /// Who is wanted, unless the initiator is a joiner that does not know yet.
    pub(super) to: Option<PeerId>,
    pub(super) noise: ByteBuf,
}
