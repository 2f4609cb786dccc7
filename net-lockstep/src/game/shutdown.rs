//! Shutting down: at the end of the game, on leaving, or on being kicked or banned. A peer stays,
//! for a limited time, until the others need nothing more from it, and then says goodbye.

use std::time::Duration;

use tracing::info;

use super::remote_peer::RemotePeer;
use super::{Game, State};
use crate::identity::PeerId;
use crate::limits::FINISH_LIMIT;
use crate::mesh::Mesh;
use crate::wire::{Message, SyncState};
use crate::{Departure, NetError, Role};

/// How long a leaver waits for the others to agree on its last frame.
const LEAVING_LIMIT: Duration = Duration::from_secs(2);
/// How long the last goodbye is repeated.
const CLOSING_SPAN: Duration = Duration::from_millis(200);

/// How near this member is to shutting down.
#[derive(Default)]
pub(super) struct Phase {
    goal: Goal,
    /// When it took up that goal, and when it had nothing more to wait for.
    since: Option<Duration>,
    closing: Option<Duration>,
    is_over: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Goal {
    #[default]
    Play,
    Finish,
    Leave,
}

impl Phase {
    pub(super) fn is_playing(&self) -> bool {
        self.goal == Goal::Play
    }
}

impl Game {
    /// The caller has come to the end of the game, as every other will at the same frame.
    pub(crate) fn finish(&mut self) {
        if self.phase.is_playing() {
            self.phase.goal = Goal::Finish;
        }
    }

    pub(crate) fn leave(&mut self) {
        if !self.is_leaving() {
            (self.phase.goal, self.phase.since) = (Goal::Leave, None);
        }
    }

    pub(crate) fn end(&mut self) {
        self.phase.is_over = true;
    }

    pub(crate) fn is_leaving(&self) -> bool {
        self.phase.goal == Goal::Leave
    }

    pub(super) fn is_closing(&self) -> bool {
        self.phase.closing.is_some()
    }

    pub(crate) fn is_over(&self) -> bool {
        self.phase.is_over
    }

    /// Whether the caller has run every frame, and is known to have the game's state.
    pub(super) fn is_finished(&self) -> bool {
        self.phase.goal == Goal::Finish
            && self.state == State::Synced
            && self.log.is_drained()
            && self.checks.agreed() == self.log.end().frames
    }

    /// Whether a live member needs nothing more from this one.
    fn is_served(&self, peer_id: PeerId, peer: &RemotePeer) -> bool {
        let is_level = peer.heartbeat.as_ref().is_some_and(|heartbeat| {
            let has_state = !peer.is(SyncState::Empty) && !peer.is(SyncState::Outvoted);
            has_state && heartbeat.position == self.log.end().position
        });
        let is_done = match self.phase.goal {
            _ if self.seat.is_none() || peer.is_leaving() => true,
            // The other players part from a leaver once they have agreed on its last frame.
            Goal::Leave if self.epoch.seats.contains(&peer_id) => false,
            Goal::Leave => is_level || self.other_players().next().is_some(),
            _ if self.epoch.has_role(peer_id, Role::Spectator) => is_level,
            _ => is_level && peer.member_state().is_some_and(|theirs| theirs.is_finished),
        };
        is_done && peer.connection.direct.sender.is_idle()
    }

    pub(super) fn approach_end(&mut self, now: Duration) {
        let (is_ready, limit) = match self.phase.goal {
            Goal::Play => return,
            Goal::Finish => (self.is_finished() && self.change.is_none(), FINISH_LIMIT),
            Goal::Leave => (true, LEAVING_LIMIT),
        };
        let is_overdue = now - *self.phase.since.get_or_insert(now) > limit;
        let are_served = || self.live_peers(now).all(|(peer_id, one)| self.is_served(peer_id, one));
        if !self.is_closing() && (is_overdue || is_ready && are_served()) {
            info!(leaving = self.is_leaving(), timed_out = is_overdue, "saying goodbye");
            self.phase.closing = Some(now);
        }
        if let Some(since) = self.phase.closing {
            let is_alone = self.peers.is_empty();
            self.phase.is_over |= is_alone || now - since >= CLOSING_SPAN;
        }
    }

    pub(crate) fn say_goodbye(&self, how: Departure, mesh: &mut Mesh) {
        self.peers.keys().for_each(|&peer_id| mesh.send(peer_id, &Message::Goodbye(how)));
    }

    /// A kick or a ban is believed once every player has acted on it, and only if somebody could
    /// make it.
    pub(super) fn check_not_expelled(&self, now: Duration) -> Result<(), NetError> {
        let expulsion = self.peers.values().find_map(|peer| {
            peer.goodbye.filter(|how| matches!(how, Departure::Kicked | Departure::Banned))
        });
        let Some(how) = expulsion else { return Ok(()) };
        let has_owner = self.peers.keys().any(|&peer_id| self.epoch.has_role(peer_id, Role::Owner));
        match has_owner && !self.other_players().any(|(_, player)| player.is_alive(now)) {
            true => Err(NetError::Expelled(how)),
            false => Ok(()),
        }
    }
}
