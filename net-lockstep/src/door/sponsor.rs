//! The side that answers.

use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::time::Duration;

use super::password::{Exchange, Proofs, Side};
use crate::allowance::Allowance;
use crate::epoch::{Access, Candidate, Epoch};
use crate::identity::Tag;
use crate::mesh::Mesh;
use crate::wire::{Answer, Knock, Part, Proof, Share};
use crate::{Refusal, names};

/// Allows five wrong passwords at once, and then one a second.
const GUESS_COST: Duration = Duration::from_secs(1);

/// By then an earlier visit of the same player has fallen silent, if it is going to.
const RETURN_LIMIT: Duration = Duration::from_secs(6);

/// One session's password exchange, which tests one guess.
struct Trial {
    binding: [u8; 32],
    began: Duration,
    share: Share,
    proofs: Option<Proofs>,
    has_passed: bool,
    refusal: Option<Refusal>,
}

/// What a knock calls for beyond its answer.
pub(crate) enum Visitor {
    /// Ask the coordinator to let it in.
    Welcome(Candidate),
    /// It has just been turned away.
    Refused(Refusal),
}

pub(crate) struct Door {
    password: Option<String>,
    /// Whether only programs on this machine can reach it.
    is_on_loopback: bool,
    trials: BTreeMap<Tag, Trial>,
    guesses: Allowance,
}

impl Door {
    pub(crate) fn new(password: Option<String>, listen: Option<SocketAddr>) -> Self {
        let is_on_loopback = listen.is_some_and(|it| it.ip().to_canonical().is_loopback());
        Self { password, is_on_loopback, trials: BTreeMap::new(), guesses: Allowance::default() }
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

    /// Answers a knock. `is_in` says whether another program with its key is alive in the game.
    pub(crate) fn handle_knock(
        &mut self,
        now: Duration,
        (from, knock): (Tag, &Knock),
        (epoch, is_in): (&Epoch, bool),
        mesh: &mut Mesh,
    ) -> Option<Visitor> {
        self.trials.retain(|&tag, trial| {
            mesh.link(tag).is_some_and(|link| link.session.binding == trial.binding)
        });
        let (seed, link) = (mesh.draw(), mesh.link(from)?);
        let (binding, other) = (link.session.binding, link.session.other);
        let is_member = epoch.member(from).is_some();
        let uninvited = self.check_invite(knock.invite, &binding, epoch.access);
        let password = self.password.as_deref();
        let trial = self.trials.entry(from).or_insert_with(|| {
            let (exchange, share) = Exchange::begin(Side::Sponsor, password, &binding, seed);
            let proofs = exchange.finish(&knock.share);
            Trial { binding, began: now, share, proofs, has_passed: false, refusal: None }
        });
        let candidate = Candidate {
            key: other.key,
            visit: other.visit,
            name: knock.name.clone(),
            is_spectator: knock.is_spectator,
            addresses: link.address().into_iter().chain(knock.local).collect(),
            dialled: knock.dialled,
        };
        let was_refused = trial.refusal.is_some();
        // It is checked at every knock, since it may be revoked while the joiner waits.
        trial.refusal = trial.refusal.or(uninvited.filter(|_| !is_member));
        if trial.refusal.is_none() && !trial.has_passed {
            trial.refusal = match (password, knock.has_password, knock.proof) {
                (Some(_), false, _) => Some(Refusal::PasswordNeeded),
                (None, true, _) => Some(Refusal::NoPassword),
                _ if !names::is_valid(&knock.name) => Some(Refusal::BadName),
                (_, _, Some(proof)) if self.guesses.has_room(now) => {
                    trial.has_passed = trial.proofs.is_some_and(|proofs| proofs.joiner == proof);
                    (!trial.has_passed).then(|| {
                        self.guesses.spend(now, GUESS_COST);
                        Refusal::WrongPassword
                    })
                }
                _ => None,
            };
        }
        if trial.has_passed && !is_member {
            let is_twin = is_in && now - trial.began > RETURN_LIMIT;
            let twin = is_twin.then_some(Refusal::AlreadyIn);
            trial.refusal = trial.refusal.or(epoch.place_for(&candidate).err()).or(twin);
        }
        let (answer, visitor) = match (trial.refusal, trial.proofs.filter(|_| trial.has_passed)) {
            (Some(why), _) => {
                (Answer::Refused(why), (!was_refused).then_some(Visitor::Refused(why)))
            }
            (None, None) => (Answer::Challenge(trial.share), None),
            (None, Some(proofs)) if is_member => (Answer::Admitted(proofs.sponsor), None),
            (None, Some(_)) => (Answer::Wait, (!is_in).then_some(Visitor::Welcome(candidate))),
        };
        mesh.send(from, &Part::Answer(answer));
        visitor
    }
}
