//! Telling a crash from a broken connection. A machine whose program has died answers a datagram
//! with "port unreachable", which a connected socket reports. Many firewalls keep that answer back,
//! so its absence proves nothing.

use std::io::{self, ErrorKind};
use std::net::{SocketAddr, UdpSocket};
use std::time::{Duration, Instant};

use crate::udp;

const INTERVAL: Duration = Duration::from_millis(200);

#[derive(Default)]
pub(crate) struct ClosedPorts {
    probes: Vec<(SocketAddr, UdpSocket)>,
    last: Option<Instant>,
}

fn connect(address: SocketAddr) -> io::Result<UdpSocket> {
    let socket = UdpSocket::bind(udp::any_port(&[address]))?;
    socket.set_nonblocking(true)?;
    socket.connect(address)?;
    Ok(socket)
}

/// Takes the answer to the last probe, and sends another. It is empty, so a live peer drops it.
fn is_closed(socket: &UdpSocket) -> bool {
    [socket.recv(&mut [0]), socket.send(&[])].into_iter().filter_map(Result::err).any(|error| {
        matches!(error.kind(), ErrorKind::ConnectionRefused | ErrorKind::ConnectionReset)
    })
}

impl ClosedPorts {
    /// Probes the `wanted` addresses if that is due, and returns those that were found closed.
    pub(crate) fn poll(&mut self, wanted: impl FnOnce() -> Vec<SocketAddr>) -> Vec<SocketAddr> {
        if self.last.is_some_and(|last| last.elapsed() < INTERVAL) {
            return Vec::new();
        }
        self.last = Some(Instant::now());
        let wanted = wanted();
        self.probes.retain(|(address, _)| wanted.contains(address));
        for address in wanted {
            if self.probes.iter().all(|&(probed, _)| probed != address) {
                self.probes.extend(connect(address).map(|socket| (address, socket)));
            }
        }
        self.probes.iter().filter(|(_, socket)| is_closed(socket)).map(|&(it, _)| it).collect()
    }
}
