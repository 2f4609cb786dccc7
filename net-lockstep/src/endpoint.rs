//! The socket-free core: datagrams and time in, datagrams and events out.
//!
//! An [`Endpoint`] passes what its [`Mesh`] decrypts to a [`Joiner`] until it is admitted, and to
//! its [`Game`] from then on. If the game splits, its [`Search`] finds the other side and joins
//! that with a second endpoint, which takes this one's place once it has the state.

use std::net::SocketAddr;
use std::time::Duration;

use tracing::{Span, info, info_span};

use crate::admission::{Inviter, Joiner};
use crate::game::Game;
use crate::invite::InviteSecret;
use crate::limits::SILENCE_LIMIT;
use crate::mesh::Mesh;
use crate::search::{Search, Ticket};
use crate::{Departure, Event, HostOptions, Invite, JoinOptions, NetError, PeerStatus, Player};

/// A gap in this peer's own running counts as no more than this of anybody else's silence.
const LONGEST_STEP: Duration = Duration::from_millis(500);

pub(crate) struct Endpoint {
    pub(crate) mesh: Mesh,
    /// Until it has been admitted.
    joiner: Option<Joiner>,
    pub(crate) game: Game,
    /// An endpoint that belongs to a search has none of its own.
    search: Option<Search>,
    /// The caller's clock as last given, and this peer's own.
    caller_time: Duration,
    now: Duration,
    failure: Option<NetError>,
    /// Tells apart the events of several peers in one process.
    span: Span,
}

impl Endpoint {
    /// Every secret and random number comes from `seed`.
    pub(crate) fn host(options: HostOptions, seed: [u8; 32]) -> Result<Self, NetError> {
        options.check()?;
        let mut mesh = Mesh::new(&options.player, seed);
        let inviter = Inviter::new(options.player.password.clone(), Some(options.listen));
        let mut game = Game::new(mesh.me, inviter);
        let span = info_span!("peer", me = ?mesh.me).entered();
        info!(%options.listen, options.players, options.is_open, "hosting");
        let search = Search::new(options.player.clone(), Some(options.listen), None, false);
        game.host(options, &mut mesh);
        Ok(Self { search: Some(search), ..Self::new(mesh, None, game, span.exit()) })
    }

    /// `local` is this peer's address on its own network.
    pub(crate) fn join(
        options: JoinOptions,
        local: Option<SocketAddr>,
        seed: [u8; 32],
    ) -> Result<Self, NetError> {
        let search =
            Search::new(options.player.clone(), options.listen, local, options.is_spectator);
        let mut endpoint = Self::join_beside(options, local, seed)?;
        (endpoint.search, endpoint.mesh.is_hidden) = (Some(search), false);
        Ok(endpoint)
    }

    /// Joins on a socket that another endpoint answers strangers on.
    pub(crate) fn join_beside(
        options: JoinOptions,
        local: Option<SocketAddr>,
        seed: [u8; 32],
    ) -> Result<Self, NetError> {
        options.check()?;
        let mut mesh = Mesh::new(&options.player, seed);
        mesh.is_hidden = true;
        let game =
            Game::new(mesh.me, Inviter::new(options.player.password.clone(), options.listen));
        let span = info_span!("peer", me = ?mesh.me).entered();
        info!(?options.addresses, options.is_spectator, "joining");
        Ok(Self::new(mesh, Some(Joiner::new(options, local)), game, span.exit()))
    }

    /// Looks for the game that an earlier run of the program was in, and joins it.
    pub(crate) fn rejoin(player: Player, ticket: Ticket, seed: [u8; 32]) -> Self {
        let Ticket { secret, members, listen, local, is_spectator, .. } = ticket;
        let mesh = Mesh::new(&player, seed);
        let mut game = Game::new(mesh.me, Inviter::new(None, None));
        game.look_for(secret, members);
        let search = Some(Search::new(player, listen, local, is_spectator));
        let span = info_span!("peer", me = ?mesh.me);
        Self { search, ..Self::new(mesh, None, game, span) }
    }

    fn new(mesh: Mesh, joiner: Option<Joiner>, game: Game, span: Span) -> Self {
        Self {
            mesh,
            joiner,
            game,
            search: None,
            caller_time: Duration::ZERO,
            now: Duration::ZERO,
            failure: None,
            span,
        }
    }

    /// Sets the clock, which is the time since the endpoint was made.
    pub(crate) fn handle_time(&mut self, time: Duration) {
        let gap = time.saturating_sub(self.caller_time);
        self.caller_time = self.caller_time.max(time);
        self.pass_time(gap.min(LONGEST_STEP));
        if gap >= SILENCE_LIMIT {
            let _span = self.span.clone().entered();
            self.game.wake(self.now, gap);
        }
    }

    pub(crate) fn pass_time(&mut self, step: Duration) {
        self.now += step;
        self.search.iter_mut().for_each(|search| search.pass_time(step));
    }

