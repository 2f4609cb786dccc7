//! Showing a game to the terminal, and to the window if there is one.

use std::io;
use std::sync::mpsc::Sender;
use std::sync::{Arc, Mutex, PoisonError};

use game_loop::{Status, Watcher};
use sim_deterministic::units::Tick;
use sim_deterministic::{Command, Frozen, MadeCall, Refusal, World};

use super::builder::Builder;
use crate::commands::onlooker::Onlooker;
use crate::progress::Progress;
use crate::report::say;

/// How the game last stood, for the console's thread.
#[derive(Clone, Default)]
pub(super) struct SharedStatus(Arc<Mutex<Option<Status>>>);

impl SharedStatus {
    pub(super) fn get(&self) -> Option<Status> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }
}

pub(super) struct Watchers {
    /// Once there is a world.
    pub(super) onlooker: Option<Onlooker>,
    pub(super) builder: Option<Builder>,
    /// Whether others are expected to join through this peer.
    pub(super) prints_invites: bool,
    /// The invite that was last printed.
    invite: String,
    window: Option<Box<dyn Watcher + Send>>,
    status: SharedStatus,
    /// What is being fetched, and how that goes.
    fetching: Option<(&'static str, Progress)>,
}

impl Watchers {
    pub(super) fn new(window: Option<Box<dyn Watcher + Send>>) -> Self {
        Self {
            onlooker: None,
            builder: None,
            prints_invites: false,
            invite: String::new(),
            window,
            status: SharedStatus::default(),
            fetching: None,
        }
    }

    pub(super) fn status(&self) -> SharedStatus {
        self.status.clone()
    }

    /// Prints an invite that is new. A window has a button for it, and keeps it off the screen.
    pub(super) fn invite(&mut self, invite: &str) {
        if self.prints_invites && self.invite != invite {
            self.say(&format!("invite: {invite}"));
            invite.clone_into(&mut self.invite);
        }
    }

    fn say(&mut self, text: &str) {
        self.fetching = None;
        self.onlooker.as_mut().map_or_else(|| say(text), |onlooker| onlooker.notice(text));
    }
}

impl Watcher for Watchers {
    fn stepped(&mut self, world: &World, calls: &[MadeCall]) -> io::Result<()> {
        self.builder.iter_mut().for_each(|builder| builder.stepped(world));
        self.onlooker.iter_mut().try_for_each(|onlooker| onlooker.stepped(world, calls))?;
        self.window.iter_mut().try_for_each(|window| window.stepped(world, calls))
    }

    fn asker(&mut self) -> Option<Sender<Frozen>> {
        self.window.as_mut()?.asker()
    }

    fn notice(&mut self, text: &str) {
        self.say(text);
        self.window.iter_mut().for_each(|window| window.notice(text));
    }

    fn tried(&mut self, command: &Command, refusal: Option<&Refusal>) {
        self.builder.iter_mut().for_each(|builder| builder.heard(refusal.map(Refusal::to_string)));
        self.window.iter_mut().for_each(|window| window.tried(command, refusal));
    }

    fn unsent(&mut self, command: &Command, why: &str) {
        self.say(&format!("not sent: {why}"));
        self.builder.iter_mut().for_each(|builder| builder.heard(Some(why.to_owned())));
        self.window.iter_mut().for_each(|window| window.unsent(command, why));
    }

    fn gesture(&mut self, name: &str, bytes: &[u8]) {
        self.window.iter_mut().for_each(|window| window.gesture(name, bytes));
    }

    fn status(&mut self, status: &Status) {
        *self.status.0.lock().unwrap_or_else(PoisonError::into_inner) = Some(status.clone());
        status.invite.iter().for_each(|invite| self.invite(invite));
        self.builder.iter_mut().for_each(|builder| builder.status(status));
        self.window.iter_mut().for_each(|window| window.status(status));
    }

    fn chat(&mut self, name: &str, text: &str) {
        self.say(&format!("<{name}> {text}"));
        self.window.iter_mut().for_each(|window| window.chat(name, text));
    }

    fn fetching(&mut self, task: &'static str, done: u64, total: u64) {
        self.fetching.take_if(|(shown, _)| *shown != task);
        self.fetching.get_or_insert_with(|| (task, Progress::eager(task))).1.set(done, total);
        self.window.iter_mut().for_each(|window| window.fetching(task, done, total));
    }

    fn ended(&mut self, world: Frozen) {
        if let Some(window) = &mut self.window {
            window.ended(world);
        }
    }

    fn desync(&mut self, tick: Tick) {
        self.window.iter_mut().for_each(|window| window.desync(tick));
    }
}
