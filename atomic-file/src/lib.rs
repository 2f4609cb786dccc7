//! Replacing a file so that it is always either the old one or the whole new one.
//!
//! `atomic-write-file` keeps the permissions and syncs both the file and its folder. On Linux its
//! new file has no name until it is whole, so not even a kill leaves one behind. This crate adds
//! what a path that a user typed needs: links are written through, and devices are left alone.

#[cfg(windows)]
mod windows;

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

pub use atomic_write_file::AtomicWriteFile;

/// As many as Linux follows.
const MOST_LINKS: usize = 40;

/// Where a chain of symbolic links ends. Nothing need be there yet.
fn target_of(path: &Path) -> io::Result<PathBuf> {
    let mut target = std::path::absolute(path)?;
    for _ in 0..MOST_LINKS {
        let Ok(link) = fs::read_link(&target) else { return Ok(target) };
        target.pop();
        target.push(link);
    }
    Err(io::Error::other(format!("it leads through more than {MOST_LINKS} symbolic links")))
}

/// A new file that takes the place of `path` when it is committed, and otherwise vanishes.
pub fn create(path: &Path) -> io::Result<AtomicWriteFile> {
    #[cfg(windows)]
    windows::check_name(path).and_then(|()| windows::wait_until_free(path))?;
    if path.metadata().is_ok_and(|existing| !existing.is_file()) {
        return Err(io::Error::other("it is not a regular file"));
    }
    let target = target_of(path)?;
    if !target.parent().is_some_and(Path::is_dir) {
        return Err(io::Error::other("its folder does not exist"));
    }
    AtomicWriteFile::options().read(true).open(target)
}

/// Has `fill` write a new file, which then takes the place of `path` and is returned open.
pub fn write(path: &Path, fill: impl FnOnce(&mut File) -> io::Result<()>) -> io::Result<File> {
    let mut draft = create(path)?;
    fill(draft.as_file_mut())?;
    let file = draft.as_file().try_clone()?;
    draft.commit()?;
    Ok(file)
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    #[test]
    fn a_write_that_fails_leaves_the_old_file_and_nothing_else() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("file");
        fs::write(&path, "earlier").unwrap();
        let failed = write(&path, |file| {
            file.write_all(b"half")?;
            Err(io::Error::other("the disk is full"))
        });
        assert!(failed.is_err());
        assert_eq!(fs::read_to_string(&path).unwrap(), "earlier");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }

    #[test]
    #[cfg(target_os = "linux")]
    fn a_write_that_is_never_cleaned_up_after_leaves_nothing() {
        let folder = tempfile::tempdir().unwrap();
        let mut draft = create(&folder.path().join("file")).unwrap();
        draft.write_all(b"half").unwrap();
        // As after a kill, no destructor runs.
        std::mem::forget(draft);
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
    }

    #[test]
    #[cfg(unix)]
    fn links_and_permissions_stay_even_where_a_link_leads_to_nothing_yet() {
        use std::os::unix::fs::{PermissionsExt, symlink};
        let folder = tempfile::tempdir().unwrap();
        let [link, second, file] = ["link", "away/link", "file"].map(|it| folder.path().join(it));
        fs::create_dir(folder.path().join("away")).unwrap();
        symlink("away/link", &link).unwrap();
        symlink("../file", &second).unwrap();
        write(&link, |file| file.write_all(b"first")).unwrap();
        fs::set_permissions(&file, fs::Permissions::from_mode(0o640)).unwrap();
        write(&link, |file| file.write_all(b"second")).unwrap();

        assert!(link.is_symlink() && second.is_symlink());
        assert_eq!(fs::read_to_string(&file).unwrap(), "second");
        assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o640);

        fs::remove_file(&file).unwrap();
        symlink("link", &file).unwrap();
        assert!(create(&link).unwrap_err().to_string().contains("40 symbolic links"));
    }
}
