//! One link: a Noise session and the state of its path. Pings measure the round trip and advertise
//! relays, probes look for a direct path, and messages are batched into packets.

use std::net::SocketAddr;
use std::time::Duration;

use super::datagram::{ConnectionId, Datagram};
use super::noise::Session;
use crate::codec;
use crate::identity::PeerId;
use crate::wire::{Message, Ping};

/// A direct path is given up for a relay after this much silence on it.
const DIRECT_SILENCE: Duration = Duration::from_secs(1);
const PING_INTERVAL: Duration = Duration::from_millis(200);
/// A link's first pings come faster, and so do those that follow a change of route.
const EAGER_INTERVAL: Duration = Duration::from_millis(40);
const EAGER_PINGS: u8 = 4;
const LONGEST_PROBE_INTERVAL: Duration = Duration::from_secs(2);
const LONGEST_ROUND_TRIP: Duration = Duration::from_secs(3);
/// The most bytes of messages in a packet that a relay may have to wrap.
const PACKET_BYTES: usize = 1100;

pub(crate) struct Link {
    pub(crate) session: Session,
    /// The id that its packets to us carry, and the one that ours carry.
    pub(super) ours: ConnectionId,
    theirs: ConnectionId,
    /// The handshake's last message, which is repeated until the other side is heard.
    pub(super) confirmation: Option<Vec<u8>>,
    pub(super) confirmed_at: Duration,
    pub(crate) last_heard: Duration,
    /// Where it was last heard from without a relay, and when.
    direct: Option<(SocketAddr, Duration)>,
    hears_us_directly: bool,
    /// The relay that its last packet went through, so that a change is logged.
    pub(super) relay: Option<PeerId>,
    pub(super) neighbours: Vec<PeerId>,
    pub(crate) round_trip: Option<Duration>,
    /// Its last stamp, and when that came.
    stamp: Option<(u32, Duration)>,
    ping_due: Duration,
    eager_pings: u8,
    /// What the last ping said of routes.
    advertised: (bool, Vec<PeerId>),
    probe_due: Duration,
    probes: u32,
    /// Encoded messages, in packets.
    packets: Vec<Vec<u8>>,
}

fn millis(time: Duration) -> u32 {
    time.as_millis() as u32
}

impl Link {
    /// A handshake that was made without a relay has shown that `address` works both ways.
    pub(super) fn new(
        now: Duration,
        session: Session,
        [ours, theirs]: [ConnectionId; 2],
        address: Option<SocketAddr>,
    ) -> Self {
        Self {
            session,
            ours,
            theirs,
            confirmation: None,
            confirmed_at: now,
            last_heard: now,
            direct: address.map(|address| (address, now)),
            hears_us_directly: address.is_some(),
            relay: None,
            neighbours: Vec::new(),
            round_trip: None,
            stamp: None,
            ping_due: now,
            eager_pings: EAGER_PINGS,
            advertised: (false, Vec::new()),
            probe_due: now,
            probes: 0,
            packets: Vec::new(),
        }
    }

    pub(super) fn was_initiated_by(&self, initiator: ConnectionId) -> bool {
        self.theirs == initiator
    }

    /// The last address that worked, however long ago.
    pub(crate) fn address(&self) -> Option<SocketAddr> {
        self.direct.map(|(address, _)| address)
    }

    fn is_heard_directly(&self, now: Duration) -> bool {
        self.direct.is_some_and(|(_, at)| now - at < DIRECT_SILENCE)
    }

    /// Whether packets get through both ways without a relay.
    pub(crate) fn is_direct(&self, now: Duration) -> bool {
        self.hears_us_directly && self.is_heard_directly(now)
    }

    /// Takes note of a packet. The link moves to a new address only once the old one is silent.
    pub(super) fn arrived(&mut self, now: Duration, address: Option<SocketAddr>) {
        (self.last_heard, self.confirmation) = (now, None);
        if let Some(address) = address
            && (self.address() == Some(address) || !self.is_heard_directly(now))
        {
            self.direct = Some((address, now));
        }
    }

    pub(super) fn handle_ping(&mut self, now: Duration, ping: Ping, is_newest: bool) {
        if let Some(echo) = ping.echo {
            let sample = Duration::from_millis(millis(now).wrapping_sub(echo).into());
            // Rounding to milliseconds can make a very short trip come out below zero.
            let sample = if sample > LONGEST_ROUND_TRIP { Duration::ZERO } else { sample };
            self.round_trip = Some(match self.round_trip {
                None => sample,
                Some(known) if sample < known => (known * 3 + sample) / 4,
                Some(known) => (known * 7 + sample) / 8,
            });
        }
        self.stamp = Some((ping.stamp, now));
        if is_newest {
            (self.hears_us_directly, self.neighbours) = (ping.hears_directly, ping.neighbours);
        }
    }

    fn ping(&self, now: Duration) -> Message {
        Message::Ping(Ping {
            stamp: millis(now),
            echo: self.stamp.map(|(stamp, at)| stamp.wrapping_add(millis(now - at))),
            hears_directly: self.advertised.0,
            neighbours: self.advertised.1.clone(),
        })
    }

    /// Queues a ping if one is due. Only a peer that can be reached is of use as a relay, so only
    /// a direct link hears of `neighbours`.
    pub(super) fn keep_pinging(&mut self, now: Duration, neighbours: &[PeerId]) {
        let hears = self.is_heard_directly(now);
        let neighbours = if hears { neighbours } else { &[] };
        if (self.advertised.0, &self.advertised.1[..]) != (hears, neighbours) {
            self.advertised = (hears, neighbours.to_vec());
            (self.ping_due, self.eager_pings) = (now, EAGER_PINGS);
        }
        if now >= self.ping_due {
            self.eager_pings = self.eager_pings.saturating_sub(1);
            self.ping_due = now + if self.eager_pings > 0 { EAGER_INTERVAL } else { PING_INTERVAL };
            self.queue(&self.ping(now));
        }
    }

    /// A packet that tries the direct path, if one is due. Both sides try, which opens most NATs.
    pub(super) fn probe(&mut self, now: Duration) -> Option<Vec<u8>> {
        if self.is_direct(now) {
            self.probes = 0;
            return None;
        }
        if now < self.probe_due {
            return None;
        }
        self.probes = self.probes.saturating_add(1);
        self.probe_due = now + (EAGER_INTERVAL * self.probes).min(LONGEST_PROBE_INTERVAL);
        Some(self.seal(&codec::encode(&self.ping(now))))
    }

    pub(super) fn queue(&mut self, message: &Message) {
        let bytes = codec::encode(message);
        match self.packets.last_mut() {
            Some(packet) if packet.len() + bytes.len() <= PACKET_BYTES => packet.extend(bytes),
            _ => self.packets.push(bytes),
        }
    }

    pub(super) fn take_packets(&mut self) -> Vec<Vec<u8>> {
        std::mem::take(&mut self.packets)
    }

    pub(super) fn seal(&mut self, packet: &[u8]) -> Vec<u8> {
        let (nonce, body) = self.session.seal(packet);
        codec::encode(&Datagram::Sealed { to: self.theirs, nonce, body: body.into() })
    }
}
