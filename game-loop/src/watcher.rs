//! How a loop tells the terminal or the window what is happening.

use std::sync::mpsc::Sender;

use sim_deterministic::units::Tick;
use sim_deterministic::{Command, Frozen, MadeCall, Refusal, World};

use crate::Status;

/// Whoever looks on. It cannot change the world.
pub trait Watcher {
    /// A frame has been stepped, and these calls were made in it.
    fn stepped(&mut self, world: &World, calls: &[MadeCall]) -> std::io::Result<()>;

    /// The next of those who wait for a copy of the world. Each gets it before `stepped` is called.
    fn asker(&mut self) -> Option<Sender<Frozen>> {
        None
    }

    /// One of this player's commands has come round, in the frame that is told of next.
    fn tried(&mut self, _command: &Command, _refusal: Option<&Refusal>) {}

    /// One of this player's commands will never come round.
    fn unsent(&mut self, _command: &Command, why: &str) {
        self.notice(&format!("not sent: {why}"));
    }

    /// What another member is pointing at or editing now. Nothing vouches for the bytes.
    fn gesture(&mut self, _name: &str, _bytes: &[u8]) {}

    /// Something happened that a player should hear of.
    fn notice(&mut self, _text: &str) {}

    /// The game's speed, members or pings have changed.
    fn status(&mut self, _status: &Status) {}

    /// A member said something.
    fn chat(&mut self, name: &str, text: &str) {
        self.notice(&format!("<{name}> {text}"));
    }

    /// This much of the world has been downloaded, or of the frames since caught up with.
    fn fetching(&mut self, _task: &'static str, _done: u64, _total: u64) {}

    /// The peers disagreed about the frame that ends at this tick.
    fn desync(&mut self, _tick: Tick) {}

    /// Play is over, and this is how it left the world.
    fn ended(&mut self, _world: Frozen) {}
}
