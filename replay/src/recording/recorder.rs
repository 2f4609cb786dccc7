//! Writing a recording as its game goes on.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;
use std::time::{Duration, Instant};

use sim_deterministic::design::Kind;
use sim_deterministic::{Frame, Outline, World};

use super::frames::{Chain, Frames, Note};
use super::index::{Index, trailer};
use crate::blocks::{BlockKind, FILE_HEADER_BYTES, FileKind, pack};
use crate::save::Keyframe;
use crate::{FileError, write_atomically};

/// Nothing stays unwritten for longer, so a crash loses no more.
const FLUSH_AFTER: Duration = Duration::from_millis(500);

// Work is what replaying costs, counted in ticks of one train. It is reckoned from the frames and
// not by the clock, so that keyframes fall in the same places on every machine.
const FRAME_WORK: u64 = 200;
const COMMAND_WORK: u64 = 50_000;
/// An edit to track has every train search for its path again.
const COMMAND_WORK_A_TRAIN: u64 = 1000;
/// The work between keyframes: about a tenth of a second's.
const SPAN_WORK: u64 = 60_000_000;
/// A keyframe grows with the trains, so in a large world they stay five minutes apart.
const SPAN_WORK_A_TRAIN: u64 = 30_000;
/// A run at full speed fills a block long before the clock would end it, so it always writes the
/// same bytes.
const BLOCK_WORK: u64 = 1_000_000;

/// A recording that is being written. If it is dropped unfinished, it reads as cut off.
pub struct Recorder {
    /// None once a write has failed, since anything more would turn a cut into damage.
    file: Option<File>,
    bytes: u64,
    index: Index,
    chain: Chain,
    /// Of the last whole keyframe.
    outline: Outline,
    /// The objects that patches against it have held, all told.
    patched: usize,
    pending: Frames,
    /// When the oldest of what is pending came.
    pending_since: Option<Instant>,
    block_work: u64,
    span_work: u64,
}

impl Recorder {
    /// Starts a recording of `world`. Any file at `path` stays until the keyframe is whole.
    pub fn create(path: &Path, world: &mut World) -> Result<Self, FileError> {
        let start =
            [FileKind::Recording.header(), Keyframe::pack(BlockKind::Keyframe, world)?].concat();
        let file = write_atomically(path, |file| file.write_all(&start))?;
        let (mut index, bytes, hash) = (Index::default(), start.len() as u64, world.hash());
        let at = [FILE_HEADER_BYTES as u64, bytes];
        index.add_keyframe(BlockKind::Keyframe, at, world.tick(), hash);
        Ok(Self {
            file: Some(file),
            bytes,
            index,
            chain: Chain::starting_at(hash),
            outline: world.outline(),
            patched: 0,
            pending: Frames::default(),
            pending_since: None,
            block_work: 0,
            span_work: 0,
        })
    }

    /// Adds the frame that `world` has just stepped, and a keyframe if one is due.
    pub fn push(&mut self, frame: Frame, world: &mut World) -> Result<(), FileError> {
        let trains = world.design().count(Kind::Train) as u64;
        let work = FRAME_WORK
            + frame.ticks.0.unsigned_abs().saturating_mul(trains)
            + frame.commands.len() as u64 * (COMMAND_WORK + COMMAND_WORK_A_TRAIN * trains);
        self.block_work += work;
        self.span_work += work;
        self.pending.checks.push(self.chain.add(&frame, world.hash()));
        self.pending.frames.push(frame);
        if self.span_work >= SPAN_WORK.max(SPAN_WORK_A_TRAIN * trains) {
            self.keyframe(world)
        } else if self.block_work >= BLOCK_WORK {
            self.flush()
        } else {
            self.tend()
        }
    }

    /// Adds a note after the frames so far.
    pub fn note(&mut self, note: Note) {
        self.pending.notes.push((self.pending.frames.len() as u32, note));
        self.pending_since.get_or_insert_with(Instant::now);
    }

    /// Writes what has waited for half a second. Call it often while no frames come.
    pub fn tend(&mut self) -> Result<(), FileError> {
        if self.pending.is_empty() {
            return Ok(());
        }
        let now = Instant::now();
        match now - *self.pending_since.get_or_insert(now) >= FLUSH_AFTER {
            true => self.flush(),
            false => Ok(()),
        }
    }

    /// Keeps the world that the frames so far led to, unless the last keyframe is of it already.
    /// A peer that was outvoted does so before it gives its world up, so that its recording shows
    /// what went wrong.
    pub fn keyframe(&mut self, world: &mut World) -> Result<(), FileError> {
        self.flush()?;
        if self.index.spans.last().is_some_and(|last| last.frames == 0 && last.hash == world.hash())
        {
            return Ok(());
        }
        let patch = world.patch(&self.outline);
        self.patched += patch.fresh_objects();
        // Once patches have cost as much as the whole design does, a fresh start is cheaper.
        if self.patched > Kind::ALL.iter().map(|&kind| world.design().count(kind)).sum::<usize>() {
            return self.whole_keyframe(BlockKind::Keyframe, world);
        }
        let block = pack(BlockKind::Patch, &(world.hash(), patch))?;
        self.start_span(BlockKind::Patch, &block, world)
    }

    /// Goes on from a world that need not follow from the frames so far, at any tick.
    pub fn resume(&mut self, world: &mut World) -> Result<(), FileError> {
        self.flush()?;
        self.whole_keyframe(BlockKind::Resumption, world)
    }

    /// Ends the recording with the world that its frames led to.
    pub fn finish(mut self, world: &mut World) -> Result<(), FileError> {
        self.keyframe(world)?;
        self.write(&[pack(BlockKind::Index, &self.index)?, trailer(self.bytes)].concat())?;
        Ok(self.file.take().map_or(Ok(()), |file| file.sync_all())?)
    }

    fn whole_keyframe(&mut self, kind: BlockKind, world: &mut World) -> Result<(), FileError> {
        self.start_span(kind, &Keyframe::pack(kind, world)?, world)?;
        (self.outline, self.patched) = (world.outline(), 0);
        Ok(())
    }

    fn start_span(
        &mut self,
        kind: BlockKind,
        block: &[u8],
        world: &mut World,
    ) -> Result<(), FileError> {
        let (offset, hash) = (self.bytes, world.hash());
        self.write(block)?;
        self.index.add_keyframe(kind, [offset, self.bytes], world.tick(), hash);
        (self.chain, self.span_work) = (Chain::starting_at(hash), 0);
        Ok(())
    }

    /// Writes all that is waiting, now.
    pub fn flush(&mut self) -> Result<(), FileError> {
        let frames = std::mem::take(&mut self.pending);
        (self.pending_since, self.block_work) = (None, 0);
        if !frames.is_empty() {
            let block = pack(BlockKind::Frames, &frames).inspect_err(|_| self.file = None)?;
            self.write(&block)?;
            self.index.add_frames(&frames, self.bytes);
        }
        Ok(())
    }

    fn write(&mut self, bytes: &[u8]) -> io::Result<()> {
        let mut file =
            self.file.take().ok_or_else(|| io::Error::other("an earlier write failed"))?;
        file.write_all(bytes)?;
        self.bytes += bytes.len() as u64;
        self.file = Some(file);
        Ok(())
    }
}

impl Drop for Recorder {
    /// The last frames before a panic are those that explain it.
    fn drop(&mut self) {
        let _ = self.flush();
    }
}
