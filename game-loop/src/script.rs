//! Commands that one player issues at set times.

use std::collections::VecDeque;

use sim_deterministic::units::Tick;
use sim_deterministic::{Command, Refusal, World};

/// A list of timed commands, wherever it was read from.
pub trait Script {
    /// When a command is due, or none past the last. Times never fall.
    fn time(&self, cue: usize) -> Option<Tick>;

    /// The command to issue to the world as it stands.
    fn command(&self, cue: usize, world: &World) -> Command;

    /// What to tell the player when a command is refused.
    fn refused(&self, cue: usize, refusal: &Refusal) -> String;

    /// The last of the player's counters that its new objects take.
    fn last_counter(&self) -> u64;
}

/// How far a script has got.
#[derive(Default)]
pub(crate) struct Prompter {
    script: Option<Box<dyn Script>>,
    next: usize,
    /// Commands that have been issued, and have not yet come round in a frame.
    in_flight: VecDeque<(usize, Command)>,
}

impl Prompter {
    pub(crate) fn new(script: Box<dyn Script>) -> Self {
        Self { script: Some(script), ..Self::default() }
    }

    pub(crate) fn next_time(&self) -> Option<Tick> {
        self.script.as_ref()?.time(self.next)
    }

    /// The counter after which the player's other objects can take keys of their own.
    pub(crate) fn reserved(&self) -> u64 {
        self.script.as_ref().map_or(0, |script| script.last_counter())
    }

    /// The next command, if the world has reached its time.
    pub(crate) fn due(&mut self, world: &World) -> Option<Command> {
        self.next_time().filter(|&time| time <= world.tick())?;
        let command = self.script.as_ref()?.command(self.next, world);
        self.in_flight.push_back((self.next, command.clone()));
        self.next += 1;
        Some(command)
    }

    /// Takes note of one of the player's commands that was tried. If it is the script's and was
    /// refused, returns the news.
    pub(crate) fn tried(&mut self, command: &Command, refusal: Option<&Refusal>) -> Option<String> {
        // Any that are ahead of it could not be sent, and will never come round.
        let place = self.in_flight.iter().position(|(_, issued)| issued == command)?;
        let (cue, _) = self.in_flight.drain(..=place).next_back()?;
        Some(self.script.as_ref()?.refused(cue, refusal?))
    }
}
