//! Writing recordings: a keyframe, blocks of frames, and the world at the end.

use std::fs::File;
use std::io::Write;
use std::path::Path;
use std::time::{Duration, Instant};

use hashes::Hash;
use serde::{Deserialize, Serialize};
use sim_deterministic::encoding::encode_into;
use sim_deterministic::units::{Seconds, Ticks};
use sim_deterministic::{Frame, World};

use crate::blocks::{BlockKind, FileKind, pack};
use crate::save::Keyframe;
use crate::{FileError, write_atomically};

/// The most ticks in a frame: one day.
pub const LONGEST_FRAME: Ticks = Seconds(86_400).ticks();

/// Frames are written at least this often, so a crash loses no more.
const FLUSH_EVERY: Duration = Duration::from_millis(500);
const FRAMES_IN_A_BLOCK: usize = 1 << 16;

/// A hash of every frame and every state so far. It takes in the commands too, so altering one
/// shows even if it was refused or its effect was undone.
#[derive(Clone, Copy, Debug)]
pub struct Chain(Hash);

impl Chain {
    /// The chain of a game that starts from a state with this hash.
    pub fn starting_at(state: Hash) -> Self {
        Self(state)
    }

    /// Adds a frame and the hash of the state after it. Returns the frame's check.
    pub fn add(&mut self, frame: &Frame, state: Hash) -> [u8; 8] {
        let mut bytes = Vec::with_capacity(64);
        encode_into(&(state, frame), &mut bytes);
        self.0 = self.0.chain(&bytes);
        self.0.short()
    }
}

/// Frames apart from their checks, which do not compress.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Frames {
    pub(crate) frames: Vec<Frame>,
    pub(crate) checks: Vec<[u8; 8]>,
}

/// A recording that is being written. If it is dropped unfinished, it reads as cut off.
pub struct Recorder {
    file: File,
    pending: Frames,
    flushed: Instant,
}

impl Recorder {
    /// Starts a recording of `world`. Any file at `path` stays until the keyframe is whole.
    pub fn create(path: &Path, world: &mut World) -> Result<Self, FileError> {
        let start = [FileKind::Recording.header(), Keyframe::pack(BlockKind::Keyframe, world)?];
        let file = write_atomically(path, |file| file.write_all(&start.concat()))?;
        Ok(Self { file, pending: Frames::default(), flushed: Instant::now() })
    }

    /// Adds a frame with the check that [`Chain::add`] gave for it.
    pub fn push(&mut self, frame: Frame, check: [u8; 8]) -> Result<(), FileError> {
        self.pending.frames.push(frame);
        self.pending.checks.push(check);
        if self.pending.frames.len() >= FRAMES_IN_A_BLOCK || self.flushed.elapsed() >= FLUSH_EVERY {
            self.flush()?;
        }
        Ok(())
    }

    pub(crate) fn flush(&mut self) -> Result<(), FileError> {
        if !self.pending.frames.is_empty() {
            self.file.write_all(&pack(BlockKind::Frames, &std::mem::take(&mut self.pending))?)?;
        }
        self.flushed = Instant::now();
        Ok(())
    }

    /// Ends the recording with the world that its frames led to.
    pub fn finish(mut self, world: &mut World) -> Result<(), FileError> {
        self.flush()?;
        self.file.write_all(&Keyframe::pack(BlockKind::End, world)?)?;
        Ok(self.file.sync_all()?)
    }
}
