//! What a game's folder says of itself, and the lock that shows that it is in use.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::{Home, Label, autosave};

pub(super) const RECORDING: &str = "game.ilr";
/// What was recorded before [`RECORDING`] last began again.
pub(super) const EARLIER_RECORDING: &str = "earlier.ilr";
pub(super) const LOG: &str = "game.log";
pub(super) const EARLIER_LOG: &str = "earlier.log";
pub(super) const REJOIN: &str = "rejoin.json";
const MANIFEST: &str = "game.json";
const LOCK: &str = "game.lock";

/// The name of every file that Interlock puts in a game's folder and may delete, the manifest last.
pub(super) fn own_files() -> impl Iterator<Item = String> {
    let others =
        [RECORDING, EARLIER_RECORDING, LOG, EARLIER_LOG, REJOIN, LOCK, MANIFEST].map(str::to_owned);
    (0..=autosave::KEPT).flat_map(|it| [autosave::name(it), autosave::split_name(it)]).chain(others)
}

pub(super) fn holds_a_world(own_file: &str) -> bool {
    ![LOG, EARLIER_LOG, REJOIN, LOCK, MANIFEST].contains(&own_file)
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Manifest {
    /// The name that the folder was given. A user who renames it has made it their own.
    pub(super) folder: String,
    /// Whether it is to be offered for continuing, once nothing is playing in it.
    pub(super) is_unfinished: bool,
    #[serde(flatten)]
    pub(super) label: Label,
}

impl Manifest {
    pub(super) fn read(folder: &Path) -> Option<Self> {
        serde_json::from_slice(&fs::read(folder.join(MANIFEST)).ok()?).ok()
    }

    pub(super) fn write(&self, folder: &Path) -> io::Result<()> {
        let text = serde_json::to_string_pretty(self)? + "\n";
        atomic_file::write(&folder.join(MANIFEST), |file| file.write_all(text.as_bytes())).map(drop)
    }
}

/// Marks a folder as in use until the file is closed, which even a kill does.
pub(super) fn lock(folder: &Path) -> io::Result<File> {
    let file = File::create(folder.join(LOCK))?;
    file.lock()?;
    Ok(file)
}

pub(super) fn is_in_use(folder: &Path) -> bool {
    File::open(folder.join(LOCK)).is_ok_and(|file| file.try_lock_shared().is_err())
}

/// A game's folder in which nothing is playing.
#[derive(Clone, Debug)]
pub(super) struct PastGame {
    pub(super) folder: PathBuf,
    pub(super) manifest: Manifest,
    pub(super) last_played: SystemTime,
    /// The size of Interlock's own files in it.
    pub(super) bytes: u64,
}

impl PastGame {
    fn read(folder: PathBuf) -> Option<Self> {
        let manifest = Manifest::read(&folder).filter(|_| !is_in_use(&folder))?;
        let worlds = own_files().filter(|name| holds_a_world(name));
        let files: Vec<_> = worlds.filter_map(|name| folder.join(name).metadata().ok()).collect();
        let last_played = files.iter().filter_map(|file| file.modified().ok()).max();
        Some(Self {
            last_played: last_played.unwrap_or(SystemTime::UNIX_EPOCH),
            bytes: files.iter().map(fs::Metadata::len).sum(),
            folder,
            manifest,
        })
    }
}

impl Home {
    /// The folders that have a manifest, from the last played.
    pub(super) fn past_games(&self) -> Vec<PastGame> {
        let entries = fs::read_dir(self.games()).into_iter().flatten().flatten();
        let mut games: Vec<_> = entries.filter_map(|entry| PastGame::read(entry.path())).collect();
        games.sort_by(|a, b| (b.last_played, &b.folder).cmp(&(a.last_played, &a.folder)));
        games
    }
}
