//! Stepping a world as `interlock run` does, against the clock.

use std::num::NonZeroUsize;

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
