//! Handles what other peers send: messages as they arrive, and the bodies of streams as the rate
//! limits allow. A peer that breaks the protocol is marked faulty.

use std::time::Duration;

use tracing::info;

use super::Game;
use super::remote_peer::{CONTROL_BYTES, RemotePeer};
use crate::admission::JoinOutcome;
use crate::epoch::{LARGEST_COUNT, Proposal};
use crate::identity::PeerId;
use crate::limits::{MAX_NAME_BYTES, MAX_PLAYERS};
use crate::mesh::{Mesh, MeshEvent};
use crate::transfer::ProtocolViolation;
use crate::versions::WireVersions;
use crate::wire::{Control, Heartbeat, JoinRequest, Message, SyncState};
use crate::{Event, codec, names};

/// A player's commands are taken at 200 a second and 4 MB a second. A command falls due only once
/// every player has taken it, so each enforces this for all, and only the sender is held up.
const COMMAND_COST: Duration = Duration::from_millis(5);
const BYTE_COST: Duration = Duration::from_nanos(250);
const MESSAGE_COST: Duration = Duration::from_millis(100);
/// Strangers cannot fill a terminal: past a burst, five refusals a second are reported.
const REFUSAL_COST: Duration = Duration::from_millis(200);
const MAX_EVENTS: usize = 256;

impl Game {
    pub(crate) fn handle(&mut self, now: Duration, event: MeshEvent, mesh: &mut Mesh) {
        match event {
            MeshEvent::Messages { from, mut messages, is_newest } => {
                if let Some(Message::JoinRequest(request)) =
                    messages.pop_if(|message| matches!(message, Message::JoinRequest(_)))
                {
                    self.handle_join_request(now, from, &request, mesh);
                }
                if let Some(Message::SideRequest(request)) =
                    messages.pop_if(|message| matches!(message, Message::SideRequest(_)))
                {
                    self.answer_search(now, from, &request, mesh);
                }
                if let Some(peer) = self.peers.get_mut(&from) {
                    peer.reset_on_new_session(from, mesh);
                }
                if self.handle_messages(now, from, messages, is_newest).is_err() {
                    self.mark_faulty(from, "an invalid packet");
                }
            }
            MeshEvent::VersionRefused(address, versions) => {
                let difference = WireVersions::difference(mesh.versions(), versions);
                self.report_refusal(now, address.to_string(), difference);
            }
            MeshEvent::Connected(_) | MeshEvent::VersionRefusedBy(_) => {}
        }
    }

    fn report_refusal(&mut self, now: Duration, who: String, why: String) {
        if self.events.len() < MAX_EVENTS && self.refusals.try_spend(now, REFUSAL_COST) {
            info!(who, why, "refused a joiner");
            self.events.push_back(Event::Refused { who, why });
        }
    }

    fn handle_join_request(
        &mut self,
        now: Duration,
        from: PeerId,
        request: &JoinRequest,
        mesh: &mut Mesh,
    ) {
        let Some(link) = mesh.link(from).filter(|_| self.epoch.number > 0) else { return };
        let holder = self.epoch.holder_of(link.session.other.key);
        // One that has never been heard may have crashed while it waited to be admitted.
        let answers = |peer: &RemotePeer| peer.is_alive(now) && peer.heartbeat.is_some();
        let is_in = holder.is_some_and(|holder| self.peers.get(&holder).is_none_or(answers));
        match self.inviter.handle_join_request(now, (from, request), (&self.epoch, is_in), mesh) {
            Some(JoinOutcome::Accepted(candidate)) => {
                let is_same =
                    |it: &Proposal| matches!(it, Proposal::Admit(it) if it.key == candidate.key);
                // If too many are waiting, its next request asks again.
                if !self.proposals.0.iter().any(is_same)
                    && self.propose(Proposal::Admit(candidate)).is_ok()
                {
                    info!(peer = ?from, name = request.name, "proposing a joiner");
                }
            }
            Some(JoinOutcome::Refused(why)) => {
                let who = names::one_line(&request.name, MAX_NAME_BYTES);
                self.report_refusal(now, who, why.to_string());
            }
            None => {}
        }
    }

