//! Stations and their platforms.

use std::collections::BTreeMap;

use sim_deterministic::Key;
use sim_deterministic::design::{Platform, Station};

use super::track::TrackKeys;
use super::{Plans, name};
use crate::feed::Stop;
use authoring::builder::Builder;

/// Stops with no parent station are one station if they have one name and are this near, in
/// metres. Many feeds have a stop for each direction and nothing else to join them.
const SAME_STATION: f64 = 300.0;

/// Builds them, and returns the platform, if any, of each track of each place.
pub(super) fn build(
    plans: Plans<'_>,
    track: &TrackKeys,
    builder: &mut Builder,
) -> Vec<Vec<Option<Key<Platform>>>> {
    let Plans { timetable, network, capacity, .. } = plans;
    let mut orphans: BTreeMap<&str, Vec<&Stop>> = BTreeMap::new();
    let mut platform_counts: BTreeMap<Key<Station>, u32> = BTreeMap::new();
    let mut platforms = vec![Vec::new(); network.places.len()];
    let mut order: Vec<usize> = (0..network.places.len()).collect();
    order.sort_by_key(|&place| network.places[place].stop);
    for index in order {
        let place = &network.places[index];
        let stop = &timetable.stops[place.stop];
        let mut first = stop;
        if stop.station_id == stop.id {
            let namesakes = orphans.entry(&stop.name).or_default();
            match namesakes.iter().find(|other| other.at.metres_to(stop.at) <= SAME_STATION) {
                Some(other) => first = other,
                None => namesakes.push(stop),
            }
        }
        let station = Key::derived(&first.station_id);
        let count = platform_counts.entry(station).or_insert_with(|| {
            builder.add(station, Station::new(name(&first.station_name), first.at.position()));
            0
        });
        for (number, (planned, laid)) in
            capacity.tracks[index].iter().zip(&track.tracks[index]).enumerate()
        {
            platforms[index].push(planned.has_platform.then(|| {
                *count += 1;
                let platform = Platform {
                    name: count.to_string(),
                    stop_id: Some(name(&stop.id)),
                    station,
                    piece: laid.first_piece,
                };
                builder.add(Key::derived(&format!("{} {number}", place.id)), platform)
            }));
        }
    }
    platforms
}
