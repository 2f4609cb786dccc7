//! `render`.

use std::io::Cursor;

use mlt_core::TileLayer;
use mlt_core::geo_types::Rect;
use pmtiles::{PmTilesWriter, TileCoord, TileType};

use super::desktop::{Picture, assert_silent, validated};
use crate::sandbox::{Sandbox, given};

pub(super) const BLUE: [u8; 3] = [0, 0, 255];
const SEA: &str = "[StyleMesh]\nsource_layer = water\ncolor = blue\n";
/// The middle of the tile of zoom 14 that lies north-east of the shuttle's first platform.
const OFFSHORE: &str = "--center 0.010986328,0.010986328";

fn write_map(sandbox: &Sandbox, name: &str, kind: TileType, tiles: &[(u32, &[u8])]) {
    let mut bytes = Cursor::new(Vec::new());
    let mut writer = PmTilesWriter::new(kind).min_zoom(14).max_zoom(14).create(&mut bytes).unwrap();
    for &(row, tile) in tiles {
        writer.add_tile(TileCoord::new(14, 8192, row).unwrap(), tile).unwrap();
    }
    writer.finalize().unwrap();
    sandbox.write(name, bytes.into_inner());
}

/// Writes the shuttle, a map whose one good tile is water, and a style that makes that blue.
pub(super) fn furnish(sandbox: &Sandbox) {
    let mut layer = TileLayer::builder("water", 4096).unwrap();
    layer.feature(Rect::new((0, 0), (4096, 4096)).to_polygon().into()).finish().unwrap();
    let water = mlt_core::mvt::tile_layers_to_mvt(vec![layer.finish()]).unwrap();
    write_map(sandbox, "sea.pmtiles", TileType::Mvt, &[(8191, &water), (8100, b"\x1a\xff\xff")]);
    sandbox.write("sea.txt", SEA);
    sandbox.write("shuttle.toml", include_str!("../../../examples/shuttle.toml"));
}

pub(super) fn render(sandbox: &Sandbox, flags: &str) -> Picture {
    assert_eq!(sandbox.ok(&format!("render {flags} -o picture.png"))["warnings"], 0);
    assert_silent(sandbox);
    Picture::of_png(sandbox.read("picture.png"))
}

#[test]
fn a_tile_of_zoom_14_is_512_pixels_across_and_is_enlarged_further_in() {
    let sandbox = validated();
    furnish(&sandbox);
    let sea = format!("--map sea.pmtiles --style sea.txt {OFFSHORE} --size 700x600");
    let picture = render(&sandbox, &format!("{sea} --zoom 14"));
    assert_eq!((picture.width, picture.pixels.len()), (700, 700 * 600));
    assert_eq!(picture.count(BLUE), 512 * 512);
    assert_eq!(render(&sandbox, &format!("{sea} --zoom 13 --density 2")).count(BLUE), 512 * 512);
    assert_eq!(render(&sandbox, &format!("{sea} --zoom 21")).count(BLUE), 700 * 600);
}

#[test]
fn a_raster_tile_is_an_underlay() {
    let (sandbox, mut tile) = (validated(), Vec::new());
    let mut encoder = png::Encoder::new(&mut tile, 1, 1);
    encoder.set_color(png::ColorType::Rgb);
    encoder.write_header().unwrap().write_image_data(&BLUE).unwrap();
    write_map(&sandbox, "photo.pmtiles", TileType::Png, &[(8191, &tile)]);
    let picture = render(&sandbox, &format!("--map photo.pmtiles {OFFSHORE} --size 700x600"));
    assert_eq!(picture.count(BLUE), 512 * 512);
}

