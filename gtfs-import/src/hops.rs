//! Cutting a trip's shape into the hops between its stops.

use authoring::earth::{Course, LatLon, Offset, nearest_on};

use crate::feed::{Timetable, Trip};

/// Track follows a shape to within this many metres.
const TOLERANCE: f64 = 3.0;
/// A shape that misses a stop by more than this is not followed to or from it.
const MISS: f64 = 200.0;
/// The most pairs of stop and segment to weigh for one trip. Past it the shape is not used.
const MOST_PAIRS: usize = 50_000_000;
/// How much it counts against a place for a stop to be a metre from where the feed's distances have it,
/// where missing the stop by a metre counts 1.
const HINT_WEIGHT: f64 = 0.1;
/// Without distances, a roundabout shape is believed if it needs no more than this many metres a second.
const BELIEVABLE_SPEED: f64 = 30.0;
/// The direction at the end of a hop is taken over this many metres.
const APPROACH: f64 = 80.0;

/// A stop of a trip, as its shape is cut by.
struct Waypoint {
    at: LatLon,
    /// The share of the shape that is behind it, if the feed says.
    along: Option<f64>,
    time: u32,
}

/// The line from one stop to the next.
#[derive(Clone)]
pub(crate) struct Hop {
    pub(crate) course: Course,
    /// Whether it comes from a shape. If not, it is a straight line.
    pub(crate) is_shaped: bool,
}

impl Hop {
    pub(crate) fn leaving(&self) -> Offset {
        (self.course.at(APPROACH) - self.course.at(0.0)).unit()
    }

    pub(crate) fn arriving(&self) -> Offset {
        let end = self.course.metres();
        (self.course.at(end) - self.course.at(end - APPROACH)).unit()
    }
}

/// The timetable's shapes, as track follows them.
pub(crate) fn courses(timetable: &Timetable) -> Vec<Course> {
    timetable.shapes.iter().map(|shape| Course::simplified(shape, TOLERANCE)).collect()
}

/// How far along the shape each stop lies: in order, and as near to the stops as that allows.
/// Taking the nearest point for each alone would go wrong wherever a shape passes a place twice.
fn chainages(stops: &[Waypoint], shape: &Course) -> Vec<f64> {
    let segment = |index: usize| [shape.points()[index], shape.points()[index + 1]];
    let segments = shape.points().len() - 1;
    // `cost[s]` is the least total miss with the latest stop on segment `s` or before.
    let mut cost = vec![0.0; segments];
    let mut chosen: Vec<Vec<u32>> = Vec::new();
    for stop in stops {
        let mut best = (f64::INFINITY, 0);
        let choose = |(index, cost): (usize, &mut f64)| {
            let (from, to) = (shape.chainage()[index], shape.chainage()[index + 1]);
            let hint = stop.along.map_or(from, |share| share * shape.metres());
            let off_hint = (from - hint).max(hint - to).max(0.0);
            let total = *cost
                + nearest_on(segment(index), stop.at).1.min(10.0 * MISS)
                + HINT_WEIGHT * off_hint;
            if total < best.0 {
                best = (total, index as u32);
            }
            *cost = best.0;
            best.1
        };
        chosen.push(cost.iter_mut().enumerate().map(choose).collect());
    }
    let mut index = segments - 1;
    let mut chainages = vec![0.0; stops.len()];
    for (stop, chosen) in chosen.iter().enumerate().rev() {
        index = chosen[index] as usize;
        let (from, to) = (shape.chainage()[index], shape.chainage()[index + 1]);
        chainages[stop] = from + (to - from) * nearest_on(segment(index), stops[stop].at).0;
    }
    chainages
}

/// The hops between some of a trip's calls, along the shape wherever it is believable.
pub(crate) fn of(
    timetable: &Timetable,
    trip: &Trip,
    calls: impl Iterator<Item = usize>,
    shape: Option<&Course>,
) -> Vec<Hop> {
    let waypoint = |call: usize| Waypoint {
        at: timetable.stops[trip.calls[call].stop].at,
        along: trip.along.get(call).map(|&share| f64::from(share) / 1e6),
        time: trip.calls[call].arrival,
    };
    let stops: &[Waypoint] = &calls.map(waypoint).collect::<Vec<_>>();
    let shape = shape.filter(|shape| shape.points().len() * stops.len() <= MOST_PAIRS);
    let along = shape.map(|shape| (shape, chainages(stops, shape)));
    let hop = |(index, pair): (usize, &[Waypoint])| {
        let ends = [pair[0].at, pair[1].at];
        let shaped = along.as_ref().and_then(|(shape, chainages)| {
            let (from, to) = (chainages[index], chainages[index + 1]);
            let (first, last, straight) =
                (shape.at(from), shape.at(to), ends[0].metres_to(ends[1]));
            let longest = pair[0]
                .along
                .map_or(BELIEVABLE_SPEED * f64::from(pair[1].time - pair[0].time), |_| {
                    f64::INFINITY
                });
            let is_believable = first.metres_to(ends[0]).max(last.metres_to(ends[1])) <= MISS
                && (0.7 * straight..=longest.max(3.0 * straight + 1000.0)).contains(&(to - from));
            is_believable.then(|| [&[first], shape.points_between(from, to), &[last]].concat())
        });
        Hop {
            is_shaped: shaped.is_some(),
            course: Course::through(shaped.unwrap_or_else(|| ends.to_vec())),
        }
    };
    stops.windows(2).enumerate().map(hop).collect()
}
