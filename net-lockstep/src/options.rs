//! What a caller asks for when it hosts or joins.

use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};

use crate::limits::{MAX_PLAYERS, MAX_SNAPSHOT_BYTES};
use crate::{NetError, Refusal, Versions, names};

/// How to host a game.
#[derive(Clone, Debug)]
pub struct HostOptions {
    /// The address to bind.
    pub listen: SocketAddr,
    /// The host's own name.
    pub name: String,
    /// The players to wait for, counting the host. With 1 the game starts at once.
    pub players: u8,
    /// What joiners must match.
    pub versions: Versions,
    /// The world that every joiner is given.
    pub snapshot: Vec<u8>,
}

/// How to join a game.
#[derive(Clone, Debug)]
pub struct JoinOptions {
    /// Where the host listens.
    pub host: SocketAddr,
    /// The address to bind, or `None` for any free port.
    pub listen: Option<SocketAddr>,
    /// The name to ask for. The host adds a number if it is taken.
    pub name: String,
    /// What the host must match.
    pub versions: Versions,
}

impl HostOptions {
    pub(crate) fn check(&self) -> Result<(), NetError> {
        let (players, size) = (self.players, self.snapshot.len());
        if !(1..=MAX_PLAYERS).contains(&players) {
            return bad(format!("a game has 1 to {MAX_PLAYERS} players, not {players}"));
        }
        if size > MAX_SNAPSHOT_BYTES {
            return bad(format!(
                "a world of {size} bytes is over the {MAX_SNAPSHOT_BYTES} that can be sent"
            ));
        }
        check_name(&self.name)
    }
}

impl JoinOptions {
    pub(crate) fn check(&self) -> Result<(), NetError> {
        let (host, listen) = (self.host, self.bind_address());
        if host.port() == 0 {
            return bad(format!("cannot join {host}: no host listens on port 0"));
        }
        if listen.is_ipv4() != host.is_ipv4() {
            return bad(format!(
                "cannot reach {host} from {listen}: one is IPv4 and the other IPv6"
            ));
        }
        check_name(&self.name)
    }

    pub(crate) fn bind_address(&self) -> SocketAddr {
        self.listen.unwrap_or(match self.host {
            SocketAddr::V4(_) => (Ipv4Addr::UNSPECIFIED, 0).into(),
            SocketAddr::V6(_) => (Ipv6Addr::UNSPECIFIED, 0).into(),
        })
    }
}

fn check_name(name: &str) -> Result<(), NetError> {
    if names::is_valid(name) {
        return Ok(());
    }
    bad(format!("cannot play as \"{}\": {}", names::printable(name), Refusal::BadName))
}

fn bad(why: String) -> Result<(), NetError> {
    Err(NetError::BadOption(why))
}
