//! Files that no world accounts for, and files that blessing must leave alone.

use super::{SHUTTLE, column};
use crate::sandbox::Sandbox;

const EXPECT: &str = "[[expect]]\nfleet = 1\n";

impl Sandbox {
    fn remove(&self, name: &str) {
        std::fs::remove_file(self.path(name)).unwrap();
    }
}

#[test]
fn a_misnamed_file_of_expectations_is_an_error_in_a_folder_and_beside_a_world() {
    let sandbox = Sandbox::blessed(SHUTTLE);
    let slips = [
        "world.expects.toml",
        "world.expectations.toml",
        "world.expcet.toml",
        "world-expect.toml",
        "world_expect.toml",
        "worldexpect.toml",
        "world.expect",
        "world.expect.yaml",
        "world.expect.toml.txt",
        "world.expect.toml.toml",
        "world.toml.expect.toml",
        "wrold.expect.toml",
        "expect.toml",
    ];
    // Some file systems take these for the right name.
    let in_another_case = ["World.expect.toml", "world.EXPECT.TOML"];
    let minds_case = !sandbox.path("WORLD.toml").exists();
    for name in slips.into_iter().chain(in_another_case.into_iter().filter(|_| minds_case)) {
        sandbox.write(name, EXPECT);
        for path in [".", "world.toml", "world.toml --bless"] {
            sandbox.fails(
                &format!("check {path}"),
                2,
                &format!("{name}\" looks like expectations"),
            );
        }
        sandbox.remove(name);
    }
    sandbox.write("targets.toml", EXPECT);
    sandbox.fails("check .", 2, "targets.toml\" looks like expectations");
    sandbox.remove("targets.toml");
    sandbox.write("world.expects.toml", "[[expects]]");
    sandbox.fails("check world.toml", 2, "rename it to \"world.expect.toml\"");
}

#[test]
fn other_files_that_speak_of_expecting_are_left_alone() {
    let sandbox = Sandbox::blessed(SHUTTLE);
    for name in ["world.expect.toml", "world.expect.toml~", "world.expect.toml.bak"] {
        sandbox.write(name, EXPECT);
    }
    for name in
        ["expected.csv", "world.expected.json", "expectations.md", "login.expect", "cash.ledger"]
    {
        sandbox.write(name, "text");
    }
    sandbox.write("as-expected.toml", include_str!("../../../examples/scripts/bad-morning.toml"));
    assert_eq!(sandbox.ok("check .")["passed"], 1);

    sandbox.write("world-2.toml", format!("{SHUTTLE}{EXPECT}"));
    sandbox.write("world-2.expect.toml", EXPECT);
    sandbox.write("world-2.expects.toml", EXPECT);
    assert_eq!(sandbox.ok("check world.toml")["passed"], 1);
}

#[test]
fn a_ledger_whose_world_is_gone_fails_in_one_shard_and_is_never_deleted() {
    let sandbox = Sandbox::blessed(SHUTTLE);
    sandbox.write("gone.ledger", sandbox.read("world.ledger"));
    for flags in ["", "--bless", "--shard 2/2"] {
        let json = sandbox.fails(&format!("check . {flags}"), 1, "\"./gone.ledger\" has no world");
        assert_eq!(column(json["worlds"].as_array().unwrap(), "status").last(), Some(&"failed"));
    }
    sandbox.ok("check . --shard 1/2");
    sandbox.ok("check world.toml");
}

#[test]
fn a_folder_of_ledgers_may_serve_worlds_that_are_not_checked() {
    let sandbox = Sandbox::new();
    for name in ["north/a.toml", "north/b.toml", "south/c.toml"] {
        sandbox.write(name, SHUTTLE);
    }
    sandbox.write("kept/README", "");
    sandbox.ok("check north south --ledgers kept --for 1h --bless");
    sandbox.ok("check north/a.toml --for 1h --bless");
    for paths in ["north", "south", "north/b.toml", "."] {
        sandbox.ok(&format!("check {paths} --ledgers kept"));
    }
    sandbox.remove("north/b.toml");
    for paths in ["north", "north south", "."] {
        sandbox.fails(&format!("check {paths} --ledgers kept"), 1, "b.ledger\" has no world");
    }
    sandbox.ok("check north/a.toml --ledgers kept");
}

#[test]
fn blessing_leaves_a_newer_ledger_and_another_programs_file_as_they_are() {
    let sandbox = Sandbox::blessed(SHUTTLE);
    let ledger = sandbox.text("world.ledger");
    let with_line = |place: usize, text: &str| {
        let digits = hashes::Hash::of(text.as_bytes()).to_string();
        ledger.replace(ledger.lines().nth(place).unwrap(), &format!("{text} ;{}", &digits[..6]))
    };
    let newer = with_line(1, "rules 999");
    for (text, code, words) in [
        (with_line(0, "interlock ledger 999"), 3, "format version 999"),
        (format!("<<<<<<< ours\n{ledger}=======\n{newer}>>>>>>> theirs\n"), 3, "rules version 999"),
        (newer, 3, "rules version 999"),
        ("2026-03-10 Tickets\n  Income  -12\n".to_owned(), 2, "is not a ledger"),
    ] {
        sandbox.write("world.ledger", &text);
        sandbox.fails("check world.toml --bless", code, words);
        assert_eq!(sandbox.text("world.ledger"), text);
    }
    for text in [with_line(1, "rules 0"), format!("<<<<<<< ours\n{ledger}"), String::new()] {
        sandbox.write("world.ledger", text);
        sandbox.ok("check world.toml --for 1d --bless");
        assert_eq!(sandbox.text("world.ledger"), ledger);
    }
}
