//! The files that release 1 wrote, against what release 1 did with each of them.
//!
//! Each file in `tests/corpus/release-1` has a list of steps in `expected/`: commands, with the
//! results that release 1 gave. The README there describes a step. Neither is ever made again.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use sim_deterministic::{Author, Command};

use crate::sandbox::{Ended, Sandbox};

/// What the steps of a file must include, by how its name ends. The first that fits applies.
const KINDS: [(&str, &[&str]); 8] = [
    (".ilk", &["run", "convert", "replay diff"]),
    (".ilr", &["run", "convert", "replay info", "replay log", "replay seek", "replay verify"]),
    (".ild", &["replay diff"]),
    (".ledger", &["check"]),
    (".expect.toml", &["check"]),
    (".script.toml", &["run"]),
    (".toml", &["run", "convert", "replay diff"]),
    ("-feed", &["import gtfs", "run"]),
];

fn corpus() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/corpus/release-1")
}

fn names_in(folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(folder).unwrap();
    let mut names: Vec<_> =
        entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

fn files() -> impl Iterator<Item = String> {
    names_in(&corpus()).into_iter().filter(|name| name != "README.md" && name != "expected")
}

fn copy(from: &Path, to: &Path) {
    if from.is_dir() {
        fs::create_dir_all(to).unwrap();
        names_in(from).iter().for_each(|name| copy(&from.join(name), &to.join(name)));
    } else {
        fs::copy(from, to).unwrap();
    }
}

/// The upgrade step that the changelog gives for a scenario that is to run as it did in release 1.
fn keep_ideal(scenario: &Path) {
    let text = fs::read_to_string(scenario).unwrap();
    let (header, line) = ("[company]\n", "signalling = \"ideal\"\n");
    let text = match text.split_once(header) {
        Some((before, after)) => format!("{before}{header}{line}{after}"),
        None => format!("{text}\n{header}{line}"),
    };
    fs::write(scenario, text).unwrap();
}

/// Copies the corpus into a sandbox, with its designs unpacked into `designs/`, and takes the
/// upgrade step for scenarios.
pub(crate) fn furnish(sandbox: &Sandbox) {
    copy(&corpus(), &sandbox.path(""));
    let designs = File::open(corpus().join("expected/designs.zip")).unwrap();
    zip::ZipArchive::new(designs).unwrap().extract(sandbox.path("designs")).unwrap();
    let designs = names_in(&sandbox.path("designs")).into_iter().map(|it| format!("designs/{it}"));
    for scenario in designs.chain(["county.toml", "odd.toml"].map(str::to_owned)) {
        keep_ideal(&sandbox.path(&scenario));
    }
}

const CHANGES: &str = "deliberate-changes.json";

fn expected(name: &str) -> Value {
    let text = fs::read(corpus().join("expected").join(name));
    serde_json::from_slice(&text.unwrap_or_else(|_| panic!("there is no {name}"))).unwrap()
}

/// What release 1 did with a file, but for what is meant to differ.
pub(crate) fn steps_of(file: &str) -> Vec<Value> {
    let mut steps = expected(&format!("{file}.json"));
    for change in expected(CHANGES).as_array().unwrap() {
        if change["files"].as_array().unwrap().contains(&file.into()) {
            for (pointer, now) in change["now"].as_object().unwrap() {
                *steps.pointer_mut(pointer).unwrap() = now.clone();
            }
        }
    }
    serde_json::from_value(steps).unwrap()
}

/// `found` has all that `expected` has. Its objects may have more keys, as later releases add them.
fn assert_holds(found: &Value, expected: &Value, place: &str) {
    match (found, expected) {
        (Value::Object(found), Value::Object(expected)) => {
            for (key, expected) in expected {
                let found = found.get(key).unwrap_or_else(|| panic!("{place}: no key {key:?}"));
                assert_holds(found, expected, &format!("{place}: {key}"));
            }
        }
        (Value::Array(found), Value::Array(expected)) => {
            for (index, (found, expected)) in found.iter().zip(expected).enumerate() {
                assert_holds(found, expected, &format!("{place}[{index}]"));
            }
            assert_eq!(found.len(), expected.len(), "{place}: the length");
        }
        _ => assert_eq!(found, expected, "{place}"),
    }
}

/// A table of calls, with each row's cells under the names of their columns.
fn calls(path: &Path) -> Vec<Value> {
    let mut reader = csv::Reader::from_path(path).unwrap();
    let columns = reader.headers().unwrap().clone();
    let rows = reader.records().map(Result::unwrap);
    rows.map(|row| columns.iter().zip(&row).collect()).collect()
}

/// Has authors take turns to undo or redo their edits, which no command of the program does.
/// Saves the world as `turned.ilk`, and gives the balance after each, or null if it was refused.
fn undo_or_redo(sandbox: &Sandbox, step: &Value, command: &Command) -> Value {
    let path = sandbox.path(step["world"].as_str().unwrap());
    let mut world = replay::open(&path, &mut |_, _| {}).unwrap().world;
    let authors: Vec<u16> = serde_json::from_value(step["authors"].clone()).unwrap();
    let turn =
        |author| world.apply(Author(author), command).ok().map(|()| world.query().balance().0);
    let balances: Vec<_> = authors.into_iter().map(turn).collect();
    replay::save(&mut world, &sandbox.path("turned.ilk")).unwrap();
    json!({ "balances": balances })
}

fn take(sandbox: &Sandbox, step: &Value, place: &str) {
    let found = match step["command"].as_str().unwrap() {
        "undo" => undo_or_redo(sandbox, step, &Command::Undo),
        "redo" => undo_or_redo(sandbox, step, &Command::Redo),
        line => {
            let line = line.replace("import gtfs", "import gtfs --signalling ideal");
            let Ended { code, json, said } = sandbox.start(&line).end();
            assert_eq!(code, step["code"], "{place}: the exit code, after {said:?} and {json}");
            json
        }
    };
    if let Some(name) = step["calls"].as_str() {
        let (expected, mut made) = (calls(&sandbox.path(name)), calls(&sandbox.path("calls.csv")));
        made.truncate(expected.len());
        assert_holds(&made.into(), &expected.into(), &format!("{place}: {name}"));
    }
    assert_holds(&found, &step["gives"], place);
}

/// Takes the steps of every file whose name ends in one of these ways.
fn follow(endings: &[&str]) {
    let sandbox = Sandbox::new();
    furnish(&sandbox);
    for ending in endings {
        let files: Vec<_> = files().filter(|file| file.ends_with(ending)).collect();
        assert!(!files.is_empty(), "no file's name ends in {ending}");
        for file in files {
            for (number, step) in (1..).zip(steps_of(&file)) {
                take(&sandbox, &step, &format!("{file}, step {number}, {}", step["command"]));
            }
        }
    }
}

#[test]
fn every_file_has_its_expectations_and_every_expectation_its_file() {
    for file in files() {
        let kind = KINDS.iter().find(|(ending, _)| file.ends_with(ending));
        let (_, commands) = kind.unwrap_or_else(|| panic!("no test reads {file}"));
        let steps = steps_of(&file);
        for command in *commands {
            let is_it = |step: &Value| step["command"].as_str().unwrap().starts_with(command);
            assert!(steps.iter().any(is_it), "{file} has no step with `{command}`");
        }
    }
    for name in names_in(&corpus().join("expected")).into_iter().filter(|name| name != CHANGES) {
        let file = [".json", ".now.csv", ".csv"].iter().find_map(|it| name.strip_suffix(it));
        assert!(file.is_none_or(|file| corpus().join(file).exists()), "{name} has lost its file");
    }
}

#[test]
fn saves_open_whole_go_on_the_same_and_can_be_undone() {
    follow(&[".ilk"]);
}

#[test]
fn recordings_verify_seek_log_and_go_on_the_same() {
    follow(&[".ilr"]);
}

#[test]
fn desync_reports_name_the_same_fault() {
    follow(&[".ild"]);
}

#[test]
fn ledgers_give_the_same_verdicts() {
    follow(&[".ledger"]);
}

#[test]
fn scenarios_scripts_expectations_and_feeds_mean_the_same() {
    follow(&[".toml", "-feed"]);
}
