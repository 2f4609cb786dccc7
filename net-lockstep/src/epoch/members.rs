//! Who may come in, and what owners may decide.

use std::net::SocketAddr;

use serde::{Deserialize, Serialize};

use super::{Epoch, Known, Member};
use crate::identity::{PublicKey, Tag, Visit};
use crate::invite::InviteSecret;
use crate::limits::{MAX_ADDRESSES, MAX_IDENTITIES, MAX_PLAYERS, MAX_SPECTATORS};
use crate::{Departure, MemberId, Refusal, Role, Ruling, names};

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

/// Somebody who has shown a sponsor their key, and the invite or the password.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Candidate {
    pub(crate) key: PublicKey,
    pub(crate) visit: Visit,
    pub(crate) name: String,
    pub(crate) is_spectator: bool,
    pub(crate) addresses: Vec<SocketAddr>,
    /// Where it found its sponsor, which is worth trying for others too.
    pub(crate) dialled: SocketAddr,
}

/// What a member asks the coordinator to put into the next epoch.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Wish {
    Admit(Candidate),
    Rule(MemberId, Ruling),
    /// Revoke every invite, by putting this secret in place of theirs.
    Revoke(InviteSecret),
}

impl Member {
    pub(super) fn new(who: (PublicKey, Visit), id: MemberId, name: String, role: Role) -> Self {
        let ((key, visit), addresses) = (who, Vec::new());
        let tag = key.tag(visit);
        Self { tag, visit, id, name, role, addresses, issued: 0, wishes: 0, seated_from: 0 }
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

    pub(super) fn member_mut(&mut self, tag: Tag) -> Option<&mut Member> {
        self.members.iter_mut().find(|member| member.tag == tag)
    }

    pub(super) fn remove(&mut self, tag: Tag, how: Departure) {
        if let Some(place) = self.members.iter().position(|member| member.tag == tag) {
            self.departed.push((tag, self.members.remove(place).name, how));
            self.seats.retain(|&seat| seat != tag);
        }
    }

    /// The member with this key, who must have gone before the key can come in again.
    pub(crate) fn holder_of(&self, key: PublicKey) -> Option<Tag> {
        let id = self.known.iter().position(|known| known.key == key)?;
        self.by_id(MemberId(id as u16)).map(|member| member.tag)
    }

    /// The member whom a wish of `from` would put out.
    pub(crate) fn put_out_by(&self, from: Tag, wish: &Wish) -> Option<Tag> {
        match *wish {
            Wish::Rule(id, Ruling::Kick | Ruling::Ban) if self.has_role(from, Role::Owner) => {
                self.by_id(id).map(|member| member.tag)
            }
            _ => None,
        }
    }

    /// Answers a wish, which comes to nothing if it is not allowed. The `coordinator` must stay.
    pub(super) fn grant(&mut self, from: Tag, wish: &Wish, coordinator: Tag) -> Option<()> {
        self.member_mut(from)?.wishes += 1;
        let put_out = self.put_out_by(from, wish);
        if put_out == Some(coordinator) {
            return None;
        }
        match *wish {
            Wish::Admit(ref candidate) => self.admit(from, candidate)?,
            Wish::Rule(id, Ruling::Role(role)) if self.has_role(from, Role::Owner) => {
                self.has_place(id, role).ok()?;
                self.set_role(self.by_id(id)?.tag, role);
            }
            Wish::Revoke(secret) if self.has_role(from, Role::Owner) => {
                self.access = Access { secret, was_revoked: true, ..self.access };
            }
            Wish::Rule(_, Ruling::Role(_)) | Wish::Revoke(_) => {}
            Wish::Rule(_, Ruling::Kick) => self.remove(put_out?, Departure::Kicked),
            Wish::Rule(id, Ruling::Ban) => {
                self.remove(put_out?, Departure::Banned);
                self.known[usize::from(id.0)].is_banned = true;
            }
        }
        Some(())
    }

    fn admit(&mut self, sponsor: Tag, candidate: &Candidate) -> Option<()> {
        let (id, role) =
            self.place_for(candidate).ok().filter(|&(id, _)| self.by_id(id).is_none())?;
        if usize::from(id.0) == self.known.len() {
            self.known.push(Known { key: candidate.key, role: Role::Builder, is_banned: false });
        }
        let taken: Vec<String> = self.members.iter().map(|member| member.name.clone()).collect();
        let name = names::distinct(&candidate.name, &taken);
        let mut member = Member::new((candidate.key, candidate.visit), id, name, role);
        candidate.addresses.iter().for_each(|&address| member.add_address(address));
        self.members.push(member);
        self.member_mut(sponsor)?.add_address(candidate.dialled);
        Some(())
    }

    fn set_role(&mut self, tag: Tag, role: Role) {
        if let Some(member) = self.member_mut(tag) {
            member.role = role;
            let id = usize::from(member.id.0);
            self.known[id].role = role;
        }
    }

    /// A game with no owner present gives that role to the builder who has been in it longest.
    pub(super) fn find_owner(&mut self) {
        let first = |role: Role| self.members.iter().find(|member| member.role == role);
        if first(Role::Owner).is_none()
            && let Some(heir) = first(Role::Builder)
        {
            self.set_role(heir.tag, Role::Owner);
        }
    }
}
