//! Making links: calls that we make, and calls that we answer.

use std::collections::{BTreeMap, VecDeque};
use std::net::SocketAddr;
use std::time::Duration;

use super::datagram::{Datagram, GREETING_BYTES, Greeting, Index};
use super::noise::Handshake;
use super::{Heard, Link, Mesh, RESEND_INTERVAL, Way};
use crate::allowance::Allowance;
use crate::codec::{self, DATAGRAM};
use crate::identity::{Fingerprint, Tag};
use crate::wire::Part;

/// The most calls that are answered and not yet confirmed. The oldest makes room.
const MAX_ANSWERED: usize = 256;
/// Allows 200 answers a second, which takes a few percent of a core.
const ANSWER_COST: Duration = Duration::from_millis(5);
/// A call that nobody answers is repeated more slowly after this long.
const EAGER_SPAN: Duration = Duration::from_secs(10);
const SLOW_INTERVAL: Duration = Duration::from_secs(1);

struct Call {
    handshake: Handshake,
    index: Index,
    greeting: Vec<u8>,
    /// For a joiner's first call, where to try and whose key to expect.
    addresses: Vec<SocketAddr>,
    key: Option<Fingerprint>,
    began: Duration,
    due: Duration,
}

struct Answered {
    handshake: Handshake,
    indices: [Index; 2],
    /// The greeting's Noise message, by which a repeat is known, and the reply that it gets.
    greeting: Vec<u8>,
    reply: Vec<u8>,
}

#[derive(Default)]
pub(super) struct Handshakes {
    /// By whom they want, which a joiner's first call does not know.
    calls: BTreeMap<Option<Tag>, Call>,
    answered: VecDeque<Answered>,
    allowance: Allowance,
    /// The last callers of other editions, so that each is reported once.
    refused: VecDeque<Index>,
}

impl Mesh {
    /// Calls whoever is at `addresses`, unless that is under way.
    pub(crate) fn call_host(
        &mut self,
        now: Duration,
        addresses: &[SocketAddr],
        key: Option<Fingerprint>,
    ) {
        if !self.handshakes.calls.contains_key(&None) {
            let call = Call { addresses: addresses.to_vec(), key, ..self.new_call(now, None) };
            self.handshakes.calls.insert(None, call);
        }
    }

    pub(crate) fn stop_calling_host(&mut self) {
        self.handshakes.calls.remove(&None);
    }

    fn new_call(&mut self, now: Duration, to: Option<Tag>) -> Call {
        let (mut handshake, index) = (self.keys.begin(true), self.keys.draw());
        let noise = handshake.write().expect("a first message depends on nothing received").into();
        let body = codec::encode(&Greeting { from: self.me, to, noise }).into();
        let edition = self.keys.edition;
        let mut greeting = codec::encode(&Datagram::Greeting { edition, caller: index, body });
        greeting.resize(GREETING_BYTES, 0);
        Call { handshake, index, greeting, addresses: Vec::new(), key: None, began: now, due: now }
    }

    pub(super) fn keep_calling(&mut self, now: Duration) {
        let wanted = self.contacts.iter().filter(|to| to.is_called && self.lacks_link(now, to.tag));
        let wanted: Vec<Tag> = wanted.map(|contact| contact.tag).collect();
        let mut calls = std::mem::take(&mut self.handshakes.calls);
        calls.retain(|to, _| to.is_none_or(|to| wanted.contains(&to)));
        for to in wanted {
            calls.entry(Some(to)).or_insert_with(|| self.new_call(now, Some(to)));
        }
        for (&to, call) in calls.iter_mut().filter(|(_, call)| now >= call.due) {
            let is_fresh = now - call.began < EAGER_SPAN;
            call.due = now + if is_fresh { RESEND_INTERVAL } else { SLOW_INTERVAL };
            self.send_to_all(&call.addresses, &call.greeting);
            let Some(to) = to else { continue };
            self.send_to_all(&self.addresses(to), &call.greeting);
            let relay = self.relays(now, to).next();
            if let Some(relay) = relay {
                self.send(relay, &Part::Forward(to, call.greeting.clone()));
            }
        }
        self.handshakes.calls = calls;
    }

