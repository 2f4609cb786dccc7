//! What one player knows of another within an epoch: the inputs and commands that each has
//! acknowledged, the checksums still to compare, and when to send the next input packet.

use std::collections::VecDeque;
use std::time::Duration;

use super::HashChain;
use crate::identity::PeerId;
use crate::wire::Checksum;

/// A little over a frame, so that while frames flow each new input is all that is sent.
const REPEAT: Duration = Duration::from_millis(25);
/// In a stall, each repeat waits this much longer than the last.
const STALL_STEP: Duration = Duration::from_millis(2);

pub(super) struct RemotePlayer {
    pub(super) seat: usize,
    pub(super) peer_id: PeerId,
    /// Whether it has been heard in this epoch.
    pub(super) is_present: bool,
    /// How many of its inputs we have, and the last of them.
    pub(super) received: u32,
    pub(super) due: u64,
    /// How many of our inputs it has, and how many of our commands.
    pub(super) acknowledged: u32,
    pub(super) holds: u64,
    /// The first frame that both have run in a seat.
    pub(super) shared_from: u64,
    /// The most frames that it has said it has run.
    pub(super) confirmed: u64,
    /// Its chains for frames that we have not run yet.
    pub(super) waiting: VecDeque<(u64, Checksum)>,
    /// After how many frames its chain was last ours, and first was not.
    pub(super) matched: u64,
    pub(super) differed: Option<u64>,
    /// Our inputs and its commands as of the last input packet, and when that went.
    pub(super) sent: (u32, u64),
    pub(super) sent_at: Option<Duration>,
    pub(super) repeats: u32,
}

impl RemotePlayer {
    /// Compares those of its chains that we have reached.
    pub(super) fn compare(&mut self, checks: &mut HashChain) {
        while let Some((frames, theirs)) =
            self.waiting.pop_front_if(|(frames, _)| *frames <= checks.confirmed())
        {
            match checks.after(frames) {
                Some(ours) if ours == theirs => {
                    self.matched = frames;
                    checks.count_compared(self.shared_from, frames);
                }
                Some(_) => self.differed = self.differed.or(Some(frames)),
                None => {}
            }
        }
    }

    /// Whether to send an input packet that says `latest`. A relay carries many players' input
    /// packets, so those that need one go a third as often. `stall` is the round trip, if a frame
    /// is being waited for.
    pub(super) fn is_packet_due(
        &mut self,
        now: Duration,
        latest: (u32, u64),
        is_direct: bool,
        stall: Option<Duration>,
    ) -> bool {
        let stride = if is_direct { 1 } else { 3 };
        let hurried = stall.map(|trip| (STALL_STEP * (self.repeats + 1)).max(trip / 2));
        let wait = hurried.unwrap_or(Duration::MAX).min(REPEAT * stride);
        let is_new = latest.0 >= self.sent.0 + stride || latest.1 != self.sent.1;
        if !is_new && self.sent_at.is_some_and(|at| now < at + wait) {
            return false;
        }
        self.repeats = if is_new { 0 } else { (self.repeats + 1).min(100) };
        (self.sent, self.sent_at) = (latest, Some(now));
        true
    }
}
