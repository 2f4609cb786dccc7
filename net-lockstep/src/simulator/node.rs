//! One simulated peer: an endpoint, and a caller that takes its events as the game loop would. Its
//! whole world is a hash of the commands that it has run.

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::invariants::InvariantChecker;
use crate::codec::{self, DATAGRAM};
use crate::endpoint::Endpoint;
use crate::{Event, Frame, MemberId, NetError, Roster};

pub(super) const FRAME_INTERVAL: Duration = Duration::from_millis(20);
const MOST_CATCH_UP: Duration = Duration::from_millis(500);
const RECENT_FRAMES: usize = 30;
/// Virtual time stands still within a step, so no time limit would end a loop there.
const MAX_EVENTS_PER_STEP: usize = 100_000;

/// How many of each node's commands have been run.
pub(super) type Applied = BTreeMap<usize, u32>;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct State {
    pub(crate) frames: u64,
    /// Of every frame so far.
    pub(crate) history: [u8; 8],
    pub(crate) applied: Applied,
    /// What faults of the machine have added.
    pub(crate) fault: u64,
}

pub(crate) struct Node {
    pub(super) place: usize,
    pub(crate) endpoint: Endpoint,
    pub(super) began: Duration,
    pub(crate) state: State,
    /// The padding of its snapshots.
    pub(crate) world_bytes: usize,
    /// How long a frame keeps it busy.
    pub(crate) frame_cost: Duration,
    /// The frame before which the game ends.
    pub(crate) until: u64,
    pub(crate) submitted: u32,
    /// How many commands it had submitted before it went over to a side that lacks some.
    pub(super) owed: u32,
    /// Until then it is suspended, and what is sent to it is lost.
    pub(crate) wakes: Duration,
    pub(crate) roster: Roster,
    /// Every event but frames and snapshots.
    pub(crate) events: Vec<Event>,
    /// The longest time between two of its frames.
    pub(crate) longest_pause: Duration,
    /// How it stopped, if it has. A crash is no error.
    pub(crate) ending: Option<Result<(), NetError>>,
    /// When it ran its last frames, from the latest.
    frame_times: VecDeque<Duration>,
    /// Whether its roster is from before a snapshot.
    is_restored: bool,
    /// Whether its next snapshot is that of another side.
    has_yielded: bool,
    frame_due: Duration,
    busy_until: Duration,
}

impl Node {
    pub(super) fn new(place: usize, endpoint: Endpoint, now: Duration) -> Self {
        Self {
            place,
            endpoint,
            began: now,
            state: State::default(),
            world_bytes: 3000,
            frame_cost: Duration::ZERO,
            until: u64::MAX,
            submitted: 0,
            owed: 0,
            wakes: now,
            roster: Roster::default(),
            events: Vec::new(),
            longest_pause: Duration::ZERO,
            ending: None,
            frame_times: VecDeque::new(),
            is_restored: false,
            has_yielded: false,
            frame_due: now,
            busy_until: now,
        }
    }

    pub(crate) fn is_running(&self) -> bool {
        self.ending.is_none()
    }

    pub(super) fn is_awake(&self, now: Duration) -> bool {
        self.is_running() && now >= self.wakes
    }

    pub(crate) fn id(&self) -> Option<MemberId> {
        self.endpoint.game.id()
    }

    pub(crate) fn is_seated(&self) -> bool {
        self.roster.members.iter().any(|member| member.is_seated && Some(member.id) == self.id())
    }

    /// Whether it is a spectator that waits for players.
    #[cfg(test)]
    pub(super) fn is_stranded(&self) -> bool {
        self.endpoint.game.is_waiting()
            && self.endpoint.status().reconnecting.is_some_and(|it| it.alone_in.is_none())
    }

    /// Whether its last 30 frames all came after `time`.
    pub(super) fn has_played_since(&self, time: Duration) -> bool {
        self.frame_times.len() > RECENT_FRAMES && self.frame_times[RECENT_FRAMES] > time
    }

    /// Submits its next command, which says whose and which it is.
    pub(crate) fn submit(&mut self, bytes: usize) -> Result<(), NetError> {
        let mut command = codec::encode(&(self.place, self.submitted));
        command.resize(bytes.max(command.len()), 0);
        self.endpoint.game.submit(command).inspect(|()| self.submitted += 1)
    }

    pub(super) fn act(&mut self, now: Duration, checker: &mut InvariantChecker) {
        while self.submitted < self.owed && self.submit(20).is_ok() {}
        for _ in 0..MAX_EVENTS_PER_STEP {
            if !self.is_running() || now < self.busy_until {
                return;
            }
            if self.state.frames >= self.until {
                self.endpoint.game.finish();
            }
            let decided = self.endpoint.game.decided();
            match self.endpoint.poll_event(now >= self.frame_due) {
                Ok(None) => return,
                Ok(Some(Event::Frame(frame))) => {
                    self.run(now, &frame, checker);
                    if self.endpoint.game.decided() > decided {
                        checker.decided(self);
                    }
                }
                Ok(Some(event)) => self.handle_event(event, checker),
                Err(error) => self.ending = Some(Err(error)),
            }
        }
        panic!("peer {} is given events without end", self.place);
    }

    fn run(&mut self, now: Duration, frame: &Frame, checker: &mut InvariantChecker) {
        if self.state.frames < self.until {
            checker.runs(self, frame);
            for (_, command) in &frame.commands {
                if let Some((node, _)) = codec::decode::<(usize, u32), DATAGRAM>(command) {
                    *self.state.applied.entry(node).or_default() += 1;
                }
            }
            let commands = codec::encode(&frame.commands);
            self.state.history = codec::digest(&[&self.state.history, &commands]);
            self.state.frames += 1;
        }
        let hash = u64::from_le_bytes(self.state.history) ^ self.state.fault;
        self.endpoint.game.confirm(hash.to_le_bytes());
        let pause = now - self.frame_times.front().copied().unwrap_or(now);
        self.frame_times.truncate(RECENT_FRAMES);
        self.frame_times.push_front(now);
        self.longest_pause = self.longest_pause.max(pause);
        let is_on_time = now < self.frame_due + MOST_CATCH_UP && self.is_seated();
        if !is_on_time {
            self.frame_due = now;
        } else if now >= self.frame_due {
            self.frame_due += FRAME_INTERVAL;
        }
        self.busy_until = now + self.frame_cost;
    }

    fn handle_event(&mut self, event: Event, checker: &mut InvariantChecker) {
        match &event {
            Event::Snapshot { bytes, .. } => {
                self.state = codec::decode::<_, DATAGRAM>(bytes).unwrap_or_default();
                (self.world_bytes, self.is_restored) = (bytes.len(), true);
                if std::mem::take(&mut self.has_yielded) {
                    self.owed = self.owed.max(self.submitted);
                    self.submitted = self.state.applied.get(&self.place).copied().unwrap_or(0);
                }
                return;
            }
            Event::SnapshotWanted => {
                let mut bytes = codec::encode(&self.state);
                bytes.resize(self.world_bytes.max(bytes.len()), 0);
                return self.endpoint.game.give_snapshot(bytes).expect("it is within the limit");
            }
            Event::Roster(roster) => {
                if !std::mem::take(&mut self.is_restored) {
                    checker.enters(self, roster);
                }
                self.roster = roster.clone();
                checker.knows(self);
            }
            Event::Rejoined => self.has_yielded = true,
            Event::Ended => self.ending = Some(Ok(())),
            _ => {}
        }
        self.events.push(event);
    }
}
