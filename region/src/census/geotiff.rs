//! The cells of a GeoTIFF's first band, decoded a strip or a tile at a time.

use std::collections::{BTreeMap, VecDeque};
use std::fs::File;
use std::io::{BufReader, Read};
use std::ops::Range;
use std::path::Path;

use tiff::decoder::{Decoder, DecodingResult};
use tiff::tags::Tag;
use tiff::{TiffError, TiffResult};

use super::georeference::Georeference;

pub(super) type Reader = Decoder<BufReader<File>>;

/// Decoded cells that are kept, which is 256 MiB of them.
const CACHED_CELLS: usize = 1 << 26;
/// Where GDAL keeps a band's scale and offset, in XML.
const GDAL_METADATA: u16 = 42112;
/// The `NewSubfileType` of the mask of the full image.
const MASK: u32 = 4;
/// How many further images, such as overviews, a mask may come after.
const MOST_IMAGES: usize = 64;

/// The `tiff` crate does not decode masks, which have a bit for each cell.
struct Mask {
    is_deflated: bool,
    /// The offset and length of each chunk.
    chunks: Vec<(u64, u64)>,
}

pub(super) struct GeoTiff {
    reader: Reader,
    pub(super) georeference: Georeference,
    /// Columns and rows.
    pub(super) size: [usize; 2],
    /// The offset and length of each chunk. An empty one has no data.
    chunks: Vec<(u64, u64)>,
    mask: Option<Mask>,
    nodata: Option<f64>,
    scale: f64,
    offset: f64,
    cache: BTreeMap<usize, Vec<f32>>,
    /// The cached chunks, from the oldest.
    ages: VecDeque<usize>,
}

fn unreadable(error: impl Into<TiffError>) -> String {
    match error.into() {
        error @ (TiffError::UnsupportedError(_) | TiffError::LimitsExceeded) => format!(
            "it is a kind of TIFF that is not read ({error}); `gdal_translate -co TILED=YES -co \
             COMPRESS=DEFLATE` converts it"
        ),
        error => format!("it is cut off, damaged or not a GeoTIFF: {error}"),
    }
}

fn chunks(reader: &mut Reader) -> TiffResult<Vec<(u64, u64)>> {
    let [offsets, lengths] = match reader.find_tag(Tag::TileWidth)? {
        Some(_) => [Tag::TileOffsets, Tag::TileByteCounts],
        None => [Tag::StripOffsets, Tag::StripByteCounts],
    };
    Ok(reader.get_tag_u64_vec(offsets)?.into_iter().zip(reader.get_tag_u64_vec(lengths)?).collect())
}

/// The number in the first `<Item role="ROLE">`.
fn item(metadata: &str, role: &str) -> Option<f64> {
    let (_, rest) = metadata.split_once(&format!("role=\"{role}\""))?;
    rest.split(['>', '<']).nth(1)?.trim().parse().ok()
}

fn first_band(samples: DecodingResult, cells: usize) -> Vec<f64> {
    fn every<T>(samples: Vec<T>, cells: usize, number: fn(T) -> f64) -> Vec<f64> {
        let bands = (samples.len() / cells).max(1);
        samples.into_iter().step_by(bands).map(number).collect()
    }
    match samples {
        DecodingResult::U8(it) => every(it, cells, f64::from),
        DecodingResult::U16(it) => every(it, cells, f64::from),
        DecodingResult::U32(it) => every(it, cells, f64::from),
        DecodingResult::U64(it) => every(it, cells, |it| it as f64),
        DecodingResult::I8(it) => every(it, cells, f64::from),
        DecodingResult::I16(it) => every(it, cells, f64::from),
        DecodingResult::I32(it) => every(it, cells, f64::from),
        DecodingResult::I64(it) => every(it, cells, |it| it as f64),
        DecodingResult::F16(it) => every(it, cells, f64::from),
        DecodingResult::F32(it) => every(it, cells, f64::from),
        DecodingResult::F64(it) => every(it, cells, f64::from),
    }
}

impl Mask {
    /// Looks through the images after the first, and leaves the reader at any of them.
    fn find(reader: &mut Reader) -> Result<Option<Self>, String> {
        let layout = reader.chunk_dimensions();
        for _ in 0..MOST_IMAGES {
            if !reader.more_images() {
                break;
            }
            reader.next_image().map_err(unreadable)?;
            if reader.get_tag_u32(Tag::NewSubfileType).ok() != Some(MASK) {
                continue;
            }
            let [bits, compression] = [Tag::BitsPerSample, Tag::Compression]
                .map(|tag| reader.get_tag_u32(tag).unwrap_or(1));
            if bits != 1 || ![1, 8].contains(&compression) || reader.chunk_dimensions() != layout {
                return Err("its mask is not as GDAL writes one; give it a nodata value".into());
            }
            let chunks = chunks(reader).map_err(unreadable)?;
            return Ok(Some(Self { is_deflated: compression == 8, chunks }));
        }
        Ok(None)
    }

