//! Who a peer is. An [`Identity`] is a lasting key, an [`Incarnation`] is one run of a program with
//! that key, and a [`PeerId`] is the hash of both.

use std::fmt;

use serde::{Deserialize, Serialize};
use snow::params::DHChoice;
use snow::resolvers::{CryptoResolver, DefaultResolver};

use crate::codec::digest;

/// A player's secret key. Whoever comes back with the same one is the same player.
#[derive(Clone)]
pub struct Identity([u8; 32]);

/// Fresh bytes from the operating system.
pub(crate) fn entropy() -> [u8; 32] {
    let mut bytes = [0; 32];
    getrandom::fill(&mut bytes).expect("the operating system has a source of randomness");
    bytes
}

impl Identity {
    /// A new identity.
    pub fn generate() -> Self {
        Self(entropy())
    }

    /// The identity whose [`secret`](Self::secret) was kept.
    pub fn from_secret(secret: [u8; 32]) -> Self {
        Self(secret)
    }

    /// The bytes to keep, where nobody else can read them.
    pub fn secret(&self) -> &[u8; 32] {
        &self.0
    }

    pub(crate) fn key(&self) -> PublicKey {
        let mut curve = DefaultResolver.resolve_dh(&DHChoice::Curve25519).expect("it is built in");
        curve.set(&self.0);
        PublicKey(curve.pubkey().try_into().expect("a key of this curve has 32 bytes"))
    }
}

impl fmt::Debug for Identity {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("Identity(..)")
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct PublicKey(pub(crate) [u8; 32]);

/// Enough of a key's hash that nobody can find another key with the same.
pub(crate) type Fingerprint = [u8; 15];

/// Drawn afresh each time that a program joins or hosts.
pub(crate) type Incarnation = [u8; 8];

impl PublicKey {
    pub(crate) fn fingerprint(self) -> Fingerprint {
        digest(&[&self.0])
    }

    pub(crate) fn peer_id(self, incarnation: Incarnation) -> PeerId {
        PeerId(digest(&[&self.0, &incarnation]))
    }
}

/// One running peer. It is a hash of the key, so nobody else can complete a handshake as it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct PeerId([u8; 8]);

/// The first half, which is enough to tell peers apart in a log.
impl fmt::Debug for PeerId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0[..4].iter().try_for_each(|byte| write!(formatter, "{byte:02x}"))
    }
}
