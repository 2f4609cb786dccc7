//! The log in a game's folder, to attach to a bug report.
//!
//! The program has one subscriber to `tracing`, which writes to [`GameLog`]. That goes to the folder
//! that was opened last. Lines from before there is one, such as those of joining, are held for it.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::manifest::{EARLIER_LOG, LOG};
use crate::Watcher;

/// Past this size a log begins again, and the one before is kept.
const LOG_BYTES: u64 = 4 << 20;
/// The most that is held while there is no folder.
const HELD_BYTES: usize = 256 << 10;

static STATE: Mutex<State> = Mutex::new(State { open: None, held: Vec::new() });

struct State {
    open: Option<(PathBuf, File)>,
    held: Vec<u8>,
}

fn state() -> MutexGuard<'static, State> {
    STATE.lock().unwrap_or_else(PoisonError::into_inner)
}

impl State {
    fn append(&mut self, bytes: &[u8]) -> io::Result<()> {
        let Some((folder, file)) = &mut self.open else {
            if self.held.len() + bytes.len() > HELD_BYTES {
                self.held.clear();
            }
            return self.held.write_all(bytes);
        };
        if file.metadata()?.len() > LOG_BYTES {
            fs::rename(folder.join(LOG), folder.join(EARLIER_LOG))?;
            *file = File::create(folder.join(LOG))?;
        }
        file.write_all(bytes)
    }
}

/// Writes to the log of the game that is being played. A line that cannot be written is dropped,
/// since play must go on.
pub struct GameLog;

impl Write for GameLog {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let _ = state().append(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Has the log go to a folder, until this is dropped or another is opened.
pub(super) struct OpenLog(PathBuf);

impl OpenLog {
    pub(super) fn in_folder(folder: &Path) -> Self {
        let mut state = state();
        state.open = File::create(folder.join(LOG)).ok().map(|file| (folder.to_owned(), file));
        let held = std::mem::take(&mut state.held);
        let _ = state.append(&held);
        Self(folder.to_owned())
    }
}

impl Drop for OpenLog {
    fn drop(&mut self) {
        state().open.take_if(|(folder, _)| *folder == self.0);
    }
}

/// The `tracing` target of what the player has been told already.
pub const NOTICE_TARGET: &str = "notice";

/// Logs a session's notices. Chat and invites are private, and stay out of the log.
pub(crate) struct NoticeLog;

impl Watcher for NoticeLog {
    fn notice(&mut self, text: &str) {
        tracing::info!(target: NOTICE_TARGET, "{text}");
    }
}
