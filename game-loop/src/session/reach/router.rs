//! One port mapping on the home's router: getting it, renewing it and giving it back.

use std::net::{IpAddr, SocketAddr};
use std::time::{Duration, Instant};

use tracing::info;

use super::nat_pmp::NatPmp;
use super::upnp::Upnp;
use crate::session::addresses::Scope;

/// How long a mapping outlives a program that is killed.
pub(super) const LEASE_SECONDS: u32 = 600;
/// Far shorter than the lease, so that a restart of the router or a new address is soon noticed.
const RENEWAL_INTERVAL: Duration = Duration::from_secs(60);

/// A router that has answered. Errors are for the log.
pub(super) trait Gateway {
    fn protocol(&self) -> &'static str;

    fn external_ip(&mut self) -> Result<IpAddr, String>;

    /// Maps the port `wanted`, or else another, or renews that mapping. Returns the port.
    fn map(&mut self, local: SocketAddr, wanted: u16) -> Result<u16, String>;

    fn unmap(&mut self, local: SocketAddr, port: u16) -> Result<(), String>;
}

/// What came of asking, from the least that was learnt.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Answer {
    Awaited,
    Silence,
    Refused,
    /// The router's own address is not public.
    BehindNat,
    Forwarded {
        external: SocketAddr,
        protocol: &'static str,
    },
}

struct Mapping {
    gateway: Box<dyn Gateway>,
    local: SocketAddr,
    external: SocketAddr,
    renewed: Instant,
}

impl Mapping {
    fn ask(gateway: &mut dyn Gateway, local: SocketAddr, wanted: u16) -> Answer {
        let protocol = gateway.protocol();
        let answer = gateway.external_ip().and_then(|ip| match Scope::of(ip) {
            Scope::Public => {
                let external = SocketAddr::new(ip, gateway.map(local, wanted)?);
                Ok(Answer::Forwarded { external, protocol })
            }
            _ => Ok(Answer::BehindNat),
        });
        answer.unwrap_or_else(|error| {
            info!(protocol, error, "the router did not map the port");
            Answer::Refused
        })
    }
}

#[derive(Default)]
pub(super) struct Router {
    mapping: Option<Mapping>,
    /// When it was last asked, for which address, and what it said.
    last: Option<(Instant, SocketAddr, Answer)>,
}

impl Router {
    /// Asks for a mapping to `local` if that is due. NAT-PMP can map only the address that
    /// `is_outward`, since it maps whichever its request comes from.
    pub(super) fn tend(&mut self, local: SocketAddr, is_outward: bool, now: Instant) -> Answer {
        let nat_pmp = std::iter::once_with(|| is_outward.then(NatPmp::find).flatten());
        let upnp = std::iter::once_with(|| Upnp::find(local.ip()));
        self.tend_among(nat_pmp.chain(upnp).flatten(), local, now)
    }

    fn tend_among(
        &mut self,
        gateways: impl Iterator<Item = Box<dyn Gateway>>,
        local: SocketAddr,
        now: Instant,
    ) -> Answer {
        match self.last {
            Some((_, asked, _)) if asked != local => self.release(),
            Some((when, _, answer)) if now - when < RENEWAL_INTERVAL => return answer,
            _ => {}
        }
        let answer = self.renew(now).unwrap_or_else(|| self.map(gateways, local, now));
        self.last = Some((now, local, answer));
        answer
    }

    fn renew(&mut self, now: Instant) -> Option<Answer> {
        let Mapping { gateway, local, external, renewed } = self.mapping.as_mut()?;
        let answer = Mapping::ask(&mut **gateway, *local, external.port());
        let Answer::Forwarded { external: latest, .. } = answer else { return None };
        (*external, *renewed) = (latest, now);
        Some(answer)
    }

