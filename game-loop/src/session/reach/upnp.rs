//! Port mapping by UPnP's Internet Gateway Device protocol.

use std::net::{IpAddr, SocketAddr};
use std::time::Duration;

use igd_next::PortMappingProtocol::UDP;
use igd_next::{AddPortError, SearchOptions};

use super::router::{Gateway, LEASE_SECONDS};

const SEARCH_LIMIT: Duration = Duration::from_secs(2);
/// How many ports are tried, where other machines of the home have the first.
const PORTS_TRIED: usize = 8;
/// What the router's own pages show beside the mapping.
const DESCRIPTION: &str = "Interlock";

pub(super) struct Upnp(igd_next::Gateway);

impl Upnp {
    /// Searches the network that `local` is on.
    pub(super) fn find(local: IpAddr) -> Option<Box<dyn Gateway>> {
        let mut options = SearchOptions::default();
        (options.bind_addr, options.timeout) = (SocketAddr::new(local, 0), Some(SEARCH_LIMIT));
        Some(Box::new(Self(igd_next::search_gateway(options).ok()?)))
    }

    fn add(&self, local: SocketAddr, port: u16) -> Result<u16, AddPortError> {
        let add = |lease| self.0.add_port(UDP, port, local, lease, DESCRIPTION).map(|()| port);
        match add(LEASE_SECONDS) {
            Err(AddPortError::OnlyPermanentLeasesSupported) => add(0),
            added => added,
        }
    }
}

impl Gateway for Upnp {
    fn protocol(&self) -> &'static str {
        "UPnP"
    }

    fn external_ip(&mut self) -> Result<IpAddr, String> {
        self.0.get_external_ip().map_err(|error| error.to_string())
    }

    fn map(&mut self, local: SocketAddr, wanted: u16) -> Result<u16, String> {
        let mut tries = (wanted..=u16::MAX).take(PORTS_TRIED).map(|port| self.add(local, port));
        let added = tries.find(|added| !matches!(added, Err(AddPortError::PortInUse)));
        added.unwrap_or(Err(AddPortError::PortInUse)).map_err(|error| error.to_string())
    }

    fn unmap(&mut self, _: SocketAddr, port: u16) -> Result<(), String> {
        self.0.remove_port(UDP, port).map_err(|error| error.to_string())
    }
}
