//! The home folder, where a user's identities are kept and where play is kept safe.
//!
//! Each time that a world is played, alone or in a game, a [`GameFolder`] makes a folder under `games/`
//! and records and autosaves there. A `manifest` says whether play ended as its player meant it to.
//! If it did not, the folder is [`Unfinished`] and can be continued, or if it was shared can
//! `rejoin` its game. `pruning` bounds the whole. The window keeps a game's `label` up to date, and
//! `recent` lists the files that it has used.

mod autosave;
mod game_folder;
mod identities;
mod label;
mod log;
mod manifest;
mod pruning;
mod recent;
mod rejoin;
#[cfg(test)]
mod tests;
mod unfinished;

use std::io;
use std::path::{Path, PathBuf};

pub(crate) use self::game_folder::{FolderOptions, GameFolder};
pub(crate) use self::identities::IdentityLock;
pub use self::label::{Label, SharedLabel};
pub(crate) use self::log::NoticeLog;
pub use self::log::{GameLog, NOTICE_TARGET};
pub(crate) use self::rejoin::Rejoin;
pub use self::unfinished::Unfinished;

/// The environment variable that names the home folder.
pub const HOME_VARIABLE: &str = "INTERLOCK_HOME";
/// The most letters of a player's name in a file's.
const NAME_LETTERS: usize = 24;

/// Why the home folder could not be used.
#[derive(Debug, thiserror::Error)]
pub enum HomeError {
    /// The system has no place for a user's data.
    #[error("set {HOME_VARIABLE} to a folder for games")]
    Unknown,
    /// Something in it could not be read or written.
    #[error("cannot use {0:?}: {1}; {HOME_VARIABLE} can name another folder")]
    Unusable(PathBuf, io::Error),
    /// Unfinished play could not be taken up.
    #[error("cannot continue from {0:?}: {1}")]
    NotContinued(PathBuf, String),
}

/// A home folder. It need not exist yet.
#[derive(Clone, Debug)]
pub struct Home(PathBuf);

fn unusable(path: &Path) -> impl FnOnce(io::Error) -> HomeError {
    move |error| HomeError::Unusable(path.to_owned(), error)
}

/// A name as part of a file's.
fn plain(name: &str) -> String {
    name.chars().take(NAME_LETTERS).map(|it| if it.is_alphanumeric() { it } else { '_' }).collect()
}

/// `stem`, and then `stem-2`, `stem-3` and so on.
fn numbered(stem: &str, number: u32) -> String {
    if number == 1 { stem.to_owned() } else { format!("{stem}-{number}") }
}

impl Home {
    /// This user's.
    pub fn find() -> Result<Self, HomeError> {
        let given = std::env::var_os(HOME_VARIABLE).filter(|it| !it.is_empty()).map(PathBuf::from);
        let folder = given.or_else(|| Some(dirs::data_local_dir()?.join("interlock")));
        folder.map(Self).ok_or(HomeError::Unknown)
    }

    /// Where generated regions are kept.
    pub fn regions(&self) -> PathBuf {
        self.0.join("regions")
    }

    /// A folder for a city of this name, where there is nothing yet.
    pub fn new_city(&self, name: &str) -> PathBuf {
        let folder = |number| self.0.join("cities").join(numbered(&plain(name), number));
        (1..).map(folder).find(|folder| !folder.exists()).expect("some number is free")
    }

    /// Where the player's blueprints are kept.
    pub fn blueprints(&self) -> PathBuf {
        self.0.join("blueprints")
    }

    /// The file of the window's settings.
    pub fn settings(&self) -> PathBuf {
        self.0.join("settings.toml")
    }

    fn games(&self) -> PathBuf {
        self.0.join("games")
    }

    /// Whether a file is one that Interlock named and may delete, and so no place for a user's save.
    pub fn is_automatic(&self, file: &Path) -> bool {
        let Ok(file) = file.canonicalize() else { return false };
        let is_under = |folder: PathBuf| folder.canonicalize().is_ok_and(|it| file.starts_with(it));
        is_under(self.regions())
            || is_under(self.games()) && manifest::own_files().any(|name| file.ends_with(name))
    }
}
