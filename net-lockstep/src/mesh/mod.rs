//! An encrypted link from every member to every other, direct or through a third.
//!
//! A relay passes sealed datagrams on, and can neither read nor forge them.

mod datagram;
mod handshakes;
mod link;
mod noise;

use std::collections::{BTreeMap, VecDeque};
use std::net::SocketAddr;
use std::time::Duration;

use self::datagram::Datagram;
use self::handshakes::Handshakes;
pub(crate) use self::link::Link;
use self::noise::Keys;
pub(crate) use self::noise::Proven;
use crate::Player;
use crate::codec::{self, DATAGRAM};
use crate::identity::Tag;
use crate::limits::SILENCE_LIMIT;
use crate::versions::Edition;
use crate::wire::Part;

/// The most links with peers that are not members. The one heard from longest ago makes room.
const MAX_STRANGERS: usize = 64;
const STRANGER_SILENCE: Duration = Duration::from_secs(10);
const RESEND_INTERVAL: Duration = Duration::from_millis(100);

/// A member to keep a link with.
#[derive(Clone, Debug)]
pub(crate) struct Contact {
    pub(crate) tag: Tag,
    pub(crate) addresses: Vec<SocketAddr>,
    /// Of two members, the one that came later calls the other.
    pub(crate) is_called: bool,
}

/// What a datagram came to.
pub(crate) enum Heard {
    Parts {
        from: Tag,
        parts: Vec<Part>,
        is_newest: bool,
    },
    /// The joiner's call was answered by this peer.
    Answered(Proven),
    /// The joiner's call was refused by a peer of this edition.
    RefusedBy(Edition),
    /// A caller of another edition was refused.
    Refused(SocketAddr, Edition),
}

/// The way that a datagram came, and that its answer goes.
#[derive(Clone, Copy)]
struct Way {
    address: SocketAddr,
    is_relayed: bool,
}

impl Way {
    fn direct(self) -> Option<SocketAddr> {
        (!self.is_relayed).then_some(self.address)
    }
}

/// Changes packets before they are sealed, as a hostile member could.
#[cfg(any(test, feature = "fuzzing"))]
pub(crate) type Tamper = Box<dyn FnMut(&mut Vec<u8>) + Send>;

pub(crate) struct Mesh {
    keys: Keys,
    pub(crate) me: Tag,
    /// In the order in which they are preferred as relays.
    contacts: Vec<Contact>,
    links: BTreeMap<Tag, Link>,
    handshakes: Handshakes,
    outbox: VecDeque<(SocketAddr, Vec<u8>)>,
    #[cfg(any(test, feature = "fuzzing"))]
    pub(crate) tamper: Option<Tamper>,
}

impl Mesh {
    pub(crate) fn new(player: &Player, seed: [u8; 32]) -> Self {
        let keys = Keys::new(player.identity.clone(), player.versions.into(), seed);
        Self {
            me: keys.me.tag(),
            keys,
            contacts: Vec::new(),
            links: BTreeMap::new(),
            handshakes: Handshakes::default(),
            outbox: VecDeque::new(),
            #[cfg(any(test, feature = "fuzzing"))]
            tamper: None,
        }
    }

    pub(crate) fn proven(&self) -> Proven {
        self.keys.me
    }

    pub(crate) fn edition(&self) -> Edition {
        self.keys.edition
    }

    /// Secret random bytes.
    pub(crate) fn draw(&mut self) -> [u8; 32] {
        self.keys.draw()
    }

    pub(crate) fn set_contacts(&mut self, contacts: Vec<Contact>) {
        self.contacts = contacts;
    }

    fn contact(&self, tag: Tag) -> Option<&Contact> {
        self.contacts.iter().find(|contact| contact.tag == tag)
    }

    pub(crate) fn link(&self, tag: Tag) -> Option<&Link> {
        self.links.get(&tag)
    }

