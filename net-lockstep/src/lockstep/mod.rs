//! A player's part in one epoch: giving inputs, deciding frames and comparing hashes.
//!
//! An input says how many of a player's commands are due. A [`Seat`] exchanges inputs with each
//! `remote_player` and holds them in the `input_buffer`. Once a frame has them all, it takes the
//! due commands from each [`CommandQueue`]. The same packets carry the [`HashChain`].

mod command_queue;
mod hash_chain;
mod input_buffer;
mod remote_player;

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use serde_bytes::ByteBuf;

pub(crate) use self::command_queue::CommandQueue;
pub(crate) use self::hash_chain::HashChain;
use self::input_buffer::InputBuffer;
use self::remote_player::RemotePlayer;
use crate::MemberId;
use crate::epoch::{DueCounts, Epoch, EpochId, Promise};
use crate::identity::PeerId;
use crate::mesh::Mesh;
use crate::transfer::ProtocolViolation;
use crate::wire::{InputPacket, Message};

/// The waiting commands of this peer and, while it has a seat, of every other player.
pub(crate) type Queues = BTreeMap<PeerId, CommandQueue>;

pub(crate) struct Seat {
    epoch: EpochId,
    start: u64,
    delay: u32,
    me: PeerId,
    own_seat: usize,
    players: Vec<(PeerId, MemberId)>,
    inputs: InputBuffer,
    remotes: Vec<RemotePlayer>,
    /// How many of the epoch's frames have our input, and how many are decided.
    given: u32,
    decided: u32,
    /// Our last input, and the frames at which it rose that some player may lack.
    due: u64,
    rises: VecDeque<(u32, u64)>,
    recent: VecDeque<DueCounts>,
    /// Whether the last frame asked for could not be decided.
    is_stalled: bool,
    /// Once stopped, how many of each seat's commands were held then. No more are acknowledged,
    /// so that no peer can run a command that the next epoch might not.
    stopped: Option<DueCounts>,
}

impl Seat {
    pub(crate) fn new(epoch: &Epoch, me: PeerId) -> Option<Self> {
        let (place, own) = epoch.players().enumerate().find(|(_, player)| player.peer_id == me)?;
        let delay = u32::from(epoch.delay);
        let others = epoch.players().enumerate().filter(|&(seat, _)| seat != place);
        let remotes = others.map(|(seat, player)| RemotePlayer {
            seat,
            peer_id: player.peer_id,
            is_present: false,
            received: delay,
            due: player.issued,
            acknowledged: delay,
            holds: own.issued,
            shared_from: player.seated_from.max(own.seated_from),
            confirmed: 0,
            waiting: VecDeque::new(),
            matched: 0,
            differed: None,
            sent: (0, 0),
            sent_at: None,
            repeats: 0,
        });
        Some(Self {
            epoch: epoch.id,
            start: epoch.start,
            delay,
            me,
            own_seat: place,
            players: epoch.players().map(|player| (player.peer_id, player.id)).collect(),
            inputs: InputBuffer::new(epoch.seats.len(), epoch.delay),
            remotes: remotes.collect(),
            given: delay,
            decided: 0,
            due: own.issued,
            rises: VecDeque::new(),
            recent: VecDeque::new(),
            is_stalled: false,
            stopped: None,
        })
    }

    /// How many of our commands a player holds, once it has been heard in this epoch.
    pub(crate) fn held_by(&self, peer_id: PeerId) -> Option<u64> {
        self.remotes
            .iter()
            .find(|remote| remote.peer_id == peer_id && remote.is_present)
            .map(|remote| remote.holds)
    }

    pub(crate) fn handle_inputs(
        &mut self,
        from: PeerId,
        packet: &InputPacket,
        queues: &Queues,
    ) -> Result<(), ProtocolViolation> {
        let remote = self.remotes.iter_mut().find(|remote| remote.peer_id == from);
        let Some(remote) = remote.filter(|_| packet.epoch == self.epoch) else { return Ok(()) };
        // A player cannot run a frame without our input, nor give an input without having run all
        // the frames that it could. The first bounds the input buffer, and the second
        // lets no frame escape comparison.
        let least = packet.given.checked_sub(self.delay + 1).map(|run| self.start + u64::from(run));
        if packet.given > self.given + self.delay + 1
            || packet.received > self.given
            || packet.holds > queues[&self.me].held()
            || packet.confirmed > self.start + u64::from(self.given)
            || least.is_some_and(|least| packet.confirmed < least)
            || packet.dues.iter().any(|&(_, due)| due > queues[&from].held())
        {
            return Err(ProtocolViolation);
        }
        for frame in remote.received..packet.given {
            let rises = packet.dues.iter().filter(|&&(at, _)| at <= frame);
            remote.due = rises.fold(remote.due, |due, &(_, risen)| due.max(risen));
            self.inputs.push(remote.seat, remote.due);
        }
        remote.received = remote.received.max(packet.given);
        remote.acknowledged = remote.acknowledged.max(packet.received);
        remote.holds = remote.holds.max(packet.holds);
        if !remote.is_present || packet.confirmed > remote.confirmed {
            remote.confirmed = packet.confirmed;
            // A newcomer is far behind, and of a long queue the newest says the most.
            remote.waiting.truncate(Promise::FRAMES);
            remote.waiting.push_back((packet.confirmed, packet.check));
        }
        remote.is_present = true;
        Ok(())
    }

