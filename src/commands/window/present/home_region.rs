//! The built-in region, which is generated when it is first wanted and then kept.

use std::fs;
use std::path::PathBuf;

use basemap::{Layers, Population};
use client::Feed;
use game_loop::Watcher;
use region::Size;
use sim_deterministic::World;

use crate::commands::game::home_folder;
use crate::commands::regions::{self, WORLD_FILE};
use crate::files;
use crate::report::{Failure, say};

const SEED: u64 = 1;

/// Whatever would change its files changes this name.
fn folder() -> Result<PathBuf, Failure> {
    let versions = [
        region::VERSION,
        scenario::RAILWAY_VERSION,
        replay::FORMAT_VERSION,
        sim_deterministic::RULES_VERSION,
    ];
    let versions = versions.map(|version| version.to_string()).join(".");
    Ok(home_folder()?.join("regions").join(format!("seed-{SEED}-v{versions}")))
}

/// Where its archives are, or will be.
pub(super) fn layers() -> Layers {
    folder().map(|folder| scenario::region_layers(&folder)).unwrap_or_default()
}

/// Its archives, if they are there and a world was built on them.
pub(super) fn layers_under(world: &World) -> Layers {
    let population = layers().population.and_then(|path| Population::open(path).ok());
    match population.is_some_and(|mut it| scenario::is_peopled_from(world, &mut it)) {
        true => layers(),
        false => Layers::default(),
    }
}

/// Its world, unless one of its files is missing or does not open.
fn kept(folder: &std::path::Path) -> Option<World> {
    let mut archives =
        [region::MAP_FILE, region::POPULATION_FILE, region::HEIGHTS_FILE].into_iter();
    archives.all(|name| basemap::Archive::open(folder.join(name)).is_ok()).then_some(())?;
    files::open(&folder.join(WORLD_FILE)).ok()
}

pub(super) fn world(feed: &mut Feed) -> Result<World, Failure> {
    let folder = folder()?;
    if let Some(world) = kept(&folder) {
        return Ok(world);
    }
    say(&format!("generating the built-in region, to be kept in {folder:?}"));
    feed.fetching("shaping the land and its towns, this first time only", 0, 1);
    let parent = folder.parent().expect("it is in the home folder");
    let (draft, _, world) = regions::draft((SEED, Size::Full), parent, &mut |done, total| {
        feed.fetching("joining the towns", done, total);
    })?;
    // Another copy of the program may have got there first, with the same files.
    if kept(&folder).is_none() {
        let _ = fs::remove_dir_all(&folder);
        (fs::rename(draft.path(), &folder).or_else(|error| kept(&folder).map(drop).ok_or(error)))
            .map_err(|error| Failure::file("write", &folder, error))?;
    }
    Ok(world)
}
