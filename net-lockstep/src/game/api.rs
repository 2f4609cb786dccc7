//! The game as its caller sees it. Events come out of the log, the hash of each frame goes back in,
//! and commands, messages and an owner's requests are checked and queued.

use std::time::Duration;

use tracing::info;

use super::{Game, State};
use crate::epoch::Proposal;
use crate::error::check_size;
use crate::identity::PeerId;
use crate::invite::InviteSecret;
use crate::limits::{MAX_BACKLOG_BYTES, MAX_COMMAND_BYTES, MAX_DIRECT_MESSAGE_BYTES};
use crate::log::Entry;
use crate::mesh::Mesh;
use crate::wire::{Checksum, SyncState};
use crate::{Desync, Event, Frame, MemberId, Moderation, NetError, PeerStatus, Role};

const MAX_PROPOSALS: usize = 64;

impl Game {
    pub(crate) fn poll_event(&mut self, now: Duration, is_frame_due: bool) -> Option<Event> {
        assert!(self.running.is_none(), "a frame must be confirmed before the next event");
        if let Some(event) = self.events.pop_front() {
            return Some(event);
        }
        if self.is_over() {
            return Some(Event::Ended);
        }
        if let Some(presence) = self.take_presence(now) {
            return Some(presence);
        }
        if self.state == State::Loading {
            self.state = State::Synced;
        }
        if self.log.is_drained() {
            if self.begin_snapshot() {
                return Some(Event::SnapshotWanted);
            }
            if is_frame_due && self.may_decide(now) {
                let commands = self.seat.as_mut()?.decide(&mut self.queues)?;
                self.log.push(Entry::Frame(commands, None));
            }
        }
        match self.log.take()? {
            (Entry::Frame(commands, _), after) => {
                self.running = Some(after);
                let commands = commands.into_iter().map(|(id, body)| (id, body.into_vec()));
                Some(Event::Frame(Frame { number: after.frames - 1, commands: commands.collect() }))
            }
            (Entry::Epoch(epoch), _) => {
                if let Some(desync) = epoch.desync() {
                    self.disputed.pop_front();
                    self.events.push_back(Event::Desync(desync));
                }
                self.events.push_back(Event::Roster(epoch.roster()));
                self.events.pop_front()
            }
        }
    }

    pub(crate) fn tell(&mut self, event: Event) {
        self.events.push_back(event);
    }

    fn may_decide(&mut self, now: Duration) -> bool {
        self.epoch.wanted_seats == 0 && self.phase.is_playing() && self.throttle_allows_frame(now)
    }

    /// A frame that a snapshot has overtaken needs no confirming, and gets none.
    pub(crate) fn confirm(&mut self, state: Checksum) {
        let Some(after) = self.running.take() else { return };
        let chain = self.checks.add(after.digest, state);
        match (self.log.confirm(after, chain), &mut self.seat) {
            (Some(fed), _) if fed == chain => {
                self.checks.count_compared(0, after.frames);
                self.checks.agree(after.frames);
            }
            (_, Some(seat)) => seat.compare(&mut self.checks),
            // A follower is fed only hashes that all players have agreed on.
            (Some(_), None) if self.state == State::Synced => {
                info!(frame = after.frames - 1, "this follower's hash differs from the players'");
                self.state = State::Diverged;
                let winners = self.epoch.players().filter(|player| player.peer_id != self.me);
                self.events.push_back(Event::Desync(Desync {
                    frame: after.frames - 1,
                    outvoted: self.epoch.id_of(self.me).into_iter().collect(),
                    winners: winners.map(|player| player.id).collect(),
                }));
            }
            _ => {}
        }
    }

    /// The frames that are agreed, and that no verdict still waiting in the log is about.
    pub(crate) fn undisputed(&self) -> u64 {
        self.disputed.iter().copied().fold(self.checks.agreed(), u64::min)
    }

    pub(crate) fn submit(&mut self, command: Vec<u8>) -> Result<(), NetError> {
        check_size("a command", &command, MAX_COMMAND_BYTES)?;
        if self.epoch.has_role(self.me, Role::Spectator) {
            return Err(NetError::NotAllowed("a spectator cannot change the game"));
        }
        let queue = self.queues.entry(self.me).or_default();
        if !queue.has_room_for(&command) {
            return Err(NetError::Backlog);
        }
        queue.push(command);
        Ok(())
    }

