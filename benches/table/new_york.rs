//! The figures that are taken on the New York subway's timetable.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use game_loop::{FIRST_PLAYER, Stepper};
use sim_deterministic::design::{Kind, Line, Record};
use sim_deterministic::units::{Seconds, Ticks};
use sim_deterministic::{Command, Frame, World};
use tempfile::TempDir;

use crate::timing::{Nobody, interlock, shares, used_by};
use crate::{Outcome, row};

const FRAMES_AN_HOUR: usize = 180_000;
const FRAMES_A_MINUTE: usize = 3000;

fn import(flags: &[&str]) -> Outcome<(TempDir, PathBuf)> {
    let data = std::env::var_os("INTERLOCK_TEST_DATA").ok_or("INTERLOCK_TEST_DATA is not set")?;
    let (feed, folder) = (PathBuf::from(data).join("gtfs/nyc-subway.zip"), tempfile::tempdir()?);
    let (file, mut command) = (folder.path().join("new-york.ilk"), interlock());
    command.args(["import", "gtfs"]).arg(feed).args(["--date", "2018-06-26"]).args(flags);
    used_by(command.arg("-o").arg(&file))?;
    Ok((folder, file))
}

pub(crate) fn timetable() -> Outcome {
    let (_folder, file) = import(&[])?;
    let used = used_by(interlock().arg("run").arg(&file).args(["--for", "30h"]))?;
    let figure = format!("{:.1} CPU seconds", used.cpu_seconds);
    row("a New York day: `run` for 30 hours, with loading", "5 CPU seconds", &figure);
    let mut stepper = Stepper::new(replay::open(&file, &mut |_, _| {})?.world);
    row("where that time goes", "", &shares(&mut stepper, Seconds(30 * 3600), Ticks(100))?);
    Ok(())
}

/// Adds a second to each dwell of a line, which has everyone plan again.
fn edit(world: &World, hour: usize) -> Option<Command> {
    let design = world.design();
    let (key, line) = design.nth::<Line>((7 * hour).checked_rem(design.count(Kind::Line))?)?;
    let mut line = line.clone();
    line.stops.iter_mut().for_each(|stop| stop.dwell.0 += 1);
    Some(Command::Replace(vec![line.keyed(key)]))
}

pub(crate) fn passengers() -> Outcome {
    let (_folder, file) = import(&["--passengers", "4000000"])?;
    let used = used_by(interlock().arg("run").arg(&file).args(["--for", "1d"]))?;
    let figure = format!("{:.0} CPU seconds and {:.0} MiB", used.cpu_seconds, used.peak_mib);
    row("a New York day with 4 million journeys", "120 CPU seconds and 1,024 MiB", &figure);
    let world = replay::open(&file, &mut |_, _| {})?.world;
    let figure = shares(&mut Stepper::new(world.clone()), Seconds(7 * 3600), Ticks(100))?;
    row("where the time of its first 7 hours goes", "", &figure);

    let mut stepper = Stepper::new(world);
    let (mut longest, mut slow) = ([Duration::ZERO; 2], 0);
    for number in 0..24 * FRAMES_AN_HOUR {
        let (hour, within) = (number / FRAMES_AN_HOUR, number % FRAMES_AN_HOUR);
        let edit = (within == 0).then(|| edit(stepper.world(), hour)).flatten();
        let commands = edit.into_iter().map(|edit| (FIRST_PLAYER, edit)).collect();
        let began = Instant::now();
        stepper.advance(Frame { commands, ticks: Ticks(2) }, &mut Nobody)?;
        let (taken, longest) =
            (began.elapsed(), &mut longest[usize::from(within < FRAMES_A_MINUTE)]);
        *longest = taken.max(*longest);
        slow += u32::from(taken > Duration::from_millis(20));
    }
    let [usual, edited] = longest.map(|time| 1000.0 * time.as_secs_f64());
    let edits = stepper.totals().commands;
    let figure = format!(
        "{usual:.1} ms, and {edited:.1} ms in the minute after any of {edits} edits to lines; \
         {slow} over 20 ms"
    );
    row("the longest frame of that day at 1×", "20 ms", &figure);
    Ok(())
}
