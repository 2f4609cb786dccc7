//! The built-in region, which is generated when it is first wanted and then kept.

use std::fs;
use std::path::{Path, PathBuf};

use basemap::Layers;
use client::Feed;
use game_loop::{Home, Watcher};
use region::Size;
use sim_deterministic::World;

use crate::commands::regions::{self, WORLD_FILE};
use crate::files;
use crate::report::{Failure, say};

const SEED: u64 = 1;

/// Whatever would change its files changes this name.
fn folder() -> Result<PathBuf, Failure> {
    let versions = [
        region::VERSION,
        generators::RAILWAY_VERSION,
        replay::FORMAT_VERSION,
        sim_deterministic::RULES_VERSION,
    ];
    let versions = versions.map(|version| version.to_string()).join(".");
    Ok(Home::find().map_err(Failure::input)?.regions().join(format!("seed-{SEED}-v{versions}")))
}

/// Where its archives are, or will be.
pub(super) fn layers() -> Layers {
    folder().map(|folder| generators::region_layers(&folder)).unwrap_or_default()
}

/// The archives that a world was built on, if they are its own or those of an earlier version.
pub(super) fn layers_under(world: &World) -> Layers {
    let kept = Home::find().ok().and_then(|home| fs::read_dir(home.regions()).ok());
    let kept = kept.into_iter().flatten().flatten().map(|entry| entry.path());
    let found = folder().into_iter().chain(kept).find(|folder| regions::is_built_on(world, folder));
    found.map(|folder| generators::region_layers(&folder)).unwrap_or_default()
}

/// Its world, unless one of its files is missing or does not open.
fn kept(folder: &Path) -> Option<World> {
    regions::ARCHIVES
        .iter()
        .all(|name| basemap::Archive::open(folder.join(name)).is_ok())
        .then_some(())?;
    files::open(&folder.join(WORLD_FILE)).ok()
}

pub(super) fn world(feed: &mut Feed) -> Result<World, Failure> {
    let folder = folder()?;
    if let Some(world) = kept(&folder) {
        return Ok(world);
    }
    say(&format!("generating the built-in region, to be kept in {folder:?}"));
    feed.progress("shaping the land and its towns, this first time only", 0, 1);
    let progress = &mut |done, total| feed.progress("joining the towns", done, total);
    Ok(regions::write((SEED, Size::Full), &folder, progress)?.1)
}
