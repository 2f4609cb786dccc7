//! What a caller asks for when it hosts or joins, and the checks that are made of it before any
//! socket is opened.

use std::net::SocketAddr;

use crate::limits::{MAX_NAME_BYTES, MAX_PLAYERS};
use crate::{Identity, Invite, NetError, Refusal, Versions, names};

/// Who is hosting or joining.
#[derive(Clone)]
pub struct Player {
    /// The name to ask for. A number is added if it is taken.
    pub name: String,
    /// The key by which others know this player again.
    pub identity: Identity,
    /// The game's password, if it has one.
    pub password: Option<String>,
    /// What every peer must match.
    pub versions: Versions,
}

/// How to host a game.
#[derive(Clone)]
pub struct HostOptions {
    /// The host.
    pub player: Player,
    /// The address to bind.
    pub listen: SocketAddr,
    /// The players to wait for, counting the host. With 1 the game starts at once.
    pub players: u8,
    /// Whether the address is enough to get in with, along with the password if there is one.
    pub is_open: bool,
}

/// How to join a game.
#[derive(Clone)]
pub struct JoinOptions {
    /// The joiner.
    pub player: Player,
    /// The member to ask.
    pub invite: Invite,
    /// What the invite's addresses resolve to. All are tried.
    pub addresses: Vec<SocketAddr>,
    /// The address to bind, or `None` for any free port.
    pub listen: Option<SocketAddr>,
    /// Whether only to watch.
    pub is_spectator: bool,
}

impl Player {
    fn check(&self) -> Result<(), NetError> {
        if names::is_valid(&self.name) {
            return Ok(());
        }
        let name = names::one_line(&self.name, MAX_NAME_BYTES);
        bad(format!("cannot play as \"{name}\": {}", Refusal::BadName))
    }
}

impl HostOptions {
    pub(crate) fn check(&self) -> Result<(), NetError> {
        if !(1..=MAX_PLAYERS).contains(&self.players.into()) {
            return bad(format!("a game has 1 to {MAX_PLAYERS} players, not {}", self.players));
        }
        self.player.check()
    }
}

impl JoinOptions {
    pub(crate) fn check(&self) -> Result<(), NetError> {
        let host = self.invite.address();
        if self.addresses.iter().all(|address| address.port() == 0) {
            return bad(format!("cannot join {host}: no host listens on port 0"));
        }
        let reaches = |listen: SocketAddr| {
            let is_dual = listen.is_ipv6() && listen.ip().is_unspecified();
            is_dual || self.addresses.iter().any(|host| host.is_ipv4() == listen.is_ipv4())
        };
        if let Some(listen) = self.listen.filter(|&listen| !reaches(listen)) {
            return bad(format!(
                "cannot reach {host} from {listen}: one is IPv4 and the other IPv6"
            ));
        }
        self.player.check()
    }
}

fn bad(why: String) -> Result<(), NetError> {
    Err(NetError::BadOption(why))
}
