//! Keeping the real state after every frame that is not yet agreed.

use std::collections::VecDeque;
use std::ops::Range;

use sim_deterministic::units::Tick;
use sim_deterministic::{Events, Frame, Image, World};

use super::dump::{DescribedCommand, DesyncDump, DumpHeader, EARLIER_COMMANDS, Machine};
use crate::describe::Describer;

/// Past either of these, the oldest states are merged: the state between them is forgotten.
const MOST_STATES: usize = 1024;
const MOST_BYTES: usize = 256 << 20;
/// Past this many frames with no agreement, the last agreed state is forgotten too.
pub(super) const MOST_FRAMES: usize = 1 << 14;

/// One peer's memory of its recent states. It holds the last agreed one as the bytes that were
/// hashed, and for each frame since only the records that the frame changed.
///
/// A world has one history at a time.
pub struct StateHistory {
    /// The state after `frames_before` frames.
    start: Image,
    frames_before: u64,
    /// The last commands before the start and all since, each with the number of its frame.
    told: VecDeque<(u64, DescribedCommand)>,
    /// Each frame since the start, and the tick that it ended at.
    frames: VecDeque<(Frame, Tick)>,
    /// What changed up to each count of frames.
    changes: VecDeque<(u64, Image)>,
    bytes: usize,
}

impl StateHistory {
    /// Starts from a world that every peer has, after `frames_run` frames of the game.
    pub fn new(world: &mut World, frames_run: u64) -> Self {
        Self {
            start: Image::of(world),
            frames_before: frames_run,
            told: VecDeque::new(),
            frames: VecDeque::new(),
            changes: VecDeque::new(),
            bytes: 0,
        }
    }

    /// Steps a frame, and notes what its commands came to. [`StateHistory::push`] must follow.
    pub fn step(&mut self, frame: &Frame, world: &mut World) -> Events {
        let (number, tick) = (self.frames_before + self.frames.len() as u64, world.tick());
        let first = self.told.len();
        self.told.extend(frame.commands.iter().map(|(author, command)| {
            let what = Describer::Design(world.design()).command(command, tick);
            (number, DescribedCommand { tick, author: *author, what, refused: None })
        }));
        let events = world.step(frame);
        for (place, refusal) in events.refusals() {
            self.told[first + place].1.refused =
                Some(Describer::Design(world.design()).refusal(refusal));
        }
        events
    }

    /// Where the last commands of the first `frames` frames lie among those told.
    fn last_told(&self, frames: u64) -> Range<usize> {
        let end = self.told.partition_point(|&(number, _)| number < frames);
        end.saturating_sub(EARLIER_COMMANDS)..end
    }

    /// Takes in the frame that `world` has just stepped. Its number is the count of those before.
    pub fn push(&mut self, frame: &Frame, world: &mut World) {
        let changes = Image::of_changes(world);
        self.bytes += changes.bytes();
        self.frames.push_back((frame.clone(), world.tick()));
        self.changes.push_back((self.frames_before + self.frames.len() as u64, changes));
        while (self.changes.len() > MOST_STATES || self.bytes > MOST_BYTES)
            && let Some((count, second)) = self.changes.remove(1)
        {
            let (first_count, first) = &mut self.changes[0];
            self.bytes -= first.bytes() + second.bytes();
            first.absorb(second);
            self.bytes += first.bytes();
            *first_count = count;
        }
        if self.frames.len() > MOST_FRAMES {
            self.agreed(self.changes[0].0);
        }
    }

    /// The first `frames` frames are agreed, so the states before the end of them may go.
    pub fn agreed(&mut self, frames: u64) {
        while let Some((count, changes)) = self.changes.pop_front_if(|(count, _)| *count <= frames)
        {
            self.frames.drain(..(count - self.frames_before) as usize);
            self.told.drain(..self.last_told(count).start);
            self.bytes -= changes.bytes();
            self.start.absorb(changes);
            self.frames_before = count;
        }
    }

    /// This peer's evidence about the first frame that the peers disagreed on. If the state after
    /// that frame is forgotten, it gives the nearest later one. There is none for a frame to come.
    pub fn dump(&self, first_bad_frame: u64, peer_name: &str, world: &World) -> Option<DesyncDump> {
        let agreed = self.changes.partition_point(|&(count, _)| count <= first_bad_frame);
        let (mut image, mut frames_before) = (self.start.clone(), self.frames_before);
        for (count, changes) in self.changes.range(..agreed) {
            image.absorb(changes.clone());
            frames_before = *count;
        }
        let start = image.snapshot()?;
        let (mut frames_after, mut tick) = (frames_before, start.tick());
        if let Some(place) = first_bad_frame.checked_sub(self.frames_before) {
            let (count, changes) = self.changes.get(agreed)?;
            image.absorb(changes.clone());
            (frames_after, tick) = (*count, self.frames[place as usize].1);
        }
        let [from, to] =
            [frames_before, frames_after].map(|count| (count - self.frames_before) as usize);
        let earlier = self.told.range(self.last_told(frames_before));
        let header = DumpHeader {
            peer: peer_name.to_owned(),
            machine: Machine::running(world),
            first_bad_frame,
            tick,
            earlier: earlier.map(|(_, told)| told.clone()).collect(),
            frames: self.frames.range(from..to).map(|(frame, _)| frame.clone()).collect(),
            names: Vec::new(),
        };
        Some(DesyncDump { header, start, after: image.snapshot()? })
    }
}
