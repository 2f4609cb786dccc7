//! Everything that peers say to each other inside Noise.
//!
//! A packet is a series of [`Message`]s, any of which may be lost. What must arrive is cut into
//! [`Chunk`]s on a [`Channel`]. The encoding follows the order of fields and variants, so a change
//! here needs a new protocol version.

use std::cmp::Reverse;
use std::net::SocketAddr;

use serde::{Deserialize, Serialize};

use crate::epoch::{Commit, Epoch, EpochId, Promise, Proposal};
use crate::identity::PeerId;
use crate::log::{Entry, LogPoint};
use crate::{Departure, MemberId, Refusal};

/// The first bytes of a hash chain.
pub(crate) type Checksum = [u8; 8];

/// A sealed packet is a series of these.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum Message {
    Ping(Ping),
    /// A datagram to pass on, sealed for somebody whom its sender cannot reach.
    Forward(PeerId, #[serde(with = "serde_bytes")] Vec<u8>),
    JoinRequest(JoinRequest),
    JoinResponse(JoinResponse),
    Heartbeat(Heartbeat),
    InputPacket(InputPacket),
    Chunk(Channel, Chunk),
    Ack(Channel, ChunkAck),
    /// The sender is no longer in a game with the receiver: it left, or removed the receiver.
    Goodbye(Departure),
    Presence(#[serde(with = "serde_bytes")] Vec<u8>),
    SideRequest(SideRequest),
    /// There is no side for one who is of another game, or has been shut out of this one.
    SideResponse(Option<Side>),
}

/// Measures a link and finds its route.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Ping {
    /// The sender's clock, in milliseconds.
    pub(crate) stamp: u32,
    /// The receiver's last stamp, plus the time for which the sender has held it.
    pub(crate) echo: Option<u32>,
    pub(crate) hears_directly: bool,
    /// Those to whom the sender can pass datagrams on.
    pub(crate) neighbours: Vec<PeerId>,
}

/// One side's message in the password exchange.
pub(crate) type Share = [u8; 32];
/// Shows that a side derived the same key from that exchange, or knows an invite's secret.
pub(crate) type Proof = [u8; 16];

/// A request to be admitted, repeated until it is settled. It is larger than any answer.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct JoinRequest {
    pub(crate) name: String,
    pub(crate) is_spectator: bool,
    pub(crate) has_password: bool,
    /// Of the secret in the joiner's invite, if it has one.
    pub(crate) invite: Option<Proof>,
    /// The joiner's address on its own network.
    pub(crate) local: Option<SocketAddr>,
    /// Where it found the receiver.
    pub(crate) dialled: SocketAddr,
    pub(crate) share: Share,
    pub(crate) proof: Option<Proof>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) enum JoinResponse {
    Challenge(Share),
    Wait,
    Admitted(Proof),
    Refused(Refusal),
}

/// Asks a lost member how its side of the game stands.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct SideRequest {
    /// Who the asker is in its own side.
    pub(crate) member: PeerId,
    pub(crate) invite: Proof,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Side {
    /// Who answers.
    pub(crate) member: PeerId,
    /// Whether the asker is still a member there.
    pub(crate) has_asker: bool,
    /// Whether others have every place for a builder.
    pub(crate) is_full: bool,
    /// The players that can be heard there.
    pub(crate) players: Vec<PeerId>,
    pub(crate) rank: Option<Rank>,
}

/// Of two sides, the lower yields. The fields count in their order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Rank {
    /// Its owners and builders.
    pub(crate) builders: u8,
    /// Whether any of those has not been suspended.
    pub(crate) stayed_awake: bool,
    /// The one of those who first came into the game.
    pub(crate) eldest: Reverse<Option<MemberId>>,
    /// This differs between any two sides.
    pub(crate) first_seat: PeerId,
}

