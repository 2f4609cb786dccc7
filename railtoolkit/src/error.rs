//! Why a file was refused.

use std::path::{Path, PathBuf};

use sim_deterministic::escape::printable;

/// A railtoolkit file that cannot be used. Its message holds no control characters.
#[derive(Debug, thiserror::Error)]
#[error("{file:?}{}: {cause}", line.map(|line| format!(", line {line}")).unwrap_or_default())]
pub struct YamlError {
    file: PathBuf,
    line: Option<u64>,
    cause: String,
}

/// An error that does not know its file yet.
pub(super) struct Fault {
    pub(super) line: Option<u64>,
    pub(super) cause: String,
}

impl Fault {
    pub(super) fn of_whole_file(cause: impl ToString) -> Self {
        Self { line: None, cause: cause.to_string() }
    }

    pub(super) fn in_file(self, file: &Path) -> YamlError {
        YamlError { file: file.to_owned(), line: self.line, cause: printable(&self.cause) }
    }
}
