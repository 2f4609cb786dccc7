//! The side that knocks.

use std::net::SocketAddr;
use std::time::Duration;

use super::password::{Exchange, Proofs, Side};
use crate::identity::Tag;
use crate::limits::JOIN_LIMIT;
use crate::mesh::{Contact, Heard, Mesh};
use crate::versions::Edition;
use crate::wire::{Answer, Knock, Part};
use crate::{JoinOptions, NetError};

const KNOCK_INTERVAL: Duration = Duration::from_millis(50);
/// A sponsor that answers, but has not let us in after this long, never will.
const ADMISSION_LIMIT: Duration = Duration::from_secs(40);

/// The knocking in one Noise session.
struct Attempt {
    sponsor: Tag,
    knock: Knock,
    exchange: Option<Exchange>,
    proofs: Option<Proofs>,
}

pub(crate) struct Joiner {
    options: JoinOptions,
    local: Option<SocketAddr>,
    attempt: Option<Attempt>,
    answered: Duration,
    knock_due: Duration,
}

impl Joiner {
    pub(crate) fn new(options: JoinOptions, local: Option<SocketAddr>) -> Self {
        Self { options, local, attempt: None, answered: Duration::ZERO, knock_due: Duration::ZERO }
    }

    fn host(&self) -> String {
        self.options.invite.address().to_owned()
    }

    pub(crate) fn advance(&mut self, now: Duration, mesh: &mut Mesh) -> Result<(), NetError> {
        if now - self.answered > JOIN_LIMIT || now > ADMISSION_LIMIT {
            return Err(NetError::NoAnswer(self.host()));
        }
        self.attempt.take_if(|attempt| mesh.lacks_link(now, attempt.sponsor));
        match &self.attempt {
            None => mesh.call_host(now, &self.options.addresses, self.options.invite.key),
            Some(attempt) if now >= self.knock_due => {
                self.knock_due = now + KNOCK_INTERVAL;
                mesh.send(attempt.sponsor, &Part::Knock(attempt.knock.clone()));
            }
            Some(_) => {}
        }
        Ok(())
    }

    /// Returns the sponsor once it has let us in.
    pub(crate) fn handle(
        &mut self,
        now: Duration,
        heard: Heard,
        mesh: &mut Mesh,
    ) -> Result<Option<Contact>, NetError> {
        match heard {
            Heard::RefusedBy(edition) => {
                let difference = Edition::difference(edition, mesh.edition());
                Err(NetError::Version { host: self.host(), difference })
            }
            Heard::Answered(sponsor) => {
                if self.options.invite.key.is_some_and(|key| key != sponsor.key.fingerprint()) {
                    return Err(NetError::Impostor(self.host()));
                }
                self.attempt = self.begin(sponsor.tag(), mesh);
                Ok(None)
            }
            Heard::Parts { from, parts, .. } => {
                let answer = parts.into_iter().find_map(|part| match part {
                    Part::Answer(answer) => Some(answer),
                    _ => None,
                });
                answer.map_or(Ok(None), |answer| self.handle_answer(now, from, answer))
            }
            Heard::Refused(..) => Ok(None),
        }
    }

    fn begin(&self, sponsor: Tag, mesh: &mut Mesh) -> Option<Attempt> {
        let (seed, link, player) = (mesh.draw(), mesh.link(sponsor)?, &self.options.player);
        let password = player.password.as_deref();
        let (exchange, share) =
            Exchange::begin(Side::Joiner, password, &link.session.binding, seed);
        let knock = Knock {
            name: player.name.clone(),
            is_spectator: self.options.is_spectator,
            has_password: password.is_some(),
            invite: self.options.invite.secret.map(|secret| secret.proof(&link.session.binding)),
            local: self.local,
            dialled: link.address()?,
            share,
            proof: None,
        };
        Some(Attempt { sponsor, knock, exchange: Some(exchange), proofs: None })
    }

    fn handle_answer(
        &mut self,
        now: Duration,
        from: Tag,
        answer: Answer,
    ) -> Result<Option<Contact>, NetError> {
        let host = self.host();
        let Some(attempt) = self.attempt.as_mut().filter(|attempt| attempt.sponsor == from) else {
            return Ok(None);
        };
        self.answered = now;
        match answer {
            Answer::Challenge(share) => {
                if let Some(exchange) = attempt.exchange.take() {
                    let proofs = exchange.finish(&share).ok_or(NetError::Impostor(host))?;
                    (attempt.proofs, attempt.knock.proof) = (Some(proofs), Some(proofs.joiner));
                    self.knock_due = now;
                }
                Ok(None)
            }
            Answer::Wait => Ok(None),
            Answer::Refused(why) => Err(NetError::Refused { host, why }),
            Answer::Admitted(proof) => match attempt.proofs {
                Some(proofs) if proofs.sponsor == proof => {
                    let addresses = vec![attempt.knock.dialled];
                    Ok(Some(Contact { tag: from, addresses, is_called: true }))
                }
                _ => Err(NetError::Impostor(host)),
            },
        }
    }
}
