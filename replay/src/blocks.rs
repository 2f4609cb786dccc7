//! The container that saves and recordings share: a header, then checksummed, compressed blocks.

use std::fs::File;
use std::io::{BufReader, Read};
use std::path::Path;

use hashes::Hash;
use serde::Serialize;
use serde::de::DeserializeOwned;
use sim_deterministic::RULES_VERSION;
use sim_deterministic::encoding::{decode, encode};

use crate::{FORMAT_VERSION, FileError};

/// The most bytes in a block, packed or unpacked.
pub(crate) const BLOCK_BYTES: u64 = 1 << 30;

/// Decoding counts each integer at its full width, which is at most this many times its bytes.
const DECODED_BYTES: usize = (BLOCK_BYTES as usize).saturating_mul(8);

const MAGIC_BYTES: usize = 8;
const CHECK_BYTES: usize = 8;
const FILE_HEADER_BYTES: usize = MAGIC_BYTES + 4 + 4 + CHECK_BYTES;
const BLOCK_HEADER_BYTES: usize = 1 + 4 + 4 + 2 * CHECK_BYTES;
const ZSTD_LEVEL: i32 = 3;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum FileKind {
    Save,
    Recording,
}

impl FileKind {
    fn magic(self) -> &'static [u8; MAGIC_BYTES] {
        match self {
            Self::Save => b"\x89ILKSAV\n",
            Self::Recording => b"\x89ILKREC\n",
        }
    }

    /// The header has this layout in every version, so that any version can name any other.
    pub(crate) fn header(self) -> Vec<u8> {
        sealed(
            [self.magic().as_slice(), &FORMAT_VERSION.to_le_bytes(), &RULES_VERSION.to_le_bytes()]
                .concat(),
        )
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum BlockKind {
    /// A save's world, or the one that a recording starts from.
    Keyframe = 1,
    Frames = 2,
    /// The world that a recording ends with.
    End = 3,
}

pub(crate) fn sealed(mut bytes: Vec<u8>) -> Vec<u8> {
    bytes.extend(Hash::of(&bytes).short());
    bytes
}

fn is_sealed(bytes: &[u8]) -> bool {
    let (body, check) = bytes.split_at(bytes.len() - CHECK_BYTES);
    Hash::of(body).short() == check
}

fn number_at(bytes: &[u8], offset: usize) -> u32 {
    u32::from_le_bytes(std::array::from_fn(|index| bytes[offset + index]))
}

/// A whole block. Its header has a checksum of its own, so that a damaged length is never
/// mistaken for a file that was cut off.
pub(crate) fn pack<T: Serialize>(kind: BlockKind, value: &T) -> Result<Vec<u8>, FileError> {
    let plain = encode(value);
    let packed = zstd::bulk::compress(&plain, ZSTD_LEVEL)?;
    let mut header = vec![kind as u8];
    for length in [packed.len() as u64, plain.len() as u64] {
        if length > BLOCK_BYTES {
            return Err(FileError::TooLarge(length));
        }
        header.extend((length as u32).to_le_bytes());
    }
    header.extend(Hash::of(&packed).short());
    Ok([sealed(header), packed].concat())
}

/// A block whose checksums are right.
pub(crate) struct Block {
    pub(crate) kind: BlockKind,
    offset: u64,
    packed: Vec<u8>,
    plain_bytes: usize,
}

impl Block {
    pub(crate) fn damaged(&self, fault: impl ToString) -> FileError {
        FileError::Damaged { offset: self.offset, fault: fault.to_string() }
    }

    pub(crate) fn unpack<T: DeserializeOwned>(&self) -> Result<T, FileError> {
        let plain = zstd::bulk::decompress(&self.packed, self.plain_bytes);
        decode::<T, DECODED_BYTES>(&plain.map_err(|error| self.damaged(error))?)
            .map_err(|error| self.damaged(error))
    }
}

pub(crate) struct Reader<R> {
    source: R,
    pub(crate) kind: FileKind,
    /// The bytes read so far.
    offset: u64,
}

impl Reader<BufReader<File>> {
    pub(crate) fn open(path: &Path) -> Result<Self, FileError> {
        Self::new(BufReader::new(File::open(path)?))
    }
}

impl<R: Read> Reader<R> {
    pub(crate) fn new(source: R) -> Result<Self, FileError> {
        let mut reader = Self { source, kind: FileKind::Save, offset: 0 };
        let header = reader.take(FILE_HEADER_BYTES as u64)?;
        let magic = &header[..header.len().min(MAGIC_BYTES)];
        let mut kinds = [FileKind::Save, FileKind::Recording].into_iter();
        let kind = kinds.find(|kind| !magic.is_empty() && kind.magic().starts_with(magic));
        reader.kind = kind.ok_or(FileError::Foreign)?;
        if header.len() < FILE_HEADER_BYTES {
            return Err(FileError::CutOff);
        }
        if !is_sealed(&header) {
            return Err(wrong_checksum(0));
        }
        for (what, offset, known) in [("format", 0, FORMAT_VERSION), ("rules", 4, RULES_VERSION)] {
            let found = number_at(&header, MAGIC_BYTES + offset);
            if found != known {
                return Err(FileError::Version { what, found, known });
            }
        }
        Ok(reader)
    }

    /// Up to `count` bytes. Memory grows only with what is really there.
    fn take(&mut self, count: u64) -> Result<Vec<u8>, FileError> {
        let mut bytes = Vec::new();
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
        let mut kinds = [BlockKind::Keyframe, BlockKind::Frames, BlockKind::End].into_iter();
        let Some(kind) = kinds.find(|&kind| kind as u8 == header[0]) else {
            return Err(FileError::Damaged { offset, fault: "its kind is unknown".to_owned() });
        };
        let [packed_bytes, plain_bytes] = [1, 5].map(|place| u64::from(number_at(&header, place)));
        if packed_bytes.max(plain_bytes) > BLOCK_BYTES {
            return Err(FileError::TooLarge(packed_bytes.max(plain_bytes)));
        }
        let packed = self.take(packed_bytes)?;
        if (packed.len() as u64) < packed_bytes {
            return Ok(None);
        }
        if Hash::of(&packed).short() != header[9..9 + CHECK_BYTES] {
            return Err(wrong_checksum(offset));
        }
        Ok(Some(Block { kind, offset, packed, plain_bytes: plain_bytes as usize }))
    }

    /// The block that every file begins with.
    pub(crate) fn first_block(&mut self) -> Result<Block, FileError> {
        let block = self.next_block()?.ok_or(FileError::CutOff)?;
        match block.kind {
            BlockKind::Keyframe => Ok(block),
            BlockKind::Frames | BlockKind::End => Err(block.damaged("it is not a keyframe")),
        }
    }

    pub(crate) fn expect_end(&mut self) -> Result<(), FileError> {
        let offset = self.offset;
        match self.take(1)?.is_empty() {
            true => Ok(()),
            false => Err(FileError::Damaged { offset, fault: "bytes follow its end".to_owned() }),
        }
    }
}

fn wrong_checksum(offset: u64) -> FileError {
    FileError::Damaged { offset, fault: "its checksum is wrong".to_owned() }
}
