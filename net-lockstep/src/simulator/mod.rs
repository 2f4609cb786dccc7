//! The real core in virtual time, on a network that misbehaves as its seed says.

mod actor;
mod hostile;
mod network;
mod referee;
#[cfg(test)]
pub(crate) mod story;

use std::net::SocketAddr;
use std::time::Duration;

use fastrand::Rng;

pub(crate) use self::actor::Actor;
pub use self::hostile::{hostile_member, hostile_stranger};
pub(crate) use self::network::{CALM, Network, Weather};
use self::referee::Referee;
use crate::endpoint::Endpoint;
use crate::{HostOptions, Identity, Invite, JoinOptions, Player, Versions};

pub(crate) const VERSIONS: Versions = Versions { format: 1, rules: 1 };

/// Every peer of a test, by its place in the order of starting.
pub(crate) struct Table {
    pub(crate) now: Duration,
    /// How often each peer gets to act.
    pub(crate) step: Duration,
    pub(crate) actors: Vec<Actor>,
    pub(crate) network: Network,
    pub(crate) referee: Referee,
    pub(crate) dice: Rng,
}

/// The player of this name, who always has the same identity.
pub(crate) fn player(name: &str) -> Player {
    let identity = Identity::from_secret(crate::codec::digest(&[name.as_bytes()]));
    Player { name: name.to_owned(), identity, password: None, versions: VERSIONS }
}

pub(crate) fn address(actor: usize) -> SocketAddr {
    ([192, 0, 2, actor as u8], 4000).into()
}

impl Table {
    pub(crate) fn new(seed: u64, weather: Weather) -> Self {
        let mut dice = Rng::with_seed(seed);
        Self {
            now: Duration::ZERO,
            step: Duration::from_millis(4),
            actors: Vec::new(),
            network: Network::new(dice.fork(), weather),
            referee: Referee::default(),
            dice,
        }
    }

    /// A game in which `players` have seats and frames flow.
    pub(crate) fn playing(seed: u64, weather: Weather, players: u8) -> Self {
        let mut table = Self::new(seed, weather);
        table.host(player("p0"), players);
        for place in 1..players {
            table.join(player(&format!("p{place}")), 0, false);
        }
        let has_begun = |table: &Self| table.actors.iter().all(|actor| actor.state.frames > 0);
        assert!(table.run_until(Duration::from_secs(40), has_begun), "the game did not begin");
        table
    }

    fn seed(&mut self) -> [u8; 32] {
        std::array::from_fn(|_| self.dice.u8(..))
    }

    fn add(&mut self, endpoint: Endpoint) -> usize {
        self.actors.push(Actor::new(self.actors.len(), endpoint, self.now));
        self.actors.len() - 1
    }

    /// Hosts a game that is open to whoever has the address.
    pub(crate) fn host(&mut self, player: Player, players: u8) -> usize {
        let listen = address(self.actors.len());
        self.host_with(HostOptions { player, listen, players, is_open: true })
    }

    pub(crate) fn host_with(&mut self, options: HostOptions) -> usize {
        let endpoint = Endpoint::host(options, self.seed());
        self.add(endpoint.expect("the options are good"))
    }

    pub(crate) fn join(&mut self, player: Player, sponsor: usize, is_spectator: bool) -> usize {
        let invite = address(sponsor).to_string().parse().expect("an address is an invite");
        self.join_by(invite, player, is_spectator)
    }

    pub(crate) fn join_by(&mut self, invite: Invite, player: Player, is_spectator: bool) -> usize {
        let addresses = vec![invite.address().parse().expect("a simulated host has no name")];
        self.join_with(JoinOptions { player, invite, addresses, listen: None, is_spectator })
    }

    fn join_with(&mut self, options: JoinOptions) -> usize {
        let endpoint = Endpoint::join(options, None, self.seed());
        self.add(endpoint.expect("the options are good"))
    }

    fn take_step(&mut self) {
        self.now += self.step;
        for actor in self.actors.iter_mut().filter(|actor| actor.is_running()) {
            actor.endpoint.handle_time(self.now - actor.began);
        }
        while let Some(datagram) = self.network.arrival(self.now) {
            if let Some(actor) = self.actors.get_mut(datagram.to).filter(|to| to.is_running()) {
                actor.endpoint.handle_datagram(address(datagram.from), &datagram.bytes);
            }
        }
        for actor in self.actors.iter_mut().filter(|actor| actor.is_running()) {
            actor.act(self.now, &mut self.referee);
            actor.endpoint.advance();
            while let Some((to, bytes)) = actor.endpoint.poll_datagram() {
                self.network.send(self.now, actor.place, to, bytes);
            }
        }
    }

    /// Whether `is_done` came true within `limit`.
    pub(crate) fn run_until(&mut self, limit: Duration, is_done: impl Fn(&Self) -> bool) -> bool {
        let end = self.now + limit;
        while self.now < end && !is_done(self) {
            self.take_step();
        }
        is_done(self)
    }

    pub(crate) fn run(&mut self, length: Duration) {
        self.run_until(length, |_| false);
    }
}
