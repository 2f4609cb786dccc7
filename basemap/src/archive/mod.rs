//! PMTiles archives, read a tile at a time.
//!
//! Opening one reads its `header`, its root `directory` and its `metadata`. Leaf directories are
//! read when a tile needs them. `compression` bounds what any part may expand to, and `listing`
//! walks every tile.

mod compression;
mod directory;
mod header;
mod listing;
mod metadata;

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use self::directory::Directory;
pub use self::header::Format;
use self::header::{Header, Span};
use self::metadata::Metadata;
use crate::{Image, Mercator, TileId, decode};

/// The most that a tile, a directory or the metadata may hold, compressed or decompressed.
const MAX_PART_BYTES: u64 = 32 << 20;
/// Writers use one level of leaves. The bound ends a directory that lists itself.
const MAX_LEAF_DEPTH: usize = 4;
const MAX_CACHED_ENTRIES: usize = 1 << 20;
const MAX_TILE_WARNINGS: usize = 1000;

/// Why an archive or one of its tiles was refused. It names the file.
#[derive(Debug, thiserror::Error)]
#[error("{path}: {cause}")]
pub struct ArchiveError {
    path: PathBuf,
    cause: String,
}

/// A PMTiles file, read on demand. Clones share the open file.
#[derive(Clone, Debug)]
pub struct Archive(Arc<Opened>);

#[derive(Debug)]
struct Opened {
    path: PathBuf,
    file: Mutex<File>,
    header: Header,
    metadata: Metadata,
    root: Arc<Directory>,
    leaves: Mutex<Leaves>,
    warnings: Mutex<Warnings>,
}

#[derive(Debug, Default)]
struct Leaves {
    by_offset: HashMap<u64, Arc<Directory>>,
    entries: usize,
}

#[derive(Debug, Default)]
struct Warnings {
    damaged: HashSet<TileId>,
    unread: Vec<String>,
}

impl Archive {
    /// Reads the header, the root directory and the metadata, and no tile.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, ArchiveError> {
        let path = path.as_ref();
        let opened = Opened::new(path).map_err(|cause| ArchiveError { path: path.into(), cause });
        Ok(Self(Arc::new(opened?)))
    }

    /// Whom to credit, as one line of plain text. It may be empty.
    pub fn attribution(&self) -> &str {
        &self.0.metadata.attribution
    }

    /// The centre and zoom at which the archive suggests starting.
    pub fn start(&self) -> (Mercator, f64) {
        let header = &self.0.header;
        (header.center, header.center_zoom.clamp(header.min_zoom, header.max_zoom).into())
    }

    /// The coarsest and the finest zoom that it says it holds.
    pub fn zooms(&self) -> (u8, u8) {
        (self.0.header.min_zoom, self.0.header.max_zoom)
    }

    /// Whether its tiles are pictures.
    pub(crate) fn is_raster(&self) -> bool {
        self.format() == Format::Raster
    }

    /// The pixels of one raster tile, or `None` if the archive lacks that very tile.
    pub fn image(&self, tile: TileId) -> Result<Option<Image>, ArchiveError> {
        if !self.is_raster() {
            return Err(self.refusal("it holds vector tiles, not pictures".into()));
        }
        let image = self.bytes(tile)?.as_deref().map(decode::image).transpose();
        image.map_err(|cause| self.damage(tile, &cause))
    }

    /// One tile, decompressed but not decoded, or `None` if the archive lacks that very tile.
    pub fn bytes(&self, tile: TileId) -> Result<Option<Vec<u8>>, ArchiveError> {
        self.tile(tile).map_err(|cause| self.damage(tile, &cause))
    }

    /// Its metadata as JSON, or nothing if that is missing or damaged.
    pub fn metadata(&self) -> &str {
        &self.0.metadata.json
    }

    /// The warnings since the last call on any clone, such as one for each damaged tile.
    pub fn take_warnings(&self) -> Vec<String> {
        std::mem::take(&mut self.0.warnings.lock().unwrap().unread)
    }

    pub(crate) fn refusal(&self, cause: String) -> ArchiveError {
        ArchiveError { path: self.0.path.clone(), cause }
    }

    pub(crate) fn damage(&self, tile: TileId, cause: &str) -> ArchiveError {
        self.refusal(format!("tile {tile} is damaged: {}", metadata::one_line(cause)))
    }

    pub(crate) fn encoding(&self) -> &str {
        &self.0.metadata.encoding
    }

    /// How its tiles are encoded.
    pub fn format(&self) -> Format {
        self.0.header.format
    }

    /// The north-west and south-east corners of what it says it covers.
    pub fn bounds(&self) -> [Mercator; 2] {
        self.0.header.bounds
    }

    /// The names of its layers: from the metadata, or failing that from its first tile.
    pub fn layers(&self) -> Vec<String> {
        if !self.0.metadata.layers.is_empty() {
            return self.0.metadata.layers.clone();
        }
        let names = |bytes: Vec<u8>| decode::layer_names(self.format(), &bytes).ok();
        self.first_tile().and_then(names).unwrap_or_default()
    }

    /// A sample of what the archive holds. Damage is reported if the tile is ever drawn.
    pub(crate) fn first_tile(&self) -> Option<Vec<u8>> {
        self.0.tile(self.0.root.first_number()?).ok()?
    }

    /// A tile's decompressed bytes.
    pub(crate) fn tile(&self, tile: TileId) -> Result<Option<Vec<u8>>, String> {
        directory::number(tile).map_or(Ok(None), |number| self.0.tile(number))
    }

    /// Whether a tile is surely not there, found without reading it.
    pub(crate) fn lacks(&self, tile: TileId) -> bool {
        directory::number(tile).is_none_or(|number| matches!(self.0.find(number), Ok(None)))
    }

    /// Warns of a damaged tile, the first time only.
    pub(crate) fn report_damage(&self, tile: TileId, cause: &str) {
        let path = self.0.path.display();
        let mut warnings = self.0.warnings.lock().unwrap();
        if warnings.damaged.len() > MAX_TILE_WARNINGS || !warnings.damaged.insert(tile) {
            return;
        }
        let warning = if warnings.damaged.len() > MAX_TILE_WARNINGS {
            format!("{path}: over {MAX_TILE_WARNINGS} tiles are damaged; no more will be listed")
        } else {
            format!("{path}: tile {tile} is damaged and was skipped: {}", metadata::one_line(cause))
        };
        warnings.unread.push(warning);
    }
}

