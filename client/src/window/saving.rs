//! Saving the world, and knowing whether it needs saving.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use hashes::Hash;
use sim_deterministic::World;

use crate::errand::Errand;
use crate::session::Session;

/// Writes a world to a file, or says why not.
pub type Writer = fn(&mut World, &Path) -> Result<(), String>;

fn design(session: &Session) -> Option<Hash> {
    Some(session.sight.as_ref()?.railway.world().design_hash())
}

#[derive(Default)]
pub(super) struct Saving {
    /// The design as it was opened or last saved.
    kept: Option<Hash>,
    /// Where it was last saved.
    path: Option<PathBuf>,
    writing: Errand<Result<(PathBuf, Hash), String>>,
}

impl Saving {
    /// Where to save without asking.
    pub(super) fn path(&self, session: &Session) -> Option<PathBuf> {
        self.path.clone().or_else(|| session.file.clone())
    }

    /// Time passing is not work, and a recording's edits are in the recording.
    pub(super) fn is_needed(&self, session: &Session) -> bool {
        session.timeline.is_none() && self.kept.zip(design(session)).is_some_and(|(a, b)| a != b)
    }

    pub(super) fn start(&mut self, session: &Session, path: PathBuf, write: Writer) {
        let Some(sight) = session.sight.as_ref().filter(|_| !self.writing.is_out()) else { return };
        let (copy, railway) = (session.world(), Arc::clone(&sight.railway));
        self.writing = Errand::start(move || {
            // A game that has ended leaves only the window's copy, as of its last edit.
            let mut world = copy().unwrap_or_else(|| railway.world().clone());
            write(&mut world, &path)?;
            Ok((path, world.design_hash()))
        });
    }

    pub(super) fn is_writing(&self) -> bool {
        self.writing.is_out()
    }

    /// Says how a save has ended, once.
    pub(super) fn listen(
        &mut self,
        session: &Session,
        context: &egui::Context,
    ) -> Option<Result<PathBuf, String>> {
        self.kept = self.kept.or_else(|| design(session));
        Some(self.writing.answer(context)?.map(|(path, design)| {
            (self.kept, self.path) = (Some(design), Some(path.clone()));
            path
        }))
    }
}
