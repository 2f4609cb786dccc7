//! Makes links. The initiator sends a hello, the responder a reply, and the initiator a
//! confirmation. Each is repeated until it takes effect, and what a stranger can cost is bounded.

use std::collections::{BTreeMap, VecDeque};
use std::net::SocketAddr;
use std::time::Duration;

use tracing::debug;

use super::datagram::{ConnectionId, Datagram, HELLO_BYTES, Hello};
use super::noise::Handshake;
use super::{Link, Mesh, MeshEvent, Path, RESEND_INTERVAL};
use crate::codec::{self, DATAGRAM};
use crate::identity::{Fingerprint, PeerId};
use crate::rate_limit::RateLimiter;
use crate::wire::Message;

/// The most incoming handshakes that may be unfinished. The oldest makes room.
const MAX_INCOMING: usize = 256;
/// Allows 200 answers a second, which takes a few percent of a core.
const RESPONSE_COST: Duration = Duration::from_millis(5);
/// A hello that nobody answers is repeated more slowly after this long.
const EAGER_SPAN: Duration = Duration::from_secs(10);
const SLOW_INTERVAL: Duration = Duration::from_secs(1);

struct Outgoing {
    handshake: Handshake,
    id: ConnectionId,
    hello: Vec<u8>,
    /// For a joiner's first handshake, where to try and whose key to expect.
    addresses: Vec<SocketAddr>,
    key: Option<Fingerprint>,
    began: Duration,
    due: Duration,
}

struct Incoming {
    handshake: Handshake,
    ids: [ConnectionId; 2],
    /// The hello's Noise message, by which a repeat is known, and the reply that it gets.
    hello: Vec<u8>,
    reply: Vec<u8>,
}

#[derive(Default)]
pub(super) struct Handshakes {
    /// By the peer that is wanted, which a joiner's first handshake does not know.
    outgoing: BTreeMap<Option<PeerId>, Outgoing>,
    incoming: VecDeque<Incoming>,
    rate_limiter: RateLimiter,
    /// The last initiators with other versions, so that each is reported once.
    refused: VecDeque<ConnectionId>,
}

impl Mesh {
    /// Dials whoever is at `addresses`, unless that is under way.
    pub(crate) fn dial_host(
        &mut self,
        now: Duration,
        addresses: &[SocketAddr],
        key: Option<Fingerprint>,
    ) {
        if !self.handshakes.outgoing.contains_key(&None) {
            let dial =
                Outgoing { addresses: addresses.to_vec(), key, ..self.new_outgoing(now, None) };
            self.handshakes.outgoing.insert(None, dial);
        }
    }

    pub(crate) fn stop_dialling_host(&mut self) {
        self.handshakes.outgoing.remove(&None);
    }

    fn new_outgoing(&mut self, now: Duration, to: Option<PeerId>) -> Outgoing {
        debug!(?to, "starting a handshake");
        let (mut handshake, id) = (self.keys.begin(true), self.keys.random_bytes());
        let noise = handshake.write().expect("a first message depends on nothing received").into();
        let body = codec::encode(&Hello { from: self.me, to, noise }).into();
        let versions = self.keys.versions;
        let mut hello = codec::encode(&Datagram::Hello { versions, initiator: id, body });
        hello.resize(HELLO_BYTES, 0);
        Outgoing { handshake, id, hello, addresses: Vec::new(), key: None, began: now, due: now }
    }

    pub(super) fn keep_dialling(&mut self, now: Duration) {
        let wanted =
            self.contacts.iter().filter(|to| to.is_dialled && self.lacks_link(now, to.peer_id));
        let wanted: Vec<PeerId> = wanted.map(|contact| contact.peer_id).collect();
        let mut outgoing = std::mem::take(&mut self.handshakes.outgoing);
        outgoing.retain(|to, _| to.is_none_or(|to| wanted.contains(&to)));
        for to in wanted {
            outgoing.entry(Some(to)).or_insert_with(|| self.new_outgoing(now, Some(to)));
        }
        for (&to, dial) in outgoing.iter_mut().filter(|(_, dial)| now >= dial.due) {
            let is_fresh = now - dial.began < EAGER_SPAN;
            dial.due = now + if is_fresh { RESEND_INTERVAL } else { SLOW_INTERVAL };
            self.send_to_all(&dial.addresses, &dial.hello);
            let Some(to) = to else { continue };
            self.send_to_all(&self.addresses(to), &dial.hello);
            let relay = self.relays(now, to).next();
            if let Some(relay) = relay {
                self.send(relay, &Message::Forward(to, dial.hello.clone()));
            }
        }
        self.handshakes.outgoing = outgoing;
    }

