//! What the simulation's thread and the window leave for each other.

use std::sync::atomic::AtomicBool;
use std::sync::mpsc::Sender;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use authoring::track::{Dropped, Inference};
use game_loop::{DroppedEdit, Status};
use sim_deterministic::units::Tick;
use sim_deterministic::{Frozen, World};

use super::{CommandResults, Interest, Timeline, ViewSnapshot};
use crate::waker::Waker;

pub(crate) struct Message {
    /// Who said it, unless it is a notice.
    pub(crate) name: Option<String>,
    pub(crate) text: String,
    pub(crate) heard: Instant,
}

impl Message {
    pub(super) fn new(name: Option<&str>, text: &str) -> Self {
        Self { name: name.map(str::to_owned), text: text.to_owned(), heard: Instant::now() }
    }
}

/// Something slow that the simulation's thread is doing.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Task {
    pub(crate) name: &'static str,
    pub(crate) percent: u8,
}

/// The lists of the import that made a session's world.
pub(crate) struct Imported {
    pub(crate) inferred: Vec<Inference>,
    pub(crate) dropped: Vec<Dropped>,
}

#[derive(Default)]
pub(super) struct Mailbox {
    pub(super) imported: Option<Imported>,
    pub(super) snapshot: Option<Arc<ViewSnapshot>>,
    pub(super) status: Option<Status>,
    pub(super) messages: Vec<Message>,
    pub(super) command_results: CommandResults,
    pub(super) task: Option<Task>,
    pub(super) desync: Option<Tick>,
    pub(super) dropped_edits: Vec<DroppedEdit>,
    pub(super) timeline: Option<Timeline>,
    /// The whole world, once it has been asked for.
    pub(super) copy: Option<Box<World>>,
    /// The feed has more to show, even if the world is paused.
    pub(super) wants_look: bool,
    pub(super) ending: Option<Result<(), String>>,
    /// Who waits for a copy of the whole world.
    pub(super) snapshot_requests: Vec<Sender<Frozen>>,
    pub(super) has_ended: bool,
    /// The world as play left it. A crash leaves none.
    pub(super) last: Option<Arc<Frozen>>,
}

#[derive(Default)]
pub(super) struct Shared {
    pub(super) interest: Mutex<Interest>,
    pub(super) mailbox: Mutex<Mailbox>,
    pub(super) wants_copy: AtomicBool,
    /// Set when the session is dropped without its player's say.
    pub(super) interruption: Arc<AtomicBool>,
    pub(super) waker: Waker,
}

impl Shared {
    pub(super) fn mailbox(&self) -> MutexGuard<'_, Mailbox> {
        self.mailbox.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn tell(&self, change: impl FnOnce(&mut Mailbox)) {
        change(&mut self.mailbox());
        self.waker.wake();
    }

    pub(super) fn interest(&self) -> Interest {
        *self.interest.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Returns what it was.
    pub(super) fn set_interest(&self, interest: Interest) -> Interest {
        std::mem::replace(
            &mut self.interest.lock().unwrap_or_else(PoisonError::into_inner),
            interest,
        )
    }
}