impl Opened {
    fn new(path: &Path) -> Result<Self, String> {
        let about = path.metadata().map_err(|error| error.to_string())?;
        if !about.is_file() {
            return Err("it is not a file, so it cannot be a PMTiles archive".into());
        }
        let file = Mutex::new(File::open(path).map_err(|error| error.to_string())?);
        let start = read(&file, Span { offset: 0, length: about.len().min(Header::BYTES) })?;
        let header = Header::parse(&start, about.len())?;
        let decompress = |span| header.internal_compression.decompress(read(&file, span)?);
        let root = (decompress(header.root).and_then(|bytes| Directory::parse(&bytes)))
            .map_err(|cause| format!("its root directory is damaged: {cause}"))?;

        // Tiles can be drawn without the metadata, so its loss is worth only a warning.
        let mut warnings = Warnings::default();
        let mut metadata = Metadata::default();
        if header.metadata.length > 0 {
            match decompress(header.metadata).and_then(|bytes| Metadata::parse(&bytes)) {
                Ok(parsed) => metadata = parsed,
                Err(cause) => warnings.unread.push(format!(
                    "{}: its metadata is damaged, so its attribution is unknown: {cause}",
                    path.display()
                )),
            }
        }
        let (root, leaves, warnings) = (Arc::new(root), Mutex::default(), Mutex::new(warnings));
        Ok(Self { path: path.into(), file, header, metadata, root, leaves, warnings })
    }

    fn tile(&self, number: u64) -> Result<Option<Vec<u8>>, String> {
        let Some(span) = self.find(number)? else { return Ok(None) };
        self.header.tile_compression.decompress(read(&self.file, span)?).map(Some)
    }

    fn find(&self, number: u64) -> Result<Option<Span>, String> {
        let mut directory = self.root.clone();
        for _ in 0..=MAX_LEAF_DEPTH {
            let Some(entry) = directory.find(number) else { return Ok(None) };
            if !entry.is_leaf() {
                return self.header.tiles.part(entry.span).map(Some);
            }
            directory = (self.leaf(self.header.leaves.part(entry.span)?))
                .map_err(|cause| format!("its directory cannot be read: {cause}"))?;
        }
        Err(format!("its directories nest more than {MAX_LEAF_DEPTH} deep"))
    }

    fn leaf(&self, span: Span) -> Result<Arc<Directory>, String> {
        if let Some(leaf) = self.leaves.lock().unwrap().by_offset.get(&span.offset) {
            return Ok(leaf.clone());
        }
        let bytes = self.header.internal_compression.decompress(read(&self.file, span)?)?;
        let leaf = Arc::new(Directory::parse(&bytes)?);
        let mut leaves = self.leaves.lock().unwrap();
        // A view needs a few leaves and each is quick to read, so starting afresh costs little.
        if leaves.entries + leaf.len() > MAX_CACHED_ENTRIES {
            *leaves = Leaves::default();
        }
        leaves.entries += leaf.len() + 1;
        leaves.by_offset.insert(span.offset, leaf.clone());
        Ok(leaf)
    }
}

fn read(file: &Mutex<File>, span: Span) -> Result<Vec<u8>, String> {
    if span.length > MAX_PART_BYTES {
        return Err(format!("it is larger than {} MiB", MAX_PART_BYTES >> 20));
    }
    let mut bytes = vec![0; span.length as usize];
    let mut file = file.lock().unwrap();
    (file.seek(SeekFrom::Start(span.offset)).and_then(|_| file.read_exact(&mut bytes)))
        .map_err(|error| error.to_string())?;
    Ok(bytes)
}
