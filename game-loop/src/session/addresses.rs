//! Addresses as people type them and pass them on, and those that this machine has.

use std::fmt::Display;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, ToSocketAddrs, UdpSocket};

use net_lockstep::Invite;

use super::SessionError;

/// The most of this machine's addresses that an invite carries.
const MOST_OWN: usize = 5;

/// Every address that `text` names, of which there is at least one.
fn resolve(text: &str) -> Result<Vec<SocketAddr>, SessionError> {
    let refuse = |why: &dyn Display| {
        SessionError::Input(format!("{text:?} is not a usable ADDR:PORT: {why}"))
    };
    let addresses: Vec<SocketAddr> =
        text.to_socket_addrs().map_err(|error| refuse(&error))?.collect();
    if addresses.is_empty() { Err(refuse(&"the name has no address")) } else { Ok(addresses) }
}

/// Every address that an invite names. One that means nothing here is skipped, if another does.
pub(super) fn to_dial(invite: &Invite) -> Result<Vec<SocketAddr>, SessionError> {
    let (mut found, mut fault) = (Vec::new(), None);
    for text in invite.addresses() {
        resolve(text).map_or_else(|error| _ = fault.get_or_insert(error), |it| found.extend(it));
    }
    match fault {
        Some(fault) if found.is_empty() => Err(fault),
        _ => Ok(found),
    }
}

/// The address that `text` names, and of several the first of IPv4.
pub(super) fn to_bind(text: &str) -> Result<SocketAddr, SessionError> {
    let addresses = resolve(text)?;
    Ok(addresses.iter().copied().find(SocketAddr::is_ipv4).unwrap_or(addresses[0]))
}

/// It is not looked up, as it may have a meaning only outside this network.
pub(super) fn check_advertised(text: &str) -> Result<(), SessionError> {
    let is_plain = |letter: char| letter.is_alphanumeric() || ".-:[]".contains(letter);
    let hosts: Vec<&str> = text.split(Invite::SEPARATOR).collect();
    let is_usable = |host: &&str| !host.is_empty() && host.chars().all(is_plain);
    match hosts.len() <= Invite::MAX_ADDRESSES && hosts.iter().all(is_usable) {
        true => Ok(()),
        false => Err(SessionError::Input(format!("{text:?} is not a host name or an address"))),
    }
}

/// An advertised host as it goes into an invite.
pub(super) fn with_port(host: &str, port: u16) -> String {
    match host {
        _ if host.parse::<Ipv6Addr>().is_ok() => format!("[{host}]:{port}"),
        _ if host.contains(':') && !host.ends_with(']') => host.to_owned(),
        _ => format!("{host}:{port}"),
    }
}

/// Who can reach an address, from the most useful to an invite.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Scope {
    Public,
    Private,
    /// A carrier's NAT or a VPN.
    Shared,
    LinkLocal,
    Loopback,
}

impl Scope {
    pub(super) fn of(ip: IpAddr) -> Self {
        match ip.to_canonical() {
            ip if ip.is_loopback() || ip.is_unspecified() => Self::Loopback,
            IpAddr::V4(ip) if ip.is_private() => Self::Private,
            IpAddr::V4(ip) if ip.is_link_local() => Self::LinkLocal,
            IpAddr::V4(ip) => match ip.octets() {
                // RFC 6598, the inner end of 464XLAT, and the range that proxies borrow.
                [100, 64..128, ..] | [192, 0, 0, _] | [198, 18 | 19, ..] => Self::Shared,
                _ => Self::Public,
            },
            IpAddr::V6(ip) if ip.is_unicast_link_local() => Self::LinkLocal,
            IpAddr::V6(ip) if ip.segments()[0] >> 13 == 1 => Self::Public,
            IpAddr::V6(_) => Self::Private,
        }
    }
}

/// The address that this machine would send to `peer` from. Finding it sends nothing.
fn source_for(peer: IpAddr) -> Option<IpAddr> {
    let any =
        if peer.is_ipv4() { Ipv4Addr::UNSPECIFIED.into() } else { Ipv6Addr::UNSPECIFIED.into() };
    let socket = UdpSocket::bind(SocketAddr::new(any, 0)).ok()?;
    socket.connect((peer, 9)).ok()?;
    Some(socket.local_addr().ok()?.ip())
}

/// The addresses of this machine at which a socket can be reached.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct OwnAddresses {
    /// Those worth giving out, from the one that most others could reach.
    pub(super) useful: Vec<IpAddr>,
    /// The source of the default route of IPv4, if there is one.
    pub(super) outward: Option<IpAddr>,
    /// The same for IPv6.
    pub(super) outward_v6: Option<IpAddr>,
}

