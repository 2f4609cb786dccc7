//! Transfers, through workings and couplings.

use std::collections::{BTreeMap, BTreeSet};

use sim_deterministic::Key;
use sim_deterministic::design::{
    CallsAt, Coupling, Platform, Service, Station, Transfer, TransferRule,
};
use sim_deterministic::limits::TRANSFER_CHOICE;
use sim_deterministic::units::Seconds;

use super::lines::ServiceKeys;
use super::platforms::StationKeys;
use crate::feed::{self, Timetable, TransferEnd, TransferKind};
use crate::links::TripLinks;
use crate::planning::{Plan, Task};
use crate::portions::Portions;
use crate::{DWELL, Time, in_quotes};
use authoring::builder::Builder;

/// How long a train is held for a timed transfer, and a unit for the one that it is to join.
const CONNECTION_WAIT: Seconds = Seconds(3 * 60);
const COUPLING_WAIT: Seconds = Seconds(10 * 60);
/// People stay aboard a train that goes on from its platform into the next run of its block within this time.
const THROUGH: Time = 240;
/// A change between two stations takes this long, and a walk at this many metres a second.
const CHANGE: u32 = 60;
const WALKING: f64 = 1.25;

/// What the ids of a feed have become.
#[derive(Default)]
struct Directory<'a> {
    /// By the id of a stop or a parent station: one stop that it stands for, and their platforms.
    stops: BTreeMap<&'a str, (usize, BTreeSet<Key<Platform>>)>,
    platforms: BTreeMap<Key<Station>, BTreeSet<Key<Platform>>>,
    /// By station and route.
    lines: BTreeMap<(Key<Station>, &'a str), BTreeSet<Service>>,
}

pub(super) struct Keys<'a> {
    pub(super) timetable: &'a Timetable,
    pub(super) stations: &'a StationKeys,
    pub(super) services: &'a ServiceKeys,
}

impl<'a> Keys<'a> {
    pub(super) fn build(
        &self,
        plan: &Plan,
        (portions, links): (&[Portions], &TripLinks),
        builder: &mut Builder,
    ) {
        self.transfers(builder);
        self.through_workings(plan, links, builder);
        let are_worked =
            |it: &&Portions| it.trips.iter().all(|trip| self.services.contains_key(trip));
        portions.iter().filter(are_worked).for_each(|portions| self.coupling(portions, builder));
    }

    fn station(&self, trip: usize, call: usize) -> Key<Station> {
        self.stations.stations[&self.timetable.trips[trip].calls[call].stop]
    }

    fn directory(&self) -> Directory<'a> {
        let (timetable, mut directory) = (self.timetable, Directory::default());
        for (&index, platforms) in &self.stations.used {
            directory
                .platforms
                .entry(self.stations.stations[&index])
                .or_default()
                .extend(platforms);
            for id in [&timetable.stops[index].id, &timetable.stops[index].station_id] {
                directory.stops.entry(id).or_insert((index, BTreeSet::new())).1.extend(platforms);
            }
        }
        let one_of_each: BTreeMap<_, _> =
            self.services.iter().map(|(&trip, it)| (it.1, &timetable.trips[trip])).collect();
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
        let is_all = *platforms == directory.platforms[&station];
        let services: Vec<Service> = match (&end.trip, &end.route) {
            (Some(trip), _) => self
                .timetable
                .runs_of(trip)
                .filter_map(|it| Some(Service::Run(self.services.get(&it)?.0)))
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
        let timetable = self.timetable;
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
    fn through_workings(&self, plan: &Plan, links: &TripLinks, builder: &mut Builder) {
        let timetable = self.timetable;
        for duty in &plan.duties {
            let workings = duty.tasks.iter().filter_map(|it| {
                if let Task::Working(it) = it.1 { Some(&plan.workings[it]) } else { None }
            });
            for [one, next] in workings.collect::<Vec<_>>().array_windows() {
                let (before, after) = (one.trip, next.trip);
                let trips = [before, after].map(|trip| &timetable.trips[trip]);
                let goes_on = trips[0].block.is_some()
                    && trips[0].block == trips[1].block
                    && one.end(1).stand == next.end(0).stand
                    && next.times()[0] - one.times()[1] <= THROUGH + DWELL;
                if !links
                    .get(&trips.map(|trip| (trip.id.clone(), trip.day)))
                    .copied()
                    .unwrap_or(goes_on)
                {
                    continue;
                }
                let [from, to] = [(before, timetable.trips[before].calls.len() - 1), (after, 0)]
                    .map(|(trip, call)| CallsAt {
                        station: self.station(trip, call),
                        platforms: Vec::new(),
                        services: vec![Service::Run(self.services[&trip].0)],
                    });
                if from.station == to.station {
                    let key = Key::derived(&format!(
                        "through {} {}",
                        self.services[&before].0, self.services[&after].0
                    ));
                    builder.add(key, Transfer { from, to, rule: TransferRule::StayAboard });
                }
            }
        }
    }

    fn coupling(&self, &Portions { trips, joins, hops }: &Portions, builder: &mut Builder) {
        let runs = trips.map(|trip| self.services[&trip].0);
        let [joins, splits] = [joins[0], joins[0] + hops].map(|call| self.station(trips[0], call));
        let coupling =
            Coupling { services: runs.map(Service::Run), joins, splits, wait: COUPLING_WAIT };
        if joins != splits {
            builder.add(Key::derived(&format!("{} {}", runs[0], runs[1])), coupling);
        }
    }
}
