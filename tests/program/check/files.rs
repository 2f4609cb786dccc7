//! Finding worlds, and ledgers that are missing, damaged or of another version.

use super::{PASSING_LOOP, SHUTTLE, column};
use crate::sandbox::Sandbox;

#[test]
fn only_blessing_writes_a_ledger_and_it_remembers_its_period() {
    let sandbox = Sandbox::new();
    sandbox.write("world.toml", SHUTTLE);
    let json =
        sandbox.fails("check world.toml", 1, "make one with `interlock check world.toml --bless`");
    assert!(json["failed"] == 1 && !sandbox.path("world.ledger").exists());

    sandbox.ok("check world.toml --for 8h --bless");
    let (world, alone) = (sandbox.ok("check world.toml"), sandbox.ok("run world.toml --for 8h"));
    for key in ["tick", "hash", "outcome_hash", "calls"] {
        assert_eq!(world["worlds"][0][key], alone[key]);
    }
    sandbox.fails("check world.toml --for 9h", 2, "covers 8h");

    let ledger = sandbox.read("world.ledger");
    sandbox.edit("world.toml", "60 km/h", "50 km/h");
    sandbox.changes("world.toml");
    assert_eq!(sandbox.read("world.ledger"), ledger);
    assert_eq!(sandbox.ok("check world.toml --bless")["worlds"][0]["status"], "blessed");
    assert_eq!(sandbox.ok("check world.toml --for 8h --strict")["worlds"][0]["tick"], 2_880_000);
}

#[test]
fn a_folder_gives_its_worlds_and_not_its_scripts_or_other_files() {
    let sandbox = Sandbox::new();
    sandbox.write("notes/Cargo.toml", "[package]\nname = \"x\"");
    sandbox.write("notes/script.toml", include_str!("../../../examples/scripts/bad-morning.toml"));
    sandbox.fails("check notes", 2, "no worlds found");
    sandbox.fails("check nowhere", 2, "cannot read \"nowhere\"");

    sandbox.write("a.toml", SHUTTLE);
    sandbox.write("deep/er/b.toml", PASSING_LOOP);
    sandbox.write(".hidden/c.toml", SHUTTLE);
    sandbox.ok("run a.toml --for 24000.55s --save deep/saved.ilk --record deep/recorded.ilr");
    sandbox.ok("check . a.toml --for 7h --bless");
    let json = sandbox.ok("check . --strict");
    let worlds = column(json["worlds"].as_array().unwrap(), "world");
    assert_eq!(worlds, ["./a.toml", "./deep/er/b.toml", "./deep/recorded.ilr", "./deep/saved.ilk"]);

    // A world that has been emptied is no scenario, but its ledger says that it was one.
    sandbox.write("a.toml", "");
    let json = sandbox.fails("check .", 2, "holds no tables");
    assert_eq!((&json["passed"], &json["failed"]), (&3.into(), &1.into()));
}

#[test]
fn a_flipped_byte_is_damage_with_its_line_and_never_a_change() {
    let sandbox = Sandbox::blessed(SHUTTLE);
    let mut bytes = sandbox.read("world.ledger");
    let at = sandbox.text("world.ledger").find("\ncycle ").unwrap() + 14;
    let line = 1 + bytes[..at].iter().filter(|&&byte| byte == b'\n').count();
    bytes[at] ^= 1;
    sandbox.write("world.ledger", bytes);
    let json = sandbox.fails("check world.toml", 2, &format!("is damaged at line {line}"));
    assert_eq!(json["changes"].as_array().unwrap().len(), 0);
    assert_eq!(sandbox.ok("check world.toml --bless")["worlds"][0]["tick"], 8_640_000);
}

#[test]
fn another_rules_version_is_reported_with_both_numbers() {
    let sandbox = Sandbox::blessed(SHUTTLE);
    let line = sandbox.text("world.ledger").lines().nth(1).unwrap().to_owned();
    let digits = hashes::Hash::of(b"rules 999").to_string();
    sandbox.edit("world.ledger", &line, &format!("rules 999 ;{}", &digits[..6]));
    let ours = sim_deterministic::RULES_VERSION;
    sandbox.fails(
        "check world.toml",
        3,
        &format!("rules version 999, and this Interlock has rules version {ours}"),
    );
}

#[test]
fn too_many_calls_are_refused_before_any_is_made() {
    let sandbox = Sandbox::new();
    sandbox.ok("generate rings --trains 100 -o rings.ilk");
    sandbox.fails("check rings.ilk --for 366d --bless", 2, "give a shorter --for");
}

#[test]
fn a_report_never_replaces_a_world_or_a_ledger() {
    let sandbox = Sandbox::blessed(SHUTTLE);
    for path in ["world.toml", "world.ledger"] {
        sandbox.fails(&format!("check world.toml --html {path}"), 2, "also uses it");
    }
    sandbox.fails("check world.toml --junit no/such.xml", 2, "folder does not exist");
    sandbox.fails("check world.toml --for 367d", 2, "at most 366d");
    sandbox.ok("check world.toml --strict");
}
