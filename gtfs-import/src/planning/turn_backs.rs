//! Crossovers that a timetable proves: its trains turn back at a terminus, and the map has no way to.

use std::collections::BTreeMap;

use authoring::quoting::quoted;
use authoring::track::{Place, Span, Way};

use super::{Planner, Purpose};

/// A terminus needs one if at least so many runs of one kind end there and as many begin.
const FEWEST: usize = 3;
/// The metres along a crossover, and the most between the tracks that it joins.
const LENGTH: f64 = 40.0;
const WIDEST: f64 = 20.0;
/// It is at least and at most this many metres before the platform.
const BEFORE: [f64; 2] = [10.0, 500.0];

pub(crate) struct TurnBack {
    /// The way that a train leaves and the one that it joins, each with the place.
    pub(crate) ends: [(Way, f64); 2],
    pub(crate) why: String,
}

impl Planner<'_> {
    /// A crossover from the track by which one working comes in to that by which another leaves.
    fn crossover(&self, [before, after]: [usize; 2]) -> Option<[(Way, f64); 2]> {
        let (track, links, last) =
            (self.router.track, self.router.links, self.workings[before].end(1));
        let outward = &self.workings[after].visits.get(1)?.leg.as_ref()?.spans;
        let is_inside =
            |way: Way, metres: f64| (3.0..links[way.link].metres() - 3.0).contains(&metres);
        let mut behind = -last.stand.metres();
        for span in last.leg.as_ref()?.spans.iter().rev().map(|span| span.reversed()) {
            for along in (0..span.metres() as u32).step_by(10).map(f64::from) {
                let from = span.start() + span.way.sign() * along;
                if !(BEFORE[0]..BEFORE[1]).contains(&(behind + along)) || !is_inside(span.way, from)
                {
                    continue;
                }
                let ahead = links.mark(track, span.way, from).shifted(LENGTH, 0.0);
                let joins = |place: Place| {
                    let way = place.way(ahead.direction);
                    let is_taken =
                        |it: &Span| it.way == way && it.overlap([place.metres; 2]) >= 0.0;
                    let rise = links.height(track, way, place.metres).0
                        - links.height(track, span.way, from).0;
                    let is_sound = place.is_along(ahead.direction)
                        && is_inside(way, place.metres)
                        && rise.abs() < 3000;
                    (is_sound && way.link != span.way.link && outward.iter().any(is_taken))
                        .then_some((way, place.metres))
                };
                if let Some(to) = links.near(ahead.at, WIDEST).into_iter().find_map(joins) {
                    return Some([(span.way, from), to]);
                }
            }
            behind += span.metres();
        }
        None
    }

    /// One for each terminus that needs it and has room.
    pub(crate) fn turn_backs(&mut self) -> Vec<TurnBack> {
        let termini = self.termini();
        // By terminus and end, the workings at each berth.
        let mut ends: BTreeMap<_, [BTreeMap<_, Vec<usize>>; 2]> = BTreeMap::new();
        for (index, working) in self.workings.iter().enumerate() {
            for (end, terminus) in
                termini[index].into_iter().enumerate().filter_map(|it| Some((it.0, it.1?)))
            {
                let route = self.timetable.trips[working.trip].route;
                ends.entry((terminus, working.vehicle)).or_default()[end]
                    .entry((super::id(working.end(end).stand), route))
                    .or_default()
                    .push(index);
            }
        }
        let mut found: Vec<TurnBack> = Vec::new();
        for ((terminus, vehicle), ends) in ends {
            let [departures, arrivals] = ends.map(|it| {
                it.into_values().filter(|it| it.len() >= FEWEST).map(|it| it[0]).collect::<Vec<_>>()
            });
            for before in arrivals {
                let stands = self.choices(before, self.workings[before].visits.len() - 1);
                let onward: Vec<_> =
                    departures.iter().flat_map(|&after| self.choices(after, 0)).collect();
                let mut pairs =
                    stands.iter().flat_map(|from| onward.iter().map(|to| [from.stand, to.stand]));
                if pairs.any(|pair| self.leg(pair, vehicle, Purpose::TurnBack).is_some()) {
                    continue;
                }
                let ends = departures.iter().find_map(|&after| self.crossover([before, after]));
                let is_new = |ends: &[(Way, f64); 2]| {
                    found.iter().all(|it| it.ends.map(|end| end.0) != ends.map(|end| end.0))
                };
                let name = quoted(&self.timetable.stops[terminus].station_name);
                let why = format!(
                    "trains turn back at {name}, and the map has no way from the one track to the other"
                );
                found.extend(ends.filter(is_new).map(|ends| TurnBack { ends, why }));
            }
        }
        found
    }
}
