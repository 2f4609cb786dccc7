//! The next departure at each call, kept from one search to the next. A cache.
//!
//! With the least times between calls it shows, in one pass with no branches, that most routes can
//! bring nobody anywhere sooner. A search then need not look for their trips.

use super::LONGEST_JOURNEY;
use super::network::Network;
use super::places::Place;
use super::trips::{Cursor, Least, Time};
use crate::units::Seconds;

/// Later than any journey, with room to add to it.
pub(super) const NEVER: Time = Time::MAX / 2;

/// A route's departures are looked up again after this long.
const KEPT_FOR: Time = 300;

/// What a search has found for one place, as far as every scan needs it.
#[derive(Clone, Copy)]
pub(super) struct Reach {
    /// The earliest arrival by train.
    pub(super) alighted: Time,
    /// When one can be on the platform, if the last round improved on that.
    pub(super) fresh: Time,
}

#[derive(Clone, Copy)]
struct Call {
    place: Place,
    least: Least,
    /// Nobody boards before this.
    soonest: Seconds,
}

#[derive(Clone, Copy)]
struct Looked {
    at: Time,
    /// The first of its calls' `soonest`.
    soonest: Time,
    cursor: Cursor,
}

#[derive(Clone, Default)]
pub(super) struct Departures {
    calls: Vec<Call>,
    /// By route.
    looked: Vec<Looked>,
}

impl Departures {
    pub(super) fn of(network: &Network) -> Self {
        let call = Call { place: 0, least: Least { run: 0, stand: 0 }, soonest: Seconds(0) };
        let looked = Looked { at: NEVER, soonest: NEVER, cursor: Cursor::default() };
        Self { calls: vec![call; network.calls], looked: vec![looked; network.routes.len()] }
    }

    #[cold]
    fn look_up(&mut self, network: &Network, number: usize, now: Time) {
        let route = &network.routes[number];
        let (pattern, span) =
            (route.pattern(), now..now + KEPT_FOR + Time::from(LONGEST_JOURNEY.0));
        let mut looked = Looked { at: now, soonest: NEVER, cursor: Cursor::default() };
        // A waypoint stands for a place at which the route does call, which can only keep it in.
        let elsewhere = route.places.iter().flatten().next().copied().unwrap_or(0);
        for (index, (place, &least)) in route.places.iter().zip(&pattern.least).enumerate() {
            let boards = place.is_some() && route.doors[index][0] && index < route.stops;
            let next = || route.trips.catch((pattern, &mut looked.cursor), index, span.clone());
            let soonest = boards.then(next).flatten();
            let soonest = soonest.map_or(NEVER, |trip| route.trips.departure(trip, index));
            looked.soonest = looked.soonest.min(soonest);
            let soonest = Seconds(soonest.try_into().unwrap_or(u32::MAX));
            self.calls[route.first_call + index] =
                Call { place: place.unwrap_or(elsewhere), least, soonest };
        }
        self.looked[number] = looked;
    }

    /// How many of a route's calls can matter to those who set out now and must arrive before a
    /// bound, and where to start looking for its trips. With 0 the route is of no use.
    #[inline]
    pub(super) fn useful_calls(
        &mut self,
        (network, number): (&Network, usize),
        [now, bound]: [Time; 2],
        reach: &[Reach],
    ) -> (usize, Cursor) {
        if !(0..KEPT_FOR).contains(&(now - self.looked[number].at)) {
            self.look_up(network, number, now);
        }
        let (route, Looked { soonest, cursor, .. }) =
            (&network.routes[number], self.looked[number]);
        if soonest >= bound {
            return (0, cursor);
        }
        let (mut time, mut useful) = (NEVER, 0);
        for (count, call) in (1..).zip(&self.calls[route.first_call..][..route.places.len()]) {
            let Reach { alighted, fresh } = reach[call.place as usize];
            time += Time::from(call.least.run);
            useful = std::hint::select_unpredictable(time < alighted.min(bound), count, useful);
            time = (time + Time::from(call.least.stand)).min(fresh.max(call.soonest.0.into()));
        }
        (useful, cursor)
    }
}
