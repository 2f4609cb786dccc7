//! A member with no seat. It picks a donor, reads its feed into the log, and tracks whether it has
//! caught up. If every player is lost, one follower takes over.

use std::cmp::Reverse;
use std::time::Duration;

use tracing::{debug, info};

use super::remote_peer::RemotePeer;
use super::{Game, State};
use crate::epoch::LARGEST_COUNT;
use crate::identity::PeerId;
use crate::limits::{MAX_SNAPSHOT_BYTES, SILENCE_LIMIT};
use crate::lockstep::HashChain;
use crate::log::{Entry, Log};
use crate::mesh::Mesh;
use crate::transfer::{ProtocolViolation, Receiver};
use crate::wire::{FeedItem, FeedRequest, SnapshotHeader, SyncState};
use crate::{Departure, Event, NetError, Roster, codec};

/// Above a frame with every player's whole backlog, and so above any snapshot.
const FEED_ITEM_BYTES: usize = 2 * MAX_SNAPSHOT_BYTES;
/// A follower is near if it gets within this, and a round trip, to where its donor was.
const NEAR: Duration = Duration::from_millis(150);
/// With no player left, followers wait this long to learn which of them has the most frames, and
/// this long for that one to take over.
const ELECTION_DELAY: Duration = Duration::from_millis(700);
const SUCCESSOR_LIMIT: Duration = Duration::from_secs(5);

pub(super) struct IncomingFeed {
    pub(super) request: FeedRequest,
    pub(super) receiver: Receiver,
    pub(super) since: Duration,
    /// The header of the snapshot that is coming.
    header: Option<SnapshotHeader>,
    /// Whether the entries that come go on from the end of the log.
    is_contiguous: bool,
}

impl IncomingFeed {
    pub(super) fn download(&self) -> Option<(u64, u64)> {
        self.header.as_ref().map(|header| (self.receiver.partial_bytes() as u64, header.bytes))
    }
}

/// Whether a follower keeps up with its donor.
pub(super) struct Progress {
    /// The donor's frames a moment ago, and when.
    goal: (u64, Duration),
    pub(super) is_near: bool,
}

impl Game {
    pub(super) fn donor(&self) -> Option<(PeerId, &RemotePeer)> {
        let mut peers = self.peers.iter().map(|(&peer_id, peer)| (peer_id, peer));
        peers.find(|(_, peer)| peer.connection.incoming_feed.is_some())
    }

    pub(super) fn follow(&mut self, now: Duration, mesh: &mut Mesh) -> Result<(), NetError> {
        if self.seat.is_some() {
            return Ok(());
        }
        if let Some((donor, _)) = self.donor()
            && self.read_feed(now, donor, mesh).is_err()
        {
            self.mark_faulty(donor, "an invalid feed");
        }
        if self.seat.is_some() {
            return Ok(());
        }
        self.choose_donor(now, mesh);
        self.track_progress(now, mesh);
        self.take_over_if_no_players(now, mesh)
    }

    fn choose_donor(&mut self, now: Duration, mesh: &Mesh) {
        let needs_snapshot = matches!(self.state, State::Missing | State::Diverged);
        for peer in self.peers.values_mut() {
            let is_fit = peer.is_alive(now) && peer.is(SyncState::Seated);
            peer.connection
                .incoming_feed
                .take_if(|feed| !is_fit || needs_snapshot && feed.is_contiguous);
        }
        // The caller hears of the desync, and takes its evidence, before its state is replaced.
        let is_ready = self.epoch.number > 0 && (!needs_snapshot || self.log.is_drained());
        if self.donor().is_some() || !is_ready {
            return;
        }
        let players = self.live_peers(now).filter(|(_, peer)| peer.is(SyncState::Seated));
        let nearest = players.min_by_key(|&(peer_id, peer)| {
            let link = mesh.link(peer_id).filter(|link| link.is_direct(now));
            (peer.is_leaving(), link.and_then(|link| link.round_trip).unwrap_or(Duration::MAX))
        });
        let Some((donor, _)) = nearest else { return };
        let Some(peer) = self.peers.get_mut(&donor) else { return };
        debug!(?donor, needs_snapshot, "requesting a feed");
        self.requests = self.requests.wrapping_add(1);
        peer.connection.heartbeat_due = now;
        peer.connection.incoming_feed = Some(IncomingFeed {
            request: FeedRequest {
                number: self.requests,
                from: (!needs_snapshot).then(|| self.log.end()),
            },
            receiver: Receiver::new(FEED_ITEM_BYTES),
            since: now,
            header: None,
            is_contiguous: !needs_snapshot,
        });
    }

