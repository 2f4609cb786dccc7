//! What an extract shows, in metres and cut to the bounds of the city.

use basemap::Mercator;
use osm_import::Features;

use super::outlines;
use super::tags::{Area, Building, Ground, Kind, Mapped, Route};
use crate::output::Frame;
use crate::plane::{Bounds, Point, Ring, lines, point, shapes};

/// The longest side of a city.
const MOST_KILOMETRES: f64 = 200.0;
/// Around an extract that states no bounds, so that its outermost features are not on the edge.
const MARGIN_METRES: f64 = 50.0;
/// Points of buildings and streets by which land is told from water.
const LANDMARKS: usize = 200;
const SEA: Area = Area { layer: "water", class: "ocean", subclass: "ocean", ground: Ground::Open };

/// A feature with its name, and its place, its lines or its rings.
pub(super) struct Placed<T, Geometry> {
    pub(super) what: T,
    pub(super) name: Option<String>,
    pub(super) geometry: Geometry,
}

pub(super) struct Survey {
    pub(super) frame: Frame,
    /// Its north-western corner is the origin.
    pub(super) bounds: Bounds,
    /// Each is an index in `PLACES`, and the people who are tagged.
    pub(super) places: Vec<Placed<(usize, Option<u32>), Point>>,
    pub(super) bays: Vec<Placed<(), Point>>,
    /// Each is a layer and a class.
    pub(super) lines: Vec<Placed<[&'static str; 2], Vec<Vec<Point>>>>,
    pub(super) routes: Vec<Placed<Route, Vec<Vec<Point>>>>,
    pub(super) buildings: Vec<(Building, Vec<Ring>)>,
    /// From the largest, so that each lies over those that hold it.
    pub(super) areas: Vec<Placed<Area, Vec<Ring>>>,
    pub(super) warnings: Vec<String>,
}

fn in_units(lat: f64, lon: f64) -> Point {
    let Mercator { x, y } = Mercator::from_degrees(lat, lon);
    point(x, y)
}

fn frame_of(units: Bounds) -> (Frame, Bounds) {
    let corners = [units.min, units.max].map(|Point { x, y }| Mercator { x, y });
    let frame = Frame::between(corners);
    (frame, Bounds::around(&corners.map(|corner| frame.in_plane(corner))))
}

fn kilometres(units: Bounds) -> f64 {
    let Point { x, y } = frame_of(units).1.max;
    x.max(y) / 1000.0
}

/// In Mercator units: the box that the extract was cut to, or else one around what is built in it.
/// Rivers, coasts and woods that are kept whole can reach far beyond that.
fn extent(features: &Features<Mapped>) -> Result<Bounds, String> {
    let around = |is_counted: fn(&Kind) -> bool| {
        let counted = features.all.iter().filter(|feature| is_counted(&feature.kind.kind));
        let places = counted.flat_map(|feature| feature.lines.iter().flatten());
        let degrees = places.map(|at| Bounds::square(point(at.lon, at.lat), 0.0));
        let Bounds { min, max } = degrees.reduce(|a, b| Bounds::around(&[a.min, a.max, b.min]))?;
        Some(Bounds::around(&[in_units(min.y, min.x), in_units(max.y, max.x)]))
    };
    let built = around(|kind| matches!(kind, Kind::Building(_) | Kind::Route(_)));
    let built = built.or_else(|| around(|_| true)).ok_or(
        "it has no roads, railways, buildings or land use, or not the nodes of any of them",
    )?;
    let corners = features.boxes.iter().flatten().map(|at| in_units(at.lat, at.lon));
    let stated = Bounds::around(&corners.collect::<Vec<_>>());
    if stated.meets(built) && (0.01..=MOST_KILOMETRES).contains(&kilometres(stated)) {
        return Ok(stated);
    }
    match kilometres(built) {
        ..=MOST_KILOMETRES => {
            let metres_per_unit = Mercator { x: 0.0, y: built.min.y }.metres_per_unit();
            Ok(built.grown(MARGIN_METRES / metres_per_unit))
        }
        across => {
            Err(super::too_large(format!("{across:.0} km across"), format!("{MOST_KILOMETRES} km")))
        }
    }
}

impl Survey {
    pub(super) fn of(features: Features<Mapped>) -> Result<Self, String> {
        let (frame, bounds) = frame_of(extent(&features)?);
        let (places, bays, lines, routes, buildings, areas, warnings) = Default::default();
        let mut survey =
            Self { frame, bounds, places, bays, lines, routes, buildings, areas, warnings };
        let mut coast = Vec::new();
        for feature in features.all {
            let ways = feature.lines.iter().map(|line| {
                line.iter()
                    .map(|at| frame.in_plane(Mercator::from_degrees(at.lat, at.lon)))
                    .collect()
            });
            match feature.kind.kind {
                Kind::Coastline => coast.extend(ways),
                _ => survey.add(feature.kind, ways.collect()),
            }
        }
        survey.settle_water(outlines::sea(coast, bounds));
        survey.buildings.retain(|(_, rings)| shapes::area(rings) > 1.0);
        survey.areas.retain(|area| shapes::area(&area.geometry) > 1.0);
        survey.areas.sort_by_cached_key(|area| -shapes::area(&area.geometry) as i64);
        Ok(survey)
    }

