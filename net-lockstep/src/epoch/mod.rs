//! An epoch: a stretch of frames with fixed members, seats and input delay.
//!
//! Its id is a hash of all of it and of its parent's id. Peers in one epoch therefore have one
//! history, and the two sides of a partition can never take each other's frames.
//!
//! All here is data and pure functions. `change` builds the next epoch, with `members` for
//! proposals and `vote` for desyncs.

mod change;
mod members;
mod vote;

use std::fmt;
use std::net::SocketAddr;

use serde::{Deserialize, Serialize};
use tracing::info;

pub(crate) use self::change::{ChangePlan, Commit, DueCounts, Promise};
pub(crate) use self::members::{Access, Candidate, Proposal};
use crate::identity::{Incarnation, PeerId, PublicKey};
use crate::limits::{MAX_ADDRESSES, MAX_DELAY, MAX_IDENTITIES, MAX_PLAYERS, MAX_SPECTATORS};
use crate::mesh::PeerIdentity;
use crate::{Desync, Roster, codec, event, names};

/// Counts from other peers are refused above this, so that sums of them cannot overflow.
pub(crate) const LARGEST_COUNT: u64 = 1 << 60;

/// The lasting number of one identity in one game. The first host's is 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct MemberId(pub u16);

/// What a member may do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Role {
    /// Builds, and may give roles, kick, ban and end the game.
    Owner,
    /// Edits the world and sets the speed.
    Builder,
    /// Watches and chats.
    Spectator,
}

impl fmt::Display for Role {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Owner => "owner",
            Self::Builder => "builder",
            Self::Spectator => "spectator",
        })
    }
}

/// What an owner can decide about another member.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Moderation {
    /// Give this role, which the member keeps on coming back.
    SetRole(Role),
    /// Remove the member.
    Kick,
    /// Remove the member, and refuse that identity for the rest of the game.
    Ban,
}

