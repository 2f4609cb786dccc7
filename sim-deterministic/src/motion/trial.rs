//! Runs one train over clear track with the simulation's own driver and motion, to time it.

use super::driver::{self, Stretch};
use super::{Dynamics, Progress, Regime, tuned};
use crate::units::{BEAT, Length, Speed, Tick, Ticks};

/// Why a trial did not reach the end of its track.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Unfinished {
    /// The train is too weak for the gradient, with its front here.
    Stalled(Length),
    OutOfTime,
}

/// How long a train that sets out at a beat takes to stop at the end of `track`, or else to pass
/// a point before that.
pub(crate) fn time(
    mut train: Progress,
    dynamics: &Dynamics,
    (pace, track): (Speed, &[Stretch]),
    passing: Option<Length>,
    longest: Ticks,
) -> Result<Ticks, Unfinished> {
    let end = track.last().map_or(train.position, |last| last.end);
    let (mut beat, mut rear) = (Tick(0), 0);
    while !driver::is_at(&train, end) {
        if beat.0 > longest.0 {
            return Err(Unfinished::OutOfTime);
        }
        // The driver is shown only what could bind it, as if signals were clearing ahead.
        rear += track[rear..]
            .partition_point(|stretch| stretch.end + dynamics.length <= train.position);
        let horizon = driver::lookahead(&train, dynamics);
        let shown = track.len().min(1 + track.partition_point(|stretch| stretch.end <= horizon));
        let anchor = driver::drive(beat, (&train, dynamics), pace, (&track[rear..shown], |it| *it));
        let due = match anchor.regime {
            Regime::Standing => None,
            Regime::Powering(_) => Some(beat + BEAT),
            Regime::Cruising | Regime::Braking(_) => tuned::due_beat(&anchor, beat + BEAT),
        };
        beat = due.ok_or(Unfinished::Stalled(train.position))?;
        train = tuned::progress(&anchor, dynamics, beat);
        if let Some(point) = passing.filter(|&point| train.position >= point) {
            let (mut short, mut past) = (anchor.tick.0, beat.0);
            while past - short > 1 {
                let middle = short.midpoint(past);
                match tuned::progress(&anchor, dynamics, Tick(middle)).position < point {
                    true => short = middle,
                    false => past = middle,
                }
            }
            return Ok(Ticks(past));
        }
    }
    Ok(train.stopped.unwrap_or(beat).since(Tick(0)))
}