    /// Empties the cells of a chunk that have no data. It has `columns` of them in a row.
    fn apply(
        &self,
        reader: &mut Reader,
        chunk: usize,
        cells: &mut [f32],
        columns: usize,
    ) -> Option<()> {
        let (wide, tall) = reader.chunk_dimensions();
        let (row_bytes, &(offset, length)) = (wide.div_ceil(8) as usize, self.chunks.get(chunk)?);
        if length == 0 {
            cells.fill(0.0);
            return Some(());
        }
        let mut bits = Vec::new();
        reader.goto_offset_u64(offset).ok()?;
        reader.inner().take(length).read_to_end(&mut bits).ok()?;
        if self.is_deflated {
            let most = row_bytes.saturating_mul(tall as usize).min(CACHED_CELLS);
            bits = miniz_oxide::inflate::decompress_to_vec_zlib_with_limit(&bits, most).ok()?;
        }
        for (nth, cell) in cells.iter_mut().enumerate() {
            let (row, column) = (nth / columns, nth % columns);
            if bits.get(row * row_bytes + column / 8)? & (0x80 >> (column % 8)) == 0 {
                *cell = 0.0;
            }
        }
        Some(())
    }
}

impl GeoTiff {
    pub(super) fn open(path: &Path) -> Result<Self, String> {
        let file = File::open(path).map_err(|error| error.to_string())?;
        let mut reader = Decoder::new(BufReader::new(file)).map_err(unreadable)?;
        let georeference = Georeference::read(&mut reader)?;
        let mask = Mask::find(&mut reader)?;
        reader.seek_to_image(0).map_err(unreadable)?;
        let (columns, rows) = reader.dimensions().map_err(unreadable)?;
        let [nodata, metadata] = [Tag::GdalNodata, Tag::Unknown(GDAL_METADATA)]
            .map(|tag| reader.get_tag_ascii_string(tag).unwrap_or_default());
        Ok(Self {
            chunks: chunks(&mut reader).map_err(unreadable)?,
            reader,
            georeference,
            size: [columns as usize, rows as usize],
            mask,
            nodata: nodata.trim().parse().ok().filter(|it: &f64| it.is_finite()),
            scale: item(&metadata, "scale").unwrap_or(1.0),
            offset: item(&metadata, "offset").unwrap_or(0.0),
            cache: BTreeMap::new(),
            ages: VecDeque::new(),
        })
    }

    /// What a sample stands for: 0 if it is nodata, negative or not a number.
    fn value(&self, sample: f64) -> f32 {
        // Nodata is written in decimal, and often with too few digits.
        let is_nodata = self.nodata.is_some_and(|it| (sample - it).abs() <= 2e-6 * it.abs());
        let value = (sample * self.scale + self.offset) as f32;
        if !is_nodata && value.is_finite() && value > 0.0 { value } else { 0.0 }
    }

    /// A chunk's cells, or none if they are all 0.
    fn decode(&mut self, chunk: usize, [columns, rows]: [usize; 2]) -> Result<Vec<f32>, String> {
        let damaged = || "it is cut off or damaged".to_owned();
        if self.chunks.get(chunk).ok_or_else(damaged)?.1 == 0 {
            return Ok(Vec::new());
        }
        let samples = self.reader.read_chunk(chunk as u32).map_err(unreadable)?;
        let samples = first_band(samples, columns * rows).into_iter();
        let mut cells: Vec<_> = samples.map(|sample| self.value(sample)).collect();
        if cells.len() != columns * rows {
            return Err("its cells have fewer than 8 bits, so it is not a population grid".into());
        }
        if let Some(mask) = &self.mask {
            mask.apply(&mut self.reader, chunk, &mut cells, columns).ok_or_else(damaged)?;
        }
        Ok(if cells.iter().all(|&it| it == 0.0) { Vec::new() } else { cells })
    }

    /// The cells of some columns and rows of the grid, row by row, or none if they are all 0.
    pub(super) fn cells(
        &mut self,
        [columns, rows]: &[Range<usize>; 2],
    ) -> Result<Vec<f32>, String> {
        let (wide, tall) = self.reader.chunk_dimensions();
        let (wide, tall, mut found) = (wide.max(1) as usize, tall.max(1) as usize, Vec::new());
        let most_cached = (CACHED_CELLS / wide / tall).max(1);
        let lefts = (columns.start / wide * wide..columns.end).step_by(wide);
        let tops = (rows.start / tall * tall..rows.end).step_by(tall);
        for (left, top) in tops.flat_map(|top| lefts.clone().map(move |left| (left, top))) {
            let chunk = top / tall * self.size[0].div_ceil(wide) + left / wide;
            let size = [wide.min(self.size[0] - left), tall.min(self.size[1] - top)];
            if !self.cache.contains_key(&chunk) {
                if self.ages.len() == most_cached {
                    self.ages.pop_front().map(|oldest| self.cache.remove(&oldest));
                }
                let cells = self.decode(chunk, size)?;
                self.cache.insert(chunk, cells);
                self.ages.push_back(chunk);
            }
            let cells = &self.cache[&chunk];
            if cells.is_empty() {
                continue;
            }
            found.resize(columns.len() * rows.len(), 0.0);
            let (first, end) = (left.max(columns.start), (left + wide).min(columns.end));
            for row in top.max(rows.start)..(top + tall).min(rows.end) {
                let from = &cells[(row - top) * size[0] + first - left..][..end - first];
                let to = (row - rows.start) * columns.len() + first - columns.start;
                found[to..][..from.len()].copy_from_slice(from);
            }
        }
        Ok(if found.iter().all(|&it| it == 0.0) { Vec::new() } else { found })
    }
}
