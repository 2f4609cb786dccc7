//! Joining many towns into one network, a pair at a time.

use std::collections::BTreeSet;

use basemap::{Mercator, TownKind};
use sim_deterministic::design::{Design, Line, Station, Stock, StopAt};
use sim_deterministic::{Author, Key};

use super::route::station_of;
use super::{Place, Proposal, join_places};
use crate::changes::Changes;
use crate::design_view::DesignView;
use crate::geometry::{around, metres};
use crate::{IndexedWorld, Land};

/// How much a town's distance from the hub counts against joining another to it. With none the
/// network would be the shortest, and journeys long and roundabout.
const PULL: f64 = 0.35;
/// Towns are looked for this far each way, and the greatest of them taken.
const REACH_METRES: f64 = 50_000.0;
const SERVED_METRES: f64 = 1800.0;
const MOST_TOWNS: usize = 40;

/// The stations that people can get to from one, by line or on foot.
fn reachable(design: &Design, from: Key<Station>) -> BTreeSet<Key<Station>> {
    let calls = |(_, line): (_, &Line)| {
        let platforms = line.stops.iter().filter_map(|stop| match &stop.at {
            StopAt::Platforms(platforms) => design.get(*platforms.first()?),
            StopAt::Waypoint(_) => None,
        });
        platforms.map(|platform| platform.station).collect()
    };
    let mut groups: Vec<Vec<_>> = design.iter::<Line>().map(calls).collect();
    groups.extend(design.walk_links().iter().map(|link| link.stations.to_vec()));
    let mut reached = BTreeSet::from([from]);
    while let Some(met) = groups.iter().position(|it| it.iter().any(|it| reached.contains(it))) {
        reached.extend(groups.swap_remove(met));
    }
    reached
}

/// Towns to be joined. It keeps only which pairs it has tried, and looks at the world afresh each
/// time, so it makes use of what other players build.
pub struct Network {
    /// The first is the hub, from which the network grows.
    towns: Vec<Place>,
    tried: BTreeSet<[usize; 2]>,
}

impl Network {
    /// The network grows from the first of these.
    pub fn new(towns: Vec<Place>) -> Self {
        Self { towns, tried: BTreeSet::new() }
    }

    /// The greatest cities, towns and villages that the map has around a place.
    pub fn around(centre: Mercator, land: &Land) -> Self {
        let towns = land.towns(around(centre, REACH_METRES)).into_iter();
        let towns = towns.filter(|town| town.kind != TownKind::Suburb).take(MOST_TOWNS);
        Self::new(towns.map(|town| Place::new(&town.name, town.centre)).collect())
    }

    /// All of its towns.
    pub fn towns(&self) -> &[Place] {
        &self.towns
    }

    /// For each town, whether people can get there from the hub.
    pub fn joined(&self, survey: &IndexedWorld) -> Vec<bool> {
        let nothing = Changes::default();
        let station = |town: &Place| station_of(DesignView::new(survey, &nothing), town.centre);
        let hub = self.towns.first().and_then(station);
        let reached = hub.map(|hub| reachable(survey.world().design(), hub)).unwrap_or_default();
        let is_joined = |(place, town): (usize, &Place)| {
            place == 0 || station(town).is_some_and(|it| reached.contains(&it))
        };
        self.towns.iter().enumerate().map(is_joined).collect()
    }

    /// The furthest suburb within so many metres of the hub that no station is near.
    pub fn unserved_suburb(&self, survey: &IndexedWorld, land: &Land, reach: f64) -> Option<Place> {
        let (nothing, hub) = (Changes::default(), self.towns.first()?.centre);
        let site = DesignView::new(survey, &nothing);
        let suburbs = land.towns(around(hub, reach)).into_iter().filter(|town| {
            town.kind == TownKind::Suburb
                && metres(hub, town.centre) <= reach
                && site.station_near(town.centre, SERVED_METRES).is_none()
        });
        let furthest =
            suburbs.max_by(|a, b| metres(hub, a.centre).total_cmp(&metres(hub, b.centre)))?;
        Some(Place::new(&furthest.name, furthest.centre))
    }

    /// The next railway, or why that pair of towns can have none. No pair is tried twice, and
    /// there is nothing more once every town is joined or has been tried with all that are.
    pub fn next(
        &mut self,
        (survey, author): (&IndexedWorld, Author),
        means: (&Land, &Stock),
    ) -> Option<Result<Proposal, String>> {
        let joined = self.joined(survey);
        let (inside, outside): (Vec<_>, Vec<_>) = (0..joined.len()).partition(|&it| joined[it]);
        let pairs = inside.iter().flat_map(|&from| outside.iter().map(move |&to| [from, to]));
        let apart = |from: usize, to: usize| metres(self.towns[from].centre, self.towns[to].centre);
        let cost = |&[from, to]: &[usize; 2]| apart(from, to) + PULL * apart(0, from);
        let untried = pairs.filter(|pair| !self.tried.contains(pair));
        let pair = untried.min_by(|a, b| cost(a).total_cmp(&cost(b)))?;
        self.tried.insert(pair);
        let ends = pair.map(|town| &self.towns[town]);
        let failure = |why| format!("no line from {} to {}: {why}", ends[0].name, ends[1].name);
        Some(join_places((survey, author), means, ends).map_err(failure))
    }
}
