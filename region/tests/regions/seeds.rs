//! The regions that the tests share, and what a seed promises.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use basemap::Archive;
use region::{HEIGHTS_FILE, MAP_FILE, POPULATION_FILE, Region, Size};
use tempfile::TempDir;

pub(crate) struct Made {
    pub(crate) seed: u64,
    pub(crate) region: Region,
    pub(crate) folder: PathBuf,
}

impl Made {
    pub(crate) fn map(&self) -> Archive {
        Archive::open(self.folder.join(MAP_FILE)).unwrap()
    }
}

/// A full region and two small ones, `INTERLOCK_SEEDS` times over.
pub(crate) fn regions() -> &'static [Made] {
    static REGIONS: OnceLock<Vec<Made>> = OnceLock::new();
    let make = |seed: u64| {
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("region-{seed}"));
        let size = if seed % 3 == 1 { Size::Full } else { Size::Small };
        Made { seed, region: region::generate_sized(seed, size, &folder).unwrap(), folder }
    };
    let times = std::env::var("INTERLOCK_SEEDS").map_or(1, |times| times.parse().unwrap());
    REGIONS.get_or_init(|| (1..=3 * times).map(make).collect())
}

pub(crate) fn full_regions() -> impl Iterator<Item = &'static Made> {
    regions().iter().step_by(3)
}

#[test]
fn a_seed_gives_the_same_bytes_on_any_number_of_threads_and_another_seed_does_not() {
    let [_, first, other, ..] = regions() else { unreachable!() };
    let again = TempDir::new().unwrap();
    let threads = rayon::ThreadPoolBuilder::new().num_threads(5).build().unwrap();
    let region = threads.install(|| region::generate_sized(first.seed, Size::Small, again.path()));
    assert_eq!(region.unwrap(), first.region);
    for name in [MAP_FILE, HEIGHTS_FILE, POPULATION_FILE] {
        let read = |folder: &Path| std::fs::read(folder.join(name)).unwrap();
        assert!(read(again.path()) == read(&first.folder), "{name} differs");
        assert!(read(&other.folder) != read(&first.folder), "{name} ignores the seed");
    }
    assert_eq!(again.path().read_dir().unwrap().count(), 3);
}

#[test]
fn a_file_that_cannot_be_written_is_named_and_the_others_are_kept() {
    let folder = TempDir::new().unwrap();
    std::fs::write(folder.path().join(MAP_FILE), "mine").unwrap();
    std::fs::create_dir(folder.path().join(HEIGHTS_FILE)).unwrap();
    let message = region::generate(1, folder.path()).unwrap_err().to_string();
    assert!(message.ends_with("heights.pmtiles\": it is not a regular file"), "{message}");
    assert_eq!(std::fs::read(folder.path().join(MAP_FILE)).unwrap(), b"mine");
    assert_eq!(folder.path().read_dir().unwrap().count(), 2);
}

/// A cache is keyed on the version, and every platform must agree.
#[test]
fn the_files_of_a_seed_change_only_with_the_version() {
    let mut hasher = blake3::Hasher::new();
    for name in [MAP_FILE, HEIGHTS_FILE, POPULATION_FILE] {
        hasher.update(&std::fs::read(regions()[0].folder.join(name)).unwrap());
    }
    assert_eq!((region::VERSION, &hasher.finalize().to_hex()[..16]), (2, "5afc0f28b0e8ddcb"));
}
