//! Saving now and then, off the frame loop.

use std::fs;
use std::path::{Path, PathBuf};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use replay::FileError;
use sim_deterministic::{Frozen, World};

use crate::Watcher;

/// How many saves are kept.
const KEPT: u32 = 5;

/// Where and how often a live game is saved. It is also saved when this peer goes.
#[derive(Clone, Debug)]
pub struct Autosave {
    /// The folder for `autosave-1.ilk`, which is the newest, to `autosave-5.ilk`.
    pub folder: PathBuf,
    /// The real time between saves.
    pub interval: Duration,
}

pub(super) struct Autosaver {
    plan: Autosave,
    last: Instant,
    saving: Option<JoinHandle<Result<(), FileError>>>,
}

/// No older save is moved until the new one is whole.
fn rotate(folder: &Path, world: &Frozen) -> Result<(), FileError> {
    let numbered = |number: u32| folder.join(format!("autosave-{number}.ilk"));
    replay::save_frozen(world, &numbered(0))?;
    for number in (0..KEPT).rev().filter(|&number| numbered(number).exists()) {
        fs::rename(numbered(number), numbered(number + 1))?;
    }
    Ok(())
}

impl Autosaver {
    pub(super) fn new(plan: Autosave) -> Self {
        Self { plan, last: Instant::now(), saving: None }
    }

    pub(super) fn tend(&mut self, world: &mut World, watcher: &mut dyn Watcher) {
        if self.saving.as_ref().is_some_and(JoinHandle::is_finished) {
            self.collect(watcher);
        }
        if self.saving.is_none() && self.last.elapsed() >= self.plan.interval {
            self.begin(world);
        }
    }

    pub(super) fn finish(&mut self, world: &mut World, watcher: &mut dyn Watcher) {
        self.collect(watcher);
        self.begin(world);
        self.collect(watcher);
    }

    fn begin(&mut self, world: &mut World) {
        let (folder, world) = (self.plan.folder.clone(), world.freeze());
        self.saving = Some(thread::spawn(move || rotate(&folder, &world)));
        self.last = Instant::now();
    }

    fn collect(&mut self, watcher: &mut dyn Watcher) {
        let saved = self.saving.take().map(|saving| saving.join().expect("saving does not panic"));
        if let Some(Err(error)) = saved {
            watcher.notice(&format!("cannot autosave in {:?}: {error}", self.plan.folder));
        }
    }
}
