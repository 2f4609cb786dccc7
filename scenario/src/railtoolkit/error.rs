//! Why a file was refused.

use std::path::{Path, PathBuf};

/// How many letters of a text from the file a message repeats.
const QUOTED: usize = 60;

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
        let cause = self.cause.replace(char::is_control, "\u{fffd}");
        YamlError { file: file.to_owned(), line: self.line, cause }
    }
}

/// Text from the file, made short and safe enough to show.
pub(super) fn quoted(text: &str) -> String {
    match text.char_indices().nth(QUOTED) {
        Some((cut, _)) => format!("{:?}...", &text[..cut]),
        None => format!("{text:?}"),
    }
}

/// The known name that is the fewest edits away from `name`, and how many.
pub(super) fn nearest<'a>(
    name: &str,
    known: impl IntoIterator<Item = &'a str>,
) -> Option<(usize, &'a str)> {
    // Comparing takes the product of two lengths, so only the starts are compared.
    let start = |text: &str| text.chars().take(QUOTED).collect::<String>().to_lowercase();
    let name = start(name);
    known.into_iter().map(|other| (strsim::osa_distance(&name, &start(other)), other)).min()
}
