//! The figures that are taken on rings.

use std::time::{Duration, Instant};

use game_loop::{Bot, FIRST_PLAYER, Stepper};
use sim_deterministic::units::{Seconds, Ticks};
use sim_deterministic::{Frame, World, run_bare_kernel};

use crate::programs::Build::{self, Present, Release1};
use crate::programs::{WorldFile, side_by_side};
use crate::timing::{Nobody, Taken, median_of_three, run, shares, timed, use_threads};
use crate::{Outcome, faster, row, sumo, times};

const FRAME: Ticks = Ticks(200);
/// From one station to the next. A whole number of these has every phase of it equally often.
const CYCLE: u32 = 126;

struct Rings {
    stepper: Stepper,
    trains: u32,
}

impl Rings {
    /// Every train has been delivered and has made its first calls.
    fn under_way(trains: u32) -> Outcome<Self> {
        let mut stepper = Stepper::new(generators::rings(trains, &mut |_, _| {})?);
        run(&mut stepper, Seconds(2 * CYCLE), FRAME)?;
        Ok(Self { stepper, trains })
    }

    /// The time of one train-second.
    fn cost(&mut self) -> Outcome<Taken> {
        let time = Seconds(CYCLE * (400_000 / self.trains).max(1));
        let Taken { cpu, wall } = median_of_three(|| run(&mut self.stepper, time, FRAME))?;
        let work = f64::from(time.0) * f64::from(self.trains);
        Ok(Taken { cpu: cpu / work, wall: wall / work })
    }
}

fn rate(cost: f64) -> String {
    format!("{:.1} million train-seconds per CPU second", 1e-6 / cost)
}

pub(crate) fn against_sumo() -> Outcome {
    let (theirs, ours) = (sumo::cost(1000)?, Rings::under_way(1000)?.cost()?.cpu);
    let figure = format!("{:.0}×: {}, against {:.0}", theirs / ours, rate(ours), 1.0 / theirs);
    row("1,000 trains, one thread, against SUMO at its 1 s step", "150×", &figure);
    Ok(())
}

fn generate(build: Build, trains: &str) -> Outcome<WorldFile> {
    build.write(|it| it.args(["generate", "rings", "--trains", trains]))
}

/// What 16 more cycles add to a run of two.
fn against_release_1() -> Outcome {
    let [old, new] = [generate(Release1, "100000")?, generate(Present, "100000")?];
    let cycles = |count: u32| -> Outcome<[f64; 3]> {
        let flags = &*format!("--for {}s --frame-ticks {}", count * CYCLE, FRAME.0);
        let runs = [(Release1, &old, flags), (Present, &old, flags), (Present, &new, flags)];
        Ok(side_by_side(2, runs)?.map(|used| used.cpu_seconds))
    };
    let (start, whole) = (cycles(2)?, cycles(18)?);
    let [was, is, today] = [0, 1, 2].map(|build| whole[build] - start[build]);
    row("100,000 ring trains", "1.7×", &faster(was, is, "CPU seconds"));
    let figure = times(today / is, &format!("{today:.1} CPU seconds"));
    row("their cost under today's defaults", "at most 1.5×", &figure);
    Ok(())
}

pub(crate) fn a_hundred_thousand() -> Outcome {
    const BARE: u64 = 40_000_000;
    against_release_1()?;
    let bare = || {
        run_bare_kernel(BARE);
        Ok(())
    };
    let bare = median_of_three(|| timed(bare))?.cpu / BARE as f64;
    row("the bare motion kernel", "", &rate(bare));
    let mut rings = Rings::under_way(100_000)?;
    let alone = rings.cost()?;
    let figure = format!("{}, or {:.2} of the kernel's", rate(alone.cpu), bare / alone.cpu);
    row("100,000 trains, one thread", "0.25 of the kernel's rate", &figure);
    row("where that time goes", "", &shares(&mut rings.stepper, Seconds(4 * CYCLE), FRAME)?);
    use_threads(&mut rings.stepper, 2);
    let figure = format!("{:.2}×", alone.wall / rings.cost()?.wall);
    row("100,000 trains, two threads against one", "1.6×", &figure);
    use_threads(&mut rings.stepper, 1);
    edits(rings.stepper)
}

/// A bot's edits of every kind, a few in each second of the running world.
fn edits(mut stepper: Stepper) -> Outcome {
    let (mut counter, mut times) = (0, Vec::new());
    for number in 0..1000 {
        let edit = Bot { seed: 1 }.edit(number, stepper.world(), FIRST_PLAYER, &mut counter);
        let (applied, began) = (stepper.totals().commands, Instant::now());
        stepper.advance(
            Frame { commands: vec![(FIRST_PLAYER, edit)], ticks: Ticks(0) },
            &mut Nobody,
        )?;
        times.extend((stepper.totals().commands > applied).then_some(began.elapsed()));
        stepper.advance(Frame { commands: Vec::new(), ticks: Ticks(20) }, &mut Nobody)?;
    }
    times.sort_unstable();
    let at = |percent: usize| 1000.0 * times[(times.len() - 1) * percent / 100].as_secs_f64();
    let slow = times.iter().filter(|&&time| time > Duration::from_millis(1)).count();
    let figure = format!(
        "a median of {:.3} ms, and at most {:.2} ms; {slow} of {} over 1 ms",
        at(50),
        at(100),
        times.len()
    );
    row("an edit among 100,000 trains, applied and rehashed", "1 ms", &figure);
    saving(stepper.finish().0)
}

/// Frames of live play go on while the frozen world is still unread, which is the worst case.
fn saving(mut world: World) -> Outcome {
    let mut frozen = None;
    let freezing = timed(|| {
        frozen = Some(world.freeze());
        Ok(())
    })?
    .wall;
    let mut stepper = Stepper::new(world);
    let mut second = || run(&mut stepper, Seconds(1), Ticks(2)).map(|taken| taken.wall);
    let copying = second()? - second()?;
    drop(frozen);
    let figure = format!(
        "{:.1} ms, and {:.0} ms over the next second if it is not yet read",
        1000.0 * freezing,
        1000.0 * copying
    );
    row("the frame loop's part in a save of that world", "", &figure);
    Ok(())
}

pub(crate) fn a_million() -> Outcome {
    let few = Rings::under_way(10_000)?.cost()?.cpu;
    let mut rings = Rings::under_way(1_000_000)?;
    let many = rings.cost()?.cpu;
    let figure = format!("{:.2}×: {:.0} ns against {:.0} ns", many / few, 1e9 * many, 1e9 * few);
    row("the cost of a train-second, 1,000,000 trains against 10,000", "2×", &figure);
    let live = run(&mut rings.stepper, Seconds(CYCLE), Ticks(2))?;
    let figure = format!("{:.1}× real time", f64::from(CYCLE) / live.wall);
    row("1,000,000 trains, one thread, a hash every 2 ticks", "real time", &figure);
    drop(rings);

    let [old, new] = [generate(Release1, "1000000")?, generate(Present, "1000000")?];
    let flags = "--for 3m --frame-ticks 2";
    let [was, is, today] =
        side_by_side(1, [(Release1, &old, flags), (Present, &old, flags), (Present, &new, flags)])?;
    let figure = format!("{:.0} MiB against {:.0}", is.peak_mib, was.peak_mib);
    row("1,000,000 trains: the peak of `run`, loading and 3 minutes", "1,280 MiB", &figure);
    let figure = times(today.peak_mib / is.peak_mib, &format!("{:.0} MiB", today.peak_mib));
    row("that peak under today's defaults", "at most 1.5×", &figure);
    Ok(())
}