    /// The next frame, if everybody's input for it is here.
    pub(crate) fn decide(&mut self, queues: &mut Queues) -> Option<Vec<(MemberId, ByteBuf)>> {
        if self.stopped.is_some() {
            return None;
        }
        if self.given == self.decided + self.delay {
            let held_by_all = self.remotes.iter().map(|remote| remote.holds).min();
            let due = held_by_all.unwrap_or_else(|| queues[&self.me].held());
            if due > self.due {
                self.rises.push_back((self.given, due));
                self.due = due;
            }
            self.inputs.push(self.own_seat, self.due);
            self.given += 1;
            let known =
                self.remotes.iter().map(|remote| remote.acknowledged).min().unwrap_or(self.given);
            while self.rises.pop_front_if(|(frame, _)| *frame < known).is_some() {}
        }
        let dues = self.inputs.pop_frame();
        self.is_stalled = dues.is_none();
        let commands = self.frame(&dues?, queues);
        self.decided += 1;
        self.recent
            .push_back(self.players.iter().map(|(peer_id, _)| queues[peer_id].issued()).collect());
        if self.recent.len() > Promise::FRAMES {
            self.recent.pop_front();
        }
        Some(commands)
    }

    /// Takes the commands that are due out of the queues, in the order of the seats.
    pub(crate) fn frame(&self, dues: &DueCounts, queues: &mut Queues) -> Vec<(MemberId, ByteBuf)> {
        let mut commands = Vec::new();
        for (&(peer_id, id), &due) in self.players.iter().zip(dues) {
            while let Some(body) = queues.get_mut(&peer_id).and_then(|queue| queue.take(due)) {
                commands.push((id, body.into()));
            }
        }
        commands
    }

    /// Whether every command of a frame is here.
    pub(crate) fn holds(&self, dues: &DueCounts, queues: &Queues) -> bool {
        dues.len() == self.players.len()
            && self
                .players
                .iter()
                .zip(dues)
                .all(|((peer_id, _), &due)| due <= queues[peer_id].held())
    }

    /// Compares what can be, and moves on what is agreed.
    pub(crate) fn compare(&mut self, checks: &mut HashChain) {
        self.remotes.iter_mut().for_each(|remote| remote.compare(checks));
        checks.agree(self.remotes.iter().map(|remote| remote.matched).min().unwrap_or(u64::MAX));
    }

    /// Whether hashes have differed at a frame that every player has run, and so can vote on.
    pub(crate) fn calls_for_vote(&self) -> bool {
        let differed = self.remotes.iter().filter_map(|remote| remote.differed).min();
        differed.is_some_and(|frames| self.remotes.iter().all(|remote| remote.confirmed >= frames))
    }

    /// The player who has given the fewest inputs, and how many, if that holds another up.
    pub(crate) fn laggard(&self) -> Option<(PeerId, u32)> {
        let inputs = self.remotes.iter().map(|remote| (remote.peer_id, remote.received));
        let inputs = inputs.chain([(self.me, self.given)]);
        let (last, first) = (
            inputs.clone().min_by_key(|&(_, given)| given)?,
            inputs.max_by_key(|&(_, given)| given)?,
        );
        (first.1 > last.1 + self.delay).then_some(last)
    }

    pub(crate) fn is_stalled(&self) -> bool {
        self.is_stalled && self.stopped.is_none()
    }

    /// Inputs are counted in a `u32`, so an epoch must end before that runs out.
    pub(crate) fn is_near_frame_limit(&self) -> bool {
        self.decided > 1 << 30
    }

    /// Decides no more frames, and says what the next epoch must be built on.
    pub(crate) fn stop(&mut self, queues: &Queues, checks: &HashChain) -> Promise {
        let held = || self.players.iter().map(|(peer_id, _)| queues[peer_id].held()).collect();
        Promise {
            epoch: self.epoch,
            decided: self.start + u64::from(self.decided),
            frames: self.recent.iter().cloned().collect(),
            held: self.stopped.get_or_insert_with(held).clone(),
            agreed: checks.agreed(),
            checks: checks.since_agreed().take(Promise::CHECKS).collect(),
        }
    }

    pub(crate) fn send_inputs(
        &mut self,
        now: Duration,
        (queues, checks): (&Queues, &HashChain),
        mesh: &mut Mesh,
    ) {
        let is_stalled = self.is_stalled();
        for remote in &mut self.remotes {
            let Some(link) = mesh.link(remote.peer_id) else { continue };
            let stopped = self.stopped.as_ref().map(|held| held[remote.seat]);
            let holds = stopped.unwrap_or_else(|| queues[&remote.peer_id].held());
            let stall = link.round_trip.filter(|_| is_stalled);
            if !remote.is_packet_due(now, (self.given, holds), link.is_direct(now), stall) {
                continue;
            }
            let dues = self.rises.iter().filter(|&&(frame, _)| frame >= remote.acknowledged);
            let packet = InputPacket {
                epoch: self.epoch,
                given: self.given,
                dues: dues.copied().collect(),
                received: remote.received,
                holds,
                confirmed: checks.confirmed(),
                check: checks.last(),
            };
            mesh.send(remote.peer_id, &Message::InputPacket(packet));
        }
    }
}
