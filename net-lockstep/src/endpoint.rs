//! The socket-free core: datagrams and time in, datagrams and events out.
//!
//! An [`Endpoint`] passes what its [`Mesh`] decrypts to a [`Joiner`] until it is admitted, and to
//! its [`Game`] from then on.

use std::net::SocketAddr;
use std::time::Duration;

use tracing::{Span, info, info_span};

use crate::admission::{Inviter, Joiner};
use crate::game::Game;
use crate::invite::InviteSecret;
use crate::mesh::Mesh;
use crate::{Event, HostOptions, Invite, JoinOptions, NetError, PeerStatus};

/// A gap in this peer's own running counts as no more than this of anybody else's silence.
const LONGEST_STEP: Duration = Duration::from_millis(500);

pub(crate) struct Endpoint {
    pub(crate) mesh: Mesh,
    /// Until it has been admitted.
    joiner: Option<Joiner>,
    pub(crate) game: Game,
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
        game.host(options, &mut mesh);
        Ok(Self::new(mesh, None, game, span.exit()))
    }

    /// `local` is this peer's address on its own network.
    pub(crate) fn join(
        options: JoinOptions,
        local: Option<SocketAddr>,
        seed: [u8; 32],
    ) -> Result<Self, NetError> {
        options.check()?;
        let mesh = Mesh::new(&options.player, seed);
        let game =
            Game::new(mesh.me, Inviter::new(options.player.password.clone(), options.listen));
        let span = info_span!("peer", me = ?mesh.me).entered();
        info!(?options.addresses, options.is_spectator, "joining");
        Ok(Self::new(mesh, Some(Joiner::new(options, local)), game, span.exit()))
    }

    fn new(mesh: Mesh, joiner: Option<Joiner>, game: Game, span: Span) -> Self {
        Self {
            mesh,
            joiner,
            game,
            caller_time: Duration::ZERO,
            now: Duration::ZERO,
            failure: None,
            span,
        }
    }

    /// Sets the clock, which is the time since the endpoint was made.
    pub(crate) fn handle_time(&mut self, time: Duration) {
        self.now += time.saturating_sub(self.caller_time).min(LONGEST_STEP);
        self.caller_time = self.caller_time.max(time);
    }

    pub(crate) fn fail(&mut self, error: NetError) {
        if self.failure.is_none() {
            info!(parent: &self.span, %error, "failed");
            self.failure = Some(error);
        }
    }

    pub(crate) fn handle_datagram(&mut self, from: SocketAddr, bytes: &[u8]) {
        let _span = self.span.clone().entered();
        let Some(event) = self.mesh.handle_datagram(self.now, from, bytes) else { return };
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
        let result = match &mut self.joiner {
            Some(_) if self.game.is_leaving() => {
                self.game.end();
                Ok(())
            }
            Some(joiner) => joiner.advance(self.now, &mut self.mesh),
            None => self.game.advance(self.now, &mut self.mesh),
        };
        result.unwrap_or_else(|error| self.fail(error));
        self.mesh.flush(self.now);
    }

    pub(crate) fn poll_datagram(&mut self) -> Option<(SocketAddr, Vec<u8>)> {
        self.mesh.poll_datagram()
    }

    /// A new frame is decided only if `is_frame_due`.
    pub(crate) fn poll_event(&mut self, is_frame_due: bool) -> Result<Option<Event>, NetError> {
        match &self.failure {
            Some(error) => Err(error.clone()),
            None => Ok(self.game.poll_event(self.now, is_frame_due)),
        }
    }

    pub(crate) fn is_over(&self) -> bool {
        self.failure.is_some() || self.game.is_over()
    }

    pub(crate) fn status(&self) -> PeerStatus {
        self.game.status(self.now, &self.mesh)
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
    pub(crate) fn abandon(&mut self) {
        self.game.say_goodbye(&mut self.mesh);
        self.mesh.flush(self.now);
    }
}
