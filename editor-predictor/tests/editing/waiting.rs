//! Edits under trains.

use editor_predictor::{Alteration, Extent, ToolKind};
use sim_deterministic::design::{Kind, Object, Stock, Train};
use sim_deterministic::units::{KmPerHour, Seconds, Tick};
use sim_deterministic::{Author, Command, Key, World};

use crate::platforms::lengths;
use crate::player::{Player, counts};
use crate::templates::working_railway;
use crate::traffic::{assert_works, ends, run};

/// Runs until a train is on the line so far east, and holds it there.
fn stop_a_train_at(world: &mut World, east: f64) -> Key<Train> {
    for _ in 0..3600 {
        run(world, Seconds(1));
        let is_there = |train: &Key<Train>| {
            world.query().train(*train).unwrap().covers.first().is_some_and(|rear| {
                let [from, to] = ends(world, world.design().get(rear.way.piece).unwrap());
                (from[0] - east) * (to[0] - east) < 0.0
            })
        };
        let found = world.design().iter::<Train>().map(|it| it.0).find(is_there);
        if let Some(train) = found {
            hold(world, train, Tick(100 * 86_400));
            return train;
        }
    }
    panic!("no train came");
}

fn hold(world: &mut World, train: Key<Train>, until: Tick) {
    world.apply(Author::SCENARIO, &Command::Hold(train, until)).unwrap();
}

/// A station that cannot be built, as a train stands there.
fn obstructed() -> (World, Player, Key<Train>) {
    let (mut world, mut player) = working_railway(6000.0, false);
    let train = stop_a_train_at(&mut world, 4600.0);
    player.click(ToolKind::Station, &[[4600.0, 0.0]]);
    player.settle(&mut world);
    assert_eq!((counts(&world, [Kind::Station]), player.editor.waits().len()), ([3], 1));
    (world, player, train)
}

#[test]
fn while_trains_run_a_station_is_inserted_lengthened_and_undone_at_any_moment() {
    let mut longest = 0;
    for delay in (0..240).step_by(30) {
        let (mut world, mut player) = working_railway(6000.0, false);
        run(&mut world, Seconds(2400 + delay));
        let before = world.design().hash();
        for click in [4600.0, 4750.0] {
            player.click(ToolKind::Station, &[[click, 0.0]]);
            longest = longest.max(player.wait(&mut world));
        }
        assert_eq!(
            (counts(&world, [Kind::Station]), lengths(&world, [4600.0, 0.0])),
            ([4], vec![250; 2])
        );
        assert_works(&mut world, 4 * 15);
        (0..2).for_each(|_| player.editor.send(Command::Undo));
        longest = longest.max(player.wait(&mut world));
        assert_eq!(world.design().hash(), before);
        assert_works(&mut world, 4 * 15);
    }
    assert!((1..240).contains(&longest), "{longest}");
}

#[test]
fn platforms_that_trains_call_at_are_lengthened_and_the_trains_go_on_calling() {
    for delay in (0..240).step_by(30) {
        let (mut world, mut player) = working_railway(6000.0, false);
        run(&mut world, Seconds(2400 + delay));
        player.click(ToolKind::Station, &[[3160.0, 0.0], [6320.0, 0.0], [6400.0, 0.0]]);
        player.wait(&mut world);
        assert_eq!([3000.0, 6000.0].map(|it| lengths(&world, [it, 0.0])), [[260; 2], [280; 2]]);
        assert_works(&mut world, 4 * 15);
        (0..2).for_each(|_| player.editor.send(Command::Undo));
        player.wait(&mut world);
        assert_works(&mut world, 4 * 15);
    }
}

#[test]
fn an_edit_is_drawn_while_it_waits_and_only_what_builds_on_it_waits_too() {
    let (mut world, mut player, train) = obstructed();
    assert!(
        player.editor.waits()[0]
            .starts_with("An edit is waiting: the track is in use by train “Line 1/")
    );
    assert!(player.editor.waiting().stretches.iter().any(|it| it.is_platform));
    assert!(
        player.editor.flying().stretches.is_empty() && player.editor.waiting().hidden.is_empty()
    );
    player.click(ToolKind::Station, &[[4750.0, 0.0], [0.0, 500.0], [200.0, 500.0]]);
    (0..100).for_each(|_| player.watch(&mut world));
    assert_eq!((counts(&world, [Kind::Station]), player.editor.in_flight()), ([4], 2));

    hold(&mut world, train, Tick(0));
    player.wait(&mut world);
    assert_eq!(
        (counts(&world, [Kind::Station]), lengths(&world, [4600.0, 0.0])),
        ([5], vec![250; 2])
    );
    assert!(player.editor.waits().is_empty() && player.editor.waiting().stretches.is_empty());
}

