//! Port mapping by NAT-PMP (RFC 6886), with the gateway of the default route.

use std::net::{IpAddr, SocketAddr};
use std::time::{Duration, Instant};

use natpmp::{Error, Natpmp, Protocol, Response};

use super::router::{Gateway, LEASE_SECONDS};

/// Time for a request and one repeat of it.
const ANSWER_LIMIT: Duration = Duration::from_millis(700);
const POLL_INTERVAL: Duration = Duration::from_millis(10);

pub(super) struct NatPmp(Natpmp);

impl NatPmp {
    /// The gateway, if it speaks the protocol, even to refuse.
    pub(super) fn find() -> Option<Box<dyn Gateway>> {
        let mut gateway = Self(Natpmp::new().ok()?);
        match gateway.address() {
            Ok(_) | Err(Error::NATPMP_ERR_NOTAUTHORIZED | Error::NATPMP_ERR_NETWORKFAILURE) => {
                Some(Box::new(gateway))
            }
            Err(_) => None,
        }
    }

    /// Waits for the response that `read` takes. Others are late ones to earlier requests.
    fn response<T>(&mut self, read: impl Fn(Response) -> Option<T>) -> Result<T, Error> {
        let began = Instant::now();
        while began.elapsed() < ANSWER_LIMIT {
            match self.0.read_response_or_retry().map(&read) {
                Ok(Some(value)) => return Ok(value),
                Ok(None) => {}
                Err(Error::NATPMP_TRYAGAIN) => std::thread::sleep(POLL_INTERVAL),
                Err(error) => return Err(error),
            }
        }
        Err(Error::NATPMP_ERR_NOGATEWAYSUPPORT)
    }

    fn address(&mut self) -> Result<IpAddr, Error> {
        self.0.send_public_address_request()?;
        self.response(|response| match response {
            Response::Gateway(gateway) => Some((*gateway.public_address()).into()),
            _ => None,
        })
    }

    fn request(&mut self, local: SocketAddr, wanted: u16, seconds: u32) -> Result<u16, Error> {
        self.0.send_port_mapping_request(Protocol::UDP, local.port(), wanted, seconds)?;
        self.response(|response| match response {
            Response::UDP(it) if it.private_port() == local.port() => Some(it.public_port()),
            _ => None,
        })
    }
}

impl Gateway for NatPmp {
    fn protocol(&self) -> &'static str {
        "NAT-PMP"
    }

    fn external_ip(&mut self) -> Result<IpAddr, String> {
        self.address().map_err(|error| error.to_string())
    }

    fn map(&mut self, local: SocketAddr, wanted: u16) -> Result<u16, String> {
        self.request(local, wanted, LEASE_SECONDS).map_err(|error| error.to_string())
    }

    fn unmap(&mut self, local: SocketAddr, _: u16) -> Result<(), String> {
        self.request(local, 0, 0).map(drop).map_err(|error| error.to_string())
    }
}
