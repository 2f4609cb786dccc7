//! Earliest arrivals from one place to many, a ride at a time, as RAPTOR finds them.
//!
//! Of two journeys that arrive together, the one with fewer rides wins, and then the one found
//! first, in an order that comes from keys alone. So a short cut may leave out only what would
//! change nothing, even for a moment.
//!
//! Where the time to change depends on the trains, the first to arrive may not be the best to come
//! by. So such a place keeps every arrival of a round, and each is tried.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::departures::{Departures, NEVER, Reach};
use super::network::{Network, Route, RouteSet};
use super::places::Place;
use super::trips::{Cursor, Time, Trip};
use super::{LONGEST_JOURNEY, PATIENCE, Ride, Rides};
use crate::design::Line;
use crate::key::Key;
use crate::limits;
use crate::units::Seconds;

/// Some rides, and when they get there.
pub(super) type Way = (Rides, Seconds);

/// All that a search's result rests on, but for the network.
#[derive(Clone, PartialEq, Eq)]
pub(super) struct Enquiry {
    /// People are on its platform `now`.
    pub(super) origin: Place,
    pub(super) now: Seconds,
    /// A line that they would not take.
    pub(super) avoided: Option<Key<Line>>,
    /// In order, each once.
    pub(super) targets: Vec<Place>,
}

impl Enquiry {
    pub(super) fn new(origin: Place, now: Seconds, targets: impl Iterator<Item = Place>) -> Self {
        let mut targets: Vec<Place> = targets.collect();
        targets.sort_unstable();
        targets.dedup();
        Self { origin, now, avoided: None, targets }
    }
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

/// What a search has found for one place, beyond its [`Reach`].
#[derive(Clone, Copy)]
struct Best {
    /// The last step off a train there. It is kept apart since only one walk may follow a ride.
    alighted: Option<u32>,
    /// The last round in which that was new.
    round: u8,
    arrived: Label,
    ready: Label,
}

const NOT_YET: Label = Label { time: NEVER, step: None };
const UNSEEN: Best = Best { alighted: None, round: 0, arrived: NOT_YET, ready: NOT_YET };
const UNREACHED: Reach = Reach { alighted: NEVER, fresh: NEVER };

/// The last search. Nothing of it bears on the next but its memory.
#[derive(Default)]
pub(super) struct Search {
    /// Whether it takes no short cuts, as on the reference path.
    is_exhaustive: bool,
    /// The network that the lists below are sized for.
    network: Option<Arc<Network>>,
    departures: Departures,
    best: Vec<Best>,
    reach: Vec<Reach>,
    seen: Vec<Place>,
    /// The places whose reach has a fresh time.
    fresh: Vec<Place>,
    steps: Vec<Step>,
    /// The routes that the next round is to scan, in order, and a bit for each.
    routes: Vec<u32>,
    marked: Vec<u64>,
    alighted: Vec<Place>,
    /// For each place with rules, the steps that led to it or a walk away, in the last round and this.
    arrivals: [FxHashMap<Place, Vec<u32>>; 2],
}

fn seconds(time: Time) -> Seconds {
    Seconds(time.clamp(0, u32::MAX.into()) as u32)
}

impl Search {
    pub(super) fn new(is_exhaustive: bool) -> Self {
        Self { is_exhaustive, ..Self::default() }
    }

    fn start_afresh(&mut self, network: &Arc<Network>) {
        if !self.network.as_ref().is_some_and(|last| Arc::ptr_eq(last, network)) {
            let places = network.places.keys.len();
            *self = Self {
                network: Some(network.clone()),
                departures: Departures::of(network),
                best: vec![UNSEEN; places],
                reach: vec![UNREACHED; places],
                marked: vec![0; network.routes.len().div_ceil(64)],
                ..Self::new(self.is_exhaustive)
            };
        }
        for place in self.seen.drain(..) {
            (self.best[place as usize], self.reach[place as usize]) = (UNSEEN, UNREACHED);
        }
        self.routes.drain(..).for_each(|route| self.marked[route as usize / 64] = 0);
        self.fresh.clear();
        self.steps.clear();
        self.arrivals.iter_mut().for_each(FxHashMap::clear);
    }

