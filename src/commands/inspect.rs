//! `inspect` and `estimate`: questions about a world's timetable.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use serde_json::{Value, json};
use sim_deterministic::design::{Line, Record, Train};
use sim_deterministic::units::{Permille, Seconds};
use sim_deterministic::{Author, Command, Problem, Standstill, World};

use crate::arguments::Estimate;
use crate::describe::{Describer, deadlocks, stuck};
use crate::files;
use crate::outputs::{self, Content};
use crate::progress::Progress;
use crate::report::{Failure, Report};

fn standing(world: &World) -> Vec<Value> {
    let words = Describer::of(world);
    let row = |(key, train): (_, &Train)| {
        let view = world.query().train(key)?;
        let why = view.standstill.filter(|&why| view.depot.is_none() || why != Standstill::Idle)?;
        let waits_for = why.waits_for().map(|other| words.train(other));
        Some(
            json!({ "train": train.name, "why": words.standstill(key, why), "waits_for": waits_for }),
        )
    };
    world.design().iter::<Train>().filter_map(row).collect()
}

fn problems(world: &World) -> Vec<Value> {
    let (words, mut progress) = (Describer::of(world), Progress::new("trying each schedule"));
    let mut problems =
        world.query().schedule_problems(&mut |done, total| progress.set(done, total));
    problems.sort_by_key(|(_, problem)| match problem {
        Problem::Short(shortfall) => -shortfall.by.0,
        _ => i64::MIN,
    });
    let row = |&(train, problem): &(_, Problem)| {
        let (what, short_by) = match problem {
            Problem::Short(short) => {
                let (place, due) =
                    (words.call((short.service, short.stop)), words.weekly(short.due));
                let seconds = short.by.0 as f64 / 100.0;
                (format!("needs {seconds} s more to reach {place} by {due}"), Some(seconds))
            }
            Problem::TooLong(platform, by) => {
                (format!("is {by} too long for {}", words.platform(platform)), None)
            }
            Problem::Stuck(why, call) => {
                let place = call.map(|call| format!(" at or before {}", words.call(call)));
                (format!("is stuck{}: {}", place.unwrap_or_default(), why.in_brief()), None)
            }
        };
        json!({ "train": words.train(train), "what": what, "short_by_s": short_by })
    };
    drop(progress);
    let mut progress = Progress::new("trying them together");
    let starved = world.query().starved(&mut |done, total| progress.set(done, total));
    let starved = starved.iter().map(|it| {
        json!({ "train": words.train(it.wait.train), "what": words.starved(&it.wait, it.length), "short_by_s": null })
    });
    starved.chain(problems.iter().map(row)).collect()
}

pub(crate) fn inspect(path: &Path) -> Result<Report, Failure> {
    let world = files::open(path)?;
    let design = world.design();
    let walks: Vec<Value> = (design.walk_links().iter())
        .map(|link| {
            let stations =
                link.stations.map(|station| design.get(station).map(|station| &station.name));
            json!({ "stations": stations, "metres": link.distance.0 / 1000 })
        })
        .collect();
    let report = Report::default()
        .with("tick", world.tick().0)
        .with("problems", problems(&world))
        .with("deadlocks", deadlocks(&world))
        .with("stuck", stuck(&world.query().stuck(), &world))
        .with("standing", standing(&world))
        .with("walks", walks);
    Ok(super::business::with_business(report, &world))
}

pub(crate) fn estimate(
    Estimate { world: path, line: wanted, margin, output }: &Estimate,
) -> Result<Report, Failure> {
    outputs::check(output.as_deref().map(|it| (Content::World, it)).as_slice(), &[])?;
    let mut world = files::open(path)?;
    let (design, words, mut progress) =
        (world.design(), Describer::of(&world), Progress::new("estimating"));
    let mut worked_by = BTreeMap::new();
    for (_, train) in design.iter::<Train>() {
        for line in train.schedule.iter().filter_map(|slot| slot.work.line(design)) {
            worked_by.entry(line).or_insert_with(BTreeSet::new).insert(train.stock);
        }
    }
    let is_wanted = |line: &Line| wanted.as_ref().is_none_or(|name| *name == line.name);
    let lines: Vec<_> = design
        .iter::<Line>()
        .filter(|(key, line)| is_wanted(line) && worked_by.contains_key(key))
        .collect();
    if lines.is_empty() {
        let name = wanted.as_ref().map(|name| format!(" called {name:?}")).unwrap_or_default();
        return Err(Failure::input(format!(
            "{path:?} has no line{name} that a train is scheduled to work"
        )));
    }
    let (mut legs, mut filled) = (Vec::new(), Vec::new());
    for (&(key, line), done) in lines.iter().zip(0..) {
        progress.set(done, lines.len() as u64);
        // The slowest of the line's trains sets each leg.
        let mut slowest = sim_deterministic::Estimate {
            legs: vec![None; line.stops.len()],
            reversals: vec![Seconds(0); line.stops.len()],
        };
        for &stock in &worked_by[&key] {
            let estimate = world
                .query()
                .estimate(key, stock)
                .map_err(|error| Failure::input(format!("line {:?}: {error}", line.name)))?;
            slowest
                .legs
                .iter_mut()
                .zip(estimate.legs)
                .for_each(|(slowest, leg)| *slowest = leg.max(*slowest));
            slowest
                .reversals
                .iter_mut()
                .zip(estimate.reversals)
                .for_each(|(most, it)| *most = it.max(*most));
        }
        let mut timed = line.clone();
        slowest.fill(&mut timed, Permille(10 * margin));
        timed
            .stops
            .iter_mut()
            .zip(slowest.dwell_lacking(line))
            .for_each(|(stop, more)| stop.dwell = stop.dwell + more);
        legs.extend(timed.stops.iter().zip(&slowest.legs).filter_map(|(stop, least)| {
            let least = least.as_ref()?.0 as f64 / 100.0;
            Some(json!({ "line": line.name, "to": words.stop(stop), "least_s": least, "with_margin_s": stop.leg.0 }))
        }));
        filled.push(timed.keyed(key));
    }
    if let Some(output) = output {
        for line in filled {
            world.apply(Author::SCENARIO, &Command::Replace(vec![line])).map_err(Failure::input)?;
        }
        files::write(&mut world, output)?;
    }
    Ok(Report::default().with("legs", legs))
}
