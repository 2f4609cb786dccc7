//! A file's text, and the problems found in it.

use std::cell::RefCell;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use sim_deterministic::escape::printable;
use toml::de::{DeTable, DeValue};

use super::value::Value;
use authoring::quoting::{nearest, quoted};

/// The most bytes in a scenario or a script.
pub(super) const MOST_BYTES: u64 = 256 << 20;
/// Problems beyond this many are only counted.
const LISTED: usize = 1000;
/// Finding the nearest name reads every name, so it stops after this many problems.
const ADVISED: usize = 100;

/// Everything that is wrong with a file, one `FILE:LINE: cause` a line.
#[derive(Debug, thiserror::Error)]
#[error("{}", .0.join("\n"))]
pub struct TextError(Vec<String>);

pub(super) struct Source {
    pub(super) path: PathBuf,
    pub(super) text: String,
    /// Where each line ends.
    breaks: Vec<usize>,
    problems: RefCell<Vec<(usize, String)>>,
}

impl Source {
    pub(super) fn of(path: &Path, text: String) -> Self {
        let breaks = text.match_indices('\n').map(|(at, _)| at).collect();
        Self { path: path.to_owned(), text, breaks, problems: RefCell::default() }
    }

    pub(super) fn load(path: &Path) -> Result<Self, TextError> {
        let refuse = |why: String| TextError(vec![format!("cannot read {path:?}: {why}")]);
        let mut bytes = Vec::new();
        File::open(path)
            .and_then(|file| file.take(MOST_BYTES + 1).read_to_end(&mut bytes))
            .map_err(|error| refuse(error.to_string()))?;
        if bytes.len() as u64 > MOST_BYTES {
            return Err(refuse(format!("a text file holds at most {} MiB", MOST_BYTES >> 20)));
        }
        let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
        let source = Self::of(path, text.into_owned());
        if is_malformed {
            let at = source.text.find('\u{fffd}').unwrap_or(0);
            source.report(at, "this is not UTF-8; save the file as UTF-8".to_owned());
        }
        source.verdict().map(|()| source)
    }

    /// Parses the text and has `read` take what it needs, which is none only after a problem.
    pub(super) fn read<T>(
        &self,
        read: impl FnOnce(Value<'_>) -> Option<T>,
    ) -> Result<T, TextError> {
        let (root, errors) = DeTable::parse_recoverable(&self.text);
        let mut errors: Vec<_> = (errors.iter())
            .map(|error| (error.span().unwrap_or_default().start, error.message()))
            .collect();
        errors.sort_by_key(|&(at, _)| at);
        // One slip upsets the parser for the rest of its line, and often for the lines that follow.
        let mut upset = None;
        for (at, message) in errors {
            let line = self.line(at);
            if upset.replace(line).is_none_or(|upset| line > upset + 1) {
                self.report(at, format!("this is not TOML: {message}"));
            }
        }
        // An empty file is far likelier to be a failed download than a wish for nothing.
        if root.get_ref().is_empty() && self.problems() == 0 {
            self.report(0, "the file holds no tables".to_owned());
        }
        self.verdict()?;
        let root = toml::Spanned::new(0..0, DeValue::Table(root.into_inner()));
        let read = read(Value::root(self, &root));
        self.verdict()?;
        Ok(read.expect("nothing is left unread without a problem being reported"))
    }

    /// The tables that can be made out, however broken the rest is.
    pub(super) fn tables(&self) -> Vec<String> {
        let (root, _) = DeTable::parse_recoverable(&self.text);
        root.get_ref().keys().map(|key| key.get_ref().to_string()).collect()
    }

    fn line(&self, at: usize) -> usize {
        self.breaks.partition_point(|&end| end < at) + 1
    }

    /// `FILE:LINE` for a byte of the text.
    pub(super) fn place(&self, at: usize) -> String {
        printable(&format!("{}:{}", self.path.display(), self.line(at)))
    }

    pub(super) fn report(&self, at: usize, cause: String) {
        self.problems.borrow_mut().push((at, cause));
    }

    pub(super) fn problems(&self) -> usize {
        self.problems.borrow().len()
    }

    /// Words that end a message about an unknown name.
    pub(super) fn advice<'a>(
        &self,
        name: &str,
        known: impl IntoIterator<Item = &'a str>,
    ) -> String {
        let nearest = (self.problems() < ADVISED).then(|| nearest(name, known)).flatten();
        nearest.map_or(String::new(), |near| format!("; the nearest is {}", quoted(near.word)))
    }

    fn verdict(&self) -> Result<(), TextError> {
        let mut problems = self.problems.take();
        problems.sort();
        problems.dedup();
        let line =
            |(at, cause): &(usize, String)| format!("{}: {}", self.place(*at), printable(cause));
        let mut lines: Vec<String> = problems.iter().take(LISTED).map(line).collect();
        if problems.len() > LISTED {
            lines.push(format!("and {} more", problems.len() - LISTED));
        }
        if lines.is_empty() { Ok(()) } else { Err(TextError(lines)) }
    }
}
