//! A folder to run the program in.

use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use serde_json::Value;

use crate::patience::waiting_on;

pub(crate) struct Sandbox {
    folder: tempfile::TempDir,
    pub(crate) program: PathBuf,
    /// The command that the program is run by way of, if any.
    pub(crate) launcher: Vec<String>,
    /// What is added to the program's environment, which has no display unless one is given here.
    pub(crate) variables: Vec<(&'static str, String)>,
}

pub(crate) struct Ended {
    pub(crate) code: i32,
    pub(crate) json: Value,
    pub(crate) said: String,
}

/// A running program, which is ended if its test fails first.
pub(crate) struct Running(Option<Child>);

/// The path in an environment variable that an ignored test needs.
pub(crate) fn given(variable: &str) -> PathBuf {
    std::env::var_os(variable).unwrap_or_else(|| panic!("this test needs {variable}")).into()
}

impl Sandbox {
    pub(crate) fn new() -> Self {
        Self {
            folder: tempfile::tempdir().unwrap(),
            program: env!("CARGO_BIN_EXE_interlock").into(),
            launcher: Vec::new(),
            variables: vec![("SDL_VIDEO_DRIVER", "x11".to_owned())],
        }
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub(crate) fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    pub(crate) fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), bytes).unwrap();
    }

    /// Starts the program with `--json` and the words of `line`.
    pub(crate) fn start(&self, line: &str) -> Running {
        let mut words = self.launcher.iter().map(Path::new).chain([self.program.as_path()]);
        let mut command = Command::new(words.next().unwrap());
        command.args(words);
        command.args(line.split_whitespace()).arg("--json").current_dir(self.folder.path());
        command.env("INTERLOCK_HOME", self.path("home"));
        command.env_remove("DISPLAY").envs(self.variables.iter().cloned());
        Running(Some(
            command
                .stdin(Stdio::piped())
                .stdout(Stdio::piped())
                .stderr(Stdio::piped())
                .spawn()
                .unwrap(),
        ))
    }

    pub(crate) fn ok(&self, line: &str) -> Value {
        self.start(line).ok()
    }

    /// The command fails with this code, and its message holds these words.
    pub(crate) fn fails(&self, line: &str, code: i32, words: &str) -> Value {
        self.start(line).fails(code, words)
    }

    /// What the program prints without `--json`.
    pub(crate) fn prose(&self, line: &str) -> String {
        let mut command = Command::new(&self.program);
        command.args(line.split_whitespace()).current_dir(self.folder.path());
        String::from_utf8(crate::patience::output(&mut command).stdout).unwrap()
    }

    /// The world in a save.
    pub(crate) fn world(&self, name: &str) -> sim_deterministic::World {
        replay::open(&self.path(name), &mut |_, _| {}).unwrap().world
    }

    /// The rows of a CSV file, without its header.
    pub(crate) fn rows(&self, name: &str) -> Vec<csv::StringRecord> {
        csv::Reader::from_path(self.path(name)).unwrap().records().map(Result::unwrap).collect()
    }
}

impl Running {
    /// Waits for a line of standard error that holds `words`, and returns what follows them.
    pub(crate) fn hear(&mut self, words: &str) -> String {
        let child = self.0.as_mut().unwrap();
        let id = child.id();
        let mut lines = BufReader::with_capacity(1, child.stderr.as_mut().unwrap()).lines();
        waiting_on(id, || {
            let heard = lines.find_map(|line| Some(line.unwrap().split_once(words)?.1.to_owned()));
            heard.unwrap_or_else(|| panic!("never said {words:?}"))
        })
    }

    pub(crate) fn tell(&mut self, line: &str) {
        writeln!(self.0.as_mut().unwrap().stdin.as_mut().unwrap(), "{line}").unwrap();
    }

    #[cfg(unix)]
    pub(crate) fn is_running(&mut self) -> bool {
        self.0.as_mut().unwrap().try_wait().unwrap().is_none()
    }

    #[cfg(unix)]
    pub(crate) fn signal(&self, name: &str) {
        assert!(crate::patience::signal(self.0.as_ref().unwrap().id(), name));
    }

    pub(crate) fn end(mut self) -> Ended {
        let child = self.0.take().unwrap();
        let output = waiting_on(child.id(), || child.wait_with_output()).unwrap();
        let said = String::from_utf8(output.stderr).unwrap();
        let json =
            serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("no JSON: {said}"));
        Ended { code: output.status.code().unwrap(), json, said }
    }

    pub(crate) fn ok(self) -> Value {
        let Ended { code, json, said } = self.end();
        assert_eq!(code, 0, "{said}");
        json
    }

    pub(crate) fn fails(self, expected: i32, words: &str) -> Value {
        let Ended { code, json, said } = self.end();
        assert!(
            code == expected && said.contains(words),
            "exit {code}, wanted {expected} and {words:?}: {said}"
        );
        assert!(
            json["error"].as_str().unwrap().contains(words) && !said.contains('\u{1b}'),
            "{json}"
        );
        json
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        if let Some(child) = &mut self.0 {
            let _ = child.kill().and_then(|()| child.wait());
        }
    }
}
