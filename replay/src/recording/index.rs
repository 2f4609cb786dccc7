//! Where a recording's keyframes are. A finished file ends with this, and it can be rebuilt.

use std::io::Read;

use hashes::Hash;
use serde::{Deserialize, Serialize};
use sim_deterministic::Author;
use sim_deterministic::units::{Tick, Ticks};

use super::frames::{Check, Frames, Note, end_of, is_in_time};
use crate::FileError;
use crate::blocks::{BlockKind, Reader, sealed, wrong_checksum};
use crate::save::decode_snapshot;

pub(super) const TRAILER_BYTES: u64 = 16;

/// The last bytes of a finished recording, which say where its index starts.
pub(crate) fn trailer(index: u64) -> Vec<u8> {
    sealed(index.to_le_bytes().to_vec())
}

/// A place on a timeline.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Mark {
    /// When.
    pub tick: Tick,
    /// What.
    pub what: Marked,
}

/// What happened at a mark.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Marked {
    /// This author issued one command or more.
    Commands(Author),
    /// The first frame that the peers disagreed about ends here.
    Desync,
    /// The recording goes on from another peer's world.
    Resumed,
}

/// A keyframe, and the frames from it to the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Span {
    /// Where the last whole keyframe starts, which may be its own.
    pub(crate) base: u64,
    /// Where its keyframe starts, where its frames do, and where they end.
    pub(crate) offset: u64,
    pub(crate) frames_offset: u64,
    pub(crate) end_offset: u64,
    pub(crate) is_resumed: bool,
    pub(crate) hash: Hash,
    pub(crate) start: Tick,
    pub(crate) end: Tick,
    /// Whether its last frame has no ticks, and so may have commands of the tick that it ends at.
    pub(crate) ends_paused: bool,
    pub(crate) frames: u64,
    pub(crate) commands: u64,
    /// It stands for the keyframe, every frame and every state of the span.
    pub(crate) last_check: Check,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Index {
    pub(crate) spans: Vec<Span>,
    pub(crate) marks: Vec<Mark>,
    /// Everyone who was named, once each.
    pub(crate) players: Vec<String>,
}

/// More names than this are still in the log.
const MOST_PLAYERS: usize = 1000;

impl Index {
    /// Takes in the keyframe that lies between two offsets.
    pub(super) fn add_keyframe(&mut self, kind: BlockKind, at: [u64; 2], tick: Tick, hash: Hash) {
        let base = self.spans.last().filter(|_| kind == BlockKind::Patch).map(|last| last.base);
        self.spans.push(Span {
            base: base.unwrap_or(at[0]),
            offset: at[0],
            frames_offset: at[1],
            end_offset: at[1],
            is_resumed: kind == BlockKind::Resumption,
            hash,
            start: tick,
            end: tick,
            ends_paused: false,
            frames: 0,
            commands: 0,
            last_check: hash.short(),
        });
        if kind == BlockKind::Resumption {
            self.marks.push(Mark { tick, what: Marked::Resumed });
        }
    }

    /// Takes in the block of frames that ends at `end_offset`.
    pub(super) fn add_frames(&mut self, block: &Frames, end_offset: u64) {
        let span = self.spans.last_mut().expect("a recording starts with a keyframe");
        for frame in &block.frames {
            for &(author, _) in &frame.commands {
                let mark = Mark { tick: span.end, what: Marked::Commands(author) };
                if self.marks.last() != Some(&mark) {
                    self.marks.push(mark);
                }
            }
            span.commands += frame.commands.len() as u64;
            (span.end, span.ends_paused) = (end_of(frame, span.end), frame.ticks == Ticks(0));
        }
        span.frames += block.frames.len() as u64;
        span.last_check = block.checks.last().copied().unwrap_or(span.last_check);
        span.end_offset = end_offset;
        for (_, note) in &block.notes {
            match note {
                Note::Desync { tick, .. } if is_in_time(*tick) => {
                    self.marks.push(Mark { tick: *tick, what: Marked::Desync });
                }
                Note::Present { name, .. }
                    if self.players.len() < MOST_PLAYERS && !self.players.contains(name) =>
                {
                    self.players.push(name.clone());
                }
                _ => {}
            }
        }
    }

    /// Whether a stored index is one that can be calculated with, in a file of this length.
    pub(super) fn is_valid(&self, bytes: u64) -> bool {
        let offsets =
            self.spans.iter().flat_map(|span| [span.offset, span.frames_offset, span.end_offset]);
        let is_valid = |span: &Span| {
            span.base <= span.offset
                && is_in_time(span.start)
                && (span.start..=sim_deterministic::limits::LAST_TICK).contains(&span.end)
                && span.frames.max(span.commands) <= u64::from(u32::MAX)
        };
        !self.spans.is_empty()
            && offsets.chain([bytes]).is_sorted()
            && self.spans.iter().all(is_valid)
            && self.marks.iter().all(|mark| is_in_time(mark.tick))
    }

    /// Reads every block after the header, and so finds any damage. Also says whether the file is
    /// cut off. `progress` is told how far it has read.
    pub(super) fn rebuild(
        mut reader: Reader<impl Read>,
        progress: &mut dyn FnMut(u64),
    ) -> Result<(Self, bool), FileError> {
        let mut index = Self::default();
        while let Some(block) = reader.next_block()? {
            let (tick, hash) = match block.kind {
                BlockKind::Evidence | BlockKind::Scenery => {
                    return Err(block.damaged("it is out of place"));
                }
                kind if index.spans.is_empty() && kind != BlockKind::Keyframe => {
                    return Err(block.damaged("it is not a keyframe"));
                }
                BlockKind::Frames => {
                    index.add_frames(&Frames::decode(&block)?, reader.offset);
                    progress(reader.offset);
                    continue;
                }
                BlockKind::Index => {
                    if block.decode::<Self>()? != index {
                        return Err(block.damaged("it is not the index of the blocks before it"));
                    }
                    let (offset, found) = (reader.offset, reader.take(TRAILER_BYTES)?);
                    if !trailer(block.offset).starts_with(&found) {
                        return Err(wrong_checksum(offset));
                    }
                    let is_cut_off = (found.len() as u64) < TRAILER_BYTES;
                    if !is_cut_off {
                        reader.expect_end()?;
                    }
                    return Ok((index, is_cut_off));
                }
                BlockKind::Patch => {
                    let (hash, tick) = block.read(|it| Ok((it.value()?, it.tick_of_patch()?)))?;
                    (tick, hash)
                }
                BlockKind::Keyframe | BlockKind::Resumption => {
                    let (hash, snapshot) = decode_snapshot(&block)?;
                    (snapshot.tick(), hash)
                }
            };
            if !is_in_time(tick) {
                return Err(block.damaged("its tick is out of range"));
            }
            index.add_keyframe(block.kind, [block.offset, reader.offset], tick, hash);
        }
        if index.spans.is_empty() { Err(FileError::CutOff) } else { Ok((index, true)) }
    }
}
