//! Keyboards that are not American. Keys are pressed by their X11 codes, and so by where they lie.

use std::process::Command;

use super::desktop::Desktop;
use super::pictures::furnish;

const SHIFT: u8 = 50;
const CTRL: u8 = 37;

/// The keys of one layout, each with any modifiers before it.
struct Layout {
    name: &'static str,
    slash: &'static [u8],
    plus: &'static [u8],
    minus: &'static [u8],
    q: u8,
    /// What the keys at an American W and Y type.
    letters: &'static str,
}

fn press(desktop: &Desktop, keys: &[u8]) {
    let downs = keys.iter().map(|key| format!("keydown {key}"));
    let ups = keys.iter().rev().map(|key| format!("keyup {key}"));
    desktop.act(&downs.chain(ups).collect::<Vec<_>>().join(" "));
}

fn try_keys(Layout { name, slash, plus, minus, q, letters }: Layout) {
    let desktop = Desktop::new();
    let sandbox = &desktop.sandbox;
    let mut choose = Command::new("setxkbmap");
    let chosen = crate::patience::output(choose.arg(name).envs(sandbox.variables.iter().cloned()));
    assert!(chosen.status.success(), "{chosen:?}");
    furnish(sandbox);
    let world = String::from_utf8(sandbox.read("shuttle.toml")).unwrap();
    sandbox.write("shuttle.toml", world.replace("trains.Tram", &format!("trains.'{letters}'")));
    let window = sandbox.start("play shuttle.toml --center 0,0 --zoom 16");
    desktop.await_title("shuttle.toml - 1×");
    desktop.act("mousemove --window %1 500 500");
    // The fourth key of the top row is a speed, even where it types an apostrophe.
    press(&desktop, &[13]);
    desktop.await_title("300×");
    [&[65], plus, plus, plus, minus].into_iter().for_each(|keys| press(&desktop, keys));
    desktop.await_title("paused at");

    let ground = desktop.screen().at(100, 600);
    press(&desktop, slash);
    desktop.until("a list", || desktop.screen().at(100, 600) != ground);
    [25, 29, 36].into_iter().for_each(|key| press(&desktop, &[key]));
    desktop.await_title(&format!("{letters} - "));
    press(&desktop, &[CTRL, q]);
    assert_eq!(window.ok()["window"]["zoom"], 18.0);
}

#[test]
fn keys_work_on_a_french_layout() {
    try_keys(Layout {
        name: "fr",
        slash: &[SHIFT, 60],
        plus: &[SHIFT, 21],
        minus: &[15],
        q: 38,
        letters: "zy",
    });
}

#[test]
fn keys_work_on_a_german_layout() {
    try_keys(Layout {
        name: "de",
        slash: &[SHIFT, 16],
        plus: &[35],
        minus: &[61],
        q: 24,
        letters: "wz",
    });
}

#[test]
fn keys_work_on_a_russian_layout() {
    try_keys(Layout {
        name: "ru",
        slash: &[SHIFT, 51],
        plus: &[SHIFT, 21],
        minus: &[20],
        q: 24,
        letters: "цн",
    });
}
