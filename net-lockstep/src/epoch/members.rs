//! The rules of membership: who may join, and what owners may decide. A member asks for a change
//! with a [`Proposal`], which the coordinator applies to the next epoch.

use std::net::SocketAddr;

use serde::{Deserialize, Serialize};

use super::{Epoch, Known, Member};
use crate::identity::{Incarnation, PeerId, PublicKey};
use crate::invite::InviteSecret;
use crate::limits::{MAX_ADDRESSES, MAX_IDENTITIES, MAX_PLAYERS, MAX_SPECTATORS};
use crate::{Departure, MemberId, Moderation, Refusal, Role, names};

/// What a joiner must have, at whichever member it asks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Access {
    pub(crate) secret: InviteSecret,
    /// Whether no invite is needed.
    pub(crate) is_open: bool,
    /// From then on the password no longer does in place of an invite, since whoever the owner
    /// meant to keep out has it too.
    pub(crate) was_revoked: bool,
}

/// Somebody who has shown an inviter their key, and the invite or the password.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Candidate {
    pub(crate) key: PublicKey,
    pub(crate) incarnation: Incarnation,
    pub(crate) name: String,
    pub(crate) is_spectator: bool,
    pub(crate) addresses: Vec<SocketAddr>,
    /// Where it found its inviter, which is worth trying for others too.
    pub(crate) dialled: SocketAddr,
}

/// What a member asks the coordinator to put into the next epoch.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Proposal {
    Admit(Candidate),
    Moderate(MemberId, Moderation),
    /// Revoke every invite, by putting this secret in place of theirs.
    Revoke(InviteSecret),
}

impl Member {
    pub(super) fn new(
        who: (PublicKey, Incarnation),
        id: MemberId,
        name: String,
        role: Role,
    ) -> Self {
        let ((key, incarnation), addresses) = (who, Vec::new());
        let peer_id = key.peer_id(incarnation);
        Self {
            peer_id,
            incarnation,
            id,
            name,
            role,
            addresses,
            issued: 0,
            proposals: 0,
            seated_from: 0,
        }
    }

    fn add_address(&mut self, address: SocketAddr) {
        let (ip, is_new) = (address.ip(), !self.addresses.contains(&address));
        let is_usable = !ip.is_unspecified() && !ip.is_multicast() && address.port() != 0;
        if is_new && is_usable && self.addresses.len() < MAX_ADDRESSES {
            self.addresses.push(address);
        }
    }
}

impl Epoch {
    /// Whether there is a place in `role` for `id`, leaving aside any that it has now.
    pub(crate) fn has_place(&self, id: MemberId, role: Role) -> Result<(), Refusal> {
        let is_spectator = role == Role::Spectator;
        let alike = (self.members.iter())
            .filter(|member| member.id != id && (member.role == Role::Spectator) == is_spectator);
        match (is_spectator, alike.count()) {
            (true, MAX_SPECTATORS..) => Err(Refusal::FullOfSpectators),
            (false, MAX_PLAYERS..) => Err(Refusal::Full),
            _ => Ok(()),
        }
    }

    /// Whether a builder with this key would be refused for want of a place.
    pub(crate) fn is_full_for(&self, key: PublicKey) -> bool {
        let place = self.known.iter().position(|known| known.key == key);
        self.has_place(MemberId(place.unwrap_or(self.known.len()) as u16), Role::Builder).is_err()
    }

    /// The id and role that a candidate would have.
    pub(crate) fn place_for(&self, candidate: &Candidate) -> Result<(MemberId, Role), Refusal> {
        let place = self.known.iter().position(|known| known.key == candidate.key);
        let role = match place.map(|place| self.known[place]) {
            _ if !names::is_valid(&candidate.name) => return Err(Refusal::BadName),
            None if self.known.len() >= MAX_IDENTITIES => return Err(Refusal::TooManyIdentities),
            Some(known) if known.is_banned => return Err(Refusal::Banned),
            _ if candidate.is_spectator => Role::Spectator,
            known => known.map_or(Role::Builder, |known| known.role),
        };
        let id = MemberId(place.unwrap_or(self.known.len()) as u16);
        self.has_place(id, role).map(|()| (id, role))
    }

    pub(super) fn member_mut(&mut self, peer_id: PeerId) -> Option<&mut Member> {
        self.members.iter_mut().find(|member| member.peer_id == peer_id)
    }

