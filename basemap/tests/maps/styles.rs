//! What a stylesheet means, and what is wrong with a bad one.

use std::sync::mpsc;
use std::time::Duration;

use basemap::{Style, StyleWatcher, Theme};

use crate::looking::*;
use crate::making::*;

/// Which of four things some conditions pick.
fn picked(conditions: &str) -> String {
    let attributes = [
        "class=lake depth=5",
        "class=river depth=12 dry=true",
        "class=a,b dry=false",
        "kind=lake name=L\u{e9}man",
    ];
    let things: Vec<_> = (0..)
        .step_by(100)
        .zip(attributes)
        .map(|(x, words)| (area((x, 0), (x + 90, 90)), words))
        .collect();
    let folder = Folder::new();
    let mut map = folder.map(vec![layer("water", &things)], &format!("{BLUE_WATER}{conditions}"));
    let scene = map.complete_scene(view(HOME, 14.0));
    let shows = |(index, _): &(usize, char)| {
        color_at(&scene, [*index as f32 * 100.0 + 30.0, 45.0]).is_some()
    };
    "ABCD".char_indices().filter(shows).map(|(_, name)| name).collect()
}

#[test]
fn conditions_pick_features() {
    for (conditions, expected) in [
        ("", "ABCD"),
        ("and class = lake", "A"),
        ("and class = lake\nor class = river", "AB"),
        ("or class = lake\nor class = river", "AB"),
        ("and class = lake\nor class = river\nand depth > 5", "B"),
        ("and class = river, \"a,b\"", "BC"),
        ("and not class = lake", "BCD"),
        ("AND class != lake", "BCD"),
        ("and not class = *", "D"),
        ("and class, kind = lake", "AD"),
        ("and name = Le\u{301}man", "D"),
        ("and depth = 5.0", "A"),
        ("and depth<=12", "AB"),
        ("and dry = true", "B"),
        ("and dry = 0", "C"),
        ("and $type = line, point", ""),
        ("min_zoom = 14", "ABCD"),
        ("min_zoom = 14.5", ""),
        ("max_zoom = 14", ""),
    ] {
        assert_eq!(picked(conditions), expected, "{conditions}");
    }
}

#[test]
fn blocks_and_tracks_draw_in_the_order_written() {
    let style = "
        # A comment.
        [StyleMesh]
        source_layer = water
        and class = lake
        color = hsl(205, 55%, 78%)
        opacity = 0.9

        [GameplayTracks]
        depth = -1

        [StyleLine]
        source_layer = transportation
        and class = secondary
        pass1_half_stroke_phys_mm = 4000
        pass1_half_stroke_px_dec = 5
        pass1_color = #a0a0a0ff
        pass2_half_stroke_phys_mm = 3000
        pass2_color = #ffffffff
        gameplay_collider = road
    ";
    let road = layer("transportation", &[(line(&[(0, 9), (99, 9)]), "class=secondary")]);
    let lake = layer("water", &[(area((0, 0), (99, 99)), "class=lake")]);
    let folder = Folder::new();
    let scene = folder.map(vec![road, lake], style).complete_scene(view(HOME, 14.0));
    let drawn: Vec<_> = (scene.batches().into_iter())
        .map(|(tile, batch)| {
            let vertex =
                tile.mesh.vertices[tile.mesh.indices[batch.indices.start as usize] as usize];
            (batch.step, vertex.color, vertex.half_metres, vertex.half_pixels)
        })
        .collect();
    let (water, grey) = ([168, 204, 230, 230], [160, 160, 160, 255]);
    assert_eq!(drawn, [(0, water, 0.0, 0.0), (1, grey, 4.0, 0.5), (2, [255; 4], 3.0, 0.0)]);
    assert_eq!([-3, -1, 0, 3].map(|depth| scene.tracks_step(depth)), [1, 1, u32::MAX, u32::MAX]);
}