    fn read_feed(
        &mut self,
        now: Duration,
        donor: PeerId,
        mesh: &mut Mesh,
    ) -> Result<(), ProtocolViolation> {
        while self.log.has_room()
            && let Some(peer) = self.peers.get_mut(&donor)
            && let Some(feed) = &mut peer.connection.incoming_feed
            && let Some(body) = feed.receiver.poll_body()
        {
            // A seat in an epoch that the donor has left behind is no longer on offer.
            let newest =
                peer.heartbeat.as_ref().map_or(0, |heartbeat| heartbeat.member_state.number);
            if let Some(header) = feed.header.take() {
                feed.is_contiguous = true;
                self.restore(now, header, body, newest, mesh)?;
                continue;
            }
            match codec::decode::<_, FEED_ITEM_BYTES>(&body).ok_or(ProtocolViolation)? {
                FeedItem::SnapshotHeader(header) => feed.header = Some(*header),
                FeedItem::Entry(_) if !feed.is_contiguous => {
                    return Err(ProtocolViolation);
                }
                FeedItem::Entry(Entry::Frame(_, None)) => return Err(ProtocolViolation),
                FeedItem::Entry(frame @ Entry::Frame(..)) => self.log.push(frame),
                FeedItem::Entry(Entry::Epoch(epoch)) => {
                    if !epoch.may_follow(&self.epoch)
                        || epoch.start != self.log.end().frames
                        || epoch.member(self.me).is_none()
                    {
                        return Err(ProtocolViolation);
                    }
                    let may_take_seat = epoch.number >= newest && self.state != State::Diverged;
                    self.append(now, *epoch, may_take_seat, mesh);
                }
            }
        }
        Ok(())
    }

    fn restore(
        &mut self,
        now: Duration,
        SnapshotHeader { point, chain, epoch, issued, .. }: SnapshotHeader,
        bytes: Vec<u8>,
        newest: u64,
        mesh: &mut Mesh,
    ) -> Result<(), ProtocolViolation> {
        if !epoch.is_valid()
            || epoch.member(self.me).is_none()
            || !(epoch.start..=LARGEST_COUNT).contains(&point.frames)
            || point.position > LARGEST_COUNT
            || issued.len() != epoch.members.len()
            || issued.iter().any(|&count| count > LARGEST_COUNT)
        {
            return Err(ProtocolViolation);
        }
        info!(bytes = bytes.len(), frames = point.frames, "received a snapshot");
        self.log = Log::starting_at(point, &epoch, &issued);
        // The snapshot may be older than the log that it replaces, or of another side.
        self.queues.entry(self.me).or_default().rewind_to(self.log.issued(self.me));
        self.disputed.clear();
        self.checks = HashChain::starting_at(point.frames, chain, self.checks.compared);
        (self.state, self.running, self.progress) = (State::Loading, None, None);
        self.events.retain(|event| !matches!(event, Event::Snapshot { .. } | Event::Roster(_)));
        self.events.push_back(Event::Snapshot { bytes, frames: point.frames });
        self.events.push_back(Event::Roster(Roster { departed: Vec::new(), ..epoch.roster() }));
        let may_take_seat = point.frames == epoch.start && epoch.number >= newest;
        self.enter(now, epoch, may_take_seat, mesh);
        Ok(())
    }

    fn track_progress(&mut self, now: Duration, mesh: &Mesh) {
        let donor = self.donor().filter(|_| self.state == State::Synced);
        let Some((peer_id, heartbeat)) =
            donor.and_then(|(peer_id, donor)| Some((peer_id, donor.heartbeat.as_ref()?)))
        else {
            self.progress = None;
            return;
        };
        let goal = (heartbeat.agreed.max(self.log.end().frames), now);
        let slack = NEAR + mesh.link(peer_id).and_then(|link| link.round_trip).unwrap_or_default();
        let progress = self.progress.get_or_insert(Progress { goal, is_near: false });
        let is_in_time = now - progress.goal.1 <= slack;
        if self.checks.confirmed() >= progress.goal.0 {
            *progress = Progress { goal, is_near: is_in_time };
        }
        progress.is_near &= is_in_time;
    }

    /// When no player is left or waited for, the follower with the most frames takes the only seat.
    fn take_over_if_no_players(&mut self, now: Duration, mesh: &mut Mesh) -> Result<(), NetError> {
        let may_play = |peer: &RemotePeer| peer.heartbeat.is_none() || peer.is(SyncState::Seated);
        if self.is_waiting() || self.live_peers(now).any(|(_, peer)| may_play(peer)) {
            self.no_players_since = None;
            return Ok(());
        }
        let waited = now - *self.no_players_since.get_or_insert(now);
        if waited < ELECTION_DELAY || self.is_leaving() {
            return Ok(());
        }
        let claims = self.epoch.members.iter().enumerate().filter_map(|(place, member)| {
            let (sync_state, position) = match self.peers.get(&member.peer_id) {
                None => (self.member_state.0.sync_state, self.log.end().position),
                Some(peer) => {
                    let heartbeat = peer.heartbeat.as_ref().filter(|_| peer.is_alive(now))?;
                    (heartbeat.member_state.sync_state, heartbeat.position)
                }
            };
            // An outvoted peer may be the last to have some confirmed commands.
            let claim = (position, sync_state != SyncState::Outvoted, Reverse(place));
            (sync_state != SyncState::Empty).then_some((claim, member.peer_id))
        });
        match claims.max() {
            Some((_, successor)) if successor != self.me && waited < SUCCESSOR_LIMIT => {
                return Ok(());
            }
            _ if self.state == State::Missing => return Err(NetError::NoWorld),
            _ => {}
        }
        let gone: Vec<(PeerId, Departure)> = (self.peers.iter())
            .filter_map(|(&peer_id, peer)| Some((peer_id, peer.departure(now, SILENCE_LIMIT)?)))
            .collect();
        info!(frames = self.log.end().frames, "taking over, since no player is left");
        (self.state, self.no_players_since, self.last_seated) = (State::Synced, None, 0);
        let issued = |peer_id| self.log.issued(peer_id);
        let epoch = self.epoch.taken_over(self.me, self.log.end().frames, issued, &gone);
        self.append(now, epoch, true, mesh);
        Ok(())
    }
}
