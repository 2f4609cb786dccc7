//! StuckTrain the ledgers whose worlds are gone.

use std::collections::{BTreeSet, VecDeque};
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use super::{Search, distinct, entries, extension, identity, world_name};
use crate::ledger;

/// How much of a file is read to tell a ledger from another program's file with that ending.
const HEAD_BYTES: u64 = 4096;
/// The most files and folders looked at for the worlds that share a folder of ledgers.
const MOST_ENTRIES: usize = 100_000;

fn is_ledger(path: &Path) -> bool {
    let mut head = Vec::new();
    extension(path) == "ledger"
        && path.is_file()
        && File::open(path).and_then(|file| file.take(HEAD_BYTES).read_to_end(&mut head)).is_ok()
        && ledger::is_ledger(&String::from_utf8_lossy(&head))
}

impl Search<'_> {
    /// The nearest folder that holds both `ledgers` and the folders that were searched. In place of
    /// the whole file system, it is the current folder.
    fn project(&self, ledgers: &Path) -> Option<PathBuf> {
        let folders: Vec<_> = self.folders.iter().filter_map(|it| it.canonicalize().ok()).collect();
        let (ledgers, current) = (ledgers.canonicalize().ok()?, std::env::current_dir().ok());
        let root = ledgers.ancestors().find(|root| folders.iter().all(|it| it.starts_with(root)));
        root.map(Path::to_owned).into_iter().chain(current).find(|root| root.parent().is_some())
    }

    /// Only a search of a folder says which worlds there are, so worlds that are all given by name
    /// have none.
    pub(super) fn orphans(&self) -> Vec<PathBuf> {
        let kept_apart = self.ledgers.filter(|_| !self.folders.is_empty());
        let seen = self.others.iter().cloned().chain(kept_apart.into_iter().flat_map(entries));
        let owned: BTreeSet<_> = self.subjects.values().map(|it| identity(&it.ledger)).collect();
        let ledgers = distinct(seen.filter(|path| is_ledger(path)));
        let mut orphans: Vec<_> = ledgers.filter(|it| !owned.contains(&identity(it))).collect();
        let Some(folder) = kept_apart else { return orphans };

        // A ledger that is kept apart has only its name to say whose it is, and its folder may also
        // serve worlds that were not asked for.
        orphans.retain(|path| self.subjects.values().all(|it| Some(it.name()) != path.file_stem()));
        let mut queue =
            VecDeque::from_iter(self.project(folder).into_iter().flat_map(|it| entries(&it)));
        for _ in 0..MOST_ENTRIES {
            let Some(path) = queue.pop_front().filter(|_| !orphans.is_empty()) else { break };
            let is_namesake =
                |it: &PathBuf| [path.file_stem(), path.file_name()].contains(&it.file_stem());
            if orphans.iter().any(is_namesake)
                && let Some(name) = world_name(&path)
            {
                orphans.retain(|orphan| orphan.file_stem() != Some(name));
            }
            if !path.is_symlink() {
                queue.extend(entries(&path));
            }
        }
        orphans
    }
}
