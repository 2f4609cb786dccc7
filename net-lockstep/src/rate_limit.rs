//! A token bucket, kept as a time: each use has a cost, and the clock pays it back. It limits
//! handshakes, password guesses, commands and messages.

use std::time::Duration;

/// How far ahead of the clock spending may run, which is the size of a burst.
const BURST: Duration = Duration::from_secs(5);

/// Each use costs some time, which the clock pays back.
#[derive(Default)]
pub(crate) struct RateLimiter {
    spent_until: Duration,
}

impl RateLimiter {
    pub(crate) fn has_room(&self, now: Duration) -> bool {
        self.spent_until < now + BURST
    }

    pub(crate) fn spend(&mut self, now: Duration, cost: Duration) {
        self.spent_until = self.spent_until.max(now) + cost;
    }

    /// Spends `cost` if there is room.
    pub(crate) fn try_spend(&mut self, now: Duration, cost: Duration) -> bool {
        let has_room = self.has_room(now);
        if has_room {
            self.spend(now, cost);
        }
        has_room
    }
}
