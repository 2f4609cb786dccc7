//! Healing a split game. A `scout` looks for each lost member. If one is on a side that outranks
//! this, a second [`Endpoint`] joins that side as any joiner would, with this player's key. The old
//! game goes on until the new one's snapshot is here, so an attempt that fails costs nothing.

mod scout;

use std::collections::VecDeque;
use std::net::SocketAddr;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use tracing::info;

use self::scout::{Finding, Scout};
use crate::endpoint::Endpoint;
use crate::game::{Game, Lost};
use crate::invite::InviteSecret;
use crate::mesh::Mesh;
use crate::{Departure, Event, Invite, JoinOptions, NetError, Player, Refusal};

const INTERVAL: Duration = Duration::from_millis(50);
/// After a refusal no side is asked for this long, unless the game was full and one has a place.
const REFUSAL_REST: Duration = Duration::from_secs(20);
/// How long a program that was started with a ticket looks for its game.
const TICKET_LIMIT: Duration = Duration::from_secs(6);

/// All that is needed to find a game again after a crash.
#[derive(Serialize, Deserialize)]
pub(crate) struct Ticket {
    pub(crate) secret: InviteSecret,
    pub(crate) members: Lost,
    pub(crate) bound: SocketAddr,
    pub(crate) listen: Option<SocketAddr>,
    pub(crate) local: Option<SocketAddr>,
    pub(crate) is_spectator: bool,
}

impl Ticket {
    pub(crate) const BYTES: usize = 64 << 10;
}

pub(crate) struct Search {
    player: Player,
    listen: Option<SocketAddr>,
    local: Option<SocketAddr>,
    is_spectator: bool,
    /// Its own clock, since a game's begins again with each side.
    now: Duration,
    due: Duration,
    scouts: Vec<Scout>,
    finding: Option<Finding>,
    attempt: Option<Box<Endpoint>>,
    /// The last refusal of an attempt, and when it came.
    refused: Option<(Refusal, Duration)>,
    /// The refusal that the caller was last told of.
    told: Option<Refusal>,
    /// The last words of endpoints that have been given up.
    outbox: VecDeque<(SocketAddr, Vec<u8>)>,
}

impl Search {
    pub(crate) fn new(
        player: Player,
        listen: Option<SocketAddr>,
        local: Option<SocketAddr>,
        is_spectator: bool,
    ) -> Self {
        Self {
            player,
            listen,
            local,
            is_spectator,
            now: Duration::ZERO,
            due: Duration::ZERO,
            scouts: Vec::new(),
            finding: None,
            attempt: None,
            refused: None,
            told: None,
            outbox: VecDeque::new(),
        }
    }

    pub(crate) fn ticket(&self, secret: InviteSecret, members: Lost, bound: SocketAddr) -> Ticket {
        let Self { listen, local, is_spectator, .. } = *self;
        Ticket { secret, members, bound, listen, local, is_spectator }
    }

    pub(crate) fn pass_time(&mut self, step: Duration) {
        self.now += step;
        self.attempt.iter_mut().for_each(|attempt| attempt.pass_time(step));
    }

    pub(crate) fn handle_datagram(&mut self, from: SocketAddr, bytes: &[u8]) {
        self.attempt.iter_mut().for_each(|attempt| attempt.handle_datagram(from, bytes));
        for scout in &mut self.scouts {
            let finding = scout.handle_datagram(self.now, from, bytes);
            // Of those that come together the highest is kept, since the others would yield to it.
            let rank = |it: &Finding| it.side.as_ref().map(|side| side.rank);
            self.finding = finding.into_iter().chain(self.finding.take()).max_by_key(rank);
        }
    }

    /// `now` is the game's time.
    pub(crate) fn advance(
        &mut self,
        now: Duration,
        game: &mut Game,
        mesh: &mut Mesh,
    ) -> Result<(), NetError> {
        if !game.may_search() {
            self.stop(Departure::Left);
            return Ok(());
        }
        self.advance_attempt(game)?;
        if let Some(finding) = self.finding.take() {
            self.weigh(now, finding, game, mesh);
        }
        game.is_yielding = self.attempt.is_some();
        if self.now >= self.due {
            self.due = self.now + INTERVAL;
            self.advance_scouts(now, game, mesh);
        }
        match game.is_outside() && self.attempt.is_none() && self.now > TICKET_LIMIT {
            true => Err(NetError::GameGone),
            false => Ok(()),
        }
    }

