//! `run`.

use game_loop::{Bot, FIRST_PLAYER};
use sim_deterministic::units::Ticks;

use super::session::end_after;
use crate::arguments::Run;
use crate::report::{Exit, Failure, Report};
use crate::time::clock;
use crate::{files, script, signals};

pub(crate) fn run(Run { world, length, frame_ticks, stepping }: &Run) -> Result<Report, Failure> {
    stepping.check_outputs(Some(world))?;
    let world = files::open(world)?;
    let until = end_after(&world, *length)?;
    let script = script::prepare(stepping.open_script()?.as_ref(), &world, FIRST_PLAYER)?;
    let interruption = signals::catch()?;
    let (mut stepper, mut onlooker) = stepping.start(world, Some(until), script)?;
    stepper.set_interruption(interruption);
    let bot = stepping.bot.map(|seed| Bot { seed });
    let ran = game_loop::run(&mut stepper, until, Ticks(*frame_ticks), bot, &mut onlooker);
    let now = stepper.world().tick();
    let interrupted = (now < until).then(|| Failure {
        exit: Exit::Interrupted,
        message: format!("interrupted at {}; the outputs go up to there", clock(now)),
    });
    let failure = ran.err().map(Failure::from).or(interrupted);
    Ok(stepping.finish(stepper, onlooker, Vec::from_iter(failure)))
}