impl OwnAddresses {
    pub(super) fn of(bound: IpAddr) -> Self {
        // Addresses for documentation stand for the internet.
        let [outward, outward_v6] =
            [[198, 51, 100, 1].into(), [0x2001, 0xdb8, 0, 0, 0, 0, 0, 1].into()]
                .map(|peer| (!bound.is_loopback()).then(|| source_for(peer)).flatten());
        if !bound.is_unspecified() {
            return Self { useful: vec![bound.to_canonical()], outward, outward_v6 };
        }
        let interfaces = if_addrs::get_if_addrs().unwrap_or_default();
        let all = interfaces.iter().filter(|it| it.is_oper_up()).map(|it| it.ip());
        let listened = all.filter(|ip| ip.is_ipv4() || bound.is_ipv6()).collect();
        Self { useful: rank(listened, [outward, outward_v6]), outward, outward_v6 }
    }

    /// Whether an address is public, and this machine has a route to answer from it by.
    pub(super) fn faces_the_internet(&self, ip: IpAddr) -> bool {
        let outward = if ip.is_ipv4() { self.outward } else { self.outward_v6 };
        Scope::of(ip) == Scope::Public && outward.is_some()
    }

    /// The address of IPv4 that the internet would come in by.
    pub(super) fn primary(&self) -> Option<IpAddr> {
        let outward = self.outward.filter(|it| self.useful.contains(it));
        outward.or_else(|| self.useful.iter().copied().find(IpAddr::is_ipv4))
    }
}

/// The addresses worth giving out. Of each scope of IPv6 one is enough, and a link-local one of
/// IPv6 means nothing without its interface.
fn rank(mut all: Vec<IpAddr>, outward: [Option<IpAddr>; 2]) -> Vec<IpAddr> {
    all.retain(|&ip| ip.is_ipv4() || Scope::of(ip) < Scope::LinkLocal);
    all.sort_by_key(|&ip| (Scope::of(ip), ip.is_ipv6(), !outward.contains(&Some(ip)), ip));
    all.dedup_by(|a, b| a == b || a.is_ipv6() && b.is_ipv6() && Scope::of(*a) == Scope::of(*b));
    let best = all.first().copied().unwrap_or(Ipv4Addr::LOCALHOST.into());
    all.retain(|&ip| Scope::of(ip) < Scope::LinkLocal);
    all.truncate(MOST_OWN);
    if all.is_empty() { vec![best] } else { all }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_advertised_host_gets_the_bound_port_unless_it_has_its_own() {
        for (advertised, given) in [
            ("example.org", "example.org:4650"),
            ("example.org:99", "example.org:99"),
            ("2001:db8::1", "[2001:db8::1]:4650"),
            ("[2001:db8::1]", "[2001:db8::1]:4650"),
            ("[2001:db8::1]:99", "[2001:db8::1]:99"),
        ] {
            assert_eq!(with_port(advertised, 4650), given);
        }
    }

    #[test]
    fn addresses_are_given_out_from_the_widest_and_a_carriers_comes_after_the_homes() {
        let list = |text: &str| text.split(' ').map(|it| it.parse().unwrap()).collect::<Vec<_>>();
        let outward = ["192.168.1.5", "2001:db8::7"].map(|it| it.parse().ok());
        for (all, useful) in [
            ("127.0.0.1 100.64.0.9 10.8.0.2 192.168.1.5", "192.168.1.5 10.8.0.2 100.64.0.9"),
            ("100.127.0.1 100.128.0.1 169.254.3.3", "100.128.0.1 100.127.0.1"),
            (
                "::1 fe80::1 fd00::1 2001:db8::5 2001:db8::7 10.0.0.1",
                "2001:db8::7 10.0.0.1 fd00::1",
            ),
            ("127.0.0.1 169.254.3.3 fe80::1", "169.254.3.3"),
            ("::1 127.0.0.1", "127.0.0.1"),
        ] {
            assert_eq!(rank(list(all), outward), list(useful), "{all}");
        }
    }

    #[test]
    fn an_address_that_means_nothing_here_is_skipped_unless_all_are() {
        let dial = |text: &str| to_dial(&text.parse().unwrap()).map_err(|it| it.to_string());
        assert_eq!(dial("portless+127.0.0.1:9"), Ok(vec![([127, 0, 0, 1], 9).into()]));
        assert!(dial("portless+another").unwrap_err().contains("\"portless\" is not a usable"));
    }
}
