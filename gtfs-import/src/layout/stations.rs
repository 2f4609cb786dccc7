//! Stations and their platforms.

use std::collections::{BTreeMap, BTreeSet};

use sim_deterministic::Key;
use sim_deterministic::design::{Platform, Station};

use super::track::TrackKeys;
use super::{Plans, name};
use crate::feed::Stop;
use authoring::builder::Builder;

/// Stops with no parent station are one station if they have one name and are this near, in
/// metres. Many feeds have a stop for each direction and nothing else to join them.
const SAME_STATION: f64 = 300.0;

/// The keys that schedules and transfers refer to.
pub(super) struct StationKeys {
    /// By stop.
    pub(super) stations: BTreeMap<usize, Key<Station>>,
    /// By place and track, for those that have one.
    pub(super) platforms: Vec<Vec<Option<Key<Platform>>>>,
}

/// The feed's code for a platform, with a letter for any further track, or else the next number.
fn platform_name(
    code: Option<&str>,
    taken: &mut BTreeSet<String>,
    codes: &BTreeSet<(&str, &str)>,
    station: &str,
) -> String {
    let is_free = |name: &String| {
        !taken.contains(name) && (Some(&**name) == code || !codes.contains(&(station, name)))
    };
    let lettered = code.into_iter().flat_map(|code| {
        [code.to_owned()].into_iter().chain(('b'..='z').map(move |it| format!("{code}{it}")))
    });
    let numbered = (1..=u32::MAX).map(|number| number.to_string());
    let found = lettered.chain(numbered).find(is_free).unwrap_or_default();
    taken.insert(found.clone());
    name(&found)
}

pub(super) fn build(plans: Plans<'_>, track: &TrackKeys, builder: &mut Builder) -> StationKeys {
    let Plans { timetable, network, capacity, .. } = plans;
    let mut orphans: BTreeMap<&str, Vec<&Stop>> = BTreeMap::new();
    let (mut names, mut stations) =
        (BTreeMap::<Key<Station>, BTreeSet<String>>::new(), BTreeMap::new());
    let codes = timetable
        .stops
        .iter()
        .filter_map(|it| Some((&*it.station_id, it.platform.as_deref()?)))
        .collect();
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
        stations.insert(place.stop, station);
        let taken = names.entry(station).or_insert_with(|| {
            builder.add(station, Station::new(name(&first.station_name), first.at.position()));
            BTreeSet::new()
        });
        for (number, (planned, laid)) in
            capacity.tracks[index].iter().zip(&track.tracks[index]).enumerate()
        {
            platforms[index].push(planned.has_platform.then(|| {
                let called =
                    platform_name(stop.platform.as_deref(), taken, &codes, &stop.station_id);
                let platform = Platform {
                    stop_id: Some(name(&stop.id)),
                    ..Platform::new(called, station, laid.first_piece)
                };
                builder.add(Key::derived(&format!("{} {number}", place.id)), platform)
            }));
        }
    }
    StationKeys { stations, platforms }
}
