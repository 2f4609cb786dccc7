//! How a session tells the terminal or the window what is happening.
//!
//! A pair of watchers is a watcher, and so is an optional one, so any number can follow one world.

use std::io;
use std::sync::Arc;
use std::sync::mpsc::Sender;

use sim_deterministic::units::Tick;
use sim_deterministic::{Command, Events, Frozen, Refusal, World};

use crate::{DroppedEdit, Status};

/// Whoever follows a world as it runs. It cannot change the world.
pub trait Watcher {
    /// A frame has been stepped, and this happened in it.
    fn stepped(&mut self, _world: &World, _events: &Events) -> io::Result<()> {
        Ok(())
    }

    /// The world is here, at `from`, and is to run `until` if that is known.
    fn started(&mut self, _from: Tick, _until: Option<Tick>) {}

    /// The next of those who wait for a copy of the world. Each gets it before `stepped` is called.
    fn snapshot_request(&mut self) -> Option<Sender<Frozen>> {
        None
    }

    /// One of this player's commands has been run, in the frame that is told of next.
    fn command_result(&mut self, _command: &Command, _refusal: Option<&Refusal>) {}

    /// One of this player's commands will never be run.
    fn command_dropped(&mut self, _command: &Command, why: &str) {
        self.notice(&format!("not sent: {why}"));
    }

    /// One of this player's edits has been lost to a split. There is a notice of it too.
    fn edit_dropped(&mut self, _edit: &DroppedEdit) {}

    /// What another member is pointing at or editing now. Nothing vouches for the bytes.
    fn gesture(&mut self, _name: &str, _bytes: &[u8]) {}

    /// Something happened that a player should hear of.
    fn notice(&mut self, _text: &str) {}

    /// Others can join through this peer with this invite, and with no earlier one.
    fn invite(&mut self, _invite: &str) {}

    /// The game's speed, members or pings have changed.
    fn status(&mut self, _status: &Status) {}

    /// A member said something.
    fn chat(&mut self, _name: &str, _text: &str) {}

    /// This much of a slow task is done, such as downloading the world.
    fn progress(&mut self, _task: &'static str, _done: u64, _total: u64) {}

    /// The peers disagreed about the frame that ends at this tick.
    fn desync(&mut self, _tick: Tick) {}

    /// Play is over, and this is how it left the world.
    fn ended(&mut self, _world: &Arc<Frozen>) {}
}

/// Implements [`Watcher`] for a type, given an expression that lists the watchers in it.
macro_rules! forward {
    ([$($generics:tt)*] $type:ty, |$this:ident| $each:expr) => {
        impl<$($generics)*> Watcher for $type {
            fn stepped(&mut self, world: &World, events: &Events) -> io::Result<()> {
                let $this = self;
                $each.into_iter().try_for_each(|it| it.stepped(world, events))
            }

            fn snapshot_request(&mut self) -> Option<Sender<Frozen>> {
                let $this = self;
                $each.into_iter().find_map(|it| it.snapshot_request())
            }

            forward! { @methods |$this| $each;
                started(from: Tick, until: Option<Tick>)
                command_result(command: &Command, refusal: Option<&Refusal>)
                command_dropped(command: &Command, why: &str)
                edit_dropped(edit: &DroppedEdit)
                gesture(name: &str, bytes: &[u8])
                notice(text: &str)
                invite(invite: &str)
                status(status: &Status)
                chat(name: &str, text: &str)
                progress(task: &'static str, done: u64, total: u64)
                desync(tick: Tick)
                ended(world: &Arc<Frozen>)
            }
        }
    };
    (@methods |$this:ident| $each:expr; $($name:ident($($argument:ident: $type:ty),*))*) => {$(
        fn $name(&mut self, $($argument: $type),*) {
            let $this = self;
            $each.into_iter().for_each(|it| it.$name($($argument),*));
        }
    )*};
}

forward!([W: Watcher + ?Sized] &mut W, |one| [&mut **one]);
forward!([W: Watcher] Option<W>, |maybe| maybe.as_mut());
forward!([A: Watcher, B: Watcher] (A, B), |pair| [&mut pair.0 as &mut dyn Watcher, &mut pair.1]);
