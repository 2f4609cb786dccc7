//! What is kept about each other member.

use std::time::Duration;

use super::feeding::Feeding;
use super::following::Drawing;
use crate::Departure;
use crate::allowance::Allowance;
use crate::epoch::{Commit, EpochId, Promise};
use crate::identity::Tag;
use crate::limits::{MAX_ASIDE_BYTES, MAX_COMMAND_BYTES, SILENCE_LIMIT};
use crate::mesh::Mesh;
use crate::transfer::{Breach, Receiver, Sender, Stream};
use crate::wire::{Beat, Channel, Chunk, ChunkAck, Condition, Part, Stance};

/// Above an epoch with every identity that a game can have had.
pub(super) const CONTROL_BYTES: usize = 1 << 20;
const ASSUMED_ROUND_TRIP: Duration = Duration::from_millis(100);

pub(super) struct Fellow {
    pub(super) heard: Duration,
    /// What it said on parting from us.
    pub(super) farewell: Option<Departure>,
    pub(super) has_breached: bool,
    pub(super) beat: Option<Beat>,
    pub(super) command_allowance: Allowance,
    pub(super) aside_allowance: Allowance,
    /// Its newest glimpse that the caller has not had, and when the caller may have one.
    pub(super) glimpse: Option<Vec<u8>>,
    pub(super) glimpse_due: Duration,
    pub(super) talk: Talk,
}

/// What begins afresh with each Noise session.
pub(super) struct Talk {
    binding: Option<[u8; 32]>,
    pub(super) beat_due: Duration,
    pub(super) control: Stream,
    pub(super) commands: Stream,
    pub(super) asides: Stream,
    /// How many of our commands have been put into its stream.
    pub(super) commands_sent: u64,
    /// The epochs of the last promise and of the last commit or introduction that it was sent.
    pub(super) promised: Option<EpochId>,
    pub(super) told: Option<EpochId>,
    /// The last promise and commit that it sent.
    pub(super) promise: Option<Promise>,
    pub(super) offer: Option<Commit>,
    /// The frames that we send it, and those that it sends us.
    pub(super) feeding: Option<Feeding>,
    pub(super) drawing: Option<Drawing>,
}

impl Talk {
    fn new(binding: Option<[u8; 32]>) -> Self {
        Self {
            binding,
            beat_due: Duration::ZERO,
            control: Stream::new(CONTROL_BYTES),
            commands: Stream::new(size_of::<u64>() + MAX_COMMAND_BYTES),
            asides: Stream::new(MAX_ASIDE_BYTES),
            commands_sent: 0,
            promised: None,
            told: None,
            promise: None,
            offer: None,
            feeding: None,
            drawing: None,
        }
    }

    fn senders(&mut self) -> impl Iterator<Item = (Channel, &mut Sender)> {
        let feed = self.feeding.as_mut().map(|feed| (Channel::Feed(feed.number), &mut feed.sender));
        let streams = [
            (Channel::Control, &mut self.control.sender),
            (Channel::Commands, &mut self.commands.sender),
            (Channel::Asides, &mut self.asides.sender),
        ];
        streams.into_iter().chain(feed)
    }

    fn receivers(&mut self) -> impl Iterator<Item = (Channel, &mut Receiver)> {
        let feed = self.drawing.as_mut();
        let feed = feed.map(|feed| (Channel::Feed(feed.request.number), &mut feed.receiver));
        let streams = [
            (Channel::Control, &mut self.control.receiver),
            (Channel::Commands, &mut self.commands.receiver),
            (Channel::Asides, &mut self.asides.receiver),
        ];
        streams.into_iter().chain(feed)
    }

    pub(super) fn handle_chunk(&mut self, channel: Channel, chunk: Chunk) -> Result<(), Breach> {
        let receiver = self.receivers().find(|(open, _)| *open == channel);
        receiver.map_or(Ok(()), |(_, receiver)| receiver.handle_chunk(chunk))
    }

    pub(super) fn handle_ack(&mut self, now: Duration, channel: Channel, ack: ChunkAck) {
        if let Some((_, sender)) = self.senders().find(|(open, _)| *open == channel) {
            sender.handle_ack(now, ack);
        }
    }

    pub(super) fn send_streams(&mut self, now: Duration, to: Tag, mesh: &mut Mesh) {
        let Some(link) = mesh.link(to) else { return };
        let round_trip = link.round_trip.unwrap_or(ASSUMED_ROUND_TRIP);
        for (channel, receiver) in self.receivers() {
            receiver.poll_ack().into_iter().for_each(|ack| mesh.send(to, &Part::Ack(channel, ack)));
        }
        for (channel, sender) in self.senders().filter(|(_, sender)| !sender.is_idle()) {
            for chunk in sender.poll_chunks(now, round_trip) {
                mesh.send(to, &Part::Chunk(channel, chunk));
            }
        }
    }
}

impl Fellow {
    pub(super) fn new(now: Duration) -> Self {
        Self {
            heard: now,
            farewell: None,
            has_breached: false,
            beat: None,
            command_allowance: Allowance::default(),
            aside_allowance: Allowance::default(),
            glimpse: None,
            glimpse_due: now,
            talk: Talk::new(None),
        }
    }

    /// Starts the streams again if the session is a new one, as the other side does.
    pub(super) fn keep_in_step(&mut self, tag: Tag, mesh: &Mesh) {
        let Some(binding) = mesh.link(tag).map(|link| link.session.binding) else { return };
        if self.talk.binding.replace(binding).is_some_and(|earlier| earlier != binding) {
            self.talk = Talk::new(Some(binding));
            self.beat.iter_mut().for_each(|beat| beat.request = None);
        }
    }

    /// How it has gone, if it has or has been silent for longer than `limit`.
    pub(super) fn departure(&self, now: Duration, limit: Duration) -> Option<Departure> {
        match self.farewell {
            _ if self.has_breached => Some(Departure::Breach),
            Some(Departure::Left) => Some(Departure::Left),
            Some(_) => Some(Departure::Silent),
            None => (now - self.heard > limit).then_some(Departure::Silent),
        }
    }

    pub(super) fn is_alive(&self, now: Duration) -> bool {
        self.departure(now, SILENCE_LIMIT).is_none()
    }

    pub(super) fn stance(&self) -> Option<&Stance> {
        self.beat.as_ref().map(|beat| &beat.stance)
    }

    pub(super) fn is(&self, condition: Condition) -> bool {
        self.stance().is_some_and(|stance| stance.condition == condition)
    }

    pub(super) fn is_leaving(&self) -> bool {
        self.stance().is_some_and(|stance| stance.is_leaving)
    }
}
