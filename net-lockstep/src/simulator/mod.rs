//! The real core in virtual time, on a network that misbehaves as its seed says.
//!
//! A [`Simulation`] steps each [`Node`] over a [`Network`], and checks the `invariants`.
//! `fault_injection` plays whole games with random faults, and `hostile` has the fuzzer's entry
//! points.

#[cfg(test)]
pub(crate) mod fault_injection;
mod hostile;
mod invariants;
mod network;
mod node;

use std::net::SocketAddr;
use std::time::Duration;

use fastrand::Rng;

pub use self::hostile::{hostile_member, hostile_stranger};
use self::invariants::InvariantChecker;
pub(crate) use self::network::{Conditions, IDEAL, Network};
pub(crate) use self::node::Node;
use crate::endpoint::Endpoint;
use crate::{HostOptions, Identity, Invite, JoinOptions, Player, Versions};

pub(crate) const VERSIONS: Versions = Versions { format: 1, rules: 1 };

/// Every peer of a test, by its place in the order of starting.
pub(crate) struct Simulation {
    pub(crate) now: Duration,
    /// How often each peer gets to act.
    pub(crate) step: Duration,
    pub(crate) nodes: Vec<Node>,
    pub(crate) network: Network,
    pub(crate) checker: InvariantChecker,
    pub(crate) rng: Rng,
    /// Whether the machine of a peer that has stopped says that its port is closed.
    pub(crate) reports_closed_ports: bool,
}

/// The player of this name, who always has the same identity.
pub(crate) fn player(name: &str) -> Player {
    let identity = Identity::from_secret(crate::codec::digest(&[name.as_bytes()]));
    Player { name: name.to_owned(), identity, password: None, versions: VERSIONS }
}

pub(crate) fn address(node: usize) -> SocketAddr {
    ([192, 0, 2, node as u8], 4000).into()
}

impl Simulation {
    pub(crate) fn new(seed: u64, conditions: Conditions) -> Self {
        let mut rng = Rng::with_seed(seed);
        Self {
            now: Duration::ZERO,
            step: Duration::from_millis(4),
            nodes: Vec::new(),
            network: Network::new(rng.fork(), conditions),
            checker: InvariantChecker::default(),
            rng,
            reports_closed_ports: false,
        }
    }

    /// A game in which `players` have seats and frames flow.
    pub(crate) fn playing(seed: u64, conditions: Conditions, players: u8) -> Self {
        let mut sim = Self::new(seed, conditions);
        sim.host(player("p0"), players);
        for place in 1..players {
            sim.join(player(&format!("p{place}")), 0, false);
        }
        let has_begun = |sim: &Self| sim.nodes.iter().all(|node| node.state.frames > 0);
        assert!(sim.run_until(Duration::from_secs(40), has_begun), "the game did not begin");
        sim
    }

    fn seed(&mut self) -> [u8; 32] {
        std::array::from_fn(|_| self.rng.u8(..))
    }

    fn add(&mut self, endpoint: Endpoint) -> usize {
        self.nodes.push(Node::new(self.nodes.len(), endpoint, self.now));
        self.nodes.len() - 1
    }

    /// Hosts a game that is open to whoever has the address.
    pub(crate) fn host(&mut self, player: Player, players: u8) -> usize {
        let listen = address(self.nodes.len());
        self.host_with(HostOptions { player, listen, players, is_open: true })
    }

    pub(crate) fn host_with(&mut self, options: HostOptions) -> usize {
        let endpoint = Endpoint::host(options, self.seed());
        self.add(endpoint.expect("the options are good"))
    }

    pub(crate) fn join(&mut self, player: Player, inviter: usize, is_spectator: bool) -> usize {
        let invite =
            self.network.address(inviter).to_string().parse().expect("an address is an invite");
        self.join_by(invite, player, is_spectator)
    }

    pub(crate) fn join_by(&mut self, invite: Invite, player: Player, is_spectator: bool) -> usize {
        let addresses = invite.addresses().map(|it| it.parse().expect("it is no name")).collect();
        self.join_with(JoinOptions { player, invite, addresses, listen: None, is_spectator })
    }

    fn join_with(&mut self, options: JoinOptions) -> usize {
        let endpoint = Endpoint::join(options, None, self.seed());
        self.add(endpoint.expect("the options are good"))
    }

    /// Starts a program in the place of one that crashed, with the ticket that it left.
    #[cfg(test)]
    pub(crate) fn rejoin(&mut self, player: Player, crashed: usize) -> usize {
        let ticket = self.nodes[crashed].endpoint.ticket(address(crashed));
        let endpoint = Endpoint::rejoin(player, ticket.expect("it had company"), self.seed());
        self.add(endpoint)
    }

    fn report_closed_ports(&mut self) {
        let stopped: Vec<usize> =
            self.nodes.iter().filter(|it| !it.is_running()).map(|it| it.place).collect();
        for node in self.nodes.iter_mut().filter(|node| node.is_awake(self.now)) {
            for &other in stopped.iter().filter(|&&it| self.network.connects(node.place, it)) {
                if node.endpoint.quiet_addresses().contains(&self.network.address(other)) {
                    node.endpoint.handle_closed_port(self.network.address(other));
                }
            }
        }
    }

    fn take_step(&mut self) {
        self.now += self.step;
        if self.reports_closed_ports {
            self.report_closed_ports();
        }
        for node in self.nodes.iter_mut().filter(|node| node.is_awake(self.now)) {
            node.endpoint.handle_time(self.now - node.began);
        }
        while let Some(datagram) = self.network.arrival(self.now) {
            if let Some(node) = self.nodes.get_mut(datagram.to).filter(|to| to.is_awake(self.now)) {
                node.endpoint.handle_datagram(self.network.address(datagram.from), &datagram.bytes);
            }
        }
        for node in self.nodes.iter_mut().filter(|node| node.is_awake(self.now)) {
            node.act(self.now, &mut self.checker);
            node.endpoint.advance();
            while let Some((to, bytes)) = node.endpoint.poll_datagram() {
                self.network.send(self.now, node.place, to, bytes);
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