#[test]
fn track_lies_where_the_style_puts_it_unless_it_is_all_put_on_top() {
    let sandbox = validated();
    furnish(&sandbox);
    sandbox.write("flood.txt", format!("[GameplayTracks]\ndepth = 0\n{SEA}"));
    // The track runs along the shore, and this is just off its middle line, between the stations.
    let is_hidden = |flags: &str| {
        let view = "shuttle.toml --map sea.pmtiles --center 0,0.007 --zoom 17 --size 40x40";
        render(&sandbox, &format!("{view} {flags}")).at(20, 19) == BLUE
    };
    assert!(is_hidden("--style flood.txt"));
    assert!(!is_hidden("--style flood.txt --tracks-on-top"));
    assert!(!is_hidden("--style sea.txt"));
}

#[test]
fn with_no_map_a_world_and_its_recording_give_one_picture_at_one_time() {
    let sandbox = validated();
    furnish(&sandbox);
    sandbox.ok("run shuttle.toml --for 7h --frame-ticks 6000 --record morning.ilr");
    let at =
        |world: &str, time: &str| render(&sandbox, &format!("{world} --at {time} --size 400x200"));
    assert!(at("shuttle.toml", "6h1m10s") == at("morning.ilr", "6h1m10s"));
    assert!(at("shuttle.toml", "6h1m10s") != at("shuttle.toml", "6h1m11s"));
    sandbox.fails(
        "render morning.ilr --at 8h -o late.png",
        2,
        "it runs from day 1 00:00:00.00 to day 1 07:00",
    );
}

#[test]
fn a_damaged_tile_is_skipped_with_one_warning() {
    let sandbox = validated();
    furnish(&sandbox);
    let ended =
        sandbox.start("render --map sea.pmtiles --center 2.01,0.011 --zoom 15 -o a.png").end();
    assert_eq!((ended.code, ended.said.lines().count()), (0, 1), "{}", ended.said);
    assert!(ended.said.contains("14/8192/8100"), "{}", ended.said);
}

#[test]
fn what_cannot_be_drawn_is_refused_with_its_cause() {
    let mut sandbox = Sandbox::new();
    furnish(&sandbox);
    sandbox.write("bad.txt", SEA.replace("blue", "bleu"));
    for (flags, words) in [
        ("--map shuttle.toml", "shuttle.toml: it is"),
        ("--map sea.pmtiles --style bad.txt", "line 3"),
        ("--center 91,0", "a latitude from -85 to 85"),
        ("--zoom NaN", "a number from 0 to 21"),
        ("--size 0x10", "from 1 to 8192"),
    ] {
        sandbox.fails(&format!("render {flags} -o a.png"), 2, words);
    }
    sandbox.fails("play shuttle.toml", 2, "no display");
    sandbox
        .variables
        .extend(["VK_ICD_FILENAMES", "VK_DRIVER_FILES"].map(|name| (name, "none.json".to_owned())));
    sandbox.fails("render shuttle.toml -o a.png", 2, "mesa-vulkan-drivers");
    assert!(!sandbox.path("a.png").exists());
}

#[test]
#[ignore = "needs INTERLOCK_TEST_DATA"]
fn a_published_map_is_the_same_picture_on_mlt_and_on_mvt() {
    let data = given("INTERLOCK_TEST_DATA");
    let (sandbox, data) = (validated(), data.display());
    sandbox.ok(&format!("import gtfs {data}/gtfs/paris-metro.zip --date 2019-03-12 -o paris.ilk"));
    for zoom in [14, 16] {
        let [mlt, mvt] = ["mlt", "mvt"].map(|kind| {
            let map = format!("--map {data}/maps/paris-omt-{kind}.pmtiles");
            render(
                &sandbox,
                &format!(
                    "paris.ilk --at 6h {map} --center 48.878,2.335 --zoom {zoom} --size 640x400"
                ),
            )
        });
        assert!(mlt == mvt, "zoom {zoom}");
        assert!(mlt.pixels.iter().collect::<std::collections::BTreeSet<_>>().len() > 1000);
    }
}

