//! Entering an epoch, whether it came from hosting, a commit or a feed. The remote peers, the seat,
//! the command queues and the mesh's contacts are all brought into line with it.

use std::net::SocketAddr;
use std::time::Duration;

use super::remote_peer::RemotePeer;
use super::{Game, State};
use crate::epoch::{Access, Epoch};
use crate::identity::PeerId;
use crate::invite::InviteSecret;
use crate::lockstep::Seat;
use crate::log::Entry;
use crate::mesh::{Contact, Mesh};
use crate::wire::Message;
use crate::{Departure, HostOptions};

/// How long somebody who has been removed is told so.
const GOODBYE_SPAN: Duration = Duration::from_secs(1);
const MAX_FORMER: usize = 32;

impl Game {
    /// Begins a game, with the caller's state as it is.
    pub(crate) fn host(&mut self, options: HostOptions, mesh: &mut Mesh) {
        let HostOptions { player, players, is_open, .. } = options;
        let secret = InviteSecret::from_random(mesh.random_bytes());
        let access = Access { secret, is_open, was_revoked: false };
        self.state = State::Synced;
        let epoch = Epoch::first(mesh.identity(), player.name, players, access);
        self.append(Duration::ZERO, epoch, true, mesh);
    }

    /// Begins as a joiner who knows nobody but its inviter.
    pub(crate) fn join_through(&mut self, now: Duration, inviter: Contact, mesh: &mut Mesh) {
        self.is_local = inviter.addresses.iter().any(|address| address.ip().is_loopback());
        self.peers.insert(inviter.peer_id, RemotePeer::new(now));
        mesh.set_contacts(vec![inviter]);
    }

    /// Takes up an epoch that starts where the log ends.
    pub(super) fn append(
        &mut self,
        now: Duration,
        epoch: Epoch,
        may_take_seat: bool,
        mesh: &mut Mesh,
    ) {
        self.disputed.extend(epoch.desync().map(|desync| desync.frame));
        self.log.push(Entry::Epoch(Box::new(epoch.clone())));
        self.enter(now, epoch, may_take_seat, mesh);
    }

    pub(super) fn enter(
        &mut self,
        now: Duration,
        epoch: Epoch,
        may_take_seat: bool,
        mesh: &mut Mesh,
    ) {
        epoch.log_changes(&self.epoch);
        let gone = self.peers.keys().filter(|&&peer_id| epoch.member(peer_id).is_none());
        for peer_id in gone.copied().collect::<Vec<_>>() {
            let departed = epoch.departed.iter().find(|(gone, ..)| *gone == peer_id);
            let how = departed.map_or(Departure::Silent, |&(.., how)| how);
            self.former.insert(0, (peer_id, how, now + GOODBYE_SPAN));
            self.lose(peer_id, how, mesh);
        }
        self.former.retain(|&(peer_id, ..)| epoch.member(peer_id).is_none());
        self.former.truncate(MAX_FORMER);
        self.peers.retain(|&peer_id, _| epoch.member(peer_id).is_some());
        for member in epoch.members.iter().filter(|member| member.peer_id != self.me) {
            self.peers.entry(member.peer_id).or_insert_with(|| RemotePeer::new(now));
        }
        if let Some(own) = epoch.member(self.me) {
            let answered = own.proposals.saturating_sub(self.proposals.1);
            self.proposals.0.drain(..answered.min(self.proposals.0.len() as u64) as usize);
            self.proposals.1 = own.proposals;
        }
        let may_take_seat = may_take_seat && epoch.number > self.last_seated;
        (self.epoch, self.entered) = (epoch, now);
        (self.change, self.commit, self.laggard) = (None, None, None);
        self.seat = may_take_seat.then(|| Seat::new(&self.epoch, self.me)).flatten();
        self.renew_queues();
        match self.seat {
            Some(_) => {
                (self.last_seated, self.progress) = (self.epoch.number, None);
                self.peers.values_mut().for_each(|peer| peer.connection.incoming_feed = None);
            }
            None => self.snapshots.discard(),
        }
        self.renew_contacts(mesh);
    }

    /// Commands stay where they are between two who both keep their seats, and otherwise are sent
    /// again from the first that no frame has.
    fn renew_queues(&mut self) {
        let (me, seats) = (self.me, &self.epoch.seats);
        self.queues
            .retain(|peer_id, _| *peer_id == me || self.seat.is_some() && seats.contains(peer_id));
        for (_, peer) in
            self.peers.iter_mut().filter(|(peer_id, _)| !self.queues.contains_key(peer_id))
        {
            peer.connection.commands_sent = 0;
        }
        for player in self.epoch.players().filter(|_| self.seat.is_some()) {
            self.queues.entry(player.peer_id).or_default().skip_to(player.issued);
        }
    }

    fn renew_contacts(&self, mesh: &mut Mesh) {
        let own = self.epoch.members.iter().position(|member| member.peer_id == self.me);
        let is_meant = |address: &SocketAddr| self.is_local || !address.ip().is_loopback();
        let members = self.epoch.members.iter().enumerate().filter(|&(at, _)| Some(at) != own);
        let mut contacts: Vec<Contact> = members
            .map(|(at, member)| Contact {
                peer_id: member.peer_id,
                addresses: member.addresses.iter().copied().filter(is_meant).collect(),
                is_dialled: Some(at) < own,
            })
            .collect();
        // A follower may stop without harm to the game, so it is the last choice of relay.
        contacts.sort_by_key(|contact| !self.epoch.seats.contains(&contact.peer_id));
        let former = |&(peer_id, ..): &(PeerId, Departure, Duration)| Contact {
            peer_id,
            addresses: Vec::new(),
            is_dialled: false,
        };
        contacts.extend(self.former.iter().map(former));
        mesh.set_contacts(contacts);
    }

    pub(super) fn send_goodbyes(&mut self, now: Duration, mesh: &mut Mesh) {
        self.former
            .iter()
            .for_each(|&(peer_id, how, _)| mesh.send(peer_id, &Message::Goodbye(how)));
        if self.former.pop_if(|&mut (.., until)| now > until).is_some() {
            self.renew_contacts(mesh);
        }
    }
}