    /// The best way to each of an enquiry's targets.
    pub(super) fn run(&mut self, network: &Arc<Network>, enquiry: &Enquiry) -> Vec<Option<Way>> {
        let (&Enquiry { origin, avoided, ref targets, .. }, now) = (enquiry, enquiry.now.0.into());
        self.start_afresh(network);
        self.reach[origin as usize].alighted = now;
        self.spread(network, origin, Some(Seconds(0)), true);
        for round in 1..=limits::RIDES as u8 {
            let latest = targets.iter().map(|&place| self.best[place as usize].arrived.time).max();
            let bound = latest.unwrap_or(0).min(now + Time::from(LONGEST_JOURNEY.0));
            for index in 0..self.routes.len() {
                let number = self.routes[index] as usize;
                self.marked[number / 64] = 0;
                let route = &network.routes[number];
                let (calls, cursor) = match self.is_exhaustive || route.has_rules() {
                    true => (route.places.len(), Cursor::default()),
                    false => {
                        self.departures.useful_calls((network, number), [now, bound], &self.reach)
                    }
                };
                if calls > 0 && Some(route.line) != avoided {
                    self.scan((network, number), (calls, cursor), bound, round);
                }
            }
            self.routes.clear();
            self.fresh.drain(..).for_each(|place| self.reach[place as usize].fresh = NEVER);
            for index in 0..self.alighted.len() {
                let place = self.alighted[index];
                self.spread(network, place, network.places.changes[place as usize], false);
            }
            self.alighted.clear();
            self.arrivals.swap(0, 1);
            self.arrivals[1].clear();
            let mut ruled: Vec<Place> = self.arrivals[0].keys().copied().collect();
            ruled.sort_unstable();
            ruled.into_iter().for_each(|place| self.mark(network, place));
        }
        targets.iter().map(|&target| self.way_to(network, target)).collect()
    }

    /// Goes on from getting off at a place, to its own platforms and to those a walk away.
    #[inline]
    fn spread(&mut self, network: &Network, place: Place, change: Option<Seconds>, is_start: bool) {
        let (time, step) =
            (self.reach[place as usize].alighted, self.best[place as usize].alighted);
        let after = |delay: Seconds| Label { time: time + Time::from(delay.0), step };
        self.reach_on_foot(network, place, (after(Seconds(0)), change.map(after)), is_start);
        for &(to, walk) in &network.places.walks[place as usize] {
            self.reach_on_foot(network, to, (after(walk), Some(after(walk))), is_start);
        }
    }

    #[inline(always)]
    fn reach_on_foot(
        &mut self,
        network: &Network,
        place: Place,
        (arrived, ready): (Label, Option<Label>),
        is_start: bool,
    ) {
        let best = &mut self.best[place as usize];
        if best.arrived.time == NEVER {
            self.seen.push(place);
        }
        if arrived.time < best.arrived.time {
            best.arrived = arrived;
        }
        // Off a train, a place with rules is boarded at from its arrivals.
        if let Some(ready) = ready.filter(|ready| ready.time < best.ready.time)
            && (is_start || network.places.rules[place as usize].is_empty())
        {
            best.ready = ready;
            if std::mem::replace(&mut self.reach[place as usize].fresh, ready.time) == NEVER {
                self.fresh.push(place);
                self.mark(network, place);
            }
        }
    }

    /// Has the next round scan the routes that call at a place.
    #[inline]
    fn mark(&mut self, network: &Network, place: Place) {
        for &RouteSet { word, bits } in &network.calling[place as usize] {
            let marked = &mut self.marked[word as usize];
            self.routes.extend(RouteSet { word, bits: bits & !*marked }.numbers());
            *marked |= bits;
        }
    }

    /// Keeps an arrival at a place for each place with rules that it leads to.
    #[inline(never)]
    fn keep_arrival(&mut self, network: &Network, place: Place, step: Step) {
        for to in network.places.ruled_near(place) {
            self.arrivals[1].entry(to).or_default().push(self.steps.len() as u32);
            self.steps.push(step);
        }
    }

