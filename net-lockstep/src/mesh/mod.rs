//! An encrypted link from every member to every other, direct or through a relay.
//!
//! [`Mesh`] routes and batches messages. `handshakes` makes a [`Link`] with `noise`, and `datagram`
//! is the outer format. A relay passes sealed datagrams on, and can neither read nor forge them.

mod datagram;
mod handshakes;
mod link;
mod noise;

use std::collections::{BTreeMap, VecDeque};
use std::net::SocketAddr;
use std::time::Duration;

use tracing::{debug, info};

use self::datagram::Datagram;
use self::handshakes::Handshakes;
pub(crate) use self::link::Link;
use self::noise::Keys;
pub(crate) use self::noise::PeerIdentity;
use crate::Player;
use crate::codec::{self, DATAGRAM};
use crate::identity::PeerId;
use crate::limits::SILENCE_LIMIT;
use crate::versions::WireVersions;
use crate::wire::Message;

/// The most links with peers that are not members. The one heard from longest ago makes room.
const MAX_STRANGERS: usize = 64;
const STRANGER_SILENCE: Duration = Duration::from_secs(10);
const RESEND_INTERVAL: Duration = Duration::from_millis(100);

/// A member to keep a link with.
#[derive(Clone, Debug)]
pub(crate) struct Contact {
    pub(crate) peer_id: PeerId,
    pub(crate) addresses: Vec<SocketAddr>,
    /// Of two members, the one that came later dials the other.
    pub(crate) is_dialled: bool,
}

/// What a received datagram means for the layers above.
pub(crate) enum MeshEvent {
    Messages {
        from: PeerId,
        messages: Vec<Message>,
        is_newest: bool,
    },
    /// The joiner's handshake with this peer is complete.
    Connected(PeerIdentity),
    /// The joiner's hello was refused by a peer with these versions.
    VersionRefusedBy(WireVersions),
    /// An initiator with other versions was refused.
    VersionRefused(SocketAddr, WireVersions),
}

/// The path by which a datagram came, and by which its answer goes.
#[derive(Clone, Copy)]
struct Path {
    address: SocketAddr,
    is_relayed: bool,
}

impl Path {
    fn direct(self) -> Option<SocketAddr> {
        (!self.is_relayed).then_some(self.address)
    }
}

/// Changes packets before they are sealed, as a hostile member could.
#[cfg(any(test, feature = "fuzzing"))]
pub(crate) type Tamper = Box<dyn FnMut(&mut Vec<u8>) + Send>;

pub(crate) struct Mesh {
    keys: Keys,
    pub(crate) me: PeerId,
    /// In the order in which they are preferred as relays.
    contacts: Vec<Contact>,
    links: BTreeMap<PeerId, Link>,
    handshakes: Handshakes,
    /// Whether it leaves strangers to another mesh on the same socket.
    pub(crate) is_hidden: bool,
    outbox: VecDeque<(SocketAddr, Vec<u8>)>,
    #[cfg(any(test, feature = "fuzzing"))]
    pub(crate) tamper: Option<Tamper>,
}

impl Mesh {
    pub(crate) fn new(player: &Player, seed: [u8; 32]) -> Self {
        let keys = Keys::new(player.identity.clone(), player.versions.into(), seed);
        Self {
            me: keys.me.peer_id(),
            keys,
            contacts: Vec::new(),
            links: BTreeMap::new(),
            handshakes: Handshakes::default(),
            is_hidden: false,
            outbox: VecDeque::new(),
            #[cfg(any(test, feature = "fuzzing"))]
            tamper: None,
        }
    }

    pub(crate) fn identity(&self) -> PeerIdentity {
        self.keys.me
    }

    pub(crate) fn versions(&self) -> WireVersions {
        self.keys.versions
    }

    /// Secret random bytes.
    pub(crate) fn random_bytes(&mut self) -> [u8; 32] {
        self.keys.random_bytes()
    }

    pub(crate) fn set_contacts(&mut self, contacts: Vec<Contact>) {
        self.contacts = contacts;
    }

    fn contact(&self, peer_id: PeerId) -> Option<&Contact> {
        self.contacts.iter().find(|contact| contact.peer_id == peer_id)
    }

    pub(crate) fn link(&self, peer_id: PeerId) -> Option<&Link> {
        self.links.get(&peer_id)
    }

    /// Queues a message for the next flush. Without a link it is lost, as any may be.
    pub(crate) fn send(&mut self, to: PeerId, message: &Message) {
        if let Some(link) = self.links.get_mut(&to) {
            link.queue(message);
        }
    }

    pub(crate) fn poll_datagram(&mut self) -> Option<(SocketAddr, Vec<u8>)> {
        self.outbox.pop_front()
    }

    pub(crate) fn handle_datagram(
        &mut self,
        now: Duration,
        address: SocketAddr,
        bytes: &[u8],
    ) -> Option<MeshEvent> {
        let (datagram, size, is_relayed) = match codec::decode::<_, DATAGRAM>(bytes)? {
            Datagram::Relayed(inner) => (codec::decode::<_, DATAGRAM>(&inner)?, inner.len(), true),
            datagram => (datagram, bytes.len(), false),
        };
        let path = Path { address, is_relayed };
        let Datagram::Sealed { to, nonce, body } = datagram else {
            return self.handle_handshake(now, path, datagram, size);
        };
        let (&from, link) = self.links.iter_mut().find(|(_, link)| link.ours == to)?;
        let (packet, is_newest) = link.session.open(nonce, &body)?;
        link.arrived(now, path.direct());
        let (mut rest, mut messages) = (&packet[..], Vec::new());
        while let Some(message) = codec::take::<_, DATAGRAM>(&mut rest) {
            match message {
                Message::Ping(ping) => self.links.get_mut(&from)?.handle_ping(now, ping, is_newest),
                Message::Forward(to, datagram) => self.forward(from, to, datagram),
                message => messages.push(message),
            }
        }
        Some(MeshEvent::Messages { from, messages, is_newest })
    }

