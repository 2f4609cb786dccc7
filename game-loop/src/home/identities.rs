//! The secret keys by which a game knows a player again.

use std::fs::{self, File, TryLockError};
use std::io::{self, Read, Write};
use std::path::Path;

use net_lockstep::Identity;

use super::{Home, HomeError, numbered, plain, unusable};

/// Keeps other programs from using an identity, until it is dropped.
pub(crate) struct IdentityLock {
    _key_file: File,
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
    pub(crate) fn identity(&self, name: &str) -> Result<(Identity, IdentityLock), HomeError> {
        let keys = self.0.join("identities");
        fs::create_dir_all(&keys).map_err(unusable(&keys))?;
        // Names that differ only in case or punctuation are still different players.
        let stem = format!("{}-{:.8}", plain(name), hashes::Hash::of(name.as_bytes()).to_string());
        let mut number = 1;
        loop {
            let path = keys.join(format!("{}.key", numbered(&stem, number)));
            match claim(&path).map_err(unusable(&path))? {
                Some((_key_file, identity)) => return Ok((identity, IdentityLock { _key_file })),
                None => number += 1,
            }
        }
    }
}
