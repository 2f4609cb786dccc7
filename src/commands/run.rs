//! `run`.

use game_loop::{Bot, FIRST_PLAYER};
use sim_deterministic::units::Ticks;

use super::session::end_after;
use crate::arguments::Run;
use crate::report::{Failure, Report};
use crate::{files, script};

pub(crate) fn run(Run { world, length, frame_ticks, stepping }: &Run) -> Result<Report, Failure> {
    stepping.check_outputs(Some(world))?;
    let world = files::open(world)?;
    let until = end_after(&world, *length)?;
    let script = script::prepare(stepping.open_script()?.as_ref(), &world, FIRST_PLAYER)?;
    let (mut stepper, mut onlooker) = stepping.start(world, Some(until), script)?;
    let bot = stepping.bot.map(|seed| Bot { seed });
    let ran = game_loop::run(&mut stepper, until, Ticks(*frame_ticks), bot, &mut onlooker);
    Ok(stepping.finish(stepper, onlooker, ran.err().into_iter().map(Failure::from).collect()))
}
