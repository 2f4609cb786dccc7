//! Where trains go: places, the links between them, and each trip's way over those.
//!
//! All track is one-way, so no two trains can meet head on.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap};

use super::places::{self, Place};
use crate::feed::{Dropped, Mode, Timetable};
use crate::hops::{self, Hop};

/// How much longer than its own course a hop may become by using track that is there already.
/// Without a shape, the course is a straight line, which the real railway is not.
const DETOUR_FROM_SHAPE: f64 = 1.05;
const DETOUR_FROM_STRAIGHT: f64 = 1.25;

/// The line from one place to the next, with as many tracks as it turns out to need.
pub(super) struct Link {
    pub(super) from: usize,
    pub(super) to: usize,
    pub(super) hop: Hop,
}

/// The way that trips with the same stops and shape take.
pub(super) struct Pattern {
    /// The place of each call.
    pub(super) places: Vec<usize>,
    /// The links that lead to each call. There are none to the first, or to a repeated stop.
    pub(super) legs: Vec<Vec<usize>>,
}

pub(super) struct Network {
    pub(super) places: Vec<Place>,
    pub(super) links: Vec<Link>,
    pub(super) patterns: Vec<Pattern>,
    /// By trip.
    pub(super) pattern_of: Vec<usize>,
    pub(super) dropped: Vec<Dropped>,
}

/// A pattern before it has places, with no stop twice in a row.
pub(super) struct Outline {
    pub(super) mode: Mode,
    pub(super) stops: Vec<usize>,
    pub(super) hops: Vec<Hop>,
    trips: Vec<usize>,
}

/// The hops for which trips have a shape, but none that can be followed.
fn unfollowed(timetable: &Timetable, outlines: &[Outline]) -> Vec<Dropped> {
    let with_shapes = outlines.iter().filter(|it| timetable.trips[it.trips[0]].shape.is_some());
    let hops = with_shapes.flat_map(|it| it.stops.windows(2).zip(&it.hops));
    let [mut followed, mut others] = [(); 2].map(|()| BTreeSet::new());
    hops.for_each(|(stops, hop)| {
        _ = if hop.is_shaped { &mut followed } else { &mut others }.insert(stops)
    });
    let entry = |stops: &&[usize]| Dropped {
        fault: None,
        what: format!(
            "the shape from stop {:?} to stop {:?}",
            timetable.stops[stops[0]].id, timetable.stops[stops[1]].id
        ),
        why: "it misses one of them, or its length cannot be right, so a smooth curve is laid"
            .to_owned(),
    };
    others.difference(&followed).map(entry).collect()
}

impl Network {
    pub(super) fn of(timetable: &Timetable) -> Self {
        let mut alike: BTreeMap<(Mode, Vec<usize>, Option<usize>), Vec<usize>> = BTreeMap::new();
        for (index, trip) in timetable.trips.iter().enumerate() {
            let stops = trip.calls.iter().map(|call| call.stop).collect();
            alike
                .entry((timetable.routes[trip.route].mode, stops, trip.shape))
                .or_default()
                .push(index);
        }
        let shapes = hops::courses(timetable);
        let outline =
            |((mode, mut stops, shape), trips): ((Mode, Vec<usize>, Option<usize>), Vec<usize>)| {
                stops.dedup();
                let trip = &timetable.trips[trips[0]];
                let is_new =
                    |&call: &usize| call == 0 || trip.calls[call - 1].stop != trip.calls[call].stop;
                let calls = (0..trip.calls.len()).filter(is_new);
                let hops = hops::of(timetable, trip, calls, shape.map(|shape| &shapes[shape]));
                Outline { mode, stops, hops, trips }
            };
        let mut outlines: Vec<Outline> = alike.into_iter().map(outline).collect();
        // The busiest pattern has the first say in where a place or a link lies.
        outlines.sort_by_key(|outline| Reverse(outline.trips.len()));

        let (places, places_of) = places::find(timetable, &outlines);
        let pattern_of = vec![0; timetable.trips.len()];
        let mut network = Self {
            places,
            links: Vec::new(),
            patterns: Vec::new(),
            pattern_of,
            dropped: unfollowed(timetable, &outlines),
        };
        let legs = network.link_up(&outlines, &places_of);
        for (outline, places) in outlines.iter().zip(places_of) {
            let calls = &timetable.trips[outline.trips[0]].calls;
            let mut pattern = Pattern { places: vec![places[0]], legs: vec![Vec::new()] };
            let mut reached = 0;
            for pair in calls.windows(2) {
                let from = places[reached];
                reached += usize::from(pair[0].stop != pair[1].stop);
                pattern.places.push(places[reached]);
                pattern.legs.push(legs.get(&(from, places[reached])).cloned().unwrap_or_default());
            }
            outline
                .trips
                .iter()
                .for_each(|&trip| network.pattern_of[trip] = network.patterns.len());
            network.patterns.push(pattern);
        }
        network
    }

    /// Lays the shortest hops first, so that an express finds the stoppers' track in place.
    fn link_up(
        &mut self,
        outlines: &[Outline],
        places_of: &[Vec<usize>],
    ) -> BTreeMap<(usize, usize), Vec<usize>> {
        let mut distinct: BTreeMap<(usize, usize), &Hop> = BTreeMap::new();
        for (outline, places) in outlines.iter().zip(places_of) {
            for (pair, hop) in places.windows(2).zip(&outline.hops) {
                let known = distinct.entry((pair[0], pair[1])).or_insert(hop);
                if hop.is_shaped && !known.is_shaped {
                    *known = hop;
                }
            }
        }
        let mut hops: Vec<_> = distinct.into_iter().collect();
        hops.sort_by(|a, b| a.1.course.metres().total_cmp(&b.1.course.metres()));
        let mut leaving = vec![Vec::new(); self.places.len()];
        let mut legs = BTreeMap::new();
        for ((from, to), hop) in hops {
            let detour = if hop.is_shaped { DETOUR_FROM_SHAPE } else { DETOUR_FROM_STRAIGHT };
            let leg = self.path(&leaving, [from, to], hop.course.metres() * detour).unwrap_or_else(
                || {
                    leaving[from].push(self.links.len());
                    self.links.push(Link { from, to, hop: hop.clone() });
                    vec![self.links.len() - 1]
                },
            );
            legs.insert((from, to), leg);
        }
        legs
    }

    /// The shortest chain of links between two places, if there is one within `metres`.
    fn path(
        &self,
        leaving: &[Vec<usize>],
        [from, to]: [usize; 2],
        metres: f64,
    ) -> Option<Vec<usize>> {
        let mut reached_by: BTreeMap<usize, Option<usize>> = BTreeMap::new();
        let mut frontier = BinaryHeap::from([Reverse((0, from, None))]);
        while let Some(Reverse((so_far, place, link))) = frontier.pop() {
            if so_far > metres as u64 || reached_by.contains_key(&place) {
                continue;
            }
            reached_by.insert(place, link);
            if place == to {
                let back = std::iter::successors(link, |&link| reached_by[&self.links[link].from]);
                return Some(back.collect::<Vec<_>>().into_iter().rev().collect());
            }
            frontier.extend(leaving[place].iter().map(|&index| {
                let link = &self.links[index];
                Reverse((so_far + link.hop.course.metres() as u64, link.to, Some(index)))
            }));
        }
        None
    }

    pub(super) fn pattern(&self, trip: usize) -> &Pattern {
        &self.patterns[self.pattern_of[trip]]
    }

    pub(super) fn metres(&self, links: &[usize]) -> f64 {
        links.iter().map(|&link| self.links[link].hop.course.metres()).sum()
    }
}
