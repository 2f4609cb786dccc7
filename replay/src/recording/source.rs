//! Reading one recording at several places at once.

use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::iter::{Peekable, Zip};
use std::sync::{Arc, Mutex, PoisonError};
use std::vec::IntoIter;

use sim_deterministic::Frame;

use super::frames::{Check, Frames, Note};
use super::index::Span;
use crate::FileError;
use crate::blocks::{Block, BlockKind, FileKind, Reader, Versions, damaged};

pub(super) trait Bytes: Read + Seek + Send {}

impl<T: Read + Seek + Send> Bytes for T {}

/// A place of its own in shared bytes.
#[derive(Clone)]
pub(super) struct Source {
    bytes: Arc<Mutex<dyn Bytes>>,
    offset: u64,
    pub(super) versions: Versions,
}

impl Read for Source {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut bytes = self.bytes.lock().unwrap_or_else(PoisonError::into_inner);
        bytes.seek(SeekFrom::Start(self.offset))?;
        let count = bytes.read(buffer)?;
        self.offset += count as u64;
        Ok(count)
    }
}

impl Source {
    /// Refuses what is not a recording of a version that can be read.
    pub(super) fn open(mut bytes: impl Bytes + 'static) -> Result<Self, FileError> {
        bytes.rewind()?;
        let mut header = Reader::new(&mut bytes);
        header.expect_header(FileKind::Recording)?;
        let versions = header.versions;
        Ok(Self { bytes: Arc::new(Mutex::new(bytes)), offset: 0, versions })
    }

    pub(super) fn reader(&self, offset: u64) -> Reader<BufReader<Self>> {
        let mut reader =
            Reader::at(BufReader::with_capacity(1 << 16, Self { offset, ..self.clone() }), offset);
        reader.versions = self.versions;
        reader
    }

    pub(super) fn items(&self, span: &Span) -> Items {
        Items {
            reader: self.reader(span.frames_offset),
            end_offset: span.end_offset,
            frames: Vec::new().into_iter().zip(Vec::new()),
            notes: Vec::new().into_iter().peekable(),
            place: 0,
        }
    }
}

/// The block that the index says is next, which must be of one of these kinds.
pub(super) fn indexed(
    reader: &mut Reader<impl Read>,
    kinds: &[BlockKind],
) -> Result<Block, FileError> {
    let offset = reader.offset;
    let block = reader.next_block()?.filter(|block| kinds.contains(&block.kind));
    block.ok_or_else(|| damaged(offset, "it is not what the index says"))
}

pub(crate) enum Item {
    Frame(Frame, Check),
    Note(Note),
}

/// The frames and notes of one span, read a block at a time.
pub(crate) struct Items {
    reader: Reader<BufReader<Source>>,
    end_offset: u64,
    frames: Zip<IntoIter<Frame>, IntoIter<Check>>,
    notes: Peekable<IntoIter<(u32, Note)>>,
    /// How many of the block's frames have been given out.
    place: u32,
}

impl Items {
    pub(crate) fn next_item(&mut self) -> Result<Option<Item>, FileError> {
        loop {
            if let Some((_, note)) = self.notes.next_if(|&(place, _)| place == self.place) {
                return Ok(Some(Item::Note(note)));
            }
            if let Some((frame, check)) = self.frames.next() {
                self.place += 1;
                return Ok(Some(Item::Frame(frame, check)));
            }
            if self.reader.offset >= self.end_offset {
                return Ok(None);
            }
            let block = Frames::decode(&indexed(&mut self.reader, &[BlockKind::Frames])?)?;
            self.frames = block.frames.into_iter().zip(block.checks);
            (self.notes, self.place) = (block.notes.into_iter().peekable(), 0);
        }
    }

    pub(crate) fn next_frame(&mut self) -> Result<Option<(Frame, Check)>, FileError> {
        while let Some(item) = self.next_item()? {
            if let Item::Frame(frame, check) = item {
                return Ok(Some((frame, check)));
            }
        }
        Ok(None)
    }
}
