//! The member's side of admission: check a request's invite, password and name, respond, and tell
//! the game whom to propose. Wrong passwords are rate limited.

use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::time::Duration;

use super::password::{Exchange, Proofs, Side};
use crate::epoch::{Access, Candidate, Epoch};
use crate::identity::PeerId;
use crate::mesh::Mesh;
use crate::rate_limit::RateLimiter;
use crate::wire::{JoinRequest, JoinResponse, Message, Proof, Share};
use crate::{Refusal, names};

/// Allows five wrong passwords at once, and then one a second.
const GUESS_COST: Duration = Duration::from_secs(1);

/// By then an earlier incarnation of the same player has fallen silent, if it is going to.
const RETURN_LIMIT: Duration = Duration::from_secs(6);

/// One session's password exchange, which tests one guess.
struct PasswordCheck {
    binding: [u8; 32],
    began: Duration,
    share: Share,
    proofs: Option<Proofs>,
    has_passed: bool,
    refusal: Option<Refusal>,
}

/// What the game must do about a join request, beyond the response.
pub(crate) enum JoinOutcome {
    /// Ask the coordinator to admit it.
    Accepted(Candidate),
    /// It has just been refused.
    Refused(Refusal),
}

pub(crate) struct Inviter {
    password: Option<String>,
    /// Whether only programs on this machine can reach it.
    is_on_loopback: bool,
    checks: BTreeMap<PeerId, PasswordCheck>,
    guesses: RateLimiter,
}

impl Inviter {
    pub(crate) fn new(password: Option<String>, listen: Option<SocketAddr>) -> Self {
        let is_on_loopback = listen.is_some_and(|it| it.ip().to_canonical().is_loopback());
        Self { password, is_on_loopback, checks: BTreeMap::new(), guesses: RateLimiter::default() }
    }

    /// An invite that is shown must be right, even where none is needed.
    fn check_invite(
        &self,
        shown: Option<Proof>,
        binding: &[u8; 32],
        access: Access,
    ) -> Option<Refusal> {
        let has_password = self.password.is_some() && !access.was_revoked;
        match shown {
            Some(proof) => (proof != access.secret.proof(binding)).then_some(Refusal::WrongInvite),
            None if access.is_open || self.is_on_loopback || has_password => None,
            None => Some(Refusal::InviteNeeded),
        }
    }

    /// Answers a join request. `is_in` says whether another program with its key is alive in the
    /// game.
    pub(crate) fn handle_join_request(
        &mut self,
        now: Duration,
        (from, request): (PeerId, &JoinRequest),
        (epoch, is_in): (&Epoch, bool),
        mesh: &mut Mesh,
    ) -> Option<JoinOutcome> {
        self.checks.retain(|&peer_id, check| {
            mesh.link(peer_id).is_some_and(|link| link.session.binding == check.binding)
        });
        let (seed, link) = (mesh.random_bytes(), mesh.link(from)?);
        let (binding, other) = (link.session.binding, link.session.other);
        let is_member = epoch.member(from).is_some();
        let uninvited = self.check_invite(request.invite, &binding, epoch.access);
        let password = self.password.as_deref();
        let check = self.checks.entry(from).or_insert_with(|| {
            let (exchange, share) = Exchange::begin(Side::Inviter, password, &binding, seed);
            let proofs = exchange.finish(&request.share);
            PasswordCheck { binding, began: now, share, proofs, has_passed: false, refusal: None }
        });
        let candidate = Candidate {
            key: other.key,
            incarnation: other.incarnation,
            name: request.name.clone(),
            is_spectator: request.is_spectator,
            addresses: link.address().into_iter().chain(request.local).collect(),
            dialled: request.dialled,
        };
        let was_refused = check.refusal.is_some();
        // It is checked at every request, since it may be revoked while the joiner waits.
        check.refusal = check.refusal.or(uninvited.filter(|_| !is_member));
        if check.refusal.is_none() && !check.has_passed {
            check.refusal = match (password, request.has_password, request.proof) {
                (Some(_), false, _) => Some(Refusal::PasswordNeeded),
                (None, true, _) => Some(Refusal::NoPassword),
                _ if !names::is_valid(&request.name) => Some(Refusal::BadName),
                (_, _, Some(proof)) if self.guesses.has_room(now) => {
                    check.has_passed = check.proofs.is_some_and(|proofs| proofs.joiner == proof);
                    (!check.has_passed).then(|| {
                        self.guesses.spend(now, GUESS_COST);
                        Refusal::WrongPassword
                    })
                }
                _ => None,
            };
        }
        if check.has_passed && !is_member {
            let is_duplicate = is_in && now - check.began > RETURN_LIMIT;
            let duplicate = is_duplicate.then_some(Refusal::AlreadyIn);
            check.refusal = check.refusal.or(epoch.place_for(&candidate).err()).or(duplicate);
        }
        let (response, outcome) = match (check.refusal, check.proofs.filter(|_| check.has_passed)) {
            (Some(why), _) => {
                (JoinResponse::Refused(why), (!was_refused).then_some(JoinOutcome::Refused(why)))
            }
            (None, None) => (JoinResponse::Challenge(check.share), None),
            (None, Some(proofs)) if is_member => (JoinResponse::Admitted(proofs.inviter), None),
            (None, Some(_)) => {
                (JoinResponse::Wait, (!is_in).then_some(JoinOutcome::Accepted(candidate)))
            }
        };
        mesh.send(from, &Message::JoinResponse(response));
        outcome
    }
}
