//! What is kept about each other member. [`RemotePeer`] has its liveness and last heartbeat, and
//! [`Connection`] has the streams, which start again with each Noise session.

use std::time::Duration;

use tracing::info;

use super::donor::OutgoingFeed;
use super::follower::IncomingFeed;
use crate::Departure;
use crate::epoch::{Commit, EpochId, Promise};
use crate::identity::PeerId;
use crate::limits::{MAX_COMMAND_BYTES, MAX_DIRECT_MESSAGE_BYTES, SILENCE_LIMIT};
use crate::mesh::Mesh;
use crate::rate_limit::RateLimiter;
use crate::transfer::{ProtocolViolation, Receiver, Sender, Stream};
use crate::wire::{Channel, Chunk, ChunkAck, Heartbeat, MemberState, Message, Patience, SyncState};

/// Above an epoch with every identity that a game can have had.
pub(super) const CONTROL_BYTES: usize = 1 << 20;
const ASSUMED_ROUND_TRIP: Duration = Duration::from_millis(100);

pub(super) struct RemotePeer {
    pub(super) last_heard: Duration,
    /// The goodbye that it sent.
    pub(super) goodbye: Option<Departure>,
    pub(super) is_faulty: bool,
    /// Whether its machine has said, since it was last heard, that nothing listens at its port.
    pub(super) is_port_closed: bool,
    pub(super) heartbeat: Option<Heartbeat>,
    pub(super) command_rate_limiter: RateLimiter,
    pub(super) message_rate_limiter: RateLimiter,
    /// Its newest presence update that the caller has not had, and when the caller may have one.
    pub(super) presence: Option<Vec<u8>>,
    pub(super) presence_due: Duration,
    pub(super) connection: Connection,
}

/// What begins afresh with each Noise session.
pub(super) struct Connection {
    binding: Option<[u8; 32]>,
    pub(super) heartbeat_due: Duration,
    pub(super) control: Stream,
    pub(super) commands: Stream,
    pub(super) direct: Stream,
    /// How many of our commands have been put into its stream.
    pub(super) commands_sent: u64,
    /// The epochs of the last promise and of the last commit or introduction that it was sent.
    pub(super) promised: Option<EpochId>,
    pub(super) epoch_sent: Option<EpochId>,
    /// The last promise and commit that it sent.
    pub(super) promise: Option<Promise>,
    pub(super) pending_commit: Option<Commit>,
    /// The frames that we send it, and those that it sends us.
    pub(super) outgoing_feed: Option<OutgoingFeed>,
    pub(super) incoming_feed: Option<IncomingFeed>,
}

impl Connection {
    fn new(binding: Option<[u8; 32]>) -> Self {
        Self {
            binding,
            heartbeat_due: Duration::ZERO,
            control: Stream::new(CONTROL_BYTES),
            commands: Stream::new(size_of::<u64>() + MAX_COMMAND_BYTES),
            direct: Stream::new(MAX_DIRECT_MESSAGE_BYTES),
            commands_sent: 0,
            promised: None,
            epoch_sent: None,
            promise: None,
            pending_commit: None,
            outgoing_feed: None,
            incoming_feed: None,
        }
    }

    fn senders(&mut self) -> impl Iterator<Item = (Channel, &mut Sender)> {
        let feed =
            self.outgoing_feed.as_mut().map(|feed| (Channel::Feed(feed.number), &mut feed.sender));
        let streams = [
            (Channel::Control, &mut self.control.sender),
            (Channel::Commands, &mut self.commands.sender),
            (Channel::Direct, &mut self.direct.sender),
        ];
        streams.into_iter().chain(feed)
    }

    fn receivers(&mut self) -> impl Iterator<Item = (Channel, &mut Receiver)> {
        let feed = self.incoming_feed.as_mut();
        let feed = feed.map(|feed| (Channel::Feed(feed.request.number), &mut feed.receiver));
        let streams = [
            (Channel::Control, &mut self.control.receiver),
            (Channel::Commands, &mut self.commands.receiver),
            (Channel::Direct, &mut self.direct.receiver),
        ];
        streams.into_iter().chain(feed)
    }