    fn add(&mut self, Mapped { kind, name }: Mapped, ways: Vec<Vec<Point>>) {
        let (bounds, own) = (self.bounds, Bounds::around(ways.iter().flatten()));
        let cut = |ways: Vec<Vec<Point>>| match bounds.holds(own) {
            true => ways,
            false => ways.iter().flat_map(|way| lines::within(way, bounds)).collect(),
        };
        match kind {
            _ if !bounds.meets(own) => {}
            Kind::Coastline => {}
            Kind::Place(rank, people) => {
                self.places.push(Placed { what: (rank, people), name, geometry: own.min });
            }
            Kind::Bay => self.bays.push(Placed { what: (), name, geometry: own.min }),
            Kind::Line(layer, class) => {
                self.lines.push(Placed { what: [layer, class], name, geometry: cut(ways) });
            }
            Kind::Route(what) => self.routes.push(Placed { what, name, geometry: cut(ways) }),
            Kind::Building(what) => self.buildings.push((what, outlines::enclosed(ways, bounds))),
            Kind::Area(what) => {
                self.areas.push(Placed { what, name, geometry: outlines::enclosed(ways, bounds) });
            }
        }
    }

    /// Some points that are surely on land.
    fn landmarks(&self) -> Vec<Point> {
        let streets = self.routes.iter().filter(|route| route.what.brunnel.is_none());
        let all = streets.map(|it| &it.geometry).chain(self.buildings.iter().map(|it| &it.1));
        let all: Vec<_> = all.filter_map(|lines| Some(lines.first()?[0])).collect();
        all.iter().copied().step_by(all.len().div_ceil(LANDMARKS).max(1)).collect()
    }

    /// Adds the sea, and keeps the city dry. A shore that is cut off does not say on which side its
    /// lake is, and a coastline with much missing can enclose anything.
    fn settle_water(&mut self, sea: Vec<Ring>) {
        let landmarks = self.landmarks();
        let floods = |water: &[Ring]| {
            let drowned = landmarks.iter().filter(|&&at| shapes::encloses(water, at));
            2 * drowned.count() > landmarks.len()
        };
        let large = shapes::ring_area(&self.bounds.ring()) / 1000.0;
        for lake in self.areas.iter_mut().filter(|area| area.what.layer == "water") {
            if shapes::area(&lake.geometry) > large && floods(&lake.geometry) {
                lake.geometry = outlines::outside(&lake.geometry, self.bounds);
            }
        }
        match floods(&sea) {
            true => self.warnings.push(
                "the sea is left out, since the extract's coastline is broken or runs the wrong way"
                    .to_owned(),
            ),
            false => self.areas.push(Placed { what: SEA, name: None, geometry: sea }),
        }
    }
}
