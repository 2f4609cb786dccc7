//! A simulated network that loses, delays, reorders, duplicates and cuts, as its [`Conditions`]
//! say. It also counts the traffic, with every header.

use std::collections::{BTreeMap, BTreeSet};
use std::net::{IpAddr, SocketAddr};
use std::ops::Range;
use std::time::Duration;

use fastrand::Rng;

use crate::limits::MAX_DATAGRAM_BYTES;
use crate::udp::MAGIC;

/// Those of IPv4 and UDP.
const OUTER_HEADER_BYTES: usize = 28;
/// A home router's queue holds this much sending, and drops the rest.
const LONGEST_QUEUE: Duration = Duration::from_millis(500);

#[derive(Clone, Debug)]
pub(crate) struct Conditions {
    pub(crate) loss_percent: u8,
    pub(crate) duplicate_percent: u8,
    /// One way. Each datagram draws its own, which reorders them.
    pub(crate) delay_ms: Range<u64>,
    /// What each peer can send in a second.
    pub(crate) uplink_bytes: Option<u32>,
}

pub(crate) const IDEAL: Conditions =
    Conditions { loss_percent: 0, duplicate_percent: 0, delay_ms: 1..2, uplink_bytes: None };

#[derive(Clone)]
pub(crate) struct Datagram {
    pub(crate) from: usize,
    pub(crate) to: usize,
    pub(crate) bytes: Vec<u8>,
}

pub(crate) struct Network {
    pub(crate) conditions: Conditions,
    /// From whom to whom nothing gets through.
    pub(crate) cuts: BTreeSet<(usize, usize)>,
    /// The bytes from each peer to each other, with every header.
    pub(crate) traffic: BTreeMap<(usize, usize), usize>,
    /// Everything sent, while somebody is listening in.
    pub(crate) capture: Option<Vec<Datagram>>,
    /// The port of each peer that has moved. What is sent to an earlier one is lost.
    pub(crate) ports: BTreeMap<usize, u16>,
    rng: Rng,
    sent: u64,
    in_flight: BTreeMap<(Duration, u64), Datagram>,
    /// When each peer's uplink will have sent all that it has been given.
    uplinks: BTreeMap<usize, Duration>,
}

impl Network {
    pub(super) fn new(rng: Rng, conditions: Conditions) -> Self {
        Self {
            conditions,
            cuts: BTreeSet::new(),
            traffic: BTreeMap::new(),
            capture: None,
            ports: BTreeMap::new(),
            rng,
            sent: 0,
            in_flight: BTreeMap::new(),
            uplinks: BTreeMap::new(),
        }
    }

    /// Where a peer is now.
    pub(crate) fn address(&self, node: usize) -> SocketAddr {
        let first = super::address(node);
        SocketAddr::new(first.ip(), self.ports.get(&node).copied().unwrap_or(first.port()))
    }

    pub(super) fn connects(&self, one: usize, other: usize) -> bool {
        !self.cuts.contains(&(one, other)) && !self.cuts.contains(&(other, one))
    }

    pub(crate) fn send(&mut self, now: Duration, from: usize, to: SocketAddr, bytes: Vec<u8>) {
        let size = bytes.len() + MAGIC.len() + OUTER_HEADER_BYTES;
        // The socket drops these too.
        let IpAddr::V4(ip) = to.ip() else { return };
        if bytes.len() + MAGIC.len() > MAX_DATAGRAM_BYTES {
            return;
        }
        let datagram = Datagram { from, to: ip.octets()[3].into(), bytes };
        *self.traffic.entry((from, datagram.to)).or_default() += size;
        self.capture.iter_mut().for_each(|capture| capture.push(datagram.clone()));
        let mut leaves = now;
        if let Some(rate) = self.conditions.uplink_bytes {
            let free = self.uplinks.entry(from).or_default();
            if *free > now + LONGEST_QUEUE {
                return;
            }
            *free = now.max(*free) + Duration::from_secs(size as u64) / rate;
            leaves = *free;
        }
        let is_cut = self.cuts.contains(&(from, datagram.to)) || to != self.address(datagram.to);
        if is_cut || self.happens(self.conditions.loss_percent) {
            return;
        }
        if self.happens(self.conditions.duplicate_percent) {
            self.schedule(leaves, datagram.clone());
        }
        self.schedule(leaves, datagram);
    }

    fn happens(&mut self, percent: u8) -> bool {
        self.rng.u8(0..100) < percent
    }

    fn schedule(&mut self, leaves: Duration, datagram: Datagram) {
        let delay = Duration::from_millis(self.rng.u64(self.conditions.delay_ms.clone()));
        self.sent += 1;
        self.in_flight.insert((leaves + delay, self.sent), datagram);
    }

    pub(super) fn arrival(&mut self, now: Duration) -> Option<Datagram> {
        Some(self.in_flight.first_entry().filter(|first| first.key().0 <= now)?.remove())
    }

    /// Loses what a peer has on its way to some of the others, as if it had died before sending it.
    #[cfg(test)]
    pub(crate) fn lose_some_from(&mut self, sender: usize) {
        let unlucky = self.rng.u64(..);
        self.in_flight.retain(|_, it| it.from != sender || unlucky >> (it.to % 64) & 1 == 0);
    }

    /// Loses all that a peer has in flight.
    #[cfg(test)]
    pub(crate) fn lose_all_from(&mut self, node: usize) {
        self.in_flight.retain(|_, datagram| datagram.from != node);
    }

    /// Cuts every path between the two sides.
    #[cfg(test)]
    pub(crate) fn partition(&mut self, one: &[usize], other: &[usize]) {
        for (&a, &b) in one.iter().flat_map(|a| other.iter().map(move |b| (a, b))) {
            self.cuts.extend([(a, b), (b, a)]);
        }
    }
}
