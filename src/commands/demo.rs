//! `demo`: the main job from end to end, as three processes of this same program.

use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;
use std::process::{Child, Command, Stdio};

use serde_json::Value;

use super::recordings::verify;
use super::worlds;
use crate::report::{Exit, Failure, Report, say};
use game_loop::HOME_VARIABLE;
use game_loop::session::LISTENING;

const PEERS: [&str; 3] = ["red", "green", "blue"];

/// A peer, which is ended if the demonstration fails before it has finished.
struct Process(Child);

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

fn start(folder: &Path, peer: usize, arguments: &[&str]) -> io::Result<Process> {
    let name = PEERS[peer];
    let child = Command::new(std::env::current_exe()?)
        .current_dir(folder)
        .env(HOME_VARIABLE, folder)
        .args(arguments)
        .args([
            "--headless",
            "--json",
            "--name",
            name,
            "--bot",
            &peer.to_string(),
            "--record",
            &format!("{name}.ilr"),
        ])
        .stdin(Stdio::null())
        .stdout(Stdio::piped())
        .stderr(if peer == 0 { Stdio::piped() } else { Stdio::null() })
        .spawn();
    child.map(Process)
}

/// Plays the game, passing on what the host says. Returns each peer's result.
fn play(folder: &Path) -> io::Result<Vec<Value>> {
    let length = format!("{}s", generators::DEMO_LENGTH.0);
    let hosting = [
        "host",
        "coast.ilk",
        "--listen",
        "127.0.0.1:0",
        "--wait-for",
        "3",
        "--speed",
        "max",
        "--for",
        &length,
    ];
    let mut peers = vec![start(folder, 0, &hosting)?];
    for line in BufReader::new(peers[0].0.stderr.take().expect("it was piped")).lines() {
        let line = line?;
        // The folder is gone when the demonstration ends, and the invite of no use.
        if !line.starts_with("keeping") && !line.starts_with("invite") {
            say(&format!("  {}: {line}", PEERS[0]));
        }
        if let Some(address) = line.strip_prefix(LISTENING) {
            peers.extend([
                start(folder, 1, &["join", address])?,
                start(folder, 2, &["join", address])?,
            ]);
        }
    }
    let result = |peer: &mut Process| {
        let mut text = String::new();
        peer.0.stdout.take().expect("it was piped").read_to_string(&mut text)?;
        Ok(serde_json::from_str(&text)?)
    };
    peers.iter_mut().map(result).collect()
}

pub(crate) fn demo() -> Result<Report, Failure> {
    let broken = |error: io::Error| Failure {
        exit: Exit::GameLost,
        message: format!("cannot run the peers: {error}"),
    };
    let folder = tempfile::tempdir().map_err(broken)?;
    worlds::demo(&folder.path().join("coast.ilk"))?;
    say("Playing a day of a small railway on three local peers, each with a bot making edits.");
    let results = play(folder.path()).map_err(broken)?;
    let host = &results[0];
    for (name, result) in PEERS.iter().zip(&results) {
        if let Some(error) = result["error"].as_str() {
            let exit =
                if result["desyncs"][0].is_null() { Exit::GameLost } else { Exit::Difference };
            return Err(Failure { exit, message: format!("{name}: {error}") });
        }
        let mut verified = verify::replay(&folder.path().join(format!("{name}.ilr")))?;
        let hash = verified.world.hash().to_string();
        if verified.first_bad_tick.is_some() || result["hash"] != hash || host["hash"] != hash {
            return Err(Failure {
                exit: Exit::Difference,
                message: format!("{name}'s recording does not verify to the host's hash"),
            });
        }
        say(&format!("{name} ended on {}, and its recording verifies.", &hash[..16]));
    }
    let keys =
        ["tick", "frames", "frames_compared", "hash", "trains", "calls", "commands", "rejected"];
    let report =
        keys.into_iter().fold(Report::default(), |report, key| report.with(key, host[key].clone()));
    Ok(report.with("peers", results.len()))
}
