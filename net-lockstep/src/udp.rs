//! A UDP socket that carries laminar's unreliable packets.

use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, UdpSocket};
use std::sync::Arc;
use std::time::{Duration, Instant};

use laminar::{Config, Connection, ConnectionMessenger, Packet, SocketEvent, VirtualConnection};
use socket2::{Domain, Socket, Type};

use crate::NetError;
use crate::limits::MAX_DATAGRAM_BYTES;

/// laminar's header is two bytes of its version and then these: a whole packet,
/// unreliable, unordered. Any other kind would make it keep state for a stranger.
const PLAIN_PACKET: [u8; 3] = [0, 0, 0];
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

/// The socket as laminar writes to it.
struct Port {
    socket: Arc<UdpSocket>,
    config: Config,
    bytes_sent: u64,
}

impl ConnectionMessenger<SocketEvent> for Port {
    fn config(&self) -> &Config {
        &self.config
    }

    /// laminar's idea of who is connected is not used: Noise sessions decide that.
    fn send_event(&mut self, _address: &SocketAddr, _event: SocketEvent) {}

    /// A send that fails, as it does while a route is down, is a lost datagram.
    fn send_packet(&mut self, address: &SocketAddr, payload: &[u8]) {
        if payload.len() <= MAX_DATAGRAM_BYTES
            && let Ok(sent) = self.socket.send_to(payload, address)
        {
            self.bytes_sent += sent as u64;
        }
    }
}

/// The sending half, which also unwraps what a [`Listener`] has read.
pub(crate) struct Udp {
    port: Port,
    pub(crate) address: SocketAddr,
    /// Plain packets have no state, so one connection serves every address.
    /// laminar's own manager would allocate one for each stranger.
    connection: VirtualConnection,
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
        let (address, config) = (socket.local_addr()?, Config::default());
        let connection = VirtualConnection::new(address, &config, Instant::now());
        let listener = Listener { socket: Arc::clone(&socket), address };
        Ok((Self { port: Port { socket, config, bytes_sent: 0 }, address, connection }, listener))
    }

    pub(crate) fn bytes_sent(&self) -> u64 {
        self.port.bytes_sent
    }

    pub(crate) fn send(&mut self, to: SocketAddr, datagram: Vec<u8>) {
        let to = match to {
            SocketAddr::V4(to) if self.address.is_ipv6() => {
                (to.ip().to_ipv6_mapped(), to.port()).into()
            }
            _ => to,
        };
        self.connection.remote_address = to;
        let packet = Packet::unreliable(to, datagram);
        self.connection.process_event(&mut self.port, packet, Instant::now());
    }

    /// The payload of what was read, if it is one of ours.
    pub(crate) fn unwrap(&mut self, from: SocketAddr, bytes: &[u8]) -> Option<Packet> {
        if bytes.len() > MAX_DATAGRAM_BYTES || bytes.get(2..5) != Some(&PLAIN_PACKET) {
            return None;
        }
        self.connection.remote_address = canonical(from);
        let packets = self.connection.process_incoming(bytes, Instant::now());
        packets.into_iter().flatten().next().map(|(packet, _)| packet)
    }
}

impl Listener {
    /// Sleeps until something arrives, for a tick at most.
    pub(crate) fn read(&self, buffer: &mut [u8]) -> Result<Option<(usize, SocketAddr)>, NetError> {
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
