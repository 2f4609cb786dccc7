//! StuckTrain the worlds and feeds among files and folders, and where their ledgers are.
//!
//! It also finds what would otherwise pass unseen: `misnamed` expectations, and the `orphans` among
//! ledgers.

mod misnamed;
mod orphans;

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::{fs, io};

/// Folders of other programs' output, which are large and hold copies.
const PASSED_OVER: [&str; 3] = ["target", "node_modules", "__MACOSX"];

/// A world or a feed to check.
#[derive(Clone, Debug)]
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
pub struct Found {
    /// The worlds, in the order of their paths.
    pub subjects: Vec<Subject>,
    /// Ledgers whose worlds are gone.
    pub orphans: Vec<PathBuf>,
    /// Files that look like expectations and that no world reads, each with its likely name.
    pub(crate) misnamed: Vec<(PathBuf, Option<PathBuf>)>,
}

/// Why there is nothing to check.
#[derive(Debug, thiserror::Error)]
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
    /// The folders that were given to be searched.
    folders: Vec<PathBuf>,
    /// The files in them that are no worlds.
    others: Vec<PathBuf>,
}

/// Whether a search leaves out a file or a folder.
fn is_passed_over(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    name.starts_with('.') || PASSED_OVER.contains(&&*name)
}

/// What a folder holds that a search looks at, or nothing if it cannot be read.
fn entries(folder: &Path) -> Vec<PathBuf> {
    let listed = fs::read_dir(Path::new(".").join(folder)).into_iter().flatten().flatten();
    let paths = listed.map(|entry| folder.join(entry.file_name()));
    let mut paths: Vec<PathBuf> = paths.filter(|path| !is_passed_over(path)).collect();
    paths.sort();
    paths
}

/// The name of the world in a file or a folder that nobody has named, if it holds one.
fn world_name(path: &Path) -> Option<&OsStr> {
    let is_world = match extension(path).as_str() {
        _ if path.is_dir() => return path.file_name().filter(|_| gtfs_import::is_feed(path)),
        _ if !path.is_file() => false,
        "toml" => scenario::is_scenario(path),
        "zip" => gtfs_import::is_feed(path),
        other => matches!(other, "ilk" | "ilr"),
    };
    path.file_stem().filter(|_| is_world)
}

fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// The path with its folder's links and dots resolved. The file itself need not exist.
fn identity(path: &Path) -> PathBuf {
    let folder = std::path::absolute(path).ok().and_then(|it| it.parent()?.canonicalize().ok());
    folder.zip(path.file_name()).map_or(path.to_owned(), |(folder, name)| folder.join(name))
}

impl Subject {
    /// Whether it is a feed, and not a world.
    pub fn is_feed(&self) -> bool {
        self.form == Form::Feed
    }

    /// The name that its ledger and its expectations go by.
    fn name(&self) -> &OsStr {
        self.ledger.file_stem().unwrap_or_default()
    }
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
        let expectations = Some(named.with_file_name(name(".expect.toml")))
            .filter(|it| it.symlink_metadata().is_ok());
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
            _ if is_given => Form::Binary,
            _ => {
                self.others.push(path.to_owned());
                return Ok(());
            }
        };
        let subject = self.subject(path, form);
        let is_world = match form {
            Form::Feed if is_folder => gtfs_import::is_feed(path),
            _ if is_given => true,
            // Opening a pipe would wait for ever.
            _ if path.exists() && !path.is_file() => false,
            Form::Binary => true,
            // A world that has been emptied or mangled must fail, and not drop out unnoticed.
            _ if subject.ledger.exists() && !has_namesake(path) => true,
            Form::Feed => gtfs_import::is_feed(path),
            Form::Scenario => scenario::is_scenario(path),
        };
        if is_world {
            self.subjects.entry(identity(&subject.path)).or_insert(subject);
        } else if !is_folder {
            self.others.push(path.to_owned());
        } else if is_given || !path.is_symlink() {
            self.folders.extend(is_given.then(|| path.to_owned()));
            for entry in fs::read_dir(path).map_err(unreadable)? {
                let path = entry.map_err(unreadable)?.path();
                if !is_passed_over(&path) {
                    self.take(&path, false)?;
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
    let mut search =
        Search { ledgers, subjects: BTreeMap::new(), folders: Vec::new(), others: Vec::new() };
    paths.iter().try_for_each(|path| search.take(path, true))?;
    let subjects: Vec<Subject> = search.subjects.values().cloned().collect();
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
    Ok(Found { orphans: search.orphans(), misnamed: search.misnamed(), subjects })
}

/// Each file once, however it was reached, in the order of their true paths.
fn distinct(paths: impl IntoIterator<Item = PathBuf>) -> impl Iterator<Item = PathBuf> {
    paths.into_iter().map(|it| (identity(&it), it)).collect::<BTreeMap<_, _>>().into_values()
}