/// How a member departed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
pub enum Departure {
    /// Of its own accord.
    #[error("left")]
    Left,
    /// It crashed or was cut off. If it still runs, it looks for a way back.
    #[error("went silent")]
    Silent,
    /// It sent what no correct peer sends.
    #[error("broke the network protocol")]
    ProtocolViolation,
    /// By an owner.
    #[error("was kicked")]
    Kicked,
    /// By an owner.
    #[error("was banned")]
    Banned,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct EpochId([u8; 8]);

/// What a game remembers of an identity, present or not.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Known {
    key: PublicKey,
    role: Role,
    is_banned: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Member {
    pub(crate) peer_id: PeerId,
    incarnation: Incarnation,
    pub(crate) id: MemberId,
    name: String,
    pub(crate) role: Role,
    pub(crate) addresses: Vec<SocketAddr>,
    /// How many of its commands earlier epochs ran.
    pub(crate) issued: u64,
    /// How many of its proposals have been answered.
    pub(crate) proposals: u64,
    /// The frame from which it has had a seat without a break.
    pub(crate) seated_from: u64,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Epoch {
    pub(crate) id: EpochId,
    pub(crate) parent: EpochId,
    pub(crate) number: u64,
    /// How many frames came before it.
    pub(crate) start: u64,
    pub(crate) delay: u8,
    /// The seats that the first frame waits for, or 0 once the game has begun.
    pub(crate) wanted_seats: u8,
    pub(crate) access: Access,
    /// In the order that they came.
    pub(crate) members: Vec<Member>,
    /// The players, whom frames wait for, in the order that they took their seats.
    pub(crate) seats: Vec<PeerId>,
    /// By member id.
    known: Vec<Known>,
    /// Who was in the parent and is not in this.
    pub(crate) departed: Vec<(PeerId, String, Departure)>,
    /// The first bad frame, the outvoted and the winners, if the parent ended in a desync.
    verdict: Option<(u64, Vec<MemberId>, Vec<MemberId>)>,
}

impl Epoch {
    pub(crate) fn first(host: PeerIdentity, name: String, players: u8, access: Access) -> Self {
        let mut epoch = Self {
            number: 1,
            wanted_seats: players,
            access,
            members: vec![Member::new(
                (host.key, host.incarnation),
                MemberId(0),
                name,
                Role::Owner,
            )],
            seats: vec![host.peer_id()],
            known: vec![Known { key: host.key, role: Role::Owner, is_banned: false }],
            ..Self::default()
        };
        epoch.seal();
        epoch
    }

    /// The beginning of the next epoch, which is this one with no departures or desync.
    fn child(&self, start: u64) -> Self {
        let (parent, number) = (self.id, self.number + 1);
        Self { parent, number, start, departed: Vec::new(), verdict: None, ..self.clone() }
    }

    fn seal(&mut self) {
        if self.seats.len() >= self.wanted_seats.into() {
            self.wanted_seats = 0;
        }
        if self.seats.len() == 1 {
            self.delay = 0;
        }
        self.id = self.hash();
    }

    fn hash(&self) -> EpochId {
        let bytes = codec::encode(self);
        EpochId(codec::digest(&[&bytes[size_of::<EpochId>()..]]))
    }

    pub(crate) fn member(&self, peer_id: PeerId) -> Option<&Member> {
        self.members.iter().find(|member| member.peer_id == peer_id)
    }

    pub(crate) fn by_id(&self, id: MemberId) -> Option<&Member> {
        self.members.iter().find(|member| member.id == id)
    }

    pub(crate) fn id_of(&self, peer_id: PeerId) -> Option<MemberId> {
        self.member(peer_id).map(|member| member.id)
    }

    pub(crate) fn has_role(&self, peer_id: PeerId, role: Role) -> bool {
        self.member(peer_id).is_some_and(|member| member.role == role)
    }

    /// The members with seats, in the seats' order.
    pub(crate) fn players(&self) -> impl Iterator<Item = &Member> {
        self.seats.iter().filter_map(|&peer_id| self.member(peer_id))
    }

    /// Whether it is within every bound, and each member is who its key says.
    pub(crate) fn is_valid(&self) -> bool {
        let is_member = |(place, member): (usize, &Member)| {
            let key = self.known.get(usize::from(member.id.0)).map(|known| known.key);
            key.is_some_and(|key| key.peer_id(member.incarnation) == member.peer_id)
                && self.members[..place]
                    .iter()
                    .all(|earlier| earlier.id != member.id && earlier.peer_id != member.peer_id)
                && names::is_valid(&member.name)
                && member.addresses.len() <= MAX_ADDRESSES
                && member.issued.max(member.proposals) <= LARGEST_COUNT
        };
        let is_seat = |(place, &peer_id): (usize, &PeerId)| {
            self.member(peer_id).is_some() && !self.seats[..place].contains(&peer_id)
        };
        let most = MAX_PLAYERS + MAX_SPECTATORS;
        self.members.len().max(self.departed.len()) <= most
            && (1..=MAX_PLAYERS).contains(&self.seats.len())
            && self.known.len() <= MAX_IDENTITIES
            && self.delay <= MAX_DELAY
            && (1..=LARGEST_COUNT).contains(&self.number)
            && self.start <= LARGEST_COUNT
            && self.members.iter().enumerate().all(is_member)
            && self.seats.iter().enumerate().all(is_seat)
            && self.departed.iter().all(|(_, name, _)| names::is_valid(name))
            && self.verdict.iter().all(|(_, odd, winners)| odd.len() + winners.len() <= most)
            && self.id == self.hash()
    }

    /// Whether it can come after `parent`. An id never passes to another key, so not even a
    /// coordinator can issue commands as somebody else.
    pub(crate) fn may_follow(&self, parent: &Self) -> bool {
        let keys = |epoch: &Self| epoch.known.iter().map(|known| known.key).collect::<Vec<_>>();
        (self.parent, self.number) == (parent.id, parent.number + 1)
            && keys(self).starts_with(&keys(parent))
            && self.is_valid()
    }

    pub(crate) fn desync(&self) -> Option<Desync> {
        let (frame, outvoted, winners) = self.verdict.clone()?;
        Some(Desync { frame, outvoted, winners })
    }

    /// Logs how it differs from the epoch that this peer was in.
    pub(crate) fn log_changes(&self, before: &Self) {
        let Self { number, start, delay, seats, .. } = self;
        info!(epoch = number, start, delay, ?seats, "entered an epoch");
        if let Some((frame, outvoted, winners)) = &self.verdict {
            info!(frame, ?outvoted, ?winners, "desync vote");
        }
        for (peer, name, how) in &self.departed {
            info!(?peer, name, %how, "member departed");
        }
        for Member { peer_id: peer, id, name, role, .. } in &self.members {
            match before.member(*peer) {
                None => info!(?peer, id = id.0, name, %role, "new member"),
                Some(earlier) if earlier.role != *role => info!(?peer, name, %role, "role changed"),
                Some(_) => {}
            }
        }
        if before.number > 0 && self.access != before.access {
            info!("invites revoked");
        }
    }

    pub(crate) fn roster(&self) -> Roster {
        let members = self.members.iter().map(|member| event::Member {
            id: member.id,
            name: member.name.clone(),
            role: member.role,
            is_seated: self.seats.contains(&member.peer_id),
        });
        Roster {
            members: members.collect(),
            departed: self.departed.iter().map(|(_, name, how)| (name.clone(), *how)).collect(),
            awaited: self.wanted_seats.saturating_sub(self.seats.len() as u8),
            delay: self.delay,
            epoch: self.id,
        }
    }
}
