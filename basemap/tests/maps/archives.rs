//! Archives of every kind, sound and damaged.

use std::io::{self, Write};

use basemap::{Archive, Basemap, Labeller, Style, Theme, TileId};
use pmtiles::{Compression, Compressor, PmTilesWriter, PmtResult, TileType};

use crate::looking::*;
use crate::making::*;

struct Codec(Compression);

impl Compressor for Codec {
    fn compression(&self) -> Compression {
        self.0
    }

    fn compress(
        &self,
        fill: &mut dyn FnMut(&mut dyn Write) -> io::Result<()>,
        out: &mut dyn Write,
    ) -> PmtResult<()> {
        let mut bytes = Vec::new();
        fill(&mut bytes)?;
        if self.0 == Compression::Zstd {
            return Ok(zstd::stream::copy_encode(&bytes[..], out, 1)?);
        }
        // Brotli at its simplest: one stored block, and an empty last one.
        let heading = ((bytes.len() as u32 - 1) << 4 | 1 << 20).to_le_bytes();
        Ok(out.write_all(&[&heading[..3], &bytes, &[3]].concat())?)
    }
}

#[test]
fn every_compression_reads_the_same() {
    let plain = |kind| vector().tile_compression(kind).internal_compression(kind);
    let archived = |kind| vector().tile_codec(Codec(kind)).internal_codec(Codec(kind));
    let writers = [Compression::None, Compression::Gzip].map(plain).into_iter();
    for writer in writers.chain([Compression::Brotli, Compression::Zstd].map(archived)) {
        let folder = Folder::new();
        let archive = folder.archive(writer.metadata(r#"{"attribution": "Us"}"#), &[(HOME, sea())]);
        assert_eq!(archive.attribution(), "Us");
        let scene = drawn(archive, BLUE_WATER).complete_scene(view(HOME, 14.0));
        assert_eq!(color_at(&scene, [100.0, 200.0]), Some(BLUE));
    }
}

#[test]
fn unknown_compression_is_told_from_the_bytes() {
    let plain = |kind| vector().tile_compression(kind).internal_compression(kind);
    let zstd = || Codec(Compression::Zstd);
    let zstd = vector().tile_codec(zstd()).internal_codec(zstd());
    for writer in [plain(Compression::None), plain(Compression::Gzip), zstd] {
        let mut bytes = archived(writer.metadata(r#"{"attribution": "Us"}"#), &[(HOME, sea())]);
        bytes[97..=98].fill(0);
        let folder = Folder::new();
        let archive = Archive::open(folder.write("map.pmtiles", bytes)).unwrap();
        assert_eq!((archive.attribution(), archive.bytes(HOME).unwrap()), ("Us", Some(sea())));
    }
}

fn png(side: u32, color: png::ColorType, samples: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, side, side);
    encoder.set_color(color);
    encoder.write_header().unwrap().write_image_data(samples).unwrap();
    bytes
}

#[test]
fn pictures_of_every_kind_become_rgba() {
    let cases: [(_, &[u8], [u8; 4]); 5] = [
        (TileType::Png, &png(1, png::ColorType::Rgb, &[200, 40, 40]), [200, 40, 40, 255]),
        (TileType::Png, &png(1, png::ColorType::GrayscaleAlpha, &[90, 128]), [90, 90, 90, 128]),
        (TileType::Jpeg, include_bytes!("pictures/red.jpg"), [200, 40, 40, 255]),
        (TileType::Jpeg, include_bytes!("pictures/grey.jpg"), [90, 90, 90, 255]),
        (TileType::Webp, include_bytes!("pictures/red.webp"), [200, 40, 40, 255]),
    ];
    for (kind, bytes, expected) in cases {
        let folder = Folder::new();
        let archive = folder.archive(PmTilesWriter::new(kind), &[(HOME, bytes.into())]);
        let image = archive.image(HOME).unwrap().unwrap();
        assert_eq!(image.rgba.len() as u32, image.width * image.height * 4);
        let mut samples = image.rgba.iter().zip(expected.iter().cycle());
        assert!(samples.all(|(got, wanted)| got.abs_diff(*wanted) <= 3), "{kind:?}: {image:?}");
        assert_eq!(archive.image(HOME.ancestor(3)).unwrap(), None);
    }
}

#[test]
fn far_past_its_zoom_a_picture_gives_the_pixel_that_is_in_view() {
    let (folder, world) = (Folder::new(), HOME.ancestor(0));
    let tiles = [(world, png(2, png::ColorType::Grayscale, &[10, 20, 30, 40]))];
    let mut map = drawn(folder.archive(PmTilesWriter::new(TileType::Png), &tiles), BLUE_WATER);
    let scene = map.complete_scene(view(TileId { z: 2, x: 0, y: 3 }, 18.0));
    assert_eq!(scene.tiles[0].mesh.image.as_ref().unwrap().rgba, [30, 30, 30, 255]);
}

#[test]
fn a_bad_archive_is_refused_by_name_with_its_cause() {
    let sound = archived(vector(), &[(HOME, sea())]);
    let with = |at: usize, byte| {
        let mut bytes = sound.clone();
        bytes[at] = byte;
        bytes
    };
    let cases = [
        (Vec::new(), "it is empty"),
        (b"<html>Not found</html>".to_vec(), "it is not a PMTiles archive"),
        (b"SQLite format 3\0".to_vec(), "pmtiles convert"),
        (with(7, 4), "version 4"),
        (sound[..60].to_vec(), "cut short"),
        (sound[..sound.len() - 1].to_vec(), "cut short"),
        (with(99, 5), "AVIF"),
        (with(98, 9), "compression (9)"),
        (with(100, 20), "zooms 20 to 14"),
        (with(101, 40), "zooms 0 to 40, which must rise and be at most 31"),
        (with(127, 0), "root directory is damaged"),
    ];
    for (bytes, cause) in cases {
        let message =
            Archive::open(Folder::new().write("bad.pmtiles", bytes)).unwrap_err().to_string();
        assert!(message.contains("bad.pmtiles: ") && message.contains(cause), "{message}");
    }
}

#[test]
fn a_damaged_tile_is_skipped_with_one_warning_and_its_parent_fills_in() {
    let folder = Folder::new();
    let tiles = [(HOME.ancestor(13), sea()), (HOME, b"not a tile".to_vec())];
    let archive = folder.archive(vector(), &tiles);
    // With no cache, the tile is read again each time that it comes into view.
    let mut map = Basemap::new(archive, Style::parse(BLUE_WATER).unwrap(), 0, || {});
    for _ in 0..3 {
        assert_eq!(color_at(&map.complete_scene(view(HOME, 14.0)), [9.0, 5.0]), Some(BLUE));
        map.complete_scene(view(TileId { x: 0, ..HOME }, 14.0));
    }
    let warnings = map.take_warnings();
    assert_eq!(warnings.len(), 1);
    assert!(warnings[0].contains("map.pmtiles: tile 14/9000/8192 is damaged"), "{warnings:?}");
}

#[test]
fn a_tile_that_decompresses_past_the_limit_is_skipped() {
    let folder = Folder::new();
    let mut map = drawn(folder.archive(vector(), &[(HOME, vec![0; 33 << 20])]), BLUE_WATER);
    assert!(map.complete_scene(view(HOME, 14.0)).tiles.is_empty());
    assert!(map.take_warnings()[0].contains("more than 32 MiB"));
}

#[test]
fn random_damage_is_refused_or_drawn_around() {
    let layers = || {
        vec![
            layer("water", &[(area_with_hole([0, 400], [100, 200]), "class=lake name=Mere")]),
            layer("transportation", &[(line(&[(0, 0), (90, 20), (95, 400)]), "class=primary")]),
            layer("place", &[(point(50, 50), "class=suburb name=Overton rank=3")]),
        ]
    };
    let sound =
        [(TileType::Mvt, mvt(layers())), (TileType::Mlt, mlt(layers()))].map(|(kind, tile)| {
            let writer = PmTilesWriter::new(kind).tile_compression(Compression::None);
            let bytes = archived(writer.internal_compression(Compression::None), &[(HOME, tile)]);
            // The writer leaves 16 KiB for the root, where damage would mostly do nothing.
            let (spare, length) = (160..16_384, bytes.len());
            (bytes, (0..length).filter(|at| !spare.contains(at)).collect::<Vec<_>>())
        });
    let (folder, style) = (Folder::new(), Style::built_in("openmaptiles").unwrap());
    let (mut refused, mut warned) = (0, 0);
    for seed in 0..1000 {
        let mut random = fastrand::Rng::with_seed(seed);
        let (mut bytes, places) = sound[seed as usize % 2].clone();
        for _ in 0..random.u8(1..4) {
            bytes[places[random.usize(..places.len())]] = random.u8(..);
        }
        let Ok(archive) = Archive::open(folder.write("map.pmtiles", bytes)) else {
            refused += 1;
            continue;
        };
        let mut map = Basemap::new(archive, style.clone(), 0, || {});
        let scene = map.complete_scene(view(HOME, 14.0));
        for mesh in scene.tiles.iter().map(|tile| &tile.mesh) {
            assert!(mesh.indices.iter().all(|index| (*index as usize) < mesh.vertices.len()));
            let mut numbers = mesh.vertices.iter().flat_map(|v| [v.position, v.extrude]).flatten();
            assert!(numbers.all(|number| number.abs() < 3.0), "seed {seed}");
        }
        Labeller::default().place(&scene, &[], measure);
        warned += map.take_warnings().len();
    }
    assert!(refused > 50 && warned > 200, "{refused} refused and {warned} warned of");
}

#[test]
fn attribution_is_one_line_of_plain_text() {
    let metadata = r#"{"attribution": "<a href=\"x\">&copy; A &amp; B</a><br>\u001b C\n&#169;"}"#;
    let folder = Folder::new();
    let archive = folder.archive(vector().metadata(metadata), &[(HOME, sea())]);
    assert_eq!(archive.attribution(), "© A & B C ©");
}

/// Which built-in style an archive gets, known by the colour that it gives the layer `ocean`.
fn ocean_color(names: &[&str], metadata: &str) -> (Option<basemap::Color>, Vec<String>) {
    let whole = |name: &&str| {
        layer(name, &[(area((0, 0), (if *name == "ocean" { 512 } else { 9 }, 512)), "")])
    };
    let folder = Folder::new();
    let tile = mvt(names.iter().map(whole).collect());
    let archive = folder.archive(vector().metadata(metadata), &[(HOME, tile)]);
    let mut map =
        Basemap::new(archive.clone(), Style::for_archive(&archive, Theme::Light), 0, || {});
    (color_at(&map.complete_scene(view(HOME, 14.0)), [99.0, 200.0]), map.take_warnings())
}

#[test]
fn the_style_follows_the_metadata_or_failing_that_the_first_tile() {
    let shortbread = r#"{"vector_layers": [{"id": "ocean"}, {"id": "streets"}, {"id": "x"}]}"#;
    let (sea, _) = ocean_color(&["ocean"], shortbread);
    assert_eq!(sea.unwrap()[3], 255);
    assert_eq!(ocean_color(&["ocean", "streets"], "{}"), (sea, Vec::new()));

    let (color, warnings) = ocean_color(&["ocean", "streets"], "{ not JSON");
    assert!(color == sea && warnings[0].contains("metadata is damaged"));

    // Layers that no style knows are still drawn, in the plain style's translucent grey.
    let (plain, _) = ocean_color(&["ocean", "parcels", "hedges"], "{}");
    assert!(plain.unwrap()[3] < 255);
}

/// Other systems would write out the 40 GB.
#[cfg(target_os = "linux")]
#[test]
fn a_planet_of_40_gb_draws_from_its_far_end() {
    let folder = Folder::new();
    let path = folder.write("planet.pmtiles", []);
    crate::planet::write(&path, &sea());
    assert!(path.metadata().unwrap().len() > crate::planet::BYTES);
    let mut map = drawn(Archive::open(path).unwrap(), BLUE_WATER);
    for tile in [HOME.ancestor(0), HOME, TileId { z: 14, x: 16_383, y: 0 }] {
        let scene = map.complete_scene(view(tile, tile.z.into()));
        assert_eq!((scene.tiles[0].tile, color_at(&scene, [9.0, 5.0])), (tile, Some(BLUE)));
    }
}
