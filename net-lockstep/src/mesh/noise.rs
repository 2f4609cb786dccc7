//! The Noise XX handshake, and the sealing of packets after it. [`Keys`] starts a [`Handshake`],
//! which ends in a [`Session`] with a replay window.

use rand_chacha::ChaCha20Rng;
use rand_chacha::rand_core::{RngCore, SeedableRng};
use snow::params::{CipherChoice, DHChoice, HashChoice};
use snow::resolvers::{CryptoResolver, DefaultResolver};
use snow::types::{Cipher, Dh, Hash, Random};
use snow::{Builder, HandshakeState, StatelessTransportState};

use crate::Identity;
use crate::codec::{self, DATAGRAM};
use crate::identity::{Incarnation, PeerId, PublicKey};
use crate::versions::WireVersions;

const PATTERN: &str = "Noise_XX_25519_AESGCM_BLAKE2s";
const SEAL_BYTES: usize = 16;
/// Above any message of the handshake.
const MESSAGE_BYTES: usize = 128;
/// A packet that this many later ones have overtaken may be dropped.
const REPLAY_SLOTS: usize = 256;

/// snow's own primitives, with randomness from the peer's seed so that a test can repeat it.
struct Seeded([u8; 32]);

struct Stream(ChaCha20Rng);

impl Random for Stream {
    fn try_fill_bytes(&mut self, bytes: &mut [u8]) -> Result<(), snow::Error> {
        self.0.fill_bytes(bytes);
        Ok(())
    }
}

impl CryptoResolver for Seeded {
    fn resolve_rng(&self) -> Option<Box<dyn Random>> {
        Some(Box::new(Stream(ChaCha20Rng::from_seed(self.0))))
    }

    fn resolve_dh(&self, choice: &DHChoice) -> Option<Box<dyn Dh>> {
        DefaultResolver.resolve_dh(choice)
    }

    fn resolve_hash(&self, choice: &HashChoice) -> Option<Box<dyn Hash>> {
        DefaultResolver.resolve_hash(choice)
    }

    fn resolve_cipher(&self, choice: &CipherChoice) -> Option<Box<dyn Cipher>> {
        DefaultResolver.resolve_cipher(choice)
    }
}

/// Who a handshake proves a peer to be.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PeerIdentity {
    pub(crate) key: PublicKey,
    pub(crate) incarnation: Incarnation,
    /// Rises with each of its handshakes, so that a late one cannot replace a newer.
    pub(super) attempt: u64,
}

impl PeerIdentity {
    pub(crate) fn peer_id(&self) -> PeerId {
        self.key.peer_id(self.incarnation)
    }
}

/// This peer's side of every handshake.
pub(super) struct Keys {
    identity: Identity,
    pub(super) me: PeerIdentity,
    pub(super) versions: WireVersions,
    random: ChaCha20Rng,
}

impl Keys {
    pub(super) fn new(identity: Identity, versions: WireVersions, seed: [u8; 32]) -> Self {
        let me =
            PeerIdentity { key: identity.key(), incarnation: Incarnation::default(), attempt: 0 };
        let mut keys = Self { identity, me, versions, random: ChaCha20Rng::from_seed(seed) };
        keys.me.incarnation = keys.random_bytes();
        keys
    }

    pub(super) fn random_bytes<const N: usize>(&mut self) -> [u8; N] {
        let mut bytes = [0; N];
        self.random.fill_bytes(&mut bytes);
        bytes
    }

    pub(super) fn begin(&mut self, is_initiator: bool) -> Handshake {
        self.me.attempt += 1;
        let (seed, prologue) = (self.random_bytes(), codec::encode(&self.versions));
        let build = || {
            let builder = Builder::with_resolver(PATTERN.parse()?, Box::new(Seeded(seed)))
                .local_private_key(self.identity.secret())?
                .prologue(&prologue)?;
            if is_initiator { builder.build_initiator() } else { builder.build_responder() }
        };
        let state = build().expect("the pattern and its primitives are built in");
        Handshake { state: Box::new(state), me: self.me, other: None }
    }
}

pub(super) struct Handshake {
    state: Box<HandshakeState>,
    me: PeerIdentity,
    other: Option<PeerIdentity>,
}

impl Handshake {
    /// The next message. All but the first say who is speaking.
    pub(super) fn write(&mut self) -> Option<Vec<u8>> {
        let is_first = self.state.is_initiator() && self.other.is_none();
        let payload = codec::encode(&(self.me.incarnation, self.me.attempt));
        let mut message = vec![0; MESSAGE_BYTES];
        let length = self.state.write_message(if is_first { &[] } else { &payload }, &mut message);
        message.truncate(length.ok()?);
        Some(message)
    }

    /// Takes the other side's message. A false one leaves the handshake as it was.
    pub(super) fn read(&mut self, message: &[u8]) -> Option<()> {
        let mut payload = [0; MESSAGE_BYTES];
        let length = self.state.read_message(message, &mut payload).ok()?;
        if let Some(key) = self.state.get_remote_static() {
            let (incarnation, attempt) = codec::decode::<_, DATAGRAM>(&payload[..length])?;
            self.other =
                Some(PeerIdentity { key: PublicKey(key.try_into().ok()?), incarnation, attempt });
        }
        Some(())
    }

    pub(super) fn finish(self) -> Option<Session> {
        Some(Session {
            other: self.other?,
            binding: self.state.get_handshake_hash().try_into().ok()?,
            transport: self.state.into_stateless_transport_mode().ok()?,
            sealed: 0,
            newest: 0,
            opened: vec![0; REPLAY_SLOTS],
        })
    }
}

/// The keys that two peers share.
pub(crate) struct Session {
    pub(crate) other: PeerIdentity,
    /// Equal on both sides, and in no other session.
    pub(crate) binding: [u8; 32],
    transport: StatelessTransportState,
    sealed: u64,
    newest: u64,
    /// The greatest nonce opened of each remainder. snow itself accepts a replayed packet.
    opened: Vec<u64>,
}

impl Session {
    /// The packet's nonce, counting from 1, and its bytes.
    pub(super) fn seal(&mut self, plain: &[u8]) -> (u64, Vec<u8>) {
        self.sealed += 1;
        let mut body = vec![0; plain.len() + SEAL_BYTES];
        let written = self.transport.write_message(self.sealed, plain, &mut body);
        written.expect("a packet is small, and nonces do not run out");
        (self.sealed, body)
    }

    /// What a packet says, and whether it is the newest so far. Each opens only once.
    pub(super) fn open(&mut self, nonce: u64, body: &[u8]) -> Option<(Vec<u8>, bool)> {
        let slot = (nonce % REPLAY_SLOTS as u64) as usize;
        if nonce <= self.opened[slot] {
            return None;
        }
        let mut plain = vec![0; body.len()];
        let length = self.transport.read_message(nonce, body, &mut plain).ok()?;
        plain.truncate(length);
        self.opened[slot] = nonce;
        self.newest = self.newest.max(nonce);
        Some((plain, nonce == self.newest))
    }
}
