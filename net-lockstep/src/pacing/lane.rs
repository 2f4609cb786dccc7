//! The exchange of inputs with one other player: checks, acknowledgements and resends.

use std::time::Duration;

use super::input;
use crate::limits::INPUT_DELAY;
use crate::wire::{InputRun, Part};

const DELAY: i32 = INPUT_DELAY as i32;

/// The frames before the first input take a blank one, which nobody sends.
const BEFORE_FIRST: i32 = DELAY - 1;

/// In a stall, each resend waits this much longer than the last.
const RESEND_STEP: Duration = Duration::from_millis(2);

/// While frames flow each new input carries the unacknowledged ones, so resends can be rare.
const LONGEST_RESEND: Duration = Duration::from_millis(50);

pub(super) struct Lane {
    /// The newest run from ggrs, which ends at frame `offered`.
    run: Option<InputRun>,
    offered: i32,
    acknowledged: i32,
    sends: u32,
    sent_at: Duration,
    received: i32,
    owes_ack: bool,
}

impl Lane {
    pub(super) fn new() -> Self {
        Self {
            run: None,
            offered: BEFORE_FIRST,
            acknowledged: BEFORE_FIRST,
            sends: 0,
            sent_at: Duration::ZERO,
            received: BEFORE_FIRST,
            owes_ack: false,
        }
    }

    /// Takes ggrs's run of every unacknowledged input up to frame `last`.
    /// ggrs's own resends are ignored, which keeps its clock off the wire.
    pub(super) fn offer(&mut self, run: InputRun, last: i32) {
        if last > self.offered {
            self.run = Some(run);
            self.offered = last;
            self.sends = 0;
        }
    }

    /// Whether `ack` is news that ggrs should have.
    pub(super) fn handle_ack(&mut self, ack: i32) -> bool {
        let is_news = ack > self.acknowledged && ack <= self.offered;
        if is_news {
            self.acknowledged = ack;
        }
        is_news
    }

    /// The part of `run` that is new, if the run is one that a correct peer could send.
    ///
    /// In lockstep mode ggrs ignores, without acknowledging it, any run that does
    /// not start right after the last input it has. Trimming makes every run fit.
    pub(super) fn handle_run(&mut self, run: &InputRun) -> Option<InputRun> {
        let records = input::unpack(&run.bytes)?;
        let start = self.received + 1;
        if !(DELAY..=start).contains(&run.start) {
            return None;
        }
        // A player cannot run a frame without our input for it. Holding it to that
        // keeps ggrs's queues from overflowing, which panics or cuts the player off.
        let last = run.start + records.len() as i32 - 1;
        if last > self.acknowledged + 1 + DELAY {
            return None;
        }
        self.owes_ack = true;
        if last < start {
            return None;
        }
        self.received = last;
        let bytes = input::pack(&records[(start - run.start) as usize..]);
        Some(InputRun { start, bytes })
    }

    pub(super) fn awaits_ack(&self) -> bool {
        self.acknowledged < self.offered
    }

    pub(super) fn poll_part(&mut self, now: Duration, stalled: bool) -> Option<Part> {
        let step = if stalled { RESEND_STEP } else { LONGEST_RESEND };
        let wait = step.saturating_mul(self.sends).min(LONGEST_RESEND);
        let mut run = None;
        if self.awaits_ack() && now >= self.sent_at + wait {
            self.sends = self.sends.saturating_add(1);
            self.sent_at = now;
            run.clone_from(&self.run);
        } else if !self.owes_ack {
            return None;
        }
        self.owes_ack = false;
        Some(Part::Inputs { ack: self.received, run })
    }
}
