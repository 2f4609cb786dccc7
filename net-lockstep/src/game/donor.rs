//! A player as a donor. It sends each of its followers a snapshot and then the agreed frames, and
//! throttles the game while a would-be player catches up.

use std::sync::Arc;
use std::time::Duration;

use tracing::info;

use super::Game;
use crate::error::check_size;
use crate::identity::PeerId;
use crate::limits::MAX_SNAPSHOT_BYTES;
use crate::log::{Entry, Log, LogPoint};
use crate::transfer::Sender;
use crate::wire::{FeedItem, SnapshotHeader, SyncState};
use crate::{NetError, Role, codec};

/// A snapshot serves everybody who asks for this long, so asking cannot slow the game.
const SNAPSHOT_LIFE: Duration = Duration::from_secs(3);
/// How long a donor that is behind its follower waits to catch up, before it concludes that
/// the follower's history is not its own.
const GRACE_PERIOD: Duration = Duration::from_secs(2);
/// While a would-be player is behind, the game runs this many frames, and then one for every two
/// of the newcomer's, but never fewer than one in `SLOWEST_FRAME`.
const THROTTLE_FRAMES: u64 = 50;
const SLOWEST_FRAME: Duration = Duration::from_millis(200);
/// A newcomer that has run no frame for this long has hung, and is not waited for.
const HUNG: Duration = Duration::from_secs(1);

pub(super) struct OutgoingFeed {
    pub(super) number: u32,
    pub(super) sender: Sender,
    /// When its grace period began.
    since: Duration,
    /// The end of what the follower has or has been sent, unless it needs a snapshot.
    cursor: Option<LogPoint>,
}

#[derive(Default)]
pub(super) struct Snapshots {
    is_wanted: bool,
    /// Whether the caller is making one, and where in the log that is if it is still of use.
    is_awaited: bool,
    awaited: Option<SnapshotHeader>,
    ready: Option<(SnapshotHeader, Arc<Vec<u8>>)>,
    /// When the one that is ready was first seen to be.
    made: Option<Duration>,
}

impl Snapshots {
    /// Forgets them, since the state that they were taken of may have been wrong.
    pub(super) fn discard(&mut self) {
        *self = Self { is_awaited: self.is_awaited, ..Self::default() };
    }
}

/// Lets a newcomer catch up with a game that goes as fast as it can.
pub(super) struct CatchUpThrottle {
    peer_id: PeerId,
    /// The game's frames and the newcomer's when throttling began.
    from: (u64, u64),
    /// The game's frames as last seen, and since when they have been that.
    last: (u64, Duration),
    /// The same for the newcomer's.
    theirs: (u64, Duration),
    is_limiting: bool,
}

impl OutgoingFeed {
    /// Sends what follows the cursor, as far as the end of frame `limit`.
    fn send_entries(&mut self, log: &Log, limit: u64) {
        while self.sender.has_room()
            && let Some((entry, after)) = self.cursor.and_then(|cursor| log.get(cursor.position))
            && (after.frames <= limit || matches!(entry, Entry::Epoch(_)))
        {
            self.sender.push(codec::encode(&FeedItem::Entry(entry.clone())));
            self.cursor = Some(after);
        }
    }
}

impl Game {
    /// Whether to ask the caller, whose state is that of the log's end, for a snapshot.
    pub(super) fn begin_snapshot(&mut self) -> bool {
        let is_due = self.snapshots.is_wanted && !self.snapshots.is_awaited;
        if is_due {
            let (point, chain, epoch) = (self.log.end(), self.checks.last(), self.epoch.clone());
            let issued = epoch.members.iter().map(|it| self.log.issued(it.peer_id)).collect();
            self.snapshots.awaited = Some(SnapshotHeader { point, chain, epoch, issued, bytes: 0 });
            self.snapshots.is_awaited = true;
        }
        is_due
    }

    pub(crate) fn give_snapshot(&mut self, bytes: Vec<u8>) -> Result<(), NetError> {
        check_size("a snapshot", &bytes, MAX_SNAPSHOT_BYTES)?;
        let header = self.snapshots.awaited.take();
        let header = header.map(|header| SnapshotHeader { bytes: bytes.len() as u64, ..header });
        let ready = header.map(|header| (header, Arc::new(bytes)));
        self.snapshots = Snapshots { ready, ..Snapshots::default() };
        Ok(())
    }