    /// Passes a datagram on, from one member to another only.
    fn forward(&mut self, from: PeerId, to: PeerId, datagram: Vec<u8>) {
        let address = self.contact(from).and(self.contact(to)).and(self.link(to));
        if let Some(address) = address.and_then(Link::address) {
            self.outbox.push_back((address, codec::encode(&Datagram::Relayed(datagram.into()))));
        }
    }

    /// The members that can be reached directly and say that they can reach `to`.
    fn relays(&self, now: Duration, to: PeerId) -> impl Iterator<Item = PeerId> {
        let peer_ids = self.contacts.iter().map(|contact| contact.peer_id);
        peer_ids.filter(move |&peer_id| {
            self.link(peer_id)
                .is_some_and(|link| link.is_direct(now) && link.neighbours.contains(&to))
        })
    }

    /// Every address that a peer was given as, or was last heard at.
    pub(crate) fn addresses(&self, peer_id: PeerId) -> Vec<SocketAddr> {
        let mut addresses = self.contact(peer_id).map_or_else(Vec::new, |to| to.addresses.clone());
        let last = self.link(peer_id).and_then(Link::address);
        addresses.extend(last.filter(|last| !addresses.contains(last)));
        addresses
    }

    fn send_to_all(&mut self, addresses: &[SocketAddr], datagram: &[u8]) {
        self.outbox.extend(addresses.iter().map(|&address| (address, datagram.to_vec())));
    }

    /// Sends directly where that is known to work or there is no other way.
    fn route(&mut self, now: Duration, to: PeerId, datagram: Vec<u8>) {
        let link = self.link(to);
        let (is_direct, address) =
            (link.is_some_and(|link| link.is_direct(now)), link.and_then(Link::address));
        let relay = if is_direct { None } else { self.relays(now, to).next() };
        if let Some(link) = self.links.get_mut(&to)
            && std::mem::replace(&mut link.relay, relay) != relay
        {
            info!(peer = ?to, ?relay, direct = is_direct, "route changed");
        }
        match (relay, address) {
            (Some(relay), _) => self.send(relay, &Message::Forward(to, datagram)),
            (None, Some(address)) => self.outbox.push_back((address, datagram)),
            (None, None) => {}
        }
    }

    fn add_link(&mut self, link: Link) {
        let peer_id = link.session.other.peer_id();
        debug!(peer = ?peer_id, address = ?link.address(), "handshake complete");
        let strangers = self.links.iter().filter(|(peer_id, _)| self.contact(**peer_id).is_none());
        if strangers.clone().count() >= MAX_STRANGERS
            && let Some((&oldest, _)) = strangers.min_by_key(|(_, link)| link.last_heard)
        {
            self.links.remove(&oldest);
        }
        self.links.insert(peer_id, link);
    }

    /// Dials, pings and probes, and seals all that has been queued.
    pub(crate) fn flush(&mut self, now: Duration) {
        let contacts = &self.contacts;
        self.links.retain(|peer_id, link| {
            now - link.last_heard < STRANGER_SILENCE
                || contacts.iter().any(|known| known.peer_id == *peer_id)
        });
        self.keep_dialling(now);
        let mut neighbours: Vec<PeerId> =
            self.contacts.iter().map(|contact| contact.peer_id).collect();
        let members = neighbours.clone();
        neighbours.retain(|&peer_id| self.link(peer_id).is_some_and(|link| link.is_direct(now)));
        for peer_id in members {
            let Some(link) = self.links.get_mut(&peer_id) else { continue };
            link.keep_pinging(now, &neighbours);
            if let Some(probe) = link.probe(now) {
                self.send_to_all(&self.addresses(peer_id), &probe);
            }
        }
        // What is relayed goes first, so that it can share packets on the links that carry it.
        let mut peer_ids: Vec<(bool, PeerId)> =
            self.links.iter().map(|(&peer_id, link)| (link.is_direct(now), peer_id)).collect();
        peer_ids.sort_unstable();
        peer_ids.into_iter().for_each(|(_, peer_id)| self.flush_link(now, peer_id));
    }

    fn flush_link(&mut self, now: Duration, peer_id: PeerId) {
        let Some(link) = self.links.get_mut(&peer_id) else { return };
        let mut datagrams = Vec::new();
        if link.confirmation.is_some() && now >= link.confirmed_at {
            link.confirmed_at = now + RESEND_INTERVAL;
            datagrams.extend(link.confirmation.clone());
        }
        for packet in link.take_packets() {
            #[cfg(any(test, feature = "fuzzing"))]
            let packet = {
                let mut packet = packet;
                self.tamper.iter_mut().for_each(|tamper| tamper(&mut packet));
                packet
            };
            datagrams.push(link.seal(&packet));
        }
        datagrams.into_iter().for_each(|datagram| self.route(now, peer_id, datagram));
    }

    /// Whether a link should be made, or made again because the other side may have lost it.
    pub(crate) fn lacks_link(&self, now: Duration, peer_id: PeerId) -> bool {
        self.link(peer_id).is_none_or(|link| now - link.last_heard > SILENCE_LIMIT)
    }
}
