//! Stepping a world as `interlock run` does, against the clock.

use std::num::NonZeroUsize;
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use cpu_time::ProcessTime;
use game_loop::{Stepper, Watcher};
use sim_deterministic::units::{Seconds, Ticks};
use sim_deterministic::{Activity, Engine, Events, World};

use crate::Outcome;

pub(crate) struct Nobody;

impl Watcher for Nobody {
    fn stepped(&mut self, _: &World, _: &Events) -> std::io::Result<()> {
        Ok(())
    }
}

/// In seconds.
#[derive(Clone, Copy)]
pub(crate) struct Taken {
    pub(crate) cpu: f64,
    pub(crate) wall: f64,
}

pub(crate) fn timed(work: impl FnOnce() -> Outcome) -> Outcome<Taken> {
    let (cpu, wall) = (ProcessTime::now(), Instant::now());
    work()?;
    Ok(Taken { cpu: cpu.elapsed().as_secs_f64(), wall: wall.elapsed().as_secs_f64() })
}

pub(crate) fn median_of_three(mut measure: impl FnMut() -> Outcome<Taken>) -> Outcome<Taken> {
    let mut three = [measure()?, measure()?, measure()?];
    three.sort_by(|one, other| one.wall.total_cmp(&other.wall));
    Ok(three[1])
}

pub(crate) fn run(stepper: &mut Stepper, time: Seconds, frame: Ticks) -> Outcome<Taken> {
    let until = stepper.world().tick() + time.ticks();
    timed(|| Ok(game_loop::run(stepper, until, frame, None, &mut Nobody)?))
}

pub(crate) fn use_threads(stepper: &mut Stepper, threads: usize) {
    let threads = NonZeroUsize::new(threads).unwrap_or(NonZeroUsize::MIN);
    stepper.set_engine(Engine { threads, ..Engine::default() });
}

/// Where the time of a run goes, by what another thread sees it doing 5,000 times a second.
pub(crate) fn shares(stepper: &mut Stepper, time: Seconds, frame: Ticks) -> Outcome<String> {
    let (is_over, mut samples) = (AtomicBool::new(false), Vec::new());
    Activity::watch(true);
    let ran = thread::scope(|scope| {
        scope.spawn(|| {
            while !is_over.load(Ordering::Relaxed) {
                thread::sleep(Duration::from_micros(200));
                samples.push(Activity::current());
            }
        });
        let ran = run(stepper, time, frame);
        is_over.store(true, Ordering::Relaxed);
        ran
    });
    Activity::watch(false);
    let share = |activity: &Activity| {
        let seen = samples.iter().filter(|&sample| sample == activity).count();
        format!("{activity:?} {:.0}%", 100.0 * seen as f64 / samples.len() as f64).to_lowercase()
    };
    ran.map(|_| Activity::ALL.iter().map(share).collect::<Vec<_>>().join(", "))
}

/// What a process has used.
#[derive(Clone, Copy, Default)]
pub(crate) struct Used {
    pub(crate) cpu_seconds: f64,
    pub(crate) peak_mib: f64,
}

/// Runs a program to its end, and reads what it used from Linux's `/proc` as it goes.
pub(crate) fn used_by(command: &mut Command) -> Outcome<Used> {
    let started = command.stdout(Stdio::null()).spawn();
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
    // User and system time, its own and its children's, in hundredths of a second.
    let stat = std::fs::read_to_string(format!("{folder}/stat"))?;
    let times = stat.rsplit(") ").next().unwrap_or_default().split(' ').skip(11).take(4);
    used.cpu_seconds = times.filter_map(|time| number(Some(time))).sum::<f64>() / 100.0;
    match child.wait()?.success() {
        true => Ok(used),
        false => Err(format!("{command:?} failed").into()),
    }
}

pub(crate) fn interlock() -> Command {
    Command::new(env!("CARGO_BIN_EXE_interlock"))
}