    pub(super) fn feed(&mut self, now: Duration) {
        let Self { log, checks, epoch, snapshots, .. } = self;
        let is_old = now - *snapshots.made.get_or_insert(now) > SNAPSHOT_LIFE;
        // One that is not agreed yet may never be, and then this peer loses its seat and it too.
        snapshots.ready.take_if(|(header, _)| is_old && header.point.frames <= checks.agreed());
        snapshots.is_wanted = false;
        let taken = snapshots.awaited.iter().chain(snapshots.ready.iter().map(|(at, _)| at));
        let mut needed = taken.map(|header| header.point.position).min().unwrap_or(u64::MAX);
        for (&peer_id, peer) in &mut self.peers {
            let Some((heartbeat, request)) =
                peer.heartbeat.as_ref().and_then(|it| Some((it, it.request?)))
            else {
                peer.connection.outgoing_feed = None;
                continue;
            };
            peer.connection.outgoing_feed.take_if(|feed| feed.number != request.number);
            let feed = peer.connection.outgoing_feed.get_or_insert_with(|| OutgoingFeed {
                number: request.number,
                sender: Sender::default(),
                since: now,
                cursor: request.from,
            });
            if self.seat.is_none() {
                continue;
            }
            // Only agreed frames are fed, except those that a newcomer needs in order to agree.
            let is_seated = epoch.seats.contains(&peer_id);
            let limit = checks.agreed().max(if is_seated { epoch.start } else { 0 });
            // However long the commit that the follower has is in coming, it or another must come.
            if heartbeat.member_state.parent == epoch.id {
                feed.since = now;
            }
            let is_in_grace = now - feed.since < GRACE_PERIOD;
            feed.cursor.take_if(|cursor| {
                let is_ahead = cursor.position > log.end().position;
                log.point_at(cursor.position) != Some(*cursor) && !(is_ahead && is_in_grace)
            });
            if feed.cursor.is_none() && feed.sender.has_room() {
                // A snapshot from before the follower's epoch would take confirmed commands from it.
                let theirs = heartbeat.member_state.number;
                let known = if is_in_grace { theirs } else { theirs.min(epoch.number) };
                let is_recent = |header: &SnapshotHeader| {
                    header.epoch.number >= known && header.epoch.member(peer_id).is_some()
                };
                match snapshots.ready.as_ref().filter(|(header, _)| is_recent(header)) {
                    Some((header, bytes)) if is_seated || header.point.frames <= limit => {
                        let frames = header.point.frames;
                        info!(peer = ?peer_id, bytes = header.bytes, frames, "sending a snapshot");
                        let item = FeedItem::SnapshotHeader(Box::new(header.clone()));
                        feed.sender.push(codec::encode(&item));
                        feed.sender.push(Arc::clone(bytes));
                        feed.cursor = Some(header.point);
                    }
                    Some(_) => {}
                    None => snapshots.is_wanted |= epoch.number >= known && self.change.is_none(),
                }
            }
            feed.send_entries(log, limit.min(checks.confirmed()));
            needed = needed.min(feed.cursor.map_or(u64::MAX, |cursor| cursor.position));
        }
        log.trim(needed);
    }

    /// Whether the next frame can be decided without leaving a newcomer ever further behind.
    pub(super) fn throttle_allows_frame(&mut self, now: Duration) -> bool {
        let behind = self.live_peers(now).find(|(peer_id, peer)| {
            peer.is(SyncState::CatchingUp) && !self.epoch.has_role(*peer_id, Role::Spectator)
        });
        let behind =
            behind.and_then(|(peer_id, peer)| Some((peer_id, peer.heartbeat.as_ref()?.agreed)));
        self.throttle
            .take_if(|throttle| behind.is_none_or(|(peer_id, _)| peer_id != throttle.peer_id));
        let Some((peer_id, theirs)) = behind else { return true };
        let ours = self.log.end().frames;
        let fresh = CatchUpThrottle {
            peer_id,
            from: (ours, theirs),
            last: (ours, now),
            theirs: (theirs, now),
            is_limiting: false,
        };
        let throttle = self.throttle.get_or_insert(fresh);
        if throttle.last.0 != ours {
            throttle.last = (ours, now);
        }
        if throttle.theirs.0 != theirs {
            throttle.theirs = (theirs, now);
        }
        if now - throttle.theirs.1 > HUNG {
            throttle.from = (ours, theirs);
        }
        let allowed =
            throttle.from.0 + THROTTLE_FRAMES + theirs.saturating_sub(throttle.from.1) / 2;
        throttle.is_limiting = ours >= allowed && now - throttle.last.1 < SLOWEST_FRAME;
        !throttle.is_limiting
    }

    pub(super) fn throttled_by(&self) -> Option<PeerId> {
        self.throttle
            .as_ref()
            .filter(|throttle| throttle.is_limiting)
            .map(|throttle| throttle.peer_id)
    }
}
