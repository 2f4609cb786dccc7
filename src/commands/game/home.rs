//! The folder in which a user's identities and games are kept.

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

use net_lockstep::Identity;

use crate::report::Failure;

pub(crate) const HOME_VARIABLE: &str = "INTERLOCK_HOME";
/// The most letters of a player's name in a folder's.
const NAME_LETTERS: usize = 24;

pub(super) struct Home {
    folder: PathBuf,
    /// Locked while this program uses the identity in it.
    _key_file: File,
}

fn unusable(path: &Path, error: &io::Error) -> Failure {
    Failure::input(format!("cannot use {path:?}: {error}; {HOME_VARIABLE} can name another folder"))
}

pub(crate) fn home_folder() -> Result<PathBuf, Failure> {
    let given = std::env::var_os(HOME_VARIABLE).filter(|it| !it.is_empty()).map(PathBuf::from);
    let folder = given.or_else(|| Some(dirs::data_local_dir()?.join("interlock")));
    folder.ok_or_else(|| Failure::input(format!("set {HOME_VARIABLE} to a folder for games")))
}

/// A name as part of a file's.
fn plain(name: &str) -> String {
    name.chars().take(NAME_LETTERS).map(|it| if it.is_alphanumeric() { it } else { '_' }).collect()
}

/// `stem`, and then `stem-2`, `stem-3` and so on.
fn numbered(stem: &str, number: u32) -> String {
    if number == 1 { stem.to_owned() } else { format!("{stem}-{number}") }
}

/// The identity in a file, which is made if need be, unless another program is using it.
fn claim(path: &Path) -> io::Result<Option<(File, Identity)>> {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    let mut file = options.read(true).append(true).create(true).open(path)?;
    match file.try_lock() {
        Err(TryLockError::WouldBlock) => return Ok(None),
        locked => locked?,
    }
    let mut kept = Vec::new();
    (&file).take(64).read_to_end(&mut kept)?;
    let identity = match kept.as_slice().try_into() {
        Ok(secret) => Identity::from_secret(secret),
        Err(_) if kept.is_empty() => {
            let identity = Identity::generate();
            file.write_all(identity.secret())?;
            identity
        }
        Err(_) => {
            return Err(io::Error::other("it is damaged, and deleting it makes a new identity"));
        }
    };
    Ok(Some((file, identity)))
}

impl Home {
    /// Each name has an identity of its own, and a spare for each copy that runs at the same time.
    pub(super) fn open(name: &str) -> Result<(Self, Identity), Failure> {
        let folder = home_folder()?;
        let keys = folder.join("identities");
        fs::create_dir_all(&keys).map_err(|error| unusable(&keys, &error))?;
        // Names that differ only in case or punctuation are still different players.
        let stem = format!("{}-{:.8}", plain(name), hashes::Hash::of(name.as_bytes()).to_string());
        let mut number = 1;
        loop {
            let path = keys.join(format!("{}.key", numbered(&stem, number)));
            match claim(&path).map_err(|error| unusable(&path, &error))? {
                Some((_key_file, identity)) => return Ok((Self { folder, _key_file }, identity)),
                None => number += 1,
            }
        }
    }

    /// Makes the folder for one visit to a game.
    pub(super) fn new_game(&self, name: &str) -> Result<PathBuf, Failure> {
        let games = self.folder.join("games");
        fs::create_dir_all(&games).map_err(|error| unusable(&games, &error))?;
        let stem = format!("{}-{}", chrono::Local::now().format("%Y-%m-%d-%H%M%S"), plain(name));
        let mut number = 1;
        loop {
            let path = games.join(numbered(&stem, number));
            match fs::create_dir(&path) {
                Ok(()) => return Ok(path),
                Err(error) if error.kind() == ErrorKind::AlreadyExists => number += 1,
                Err(error) => return Err(unusable(&path, &error)),
            }
        }
    }
}