#[test]
fn what_was_inferred_stands_out_in_both_themes_and_the_world_is_credited() {
    let (sandbox, imported) = (validated(), include_str!("../surveyed.toml"));
    let mapped = imported
        .replace(" inferred = true", " inferred = false")
        .replace(r#""inferred""#, r#""built""#);
    sandbox.write("imported.toml", imported);
    sandbox.write("mapped.toml", &mapped);
    sandbox.write("nameless.toml", mapped.replace("attribution", "# attribution"));
    for (theme, ink) in [("light", [0xd4, 0x00, 0xc8]), ("dark", [0xff, 0x6e, 0xf3])] {
        let flags = format!("--theme {theme} --center 52.4,0.2053 --zoom 16 --size 1100x300");
        let [imported, mapped, nameless] = ["imported", "mapped", "nameless"]
            .map(|world| render(&sandbox, &format!("{world}.toml {flags}")));
        let has_ink = |columns: std::ops::Range<usize>| {
            columns.flat_map(|x| (0..300).map(move |y| (x, y))).any(|(x, y)| mapped.at(x, y) == ink)
        };
        // The map's two edges are all that is left to mark.
        assert_eq!([0..100, 100..1000, 1000..1100].map(has_ink), [true, false, true], "{theme}");
        assert!(imported.count(ink) > mapped.count(ink) + 300, "{theme}");
        let last_rows = 1100 * 280;
        assert!(mapped.pixels[..last_rows - 5500] == nameless.pixels[..last_rows - 5500]);
        assert!(mapped.pixels[last_rows..] != nameless.pixels[last_rows..]);
    }
}

/// A picture of `scenery.toml`, around a point so many metres east and north of its origin.
fn scenery(sandbox: &Sandbox, [east, north]: [f64; 2], flags: &str) -> Picture {
    sandbox.write("scenery.toml", include_str!("scenery.toml"));
    let (lat, lon) = (48.876 + north / 111_200.0, 2.33 + east / 73_200.0);
    render(sandbox, &format!("scenery.toml --center {lat},{lon} {flags}"))
}

/// The contrast ratio of the Web Content Accessibility Guidelines, from 1 to 21.
fn contrast(colours: [[u8; 3]; 2]) -> f32 {
    let [a, b] = colours.map(|colour| {
        let [red, green, blue] = colour.map(|it| (f32::from(it) / 255.0).powf(2.2));
        0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05
    });
    a.max(b) / a.min(b)
}

#[test]
fn a_new_tunnel_its_signals_and_its_depot_are_plain_at_the_zoom_where_people_build() {
    let sandbox = validated();
    for theme in ["light", "dark"] {
        let around = |at| scenery(&sandbox, at, &format!("--theme {theme} --zoom 14 --size 30x30"));
        let plain = |picture: Picture| {
            let ground = *picture.pixels.iter().max_by_key(|&&it| picture.count(it)).unwrap();
            picture.pixels.iter().filter(|&&it| contrast([it, ground]) > 4.5).count()
        };
        let [tunnel, open_line, depot] =
            [-150.0, 180.0, 300.0].map(|north| plain(around([430.0, north])));
        // A tunnel is dashed.
        assert!((25..open_line).contains(&tunnel), "{theme}: {tunnel} and {open_line}");
        assert!(depot > open_line + 80, "{theme}: {depot}");
        assert!(around([430.0, -500.0]).count([0xff, 0x3b, 0x30]) >= 9, "{theme}");
    }
}

#[test]
fn a_bridge_is_wider_than_its_track_and_casts_a_shadow_to_the_south() {
    let sandbox = validated();
    let [bridge, level] = [352.0, 700.0].map(|east| {
        let picture = scenery(&sandbox, [east, 0.0], "--theme light --zoom 18 --size 20x100");
        let is_dark = |y: &usize| (0..20).all(|x| picture.at(x, *y)[2] < 210);
        let dark: Vec<usize> = (0..100).filter(is_dark).collect();
        [50 - dark[0], dark[dark.len() - 1] - 50]
    });
    // A parapet of 0.3 m and its outline add about 4 pixels to the bed.
    assert!(bridge[0] > level[0] + 2 && bridge[1] > bridge[0] + 8, "{bridge:?} and {level:?}");
}
