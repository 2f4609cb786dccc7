//! Shrinking a recording to the few commands that still lead to a fault.
//!
//! This is delta debugging. Ever shorter stretches of commands are left out, and stay out if the
//! fault still comes. The rest keep their ticks. One that needed a missing command is only refused,
//! so every trial is a game that could have been played.

use std::path::Path;

use sim_deterministic::units::{Seconds, Tick, Ticks};
use sim_deterministic::{Author, Command, Frame, Twin, World};

use crate::{FileError, Recorder, Recording, Step};

/// The fault is looked for this often, and before each tick's commands.
const INTERVAL: Ticks = Seconds(60).ticks();
/// With fewer commands the fault may come later, and is waited for this long.
const GRACE: Ticks = Seconds(3600).ticks();

/// What a minimised recording must still show.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// A train cannot move again without an edit.
    Stuck,
    /// Trains hold each other's track in a ring.
    Deadlock,
    /// The simulation fails the twin test.
    Failure,
}

type Timed = (Tick, Author, Command);

/// A world, and the commands that lead it to a fault.
pub struct Reproduction {
    start: World,
    commands: Vec<Timed>,
    end: Tick,
}

/// The frames from `now` to `end` that give each command its tick.
fn frames<'a>(
    mut now: Tick,
    commands: impl IntoIterator<Item = &'a Timed>,
    end: Tick,
) -> impl Iterator<Item = Frame> {
    let mut commands = commands.into_iter().peekable();
    std::iter::from_fn(move || {
        let due = std::iter::from_fn(|| commands.next_if(|(tick, ..)| *tick <= now));
        let due: Vec<_> = due.map(|(_, author, command)| (*author, command.clone())).collect();
        let regular = Tick((now.0 / INTERVAL.0 + 1) * INTERVAL.0);
        let next = commands.peek().map_or(end, |(tick, ..)| *tick).min(regular).min(end);
        let ticks = next.since(std::mem::replace(&mut now, next));
        (ticks > Ticks(0) || !due.is_empty()).then_some(Frame { commands: due, ticks })
    })
}

impl Fault {
    /// The tick at which it first shows, and how many of the commands it took.
    fn find(self, mut world: World, commands: &[Timed], end: Tick) -> Option<(Tick, usize)> {
        let mut twin = (self == Self::Failure).then(|| Twin::of(&world));
        let mut taken = 0;
        for frame in frames(world.tick(), commands, end) {
            world.step(&frame);
            taken += frame.commands.len();
            let shows = match &mut twin {
                Some(Ok(twin)) => {
                    let hash = world.hash();
                    twin.follow(&frame, &world, hash).is_err()
                }
                Some(Err(_)) => true,
                None => {
                    world.query().stuck().iter().any(|it| self == Self::Stuck || it.is_deadlocked)
                }
            };
            if shows {
                return Some((world.tick(), taken));
            }
        }
        None
    }
}

impl Reproduction {
    /// How many commands are left.
    pub fn commands(&self) -> usize {
        self.commands.len()
    }

    /// When the fault is first seen.
    pub fn tick(&self) -> Tick {
        self.end
    }

    /// Writes it as a recording that ends with the fault.
    pub fn record(&self, path: &Path) -> Result<(), FileError> {
        let mut world = self.start.clone();
        let mut recorder = Recorder::create(path, &mut world)?;
        for frame in frames(world.tick(), &self.commands, self.end) {
            world.step(&frame);
            recorder.push(frame, &mut world)?;
        }
        recorder.finish(&mut world)
    }

    /// Cuts it off at the fault, and then leaves out all that it can. No one of the commands that
    /// remain can be left out.
    fn minimised(mut self, fault: Fault, progress: &mut dyn FnMut(usize)) -> Option<Self> {
        let (tick, taken) = fault.find(self.start.clone(), &self.commands, self.end)?;
        let horizon = self.end.min(tick + GRACE);
        self.end = tick;
        self.commands.truncate(taken);
        let mut size = self.commands.len();
        loop {
            let has_shrunk = self.leave_out(size, (fault, horizon), progress);
            if self.commands.is_empty() || size == 1 && !has_shrunk {
                return Some(self);
            }
            size = size.div_ceil(2).min(self.commands.len());
        }
    }

    /// Tries leaving out each stretch of `size` commands in turn. Says whether any could go.
    fn leave_out(
        &mut self,
        size: usize,
        (fault, horizon): (Fault, Tick),
        progress: &mut dyn FnMut(usize),
    ) -> bool {
        let before = self.commands.len();
        // The world at the tick of the last command that stays, so that no trial runs up to there again.
        let (mut world, mut kept) = (self.start.clone(), 0);
        while kept < self.commands.len() {
            progress(self.commands.len());
            let next = self.commands.len().min(kept + size);
            // The commands of that very tick have yet to be applied.
            let waiting = self.commands[..kept].partition_point(|(tick, ..)| *tick < world.tick());
            let trial = [&self.commands[waiting..kept], &self.commands[next..]].concat();
            if let Some((tick, taken)) = fault.find(world.clone(), &trial, horizon) {
                self.commands.drain(kept..next);
                self.commands.truncate(waiting + taken);
                self.end = tick;
            } else {
                let until = self.commands[next - 1].0;
                let due = self.commands[waiting..next].iter().filter(|(tick, ..)| *tick < until);
                frames(world.tick(), due, until).for_each(|frame| _ = world.step(&frame));
                kept = next;
            }
        }
        self.commands.len() < before
    }
}

impl Recording {
    /// The fewest commands that are found to still give a fault, if the recording has one.
    /// `progress` is told how many are left. Where the recording peer took another's world, the
    /// parts before and after are tried apart.
    pub fn minimise(
        &self,
        fault: Fault,
        progress: &mut dyn FnMut(usize),
    ) -> Result<Option<Reproduction>, FileError> {
        let from = |start: World| Reproduction { end: start.tick(), start, commands: Vec::new() };
        let mut part = from(self.seek(self.first_tick())?);
        for step in self.playback(self.first_tick())? {
            match step? {
                Step::Frame(Frame { commands, ticks }) => {
                    let tick = part.end;
                    part.commands.extend(commands.into_iter().map(|(by, it)| (tick, by, it)));
                    part.end += ticks;
                }
                // An older recording offers every keyframe.
                Step::Resume(world) if !self.has_checks() && world.tick() == part.end => {}
                Step::Resume(world) => {
                    let earlier = std::mem::replace(&mut part, from(*world));
                    if let found @ Some(_) = earlier.minimised(fault, progress) {
                        return Ok(found);
                    }
                }
            }
        }
        Ok(part.minimised(fault, progress))
    }
}
