//! `check`, from outside.

mod causes;
mod days;
mod expectations;
mod feeds;
mod files;
mod findings;
mod kept;
mod merging;
mod names;
mod reports;
mod strays;
mod stuck;

use serde_json::Value;

use crate::sandbox::Sandbox;

const SHUTTLE: &str = include_str!("../../../examples/shuttle.toml");
const METRO: &str = include_str!("../../../examples/metro.toml");
const PASSING_LOOP: &str = include_str!("../../../examples/passing-loop.toml");
/// Three trains that follow each other along one track, each on a run of its own.
pub(crate) const FOLLOWING: &str = include_str!("following.toml");

impl Sandbox {
    /// A folder with `world.toml` and its ledger for a day.
    fn blessed(scenario: &str) -> Self {
        let sandbox = Self::new();
        sandbox.write("world.toml", scenario);
        sandbox.ok("check world.toml --for 1d --bless");
        sandbox
    }

    pub(crate) fn text(&self, name: &str) -> String {
        String::from_utf8(self.read(name)).unwrap()
    }

    pub(crate) fn edit(&self, name: &str, old: &str, new: &str) {
        let text = self.text(name);
        assert!(text.contains(old), "{name} lacks {old:?}");
        self.write(name, text.replace(old, new));
    }

    /// The changes for which a check fails.
    fn changes(&self, paths: &str) -> Vec<Value> {
        let json = self.fails(&format!("check {paths}"), 1, "differs from its ledger");
        json["changes"].as_array().unwrap().clone()
    }
}

pub(crate) fn column<'a>(rows: &'a [Value], key: &str) -> Vec<&'a str> {
    rows.iter().map(|row| row[key].as_str().unwrap_or("")).collect()
}

#[cfg(unix)]
#[test]
fn the_golden_ledgers_match_hash_for_hash() {
    let golden = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("hashes/golden");
    let mut script = std::process::Command::new(golden.join("check"));
    let output = crate::patience::output(script.env("INTERLOCK", env!("CARGO_BIN_EXE_interlock")));
    let said = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert!(output.status.success(), "{said}");
    let files = golden.read_dir().unwrap().map(|file| file.unwrap().path());
    let ledgers = files.filter(|path| path.extension().is_some_and(|it| it == "ledger")).count();
    assert!(said.contains(&format!("{ledgers} worlds: {ledgers} passed")), "{said}");
}
