//! What Windows adds: names that are not those of files, and files that another program holds.

use std::fs::File;
use std::io;
use std::os::windows::fs::OpenOptionsExt;
use std::path::Path;
use std::time::{Duration, Instant};

/// Virus scanners and indexers open each new file for a moment.
const PATIENCE: Duration = Duration::from_secs(2);
const RETRY_INTERVAL: Duration = Duration::from_millis(50);
const DELETE_ACCESS: u32 = 0x0001_0000;
const ERROR_SHARING_VIOLATION: i32 = 32;

/// Refuses a name that would go to a device, to a hidden stream of another file, or to another name.
pub(crate) fn check_name(path: &Path) -> io::Result<()> {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_ascii_uppercase();
    let stem = name.split('.').next().unwrap_or_default().trim_end();
    let why = match stem.as_bytes() {
        b"CON"
        | b"PRN"
        | b"AUX"
        | b"NUL"
        | [b'C', b'O', b'M', b'1'..=b'9']
        | [b'L', b'P', b'T', b'1'..=b'9'] => format!("Windows keeps the name {stem} for a device"),
        _ if name.contains(|letter| "<>:\"|?*".contains(letter) || letter < ' ') => {
            "on Windows a file's name cannot have any of < > : \" | ? *".to_owned()
        }
        _ if name.ends_with(['.', ' ']) => {
            "on Windows a file's name cannot end in a dot or a space".to_owned()
        }
        _ => return Ok(()),
    };
    Err(io::Error::other(why))
}

/// Waits a little for other programs to let `path` be replaced.
pub(crate) fn wait_until_free(path: &Path) -> io::Result<()> {
    let began = Instant::now();
    let is_held = |error: io::Error| error.raw_os_error() == Some(ERROR_SHARING_VIOLATION);
    while File::options().access_mode(DELETE_ACCESS).open(path).is_err_and(is_held) {
        if began.elapsed() > PATIENCE {
            return Err(io::Error::other("another program has it open; close it there"));
        }
        std::thread::sleep(RETRY_INTERVAL);
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::io::Write;

    use super::*;
    use crate::write;

    #[test]
    fn names_of_devices_and_streams_are_refused_and_nothing_is_written() {
        let folder = tempfile::tempdir().unwrap();
        let save = |name: &str| write(&folder.path().join(name), |file| file.write_all(b"world"));
        for (name, why) in [
            ("con.ilk", "device"),
            ("Lpt1 .a.ilk", "device"),
            ("08:00.ilk", "any of"),
            ("why?.ilk", "any of"),
            ("city.", "a dot"),
        ] {
            assert!(save(name).unwrap_err().to_string().contains(why), "{name}");
        }
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
        ["console.ilk", "com10.ilk", "三宮 2.ilk"]
            .into_iter()
            .for_each(|it| drop(save(it).unwrap()));
    }

    #[test]
    fn a_file_that_another_program_holds_is_waited_for_and_then_left_as_it_is() {
        const SHARE_READ: u32 = 1;
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("calls.csv");
        fs::write(&path, "earlier").unwrap();
        let held = File::options().read(true).share_mode(SHARE_READ).open(&path).unwrap();
        let save = || write(&path, |file| file.write_all(b"later"));
        assert!(save().unwrap_err().to_string().contains("another program has it open"));
        assert_eq!(fs::read_to_string(&path).unwrap(), "earlier");

        std::thread::spawn(move || {
            std::thread::sleep(RETRY_INTERVAL);
            drop(held);
        });
        save().unwrap();
        assert_eq!(fs::read_to_string(&path).unwrap(), "later");
    }
}