    /// The first trip that any of the last round's arrivals can change to at a call, before a time.
    #[inline(never)]
    fn change_to(
        &self,
        network: &Network,
        (route, call, place): (&Route, usize, Place),
        mut before: Time,
    ) -> Option<(Trip, u32)> {
        let mut best = None;
        for &arrival in self.arrivals[0].get(&place)? {
            let Step { route: by, calls: [_, off], trip: came, .. } = self.steps[arrival as usize];
            let (by, off) = (&network.routes[by as usize], usize::from(off));
            let (from, arrives) = (by.places[off]?, by.trips.arrival(came, off));
            let (mut cursor, mut earliest) = (Cursor::default(), arrives);
            while earliest < before.min(arrives + Time::from(PATIENCE.0))
                && let Some(trip) =
                    route.trips.catch((route.pattern(), &mut cursor), call, earliest..before)
            {
                let leaves = route.trips.departure(trip, call);
                let calls = [(from, by.call(came, off)), (place, route.call(trip, call))];
                let change = network.places.change(calls);
                if change.is_some_and(|change| arrives + Time::from(change.0) <= leaves) {
                    (best, before) = (Some((trip, arrival)), leaves);
                }
                earliest = leaves + 1;
            }
        }
        best
    }

    /// Rides along a route's first calls, on the earliest trip that can be caught.
    fn scan(
        &mut self,
        (network, number): (&Network, usize),
        (calls, mut cursor): (usize, Cursor),
        bound: Time,
        round: u8,
    ) {
        let route = &network.routes[number];
        let (trips, pattern, has_rules) = (&*route.trips, route.pattern(), route.has_rules());
        let tries_all = self.is_exhaustive || has_rules;
        // The ride, where it began, and the trip before its own.
        let mut riding = None::<(Step, Place, Trip)>;
        let stops = route.places[..calls].iter().zip(&route.doors);
        for (call, (&place, &[picks_up, sets_down])) in stops.enumerate() {
            let Some(place) = place else { continue };
            let Reach { alighted, fresh } = self.reach[place as usize];
            let mut end = bound;
            if let Some((step, start, earlier)) = riding {
                let time = trips.arrival(step.trip, call);
                let ride = Step { calls: [step.calls[0], call as u16], ..step };
                if has_rules && sets_down && time < bound {
                    self.keep_arrival(network, place, ride);
                }
                if time < alighted.min(bound) && sets_down {
                    self.alight((place, time), ride, round);
                }
                // Nobody rides away from a station just to come back through it.
                let is_back = start == place;
                if trips.departure(earlier, call) < fresh && !is_back && !tries_all {
                    continue;
                }
                end = end.min(trips.departure(step.trip, call) + Time::from(is_back));
            }
            if fresh >= end && !has_rules || !picks_up || call >= route.stops {
                continue;
            }
            let caught = match fresh {
                NEVER => (self.change_to(network, (route, call, place), end))
                    .map(|(trip, arrival)| (trip, Some(arrival))),
                _ => (trips.catch((pattern, &mut cursor), call, fresh..end))
                    .map(|trip| (trip, self.best[place as usize].ready.step)),
            };
            if let Some((trip, before)) = caught {
                let step = Step { route: number as u32, calls: [call as u16; 2], trip, before };
                riding = Some((step, place, pattern.before(trip, cursor)));
            }
        }
    }

    #[inline]
    fn alight(&mut self, (place, time): (Place, Time), step: Step, round: u8) {
        let best = &mut self.best[place as usize];
        (self.reach[place as usize].alighted, best.alighted) =
            (time, Some(self.steps.len() as u32));
        self.steps.push(step);
        if std::mem::replace(&mut best.round, round) != round {
            self.alighted.push(place);
        }
    }

    fn way_to(&self, network: &Network, target: Place) -> Option<Way> {
        let Label { time, step } = self.best[target as usize].arrived;
        let step_at = |place: Option<u32>| place.map(|place| self.steps[place as usize]);
        let mut rides = Rides::new();
        let steps = std::iter::successors(step_at(step), |step| step_at(step.before));
        for Step { route, calls, trip, .. } in steps {
            let route = &network.routes[route as usize];
            let [on, off] = calls.map(usize::from);
            let station = |call: usize| Some(network.places.keys[route.places[call]? as usize]);
            rides.push(Ride {
                line: route.line,
                stops: calls,
                from: station(on)?,
                to: station(off)?,
                departure: seconds(route.trips.departure(trip, on)),
                arrival: seconds(route.trips.arrival(trip, off)),
            });
        }
        rides.reverse();
        (time != NEVER).then_some((rides, seconds(time)))
    }
}
