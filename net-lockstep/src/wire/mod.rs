//! Everything that crosses the network.

pub(crate) mod codec;

use serde::{Deserialize, Serialize};

use crate::versions::Edition;
use crate::{Fault, PlayerId, Refusal};

const MAGIC: [u8; 4] = *b"ILCK";

/// The first bytes of a caller's hash chain.
pub(crate) type Chain = [u8; 8];

/// A random number that a joiner picks and every datagram on its link carries.
/// It lets the joiner know its host by something other than the source address,
/// which a host that listens on all its addresses does not choose.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Ticket(pub(crate) [u8; 8]);

/// One datagram's content. The first two variants keep their place and layout
/// in every protocol version, so that any two versions can refuse each other.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Message {
    Hello {
        edition: Edition,
        name: String,
    },
    OtherVersion(Edition),
    Refused(Refusal),
    /// The host's beat in the lobby. `delivered` says that it knows the joiner
    /// has the whole snapshot, and will be patient while that is loaded.
    Welcome {
        host: String,
        snapshot_bytes: u64,
        delivered: bool,
    },
    /// A joiner's beat in the lobby.
    Waiting {
        ready: bool,
    },
    Snapshot(Chunk),
    SnapshotAck(ChunkAck),
    /// The host's beat until the joiner answers with `Playing`.
    Start {
        you: PlayerId,
        names: Vec<String>,
    },
    /// A joiner's beat in the game.
    Playing(Option<Ending>),
    /// The host's beat in the game: the ending of each player who has finished.
    Endings(Vec<Option<Ending>>),
    /// `peer` is the receiver on the way to the host and the sender on the way
    /// from it, so a joiner cannot speak as another.
    Play {
        peer: PlayerId,
        part: Part,
    },
    /// A joiner holds every ending and is gone.
    Done,
    /// The sender is gone, and says whose fault that is.
    Abort {
        player: String,
        fault: Fault,
    },
}

/// What one player sends to another during the game.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Part {
    /// The sender holds the receiver's inputs up to frame `ack`.
    Inputs {
        ack: i32,
        run: Option<InputRun>,
    },
    Command(Chunk),
    CommandAck(ChunkAck),
}

/// The inputs of consecutive frames, as ggrs encodes them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct InputRun {
    pub(crate) start: i32,
    #[serde(with = "serde_bytes")]
    pub(crate) bytes: Vec<u8>,
}

/// A piece of a command or snapshot.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Chunk {
    pub(crate) number: u64,
    /// The sender's clock in microseconds. Its echo times the round trip.
    pub(crate) stamp: u64,
    /// Whether this piece completes a body.
    pub(crate) last: bool,
    #[serde(with = "serde_bytes")]
    pub(crate) bytes: Vec<u8>,
}

/// The receiver holds all chunks before `next`, and `next + n` for each bit `n` of `beyond`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct ChunkAck {
    pub(crate) next: u64,
    pub(crate) beyond: u128,
    pub(crate) stamp: u64,
}

/// Where a player stopped, with the hashes that its inputs had yet to deliver.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Ending {
    pub(crate) frames: u64,
    pub(crate) tail: Vec<Chain>,
}

impl Message {
    pub(crate) fn encode(&self, ticket: Ticket) -> Vec<u8> {
        codec::encode(&(MAGIC, ticket, self))
    }

    pub(crate) fn decode(datagram: &[u8]) -> Option<(Ticket, Self)> {
        codec::decode(datagram.strip_prefix(&MAGIC)?)
    }
}
