//! Games on the local network, announced and found by multicast DNS (RFC 6762 and 6763).
//!
//! An [`Announcement`] has the host's name, the number of members, what it takes to get in and the
//! versions. No part of an invite's code is in it.

use std::collections::BTreeMap;
use std::hash::{BuildHasher, RandomState};
use std::net::{IpAddr, SocketAddr};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use mdns_sd::{IfKind, ResolvedService, ServiceDaemon, ServiceEvent, ServiceInfo};
use net_lockstep::{Invite, one_line};

use super::SessionError;
use super::addresses::Scope;
use crate::live::VERSIONS;
use crate::{Status, Watcher};

const SERVICE: &str = "_interlock._udp.local.";
/// How long the game of a host that is killed stays listed.
const TTL_SECONDS: u32 = 30;
/// The longest that the end of a game waits for its goodbye to be sent.
const GOODBYE_LIMIT: Duration = Duration::from_millis(500);
const MOST_GAMES: usize = 64;
const NAME_BYTES: usize = 48;
const POISONED: &str = "nothing panics while it holds the list";

/// What a game asks of a joiner who has its address.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Needs {
    /// It is open.
    Nothing,
    /// Its password.
    Password,
    /// Its invite.
    Invite,
}

impl Needs {
    /// Its word in an announcement.
    pub fn name(self) -> &'static str {
        match self {
            Self::Nothing => "nothing",
            Self::Password => "password",
            Self::Invite => "invite",
        }
    }
}

/// A game that was announced on the local network. Nothing vouches for any of it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LocalGame {
    /// The host's name.
    pub host: String,
    /// Where it listens, as the first part of an invite.
    pub address: String,
    /// How many are in it.
    pub members: u8,
    /// What it takes to get in.
    pub needs: Needs,
    /// Whether its files and rules have this program's versions.
    pub is_compatible: bool,
}

fn versions() -> String {
    format!("{}.{}", VERSIONS.format, VERSIONS.rules)
}

impl LocalGame {
    fn read(service: &ResolvedService) -> Option<Self> {
        let text = |key| service.get_property_val_str(key);
        let mut ips: Vec<IpAddr> = service.addresses.iter().map(|it| it.to_ip_addr()).collect();
        ips.retain(|&ip| !ip.is_multicast() && Scope::of(ip) != Scope::Loopback);
        ips.sort_by_key(|&ip| (ip.is_ipv6(), Scope::of(ip), ip));
        ips.dedup();
        let addresses = ips.iter().map(|&ip| SocketAddr::new(ip, service.port).to_string());
        let addresses: Vec<String> = addresses.take(Invite::MAX_ADDRESSES).collect();
        let mut needs = [Needs::Nothing, Needs::Password].into_iter();
        Some(Self {
            host: one_line(text("host")?, NAME_BYTES),
            address: (!addresses.is_empty()).then(|| addresses.join(Invite::SEPARATOR))?,
            members: text("members")?.parse().ok()?,
            needs: needs.find(|it| text("needs") == Some(it.name())).unwrap_or(Needs::Invite),
            is_compatible: text("versions") == Some(&versions()),
        })
    }
}

/// A responder, which says goodbye and stops when it is dropped.
struct Daemon(ServiceDaemon);

impl Drop for Daemon {
    fn drop(&mut self) {
        if let Ok(ended) = self.0.shutdown() {
            let _ = ended.recv_timeout(GOODBYE_LIMIT);
        }
    }
}

/// Keeps a game listed until it is dropped. As a [`Watcher`] it keeps the count of members true.
pub(super) struct Announcement {
    daemon: Daemon,
    /// New for each game, so that it tells nothing of the machine.
    instance: String,
    bound: SocketAddr,
    host: String,
    needs: Needs,
    members: usize,
}

impl Announcement {
    /// Announces on the networks that `bound` listens on. Loopback is none.
    pub(super) fn start(
        bound: SocketAddr,
        host: &str,
        needs: Needs,
    ) -> Result<Option<Self>, mdns_sd::Error> {
        let ip = bound.ip().to_canonical();
        if ip.is_loopback() {
            return Ok(None);
        }
        let daemon = Daemon(ServiceDaemon::new()?);
        daemon.0.disable_interface(IfKind::All)?;
        daemon.0.enable_interface(if ip.is_unspecified() { IfKind::IPv4 } else { ip.into() })?;
        daemon.0.disable_interface(IfKind::LoopbackV4)?;
        let instance = format!("interlock-{:016x}", RandomState::new().hash_one(bound));
        let (bound, host) = (SocketAddr::new(ip, bound.port()), host.to_owned());
        let announcement = Self { daemon, instance, bound, host, needs, members: 1 };
        announcement.register().map(|()| Some(announcement))
    }

