//! Changing the stops and times of a line in all its patterns, with their runs.

use std::collections::BTreeMap;

use sim_deterministic::design::{Design, Line, ObjectId, Record, Run, Station};
use sim_deterministic::units::Seconds;
use sim_deterministic::{Author, Command, Key, World};

use crate::pattern::{Pattern, Stopwatch};
use crate::route::station_name;
use crate::trips::{self, Change};
use crate::{Error, Placing, Revision, Supply, Time, patterns_of, serve, trains_of};

/// One change to a line. Lengths of time are in seconds, and may be negative.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Alteration {
    /// Call at a station, [where it fits](Placing).
    Add(Key<Station>),
    /// Call there no more.
    Drop(Key<Station>),
    /// Take longer from one station to the next.
    Leg([Key<Station>; 2], Time),
    /// Stand longer at a station.
    Dwell(Key<Station>, Time),
    /// Have one run reach one of its stops later, and then stand longer there.
    Call(Key<Run>, usize, [Time; 2]),
    /// Work a run that starts at one time in the week, or whenever it does, this much later.
    Move(Key<Run>, Option<Seconds>, Time),
    /// Work it no more.
    Cancel(Key<Run>, Option<Seconds>),
    /// Work it at this time in the week as well.
    Repeat(Key<Run>, Seconds),
}

fn add(
    station: Key<Station>,
    patterns: &mut [Pattern],
    stopwatch: &mut Stopwatch<'_>,
) -> Result<(), Error> {
    let design = stopwatch.design;
    let courses: Vec<_> = patterns.iter().map(|it| it.course(design)).collect();
    if courses.iter().flatten().any(|&it| it == Some(station)) {
        return Err(Error::AlreadyAStop(station_name(Some(station), design)));
    }
    let courses: Vec<_> = courses.iter().map(Vec::as_slice).collect();
    let placing = Placing::of(station, &courses, design).ok_or(Error::TooShort)?;
    let mut each = patterns.iter_mut().zip(courses);
    each.try_for_each(|(pattern, course)| {
        pattern.add((station, &placing.visits(course)), stopwatch)
    })
}

/// Retimes each stop that ends some stations in a row. Says whether there was one.
fn retime(
    stations: &[Key<Station>],
    by: [Time; 2],
    patterns: &mut [Pattern],
    design: &Design,
) -> Result<bool, Error> {
    let (wanted, mut is_found): (Vec<_>, _) = (stations.iter().copied().map(Some).collect(), false);
    for pattern in patterns {
        let course = pattern.course(design);
        for (place, _) in course.windows(wanted.len()).enumerate().filter(|it| *it.1 == wanted) {
            pattern.retime((place + wanted.len() - 1, None), by)?;
            is_found = true;
        }
    }
    Ok(is_found)
}

impl Alteration {
    fn apply(self, patterns: &mut [Pattern], stopwatch: &mut Stopwatch<'_>) -> Result<(), Error> {
        let design = stopwatch.design;
        let name = |station| station_name(Some(station), design);
        match self {
            Self::Add(station) => add(station, patterns, stopwatch),
            Self::Drop(station) => {
                let calls = patterns.iter().any(|it| it.course(design).contains(&Some(station)));
                patterns.iter_mut().for_each(|pattern| pattern.drop(station, design));
                calls.then_some(()).ok_or_else(|| Error::NoSuchStop(name(station)))
            }
            Self::Leg(pair @ [from, to], by) => (retime(&pair, [by, 0], patterns, design)?)
                .then_some(())
                .ok_or_else(|| Error::NoSuchLeg(name(from), name(to))),
            Self::Dwell(station, by) => (retime(&[station], [0, by], patterns, design)?)
                .then_some(())
                .ok_or_else(|| Error::NoSuchStop(name(station))),
            Self::Call(run, place, by) => {
                patterns.iter_mut().try_for_each(|it| it.retime((place, Some(run)), by))
            }
            Self::Move(..) | Self::Cancel(..) | Self::Repeat(..) => Ok(()),
        }
    }
}

/// Makes alterations in turn to a line and its other patterns. Their runs follow, and so do the
/// schedules that work those. Trains are bought only where the timetable cannot be worked without.
pub fn alter(
    line: Key<Line>,
    alterations: &[Alteration],
    supply: &Supply,
    world: &World,
) -> Result<Revision, Error> {
    let (design, lines) = (world.design(), patterns_of(line, world.design()));
    let mut patterns: Vec<Pattern> =
        lines.iter().filter_map(|&it| Pattern::of(it, world)).collect();
    let (mut timed, stock) = (world.clone(), Key::derived("\0estimate"));
    timed.apply(Author::SCENARIO, &Command::Build(vec![supply.stock.1.clone().keyed(stock)]))?;
    let mut stopwatch = Stopwatch { timer: timed.query().leg_timer(), stock, design };
    alterations.iter().try_for_each(|it| it.apply(&mut patterns, &mut stopwatch))?;
    if !patterns.iter().any(Pattern::has_a_leg) {
        return Err(if lines.is_empty() { Error::Missing } else { Error::TooShort });
    }

    let (mut revision, mut changes) = (Revision::default(), BTreeMap::new());
    for pattern in patterns.iter().filter(|pattern| pattern.is_changed) {
        if pattern.run_keys().next().is_none() {
            let line = pattern.has_a_leg().then(|| pattern.line()).ok_or(Error::TooShort)?;
            let own = serve(pattern.key, line, supply, world)?;
            revision.changed.extend(own.changed);
            revision.bought.extend(own.bought);
            revision.fleet = own.fleet;
        } else if pattern.has_a_leg() {
            revision.put(pattern.key, pattern.line());
            for (key, run, later) in pattern.runs()? {
                let length = run.calls[run.calls.len() - 1].departure.0.into();
                changes
                    .insert(key, Some(Change { later, length, is_extended: pattern.is_extended }));
                revision.changed.extend((design.get(key) != Some(&run)).then(|| run.keyed(key)));
            }
        } else {
            changes.extend(pattern.run_keys().map(|key| (key, None)));
            revision
                .removed
                .extend(pattern.run_keys().map(ObjectId::from).chain([pattern.key.into()]));
        }
    }
    let trains = trains_of(&lines, design)
        .filter(|(key, _)| !revision.changed.iter().any(|it| it.id() == (*key).into()));
    let trains: Vec<_> = trains.map(|(key, train)| (key, train.clone())).collect();
    trips::follow(trains, (&changes, alterations), (supply, world), &mut revision)?;
    Ok(revision)
}
