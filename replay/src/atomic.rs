//! Replacing a file so that it is always either the old one or the whole new one.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

/// A new file that is removed unless it is given a name.
pub(crate) fn draft_in(folder: &Path) -> io::Result<NamedTempFile> {
    tempfile::Builder::new().prefix(".interlock-").make_in(folder, |path| File::create_new(path))
}

/// A new file in the folder of `path`, and the file that it is to replace.
fn draft_of(path: &Path) -> io::Result<(NamedTempFile, PathBuf)> {
    // A link is written through. A device or a folder must never be renamed over.
    let target = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    let existing = target.metadata().ok();
    let folder = match target.parent() {
        Some(folder) if existing.as_ref().is_none_or(|existing| existing.is_file()) => folder,
        _ => return Err(io::Error::other("it is not a regular file")),
    };
    if !folder.is_dir() {
        return Err(io::Error::other("its folder does not exist"));
    }
    let draft = draft_in(folder)?;
    if let Some(existing) = existing {
        draft.as_file().set_permissions(existing.permissions())?;
    }
    Ok((draft, target))
}

/// Fails as [`write_atomically`] would for want of a place to write, before long work is spent.
pub fn check_writable(path: &Path) -> io::Result<()> {
    draft_of(path).map(drop)
}

/// Has `write` fill a new file, which then takes the place of `path` and is returned open.
pub fn write_atomically(
    path: &Path,
    write: impl FnOnce(&mut File) -> io::Result<()>,
) -> io::Result<File> {
    let (mut draft, target) = draft_of(path)?;
    write(draft.as_file_mut())?;
    draft.as_file().sync_all()?;
    Ok(draft.persist(target)?)
}
