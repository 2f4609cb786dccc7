//! Earliest arrivals from one place to many, a ride at a time, as RAPTOR finds them.
//!
//! Of two journeys that arrive together, the one with fewer rides wins, and then the one found
//! first, in an order that comes from keys alone.

use smallvec::SmallVec;

use super::network::{Network, Route};
use super::places::Place;
use super::trips::{Cursor, Time, Trip};
use super::{CHANGE, LONGEST_JOURNEY, Passengers, Ride};
use crate::design::Station;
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
}

fn seconds(time: Time) -> Seconds {
    Seconds(time.clamp(0, u32::MAX.into()) as u32)
}

impl Search {
    /// Finds the best journeys to `targets` for those who are on the platform now.
    pub(super) fn run(
        &mut self,
        network: &Network,
        origin: Place,
        now: Seconds,
        targets: &[Place],
    ) {
        self.seen.drain(..).for_each(|place| self.best[place as usize] = UNSEEN);
        self.best.resize(network.places.keys.len(), UNSEEN);
        self.first_calls.resize(network.routes.len(), None);
        self.steps.clear();
        let start = Label { time: now.0.into(), step: None };
        self.best[origin as usize].alighted = start;
        self.spread(network, origin, Seconds(0), 1);
        for round in 1..=limits::RIDES {
            let latest = targets.iter().map(|&place| self.best[place as usize].arrived.time).max();
            let bound = latest.unwrap_or(0).min(start.time + Time::from(LONGEST_JOURNEY.0));
            for route in std::mem::take(&mut self.routes) {
                self.scan(&network.routes[route as usize], route, bound, round);
            }
            for place in std::mem::take(&mut self.alighted) {
                self.spread(network, place, CHANGE, round + 1);
            }
        }
        self.routes.drain(..).for_each(|route| self.first_calls[route as usize] = None);
    }

    /// Goes on from getting off at a place, to its own platforms and to those a walk away.
    fn spread(&mut self, network: &Network, place: Place, change: Seconds, round: usize) {
        let from = self.best[place as usize].alighted;
        let walks = network.places.walks[place as usize].iter().map(|&(to, time)| (to, time, time));
        for (to, arrives, is_ready) in [(place, Seconds(0), change)].into_iter().chain(walks) {
            let after = |time: Seconds| Label { time: from.time + Time::from(time.0), ..from };
            let best = &mut self.best[to as usize];
            if best.arrived.time == NEVER.time {
                self.seen.push(to);
            }
            if after(arrives).time < best.arrived.time {
                best.arrived = after(arrives);
            }
            if after(is_ready).time >= best.ready.time {
                continue;
            }
            (best.ready, best.rounds[0]) = (after(is_ready), round);
            for &(route, call) in &network.calling[to as usize] {
                let first = &mut self.first_calls[route as usize];
                if first.is_none() {
                    self.routes.push(route);
                }
                *first = Some(first.map_or(call, |first| first.min(call)));
            }
        }
    }

    fn scan(&mut self, route: &Route, number: u32, bound: Time, round: usize) {
        let first = usize::from(self.first_calls[number as usize].take().unwrap_or(0));
        let (trips, pattern) = (&*route.trips, route.pattern());
        let (mut riding, mut cursor) = (None::<Step>, Cursor::default());
        for (call, &place) in route.places.iter().enumerate().skip(first) {
            let Some(place) = place else { continue };
            let best = &mut self.best[place as usize];
            if let Some(step) = riding
                && let time = trips.arrival(step.trip, call)
                && time < best.alighted.time.min(bound)
            {
                best.alighted = Label { time, step: Some(self.steps.len() as u32) };
                self.steps.push(Step { calls: [step.calls[0], call as u16], ..step });
                if std::mem::replace(&mut best.rounds[1], round) != round {
                    self.alighted.push(place);
                }
            }
            if best.rounds[0] != round || call >= route.stops {
                continue;
            }
            // Nobody rides away from a station just to come back through it.
            let is_back = |step: Step| route.places[usize::from(step.calls[0])] == Some(place);
            let leaves = |step: Step| trips.departure(step.trip, call) + Time::from(is_back(step));
            let span = best.ready.time..riding.map_or(bound, leaves).min(bound);
            if !span.is_empty()
                && let Some(trip) = trips.catch((pattern, &mut cursor), call, span)
            {
                let (calls, before) = ([call as u16; 2], best.ready.step);
                riding = Some(Step { route: number, calls, trip, before });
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
        search.run(&network, from?, time, &[to?]);
        let (rides, arrival) = search.way_to(&network, to?)?;
        Some(Journey { rides: rides.into_vec(), arrival })
    }
}
