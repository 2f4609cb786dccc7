//! The sides of a split game: whom this member has lost, what it tells them of its own side, and
//! the rule for which side yields.

use std::cmp::Reverse;
use std::net::SocketAddr;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{Game, State};
use crate::identity::{PeerId, PublicKey};
use crate::invite::InviteSecret;
use crate::limits::{MAX_ADDRESSES, MAX_LOST};
use crate::mesh::Mesh;
use crate::wire::{Message, Rank, Side, SideRequest};
use crate::{Departure, Event, Role};

/// The members who have gone without a word, with where they may be. The latest come first.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Lost(Vec<(PublicKey, Vec<SocketAddr>)>);

impl Lost {
    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &(PublicKey, Vec<SocketAddr>)> {
        self.0.iter().take(MAX_LOST)
    }

    fn contains(&self, key: PublicKey) -> bool {
        self.0.iter().any(|&(lost, _)| lost == key)
    }

    fn add(&mut self, key: PublicKey, addresses: impl IntoIterator<Item = SocketAddr>) {
        if !self.contains(key) {
            self.0.insert(0, (key, Vec::new()));
            self.0.truncate(MAX_LOST);
        }
        let Some((_, known)) = self.0.iter_mut().find(|(lost, _)| *lost == key) else { return };
        for address in addresses {
            if !known.contains(&address) {
                known.insert(0, address);
                known.truncate(2 * MAX_ADDRESSES);
            }
        }
    }

    fn remove(&mut self, key: PublicKey) {
        self.0.retain(|&(lost, _)| lost != key);
    }
}

impl Game {
    /// Takes note of a member whom the next epoch lacks.
    pub(super) fn lose(&mut self, peer_id: PeerId, how: Departure, mesh: &Mesh) {
        let Some(key) = self.epoch.key_of(peer_id) else { return };
        match how {
            Departure::Silent | Departure::ProtocolViolation => {
                self.lost.add(key, mesh.addresses(peer_id));
            }
            Departure::Left => self.lost.remove(key),
            Departure::Kicked | Departure::Banned => {
                self.lost.remove(key);
                self.removed.truncate(MAX_LOST);
                self.removed.push_front(peer_id);
            }
        }
    }

    /// Whom to look for: those who were lost, and the members who are silent now.
    pub(crate) fn sought(&mut self, now: Duration, mesh: &Mesh) -> &Lost {
        for (&peer_id, peer) in &self.peers {
            let Some(key) = self.epoch.key_of(peer_id) else { continue };
            if peer.is_silent(now) {
                self.lost.add(key, mesh.addresses(peer_id));
            } else if peer.is_alive(now) && peer.heartbeat.is_some() {
                self.lost.remove(key);
            }
        }
        &self.lost
    }

    /// Everybody through whom this game could be found again.
    pub(crate) fn acquaintances(&self, mesh: &Mesh) -> Lost {
        let mut all = self.lost.clone();
        for &peer_id in self.peers.keys() {
            if let Some(key) = self.epoch.key_of(peer_id) {
                all.add(key, mesh.addresses(peer_id));
            }
        }
        all
    }

    pub(crate) fn secret(&self) -> InviteSecret {
        self.epoch.access.secret
    }

    pub(crate) fn has_revoked(&self) -> bool {
        self.epoch.access.was_revoked
    }

    /// Begins as a program that was in a game, and has nothing left of it but this.
    pub(crate) fn look_for(&mut self, secret: InviteSecret, members: Lost) {
        (self.epoch.access.secret, self.lost) = (secret, members);
    }

    /// Goes over from `old` to this game, which has just had its snapshot.
    pub(crate) fn succeed(&mut self, old: &Self, old_mesh: &mut Mesh) {
        self.lost = old.acquaintances(old_mesh);
        self.checks.compared = old.checks.compared;
        self.events.push_front(Event::Rejoined);
        old.say_goodbye(Departure::Silent, old_mesh);
    }

    pub(crate) fn has_snapshot(&self) -> bool {
        self.state == State::Loading
    }

    /// None while it waits, has no state or is ending, since then it can take nobody in.
    fn rank(&self, now: Duration) -> Option<Rank> {
        let builders = self.epoch.members.iter().filter_map(|member| {
            let was_away = match self.peers.get(&member.peer_id) {
                None => self.woke.is_some(),
                Some(peer) if peer.is_alive(now) => peer.member_state()?.was_away,
                Some(_) => return None,
            };
            (member.role != Role::Spectator).then_some((member.id, was_away))
        });
        let builders: Vec<_> = builders.collect();
        Some(Rank {
            builders: builders.len() as u8,
            stayed_awake: builders.iter().any(|&(_, was_away)| !was_away),
            eldest: Reverse(builders.iter().map(|&(id, _)| id).min()),
            first_seat: *self.present_players(now).first()?,
        })
        .filter(|_| !self.is_waiting() && self.state != State::Missing)
    }

    /// Tells somebody who has the game's secret how this side stands, and where they are is
    /// remembered, since they may have moved.
    pub(super) fn answer_search(
        &mut self,
        now: Duration,
        from: PeerId,
        request: &SideRequest,
        mesh: &mut Mesh,
    ) {
        let Some(link) = mesh.link(from) else { return };
        let key = link.session.other.key;
        let has_asker = self.epoch.key_of(request.member) == Some(key);
        let is_invited = request.invite == self.secret().proof(&link.session.binding);
        let is_welcome = has_asker || is_invited && !self.removed.contains(&request.member);
        if is_welcome && (self.lost.contains(key) || self.epoch.knows(key) && !has_asker) {
            self.lost.add(key, link.address());
        }
        if self.epoch.number > 0 && self.phase.is_playing() {
            let side = is_welcome.then(|| Side {
                member: self.me,
                has_asker,
                is_full: self.epoch.is_full_for(key),
                players: self.present_players(now),
                rank: self.rank(now).filter(|_| !self.is_yielding),
            });
            mesh.send(from, &Message::SideResponse(side));
        }
    }

    /// Whether to give up this side for that of the lost member with this `key`.
    pub(crate) fn yields_to(&self, now: Duration, key: PublicKey, theirs: &Side) -> bool {
        // A program that has just started has no side, and may be what the others are waiting for.
        if self.epoch.number == 0 {
            return true;
        }
        let peer = self.peers.get(&theirs.member);
        let is_only_silent = theirs.has_asker && peer.is_some_and(|it| !self.is_foreign(it));
        let ours = self.present_players(now);
        let is_one_game = is_only_silent || theirs.players.iter().any(|it| ours.contains(it));
        // One who was banned or made a spectator must not get round that by claiming a side.
        !is_one_game && !self.epoch.is_restricted(key) && theirs.rank > self.rank(now)
    }

    /// Whether it has yet to be admitted.
    pub(crate) fn is_outside(&self) -> bool {
        self.epoch.number == 0 && self.peers.is_empty()
    }

    pub(crate) fn may_search(&self) -> bool {
        self.phase.is_playing()
    }
}
