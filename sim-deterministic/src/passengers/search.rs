//! Earliest arrivals from one place to many, a ride at a time, as RAPTOR finds them.
//!
//! Of two journeys that arrive together, the one with fewer rides wins, and then the one found
//! first, in an order that comes from keys alone.
//!
//! Where the time to change depends on the trains, the first to arrive may not be the best to come
//! by. So such a place keeps every arrival of a round, and each is tried.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::network::{Network, Route};
use super::places::Place;
use super::trips::{Cursor, Time, Trip};
use super::{LONGEST_JOURNEY, PATIENCE, Passengers, Ride};
use crate::design::{Design, Line, Station};
use crate::duty::Timetable;
use crate::key::Key;
use crate::limits;
use crate::units::Seconds;

/// A way from one station to another. There may be a walk before, between and after its rides.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Journey {
    /// The trains to take.
    pub rides: Vec<Ride>,
    /// When it ends, from tick 0.
    pub arrival: Seconds,
}

/// A ride that was found, and the one before it.
#[derive(Clone, Copy)]
struct Step {
    route: u32,
    calls: [u16; 2],
    trip: Trip,
    before: Option<u32>,
}

/// A time at a place, and the last step to it.
#[derive(Clone, Copy)]
struct Label {
    time: Time,
    step: Option<u32>,
}

const NEVER: Label = Label { time: Time::MAX, step: None };

#[derive(Clone, Copy)]
struct Best {
    /// Off a train. It is kept apart since only one walk may follow a ride.
    alighted: Label,
    arrived: Label,
    ready: Label,
    /// The last round for which `ready` was new, and the last in which `alighted` was.
    rounds: [usize; 2],
}

const UNSEEN: Best = Best { alighted: NEVER, arrived: NEVER, ready: NEVER, rounds: [0; 2] };

/// The last search. Nothing of it bears on the next but its memory.
#[derive(Clone, Default)]
pub(super) struct Search {
    best: Vec<Best>,
    seen: Vec<Place>,
    steps: Vec<Step>,
    /// For each route, the first call that is worth boarding at in this round.
    first_calls: Vec<Option<u16>>,
    routes: Vec<u32>,
    alighted: Vec<Place>,
    /// For each place with rules, the steps that led to it or a walk away, in the last round and this.
    arrivals: [FxHashMap<Place, Vec<u32>>; 2],
}

fn seconds(time: Time) -> Seconds {
    Seconds(time.clamp(0, u32::MAX.into()) as u32)
}

impl Search {
    /// Finds the best journeys to `targets` for those who are on the platform now, and would not
    /// take some line.
    pub(super) fn run(
        &mut self,
        (network, design): (&Network, &Design),
        (origin, avoided): (Place, Option<Key<Line>>),
        now: Seconds,
        targets: &[Place],
    ) {
        self.seen.drain(..).for_each(|place| self.best[place as usize] = UNSEEN);
        self.best.resize(network.places.keys.len(), UNSEEN);
        self.first_calls.resize(network.routes.len(), None);
        self.steps.clear();
        let start = Label { time: now.0.into(), step: None };
        self.best[origin as usize].alighted = start;
        self.arrivals.iter_mut().for_each(FxHashMap::clear);
        self.spread(network, origin, Some(Seconds(0)), 1);
        for round in 1..=limits::RIDES {
            let latest = targets.iter().map(|&place| self.best[place as usize].arrived.time).max();
            let bound = latest.unwrap_or(0).min(start.time + Time::from(LONGEST_JOURNEY.0));
            for route in std::mem::take(&mut self.routes) {
                match Some(network.routes[route as usize].line) == avoided {
                    true => self.first_calls[route as usize] = None,
                    false => self.scan((network, design), route, bound, round),
                }
            }
            for place in std::mem::take(&mut self.alighted) {
                self.spread(network, place, network.places.changes[place as usize], round + 1);
            }
            self.arrivals.swap(0, 1);
            self.arrivals[1].clear();
            let mut ruled: Vec<Place> = self.arrivals[0].keys().copied().collect();
            ruled.sort_unstable();
            ruled.into_iter().for_each(|place| self.mark(network, place));
        }
        self.routes.drain(..).for_each(|route| self.first_calls[route as usize] = None);
    }

    /// Goes on from getting off at a place, to its own platforms and to those a walk away.
    fn spread(&mut self, network: &Network, place: Place, change: Option<Seconds>, round: usize) {
        let from = self.best[place as usize].alighted;
        let walks =
            network.places.walks[place as usize].iter().map(|&(to, time)| (to, time, Some(time)));
        for (to, arrives, is_ready) in [(place, Seconds(0), change)].into_iter().chain(walks) {
            let after = |time: Seconds| Label { time: from.time + Time::from(time.0), ..from };
            let best = &mut self.best[to as usize];
            if best.arrived.time == NEVER.time {
                self.seen.push(to);
            }
            if after(arrives).time < best.arrived.time {
                best.arrived = after(arrives);
            }
            // Off a train, a place with rules is boarded at from its arrivals.
            let is_ready =
                is_ready.filter(|_| round == 1 || network.places.rules[to as usize].is_empty());
            if let Some(ready) = is_ready.map(after).filter(|ready| ready.time < best.ready.time) {
                (best.ready, best.rounds[0]) = (ready, round);
                self.mark(network, to);
            }
        }
    }

    /// Has the next round scan the routes that call at a place.
    fn mark(&mut self, network: &Network, place: Place) {
        for &(route, call) in &network.calling[place as usize] {
            let first = &mut self.first_calls[route as usize];
            if first.is_none() {
                self.routes.push(route);
            }
            *first = Some(first.map_or(call, |first| first.min(call)));
        }
    }