    pub(crate) fn send_direct_message(
        &mut self,
        to: MemberId,
        bytes: Vec<u8>,
    ) -> Result<(), NetError> {
        check_size("a message", &bytes, MAX_DIRECT_MESSAGE_BYTES)?;
        let peer_id = self.epoch.by_id(to).map(|member| member.peer_id);
        let Some(peer) = peer_id.and_then(|peer_id| self.peers.get_mut(&peer_id)) else {
            return Ok(());
        };
        if peer.connection.direct.sender.backlog() > MAX_BACKLOG_BYTES {
            return Err(NetError::Backlog);
        }
        peer.connection.direct.sender.push(bytes);
        Ok(())
    }

    pub(crate) fn moderate(
        &mut self,
        about: MemberId,
        moderation: Moderation,
    ) -> Result<(), NetError> {
        let refusal = match moderation {
            _ if !self.epoch.has_role(self.me, Role::Owner) => "only an owner can do that",
            Moderation::SetRole(role) if self.epoch.has_place(about, role).is_err() => {
                "every place in that role is taken"
            }
            Moderation::Kick | Moderation::Ban if self.epoch.id_of(self.me) == Some(about) => {
                "an owner can leave, but not kick or ban themselves"
            }
            _ => return self.propose(Proposal::Moderate(about, moderation)),
        };
        Err(NetError::NotAllowed(refusal))
    }

    pub(crate) fn invite_secret(&self) -> Option<InviteSecret> {
        self.id().map(|_| self.epoch.access.secret)
    }

    pub(crate) fn is_open(&self) -> bool {
        self.epoch.access.is_open
    }

    pub(crate) fn revoke_invites(&mut self, replacement: InviteSecret) -> Result<(), NetError> {
        match self.epoch.has_role(self.me, Role::Owner) {
            true => self.propose(Proposal::Revoke(replacement)),
            false => Err(NetError::NotAllowed("only an owner can do that")),
        }
    }

    pub(super) fn propose(&mut self, proposal: Proposal) -> Result<(), NetError> {
        if self.proposals.0.len() >= MAX_PROPOSALS {
            return Err(NetError::Backlog);
        }
        self.proposals.0.push_back(proposal);
        Ok(())
    }

    /// This peer, once it has been admitted.
    pub(crate) fn id(&self) -> Option<MemberId> {
        self.epoch.id_of(self.me)
    }

    pub(crate) fn status(&self, now: Duration, mesh: &Mesh) -> PeerStatus {
        let id = |peer_id: PeerId| self.epoch.id_of(peer_id);
        let round_trip = |&peer_id: &PeerId| Some((id(peer_id)?, mesh.link(peer_id)?.round_trip?));
        let laggard = self.seat.as_ref().filter(|seat| seat.is_stalled());
        let laggard = laggard.and_then(|seat| seat.laggard()).map(|(peer_id, _)| peer_id);
        let donor = self.donor().and_then(|(_, donor)| donor.heartbeat.as_ref());
        let is_behind = self.member_state.0.sync_state == SyncState::CatchingUp;
        let wants_seat = self.seat.is_none() && !self.epoch.has_role(self.me, Role::Spectator);
        let own = &self.queues[&self.me];
        PeerStatus {
            you: self.id(),
            round_trips: self.peers.keys().filter_map(round_trip).collect(),
            awaited: self.throttled_by().or(laggard).and_then(id),
            unreachable: (self.other_players())
                .filter(|(_, player)| wants_seat && !player.is_alive(now))
                .filter_map(|(peer_id, _)| id(peer_id))
                .collect(),
            reconnecting: self.reconnecting(now),
            download: self
                .donor()
                .and_then(|(_, donor)| donor.connection.incoming_feed.as_ref()?.download()),
            catching_up: (donor.filter(|_| is_behind))
                .map(|donor| (self.checks.confirmed(), donor.agreed)),
            pending_commands: (own.held() - own.issued()) as usize,
            frames_compared: self.checks.compared,
        }
    }

    /// How many frames the game is known to have had.
    #[cfg(any(test, feature = "fuzzing"))]
    pub(crate) fn decided(&self) -> u64 {
        self.log.end().frames
    }
}
