//! Recordings: a keyframe, the frames from it to the next, and so on, and then an index.
//!
//! The `recorder` writes `frames` and the `index` to an `output`. `seek`, `verify` and `log` read
//! them back, each from its own place in a shared `source`.

mod frames;
mod index;
mod log;
mod output;
mod recorder;
mod seek;
mod source;
mod verify;

use std::fs::File;
use std::io::Cursor;
use std::path::Path;
use std::sync::Arc;

use hashes::Hash;
use sim_deterministic::units::Tick;
use sim_deterministic::{Snapshot, World};

pub(crate) use frames::Chain;
#[cfg(test)]
pub(crate) use frames::Frames;
pub(crate) use frames::{Check, end_of, is_in_time, is_possible};
pub use frames::{LONGEST_FRAME, Note};
pub use index::{Mark, Marked};
pub(crate) use index::{Span, trailer};
pub(crate) use log::LogBuilder;
pub use log::{Entry, EntryKind};
pub use recorder::Recorder;
pub use seek::{Playback, Step};
pub(crate) use source::Items;
pub use verify::Verification;

use self::index::{Index, TRAILER_BYTES};
use self::source::{Source, indexed};
use crate::FileError;
use crate::blocks::{BlockKind, FILE_HEADER_BYTES, Versions, damaged};
use crate::save;

/// An open recording. It holds the index, and reads the rest as it is needed.
///
/// Where a peer went back to an earlier tick to recover from a desync, the game as it went on
/// stands for those ticks, and the frames that were given up are only in the log.
#[derive(Clone)]
pub struct Recording {
    source: Source,
    bytes: u64,
    index: Arc<Index>,
    is_truncated: bool,
}

impl Recording {
    /// Opens a recording by its index. Damage is found only in the parts that are later read.
    pub fn open(path: &Path) -> Result<Self, FileError> {
        let file = File::open(path)?;
        Self::read(file.metadata()?.len(), Source::open(file)?)
    }

    /// Opens a recording and reads all of it, to find any damage now. `progress` is told how much
    /// is done, and of how much.
    pub fn open_checked(
        path: &Path,
        progress: &mut dyn FnMut(u64, u64),
    ) -> Result<Self, FileError> {
        Self::checked(File::open(path)?, progress)
    }

    pub(crate) fn checked(
        file: File,
        progress: &mut dyn FnMut(u64, u64),
    ) -> Result<Self, FileError> {
        Self::scan(file.metadata()?.len(), Source::open(file)?, progress)
    }

    pub(crate) fn from_bytes(bytes: Vec<u8>) -> Result<Self, FileError> {
        Self::read(bytes.len() as u64, Source::open(Cursor::new(bytes))?)
    }

    fn read(bytes: u64, source: Source) -> Result<Self, FileError> {
        match Self::stored_index(bytes, &source) {
            Some(index) => Ok(Self { source, bytes, index: Arc::new(index), is_truncated: false }),
            None => Self::scan(bytes, source, &mut |_, _| {}),
        }
    }

    /// The index at the end, if a whole one is there. If not, a scan will say why.
    fn stored_index(bytes: u64, source: &Source) -> Option<Index> {
        let last = source.reader(bytes.checked_sub(TRAILER_BYTES)?).take(TRAILER_BYTES).ok()?;
        let offset = u64::from_le_bytes(*last.first_chunk()?);
        if last != trailer(offset) || offset > bytes {
            return None;
        }
        let mut reader = source.reader(offset);
        let index: Index = indexed(&mut reader, &[BlockKind::Index]).ok()?.decode().ok()?;
        (reader.offset + TRAILER_BYTES == bytes && index.is_valid(offset)).then_some(index)
    }

    fn scan(
        bytes: u64,
        source: Source,
        progress: &mut dyn FnMut(u64, u64),
    ) -> Result<Self, FileError> {
        let reader = source.reader(FILE_HEADER_BYTES as u64);
        let (index, is_truncated) =
            Index::rebuild(reader, &mut |done| progress(done.min(bytes), bytes))?;
        Ok(Self { source, bytes, index: Arc::new(index), is_truncated })
    }

    /// Tries every block's checksums. It decompresses nothing, so it takes about as long as reading.
    pub fn check_sums(&self) -> Result<(), FileError> {
        let mut reader = self.source.reader(self.spans()[0].offset);
        while reader.offset < self.last_span().end_offset && reader.next_block()?.is_some() {}
        Ok(())
    }

