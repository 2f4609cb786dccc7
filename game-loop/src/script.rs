//! Issuing a script's commands as their times come, and reporting those that are refused.

use std::collections::VecDeque;

use scenario::Script;
use sim_deterministic::units::Tick;
use sim_deterministic::{Command, Describer, Refusal, World};

/// How far a script has got.
#[derive(Default)]
pub(crate) struct ScriptCursor {
    script: Option<Script>,
    next: usize,
    /// Commands that have been issued, and have not yet been run in a frame.
    in_flight: VecDeque<(usize, Command)>,
}

impl ScriptCursor {
    pub(crate) fn new(script: Script) -> Self {
        Self { script: Some(script), ..Self::default() }
    }

    pub(crate) fn next_time(&self) -> Option<Tick> {
        Some(self.script.as_ref()?.cues.get(self.next)?.at)
    }

    /// The counter after which the player's other objects can take keys of their own.
    pub(crate) fn reserved(&self) -> u64 {
        self.script.as_ref().map_or(0, |script| script.last_counter)
    }

    /// The next command, if the world has reached its time.
    pub(crate) fn due(&mut self, world: &World) -> Option<Command> {
        self.next_time().filter(|&time| time <= world.tick())?;
        let command = self.script.as_ref()?.cues[self.next].command(world);
        self.in_flight.push_back((self.next, command.clone()));
        self.next += 1;
        Some(command)
    }

    /// Takes note of the result of one of the player's commands. If it is the script's and was
    /// refused, returns what to tell them.
    pub(crate) fn command_result(
        &mut self,
        command: &Command,
        refusal: Option<&Refusal>,
    ) -> Option<String> {
        // Any that are ahead of it could not be sent, and will never be run.
        let place = self.in_flight.iter().position(|(_, issued)| issued == command)?;
        let (cue, _) = self.in_flight.drain(..=place).next_back()?;
        let script = self.script.as_ref()?;
        let (cue, why) = (&script.cues[cue], script.explain(refusal?));
        Some(format!(
            "{}: the command due at {} was refused: {why}",
            cue.place,
            Describer::clock(cue.at)
        ))
    }
}
