//! What a command has to say, as text or as JSON, and its exit code.

use std::fmt::Display;
use std::io::Write;
use std::path::Path;
use std::process::ExitCode;

use game_loop::LoopError;
use game_loop::session::SessionError;
use net_lockstep::ErrorKind;
use replay::FileError;
use serde_json::{Map, Value};
use sim_deterministic::escape::{printable_lines, with_unicode_escapes};

/// How many entries of a list the text form shows.
const LISTED: usize = 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Exit {
    Difference = 1,
    BadInput = 2,
    OtherVersion = 3,
    GameLost = 4,
    /// As for any other panic.
    #[cfg(feature = "gui")]
    Crashed = 101,
    /// What a shell reports for a program that Ctrl-C ended.
    Interrupted = 130,
}

#[derive(Debug)]
pub(crate) struct Failure {
    pub(crate) exit: Exit,
    pub(crate) message: String,
}

fn exit_of(error: &FileError) -> Exit {
    match error {
        FileError::Version { .. } | FileError::Newer(_) => Exit::OtherVersion,
        FileError::DoesNotReplay(_) => Exit::Difference,
        _ => Exit::BadInput,
    }
}

impl Failure {
    pub(crate) fn input(message: impl Display) -> Self {
        Self { exit: Exit::BadInput, message: message.to_string() }
    }

    /// A failure to `read` or `write` a file.
    pub(crate) fn file(verb: &str, path: &Path, error: impl Into<FileError>) -> Self {
        let error = error.into();
        Self { exit: exit_of(&error), message: format!("cannot {verb} {path:?}: {error}") }
    }
}

impl From<SessionError> for Failure {
    fn from(error: SessionError) -> Self {
        let exit = match &error {
            SessionError::Input(_) | SessionError::Text(_) | SessionError::Home(_) => {
                Exit::BadInput
            }
            SessionError::Read(_, error) | SessionError::Write(_, error) => exit_of(error),
            SessionError::Loop(error) => match error {
                LoopError::Paranoid(..) => Exit::Difference,
                LoopError::Snapshot(error) => exit_of(error),
                LoopError::NotBegun(_) => Exit::GameLost,
                LoopError::Net(error) => match error.kind() {
                    ErrorKind::Usage => Exit::BadInput,
                    ErrorKind::Version => Exit::OtherVersion,
                    ErrorKind::Lost => Exit::GameLost,
                },
                LoopError::Recording(..) | LoopError::Watcher(_) | LoopError::Unrecorded(_) => {
                    Exit::BadInput
                }
            },
        };
        Self { exit, message: error.to_string() }
    }
}

#[derive(Default)]
pub(crate) struct Report {
    fields: Map<String, Value>,
    /// The first decides the exit code.
    failures: Vec<Failure>,
    /// Our own text, to be printed as it is in place of the fields.
    verbatim: Option<String>,
}

impl From<Failure> for Report {
    fn from(failure: Failure) -> Self {
        Self { failures: vec![failure], ..Self::default() }
    }
}

/// Writes a line to standard error. If nobody is listening, the work still goes on.
pub(crate) fn say(text: &str) {
    let _ = writeln!(std::io::stderr(), "{}", printable_lines(text));
}

fn in_words(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Array(items) => items.iter().map(in_words).collect::<Vec<_>>().join(", "),
        Value::Object(fields) => {
            // Words speak for themselves, but a number or a later name needs its key.
            let present = fields.iter().filter(|(_, value)| !value.is_null());
            let parts = present.enumerate().map(|(place, (key, value))| match value {
                Value::String(text) if place < 2 => text.clone(),
                _ => format!("{key} {}", in_words(value)),
            });
            parts.collect::<Vec<_>>().join(": ")
        }
        other => other.to_string(),
    }
}

impl Report {
    /// A text of ours that is the whole result. Only JSON shows its key.
    pub(crate) fn only(key: &str, text: String) -> Self {
        Self { verbatim: Some(text.clone()), ..Self::default() }.with(key, text)
    }

    pub(crate) fn with(mut self, key: &str, value: impl Into<Value>) -> Self {
        self.fields.insert(key.to_owned(), value.into());
        self
    }

    pub(crate) fn failing(mut self, failures: impl IntoIterator<Item = Failure>) -> Self {
        self.failures.extend(failures);
        self
    }

    /// The same, ahead of any others.
    pub(crate) fn failing_first(mut self, failure: Option<Failure>) -> Self {
        self.failures.splice(..0, failure);
        self
    }

    /// The failure that decides the exit code, if there is one.
    pub(crate) fn failure(&self) -> Option<&Failure> {
        self.failures.first()
    }

    pub(crate) fn text(&self) -> String {
        if let Some(text) = &self.verbatim {
            return text.clone();
        }
        let width = self.fields.keys().map(String::len).max().unwrap_or(0);
        let mut text = String::new();
        for (key, value) in &self.fields {
            let Value::Array(items) = value else {
                text += &format!("{key:width$}  {}\n", in_words(value));
                continue;
            };
            text += &format!("{key:width$}  {}\n", items.len());
            items.iter().take(LISTED).for_each(|item| text += &format!("  {}\n", in_words(item)));
            if items.len() > LISTED {
                text += &format!("  and {} more, which --json lists\n", items.len() - LISTED);
            }
        }
        printable_lines(&text)
    }

    pub(crate) fn print(mut self, json: bool) -> ExitCode {
        if let Some(failure) = self.failures.first().filter(|_| json) {
            self.fields.insert("error".to_owned(), failure.message.as_str().into());
        }
        let text = match json {
            true => with_unicode_escapes(&Value::Object(self.fields).to_string()) + "\n",
            false => self.text(),
        };
        match std::io::stdout().write_all(text.as_bytes()) {
            Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => {
                self.failures.push(Failure::input(format!("cannot print the result: {error}")));
            }
            _ => {}
        }
        self.failures.iter().for_each(|failure| say(&format!("error: {}", failure.message)));
        #[cfg(windows)]
        if let Some(failure) = self.failures.first() {
            crate::windows_console::show_if_left(&printable_lines(&failure.message));
        }
        self.failures
            .first()
            .map_or(ExitCode::SUCCESS, |failure| ExitCode::from(failure.exit as u8))
    }
}
