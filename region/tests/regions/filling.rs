//! Buildings for maps that have none.

use std::path::{Path, PathBuf};

use basemap::{Archive, Format, TileId};
use mlt_core::fast_mvt::MvtReaderRef;
use mlt_core::geo_types::{Geometry, LineString, Point, Rect};
use mlt_core::{PropKind, PropValue, TileLayer};
use pmtiles::{PmTilesWriter, TileCoord, TileType};
use region::Filled;
use tempfile::TempDir;

use crate::buildings::check_buildings;
use crate::reading::finest_tiles;

pub(crate) const HOME: TileId = TileId { z: 14, x: 8300, y: 5600 };

pub(crate) fn fill(input: &Path, output: &Path) -> Result<Filled, String> {
    region::fill_buildings(input, output, &mut |_, _| {}).map_err(|error| error.to_string())
}

pub(crate) fn write(path: PathBuf, writer: PmTilesWriter, tiles: &[(TileId, Vec<u8>)]) -> PathBuf {
    let mut writer = writer.create(std::fs::File::create(&path).unwrap()).unwrap();
    for (TileId { z, x, y }, bytes) in tiles {
        writer.add_tile(TileCoord::new(*z, *x, *y).unwrap(), bytes).unwrap();
    }
    writer.finalize().unwrap();
    path
}

fn layer(name: &str, class: &str, shapes: Vec<Geometry<i32>>) -> TileLayer {
    let mut layer = TileLayer::builder(name, 4096).unwrap();
    let key = layer.add_property("class", PropKind::Str).unwrap();
    for shape in shapes {
        let mut feature = layer.feature(shape);
        feature.property(key, PropValue::Str(Some(class.into()))).unwrap();
        feature.finish().unwrap();
    }
    layer.finish()
}

/// A grid of streets in the north-west of a tile, with a lake over part of it.
pub(crate) fn gridiron() -> Vec<TileLayer> {
    let street = |from, to| LineString::from(vec![from, to]).into();
    let both = |at| [street((at, 100), (at, 1900)), street((100, at), (1900, at))];
    let streets = (100..2000).step_by(225).flat_map(both).collect();
    let lake = Rect::new((700, 700), (1100, 1300)).to_polygon().into();
    vec![layer("transportation", "minor", streets), layer("water", "lake", vec![lake])]
}

#[test]
fn a_street_grid_is_built_up_in_place_and_keeps_all_that_it_had() {
    let mlt = gridiron().into_iter().flat_map(|layer| layer.encode(Default::default()).unwrap());
    let mvt = mlt_core::mvt::tile_layers_to_mvt(gridiron()).unwrap();
    for (format, bytes) in [(TileType::Mlt, mlt.collect()), (TileType::Mvt, mvt)] {
        let folder = TempDir::new().unwrap();
        let metadata = r#"{"attribution": "Ours", "vector_layers": [{"id": "transportation"}]}"#;
        let writer = PmTilesWriter::new(format).max_zoom(14).metadata(metadata);
        let tiles = [(HOME.ancestor(13), bytes.clone()), (HOME, bytes.clone())];
        let path = write(folder.path().join("map.pmtiles"), writer, &tiles);

        let filled = fill(&path, &path).unwrap();
        let map = Archive::open(&path).unwrap();
        assert!(filled.tiles == 1 && filled.buildings > 800, "{filled:?}");
        assert_eq!(check_buildings(&map, HOME) as u64, filled.buildings);
        assert!(map.bytes(HOME).unwrap().unwrap().starts_with(&bytes));
        assert_eq!(map.bytes(HOME.ancestor(13)).unwrap(), Some(bytes));
        assert_eq!(
            (map.attribution(), map.layers().join(" ")),
            ("Ours", "transportation building".into())
        );

        let again = folder.path().join("again.pmtiles");
        assert!(fill(&path, &again).unwrap_err().ends_with("it has buildings already"));
        assert_eq!(folder.path().read_dir().unwrap().count(), 1);
    }
}

