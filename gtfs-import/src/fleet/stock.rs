//! Choosing the most modest stock that keeps the times.

use std::cell::RefCell;
use std::collections::BTreeMap;

use sim_deterministic::units::{Gradient, Millimetres};
use sim_deterministic::{PathSection, running_time};

use super::Yards;
use crate::Time;
use crate::feed::{Dropped, FeedError, Mode, Timetable, Trip};
use crate::journey::{DWELL, due};
use crate::network::Network;
use authoring::stock::{
    Class, FUNICULAR, HIGH_SPEED, INTERCITY, LIGHT_RAIL, METRO, REGIONAL, SUBURBAN, TRAM,
};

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

/// A class, and how long it takes from rest to rest in the simulation.
pub(crate) struct Timer {
    pub(crate) class: Class,
    /// By metres.
    known: RefCell<BTreeMap<i32, Time>>,
}

impl Timer {
    fn of(class: Class) -> Self {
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

/// Takes out the runs that no train could keep, before they hold up all the others.
pub(crate) fn drop_impossible(timetable: &mut Timetable) -> Result<(), FeedError> {
    let Timetable { stops, routes, trips, dropped, .. } = timetable;
    let mut fastest: BTreeMap<Mode, Timer> = BTreeMap::new();
    trips.retain(|trip| {
        let mode = routes[trip.route].mode;
        let timer = fastest.entry(mode).or_insert_with(|| Timer::of(candidates(mode)[candidates(mode).len() - 1]));
        let hops = trip.calls.windows(2).map(|pair| stops[pair[0].stop].at.metres_to(stops[pair[1].stop].at));
        let legs: Vec<f64> = [0.0].into_iter().chain(hops).collect();
        let Some((late, call)) = timer.lateness(trip, &legs).zip(&trip.calls).find(|&(late, _)| late > HOPELESS) else {
            return true;
        };
        dropped.push(Dropped {
            what: format!("run of trip {:?} on day {} ({} calls)", trip.id, trip.day + 1, trip.calls.len()),
            why: format!(
                "the fastest train would reach stop {:?} {} minutes late, so a time or a position is wrong",
                stops[call.stop].id,
                late / 60
            ),
        });
        false
    });
    match dropped.last().filter(|_| trips.is_empty()) {
        Some(Dropped { what, why }) => {
            Err(FeedError::NoUsableRuns { example: format!("; {what} was dropped because {why}") })
        }
        None => Ok(()),
    }
}

/// For each route, the lowest route that it must share trains with, directly or not: those that
/// run between the same depots, often one for each direction, and those in one block.
fn pools(timetable: &Timetable, network: &Network, yards: &Yards) -> Vec<usize> {
    let mut pool: Vec<usize> = (0..timetable.routes.len()).collect();
    let mut between: BTreeMap<[usize; 2], usize> = BTreeMap::new();
    let mut in_block: BTreeMap<(Mode, &str), usize> = BTreeMap::new();
    for (index, trip) in timetable.trips.iter().enumerate() {
        let places = &network.pattern(index).places;
        let mut ends = [places[0], places[places.len() - 1]].map(|place| yards.at(place));
        ends.sort_unstable();
        let block = trip.block.as_deref().map(|block| (timetable.routes[trip.route].mode, block));
        let by_block = block.map(|block| *in_block.entry(block).or_insert(trip.route));
        for other in by_block.into_iter().chain([*between.entry(ends).or_insert(trip.route)]) {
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

/// The class of each route. Routes whose times no class keeps are listed in `dropped`.
pub(super) fn choose(
    timetable: &Timetable,
    network: &Network,
    yards: &Yards,
    dropped: &mut Vec<Dropped>,
) -> Vec<Timer> {
    let pools = pools(timetable, network, yards);
    let legs: Vec<Vec<f64>> = network
        .patterns
        .iter()
        .map(|pattern| pattern.legs.iter().map(|leg| network.metres(leg)).collect())
        .collect();
    let mut trips_of: BTreeMap<usize, Vec<(&Trip, &[f64])>> = BTreeMap::new();
    for (trip, &pattern) in timetable.trips.iter().zip(&network.pattern_of) {
        trips_of.entry(pools[trip.route]).or_default().push((trip, &legs[pattern]));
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
                what: format!("the times of route {:?} and any that share its trains", route.id),
                why: format!(
                    "no class of train keeps them, and {:?}, which comes near the best, is late at \
                     {} of {calls} calls",
                    chosen.class.name, chosen.late_calls
                ),
            });
        }
    }
    pools.into_iter().map(|pool| Timer::of(classes[pool])).collect()
}
