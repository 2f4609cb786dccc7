//! Running whole programs, and what they use.

use std::io::Seek;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::thread;
use std::time::{Duration, Instant};

use serde_json::Value;

use crate::Outcome;

/// What a process has used.
#[derive(Clone, Default)]
pub(crate) struct Used {
    pub(crate) cpu_seconds: f64,
    pub(crate) wall_seconds: f64,
    pub(crate) peak_mib: f64,
    /// What it printed, if that is JSON.
    pub(crate) result: Value,
}

/// Runs a program to its end, and reads what it used from Linux's `/proc` as it goes.
pub(crate) fn used_by(command: &mut Command) -> Outcome<Used> {
    let (mut output, began) = (tempfile::tempfile()?, Instant::now());
    let started = command.stdout(output.try_clone()?).spawn();
    let mut child = started.map_err(|error| format!("{:?}: {error}", command.get_program()))?;
    let (mut used, folder) = (Used::default(), format!("/proc/{}", child.id()));
    let number = |text: Option<&str>| text.and_then(|text| text.parse::<f64>().ok());
    loop {
        let status = std::fs::read_to_string(format!("{folder}/status"))?;
        let mut peak = status.split_whitespace().skip_while(|word| *word != "VmHWM:");
        used.peak_mib = number(peak.nth(1)).map_or(used.peak_mib, |kib| kib / 1024.0);
        if status.contains("zombie") {
            break;
        }
        thread::sleep(Duration::from_millis(20));
    }
    used.wall_seconds = began.elapsed().as_secs_f64();
    // User and system time, its own and its children's, in hundredths of a second.
    let stat = std::fs::read_to_string(format!("{folder}/stat"))?;
    let times = stat.rsplit(") ").next().unwrap_or_default().split(' ').skip(11).take(4);
    used.cpu_seconds = times.filter_map(|time| number(Some(time))).sum::<f64>() / 100.0;
    output.rewind()?;
    used.result = serde_json::from_reader(output).unwrap_or_default();
    match child.wait()?.success() {
        true => Ok(used),
        false => Err(format!("{command:?} failed").into()),
    }
}

/// A build of `interlock`.
#[derive(Clone, Copy)]
pub(crate) enum Build {
    Release1,
    Present,
}

impl Build {
    pub(crate) fn command(self) -> Outcome<Command> {
        Ok(Command::new(match self {
            Self::Release1 => given("INTERLOCK_RELEASE_1")?,
            Self::Present => env!("CARGO_BIN_EXE_interlock").into(),
        }))
    }

    /// The world that a command writes, when `complete` has given it its arguments.
    pub(crate) fn write(
        self,
        complete: impl FnOnce(&mut Command) -> &mut Command,
    ) -> Outcome<WorldFile> {
        let folder = tempfile::tempdir()?;
        let path = folder.path().join("world.ilk");
        used_by(complete(&mut self.command()?).arg("-o").arg(&path))?;
        Ok(WorldFile { _folder: folder, path })
    }

    pub(crate) fn run(self, world: &WorldFile, flags: &str) -> Outcome<Used> {
        used_by(self.command()?.args(["run", "--json"]).arg(&world.path).args(flags.split(' ')))
    }
}

pub(crate) struct WorldFile {
    _folder: tempfile::TempDir,
    pub(crate) path: PathBuf,
}

fn given(variable: &str) -> Outcome<PathBuf> {
    Ok(std::env::var_os(variable).ok_or_else(|| format!("{variable} is not set"))?.into())
}

/// One of the published feeds and extracts.
pub(crate) fn published(name: impl AsRef<Path>) -> Outcome<PathBuf> {
    Ok(given("INTERLOCK_TEST_DATA")?.join(name))
}

/// Makes several runs in turn, so many times over, and gives the quickest of each. The first two
/// are release 1's and the present build's of one world, and must have made the same calls.
pub(crate) fn side_by_side<const N: usize>(
    rounds: u32,
    runs: [(Build, &WorldFile, &str); N],
) -> Outcome<[Used; N]> {
    let mut best: [Option<Used>; N] = [const { None }; N];
    for _ in 0..rounds {
        for (best, (build, world, flags)) in best.iter_mut().zip(runs) {
            let used = build.run(world, flags)?;
            best.take_if(|best| used.wall_seconds < best.wall_seconds);
            best.get_or_insert(used);
        }
    }
    let best = best.map(Option::unwrap_or_default);
    for key in ["outcome_hash", "calls", "passengers"] {
        let [old, new] = [&best[0].result[key], &best[1].result[key]];
        if old != new || best[0].result.is_null() {
            return Err(format!("release 1 gives the {key} {old}, and this build {new}").into());
        }
    }
    Ok(best)
}
