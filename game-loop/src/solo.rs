//! Frames made on the spot, as fast as they can be stepped.

use replay::LONGEST_FRAME;
use sim_deterministic::units::{Tick, Ticks};
use sim_deterministic::{Author, Frame, limits};

use crate::{Bot, LoopError, Stepper, Watcher};

/// The only player of a solo game has the host's keys.
const PLAYER: Author = Author(1);

/// Steps to `until` in frames of `frame_ticks`. A frame is cut short where the bot has an edit to
/// make, so that the edit falls on the same tick whatever the frame length.
pub fn run(
    stepper: &mut Stepper,
    until: Tick,
    frame_ticks: Ticks,
    bot: Option<Bot>,
    watcher: &mut dyn Watcher,
) -> Result<(), LoopError> {
    let (until, frame_ticks) =
        (until.min(limits::LAST_TICK), frame_ticks.clamp(Ticks(1), LONGEST_FRAME));
    while stepper.world().tick() < until {
        let (world, now) = (stepper.world(), stepper.world().tick());
        let mut frame = Frame { commands: Vec::new(), ticks: frame_ticks.min(until.since(now)) };
        if let Some(bot) = bot {
            if bot.next_edit(now) == now {
                let mut counter = world.last_counter(PLAYER);
                frame.commands.push((PLAYER, bot.edit(now.0 as u64, world, PLAYER, &mut counter)));
            }
            frame.ticks = frame.ticks.min(bot.next_edit(now + Ticks(1)).since(now));
        }
        stepper.advance(frame, watcher)?;
    }
    Ok(())
}