    /// Handles a datagram of `size` bytes that is not sealed.
    pub(super) fn handle_handshake(
        &mut self,
        now: Duration,
        way: Way,
        datagram: Datagram,
        size: usize,
    ) -> Option<Heard> {
        match datagram {
            Datagram::Greeting { edition, caller, body } if size >= GREETING_BYTES => {
                if edition == self.keys.edition {
                    self.answer(now, way, caller, &codec::decode::<_, DATAGRAM>(&body)?);
                    return None;
                }
                let refusal = Datagram::OtherEdition { edition: self.keys.edition, caller };
                self.outbox.push_back((way.direct()?, codec::encode(&refusal)));
                let refused = &mut self.handshakes.refused;
                if refused.contains(&caller) {
                    return None;
                }
                refused.truncate(MAX_ANSWERED);
                refused.push_front(caller);
                Some(Heard::Refused(way.address, edition))
            }
            Datagram::OtherEdition { edition, caller } => {
                let is_ours = self.handshakes.calls.get(&None)?.index == caller;
                (is_ours && edition != self.keys.edition).then_some(Heard::RefusedBy(edition))
            }
            Datagram::Reply { caller, callee, noise } => {
                self.confirm(now, way, [caller, callee], &noise)
            }
            Datagram::Confirmation { callee, noise } => {
                self.accept(now, way, callee, &noise);
                None
            }
            _ => None,
        }
    }

    fn answer(
        &mut self,
        now: Duration,
        way: Way,
        caller: Index,
        greeting: &Greeting,
    ) -> Option<()> {
        let is_linked = self.links.values().any(|link| link.was_called_by(caller));
        if is_linked || greeting.to.is_some_and(|to| to != self.me) {
            return None;
        }
        let is_repeat =
            |known: &&Answered| known.indices[1] == caller && known.greeting == *greeting.noise;
        let reply = match self.handshakes.answered.iter().find(is_repeat) {
            Some(known) => known.reply.clone(),
            None => self.new_answer(now, caller, &greeting.noise)?,
        };
        if way.is_relayed {
            let relay = self.links.iter().find(|(_, link)| link.address() == Some(way.address));
            let relay = self.contact(*relay?.0)?.tag;
            self.send(relay, &Part::Forward(greeting.from, reply));
        } else {
            self.outbox.push_back((way.address, reply));
        }
        Some(())
    }

    fn new_answer(&mut self, now: Duration, caller: Index, greeting: &[u8]) -> Option<Vec<u8>> {
        if !self.handshakes.allowance.admits(now, ANSWER_COST) {
            return None;
        }
        let (mut handshake, callee) = (self.keys.begin(false), self.keys.draw());
        handshake.read(greeting)?;
        let noise = handshake.write()?.into();
        let reply = codec::encode(&Datagram::Reply { caller, callee, noise });
        self.handshakes.answered.truncate(MAX_ANSWERED);
        self.handshakes.answered.push_front(Answered {
            handshake,
            indices: [callee, caller],
            greeting: greeting.to_vec(),
            reply: reply.clone(),
        });
        Some(reply)
    }

    /// Takes the reply to a call. Who we are is told only to the peer that was wanted.
    fn confirm(
        &mut self,
        now: Duration,
        way: Way,
        indices: [Index; 2],
        reply: &[u8],
    ) -> Option<Heard> {
        let calls = &mut self.handshakes.calls;
        let (&to, call) = calls.iter_mut().find(|(_, call)| call.index == indices[0])?;
        call.handshake.read(reply)?;
        let mut call = calls.remove(&to)?;
        let noise = call.handshake.write()?.into();
        let mut link = Link::new(now, call.handshake.finish()?, indices, way.direct());
        let other = link.session.other;
        let is_wanted = to.is_none_or(|to| to == other.tag())
            && call.key.is_none_or(|key| key == other.key.fingerprint());
        if is_wanted {
            let confirmation = Datagram::Confirmation { callee: indices[1], noise };
            link.confirmation = Some(codec::encode(&confirmation));
            self.add_link(link);
        }
        to.is_none().then_some(Heard::Answered(other))
    }

    fn accept(&mut self, now: Duration, way: Way, callee: Index, message: &[u8]) -> Option<()> {
        let answered = &mut self.handshakes.answered;
        let place = answered.iter().position(|known| known.indices[0] == callee)?;
        answered[place].handshake.read(message)?;
        let Answered { handshake, indices, .. } = answered.remove(place)?;
        let session = handshake.finish()?;
        let known = self.link(session.other.tag()).map(|link| link.session.other.attempt);
        if known < Some(session.other.attempt) && session.other.tag() != self.me {
            self.add_link(Link::new(now, session, indices, way.direct()));
        }
        Some(())
    }
}
