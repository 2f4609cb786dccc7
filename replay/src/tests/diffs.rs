//! Where two sides part, in words.

use sim_deterministic::design::{Object, Piece, ScheduleSlot};
use sim_deterministic::encoding::{decode, encode};
use sim_deterministic::units::{KmPerHour, Seconds, Speed};

use super::*;

fn running_ring() -> World {
    let mut world = ring();
    world.step(&frame([], 20_000));
    world
}

fn fields(diff: &Diff) -> Vec<String> {
    let line = |Difference { object, field, values: [a, b], .. }: &Difference| {
        format!("{object} {field}: {a} | {b}")
    };
    diff.differences.iter().map(line).collect()
}

fn of_games(games: [Game; 2]) -> Option<Diff> {
    Diff::of_recordings(games.map(Game::recording).each_ref(), &mut |_, _| {}).unwrap()
}

/// A fault that is not a drill's: a station that no command of the frame built.
fn phantom(world: &mut World) {
    world.apply(ADA, &build(1, "Phantom")).unwrap();
}

/// A peer's dump about its second frame, after which `fault` strikes.
fn dump(name: &str, fault: fn(&mut World), later_frames: usize) -> DesyncDump {
    let mut world = running_ring();
    let mut history = StateHistory::new(&mut world, 0);
    let hold = Command::Hold(first_train(&world), Tick(0));
    let frames = [frame([hold], 100), frame([rename(7, "Nowhere")], 100)];
    for (frame, number) in frames.into_iter().chain(vec![frame([], 2); later_frames]).zip(0..) {
        history.step(&frame, &mut world);
        if number == 1 {
            fault(&mut world);
        }
        history.push(&frame, &mut world);
    }
    history.dump(1, name, &world).unwrap().naming(&[(ADA, "Ada".into())].into())
}

#[test]
fn a_drill_shows_as_one_trains_speed_and_a_clean_rerun_sides_with_the_other_peer() {
    let (diverged, reference) = (dump("Ada", drill, 9), dump("Bob", |_| {}, 3));
    let diff = Diff::of_report(&Report { diverged, reference: Some(reference) });
    assert_eq!((diff.tick, diff.rerun_agrees), (Some(Tick(20_200)), [Some(false), Some(true)]));
    let [Difference { object, field, values, .. }] = &diff.differences[..] else {
        panic!("{diff:?}")
    };
    let mut world = running_ring();
    world.step(&frame([], 200));
    let train = world.drill_desync().unwrap();
    assert_eq!(*object, format!("train {:?}", world.design().get(train).unwrap().name));
    let [a, b] =
        values.each_ref().map(|speed| speed.strip_suffix(" km/h").unwrap().parse::<f64>().unwrap());
    assert!(field == "motion.speed" && (b - a - 1.0).abs() < 0.002, "{diff:?}");
    let commands: Vec<_> =
        diff.commands[0].iter().map(|entry| (entry.tick.0, entry.refused.is_some())).collect();
    assert_eq!(commands, [(20_000, false), (20_100, true)]);
    assert!(diff.commands[0].iter().all(|entry| entry.who == "Ada"));
}

#[test]
fn commands_from_before_the_agreed_state_are_told_as_the_log_tells_them() {
    let mut game = Game::of(ring());
    let mut world = game.world.clone();
    let mut history = StateHistory::new(&mut world, 0);
    let renamings = (0..14).map(|number| rename(1 + number % 2, &format!("Halt {number}")));
    for (command, number) in [build(1, "Alder")].into_iter().chain(renamings).zip(0..) {
        let frame = frame([command], 2);
        history.step(&frame, &mut world);
        history.push(&frame, &mut world);
        history.agreed(number / 4 * 4);
        game.step(frame);
    }
    let report = Report { diverged: history.dump(14, "Ada", &world).unwrap(), reference: None };
    let mut log = Vec::new();
    game.recording().log(Tick(0)..=Tick(30), &mut |entry| log.push(entry)).unwrap();
    assert!(log[13].what.contains("\"Halt 10\" to \"Halt 12\"") && log[12].refused.is_some());
    assert_eq!(Diff::of_report(&report).commands[0], log[5..]);
}

#[test]
fn a_clean_rerun_may_side_with_the_peer_that_was_outvoted() {
    let (diverged, reference) = (dump("Ada", |_| {}, 0), dump("Bob", phantom, 0));
    let diff = Diff::of_report(&Report { diverged, reference: Some(reference) });
    assert_eq!(diff.rerun_agrees, [Some(true), Some(false)]);
    assert_eq!(fields(&diff)[0], "station \"Phantom\" exists: false | true");
}

#[test]
fn with_no_second_state_of_the_tick_a_clean_rerun_stands_in() {
    for reference in [None, Some(dump("Bob", |_| {}, 0))] {
        let diff = Diff::of_report(&Report { diverged: dump("Ada", phantom, 1030), reference });
        assert_eq!((diff.tick, diff.compared_at), (Some(Tick(20_200)), Tick(20_214)));
        assert_eq!(fields(&diff)[0], "station \"Phantom\" exists: true | false");
        assert_eq!((diff.rerun_agrees[0], diff.remarks.len()), (Some(false), 1));
    }
}