    fn advance_scouts(&mut self, now: Duration, game: &mut Game, mesh: &mut Mesh) {
        let asker = (mesh.me, game.secret());
        let sought = game.sought(now, mesh);
        self.scouts.retain(|scout| sought.iter().any(|&(key, _)| key == scout.key));
        for (key, addresses) in sought.iter() {
            let place = self.scouts.iter().position(|it| it.key == *key).unwrap_or_else(|| {
                self.scouts.push(Scout::new(&self.player, *key, mesh.random_bytes()));
                self.scouts.len() - 1
            });
            self.scouts[place].advance(self.now, addresses, asker);
        }
    }

    /// Begins to join the side that was found, if the rule says so.
    fn weigh(
        &mut self,
        now: Duration,
        Finding { key, address, side }: Finding,
        game: &mut Game,
        mesh: &mut Mesh,
    ) {
        let Some(side) = side else {
            // Those who have revoked the invite need not hear that it has worked.
            if game.is_waiting() || !game.has_revoked() {
                self.tell(Refusal::WrongInvite, game);
            }
            return;
        };
        let is_resting = self.refused.is_some_and(|(why, when)| {
            self.now - when < REFUSAL_REST && (why != Refusal::Full || side.is_full)
        });
        if self.attempt.is_some() || is_resting || !game.yields_to(now, key, &side) {
            return;
        }
        info!(peer = ?side.member, rank = ?side.rank, "yielding to another side");
        let bare = address.to_string().parse().expect("an address is an invite");
        let options = JoinOptions {
            player: self.player.clone(),
            invite: Invite { key: Some(key.fingerprint()), secret: Some(game.secret()), ..bare },
            addresses: vec![address],
            listen: self.listen,
            is_spectator: self.is_spectator,
        };
        let attempt = Endpoint::join_beside(options, self.local, mesh.random_bytes());
        self.attempt = attempt.ok().map(Box::new);
    }

    fn advance_attempt(&mut self, game: &mut Game) -> Result<(), NetError> {
        let Some(attempt) = &mut self.attempt else { return Ok(()) };
        attempt.advance();
        match attempt.failure() {
            Some(error @ NetError::Refused { .. }) if game.is_outside() => {
                return Err(error.clone());
            }
            Some(&NetError::Refused { why, .. }) => {
                self.refused = Some((why, self.now));
                self.tell(why, game);
            }
            None if !attempt.game.is_waiting() => return Ok(()),
            _ => {}
        }
        self.give_up_attempt(Departure::Silent);
        Ok(())
    }

    fn tell(&mut self, why: Refusal, game: &mut Game) {
        if self.told.replace(why) != Some(why) {
            game.tell(Event::NotRejoined(why.to_string()));
        }
    }

    fn give_up_attempt(&mut self, how: Departure) {
        if let Some(mut attempt) = self.attempt.take() {
            attempt.abandon(how);
            self.send_from(&mut attempt.mesh);
        }
    }

    pub(crate) fn stop(&mut self, how: Departure) {
        self.scouts.clear();
        self.give_up_attempt(how);
    }

    /// The endpoint that has joined the other side, once it has that side's state.
    pub(crate) fn take_arrival(&mut self) -> Option<Endpoint> {
        let arrival = self.attempt.take_if(|it| it.game.has_snapshot() && !it.is_over())?;
        (self.scouts, self.finding, self.told) = (Vec::new(), None, None);
        Some(*arrival)
    }

    pub(crate) fn download(&self) -> Option<(u64, u64)> {
        self.attempt.as_ref()?.status().download
    }

    /// Takes over what a mesh that is about to be dropped has yet to send.
    pub(crate) fn send_from(&mut self, mesh: &mut Mesh) {
        self.outbox.extend(std::iter::from_fn(|| mesh.poll_datagram()));
    }

    pub(crate) fn poll_datagram(&mut self) -> Option<(SocketAddr, Vec<u8>)> {
        (self.outbox.pop_front())
            .or_else(|| self.attempt.as_mut()?.poll_datagram())
            .or_else(|| self.scouts.iter_mut().find_map(|scout| scout.mesh.poll_datagram()))
    }
}
