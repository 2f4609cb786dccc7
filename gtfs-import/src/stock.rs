//! Choosing the most modest stock that keeps the times.

use std::cell::RefCell;
use std::collections::BTreeMap;

use sim_deterministic::units::{Gradient, Millimetres};
use sim_deterministic::{PathSection, running_time};

use crate::feed::{Call, Dropped, Mode, Stop, Timetable, Trip};
use crate::{DWELL, FaultKind, Time, due};
use authoring::stock::{
    Class, FUNICULAR, HIGH_SPEED, INTERCITY, LIGHT_RAIL, METRO, REGIONAL, SUBURBAN, TRAM,
};

/// Stock is chosen before the track is known, for this many times the straight lines between stops.
pub(crate) const WINDING: f64 = 1.1;
/// A call counts against a class if the train, alone on the line, would be later than this.
const LATE: Time = 20;
/// A class will do if it is late at no more than this share of calls beyond what the best is.
const EXCUSED: f64 = 0.01;
/// Where no class keeps the times, one will do that loses at most this many times what the best does.
const NEARLY_AS_GOOD: f64 = 1.1;
/// A run that even the best class would finish this late has a wrong time or a wrong place in it.
const HOPELESS: Time = 3600;

/// The classes that may work a mode, the most modest first.
fn candidates(mode: Mode) -> &'static [Class] {
    match mode {
        Mode::Funicular => &[FUNICULAR, TRAM, LIGHT_RAIL],
        Mode::Tram => &[TRAM, LIGHT_RAIL, SUBURBAN, REGIONAL],
        Mode::Monorail => &[LIGHT_RAIL, SUBURBAN, REGIONAL, HIGH_SPEED],
        Mode::Metro => &[METRO, SUBURBAN, REGIONAL, INTERCITY],
        Mode::Rail => &[SUBURBAN, REGIONAL, INTERCITY, HIGH_SPEED],
    }
}

/// The class that a type of train was made from.
pub(crate) fn class_named(name: &str) -> Option<Class> {
    let all = [Mode::Funicular, Mode::Metro, Mode::Rail].into_iter().flat_map(candidates);
    all.copied().find(|class| class.name == name)
}

/// A class, and how long it takes from rest to rest in the simulation.
pub(crate) struct Timer {
    pub(crate) class: Class,
    /// By metres.
    known: RefCell<BTreeMap<i32, Time>>,
}

impl Timer {
    pub(crate) fn of(class: Class) -> Self {
        Self { class, known: RefCell::default() }
    }

    pub(crate) fn seconds(&self, metres: f64) -> Time {
        // Past this length a train only spends longer at its top speed.
        let simulated = metres.min(100_000.0);
        let run = |&metres: &i32| {
            let path = [PathSection {
                length: Millimetres(1000 * metres),
                limit: self.class.top_speed.speed(),
                gradient: Gradient(0),
            }];
            running_time(&self.class.stock(), &path).map_or(0, |time| time.0 / 100)
        };
        let seconds = *self.known.borrow_mut().entry(simulated as i32).or_insert_with_key(run);
        seconds + self.at_top_speed(metres - simulated)
    }

    pub(crate) fn at_top_speed(&self, metres: f64) -> Time {
        (metres * 3.6 / f64::from(self.class.top_speed.0)) as Time
    }

    /// How late a train is at each call, given the metres to each from the one before.
    fn lateness(&self, trip: &Trip, legs: &[f64]) -> impl Iterator<Item = Time> {
        let calls = trip.calls.iter().zip(legs).enumerate();
        calls.scan((Time::MIN, 0.0), |(departure, run), (index, (call, &metres))| {
            *run += metres;
            if trip.passes(index) {
                return Some(0);
            }
            let arrival =
                due(call).max(departure.saturating_add(self.seconds(std::mem::take(run))));
            *departure = (arrival + DWELL).max(call.departure.into());
            Some(arrival - Time::from(call.arrival))
        })
    }
}

/// The metres to each call from the one before, as so many times the straight line.
pub(crate) fn straight_legs(trip: &Trip, stops: &[Stop], factor: f64) -> Vec<f64> {
    let hop = |[from, to]: &[Call; 2]| factor * stops[from.stop].at.metres_to(stops[to.stop].at);
    [0.0].into_iter().chain(trip.calls.array_windows().map(hop)).collect()
}

/// Takes out the runs that no train could keep, before they hold up all the others.
pub(crate) fn drop_impossible(timetable: &mut Timetable) {
    let Timetable { stops, routes, trips, dropped, .. } = timetable;
    let mut fastest: BTreeMap<Mode, Timer> = BTreeMap::new();
    trips.retain(|trip| {
        let mode = routes[trip.route].mode;
        let timer = fastest.entry(mode).or_insert_with(|| Timer::of(candidates(mode)[candidates(mode).len() - 1]));
        let legs = straight_legs(trip, stops, 1.0);
        let Some((late, call)) = timer.lateness(trip, &legs).zip(&trip.calls).find(|&(late, _)| late > HOPELESS) else {
            return true;
        };
        dropped.push(trip.dropped((FaultKind::Infeasible, Some(&stops[call.stop])), routes, format!(
            "the fastest train would reach stop {:?} {} minutes late, so a time or a position is wrong",
            stops[call.stop].id,
            late / 60
        )));
        false
    });
}