#[test]
fn two_worlds_differ_by_named_fields_with_units() {
    let (a, mut b) = (ring(), ring());
    assert_eq!(Diff::of_worlds(&a, &b).tick, None);
    let piece = a.design().nth::<Piece>(0).unwrap().0;
    let (key, mut train) = (first_train(&a), a.design().get(first_train(&a)).unwrap().clone());
    let (name, slot) = (std::mem::replace(&mut train.name, "Comet".into()), train.schedule[0]);
    train.schedule.push(ScheduleSlot { start: Seconds(9000), ..slot });
    for command in
        [Command::SetLimit(piece, KmPerHour(40)), Command::Replace(vec![Object::Train(key, train)])]
    {
        b.apply(ADA, &command).unwrap();
    }
    let found = fields(&Diff::of_worlds(&a, &b));
    assert_eq!(found[0], format!("piece {piece} limit: 120 km/h | 40 km/h"));
    assert_eq!(found[1], format!("train {name:?} name: {name:?} | \"Comet\""));
    let added = format!("train {name:?} schedule[1..]: [] | [(start 9000 s, work line line \"");
    assert!(found[2].starts_with(&added), "{found:?}");
}

#[test]
fn speeds_that_differ_in_their_last_bit_are_shown_apart() {
    let trees = [400_000, 400_001].map(|speed: i32| {
        let bytes = encode(&speed);
        let speed: Speed = decode::<_, 16>(&bytes).unwrap();
        describe::Tree::of(&speed)
    });
    let shown = describe::Describer::Design(World::default().design()).contrast(trees.each_ref());
    assert_eq!(shown, ["0.1341104507 km/h", "0.134110786 km/h"]);
}

#[test]
fn recordings_of_one_game_agree_whatever_their_frames_and_their_starts() {
    let mut whole = Game::of(ring());
    whole.run(10, 100);
    whole.step(frame([build(1, "Alder")], 0));
    let mut late = Game::of(whole.world.clone());
    whole.keyframe();
    whole.step(frame([rename(1, "Birch")], 700));
    late.step(frame([rename(1, "Birch")], 0));
    late.run(20, 35);
    late.step(frame([rename(1, "Cedar")], 50));
    let diff = of_games([whole, late]).unwrap();
    assert_eq!((diff.tick, diff.compared_at), (None, Tick(1700)));

    let (mut early, late) = (Game::of(ring()), Game::of(running_ring()));
    early.run(3, 100);
    assert!(of_games([early, late]).is_none());
}

#[test]
fn recordings_part_at_the_command_that_differs_even_if_their_designs_meet_again() {
    let games = ["Birch", "Beech"].map(|name| {
        let mut game = Game::of(ring());
        for command in [build(1, "Alder"), rename(1, name), rename(1, "Cedar")] {
            game.step(frame([command], 250));
            game.keyframe();
        }
        game
    });
    let diff = of_games(games).unwrap();
    assert_eq!((diff.tick, diff.rerun_agrees), (Some(Tick(250)), [Some(true); 2]));
    let [name, undo] = &fields(&diff)[..] else { panic!("{:?}", fields(&diff)) };
    assert_eq!(name, "station \"Birch\" name: \"Birch\" | \"Beech\"");
    assert!(undo.starts_with("player 1 undo_history: "));
    assert_eq!(diff.commands[1][1].what, "renamed station \"Alder\" to \"Beech\"");
}

#[test]
fn a_recording_that_strayed_is_caught_at_its_frame_and_explained_by_its_next_keyframe() {
    let astray = |fault: fn(&mut World), is_kept: bool| {
        let [mut good, mut diverged] = [(); 2].map(|()| Game::of(running_ring()));
        good.run(9, 100);
        diverged.run(2, 100);
        diverged.stray(100, fault);
        diverged.run(2, 100);
        if is_kept {
            diverged.keyframe();
        }
        diverged.resume(&good.world);
        let diff = of_games([good, diverged]).unwrap();
        assert_eq!((diff.tick, diff.rerun_agrees), (Some(Tick(20_300)), [Some(true), Some(false)]));
        diff
    };
    let kept = astray(phantom, true);
    assert_eq!(kept.compared_at, Tick(20_500));
    assert_eq!(fields(&kept)[0], "station \"Phantom\" exists: false | true");
    assert!(astray(phantom, false).differences.is_empty());
    let drilled = astray(drill, false);
    assert_eq!(
        (drilled.compared_at, &*drilled.differences[0].field),
        (Tick(20_300), "motion.speed")
    );
}

#[test]
fn a_peer_that_rejoined_agrees_with_one_that_stayed() {
    let [mut stayed, mut rejoined] = [(); 2].map(|()| Game::of(ring()));
    rejoined.run(2, 100);
    stayed.run(3, 100);
    stayed.step(frame([build(1, "Missed")], 100));
    rejoined.resume(&stayed.world);
    for game in [&mut stayed, &mut rejoined] {
        game.step(frame([rename(1, "Seen")], 100));
    }
    let diff = of_games([stayed, rejoined]).unwrap();
    assert_eq!((diff.tick, diff.compared_at), (None, Tick(500)));
}
