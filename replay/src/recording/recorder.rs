//! Writing a recording as its game goes on.

use std::io::Write;
use std::path::Path;
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use hashes::Hash;
use sim_deterministic::design::Kind;
use sim_deterministic::stored::State;
use sim_deterministic::units::Tick;
use sim_deterministic::{Frame, Frozen, PatchBase, World};

use super::frames::{Chain, Frames, Note};
use super::index::{Index, trailer};
use super::output::Output;
use crate::FileError;
use crate::blocks::{BlockKind, FILE_HEADER_BYTES, FileKind, encode_block};
use crate::save::pack_world;

/// Nothing stays unwritten for longer, unless it comes after a keyframe that is still being compressed.
const FLUSH_AFTER: Duration = Duration::from_millis(500);
/// The most that waits in memory for room on the disk.
const BACKLOG_BYTES: usize = if cfg!(test) { 64 << 10 } else { 64 << 20 };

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

/// The last whole keyframe, and how many objects the patches against it have held, all told.
#[derive(Clone)]
struct Base(PatchBase, usize);

/// A keyframe as it is to be written.
struct EncodedKeyframe {
    kind: BlockKind,
    block: Vec<u8>,
    state: (Tick, Hash),
    base: Base,
}

impl EncodedKeyframe {
    fn whole(kind: BlockKind, world: &Frozen) -> Result<Self, FileError> {
        let (state, base) = ((world.tick(), world.hash()), Base(world.patch_base(), 0));
        Ok(Self { kind, block: pack_world(kind, world)?, state, base })
    }

    fn against(Base(patch_base, patched): Base, world: &Frozen) -> Result<Self, FileError> {
        let patch = world.patch(&patch_base);
        let patched = patched + patch.fresh_objects();
        // Once patches have cost as much as the whole design does, a fresh start is cheaper.
        if patched > world.objects() {
            return Self::whole(BlockKind::Keyframe, world);
        }
        let (kind, state) = (BlockKind::Patch, (world.tick(), world.hash()));
        Ok(Self {
            kind,
            block: encode_block(kind, &(world.hash(), State::Patch(&patch)))?,
            state,
            base: Base(patch_base, patched),
        })
    }
}

/// A recording that is being written. If it is dropped unfinished, it reads as cut off.
///
/// After [`FileError::Io`] it can still be used. What the disk refused waits in memory, and every
/// call tries again. Past 64 MiB frames are left out, and the recording resumes from the world as
/// it is when there is room. After any other error it must be dropped.
pub struct Recorder {
    output: Output,
    /// Whether frames are being left out.
    is_skipping: bool,
    /// Whether a block could not be compressed, after which any more would turn a cut into damage.
    is_broken: bool,
    index: Index,
    chain: Chain,
    base: Base,
    /// The keyframe that another thread is compressing, and the blocks that are to follow it.
    encoding: Option<JoinHandle<Result<EncodedKeyframe, FileError>>>,
    queued: Vec<Frames>,
    /// The hash of the last keyframe, until a frame follows it.
    just_kept: Option<Hash>,
    pending: Frames,
    /// When the oldest of what is pending came.
    pending_since: Option<Instant>,
    block_work: u64,
    span_work: u64,
}

impl Recorder {
    /// Starts a recording of `world`. Any file at `path` stays until the keyframe is whole.
    pub fn create(path: &Path, world: &mut World) -> Result<Self, FileError> {
        let EncodedKeyframe { block, base, .. } =
            EncodedKeyframe::whole(BlockKind::Keyframe, &world.freeze())?;
        let start = [FileKind::Recording.header(), block].concat();
        let file = atomic_file::write(path, |file| file.write_all(&start))?;
        let (mut index, bytes, hash) = (Index::default(), start.len() as u64, world.hash());
        let at = [FILE_HEADER_BYTES as u64, bytes];
        index.add_keyframe(BlockKind::Keyframe, at, world.tick(), hash);
        Ok(Self {
            output: Output::new(file, bytes),
            is_skipping: false,
            is_broken: false,
            index,
            chain: Chain::starting_at(hash),
            base,
            encoding: None,
            queued: Vec::new(),
            just_kept: Some(hash),
            pending: Frames::default(),
            pending_since: None,
            block_work: 0,
            span_work: 0,
        })
    }

    /// Adds the frame that `world` has just stepped, and a keyframe if one is due.
    pub fn push(&mut self, frame: Frame, world: &mut World) -> Result<(), FileError> {
        if self.is_skipping {
            return self.write(world);
        }
        let trains = world.design().count(Kind::Train) as u64;
        let work = FRAME_WORK
            + frame.ticks.0.unsigned_abs().saturating_mul(trains)
            + frame.commands.len() as u64 * (COMMAND_WORK + COMMAND_WORK_A_TRAIN * trains);
        self.just_kept = None;
        self.block_work += work;
        self.span_work += work;
        self.pending.checks.push(self.chain.add(&frame, world.hash()));
        self.pending.frames.push(frame);
        if self.span_work >= SPAN_WORK.max(SPAN_WORK_A_TRAIN * trains) {
            self.add_keyframe(world)?;
        } else if self.block_work >= BLOCK_WORK {
            self.end_block()?;
        }
        self.tend(world)
    }

