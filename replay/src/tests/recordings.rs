//! Keyframes, seeking, playing on, and going on from another peer's world.

use std::num::NonZeroUsize;
use std::time::Duration;

use super::*;

fn verified(recording: &Recording) -> Verification {
    let [mut alone, mut shared] = [1, 3].map(|threads| {
        recording.verify(NonZeroUsize::new(threads).unwrap(), &mut |_, _| {}).unwrap()
    });
    assert_eq!(
        (alone.world.hash(), alone.frames, alone.first_bad_tick),
        (shared.world.hash(), shared.frames, shared.first_bad_tick)
    );
    shared
}

/// The world that playing from a tick ends on.
fn played_from(recording: &Recording, tick: Tick) -> World {
    let mut world = recording.seek(tick).unwrap();
    for step in recording.playback(tick).unwrap() {
        match step.unwrap() {
            Step::Frame(frame) => _ = world.step(&frame),
            Step::Resume(resumed) => world = *resumed,
        }
    }
    world
}

#[test]
fn every_tick_is_sought_as_a_straight_run_leaves_it_and_plays_on_to_the_end() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut straight = ring();
    straight.step(&frame([], 20_000));
    let mut game = Game::of(straight.clone());
    let mut hashes = vec![(straight.tick(), straight.hash())];
    for number in 1..=60 {
        let hold = Command::Hold(first_train(&straight), straight.tick() + Ticks(300));
        let command = random.choice([Some(build(number, "Alder")), Some(hold), None]).unwrap();
        let ticks = random.choice([0, 2, 137, 500]).unwrap();
        straight.step(&frame(command.clone(), 0));
        for part in [ticks / 2, ticks - ticks / 2].into_iter().filter(|&part| part > 0) {
            straight.step(&frame([], part));
            hashes.push((straight.tick(), straight.hash()));
        }
        game.step(frame(command, ticks));
        if number % 4 == 0 {
            game.keyframe();
        }
    }
    let (bytes, _) = game.finish();
    let cut = bytes[..bytes.len() - 20].to_vec();
    for recording in [bytes, cut].map(|bytes| Recording::from_bytes(bytes).unwrap()) {
        assert_eq!(
            (recording.first_tick(), recording.last_tick()),
            (Tick(20_000), straight.tick())
        );
        for &(tick, hash) in hashes.iter().step_by(if recording.is_truncated() { 9 } else { 1 }) {
            assert_eq!(recording.seek(tick).unwrap().hash(), hash, "{tick}");
            assert_eq!(played_from(&recording, tick).hash(), straight.hash(), "{tick}");
        }
        for outside in [Tick(19_999), straight.tick() + Ticks(1)] {
            assert!(matches!(recording.seek(outside), Err(FileError::NotRecorded(_))));
        }
        let mut verified = verified(&recording);
        assert_eq!((verified.frames, verified.first_bad_tick), (60, None));
        assert_eq!(verified.world.hash(), straight.hash());
    }
}

#[test]
fn keyframes_come_by_work_and_do_not_repeat_the_design() {
    let mut game = Game::of(ring());
    game.step(frame([build(1, "Alder")], 0));
    game.run(13, 1_000_000);
    let keyframes: Vec<_> = game.recording().keyframes().collect();
    let ticks: Vec<_> = keyframes.iter().map(|keyframe| keyframe.0.0).collect();
    assert_eq!(ticks, [0, 6_000_000, 12_000_000, 13_000_000]);
    assert!(keyframes[1..].iter().all(|later| later.1 * 2 < keyframes[0].1), "{keyframes:?}");
}

#[test]
fn a_design_that_keeps_changing_is_stored_whole_again() {
    let mut game = Game::of(World::default());
    for number in 1..=6 {
        game.step(frame([build(number, "Alder")], 100));
        game.keyframe();
    }
    let recording = game.recording();
    assert!(recording.spans()[1..].iter().any(|span| span.base == span.offset));
    assert_eq!(verified(&recording).first_bad_tick, None);
    assert_eq!(recording.seek(Tick(550)).unwrap().query().last_counter(ADA), 6);
}

