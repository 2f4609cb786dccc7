//! Saving the world, and knowing whether it needs saving.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use hashes::Hash;

use super::Keeper;
use crate::background_task::BackgroundTask;
use crate::viewer::{CRASHED, Viewer};

fn design(session: &Viewer) -> Option<Hash> {
    Some(session.snapshot.as_ref()?.railway.world().design().hash())
}

#[derive(Default)]
pub(super) struct Saving {
    /// The design as it was opened or last saved.
    kept: Option<Hash>,
    /// Where it was last saved.
    path: Option<PathBuf>,
    writing: BackgroundTask<Result<(PathBuf, Hash), String>>,
}

/// A scenario has no trains under way, no passengers and no money, so it does not stand for a save.
pub(super) fn keeps_everything(path: &Path) -> bool {
    !path.extension().is_some_and(|it| it.eq_ignore_ascii_case("toml"))
}

impl Saving {
    /// Where to save without asking.
    pub(super) fn path(&self, session: &Viewer) -> Option<PathBuf> {
        self.path.clone().or_else(|| session.file.clone())
    }

    /// Time passing is not work, and a recording's edits are in the recording.
    pub(super) fn is_needed(&self, session: &Viewer) -> bool {
        let is_edited = self.kept.zip(design(session)).is_some_and(|(a, b)| a != b);
        session.timeline.is_none() && (is_edited || session.began_unsaved && self.path.is_none())
    }

    pub(super) fn start(&mut self, session: &Viewer, path: PathBuf, keeper: &Arc<dyn Keeper>) {
        if session.snapshot.is_none() || self.writing.is_out() {
            return;
        }
        let (copy, keeper) = (session.world(), Arc::clone(keeper));
        self.writing = BackgroundTask::start(move || {
            let mut world = copy().ok_or_else(|| format!("cannot save: {CRASHED}"))?;
            keeper.save(&mut world, &path)?;
            Ok((path, world.design().hash()))
        });
    }

    pub(super) fn is_writing(&self) -> bool {
        self.writing.is_out()
    }

    /// Says how a save has ended, once.
    pub(super) fn listen(
        &mut self,
        session: &Viewer,
        context: &egui::Context,
    ) -> Option<Result<PathBuf, String>> {
        self.kept = self.kept.or_else(|| design(session));
        Some(self.writing.answer(context)?.map(|(path, design)| {
            if keeps_everything(&path) {
                (self.kept, self.path) = (Some(design), Some(path.clone()));
            }
            path
        }))
    }
}
