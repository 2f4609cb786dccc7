//! The numbers that two programs must share to play together. The caller gives its [`Versions`],
//! and [`WireVersions`] adds the protocol's own for the handshake.

use serde::{Deserialize, Serialize};

/// Raise this with any change to the messages or to what peers may expect of each other.
const PROTOCOL: u32 = 5;

/// The caller's versions. The crate adds that of its own protocol.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Versions {
    /// How snapshots and commands are encoded.
    pub format: u32,
    /// How the simulation behaves.
    pub rules: u32,
}

/// All three versions, in a layout that never changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct WireVersions {
    protocol: u32,
    format: u32,
    rules: u32,
}

impl From<Versions> for WireVersions {
    fn from(Versions { format, rules }: Versions) -> Self {
        Self { protocol: PROTOCOL, format, rules }
    }
}

impl WireVersions {
    /// Names both sides of each number that differs, in the same words on both machines.
    pub(crate) fn difference(host: Self, joiner: Self) -> String {
        [
            ("protocol", host.protocol, joiner.protocol),
            ("format", host.format, joiner.format),
            ("rules", host.rules, joiner.rules),
        ]
        .iter()
        .filter(|(_, host, joiner)| host != joiner)
        .map(|(what, host, joiner)| {
            format!("the host has {what} version {host} and the joiner {joiner}")
        })
        .collect::<Vec<String>>()
        .join("; ")
    }
}
