//! The runs of a kept world, and which of them each run of a feed was.

use std::collections::{BTreeMap, BTreeSet};

use authoring::stock::Class;
use authoring::track::name;
use sim_deterministic::design::{Depot, Design, Line, Piece, Platform, Run, Train, Work};
use sim_deterministic::units::WEEK;
use sim_deterministic::{Key, Service};

use crate::feed::{Timetable, Trip};
use crate::matching::{Guide, Router};
use crate::planning::KeptRosters;
use crate::{Time, stock};

const DAY: Time = sim_deterministic::units::DAY.0 as Time;
/// A trip that has moved further than this in its day is planned like a new one.
const MOVED: Time = 3600;

/// A run as it was kept.
struct KeptRun<'a> {
    run: &'a Run,
    line: &'a Line,
    class: Option<Class>,
    /// Each call's stop, platform and departure.
    calls: Vec<(&'a str, Key<Platform>, Time)>,
    /// Its train's run before, and whether the train stayed on the track.
    before: Option<(usize, bool)>,
}

pub(super) struct Precedents<'a> {
    timetable: &'a Timetable,
    design: &'a Design,
    runs: Vec<KeptRun<'a>>,
    /// For each trip, its kept run and how many days later than that it is.
    of_trips: Vec<Option<(usize, Time)>>,
}

fn kept_runs(design: &Design) -> Vec<KeptRun<'_>> {
    let mut runs = Vec::new();
    for (_, train) in design.iter::<Train>() {
        let class = design.get(train.stock).and_then(|it| stock::class_named(&it.name));
        let (first, week) = (train.in_service.0 / 100, Time::from(WEEK.0));
        let slots = train.schedule.iter();
        let mut slots: Vec<_> = slots
            .map(|it| (first + (Time::from(it.start.0) - first).rem_euclid(week), it.work))
            .collect();
        slots.sort_by_key(|it| it.0);
        let mut before: Option<(usize, bool)> = None;
        for (start, work) in slots {
            let Work::Run(key) = work else {
                before = before.map(|it| (it.0, false));
                continue;
            };
            let Some((run, line)) = design.get(key).and_then(|it| Some((it, design.get(it.line)?)))
            else {
                continue;
            };
            let call = |index: usize| {
                let platform = run.calls[index].platform.or(line.stops[index]
                    .at
                    .platforms()
                    .first()
                    .copied())?;
                let stop = design.stop_id(Service::Run(key), index, platform)?;
                Some((stop, platform, start + Time::from(run.calls[index].departure.0)))
            };
            let calls: Vec<_> = (0..run.calls.len()).filter_map(call).collect();
            if !calls.is_empty() {
                runs.push(KeptRun { run, line, class, calls, before });
                before = Some((runs.len() - 1, true));
            }
        }
    }
    runs
}

impl<'a> Precedents<'a> {
    /// A trip is the kept run with its id that is nearest in the day, or else the one with its stops and times.
    pub(super) fn of(design: &'a Design, timetable: &'a Timetable) -> Self {
        let runs = kept_runs(design);
        let (mut by_id, mut by_times) =
            (BTreeMap::<&str, Vec<usize>>::new(), BTreeMap::<_, Vec<usize>>::new());
        for (index, run) in runs.iter().enumerate() {
            let times: Vec<_> = run.calls.iter().map(|it| (it.0.to_owned(), it.2 % DAY)).collect();
            by_id.entry(&run.run.name).or_default().push(index);
            by_times.entry(times).or_default().push(index);
        }
        let find = |trip: &Trip| {
            let nearest = |all: &Vec<usize>| {
                let apart = |&index: &usize| {
                    let later = Time::from(trip.calls[0].departure) - runs[index].calls[0].2;
                    let days = (later + DAY / 2).div_euclid(DAY);
                    ((later - days * DAY).abs(), days.abs(), index, days)
                };
                all.iter()
                    .map(apart)
                    .min()
                    .filter(|it| it.0 <= MOVED)
                    .map(|it| (it.0, (it.2, it.3)))
            };
            let same = || {
                let times = trip
                    .stops()
                    .map(|it| (name(&timetable.stops[it.stop].id), Time::from(it.departure) % DAY));
                by_times.get(&times.collect::<Vec<_>>()).and_then(nearest)
            };
            // Ids may have been dealt out again, so one that has moved gives way to the same times.
            match by_id.get(&*name(&trip.id)).and_then(nearest) {
                Some((0, run)) => Some(run),
                moved => same().or(moved).map(|it| it.1),
            }
        };
        Self { timetable, design, of_trips: timetable.trips.iter().map(find).collect(), runs }
    }

