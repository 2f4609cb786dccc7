//! Gzip that gives the same bytes in every build. Those of `flate2` depend on which zlib the
//! build's other crates have chosen for it.

use std::io::{self, Write};

use pmtiles::{Compression, Compressor, PmtResult};

/// Deflate, with no flags, no time and no operating system (RFC 1952).
const HEADER: [u8; 10] = [0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 0, 0xff];
const LEVEL: u8 = 6;

pub(super) struct PortableGzip;

impl Compressor for PortableGzip {
    fn compression(&self) -> Compression {
        Compression::Gzip
    }

    fn compress(
        &self,
        fill: &mut dyn FnMut(&mut dyn Write) -> io::Result<()>,
        output: &mut dyn Write,
    ) -> PmtResult<()> {
        let mut bytes = Vec::new();
        fill(&mut bytes)?;
        let deflated = miniz_oxide::deflate::compress_to_vec(&bytes, LEVEL);
        let trailer = [crc32fast::hash(&bytes), bytes.len() as u32].map(u32::to_le_bytes);
        Ok(output.write_all(&[&HEADER[..], &deflated, trailer.as_flattened()].concat())?)
    }
}
