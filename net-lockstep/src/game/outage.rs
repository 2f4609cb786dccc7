//! What a member does while players are silent. The larger side goes on without them. Any other
//! waits for them to come back, until one of its builders chooses to go on alone or time runs out.

use std::net::SocketAddr;
use std::time::Duration;

use tracing::info;

use super::Game;
use super::remote_peer::RemotePeer;
use crate::epoch::Proposal;
use crate::identity::PeerId;
use crate::limits::{RECONNECT_LIMIT, SILENCE_LIMIT, SPECTATOR_RECONNECT_LIMIT};
use crate::mesh::Mesh;
use crate::wire::{Patience, SyncState};
use crate::{Event, NetError, Reconnecting, Role};

/// When a network comes back, the players are not all heard in the same moment.
const GRACE_PERIOD: Duration = Duration::from_secs(1);
/// A player's port is tried after this much silence, so that the answer is in by the limit.
const PROBE_DELAY: Duration = Duration::from_secs(1);

/// A time for which this member has been on the smaller side.
pub(super) struct Outage {
    since: Duration,
    /// When its side was last the smaller.
    last: Duration,
    /// Every player who has been missed in it.
    missed: Vec<PeerId>,
    goes_on: bool,
}

impl Game {
    pub(super) fn patience(&self) -> Patience {
        match &self.outage {
            None => Patience::Connected,
            Some(outage) if outage.goes_on => Patience::GoingOn,
            Some(_) => Patience::Waiting,
        }
    }

    pub(crate) fn is_waiting(&self) -> bool {
        self.patience() == Patience::Waiting
    }

    /// The silent players who may still be playing somewhere.
    fn missing_players(&self, now: Duration) -> Vec<PeerId> {
        let is_accounted_for = |peer_id: PeerId| {
            self.open_proposals(now).any(|(from, proposal)| match proposal {
                Proposal::Admit(candidate) => self.epoch.holder_of(candidate.key) == Some(peer_id),
                _ => self.epoch.expelled_by(from, proposal) == Some(peer_id),
            })
        };
        let missing = self.other_players().filter(|&(peer_id, player)| {
            player.is_silent(now) && !player.is_port_closed && !is_accounted_for(peer_id)
        });
        missing.map(|(peer_id, _)| peer_id).collect()
    }

    /// Of two equal sides, the one with the longest-seated player counts as the larger, unless it
    /// was suspended. A follower is on the side of the players that it hears.
    fn is_on_larger_side(&self, now: Duration, missing: &[PeerId]) -> bool {
        if self.seat.is_none() {
            let is_waiting = |peer: &RemotePeer| peer.has_patience(Patience::Waiting);
            return self.live_peers(now).any(|(_, it)| it.is(SyncState::Seated) && !is_waiting(it));
        }
        let present = self.present_players(now);
        let mut seats = self.epoch.seats.iter();
        let first = seats.find(|peer_id| present.contains(peer_id) || missing.contains(peer_id));
        let wins_tie = first == present.first() && self.woke.is_none();
        present.len() + usize::from(wins_tie) > missing.len()
    }

    /// The players that can be heard, with this one if it has a seat, in the order of their seats.
    pub(super) fn present_players(&self, now: Duration) -> Vec<PeerId> {
        let is_present = |peer_id: &PeerId| match self.peers.get(peer_id) {
            Some(player) => player.is_alive(now),
            None => self.seat.is_some(),
        };
        self.epoch.seats.iter().copied().filter(is_present).collect()
    }

    pub(super) fn track_outage(&mut self, now: Duration) -> Result<(), NetError> {
        // What is heard straight after waking may have lain in the socket all the while.
        if let Some(woke) = self.woke
            && self.other_players().any(|(_, player)| player.last_heard > woke + SILENCE_LIMIT)
        {
            self.woke = None;
        }
        let missing = if self.is_finished() { Vec::new() } else { self.missing_players(now) };
        let is_cut_off = !missing.is_empty() && !self.is_on_larger_side(now, &missing);
        if !is_cut_off {
            let is_over = |it: &mut Outage| missing.is_empty() || now - it.last > GRACE_PERIOD;
            let is_back = |id: &PeerId| self.peers.get(id).is_some_and(|it| it.is_alive(now));
            if self.outage.take_if(is_over).is_some_and(|it| it.missed.iter().any(is_back)) {
                info!("reconnected");
                self.events.push_back(Event::Reconnected);
            }
            return Ok(());
        }
        let is_overruled = self.live_peers(now).any(|(_, peer)| {
            let is_level = peer.member_state().is_some_and(|it| it.epoch == self.epoch.id);
            is_level && peer.has_patience(Patience::GoingOn)
        });
        let is_spectator = self.epoch.has_role(self.me, Role::Spectator);
        let outage = self.outage.get_or_insert_with(|| {
            info!(?missing, "cut off, and waiting");
            Outage { since: now, last: now, missed: Vec::new(), goes_on: false }
        });
        outage.last = now;
        outage.missed.retain(|peer_id| !missing.contains(peer_id));
        outage.missed.extend(missing);
        outage.goes_on |= is_overruled || !is_spectator && now - outage.since >= RECONNECT_LIMIT;
        match !outage.goes_on && now - outage.since >= SPECTATOR_RECONNECT_LIMIT {
            true => Err(NetError::CutOff),
            false => Ok(()),
        }
    }

    /// Stops waiting for the silent players, as does everybody on this side.
    pub(crate) fn go_on_alone(&mut self) -> Result<(), NetError> {
        match &mut self.outage {
            None => Err(NetError::NotAllowed("the game is not waiting for a lost connection")),
            Some(_) if self.epoch.has_role(self.me, Role::Spectator) => {
                Err(NetError::NotAllowed("a spectator cannot go on alone"))
            }
            Some(outage) => {
                outage.goes_on = true;
                Ok(())
            }
        }
    }

    /// This program has not run for so long that the others may have given it up.
    pub(crate) fn wake(&mut self, now: Duration, gap: Duration) {
        if self.epoch.members.len() > 1 || !self.lost.is_empty() {
            info!(?gap, "woke from suspension");
            self.woke = Some(now);
            self.events.push_back(Event::Suspended(gap));
        }
    }

    pub(super) fn reconnecting(&self, now: Duration) -> Option<Reconnecting> {
        let outage = self.outage.as_ref().filter(|outage| !outage.goes_on)?;
        let rest = RECONNECT_LIMIT.saturating_sub(now - outage.since);
        Some(Reconnecting {
            missing: outage.missed.iter().filter_map(|&it| self.epoch.id_of(it)).collect(),
            alone_in: (!self.epoch.has_role(self.me, Role::Spectator)).then_some(rest),
        })
    }

    /// Where players who have fallen quiet were last heard.
    pub(crate) fn quiet_addresses(&self, now: Duration, mesh: &Mesh) -> Vec<SocketAddr> {
        let quiet = self.other_players().filter(|(_, it)| now - it.last_heard > PROBE_DELAY);
        quiet.filter_map(|(peer_id, _)| mesh.link(peer_id)?.address()).collect()
    }

    /// The machine at `address` says that nothing listens there, so whoever did has crashed.
    pub(crate) fn handle_closed_port(&mut self, address: SocketAddr, mesh: &Mesh) {
        for (&peer_id, peer) in &mut self.peers {
            peer.is_port_closed |= mesh.link(peer_id).and_then(|it| it.address()) == Some(address);
        }
    }
}
