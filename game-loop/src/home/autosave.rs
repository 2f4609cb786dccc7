//! Saving now and then, off the frame loop.

use std::fs;
use std::path::{Path, PathBuf};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use hashes::Hash;
use replay::{FileError, Scenery};
use sim_deterministic::{Frozen, World};

use super::SharedLabel;
use crate::Watcher;

/// How many saves are kept.
pub(super) const KEPT: u32 = 5;

/// The newest is number 1, and number 0 is on its way there.
pub(super) fn name(number: u32) -> String {
    format!("autosave-{number}.ilk")
}

/// The same for the worlds that were given up when a split game became one again.
pub(super) fn split_name(number: u32) -> String {
    format!("autosave-split-{number}.ilk")
}

pub(super) struct Autosaver {
    folder: PathBuf,
    label: SharedLabel,
    interval: Duration,
    last: Instant,
    saving: Option<JoinHandle<Result<(), FileError>>>,
    /// The hash of the newest save. Copies of a paused world would only push older states out.
    saved: Option<Hash>,
}

/// No older save is moved until the new one is whole.
pub(super) fn rotate(
    folder: &Path,
    name: fn(u32) -> String,
    (world, scenery): (&Frozen, Option<Scenery>),
) -> Result<(), FileError> {
    let numbered = |number: u32| folder.join(name(number));
    replay::save_frozen(world, scenery.as_ref(), &numbered(0))?;
    for number in (0..KEPT).rev().filter(|&number| numbered(number).exists()) {
        fs::rename(numbered(number), numbered(number + 1))?;
    }
    Ok(())
}

impl Autosaver {
    pub(super) fn new(folder: PathBuf, label: SharedLabel, interval: Duration) -> Self {
        Self { folder, label, interval, last: Instant::now(), saving: None, saved: None }
    }

    pub(super) fn tend(&mut self, world: &mut World, watcher: &mut dyn Watcher) {
        if self.saving.as_ref().is_some_and(JoinHandle::is_finished) {
            self.collect(watcher);
        }
        if self.saving.is_none() && self.last.elapsed() >= self.interval {
            self.begin(world);
        }
    }

    /// Has the next be made at once, since the last is of a world that has been given up.
    pub(super) fn hurry(&mut self) {
        self.last = self.last.checked_sub(self.interval).unwrap_or(self.last);
    }

    pub(super) fn finish(&mut self, world: &mut World, watcher: &mut dyn Watcher) {
        self.collect(watcher);
        self.begin(world);
        self.collect(watcher);
    }

    fn begin(&mut self, world: &mut World) {
        self.last = Instant::now();
        if self.saved.replace(world.hash()) != self.saved {
            let (folder, world) = (self.folder.clone(), world.freeze());
            let scenery = self.label.scenery();
            self.saving = Some(thread::spawn(move || rotate(&folder, name, (&world, scenery))));
        }
    }

    fn collect(&mut self, watcher: &mut dyn Watcher) {
        let saved = self.saving.take().map(|saving| saving.join().expect("saving does not panic"));
        if let Some(Err(error)) = saved {
            self.saved = None;
            watcher.notice(&format!("cannot autosave in {:?}: {error}", self.folder));
        }
    }
}
