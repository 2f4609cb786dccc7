//! The container that every kind of file shares: a header, then checksummed, compressed blocks.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::fs::File;
use std::io::{BufRead, BufReader, Read, Seek};
use std::path::Path;

use hashes::Hash;
use serde::Serialize;
use serde::de::DeserializeOwned;
use sim_deterministic::RULES_VERSION;
use sim_deterministic::encoding::{decode, encode};
use sim_deterministic::stored::{self, ReadError};

use crate::{FORMAT_VERSION, FileError};

/// The most bytes in a block, compressed or decompressed.
pub(crate) const BLOCK_BYTES: u64 = 1 << 30;

/// A block decompresses to at most this many bytes, and `GROWTH` times its own more. So a small file
/// cannot ask for much memory.
const SMALL_BYTES: u64 = 1 << 16;
const GROWTH: u64 = 64;

const MAGIC_BYTES: usize = 8;
const CHECK_BYTES: usize = 8;
pub(crate) const FILE_HEADER_BYTES: usize = MAGIC_BYTES + 4 + 4 + CHECK_BYTES;
const BLOCK_HEADER_BYTES: usize = 1 + 4 + 4 + 2 * CHECK_BYTES;
const ZSTD_LEVEL: i32 = 3;

/// What a file holds. Its first bytes say so, whatever its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    /// One world.
    Save,
    /// A game, frame by frame.
    Recording,
    /// The evidence of a desync.
    Report,
    /// One peer's part of a report, on its way to another.
    DesyncDump,
}

/// The versions in a file's header.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Versions {
    /// How its contents are laid out.
    pub format: u32,
    /// How the simulation behaved and was hashed.
    pub rules: u32,
}

impl Versions {
    const OURS: Self = Self { format: FORMAT_VERSION, rules: RULES_VERSION };

    /// Whether the hashes in the file are those that this program would take. If not, its states
    /// are migrated as they are read, and only its checksums vouch for them.
    pub fn are_current(self) -> bool {
        self == Self::OURS
    }
}

impl FileKind {
    const ALL: [Self; 4] = [Self::Save, Self::Recording, Self::Report, Self::DesyncDump];

    /// The kind of the file at `path`.
    pub fn of(path: &Path) -> Result<Self, FileError> {
        Reader::new(File::open(path)?).header()
    }

