//! What the window is told, against what the world does.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use basemap::Mercator;
use game_loop::FIRST_PLAYER;
use sim_deterministic::design::{Line, Platform, Record, Station, StopAt, Train};
use sim_deterministic::units::Ticks;
use sim_deterministic::{Command, Frame, Key, MadeCall};

use super::*;
use crate::panels::Board;
use crate::railway::{Bounds, metres};

const SECOND: Ticks = Ticks(100);

/// A world and its feed, stepped by hand.
struct Watched {
    world: World,
    feed: Feed,
}

impl Watched {
    fn new(mut world: World, region: Bounds) -> Self {
        let feed = Feed::new(Arc::default());
        feed.shared.set_interest(Interest { region, ..Interest::default() });
        world.hash();
        Self { world, feed }
    }

    fn step(&mut self, ticks: Ticks) -> (Arc<ViewSnapshot>, Vec<MadeCall>) {
        let calls =
            self.world.step(&Frame { commands: Vec::new(), ticks }).calls().cloned().collect();
        self.feed.look(&self.world, false);
        (self.feed.shared.mailbox().snapshot.clone().unwrap(), calls)
    }

    /// Makes an edit, and looks until its result comes. Returns the snapshots before and after.
    fn edit(&mut self, command: &Command) -> [Arc<ViewSnapshot>; 2] {
        self.world.apply(FIRST_PLAYER, command).unwrap();
        self.feed.command_result(command, None);
        let (mut before, began) =
            (self.feed.shared.mailbox().snapshot.clone().unwrap(), Instant::now());
        loop {
            let (after, _) = self.step(Ticks(1));
            if self.feed.shared.mailbox().command_results.tried.pop().is_some() {
                assert_eq!(after.railway.design().hash(), self.world.design().hash());
                return [before, after];
            }
            assert!(began.elapsed() < Duration::from_secs(60), "no result of {command:?}");
            std::thread::sleep(Duration::from_millis(1));
            before = after;
        }
    }
}

fn rings(trains: u32) -> World {
    generators::rings(trains, &mut |_, _| {}).unwrap()
}

fn everywhere() -> Bounds {
    Bounds::at(Mercator { x: 0.5, y: 0.5 }).grown(0.5)
}

#[test]
fn trains_in_view_are_copied_at_every_frame_and_the_rest_a_sixteenth_at_a_time() {
    let middle_ring = Bounds::at(Mercator::from_degrees(0.0, 0.0)).grown(6400.0 / 40e6);
    let mut watched = Watched::new(rings(320), middle_ring);
    watched.step(Ticks(6000));
    let (mut before, mut copied) = (watched.step(Ticks(2)).0, BTreeSet::new());
    for _ in 0..16 {
        let (snapshot, _) = watched.step(Ticks(2));
        let is_new = |&part: &usize| !Arc::ptr_eq(&snapshot.roster[part], &before.roster[part]);
        let [part] = (0..16).filter(is_new).collect::<Vec<_>>()[..] else { panic!("not one part") };
        assert!(copied.insert(part) && snapshot.roster[part].len() == 20);

        assert!((10..20).contains(&snapshot.near.len()));
        for near in &snapshot.near {
            let view =
                watched.world.query().train(snapshot.railway.trains[near.train as usize]).unwrap();
            assert_eq!(near.moved > 0.0, view.standstill.is_none());
        }
        before = snapshot;
    }
}

#[test]
fn a_train_keeps_its_length_on_a_curve_and_never_jumps_between_frames() {
    let mut watched = Watched::new(rings(10), everywhere());
    let (mut before, mut travelled) = (watched.step(SECOND).0, 0.0);
    for _ in 0..130 {
        let (snapshot, _) = watched.step(SECOND);
        for near in &snapshot.near {
            let mut length = 0.0;
            snapshot.along(near, near.front - near.length..near.front, &mut |curve| {
                length += metres(curve.0[0], curve.0[3]);
            });
            assert!((length - 100.0).abs() < 1.0, "{length} m long");

            let [start, half, end] =
                [0.0, 0.5, 1.0].map(|it| snapshot.position(near.train, it).unwrap());
            assert!(metres(before.position(near.train, 1.0).unwrap(), start) < 0.01);
            assert!((metres(start, half) - metres(half, end)).abs() < 0.01);
            travelled += metres(start, end);
        }
        before = snapshot;
    }
    assert!(travelled > 10.0 * 1900.0, "{travelled} m");
}

