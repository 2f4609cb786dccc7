//! Stations and their platforms.

use std::collections::{BTreeMap, BTreeSet};

use authoring::quoting::quoted;
use authoring::track::{Span, UNNAMED, name};
use sim_deterministic::Key;
use sim_deterministic::design::{Platform, Station};

use super::{Origin, Works};
use crate::feed::Stop;
use crate::planning::Plan;

/// Stops with no parent station are one station if they have one name and are this near, in
/// metres. Many feeds have a stop for each direction and nothing else to join them.
const SAME_STATION: f64 = 300.0;

/// A stand in either direction.
type Berth = (usize, u64);

/// The keys that lines and transfers refer to.
#[derive(Default)]
pub(super) struct StationKeys {
    /// By stop.
    pub(super) stations: BTreeMap<usize, Key<Station>>,
    pub(super) used: BTreeMap<usize, BTreeSet<Key<Platform>>>,
    platforms: BTreeMap<Berth, Key<Platform>>,
}

fn berth(stand: Span) -> Berth {
    (stand.way.link, stand.range[0].to_bits())
}

impl StationKeys {
    pub(super) fn platform(&self, stand: Span) -> Key<Platform> {
        self.platforms[&berth(stand)]
    }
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

/// For each stop, the first of those that share its station.
fn leaders(stops: &[Stop], used: impl Iterator<Item = usize>) -> BTreeMap<usize, &Stop> {
    let mut orphans: BTreeMap<&str, Vec<&Stop>> = BTreeMap::new();
    let leader = |index: usize| {
        let stop = &stops[index];
        let namesakes =
            (stop.station_id == stop.id).then(|| orphans.entry(&stop.name).or_default());
        let Some(namesakes) = namesakes else { return (index, stop) };
        let found =
            namesakes.iter().copied().find(|other| other.at.metres_to(stop.at) <= SAME_STATION);
        namesakes.extend(found.is_none().then_some(stop));
        (index, found.unwrap_or(stop))
    };
    used.map(leader).collect()
}

impl Works<'_> {
    /// The platforms that share some track with a stand.
    fn overlapping(&self, stand: Span) -> impl Iterator<Item = (Key<Platform>, [f64; 2])> + use<> {
        self.links
            .platforms(&self.track, stand.way.link)
            .into_iter()
            .filter(move |it| stand.overlap(it.1) > -2.0)
    }

    /// The platform that a stand is, if it is one. Any other there was only a guess, and is taken out.
    fn standing_platform(
        &mut self,
        stand: Span,
        emptied: &mut BTreeSet<Key<Station>>,
    ) -> Option<Key<Platform>> {
        let mut found = None;
        for (key, range) in self.overlapping(stand) {
            let Platform { is_inferred, station, ref stop_id, .. } = self.track.platforms()[&key];
            if range == stand.range {
                found = Some(key);
            } else if is_inferred && stop_id.is_none() {
                let at = self.links.point(&self.track, stand.way.link, range[0].midpoint(range[1]));
                self.track.retract("platform", at);
                self.track.remove_platform(key);
                emptied.insert(station);
            }
        }
        found
    }

    pub(super) fn platforms(&mut self, plan: &Plan) -> StationKeys {
        let (timetable, mut keys) = (self.timetable, StationKeys::default());
        let mut stands: BTreeMap<usize, BTreeMap<Berth, Span>> = BTreeMap::new();
        for working in &plan.workings {
            let trip = &timetable.trips[working.trip];
            for (visit, call) in working
                .visits
                .iter()
                .filter_map(|it| Some((it, it.call?)))
                .filter(|it| !trip.passes(it.1))
            {
                stands
                    .entry(trip.calls[call].stop)
                    .or_default()
                    .entry(berth(visit.stand))
                    .or_insert(visit.stand);
            }
        }
        let leaders = leaders(&timetable.stops, stands.keys().copied());
        // A feed's station is the one that its berths have already, if they have any.
        let mut present: BTreeMap<&str, Key<Station>> = BTreeMap::new();
        for (stop, stands) in &stands {
            let found = stands.values().find_map(|&stand| self.overlapping(stand).next());
            found.into_iter().for_each(|(key, _)| {
                _ = present
                    .entry(&leaders[stop].station_id)
                    .or_insert(self.track.platforms()[&key].station)
            });
        }
        let codes = timetable
            .stops
            .iter()
            .filter_map(|it| Some((&*it.station_id, it.platform.as_deref()?)))
            .collect();
        let mut emptied = BTreeSet::new();
        for &stand in stands.values().flat_map(BTreeMap::values) {
            keys.platforms
                .extend(self.standing_platform(stand, &mut emptied).map(|key| (berth(stand), key)));
        }
        let mut names: BTreeMap<Key<Station>, BTreeSet<String>> = BTreeMap::new();
        self.track
            .platforms()
            .values()
            .for_each(|it| _ = names.entry(it.station).or_default().insert(it.name.clone()));
        for (index, stands) in stands {
            let (stop, first) = (&timetable.stops[index], leaders[&index]);
            let station =
                present.get(&*first.station_id).copied().unwrap_or(Key::derived(&first.station_id));
            let record = self
                .track
                .stations
                .entry(station)
                .or_insert_with(|| Station::new(UNNAMED, first.at.position()));
            if record.name == UNNAMED || matches!(self.origin, Origin::Kept(_)) {
                record.name = name(&first.station_name);
            }
            emptied.insert(station);
            for (berth, stand) in stands {
                let key = *keys.platforms.entry(berth).or_insert_with(|| {
                    let called = platform_name(
                        stop.platform.as_deref(),
                        names.entry(station).or_default(),
                        &codes,
                        &stop.station_id,
                    );
                    self.add_platform(stand, (station, called), stop)
                });
                let platform = self.track.platforms()[&key].clone();
                keys.stations.entry(index).or_insert(platform.station);
                keys.used.entry(index).or_default().insert(key);
                self.track.set_platform(
                    key,
                    Platform {
                        stop_id: platform.stop_id.clone().or(Some(name(&stop.id))),
                        ..platform
                    },
                );
            }
        }
        self.track.platforms().values().for_each(|platform| _ = emptied.remove(&platform.station));
        self.track.stations.retain(|key, _| !emptied.contains(key));
        keys
    }

    fn add_platform(
        &mut self,
        stand: Span,
        (station, name): (Key<Station>, String),
        stop: &Stop,
    ) -> Key<Platform> {
        let platform = self
            .links
            .platform_along(&mut self.track, stand, station)
            .expect("no two berths overlap");
        let first = platform.track[0].piece;
        let (key, is_inferred) = match &self.origin {
            Origin::Sketch(keys) => (keys[&first], false),
            Origin::Real { .. } | Origin::Kept(_) => {
                (Key::derived(&format!("platform {first}")), true)
            }
        };
        if is_inferred {
            let why = format!(
                "trains call at stop {} ({}), and no platform is there",
                quoted(&stop.id),
                quoted(&stop.name)
            );
            self.track.infer(
                "platform",
                why,
                self.links.point(&self.track, stand.way.link, stand.middle()),
                0.0,
            );
        }
        self.track.set_platform(key, Platform { name, is_inferred, ..platform });
        key
    }
}
