//! What one player gives another to get in.

use std::fmt;
use std::str::FromStr;

use data_encoding::BASE32_NOPAD;

use crate::Identity;
use crate::identity::Fingerprint;

/// `ADDR:PORT/KEY`: where a member listens, and how to be sure that it is that member who answers.
/// A bare `ADDR:PORT` trusts whoever does.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Invite {
    address: String,
    pub(crate) key: Option<Fingerprint>,
}

impl Invite {
    /// An invite to the peer with this identity, which others reach at `address`.
    pub fn new(address: String, identity: &Identity) -> Self {
        Self { address, key: Some(identity.key().fingerprint()) }
    }

    /// The host name or IP address, and the port.
    pub fn address(&self) -> &str {
        &self.address
    }
}

impl FromStr for Invite {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let Some((address, key)) = text.trim().split_once('/') else {
            return Ok(Self { address: text.trim().to_owned(), key: None });
        };
        let key = BASE32_NOPAD.decode(key.to_ascii_uppercase().as_bytes()).ok();
        let key = key.and_then(|key| key.try_into().ok()).ok_or(
            "an invite is ADDR:PORT/KEY with a key of 24 letters and digits; copy all of it",
        )?;
        Ok(Self { address: address.to_owned(), key: Some(key) })
    }
}

impl fmt::Display for Invite {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let key = self.key.map(|key| format!("/{}", BASE32_NOPAD.encode(&key).to_lowercase()));
        write!(formatter, "{}{}", self.address, key.unwrap_or_default())
    }
}