#[test]
fn an_outvoted_peers_recording_fails_at_the_marked_frame_and_is_good_after_it() {
    let mut game = Game::of(ring());
    game.run(2, 10_000);
    let mut reference = game.world.clone();
    game.stray(100, drill);
    game.step(frame([build(1, "Given up")], 400));
    game.recorder.note(Note::Desync { tick: Tick(20_100), peers: vec!["Ada".into()] });
    game.keyframe();
    reference.step(&frame([], 300));
    game.resume(&reference);
    game.run(3, 100);
    let recording = game.recording();

    let verified = verified(&recording);
    assert_eq!((verified.first_bad_tick, verified.frames), (Some(Tick(20_100)), 3));
    assert!(verified.is_marked_desync);
    assert!(matches!(recording.seek(Tick(20_100)), Err(FileError::DoesNotReplay(_))));
    assert_eq!(recording.seek(Tick(20_300)).unwrap().hash(), reference.hash());
    reference.step(&frame([], 150));
    assert_eq!(recording.seek(Tick(20_450)).unwrap().hash(), reference.hash());
    reference.step(&frame([], 150));
    assert_eq!(played_from(&recording, Tick(50)).hash(), reference.hash());
    assert_eq!(recording.end().unwrap().hash(), reference.hash());
    let marks: Vec<_> = recording.marks().iter().map(|mark| (mark.tick.0, mark.what)).collect();
    assert_eq!(
        marks,
        [(20_100, Marked::Commands(ADA)), (20_100, Marked::Desync), (20_300, Marked::Resumed)]
    );
}

#[test]
fn a_recording_that_resumes_after_a_rejoin_verifies() {
    for resumed_at in [0, 100, 200, 900] {
        let (mut game, mut others) = (Game::of(ring()), ring());
        game.run(2, 100);
        others.step(&frame([build(1, "Missed")], resumed_at));
        game.resume(&others);
        game.run(1, 50);
        others.step(&frame([], 50));
        let recording = game.recording();
        let mut verified = verified(&recording);
        assert_eq!((verified.first_bad_tick, verified.frames), (None, 3));
        assert_eq!(verified.world.hash(), others.hash());
        assert_eq!(played_from(&recording, Tick(0)).hash(), others.hash());
        assert!(
            matches!(recording.seek(Tick(500)), Err(FileError::NotRecorded(_))),
            "{resumed_at}"
        );
    }
}

#[test]
fn a_stalled_game_is_written_within_a_second_and_a_dropped_one_at_once() {
    let mut game = Game::of(World::default());
    let path = game.path();
    game.run(1, 2);
    game.recorder.note(Note::Present { author: ADA, name: "Ada".into() });
    std::thread::sleep(Duration::from_millis(500));
    game.recorder.tend(&mut game.world).unwrap();
    let so_far = Recording::open(&path).unwrap();
    assert!(so_far.is_truncated() && so_far.last_tick() == Tick(2) && so_far.players() == ["Ada"]);
    game.run(1, 2);
    drop(game.recorder);
    assert_eq!(Recording::open(&path).unwrap().last_tick(), Tick(4));
}

#[test]
fn an_hour_of_live_play_takes_under_3_mb_besides_keyframes() {
    let mut game = Game::of(World::default());
    // Six minutes at 50 frames a second, written twice a second, with five edits a second.
    for number in 0..18_000 {
        game.step(frame((number % 10 == 0).then(|| rename(number, &format!("Halt {number}"))), 2));
        if number % 25 == 0 {
            game.recorder.flush().unwrap();
        }
    }
    let recording = game.recording();
    let frames = recording.bytes() - recording.keyframes().map(|(_, bytes)| bytes).sum::<u64>();
    assert!(10 * frames < 3_000_000, "{frames}");
}

/// Plays `frames` edits while the file refuses every write, and one more once it takes them again.
fn recorded_through_a_full_disk(frames: u64) -> (Recording, World) {
    let mut game = Game::of(ring());
    game.run(3, 100);
    let good = game.recorder.swap_file(fs::File::open(game.path()).unwrap());
    for number in 1..=frames {
        let frame = frame([build(number, &format!("Halt {number}"))], 100);
        game.world.step(&frame);
        let pushed = game.recorder.push(frame, &mut game.world).and(game.recorder.flush());
        assert!(matches!(pushed, Err(FileError::Io(_))));
    }
    game.recorder.swap_file(good);
    game.run(1, 100);
    game.step(frame([rename(1, "Afterwards")], 100));
    let (bytes, world) = game.finish();
    assert!(in_file(&bytes, verify).unwrap().first_bad_tick.is_none());
    (Recording::from_bytes(bytes).unwrap(), world)
}

#[test]
fn a_disk_that_is_full_for_a_while_costs_no_frame() {
    let (recording, mut world) = recorded_through_a_full_disk(20);
    assert_eq!((recording.frames(), recording.commands()), (25, 21));
    assert_eq!(played_from(&recording, Tick(0)).hash(), world.hash());
}

#[test]
fn a_disk_that_is_full_for_long_leaves_a_gap_and_the_recording_resumes() {
    let (recording, mut world) = recorded_through_a_full_disk(1000);
    assert!(recording.marks().iter().any(|mark| mark.what == Marked::Resumed));
    assert!(matches!(recording.seek(Tick(100_000)), Err(FileError::NotRecorded(_))));
    assert_eq!(played_from(&recording, Tick(0)).hash(), world.hash());
}
