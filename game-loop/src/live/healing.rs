//! A lost connection: telling of it, going over to the side that has stayed, and keeping what is
//! needed to come back after a crash.

use net_lockstep::{PeerStatus, Roster};

use super::journal::Tally;
use super::{Live, author_of};
use crate::Reconnecting;

#[derive(Default)]
pub(super) struct Healing {
    pub(super) is_reconnecting: bool,
    /// From yielding until the other side's world is here: whether this player's id is the same.
    pub(super) yielding: Option<bool>,
    pub(super) reconnections: u64,
}

impl Live<'_> {
    pub(super) fn reconnect(&mut self) {
        self.healing.reconnections += 1;
        self.tell_action(self.name_of(self.you), "reconnected".to_owned());
    }

    /// No order is given until the other side's roster has come.
    pub(super) fn begin_yielding(&mut self) {
        self.reconnect();
        let you = self.peer.status().you.expect("a peer with the world is a member");
        self.healing.yielding = Some(std::mem::replace(&mut self.you, you) == you);
        self.stepper.player = author_of(you);
        (self.roster, self.encoding) = (Roster::default(), None);
    }

    /// Saves the world that is about to be given up, unless it is only a past state of the other.
    pub(super) fn keep_own_version(&mut self, theirs: &Tally) {
        if !self.lost.is_empty() || !theirs.includes(&self.tally) {
            self.stepper.keep_split_version(self.watcher);
        }
    }

    /// Tells of a wait that has just begun, and returns how it stands.
    pub(super) fn watch_connection(&mut self, peer_status: &PeerStatus) -> Option<Reconnecting> {
        let reconnecting = peer_status.reconnecting.as_ref().map(|wait| Reconnecting {
            missing: wait.missing.iter().map(|&id| self.name_of(id)).collect(),
            alone_in_s: wait.alone_in.map(|rest| rest.as_millis().div_ceil(1000) as u64),
        });
        let was = std::mem::replace(&mut self.healing.is_reconnecting, reconnecting.is_some());
        match &reconnecting {
            Some(Reconnecting { missing, alone_in_s }) if !was => {
                let limit = alone_in_s.map(|it| format!("; going on alone in {it} s"));
                let (missing, limit) = (missing.join(", "), limit.unwrap_or_default());
                self.watcher.notice(&format!("reconnecting to {missing}{limit}"));
            }
            None if was => self.send_held_chat(),
            _ => {}
        }
        reconnecting
    }

    pub(super) fn keep_ticket(&mut self) {
        let Some(rejoin) = &mut self.rejoin else { return };
        let is_apart = !self.lost.is_empty() || self.edits.are_queued();
        (rejoin.ticket, rejoin.is_apart) = (self.peer.ticket().unwrap_or_default(), is_apart);
        self.stepper.keep_rejoin(rejoin);
    }
}
