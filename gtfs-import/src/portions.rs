//! Trips that run coupled. A feed has no word for it, but gives them the same stops and times.

use std::collections::BTreeMap;

use authoring::stock::Class;

use crate::feed::{Mode, Timetable};

/// Trips are taken to be coupled if they keep the same times for this many seconds.
const SHORTEST: u32 = 240;

/// Two runs that are one train from the start of both or to the end of both.
pub(crate) struct Portions {
    pub(crate) trips: [usize; 2],
    /// The call of each at which they join, and how many hops they then make together.
    pub(crate) joins: [usize; 2],
    pub(crate) hops: usize,
}

pub(crate) fn find(timetable: &Timetable) -> Vec<Portions> {
    let trips = &timetable.trips;
    let hop = |trip: usize, from: usize| {
        let [one, next] = trips[trip].calls.get(from..from + 2)? else { return None };
        Some((one.stop, one.departure, next.stop, next.arrival, trips[trip].passes(from + 1)))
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
            if !may_couple
                || trip.calls.len() < 2
                || other == index
                || is_taken[index]
                || is_taken[other]
            {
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

/// The metres of the train that works each trip, with any unit that it is coupled to. Trams stand in line instead.
pub(crate) fn lengths(timetable: &Timetable, classes: &[Class], portions: &[Portions]) -> Vec<f64> {
    let own = |trip: usize| f64::from(classes[timetable.trips[trip].route].metres);
    let is_rail =
        |it: &&Portions| timetable.routes[timetable.trips[it.trips[0]].route].mode == Mode::Rail;
    let mut lengths: Vec<f64> = (0..timetable.trips.len()).map(own).collect();
    for &Portions { trips: [one, other], .. } in portions.iter().filter(is_rail) {
        (lengths[one], lengths[other]) = (own(one) + own(other), own(one) + own(other));
    }
    lengths
}
