//! The files that each release wrote, against what that release did with them.
//!
//! Each file in a folder of `tests/corpus` has a list of steps in `expected/`: commands, with the
//! results that its release gave. `tests/corpus/README.md` describes a step. Neither is ever made
//! again. `library` has the steps that are no command of the program.

mod library;

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::sandbox::{Ended, Sandbox};

/// What the steps of a file must include, by how its name ends. The first that fits applies.
const KINDS: [(&str, &[&str]); 12] = [
    (".ilk", &["run", "convert", "replay diff"]),
    (".ilr", &["run", "convert", "replay info", "replay log", "replay seek", "replay verify"]),
    (".ild", &["replay diff"]),
    (".ledger", &["check"]),
    (".track", &["convert", "replay diff"]),
    (".expect.toml", &["check"]),
    (".script.toml", &["run"]),
    (".toml", &["run", "convert", "replay diff"]),
    ("-feed", &["import gtfs", "run"]),
    (".osm", &["import osm", "replay diff"]),
    (".pmtiles", &["ground"]),
    (".style.txt", &["ground"]),
];

const CHANGES: &str = "deliberate-changes.json";

/// One release's files, and the changelog's upgrade steps that keep them as they were.
pub(crate) struct Release {
    name: &'static str,
    /// Edits the copy in a sandbox.
    upgrade_files: fn(&Sandbox),
    upgrade_command: fn(&str) -> String,
}

pub(crate) const RELEASE_1: Release = Release {
    name: "release-1",
    upgrade_files: keep_ideal,
    upgrade_command: |line| line.replace("import gtfs", "import gtfs --signalling ideal"),
};

pub(crate) const RELEASE_2: Release =
    Release { name: "release-2", upgrade_files: |_| {}, upgrade_command: str::to_owned };

const RELEASES: [Release; 2] = [RELEASE_1, RELEASE_2];

/// The upgrade step for scenarios that are to run as they did in release 1.
fn keep_ideal(sandbox: &Sandbox) {
    let designs = names_in(&sandbox.path("designs")).into_iter().map(|it| format!("designs/{it}"));
    for scenario in designs.chain(["county.toml", "odd.toml"].map(str::to_owned)) {
        let text = String::from_utf8(sandbox.read(&scenario)).unwrap();
        let (header, line) = ("[company]\n", "signalling = \"ideal\"\n");
        let text = match text.split_once(header) {
            Some((before, after)) => format!("{before}{header}{line}{after}"),
            None => format!("{text}\n{header}{line}"),
        };
        sandbox.write(&scenario, text);
    }
}

fn names_in(folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(folder).unwrap();
    let mut names: Vec<_> =
        entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

fn copy(from: &Path, to: &Path) {
    if from.is_dir() {
        fs::create_dir_all(to).unwrap();
        names_in(from).iter().for_each(|name| copy(&from.join(name), &to.join(name)));
    } else {
        fs::copy(from, to).unwrap();
    }
}

fn corpus() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/corpus")
}

impl Release {
    fn path(&self, name: &str) -> PathBuf {
        corpus().join(self.name).join(name)
    }

    fn files(&self) -> impl Iterator<Item = String> {
        let names = names_in(&self.path("")).into_iter();
        names.filter(|name| name != "README.md" && name != "expected")
    }

    /// Copies its files into a sandbox, with its designs extracted into `designs/`, and upgrades them.
    pub(crate) fn furnish(&self, sandbox: &Sandbox) {
        copy(&self.path(""), &sandbox.path(""));
        let designs = File::open(self.path("expected/designs.zip")).unwrap();
        zip::ZipArchive::new(designs).unwrap().extract(sandbox.path("designs")).unwrap();
        (self.upgrade_files)(sandbox);
    }

    fn expected(&self, name: &str) -> Value {
        let text = fs::read(self.path("expected").join(name));
        let text = text.unwrap_or_else(|_| panic!("{} has no {name}", self.name));
        serde_json::from_slice(&text).unwrap()
    }

    /// What it did with a file, but for what is meant to differ.
    pub(crate) fn steps_of(&self, file: &str) -> Vec<Value> {
        let mut steps = self.expected(&format!("{file}.json"));
        for change in self.expected(CHANGES).as_array().unwrap() {
            if change["files"].as_array().unwrap().contains(&file.into()) {
                for (pointer, now) in change["now"].as_object().unwrap() {
                    *steps.pointer_mut(pointer).unwrap() = now.clone();
                }
            }
        }
        serde_json::from_value(steps).unwrap()
    }

    fn take(&self, sandbox: &Sandbox, step: &Value, place: &str) {
        let found = library::take(&sandbox.path(""), step).unwrap_or_else(|| {
            let line = (self.upgrade_command)(step["command"].as_str().unwrap());
            let Ended { code, json, said } = sandbox.start(&line).end();
            assert_eq!(code, step["code"], "{place}: the exit code, after {said:?} and {json}");

            json
        });
        if let Some(name) = step["calls"].as_str() {
            let [expected, mut made] = [name, "calls.csv"].map(|it| calls(&sandbox.path(it)));
            made.truncate(expected.len());
            assert_holds(&made.into(), &expected.into(), &format!("{place}: {name}"));
        }
        assert_holds(&found, &step["gives"], place);
    }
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

/// Takes the steps of every file whose name ends in one of these ways.
fn follow(endings: &[&str]) {
    for ending in endings {
        let is_there = RELEASES.iter().flat_map(Release::files).any(|it| it.ends_with(ending));
        assert!(is_there, "no file's name ends in {ending}");
    }
    for release in RELEASES {
        let sandbox = Sandbox::new();
        release.furnish(&sandbox);
        for file in release.files().filter(|file| endings.iter().any(|it| file.ends_with(it))) {
            for (number, step) in (1..).zip(release.steps_of(&file)) {
                let place = format!("{}/{file}, step {number}, {}", release.name, step["command"]);
                release.take(&sandbox, &step, &place);
            }
        }
    }
}

#[test]
fn every_file_has_its_expectations_and_every_expectation_its_file() {
    let folders = names_in(&corpus()).into_iter().filter(|name| name != "README.md");
    assert_eq!(Vec::from_iter(folders), RELEASES.map(|release| release.name));
    for release in RELEASES {
        for file in release.files() {
            let kind = KINDS.iter().find(|(ending, _)| file.ends_with(ending));
            let (_, commands) = kind.unwrap_or_else(|| panic!("no test reads {file}"));
            let steps = release.steps_of(&file);
            for command in *commands {
                let is_it = |step: &Value| step["command"].as_str().unwrap().starts_with(command);
                assert!(steps.iter().any(is_it), "{file} has no step with `{command}`");
            }
        }
        for name in names_in(&release.path("expected")).into_iter().filter(|it| it != CHANGES) {
            let file = [".json", ".now.csv", ".csv"].iter().find_map(|it| name.strip_suffix(it));
            assert!(
                file.is_none_or(|file| release.path(file).exists()),
                "{name} has lost its file"
            );
        }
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
fn ledgers_give_the_same_verdicts_on_their_kept_track() {
    follow(&[".ledger", ".track"]);
}

#[test]
fn scenarios_scripts_expectations_feeds_and_extracts_mean_the_same() {
    follow(&[".toml", "-feed", ".osm"]);
}

#[test]
fn archives_and_styles_give_the_same_ground() {
    follow(&[".pmtiles", ".style.txt"]);
}
