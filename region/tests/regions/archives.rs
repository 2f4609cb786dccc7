//! The written archives, as other readers need them.

use std::path::Path;

use basemap::{Archive, TileId};
use pmtiles::{PmTilesWriter, TileType};
use region::{HEIGHTS_FILE, MAP_FILE, POPULATION_FILE};
use tempfile::TempDir;

use crate::filling::{HOME, fill, gridiron, write};
use crate::seeds::regions;

/// Checks that directories and metadata are in gzip, and that each section lies past the header
/// and clear of the others. Returns the length of the leaf directories.
fn check_layout(path: &Path) -> usize {
    let bytes = std::fs::read(path).unwrap();
    let field = |at: usize| u64::from_le_bytes(bytes[at..at + 8].try_into().unwrap()) as usize;
    let mut sections = [8, 24, 40, 56].map(|at| (field(at), field(at + 8)));
    assert_eq!(bytes[97], 2, "{path:?}");
    for (offset, _) in sections[..3].iter().filter(|(_, length)| *length > 0) {
        assert!(bytes[*offset..].starts_with(&[0x1f, 0x8b]), "{path:?}");
    }
    sections.sort_unstable();
    let end = sections.iter().fold(127, |end, (offset, length)| {
        assert!(*offset >= end, "{path:?}: {sections:?}");
        offset + length
    });
    assert_eq!(end, bytes.len(), "{path:?}");
    field(48)
}

#[test]
fn a_region_has_gzip_directories_and_a_real_leaf_offset() {
    for name in [MAP_FILE, HEIGHTS_FILE, POPULATION_FILE] {
        assert_eq!(check_layout(&regions()[1].folder.join(name)), 0);
    }
}

#[test]
fn so_has_a_filled_map_with_leaf_directories_or_without() {
    for (side, has_leaves) in [(1, false), (130, true)] {
        let coarse = |nth: u32| (TileId { z: 13, x: nth % side, y: nth / side }, nth.to_le_bytes());
        let mut tiles: Vec<_> =
            (0..side * side).map(coarse).map(|(tile, bytes)| (tile, bytes.to_vec())).collect();
        tiles.push((HOME, mlt_core::mvt::tile_layers_to_mvt(gridiron()).unwrap()));
        let folder = TempDir::new().unwrap();
        let writer = PmTilesWriter::new(TileType::Mvt).max_zoom(14);
        let path = write(folder.path().join("map.pmtiles"), writer, &tiles);
        fill(&path, &path).unwrap();

        assert_eq!(check_layout(&path) > 0, has_leaves);
        let map = Archive::open(&path).unwrap();
        for (tile, bytes) in &tiles {
            assert!(map.bytes(*tile).unwrap().unwrap().starts_with(bytes), "{tile}");
        }
    }
}
