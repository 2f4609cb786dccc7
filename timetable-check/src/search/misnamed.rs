//! StuckTrain files that are meant as a world's expectations, but are not named so that it reads them.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use scenario::Contents;

use super::{Search, Subject, distinct, entries, extension, identity, world_name};

/// What the last word of such a name is, or is a slip for.
const WORDS: [&str; 5] = ["expect", "expects", "expected", "expectation", "expectations"];
/// Endings that text meant as TOML is given, besides its own.
const TEXT_ENDINGS: [&str; 6] = ["txt", "text", "tml", "yaml", "yml", "json"];
const WORLD_ENDINGS: [&str; 4] = ["toml", "zip", "ilk", "ilr"];
/// Endings of the copies that editors and merges leave.
const COPY_ENDINGS: [&str; 4] = ["bak", "orig", "old", "rej"];

/// A file's name as words in lower case, so that neither case nor separators matter.
fn words(name: &OsStr) -> Vec<String> {
    let name = name.to_string_lossy().to_lowercase();
    name.split(|it: char| !it.is_alphanumeric())
        .filter(|it| !it.is_empty())
        .map(Into::into)
        .collect()
}

/// What a file's name says.
struct Name {
    /// The name of the world that it is for, without separators.
    world: String,
    /// The word in it that is like `expect`.
    word: Option<String>,
    is_toml: bool,
}

impl Name {
    /// There is none for a file of another kind, such as `expected.csv`.
    fn of(path: &Path) -> Option<Self> {
        let (mut words, mut is_toml) = (words(path.file_name()?), false);
        let is_ending = |word: &mut String| {
            word == "toml" || [&TEXT_ENDINGS[..], &COPY_ENDINGS].concat().contains(&word.as_str())
        };
        while let Some(ending) = words.pop_if(is_ending) {
            is_toml |= ending == "toml";
        }
        let is_like =
            |word: &String| WORDS.iter().any(|it| strsim::damerau_levenshtein(word, it) <= 1);
        let word = words.pop_if(|word| is_like(word)).or_else(|| {
            let last = words.last_mut()?;
            let word = WORDS.iter().find(|word| last.ends_with(*word))?;
            Some(last.split_off(last.len() - word.len()))
        });
        words.pop_if(|word| WORLD_ENDINGS.contains(&word.as_str()));
        (is_toml || word.is_some()).then(|| Self { world: words.concat(), word, is_toml })
    }
}

/// Whether a file is a copy that was left beside the one that is read.
fn is_spare_copy(path: &Path) -> bool {
    let original = match path.to_str().and_then(|path| path.strip_suffix('~')) {
        Some(original) => Some(PathBuf::from(original)),
        None => COPY_ENDINGS.contains(&extension(path).as_str()).then(|| path.with_extension("")),
    };
    original.is_some_and(|original| original.exists())
}

/// Whether a file looks like expectations, by what it holds or else by its name.
fn is_meant(path: &Path, name: &Name, has_world: bool) -> bool {
    if !path.is_file() || is_spare_copy(path) {
        return false;
    }
    match (Contents::of(path), name.word.as_deref()) {
        (Some(Contents::Expectations), _) => true,
        (Some(Contents::Scenario | Contents::Script), _) | (_, None) => false,
        // `vale.expected.json` is as likely to be a test's output.
        (_, Some(word)) => name.is_toml || has_world && word != "expected",
    }
}

impl Search<'_> {
    /// Each such file in the folders that were searched, beside a world or in a feed's folder, with
    /// the name that it should have if its world is known.
    pub(super) fn misnamed(&self) -> Vec<(PathBuf, Option<PathBuf>)> {
        let folder = |path: &Path| identity(path).parent().map(Path::to_owned).unwrap_or_default();
        let subjects = || self.subjects.values();
        let by_name: BTreeMap<_, &Subject> =
            subjects().map(|it| ((folder(&it.path), words(it.name()).concat()), it)).collect();
        let read: BTreeSet<_> =
            subjects().filter_map(|it| it.expectations.as_ref()?.canonicalize().ok()).collect();
        let searched: BTreeSet<_> = self.others.iter().map(|it| identity(it)).collect();
        let beside = subjects().filter_map(|it| it.path.parent());
        let inside = subjects().map(|it| it.path.as_path()).filter(|it| it.is_dir());
        let near = BTreeSet::from_iter(beside.chain(inside)).into_iter().flat_map(entries);

        let misnamed = |path: PathBuf| {
            let (name, true_path) = (Name::of(&path)?, identity(&path));
            if self.subjects.contains_key(&true_path) || read.contains(&path.canonicalize().ok()?) {
                return None;
            }
            let feed = true_path.parent().and_then(|folder| self.subjects.get(folder));
            let world = feed.or(by_name.get(&(folder(&path), name.world.clone())).copied());
            // Beside a world that was given by name, others have their own files.
            let is_of_another = || {
                let others = entries(path.parent().unwrap_or(Path::new("")));
                let is_named = |it: &&PathBuf| {
                    [it.file_stem(), it.file_name()]
                        .iter()
                        .flatten()
                        .any(|it| words(it).concat() == name.world)
                };
                name.word.is_none()
                    || others.iter().filter(is_named).any(|it| world_name(it).is_some())
            };
            let is_ours = world.is_some() || searched.contains(&true_path) || !is_of_another();
            (is_ours && is_meant(&path, &name, world.is_some())).then(|| {
                let right = world.map(|it| {
                    it.path.with_file_name(it.name()).with_added_extension("expect.toml")
                });
                (path, right)
            })
        };
        distinct(near.chain(self.others.iter().cloned())).filter_map(misnamed).collect()
    }
}
