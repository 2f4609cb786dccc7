//! Saves that say how their world was shown.

use super::*;

/// A save of a ring with scenery, and that scenery.
fn save_in(folder: &Path) -> (PathBuf, Scenery) {
    let (map, path) = (folder.join("private/paris.pmtiles"), folder.join("ring.ilk"));
    fs::create_dir(map.parent().unwrap()).unwrap();
    fs::write(&map, "tiles").unwrap();
    let camera = Some(Camera { latitude: 488_800_000, longitude: -23_400_000, zoom: 14_500 });
    let scenery = Scenery { camera, map: MapFile::of(&map), ..Scenery::default() };
    save_frozen(&ring().freeze(), Some(&scenery), &path).unwrap();
    (path, scenery)
}

#[test]
fn scenery_comes_back_changes_no_hash_and_names_no_folder() {
    let folder = tempfile::tempdir().unwrap();
    let (path, scenery) = save_in(folder.path());
    assert_eq!(Scenery::of_save(&path).unwrap(), Some(scenery));
    assert_eq!(open(&path, &mut |_, _| {}).unwrap().world.hash(), ring().hash());
    let (kind, plain) = contents(&fs::read(&path).unwrap()).pop().unwrap();
    let text = String::from_utf8_lossy(&plain);
    assert!(kind == BlockKind::Scenery && text.contains("paris.pmtiles"), "{text}");
    assert!(!text.contains("private"), "{text}");

    save(&mut ring(), &path).unwrap();
    assert_eq!(Scenery::of_save(&path).unwrap(), None);
}

#[test]
fn scenery_that_is_altered_cut_off_or_followed_by_more_is_damage() {
    let folder = tempfile::tempdir().unwrap();
    let bytes = fs::read(save_in(folder.path()).0).unwrap();
    let start = to_bytes(&mut ring()).unwrap().len();
    let is_damaged = |bytes: &[u8]| matches!(from_bytes(bytes), Err(FileError::Damaged { .. }));
    for place in start..bytes.len() {
        let mut altered = bytes.clone();
        altered[place] ^= 0x10;
        assert!(is_damaged(&altered), "byte {place}");
        assert_eq!(is_damaged(&bytes[..place]), place > start, "cut at {place}");
    }
    assert!(is_damaged(&[&bytes, &bytes[start..]].concat()));
}
