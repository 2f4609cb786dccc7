//! Rate limits.

use std::time::Duration;

/// How far ahead of the clock spending may run, which is the size of a burst.
const BURST: Duration = Duration::from_secs(5);

/// Each use costs some time, which the clock pays back.
#[derive(Default)]
pub(crate) struct Allowance {
    spent_until: Duration,
}

impl Allowance {
    pub(crate) fn has_room(&self, now: Duration) -> bool {
        self.spent_until < now + BURST
    }

    pub(crate) fn spend(&mut self, now: Duration, cost: Duration) {
        self.spent_until = self.spent_until.max(now) + cost;
    }

    /// Spends `cost` if there is room.
    pub(crate) fn admits(&mut self, now: Duration, cost: Duration) -> bool {
        let has_room = self.has_room(now);
        if has_room {
            self.spend(now, cost);
        }
        has_room
    }
}
