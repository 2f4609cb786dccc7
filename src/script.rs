//! `--script`: hands a script file to the stepping loop.

use scenario::text::{self, ScriptFile};
use sim_deterministic::units::Tick;
use sim_deterministic::{Author, Command, Refusal, World};

use crate::report::{Failure, say};
use crate::time::clock;

/// A script that has been checked against its world.
pub(crate) struct Prepared {
    script: text::Script,
    pub(crate) author: Author,
}

pub(crate) fn prepare(
    file: Option<&ScriptFile>,
    world: &World,
    author: Author,
) -> Result<Option<Prepared>, Failure> {
    let Some(file) = file else { return Ok(None) };
    let script = file.prepare(world, author).map_err(Failure::input)?;
    if script.skipped > 0 {
        let (skipped, now) = (script.skipped, clock(world.tick()));
        say(&format!("skipping {skipped} of the script's commands, which were due before {now}"));
    }
    Ok(Some(Prepared { script, author }))
}

impl game_loop::Script for Prepared {
    fn time(&self, cue: usize) -> Option<Tick> {
        self.script.cues.get(cue).map(|cue| cue.at)
    }

    fn command(&self, cue: usize, world: &World) -> Command {
        self.script.cues[cue].command(world)
    }

    fn refused(&self, cue: usize, refusal: &Refusal) -> String {
        let (cue, why) = (&self.script.cues[cue], self.script.explain(refusal));
        format!("{}: the command due at {} was refused: {why}", cue.place, clock(cue.at))
    }

    fn last_counter(&self) -> u64 {
        self.script.last_counter
    }
}
