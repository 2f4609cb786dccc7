//! The window, driven by pointer and keys. Its title and the screen say what it has done.

use super::desktop::{Desktop, assert_silent};
use super::pictures::{BLUE, furnish, render};

/// The tram stands in the middle of this view, on the shore, until 06:00.
const HARBOUR: &str = "--at 5h59m59s --center 0,0.0004 --zoom 18 --map sea.pmtiles --style sea.txt";
const PANEL: [u8; 3] = [0x11, 0x17, 0x21];

#[test]
fn it_pans_zooms_selects_a_train_changes_speed_and_is_resized() {
    let desktop = Desktop::new();
    furnish(&desktop.sandbox);
    let window =
        desktop.sandbox.start(&format!("play shuttle.toml --paused {HARBOUR} --record played.ilr"));
    desktop.await_title("paused at Mon 05:59:59");
    desktop.click(500, 320);
    desktop.await_title("Tram - ");

    // The shore follows the pointer down, and then its distance from the middle doubles.
    desktop.drag([400, 150], [300, 250]);
    desktop.until("panned", || desktop.screen().at(600, 380) == BLUE);
    desktop.act("mousemove --window %1 500 320 click --repeat 2 4");
    desktop.until("zoomed", || desktop.screen().at(600, 480) == BLUE);

    desktop.act("key 3 key space");
    desktop.await_title("60×");
    desktop.act("windowsize %1 900 560");
    desktop.until("resized", || {
        let screen = desktop.screen();
        screen.at(595, 555) == PANEL && screen.at(950, 600) != PANEL
    });
    desktop.act("key ctrl+q");

    let result = window.ok();
    assert_silent(&desktop.sandbox);
    let left = &result["window"];
    assert_eq!(
        (&left["size"], &left["zoom"], &left["selected"]),
        (&"900x560".into(), &19.0.into(), &"Tram".into())
    );
    // At zoom 18, 100 pixels on the equator are 0.0002682 degrees. If the resize overtakes the end
    // of the zoom, that is no longer about the middle, which moves it by a part of a pixel.
    let (lat, lon) = left["center"].as_str().unwrap().split_once(',').unwrap();
    for (found, expected) in [(lat, 0.000_268_2), (lon, 0.000_668_2)] {
        assert!((found.parse::<f64>().unwrap() - expected).abs() < 0.000_002_7, "{left}");
    }
    assert!(result["tick"].as_i64() > Some(6 * 360_000));
    assert_eq!(desktop.sandbox.ok("replay verify played.ilr")["hash"], result["hash"]);
}

#[test]
fn a_replay_is_scrubbed_to_the_state_that_was_recorded() {
    let desktop = Desktop::new();
    furnish(&desktop.sandbox);
    desktop.sandbox.ok("run shuttle.toml --for 10h --frame-ticks 6000 --record day.ilr");
    let window = desktop.sandbox.start("play day.ilr --paused");
    desktop.await_title("paused at Mon 00:00:00");
    desktop.drag([100, 606], [990, 606]);
    desktop.await_title("paused at Mon 10:00:00");
    desktop.click(580, 606);
    desktop.await_title("paused at Mon 06:");
    desktop.act("key ctrl+q");

    let result = window.ok();
    assert_silent(&desktop.sandbox);
    let tick = result["tick"].as_i64().unwrap();
    let sought =
        desktop.sandbox.ok(&format!("replay seek day.ilr --at {}.{:02}s", tick / 100, tick % 100));
    assert_eq!(sought["hash"], result["hash"]);
}

#[test]
fn paused_and_untouched_it_shows_what_render_does_and_draws_no_more() {
    let desktop = Desktop::new();
    furnish(&desktop.sandbox);
    let still = render(&desktop.sandbox, &format!("shuttle.toml {HARBOUR} --size 1000x640"));
    let window = desktop.sandbox.start(&format!("play shuttle.toml --paused {HARBOUR}"));
    desktop.await_title("paused at Mon 05:59:59");
    desktop.act("mousemove --window %1 5 630");
    // The bar, the toolbar and the scale are the window's own.
    let rows = 120 * 1000..590 * 1000;
    desktop.until("the same picture", || {
        desktop.screen().pixels[rows.clone()] == still.pixels[rows.clone()]
    });
    std::thread::sleep(std::time::Duration::from_secs(5));
    desktop.act("key ctrl+q");
    let frames = window.ok()["window"]["frames"].as_u64().unwrap();
    assert!(frames < 30, "{frames} frames");
}
