//! Writing a recording as its game goes on.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use hashes::Hash;
use sim_deterministic::design::Kind;
use sim_deterministic::units::Tick;
use sim_deterministic::{Frame, Frozen, Outline, World};

use super::frames::{Chain, Frames, Note};
use super::index::{Index, trailer};
use crate::blocks::{BlockKind, FILE_HEADER_BYTES, FileKind, pack};
use crate::{FileError, write_atomically};

/// Nothing stays unwritten for longer, unless it comes after a keyframe that is still being packed.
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

/// The last whole keyframe, and how many objects the patches against it have held, all told.
#[derive(Clone)]
struct Base(Outline, usize);

/// A keyframe as it is to be written.
struct Packed {
    kind: BlockKind,
    block: Vec<u8>,
    state: (Tick, Hash),
    base: Base,
}

impl Packed {
    fn whole(kind: BlockKind, world: &Frozen) -> Result<Self, FileError> {
        let (state, base) = ((world.tick(), world.hash()), Base(world.outline(), 0));
        Ok(Self { kind, block: pack(kind, world)?, state, base })
    }

    fn against(Base(outline, patched): Base, world: &Frozen) -> Result<Self, FileError> {
        let patch = world.patch(&outline);
        let patched = patched + patch.fresh_objects();
        // Once patches have cost as much as the whole design does, a fresh start is cheaper.
        if patched > world.objects() {
            return Self::whole(BlockKind::Keyframe, world);
        }
        let (kind, state) = (BlockKind::Patch, (world.tick(), world.hash()));
        Ok(Self {
            kind,
            block: pack(kind, &(world.hash(), patch))?,
            state,
            base: Base(outline, patched),
        })
    }
}

/// A recording that is being written. If it is dropped unfinished, it reads as cut off.
pub struct Recorder {
    /// None once a write has failed, since anything more would turn a cut into damage.
    file: Option<File>,
    bytes: u64,
    index: Index,
    chain: Chain,
    base: Base,
    /// The keyframe that another thread is packing, and the blocks that are to follow it.
    packing: Option<JoinHandle<Result<Packed, FileError>>>,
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
        let Packed { block, base, .. } = Packed::whole(BlockKind::Keyframe, &world.freeze())?;
        let start = [FileKind::Recording.header(), block].concat();
        let file = write_atomically(path, |file| file.write_all(&start))?;
        let (mut index, bytes, hash) = (Index::default(), start.len() as u64, world.hash());
        let at = [FILE_HEADER_BYTES as u64, bytes];
        index.add_keyframe(BlockKind::Keyframe, at, world.tick(), hash);
        Ok(Self {
            file: Some(file),
            bytes,
            index,
            chain: Chain::starting_at(hash),
            base,
            packing: None,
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
            self.keyframe(world)
        } else if self.block_work >= BLOCK_WORK {
            self.end_block()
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
        self.collect_if_ready()?;
        if self.pending.is_empty() {
            return Ok(());
        }
        let now = Instant::now();
        match now - *self.pending_since.get_or_insert(now) >= FLUSH_AFTER {
            true => self.end_block(),
            false => Ok(()),
        }
    }

    /// Keeps the world that the frames so far led to, unless the last keyframe is of it already.
    /// A peer that was outvoted does so before it gives its world up, so that its recording shows
    /// what went wrong.
    pub fn keyframe(&mut self, world: &mut World) -> Result<(), FileError> {
        if self.just_kept == Some(world.hash()) {
            return self.end_block();
        }
        self.flush()?;
        let base = self.base.clone();
        self.start_span(world, move |world| Packed::against(base, world));
        Ok(())
    }

    /// Goes on from a world that need not follow from the frames so far, at any tick.
    pub fn resume(&mut self, world: &mut World) -> Result<(), FileError> {
        self.flush()?;
        self.start_span(world, |world| Packed::whole(BlockKind::Resumption, world));
        Ok(())
    }

    /// Ends the recording with the world that its frames led to.
    pub fn finish(mut self, world: &mut World) -> Result<(), FileError> {
        self.keyframe(world)?;
        self.flush()?;
        self.write(&[pack(BlockKind::Index, &self.index)?, trailer(self.bytes)].concat())?;
        Ok(self.file.take().map_or(Ok(()), |file| file.sync_all())?)
    }

    /// Has a keyframe packed on another thread, so that frames go on.
    fn start_span(
        &mut self,
        world: &mut World,
        pack: impl FnOnce(&Frozen) -> Result<Packed, FileError> + Send + 'static,
    ) {
        let world = world.freeze();
        (self.chain, self.span_work) = (Chain::starting_at(world.hash()), 0);
        self.just_kept = Some(world.hash());
        self.packing = Some(thread::spawn(move || pack(&world)));
    }

    /// Writes all that is waiting, now, even if that means waiting for a keyframe to be packed.
    pub fn flush(&mut self) -> Result<(), FileError> {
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
        if self.packing.as_ref().is_none_or(JoinHandle::is_finished) {
            self.collect()
        } else {
            Ok(())
        }
    }

    /// Writes the keyframe that was being packed, and the blocks that follow it.
    fn collect(&mut self) -> Result<(), FileError> {
        if let Some(packing) = self.packing.take() {
            let packed = packing.join().expect("packing does not panic");
            let Packed { kind, block, state: (tick, hash), base } =
                packed.inspect_err(|_| self.file = None)?;
            let offset = self.bytes;
            self.write(&block)?;
            self.index.add_keyframe(kind, [offset, self.bytes], tick, hash);
            self.base = base;
        }
        for frames in std::mem::take(&mut self.queued) {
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
