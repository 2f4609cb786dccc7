//! Drives the core with a real socket and the real clock.
//!
//! A [`Peer`] and its network thread share one [`Endpoint`] behind a mutex. The thread feeds it
//! datagrams and time, and wakes the caller when there may be an event.

use std::net::SocketAddr;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, Weak};
use std::time::{Duration, Instant, SystemTime};

use crate::closed_ports::ClosedPorts;
use crate::endpoint::Endpoint;
use crate::identity::entropy;
use crate::limits::SILENCE_LIMIT;
use crate::search::Ticket;
use crate::udp::{self, Listener, Udp};
use crate::{Departure, Player, codec};
use crate::{Event, HostOptions, Invite, JoinOptions, MemberId, Moderation, NetError, PeerStatus};

/// The longest that a timer of the core can be late by.
const TICK: Duration = Duration::from_millis(4);
const POISONED: &str = "the network thread does not panic";

struct Driver {
    endpoint: Endpoint,
    udp: Udp,
    clock: Clock,
    closed_ports: ClosedPorts,
}

/// The time since a peer began. On some systems the steady clock stops while the machine sleeps,
/// which only the wall clock then shows.
struct Clock {
    elapsed: Duration,
    read: (Instant, SystemTime),
}

impl Clock {
    fn new() -> Self {
        Self { elapsed: Duration::ZERO, read: (Instant::now(), SystemTime::now()) }
    }

    fn elapsed(&mut self) -> Duration {
        let (steady, wall) = std::mem::replace(&mut self.read, Self::new().read);
        let slept = self.read.1.duration_since(wall).ok().filter(|&gap| gap >= SILENCE_LIMIT);
        self.elapsed += (self.read.0 - steady).max(slept.unwrap_or_default());
        self.elapsed
    }
}

impl Driver {
    fn pump(&mut self) {
        self.endpoint.handle_time(self.clock.elapsed());
        for address in self.closed_ports.poll(|| self.endpoint.quiet_addresses()) {
            self.endpoint.handle_closed_port(address);
        }
        self.endpoint.advance();
        self.send();
    }

    fn send(&mut self) {
        while let Some((to, datagram)) = self.endpoint.poll_datagram() {
            self.udp.send(to, &datagram);
        }
    }
}

struct Shared {
    driver: Mutex<Driver>,
    /// Rung whenever the core may have something new for the caller.
    changed: Condvar,
}

/// One member's end of a game.
///
/// A thread of its own answers the network, so a caller that is busy with a long frame is seen as
/// slow and not as dead. An error of kind `Version` or `Lost` is final, and later calls repeat it.
/// Dropping a peer tells the others, once, that it has left.
pub struct Peer {
    shared: Arc<Shared>,
    address: SocketAddr,
}

fn listen(shared: &Weak<Shared>, listener: &Listener) {
    loop {
        let received = listener.receive();
        let Some(shared) = shared.upgrade() else { return };
        let mut driver = shared.driver.lock().expect(POISONED);
        let Driver { endpoint, clock, .. } = &mut *driver;
        match received {
            Ok(None) => {}
            Ok(Some((from, payload))) => {
                endpoint.handle_time(clock.elapsed());
                endpoint.handle_datagram(from, &payload);
            }
            Err(error) => endpoint.fail(error),
        }
        driver.pump();
        let is_over = driver.endpoint.is_over();
        drop(driver);
        shared.changed.notify_one();
        if is_over {
            return;
        }
    }
}

impl Peer {
    /// Binds the host's socket, and begins a game with the caller's state as it is.
    pub fn host(options: HostOptions) -> Result<Self, NetError> {
        let listen = options.listen;
        let endpoint = Endpoint::host(options, entropy())?;
        Ok(Self::start(endpoint, Udp::bind(listen, TICK)?))
    }

    /// Binds a joiner's socket, and asks to join for up to 10 s. A snapshot is the first event.
    pub fn join(options: JoinOptions) -> Result<Self, NetError> {
        options.check()?;
        udp::check_family(&options.addresses)?;
        let listen = options.listen.unwrap_or_else(|| udp::any_port(&options.addresses));
        let socket = Udp::bind(listen, TICK)?;
        let bound = socket.0.address;
        let source = options.addresses.iter().find_map(|&host| udp::source_for(host).ok());
        let local = if bound.ip().is_unspecified() { source } else { Some(bound.ip()) };
        let local = local.map(|ip| SocketAddr::new(ip, bound.port()));
        Ok(Self::start(Endpoint::join(options, local, entropy())?, socket))
    }

    /// Looks for the game of a [`ticket`](Self::ticket) for a few seconds, and joins it. It listens
    /// at the same port as before if it can, since that is where the others look for this player.
    pub fn rejoin(player: Player, ticket: &[u8]) -> Result<Self, NetError> {
        let damaged = || NetError::BadOption("the note of how to rejoin is damaged".to_owned());
        let ticket = codec::decode::<Ticket, { Ticket::BYTES }>(ticket).ok_or_else(damaged)?;
        let any_port = SocketAddr::new(ticket.bound.ip(), 0);
        let socket = Udp::bind(ticket.bound, TICK).or_else(|_| Udp::bind(any_port, TICK))?;
        Ok(Self::start(Endpoint::rejoin(player, ticket, entropy()), socket))
    }

    fn start(endpoint: Endpoint, (udp, listener): (Udp, Listener)) -> Self {
        let address = udp.address;
        let (clock, closed_ports) = (Clock::new(), ClosedPorts::default());
        let driver = Mutex::new(Driver { endpoint, udp, clock, closed_ports });
        let shared = Arc::new(Shared { driver, changed: Condvar::new() });
        let weak = Arc::downgrade(&shared);
        std::thread::spawn(move || listen(&weak, &listener));
        Self { shared, address }
    }

