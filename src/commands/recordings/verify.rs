//! `replay verify`.

use std::path::Path;

use replay::Verification;

use crate::progress::Progress;
use crate::report::{Exit, Failure, Report};
use crate::time::clock;

pub(crate) fn replay(recording: &Path) -> Result<Verification, Failure> {
    let mut progress = Progress::new("verifying");
    let verified = replay::verify(recording, &mut |done, total| progress.set(done, total));
    verified.map_err(|error| Failure::file("verify", recording, error))
}

pub(crate) fn verify(recording: &Path) -> Result<Report, Failure> {
    let Verification { mut world, frames, truncated, first_bad_tick, .. } = replay(recording)?;
    let report = Report::default()
        .with("tick", world.tick().0)
        .with("frames", frames)
        .with("hash", world.hash().to_string())
        .with("outcome_hash", world.outcome_hash().to_string())
        .with("truncated", truncated);
    let Some(tick) = first_bad_tick else {
        return Ok(report);
    };
    let message = format!(
        "{recording:?} does not verify: the hash at tick {} ({}) differs",
        tick.0,
        clock(tick)
    );
    Ok(report.with("first_bad_tick", tick.0).failing([Failure { exit: Exit::Difference, message }]))
}
