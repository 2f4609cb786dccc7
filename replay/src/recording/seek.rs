//! Reaching any tick of a recording, and playing on from there.

use sim_deterministic::units::{Tick, Ticks};
use sim_deterministic::{Frame, World};

use super::{Chain, Items, Recording, Span, end_of};
use crate::FileError;
use crate::blocks::damaged;

/// A span that is part of the game as it went on.
#[derive(Clone, Copy)]
struct Stretch {
    span: Span,
    /// The earliest tick that a later span resumes at. From there on this one was given up.
    horizon: Option<Tick>,
}

impl Stretch {
    fn holds(&self, tick: Tick) -> bool {
        (self.span.start..=self.span.end).contains(&tick)
            && self.horizon.is_none_or(|horizon| tick < horizon)
    }
}

/// What to do next in playing a recording.
pub enum Step {
    /// Step this frame.
    Frame(Frame),
    /// Go on from this world, as the recording peer did after a desync or a rejoin. An older
    /// recording gives one at every keyframe, in case today's rules have led elsewhere.
    Resume(Box<World>),
}

/// The rest of a recording. It ends after its first error.
pub struct Playback {
    recording: Recording,
    /// The one being read is last.
    stretches: Vec<Stretch>,
    items: Items,
    /// The tick that has been read up to, and the one that playing starts from.
    tick: Tick,
    from: Tick,
}

impl Recording {
    /// The stretch that holds `tick` and those after it, last first.
    fn stretches_from(&self, tick: Tick) -> Result<Vec<Stretch>, FileError> {
        let (mut stretches, mut horizon) = (Vec::new(), None::<Tick>);
        for &span in self.spans().iter().rev() {
            if horizon.is_none_or(|horizon| span.start < horizon) {
                stretches.push(Stretch { span, horizon });
            }
            if span.is_resumed {
                horizon = Some(horizon.map_or(span.start, |horizon| horizon.min(span.start)));
            }
        }
        let first = stretches.iter().rposition(|stretch| stretch.holds(tick));
        stretches.truncate(1 + first.ok_or(FileError::NotRecorded(tick))?);
        // A keyframe at the very tick will do, unless it comes after commands of that tick.
        if let [.., next, first] = stretches[..]
            && next.holds(tick)
            && !first.span.ends_paused
        {
            stretches.pop();
        }
        Ok(stretches)
    }

    /// The world at a tick, before any commands of that tick, as a run that ends there leaves it.
    pub fn seek(&self, tick: Tick) -> Result<World, FileError> {
        let stretches = self.stretches_from(tick)?;
        self.play(&stretches[stretches.len() - 1].span, Some(tick))
    }

    /// The world after the last frame.
    pub fn end(&self) -> Result<World, FileError> {
        self.play(self.last_span(), None)
    }

    /// Plays a span up to a tick or to its end. Only the last whole frame is hashed and checked.
    fn play(&self, span: &Span, until: Option<Tick>) -> Result<World, FileError> {
        let (mut world, mut items) = (self.world(span)?, self.items(span));
        let (mut chain, mut last, mut part) = (Chain::starting_at(span.hash), None, None);
        while until != Some(world.tick())
            && let Some((frame, check)) = items.next_frame()?
        {
            if let Some(until) = until.filter(|&until| until < end_of(&frame, world.tick())) {
                part = Some(Frame { ticks: until.since(world.tick()), ..frame });
                break;
            }
            world.step(&frame);
            last = Some((std::mem::replace(&mut chain, Chain(check)), frame));
        }
        let last = last.filter(|_| self.has_checks());
        if last.is_some_and(|(mut before, frame)| before.add(&frame, world.hash()) != chain.0) {
            return Err(FileError::DoesNotReplay(world.tick()));
        }
        part.iter().for_each(|part| _ = world.step(part));
        match world.tick() == until.unwrap_or(span.end) {
            true => Ok(world),
            false => Err(damaged(span.frames_offset, "it is not what the index says")),
        }
    }

    /// The steps that lead on from what [`Recording::seek`] gives for a tick, to the end.
    pub fn playback(&self, tick: Tick) -> Result<Playback, FileError> {
        let stretches = self.stretches_from(tick)?;
        let span = stretches[stretches.len() - 1].span;
        let (recording, items) = (self.clone(), self.items(&span));
        Ok(Playback { recording, stretches, items, tick: span.start, from: tick })
    }
}

impl Playback {
    fn read(&mut self) -> Result<Option<Step>, FileError> {
        while let Some(&Stretch { horizon, .. }) = self.stretches.last() {
            if horizon.is_none_or(|horizon| self.tick < horizon)
                && let Some((mut frame, _)) = self.items.next_frame()?
            {
                let (start, end) = (self.tick, end_of(&frame, self.tick));
                self.tick = horizon.map_or(end, |horizon| end.min(horizon));
                frame.ticks = self.tick.since(start.max(self.from));
                if start < self.from {
                    frame.commands.clear();
                }
                if start >= self.from || frame.ticks > Ticks(0) {
                    return Ok(Some(Step::Frame(frame)));
                }
                continue;
            }
            self.stretches.pop();
            let Some(Stretch { span, .. }) = self.stretches.last() else { break };
            (self.items, self.tick) = (self.recording.items(span), span.start);
            if span.is_resumed || !self.recording.has_checks() {
                return Ok(Some(Step::Resume(Box::new(self.recording.world(span)?))));
            }
        }
        Ok(None)
    }
}

impl Iterator for Playback {
    type Item = Result<Step, FileError>;

    fn next(&mut self) -> Option<Self::Item> {
        self.read().inspect_err(|_| self.stretches.clear()).transpose()
    }
}