#[test]
fn an_edit_that_was_sent_behind_one_that_has_to_wait_is_sent_again_after_it() {
    let (mut world, mut player) = working_railway(6000.0, false);
    let train = stop_a_train_at(&mut world, 4600.0);
    player.click(ToolKind::Station, &[[4600.0, 0.0], [4750.0, 0.0]]);
    assert_eq!(player.wire.len(), 2);
    player.settle(&mut world);
    hold(&mut world, train, Tick(0));
    player.wait(&mut world);
    assert_eq!(lengths(&world, [4600.0, 0.0]), [250; 2]);
}

#[test]
fn cancelling_takes_along_what_was_built_on_it() {
    let (mut world, mut player, _) = obstructed();
    player.click(ToolKind::Station, &[[4750.0, 0.0]]);
    player.editor.cancel_wait(0);
    assert!(player.editor.take_complaints()[0].starts_with("Dropped: "));
    assert_eq!((player.wait(&mut world), counts(&world, [Kind::Station])), (0, [3]));
}

#[test]
fn undo_takes_back_edits_in_the_order_made_whether_they_wait_or_not() {
    let (mut world, mut player, _) = obstructed();
    let before = world.design().hash();
    player.click(ToolKind::Track, &[[0.0, 500.0], [900.0, 500.0]]);
    for waits in [1, 0] {
        player.editor.send(Command::Undo);
        player.settle(&mut world);
        assert_eq!((world.design().hash(), player.editor.in_flight()), (before, waits));
    }
}

#[test]
fn an_undo_and_a_redo_wait_and_no_later_edit_is_undone_in_their_place() {
    let (mut world, mut player) = working_railway(6000.0, false);
    player.click(ToolKind::Station, &[[4600.0, 0.0]]);
    for (turn, stations) in [(Command::Undo, 3), (Command::Redo, 4), (Command::Undo, 4)] {
        player.wait(&mut world);
        let (train, before) =
            (stop_a_train_at(&mut world, 4600.0), counts(&world, [Kind::Station]));
        player.editor.send(turn.clone());
        if before == [stations] {
            player.click(ToolKind::Station, &[[0.0, 500.0], [200.0, 500.0]]);
        }
        player.settle(&mut world);
        assert!(player.editor.waits()[0].starts_with(&format!("{turn:?} is waiting")));
        assert!(
            !player.editor.waiting().stretches.is_empty()
                && counts(&world, [Kind::Station]) == before
        );
        hold(&mut world, train, Tick(0));
        player.wait(&mut world);
        assert_eq!(counts(&world, [Kind::Station]), [stations]);
    }
    assert_eq!(lengths(&world, [0.0, 500.0]), [200; 2]);
    assert_eq!(crate::names::of_stations(&world)[3], "Station 5");
}

#[test]
fn a_waiting_edit_does_not_write_over_what_another_player_has_changed() {
    let (mut world, mut ada, train) = obstructed();
    let mut bob = Player::new(&world, 2);
    let piece = world.query().train(train).unwrap().covers[0].way.piece;
    bob.editor.alter(piece, Extent::Line, Alteration::Limit(KmPerHour(60))).unwrap();
    bob.settle(&mut world);
    ada.deliver(&mut world, 0);
    assert!(
        ada.editor.take_complaints()[0].starts_with("Dropped: ") && ada.editor.in_flight() == 0
    );
}

#[test]
fn a_command_from_a_panel_waits_too() {
    let (mut world, mut player) = working_railway(1200.0, false);
    run(&mut world, Seconds(86_400 - 300));
    let (key, stock) = world.design().iter::<Stock>().next().unwrap();
    let faster = Stock { top_speed: KmPerHour(160), ..stock.clone() };
    player.editor.send(Command::Replace(vec![Object::Stock(key, faster.clone())]));
    (0..200).for_each(|_| player.watch(&mut world));
    assert_eq!(player.editor.waits().len(), 1);
    run(&mut world, Seconds(3600));
    player.wait(&mut world);
    assert_eq!(world.design().get(key), Some(&faster));
}
