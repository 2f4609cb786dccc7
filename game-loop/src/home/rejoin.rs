//! What a window leaves in its game's folder, so that Continue can rejoin the game after a crash.
//! It is as secret as an invite, and is deleted once the folder is no longer offered.

use std::collections::VecDeque;
use std::fs;
use std::io::{self, Write};
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::manifest::REJOIN;

const CHAT_LINES: usize = 100;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Rejoin {
    pub(crate) name: String,
    pub(crate) advertise: Option<String>,
    /// Whether the router was asked for the port.
    pub(crate) forwards_port: bool,
    /// The password itself is never kept.
    pub(crate) has_password: bool,
    /// It is empty while nobody else has been in the game.
    pub(crate) ticket: Vec<u8>,
    /// Whether this world may have edits that the others' lacks.
    pub(crate) is_apart: bool,
    /// Who said what, from the oldest.
    pub(crate) chat: VecDeque<(String, String)>,
}

impl Rejoin {
    pub(crate) fn hear(&mut self, name: &str, text: &str) {
        self.chat.push_back((name.to_owned(), text.to_owned()));
        self.chat.drain(..self.chat.len().saturating_sub(CHAT_LINES));
    }

    pub(super) fn read(folder: &Path) -> Option<Self> {
        serde_json::from_slice(&fs::read(folder.join(REJOIN)).ok()?).ok()
    }

    pub(super) fn write(&self, folder: &Path) -> io::Result<()> {
        if self.ticket.is_empty() {
            Self::delete(folder);
            return Ok(());
        }
        let text = serde_json::to_vec(self)?;
        let fill = |file: &mut fs::File| {
            #[cfg(unix)]
            file.set_permissions(std::os::unix::fs::PermissionsExt::from_mode(0o600))?;
            file.write_all(&text)
        };
        atomic_file::write(&folder.join(REJOIN), fill).map(drop)
    }

    pub(super) fn delete(folder: &Path) {
        let _ = fs::remove_file(folder.join(REJOIN));
    }
}
