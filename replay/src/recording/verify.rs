//! Playing a recording again and comparing every frame, several spans at a time.

use std::num::NonZeroUsize;
use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU64, AtomicUsize};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use sim_deterministic::World;
use sim_deterministic::units::Tick;

use super::{Chain, Marked, Recording};
use crate::FileError;
use crate::blocks::damaged;

/// Spans are shared out in batches, since a world that goes on is cheaper than one that is loaded.
const BATCHES_A_THREAD: usize = 4;
const PROGRESS_EVERY: Duration = Duration::from_millis(100);

/// What replaying a recording came to.
pub struct Verification {
    /// The world after the last frame that was replayed.
    pub world: World,
    /// How many frames were replayed.
    pub frames: u64,
    /// Whether the recording was cut off.
    pub truncated: bool,
    /// The end of the first frame that does not match what was recorded.
    pub first_bad_tick: Option<Tick>,
    /// Whether the recording marks a desync at that frame.
    pub is_marked_desync: bool,
    /// How many frames had nothing to be compared with: those after an older recording's last
    /// keyframe.
    pub unchecked_frames: u64,
}

/// What the threads share.
struct Work<'a> {
    recording: &'a Recording,
    frames_done: AtomicU64,
    /// The first span that is known to fail. Nothing after it matters.
    first_bad: AtomicUsize,
}

impl Work<'_> {
    /// Replays consecutive spans. There is a result only if they fail or end the recording.
    fn replay(&self, batch: Range<usize>) -> Result<Option<Verification>, FileError> {
        let (recording, spans) = (self.recording, self.recording.spans());
        let mut frames: u64 = spans[..batch.start].iter().map(|span| span.frames).sum();
        let mut world = World::default();
        for place in batch.clone() {
            let span = &spans[place];
            if place == batch.start || span.is_resumed {
                let restored = World::restore(recording.snapshot(span)?);
                world = restored.map_err(|fault| damaged(span.offset, fault))?;
            }
            let (mut chain, mut items) = (Chain::starting_at(span.hash), recording.items(span));
            let has_checks = recording.has_checks();
            let mut agrees = !has_checks || world.hash() == span.hash;
            let next = spans.get(place + 1).filter(|next| !next.is_resumed);
            // With no checks, only the mark says which frame went wrong, if the span turns out to.
            let marked = recording.outvoted_at(place).filter(|_| !has_checks);
            let mut at_mark = None;
            while agrees && let Some((frame, check)) = items.next_frame()? {
                if self.first_bad.load(Relaxed) < place {
                    return Ok(None);
                }
                world.step(&frame);
                agrees = !has_checks || chain.add(&frame, world.hash()) == check;
                frames += 1;
                if marked == Some(world.tick()) {
                    at_mark.get_or_insert_with(|| (world.clone(), frames));
                }
                if frames.is_multiple_of(64) {
                    self.frames_done.fetch_add(64, Relaxed);
                }
            }
            if agrees && let Some(next) = next {
                agrees = world.hash() == recording.snapshot(next)?.hash()
                    && (!has_checks || world.hash() == next.hash);
            }
            if !agrees || place + 1 == spans.len() {
                let (world, frames) = at_mark.filter(|_| !agrees).unwrap_or((world, frames));
                let first_bad_tick = (!agrees).then(|| marked.unwrap_or(world.tick()));
                let unchecked_frames = if has_checks || next.is_some() { 0 } else { span.frames };
                let is_marked_desync = (recording.marks().iter())
                    .any(|mark| mark.what == Marked::Desync && Some(mark.tick) == first_bad_tick);
                let truncated = recording.is_truncated();
                return Ok(Some(Verification {
                    world,
                    frames,
                    truncated,
                    first_bad_tick,
                    is_marked_desync,
                    unchecked_frames,
                }));
            }
        }
        Ok(None)
    }
}

impl Recording {
    /// Replays every span from its keyframe, and checks each frame and that the span ends in the
    /// next keyframe. Of an older recording only the latter can be checked. Each thread holds one
    /// world and one block. A mismatch is a result, not an error. `progress` is told how much is
    /// done, and of how much.
    pub fn verify(
        &self,
        threads: NonZeroUsize,
        progress: &mut dyn FnMut(u64, u64),
    ) -> Result<Verification, FileError> {
        let (spans, frames) = (self.spans().len(), self.frames());
        let threads = threads.get().min(spans);
        let size = if threads == 1 { spans } else { spans.div_ceil(threads * BATCHES_A_THREAD) };
        let (frames_done, first_bad) = (AtomicU64::new(0), AtomicUsize::new(usize::MAX));
        let (work, next) =
            (&Work { recording: self, frames_done, first_bad }, &AtomicUsize::new(0));
        let (sender, results) = mpsc::channel();
        std::thread::scope(|scope| {
            for sender in std::iter::repeat_n(sender, threads) {
                scope.spawn(move || {
                    while let start = next.fetch_add(size, Relaxed)
                        && start < spans.min(work.first_bad.load(Relaxed))
                    {
                        if let Some(result) =
                            work.replay(start..spans.min(start + size)).transpose()
                        {
                            work.first_bad.fetch_min(start, Relaxed);
                            let _ = sender.send((start, result));
                        }
                    }
                });
            }
            let mut first = None;
            loop {
                match results.recv_timeout(PROGRESS_EVERY) {
                    Ok(found) => {
                        first = first.into_iter().chain([found]).min_by_key(|found| found.0)
                    }
                    Err(RecvTimeoutError::Timeout) => {
                        progress(work.frames_done.load(Relaxed), frames)
                    }
                    Err(RecvTimeoutError::Disconnected) => break first,
                }
            }
        })
        .expect("the last span has a result, if no earlier one does")
        .1
    }
}
