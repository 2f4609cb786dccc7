//! The timetable as passengers see it: which patterns call at which places. A cache.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::demand::Catchments;
use super::places::{Place, Places};
use super::trips::{Pattern, Trips};
use crate::design::{Line, Platform, Station, Stop, Train};
use crate::duty::{Series, Timetable, series};
use crate::key::Key;

type Offer = (Key<Station>, Vec<Key<Platform>>);

/// One pattern of a line, with its places.
pub(super) struct Route {
    pub(super) line: Key<Line>,
    pub(super) trips: Arc<Trips>,
    pattern: usize,
    /// Of each call. A waypoint has none.
    pub(super) places: Vec<Option<Place>>,
    /// Whether people may get on, and off, at each call.
    pub(super) doors: Vec<[bool; 2]>,
    /// The calls in the line's first round. Boarding in the second is boarding another trip.
    pub(super) stops: usize,
    /// Where its calls begin among those of all routes.
    pub(super) first_call: usize,
    /// The station and platforms of each stop, if any of them is at or near a place with rules.
    pub(super) offers: Vec<Option<Offer>>,
}

/// Some of 64 routes whose numbers follow each other, with a bit for each.
#[derive(Clone, Copy)]
pub(super) struct RouteSet {
    pub(super) word: u32,
    pub(super) bits: u64,
}

impl RouteSet {
    pub(super) fn numbers(mut self) -> impl Iterator<Item = u32> {
        std::iter::from_fn(move || {
            let bit = (self.bits != 0).then(|| self.bits.trailing_zeros())?;
            self.bits &= self.bits - 1;
            Some(64 * self.word + bit)
        })
    }

    /// Adds a route to sets that have none with a higher number.
    fn add(sets: &mut Vec<Self>, route: usize) {
        let (word, bits) = ((route / 64) as u32, 1 << (route % 64));
        match sets.last_mut().filter(|last| last.word == word) {
            Some(last) => last.bits |= bits,
            None => sets.push(Self { word, bits }),
        }
    }
}

impl Route {
    pub(super) fn pattern(&self) -> &Pattern {
        &self.trips.patterns[self.pattern]
    }

    pub(super) fn has_rules(&self) -> bool {
        !self.offers.is_empty()
    }
}

pub(super) struct Network {
    pub(super) places: Arc<Places>,
    pub(super) routes: Vec<Route>,
    /// For each place, the routes that call there, in order.
    pub(super) calling: Vec<Vec<RouteSet>>,
    /// How many calls all the routes have.
    pub(super) calls: usize,
    pub(super) catchments: Catchments,
}

/// The network, and the parts of it that outlast an edit.
#[derive(Clone, Default)]
pub(super) struct Networks {
    pub(super) whole: Option<Arc<Network>>,
    pub(super) places: Option<Arc<Places>>,
    pub(super) trips: BTreeMap<Key<Line>, Arc<Trips>>,
}

impl Networks {
    pub(super) fn get(&mut self, timetable: Timetable<'_>) -> Arc<Network> {
        let whole = self.whole.take().unwrap_or_else(|| Arc::new(self.assemble(timetable)));
        self.whole.insert(whole).clone()
    }

    /// Works out the trips of the lines that have none.
    fn fill(&mut self, timetable: Timetable<'_>) {
        let design = timetable.design;
        let missing = design.iter::<Line>().filter(|(line, _)| !self.trips.contains_key(line));
        let mut wanted: BTreeMap<_, Vec<Series>> =
            missing.map(|(line, _)| (line, Vec::new())).collect();
        if wanted.is_empty() {
            return;
        }
        for series in design.iter::<Train>().flat_map(|(_, train)| series(train, timetable)) {
            let line = series.service.line_key(design);
            line.and_then(|line| wanted.get_mut(&line))
                .into_iter()
                .for_each(|all| all.push(series));
        }
        for (line, all) in wanted {
            self.trips.insert(line, Arc::new(Trips::of(line, &all, timetable)));
        }
    }

    fn assemble(&mut self, timetable: Timetable<'_>) -> Network {
        let design = timetable.design;
        self.fill(timetable);
        let places = self.places.get_or_insert_with(|| Arc::new(Places::of(design))).clone();
        let (mut routes, mut calling) = (Vec::new(), vec![Vec::new(); places.keys.len()]);
        let mut first_call = 0;
        for (&line, trips) in &self.trips {
            let record = &design.lines[design.slot(line)].stops;
            let doors = record.iter().map(|stop| [stop.picks_up, stop.sets_down]);
            let stops: Vec<_> =
                record.iter().map(|stop| places.find(design.station_of(stop)?)).collect();
            let has_rules =
                stops.iter().flatten().any(|&it| places.ruled_near(it).next().is_some());
            let offer =
                |stop: &Stop| Some((design.station_of(stop)?, stop.at.platforms().to_vec()));
            let offers: Vec<_> = record.iter().filter(|_| has_rules).map(offer).collect();
            for (pattern, &Pattern { calls, .. }) in trips.patterns.iter().enumerate() {
                for &place in stops.iter().flatten() {
                    RouteSet::add(&mut calling[place as usize], routes.len());
                }
                routes.push(Route {
                    line,
                    trips: trips.clone(),
                    pattern,
                    places: stops.iter().copied().cycle().take(calls).collect(),
                    doors: doors.clone().cycle().take(calls).collect(),
                    stops: stops.len(),
                    first_call,
                    offers: offers.clone(),
                });
                first_call += calls;
            }
        }
        let catchments = Catchments::of(design, &places, &routes);
        Network { places, routes, calling, calls: first_call, catchments }
    }
}