    fn magic(self) -> &'static [u8; MAGIC_BYTES] {
        match self {
            Self::Save => b"\x89ILKSAV\n",
            Self::Recording => b"\x89ILKREC\n",
            Self::Report => b"\x89ILKDES\n",
            Self::DesyncDump => b"\x89ILKTES\n",
        }
    }

    /// What it is called in a message, with its article.
    pub fn name(self) -> &'static str {
        match self {
            Self::Save => "a save",
            Self::Recording => "a recording",
            Self::Report => "a desync report",
            Self::DesyncDump => "one peer's desync dump",
        }
    }

    /// The header has this layout in every version, so that any version can name any other.
    pub(crate) fn header(self) -> Vec<u8> {
        self.header_of(Versions::OURS)
    }

    pub(crate) fn header_of(self, Versions { format, rules }: Versions) -> Vec<u8> {
        sealed([self.magic().as_slice(), &format.to_le_bytes(), &rules.to_le_bytes()].concat())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum BlockKind {
    /// A whole world.
    Keyframe = 1,
    Frames = 2,
    /// What a finished recording ends with.
    Index = 3,
    /// A world in terms of the last whole one.
    Patch = 4,
    /// A whole world that need not follow from the frames before it.
    Resumption = 5,
    /// A report's or a dump's contents.
    Evidence = 6,
    /// What may follow a save's world: how it was shown.
    Scenery = 7,
}

impl BlockKind {
    pub(crate) const ALL: [Self; 7] = [
        Self::Keyframe,
        Self::Frames,
        Self::Index,
        Self::Patch,
        Self::Resumption,
        Self::Evidence,
        Self::Scenery,
    ];
}

pub(crate) fn sealed(mut bytes: Vec<u8>) -> Vec<u8> {
    bytes.extend(Hash::of(&bytes).short());
    bytes
}

pub(crate) fn is_sealed(bytes: &[u8]) -> bool {
    let (body, check) = bytes.split_at(bytes.len() - CHECK_BYTES);
    Hash::of(body).short() == check
}

fn number_at(bytes: &[u8], offset: usize) -> u32 {
    u32::from_le_bytes(std::array::from_fn(|index| bytes[offset + index]))
}

/// A whole block. Its header has a checksum of its own, so that a damaged length is never
/// mistaken for a file that was cut off.
pub(crate) fn encode_block<T: Serialize>(kind: BlockKind, value: &T) -> Result<Vec<u8>, FileError> {
    compress_block(kind, &encode(value))
}

pub(crate) fn compress_block(kind: BlockKind, plain: &[u8]) -> Result<Vec<u8>, FileError> {
    let mut compressed = zstd::bulk::compress(plain, ZSTD_LEVEL)?;
    // What compresses too well to be read is padded, with a frame that zstd skips.
    let least = (plain.len() as u64).saturating_sub(SMALL_BYTES).div_ceil(GROWTH) as usize;
    if let Some(padding) = least.checked_sub(compressed.len()) {
        compressed.extend([0x184d_2a50, padding as u32].map(u32::to_le_bytes).as_flattened());
        compressed.resize(compressed.len() + padding, 0);
    }
    let mut header = vec![kind as u8];
    for length in [compressed.len() as u64, plain.len() as u64] {
        if length > BLOCK_BYTES {
            return Err(FileError::TooLarge(length));
        }
        header.extend((length as u32).to_le_bytes());
    }
    header.extend(Hash::of(&compressed).short());
    Ok([sealed(header), compressed].concat())
}

pub(crate) type StateReader<'a> =
    stored::Reader<std::io::Take<zstd::stream::read::Decoder<'a, Box<dyn BufRead + 'a>>>>;

/// A block whose checksums are right.
pub(crate) struct Block {
    pub(crate) kind: BlockKind,
    pub(crate) offset: u64,
    pub(crate) versions: Versions,
    compressed: Vec<u8>,
    plain_bytes: usize,
}

impl Block {
    pub(crate) fn damaged(&self, fault: impl ToString) -> FileError {
        damaged(self.offset, fault)
    }

    pub(crate) fn plain(&self) -> Result<Vec<u8>, FileError> {
        // Making one costs more than a small block does, and a long game has a great many.
        thread_local!(static ZSTD: RefCell<zstd::bulk::Decompressor<'static>> = RefCell::default());
        let plain =
            ZSTD.with_borrow_mut(|zstd| zstd.decompress(&self.compressed, self.plain_bytes));
        plain.map_err(|error| self.damaged(error))
    }

    /// Has `read` take all of contents that hold states. They are decompressed as they are read.
    pub(crate) fn read<T>(
        &self,
        read: impl FnOnce(&mut StateReader<'_>) -> Result<T, ReadError>,
    ) -> Result<T, FileError> {
        self.read_from(Box::new(self.compressed.as_slice()), read)
    }

    /// The same, where the block gives up its memory as it goes, for the world to grow into.
    pub(crate) fn consume<T>(
        &mut self,
        read: impl FnOnce(&mut StateReader<'_>) -> Result<T, ReadError>,
    ) -> Result<T, FileError> {
        let parts = Parts(
            std::mem::take(&mut self.compressed)
                .chunks(PART_BYTES)
                .map(|it| it.to_vec().into())
                .collect(),
        );
        self.read_from(Box::new(BufReader::new(parts)), read)
    }

    fn read_from<T>(
        &self,
        compressed: Box<dyn BufRead + '_>,
        read: impl FnOnce(&mut StateReader<'_>) -> Result<T, ReadError>,
    ) -> Result<T, FileError> {
        let decoder = zstd::stream::read::Decoder::with_buffer(compressed)?;
        let mut reader =
            StateReader::new(decoder.take(self.plain_bytes as u64), self.versions.format);
        read(&mut reader).and_then(|value| reader.finish().map(|()| value)).map_err(|error| {
            match error {
                ReadError::UnknownSection { .. } => FileError::Newer(error.to_string()),
                ReadError::InvalidState(fault) => self.damaged(fault),
            }
        })
    }

    pub(crate) fn decode<T: DeserializeOwned>(&self) -> Result<T, FileError> {
        decode::<T, { usize::MAX }>(&self.plain()?).map_err(|error| self.damaged(error))
    }
}

const PART_BYTES: usize = 1 << 18;

/// Bytes in parts, each of which is dropped once it has been read.
struct Parts(VecDeque<VecDeque<u8>>);

impl Read for Parts {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        self.0.pop_front_if(|part| part.is_empty());
        self.0.front_mut().map_or(Ok(0), |part| part.read(buffer))
    }
}

pub(crate) struct Reader<R> {
    source: R,
    /// The place in the file that has been reached.
    pub(crate) offset: u64,
    /// Those of the header, once that has been read.
    pub(crate) versions: Versions,
}

impl<R: Read> Reader<R> {
    pub(crate) fn new(source: R) -> Self {
        Self::at(source, 0)
    }

    /// A reader of a source that stands at `offset` in its file.
    pub(crate) fn at(source: R, offset: u64) -> Self {
        Self { source, offset, versions: Versions::OURS }
    }

    fn header(&mut self) -> Result<FileKind, FileError> {
        let header = self.take(FILE_HEADER_BYTES as u64)?;
        let magic = &header[..header.len().min(MAGIC_BYTES)];
        let mut kinds = FileKind::ALL.into_iter();
        let kind = kinds.find(|kind| !magic.is_empty() && kind.magic().starts_with(magic));
        if header.len() < FILE_HEADER_BYTES {
            return Err(kind.map_or(FileError::Foreign, |_| FileError::CutOff));
        }
        if !is_sealed(&header) {
            // The checksum tells a file of ours with a damaged magic from a stranger.
            let mends =
                |kind: &FileKind| is_sealed(&[kind.magic(), &header[MAGIC_BYTES..]].concat());
            let is_ours = kind.is_some() || FileKind::ALL.iter().any(mends);
            return Err(if is_ours { wrong_checksum(0) } else { FileError::Foreign });
        }
        let kind = kind.ok_or(FileError::Foreign)?;
        let [format, rules] = [0, 4].map(|offset| number_at(&header, MAGIC_BYTES + offset));
        for (what, found, known) in
            [("format", format, FORMAT_VERSION), ("rules", rules, RULES_VERSION)]
        {
            if !(1..=known).contains(&found) {
                return Err(FileError::Version { what, found, known });
            }
        }
        self.versions = Versions { format, rules };
        Ok(kind)
    }

    pub(crate) fn expect_header(&mut self, wanted: FileKind) -> Result<(), FileError> {
        match self.header()? {
            found if found == wanted => Ok(()),
            found => Err(FileError::OtherKind { found: found.name(), wanted: wanted.name() }),
        }
    }

    /// Up to `count` bytes. Memory grows only with what is really there.
    pub(crate) fn take(&mut self, count: u64) -> Result<Vec<u8>, FileError> {
        let mut bytes = Vec::with_capacity(count.min(SMALL_BYTES) as usize);
        self.offset += self.source.by_ref().take(count).read_to_end(&mut bytes)? as u64;
        Ok(bytes)
    }

    /// The next whole block, or none where the file ends or is cut off.
    pub(crate) fn next_block(&mut self) -> Result<Option<Block>, FileError> {
        let offset = self.offset;
        let header = self.take(BLOCK_HEADER_BYTES as u64)?;
        if header.len() < BLOCK_HEADER_BYTES {
            return Ok(None);
        }
        if !is_sealed(&header) {
            return Err(wrong_checksum(offset));
        }
        let Some(kind) = BlockKind::ALL.into_iter().find(|&kind| kind as u8 == header[0]) else {
            return Err(damaged(offset, "its kind is unknown"));
        };
        let [compressed_bytes, plain_bytes] =
            [1, 5].map(|place| u64::from(number_at(&header, place)));
        if compressed_bytes.max(plain_bytes) > BLOCK_BYTES {
            return Err(FileError::TooLarge(compressed_bytes.max(plain_bytes)));
        }
        if plain_bytes > SMALL_BYTES + GROWTH * compressed_bytes {
            return Err(damaged(offset, "it claims to hold more than a block of its size may"));
        }
        let compressed = self.take(compressed_bytes)?;
        if (compressed.len() as u64) < compressed_bytes {
            return Ok(None);
        }
        if Hash::of(&compressed).short() != header[9..9 + CHECK_BYTES] {
            return Err(wrong_checksum(offset));
        }
        Ok(Some(Block {
            kind,
            offset,
            versions: self.versions,
            compressed,
            plain_bytes: plain_bytes as usize,
        }))
    }

    /// The block that a file must begin with.
    pub(crate) fn first_block(
        &mut self,
        file: FileKind,
        kind: BlockKind,
    ) -> Result<Block, FileError> {
        self.expect_header(file)?;
        let block = self.next_block()?.ok_or(FileError::CutOff)?;
        if block.kind != kind {
            return Err(block.damaged("it is out of place"));
        }
        Ok(block)
    }

    /// The one block of a file that has no more.
    pub(crate) fn only_block(
        mut self,
        file: FileKind,
        kind: BlockKind,
    ) -> Result<Block, FileError> {
        let block = self.first_block(file, kind)?;
        self.expect_end()?;
        Ok(block)
    }

    pub(crate) fn expect_end(&mut self) -> Result<(), FileError> {
        let offset = self.offset;
        match self.take(1)?.is_empty() {
            true => Ok(()),
            false => Err(damaged(offset, "bytes follow its end")),
        }
    }
}

impl<R: Read + Seek> Reader<R> {
    /// Passes over the next block, and checks only its header.
    pub(crate) fn skip_block(&mut self) -> Result<(), FileError> {
        let (offset, header) = (self.offset, self.take(BLOCK_HEADER_BYTES as u64)?);
        if header.len() < BLOCK_HEADER_BYTES {
            return Err(FileError::CutOff);
        }
        if !is_sealed(&header) {
            return Err(wrong_checksum(offset));
        }
        self.offset += u64::from(number_at(&header, 1));
        Ok(self.source.seek_relative(number_at(&header, 1).into())?)
    }
}

pub(crate) fn damaged(offset: u64, fault: impl ToString) -> FileError {
    FileError::Damaged { offset, fault: fault.to_string() }
}

pub(crate) fn wrong_checksum(offset: u64) -> FileError {
    damaged(offset, "its checksum is wrong")
}