/// A member's view of the game, and its requests. It is repeated whole, so loss only delays it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct MemberState {
    pub(crate) epoch: EpochId,
    pub(crate) parent: EpochId,
    /// The epoch's number, or 0 until a joiner has been told of one.
    pub(crate) number: u64,
    pub(crate) sync_state: SyncState,
    /// The coordinator, once the member has stopped deciding frames in this epoch.
    pub(crate) follows: Option<PeerId>,
    /// The players that it can no longer play with.
    pub(crate) suspects: Vec<PeerId>,
    /// Its oldest proposal that no epoch has answered, and how many came before that.
    pub(crate) proposal: Option<(u64, Proposal)>,
    pub(crate) is_leaving: bool,
    pub(crate) is_finished: bool,
    pub(crate) patience: Patience,
    /// Whether it has been suspended, and has heard no player since.
    pub(crate) was_away: bool,
}

/// What a member does about silent players.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Patience {
    /// There are none, or it is on the larger side.
    #[default]
    Connected,
    Waiting,
    /// It is on the smaller side, and has stopped waiting.
    GoingOn,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum SyncState {
    /// It has never had the state.
    #[default]
    Empty,
    /// Its state is wrong, and it waits for a snapshot.
    Outvoted,
    /// It is fed frames, and asks for nothing.
    Watching,
    /// It wants a seat, and is too far behind.
    CatchingUp,
    /// It wants a seat, and could take one now.
    Ready,
    /// It gives inputs.
    Seated,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Heartbeat {
    pub(crate) member_state: MemberState,
    /// The end of its log.
    pub(crate) position: u64,
    pub(crate) agreed: u64,
    /// The input delay that its own round trips call for.
    pub(crate) delay: u8,
    /// What it wants the receiver to feed it.
    pub(crate) request: Option<FeedRequest>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct FeedRequest {
    /// Each request has a stream of its own.
    pub(crate) number: u32,
    /// The end of the asker's log, or none if it needs a snapshot.
    pub(crate) from: Option<LogPoint>,
}

/// One player's inputs and hash for another. Every field is cumulative, so any one packet makes
/// up for all that were lost, and its size does not grow with the round trip.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct InputPacket {
    pub(crate) epoch: EpochId,
    /// For how many of the epoch's frames the sender has given an input.
    pub(crate) given: u32,
    /// Each unacknowledged frame at which more of its commands fall due, and how many are by then.
    pub(crate) dues: Vec<(u32, u64)>,
    /// How many of the receiver's inputs it has.
    pub(crate) received: u32,
    /// How many of the receiver's commands it has.
    pub(crate) holds: u64,
    /// How many of the game's frames it has run, and its chain after them.
    pub(crate) confirmed: u64,
    pub(crate) check: Checksum,
}

/// Streams are apart so that a large body in one never holds up another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Channel {
    Control,
    Commands,
    Direct,
    Feed(u32),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Chunk {
    pub(crate) number: u64,
    /// The sender's clock in microseconds, which the acknowledgement echoes.
    pub(crate) stamp: u64,
    pub(crate) last: bool,
    #[serde(with = "serde_bytes")]
    pub(crate) bytes: Vec<u8>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct ChunkAck {
    /// Every chunk before this one has come.
    pub(crate) next: u64,
    /// One bit for each chunk from `next` on.
    pub(crate) beyond: u128,
    pub(crate) stamp: u64,
}

/// A body of the control stream.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum Control {
    /// Tells a joiner who is in the game.
    Introduction(Epoch),
    Promise(Promise),
    Commit(Commit),
}

/// A body of a feed.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum FeedItem {
    /// The next body is a snapshot.
    SnapshotHeader(Box<SnapshotHeader>),
    Entry(Entry),
}

/// Where in a game's history a snapshot was taken.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct SnapshotHeader {
    pub(crate) point: LogPoint,
    pub(crate) chain: Checksum,
    pub(crate) epoch: Epoch,
    /// For each of the epoch's members, how many of its commands came before the point.
    pub(crate) issued: Vec<u64>,
    pub(crate) bytes: u64,
}
