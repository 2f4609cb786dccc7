//! One member's side of a game.
//!
//! A member is a **player** while it has a seat: it gives inputs, and frames wait for it. Otherwise
//! it is a **follower**, which a player feeds with frames and nobody waits for. Spectators always
//! follow. Joiners and outvoted peers do until they have caught up.

mod caller;
mod changing;
mod coordinating;
mod ending;
mod entering;
mod feeding;
mod fellow;
mod following;
mod glimpses;
mod hearing;
mod speaking;

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;
use std::time::Duration;

use self::changing::Change;
use self::ending::Phase;
use self::feeding::{Leash, Snapshots};
use self::fellow::Fellow;
use self::following::Pace;
use self::glimpses::Glimpse;
use crate::allowance::Allowance;
use crate::door::Door;
use crate::epoch::{Epoch, Wish};
use crate::identity::Tag;
use crate::log::{Log, Mark};
use crate::mesh::Mesh;
use crate::play::{Checks, Commands, Queues, Seat};
use crate::wire::{Check, Stance};
use crate::{Departure, Event, NetError};

/// What the caller's state is worth.
#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Missing,
    /// It has been handed a snapshot, and has not come back for more.
    Loading,
    Sound,
    /// It differs from the game's, and only a snapshot will do.
    Wrong,
}

pub(crate) struct Game {
    me: Tag,
    door: Door,
    refusals: Allowance,
    phase: Phase,

    /// The last epoch in the log, or for a peer that needs a snapshot the last that it has heard of.
    epoch: Epoch,
    entered: Duration,
    fellows: BTreeMap<Tag, Fellow>,
    /// Those who were put out a moment ago, how, and until when to tell them so.
    former: Vec<(Tag, Departure, Duration)>,
    farewell_due: Duration,
    /// Whether other members' loopback addresses mean this machine.
    is_local: bool,
    /// Wishes that no epoch has answered, and how many were answered.
    wishes: (VecDeque<Wish>, u64),
    /// What was last said of this member, and until when it is repeated quickly.
    stance: (Stance, Duration),
    glimpse: Glimpse,

    log: Log,
    checks: Checks,
    /// The first bad frame of each desync in the log that the caller has not heard of.
    disputed: VecDeque<u64>,
    state: State,
    events: VecDeque<Event>,
    /// The end of the frame that the caller is running.
    running: Option<Mark>,
    queues: Queues,

    seat: Option<Seat>,
    /// The number of the last epoch with a seat here. None can be played twice.
    last_seated: u64,
    change: Option<Change>,
    /// The commit that began this epoch, for players who missed it.
    commit: Option<Arc<Vec<u8>>>,
    /// Who holds the game up, after how many inputs, and since when.
    laggard: Option<((Tag, u32), Duration)>,
    snapshots: Snapshots,
    leash: Option<Leash>,

    pace: Option<Pace>,
    requests: u32,
    /// Since when no player has been heard.
    orphaned: Option<Duration>,

    /// The simulator turns this off to show that its checks can fail.
    #[cfg(test)]
    pub(crate) pools_logs: bool,
}

impl Game {
    pub(crate) fn new(me: Tag, door: Door) -> Self {
        Self {
            me,
            door,
            refusals: Allowance::default(),
            phase: Phase::default(),
            epoch: Epoch::default(),
            entered: Duration::ZERO,
            fellows: BTreeMap::new(),
            former: Vec::new(),
            farewell_due: Duration::ZERO,
            is_local: true,
            wishes: (VecDeque::new(), 0),
            stance: (Stance::default(), Duration::ZERO),
            glimpse: Glimpse::default(),
            log: Log::default(),
            checks: Checks::starting_at(0, Check::default(), 0),
            disputed: VecDeque::new(),
            state: State::Missing,
            events: VecDeque::new(),
            running: None,
            queues: [(me, Commands::default())].into(),
            seat: None,
            last_seated: 0,
            change: None,
            commit: None,
            laggard: None,
            snapshots: Snapshots::default(),
            leash: None,
            pace: None,
            requests: 0,
            orphaned: None,
            #[cfg(test)]
            pools_logs: true,
        }
    }

    pub(crate) fn advance(&mut self, now: Duration, mesh: &mut Mesh) -> Result<(), NetError> {
        for (&tag, fellow) in &mut self.fellows {
            fellow.keep_in_step(tag, mesh);
        }
        self.read_streams(now, mesh);
        self.check_not_put_out(now)?;
        if !self.is_closing() {
            self.follow(now, mesh)?;
            self.change_epoch(now, mesh);
        }
        if let Some(seat) = &mut self.seat {
            seat.compare(&mut self.checks);
        }
        self.feed(now);
        self.approach_end(now);
        self.speak(now, mesh);
        Ok(())
    }

    /// The fellows that have been heard lately, and have not gone.
    fn living(&self, now: Duration) -> impl Iterator<Item = (Tag, &Fellow)> {
        let fellows = self.fellows.iter().map(|(&tag, fellow)| (tag, fellow));
        fellows.filter(move |(_, fellow)| fellow.is_alive(now))
    }

    /// The other members that have seats, in the order of those.
    fn other_players(&self) -> impl Iterator<Item = (Tag, &Fellow)> {
        self.epoch.seats.iter().filter_map(|&tag| Some((tag, self.fellows.get(&tag)?)))
    }

    /// Treats a member as gone, for what it sent.
    fn blame(&mut self, tag: Tag) {
        self.fellows.entry(tag).and_modify(|fellow| fellow.has_breached = true);
    }
}
