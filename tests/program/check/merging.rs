//! Ledgers in git.

use std::process::Command;

use super::FOLLOWING;
use super::feeds::{move_trip, unblessed};
use crate::sandbox::Sandbox;

fn git(sandbox: &Sandbox, words: &str) -> String {
    let mut command = Command::new("git");
    command
        .args(["-c", "user.name=Test", "-c", "user.email=test@example.org"])
        .args(words.split(' '));
    command
        .env("GIT_CONFIG_GLOBAL", sandbox.path("none"))
        .env_remove("GIT_DIR")
        .env_remove("GIT_INDEX_FILE");
    let output = crate::patience::output(command.current_dir(sandbox.path("")));
    assert!(output.status.success(), "git {words}: {output:?}");
    String::from_utf8(output.stdout).unwrap()
}

/// Makes each edit on a branch of its own and blesses it, and gives the lines that each changes in the ledger.
fn merge(sandbox: &Sandbox, edits: &[&dyn Fn()]) -> Vec<Vec<String>> {
    ["init -b main", "add .", "commit -m first"].into_iter().for_each(|it| drop(git(sandbox, it)));
    let branch = |(number, edit): (usize, &&dyn Fn())| {
        git(sandbox, &format!("switch -c edit-{number} main"));
        edit();
        sandbox.ok("check . --bless");
        let diff = git(sandbox, "diff -U0 -- *.ledger");
        git(sandbox, "commit -am edit");
        diff.lines().skip(4).filter(|it| !it.starts_with("@@")).map(str::to_owned).collect()
    };
    let diffs = edits.iter().enumerate().map(branch).collect();
    (0..edits.len())
        .for_each(|number| drop(git(sandbox, &format!("merge --no-edit edit-{number}"))));
    sandbox.ok("check . --strict");
    diffs
}

#[test]
#[ignore = "needs git"]
fn branches_that_each_retime_a_trip_of_a_feed_change_those_runs_alone_and_merge() {
    for period in ["", "--date 2026-03-10"] {
        let sandbox = &unblessed();
        sandbox.ok(&format!("check feed {period} --bless"));
        let retime = |trip| move || move_trip(sandbox, trip, 2);
        let diffs = merge(sandbox, &[&retime("202"), &retime("101"), &retime("107")]);
        let runs = |diff: &Vec<String>| {
            let mut runs: Vec<_> = diff.iter().map(|it| &it[1..10]).collect();
            runs.dedup();
            runs.join(", ")
        };
        // A shuttle follows the express into the junction, and arrives a moment later.
        let expected = [r#"run "202", run "302""#, r#"run "101""#, r#"run "107""#];
        assert_eq!(diffs.iter().map(runs).collect::<Vec<_>>(), expected);
        assert!(diffs[0][1].contains(" 07:51:30>07:52 "), "{diffs:?}");
    }
}

#[test]
#[ignore = "needs git"]
fn so_do_those_of_a_scenario() {
    let sandbox = &Sandbox::blessed(FOLLOWING);
    let retime = |old, new| move || sandbox.edit("world.toml", old, new);
    merge(sandbox, &[&retime("Mon 08:00", "Mon 07:50"), &retime("Mon 10:00", "Mon 09:50")]);
}
