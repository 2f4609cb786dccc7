//! Which archives a world is drawn on.

use std::fs;

use sim_deterministic::design::{Difficulty, Kind};

use super::desktop::{Desktop, assert_silent};
use super::pictures::render;

const SIZE: &str = "--size 300x200";

fn check_a_new_game_there_has_its_difficulty(desktop: &Desktop) {
    desktop.until("closed", || desktop.title().is_empty());
    let window = desktop.sandbox.start("");
    desktop.await_title("Welcome");
    // New, and then Hard.
    desktop.press(600, 338);
    desktop.press(680, 290);
    desktop.until("chosen", || desktop.screen().at(680, 290) == [0x25, 0x6f, 0xdb]);
    desktop.act("key Return");
    desktop.await_title("The region - 1×");
    desktop.act("key ctrl+s");
    desktop.await_title("Save the world");
    desktop.act("type hard");
    desktop.act("key Return");
    desktop.await_title("hard.ilk");
    desktop.act("key ctrl+q");
    window.ok();
    let world = desktop.sandbox.world("hard.ilk");
    assert_eq!(world.design().company().capital, Difficulty::Hard.cash());
    assert_eq!(world.design().count(Kind::Station), 0);
}

/// One test, because a region is dear to generate.
#[test]
fn a_world_finds_its_map_beside_it_or_in_the_built_in_region_which_is_kept() {
    let desktop = Desktop::new();
    let sandbox = &desktop.sandbox;
    sandbox.ok("generate region --seed 3 --small -o land");
    sandbox.ok("convert land/world.ilk -o away.ilk");
    let beside = render(sandbox, &format!("land/world.ilk {SIZE}"));
    assert!(beside == render(sandbox, &format!("away.ilk --map land/map.pmtiles {SIZE}")));
    assert!(beside != render(sandbox, &format!("away.ilk --theme light {SIZE}")));

    let peopled =
        render(sandbox, &format!("land/world.ilk --population land/population.pmtiles {SIZE}"));
    let warmer = |(a, b): &(&[u8; 3], &[u8; 3])| a[2].saturating_sub(b[2]) > 40;
    let tinted = beside.pixels.iter().zip(&peopled.pixels).filter(warmer).count();
    assert!((100..15_000).contains(&tinted), "{tinted} pixels");
    let wrong = "render land/world.ilk --population land/map.pmtiles -o picture.png";
    sandbox.fails(wrong, 2, "land/map.pmtiles: it holds a vector map, not population");

    // The small region stands in for the built-in one, as if an earlier start had made it.
    let (land, railway) = (region::VERSION, generators::RAILWAY_VERSION);
    let (format, rules) = (replay::FORMAT_VERSION, sim_deterministic::RULES_VERSION);
    let kept = sandbox.path(&format!("home/regions/seed-1-v{land}.{railway}.{format}.{rules}"));
    fs::create_dir_all(kept.parent().unwrap()).unwrap();
    fs::rename(sandbox.path("land"), kept).unwrap();
    assert!(beside == render(sandbox, &format!("away.ilk {SIZE}")));

    let window = sandbox.start("");
    desktop.await_title("Welcome - The region - 10×");
    desktop.act("mousemove --window %1 5 630 key Escape");
    desktop.until("the region", || desktop.title().starts_with("The region"));
    desktop.act("key space");
    desktop.await_title("paused at Mon 08:");
    desktop.act("key ctrl+q");
    let ended = window.end();
    assert_silent(sandbox);
    assert!(ended.code == 0 && !ended.said.contains("generating"), "{}", ended.said);
    assert!(ended.json["passengers"]["delivered"].as_u64() > Some(100), "{}", ended.json);
    check_a_new_game_there_has_its_difficulty(&desktop);
}
