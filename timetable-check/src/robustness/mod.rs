//! Two timetables under the same random delays.
//!
//! `delays` gives each call of a run the delay that its counterpart in the other timetable has, and `measures`
//! says what came of that.

mod delays;
mod measures;

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;
use sim_deterministic::design::{Company, Delays};
use sim_deterministic::units::Ticks;
use sim_deterministic::{Author, Command, World};

use self::delays::Dispatcher;
pub use self::measures::Measure;
use crate::changes::partners;
use crate::describe::{Calendar, seconds};
use crate::outcome::{Outcome, WorkingId, watch, watch_while};

/// How many of the runs that spread most delay are named.
const SPREADERS: usize = 10;

/// A run that holds others up.
pub struct Spreader {
    /// Its name.
    pub trip: String,
    /// When it leaves, in words.
    pub leaves: String,
    /// The same in seconds from tick 0.
    pub departure: f64,
    /// How long it keeps others from track, on average.
    pub seconds: f64,
    /// How many runs that is, on average.
    pub runs: f64,
}

/// How two timetables fare.
pub struct Comparison {
    /// How many seeds each was run with.
    pub seeds: usize,
    /// Each measure of both.
    pub measures: Vec<Measure>,
    /// For each, the worst first.
    pub spreaders: [Vec<Spreader>; 2],
}

/// For each run that held others, for how long and how many.
type Spread = BTreeMap<WorkingId, (Ticks, usize)>;

fn spread(outcome: &Outcome) -> Spread {
    let mut spread = Spread::new();
    for working in &outcome.workings {
        let mut seen = BTreeSet::new();
        for (by, length) in working.holds.iter().filter_map(|it| Some((it.by?, it.length))) {
            let (time, runs) = spread.entry(by).or_default();
            (*time, *runs) = (*time + length, *runs + usize::from(seen.insert(by)));
        }
    }
    spread
}

fn spreaders<'a>(
    spreads: impl ExactSizeIterator<Item = &'a Spread>,
    planned: &Outcome,
    calendar: Calendar,
) -> Vec<Spreader> {
    let (count, mut total) = (spreads.len() as f64, Spread::new());
    for (&id, &(time, runs)) in spreads.flatten() {
        let sum = total.entry(id).or_default();
        *sum = (sum.0 + time, sum.1 + runs);
    }
    let mut worst: Vec<_> = total
        .into_iter()
        .filter_map(|(id, sum)| Some((&planned.workings[planned.find(id)?], sum)))
        .collect();
    worst.sort_by_key(|(working, (time, _))| (-time.0, working.id.start));
    let spreader = |(working, (time, runs)): (&crate::outcome::Working, (Ticks, usize))| Spreader {
        trip: working.name.clone(),
        leaves: calendar.moment(working.departure()),
        departure: seconds(Ticks(working.departure().0)),
        seconds: seconds(time) / count,
        runs: runs as f64 / count,
    };
    worst.into_iter().take(SPREADERS).map(spreader).collect()
}

/// Runs two worlds for a time under each of two or more seeds, which count up from that of `delays`. Their own
/// random delays are left out. `progress` is told of each stretch of time as it is simulated.
///
/// # Errors
///
/// Says why a world cannot be run for so long.
pub fn compare(
    mut worlds: [World; 2],
    (length, seeds, delays): (Ticks, u32, Delays),
    progress: &(dyn Fn(Ticks) + Sync),
) -> Result<Comparison, String> {
    for world in &mut worlds {
        let company = Company { delays: None, ..world.design().company().clone() };
        world
            .apply(Author::SCENARIO, &Command::SetCompany(company))
            .map_err(|it| it.to_string())?;
    }
    let (a, b) = rayon::join(
        || watch(worlds[0].clone(), length, progress),
        || watch(worlds[1].clone(), length, progress),
    );
    let planned = [a?, b?];
    if let Some(side) = planned.iter().position(|it| it.workings.is_empty()) {
        return Err(format!("the {} makes no call in that time", ["first", "second"][side]));
    }
    let places = planned[1].places.clone();
    let mut before = Outcome {
        places: planned[0].places.clone(),
        workings: planned[0].workings.clone(),
        ..Outcome::default()
    };
    before.adopt(&places);
    let mut identities =
        planned.each_ref().map(|it| it.workings.iter().map(|it| it.id).collect::<Vec<_>>());
    for (old, new) in partners(&before, &planned[1]).into_iter().enumerate() {
        new.into_iter().for_each(|new| identities[1][new] = identities[0][old]);
    }
    let day = |(seed, side): (u32, usize)| {
        let delays = Delays { seed: delays.seed.wrapping_add(seed.into()), ..delays };
        let mut dispatcher =
            Dispatcher::new(&worlds[side], (&planned[side], &identities[side]), delays);
        let outcome = watch_while(worlds[side].clone(), length, progress, &mut |world| {
            dispatcher.frame(world)
        })?;
        Ok((measures::of(&outcome), spread(&outcome)))
    };
    let trials: Vec<(u32, usize)> = (0..seeds).flat_map(|seed| [(seed, 0), (seed, 1)]).collect();
    let days: Vec<_> = trials.into_par_iter().map(day).collect::<Result<_, String>>()?;
    let (pairs, _) = days.as_chunks::<2>();
    Ok(Comparison {
        seeds: pairs.len(),
        measures: measures::compare(&pairs.iter().map(|[a, b]| [a.0, b.0]).collect::<Vec<_>>()),
        spreaders: [0, 1].map(|side| {
            spreaders(
                pairs.iter().map(|it| &it[side].1),
                &planned[side],
                Calendar::of(worlds[side].design()),
            )
        }),
    })
}
