//! What an invite carries, and a plain statement of where it will work from.

use std::net::SocketAddr;

use net_lockstep::Invite;

use super::router::Answer;
use super::{Asking, Listening};
use crate::session::addresses::{OwnAddresses, Scope, with_port};

/// Where an invite works from, as far as this machine can tell. It cannot see a firewall.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    /// Anywhere.
    Internet,
    /// Wherever the address that the player gave leads here from.
    Advertised,
    /// The networks that this machine is on.
    LocalNetwork,
    /// Nowhere else.
    ThisMachine,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Reachability {
    /// The first part of an invite.
    pub(crate) addresses: String,
    pub(crate) reach: Reach,
    /// The same in words, with what can be done. It may be on a shared screen, and so has no public
    /// address in it.
    pub(crate) verdict: String,
}

impl Reachability {
    /// `answer` is the router's, if it was asked.
    pub(super) fn of(listening: &Listening, own: &OwnAddresses, answer: Option<Answer>) -> Self {
        let port = listening.bound.port();
        let external = match answer {
            Some(Answer::Forwarded { external, .. }) => Some(external),
            _ => None,
        };
        let addresses: Vec<String> = match &listening.advertised {
            Some(hosts) => {
                let port = external.map_or(port, |it| it.port());
                hosts.split(Invite::SEPARATOR).map(|host| with_port(host, port)).collect()
            }
            None => {
                let own = own.useful.iter().map(|&ip| SocketAddr::new(ip, port));
                external.into_iter().chain(own).map(|it| it.to_string()).collect()
            }
        };
        let (reach, verdict) = judge(listening, own, answer);
        Self { addresses: addresses.join(Invite::SEPARATOR), reach, verdict }
    }
}

fn judge(listening: &Listening, own: &OwnAddresses, answer: Option<Answer>) -> (Reach, String) {
    const WORKS: &str = "the invite works from the internet";
    let port = listening.bound.port();
    let primary = own.primary().unwrap_or(own.useful[0]);
    let by_hand = format!("forward UDP port {port} to {primary} and give the public address");
    let why = match answer {
        Some(Answer::Forwarded { protocol, .. }) => {
            return (
                Reach::Internet,
                format!("{WORKS}: the router forwards a port, by {protocol}"),
            );
        }
        _ if listening.advertised.is_some() => {
            let verdict = format!("{WORKS} if the address that you gave leads to UDP port {port}");
            return (Reach::Advertised, verdict);
        }
        _ if Scope::of(primary) == Scope::Loopback => {
            return (Reach::ThisMachine, "the invite works only on this machine".to_owned());
        }
        _ if own.faces_the_internet(primary) => {
            let family = if primary.is_ipv6() { " over IPv6" } else { "" };
            let verdict = format!("{WORKS}{family}, unless a firewall blocks UDP port {port}");
            return (Reach::Internet, verdict);
        }
        _ if own.outward.is_none() => "this machine has no route to the internet".to_owned(),
        Some(Answer::Awaited) => "the router has not answered yet".to_owned(),
        Some(Answer::BehindNat) => {
            "the router is itself behind a NAT, such as a carrier's; let a friend host".to_owned()
        }
        Some(Answer::Refused) => format!("the router would not forward a port; {by_hand}"),
        Some(Answer::Silence) => {
            format!("no router answered; turn UPnP on in the router, or {by_hand}")
        }
        None if listening.asking == Asking::Unguarded => {
            "the router was not asked for a port, since this game lets anybody in".to_owned()
        }
        None => "the router was not asked for a port".to_owned(),
    };
    let ipv6 = match own.useful.iter().any(|&ip| ip.is_ipv6() && own.faces_the_internet(ip)) {
        true => ", and over IPv6 if the router's firewall allows it",
        false => "",
    };
    (Reach::LocalNetwork, format!("the invite works only on this network{ipv6}: {why}"))
}

#[cfg(test)]
mod tests {
    use std::net::IpAddr;

    use super::*;

    fn of(own: &str, advertised: Option<&str>, answer: Option<Answer>) -> Reachability {
        let useful: Vec<IpAddr> = own.split(' ').map(|it| it.parse().unwrap()).collect();
        let (bound, advertised) = ("[::]:4650".parse().unwrap(), advertised.map(str::to_owned));
        let outward_v6 = useful.iter().copied().find(IpAddr::is_ipv6);
        let own = OwnAddresses { outward: useful.last().copied(), outward_v6, useful };
        Reachability::of(&Listening { bound, advertised, asking: Asking::Allowed }, &own, answer)
    }

    #[test]
    fn the_routers_address_comes_first_and_an_advertised_one_takes_its_port() {
        let external = "192.0.2.1:4651".parse().unwrap();
        let answer = Some(Answer::Forwarded { external, protocol: "UPnP" });
        let found = of("2001:db8::7 10.0.0.2", None, answer);
        assert_eq!(found.addresses, "192.0.2.1:4651+[2001:db8::7]:4650+10.0.0.2:4650");
        assert!(found.reach == Reach::Internet && !found.verdict.contains("192.0.2.1"));
        let named = of("10.0.0.2", Some("example.org+10.0.0.2:4650"), answer);
        assert_eq!(named.addresses, "example.org:4651+10.0.0.2:4650");
    }

    #[test]
    fn only_a_public_address_on_the_way_out_is_said_to_work_from_the_internet() {
        for (own, answer, reach, words) in [
            ("192.0.2.1", None, Reach::Internet, "unless a firewall blocks UDP port 4650"),
            ("100.64.0.2", Some(Answer::Silence), Reach::LocalNetwork, "no router answered"),
            ("192.0.2.1 10.0.0.2", Some(Answer::Refused), Reach::LocalNetwork, "4650 to 10.0.0.2"),
            ("10.0.0.2", Some(Answer::BehindNat), Reach::LocalNetwork, "itself behind a NAT"),
            ("2001:db8::7 10.0.0.2", None, Reach::LocalNetwork, "and over IPv6 if"),
            ("127.0.0.1", None, Reach::ThisMachine, "only on this machine"),
        ] {
            let found = of(own, None, answer);
            assert!(found.reach == reach && found.verdict.contains(words), "{own}: {found:?}");
        }
    }
}
