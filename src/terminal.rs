//! The terminal's view of a session: progress, notices, chat and invites on standard error.

use std::io;

use game_loop::Watcher;
use sim_deterministic::units::Tick;
use sim_deterministic::{Events, World};

use crate::progress::Progress;
use crate::report::say;
use crate::time::clock;

#[derive(Default)]
pub(crate) struct Terminal {
    /// Whether this is a game, in which others may be waiting for a slow task.
    is_shared: bool,
    /// Whether others are expected to join through this peer.
    prints_invites: bool,
    /// Once the world runs: how far it has come, from when, and until when.
    running: Option<(Progress, Tick, Option<Tick>)>,
    /// A slow task, and how it goes.
    task: Option<(&'static str, Progress)>,
}

impl Terminal {
    pub(crate) fn of_game(prints_invites: bool) -> Self {
        Self { is_shared: true, prints_invites, ..Self::default() }
    }
}

impl Watcher for Terminal {
    fn started(&mut self, from: Tick, until: Option<Tick>) {
        self.running = Some((Progress::new("running"), from, until));
    }

    fn stepped(&mut self, world: &World, _: &Events) -> io::Result<()> {
        if let Some((progress, from, until)) = &mut self.running {
            let done = |tick: Tick| tick.since(*from).0.unsigned_abs();
            progress.show(done(world.tick()), until.map(done), || clock(world.tick()));
        }
        Ok(())
    }

    fn notice(&mut self, text: &str) {
        self.task = None;
        self.running.as_ref().map_or_else(|| say(text), |(progress, ..)| progress.say(text));
    }

    fn invite(&mut self, invite: &str) {
        if self.prints_invites {
            self.notice(&format!("invite: {invite}"));
        }
    }

    fn chat(&mut self, name: &str, text: &str) {
        self.notice(&format!("<{name}> {text}"));
    }

    fn progress(&mut self, task: &'static str, done: u64, total: u64) {
        let new = if self.is_shared { Progress::eager } else { Progress::new };
        self.task.take_if(|(shown, _)| *shown != task);
        self.task.get_or_insert_with(|| (task, new(task))).1.set(done, total);
    }
}
