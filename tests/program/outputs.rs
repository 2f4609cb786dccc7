//! What a command may replace, and what is written when it is interrupted or a disk fills.

use crate::sandbox::Sandbox;

const SHUTTLE: &str = include_str!("../../examples/shuttle.toml");

/// Each command is refused with these words, and leaves the file as it was.
fn assert_kept(sandbox: &Sandbox, file: &str, words: &str, commands: &[&str]) {
    let before = sandbox.read(file);
    for command in commands {
        sandbox.fails(command, 2, words);
        assert!(sandbox.read(file) == before, "{command}");
    }
}

#[test]
fn a_scenario_that_a_person_wrote_is_never_rewritten() {
    let sandbox = Sandbox::new();
    sandbox.write("m.toml", SHUTTLE);
    sandbox.ok("run m.toml --for 1s --record m.ilr");
    sandbox.ok("convert m.toml -o plain.toml");
    let plain = String::from_utf8(sandbox.read("plain.toml")).unwrap();
    for text in [
        SHUTTLE.to_owned(),
        format!("# Mine\n{plain}"),
        format!("{plain}\n[[expect]]\nno_deadlock = true\n"),
    ] {
        sandbox.write("m.toml", text);
        let commands = [
            "convert m.toml -o m.toml",
            "convert plain.toml -o ./m.toml",
            "run m.toml --for 1s --save m.toml",
            "estimate m.toml -o m.toml",
            "generate demo -o m.toml",
            "replay seek m.ilr --at 0s -o m.toml",
        ];
        assert_kept(&sandbox, "m.toml", "written by hand", &commands);
    }
}

#[test]
fn a_command_can_be_run_again_over_its_own_output() {
    let sandbox = Sandbox::new();
    sandbox.write("m.toml", SHUTTLE);
    let feed = concat!(env!("CARGO_MANIFEST_DIR"), "/hashes/golden/valley");
    for command in [
        "convert m.toml -o a.toml",
        "generate demo -o b.toml",
        "generate rings --trains 10 -o c.toml",
        &format!("import gtfs {feed} --date 2026-03-10 -o d.toml"),
        "run b.toml --for 1h --bot 1 --save e.toml",
        "run b.toml --for 1h --bot 1 --save e.ilk --record e.ilr --calls e.csv",
        "convert e.ilr -o e.ilk",
        "generate demo -o plain",
    ] {
        assert_eq!(sandbox.ok(command)["hash"], sandbox.ok(command)["hash"]);
    }
}

#[test]
fn a_name_must_say_what_the_file_holds_and_no_other_kind_is_replaced() {
    let sandbox = Sandbox::new();
    sandbox.ok("generate demo -o w.ilk");
    sandbox.write("feed.zip", "a feed");
    assert_kept(
        &sandbox,
        "feed.zip",
        "ends in .ilk",
        &["convert w.ilk -o feed.zip", "run w.ilk --for 1s --save feed.zip"],
    );
    assert_kept(&sandbox, "feed.zip", "ends in .ilr", &["run w.ilk --for 1s --record feed.zip"]);
    assert_kept(
        &sandbox,
        "feed.zip",
        "another kind",
        &["run w.ilk --for 1s --calls feed.zip", "check w.ilk --html feed.zip"],
    );
    sandbox.fails("convert w.ilk -o new.zip", 2, "ends in .ilk");
    assert!(!sandbox.path("new.zip").exists());

    sandbox.ok("convert w.ilk -o evening");
    assert_kept(
        &sandbox,
        "evening",
        "it is a save",
        &["run w.ilk --for 1s --calls evening", "run w.ilk --for 1s --record evening"],
    );
    sandbox.write("notes", "mine");
    assert_kept(&sandbox, "notes", "another program's", &["convert w.ilk -o notes"]);
}

#[test]
fn a_new_world_does_not_replace_one_that_players_have_built_in() {
    let sandbox = Sandbox::new();
    sandbox.write("w.toml", SHUTTLE);
    sandbox.write(
        "script.toml",
        "[[command]]\nat = \"Mon 00:01\"\nrename = { train = \"Tram\", to = \"Ours\" }\n",
    );
    assert_eq!(sandbox.ok("run w.toml --for 2m --script script.toml --save w.ilk")["commands"], 1);
    let feed = concat!(env!("CARGO_MANIFEST_DIR"), "/hashes/golden/valley");
    let import = format!("import gtfs {feed} --date 2026-03-10 -o w.ilk");
    let commands = ["generate demo -o w.ilk", "generate rings --trains 10 -o w.ilk", &import];
    assert_kept(&sandbox, "w.ilk", "players have built in", &commands);
}

#[test]
fn a_save_of_a_newer_version_is_not_replaced() {
    let sandbox = Sandbox::new();
    sandbox.ok("generate demo -o w.ilk");
    let mut newer = sandbox.read("w.ilk");
    newer[8] = 99;
    let checksum = hashes::Hash::of(&newer[..16]).short();
    newer[16..24].copy_from_slice(&checksum);
    sandbox.write("newer.ilk", &newer);
    sandbox.fails("convert w.ilk -o newer.ilk", 3, "format version 99");
    assert!(sandbox.read("newer.ilk") == newer);
}

#[test]
#[cfg(unix)]
fn an_interrupted_run_writes_every_output_up_to_its_tick_and_does_not_pass_for_whole() {
    for signal in ["INT", "TERM"] {
        let sandbox = Sandbox::new();
        sandbox.write("m.toml", SHUTTLE);
        let run =
            sandbox.start("run m.toml --for 30000d --save s.ilk --record r.ilr --calls c.csv");
        crate::patience::until("a morning", || {
            replay::Recording::open(&sandbox.path("r.ilr"))
                .is_ok_and(|it| it.last_tick().0 > 8 * 360_000)
        });
        run.signal(signal);
        let result = run.fails(130, "interrupted at");
        assert_eq!(sandbox.ok("convert s.ilk -o copy.ilk")["hash"], result["hash"]);
        let verified = sandbox.ok("replay verify r.ilr");
        assert_eq!((&verified["hash"], &verified["truncated"]), (&result["hash"], &false.into()));
        assert!(result["calls"] == sandbox.rows("c.csv").len() && result["calls"] != 0);
        assert_eq!(std::fs::read_dir(sandbox.path("")).unwrap().count(), 5);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_live_recording_goes_on_with_nothing_missing_when_a_full_disk_has_room_again() {
    let mut sandbox = Sandbox::new();
    let namespace = crate::namespace::Namespace::around(&mut sandbox);
    let (mut host, _) =
        crate::co_op::host(&sandbox, "--console --speed 100 --bot 1 --record small/game.ilr");
    host.hear("playing: ");
    std::fs::write(namespace.small("filler"), vec![1; 2 << 20]).unwrap_err();
    assert!(host.hear("cannot write the recording").contains("No space left"));
    host.tell("say while it was full");
    host.hear("while it was full");
    std::fs::remove_file(namespace.small("filler")).unwrap();
    host.hear("again");
    host.tell("stop");
    let (played, verified) = (host.ok(), sandbox.ok("replay verify small/game.ilr"));
    assert_eq!((&verified["hash"], &verified["frames"]), (&played["hash"], &played["frames"]));
    assert!(sandbox.ok("replay log small/game.ilr").to_string().contains("while it was full"));

    std::fs::write(namespace.small("filler"), vec![1; 900 << 10]).unwrap();
    sandbox.fails("run rings.ilk --for 7d --record small/run.ilr", 2, "No space left");
}