    fn handle_messages(
        &mut self,
        now: Duration,
        from: PeerId,
        messages: Vec<Message>,
        is_newest: bool,
    ) -> Result<(), ProtocolViolation> {
        let peer = self.peers.get_mut(&from).filter(|peer| !peer.is_faulty);
        let Some(peer) = peer else { return Ok(()) };
        for message in messages {
            match message {
                Message::Heartbeat(heartbeat) if !is_valid(&heartbeat) => {
                    return Err(ProtocolViolation);
                }
                Message::Heartbeat(heartbeat) if is_newest => peer.heartbeat = Some(heartbeat),
                Message::InputPacket(packet) => {
                    if let Some(seat) = &mut self.seat {
                        seat.handle_inputs(from, &packet, &self.queues)?;
                    }
                }
                Message::Chunk(channel, chunk) => peer.connection.handle_chunk(channel, chunk)?,
                Message::Ack(channel, ack) => peer.connection.handle_ack(now, channel, ack),
                Message::Presence(bytes) if is_newest => peer.presence = Some(bytes),
                Message::Goodbye(how) => peer.goodbye = peer.goodbye.or(Some(how)),
                _ => {}
            }
        }
        if !self.is_foreign(&self.peers[&from]) {
            self.peers
                .entry(from)
                .and_modify(|it| (it.last_heard, it.is_port_closed) = (now, false));
        }
        Ok(())
    }

    /// Players are never more than an epoch apart, unless they are in different games.
    pub(super) fn is_foreign(&self, peer: &RemotePeer) -> bool {
        peer.member_state().is_some_and(|theirs| {
            let is_near = [theirs.epoch, theirs.parent].contains(&self.epoch.id)
                || theirs.epoch == self.epoch.parent;
            self.seat.is_some() && theirs.sync_state == SyncState::Seated && !is_near
        })
    }

    /// Takes the bodies that have come whole, as far as there is room for them.
    pub(super) fn read_streams(&mut self, now: Duration, mesh: &mut Mesh) {
        let mut introduction = None;
        for (&peer_id, peer) in &mut self.peers {
            while let Some(body) = peer.connection.control.receiver.poll_body() {
                match codec::decode::<_, CONTROL_BYTES>(&body) {
                    Some(Control::Introduction(epoch)) => introduction = Some(epoch),
                    Some(Control::Promise(promise)) => peer.connection.promise = Some(promise),
                    Some(Control::Commit(commit)) => peer.connection.pending_commit = Some(commit),
                    None => peer.mark_faulty(peer_id, "an undecodable control message"),
                }
            }
            let mut queue = self.queues.get_mut(&peer_id);
            while peer.command_rate_limiter.has_room(now)
                && queue.as_ref().is_none_or(|queue| !queue.is_full())
                && let Some(body) = peer.connection.commands.receiver.poll_body()
            {
                peer.command_rate_limiter.spend(now, COMMAND_COST + BYTE_COST * body.len() as u32);
                if let (Some(queue), Some((number, command))) =
                    (&mut queue, body.split_first_chunk())
                    && u64::from_le_bytes(*number) == queue.held()
                {
                    queue.push(command.to_vec());
                }
            }
            if self.events.is_empty()
                && peer.message_rate_limiter.has_room(now)
                && let Some(from) = self.epoch.id_of(peer_id)
                && let Some(bytes) = peer.connection.direct.receiver.poll_body()
            {
                peer.message_rate_limiter.spend(now, MESSAGE_COST);
                self.events.push_back(Event::DirectMessage { from, bytes });
            }
        }
        if let Some(epoch) = introduction
            && self.epoch.number == 0
            && epoch.is_valid()
            && epoch.member(self.me).is_some()
        {
            self.enter(now, epoch, false, mesh);
        }
    }
}

fn is_valid(heartbeat: &Heartbeat) -> bool {
    heartbeat.agreed <= LARGEST_COUNT && heartbeat.member_state.suspects.len() <= MAX_PLAYERS
}