    /// The size that the file has once all that is compressed is written.
    pub fn bytes(&self) -> u64 {
        self.output.length()
    }

    /// Adds a note after the frames so far.
    pub fn note(&mut self, note: Note) {
        self.pending.notes.push((self.pending.frames.len() as u32, note));
        self.pending_since.get_or_insert_with(Instant::now);
    }

    /// Writes what has waited for half a second. Call it often while no frames come.
    pub fn tend(&mut self, world: &mut World) -> Result<(), FileError> {
        if !self.pending.is_empty()
            && self.pending_since.get_or_insert_with(Instant::now).elapsed() >= FLUSH_AFTER
        {
            self.end_block()?;
        }
        self.collect_if_ready()?;
        self.write(world)
    }

    /// Keeps the world that the frames so far led to, unless the last keyframe is of it already.
    /// A peer that was outvoted does so before it gives its world up, so that its recording shows
    /// what went wrong.
    pub fn keyframe(&mut self, world: &mut World) -> Result<(), FileError> {
        self.add_keyframe(world)?;
        self.write(world)
    }

    /// Goes on from a world that need not follow from the frames so far, at any tick.
    pub fn resume(&mut self, world: &mut World) -> Result<(), FileError> {
        if !self.is_skipping {
            self.add_resumption(world)?;
        }
        self.write(world)
    }

    /// Ends the recording with the world that its frames led to.
    pub fn finish(mut self, world: &mut World) -> Result<(), FileError> {
        self.keyframe(world)?;
        self.pack_all()?;
        let ending = [encode_block(BlockKind::Index, &self.index)?, trailer(self.bytes())];
        self.output.add(&ending.concat());
        self.output.drain()?;
        Ok(self.output.file.sync_all()?)
    }

    fn add_keyframe(&mut self, world: &mut World) -> Result<(), FileError> {
        if self.is_skipping || self.just_kept == Some(world.hash()) {
            return self.end_block();
        }
        self.pack_all()?;
        let base = self.base.clone();
        self.start_span(world, move |world| EncodedKeyframe::against(base, world));
        Ok(())
    }

    fn add_resumption(&mut self, world: &mut World) -> Result<(), FileError> {
        self.pack_all()?;
        self.start_span(world, |world| EncodedKeyframe::whole(BlockKind::Resumption, world));
        Ok(())
    }

    /// Writes what is compressed, and starts or stops leaving frames out.
    fn write(&mut self, world: &mut World) -> Result<(), FileError> {
        if let Err(error) = self.output.drain() {
            self.is_skipping |= self.output.unwritten() > BACKLOG_BYTES;
            return Err(error.into());
        }
        match std::mem::take(&mut self.is_skipping) {
            true => self.add_resumption(world),
            false => Ok(()),
        }
    }

    /// Has a keyframe compressed on another thread, so that frames go on.
    fn start_span(
        &mut self,
        world: &mut World,
        encode_block: impl FnOnce(&Frozen) -> Result<EncodedKeyframe, FileError> + Send + 'static,
    ) {
        let world = world.freeze();
        (self.chain, self.span_work) = (Chain::starting_at(world.hash()), 0);
        self.just_kept = Some(world.hash());
        self.encoding = Some(thread::spawn(move || encode_block(&world)));
    }

    /// Writes all that is waiting, now, even if that means waiting for a keyframe to be compressed.
    pub fn flush(&mut self) -> Result<(), FileError> {
        self.pack_all()?;
        Ok(self.output.drain()?)
    }

    fn pack_all(&mut self) -> Result<(), FileError> {
        self.end_block()?;
        self.collect()
    }

    fn end_block(&mut self) -> Result<(), FileError> {
        let frames = std::mem::take(&mut self.pending);
        (self.pending_since, self.block_work) = (None, 0);
        self.queued.extend((!frames.is_empty()).then_some(frames));
        self.collect_if_ready()
    }

    fn collect_if_ready(&mut self) -> Result<(), FileError> {
        if self.encoding.as_ref().is_none_or(JoinHandle::is_finished) {
            self.collect()
        } else {
            Ok(())
        }
    }

    /// Takes in the keyframe that was being compressed, and the blocks that follow it.
    fn collect(&mut self) -> Result<(), FileError> {
        self.is_broken = true;
        if let Some(encoding) = self.encoding.take() {
            let EncodedKeyframe { kind, block, state: (tick, hash), base } =
                encoding.join().expect("encoding does not panic")?;
            let offset = self.bytes();
            self.output.add(&block);
            self.index.add_keyframe(kind, [offset, self.bytes()], tick, hash);
            self.base = base;
        }
        for frames in std::mem::take(&mut self.queued) {
            self.output.add(&encode_block(BlockKind::Frames, &frames)?);
            self.index.add_frames(&frames, self.bytes());
        }
        self.is_broken = false;
        Ok(())
    }

    /// Swaps the file for another handle, such as one that cannot be written.
    #[cfg(test)]
    pub(crate) fn swap_file(&mut self, file: std::fs::File) -> std::fs::File {
        std::mem::replace(&mut self.output.file, file)
    }
}

impl Drop for Recorder {
    /// The last frames before a panic are those that explain it.
    fn drop(&mut self) {
        if !self.is_broken {
            let _ = self.flush();
        }
    }
}
