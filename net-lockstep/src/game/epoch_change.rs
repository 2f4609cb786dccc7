//! Every player's part in a change of epoch: stop, promise, and take the commit.
//!
//! A smaller side only waits for a time, so a lone survivor plays on. What keeps games apart is
//! that a player takes one child of each epoch, and that its id differs from every sibling's.

use std::time::Duration;

use tracing::{debug, info};

use super::{Game, State};
use crate::codec;
use crate::epoch::{Commit, Promise};
use crate::identity::PeerId;
use crate::log::Entry;
use crate::mesh::Mesh;
use crate::wire::{Control, SyncState};

/// A coordinator that is alive and has not committed after this long never will.
const COORDINATOR_LIMIT: Duration = Duration::from_secs(15);

/// A change that this player has stopped for.
pub(super) struct Change {
    pub(super) promise: Promise,
    pub(super) coordinator: PeerId,
    pub(super) since: Duration,
    /// Each coordinator that it has followed, any of which may have committed before dying.
    followed: Vec<PeerId>,
}

impl Game {
    /// The first player who is alive and staying. Every player works this out for itself.
    fn coordinator(&self, now: Duration) -> Option<PeerId> {
        let expelled = self.expelled(now);
        let staying =
            self.epoch.seats.iter().copied().filter(|peer_id| match self.peers.get(peer_id) {
                Some(player) => player.is_alive(now) && !player.is_leaving(),
                None => !self.is_leaving(),
            });
        staying.min_by_key(|peer_id| expelled.contains(peer_id))
    }

