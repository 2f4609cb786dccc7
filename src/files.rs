//! Reading and writing worlds, with errors that name the file.

use std::path::Path;

use replay::Recorder;
use scenario::text;
use sim_deterministic::World;
use sim_deterministic::units::Tick;

use crate::progress::Progress;
use crate::report::{Failure, say};
use crate::time::clock;

pub(crate) fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|found| found.eq_ignore_ascii_case(extension))
}

pub(crate) fn open(path: &Path) -> Result<World, Failure> {
    if has_extension(path, "toml") {
        return text::read_scenario(path).map_err(Failure::input);
    }
    let mut progress = Progress::new("replaying");
    let opened = replay::open(path, &mut |done, total| progress.set(done, total));
    drop(progress);
    let opened = opened.map_err(|error| Failure::file("read", path, error))?;
    if opened.truncated {
        say(&format!("{path:?} is cut off; using it up to {}", clock(opened.world.tick())));
    }
    Ok(opened.world)
}

fn write_text(world: &World, path: &Path) -> Result<(), Failure> {
    atomic_file::write(path, |file| text::write_scenario(world.design(), file))
        .map_err(|error| Failure::file("write", path, error))?;
    if world.tick() > Tick(0) {
        let now = clock(world.tick());
        say(&format!(
            "the world is at {now}, but {path:?} keeps only its design and starts from tick 0"
        ));
    }
    Ok(())
}

/// Writes a save, or under a name that ends in `.toml` a scenario, or in `.ilr` a recording with
/// no frames.
pub(crate) fn write(world: &mut World, path: &Path) -> Result<(), Failure> {
    if has_extension(path, "toml") {
        return write_text(world, path);
    }
    let written = match has_extension(path, "ilr") {
        true => Recorder::create(path, world).and_then(|recorder| recorder.finish(world)),
        false => replay::save(world, path),
    };
    written.map_err(|error| Failure::file("write", path, error))
}