    /// Keeps an arrival at a place for each place with rules that it leads to.
    fn keep_arrival(&mut self, network: &Network, place: Place, step: Step) {
        let near = network.places.walks[place as usize].iter().map(|walk| walk.0).chain([place]);
        for to in near.filter(|&to| !network.places.rules[to as usize].is_empty()) {
            self.arrivals[1].entry(to).or_default().push(self.steps.len() as u32);
            self.steps.push(step);
        }
    }

    /// The first trip that any of the last round's arrivals can change to at a call, before a time.
    fn change_to(
        &self,
        (network, design): (&Network, &Design),
        (route, call, place): (&Route, usize, Place),
        mut before: Time,
    ) -> Option<(Trip, u32)> {
        let mut best = None;
        for &arrival in self.arrivals[0].get(&place)? {
            let Step { route: by, calls: [_, off], trip, .. } = self.steps[arrival as usize];
            let (by, off) = (&network.routes[by as usize], usize::from(off));
            let (from, arrives) =
                ((by.places[off]?, by.call(trip, off)), by.trips.arrival(trip, off));
            let (mut cursor, mut earliest) = (Cursor::default(), arrives);
            while earliest < before.min(arrives + Time::from(PATIENCE.0))
                && let Some(trip) =
                    route.trips.catch((route.pattern(), &mut cursor), call, earliest..before)
            {
                let leaves = route.trips.departure(trip, call);
                let change = network.places.change([from, (place, route.call(trip, call))], design);
                if change.is_some_and(|change| arrives + Time::from(change.0) <= leaves) {
                    (best, before) = (Some((trip, arrival)), leaves);
                }
                earliest = leaves + 1;
            }
        }
        best
    }

    fn scan(
        &mut self,
        world @ (network, _): (&Network, &Design),
        number: u32,
        bound: Time,
        round: usize,
    ) {
        let (route, has_rules) = (&network.routes[number as usize], network.places.has_rules);
        let first = usize::from(self.first_calls[number as usize].take().unwrap_or(0));
        let (trips, pattern) = (&*route.trips, route.pattern());
        let (mut riding, mut cursor) = (None::<Step>, Cursor::default());
        for (call, &place) in route.places.iter().enumerate().skip(first) {
            let Some(place) = place else { continue };
            let [picks_up, sets_down] = route.doors[call];
            if has_rules
                && sets_down
                && let Some(step) = riding
                && trips.arrival(step.trip, call) < bound
            {
                self.keep_arrival(
                    network,
                    place,
                    Step { calls: [step.calls[0], call as u16], ..step },
                );
            }
            let best = &mut self.best[place as usize];
            if let Some(step) = riding.filter(|_| sets_down)
                && let time = trips.arrival(step.trip, call)
                && time < best.alighted.time.min(bound)
            {
                best.alighted = Label { time, step: Some(self.steps.len() as u32) };
                self.steps.push(Step { calls: [step.calls[0], call as u16], ..step });
                if std::mem::replace(&mut best.rounds[1], round) != round {
                    self.alighted.push(place);
                }
            }
            let (ready, is_new) = (best.ready, best.rounds[0] == round);
            if !is_new && !has_rules || !picks_up || call >= route.stops {
                continue;
            }
            // Nobody rides away from a station just to come back through it.
            let is_back = |step: Step| route.places[usize::from(step.calls[0])] == Some(place);
            let leaves = |step: Step| trips.departure(step.trip, call) + Time::from(is_back(step));
            let span = ready.time..riding.map_or(bound, leaves).min(bound);
            let caught = match is_new {
                true if span.is_empty() => None,
                true => trips.catch((pattern, &mut cursor), call, span).map(|it| (it, ready.step)),
                false => self
                    .change_to(world, (route, call, place), span.end)
                    .map(|it| (it.0, Some(it.1))),
            };
            if let Some((trip, before)) = caught {
                riding = Some(Step { route: number, calls: [call as u16; 2], trip, before });
            }
        }
    }

    /// The rides to one of the last search's targets, and when they get there.
    pub(super) fn way_to(
        &self,
        network: &Network,
        target: Place,
    ) -> Option<(SmallVec<[Ride; 2]>, Seconds)> {
        let Label { time, step } = self.best[target as usize].arrived;
        let step_at = |place: Option<u32>| place.map(|place| self.steps[place as usize]);
        let ride = |Step { route, calls, trip, .. }: Step| {
            let route = &network.routes[route as usize];
            let [on, off] = calls.map(usize::from);
            let station = |call: usize| Some(network.places.keys[route.places[call]? as usize]);
            Some(Ride {
                line: route.line,
                stops: calls,
                from: station(on)?,
                to: station(off)?,
                departure: seconds(route.trips.departure(trip, on)),
                arrival: seconds(route.trips.arrival(trip, off)),
            })
        };
        let steps = std::iter::successors(step_at(step), |step| step_at(step.before));
        let mut rides: SmallVec<_> = steps.map(ride).collect::<Option<_>>()?;
        rides.reverse();
        (time != NEVER.time).then_some((rides, seconds(time)))
    }
}

impl Passengers {
    /// Works out the network now, so that the next beat need not.
    pub(crate) fn get_ready(&mut self, timetable: Timetable<'_>) {
        self.networks.get(timetable);
    }

    pub(crate) fn journey(
        &self,
        timetable: Timetable<'_>,
        stations: [Key<Station>; 2],
        time: Seconds,
    ) -> Option<Journey> {
        let (network, mut search) = (self.networks.clone().get(timetable), Search::default());
        let [from, to] = stations.map(|station| network.places.find(station));
        search.run((&network, timetable.design), (from?, None), time, &[to?]);
        let (rides, arrival) = search.way_to(&network, to?)?;
        Some(Journey { rides: rides.into_vec(), arrival })
    }
}