    fn register(&self) -> Result<(), mdns_sd::Error> {
        let (members, versions) = (self.members.to_string(), versions());
        let text = [
            ("host", self.host.as_str()),
            ("members", &members),
            ("needs", self.needs.name()),
            ("versions", &versions),
        ];
        let (name, port) = (format!("{}.local.", self.instance), self.bound.port());
        let mut service = match self.bound.ip() {
            ip if ip.is_unspecified() => {
                ServiceInfo::new(SERVICE, &self.instance, &name, (), port, &text[..])?
                    .enable_addr_auto()
            }
            ip => ServiceInfo::new(SERVICE, &self.instance, &name, ip, port, &text[..])?,
        };
        service.set_requires_probe(false);
        service.set_host_ttl(TTL_SECONDS)?;
        service.set_other_ttl(TTL_SECONDS)?;
        self.daemon.0.register(service)
    }
}

impl Watcher for Announcement {
    fn status(&mut self, status: &Status) {
        let members = status.members.len().max(1);
        if std::mem::replace(&mut self.members, members) != members {
            let _ = self.register();
        }
    }
}

/// A search of the local network, which goes on until it is dropped.
pub struct LocalGames {
    _daemon: Daemon,
    /// By the name of each announcement.
    found: Arc<Mutex<BTreeMap<String, LocalGame>>>,
}

impl LocalGames {
    /// Begins to search.
    pub fn search() -> Result<Self, SessionError> {
        let refuse = |error| SessionError::Input(format!("cannot search the network: {error}"));
        let daemon = Daemon(ServiceDaemon::new().map_err(refuse)?);
        let events = daemon.0.browse(SERVICE).map_err(refuse)?;
        let found = Arc::new(Mutex::new(BTreeMap::new()));
        let list = Arc::clone(&found);
        std::thread::spawn(move || {
            for event in events {
                let mut list = list.lock().expect(POISONED);
                match event {
                    ServiceEvent::ServiceResolved(service) => {
                        list.remove(&service.fullname);
                        let game = LocalGame::read(&service).filter(|_| list.len() < MOST_GAMES);
                        list.extend(game.map(|game| (service.fullname, game)));
                    }
                    ServiceEvent::ServiceRemoved(_, name) => drop(list.remove(&name)),
                    _ => {}
                }
            }
        });
        Ok(Self { _daemon: daemon, found })
    }

    /// The games that are announced now, by their hosts' names.
    pub fn list(&self) -> Vec<LocalGame> {
        let mut games: Vec<_> = self.found.lock().expect(POISONED).values().cloned().collect();
        games.sort_by(|a, b| (&a.host, &a.address).cmp(&(&b.host, &b.address)));
        games
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(ips: &str, text: &[(&str, &str)]) -> Option<LocalGame> {
        let service = ServiceInfo::new(SERVICE, "a", "a.local.", ips, 4650, text).unwrap();
        LocalGame::read(&service.as_resolved_service())
    }

    #[test]
    fn a_strangers_announcement_is_shown_as_text_or_not_at_all() {
        let name = format!("\x1b[2J{}", "é".repeat(100));
        let text = [("host", name.as_str()), ("members", "3"), ("needs", "?"), ("versions", "0")];
        let expected = LocalGame {
            host: format!("?[2J{}", "é".repeat(22)),
            address: "10.0.0.2:4650+100.64.0.2:4650".to_owned(),
            members: 3,
            needs: Needs::Invite,
            is_compatible: false,
        };
        assert_eq!(read("100.64.0.2,127.0.0.1,10.0.0.2", &text), Some(expected));
        assert_eq!(read("127.0.0.1,224.0.0.1", &text), None);
        assert_eq!(read("10.0.0.2", &[("host", "Ann"), ("members", "-1")]), None);
    }
}
