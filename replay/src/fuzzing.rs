//! Each decoder as a function of any bytes, for fuzzers. None may panic or take much memory.
//!
//! A fuzzer would never get past the checksums, so each function tries its bytes as a
//! file, and as what the blocks of a file of the newest or the oldest format hold.

use crate::blocks::{BlockKind, FileKind, compress_block};
use crate::{DesyncDump, Recording, Report, Versions};

fn every_way(bytes: &[u8], file: FileKind, kind: BlockKind) -> [Vec<u8>; 3] {
    let block = compress_block(kind, bytes).unwrap_or_default();
    let oldest = file.header_of(Versions { format: 1, rules: 1 });
    [bytes.to_vec(), [file.header(), block.clone()].concat(), [oldest, block].concat()]
}

/// Loads a save.
pub fn save(bytes: &[u8]) {
    for file in every_way(bytes, FileKind::Save, BlockKind::Keyframe) {
        let _ = crate::from_bytes(&file);
    }
}

/// Reads a recording's index, keyframes and frames. As contents, the bytes are blocks: each a
/// kind, a length in two little-endian bytes, and that many bytes.
pub fn recording(bytes: &[u8]) {
    let (mut sealed, mut rest) = (FileKind::Recording.header(), bytes);
    while let Some((&[kind, low, high], after)) = rest.split_first_chunk() {
        let length = usize::from(u16::from_le_bytes([low, high])).min(after.len());
        let kind = BlockKind::ALL[usize::from(kind.wrapping_sub(1)) % BlockKind::ALL.len()];
        let offset = sealed.len() as u64;
        sealed.extend(compress_block(kind, &after[..length]).unwrap_or_default());
        if kind == BlockKind::Index {
            sealed.extend(crate::recording::trailer(offset));
        }
        rest = &after[length..];
    }
    for file in [bytes.to_vec(), sealed] {
        let _ = Recording::from_bytes(file).map(|recording| recording.decode_all());
    }
}

/// Reads a desync report, and a dump as it comes from another peer.
pub fn report(bytes: &[u8]) {
    for file in every_way(bytes, FileKind::Report, BlockKind::Evidence) {
        let _ = Report::from_bytes(&file);
    }
    for file in every_way(bytes, FileKind::DesyncDump, BlockKind::Evidence) {
        let _ = DesyncDump::from_bytes(&file);
    }
}
