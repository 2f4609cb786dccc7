//! What lasts from one start of the window to the next, and the system's file dialog.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::Value;

use super::desktop::{Desktop, assert_silent};
use super::pictures::{BLUE, furnish, render};
use crate::sandbox::Running;

/// The sea fills the top right of this view.
const SHORE: &str = "--center 0.0001,0.0004 --zoom 18.5";

/// Closes a window, and returns what it said and printed.
fn quit(desktop: &Desktop, window: Running) -> (String, Value) {
    desktop.act("mousemove --window %1 5 630 key ctrl+q");
    let ended = window.end();
    assert_eq!(ended.code, 0, "{}", ended.said);
    assert_silent(&desktop.sandbox);
    desktop.until("closed", || desktop.title().is_empty());
    (ended.said, ended.json)
}

fn save_as(desktop: &Desktop, name: &str) {
    desktop.act("mousemove --window %1 5 630 key ctrl+shift+s");
    desktop.await_title("Save the world");
    desktop.act(&format!("type {name}"));
    desktop.act("key Return");
    desktop.await_title(".ilk - ");
}

fn assert_on_the_shore(desktop: &Desktop, window: Running) -> Value {
    desktop.until("the sea", || desktop.screen().at(900, 200) == BLUE);
    let (_, result) = quit(desktop, window);
    let left = &result["window"];
    assert_eq!((&left["center"], &left["zoom"]), (&"0.0001000,0.0004000".into(), &18.5.into()));
    result
}

#[test]
fn a_save_opens_on_its_map_where_it_was_left_and_says_so_if_the_map_has_moved() {
    let desktop = Desktop::new();
    let sandbox = &desktop.sandbox;
    furnish(sandbox);
    ["maps", "saves"].into_iter().for_each(|it| fs::create_dir(sandbox.path(it)).unwrap());
    fs::rename(sandbox.path("sea.pmtiles"), sandbox.path("maps/sea.pmtiles")).unwrap();
    let window =
        sandbox.start(&format!("play shuttle.toml --paused --map maps/sea.pmtiles {SHORE}"));
    desktop.await_title("shuttle.toml - paused");
    save_as(&desktop, "saves/shore");
    let (_, saved) = quit(&desktop, window);

    let play = "play saves/shore.ilk --paused --style sea.txt";
    assert_eq!(assert_on_the_shore(&desktop, sandbox.start(play))["hash"], saved["hash"]);

    // Saved again without its map, it still knows which that was.
    fs::rename(sandbox.path("maps"), sandbox.path("moved")).unwrap();
    let window = sandbox.start(&format!("{play} --save saves/again.ilk"));
    desktop.await_title("shore.ilk - paused");
    assert!(quit(&desktop, window).0.contains("map \"sea.pmtiles\" was not found"));

    // So it is for a friend, who has another home folder and puts the map beside the save.
    fs::remove_dir_all(sandbox.path("home")).unwrap();
    fs::rename(sandbox.path("moved/sea.pmtiles"), sandbox.path("saves/sea.pmtiles")).unwrap();
    let picture =
        render(sandbox, &format!("saves/again.ilk --style sea.txt {SHORE} --size 300x200"));
    assert_eq!(picture.at(290, 10), BLUE);
}

#[test]
fn the_start_screen_continues_the_last_game_and_opens_a_recent_file() {
    let desktop = Desktop::new();
    let sandbox = &desktop.sandbox;
    furnish(sandbox);
    sandbox.write("empty.toml", "[nodes]\n");
    sandbox.ok("convert shuttle.toml -o shuttle.ilk");
    let play =
        format!("play shuttle.ilk --map sea.pmtiles --style sea.txt {SHORE} --at 6h1m --paused");
    assert_on_the_shore(&desktop, sandbox.start(&play));

    let window = sandbox.start("play empty.toml --paused --style sea.txt");
    desktop.await_title("empty.toml - paused");
    desktop.act("mousemove --window %1 5 630 key Escape");
    desktop.await_title("Continue?");
    desktop.act("key Return");
    desktop.await_title("shuttle.ilk - paused at Mon 06:01:00");
    // It is still that file's game, so saving asks for no name.
    desktop.act("key ctrl+s");
    let tick = || sandbox.world("shuttle.ilk").tick();
    desktop.until("saved", || tick().0 == 361 * 6000);
    assert_on_the_shore(&desktop, window);

    let window = sandbox.start("play empty.toml --paused");
    desktop.await_title("empty.toml - paused");
    desktop.act("key Escape");
    desktop.await_title("Continue?");
    desktop.click(600, 276);
    desktop.await_title("shuttle.ilk - 1×");
    quit(&desktop, window);
}

#[test]
fn settings_apply_from_the_start_and_a_card_that_is_gone_is_only_a_warning() {
    let desktop = Desktop::new();
    let sandbox = &desktop.sandbox;
    sandbox.write("empty.toml", "[nodes]\n");
    let settings = "scale = 1.2 # mine\ngraphics_card = 'Sold'\n[keys]\npause = 'K'\n";
    sandbox.write("home/settings.toml", settings);
    let window = sandbox.start("play empty.toml");
    desktop.await_title("empty.toml - 1×");
    // The bar is 45 pixels high at a scale of 1.
    let is_bar = |y| desktop.screen().at(3, y) == desktop.screen().at(3, 3);
    desktop.until("larger", || is_bar(50) && !is_bar(58));
    desktop.act("mousemove --window %1 5 630 key k key space key ctrl+0");
    desktop.until("smaller", || !is_bar(50));
    desktop.await_title("paused at");
    assert!(quit(&desktop, window).0.contains("the graphics card \"Sold\" cannot be used"));
    assert_eq!(sandbox.read("home/settings.toml"), settings.replace("1.2", "1.0").as_bytes());
}

#[test]
fn browse_opens_the_systems_dialog_and_saves_where_that_says() {
    let mut desktop = Desktop::new();
    let sandbox = &mut desktop.sandbox;
    sandbox.write("empty.toml", "[nodes]\n");
    sandbox.write("bin/zenity", "#!/bin/sh\necho \"$@\" > asked\necho \"$PWD/三宮 1\"\n");
    fs::set_permissions(sandbox.path("bin/zenity"), fs::Permissions::from_mode(0o755)).unwrap();
    sandbox.variables.push(("PATH", sandbox.path("bin").display().to_string()));
    sandbox.variables.push(("SDL_FILE_DIALOG_DRIVER", "zenity".to_owned()));
    let window = sandbox.start("play empty.toml --paused");
    desktop.await_title("empty.toml - paused");
    desktop.act("mousemove --window %1 5 630 key ctrl+s");
    desktop.await_title("Save the world");
    desktop.click(760, 175);
    desktop.await_title("1.ilk - paused");
    quit(&desktop, window);
    let asked = String::from_utf8(desktop.sandbox.read("asked")).unwrap();
    assert!(asked.contains("--save") && asked.contains("Saves and scenarios"), "{asked}");
    assert!(replay::open(&desktop.sandbox.path("三宮 1.ilk"), &mut |_, _| {}).is_ok());
}
