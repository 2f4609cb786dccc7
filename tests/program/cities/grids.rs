//! Population from GeoTIFFs.

use std::io::Cursor;

use basemap::{Mercator, Population, TileId};
use tiff::encoder::{Compression, TiffEncoder, colortype};
use tiff::tags::Tag;

use super::extract::Extract;
use crate::sandbox::Sandbox;

const SIDE: u32 = 21;
const MOLLWEIDE: &str = "World_Mollweide|ESRI PE String = PROJCS[\"World_Mollweide\",\
    PROJECTION[\"Mollweide\"],PARAMETER[\"Central_Meridian\",0.0],UNIT[\"Meter\",1.0]]|";
const DEGREES: u16 = 4326;
const USER_DEFINED: u16 = 32767;

/// A grid with 25 hamlets of 100 people, some on its edge and one in its first cell.
#[derive(Clone, Copy)]
struct Grid {
    system: u16,
    citation: &'static str,
    /// Its north-western corner, and the side of a cell.
    corner: [f64; 3],
    hamlet: f32,
    empty: f32,
    nodata: Option<&'static str>,
    metadata: Option<&'static str>,
    is_masked: bool,
}

const UTM: Grid = Grid {
    system: 32632,
    citation: "|",
    corner: [570_000.0, 5_540_000.0, 100.0],
    hamlet: 100.0,
    empty: 0.0,
    nodata: None,
    metadata: None,
    is_masked: false,
};

impl Grid {
    fn tiff(self) -> Vec<u8> {
        let is_hamlet = |x: u32, y: u32| x.is_multiple_of(5) && y.is_multiple_of(5);
        let value = |nth| if is_hamlet(nth % SIDE, nth / SIDE) { self.hamlet } else { self.empty };
        let mut file = Cursor::new(Vec::new());
        let mut tiff = TiffEncoder::new(&mut file).unwrap().with_compression(Compression::Lzw);
        let mut image = tiff.new_image::<colortype::Gray32Float>(SIDE, SIDE).unwrap();
        let rows = if self.is_masked { SIDE } else { 4 };
        image.rows_per_strip(rows).unwrap();
        let (tags, [west, north, cell]) = (image.encoder(), self.corner);
        let (model, key) = if self.system == DEGREES { (2, 2048) } else { (1, 3072) };
        let keys = [1, 1, 0, 2, 1024, 0, 1, model, key, 0, 1, self.system];
        tags.write_tag(Tag::GeoKeyDirectoryTag, &keys[..]).unwrap();
        tags.write_tag(Tag::ModelPixelScaleTag, &[cell, cell, 0.0][..]).unwrap();
        tags.write_tag(Tag::ModelTiepointTag, &[0.0, 0.0, 0.0, west, north, 0.0][..]).unwrap();
        let texts = [(34737, Some(self.citation)), (42112, self.metadata), (42113, self.nodata)];
        for (tag, text) in texts {
            text.into_iter().for_each(|it| tags.write_tag(Tag::Unknown(tag), it).unwrap());
        }
        image.write_data(&(0..SIDE * SIDE).map(value).collect::<Vec<_>>()).unwrap();
        if self.is_masked {
            let row = |y| (0..SIDE).map(|x| u32::from(is_hamlet(x, y)) << (31 - x)).sum::<u32>();
            let bits: Vec<_> =
                (0..SIDE).flat_map(|y| row(y).to_be_bytes().into_iter().take(3)).collect();
            let mut mask = tiff.image_directory().unwrap();
            let offset = mask.write_data(&bits[..]).unwrap() as u32;
            for (tag, value) in [
                (Tag::NewSubfileType, 4),
                (Tag::ImageWidth, SIDE),
                (Tag::ImageLength, SIDE),
                (Tag::StripOffsets, offset),
                (Tag::StripByteCounts, 3 * SIDE),
            ] {
                mask.write_tag(tag, value).unwrap();
            }
            mask.write_tag(Tag::PhotometricInterpretation, 4_u16).unwrap();
            mask.finish().unwrap();
        }
        file.into_inner()
    }

    /// The people that the command reports, who are those of its layer, and that layer.
    fn converted(self, flags: &str) -> (f64, Population) {
        let sandbox = Sandbox::new();
        sandbox.write("grid.tif", self.tiff());
        let report = sandbox.ok(&format!("generate population grid.tif {flags} -o people.pmtiles"));
        let mut layer = Population::open(sandbox.path("people.pmtiles")).unwrap();
        let finest = layer.archive().tiles(100).unwrap().into_iter().filter(|tile| tile.z == 11);
        let people: f64 = finest.map(|tile| layer.people(tile)).sum();
        let reported = report["population"].as_f64().unwrap();
        assert!((people - reported).abs() < 1.0, "{people} people, and {report}");
        (reported, layer)
    }
}