    /// Handles a datagram of `size` bytes that is not sealed.
    pub(super) fn handle_handshake(
        &mut self,
        now: Duration,
        path: Path,
        datagram: Datagram,
        size: usize,
    ) -> Option<MeshEvent> {
        match datagram {
            Datagram::Hello { versions, initiator, body } if size >= HELLO_BYTES => {
                if versions == self.keys.versions {
                    self.respond(now, path, initiator, &codec::decode::<_, DATAGRAM>(&body)?);
                    return None;
                }
                if self.is_hidden {
                    return None;
                }
                let refusal = Datagram::VersionMismatch { versions: self.keys.versions, initiator };
                self.outbox.push_back((path.direct()?, codec::encode(&refusal)));
                let refused = &mut self.handshakes.refused;
                if refused.contains(&initiator) {
                    return None;
                }
                refused.truncate(MAX_INCOMING);
                refused.push_front(initiator);
                Some(MeshEvent::VersionRefused(path.address, versions))
            }
            Datagram::VersionMismatch { versions, initiator } => {
                let is_ours = self.handshakes.outgoing.get(&None)?.id == initiator;
                (is_ours && versions != self.keys.versions)
                    .then_some(MeshEvent::VersionRefusedBy(versions))
            }
            Datagram::Reply { initiator, responder, noise } => {
                self.confirm(now, path, [initiator, responder], &noise)
            }
            Datagram::Confirmation { responder, noise } => {
                self.accept(now, path, responder, &noise);
                None
            }
            _ => None,
        }
    }

    fn respond(
        &mut self,
        now: Duration,
        path: Path,
        initiator: ConnectionId,
        hello: &Hello,
    ) -> Option<()> {
        let is_linked = self.links.values().any(|link| link.was_initiated_by(initiator));
        if is_linked || hello.to.map_or(self.is_hidden, |to| to != self.me) {
            return None;
        }
        let is_repeat =
            |known: &&Incoming| known.ids[1] == initiator && known.hello == *hello.noise;
        let reply = match self.handshakes.incoming.iter().find(is_repeat) {
            Some(known) => known.reply.clone(),
            None => self.new_incoming(now, initiator, &hello.noise)?,
        };
        if path.is_relayed {
            let relay = self.links.iter().find(|(_, link)| link.address() == Some(path.address));
            let relay = self.contact(*relay?.0)?.peer_id;
            self.send(relay, &Message::Forward(hello.from, reply));
        } else {
            self.outbox.push_back((path.address, reply));
        }
        Some(())
    }

    fn new_incoming(
        &mut self,
        now: Duration,
        initiator: ConnectionId,
        hello: &[u8],
    ) -> Option<Vec<u8>> {
        if !self.handshakes.rate_limiter.try_spend(now, RESPONSE_COST) {
            return None;
        }
        let (mut handshake, responder) = (self.keys.begin(false), self.keys.random_bytes());
        handshake.read(hello)?;
        let noise = handshake.write()?.into();
        let reply = codec::encode(&Datagram::Reply { initiator, responder, noise });
        self.handshakes.incoming.truncate(MAX_INCOMING);
        self.handshakes.incoming.push_front(Incoming {
            handshake,
            ids: [responder, initiator],
            hello: hello.to_vec(),
            reply: reply.clone(),
        });
        Some(reply)
    }

    /// Takes the reply to a hello. Who we are is told only to the peer that was wanted.
    fn confirm(
        &mut self,
        now: Duration,
        path: Path,
        ids: [ConnectionId; 2],
        reply: &[u8],
    ) -> Option<MeshEvent> {
        let outgoing = &mut self.handshakes.outgoing;
        let (&to, dial) = outgoing.iter_mut().find(|(_, dial)| dial.id == ids[0])?;
        dial.handshake.read(reply)?;
        let mut dial = outgoing.remove(&to)?;
        let noise = dial.handshake.write()?.into();
        let mut link = Link::new(now, dial.handshake.finish()?, ids, path.direct());
        let other = link.session.other;
        let is_wanted = to.is_none_or(|to| to == other.peer_id())
            && dial.key.is_none_or(|key| key == other.key.fingerprint());
        if is_wanted {
            let confirmation = Datagram::Confirmation { responder: ids[1], noise };
            link.confirmation = Some(codec::encode(&confirmation));
            self.add_link(link);
        }
        to.is_none().then_some(MeshEvent::Connected(other))
    }

    fn accept(
        &mut self,
        now: Duration,
        path: Path,
        responder: ConnectionId,
        message: &[u8],
    ) -> Option<()> {
        let incoming = &mut self.handshakes.incoming;
        let place = incoming.iter().position(|known| known.ids[0] == responder)?;
        incoming[place].handshake.read(message)?;
        let Incoming { handshake, ids, .. } = incoming.remove(place)?;
        let session = handshake.finish()?;
        let known = self.link(session.other.peer_id()).map(|link| link.session.other.attempt);
        if known < Some(session.other.attempt) && session.other.peer_id() != self.me {
            self.add_link(Link::new(now, session, ids, path.direct()));
        }
        Some(())
    }
}
