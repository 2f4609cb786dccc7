//! Addresses as people type them and pass them on.

use std::fmt::Display;
use std::net::{IpAddr, Ipv6Addr, SocketAddr, ToSocketAddrs};

use super::SessionError;

/// Every address that `text` names, of which there is at least one.
pub(super) fn resolve(text: &str) -> Result<Vec<SocketAddr>, SessionError> {
    let refuse = |why: &dyn Display| {
        SessionError::Input(format!("{text:?} is not a usable ADDR:PORT: {why}"))
    };
    let addresses: Vec<SocketAddr> =
        text.to_socket_addrs().map_err(|error| refuse(&error))?.collect();
    if addresses.is_empty() { Err(refuse(&"the name has no address")) } else { Ok(addresses) }
}

/// The address that `text` names, and of several the first of IPv4.
pub(super) fn to_bind(text: &str) -> Result<SocketAddr, SessionError> {
    let addresses = resolve(text)?;
    Ok(addresses.iter().copied().find(SocketAddr::is_ipv4).unwrap_or(addresses[0]))
}

/// It is not looked up, as it may have a meaning only outside this network.
pub(super) fn check_advertised(text: &str) -> Result<(), SessionError> {
    let is_plain = |letter: char| letter.is_alphanumeric() || ".-:[]".contains(letter);
    match !text.is_empty() && text.chars().all(is_plain) {
        true => Ok(()),
        false => Err(SessionError::Input(format!("{text:?} is not a host name or an address"))),
    }
}

/// The address to put in an invite.
pub(super) fn to_give(bound: SocketAddr, advertised: Option<&str>) -> String {
    let port = bound.port();
    match advertised {
        Some(host) if host.parse::<Ipv6Addr>().is_ok() => format!("[{host}]:{port}"),
        Some(host) if host.contains(':') && !host.ends_with(']') => host.to_owned(),
        Some(host) => format!("{host}:{port}"),
        None if bound.ip().is_unspecified() => {
            SocketAddr::new(widest_address(bound).unwrap_or(bound.ip()), port).to_string()
        }
        None => bound.to_string(),
    }
}

/// Of this machine's addresses that `bound` listens on, the one that most others could reach.
fn widest_address(bound: SocketAddr) -> Option<IpAddr> {
    let is_private = |ip: IpAddr| match ip {
        IpAddr::V4(ip) => ip.is_private(),
        IpAddr::V6(ip) => ip.is_unique_local(),
    };
    let interfaces = if_addrs::get_if_addrs().ok()?.into_iter().filter(|it| !it.is_link_local());
    let usable = interfaces.map(|it| it.ip()).filter(|ip| ip.is_ipv4() || bound.is_ipv6());
    usable.min_by_key(|&ip| (ip.is_loopback(), is_private(ip), ip.is_ipv6()))
}

#[cfg(test)]
mod tests {
    #[test]
    fn an_advertised_host_gets_the_bound_port_unless_it_has_its_own() {
        for (advertised, given) in [
            ("example.org", "example.org:4650"),
            ("example.org:99", "example.org:99"),
            ("2001:db8::1", "[2001:db8::1]:4650"),
            ("[2001:db8::1]", "[2001:db8::1]:4650"),
            ("[2001:db8::1]:99", "[2001:db8::1]:99"),
        ] {
            assert_eq!(super::to_give(([0; 4], 4650).into(), Some(advertised)), given);
        }
    }
}
