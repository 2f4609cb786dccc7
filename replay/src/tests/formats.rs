//! The files of every format version, in `tests/formats/`. Those of a released version are never
//! made again. A program that reads them otherwise has changed the format or the rules.

use std::io::Write;

use sim_deterministic::design::{Company, Piece};
use sim_deterministic::units::{KmPerHour, Permille};

use super::*;

/// The hash that every version's save and recording end on. They are all of the same game, so a
/// migrated state must be the very one that this version makes.
const END: &str = "e5167f10f3e0fadc50b9fd2b8dd29e0630e26ff17c484623b173216b444a6c76";

fn kept(version: u32, extension: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/formats/{version}.{extension}"))
}

#[test]
fn the_save_of_each_version_opens_and_this_version_writes_the_same_contents() {
    for version in 1..=FORMAT_VERSION {
        let mut world = open(&kept(version, "ilk"), &mut |_, _| {}).unwrap().world;
        assert_eq!(world.hash().to_string(), END);
        if version == FORMAT_VERSION {
            let kept = fs::read(kept(version, "ilk")).unwrap();
            assert!(contents(&to_bytes(&mut world).unwrap()) == contents(&kept));
        }
    }
}

#[test]
fn the_recording_of_each_version_verifies_and_has_its_log() {
    for version in 1..=FORMAT_VERSION {
        let path = kept(version, "ilr");
        let mut verified = verify(&path, &mut |_, _| {}).unwrap();
        assert_eq!((verified.first_bad_tick, verified.truncated), (None, false));
        assert_eq!(verified.world.hash().to_string(), END);
        let (recording, mut log) = (Recording::open(&path).unwrap(), Vec::new());
        recording.log(Tick(0)..=recording.last_tick(), &mut |entry| log.push(entry)).unwrap();
        let count = |kind| log.iter().filter(|entry| entry.kind == kind).count();
        let kinds = [EntryKind::Command, EntryKind::Session, EntryKind::Chat, EntryKind::Desync];
        assert_eq!(kinds.map(count), [7, 3, 1, 2]);
    }
}

#[test]
fn the_report_of_each_version_names_its_drill() {
    for version in 1..=FORMAT_VERSION {
        let diff = Diff::of_report(&Report::open(&kept(version, "ild")).unwrap());
        assert_eq!(diff.rerun_agrees, [Some(false), Some(true)]);
        assert_eq!((diff.differences.len(), &*diff.differences[0].field), (1, "motion.speed"));
    }
}

#[test]
#[ignore = "writes the files of a new format version"]
fn write_the_files_of_this_version() {
    let example = Path::new(env!("CARGO_MANIFEST_DIR")).join("../examples/junction.toml");
    // The first version's game had ideal signalling.
    let ideal = tempfile::NamedTempFile::with_suffix(".toml").unwrap();
    let text = fs::read_to_string(example).unwrap();
    fs::write(&ideal, text.replace("[company]", "[company]\nsignalling = 'ideal'")).unwrap();
    let mut world = scenario::read_scenario(ideal.path()).unwrap();
    world.step(&frame([], 7 * 360_000));
    let (train, piece) = (first_train(&world), world.design().nth::<Piece>(0).unwrap().0);
    let commands = [
        build(1, "Alder"),
        rename(1, "Birch"),
        rename(2, "Nowhere"),
        Command::Hold(train, world.tick() + Ticks(9000)),
        Command::SetLimit(piece, KmPerHour(30)),
        Command::SetCompany(Company { brake_factor: Permille(900), ..Company::IDEAL }),
        Command::Remove(vec![station(1).into()]),
    ];
    let mut game = Game::of(world);
    game.recorder.note(Note::Present { author: ADA, name: "Host".into() });
    game.recorder.note(Note::Present { author: Author(2), name: "Guest".into() });
    for (command, ticks) in commands.into_iter().zip([0, 2, 100, 137, 200, 3000, 50]) {
        game.step(frame([command], ticks));
        game.run(10, 200);
        if ticks == 137 {
            game.keyframe();
        }
    }
    game.recorder.note(Note::Chat { name: "Guest".into(), text: "Now a drill".into() });
    let [diverged, reference] = ["Guest", "Host"].map(|name| {
        let mut world = game.world.clone();
        let mut history = StateHistory::new(&mut world, 77);
        world.step(&frame([], 200));
        if name == "Guest" {
            drill(&mut world);
        }
        history.push(&frame([], 200), &mut world);
        history.dump(77, name, &world).unwrap()
    });
    let report =
        fs::read(write_report(game.folder.path(), &diverged, Some(&reference)).unwrap()).unwrap();
    game.run(1, 200);
    game.recorder.note(Note::Desync { tick: diverged.tick(), peers: vec!["Guest".into()] });
    let world = game.world.clone();
    game.resume(&world);
    game.recorder.note(Note::Action { name: "Guest".into(), what: "left".into() });
    game.run(10, 2);
    let (recording, mut world) = game.finish();
    for (extension, bytes) in
        [("ilk", to_bytes(&mut world).unwrap()), ("ilr", recording), ("ild", report)]
    {
        fs::File::create_new(kept(FORMAT_VERSION, extension)).unwrap().write_all(&bytes).unwrap();
    }
    println!("they end on {}", world.hash());
}
