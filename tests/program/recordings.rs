//! The `replay` commands, from outside.

use replay::{Note, Recorder, StateHistory};
use serde_json::json;
use sim_deterministic::units::Ticks;
use sim_deterministic::{Author, Frame, World};

use crate::sandbox::{Sandbox, given};

/// A sandbox with `rings.ilk`, and ten minutes of a bot's edits to it in `game.ilr`.
fn with_a_game() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.ok("generate rings --trains 20 -o rings.ilk");
    sandbox.ok("run rings.ilk --for 10m --bot 2 --record game.ilr --save end.ilk");
    sandbox
}

fn world(sandbox: &Sandbox, name: &str) -> World {
    replay::open(&sandbox.path(name), &mut |_, _| {}).unwrap().world
}

#[test]
fn seeking_gives_a_straight_runs_hash_and_a_world_to_branch_from() {
    let sandbox = with_a_game();
    for time in ["0s", "3m0.37s", "10m"] {
        let sought = sandbox.ok(&format!("replay seek game.ilr --at {time} -o at-{time}.ilk"));
        let straight = sandbox.ok(&format!("run rings.ilk --for {time} --bot 2"));
        assert_eq!((&sought["tick"], &sought["hash"]), (&straight["tick"], &straight["hash"]));
    }
    sandbox.ok("run at-3m0.37s.ilk --for 6m59.63s --bot 2 --save branch.ilk");
    assert_eq!(sandbox.ok("replay diff branch.ilk end.ilk")["differences"], json!([]));
    assert!(sandbox.ok("replay diff game.ilr at-3m0.37s.ilk")["tick"].is_null());
    sandbox.fails("replay seek game.ilr --at 11m", 2, "to day 1 00:10:00.00");
    sandbox.fails("replay seek game.ilr --at 1m -o game.ilr", 2, "also uses it");
}

#[test]
fn info_and_log_count_what_the_run_did() {
    let sandbox = with_a_game();
    let ran = sandbox.ok("run rings.ilk --for 10m --bot 2");
    let [applied, refused] =
        ["commands", "rejected"].map(|key| ran[key].as_u64().unwrap() as usize);
    let info = sandbox.ok("replay info game.ilr");
    assert_eq!((&info["tick"], &info["frames"]), (&ran["tick"], &ran["frames"]));
    assert_eq!(
        (&info["commands"], &info["bytes"]),
        (&json!(applied + refused), &json!(sandbox.read("game.ilr").len()))
    );
    let count = |flags: &str| {
        sandbox.ok(&format!("replay log game.ilr {flags}"))["entries"].as_array().unwrap().len()
    };
    assert!(refused > 0 && applied > 20);
    assert_eq!(
        [count(""), count("--refused"), count("--kind chat")],
        [applied + refused, refused, 0]
    );
    assert_eq!(count("--to 5m") + count("--from 5m0.01s"), applied + refused);
    assert_eq!(sandbox.prose("replay log game.ilr").lines().count(), applied + refused);
    sandbox.fails("replay log game.ilr --from 2m --to 1m", 2, "later than");
}

#[test]
fn what_players_wrote_stays_on_its_own_line_of_the_log() {
    let (sandbox, mut world) = (Sandbox::new(), World::default());
    let mut recorder = Recorder::create(&sandbox.path("chat.ilr"), &mut world).unwrap();
    recorder.note(Note::Present { author: Author(1), name: "Ada".into() });
    recorder.note(Note::Chat { name: "Bob".into(), text: "Hi\u{1b}[2J\nday 1 Ada left".into() });
    recorder.finish(&mut world).unwrap();
    let expected = "day 1 00:00:00.00  <Bob> Hi\u{fffd}[2J\u{fffd}day 1 Ada left\n";
    assert_eq!(sandbox.prose("replay log chat.ilr --player bob"), expected);
    assert_eq!(sandbox.prose("replay log chat.ilr --find LEFT"), expected);
    assert_eq!(sandbox.ok("replay info chat.ilr")["players"], json!(["Ada"]));
}

#[test]
fn two_recordings_part_at_a_drill() {
    let sandbox = with_a_game();
    sandbox.ok("run rings.ilk --for 8m --bot 2 --record short.ilr --frame-ticks 7");
    assert_eq!(sandbox.ok("replay diff game.ilr short.ilr")["compared_at"], 48_000);
    sandbox.ok("run rings.ilk --for 10m --bot 2 --record odd.ilr --drill-desync 200.5s");
    let first_bad =
        &sandbox.fails("replay verify odd.ilr --threads 2", 1, "differs")["first_bad_tick"];
    let diff = sandbox.fails("replay diff game.ilr odd.ilr", 1, "differ at");
    assert_eq!((&diff["tick"], &diff["rerun_agrees_with"]), (first_bad, &json!("a")));
    assert_eq!(diff["differences"][0]["field"], "motion.speed");
    assert!(diff["commands"].as_array().unwrap().iter().all(|command| command["side"] == "both"));
}