    /// The versions that wrote it.
    pub fn versions(&self) -> Versions {
        self.source.versions
    }

    /// Whether it was cut off, or is still being written.
    pub fn is_truncated(&self) -> bool {
        self.is_truncated
    }

    /// The first tick that can be sought.
    pub fn first_tick(&self) -> Tick {
        self.spans().iter().map(|span| span.start).min().unwrap_or_default()
    }

    /// The tick that it ends at.
    pub fn last_tick(&self) -> Tick {
        self.last_span().end
    }

    /// What a timeline shows, in the order recorded.
    pub fn marks(&self) -> &[Mark] {
        &self.index.marks
    }

    /// The names of those who were present.
    pub fn players(&self) -> &[String] {
        &self.index.players
    }

    /// How many frames it holds.
    pub fn frames(&self) -> u64 {
        self.spans().iter().map(|span| span.frames).sum()
    }

    /// How many commands it holds, refused ones included.
    pub fn commands(&self) -> u64 {
        self.spans().iter().map(|span| span.commands).sum()
    }

    /// The tick and the size in bytes of each keyframe.
    pub fn keyframes(&self) -> impl ExactSizeIterator<Item = (Tick, u64)> {
        self.spans().iter().map(|span| (span.start, span.frames_offset - span.offset))
    }

    /// The size of the file.
    pub fn bytes(&self) -> u64 {
        self.bytes
    }

    pub(crate) fn spans(&self) -> &[Span] {
        &self.index.spans
    }

    fn last_span(&self) -> &Span {
        self.spans().last().expect("an index has a span")
    }

    pub(crate) fn items(&self, span: &Span) -> Items {
        self.source.items(span)
    }

    /// The state in a span's keyframe, unchecked.
    pub(crate) fn snapshot(&self, span: &Span) -> Result<Snapshot, FileError> {
        let whole = [BlockKind::Keyframe, BlockKind::Resumption];
        let (_, snapshot) =
            save::decode_snapshot(&indexed(&mut self.source.reader(span.base), &whole)?)?;
        let snapshot = match span.base == span.offset {
            true => snapshot,
            false => {
                let block = indexed(&mut self.source.reader(span.offset), &[BlockKind::Patch])?;
                block
                    .read(|reader| reader.value::<Hash>().and_then(|_| reader.patched(snapshot)))?
            }
        };
        match snapshot.tick() == span.start {
            true => Ok(snapshot),
            false => Err(damaged(span.offset, "it is not what the index says")),
        }
    }

    /// The world that a span starts from.
    pub(crate) fn world(&self, span: &Span) -> Result<World, FileError> {
        let world =
            World::restore(self.snapshot(span)?).map_err(|fault| damaged(span.offset, fault))?;
        save::checked(world, self.has_checks().then_some(span.hash), span.offset)
    }

    /// Whether its frames' checks and its keyframes' hashes can be compared with this program's.
    /// An older recording's cannot, so it is held to its keyframes' states alone.
    pub(crate) fn has_checks(&self) -> bool {
        self.versions().are_current()
    }

    /// The hash that this program gives a span's keyframe.
    pub(crate) fn hash_at(&self, span: &Span) -> Result<Hash, FileError> {
        Ok(if self.has_checks() { span.hash } else { self.snapshot(span)?.hash() })
    }

    /// The end of the frame at which the recording's own peer went astray, if a desync is marked in
    /// this span and the peer then took another's world.
    pub(crate) fn outvoted_at(&self, place: usize) -> Option<Tick> {
        let (span, later) = self.spans().get(place..)?.split_first()?;
        let resumption = later.iter().position(|it| it.is_resumed)?;
        let ticks =
            self.marks().iter().filter(|mark| mark.what == Marked::Desync).map(|mark| mark.tick);
        let given_up = later[..resumption].last().unwrap_or(span).end;
        ticks
            .filter(|&tick| tick <= given_up)
            .max()
            .filter(|&tick| span.start < tick && tick <= span.end)
    }

    /// Decodes what seeking and playing would, and simulates nothing.
    pub(crate) fn decode_all(&self) {
        let _ = (self.frames(), self.commands(), self.keyframes().last());
        let _ = self.playback(self.first_tick()).map(Iterator::count);
        for span in [&self.spans()[0], self.last_span()] {
            let _ = self.world(span);
        }
    }
}