    /// Queues a part for the next flush. Without a link it is lost, as any may be.
    pub(crate) fn send(&mut self, to: Tag, part: &Part) {
        if let Some(link) = self.links.get_mut(&to) {
            link.queue(part);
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
    ) -> Option<Heard> {
        let (datagram, size, is_relayed) = match codec::decode::<_, DATAGRAM>(bytes)? {
            Datagram::Relayed(inner) => (codec::decode::<_, DATAGRAM>(&inner)?, inner.len(), true),
            datagram => (datagram, bytes.len(), false),
        };
        let way = Way { address, is_relayed };
        let Datagram::Sealed { to, nonce, body } = datagram else {
            return self.handle_handshake(now, way, datagram, size);
        };
        let (&from, link) = self.links.iter_mut().find(|(_, link)| link.ours == to)?;
        let (packet, is_newest) = link.session.open(nonce, &body)?;
        link.arrived(now, way.direct());
        let (mut rest, mut parts) = (&packet[..], Vec::new());
        while let Some(part) = codec::take::<_, DATAGRAM>(&mut rest) {
            match part {
                Part::Ping(ping) => self.links.get_mut(&from)?.handle_ping(now, ping, is_newest),
                Part::Forward(to, datagram) => self.forward(from, to, datagram),
                part => parts.push(part),
            }
        }
        Some(Heard::Parts { from, parts, is_newest })
    }

    /// Passes a datagram on, from one member to another only.
    fn forward(&mut self, from: Tag, to: Tag, datagram: Vec<u8>) {
        let address = self.contact(from).and(self.contact(to)).and(self.link(to));
        if let Some(address) = address.and_then(Link::address) {
            self.outbox.push_back((address, codec::encode(&Datagram::Relayed(datagram.into()))));
        }
    }

    /// The members that can be reached directly and say that they can reach `to`.
    fn relays(&self, now: Duration, to: Tag) -> impl Iterator<Item = Tag> {
        let tags = self.contacts.iter().map(|contact| contact.tag);
        tags.filter(move |&tag| {
            self.link(tag).is_some_and(|link| link.is_direct(now) && link.neighbours.contains(&to))
        })
    }

    /// Every address that a peer was given as, or was last heard at.
    fn addresses(&self, tag: Tag) -> Vec<SocketAddr> {
        let mut addresses = self.contact(tag).map_or_else(Vec::new, |to| to.addresses.clone());
        let last = self.link(tag).and_then(Link::address);
        addresses.extend(last.filter(|last| !addresses.contains(last)));
        addresses
    }

    fn send_to_all(&mut self, addresses: &[SocketAddr], datagram: &[u8]) {
        self.outbox.extend(addresses.iter().map(|&address| (address, datagram.to_vec())));
    }

    /// Sends directly where that is known to work or there is no other way.
    fn route(&mut self, now: Duration, to: Tag, datagram: Vec<u8>) {
        let link = self.link(to);
        let (is_direct, address) =
            (link.is_some_and(|link| link.is_direct(now)), link.and_then(Link::address));
        let relay = if is_direct { None } else { self.relays(now, to).next() };
        match (relay, address) {
            (Some(relay), _) => self.send(relay, &Part::Forward(to, datagram)),
            (None, Some(address)) => self.outbox.push_back((address, datagram)),
            (None, None) => {}
        }
    }

    fn add_link(&mut self, link: Link) {
        let strangers = self.links.iter().filter(|(tag, _)| self.contact(**tag).is_none());
        if strangers.clone().count() >= MAX_STRANGERS
            && let Some((&oldest, _)) = strangers.min_by_key(|(_, link)| link.heard)
        {
            self.links.remove(&oldest);
        }
        self.links.insert(link.session.other.tag(), link);
    }

    /// Makes calls, pings and probes, and seals all that has been queued.
    pub(crate) fn flush(&mut self, now: Duration) {
        let contacts = &self.contacts;
        self.links.retain(|tag, link| {
            now - link.heard < STRANGER_SILENCE || contacts.iter().any(|known| known.tag == *tag)
        });
        self.keep_calling(now);
        let mut neighbours: Vec<Tag> = self.contacts.iter().map(|contact| contact.tag).collect();
        let members = neighbours.clone();
        neighbours.retain(|&tag| self.link(tag).is_some_and(|link| link.is_direct(now)));
        for tag in members {
            let Some(link) = self.links.get_mut(&tag) else { continue };
            link.keep_pinging(now, &neighbours);
            if let Some(probe) = link.probe(now) {
                self.send_to_all(&self.addresses(tag), &probe);
            }
        }
        // What is relayed goes first, so that it can share packets on the links that carry it.
        let mut tags: Vec<(bool, Tag)> =
            self.links.iter().map(|(&tag, link)| (link.is_direct(now), tag)).collect();
        tags.sort_unstable();
        tags.into_iter().for_each(|(_, tag)| self.flush_link(now, tag));
    }

    fn flush_link(&mut self, now: Duration, tag: Tag) {
        let Some(link) = self.links.get_mut(&tag) else { return };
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
        datagrams.into_iter().for_each(|datagram| self.route(now, tag, datagram));
    }

    /// Whether a link should be made, or made again because the other side may have lost it.
    pub(crate) fn lacks_link(&self, now: Duration, tag: Tag) -> bool {
        self.link(tag).is_none_or(|link| now - link.heard > SILENCE_LIMIT)
    }
}
