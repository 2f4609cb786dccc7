//! A player's part in one epoch: giving inputs, deciding frames and comparing hashes.

mod checks;
mod commands;
mod input_buffer;
mod lane;

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use serde_bytes::ByteBuf;

pub(crate) use self::checks::Checks;
pub(crate) use self::commands::Commands;
use self::input_buffer::InputBuffer;
use self::lane::Lane;
use crate::MemberId;
use crate::epoch::{Dues, Epoch, EpochId, Promise};
use crate::identity::Tag;
use crate::mesh::Mesh;
use crate::transfer::Breach;
use crate::wire::{Part, Pulse};

/// The waiting commands of this peer and, while it has a seat, of every other player.
pub(crate) type Queues = BTreeMap<Tag, Commands>;

pub(crate) struct Seat {
    epoch: EpochId,
    start: u64,
    delay: u32,
    me: Tag,
    own_seat: usize,
    players: Vec<(Tag, MemberId)>,
    inputs: InputBuffer,
    lanes: Vec<Lane>,
    /// How many of the epoch's frames have our input, and how many are decided.
    given: u32,
    decided: u32,
    /// Our last input, and the frames at which it rose that some player may lack.
    due: u64,
    rises: VecDeque<(u32, u64)>,
    recent: VecDeque<Dues>,
    /// Whether the last frame asked for could not be decided.
    is_stalled: bool,
    /// Once stopped, how many of each seat's commands were held then. No more are acknowledged,
    /// so that no peer can run a command that the next epoch might not.
    stopped: Option<Dues>,
}