#[test]
fn an_mvt_tile_never_gets_a_second_layer_called_building() {
    let with_layer = |shapes| {
        let mut layers = gridiron();
        layers.insert(0, layer("building", "entrance", shapes));
        mlt_core::mvt::tile_layers_to_mvt(layers).unwrap()
    };
    let east = TileId { x: HOME.x + 1, ..HOME };
    let tiles = [(HOME, with_layer(vec![])), (east, with_layer(vec![Point::new(9, 9).into()]))];
    let names = |bytes: &[u8]| {
        let tile = MvtReaderRef::new(bytes).unwrap();
        tile.layers().map(|layer| layer.name()).collect::<Vec<_>>().join(" ")
    };
    assert_eq!(names(&tiles[0].1), "building transportation water");
    let folder = TempDir::new().unwrap();
    let writer = PmTilesWriter::new(TileType::Mvt).max_zoom(14);
    let path = write(folder.path().join("map.pmtiles"), writer, &tiles);

    assert_eq!(fill(&path, &path).unwrap().tiles, 1);
    let map = Archive::open(&path).unwrap();
    assert_eq!(names(&map.bytes(HOME).unwrap().unwrap()), "transportation water building");
    assert_eq!(map.bytes(east).unwrap().unwrap(), tiles[1].1);
}

#[test]
fn a_map_that_cannot_be_filled_is_refused_by_name() {
    let folder = TempDir::new().unwrap();
    let vector = || PmTilesWriter::new(TileType::Mvt).max_zoom(14);
    let cases = [
        (PmTilesWriter::new(TileType::Png), "it holds pictures"),
        (vector().metadata(r#"{"vector_layers": [{"id": "roads"}]}"#), "no `transportation` layer"),
        (vector().max_zoom(10), "its finest zoom is 10"),
        (vector(), "tile 14/8300/5600 is damaged"),
    ];
    for (writer, cause) in cases {
        let path = write(folder.path().join("odd.pmtiles"), writer, &[(HOME, vec![0xff; 40])]);
        let before = std::fs::read(&path).unwrap();
        let message = fill(&path, &path).unwrap_err();
        assert!(message.contains("odd.pmtiles") && message.contains(cause), "{message}");
        assert_eq!(std::fs::read(&path).unwrap(), before);
    }
}

#[test]
#[ignore = "needs INTERLOCK_TEST_DATA"]
fn a_published_map_without_its_buildings_is_built_again_clear_of_its_streets() {
    let data = std::env::var_os("INTERLOCK_TEST_DATA").expect("INTERLOCK_TEST_DATA is set");
    let paris = Archive::open(Path::new(&data).join("maps/paris-omt-mvt.pmtiles")).unwrap();
    assert_eq!(paris.format(), Format::Mvt);
    let razed = |tile: &TileId| {
        let mut layers =
            mlt_core::mvt::mvt_to_tile_layers(paris.bytes(*tile).unwrap().unwrap()).unwrap();
        layers.retain(|layer| {
            ["transportation", "water", "waterway", "landcover", "landuse"].contains(&layer.name())
        });
        (*tile, mlt_core::mvt::tile_layers_to_mvt(layers).unwrap())
    };
    let tiles: Vec<_> = finest_tiles(&paris)[..3].iter().map(razed).collect();
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR"));
    let input =
        write(folder.join("razed.pmtiles"), PmTilesWriter::new(TileType::Mvt).max_zoom(14), &tiles);
    let filled = fill(&input, &folder.join("rebuilt.pmtiles")).unwrap();
    let map = Archive::open(folder.join("rebuilt.pmtiles")).unwrap();
    let seen: usize = tiles.iter().map(|(tile, _)| check_buildings(&map, *tile)).sum();
    assert!(
        filled.tiles == 3 && seen > 5000 && seen as u64 >= filled.buildings,
        "{seen} of {filled:?}"
    );
}
