//! Surveying: where a railway's track and stations are to be, before any of it is planned.

use std::ops::Range;

use basemap::Mercator;
use sim_deterministic::Key;
use sim_deterministic::design::{Station, Stock};

use super::search::{Lattice, half_width};
use super::{Place, levels};
use crate::Land;
use crate::design_view::DesignView;
use crate::geometry::{Bounds, Curve, Entry, Heading, Index, around, beside, metres, on_map};
use crate::land::profile::{self, HeightConstraint, RULING_GRADIENT};

/// Everything along a route is placed at route points, which are about this far apart.
const PEG_METRES: f64 = 40.0;
/// A terminus ends this far short of its station's middle, so that lines can meet there.
const CONCOURSE_METRES: f64 = 30.0;
/// Pegs from the end of a terminus's platforms to the signal beyond its crossovers, and to the
/// first signal on the way out.
pub(super) const THROAT: usize = 4;
pub(super) const OUTSKIRTS: usize = 8;
const LONGEST_METRES: f64 = 60_000.0;
/// A station this near a town's middle is that town's.
const TOWN_METRES: f64 = 1000.0;
/// A line calls at a town that it passes this near, but not this near to its other stops.
const HALT_METRES: f64 = 800.0;
const STOP_SPACING_METRES: f64 = 1600.0;

/// A point on the middle of the route, and the way that it runs there.
#[derive(Clone, Copy)]
pub(super) struct RoutePoint {
    pub(super) at: Mercator,
    pub(super) heading: Heading,
}

impl RoutePoint {
    pub(super) fn aside(self, right: f64) -> Mercator {
        self.heading.step(self.at, 0.0, right)
    }
}

/// A station that the line calls at.
#[derive(Clone)]
pub(super) struct Berth {
    pub(super) place: Place,
    /// The station, if it is there already.
    pub(super) station: Option<Key<Station>>,
    /// The route points at the ends of its platforms.
    pub(super) route_points: Range<usize>,
}

/// The track that is there already.
pub(super) struct Others {
    pieces: Vec<(Curve, i8)>,
    index: Index<usize>,
}

impl Others {
    /// The level of each piece within so many metres.
    pub(super) fn depths_near(&self, at: Mercator, reach: f64) -> Vec<i8> {
        let mut depths = Vec::new();
        self.index.visit(around(at, reach), 0.0, &mut |entry| {
            let (curve, depth) = self.pieces[entry.item];
            depths.extend((metres(at, curve.point(curve.nearest(at))) <= reach).then_some(depth));
        });
        depths
    }
}

/// The station of the town with this middle, if it has one.
pub(super) fn station_of(site: DesignView<'_>, centre: Mercator) -> Option<Key<Station>> {
    site.station_near(centre, TOWN_METRES)
}

/// What is to be joined, with all that surveying needs of the world, so that it can be done on
/// another thread.
pub(crate) struct RouteRequest {
    ends: [(Place, Option<Key<Station>>); 2],
    /// The length of a platform, in route points.
    platform: usize,
    region: Bounds,
    others: Others,
    stations: Vec<Mercator>,
}

/// Where a railway is to be.
pub(crate) struct Route {
    pub(super) route_points: Vec<RoutePoint>,
    /// The metres between route points.
    pub(super) spacing: f64,
    /// In metres, at each peg.
    pub(super) heights: Vec<f64>,
    /// The level of the track from each peg to the next.
    pub(super) depths: Vec<i8>,
    /// In order, with a terminus first and last.
    pub(super) berths: Vec<Berth>,
}

impl RouteRequest {
    pub(crate) fn new(
        site: DesignView<'_>,
        ends: [&Place; 2],
        stock: &Stock,
    ) -> Result<Self, String> {
        let ends = ends.map(|Place { name, centre }| {
            let key = station_of(site, *centre);
            match key.and_then(|key| site.get(key)) {
                Some(station) => (Place::new(&station.name, on_map(station.position)), key),
                None => (Place::new(name, *centre), None),
            }
        });
        let platform = ((f64::from(stock.length.0) / 1000.0 + 15.0) / PEG_METRES).ceil() as usize;
        let (from, to) = (ends[0].0.centre, beside(ends[1].0.centre, ends[0].0.centre));
        let (distance, shortest) =
            (metres(from, to), (2 * (platform + OUTSKIRTS) + 8) as f64 * PEG_METRES);
        if ends[0].1.is_some() && ends[0].1 == ends[1].1 {
            return Err(format!("both places are served by “{}”", ends[0].0.name));
        }
        if !(shortest..=LONGEST_METRES).contains(&distance) {
            let [distance, shortest, longest] =
                [distance, shortest, LONGEST_METRES].map(|it| it / 1000.0);
            return Err(format!(
                "the places are {distance:.1} km apart, and a line can be from {shortest:.1} to {longest:.0} km"
            ));
        }
        let reach = half_width(distance) + TOWN_METRES;
        let region = around(from, reach).with(around(to, reach));
        let pieces = site.pieces(region).into_iter();
        let pieces: Vec<_> =
            pieces.filter_map(|(key, curve)| Some((curve, site.get(key)?.depth))).collect();
        let entries =
            pieces.iter().enumerate().map(|(it, (curve, _))| Entry::new(it, curve.bounds()));
        let index = entries.collect();
        let stations = site.stations(region).map(|(_, it)| on_map(it.position)).collect();
        Ok(Self { ends, platform, region, others: Others { pieces, index }, stations })
    }

