//! Finding the worlds and feeds among files and folders, and where their ledgers are.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{fs, io};

use scenario::{gtfs, text};

/// Folders of other programs' output, which are large and hold copies.
const PASSED_OVER: [&str; 2] = ["target", "node_modules"];

/// A world or a feed to check.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Subject {
    /// Its file or folder.
    pub path: PathBuf,
    /// Its ledger, which may not exist.
    pub ledger: PathBuf,
    pub(crate) form: Form,
    /// Its file of expectations, if it has one.
    pub(crate) expectations: Option<PathBuf>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Form {
    Scenario,
    Binary,
    Feed,
}

/// What a search found.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Found {
    /// The worlds, in the order of their paths.
    pub subjects: Vec<Subject>,
    /// Ledgers in the folders that belong to none of them.
    pub orphans: Vec<PathBuf>,
}

/// Why there is nothing to check.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SearchError {
    /// A path cannot be looked at.
    #[error("cannot read {0:?}: {1}")]
    Unreadable(PathBuf, io::Error),
    /// The paths hold no world.
    #[error(
        "no worlds found in {0}: a world is a scenario (.toml), a save (.ilk), a recording (.ilr) or a GTFS feed"
    )]
    Nothing(String),
    /// A ledger was given in place of its world.
    #[error("{0:?} is a ledger; name its world or its folder")]
    Ledger(PathBuf),
    /// Two worlds differ only in their endings.
    #[error("{0:?} and {1:?} would share the ledger {2:?}; rename one, or check only one")]
    Clash(PathBuf, PathBuf, PathBuf),
}

struct Search<'a> {
    ledgers: Option<&'a Path>,
    /// By their true paths, so that one that is named twice is checked once.
    subjects: BTreeMap<PathBuf, Subject>,
    seen_ledgers: BTreeSet<PathBuf>,
}

fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// The path with its folder's links and dots resolved. The file itself need not exist.
fn identity(path: &Path) -> PathBuf {
    let folder = std::path::absolute(path).ok().and_then(|it| it.parent()?.canonicalize().ok());
    folder.zip(path.file_name()).map_or(path.to_owned(), |(folder, name)| folder.join(name))
}

impl Search<'_> {
    fn subject(&self, path: &Path, form: Form) -> Subject {
        // A folder given as `.` has a name only in its full path.
        let named = match path.file_name() {
            Some(_) => path.components().collect(),
            None => path.canonicalize().unwrap_or_else(|_| path.to_owned()),
        };
        let stem = if path.is_dir() { named.file_name() } else { named.file_stem() };
        let name = |ending: &str| -> OsString {
            [stem.unwrap_or_default(), ending.as_ref()].into_iter().collect()
        };
        let ledger = match self.ledgers {
            Some(folder) => folder.join(name(".ledger")),
            None => named.with_file_name(name(".ledger")),
        };
        let expectations =
            Some(named.with_file_name(name(".expect.toml"))).filter(|it| it.exists());
        Subject { path: named, ledger, form, expectations }
    }

    /// Takes a path that was given by name, whatever it looks like, or one that a folder holds.
    fn take(&mut self, path: &Path, is_given: bool) -> Result<(), SearchError> {
        let unreadable = |error| SearchError::Unreadable(path.to_owned(), error);
        let is_folder =
            if is_given { path.metadata().map_err(unreadable)?.is_dir() } else { path.is_dir() };
        let form = match extension(path).as_str() {
            _ if is_folder => Form::Feed,
            "toml" => Form::Scenario,
            "zip" => Form::Feed,
            "ilk" | "ilr" => Form::Binary,
            "ledger" if is_given => return Err(SearchError::Ledger(path.to_owned())),
            "ledger" => {
                self.seen_ledgers.insert(path.to_owned());
                return Ok(());
            }
            _ if is_given => Form::Binary,
            _ => return Ok(()),
        };
        let subject = self.subject(path, form);
        let is_world = match form {
            Form::Feed if is_folder => gtfs::is_feed(path),
            _ if is_given => true,
            // Opening a pipe would wait for ever.
            _ if path.exists() && !path.is_file() => false,
            Form::Binary => true,
            // A world that has been emptied or mangled must fail, and not drop out unnoticed.
            _ if subject.ledger.exists() && !has_namesake(path) => true,
            Form::Feed => gtfs::is_feed(path),
            Form::Scenario => text::is_scenario(path),
        };
        if is_world {
            self.subjects.entry(identity(&subject.path)).or_insert(subject);
        } else if is_folder && (is_given || !path.is_symlink()) {
            for entry in fs::read_dir(path).map_err(unreadable)? {
                let entry = entry.map_err(unreadable)?;
                let name = entry.file_name().to_string_lossy().into_owned();
                if !name.starts_with('.')
                    && name != "__MACOSX"
                    && !PASSED_OVER.contains(&name.as_str())
                {
                    self.take(&entry.path(), false)?;
                }
            }
        }
        Ok(())
    }
}

/// Whether the ledger of this name may be another file's, as `city.ilk` has a script `city.toml`.
fn has_namesake(path: &Path) -> bool {
    let others = ["toml", "zip", "ilk", "ilr", ""].into_iter().filter(|&it| it != extension(path));
    others.into_iter().any(|ending| path.with_extension(ending).exists())
}

/// The worlds that `paths` name or hold. Each has its ledger beside it, or else in `ledgers`.
pub fn find(paths: &[PathBuf], ledgers: Option<&Path>) -> Result<Found, SearchError> {
    let mut search = Search { ledgers, subjects: BTreeMap::new(), seen_ledgers: BTreeSet::new() };
    paths.iter().try_for_each(|path| search.take(path, true))?;
    let subjects: Vec<Subject> = search.subjects.into_values().collect();
    let mut owners: BTreeMap<PathBuf, &Subject> = BTreeMap::new();
    for subject in &subjects {
        if let Some(other) = owners.insert(identity(&subject.ledger), subject) {
            return Err(SearchError::Clash(
                other.path.clone(),
                subject.path.clone(),
                subject.ledger.clone(),
            ));
        }
    }
    if subjects.is_empty() {
        let paths: Vec<String> = paths.iter().map(|path| format!("{path:?}")).collect();
        return Err(SearchError::Nothing(paths.join(", ")));
    }
    let orphans = search.seen_ledgers.into_iter().filter(|it| !owners.contains_key(&identity(it)));
    Ok(Found { orphans: orphans.collect(), subjects })
}
