//! One member's state machine.
//!
//! A member is a **player** while it has a seat: it gives inputs, and frames wait for it. Otherwise
//! it is a **follower**, which a player, its **donor**, feeds with frames and nobody waits for.
//! Spectators always follow. Joiners and outvoted peers do until they have caught up.
//!
//! [`Game`] holds the state, with a `remote_peer` for each other member. Each other submodule adds
//! the methods for one job, and [`Game::advance`] runs those in order:
//!
//! - `receive`, `send` and `presence` handle messages, and `api` serves the caller.
//! - `epoch_change`, `coordinator` and `epoch_entry` go from one epoch to the next.
//! - `outage` waits for silent players, and `sides` weighs the sides of a game that has split.
//! - `follower` and `donor` are the two ends of a feed.
//! - `shutdown` ends or leaves the game.

mod api;
mod coordinator;
mod donor;
mod epoch_change;
mod epoch_entry;
mod follower;
mod outage;
mod presence;
mod receive;
mod remote_peer;
mod send;
mod shutdown;
mod sides;

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;
use std::time::Duration;

use self::donor::{CatchUpThrottle, Snapshots};
use self::epoch_change::Change;
use self::follower::Progress;
use self::outage::Outage;
use self::presence::Presence;
use self::remote_peer::RemotePeer;
use self::shutdown::Phase;
pub(crate) use self::sides::Lost;
use crate::admission::Inviter;
use crate::epoch::{Epoch, Proposal};
use crate::identity::PeerId;
use crate::lockstep::{CommandQueue, HashChain, Queues, Seat};
use crate::log::{Log, LogPoint};
use crate::mesh::Mesh;
use crate::rate_limit::RateLimiter;
use crate::wire::{Checksum, MemberState};
use crate::{Departure, Event, NetError};

/// Whether the caller has the game's state.
#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Missing,
    /// It has been handed a snapshot, and has not come back for more.
    Loading,
    Synced,
    /// It differs from the game's, and only a snapshot will do.
    Diverged,
}

pub(crate) struct Game {
    me: PeerId,
    inviter: Inviter,
    refusals: RateLimiter,
    phase: Phase,

    /// The last epoch in the log, or for a peer that needs a snapshot the last that it has heard
    /// of.
    epoch: Epoch,
    entered: Duration,
    peers: BTreeMap<PeerId, RemotePeer>,
    /// Those who were removed a moment ago, how, and until when to tell them so.
    former: Vec<(PeerId, Departure, Duration)>,
    goodbye_due: Duration,
    /// Whether other members' loopback addresses mean this machine.
    is_local: bool,
    /// Proposals that no epoch has answered, and how many were answered.
    proposals: (VecDeque<Proposal>, u64),
    /// What was last said of this member, and until when it is repeated quickly.
    member_state: (MemberState, Duration),
    presence: Presence,

    log: Log,
    checks: HashChain,
    /// The first bad frame of each desync in the log that the caller has not heard of.
    disputed: VecDeque<u64>,
    state: State,
    events: VecDeque<Event>,
    /// The end of the frame that the caller is running.
    running: Option<LogPoint>,
    queues: Queues,

    seat: Option<Seat>,
    /// The number of the last epoch with a seat here. None can be played twice.
    last_seated: u64,
    change: Option<Change>,
    /// The commit that began this epoch, for players who missed it.
    commit: Option<Arc<Vec<u8>>>,
    /// Who holds the game up, after how many inputs, and since when.
    laggard: Option<((PeerId, u32), Duration)>,
    snapshots: Snapshots,
    throttle: Option<CatchUpThrottle>,

    progress: Option<Progress>,
    requests: u32,
    /// Since when no player has been heard.
    no_players_since: Option<Duration>,

    outage: Option<Outage>,
    /// When it woke from suspension, unless it has played with somebody since.
    woke: Option<Duration>,
    lost: Lost,
    /// The latest who were kicked or banned, and may not have heard of it.
    removed: VecDeque<PeerId>,
    /// Whether it is on its way to another side, so that nobody should come to this one.
    pub(crate) is_yielding: bool,

    /// The simulator turns this off to show that its checks can fail.
    #[cfg(test)]
    pub(crate) merges_logs: bool,
}

impl Game {
    pub(crate) fn new(me: PeerId, inviter: Inviter) -> Self {
        Self {
            me,
            inviter,
            refusals: RateLimiter::default(),
            phase: Phase::default(),
            epoch: Epoch::default(),
            entered: Duration::ZERO,
            peers: BTreeMap::new(),
            former: Vec::new(),
            goodbye_due: Duration::ZERO,
            is_local: true,
            proposals: (VecDeque::new(), 0),
            member_state: (MemberState::default(), Duration::ZERO),
            presence: Presence::default(),
            log: Log::default(),
            checks: HashChain::starting_at(0, Checksum::default(), 0),
            disputed: VecDeque::new(),
            state: State::Missing,
            events: VecDeque::new(),
            running: None,
            queues: [(me, CommandQueue::own())].into(),
            seat: None,
            last_seated: 0,
            change: None,
            commit: None,
            laggard: None,
            snapshots: Snapshots::default(),
            throttle: None,
            progress: None,
            requests: 0,
            no_players_since: None,
            outage: None,
            woke: None,
            lost: Lost::default(),
            removed: VecDeque::new(),
            is_yielding: false,
            #[cfg(test)]
            merges_logs: true,
        }
    }

    pub(crate) fn advance(&mut self, now: Duration, mesh: &mut Mesh) -> Result<(), NetError> {
        for (&peer_id, peer) in &mut self.peers {
            peer.reset_on_new_session(peer_id, mesh);
        }
        self.read_streams(now, mesh);
        self.check_not_expelled(now)?;
        if !self.is_closing() {
            self.track_outage(now)?;
            self.follow(now, mesh)?;
            self.change_epoch(now, mesh);
        }
        if let Some(seat) = &mut self.seat {
            seat.compare(&mut self.checks);
        }
        self.feed(now);
        self.approach_end(now);
        self.send_due(now, mesh);
        Ok(())
    }

    /// The remote peers that have been heard lately, and have not gone.
    fn live_peers(&self, now: Duration) -> impl Iterator<Item = (PeerId, &RemotePeer)> {
        let peers = self.peers.iter().map(|(&peer_id, peer)| (peer_id, peer));
        peers.filter(move |(_, peer)| peer.is_alive(now))
    }

    /// The other members that have seats, in the order of those.
    fn other_players(&self) -> impl Iterator<Item = (PeerId, &RemotePeer)> {
        self.epoch.seats.iter().filter_map(|&peer_id| Some((peer_id, self.peers.get(&peer_id)?)))
    }

    /// Treats a member as disconnected, because it broke the protocol.
    fn mark_faulty(&mut self, peer_id: PeerId, reason: &'static str) {
        self.peers.entry(peer_id).and_modify(|peer| peer.mark_faulty(peer_id, reason));
    }
}
