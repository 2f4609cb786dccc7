//! `replay diff`: which files are compared, and how.
//!
//! `compared` prints the result.

mod compared;

use std::path::Path;

use replay::{DesyncDump, Diff, FileError, FileKind, Recording};
use sim_deterministic::World;

use self::compared::Compared;
use super::{moment, open_checked};
use crate::files;
use crate::progress::Progress;
use crate::report::{Exit, Failure, Report};

fn of_report(path: &Path) -> Result<Compared, Failure> {
    let report = replay::Report::open(path).map_err(|error| match error {
        FileError::OtherKind { .. } => Failure::input(format!(
            "cannot read {path:?}: {error}; give a second file to compare it with"
        )),
        error => Failure::file("read", path, error),
    })?;
    let sides = [Some(&report.diverged), report.reference.as_ref()];
    Ok(Compared {
        diff: Diff::of_report(&report),
        names: sides.map(|side| side.map_or("a clean re-run", DesyncDump::peer).to_owned()),
        machines: sides.map(|side| side.map(|side| side.machine().clone())),
    })
}

/// A recording at a world's tick, or at its end if it does not hold that.
fn beside(world: &World, path: &Path) -> Result<World, Failure> {
    let recording = open_checked(path)?;
    let sought = (world.tick() < recording.last_tick()).then(|| recording.seek(world.tick()));
    match sought {
        None | Some(Err(FileError::NotRecorded(_))) => recording.end(),
        Some(sought) => sought,
    }
    .map_err(|error| Failure::file("read", path, error))
}

fn of_recordings(paths: [&Path; 2]) -> Result<Diff, Failure> {
    let recordings = [&open_checked(paths[0])?, &open_checked(paths[1])?];
    let mut progress = Progress::new("comparing");
    let diff = Diff::of_recordings(recordings, &mut |done, total| progress.set(done, total))
        .map_err(|(side, error)| Failure::file("read", paths[side], error))?;
    let [a, b] = recordings.map(|recording: &Recording| {
        format!("from {} to {}", moment(recording.first_tick()), moment(recording.last_tick()))
    });
    let lengths = format!("a runs {a}, and b {b}");
    let mut diff = diff.ok_or_else(|| {
        Failure::input(format!("the recordings have no time in common: {lengths}"))
    })?;
    if diff.tick.is_none() && a != b {
        diff.remarks.push(format!("Only the time in common was compared: {lengths}."));
    }
    Ok(diff)
}

fn of_files(paths @ [a, b]: [&Path; 2]) -> Result<Compared, Failure> {
    let diff = match paths.map(|path| matches!(FileKind::of(path), Ok(FileKind::Recording))) {
        [true, true] => of_recordings(paths)?,
        [true, false] => {
            let b = files::open(b)?;
            Diff::of_worlds(&beside(&b, a)?, &b)
        }
        [false, true] => {
            let a = files::open(a)?;
            Diff::of_worlds(&a, &beside(&a, b)?)
        }
        [false, false] => Diff::of_worlds(&files::open(a)?, &files::open(b)?),
    };
    Ok(Compared {
        diff,
        names: paths.map(|path| path.display().to_string()),
        machines: [None, None],
    })
}

pub(super) fn diff(a: &Path, b: Option<&Path>, json: bool) -> Result<Report, Failure> {
    let compared = b.map_or_else(|| of_report(a), |b| of_files([a, b]))?;
    let report = if json { compared.json() } else { compared.text()? };
    let [a, b] = &compared.names;
    Ok(report.failing(compared.diff.tick.map(|tick| Failure {
        exit: Exit::Difference,
        message: format!("{a:?} and {b:?} differ at {}", moment(tick)),
    })))
}
