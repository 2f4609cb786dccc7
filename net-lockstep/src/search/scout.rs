//! Looking for one lost member: dialling wherever it may be, and asking how its side stands.

use std::net::SocketAddr;
use std::time::Duration;

use crate::Player;
use crate::identity::{PeerId, PublicKey};
use crate::invite::InviteSecret;
use crate::mesh::{Mesh, MeshEvent};
use crate::wire::{Message, Side, SideRequest};

const REQUEST_INTERVAL: Duration = Duration::from_millis(250);
/// How long it rests when somebody else answers, or the member is in another game.
const REST: Duration = Duration::from_secs(5);

/// A lost member's answer.
pub(super) struct Finding {
    pub(super) key: PublicKey,
    pub(super) address: SocketAddr,
    pub(super) side: Option<Side>,
}

/// It is an incarnation of its own, so that its link disturbs none that the game may still have.
pub(super) struct Scout {
    pub(super) key: PublicKey,
    addresses: Vec<SocketAddr>,
    pub(super) mesh: Mesh,
    found: Option<PeerId>,
    due: Duration,
}

impl Scout {
    pub(super) fn new(player: &Player, key: PublicKey, seed: [u8; 32]) -> Self {
        let mut mesh = Mesh::new(player, seed);
        mesh.is_hidden = true;
        Self { key, addresses: Vec::new(), mesh, found: None, due: Duration::ZERO }
    }

    /// `member` is who this player is in its own side.
    pub(super) fn advance(
        &mut self,
        now: Duration,
        addresses: &[SocketAddr],
        (member, secret): (PeerId, InviteSecret),
    ) {
        if self.addresses != addresses {
            self.addresses = addresses.to_vec();
            self.mesh.stop_dialling_host();
        }
        if now < self.due {
            return;
        }
        self.found.take_if(|found| self.mesh.lacks_link(now, *found));
        match self.found.and_then(|found| Some((found, self.mesh.link(found)?))) {
            None => self.mesh.dial_host(now, addresses, Some(self.key.fingerprint())),
            Some((found, link)) => {
                let invite = secret.proof(&link.session.binding);
                self.mesh.send(found, &Message::SideRequest(SideRequest { member, invite }));
                self.due = now + REQUEST_INTERVAL;
            }
        }
        self.mesh.flush(now);
    }

    pub(super) fn handle_datagram(
        &mut self,
        now: Duration,
        address: SocketAddr,
        bytes: &[u8],
    ) -> Option<Finding> {
        match self.mesh.handle_datagram(now, address, bytes)? {
            MeshEvent::Connected(other) if other.key == self.key => {
                self.found = Some(other.peer_id());
            }
            MeshEvent::Messages { from, mut messages, .. } if self.found == Some(from) => {
                let Message::SideResponse(side) = messages.pop()? else { return None };
                if side.is_none() {
                    self.due = now + REST;
                }
                return Some(Finding { key: self.key, address, side });
            }
            MeshEvent::Messages { .. } => {}
            _ => self.due = now + REST,
        }
        None
    }
}
