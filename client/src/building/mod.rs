//! Editing the railway in the window.

use sim_deterministic::{Author, Command, Key};

use crate::session::{Session, Sight};

/// The window's one way to change the design.
#[derive(Default)]
pub(crate) struct Building {
    counter: u64,
}

impl Building {
    /// A key that nothing has, even among edits in flight.
    pub(crate) fn fresh_key<T>(&mut self, sight: &Sight) -> Key<T> {
        self.counter = 1 + self.counter.max(sight.railway.words().0.last_counter(Author(1)));
        Key::counted(Author(1), self.counter)
    }

    pub(crate) fn send(&mut self, command: Command, session: &Session) {
        session.order(game_loop::Order::Edit(command));
    }
}
