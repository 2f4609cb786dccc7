//! The files that were lately played, and where the maps that have been used lie.
//!
//! Both are conveniences. A list that cannot be read is begun again, and one that cannot be
//! written stays as it was.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use replay::MapFile;
use serde::{Deserialize, Serialize};

use super::Home;

const FILE: &str = "recent.json";
const MOST_WORLDS: usize = 12;
const MOST_MAPS: usize = 200;

/// Each list is from the latest.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct Recent {
    worlds: Vec<PathBuf>,
    /// Each with the fingerprint that it had, since a map may be made again under its name.
    maps: Vec<(PathBuf, [u8; 8])>,
}

fn put_first<T: PartialEq>(list: &mut Vec<T>, item: T, most: usize) {
    list.retain(|other| *other != item);
    list.insert(0, item);
    list.truncate(most);
}

/// JSON holds only Unicode.
fn lasting(path: &Path) -> Option<PathBuf> {
    std::path::absolute(path).ok().filter(|path| path.to_str().is_some() && path.is_file())
}

impl Home {
    fn recent(&self) -> Recent {
        let text = fs::read(self.0.join(FILE)).unwrap_or_default();
        serde_json::from_slice(&text).unwrap_or_default()
    }

    fn change_recent(&self, change: impl FnOnce(&mut Recent)) {
        let before = self.recent();
        let mut recent = before.clone();
        change(&mut recent);
        if let Some(text) = serde_json::to_vec(&recent).ok().filter(|_| recent != before) {
            let _ = fs::create_dir_all(&self.0)
                .and_then(|()| atomic_file::write(&self.0.join(FILE), |it| it.write_all(&text)));
        }
    }

    /// The worlds and recordings that were last opened or saved and are still there, latest first.
    pub fn recent_worlds(&self) -> Vec<PathBuf> {
        self.recent().worlds.into_iter().filter(|path| path.is_file()).collect()
    }

    /// Puts a file at the head of those.
    pub fn remember_world(&self, path: &Path) {
        if let Some(path) = lasting(path) {
            self.change_recent(|recent| put_first(&mut recent.worlds, path, MOST_WORLDS));
        }
    }

    /// The places where a map has been seen, latest first.
    pub fn places_of(&self, map: &MapFile) -> Vec<PathBuf> {
        let maps = self.recent().maps.into_iter();
        maps.filter(|(_, fingerprint)| *fingerprint == map.fingerprint).map(|it| it.0).collect()
    }

    /// What a save is to call the map at `path`, which can from now on be found by that.
    pub fn remember_map(&self, path: &Path) -> Option<MapFile> {
        let map = MapFile::of(path)?;
        if let Some(path) = lasting(path) {
            self.change_recent(|it| put_first(&mut it.maps, (path, map.fingerprint), MOST_MAPS));
        }
        Some(map)
    }
}
