//! `replay verify`.

use std::num::NonZeroUsize;
use std::path::Path;

use replay::Verification;

use super::{moment, open_checked};
use crate::progress::Progress;
use crate::report::{Exit, Failure, Report};

fn replay_on(path: &Path, threads: Option<NonZeroUsize>) -> Result<Verification, Failure> {
    let recording = open_checked(path)?;
    let cores = std::thread::available_parallelism().unwrap_or(NonZeroUsize::MIN);
    let mut progress = Progress::new("verifying");
    let verified =
        recording.verify(threads.unwrap_or(cores), &mut |done, total| progress.set(done, total));
    verified.map_err(|error| Failure::file("verify", path, error))
}

pub(crate) fn replay(recording: &Path) -> Result<Verification, Failure> {
    replay_on(recording, None)
}

pub(super) fn verify(recording: &Path, threads: Option<NonZeroUsize>) -> Result<Report, Failure> {
    let Verification { mut world, frames, truncated, first_bad_tick, is_marked_desync, .. } =
        replay_on(recording, threads)?;
    let report = Report::default()
        .with("tick", world.tick().0)
        .with("frames", frames)
        .with("hash", world.hash().to_string())
        .with("outcome_hash", world.outcome_hash().to_string())
        .with("truncated", truncated);
    let Some(tick) = first_bad_tick else {
        return Ok(report);
    };
    let mut message =
        format!("{recording:?} does not verify: the hash at {} differs", moment(tick));
    if is_marked_desync {
        message += ". A desync is marked at that place, and `replay diff` on its report says what went wrong";
    }
    let report = report.with("first_bad_tick", tick.0).with("marked_desync", is_marked_desync);
    Ok(report.failing([Failure { exit: Exit::Difference, message }]))
}