    pub(super) fn remove(&mut self, peer_id: PeerId, how: Departure) {
        if let Some(place) = self.members.iter().position(|member| member.peer_id == peer_id) {
            self.departed.push((peer_id, self.members.remove(place).name, how));
            self.seats.retain(|&seat| seat != peer_id);
        }
    }

    /// The member with this key, who must have gone before the key can come in again.
    pub(crate) fn holder_of(&self, key: PublicKey) -> Option<PeerId> {
        let id = self.known.iter().position(|known| known.key == key)?;
        self.by_id(MemberId(id as u16)).map(|member| member.peer_id)
    }

    pub(crate) fn key_of(&self, peer_id: PeerId) -> Option<PublicKey> {
        Some(self.known.get(usize::from(self.id_of(peer_id)?.0))?.key)
    }

    /// Whether this key has ever been in the game.
    pub(crate) fn knows(&self, key: PublicKey) -> bool {
        self.known.iter().any(|known| known.key == key)
    }

    /// Whether an owner has banned this key, or made it a spectator.
    pub(crate) fn is_restricted(&self, key: PublicKey) -> bool {
        let mut known = self.known.iter();
        known.any(|it| it.key == key && (it.is_banned || it.role == Role::Spectator))
    }

    /// The member whom a proposal of `from` would kick or ban.
    pub(crate) fn expelled_by(&self, from: PeerId, proposal: &Proposal) -> Option<PeerId> {
        match *proposal {
            Proposal::Moderate(id, Moderation::Kick | Moderation::Ban)
                if self.has_role(from, Role::Owner) =>
            {
                self.by_id(id).map(|member| member.peer_id)
            }
            _ => None,
        }
    }

    /// Answers a proposal, which comes to nothing if it is not allowed. The `coordinator` must
    /// stay.
    pub(super) fn grant(
        &mut self,
        from: PeerId,
        proposal: &Proposal,
        coordinator: PeerId,
    ) -> Option<()> {
        self.member_mut(from)?.proposals += 1;
        let expelled = self.expelled_by(from, proposal);
        if expelled == Some(coordinator) {
            return None;
        }
        match *proposal {
            Proposal::Admit(ref candidate) => self.admit(from, candidate)?,
            Proposal::Moderate(id, Moderation::SetRole(role))
                if self.has_role(from, Role::Owner) =>
            {
                self.has_place(id, role).ok()?;
                self.set_role(self.by_id(id)?.peer_id, role);
            }
            Proposal::Revoke(secret) if self.has_role(from, Role::Owner) => {
                self.access = Access { secret, was_revoked: true, ..self.access };
            }
            Proposal::Moderate(_, Moderation::SetRole(_)) | Proposal::Revoke(_) => {}
            Proposal::Moderate(_, Moderation::Kick) => self.remove(expelled?, Departure::Kicked),
            Proposal::Moderate(id, Moderation::Ban) => {
                self.remove(expelled?, Departure::Banned);
                self.known[usize::from(id.0)].is_banned = true;
            }
        }
        Some(())
    }

    fn admit(&mut self, inviter: PeerId, candidate: &Candidate) -> Option<()> {
        let (id, role) =
            self.place_for(candidate).ok().filter(|&(id, _)| self.by_id(id).is_none())?;
        if usize::from(id.0) == self.known.len() {
            self.known.push(Known { key: candidate.key, role: Role::Builder, is_banned: false });
        }
        let taken: Vec<String> = self.members.iter().map(|member| member.name.clone()).collect();
        let name = names::distinct(&candidate.name, &taken);
        let mut member = Member::new((candidate.key, candidate.incarnation), id, name, role);
        candidate.addresses.iter().for_each(|&address| member.add_address(address));
        self.members.push(member);
        self.member_mut(inviter)?.add_address(candidate.dialled);
        Some(())
    }

    fn set_role(&mut self, peer_id: PeerId, role: Role) {
        if let Some(member) = self.member_mut(peer_id) {
            member.role = role;
            let id = usize::from(member.id.0);
            self.known[id].role = role;
        }
    }

    /// A game with no owner present gives that role to the builder who has been in it longest.
    pub(super) fn find_owner(&mut self) {
        let first = |role: Role| self.members.iter().find(|member| member.role == role);
        if first(Role::Owner).is_none()
            && let Some(successor) = first(Role::Builder)
        {
            self.set_role(successor.peer_id, Role::Owner);
        }
    }
}
