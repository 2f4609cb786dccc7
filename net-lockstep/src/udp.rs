//! A UDP socket that carries laminar's unreliable packets.

use std::io;
use std::net::{SocketAddr, UdpSocket};
use std::time::{Duration, Instant};

use laminar::{Config, Connection, ConnectionMessenger, Packet, SocketEvent, VirtualConnection};

use crate::NetError;
use crate::limits::MAX_DATAGRAM_BYTES;

/// laminar's header is two bytes of its version and then these: a whole packet,
/// unreliable, unordered. Any other kind would make it keep state for a stranger.
const PLAIN_PACKET: [u8; 3] = [0, 0, 0];

/// The socket as laminar writes to it.
struct Port {
    socket: UdpSocket,
    config: Config,
    bytes_sent: u64,
}

impl ConnectionMessenger<SocketEvent> for Port {
    fn config(&self) -> &Config {
        &self.config
    }

    /// laminar's idea of who is connected is not used: tickets and beats decide that.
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

pub(crate) struct Udp {
    port: Port,
    address: SocketAddr,
    /// Plain packets have no state, so one connection serves every address.
    /// laminar's own manager would allocate one for each stranger.
    connection: VirtualConnection,
}

/// The outcome of listening once.
pub(crate) enum Arrival {
    Nothing,
    Garbage,
    Datagram(Packet),
}

impl Udp {
    pub(crate) fn bind(address: SocketAddr) -> Result<Self, NetError> {
        Self::open(address).map_err(|error| {
            let cause = match error.kind() {
                io::ErrorKind::AddrInUse => "the port is already in use".to_owned(),
                _ => error.to_string(),
            };
            NetError::Bind { address, cause }
        })
    }

    fn open(address: SocketAddr) -> io::Result<Self> {
        let socket = UdpSocket::bind(address)?;
        socket.set_nonblocking(true)?;
        let address = socket.local_addr()?;
        let config = Config::default();
        let connection = VirtualConnection::new(address, &config, Instant::now());
        Ok(Self { port: Port { socket, config, bytes_sent: 0 }, address, connection })
    }

    pub(crate) fn address(&self) -> SocketAddr {
        self.address
    }

    pub(crate) fn bytes_sent(&self) -> u64 {
        self.port.bytes_sent
    }

    pub(crate) fn send(&mut self, to: SocketAddr, datagram: Vec<u8>) {
        self.connection.remote_address = to;
        self.connection.process_event(
            &mut self.port,
            Packet::unreliable(to, datagram),
            Instant::now(),
        );
    }

    /// Sleeps until something arrives, for `wait` at most.
    pub(crate) fn receive(&mut self, wait: Duration) -> Result<Arrival, NetError> {
        // The extra byte shows an oversized datagram, which the system cuts to fit.
        let mut buffer = [0; MAX_DATAGRAM_BYTES + 1];
        let (length, from) = match self.read(&mut buffer, wait) {
            Ok(arrival) => arrival,
            Err(error) => return self.interpret(&error),
        };
        let bytes = &buffer[..length];
        if length > MAX_DATAGRAM_BYTES || bytes.get(2..5) != Some(&PLAIN_PACKET) {
            return Ok(Arrival::Garbage);
        }
        self.connection.remote_address = from;
        let packets = self.connection.process_incoming(bytes, Instant::now());
        let first = packets.into_iter().flatten().next();
        Ok(first.map_or(Arrival::Garbage, |(packet, _)| Arrival::Datagram(packet)))
    }

    fn read(&self, buffer: &mut [u8], wait: Duration) -> io::Result<(usize, SocketAddr)> {
        let socket = &self.port.socket;
        if wait.is_zero() {
            return socket.recv_from(buffer);
        }
        socket.set_read_timeout(Some(wait))?;
        socket.set_nonblocking(false)?;
        let arrival = socket.recv_from(buffer);
        socket.set_nonblocking(true)?;
        arrival
    }

    fn interpret(&self, error: &io::Error) -> Result<Arrival, NetError> {
        use io::ErrorKind::{
            ConnectionRefused, ConnectionReset, Interrupted, TimedOut, WouldBlock,
        };
        /// Windows reports an oversized datagram as this error.
        const WSAEMSGSIZE: i32 = 10040;
        match error.kind() {
            WouldBlock | TimedOut | Interrupted => Ok(Arrival::Nothing),
            // Some systems report here that an earlier datagram found a closed port.
            ConnectionRefused | ConnectionReset => Ok(Arrival::Garbage),
            _ if error.raw_os_error() == Some(WSAEMSGSIZE) => Ok(Arrival::Garbage),
            _ => Err(NetError::Socket { address: self.address, cause: error.to_string() }),
        }
    }
}
