//! Transfers, through workings and couplings.

use std::collections::{BTreeMap, BTreeSet};

use sim_deterministic::Key;
use sim_deterministic::design::{
    CallsAt, Coupling, Platform, Service, Station, Transfer, TransferRule,
};
use sim_deterministic::limits::TRANSFER_CHOICE;
use sim_deterministic::units::Seconds;

use super::Plans;
use super::schedules::ServiceKeys;
use super::stations::StationKeys;
use crate::feed::{self, TransferEnd, TransferKind};
use crate::fleet::Portions;
use crate::in_quotes;
use authoring::builder::Builder;

/// How long a train is held for a timed transfer, and a unit for the one that it is to join.
const CONNECTION_WAIT: Seconds = Seconds(3 * 60);
const COUPLING_WAIT: Seconds = Seconds(10 * 60);
/// A change between two stations takes this long, and a walk at this many metres a second.
const CHANGE: u32 = 60;
const WALKING: f64 = 1.25;

/// What the ids of a feed have become.
#[derive(Default)]
struct Directory<'a> {
    /// By the id of a stop or a parent station: one stop that it stands for, and their platforms.
    stops: BTreeMap<&'a str, (usize, BTreeSet<Key<Platform>>)>,
    platform_counts: BTreeMap<Key<Station>, usize>,
    /// By station and route.
    lines: BTreeMap<(Key<Station>, &'a str), BTreeSet<Service>>,
}

struct Associations<'a> {
    plans: Plans<'a>,
    stations: &'a StationKeys,
    services: &'a ServiceKeys,
}

pub(super) fn build(
    plans: Plans<'_>,
    stations: &StationKeys,
    services: &ServiceKeys,
    builder: &mut Builder,
) {
    let this = Associations { plans, stations, services };
    this.transfers(builder);
    this.through_workings(builder);
    plans.fleet.portions.iter().for_each(|portions| this.coupling(portions, builder));
}

impl<'a> Associations<'a> {
    fn station(&self, trip: usize, call: usize) -> Key<Station> {
        self.stations.stations[&self.plans.timetable.trips[trip].calls[call].stop]
    }

    fn directory(&self) -> Directory<'a> {
        let (Plans { timetable, network, .. }, mut directory) = (self.plans, Directory::default());
        for (place, platforms) in network.places.iter().zip(&self.stations.platforms) {
            let (stop, platforms) = (&timetable.stops[place.stop], platforms.iter().flatten());
            *directory.platform_counts.entry(self.stations.stations[&place.stop]).or_default() +=
                platforms.clone().count();
            for id in [&stop.id, &stop.station_id] {
                directory
                    .stops
                    .entry(id)
                    .or_insert((place.stop, BTreeSet::new()))
                    .1
                    .extend(platforms.clone());
            }
        }
        let one_of_each: BTreeMap<_, _> =
            self.services.iter().map(|it| it.1).zip(&timetable.trips).collect();
        for (line, trip) in one_of_each {
            for call in trip.stops() {
                let key = (self.stations.stations[&call.stop], &*timetable.routes[trip.route].id);
                directory.lines.entry(key).or_default().insert(Service::Line(line));
            }
        }
        directory
    }

    /// The calls that one end of a transfer names, if there are any, with one of their stops.
    fn calls_at(&self, end: &TransferEnd, directory: &Directory<'a>) -> Option<(CallsAt, usize)> {
        let (stop, platforms) =
            directory.stops.get(end.stop.as_deref()?).filter(|it| !it.1.is_empty())?;
        let station = self.stations.stations[stop];
        let is_all = platforms.len() == directory.platform_counts[&station];
        let services: Vec<Service> = match (&end.trip, &end.route) {
            (Some(trip), _) => self
                .plans
                .timetable
                .runs_of(trip)
                .map(|it| Service::Run(self.services[it].0))
                .collect(),
            (None, Some(route)) => {
                directory.lines.get(&(station, route))?.iter().copied().collect()
            }
            (None, None) => Vec::new(),
        };
        let platforms =
            platforms.iter().copied().filter(|_| !is_all).take(TRANSFER_CHOICE).collect();
        let is_usable = services.len() <= TRANSFER_CHOICE
            && services.is_empty() == end.trip.as_ref().or(end.route.as_ref()).is_none();
        is_usable.then_some((CallsAt { station, platforms, services }, *stop))
    }

    fn transfers(&self, builder: &mut Builder) {
        let timetable = self.plans.timetable;
        let Some(directory) = timetable.transfers.first().map(|_| self.directory()) else { return };
        // Of rows that differ only in what they say, the strictest is the last.
        let rows: BTreeMap<_, _> = timetable.transfers.iter().map(|it| (&it.ends, it)).collect();
        for feed::Transfer { ends, kind } in rows.into_values() {
            let [Some((from, one)), Some((to, other))] =
                ends.each_ref().map(|end| self.calls_at(end, &directory))
            else {
                continue;
            };
            let walk = timetable.stops[one].at.metres_to(timetable.stops[other].at) / WALKING;
            let rule = match *kind {
                TransferKind::Recommended if from.station != to.station => {
                    TransferRule::Takes(Seconds(CHANGE + walk.min(3600.0) as u32))
                }
                TransferKind::Timed(time) => {
                    TransferRule::Connection { change: Seconds(time), wait: CONNECTION_WAIT }
                }
                TransferKind::Minimum(time) => TransferRule::Takes(Seconds(time)),
                TransferKind::NotPossible => TransferRule::Forbidden,
                TransferKind::Recommended | TransferKind::SameTrain { .. } => continue,
            };
            let ids = ends.iter().flat_map(|it| [&it.stop, &it.route, &it.trip]);
            let ids: Vec<String> =
                ids.map(|id| in_quotes(id.as_deref().unwrap_or_default())).collect();
            builder.add(Key::derived(&ids.join(" ")), Transfer { from, to, rule });
        }
    }

    /// People stay aboard where a train goes straight on into its next trip, unless the feed says not.
    fn through_workings(&self, builder: &mut Builder) {
        let Plans { timetable, fleet, .. } = self.plans;
        let in_a_row =
            fleet.journeys.iter().flat_map(|journey| journey.trips.array_windows().copied());
        let pairs: BTreeSet<[usize; 2]> = in_a_row.chain(fleet.links.keys().copied()).collect();
        for [before, after] in
            pairs.into_iter().filter(|pair| fleet.links.get(pair) != Some(&false))
        {
            let [from, to] = [(before, timetable.trips[before].calls.len() - 1), (after, 0)].map(
                |(trip, call)| CallsAt {
                    station: self.station(trip, call),
                    platforms: Vec::new(),
                    services: vec![Service::Run(self.services[trip].0)],
                },
            );
            if from.station == to.station {
                let key = Key::derived(&format!(
                    "through {} {}",
                    self.services[before].0, self.services[after].0
                ));
                builder.add(key, Transfer { from, to, rule: TransferRule::StayAboard });
            }
        }
    }

    fn coupling(&self, &Portions { trips, joins, hops }: &Portions, builder: &mut Builder) {
        let runs = trips.map(|trip| self.services[trip].0);
        let [joins, splits] = [joins[0], joins[0] + hops].map(|call| self.station(trips[0], call));
        let coupling =
            Coupling { services: runs.map(Service::Run), joins, splits, wait: COUPLING_WAIT };
        builder.add(Key::derived(&format!("{} {}", runs[0], runs[1])), coupling);
    }
}
