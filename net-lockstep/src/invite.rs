//! Invites, and their text form. An [`Invite`] names a member to dial, pins that member's key, and
//! carries the game's [`InviteSecret`], which is proved and never sent.

use std::fmt;
use std::str::FromStr;

use data_encoding::BASE32_NOPAD;
use serde::{Deserialize, Serialize};

use crate::codec::digest;
use crate::identity::Fingerprint;
use crate::wire::Proof;

/// What all of a game's invites carry, until an owner revokes them. It is too long to guess.
#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct InviteSecret([u8; 15]);

impl InviteSecret {
    pub(crate) fn from_random(bytes: [u8; 32]) -> Self {
        Self(digest(&[&bytes]))
    }

    /// Shows that the secret is known, in a form that is of no use outside one Noise session.
    pub(crate) fn proof(self, binding: &[u8; 32]) -> Proof {
        digest(&[&self.0, binding, b"invite"])
    }
}

impl fmt::Debug for InviteSecret {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("InviteSecret(..)")
    }
}

/// `ADDR:PORT/CODE`. The code's first half makes sure that it is the inviting member who answers,
/// and its second half is the game's secret. A bare `ADDR:PORT` has neither. A member with several
/// addresses gives `ADDR:PORT+ADDR:PORT/CODE`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Invite {
    pub(crate) address: String,
    pub(crate) key: Option<Fingerprint>,
    pub(crate) secret: Option<InviteSecret>,
}

impl Invite {
    /// What stands between two addresses. No shell gives it a meaning.
    pub const SEPARATOR: &str = "+";
    /// The most addresses in one invite.
    pub const MAX_ADDRESSES: usize = 8;

    /// All that comes before the code.
    pub fn address(&self) -> &str {
        &self.address
    }

    /// Each host name or IP address, with its port.
    pub fn addresses(&self) -> impl Iterator<Item = &str> {
        self.address.split(Self::SEPARATOR)
    }
}

impl FromStr for Invite {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        const CUT: &str =
            "an invite is ADDR:PORT/CODE with a code of 48 letters and digits; copy all of it";
        if text.split(Self::SEPARATOR).count() > Self::MAX_ADDRESSES {
            return Err("an invite has at most 8 addresses");
        }
        let Some((address, code)) = text.trim().split_once('/') else {
            return Ok(Self { address: text.trim().to_owned(), key: None, secret: None });
        };
        let code = BASE32_NOPAD.decode(code.to_ascii_uppercase().as_bytes()).map_err(|_| CUT)?;
        let (key, secret) = match code.as_chunks() {
            (&[key], []) => (key, None),
            (&[key, secret], []) => (key, Some(InviteSecret(secret))),
            _ => return Err(CUT),
        };
        Ok(Self { address: address.to_owned(), key: Some(key), secret })
    }
}

impl fmt::Display for Invite {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(key) = self.key else { return formatter.write_str(&self.address) };
        let code: Vec<u8> =
            key.into_iter().chain(self.secret.into_iter().flat_map(|it| it.0)).collect();
        write!(formatter, "{}/{}", self.address, BASE32_NOPAD.encode(&code).to_lowercase())
    }
}