    pub(super) fn handle_chunk(
        &mut self,
        channel: Channel,
        chunk: Chunk,
    ) -> Result<(), ProtocolViolation> {
        let receiver = self.receivers().find(|(open, _)| *open == channel);
        receiver.map_or(Ok(()), |(_, receiver)| receiver.handle_chunk(chunk))
    }

    pub(super) fn handle_ack(&mut self, now: Duration, channel: Channel, ack: ChunkAck) {
        if let Some((_, sender)) = self.senders().find(|(open, _)| *open == channel) {
            sender.handle_ack(now, ack);
        }
    }

    pub(super) fn send_streams(&mut self, now: Duration, to: PeerId, mesh: &mut Mesh) {
        let Some(link) = mesh.link(to) else { return };
        let round_trip = link.round_trip.unwrap_or(ASSUMED_ROUND_TRIP);
        for (channel, receiver) in self.receivers() {
            receiver
                .poll_ack()
                .into_iter()
                .for_each(|ack| mesh.send(to, &Message::Ack(channel, ack)));
        }
        for (channel, sender) in self.senders().filter(|(_, sender)| !sender.is_idle()) {
            for chunk in sender.poll_chunks(now, round_trip) {
                mesh.send(to, &Message::Chunk(channel, chunk));
            }
        }
    }
}

impl RemotePeer {
    pub(super) fn new(now: Duration) -> Self {
        Self {
            last_heard: now,
            goodbye: None,
            is_faulty: false,
            is_port_closed: false,
            heartbeat: None,
            command_rate_limiter: RateLimiter::default(),
            message_rate_limiter: RateLimiter::default(),
            presence: None,
            presence_due: now,
            connection: Connection::new(None),
        }
    }

    /// Starts the streams again if the session is a new one, as the other side does.
    pub(super) fn reset_on_new_session(&mut self, peer_id: PeerId, mesh: &Mesh) {
        let Some(binding) = mesh.link(peer_id).map(|link| link.session.binding) else { return };
        if self.connection.binding.replace(binding).is_some_and(|earlier| earlier != binding) {
            self.connection = Connection::new(Some(binding));
            self.heartbeat.iter_mut().for_each(|heartbeat| heartbeat.request = None);
        }
    }

    pub(super) fn mark_faulty(&mut self, peer_id: PeerId, reason: &'static str) {
        if !std::mem::replace(&mut self.is_faulty, true) {
            info!(peer = ?peer_id, reason, "protocol violation");
        }
    }

    /// How it has gone, if it has or has been silent for longer than `limit`.
    pub(super) fn departure(&self, now: Duration, limit: Duration) -> Option<Departure> {
        match self.goodbye {
            _ if self.is_faulty => Some(Departure::ProtocolViolation),
            Some(Departure::Left) => Some(Departure::Left),
            Some(_) => Some(Departure::Silent),
            None => (now - self.last_heard > limit).then_some(Departure::Silent),
        }
    }

    pub(super) fn is_alive(&self, now: Duration) -> bool {
        self.departure(now, SILENCE_LIMIT).is_none()
    }

    /// Whether it has gone without leaving, and so may still be playing.
    pub(super) fn is_silent(&self, now: Duration) -> bool {
        self.departure(now, SILENCE_LIMIT) == Some(Departure::Silent) && !self.is_leaving()
    }

    pub(super) fn has_patience(&self, patience: Patience) -> bool {
        self.member_state().is_some_and(|member_state| member_state.patience == patience)
    }

    pub(super) fn member_state(&self) -> Option<&MemberState> {
        self.heartbeat.as_ref().map(|heartbeat| &heartbeat.member_state)
    }

    pub(super) fn is(&self, sync_state: SyncState) -> bool {
        self.member_state().is_some_and(|member_state| member_state.sync_state == sync_state)
    }

    pub(super) fn is_leaving(&self) -> bool {
        self.member_state().is_some_and(|member_state| member_state.is_leaving)
    }
}
