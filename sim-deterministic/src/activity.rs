//! What the step is busy with, for a benchmark to sample from another thread.

use std::sync::atomic::{AtomicBool, AtomicU8, Ordering::Relaxed};

static IS_WATCHED: AtomicBool = AtomicBool::new(false);
static CURRENT: AtomicU8 = AtomicU8::new(0);

/// A part of the simulation's work.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Activity {
    /// Moving trains, and choosing their regimes.
    Motion,
    /// Reserving track and giving it up.
    Signalling,
    /// Calls, schedules, paths and paces.
    Duty,
    /// Passengers and money.
    Passengers,
    /// The state hash and the outcome hash.
    Hashing,
}

impl Activity {
    /// Each of them.
    pub const ALL: &[Self] =
        &[Self::Motion, Self::Signalling, Self::Duty, Self::Passengers, Self::Hashing];

    /// Has every world in this process say what it is doing, or stop. Nothing reads that back, so
    /// it cannot show in a result, but it slows a world that has several threads.
    pub fn watch(is_watched: bool) {
        IS_WATCHED.store(is_watched, Relaxed);
    }

    /// What a watched world last began.
    pub fn current() -> Self {
        Self::ALL[usize::from(CURRENT.load(Relaxed))]
    }

    #[inline]
    pub(crate) fn begin(self) {
        if IS_WATCHED.load(Relaxed) {
            CURRENT.store(self as u8, Relaxed);
        }
    }
}
