//! A window that is killed, told to end, or loses its device, and the start after that.

use std::process::Command;

use sim_deterministic::design::Kind;

use super::desktop::{Desktop, assert_silent};
use crate::sandbox::{Running, Sandbox};

const PLAY: &str = "play empty.toml --paused";

fn stations(path: &std::path::Path) -> Option<usize> {
    Some(replay::open(path, &mut |_, _| {}).ok()?.world.design().count(Kind::Station))
}

/// Opens an empty world and builds a station in it, with the clock stopped.
fn build(desktop: &Desktop) -> Running {
    desktop.sandbox.write("empty.toml", "[nodes]\n");
    let window = desktop.sandbox.start(PLAY);
    desktop.await_title("empty.toml - paused");
    desktop.act("mousemove --window %1 500 500 key s");
    [100, 160].into_iter().for_each(|x| desktop.click(x, 400));
    desktop.act("key q");
    desktop.await_title("*empty.toml");
    window
}

/// Starts again, continues, and saves what is there. After that nothing more is offered.
fn assert_continues_with_the_station(desktop: &Desktop) {
    desktop.until("closed", || desktop.title().is_empty());
    let window = desktop.sandbox.start(PLAY);
    desktop.await_title("Continue?");
    desktop.act("mousemove --window %1 20 500 key Return");
    desktop.until("continued", || desktop.title().starts_with("*empty.toml - paused"));
    desktop.act("key ctrl+s");
    desktop.await_title("Save the world");
    desktop.act("type found");
    desktop.act("key Return");
    desktop.await_title("found.ilk");
    desktop.act("key ctrl+q");
    window.ok();
    assert_eq!(stations(&desktop.sandbox.path("found.ilk")), Some(1));

    let window = desktop.sandbox.start(PLAY);
    desktop.await_title("empty.toml - paused");
    assert!(!desktop.title().contains("Continue?"));
    desktop.act("key ctrl+q");
    window.ok();
}

#[test]
fn an_edit_outlives_a_kill() {
    let desktop = Desktop::new();
    let window = build(&desktop);
    let game = std::fs::read_dir(desktop.sandbox.path("home/games")).unwrap().next().unwrap();
    let recording = game.unwrap().path().join("game.ilr");
    desktop.until("recorded", || stations(&recording) == Some(1));
    window.signal("KILL");
    drop(window);
    assert_continues_with_the_station(&desktop);
}

#[test]
fn an_edit_outlives_sigterm() {
    let desktop = Desktop::new();
    let window = build(&desktop);
    window.signal("TERM");
    window.ok();
    assert_continues_with_the_station(&desktop);
}

/// Puts `lossy_loader.c` between the sandbox's programs and Vulkan.
fn use_lossy_loader(sandbox: &mut Sandbox) {
    let real =
        crate::patience::output(Command::new("cc").arg("-print-file-name=libvulkan.so.1")).stdout;
    let real = format!("-DREAL_LOADER={:?}", String::from_utf8(real).unwrap().trim());
    sandbox.write("loader/loader.c", include_str!("lossy_loader.c"));
    let mut compile = Command::new("cc");
    compile.args(["-shared", "-fPIC", &real, "loader.c", "-o", "libvulkan.so.1", "-ldl"]);
    let compiled = crate::patience::output(compile.current_dir(sandbox.path("loader")));
    assert!(compiled.status.success(), "{compiled:?}");
    sandbox.variables.push(("LD_LIBRARY_PATH", sandbox.path("loader").display().to_string()));
}

#[test]
fn a_lost_device_or_surface_is_made_again_and_if_it_stays_lost_the_edit_is_kept() {
    let mut desktop = Desktop::new();
    use_lossy_loader(&mut desktop.sandbox);
    let (window, sandbox) = (build(&desktop), &desktop.sandbox);
    let bar = |desktop: &Desktop| desktop.screen().pixels[..40 * 1000].to_vec();
    let side = |desktop: &Desktop| desktop.screen().at(100, 600);
    let (before, ground) = (bar(&desktop), side(&desktop));
    for fault in ["lose-device", "lose-surface"] {
        sandbox.write(fault, "");
        desktop.act("key F3");
        desktop.until("lost", || !sandbox.path(fault).exists());
        desktop.until("a panel drawn", || ![ground, [0; 3]].contains(&side(&desktop)));
        desktop.act("key F3");
        // The bar has letters in it, which the new device must have been sent again.
        desktop.until("as before", || side(&desktop) == ground && bar(&desktop) == before);
    }
    sandbox.write("stay-lost", "");
    desktop.act("key F3");
    window.fails(2, "did not come back");
    assert_silent(sandbox);
    std::fs::remove_file(sandbox.path("stay-lost")).unwrap();
    assert_continues_with_the_station(&desktop);
}
