//! Finding the map that goes with a world's file: the one that a save names, or what lies beside it.

use std::path::{Path, PathBuf};

use basemap::{HeightEncoding, Layers};
use game_loop::Home;
use replay::{MapFile, Scenery};

use crate::commands::regions;
use crate::report::say;

pub(super) const ENCODINGS: [(HeightEncoding, &str); 2] =
    [(HeightEncoding::Terrarium, "terrarium"), (HeightEncoding::TerrainRgb, "terrain-rgb")];

pub(super) fn encoding_named(name: Option<&str>) -> Option<HeightEncoding> {
    ENCODINGS.into_iter().find(|it| name == Some(it.1)).map(|it| it.0)
}

/// What a save says of how it was shown. Opening its world reports any damage.
pub(super) fn scenery_of(world: &Path) -> Option<Scenery> {
    // A pipe can be read only once.
    world.is_file().then(|| Scenery::of_save(world).ok()?)?
}

/// The very file if it is in any of the places where it may be. Or else one that has been made
/// again where it was, or that has its name beside the world.
fn find(map: &MapFile, world: &Path) -> Option<PathBuf> {
    // A save from anyone may hold any text, which must not lead out of a folder.
    let name = Path::new(&map.name).file_name().filter(|name| **name == *map.name)?;
    let home = Home::find().ok();
    let known = home.iter().flat_map(|home| home.places_of(map));
    let likely: Vec<_> =
        known.chain([world.with_file_name(name)]).filter(|it| it.is_file()).collect();
    let regions = home.iter().flat_map(|home| std::fs::read_dir(home.regions())).flatten();
    let built_in = regions.flatten().map(|region| region.path().join(name));
    let is_same =
        |path: &PathBuf| MapFile::of(path).is_some_and(|it| it.fingerprint == map.fingerprint);
    likely.iter().cloned().chain(built_in).find(is_same).or_else(|| likely.first().cloned())
}

/// A world's archives, and a note on each that its save names, that is not `given` and that
/// cannot be found.
pub(super) fn layers(world: &Path, given: Layers) -> (Layers, Vec<String>) {
    let (scenery, mut notes) = (scenery_of(world).unwrap_or_default(), Vec::new());
    let mut layer = |what: &str, map: Option<MapFile>, given: &Option<PathBuf>| {
        let map = map.filter(|_| given.is_none())?;
        let found = find(&map, world);
        notes.extend(found.is_none().then(|| {
            let name = authoring::quoting::quoted(&map.name);
            format!("this world's {what} {name} was not found; put it beside the save, or choose it on the Map page")
        }));
        found
    };
    let remembered = Layers {
        map: layer("map", scenery.map, &given.map),
        population: layer("population layer", scenery.population, &given.population),
        heights: layer("heights layer", scenery.heights, &given.heights),
        heights_encoding: encoding_named(scenery.heights_encoding.as_deref()),
    };
    notes.iter().for_each(|note| say(&format!("warning: {note}")));
    (given.or(remembered).or(regions::beside(world)), notes)
}
