//! Decompressing, with a bound on what comes out.

use std::io::Read;

use super::MAX_PART_BYTES;
use crate::decode::contained;

#[derive(Clone, Copy, Debug)]
pub(super) enum Compression {
    /// The writer did not say.
    Unknown,
    None,
    Gzip,
    Brotli,
    Zstd,
}

impl Compression {
    pub(super) fn from_code(code: u8) -> Result<Self, String> {
        match code {
            0 => Ok(Self::Unknown),
            1 => Ok(Self::None),
            2 => Ok(Self::Gzip),
            3 => Ok(Self::Brotli),
            4 => Ok(Self::Zstd),
            _ => Err(format!("its compression ({code}) is not gzip, brotli, zstd or none")),
        }
    }

    pub(super) fn decompress(self, compressed: Vec<u8>) -> Result<Vec<u8>, String> {
        contained(|| self.decompress_bounded(compressed))
    }

    fn decompress_bounded(self, compressed: Vec<u8>) -> Result<Vec<u8>, String> {
        let input = compressed.as_slice();
        let reader: Box<dyn Read> = match (self, input) {
            (Self::Gzip, _) | (Self::Unknown, [0x1f, 0x8b, 8, ..]) => {
                Box::new(flate2::bufread::GzDecoder::new(input))
            }
            (Self::Brotli, _) => Box::new(brotli_decompressor::Decompressor::new(input, 1 << 16)),
            (Self::Zstd, _) | (Self::Unknown, [0x28, 0xb5, 0x2f, 0xfd, ..]) => Box::new(
                zstd::Decoder::with_buffer(input).map_err(|e| e.to_string())?.single_frame(),
            ),
            // Brotli has no signature to be known by.
            (Self::None | Self::Unknown, _) => return Ok(compressed),
        };
        let mut bytes = Vec::new();
        reader.take(MAX_PART_BYTES + 1).read_to_end(&mut bytes).map_err(|e| e.to_string())?;
        if bytes.len() as u64 > MAX_PART_BYTES {
            return Err(format!("it decompresses to more than {} MiB", MAX_PART_BYTES >> 20));
        }
        Ok(bytes)
    }
}
