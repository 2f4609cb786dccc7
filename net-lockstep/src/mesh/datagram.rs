//! What travels in the clear.

use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use crate::identity::Tag;
use crate::versions::Edition;

/// A greeting is padded to this size, which is above that of any reply.
pub(super) const GREETING_BYTES: usize = 160;

/// A random number by which one side finds a handshake or a link, whatever address it comes from.
pub(super) type Index = [u8; 4];

/// The first two have the same layout in every version of the protocol.
#[derive(Serialize, Deserialize)]
pub(crate) enum Datagram {
    /// `body` is a [`Greeting`] if the edition is this one.
    Greeting {
        edition: Edition,
        caller: Index,
        body: ByteBuf,
    },
    OtherEdition {
        edition: Edition,
        caller: Index,
    },
    Reply {
        caller: Index,
        callee: Index,
        noise: ByteBuf,
    },
    Confirmation {
        callee: Index,
        noise: ByteBuf,
    },
    Sealed {
        to: Index,
        nonce: u64,
        body: ByteBuf,
    },
    /// One of the others, from a peer that only passed it on.
    Relayed(ByteBuf),
}

#[derive(Serialize, Deserialize)]
pub(super) struct Greeting {
    /// Whom a relay is to pass the reply to.
    pub(super) from: Tag,
    /// Who is wanted, unless the caller is a joiner that does not know yet.
    pub(super) to: Option<Tag>,
    pub(super) noise: ByteBuf,
}
