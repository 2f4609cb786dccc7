//! `generate region`, and the archives that go with a world.

use std::fs;
use std::path::Path;

use basemap::Layers;
use region::{Region, Size};
use sim_deterministic::World;
use sim_deterministic::design::Kind;

use crate::files;
use crate::progress::Progress;
use crate::report::{Failure, Report, say};

pub(super) const WORLD_FILE: &str = "world.ilk";

/// Writes a region's four files into a folder of their own inside `parent`, which goes when it is
/// dropped.
pub(super) fn draft(
    which: (u64, Size),
    parent: &Path,
    progress: &mut dyn FnMut(u64, u64),
) -> Result<(tempfile::TempDir, Region, World), Failure> {
    let folder = fs::create_dir_all(parent).and_then(|()| tempfile::tempdir_in(parent));
    let folder = folder.map_err(|error| Failure::file("write", parent, error))?;
    let (region, mut world) =
        scenario::settle_region(which, folder.path(), progress).map_err(Failure::input)?;
    files::write(&mut world, &folder.path().join(WORLD_FILE))?;
    Ok((folder, region, world))
}

pub(crate) fn generate(seed: u64, is_small: bool, output: &Path) -> Result<Report, Failure> {
    let names = [region::MAP_FILE, region::POPULATION_FILE, region::HEIGHTS_FILE, WORLD_FILE];
    fs::create_dir_all(output).map_err(|error| Failure::file("write", output, error))?;
    names.iter().try_for_each(|name| files::check_outputs(&[&output.join(name)], &[]))?;
    say("generating the land and its towns");
    let mut progress = Progress::new("joining the towns");
    let size = if is_small { Size::Small } else { Size::Full };
    let (folder, region, mut world) =
        draft((seed, size), output, &mut |done, total| progress.set(done, total))?;
    for name in names {
        let path = output.join(name);
        fs::rename(folder.path().join(name), &path)
            .map_err(|error| Failure::file("write", &path, error))?;
    }
    Ok(Report::default()
        .with("towns", region.towns.len())
        .with("buildings", region.buildings)
        .with("population", region.population)
        .with("stations", world.design().count(Kind::Station))
        .with("lines", world.design().count(Kind::Line))
        .with("trains", world.design().count(Kind::Train))
        .with("hash", world.hash().to_string()))
}

/// Those of a region's archives that lie in the same folder as a world.
pub(super) fn beside(world: &Path) -> Layers {
    let Layers { map, population, heights, heights_encoding } =
        scenario::region_layers(world.parent().unwrap_or(Path::new("")));
    let [map, population, heights] =
        [map, population, heights].map(|it| it.filter(|it| it.is_file()));
    Layers { map, population, heights, heights_encoding }
}
