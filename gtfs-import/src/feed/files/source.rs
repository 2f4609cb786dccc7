//! Finds a feed's tables in a zip or a folder.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::{self, BufReader, Read};
use std::path::{Path, PathBuf};

use zip::ZipArchive;

use super::TABLES;
use crate::feed::{FeedError, limits};
use authoring::quoting::all_quoted;

/// The files beside the tables, by name in lower case.
pub(super) enum Source {
    Folder(BTreeMap<String, PathBuf>),
    Zip(ZipArchive<BufReader<File>>, BTreeMap<String, String>),
}

/// A table's bytes, and how many there are.
type Contents<'a> = (Box<dyn Read + 'a>, u64);

impl Source {
    pub(super) fn open(path: &Path) -> Result<Self, FeedError> {
        let cannot_open = |cause| FeedError::Open { path: path.to_owned(), cause };
        let metadata = fs::metadata(path).map_err(cannot_open)?;
        if metadata.is_dir() {
            return files_in_folder(path).map(Self::Folder).map_err(cannot_open);
        }
        // Opening a pipe would wait for ever.
        if !metadata.is_file() {
            return Err(FeedError::NotAZip(path.to_owned()));
        }
        let mut file = BufReader::new(File::open(path).map_err(cannot_open)?);
        let mut magic = [0; 2];
        let starts_as_zip = file.read_exact(&mut magic).is_ok() && magic == *b"PK";
        match ZipArchive::new(file) {
            Ok(zip) => files_in_zip(&zip).map(|files| Self::Zip(zip, files)),
            Err(_) if starts_as_zip => Err(FeedError::CutOff(path.to_owned())),
            Err(_) => Err(FeedError::NotAZip(path.to_owned())),
        }
    }

    pub(super) fn names(&self) -> Vec<&str> {
        match self {
            Self::Folder(files) => files.keys().map(String::as_str).collect(),
            Self::Zip(_, files) => files.keys().map(String::as_str).collect(),
        }
    }

    pub(super) fn has(&self, table: &str) -> bool {
        self.names().contains(&table)
    }

    /// Opens a table if the feed has it and it is within the limits.
    pub(super) fn table(&mut self, table: &'static str) -> Result<Option<Contents<'_>>, FeedError> {
        if !self.has(table) {
            return Ok(None);
        }
        let unreadable = |cause| FeedError::Unreadable { table, cause };
        let (bytes, size, compressed): (Box<dyn Read>, u64, u64) = match self {
            Self::Folder(files) => {
                let file = File::open(&files[table]).map_err(unreadable)?;
                let size = file.metadata().map_err(unreadable)?.len();
                (Box::new(file), size, size)
            }
            Self::Zip(zip, files) => {
                let entry = zip
                    .by_name(&files[table])
                    .map_err(|error| unreadable(io::Error::other(error)))?;
                let (size, compressed) = (entry.size(), entry.compressed_size());
                (Box::new(entry), size, compressed)
            }
        };
        if size > limits::TABLE_BYTES {
            let most = limits::TABLE_BYTES >> 30;
            return Err(FeedError::TooLarge(format!("{table} has more than {most} GiB")));
        }
        if size > limits::HARMLESS_BYTES && size / limits::COMPRESSION_RATIO > compressed {
            return Err(FeedError::TooLarge(format!(
                "{table} decompresses to {size} bytes, more than {} times its size in the zip file",
                limits::COMPRESSION_RATIO
            )));
        }
        Ok(Some((bytes, size)))
    }
}

/// Whether a file or folder is one that a desktop adds by itself.
fn is_litter(name: &str) -> bool {
    name == "__MACOSX" || (name.starts_with('.') && name != ".")
}

/// Extracting a zip often leaves the tables a folder or two down, so a lone folder is entered.
fn files_in_folder(folder: &Path) -> io::Result<BTreeMap<String, PathBuf>> {
    const MOST_LEVELS: usize = 4;
    let mut folder = folder.to_owned();
    let mut files = BTreeMap::new();
    for _ in 0..MOST_LEVELS {
        let paths: BTreeSet<PathBuf> =
            fs::read_dir(&folder)?.map(|entry| Ok(entry?.path())).collect::<io::Result<_>>()?;
        let mut folders = Vec::new();
        for path in paths {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            if is_litter(&name) {
                continue;
            }
            if path.is_file() {
                files.insert(name.to_lowercase(), path);
            } else if path.is_dir() {
                folders.push(path);
            }
        }
        if folders.len() != 1 || TABLES.iter().any(|&table| files.contains_key(table)) {
            break;
        }
        folder = folders.remove(0);
    }
    Ok(files)
}

/// The files of the outermost folder that holds a table, or every file where none does.
fn files_in_zip(zip: &ZipArchive<BufReader<File>>) -> Result<BTreeMap<String, String>, FeedError> {
    // Some Windows programs write backslashes, although the zip format forbids them.
    const SEPARATORS: [char; 2] = ['/', '\\'];
    let files: BTreeSet<(&str, String, &str)> = zip
        .file_names()
        .filter(|path| !path.ends_with(SEPARATORS) && !path.split(SEPARATORS).any(is_litter))
        .map(|path| {
            let (folder, name) = path.split_at(path.rfind(SEPARATORS).map_or(0, |at| at + 1));
            (folder, name.to_lowercase(), path)
        })
        .collect();
    let depth = |folder: &str| folder.matches(SEPARATORS).count();
    let mut homes: BTreeSet<&str> = files
        .iter()
        .filter(|(_, name, _)| TABLES.contains(&name.as_str()))
        .map(|&(folder, ..)| folder)
        .collect();
    let outermost = homes.iter().map(|folder| depth(folder)).min();
    homes.retain(|folder| Some(depth(folder)) == outermost);
    if homes.len() > 1 {
        return Err(FeedError::SeveralFeeds(all_quoted(homes)));
    }
    Ok(files
        .into_iter()
        .filter(|(folder, ..)| homes.is_empty() || homes.contains(folder))
        .map(|(_, name, path)| (name, path.to_owned()))
        .collect())
}
