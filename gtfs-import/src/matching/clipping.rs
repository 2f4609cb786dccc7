//! Cutting runs to the part of them that is on the map.

use std::collections::BTreeMap;
use std::ops::Range;

use authoring::earth::LatLon;
use authoring::quoting::quoted;
use authoring::track::Dropped;

use super::Router;
use crate::feed::{Mode, Timetable, Trip};
use crate::{FaultKind, Time};

/// A stop is on the map if track of its kind passes within this many metres.
const ON_THE_MAP: f64 = 150.0;
/// Stops that are off the map are run past if going by them is this much longer than the straight line.
const DETOUR: (f64, f64) = (1.3, 300.0);

/// The call next to a run's part that is on the map.
#[derive(Clone, Copy)]
pub(crate) struct Beyond {
    pub(crate) stop: usize,
    pub(crate) at: LatLon,
    pub(crate) time: Time,
    pub(crate) is_before: bool,
}

/// The ranges of a trip's calls that one train can work on the map. Each begins and ends with a stop there.
fn parts(trip: &Trip, at: impl Fn(usize) -> LatLon, is_inside: &[bool]) -> Vec<Range<usize>> {
    let stays = |&from: &usize, &to: &usize| {
        let round: f64 = (from..to).map(|call| at(call).metres_to(at(call + 1))).sum();
        round <= DETOUR.0 * at(from).metres_to(at(to)) + DETOUR.1
    };
    let inside: Vec<usize> = (0..trip.calls.len()).filter(|&call| is_inside[call]).collect();
    let part = |calls: &[usize]| {
        let mut stops = calls.iter().copied().filter(|&call| !trip.passes(call));
        let first = stops.next()?;
        Some(first..stops.next_back().unwrap_or(first) + 1)
    };
    inside.chunk_by(stays).filter_map(part).collect()
}

/// Leaves each trip with only its calls on the map, as several trips if it leaves and comes back.
/// Returns the calls before and after each.
pub(crate) fn clip(timetable: &mut Timetable, router: &Router<'_>) -> Vec<[Option<Beyond>; 2]> {
    let Timetable { stops, routes, trips, dropped, .. } = timetable;
    // Whether each stop is on the map, and if not how many calls are lost there.
    let mut known: BTreeMap<(usize, Mode), (bool, usize)> = BTreeMap::new();
    let (mut clipped, mut beyond) = (Vec::new(), Vec::new());
    for trip in &*trips {
        let mode = routes[trip.route].mode;
        let is_inside = |stop: usize| {
            let has_track = || !router.near(stops[stop].at, ON_THE_MAP, mode).is_empty();
            known.entry((stop, mode)).or_insert_with(|| (has_track(), 0)).0
        };
        let is_inside: Vec<bool> = trip.calls.iter().map(|call| call.stop).map(is_inside).collect();
        let parts = parts(trip, |call| stops[trip.calls[call].stop].at, &is_inside);
        if parts.is_empty() {
            dropped.push(trip.dropped(
                (FaultKind::Unroutable, None),
                routes,
                "none of its stops is within 150 m of track of its kind".to_owned(),
            ));
            continue;
        }
        for (call, _) in trip.calls.iter().zip(&is_inside).filter(|it| !it.1) {
            known.entry((call.stop, mode)).and_modify(|entry| entry.1 += 1);
        }
        for part in parts {
            let outside = |call: usize, is_before: bool| {
                let call = trip.calls.get(call)?;
                let time = if is_before { call.departure } else { call.arrival }.into();
                Some(Beyond { stop: call.stop, at: stops[call.stop].at, time, is_before })
            };
            // A timing point may be on the map, and is no guide to where the train leaves that.
            let before = (0..part.start).rev().find(|&call| !is_inside[call]);
            let after = (part.end..trip.calls.len()).find(|&call| !is_inside[call]);
            beyond.push([
                before.and_then(|it| outside(it, true)),
                after.and_then(|it| outside(it, false)),
            ]);
            let kept = part.filter(|&call| is_inside[call]);
            let calls = kept.clone().map(|call| trip.calls[call]).collect();
            let along = kept.filter_map(|call| trip.along.get(call).copied()).collect();
            clipped.push(Trip { calls, along, ..trip.clone() });
        }
    }
    for ((stop, _), (_, count)) in known.into_iter().filter(|it| it.1.1 > 0) {
        let stop = &stops[stop];
        dropped.push(Dropped {
            fault: None,
            what: format!(
                "{count} of the calls, at stop {} ({})",
                quoted(&stop.id),
                quoted(&stop.name)
            ),
            why: format!("no track of their kind is within 150 m of {}", stop.at),
        });
    }
    *trips = clipped;
    beyond
}