#[test]
fn an_older_recording_that_other_rules_lead_elsewhere_is_neither_damaged_nor_a_desync() {
    let sandbox = with_a_game();
    sandbox.ok("run rings.ilk --for 10m --bot 2 --record odd.ilr --drill-desync 200.5s");
    let ends = ["game.ilr", "odd.ilr"].map(|name| {
        let (end, mut bytes) = (world(&sandbox, name).hash().to_string(), sandbox.read(name));
        bytes[12..16].copy_from_slice(&1_u32.to_le_bytes());
        let check = hashes::Hash::of(&bytes[..16]).short();
        bytes[16..24].copy_from_slice(&check);
        sandbox.write(name, bytes);
        end
    });
    assert_eq!(sandbox.ok("replay verify game.ilr")["hash"], ends[0]);
    let verified = sandbox.fails("replay verify odd.ilr", 3, "made under rules version 1");
    assert!(verified["first_bad_tick"].as_i64() >= Some(20_050), "{verified}");
    assert_eq!(sandbox.ok("replay seek odd.ilr --at 10m")["hash"], ends[1]);
}

#[test]
fn a_report_names_the_peer_the_tick_the_train_and_its_speed() {
    let sandbox = with_a_game();
    let mut slowed = None;
    let [odd, standing] = ["Ada", "Bob"].map(|name| {
        let mut world = world(&sandbox, "end.ilk");
        let mut history = StateHistory::new(&mut world, 600);
        let frame = Frame { commands: Vec::new(), ticks: Ticks(2) };
        world.step(&frame);
        slowed.get_or_insert_with(|| {
            let train = world.drill_desync().unwrap();
            format!("train {:?}", world.design().get(train).unwrap().name)
        });
        history.push(&frame, &mut world);
        history.dump(600, name, &world).unwrap()
    });
    replay::write_report(&sandbox.path(""), &odd, Some(&standing)).unwrap();
    let diff = sandbox.fails("replay diff desync-60002-Ada.ild", 1, "differ at tick 60002");
    assert_eq!((&diff["peers"], &diff["tick"]), (&json!(["Ada"]), &json!(60_002)));
    let (found, slowed) = (&diff["differences"][0], slowed.unwrap());
    assert!(
        found["object"] == slowed && found["field"] == "motion.speed" && found["a"] != found["b"]
    );
    let said = sandbox.prose("replay diff desync-60002-Ada.ild");
    for words in ["a: Ada (outvoted)", &slowed, " km/h in a, ", "agrees with Bob, and not with Ada"]
    {
        assert!(said.contains(words), "{said}");
    }
    sandbox.fails("convert desync-60002-Ada.ild -o world.ilk", 2, "it is a desync report");
    sandbox.fails("replay diff game.ilr", 2, "give a second file");
}

#[test]
fn damage_a_cut_and_another_version_are_each_called_what_they_are() {
    let sandbox = with_a_game();
    let good = sandbox.read("game.ilr");
    let recording = replay::Recording::open(&sandbox.path("game.ilr")).unwrap();
    let frames_start = 24 + recording.keyframes().next().unwrap().1 as usize;
    let commands = [
        "verify bad.ilr",
        "info bad.ilr",
        "log bad.ilr",
        "seek bad.ilr --at 5m",
        "diff game.ilr bad.ilr",
    ];
    let mut flipped = good.clone();
    flipped[frames_start + 100] ^= 4;
    let mut other_rules = good.clone();
    other_rules[12] = 200;
    let check = hashes::Hash::of(&other_rules[..16]).short();
    other_rules[16..24].copy_from_slice(&check);
    let ours = sim_deterministic::RULES_VERSION;
    for (bytes, code, words) in [
        (flipped, 2, format!("damaged in the part that starts at byte {frames_start}")),
        (other_rules, 3, format!("rules version 200, and this Interlock has rules version {ours}")),
        (good[..frames_start - 1].to_vec(), 2, "cut off before".to_owned()),
    ] {
        sandbox.write("bad.ilr", bytes);
        commands.iter().for_each(|line| _ = sandbox.fails(&format!("replay {line}"), code, &words));
    }
    sandbox.write("bad.ilr", &good[..good.len() - 200]);
    for line in commands {
        let ended = sandbox.start(&format!("replay {line}")).end();
        assert!(ended.code == 0 && ended.said.contains("is cut off"), "{line}: {}", ended.said);
    }
}

#[test]
fn a_seek_reports_damage_that_it_does_not_need_and_still_gives_its_world() {
    let sandbox = with_a_game();
    let mut bytes = sandbox.read("game.ilr");
    let recording = replay::Recording::open(&sandbox.path("game.ilr")).unwrap();
    let frames_start = 24 + recording.keyframes().next().unwrap().1 as usize;
    bytes[frames_start + 100] ^= 4;
    sandbox.write("bad.ilr", bytes);
    let place = format!("damaged in the part that starts at byte {frames_start}");
    sandbox.fails("replay seek bad.ilr --at 10m -o rescued.ilk", 2, &place);
    assert!(sandbox.ok("replay diff rescued.ilk end.ilk")["tick"].is_null());
}

#[test]
#[ignore = "needs INTERLOCK_RELEASE_BUILD"]
fn debug_and_release_builds_record_the_same_bytes() {
    let program = given("INTERLOCK_RELEASE_BUILD");
    let (debug, mut release) = (Sandbox::new(), Sandbox::new());
    release.program = program;
    let [debug, release] = [debug, release].map(|sandbox| {
        sandbox.ok("generate rings --trains 200 -o rings.ilk");
        sandbox.ok("run rings.ilk --for 1h --bot 1 --record game.ilr");
        assert!(sandbox.ok("replay info game.ilr")["keyframes"].as_u64() > Some(2));
        sandbox.read("game.ilr")
    });
    assert!(debug == release);
}
