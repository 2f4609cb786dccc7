//! `run`: a world alone, as fast as it can go.

use game_loop::session::{Frontend, Session, end_after};
use sim_deterministic::units::Ticks;

use super::outcome;
use crate::arguments::Run;
use crate::report::{Exit, Failure, Report};
use crate::terminal::Terminal;
use crate::time::clock;
use crate::{files, signals};

pub(crate) fn run(Run { world, length, frame_ticks, stepping }: &Run) -> Result<Report, Failure> {
    let (options, mut calls) = stepping.options(Some(world))?;
    let world = files::open(world)?;
    let until = end_after(&world, *length)?;
    let session = Session::new(world, options)?;
    let watcher = &mut (Terminal::default(), &mut calls);
    let frontend = Frontend { watcher, interruption: signals::catch()?, label: None };
    let outcome = session.run(until, Ticks(*frame_ticks), frontend)?;
    let now = outcome.world.tick();
    let interrupted = (now < until).then(|| Failure {
        exit: Exit::Interrupted,
        message: format!("interrupted at {}; the outputs go up to there", clock(now)),
    });
    let report = outcome::report(outcome, calls);
    let interrupted = interrupted.filter(|_| report.failure().is_none());
    Ok(report.failing(interrupted))
}
