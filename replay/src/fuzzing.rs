//! Each decoder as a function of any bytes, for fuzzers. None may panic or take much memory.
//!
//! A fuzzer would never get past the checksums, so each function tries its bytes twice: as a
//! file, and as what a file's blocks hold.

use crate::blocks::{BlockKind, FileKind, pack_bytes};
use crate::{Recording, Report, Testimony};

fn both_ways(bytes: &[u8], file: FileKind, kind: BlockKind) -> [Vec<u8>; 2] {
    [bytes.to_vec(), [file.header(), pack_bytes(kind, bytes).unwrap_or_default()].concat()]
}

/// Loads a save.
pub fn save(bytes: &[u8]) {
    for file in both_ways(bytes, FileKind::Save, BlockKind::Keyframe) {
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
        sealed.extend(pack_bytes(kind, &after[..length]).unwrap_or_default());
        if kind == BlockKind::Index {
            sealed.extend(crate::recording::trailer(offset));
        }
        rest = &after[length..];
    }
    for file in [bytes.to_vec(), sealed] {
        let _ = Recording::from_bytes(file).map(|recording| recording.decode_all());
    }
}

/// Reads a desync report, and a testimony as it comes from another peer.
pub fn report(bytes: &[u8]) {
    for file in both_ways(bytes, FileKind::Report, BlockKind::Evidence) {
        let _ = Report::from_bytes(&file);
    }
    for file in both_ways(bytes, FileKind::Testimony, BlockKind::Evidence) {
        let _ = Testimony::from_bytes(&file);
    }
}
