//! The timetable as passengers see it: which patterns call at which places. A cache.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::demand::Catchments;
use super::places::{Place, Places};
use super::trips::{Pattern, Trips};
use crate::design::{Line, Train};
use crate::duty::{Series, Timetable, series};
use crate::key::Key;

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
}

impl Route {
    pub(super) fn pattern(&self) -> &Pattern {
        &self.trips.patterns[self.pattern]
    }
}

pub(super) struct Network {
    pub(super) places: Arc<Places>,
    pub(super) routes: Vec<Route>,
    /// For each place, the routes that call there, each with the call.
    pub(super) calling: Vec<Vec<(u32, u16)>>,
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
        for (&line, trips) in &self.trips {
            let stops = design.lines[design.slot(line)].stops.iter();
            let doors = stops.clone().map(|stop| [stop.picks_up, stop.sets_down]);
            let stops: Vec<_> = stops.map(|stop| places.find(design.station_of(stop)?)).collect();
            for (pattern, Pattern { calls, .. }) in trips.patterns.iter().enumerate() {
                for (call, place) in stops.iter().enumerate() {
                    if let Some(place) = place {
                        calling[*place as usize].push((routes.len() as u32, call as u16));
                    }
                }
                let places = stops.iter().copied().cycle().take(*calls).collect();
                routes.push(Route {
                    line,
                    trips: trips.clone(),
                    pattern,
                    places,
                    doors: doors.clone().cycle().take(*calls).collect(),
                    stops: stops.len(),
                });
            }
        }
        let catchments = Catchments::of(design, &places, &routes);
        Network { places, routes, calling, catchments }
    }
}