    /// The termini, and between them a halt for each town on the way that has no station.
    fn berths(&self, route_points: &[RoutePoint], spacing: f64, land: &Land) -> Vec<Berth> {
        let starts = [0, route_points.len() - 1 - self.platform];
        let berth = |((place, station), first): ((Place, _), usize)| Berth {
            place,
            station,
            route_points: first..first + self.platform,
        };
        let mut berths: Vec<_> = self.ends.clone().into_iter().zip(starts).map(berth).collect();
        let gap = (STOP_SPACING_METRES / spacing) as usize + self.platform;
        for town in land.towns(self.region) {
            let gaps = route_points
                .iter()
                .map(|route_point| metres(town.centre, route_point.at))
                .enumerate();
            let (route_point, distance) =
                gaps.min_by(|a, b| a.1.total_cmp(&b.1)).expect("it has pegs");
            let first = route_point.saturating_sub(self.platform / 2);
            if distance <= HALT_METRES
                && berths.iter().all(|it| it.route_points.start.abs_diff(first) >= gap)
                && self.stations.iter().all(|&it| metres(town.centre, it) > TOWN_METRES)
            {
                berths.push(berth((
                    (Place::new(&town.name, route_points[route_point].at), None),
                    first,
                )));
            }
        }
        berths.sort_by_key(|it| it.route_points.start);
        berths
    }

    /// Reads the land between the ends. It takes time in proportion to the area searched.
    pub(crate) fn survey(&self, land: &Land) -> Result<Route, String> {
        let lattice = Lattice::between(self.ends[0].0.centre, self.ends[1].0.centre);
        let (route_points, spacing) =
            lattice.peg_out((land, &self.others), PEG_METRES, CONCOURSE_METRES)?;
        let berths = self.berths(&route_points, spacing, land);
        let mut route =
            Route { route_points, spacing, heights: Vec::new(), depths: Vec::new(), berths };
        let spans = levels::inspect(&route.route_points, land, &self.others)?;
        let ground = |(number, route_point): (usize, &RoutePoint)| {
            let is_wet = spans[number.min(spans.len() - 1)].is_wet;
            land.height(route_point.at).map(|it| if is_wet { it.max(0.0) } else { it })
        };
        let ground: Vec<_> = route.route_points.iter().enumerate().map(ground).collect();
        route.heights = route.profile(&ground);
        route.depths = levels::choose(&route, &spans, &ground)?;
        Ok(route)
    }
}

impl Route {
    pub(super) fn last(&self) -> usize {
        self.route_points.len() - 1
    }

    /// The route points at the ends of what is level and of one depth: each pair of platforms, and with
    /// a terminus its crossovers.
    pub(super) fn yards(&self) -> impl Iterator<Item = Range<usize>> {
        self.berths.iter().map(|Berth { route_points, .. }| match route_points {
            _ if route_points.start == 0 => 0..route_points.end + THROAT,
            _ if route_points.end == self.last() => route_points.start - THROAT..route_points.end,
            _ => route_points.clone(),
        })
    }

    fn profile(&self, ground: &[Option<f64>]) -> Vec<f64> {
        /// Bumps are evened out over this many route points on either side.
        const EVENING: usize = 6;
        let constraint = |route_point: usize| {
            let near = ground
                [route_point.saturating_sub(EVENING)..ground.len().min(route_point + EVENING + 1)]
                .iter();
            let (sum, count) =
                near.flatten().fold((0.0, 0.0), |(sum, count), it| (sum + it, count + 1.0));
            if count == 0.0 {
                HeightConstraint::Unknown
            } else {
                HeightConstraint::Ground(sum / count)
            }
        };
        // The inner track of a curve is a little shorter than the middle.
        let rise = 0.98 * RULING_GRADIENT * self.spacing;
        let mut links: Vec<_> =
            (0..self.last()).map(|route_point| ([route_point, route_point + 1], rise)).collect();
        self.yards().flatten().for_each(|span| links[span].1 = 0.0);
        let heights = profile::fit(&Vec::from_iter((0..ground.len()).map(constraint)), &links);
        heights.into_iter().map(Option::unwrap_or_default).collect()
    }

    /// The name of its line.
    pub(super) fn name(&self) -> String {
        format!("{}–{}", self.berths[0].place.name, self.berths[self.berths.len() - 1].place.name)
    }

    pub(super) fn figures(&self) -> String {
        let kilometres = |is_counted: fn(i8) -> bool| {
            self.depths.iter().filter(|&&it| is_counted(it)).count() as f64 * self.spacing / 1000.0
        };
        let rise = self.heights.array_windows().map(|[a, b]| (a - b).abs()).fold(0.0, f64::max);
        format!(
            "{}: {:.1} km, {} stations\n{:.1} km of bridge, {:.1} km of tunnel, steepest {:.1}%",
            self.name(),
            kilometres(|_| true),
            self.berths.len(),
            kilometres(|depth| depth > 0),
            kilometres(|depth| depth < 0),
            100.0 * rise / self.spacing,
        )
    }
}
