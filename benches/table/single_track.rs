//! The cost of single track, as one line grows from 10 trains to 1,000.

use std::fmt::Write;

use game_loop::{Stepper, Watcher};
use sim_deterministic::units::{Seconds, Ticks};
use sim_deterministic::{Events, World};

use crate::timing::{median_of_three, run, timed};
use crate::{Outcome, row};

const FRAME: Ticks = Ticks(200);
/// Each train works this many sections out and back, and shares them with its neighbours.
const SECTIONS: u32 = 12;
const HOURS: u32 = 4;

/// One line with a passing loop every 4 km, and three loops for each two trains. The trains start in
/// the loops, in both directions. Their times leave no room for meets, so every meet is dispatched.
fn scenario(trains: u32) -> Outcome<String> {
    let (loops, mut text) = (3 * trains / 2, String::from("[nodes]\n"));
    // The line runs north and south along a meridian, so that it can be 6,000 km long.
    let latitude = |index: u32, metres: u32| f64::from(4000 * index + metres) / 111_000.0 - 27.0;
    for index in 0..=loops {
        let nodes = [
            ("s", 0, 0),
            ("a", 150, 0),
            ("b", 350, 0),
            ("c", 150, 5),
            ("d", 350, 5),
            ("n", 500, 0),
        ];
        for (name, along, east) in nodes {
            let (lat, lon) = (latitude(index, along), f64::from(east) / 111_000.0);
            writeln!(text, "{name}{index} = {{ lat = {lat:.7}, lon = {lon:.7}, bearing = 0 }}")?;
        }
    }
    for index in 0..=loops {
        let onward = if index < loops { format!(", 's{}'", index + 1) } else { String::new() };
        writeln!(
            text,
            "[[track]]\nlimit = '100 km/h'\nnodes = ['s{index}', 'a{index}', 'b{index}', 'n{index}'{onward}]
            [[track]]\nlimit = '60 km/h'\nnodes = ['s{index}', 'c{index}', 'd{index}', 'n{index}']
            [stations.S{index}.platforms]\n1 = ['a{index}', 'b{index}']\n2 = ['c{index}', 'd{index}']"
        )?;
        for (node, side) in [("a", "back"), ("b", "front"), ("c", "back"), ("d", "front")] {
            writeln!(text, "[signals.{node}{index}]\nat = '{node}{index}'\nside = '{side}'")?;
        }
    }
    for train in 0..trains {
        let here = 3 * train / 2;
        let first = here.saturating_sub(train % SECTIONS).min(loops - SECTIONS);
        let mut places: Vec<u32> =
            (first..first + SECTIONS).chain((first + 1..=first + SECTIONS).rev()).collect();
        let is_here = |place: &u32| *place == here;
        let start = match train % 2 {
            0 => places.iter().position(is_here),
            _ => places.iter().rposition(is_here),
        };
        places.rotate_left(start.ok_or("a train starts off its line")?);
        let stops: Vec<_> =
            places.iter().map(|it| format!("{{ at = 'S{it}', leg = '200s' }}")).collect();
        writeln!(
            text,
            "[lines.L{train}]\nstops = [{}]\n[trains.T{train}]\nstock = 'regional'
            on = ['a{here}', 'b{here}']\nschedule = [{{ at = 'Mon 00:01', line = 'L{train}' }}]",
            stops.join(", ")
        )?;
    }
    Ok(text)
}

struct Calls(u32);

impl Watcher for Calls {
    fn stepped(&mut self, _: &World, events: &Events) -> std::io::Result<()> {
        self.0 += events.calls().count() as u32;
        Ok(())
    }
}

/// The CPU time of a train-second after the first hour, and each train's calls in an hour.
fn cost(trains: u32) -> Outcome<[f64; 2]> {
    let file = tempfile::Builder::new().suffix(".toml").tempfile()?;
    std::fs::write(&file, scenario(trains)?)?;
    let mut stepper = Stepper::new(scenario::read_scenario(file.path())?);
    run(&mut stepper, Seconds(3600), FRAME)?;
    let (time, mut calls) = (Seconds(3600 * HOURS), Calls(0));
    let taken = median_of_three(|| {
        let until = stepper.world().tick() + time.ticks();
        timed(|| Ok(game_loop::run(&mut stepper, until, FRAME, None, &mut calls)?))
    })?;
    if let [first, ..] = stepper.world().query().stuck()[..] {
        return Err(format!("of {trains} trains, one is stuck: {first:?}").into());
    }
    Ok([taken.cpu / f64::from(time.0 * trains), f64::from(calls.0) / f64::from(3 * HOURS * trains)])
}

pub(crate) fn scaling() -> Outcome {
    let mut least = None;
    for trains in [10, 100, 1000] {
        let [cost, calls] = cost(trains)?;
        let ratio = cost / *least.get_or_insert(cost);
        let figure =
            format!("{ratio:.2}×: {:.0} ns, with {calls:.1} calls a train-hour", 1e9 * cost);
        let measure =
            format!("the cost of a train-second on single track, {trains} trains against 10");
        row(&measure, "3×", &figure);
    }
    Ok(())
}
