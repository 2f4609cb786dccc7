//! The coordinator's part in a change of epoch. It plans the change from proposals, silences and
//! round trips, and commits once every player has promised or timed out.

use std::time::Duration;

use super::Game;
use super::remote_peer::RemotePeer;
use crate::epoch::{ChangePlan, Commit, Promise, Proposal};
use crate::identity::PeerId;
use crate::limits::{FOLLOWER_SILENCE_LIMIT, MAX_DELAY, MAX_PLAYERS, SILENCE_LIMIT, STALL_LIMIT};
use crate::mesh::Mesh;
use crate::wire::SyncState;
use crate::{Departure, Role};

/// How long a living player is given to promise, or a newcomer to take its seat. It is above the
/// limit on silence, so that all have noticed the death of an earlier coordinator by then.
const RESPONSE_LIMIT: Duration = Duration::from_secs(4);
/// The input delay is left alone for this long, and then until it is this many frames out.
const DELAY_HOLD_TIME: Duration = Duration::from_secs(1);
const TOO_SHORT: u8 = 2;
const TOO_LONG: u8 = 3;

impl Game {
    /// Each live member's first proposal that no epoch has answered.
    pub(super) fn open_proposals(
        &self,
        now: Duration,
    ) -> impl Iterator<Item = (PeerId, &Proposal)> {
        self.epoch.members.iter().filter_map(move |member| {
            let Some(peer) = self.peers.get(&member.peer_id) else {
                return Some((self.me, self.proposals.0.front()?));
            };
            let (number, proposal) = peer.member_state()?.proposal.as_ref()?;
            (*number == member.proposals && peer.is_alive(now))
                .then_some((member.peer_id, proposal))
        })
    }

    /// Those whom an owner is kicking or banning. They neither coordinate nor are waited for.
    pub(super) fn expelled(&self, now: Duration) -> Vec<PeerId> {
        self.open_proposals(now)
            .filter_map(|(from, proposal)| self.epoch.expelled_by(from, proposal))
            .collect()
    }

    /// Whether a member that was given a seat has had time enough to take it, and has not.
    fn is_absent(&self, now: Duration, player: &RemotePeer) -> bool {
        !player.is(SyncState::Seated) && now - self.entered > RESPONSE_LIMIT
    }

    fn plan(&self, now: Duration, mesh: &Mesh) -> ChangePlan {
        let epoch = &self.epoch;
        let proposals: Vec<(PeerId, Proposal)> =
            self.open_proposals(now).map(|(from, proposal)| (from, proposal.clone())).collect();
        let is_returning = |peer_id: PeerId| {
            proposals.iter().any(|(_, proposal)| match proposal {
                Proposal::Admit(candidate) => epoch.holder_of(candidate.key) == Some(peer_id),
                _ => false,
            })
        };
        let departures = self.peers.iter().filter_map(|(&peer_id, peer)| {
            let is_urgent = epoch.seats.contains(&peer_id) || is_returning(peer_id);
            let limit = if is_urgent { SILENCE_LIMIT } else { FOLLOWER_SILENCE_LIMIT };
            let leaving = peer.is_leaving().then_some(Departure::Left);
            Some((peer_id, leaving.or(peer.departure(now, limit))?))
        });
        let absent = self.other_players().filter(|(_, player)| self.is_absent(now, player));
        let stalled = self.laggard.filter(|&(_, since)| now - since > STALL_LIMIT);
        let is_relieved = self.other_players().any(|(_, player)| player.is(SyncState::Seated));
        let standing_in = is_relieved && epoch.has_role(self.me, Role::Spectator);
        let newcomer = epoch.members.iter().find(|member| {
            let peer = self.peers.get(&member.peer_id).filter(|peer| peer.is_alive(now));
            let theirs =
                peer.and_then(RemotePeer::member_state).filter(|theirs| theirs.epoch == epoch.id);
            theirs.is_some_and(|theirs| theirs.sync_state == SyncState::Ready)
                && member.role != Role::Spectator
                && !epoch.seats.contains(&member.peer_id)
                && epoch.seats.len() < MAX_PLAYERS
        });
        let newcomer = newcomer.map(|member| member.peer_id);
        let delays = (self.live_peers(now))
            .filter(|(peer_id, _)| epoch.seats.contains(peer_id) || newcomer == Some(*peer_id))
            .filter_map(|(_, player)| Some(player.heartbeat.as_ref()?.delay.min(MAX_DELAY)));
        ChangePlan {
            departures: departures.collect(),
            unseated: (absent.map(|(peer_id, _)| peer_id))
                .chain(stalled.map(|((peer_id, _), _)| peer_id))
                .chain(standing_in.then_some(self.me))
                .collect(),
            newcomer,
            delay: delays.fold(self.needed_delay(now, mesh), u8::max),
            proposals,
        }
    }

    pub(super) fn reason_to_change(&self, now: Duration, mesh: &Mesh) -> Option<&'static str> {
        let (plan, delay) = (self.plan(now, mesh), self.epoch.delay);
        let is_mistimed = plan.delay >= delay + TOO_SHORT || plan.delay + TOO_LONG <= delay;
        let may_retime = self.epoch.seats.len() > 1 && now - self.entered > DELAY_HOLD_TIME;
        let is_long = self.seat.as_ref().is_some_and(|seat| seat.is_near_frame_limit());
        plan.reason()
            .or((is_mistimed && may_retime).then_some("the input delay must change"))
            .or(is_long.then_some("the epoch is near its limit of frames"))
    }

    /// The commit, once every player has promised or has been given up.
    pub(super) fn coordinate(&self, now: Duration, mesh: &Mesh) -> Option<Commit> {
        let change = self.change.as_ref()?;
        let (mut plan, expelled) = (self.plan(now, mesh), self.expelled(now));
        let is_overdue = now - change.since > RESPONSE_LIMIT;
        let mut voters: Vec<(PeerId, &Promise)> = vec![(self.me, &change.promise)];
        for (peer_id, player) in self.other_players() {
            if !player.is_alive(now) || expelled.contains(&peer_id) || self.is_absent(now, player) {
                continue;
            }
            let follows =
                player.member_state().is_some_and(|theirs| theirs.follows == Some(self.me));
            let promise = player.connection.promise.as_ref();
            let promise = promise.filter(|promise| follows && promise.epoch == self.epoch.id);
            let can_play = !voters.iter().any(|&(voter, _)| self.are_apart(peer_id, voter));
            match promise {
                Some(promise) if !promise.fits(&self.epoch, &change.promise) => {
                    plan.departures.push((peer_id, Departure::ProtocolViolation));
                }
                Some(promise) if can_play => voters.push((peer_id, promise)),
                _ if is_overdue => plan.departures.push((peer_id, Departure::Silent)),
                _ => return None,
            }
        }
        Some(plan.commit(&self.epoch, &voters))
    }

    /// Whether either of two players has lost the other.
    fn are_apart(&self, one: PeerId, other: PeerId) -> bool {
        let suspects = |who: PeerId, whom: PeerId| {
            let theirs = self.peers.get(&who).and_then(RemotePeer::member_state);
            theirs.is_some_and(|theirs| theirs.suspects.contains(&whom))
        };
        suspects(one, other) || suspects(other, one)
    }
}
