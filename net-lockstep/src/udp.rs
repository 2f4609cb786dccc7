//! The UDP socket under a [`Peer`](crate::Peer): [`Udp`] sends, and a [`Listener`] receives on the
//! network thread. Each datagram starts with a fixed prefix, and any that lacks it is dropped here.

use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, UdpSocket};
use std::sync::Arc;
use std::time::Duration;

use socket2::{Domain, Socket, Type};

use crate::NetError;
use crate::limits::MAX_DATAGRAM_BYTES;

/// Starts every datagram. It never changes, so that a peer of any version can be told of the
/// mismatch.
pub(crate) const MAGIC: [u8; 5] = [0x54, 0x09, 0, 0, 0];
/// Room for full windows from several members at once, as far as the system allows it.
const RECEIVE_BUFFER_BYTES: usize = 2 << 20;

/// The address to bind in order to reach `hosts` from any free port.
pub(crate) fn any_port(hosts: &[SocketAddr]) -> SocketAddr {
    match hosts.iter().all(SocketAddr::is_ipv4) {
        true => (Ipv4Addr::UNSPECIFIED, 0).into(),
        false => (Ipv6Addr::UNSPECIFIED, 0).into(),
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

/// The sending half.
pub(crate) struct Udp {
    socket: Arc<UdpSocket>,
    pub(crate) address: SocketAddr,
    bytes_sent: u64,
}

/// The receiving half.
pub(crate) struct Listener {
    socket: Arc<UdpSocket>,
    address: SocketAddr,
}

impl Udp {
    /// A [`Listener`] waits for `tick` at most.
    pub(crate) fn bind(address: SocketAddr, tick: Duration) -> Result<(Self, Listener), NetError> {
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
        let socket = Arc::new(UdpSocket::from(socket));
        let address = socket.local_addr()?;
        let listener = Listener { socket: Arc::clone(&socket), address };
        Ok((Self { socket, address, bytes_sent: 0 }, listener))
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
        if datagram.len() <= MAX_DATAGRAM_BYTES
            && let Ok(sent) = self.socket.send_to(&datagram, to)
        {
            self.bytes_sent += sent as u64;
        }
    }
}

/// What follows the prefix, if the datagram is one of ours.
fn payload(datagram: &[u8]) -> Option<&[u8]> {
    datagram.strip_prefix(&MAGIC).filter(|_| datagram.len() <= MAX_DATAGRAM_BYTES)
}

impl Listener {
    /// Waits for a tick at most, and returns the sender and the payload of what came.
    pub(crate) fn receive(&self) -> Result<Option<(SocketAddr, Vec<u8>)>, NetError> {
        // The extra byte shows an oversized datagram, which the system cuts to fit.
        let mut buffer = [0; MAX_DATAGRAM_BYTES + 1];
        let Some((length, from)) = self.read(&mut buffer)? else { return Ok(None) };
        Ok(payload(&buffer[..length]).map(|payload| (canonical(from), payload.to_vec())))
    }

    fn read(&self, buffer: &mut [u8]) -> Result<Option<(usize, SocketAddr)>, NetError> {
        use io::ErrorKind::{
            ConnectionRefused, ConnectionReset, Interrupted, TimedOut, WouldBlock,
        };
        /// Windows reports an oversized datagram as this error.
        const WSAEMSGSIZE: i32 = 10040;
        self.socket.recv_from(buffer).map(Some).or_else(|error| match error.kind() {
            WouldBlock | TimedOut | Interrupted => Ok(None),
            // Some systems report here that an earlier datagram found a closed port.
            ConnectionRefused | ConnectionReset => Ok(None),
            _ if error.raw_os_error() == Some(WSAEMSGSIZE) => Ok(None),
            _ => Err(NetError::Socket { address: self.address, cause: error.to_string() }),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_prefix_is_that_of_release_1_and_other_datagrams_are_dropped() {
        let (loopback, limit) = ((Ipv4Addr::LOCALHOST, 0).into(), Duration::from_secs(10));
        let (mut udp, listener) = Udp::bind(loopback, limit).unwrap();
        let other = UdpSocket::bind(loopback).unwrap();
        other.set_read_timeout(Some(limit)).unwrap();
        let (address, mut buffer) = (other.local_addr().unwrap(), [0; 16]);

        udp.send(address, &[0; MAX_DATAGRAM_BYTES]);
        udp.send(address, b"hello");
        let length = other.recv(&mut buffer).unwrap();
        let sent = &buffer[..length];
        assert_eq!(sent, b"\x54\x09\0\0\0hello");

        let oversized = [sent, &[0; MAX_DATAGRAM_BYTES]].concat();
        for foreign in [&sent[..3], &sent[1..], &oversized] {
            other.send_to(foreign, udp.address).unwrap();
            assert_eq!(listener.receive(), Ok(None));
        }
        other.send_to(sent, udp.address).unwrap();
        assert_eq!(listener.receive(), Ok(Some((address, b"hello".to_vec()))));
    }
}
