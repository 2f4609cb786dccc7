//! The UDP socket under a [`Peer`](crate::Peer): [`Udp`] sends, and a [`Listener`] receives on the
//! network thread. Each datagram starts with a fixed prefix, and any that lacks it is dropped here.
//! `wildcard` picks the address to answer from, where the socket has several.

#[cfg(test)]
mod tests;
mod wildcard;

use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, UdpSocket};
use std::sync::Arc;
use std::time::Duration;

use socket2::{Domain, Socket, Type};
use tracing::info;

use self::wildcard::Wildcard;
use crate::NetError;
use crate::limits::MAX_DATAGRAM_BYTES;

/// Starts every datagram. It never changes, so that a peer of any version can be told of the
/// mismatch.
pub(crate) const MAGIC: [u8; 5] = [0x54, 0x09, 0, 0, 0];
/// Room for full windows from several members at once, as far as the system allows it.
const RECEIVE_BUFFER_BYTES: usize = 2 << 20;

/// Some systems have IPv6 turned off so far that no socket of it can be made.
fn has_ipv6() -> bool {
    Socket::new(Domain::IPV6, Type::DGRAM, None).is_ok()
}

/// The address to bind in order to reach `hosts` from any free port.
pub(crate) fn any_port(hosts: &[SocketAddr]) -> SocketAddr {
    match hosts.iter().all(SocketAddr::is_ipv4) {
        true => (Ipv4Addr::UNSPECIFIED, 0).into(),
        false => (Ipv6Addr::UNSPECIFIED, 0).into(),
    }
}

/// Fails if no socket could reach any of `hosts`.
pub(crate) fn check_family(hosts: &[SocketAddr]) -> Result<(), NetError> {
    match hosts {
        [host, ..] if hosts.iter().all(SocketAddr::is_ipv6) && !has_ipv6() => Err(
            NetError::BadOption(format!("cannot reach {host}: IPv6 is turned off on this machine")),
        ),
        _ => Ok(()),
    }
}

/// The address that this machine would send to `host` from. Finding it sends nothing.
pub(crate) fn source_for(host: SocketAddr) -> io::Result<IpAddr> {
    let socket = UdpSocket::bind(any_port(&[host]))?;
    socket.connect(host)?;
    Ok(socket.local_addr()?.ip())
}

/// An IPv4 address is always held as one, even when it came through an IPv6 socket.
fn canonical(address: SocketAddr) -> SocketAddr {
    match address.ip().to_canonical() {
        ip @ IpAddr::V4(_) => (ip, address.port()).into(),
        IpAddr::V6(_) => address,
    }
}

struct Port {
    socket: UdpSocket,
    wildcard: Option<Wildcard>,
}

/// The sending half.
pub(crate) struct Udp {
    port: Arc<Port>,
    pub(crate) address: SocketAddr,
    bytes_sent: u64,
}

/// The receiving half.
pub(crate) struct Listener {
    port: Arc<Port>,
    address: SocketAddr,
}

impl Udp {
    /// A [`Listener`] waits for `tick` at most. `[::]` is every address, with or without IPv6.
    pub(crate) fn bind(address: SocketAddr, tick: Duration) -> Result<(Self, Listener), NetError> {
        let address = match address.ip() == Ipv6Addr::UNSPECIFIED && !has_ipv6() {
            true => (Ipv4Addr::UNSPECIFIED, address.port()).into(),
            false => address,
        };
        Self::open(address, tick).map_err(|error| {
            let cause = match error.kind() {
                io::ErrorKind::AddrInUse => "the port is already in use".to_owned(),
                _ => error.to_string(),
            };
            NetError::Bind { address, cause }
        })
    }

