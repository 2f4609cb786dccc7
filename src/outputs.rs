//! Whether an output can be written, and whether it may replace what is there.
//!
//! A command replaces a file of the kind that it writes, so that a script can be run again. It never
//! replaces a file of another kind or of a newer version, or what a person wrote or built.

use std::path::{Path, PathBuf};

use replay::{FileError, FileKind};
use sim_deterministic::World;

use crate::files::has_extension;
use crate::report::Failure;

/// What an output holds.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Content {
    /// A world that comes from another, in the form that its name asks for.
    World,
    /// The same, made from a feed or from nothing.
    NewWorld,
    Recording,
    Map,
    Ledger,
    /// A GTFS feed.
    Feed,
    /// A table, a page or a picture.
    Report,
}

/// The extensions of what Interlock reads, none of which a report may have.
const INPUTS: [&str; 8] = ["ilk", "ilr", "ild", "toml", "ledger", "track", "pmtiles", "zip"];

fn refusal(path: &Path, why: &str) -> Failure {
    Failure::input(format!("cannot write {path:?}: {why}"))
}

fn in_the_way(path: &Path, what: &str) -> Failure {
    refusal(path, &format!("it is {what}; choose another name, or delete it first"))
}

/// Whether writing a scenario's own design over it would leave it as it is.
fn is_as_interlock_writes_it(path: &Path) -> bool {
    let mut written = Vec::new();
    scenario::read_scenario(path)
        .is_ok_and(|it| scenario::write_scenario(it.design(), &mut written).is_ok())
        && std::fs::read(path).is_ok_and(|found| found == written)
}

/// The world in a save or a recording, if it opens.
pub(crate) fn stored_world(path: &Path) -> Option<World> {
    Some(replay::open(path, &mut |_, _| {}).ok()?.world)
}

impl Content {
    fn check_name(self, path: &Path) -> Result<(), Failure> {
        let is_one_of = |extensions: &[&str]| extensions.iter().any(|it| has_extension(path, it));
        let why = match self {
            _ if path.extension().is_none() => return Ok(()),
            Self::World | Self::NewWorld if !is_one_of(&["ilk", "ilr", "toml"]) => {
                "the name of a world ends in .ilk (a save), .toml (a scenario) or .ilr (a recording)"
            }
            Self::Recording if !is_one_of(&["ilr"]) => "the name of a recording ends in .ilr",
            Self::Map if is_one_of(&INPUTS) && !is_one_of(&["pmtiles"]) => {
                "the name of a map ends in .pmtiles"
            }
            Self::Feed if !is_one_of(&["zip"]) => "the name of a feed ends in .zip",
            Self::Report if is_one_of(&INPUTS) => "that ending is for another kind of file",
            _ => return Ok(()),
        };
        Err(refusal(path, why))
    }

    /// The kind of file that is written, if it is one of those with a header.
    fn kind(self, path: &Path) -> Option<FileKind> {
        match self {
            Self::Recording => Some(FileKind::Recording),
            Self::World | Self::NewWorld if has_extension(path, "toml") => None,
            Self::World | Self::NewWorld if has_extension(path, "ilr") => Some(FileKind::Recording),
            Self::World | Self::NewWorld => Some(FileKind::Save),
            Self::Map | Self::Ledger | Self::Feed | Self::Report => None,
        }
    }

    fn check_replaced(self, path: &Path) -> Result<(), Failure> {
        if !path.metadata().is_ok_and(|found| found.len() > 0) {
            return Ok(());
        }
        let kind = self.kind(path);
        match FileKind::of(path) {
            Err(error @ FileError::Version { .. }) => Err(Failure::file("replace", path, error)),
            Ok(found) if Some(found) != kind => Err(in_the_way(path, found.name())),
            Ok(_)
                if self == Self::NewWorld
                    && stored_world(path).is_some_and(|it| it.query().has_players_edits()) =>
            {
                Err(in_the_way(path, "a world that players have built in"))
            }
            Err(FileError::Foreign) if kind.is_some() && path.extension().is_none() => {
                Err(in_the_way(path, "another program's file"))
            }
            _ if self == Self::Feed && !export::is_exported_feed(path) => {
                Err(in_the_way(path, "not a feed that Interlock exported"))
            }
            _ if has_extension(path, "toml") && !is_as_interlock_writes_it(path) => {
                Err(in_the_way(
                    path,
                    "written by hand, and would lose its comments, names and expectations",
                ))
            }
            _ => Ok(()),
        }
    }
}

/// Fails now, before any work, if `outputs` cannot all be written, or one is also in `kept`.
pub(crate) fn check(outputs: &[(Content, &Path)], kept: &[&Path]) -> Result<(), Failure> {
    let identity = |path: &Path| path.canonicalize().or_else(|_| std::path::absolute(path)).ok();
    let mut taken: Vec<PathBuf> = kept.iter().filter_map(|path| identity(path)).collect();
    for &(content, path) in outputs {
        atomic_file::create(path).map_err(|error| Failure::file("write", path, error))?;
        if identity(path).is_some_and(|identity| taken.contains(&identity)) {
            return Err(refusal(path, "the command also uses it for something else"));
        }
        taken.extend(identity(path));
        content.check_name(path)?;
        content.check_replaced(path)?;
    }
    Ok(())
}
