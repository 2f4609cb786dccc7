//! Opening and saving a world in whichever form its file's name asks for.

use std::path::Path;

use replay::{Recorder, Scenery};
use sim_deterministic::units::Tick;
use sim_deterministic::{Describer, World};

use super::SessionError;
use crate::Watcher;

/// Whether a file's name ends in this way, in any case.
pub fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|found| found.eq_ignore_ascii_case(extension))
}

/// Opens a scenario, a save, or the end of a recording.
pub fn open_world(path: &Path, watcher: &mut dyn Watcher) -> Result<World, SessionError> {
    tracing::info!(?path, "opening");
    if has_extension(path, "toml") {
        return Ok(scenario::read_scenario(path)?);
    }
    let opened = replay::open(path, &mut |done, total| watcher.progress("replaying", done, total));
    let opened = opened.map_err(|error| SessionError::reading(path, error))?;
    if opened.truncated {
        let end = Describer::clock(opened.world.tick());
        watcher.notice(&format!("{path:?} is cut off; using it up to {end}"));
    }
    Ok(opened.world)
}

/// Writes a save, or under a name that ends in `.toml` a scenario, or in `.ilr` a recording with
/// no frames. Only a save keeps the scenery.
pub fn save_world(
    world: &mut World,
    scenery: Option<&Scenery>,
    path: &Path,
    watcher: &mut dyn Watcher,
) -> Result<(), SessionError> {
    tracing::info!(?path, tick = world.tick().0, "saving");
    let written = if has_extension(path, "toml") {
        let written =
            atomic_file::write(path, |file| scenario::write_scenario(world.design(), file));
        written.map(drop).map_err(Into::into)
    } else if has_extension(path, "ilr") {
        Recorder::create(path, world).and_then(|recorder| recorder.finish(world))
    } else {
        replay::save_frozen(&world.freeze(), scenery, path)
    };
    written.map_err(|error| SessionError::writing(path, error))?;
    if has_extension(path, "toml") && world.tick() > Tick(0) {
        let now = Describer::clock(world.tick());
        watcher.notice(&format!(
            "the world is at {now}, but {path:?} keeps only its design and starts from tick 0"
        ));
    }
    Ok(())
}