    fn driver(&self) -> MutexGuard<'_, Driver> {
        self.shared.driver.lock().expect(POISONED)
    }

    /// Acts on the core, and sends what comes of it at once.
    fn act<T>(&mut self, action: impl FnOnce(&mut Endpoint) -> T) -> T {
        let mut driver = self.driver();
        let result = action(&mut driver.endpoint);
        driver.pump();
        result
    }

    /// The address that was bound, with the port that the system chose if it was 0.
    pub fn local_addr(&self) -> SocketAddr {
        self.address
    }

    /// The next event, waiting for up to `wait`.
    ///
    /// A player's next frame is decided only if `is_frame_due`, which is how the caller sets the
    /// pace. Frames that others have decided come regardless.
    ///
    /// # Panics
    /// If the last frame has not been [confirmed](Self::confirm).
    pub fn next_event(
        &mut self,
        is_frame_due: bool,
        wait: Duration,
    ) -> Result<Option<Event>, NetError> {
        let (began, mut driver) = (Instant::now(), self.driver());
        let mut has_asked = false;
        loop {
            let event = driver.endpoint.poll_event(is_frame_due)?;
            // Asking for a frame gives an input, which the others are waiting for.
            if is_frame_due && (event.is_some() || !has_asked) {
                driver.pump();
            }
            let rest = wait.saturating_sub(began.elapsed());
            if event.is_some() || rest.is_zero() {
                return Ok(event);
            }
            (driver, has_asked) =
                (self.shared.changed.wait_timeout(driver, rest).expect(POISONED).0, true);
        }
    }

    /// Gives the first bytes of the hash of the caller's state, after the frame that it last took.
    /// Returns how many of the game's frames no desync that is still to be heard of can be about.
    pub fn confirm(&mut self, state: [u8; 8]) -> u64 {
        let game = &mut self.driver().endpoint.game;
        game.confirm(state);
        game.undisputed()
    }

    /// Queues a command of at most [`MAX_COMMAND_BYTES`](crate::MAX_COMMAND_BYTES). It goes into a
    /// frame, once, shortly after every player holds it, unless this peer goes first.
    pub fn submit(&mut self, command: Vec<u8>) -> Result<(), NetError> {
        self.act(|endpoint| endpoint.game.submit(command))
    }

    /// Answers [`Event::SnapshotWanted`] with the state as it was at that event.
    pub fn give_snapshot(&mut self, bytes: Vec<u8>) -> Result<(), NetError> {
        self.act(|endpoint| endpoint.game.give_snapshot(bytes))
    }

    /// Sends one member a message outside the frames. Spectators can too.
    pub fn send_direct_message(&mut self, to: MemberId, bytes: Vec<u8>) -> Result<(), NetError> {
        self.act(|endpoint| endpoint.game.send_direct_message(to, bytes))
    }

    /// Sends every member up to 1,000 bytes, which replace the last that were set. Up to twenty a
    /// second are sent, and any may be lost.
    pub fn set_presence(&mut self, bytes: Vec<u8>) -> Result<(), NetError> {
        self.act(|endpoint| endpoint.game.set_presence(bytes))
    }

    /// Has an owner's kick, ban or change of role take effect with the next roster.
    pub fn moderate(&mut self, about: MemberId, moderation: Moderation) -> Result<(), NetError> {
        self.act(|endpoint| endpoint.game.moderate(about, moderation))
    }

    /// An invite through this peer, which others reach at `address`. A joiner has none to give
    /// until it has been admitted.
    pub fn invite(&self, address: &str) -> Option<Invite> {
        self.driver().endpoint.invite(address)
    }

    /// Whether the game lets in those who have no invite.
    pub fn is_open(&self) -> bool {
        self.driver().endpoint.game.is_open()
    }

    /// Has an owner make every member's invites void, from the next roster on.
    pub fn revoke_invites(&mut self) -> Result<(), NetError> {
        self.act(Endpoint::revoke_invites)
    }

    /// What a later run of the program needs to [rejoin](Self::rejoin) this game, if anybody else
    /// has been in it. It is as secret as an invite.
    pub fn ticket(&self) -> Option<Vec<u8>> {
        self.driver().endpoint.ticket(self.address).map(|ticket| codec::encode(&ticket))
    }

    /// Stops [waiting](PeerStatus::reconnecting) for silent players. They are still looked for.
    pub fn go_on_alone(&mut self) -> Result<(), NetError> {
        self.act(|endpoint| endpoint.game.go_on_alone())
    }

    /// Says that the game is over after the frames taken, as every peer's caller must at the same
    /// frame. Events go on until [`Event::Ended`], by when the last hashes have been compared.
    pub fn finish(&mut self) {
        self.act(|endpoint| endpoint.game.finish());
    }

    /// Leaves a game that goes on. [`Event::Ended`] follows within about two seconds.
    pub fn leave(&mut self) {
        self.act(|endpoint| endpoint.game.leave());
    }

    /// How things are at the moment.
    pub fn status(&self) -> PeerStatus {
        self.driver().endpoint.status()
    }

    /// The UDP payload sent so far, with resends and what was relayed for others.
    pub fn bytes_sent(&self) -> u64 {
        self.driver().udp.bytes_sent()
    }
}

impl Drop for Peer {
    fn drop(&mut self) {
        if let Ok(mut driver) = self.shared.driver.lock() {
            driver.endpoint.abandon(Departure::Left);
            driver.send();
        }
    }
}