/// For each route, the lowest route that it must share trains with, directly or not: those that
/// run between the same termini, often one for each direction, and those in one block.
fn pools(timetable: &Timetable) -> Vec<usize> {
    let termini = timetable.termini();
    let mut pool: Vec<usize> = (0..timetable.routes.len()).collect();
    let mut between: BTreeMap<(Mode, [usize; 2]), usize> = BTreeMap::new();
    let mut in_block: BTreeMap<(Mode, &str), usize> = BTreeMap::new();
    for trip in &timetable.trips {
        let mut ends = trip.ends().map(|stop| termini[&(stop, timetable.routes[trip.route].mode)]);
        ends.sort_unstable();
        let block = trip.block.as_deref().map(|block| (timetable.routes[trip.route].mode, block));
        let by_block = block.map(|block| *in_block.entry(block).or_insert(trip.route));
        for other in by_block.into_iter().chain([*between
            .entry((timetable.routes[trip.route].mode, ends))
            .or_insert(trip.route)])
        {
            let (kept, merged) =
                (pool[other].min(pool[trip.route]), pool[other].max(pool[trip.route]));
            if kept != merged {
                pool.iter_mut().filter(|pool| **pool == merged).for_each(|pool| *pool = kept);
            }
        }
    }
    pool
}

/// How a class would fare on some trips, were it alone.
struct Trial {
    class: Class,
    late_calls: usize,
    /// The sum of its lateness at every call.
    lateness: Time,
}

impl Trial {
    fn of(class: Class, trips: &[(&Trip, &[f64])]) -> Self {
        let (timer, mut trial) = (Timer::of(class), Self { class, late_calls: 0, lateness: 0 });
        for late in trips.iter().flat_map(|(trip, legs)| timer.lateness(trip, legs)) {
            trial.late_calls += usize::from(late > LATE);
            trial.lateness += late.max(0);
        }
        trial
    }
}

/// The class of each route, given the metres of each trip's legs. Routes whose times no class keeps are
/// listed in `dropped`.
pub(crate) fn choose(
    timetable: &Timetable,
    legs: &[Vec<f64>],
    dropped: &mut Vec<Dropped>,
) -> Vec<Class> {
    let pools = pools(timetable);
    let mut trips_of: BTreeMap<usize, Vec<(&Trip, &[f64])>> = BTreeMap::new();
    for (trip, legs) in timetable.trips.iter().zip(legs) {
        trips_of.entry(pools[trip.route]).or_default().push((trip, legs));
    }
    let mut classes: Vec<Class> =
        timetable.routes.iter().map(|route| candidates(route.mode)[0]).collect();
    for (pool, trips) in trips_of {
        let route = &timetable.routes[pool];
        let trials: Vec<_> =
            candidates(route.mode).iter().map(|&class| Trial::of(class, &trips)).collect();
        let calls: usize = trips.iter().map(|(trip, _)| trip.stops().count()).sum();
        let fewest = trials.iter().map(|it| it.late_calls).min().unwrap_or(0);
        // Once every class is late at most arrivals, counting those cannot tell them apart.
        let is_unkept = 2 * fewest > calls - trips.len();
        let least = trials.iter().map(|it| it.lateness).min().unwrap_or(0);
        let will_do = |trial: &&Trial| match is_unkept {
            true => trial.lateness as f64 <= NEARLY_AS_GOOD * least as f64,
            false => trial.late_calls <= fewest + (calls as f64 * EXCUSED) as usize,
        };
        let chosen = trials.iter().find(will_do).expect("the best will do");
        classes[pool] = chosen.class;
        if is_unkept {
            dropped.push(Dropped {
                fault: None,
                what: format!("the times of route {:?} and any that share its trains", route.id),
                why: format!(
                    "no class of train keeps them, and {:?}, which comes near the best, is late at \
                     {} of {calls} calls",
                    chosen.class.name, chosen.late_calls
                ),
            });
        }
    }
    pools.into_iter().map(|pool| classes[pool]).collect()
}

/// The class of each route where some have one already. Any other takes that of a route that it shares trains
/// with, or else the most modest in a fleet that could work it.
pub(crate) fn keep(
    timetable: &Timetable,
    kept: Vec<Option<Class>>,
    fleet: &BTreeMap<Class, usize>,
) -> Vec<Class> {
    let pools = pools(timetable);
    let of_pool: BTreeMap<usize, Class> =
        pools.iter().zip(&kept).filter_map(|(&pool, it)| Some((pool, (*it)?))).collect();
    let class = |(route, kept): (usize, Option<Class>)| {
        kept.or(of_pool.get(&pools[route]).copied()).unwrap_or_else(|| {
            let trips = timetable.trips.iter().filter(|trip| pools[trip.route] == pools[route]);
            let legs: Vec<_> =
                trips.map(|it| (it, straight_legs(it, &timetable.stops, WINDING))).collect();
            let trips: Vec<(&Trip, &[f64])> = legs.iter().map(|it| (it.0, &it.1[..])).collect();
            let all = candidates(timetable.routes[route].mode);
            let owned = all.iter().copied().filter(|class| fleet.contains_key(class));
            owned.min_by_key(|&class| Trial::of(class, &trips).late_calls).unwrap_or(all[0])
        })
    };
    kept.into_iter().enumerate().map(class).collect()
}