    fn open(address: SocketAddr, tick: Duration) -> io::Result<(Self, Listener)> {
        let socket = Socket::new(Domain::for_address(address), Type::DGRAM, None)?;
        if address.is_ipv6() {
            socket.set_only_v6(false)?;
        }
        socket.set_recv_buffer_size(RECEIVE_BUFFER_BYTES)?;
        socket.set_read_timeout(Some(tick))?;
        socket.set_write_timeout(Some(tick))?;
        socket.bind(&address.into())?;
        let socket = UdpSocket::from(socket);
        let wildcard = address.ip().is_unspecified().then(|| Wildcard::new(&socket)).transpose();
        let wildcard = wildcard.unwrap_or_else(|error| {
            info!(%error, "the routes will pick the address to answer from");
            None
        });
        socket.set_nonblocking(false)?;
        let (address, port) = (socket.local_addr()?, Arc::new(Port { socket, wildcard }));
        let listener = Listener { port: Arc::clone(&port), address };
        Ok((Self { port, address, bytes_sent: 0 }, listener))
    }

    pub(crate) fn bytes_sent(&self) -> u64 {
        self.bytes_sent
    }

    /// A send that fails, as it does while a route is down, is a lost datagram.
    pub(crate) fn send(&mut self, to: SocketAddr, payload: &[u8]) {
        let to = match to {
            SocketAddr::V4(to) if self.address.is_ipv6() => {
                (to.ip().to_ipv6_mapped(), to.port()).into()
            }
            _ => to,
        };
        let datagram = [&MAGIC, payload].concat();
        let Port { socket, wildcard } = &*self.port;
        if datagram.len() <= MAX_DATAGRAM_BYTES
            && (wildcard.as_ref().is_some_and(|it| it.answer(socket, to, &datagram))
                || socket.send_to(&datagram, to).is_ok())
        {
            self.bytes_sent += datagram.len() as u64;
        }
    }
}

/// What follows the prefix, if the datagram is one of ours.
fn payload(datagram: &[u8]) -> Option<&[u8]> {
    datagram.strip_prefix(&MAGIC).filter(|_| datagram.len() <= MAX_DATAGRAM_BYTES)
}

/// Whether an error from a receive is about one datagram, or none, and leaves the socket usable.
fn is_transient(error: &io::Error) -> bool {
    use io::ErrorKind::{
        ConnectionRefused, ConnectionReset, HostUnreachable, Interrupted, NetworkUnreachable,
        TimedOut, WouldBlock,
    };
    /// Windows reports an oversized datagram as this error.
    const WSAEMSGSIZE: i32 = 10040;
    /// And as this one that an earlier datagram's time to live ran out, as in a routing loop.
    const WSAENETRESET: i32 = 10052;
    match error.kind() {
        WouldBlock | TimedOut | Interrupted => true,
        // Some systems report here that an earlier datagram found a closed port, or no route.
        ConnectionRefused | ConnectionReset | HostUnreachable | NetworkUnreachable => true,
        _ => matches!(error.raw_os_error(), Some(WSAEMSGSIZE | WSAENETRESET)),
    }
}

impl Listener {
    /// Waits for a tick at most, and returns the sender and the payload of what came.
    pub(crate) fn receive(&self) -> Result<Option<(SocketAddr, Vec<u8>)>, NetError> {
        match self.read() {
            Ok(Some((from, datagram))) => {
                Ok(payload(&datagram).map(|payload| (canonical(from), payload.to_vec())))
            }
            Err(error) if !is_transient(&error) => {
                Err(NetError::Socket { address: self.address, cause: error.to_string() })
            }
            Ok(None) | Err(_) => Ok(None),
        }
    }

    fn read(&self) -> io::Result<Option<(SocketAddr, Vec<u8>)>> {
        let Port { socket, wildcard } = &*self.port;
        if let Some(wildcard) = wildcard {
            return wildcard.receive(socket);
        }
        // The extra byte shows an oversized datagram, which the system cuts to fit.
        let mut buffer = [0; MAX_DATAGRAM_BYTES + 1];
        let (length, from) = socket.recv_from(&mut buffer)?;
        Ok(Some((from, buffer[..length].to_vec())))
    }
}
