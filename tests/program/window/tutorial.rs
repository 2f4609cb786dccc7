//! The tutorial, finished by a player who knows only that a ring is to be clicked in.

use std::cell::Cell;

use sim_deterministic::design::{Kind, Line};
use sim_deterministic::{Account, World};

use super::desktop::{Desktop, Picture, assert_silent};

const RING: [u8; 3] = [0xff, 0x3d, 0xbb];
/// The card's bar turns this colour at the end.
const FINISHED: [u8; 3] = [0x22, 0xc5, 0x5e];
const MOST_CLICKS: usize = 30;

/// The left, top, right and bottom of the ring.
fn ring(screen: &Picture) -> Option<[usize; 4]> {
    let places = screen.pixels.iter().enumerate().filter(|(_, pixel)| **pixel == RING);
    let boxes = places.map(|(place, _)| (place % screen.width, place / screen.width));
    (boxes.map(|(x, y)| [x, y, x, y]))
        .reduce(|a, b| [a[0].min(b[0]), a[1].min(b[1]), a[2].max(b[2]), a[3].max(b[3])])
}

/// Waits for the ring to come to rest somewhere new. There is none once the tutorial is done.
fn next_ring(desktop: &Desktop, clicked: Option<[usize; 4]>) -> Option<[usize; 4]> {
    let (seen, looks) = (Cell::new(None), Cell::new(0));
    desktop.until("a new ring, or the end", || {
        let screen = desktop.screen();
        let now = ring(&screen);
        looks.set(if seen.replace(now) == now { looks.get() + 1 } else { 0 });
        match now {
            Some(_) => now != clicked && looks.get() >= 2,
            None => screen.count(FINISHED) > 500,
        }
    });
    seen.get()
}

fn boarded(world: &World) -> u64 {
    let lines = world.design().iter::<Line>();
    let hours = lines.flat_map(|(line, _)| world.query().hours(Account::Line(line)));
    hours.map(|(_, figures)| figures.boarded).sum()
}

#[test]
fn clicking_in_the_ring_leads_from_the_welcome_to_a_line_that_carries_people() {
    let desktop = Desktop::new();
    let sandbox = &desktop.sandbox;
    let window = sandbox.start("");
    desktop.await_title("Welcome");
    let mut clicked = None;
    while let Some(ring @ [left, top, right, bottom]) = next_ring(&desktop, clicked) {
        assert!(desktop.clicks.get() < MOST_CLICKS, "it goes round in circles, at {ring:?}");
        desktop.click(left.midpoint(right), top.midpoint(bottom));
        clicked = Some(ring);
    }

    desktop.act("key ctrl+s");
    desktop.await_title("Save the world");
    desktop.act("type learnt");
    desktop.act("key Return");
    desktop.await_title("learnt.ilk");
    desktop.act("key ctrl+q");
    window.ok();
    assert_silent(sandbox);
    let world = sandbox.world("learnt.ilk");
    let counts = [Kind::Station, Kind::Depot, Kind::Line].map(|it| world.design().count(it));
    assert_eq!(counts, [3, 1, 1]);
    let (boarded, people) = (boarded(&world), world.query().headcount());
    println!("{} clicks, {boarded} boarded, {people:?}", desktop.clicks.get());
    assert!(people.delivered > 0 && boarded >= people.delivered, "{boarded}, {people:?}");
}
