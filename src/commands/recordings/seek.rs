//! `replay seek`.

use std::path::Path;

use replay::{FileError, Recording};
use sim_deterministic::World;
use sim_deterministic::units::Tick;

use super::warn_if_cut_off;
use crate::files;
use crate::outputs::{self, Content};
use crate::report::{Failure, Report};
use crate::time::clock;

/// Opens a recording, with a warning if it is cut off.
pub(crate) fn open(path: &Path) -> Result<Recording, Failure> {
    let recording = Recording::open(path).map_err(|error| Failure::file("read", path, error))?;
    warn_if_cut_off(&recording, path);
    Ok(recording)
}

pub(crate) fn world_at(recording: &Recording, path: &Path, tick: Tick) -> Result<World, Failure> {
    let (first, last) = (recording.first_tick(), recording.last_tick());
    recording.seek(tick).map_err(|error| match error {
        FileError::NotRecorded(_) => Failure::input(format!(
            "{path:?} does not hold {}: it runs from {} to {}{}",
            clock(tick),
            clock(first),
            clock(last),
            if (first..=last).contains(&tick) {
                ", but its peer was out of the game just then"
            } else {
                ""
            },
        )),
        error => Failure::file("seek in", path, error),
    })
}

pub(super) fn seek(path: &Path, tick: Tick, output: Option<&Path>) -> Result<Report, Failure> {
    outputs::check(output.map(|it| (Content::World, it)).as_slice(), &[path])?;
    let recording = open(path)?;
    let mut world = world_at(&recording, path, tick)?;
    if let Some(output) = output {
        files::write(&mut world, output)?;
    }
    // Damage elsewhere is still an error, but it need not cost the user this world.
    let damage = recording
        .check_sums()
        .err()
        .map(|error| Failure::input(format!("{path:?} is sound at {}, but {error}", clock(tick))));
    Ok(Report::default()
        .with("tick", world.tick().0)
        .with("hash", world.hash().to_string())
        .with("outcome_hash", world.query().outcome_hash().to_string())
        .with("truncated", recording.is_truncated())
        .failing(damage))
}
