//! The first 127 bytes, which say what an archive holds and where.

use super::compression::Compression;
use crate::Mercator;

/// The deepest zoom whose tiles can be numbered.
pub(super) const MAX_ZOOM: u8 = 31;

/// How tiles are encoded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// Mapbox vector tiles.
    Mvt,
    /// MapLibre tiles.
    Mlt,
    /// PNG, JPEG or WebP.
    Raster,
}

/// A run of bytes.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Span {
    pub(super) offset: u64,
    pub(super) length: u64,
}

impl Span {
    pub(super) fn end(self) -> u64 {
        self.offset.saturating_add(self.length)
    }

    /// Where a span that counts from the start of this one lies.
    pub(super) fn part(self, inner: Self) -> Result<Self, String> {
        if inner.end() > self.length {
            return Err("its directory points outside the archive".into());
        }
        Ok(Self { offset: self.offset + inner.offset, length: inner.length })
    }
}

#[derive(Debug)]
pub(super) struct Header {
    pub(super) root: Span,
    pub(super) metadata: Span,
    pub(super) leaves: Span,
    pub(super) tiles: Span,
    pub(super) internal_compression: Compression,
    pub(super) tile_compression: Compression,
    pub(super) format: Format,
    pub(super) min_zoom: u8,
    pub(super) max_zoom: u8,
    pub(super) bounds: [Mercator; 2],
    pub(super) center: Mercator,
    pub(super) center_zoom: u8,
}

impl Header {
    pub(super) const BYTES: u64 = 127;

    pub(super) fn parse(bytes: &[u8], file_length: u64) -> Result<Self, String> {
        check_signature(bytes)?;
        let cut_short = |needed| format!("it is cut short: it has {file_length} bytes of {needed}");
        if file_length < Self::BYTES {
            return Err(cut_short(Self::BYTES));
        }
        let long = |at: usize| u64::from_le_bytes(std::array::from_fn(|i| bytes[at + i]));
        let degrees =
            |at: usize| f64::from(i32::from_le_bytes(std::array::from_fn(|i| bytes[at + i]))) / 1e7;
        let spans = [8, 24, 40, 56].map(|at| Span { offset: long(at), length: long(at + 8) });
        let needed = spans.iter().filter(|span| span.length > 0).map(|span| span.end()).max();
        if let Some(needed) = needed.filter(|needed| *needed > file_length) {
            return Err(cut_short(needed));
        }
        let format = match bytes[99] {
            1 => Format::Mvt,
            2..=4 => Format::Raster,
            6 => Format::Mlt,
            code => {
                let name = if code == 5 { "AVIF".into() } else { format!("of type {code}") };
                return Err(format!("its tiles are {name}, not MLT, MVT, PNG, JPEG or WebP"));
            }
        };
        let (min_zoom, max_zoom) = (bytes[100], bytes[101]);
        if min_zoom > max_zoom || max_zoom > MAX_ZOOM {
            return Err(format!(
                "its header is damaged: it gives zooms {min_zoom} to {max_zoom}, which must rise \
                 and be at most {MAX_ZOOM}"
            ));
        }
        let [root, metadata, leaves, tiles] = spans;
        Ok(Self {
            root,
            metadata,
            leaves,
            tiles,
            internal_compression: Compression::from_code(bytes[97])?,
            tile_compression: Compression::from_code(bytes[98])?,
            format,
            min_zoom,
            max_zoom,
            bounds: [
                Mercator::from_degrees(degrees(114), degrees(102)),
                Mercator::from_degrees(degrees(106), degrees(110)),
            ],
            center: Mercator::from_degrees(degrees(123), degrees(119)),
            center_zoom: bytes[118],
        })
    }
}

fn check_signature(bytes: &[u8]) -> Result<(), String> {
    const CONVERT: &str = "`pmtiles convert` makes one from it";
    Err(match bytes {
        [] => "it is empty, so it is not a PMTiles archive".into(),
        [b'P', b'M', b'T', b'i', b'l', b'e', b's', version, ..] => match version {
            3 => return Ok(()),
            _ => format!("it is PMTiles version {version}, and only version 3 can be read"),
        },
        [b'P', b'M', 1 | 2, 0, ..] => format!("it is not PMTiles version 3; {CONVERT}"),
        _ if bytes.starts_with(b"SQLite format 3") => {
            format!("it looks like MBTiles, not a PMTiles archive; {CONVERT}")
        }
        _ => "it is not a PMTiles archive".into(),
    })
}
