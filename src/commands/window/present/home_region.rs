//! The regions that are played in the window. Each is generated when it is first wanted, and kept.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use basemap::Layers;
use client::{BUILT_IN_SEED, Feed};
use game_loop::{Home, Watcher};
use generators::WORLD_FILE;
use region::Size;
use sim_deterministic::World;

use crate::commands::regions;
use crate::files;
use crate::report::{Failure, say};

/// A lock for each seed, since a new game may want the region that is being made behind the welcome.
static MAKERS: Mutex<BTreeMap<u64, Arc<Mutex<()>>>> = Mutex::new(BTreeMap::new());

/// Whatever would change its files changes this name.
fn folder(seed: u64) -> Result<PathBuf, Failure> {
    let versions = [
        region::VERSION,
        generators::RAILWAY_VERSION,
        replay::FORMAT_VERSION,
        sim_deterministic::RULES_VERSION,
    ];
    let versions = versions.map(|version| version.to_string()).join(".");
    Ok(Home::find().map_err(Failure::input)?.regions().join(format!("seed-{seed}-v{versions}")))
}

/// Where its archives are, or will be.
pub(super) fn layers(seed: u64) -> Layers {
    folder(seed).map(|folder| generators::region_layers(&folder)).unwrap_or_default()
}

/// The archives that a world was built on, if they are those of a region that is kept.
pub(super) fn layers_under(world: &World) -> Layers {
    let kept = Home::find().ok().and_then(|home| fs::read_dir(home.regions()).ok());
    let kept = kept.into_iter().flatten().flatten().map(|entry| entry.path());
    let found = folder(BUILT_IN_SEED)
        .into_iter()
        .chain(kept)
        .find(|folder| regions::is_built_on(world, folder));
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

pub(super) fn world(seed: u64, feed: &mut Feed) -> Result<World, Failure> {
    const SHAPING: &str = "shaping the land and its towns, this first time only";
    let folder = folder(seed)?;
    let maker =
        Arc::clone(MAKERS.lock().unwrap_or_else(PoisonError::into_inner).entry(seed).or_default());
    let turn = maker.try_lock().ok();
    let _turn = turn.unwrap_or_else(|| {
        feed.progress(SHAPING, 0, 1);
        maker.lock().unwrap_or_else(PoisonError::into_inner)
    });
    if let Some(world) = kept(&folder) {
        return Ok(world);
    }
    say(&format!("generating the region of seed {seed}, to be kept in {folder:?}"));
    feed.progress(SHAPING, 0, 1);
    let progress = &mut |done, total| feed.progress("joining the towns", done, total);
    Ok(regions::write((seed, Size::Full), &folder, progress)?.1)
}