    /// The class of each route: that of its trips, or else of the lines with its name.
    pub(super) fn classes(&self) -> Vec<Option<Class>> {
        let named: BTreeMap<&str, Class> =
            self.runs.iter().filter_map(|it| Some((&*it.line.name, it.class?))).collect();
        let mut classes: Vec<Option<Class>> = vec![None; self.timetable.routes.len()];
        for (trip, kept) in self.timetable.trips.iter().zip(&self.of_trips) {
            classes[trip.route] = classes[trip.route].or(kept.and_then(|it| self.runs[it.0].class));
        }
        let routes = classes.into_iter().zip(&self.timetable.routes);
        routes.map(|(class, route)| class.or(named.get(&*name(&route.name)).copied())).collect()
    }

    /// How many trains of each class there were.
    pub(super) fn fleet(&self) -> BTreeMap<Class, usize> {
        let mut fleet = BTreeMap::new();
        for class in self.runs.iter().filter(|it| it.before.is_none()).filter_map(|it| it.class) {
            *fleet.entry(class).or_default() += 1;
        }
        fleet
    }

    /// The platforms of each stop, by its id.
    pub(super) fn platforms(&self) -> BTreeMap<&'a str, BTreeSet<Key<Platform>>> {
        let named = self
            .design
            .iter::<Platform>()
            .filter_map(|(key, it)| Some((it.stop_id.as_deref()?, key)));
        let mut platforms: BTreeMap<&str, BTreeSet<_>> = BTreeMap::new();
        for (stop, key) in
            self.runs.iter().flat_map(|it| &it.calls).map(|it| (it.0, it.1)).chain(named)
        {
            platforms.entry(stop).or_default().insert(key);
        }
        platforms
    }

    /// The track that each trip is to keep to.
    pub(super) fn guides(&self, router: &Router<'_>) -> Vec<Option<Guide>> {
        let links = router.links;
        let pieces = links
            .numbers()
            .flat_map(|link| links[link].steps.iter().map(move |it| (it.way.piece, link)));
        let link_of: BTreeMap<Key<Piece>, usize> = pieces.collect();
        let guide = |(trip, kept): (&Trip, &Option<(usize, Time)>)| {
            let kept = &self.runs[kept.as_ref()?.0];
            let mut rest = &kept.calls[..];
            let platform = |call: usize| {
                let id = name(&self.timetable.stops[trip.calls[call].stop].id);
                let place = rest.iter().position(|it| it.0 == id).filter(|_| !trip.passes(call))?;
                let found = rest[place].1;
                rest = &rest[place + 1..];
                Some(found)
            };
            let via = kept
                .run
                .calls
                .iter()
                .flat_map(|it| &it.via)
                .chain(kept.line.stops.iter().flat_map(|it| &it.via));
            Some(Guide {
                platforms: (0..trip.calls.len()).map(platform).collect(),
                links: via.filter_map(|piece| link_of.get(piece).copied()).collect(),
            })
        };
        self.timetable.trips.iter().zip(&self.of_trips).map(guide).collect()
    }

    /// Which trips followed which on one train.
    pub(super) fn rosters(&self) -> KeptRosters {
        let known =
            || self.of_trips.iter().enumerate().filter_map(|(trip, it)| Some((trip, (*it)?)));
        let trip_of: BTreeMap<(usize, Time), usize> =
            known().map(|(trip, kept)| (kept, trip)).collect();
        let link = |(run, days): (usize, Time)| {
            let (before, is_on_track) = self.runs[run].before?;
            Some((*trip_of.get(&(before, days))?, is_on_track))
        };
        KeptRosters {
            trips: known().map(|(trip, kept)| (trip, link(kept))).collect(),
            fleet: self.fleet(),
            depots: self.design.iter::<Depot>().map(|it| it.0).collect(),
        }
    }
}