    fn reason_to_stop(
        &self,
        now: Duration,
        coordinator: PeerId,
        mesh: &Mesh,
    ) -> Option<&'static str> {
        let has_stopped = self.other_players().any(|(_, player)| {
            let theirs =
                player.member_state().filter(|theirs| theirs.sync_state == SyncState::Seated);
            theirs.is_some_and(|theirs| {
                let is_waiting = theirs.epoch == self.epoch.id && theirs.follows.is_some();
                player.is_alive(now) && (is_waiting || theirs.parent == self.epoch.id)
            })
        });
        let has_commit = self.peers.values().any(|peer| peer.connection.pending_commit.is_some());
        if self.seat.as_ref().is_some_and(|seat| seat.calls_for_vote()) {
            Some("hashes differ")
        } else if has_stopped || has_commit {
            Some("another player has stopped")
        } else if self.is_finished() || self.is_waiting() {
            // At the end of a game, the others' leaving needs no new epoch.
            None
        } else if !self.suspects(now).is_empty() {
            Some("a player is disconnected")
        } else if coordinator == self.me {
            self.reason_to_change(now, mesh)
        } else {
            None
        }
    }

    pub(super) fn change_epoch(&mut self, now: Duration, mesh: &mut Mesh) {
        for peer in self.peers.values_mut() {
            peer.connection.pending_commit.take_if(|commit| commit.epoch.parent != self.epoch.id);
        }
        let Some(seat) = &self.seat else { return };
        // The time for which this side waits counts against nobody.
        let is_waiting = self.is_waiting();
        self.change.iter_mut().filter(|_| is_waiting).for_each(|change| change.since = now);
        let laggard = seat.laggard().filter(|_| !is_waiting);
        if laggard != self.laggard.map(|(laggard, _)| laggard) {
            self.laggard = laggard.map(|laggard| (laggard, now));
        }
        let Some(coordinator) = self.coordinator(now) else { return };
        if self.change.is_none() {
            let Some(reason) = self.reason_to_stop(now, coordinator, mesh) else { return };
            info!(epoch = self.epoch.number, ?coordinator, reason, "stopping for a new epoch");
        }
        self.follow_coordinator(now, coordinator);
        if let Some((from, commit)) = self.take_pending_commit(coordinator) {
            let is_valid = commit.epoch.may_follow(&self.epoch);
            match is_valid && commit.epoch.member(self.me).is_some() {
                true => self.install(now, commit, mesh),
                false => self.mark_faulty(from, "an invalid commit"),
            }
        } else if coordinator == self.me
            && !is_waiting
            && let Some(commit) = self.coordinate(now, mesh)
        {
            self.install(now, commit, mesh);
        }
    }

    fn follow_coordinator(&mut self, now: Duration, coordinator: PeerId) {
        let Some(seat) = &mut self.seat else { return };
        let change = self.change.get_or_insert_with(|| Change {
            promise: seat.stop(&self.queues, &self.checks),
            coordinator,
            since: now,
            followed: Vec::new(),
        });
        if change.coordinator != coordinator {
            debug!(?coordinator, "following another coordinator");
            (change.coordinator, change.since) = (coordinator, now);
        }
        if !change.followed.contains(&coordinator) {
            change.followed.push(coordinator);
        }
        let Some(peer) = self.peers.get_mut(&coordinator) else { return };
        if now - change.since > COORDINATOR_LIMIT {
            peer.mark_faulty(coordinator, "no commit in time");
        }
        if peer.connection.promised.replace(self.epoch.id) != Some(self.epoch.id) {
            let promise = Control::Promise(change.promise.clone());
            peer.connection.control.sender.push(codec::encode(&promise));
        }
    }

    /// A commit from the coordinator. One that takes over also accepts, from anybody, a commit that
    /// its predecessor made, and so carries it to those who missed it.
    fn take_pending_commit(&mut self, coordinator: PeerId) -> Option<(PeerId, Commit)> {
        let followed = &self.change.as_ref()?.followed;
        self.peers.iter_mut().find_map(|(&peer_id, peer)| {
            let is_inherited = |maker: PeerId| maker != self.me && followed.contains(&maker);
            let is_trusted = |commit: &mut Commit| {
                peer_id == coordinator || coordinator == self.me && is_inherited(commit.coordinator)
            };
            Some((peer_id, peer.connection.pending_commit.take_if(is_trusted)?))
        })
    }

    fn install(&mut self, now: Duration, commit: Commit, mesh: &mut Mesh) {
        let passed_on = codec::encode(&Control::Commit(commit.clone()));
        #[cfg(test)]
        let commit = self.without_merging(commit);
        if self.add_merged_frames(&commit).is_none() {
            // It made no promise in time, and ran frames that the game did not.
            info!(start = commit.epoch.start, "this log does not fit the commit");
            self.state = State::Diverged;
            return self.enter(now, commit.epoch, false, mesh);
        }
        let own = commit.epoch.id_of(self.me);
        let outvoted = commit.epoch.desync().map_or_else(Vec::new, |desync| desync.outvoted);
        self.append(now, commit.epoch, true, mesh);
        if self.seat.is_none() && own.is_some_and(|own| outvoted.contains(&own)) {
            self.state = State::Diverged;
        }
        self.commit = Some(passed_on.into());
    }

    /// Adds to the log the frames that it lacks before a commit's epoch, if it can.
    fn add_merged_frames(&mut self, commit: &Commit) -> Option<()> {
        let lacking = commit.epoch.start.checked_sub(self.log.end().frames)?;
        let known = commit.frames.len().checked_sub(usize::try_from(lacking).ok()?)?;
        let (seat, frames) = (self.seat.as_ref()?, &commit.frames[known..]);
        if !frames.iter().all(|dues| seat.holds(dues, &self.queues)) {
            return None;
        }
        for dues in frames {
            self.log.push(Entry::Frame(seat.frame(dues, &mut self.queues), None));
        }
        Some(())
    }

    /// Has each player start the epoch from wherever it happened to stop.
    #[cfg(test)]
    fn without_merging(&self, mut commit: Commit) -> Commit {
        if !self.merges_logs {
            commit.epoch.start = self.log.end().frames;
        }
        commit
    }
}