impl Seat {
    pub(crate) fn new(epoch: &Epoch, me: Tag) -> Option<Self> {
        let (place, own) = epoch.players().enumerate().find(|(_, player)| player.tag == me)?;
        let delay = u32::from(epoch.delay);
        let others = epoch.players().enumerate().filter(|&(seat, _)| seat != place);
        let lanes = others.map(|(seat, player)| Lane {
            seat,
            tag: player.tag,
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
            players: epoch.players().map(|player| (player.tag, player.id)).collect(),
            inputs: InputBuffer::new(epoch.seats.len(), epoch.delay),
            lanes: lanes.collect(),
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
    pub(crate) fn held_by(&self, tag: Tag) -> Option<u64> {
        self.lanes.iter().find(|lane| lane.tag == tag && lane.is_present).map(|lane| lane.holds)
    }

    pub(crate) fn handle_pulse(
        &mut self,
        from: Tag,
        pulse: &Pulse,
        queues: &Queues,
    ) -> Result<(), Breach> {
        let lane = self.lanes.iter_mut().find(|lane| lane.tag == from);
        let Some(lane) = lane.filter(|_| pulse.epoch == self.epoch) else { return Ok(()) };
        // A player cannot run a frame without our input, nor give an input without having run all
        // the frames that it could. The first bounds the input buffer, and the second
        // lets no frame escape comparison.
        let least = pulse.given.checked_sub(self.delay + 1).map(|run| self.start + u64::from(run));
        if pulse.given > self.given + self.delay + 1
            || pulse.received > self.given
            || pulse.holds > queues[&self.me].held()
            || pulse.confirmed > self.start + u64::from(self.given)
            || least.is_some_and(|least| pulse.confirmed < least)
            || pulse.dues.iter().any(|&(_, due)| due > queues[&from].held())
        {
            return Err(Breach);
        }
        for frame in lane.received..pulse.given {
            let rises = pulse.dues.iter().filter(|&&(at, _)| at <= frame);
            lane.due = rises.fold(lane.due, |due, &(_, risen)| due.max(risen));
            self.inputs.push(lane.seat, lane.due);
        }
        lane.received = lane.received.max(pulse.given);
        lane.acknowledged = lane.acknowledged.max(pulse.received);
        lane.holds = lane.holds.max(pulse.holds);
        if !lane.is_present || pulse.confirmed > lane.confirmed {
            lane.confirmed = pulse.confirmed;
            // A newcomer is far behind, and of a long queue the newest says the most.
            lane.waiting.truncate(Promise::FRAMES);
            lane.waiting.push_back((pulse.confirmed, pulse.check));
        }
        lane.is_present = true;
        Ok(())
    }

    /// The next frame, if everybody's input for it is here.
    pub(crate) fn decide(&mut self, queues: &mut Queues) -> Option<Vec<(MemberId, ByteBuf)>> {
        if self.stopped.is_some() {
            return None;
        }
        if self.given == self.decided + self.delay {
            let held_by_all = self.lanes.iter().map(|lane| lane.holds).min();
            let due = held_by_all.unwrap_or_else(|| queues[&self.me].held());
            if due > self.due {
                self.rises.push_back((self.given, due));
                self.due = due;
            }
            self.inputs.push(self.own_seat, self.due);
            self.given += 1;
            let known = self.lanes.iter().map(|lane| lane.acknowledged).min().unwrap_or(self.given);
            while self.rises.pop_front_if(|(frame, _)| *frame < known).is_some() {}
        }
        let dues = self.inputs.pop_frame();
        self.is_stalled = dues.is_none();
        let commands = self.frame(&dues?, queues);
        self.decided += 1;
        self.recent.push_back(self.players.iter().map(|(tag, _)| queues[tag].issued()).collect());
        if self.recent.len() > Promise::FRAMES {
            self.recent.pop_front();
        }
        Some(commands)
    }

    /// Takes the commands that are due out of the queues, in the order of the seats.
    pub(crate) fn frame(&self, dues: &Dues, queues: &mut Queues) -> Vec<(MemberId, ByteBuf)> {
        let mut commands = Vec::new();
        for (&(tag, id), &due) in self.players.iter().zip(dues) {
            while let Some(body) = queues.get_mut(&tag).and_then(|queue| queue.take(due)) {
                commands.push((id, body.into()));
            }
        }
        commands
    }

    /// Whether every command of a frame is here.
    pub(crate) fn holds(&self, dues: &Dues, queues: &Queues) -> bool {
        dues.len() == self.players.len()
            && self.players.iter().zip(dues).all(|((tag, _), &due)| due <= queues[tag].held())
    }

    /// Compares what can be, and moves on what is agreed.
    pub(crate) fn compare(&mut self, checks: &mut Checks) {
        self.lanes.iter_mut().for_each(|lane| lane.compare(checks));
        checks.agree(self.lanes.iter().map(|lane| lane.matched).min().unwrap_or(u64::MAX));
    }

    /// Whether hashes have differed at a frame that every player has run, and so can vote on.
    pub(crate) fn calls_for_vote(&self) -> bool {
        let differed = self.lanes.iter().filter_map(|lane| lane.differed).min();
        differed.is_some_and(|frames| self.lanes.iter().all(|lane| lane.confirmed >= frames))
    }

    /// The player who has given the fewest inputs, and how many, if that holds another up.
    pub(crate) fn laggard(&self) -> Option<(Tag, u32)> {
        let inputs = self.lanes.iter().map(|lane| (lane.tag, lane.received));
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
    pub(crate) fn is_worn_out(&self) -> bool {
        self.decided > 1 << 30
    }

    /// Decides no more frames, and says what the next epoch must be built on.
    pub(crate) fn stop(&mut self, queues: &Queues, checks: &Checks) -> Promise {
        let held = || self.players.iter().map(|(tag, _)| queues[tag].held()).collect();
        Promise {
            epoch: self.epoch,
            decided: self.start + u64::from(self.decided),
            frames: self.recent.iter().cloned().collect(),
            held: self.stopped.get_or_insert_with(held).clone(),
            agreed: checks.agreed(),
            checks: checks.since_agreed().take(Promise::CHECKS).collect(),
        }
    }

    pub(crate) fn send_pulses(
        &mut self,
        now: Duration,
        (queues, checks): (&Queues, &Checks),
        mesh: &mut Mesh,
    ) {
        let is_stalled = self.is_stalled();
        for lane in &mut self.lanes {
            let Some(link) = mesh.link(lane.tag) else { continue };
            let stopped = self.stopped.as_ref().map(|held| held[lane.seat]);
            let holds = stopped.unwrap_or_else(|| queues[&lane.tag].held());
            let stall = link.round_trip.filter(|_| is_stalled);
            if !lane.is_pulse_due(now, (self.given, holds), link.is_direct(now), stall) {
                continue;
            }
            let dues = self.rises.iter().filter(|&&(frame, _)| frame >= lane.acknowledged);
            let pulse = Pulse {
                epoch: self.epoch,
                given: self.given,
                dues: dues.copied().collect(),
                received: lane.received,
                holds,
                confirmed: checks.confirmed(),
                check: checks.last(),
            };
            mesh.send(lane.tag, &Part::Pulse(pulse));
        }
    }
}
