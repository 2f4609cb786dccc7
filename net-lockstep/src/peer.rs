//! Drives the protocol with a real socket and the real clock.

use std::hash::{BuildHasher, RandomState};
use std::net::SocketAddr;
use std::time::{Duration, Instant};

use crate::protocol::Endpoint;
use crate::udp::{Arrival, Udp};
use crate::wire::Ticket;
use crate::{Desync, Event, Frame, HostOptions, JoinOptions, NetError};

/// The most datagrams read in one go, so that a flood cannot hold the caller.
const MAX_BATCH: usize = 512;

/// One player's end of a game. It does its work only inside its methods, so
/// the caller must poll it or take a frame at least every few seconds.
///
/// An error of kind `Version` or `Lost` is final, and later calls repeat it.
/// Dropping a peer that has not finished tells the others that it left.
pub struct Peer {
    endpoint: Endpoint,
    udp: Udp,
}

impl Peer {
    /// Binds the host's socket. Joiners are served during [`poll`](Self::poll).
    pub fn host(options: HostOptions) -> Result<Self, NetError> {
        let listen = options.listen;
        Ok(Self { endpoint: Endpoint::host(options)?, udp: Udp::bind(listen)? })
    }

    /// Binds a joiner's socket. It greets the host for 10 s during [`poll`](Self::poll).
    pub fn join(options: JoinOptions) -> Result<Self, NetError> {
        let listen = options.bind_address();
        // The standard library keys each hasher from the system's random source.
        let ticket = Ticket(RandomState::new().hash_one(listen).to_le_bytes());
        Ok(Self { endpoint: Endpoint::join(options, ticket)?, udp: Udp::bind(listen)? })
    }

    /// The address that was bound, with the port that the system chose if it was 0.
    pub fn local_addr(&self) -> SocketAddr {
        self.udp.address()
    }

    /// Pumps the network. Sleeps for up to `wait`, but returns as soon as anything arrives.
    pub fn poll(&mut self, wait: Duration) -> Result<(), NetError> {
        let began = Instant::now();
        let mut nap = Duration::ZERO;
        loop {
            let heard = self.receive(nap)?;
            self.send();
            self.endpoint.health()?;
            nap = wait.saturating_sub(began.elapsed()).min(self.endpoint.poll_timeout());
            if heard || nap.is_zero() {
                return Ok(());
            }
        }
    }

    /// The oldest event not yet taken.
    pub fn next_event(&mut self) -> Option<Event> {
        self.endpoint.poll_event()
    }

    /// Queues a command of at most [`MAX_COMMAND_BYTES`](crate::MAX_COMMAND_BYTES).
    /// It goes into a frame shortly after every peer holds it, unless the game ends first.
    pub fn submit(&mut self, command: Vec<u8>) -> Result<(), NetError> {
        self.endpoint.submit(command)
    }

    /// The next frame, if everybody's input for it is here. Never blocks.
    ///
    /// The caller must [`confirm`](Self::confirm) a frame before it asks again,
    /// and must not ask for one past the game's end. The frame during which a
    /// desync is found is the last one given.
    pub fn next_frame(&mut self) -> Result<Option<Frame>, NetError> {
        self.receive(Duration::ZERO)?;
        let frame = self.endpoint.poll_frame();
        self.send();
        frame
    }

    /// Gives the caller's hash chain after the frame it last took.
    pub fn confirm(&mut self, chain: [u8; 8]) {
        self.endpoint.confirm(chain);
    }

    /// The first disagreement found so far. [`finish`](Self::finish) may find one too.
    pub fn desync(&self) -> Option<&Desync> {
        self.endpoint.desync()
    }

    /// Ends the game after the frames taken. Blocks until every peer has ended at
    /// the same frame and every hash is compared, or fails after 60 s. If this peer
    /// ends before the others, the error names it. In the lobby it just leaves.
    pub fn finish(&mut self) -> Result<(), NetError> {
        self.endpoint.begin_finish();
        self.send();
        while !self.endpoint.is_over() {
            self.receive(self.endpoint.poll_timeout())?;
            self.send();
        }
        self.endpoint.health()
    }

    /// How many frames' hashes have been compared with every other peer's. It is 0 when alone.
    pub fn frames_compared(&self) -> u64 {
        self.endpoint.frames_compared()
    }

    /// The UDP payload sent so far, with resends and what was relayed for others.
    pub fn bytes_sent(&self) -> u64 {
        self.udp.bytes_sent()
    }

    /// Reads what has arrived, waiting only for the first. Says whether anything had.
    fn receive(&mut self, wait: Duration) -> Result<bool, NetError> {
        for count in 0..MAX_BATCH {
            match self.udp.receive(if count == 0 { wait } else { Duration::ZERO })? {
                Arrival::Nothing => return Ok(count > 0),
                Arrival::Garbage => {}
                Arrival::Datagram(packet) => {
                    self.endpoint.handle_datagram(Instant::now(), packet.addr(), packet.payload());
                }
            }
        }
        Ok(true)
    }

    fn send(&mut self) {
        self.endpoint.handle_time(Instant::now());
        while let Some((to, datagram)) = self.endpoint.poll_datagram() {
            self.udp.send(to, datagram);
        }
    }
}

impl Drop for Peer {
    fn drop(&mut self) {
        self.endpoint.leave();
        self.send();
    }
}
