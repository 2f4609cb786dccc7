//! A sparse file with the size and the directories of a planet's archive.

use std::fs::File;
use std::io::{Seek, SeekFrom, Write};
use std::path::Path;

use buffa::encoding::encode_varint;

const LEAF_TILES: u64 = 65_536;
/// The tiles of zooms 0 to 14.
const TILES: u64 = ((1 << 30) - 1) / 3;
pub(crate) const BYTES: u64 = 40_000_000_000;

/// Writes an archive of 358 million tiles in 5,462 leaves, every one of them the MVT tile given,
/// which lies at the far end of the file.
pub(crate) fn write(path: &Path, tile: &[u8]) {
    let length = tile.len() as u64;
    let (mut leaves, mut root) = (Vec::new(), Vec::new());
    for first in (0..TILES).step_by(LEAF_TILES as usize) {
        let leaf = directory(&[[first, LEAF_TILES, length, BYTES]]);
        root.push([first, 0, leaf.len() as u64, leaves.len() as u64]);
        leaves.extend(leaf);
    }
    let root = directory(&root);
    let leaves_at = 127 + root.len() as u64;
    let tiles_at = leaves_at + leaves.len() as u64;
    let spans = [
        [127, root.len() as u64],
        [0, 0],
        [leaves_at, leaves.len() as u64],
        [tiles_at, BYTES + length],
    ];

    let mut header = b"PMTiles\x03".to_vec();
    header.extend(spans.as_flattened().iter().flat_map(|number| number.to_le_bytes()));
    header.resize(127, 0);
    // Nothing is compressed, tiles are MVT, and zooms run from 0 to 14.
    header[97..102].copy_from_slice(&[1, 1, 1, 0, 14]);
    let mut file = File::create(path).unwrap();
    file.write_all(&[header, root, leaves].concat()).unwrap();
    file.seek(SeekFrom::Start(tiles_at + BYTES)).unwrap();
    file.write_all(tile).unwrap();
}

/// Each entry is a tile's number, a run, a length and an offset.
fn directory(entries: &[[u64; 4]]) -> Vec<u8> {
    let mut numbers = vec![entries.len() as u64, entries[0][0]];
    numbers.extend(entries.array_windows().map(|[before, entry]| entry[0] - before[0]));
    numbers.extend(entries.iter().map(|entry| entry[1]));
    numbers.extend(entries.iter().map(|entry| entry[2]));
    numbers.extend(entries.iter().map(|entry| entry[3] + 1));
    let mut bytes = Vec::new();
    numbers.into_iter().for_each(|number| encode_varint(number, &mut bytes));
    bytes
}
