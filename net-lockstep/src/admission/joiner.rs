//! The joiner's side of admission: dial the inviter, prove the password, and repeat the request
//! until it is granted, refused or timed out.

use std::net::SocketAddr;
use std::time::Duration;

use super::password::{Exchange, Proofs, Side};
use crate::identity::PeerId;
use crate::limits::JOIN_LIMIT;
use crate::mesh::{Contact, Mesh, MeshEvent};
use crate::versions::WireVersions;
use crate::wire::{JoinRequest, JoinResponse, Message};
use crate::{JoinOptions, NetError};

const REQUEST_INTERVAL: Duration = Duration::from_millis(50);
/// An inviter that answers, but has not admitted us after this long, never will.
const ADMISSION_LIMIT: Duration = Duration::from_secs(40);
/// How long the other addresses have, once somebody else has answered at one.
const STRANGER_LIMIT: Duration = Duration::from_secs(3);

/// The join request of one Noise session.
struct Attempt {
    inviter: PeerId,
    request: JoinRequest,
    exchange: Option<Exchange>,
    proofs: Option<Proofs>,
}

pub(crate) struct Joiner {
    options: JoinOptions,
    local: Option<SocketAddr>,
    attempt: Option<Attempt>,
    /// When somebody else first answered, and the error that it is if the inviter never does.
    stranger: Option<(Duration, NetError)>,
    last_response: Duration,
    request_due: Duration,
}

impl Joiner {
    pub(crate) fn new(options: JoinOptions, local: Option<SocketAddr>) -> Self {
        Self {
            options,
            local,
            attempt: None,
            stranger: None,
            last_response: Duration::ZERO,
            request_due: Duration::ZERO,
        }
    }

    fn host(&self) -> String {
        self.options.invite.address().to_owned()
    }

    pub(crate) fn advance(&mut self, now: Duration, mesh: &mut Mesh) -> Result<(), NetError> {
        if let Some((_, error)) = self.stranger.take_if(|(since, _)| now - *since > STRANGER_LIMIT)
        {
            return Err(error);
        }
        if now - self.last_response > JOIN_LIMIT || now > ADMISSION_LIMIT {
            return Err(NetError::NoAnswer(self.host()));
        }
        self.attempt.take_if(|attempt| mesh.lacks_link(now, attempt.inviter));
        match &self.attempt {
            None => mesh.dial_host(now, &self.options.addresses, self.options.invite.key),
            Some(attempt) if now >= self.request_due => {
                self.request_due = now + REQUEST_INTERVAL;
                mesh.send(attempt.inviter, &Message::JoinRequest(attempt.request.clone()));
            }
            Some(_) => {}
        }
        Ok(())
    }

    /// An invite's private address can be another game's on the joiner's network. So a wrong answer
    /// rules out only the address that it came from.
    fn rule_out(
        &mut self,
        (now, address): (Duration, SocketAddr),
        error: NetError,
        mesh: &mut Mesh,
    ) -> Result<Option<Contact>, NetError> {
        self.options.addresses.retain(|&other| other != address);
        if self.options.addresses.is_empty() {
            return Err(error);
        }
        self.stranger.get_or_insert((now, error));
        mesh.stop_dialling_host();
        Ok(None)
    }

    /// Takes what came from `address`. Returns the inviter once it has admitted us.
    pub(crate) fn handle(
        &mut self,
        now: Duration,
        (address, event): (SocketAddr, MeshEvent),
        mesh: &mut Mesh,
    ) -> Result<Option<Contact>, NetError> {
        match event {
            MeshEvent::VersionRefusedBy(versions) => {
                let difference = WireVersions::difference(versions, mesh.versions());
                let error = NetError::Version { host: self.host(), difference };
                self.rule_out((now, address), error, mesh)
            }
            MeshEvent::Connected(inviter) => {
                if self.options.invite.key.is_some_and(|key| key != inviter.key.fingerprint()) {
                    return self.rule_out((now, address), NetError::Impostor(self.host()), mesh);
                }
                self.stranger = None;
                self.attempt = self.begin(inviter.peer_id(), mesh);
                Ok(None)
            }
            MeshEvent::Messages { from, messages, .. } => {
                let response = messages.into_iter().find_map(|message| match message {
                    Message::JoinResponse(response) => Some(response),
                    _ => None,
                });
                response.map_or(Ok(None), |response| self.handle_response(now, from, response))
            }
            MeshEvent::VersionRefused(..) => Ok(None),
        }
    }

    fn begin(&self, inviter: PeerId, mesh: &mut Mesh) -> Option<Attempt> {
        let (seed, link, player) = (mesh.random_bytes(), mesh.link(inviter)?, &self.options.player);
        let password = player.password.as_deref();
        let (exchange, share) =
            Exchange::begin(Side::Joiner, password, &link.session.binding, seed);
        let request = JoinRequest {
            name: player.name.clone(),
            is_spectator: self.options.is_spectator,
            has_password: password.is_some(),
            invite: self.options.invite.secret.map(|secret| secret.proof(&link.session.binding)),
            local: self.local,
            dialled: link.address()?,
            share,
            proof: None,
        };
        Some(Attempt { inviter, request, exchange: Some(exchange), proofs: None })
    }

    fn handle_response(
        &mut self,
        now: Duration,
        from: PeerId,
        response: JoinResponse,
    ) -> Result<Option<Contact>, NetError> {
        let host = self.host();
        let Some(attempt) = self.attempt.as_mut().filter(|attempt| attempt.inviter == from) else {
            return Ok(None);
        };
        self.last_response = now;
        match response {
            JoinResponse::Challenge(share) => {
                if let Some(exchange) = attempt.exchange.take() {
                    let proofs = exchange.finish(&share).ok_or(NetError::Impostor(host))?;
                    (attempt.proofs, attempt.request.proof) = (Some(proofs), Some(proofs.joiner));
                    self.request_due = now;
                }
                Ok(None)
            }
            JoinResponse::Wait => Ok(None),
            JoinResponse::Refused(why) => Err(NetError::Refused { host, why }),
            JoinResponse::Admitted(proof) => match attempt.proofs {
                Some(proofs) if proofs.inviter == proof => {
                    let addresses = vec![attempt.request.dialled];
                    Ok(Some(Contact { peer_id: from, addresses, is_dialled: true }))
                }
                _ => Err(NetError::Impostor(host)),
            },
        }
    }
}