#[test]
fn an_error_gives_its_line_and_its_cause() {
    let mesh = |rest: &str| format!("{BLUE_WATER}{rest}");
    for (text, expected) in [
        (String::new(), "the style is empty"),
        ("color = red".into(), "line 1: \"color = red\" comes before any heading"),
        ("\n\n[StyleMess]".into(), "line 3: there is no block \"StyleMess\""),
        ("[StyleMesh".into(), "line 1: the heading \"[StyleMesh\" must end with ]"),
        ("[StyleMesh]\ncolor = red".into(), "line 1: this [StyleMesh] needs a source_layer"),
        ("[StyleMesh]\ncolour = red".into(), "line 2: [StyleMesh] has no key \"colour\""),
        ("[StyleMesh]\ncolor = bleu".into(), "line 2: color must be a CSS colour, not \"bleu\""),
        ("[StyleMesh]\ncolor = $sea".into(), "line 2: color must be a colour that a [Palette]"),
        (mesh("color = red"), "line 4: \"color\" was already set on line 3"),
        (mesh("opacity = 0,9"), "line 4: opacity must be a number from 0 to 1, not \"0,9\""),
        (mesh("opacity = NaN"), "line 4: opacity must be a number"),
        (mesh("opacity = 1 # solid"), "a comment needs its own line"),
        (mesh("and class = a # b"), "a comment, which needs its own line"),
        (mesh("and class"), "line 4: \"class\" is not of the form attribute = value"),
        (mesh("and rank < high"), "line 4: < needs a number"),
        (mesh("min_zoom = 9\nmax_zoom = 9"), "line 1: this [StyleMesh] needs a min_zoom below"),
        (mesh("[GameplayTracks]\ndepth = 4"), "line 5: depth must be a whole number from -3 to 3"),
        ("[GameplayTracks]\ndepth = 1\n".repeat(2), "line 3: depth 1 is placed twice"),
        ("[StyleLine]\npass2_color = red".into(), "needs pass2_half_stroke_phys_mm or"),
        (BLUE_WATER.repeat(1001), "line 3001: a style may have at most 1000 blocks"),
    ] {
        let message = Style::parse(&text).unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let clean = "# Caf\u{e9}\n[Palette]\nsea = blue\n[StyleBackground]\ncolor = $sea\n";
    let wide = clean.encode_utf16().flat_map(u16::to_le_bytes);
    let forms: [Vec<u8>; 5] = [
        format!("\u{feff}{}", clean.replace('\n', " \r\n")).into(),
        clean.replace('\n', "\r").into(),
        clean.to_uppercase().replace(" = ", "\t=\t").into(),
        [0xff, 0xfe].into_iter().chain(wide).collect(),
        clean.chars().map(|c| c as u8).collect(),
    ];
    for bytes in forms {
        assert_eq!(
            Style::load(Folder::new().write("style.txt", bytes)).unwrap().background(),
            BLUE
        );
    }
}

#[test]
fn each_built_in_style_reads_and_has_the_theme_of_its_name() {
    for name in Style::BUILT_IN {
        let dark = Style::built_in(name).unwrap().theme() == Theme::Dark;
        assert_eq!(dark, name.ends_with("-dark"), "{name}");
    }
    assert!(Style::built_in("openmaptiles-sepia").is_none());
}

#[test]
fn a_changed_file_is_reloaded_and_a_mistake_in_it_is_reported() {
    let folder = Folder::new();
    let save = |color| folder.write("style.txt", format!("[StyleBackground]\ncolor = {color}"));
    let (wake, woken) = mpsc::channel();
    let (mut watcher, style) =
        StyleWatcher::open(save("red"), move || wake.send(()).unwrap()).unwrap();
    assert!(style.background() == RED && watcher.poll().is_none());
    let mut after_saving = |color| {
        save(color);
        woken.recv_timeout(Duration::from_secs(60)).expect("no wake-up came");
        watcher.poll().unwrap()
    };
    let message = after_saving("blew").unwrap_err().to_string();
    assert!(message.contains("style.txt: line 2: color must be a CSS colour"), "{message}");
    assert_eq!(after_saving("blue").unwrap().background(), BLUE);
}
