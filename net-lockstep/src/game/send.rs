//! Sends what is due to the other members: heartbeats, the current epoch, commands, inputs, chunks
//! of streams and goodbyes. It also works out the input delay that the links need.

use std::time::Duration;

use super::{Game, State};
use crate::identity::PeerId;
use crate::limits::MAX_DELAY;
use crate::mesh::{Link, Mesh};
use crate::wire::{Control, Heartbeat, MemberState, Message, SyncState};
use crate::{Departure, Role, codec};

const HEARTBEAT_INTERVAL: Duration = Duration::from_millis(200);
/// Heartbeats come this often while somebody is waiting on them, and for a while after any change.
const EAGER_INTERVAL: Duration = Duration::from_millis(20);
const EAGER_SPAN: Duration = Duration::from_millis(150);

const FRAME_INTERVAL: Duration = Duration::from_millis(20);
/// The frames of input delay that cover lost input packets and uneven stepping, and those that a
/// relay's sparser input packets add.
const SPARE_FRAMES: u128 = 5;
const RELAY_FRAMES: u128 = 5;

/// The input delay with which a link holds the full frame rate. An input has only one way to go.
fn delay_for(link: &Link, now: Duration) -> u8 {
    let one_way = link.round_trip.unwrap_or_default() * 3 / 5;
    let relay = if link.is_direct(now) { 0 } else { RELAY_FRAMES };
    let frames = SPARE_FRAMES + relay + one_way.as_millis() / FRAME_INTERVAL.as_millis();
    frames.min(MAX_DELAY.into()) as u8
}

impl Game {
    /// The input delay that this peer's links with the players call for.
    pub(super) fn needed_delay(&self, now: Duration, mesh: &Mesh) -> u8 {
        let live_peers = self.other_players().filter(|(_, player)| player.is_alive(now));
        let delays =
            live_peers.filter_map(|(peer_id, _)| Some(delay_for(mesh.link(peer_id)?, now)));
        delays.max().unwrap_or(SPARE_FRAMES as u8)
    }

    fn sync_state(&self, now: Duration) -> SyncState {
        let wants_seat = self.phase.is_playing() && !self.epoch.has_role(self.me, Role::Spectator);
        let reaches_all = || {
            self.other_players()
                .all(|(_, player)| player.is_alive(now) && player.heartbeat.is_some())
        };
        match (self.state, &self.progress) {
            _ if self.seat.is_some() => SyncState::Seated,
            (State::Missing, _) => SyncState::Empty,
            (State::Diverged, _) => SyncState::Outvoted,
            (State::Synced, Some(progress)) if wants_seat && !progress.is_near => {
                SyncState::CatchingUp
            }
            (State::Synced, Some(_)) if wants_seat && reaches_all() => SyncState::Ready,
            _ => SyncState::Watching,
        }
    }

    /// The players that are gone, as far as this one can tell.
    pub(super) fn suspects(&self, now: Duration) -> Vec<PeerId> {
        let gone = self.other_players().filter(|(_, player)| !player.is_alive(now));
        gone.map(|(peer_id, _)| peer_id).collect()
    }

    pub(super) fn send_due(&mut self, now: Duration, mesh: &mut Mesh) {
        let member_state = MemberState {
            epoch: self.epoch.id,
            parent: self.epoch.parent,
            number: self.epoch.number,
            sync_state: self.sync_state(now),
            follows: self.change.as_ref().map(|change| change.coordinator),
            suspects: if self.seat.is_some() { self.suspects(now) } else { Vec::new() },
            proposal: self.proposals.0.front().map(|proposal| (self.proposals.1, proposal.clone())),
            is_leaving: self.is_leaving(),
            is_finished: self.is_finished(),
            patience: self.patience(),
            was_away: self.woke.is_some(),
        };
        if member_state != self.member_state.0 {
            self.member_state = (member_state, now + EAGER_SPAN);
            self.peers.values_mut().for_each(|peer| peer.connection.heartbeat_due = now);
        }
        self.send_heartbeats(now, mesh);
        self.forward_epoch();
        self.send_commands();
        self.send_presence(now, mesh);
        if let Some(seat) = &mut self.seat {
            seat.send_inputs(now, (&self.queues, &self.checks), mesh);
        }
        for (&peer_id, peer) in self.peers.iter_mut().filter(|(_, one)| one.goodbye.is_none()) {
            peer.connection.send_streams(now, peer_id, mesh);
        }
        if now >= self.goodbye_due {
            self.goodbye_due = now + EAGER_INTERVAL;
            self.send_goodbyes(now, mesh);
            if self.is_closing() {
                self.say_goodbye(Departure::Left, mesh);
            }
        }
    }

    fn send_heartbeats(&mut self, now: Duration, mesh: &mut Mesh) {
        let (member_state, delay) = (&self.member_state.0, self.needed_delay(now, mesh));
        let is_eager = now < self.member_state.1
            || member_state.follows.is_some() && !self.is_waiting()
            || member_state.sync_state == SyncState::CatchingUp;
        for (&peer_id, peer) in
            self.peers.iter_mut().filter(|(_, one)| now >= one.connection.heartbeat_due)
        {
            let feed = peer.connection.incoming_feed.as_ref();
            let is_eager = is_eager
                || feed.is_some_and(|feed| now < feed.since + EAGER_SPAN)
                || peer.connection.outgoing_feed.is_some() && peer.is(SyncState::CatchingUp);
            let heartbeat = Heartbeat {
                member_state: member_state.clone(),
                position: self.log.end().position,
                agreed: self.checks.agreed(),
                delay,
                request: feed.map(|feed| feed.request),
            };
            if mesh.link(peer_id).is_some() {
                peer.connection.heartbeat_due =
                    now + if is_eager { EAGER_INTERVAL } else { HEARTBEAT_INTERVAL };
                mesh.send(peer_id, &Message::Heartbeat(heartbeat));
            }
        }
    }

    /// Tells of this epoch those who know of none, and the players still in the one before.
    fn forward_epoch(&mut self) {
        let uninformed =
            self.peers.values_mut().filter(|one| one.connection.epoch_sent != Some(self.epoch.id));
        for peer in uninformed {
            let body = match peer.member_state() {
                Some(theirs) if theirs.number == 0 && self.epoch.number > 0 => {
                    Some(codec::encode(&Control::Introduction(self.epoch.clone())).into())
                }
                Some(theirs) if theirs.epoch == self.epoch.parent => {
                    self.commit.clone().filter(|_| theirs.sync_state == SyncState::Seated)
                }
                _ => None,
            };
            if let Some(body) = body.filter(|_| peer.connection.control.sender.has_room()) {
                peer.connection.control.sender.push(body);
                peer.connection.epoch_sent = Some(self.epoch.id);
            }
        }
    }

    fn send_commands(&mut self) {
        let (Some(seat), own) = (&self.seat, &self.queues[&self.me]) else { return };
        for (&peer_id, peer) in &mut self.peers {
            let (Some(held), connection) = (seat.held_by(peer_id), &mut peer.connection) else {
                continue;
            };
            connection.commands_sent = connection.commands_sent.max(held);
            while connection.commands.sender.has_room()
                && let Some(command) = own.get(connection.commands_sent)
            {
                connection
                    .commands
                    .sender
                    .push([&connection.commands_sent.to_le_bytes(), command].concat());
                connection.commands_sent += 1;
            }
        }
    }
}
