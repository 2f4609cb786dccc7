//! A railway that has followed edits, against one that is made afresh.

use std::fmt::Debug;

use editor_predictor::DesignCopy;
use game_loop::Bot;
use sim_deterministic::design::{Node, Record};
use sim_deterministic::units::Seconds;
use sim_deterministic::{Author, Command, Frame, Position};

use super::*;

const PLAYER: Author = Author(1);

fn rings(trains: u32) -> World {
    generators::rings(trains, &mut |_, _| {}).unwrap()
}

/// In key order, once each has been found by its key and on the map.
fn items<T: Located<Key: Ord> + Debug>(list: &SpatialList<T>) -> Vec<&T> {
    let mut found = Vec::new();
    list.index.visit(Bounds::default().grown(2.0), 0.0, &mut |entry| {
        let item = &list[entry.item as usize];
        assert_eq!((entry.bounds, entry.weight), (item.bounds(), item.weight()), "{item:?}");
        assert_eq!(list.place(item.key()), Some(entry.item), "{item:?}");
        found.push(item);
    });
    found.sort_by_key(|item| item.key());
    assert_eq!(found.len(), list.len());
    found
}

#[track_caller]
fn assert_is_of(railway: &Railway, world: &World, when: &str) {
    let fresh = Railway::of(world.clone());
    assert_eq!(railway.design().hash(), world.design().hash(), "{when}");
    assert_eq!(railway.world().query().asset_value(), world.query().asset_value(), "{when}");
    assert_eq!(railway.patterns, fresh.patterns, "{when}");
    assert_eq!(railway.routes, fresh.routes, "{when}");
    assert_eq!(items(&railway.tracks), items(&fresh.tracks), "{when}");
    assert_eq!(items(&railway.markers), items(&fresh.markers), "{when}");
    assert_eq!(items(&railway.stations), items(&fresh.stations), "{when}");
    assert_eq!(items(&railway.depot_marks), items(&fresh.depot_marks), "{when}");
    assert_eq!(railway.tracks.index.bounds(), fresh.tracks.index.bounds(), "{when}");
    assert_eq!((&railway.depots, &railway.trains), (&fresh.depots, &fresh.trains), "{when}");
    assert_eq!(railway.trains_by_name, fresh.trains_by_name, "{when}");
    assert_eq!(railway.stations_by_name, fresh.stations_by_name, "{when}");
    assert_eq!(railway.millimetres, fresh.millimetres, "{when}");
}

#[test]
fn after_random_edits_and_undos_a_railway_equals_one_made_afresh() {
    let seeds = 6 * std::env::var("INTERLOCK_SEEDS").map_or(1, |times| times.parse().unwrap());
    let worlds = [World::default(), rings(20), generators::demo().unwrap().world];
    let (mut followed, mut undone, mut afresh) = (0, 0, 0);
    for (seed, world) in (0..seeds).zip(worlds.iter().cycle()) {
        let (mut world, mut random) = (world.clone(), fastrand::Rng::with_seed(seed));
        let run = |seconds| Frame { commands: Vec::new(), ticks: Seconds(seconds).ticks() };
        world.step(&run(6 * 3600));
        let (mut railway, mut counters) = (Railway::of(world.clone()), [0; 2]);
        for number in 0..300 {
            let player = random.u16(0..2);
            let (author, counter) = (Author(player + 1), &mut counters[usize::from(player)]);
            let edit = match random.u8(0..8) {
                0 => Command::Undo,
                _ => Bot { seed }.edit(number, &world, author, counter),
            };
            undone += u32::from(world.apply(author, &edit).is_ok() && edit == Command::Undo);
            world.step(&run(10));
            // It may be several edits behind, by both players.
            if random.bool() || railway.design().hash() == world.design().hash() {
                continue;
            }
            railway = railway.follow(&DesignCopy::of(&world)).unwrap_or_else(|| {
                afresh += 1;
                Railway::of(world.clone())
            });
            assert_is_of(&railway, &world, &format!("seed {seed}, edit {number}"));
            followed += 1;
        }
    }
    assert!(undone > 10 * seeds as u32, "{undone} undone");
    assert!(followed > 50 * seeds && afresh <= followed / 100, "{afresh} of {followed} afresh");
}

#[test]
fn edits_to_one_ring_leave_what_was_made_of_another_where_it_is() {
    let mut world = rings(20);
    let mut railway = Railway::of(world.clone());
    let memory = |railway: &Railway| {
        let pattern = &railway.patterns[1];
        let (track, station) = (pattern.pieces[0], pattern.stops[0].0.unwrap());
        let lists =
            [&railway.track(track).unwrap().routes, &railway.station(station).unwrap().routes];
        let trains = &railway.route(pattern.line).unwrap().trains;
        (pattern.legs.as_ptr(), lists.map(|it| it.as_ptr()), trains.as_ptr())
    };
    let (design, before) = (world.design(), memory(&railway));
    let (node, &Node { position, .. }) = design.nth(0).unwrap();
    let line =
        Line { name: "First by name".to_owned(), ..design.nth::<Line>(0).unwrap().1.clone() };
    for edit in [
        Command::MoveNode(node, Position { latitude: position.latitude + 100, ..position }),
        Command::SetClosed(design.nth(0).unwrap().0, true),
        Command::Undo,
        Command::Remove(vec![design.nth::<Train>(0).unwrap().0.into()]),
        Command::Build(vec![line.keyed(Key::counted(PLAYER, 1))]),
    ] {
        world.apply(PLAYER, &edit).unwrap();
        railway = railway.follow(&DesignCopy::of(&world)).unwrap();
        assert_is_of(&railway, &world, &format!("{edit:?}"));
        assert_eq!(memory(&railway), before, "{edit:?}");
    }
}

#[test]
fn track_that_a_train_held_when_the_copy_was_taken_can_be_moved_once_it_has_left() {
    let (mut world, minute) =
        (rings(10), Frame { commands: Vec::new(), ticks: Seconds(60).ticks() });
    world.step(&minute);
    let (railway, design) = (Railway::of(world.clone()), world.design());
    let held = world.query().train(railway.trains[0]).unwrap().covers[0].way.piece;
    let node = design.get(held).unwrap().ends[0].node;
    let position = design.get(node).unwrap().position;
    let edit = Command::MoveNode(node, Position { latitude: position.latitude + 100, ..position });
    assert!(world.apply(PLAYER, &edit).is_err());
    assert!((0..10).any(|_| {
        world.step(&minute);
        world.apply(PLAYER, &edit).is_ok()
    }));
    assert_is_of(&railway.follow(&DesignCopy::of(&world)).unwrap(), &world, "after it has left");
}