#[test]
fn a_board_shows_the_departures_that_are_then_made() {
    let mut watched = Watched::new(generators::demo().unwrap().world, everywhere());
    let (snapshot, _) = watched.step(Ticks(8 * 360_000 + 1));
    let design = snapshot.railway.design();
    let (station, _) = design.iter::<Station>().find(|(_, it)| it.name == "Ropewalk").unwrap();
    let board = Board::default().next(&snapshot, station);
    let shown =
        board.iter().map(|(it, _)| (it.planned, snapshot.railway.trains[it.train as usize]));

    let (_, calls) = watched.step(Ticks(360_000));
    let is_here = |call: &&MadeCall| {
        call.platform.is_some_and(|it| design.get(it).unwrap().station == station)
    };
    let mut made: Vec<_> =
        calls.iter().filter(is_here).map(|it| (it.planned_departure, it.train)).collect();
    made.sort_unstable();
    assert!(made.len() >= 10);
    assert_eq!(shown.take(made.len()).collect::<Vec<_>>(), made);
}

#[test]
fn the_railway_is_laid_out_again_only_when_the_design_changes() {
    let mut watched = Watched::new(rings(10), everywhere());
    let (first, _) = watched.step(SECOND);
    watched.world.hash();
    assert!(Arc::ptr_eq(&first.railway, &watched.step(SECOND).0.railway));

    let (key, _) = first.railway.design().iter::<Line>().next().unwrap();
    let [_, after] = watched.edit(&Command::Rename(key.into(), "Circle".to_owned()));
    assert_eq!(after.railway.routes[0].name, "Circle");
}

#[test]
fn an_edit_reads_no_more_trains_than_any_frame_and_each_keeps_its_place_and_route() {
    let mut watched = Watched::new(rings(160), Bounds::default());
    // By then every train has begun its line.
    let (first, _) = watched.step(Ticks(130 * SECOND.0));
    let design = first.railway.design();
    let [before, after] = watched.edit(&Command::SetClosed(design.nth(0).unwrap().0, true));
    let parts = before.roster.iter().zip(&after.roster);
    assert_eq!(parts.filter(|(old, new)| !Arc::ptr_eq(old, new)).count(), 1);

    for edit in [
        Command::Remove(vec![design.nth::<Train>(0).unwrap().0.into()]),
        Command::Undo,
        Command::Rename(design.nth::<Line>(5).unwrap().0.into(), "First by name".to_owned()),
    ] {
        let [before, after] = watched.edit(&edit);
        let mut routes = 0;
        for (place, &key) in (0..).zip(&after.railway.trains) {
            let Some(was) = before.railway.train_place(key) else { continue };
            let [old, new] = [before.summary(was), after.summary(place)];
            assert!(old.at.zip(new.at).is_none_or(|(old, new)| metres(old, new) < 100.0));
            if let Some(route) = after.route_of(new) {
                assert_eq!(
                    after.railway.line_of(new.assignment.unwrap().service),
                    Some(route.lines[0])
                );
                routes += 1;
            }
        }
        assert!(routes > 100, "{routes} trains have routes");
    }
}

#[test]
fn an_edit_that_the_railway_cannot_follow_is_shown_all_the_same() {
    let mut watched = Watched::new(rings(10), everywhere());
    let (first, _) = watched.step(SECOND);
    let (design, new) = (first.railway.design(), Key::counted(FIRST_PLAYER, 1));
    let ((old, platform), (key, line)) =
        (design.nth::<Platform>(0).unwrap(), design.nth::<Line>(0).unwrap());
    let mut line = line.clone();
    line.stops[0].at = StopAt::Platforms(vec![new]);
    let (build, replace) = (vec![platform.clone().keyed(new)], vec![line.keyed(key)]);
    let [_, after] = watched.edit(&Command::Edit { build, replace, remove: vec![old.into()] });
    assert_eq!(after.railway.station(platform.station).unwrap().platforms, [new]);
}

#[test]
fn a_large_paused_world_is_read_over_several_looks_which_the_feed_asks_for() {
    let mut watched = Watched::new(rings(1100), Bounds::default());
    let (first, _) = watched.step(SECOND);
    watched.step(SECOND);
    let mut looks = 0;
    while looks == 0 || std::mem::take(&mut watched.feed.shared.mailbox().wants_look) {
        watched.feed.look(&watched.world, true);
        looks += 1;
        assert!(looks <= 16);
    }
    let last = watched.feed.shared.mailbox().snapshot.clone().unwrap();
    assert!(looks > 1 && first.roster.iter().zip(&last.roster).all(|(a, b)| !Arc::ptr_eq(a, b)));
}
