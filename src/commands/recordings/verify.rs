//! `replay verify`.

use std::num::NonZeroUsize;
use std::path::Path;

use replay::{Verification, Versions};

use super::{moment, open_checked};
use crate::progress::Progress;
use crate::report::{Exit, Failure, Report, say};

fn replay_on(
    path: &Path,
    threads: Option<NonZeroUsize>,
) -> Result<(Verification, Versions), Failure> {
    let recording = open_checked(path)?;
    let cores = std::thread::available_parallelism().unwrap_or(NonZeroUsize::MIN);
    let mut progress = Progress::new("verifying");
    let verified =
        recording.verify(threads.unwrap_or(cores), &mut |done, total| progress.set(done, total));
    Ok((verified.map_err(|error| Failure::file("verify", path, error))?, recording.versions()))
}

pub(crate) fn replay(recording: &Path) -> Result<Verification, Failure> {
    Ok(replay_on(recording, None)?.0)
}

pub(super) fn verify(recording: &Path, threads: Option<NonZeroUsize>) -> Result<Report, Failure> {
    let (verification, versions) = replay_on(recording, threads)?;
    let Verification {
        mut world,
        frames,
        truncated,
        first_bad_tick,
        is_marked_desync,
        unchecked_frames,
        ..
    } = verification;
    if unchecked_frames > 0 {
        say(&format!(
            "{recording:?} is of an older version, which is checked from keyframe to keyframe; its \
             last {unchecked_frames} frames were played, but no keyframe follows them"
        ));
    }
    let report = Report::default()
        .with("tick", world.tick().0)
        .with("frames", frames)
        .with("hash", world.hash().to_string())
        .with("outcome_hash", world.query().outcome_hash().to_string())
        .with("truncated", truncated)
        .with("unchecked_frames", unchecked_frames);
    let Some(tick) = first_bad_tick else {
        return Ok(crate::commands::business::with_business(report, &world));
    };
    let report = report.with("first_bad_tick", tick.0).with("marked_desync", is_marked_desync);
    if !versions.are_current() && !is_marked_desync {
        let message = format!(
            "{recording:?} was made under rules version {}, and under version {} its frames lead to \
             another state than its keyframe at {}; it still plays, and takes up each keyframe as it comes",
            versions.rules,
            sim_deterministic::RULES_VERSION,
            moment(tick)
        );
        return Ok(report.failing([Failure { exit: Exit::OtherVersion, message }]));
    }
    let mut message =
        format!("{recording:?} does not verify: the hash at {} differs", moment(tick));
    if is_marked_desync {
        message += ". A desync is marked at that place, and `replay diff` on its report says what went wrong";
    }
    Ok(report.failing([Failure { exit: Exit::Difference, message }]))
}