    pub(crate) fn fail(&mut self, error: NetError) {
        if self.failure.is_none() {
            info!(parent: &self.span, %error, "failed");
            self.failure = Some(error);
        }
    }

    pub(crate) fn handle_datagram(&mut self, from: SocketAddr, bytes: &[u8]) {
        let _span = self.span.clone().entered();
        let Some(event) = self.mesh.handle_datagram(self.now, from, bytes) else {
            return self.search.iter_mut().for_each(|search| search.handle_datagram(from, bytes));
        };
        let Some(joiner) = &mut self.joiner else {
            return self.game.handle(self.now, event, &mut self.mesh);
        };
        match joiner.handle(self.now, (from, event), &mut self.mesh) {
            Ok(None) => {}
            Ok(Some(inviter)) => {
                info!(inviter = ?inviter.peer_id, "admitted");
                self.joiner = None;
                self.mesh.stop_dialling_host();
                self.game.join_through(self.now, inviter, &mut self.mesh);
            }
            Err(error) => self.fail(error),
        }
    }

    /// Does what is due, after which there may be datagrams to send.
    pub(crate) fn advance(&mut self) {
        if self.is_over() {
            return;
        }
        let _span = self.span.clone().entered();
        let is_outside = self.game.is_outside();
        let result = match &mut self.joiner {
            _ if is_outside && self.game.is_leaving() => {
                self.game.end();
                Ok(())
            }
            Some(joiner) => joiner.advance(self.now, &mut self.mesh),
            None if is_outside => Ok(()),
            None => self.game.advance(self.now, &mut self.mesh),
        };
        let result = match &mut self.search {
            Some(search) if self.joiner.is_none() => {
                result.and_then(|()| search.advance(self.now, &mut self.game, &mut self.mesh))
            }
            _ => result,
        };
        result.unwrap_or_else(|error| self.fail(error));
        self.mesh.flush(self.now);
    }

    pub(crate) fn poll_datagram(&mut self) -> Option<(SocketAddr, Vec<u8>)> {
        self.mesh.poll_datagram().or_else(|| self.search.as_mut()?.poll_datagram())
    }

    /// A new frame is decided only if `is_frame_due`.
    pub(crate) fn poll_event(&mut self, is_frame_due: bool) -> Result<Option<Event>, NetError> {
        if let Some(error) = &self.failure {
            return Err(error.clone());
        }
        // Between events the caller is running no frame, so its game can be changed for another.
        if self.game.may_search()
            && let Some(search) = &mut self.search
            && let Some(Self { mesh, mut game, now, span, .. }) = search.take_arrival()
        {
            info!(parent: &span, "rejoined");
            game.succeed(&self.game, &mut self.mesh);
            self.mesh.flush(self.now);
            search.send_from(&mut self.mesh);
            (self.mesh, self.game, self.now, self.span) = (mesh, game, now, span);
            self.mesh.is_hidden = false;
        }
        Ok(self.game.poll_event(self.now, is_frame_due))
    }

    pub(crate) fn failure(&self) -> Option<&NetError> {
        self.failure.as_ref()
    }

    /// Where to ask whether a quiet player's port has been closed.
    pub(crate) fn quiet_addresses(&self) -> Vec<SocketAddr> {
        self.game.quiet_addresses(self.now, &self.mesh)
    }

    pub(crate) fn handle_closed_port(&mut self, address: SocketAddr) {
        self.game.handle_closed_port(address, &self.mesh);
    }

    /// `bound` is the address of this peer's socket.
    pub(crate) fn ticket(&self, bound: SocketAddr) -> Option<Ticket> {
        let members = Some(self.game.acquaintances(&self.mesh)).filter(|it| !it.is_empty())?;
        Some(self.search.as_ref()?.ticket(self.game.invite_secret()?, members, bound))
    }

    pub(crate) fn is_over(&self) -> bool {
        self.failure.is_some() || self.game.is_over()
    }

    pub(crate) fn status(&self) -> PeerStatus {
        let status = self.game.status(self.now, &self.mesh);
        PeerStatus {
            download: status.download.or_else(|| self.search.as_ref()?.download()),
            ..status
        }
    }

    /// An invite through this peer, once it is a member.
    pub(crate) fn invite(&self, address: &str) -> Option<Invite> {
        let key = Some(self.mesh.identity().key.fingerprint());
        Some(Invite { address: address.to_owned(), key, secret: Some(self.game.invite_secret()?) })
    }

    pub(crate) fn revoke_invites(&mut self) -> Result<(), NetError> {
        self.game.revoke_invites(InviteSecret::from_random(self.mesh.random_bytes()))
    }

    /// Says goodbye once, with no waiting for an answer.
    pub(crate) fn abandon(&mut self, how: Departure) {
        self.search.iter_mut().for_each(|search| search.stop(how));
        self.game.say_goodbye(how, &mut self.mesh);
        self.mesh.flush(self.now);
    }
}
