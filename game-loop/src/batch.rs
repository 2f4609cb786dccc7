//! Frames made on the spot, as fast as they can be stepped.

use replay::LONGEST_FRAME;
use sim_deterministic::units::{Tick, Ticks};
use sim_deterministic::{Author, Frame, limits};

use crate::{Bot, LoopError, Stepper, Watcher};

/// The host of a game, whose keys the only player of a solo game has too.
pub const FIRST_PLAYER: Author = Author(1);

/// Steps to `until` in frames of `frame_ticks`. A frame is cut short where the bot or the script
/// has an edit to make, so that the edit falls on the same tick whatever the frame length.
///
/// It stops early if it is interrupted, or if its recording cannot be written.
pub fn run(
    stepper: &mut Stepper,
    until: Tick,
    frame_ticks: Ticks,
    bot: Option<Bot>,
    watcher: &mut dyn Watcher,
) -> Result<(), LoopError> {
    let (until, frame_ticks) =
        (until.min(limits::LAST_TICK), frame_ticks.clamp(Ticks(1), LONGEST_FRAME));
    while stepper.world().tick() < until && !stepper.is_interrupted() {
        let commands = std::iter::from_fn(|| Some((FIRST_PLAYER, stepper.scripted()?))).collect();
        let end = stepper.script_cursor.next_time().map_or(until, |time| time.min(until));
        let (world, now) = (stepper.world(), stepper.world().tick());
        let mut frame = Frame { commands, ticks: frame_ticks.min(end.since(now)) };
        if let Some(bot) = bot {
            if bot.next_edit(now) == now {
                let mut counter = stepper.last_counter(FIRST_PLAYER);
                frame.commands.push((
                    FIRST_PLAYER,
                    bot.edit(now.0 as u64, world, FIRST_PLAYER, &mut counter),
                ));
            }
            frame.ticks = frame.ticks.min(bot.next_edit(now + Ticks(1)).since(now));
        }
        stepper.advance(frame, watcher)?;
        if let Some(fault) = stepper.recording_fault() {
            return Err(LoopError::Unrecorded(fault));
        }
    }
    Ok(())
}
