//! Who waits for whom, and on what errand: enough to say why a train is late.

use super::World;
use crate::design::{Train, Way};
use crate::duty::{Job, Service, Stage};
use crate::key::Key;
use crate::units::Tick;

/// A train, moving or not, that was denied track at the last beat.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Wait {
    /// The train.
    pub train: Key<Train>,
    /// The train that is in its way.
    pub blocker: Key<Train>,
    /// The last piece that it holds, unless it is off the track.
    pub authority: Option<Way>,
}

/// The job that a train has taken from its schedule.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Errand {
    /// When the job was planned to start.
    pub start: Tick,
    /// The call that it is making or heading for, unless it is bound for a depot.
    pub call: Option<(Service, u16)>,
    /// When it arrived for that call, if it has.
    pub arrival: Option<Tick>,
}

impl World {
    /// Every train that another is keeping waiting, in key order.
    pub fn waits(&self) -> Vec<Wait> {
        if !self.interlocking.is_anyone_waiting() {
            return Vec::new();
        }
        let waiting = self
            .design
            .trains
            .slots()
            .filter(|&train| self.interlocking.routes[train].waiting_since.is_some());
        let wait = |train| {
            Some(Wait {
                train: Key::from_raw(self.anchors.key(train)),
                blocker: self.standstill(train).waits_for()?,
                authority: self.interlocking.routes[train].held().last().map(|step| step.way),
            })
        };
        waiting.filter_map(wait).collect()
    }

    /// What a train is doing for its schedule, if anything.
    pub fn errand(&self, train: Key<Train>) -> Option<Errand> {
        let job = self.duties[self.design.trains.slot(train.raw())?].job?;
        let (call, stage) = match job {
            Job::Work(working) => (Some((working.service, working.call)), Some(working.stage)),
            Job::Stable(..) => (None, None),
        };
        let arrival = match stage {
            Some(Stage::Calling(arrival) | Stage::Leaving(arrival)) => Some(arrival),
            _ => None,
        };
        // A train that is early for its first call is given the time at which it is due.
        let arrival = arrival.filter(|&arrival| arrival <= self.tick);
        Some(Errand { start: job.start(), call, arrival })
    }
}
