//! One peer's whole protocol, with no socket and no clock: `handle_*` in, `poll_*` out.

mod door;
mod host;
mod joiner;
mod link;
mod outbox;

use std::mem;
use std::net::SocketAddr;
use std::time::{Duration, Instant};

use host::Host;
use joiner::Joiner;
use link::{BEAT_INTERVAL, Link};
use outbox::Outbox;

use crate::game::{Commands, Game};
use crate::wire::{Chain, Message, Ticket};
use crate::{Desync, ErrorKind, Event, Fault, Frame, HostOptions, JoinOptions, NetError, PlayerId};

/// A longer gap between polls counts as this long. Time in which we were not
/// listening is no evidence that anybody else was silent.
const LONGEST_GAP: Duration = Duration::from_secs(1);

/// How often the resend timers are looked at while any is running.
const RESEND_TICK: Duration = Duration::from_millis(2);

/// What differs between a host and a joiner.
trait Role: Send {
    fn name(&self) -> &str;
    fn handle_message(
        &mut self,
        local: &mut Local,
        from: SocketAddr,
        ticket: Ticket,
        message: Message,
    ) -> Result<(), NetError>;
    /// Runs the timers and sends whatever is due.
    fn handle_time(&mut self, local: &mut Local) -> Result<(), NetError>;
    fn awaits_ack(&self) -> bool;
    fn links(&self) -> Vec<&Link>;
}

/// What a host and a joiner have alike.
#[derive(Default)]
struct Local {
    /// Time since the first poll, with long gaps shortened.
    now: Duration,
    outbox: Outbox,
    lobby_commands: Commands,
    game: Option<Game>,
    finished: bool,
}

impl Local {
    fn start(&mut self, you: PlayerId, names: Vec<String>) {
        self.game = Some(Game::new(you, names.clone(), mem::take(&mut self.lobby_commands)));
        self.outbox.events.push_back(Event::Started { you, names });
    }
}

pub(crate) struct Endpoint {
    role: Box<dyn Role>,
    local: Local,
    polled_at: Option<Instant>,
    failure: Option<NetError>,
}

impl Endpoint {
    pub(crate) fn host(options: HostOptions) -> Result<Self, NetError> {
        options.check()?;
        Ok(Self::new(Box::new(Host::new(options))))
    }

    pub(crate) fn join(options: JoinOptions, ticket: Ticket) -> Result<Self, NetError> {
        options.check()?;
        Ok(Self::new(Box::new(Joiner::new(options, ticket))))
    }

    fn new(role: Box<dyn Role>) -> Self {
        Self { role, local: Local::default(), polled_at: None, failure: None }
    }

    pub(crate) fn handle_datagram(&mut self, now: Instant, from: SocketAddr, datagram: &[u8]) {
        if let Some((ticket, message)) = Message::decode(datagram) {
            self.step(now, |role, local| role.handle_message(local, from, ticket, message));
        }
    }

    /// Runs the timers and queues whatever is due. It follows any other call
    /// that may have left something to send.
    pub(crate) fn handle_time(&mut self, now: Instant) {
        self.step(now, |role, local| {
            if let Some(game) = &mut local.game {
                game.settle(local.now)?;
            }
            role.handle_time(local)
        });
    }

    fn step(
        &mut self,
        now: Instant,
        work: impl FnOnce(&mut dyn Role, &mut Local) -> Result<(), NetError>,
    ) {
        if let Some(before) = self.polled_at.replace(now) {
            self.local.now += now.saturating_duration_since(before).min(LONGEST_GAP);
        }
        if !self.is_over()
            && let Err(error) = work(self.role.as_mut(), &mut self.local)
        {
            self.fail(error);
        }
    }

    /// Passes the blame on, so that everybody names the player who caused the
    /// failure and not the one who noticed it.
    fn fail(&mut self, error: NetError) {
        if let NetError::Lost { player, fault } = &error {
            self.abort(player.clone(), *fault);
        } else {
            self.abort(self.role.name().to_owned(), Fault::Left);
        }
        self.failure = Some(error);
    }

    fn abort(&mut self, player: String, fault: Fault) {
        let message = Message::Abort { player, fault };
        for link in self.role.links() {
            link.send_last_word(&mut self.local.outbox, &message);
        }
    }

    pub(crate) fn poll_datagram(&mut self) -> Option<(SocketAddr, Vec<u8>)> {
        self.local.outbox.datagrams.pop_front()
    }

    pub(crate) fn poll_event(&mut self) -> Option<Event> {
        self.local.outbox.events.pop_front()
    }

    /// How long `handle_time` can wait if nothing arrives.
    pub(crate) fn poll_timeout(&self) -> Duration {
        let awaits_ack =
            self.role.awaits_ack() || self.local.game.as_ref().is_some_and(Game::awaits_ack);
        if awaits_ack { RESEND_TICK } else { BEAT_INTERVAL / 2 }
    }

    pub(crate) fn poll_frame(&mut self) -> Result<Option<Frame>, NetError> {
        self.health()?;
        let frame = self.local.game.as_mut().map_or(Ok(None), Game::next_frame);
        if let Err(error) = &frame
            && error.kind() == ErrorKind::Lost
        {
            self.fail(error.clone());
        }
        frame
    }

    pub(crate) fn submit(&mut self, command: Vec<u8>) -> Result<(), NetError> {
        self.health()?;
        let Local { game, lobby_commands, .. } = &mut self.local;
        game.as_mut().map_or(lobby_commands, Game::commands).submit(command)
    }

    pub(crate) fn confirm(&mut self, chain: Chain) {
        if let Some(game) = &mut self.local.game {
            game.confirm(chain);
        }
    }

    /// Takes no more frames. The endpoint must be driven until it is over.
    pub(crate) fn begin_finish(&mut self) {
        match &mut self.local.game {
            Some(game) => game.end(self.local.now),
            None => self.leave(),
        }
    }

    /// Quits at once, and says so to anybody who would wait.
    pub(crate) fn leave(&mut self) {
        if !self.is_over() {
            self.abort(self.role.name().to_owned(), Fault::Left);
            self.local.finished = true;
        }
    }

    pub(crate) fn is_over(&self) -> bool {
        self.local.finished || self.failure.is_some()
    }

    /// The error that ended the game, if one has.
    pub(crate) fn health(&self) -> Result<(), NetError> {
        self.failure.clone().map_or(Ok(()), Err)
    }

    pub(crate) fn desync(&self) -> Option<&Desync> {
        self.local.game.as_ref()?.desync()
    }

    pub(crate) fn frames_compared(&self) -> u64 {
        self.local.game.as_ref().map_or(0, Game::frames_compared)
    }
}
