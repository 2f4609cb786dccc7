//! Bounding the size of `games/`.
//!
//! Only files that Interlock named are deleted, and only in folders that have a manifest and the
//! name that they were given. Unfinished edits are never deleted.

use std::fs;
use std::path::Path;

use super::manifest::{self, PastGame};
use super::{Home, autosave};

/// A limit on some folders, and then what is left of it.
#[derive(Clone, Copy)]
pub(super) struct Quota {
    pub(super) folders: usize,
    pub(super) bytes: u64,
}

/// The latest games are kept whole.
pub(super) const WHOLE: Quota = Quota { folders: 20, bytes: 1 << 30 };
/// Of older games in which something was edited, the last autosave is kept.
pub(super) const LAST_STATES: Quota = Quota { folders: 1000, bytes: 1 << 30 };

impl Quota {
    /// The folder that uses up the bytes still fits, so the latest always does.
    fn take(&mut self, bytes: u64) -> bool {
        let fits = self.folders > 0 && self.bytes > 0;
        (self.folders, self.bytes) =
            (self.folders.saturating_sub(1), self.bytes.saturating_sub(bytes));
        fits
    }
}

fn delete(folder: &Path, is_deleted: impl Fn(&str) -> bool) {
    for name in manifest::own_files().filter(|name| is_deleted(name)) {
        let _ = fs::remove_file(folder.join(name));
    }
    // This fails, as it should, if anything else is there.
    let _ = fs::remove_dir(folder);
}

impl Home {
    pub(super) fn prune(&self, mut whole: Quota, mut last_states: Quota) {
        for PastGame { folder, manifest, bytes, .. } in self.past_games() {
            let is_edited = manifest.label.is_edited;
            let is_users =
                !folder.ends_with(&manifest.folder) || is_edited && manifest.is_unfinished;
            if is_users || whole.take(bytes) {
                continue;
            }
            // A game that was killed early has no autosave.
            let last = [autosave::name(1), manifest::RECORDING.to_owned()].map(|name| {
                let file = folder.join(&name).metadata().ok()?;
                Some((name, file.len()))
            });
            match last.into_iter().flatten().next() {
                Some((last, bytes)) if is_edited && last_states.take(bytes) => {
                    delete(&folder, |name| name != last && manifest::holds_a_world(name));
                }
                _ => delete(&folder, |_| true),
            }
        }
    }
}
