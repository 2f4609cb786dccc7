//! Trips that run coupled. A feed has no word for it, but gives them the same stops and times.

use std::collections::BTreeMap;

use crate::feed::{Mode, Timetable};
use crate::journey::Journey;
use crate::network::Network;

/// Trips are taken to be coupled if they keep the same times for this many seconds.
const SHORTEST: u32 = 240;

/// Two runs that are one train from the start of both or to the end of both.
pub(crate) struct Portions {
    pub(crate) trips: [usize; 2],
    /// The call of each at which they join, and how many hops they then make together.
    pub(crate) joins: [usize; 2],
    pub(crate) hops: usize,
}

fn find(timetable: &Timetable, network: &Network) -> Vec<Portions> {
    let trips = &timetable.trips;
    let hop = |trip: usize, from: usize| {
        let (calls, pattern) = (trips[trip].calls.get(from..from + 2)?, network.pattern(trip));
        Some((
            pattern.places[from],
            calls[0].departure,
            pattern.places[from + 1],
            calls[1].arrival,
            trips[trip].passes(from + 1),
        ))
    };
    let (mut found, mut is_taken) = (Vec::new(), vec![false; trips.len()]);
    for from_start in [true, false] {
        // The start of a trip's nth hop, counted from one end.
        let nth = |trip: usize, hop: usize| {
            if from_start { Some(hop) } else { trips[trip].calls.len().checked_sub(hop + 2) }
        };
        let mut first_with = BTreeMap::new();
        for (index, trip) in trips.iter().enumerate() {
            let may_couple = matches!(timetable.routes[trip.route].mode, Mode::Rail | Mode::Tram);
            let other =
                *first_with.entry(nth(index, 0).and_then(|it| hop(index, it))).or_insert(index);
            if !may_couple || other == index || is_taken[index] || is_taken[other] {
                continue;
            }
            let pair = [other, index];
            let are_alike = |&count: &usize| {
                let [one, other] = pair.map(|trip| hop(trip, nth(trip, count)?));
                one.is_some() && one == other
            };
            let hops = (0..).take_while(are_alike).count();
            let joins =
                pair.map(|trip| if from_start { 0 } else { trips[trip].calls.len() - 1 - hops });
            let (first, last) = (trip.calls[joins[1]], trip.calls[joins[1] + hops]);
            let stops_at_both = (0..2).all(|it| {
                !trips[pair[it]].passes(joins[it]) && !trips[pair[it]].passes(joins[it] + hops)
            });
            let [from, to] = [first, last].map(|call| &timetable.stops[call.stop].station_name);
            if last.arrival - first.departure >= SHORTEST && stops_at_both && from != to {
                (is_taken[other], is_taken[index]) = (true, true);
                found.push(Portions { trips: pair, joins, hops });
            }
        }
    }
    found
}

/// Finds the runs that are coupled, and gives each of their visits its partner.
pub(super) fn couple(
    journeys: &mut [Journey],
    timetable: &Timetable,
    network: &Network,
) -> Vec<Portions> {
    let mut places = vec![(0, 0); timetable.trips.len()];
    for (index, journey) in journeys.iter().enumerate() {
        journey.trips.iter().enumerate().for_each(|(place, &trip)| places[trip] = (index, place));
    }
    let found = find(timetable, network);
    for &Portions { trips, joins, hops } in &found {
        let [one, other] = [0, 1].map(|it| {
            let (journey, place) = places[trips[it]];
            let visits = &journeys[journey].visit_of[place];
            (visits[joins[it]]..=visits[joins[it] + hops]).map(move |visit| (journey, visit))
        });
        for (one, other) in one.zip(other) {
            journeys[one.0].visits[one.1].partner = Some(other);
            journeys[other.0].visits[other.1].partner = Some(one);
        }
    }
    found
}
