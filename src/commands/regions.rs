//! `generate region`, and the archives that go with a world.

use std::fs;
use std::path::Path;

use basemap::{Archive, Layers, Population};
use generators::WORLD_FILE;
use region::{Region, Size};
use sim_deterministic::World;
use sim_deterministic::design::Kind;
use sim_deterministic::units::Tick;

use crate::files;
use crate::outputs::{self, Content};
use crate::progress::Progress;
use crate::report::{Failure, Report, say};

pub(super) const ARCHIVES: [&str; 3] =
    [region::MAP_FILE, region::POPULATION_FILE, region::HEIGHTS_FILE];

/// Whether a world's stations draw on the people of the region in a folder.
pub(super) fn is_built_on(world: &World, folder: &Path) -> bool {
    let population = Population::open(folder.join(region::POPULATION_FILE));
    population.is_ok_and(|mut it| generators::is_peopled_from(world, &mut it))
}

/// Fails if a folder's world or archives are not as `generate` left them. `kind` is "region" or
/// "city", and `map_name` the name that the map of such a one has.
pub(super) fn check_replaced(
    folder: &Path,
    (kind, map_name): (&str, &str),
    is_its_world: impl Fn(&World) -> bool,
) -> Result<(), Failure> {
    let refusal = |path: &Path, why: &str| {
        Err(Failure::input(format!(
            "cannot replace {path:?}: {why}; choose another folder, or move it away first"
        )))
    };
    let [path, map] = [WORLD_FILE, region::MAP_FILE].map(|name| folder.join(name));
    let is_generated = |map: Archive| map.metadata().contains(map_name);
    let archive = ARCHIVES.map(|name| folder.join(name)).into_iter().find(|it| it.exists());
    if let Some(archive) = archive.filter(|_| !Archive::open(&map).is_ok_and(is_generated)) {
        return refusal(&archive, &format!("it is not part of a generated {kind}"));
    }
    match outputs::stored_world(&path) {
        None if !path.exists() => Ok(()),
        Some(world) if world.tick() > Tick(0) || world.query().has_players_edits() => {
            refusal(&path, "it has been played")
        }
        Some(world) if is_its_world(&world) => Ok(()),
        _ => refusal(&path, &format!("it is not the world of a generated {kind}")),
    }
}

/// Writes a region's four files. The world goes first and comes last, so that it never lies beside
/// another region's map.
pub(super) fn write(
    which: (u64, Size),
    folder: &Path,
    progress: &mut dyn FnMut(u64, u64),
) -> Result<(Region, World), Failure> {
    let path = folder.join(WORLD_FILE);
    if let Ok(earlier) = path.canonicalize() {
        fs::remove_file(earlier).map_err(|error| Failure::file("replace", &path, error))?;
    }
    let (region, mut world) =
        generators::settle_region(which, folder, progress).map_err(Failure::input)?;
    files::write(&mut world, &path)?;
    Ok((region, world))
}

pub(crate) fn generate(seed: u64, is_small: bool, output: &Path) -> Result<Report, Failure> {
    fs::create_dir_all(output).map_err(|error| Failure::file("write", output, error))?;
    check_replaced(output, ("region", region::MAP_NAME), |world| is_built_on(world, output))?;
    outputs::check(&[(Content::World, &output.join(WORLD_FILE))], &[])?;
    say("generating the land and its towns");
    let mut progress = Progress::new("joining the towns");
    let size = if is_small { Size::Small } else { Size::Full };
    let (region, mut world) =
        write((seed, size), output, &mut |done, total| progress.set(done, total))?;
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
        generators::region_layers(world.parent().unwrap_or(Path::new("")));
    let [map, population, heights] =
        [map, population, heights].map(|it| it.filter(|it| it.is_file()));
    Layers { map, population, heights, heights_encoding }
}
