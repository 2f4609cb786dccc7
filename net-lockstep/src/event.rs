//! What a peer tells its caller: a series of [`Event`]s in the order to act on them, and a status
//! to ask for at any time.

use std::time::Duration;

use crate::epoch::EpochId;
use crate::{Departure, MemberId, Role};

/// Something for the caller to do or to show. Frames, rosters and desyncs come in the same order
/// on every peer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Event {
    /// Run this frame, and confirm it before asking for more.
    Frame(Frame),
    /// The members are these from the next frame on.
    Roster(Roster),
    /// Hashes differed. If this peer was outvoted, a snapshot follows.
    Desync(Desync),
    /// Replace all state with this, which is how it stood after `frames` frames.
    Snapshot {
        /// What another peer's caller gave.
        bytes: Vec<u8>,
        /// The number of the next frame.
        frames: u64,
    },
    /// Somebody needs the state as it is now. It may be given later, while frames go on.
    SnapshotWanted,
    /// A member sent this outside the frames.
    DirectMessage {
        /// The sender.
        from: MemberId,
        /// The message.
        bytes: Vec<u8>,
    },
    /// The newest that has come of a member's [presence](crate::Peer::set_presence).
    Presence {
        /// The sender.
        from: MemberId,
        /// Its cursor or its edit in progress.
        bytes: Vec<u8>,
    },
    /// Somebody was refused.
    Refused {
        /// Their name or address, fit to show.
        who: String,
        /// The reason that they were given.
        why: String,
    },
    /// This program did not run for so long, as when its machine sleeps.
    Suspended(Duration),
    /// Players who were being [waited for](PeerStatus::reconnecting) are back, in the same game.
    Reconnected,
    /// This peer has given up its side of a split game for another, whose snapshot and roster
    /// follow. Its id may be new, and its commands that were in no frame are dropped. It is for the
    /// caller to submit again whatever the snapshot lacks.
    Rejoined,
    /// The other side of a split game was found, and for this reason does not let this peer in.
    NotRejoined(String),
    /// This peer has finished or left, and owes the others nothing more.
    Ended,
}

/// The commands of one frame.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Frame {
    /// How many frames the game had before it.
    pub number: u64,
    /// Each with the member who sent it, in the order to apply them.
    pub commands: Vec<(MemberId, Vec<u8>)>,
}

/// Somebody in a game.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Member {
    /// The same whenever that identity comes back.
    pub id: MemberId,
    /// Unique in the game, and fit to show.
    pub name: String,
    /// What the member may do.
    pub role: Role,
    /// Whether frames wait for the member, and its hashes count in votes.
    pub is_seated: bool,
}

/// Who is in a game.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Roster {
    /// The members, in the order that they came.
    pub members: Vec<Member>,
    /// Who departed since the last roster, and how.
    pub departed: Vec<(String, Departure)>,
    /// How many more players the first frame waits for.
    pub awaited: u8,
    /// The frames between giving an input and its taking effect.
    pub delay: u8,
    pub(crate) epoch: EpochId,
}

/// A disagreement about the state.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Desync {
    /// The first frame after which hashes differed.
    pub frame: u64,
    /// Those whose state is given up.
    pub outvoted: Vec<MemberId>,
    /// Those whose state is kept.
    pub winners: Vec<MemberId>,
}

/// A wait for players who have gone silent, by a peer that is not on the larger side.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reconnecting {
    /// Whom it waits for.
    pub missing: Vec<MemberId>,
    /// How soon it goes on without them. A spectator never does.
    pub alone_in: Option<Duration>,
}

/// How things are for one peer at the moment.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct PeerStatus {
    /// This peer, once it has been admitted.
    pub you: Option<MemberId>,
    /// The round trip to each member for whom it is known.
    pub round_trips: Vec<(MemberId, Duration)>,
    /// Whom the frame that was last asked for waits for.
    pub awaited: Option<MemberId>,
    /// The players who cannot be reached, even through another, which keeps this peer from a seat.
    pub unreachable: Vec<MemberId>,
    /// What the game stands still for, if this peer has been cut off.
    pub reconnecting: Option<Reconnecting>,
    /// How many bytes of a snapshot have come, and of how many.
    pub download: Option<(u64, u64)>,
    /// How many frames have been run, and how many the game has had, while this peer is behind.
    pub catching_up: Option<(u64, u64)>,
    /// This peer's commands that are in no frame yet.
    pub pending_commands: usize,
    /// How many of the frames run here were compared with another peer's, and were equal.
    pub frames_compared: u64,
}