    fn map(
        &mut self,
        gateways: impl Iterator<Item = Box<dyn Gateway>>,
        local: SocketAddr,
        now: Instant,
    ) -> Answer {
        let wanted = self.mapping.as_ref().map_or(local, |it| it.external).port();
        let mut best = Answer::Silence;
        for mut gateway in gateways {
            best = best.max(Mapping::ask(&mut *gateway, local, wanted));
            if let Answer::Forwarded { external, protocol } = best {
                info!(protocol, %external, %local, "the router mapped the port");
                self.mapping = Some(Mapping { gateway, local, external, renewed: now });
                return best;
            }
        }
        // A renewal that went unanswered does not end the lease.
        match &self.mapping {
            Some(Mapping { gateway, external, renewed, .. })
                if best == Answer::Silence
                    && (now - *renewed).as_secs() < u64::from(LEASE_SECONDS) =>
            {
                Answer::Forwarded { external: *external, protocol: gateway.protocol() }
            }
            _ => best,
        }
    }

    pub(super) fn release(&mut self) {
        if let Some(Mapping { mut gateway, local, external, .. }) = self.mapping.take() {
            let error = gateway.unmap(local, external.port()).err();
            info!(%external, error, "gave the port back to the router");
        }
    }
}

#[cfg(test)]
mod tests {
    use std::cell::RefCell;
    use std::collections::BTreeMap;
    use std::rc::Rc;

    use super::*;

    /// A router, which answers while it has an address.
    #[derive(Clone, Default)]
    struct Fake(Rc<RefCell<(Option<IpAddr>, Ports)>>);
    type Ports = BTreeMap<u16, SocketAddr>;

    impl Gateway for Fake {
        fn protocol(&self) -> &'static str {
            "fake"
        }

        fn external_ip(&mut self) -> Result<IpAddr, String> {
            self.0.borrow().0.ok_or_else(String::new)
        }

        fn map(&mut self, local: SocketAddr, wanted: u16) -> Result<u16, String> {
            let ports = &mut self.0.borrow_mut().1;
            let is_ours = |&port: &u16| *ports.entry(port).or_insert(local) == local;
            (wanted..=u16::MAX).find(is_ours).ok_or_else(String::new)
        }

        fn unmap(&mut self, _: SocketAddr, port: u16) -> Result<(), String> {
            self.0.borrow_mut().1.remove(&port).map(drop).ok_or_else(String::new)
        }
    }

    #[test]
    fn a_mapping_follows_the_router_and_this_machine_and_is_given_back() {
        let (fake, mut router, began) = (Fake::default(), Router::default(), Instant::now());
        let at = |text: &str| text.parse::<SocketAddr>().unwrap();
        let forwarded = |text| Answer::Forwarded { external: at(text), protocol: "fake" };
        let [desk, sofa, other] = ["10.0.0.2:4650", "10.0.0.3:4650", "10.0.0.9:4650"].map(at);
        fake.0.borrow_mut().1.insert(4650, other);
        for (seconds, external, local, expected) in [
            (0, "", desk, Answer::Silence),
            (60, "100.64.0.1", desk, Answer::BehindNat),
            (119, "192.0.2.1", desk, Answer::BehindNat),
            (120, "192.0.2.1", desk, forwarded("192.0.2.1:4651")),
            (180, "192.0.2.2", desk, forwarded("192.0.2.2:4651")),
            (240, "", desk, forwarded("192.0.2.2:4651")),
            (780, "", desk, Answer::Silence),
            (840, "192.0.2.2", desk, forwarded("192.0.2.2:4651")),
            (841, "192.0.2.2", sofa, forwarded("192.0.2.2:4651")),
        ] {
            fake.0.borrow_mut().0 = external.parse().ok();
            let found = (!external.is_empty()).then(|| Box::new(fake.clone()) as Box<dyn Gateway>);
            let now = began + Duration::from_secs(seconds);
            assert_eq!(router.tend_among(found.into_iter(), local, now), expected, "{seconds} s");
        }
        assert_eq!(fake.0.borrow().1, [(4650, other), (4651, sofa)].into());
        router.release();
        assert_eq!(fake.0.borrow().1, [(4650, other)].into());
    }
}