#[test]
fn a_layer_holds_everybody_once_however_its_grid_marks_no_data() {
    let scale = "<GDALMetadata><Item name=\"SCALE\" role=\"scale\">0.1</Item></GDALMetadata>";
    let grids = [
        UTM,
        Grid { empty: -99999.0, nodata: Some("-99999"), ..UTM },
        Grid { empty: 255.0, nodata: Some("255"), ..UTM },
        Grid { empty: f32::MAX, nodata: Some("3.40282e+38"), ..UTM },
        Grid { empty: f32::NAN, ..UTM },
        Grid { empty: -200.0, ..UTM },
        Grid { empty: 7.0, is_masked: true, ..UTM },
        Grid { hamlet: 1000.0, metadata: Some(scale), ..UTM },
    ];
    for (nth, grid) in grids.into_iter().enumerate() {
        assert_eq!(grid.converted("").0, 2500.0, "grid {nth}");
    }
}

/// The places are those that PROJ gives.
#[test]
fn each_projection_puts_the_first_cell_where_it_belongs() {
    let cases = [
        (USER_DEFINED, [570_000.0, 5_540_000.0], (46.852_613, 7.206_815)),
        (54009, [-9e6, -3e6], (-24.552_554, -95.220_827)),
        (32632, [570_000.0, 5_540_000.0], (50.008_203, 9.976_913)),
        (32756, [334_000.0, 6_252_000.0], (-33.859_262, 151.205_515)),
        (3035, [5_145_000.0, 4_206_000.0], (60.169_164, 24.932_572)),
        (3857, [2_776_000.0, 8_438_000.0], (60.171_411, 24.937_232)),
        (DEGREES, [24.9, 60.2], (60.2, 24.9)),
        (DEGREES, [200.0, 0.1], (0.1, -160.0)),
        (DEGREES, [179.99, -16.8], (-16.8, 179.99)),
    ];
    for (system, [x, y], (lat, lon)) in cases {
        let cell = if system == DEGREES { 0.001 } else { 100.0 };
        let corner = [x - cell / 2.0, y + cell / 2.0, cell];
        let (people, mut layer) = Grid { system, citation: MOLLWEIDE, corner, ..UTM }.converted("");
        let pixel = layer.people(TileId::at(Mercator::from_degrees(lat, lon), 19));
        assert!(people == 2500.0 && pixel > 5.0, "{system} at {lon}: {people}, {pixel}");
    }
}

#[test]
fn a_grid_can_hold_densities_and_can_be_cut_to_a_box() {
    let (people, _) = Grid { hamlet: 10_000.0, ..UTM }.converted("--per-km2");
    assert!((people / 2500.0 - 1.0).abs() < 0.01, "{people}");
    let grid = Grid { system: DEGREES, corner: [20.0, 10.021, 0.001], ..UTM };
    assert_eq!(grid.converted("--bbox 19,9,20.008,11").0, 1000.0);
}

#[test]
fn a_city_takes_the_people_of_a_grid_who_live_on_its_map() {
    let grid = Grid { system: DEGREES, corner: [19.992, 10.025, 0.001], ..UTM };
    let sandbox = Sandbox::new();
    sandbox.write("grid.tif", grid.tiff());
    sandbox.write("far.tif", UTM.tiff());
    sandbox.write("city.osm", Extract::town().xml());
    sandbox.fails("generate city city.osm --population far.tif -o city", 2, "nobody lives");
    let report = sandbox.ok("generate city city.osm --population grid.tif -o city");
    assert_eq!(report["population"], 1500);
}

#[test]
fn a_grid_that_cannot_be_used_is_explained() {
    let sandbox = Sandbox::new();
    let whole = UTM.tiff();
    let shifted = "Pacific|PROJECTION[\"Mollweide\"],PARAMETER[\"Central_Meridian\",150.0]|";
    for (bytes, words) in [
        (Grid { system: 27700, ..UTM }.tiff(), "its projection is EPSG:27700"),
        (Grid { system: USER_DEFINED, citation: shifted, ..UTM }.tiff(), "is \"Pacific\""),
        (Grid { hamlet: 0.0, ..UTM }.tiff(), "nobody lives in it"),
        (Grid { corner: [570_000.0, 5_540_000.0, 0.0], ..UTM }.tiff(), "where on Earth"),
        (Grid { corner: [570_000.0, 5_540_000.0, 0.1], ..UTM }.tiff(), "under 5 m"),
        (Grid { system: DEGREES, corner: [0.0, 60.0, 5.0], ..UTM }.tiff(), "--bbox"),
        (whole[..whole.len() / 2].to_vec(), "cut off"),
    ] {
        sandbox.write("grid.tif", bytes);
        sandbox.fails("generate population grid.tif -o people.pmtiles", 2, words);
        assert!(!sandbox.path("people.pmtiles").exists());
    }
    sandbox.write("grid.tif", Grid { hamlet: 1e6, ..UTM }.tiff());
    let ended = sandbox.start("generate population grid.tif -o people.pmtiles").end();
    assert!(ended.code == 0 && ended.said.contains("cut to the limit"), "{}", ended.said);
}
