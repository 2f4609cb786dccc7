//! The region in the words of the OpenMapTiles schema.

use super::vector::{Feature, Geometry};
use super::{EARTH, Frame, MAP_ZOOM};
use crate::buildings::Building;
use crate::countryside::Cover;
use crate::land::{Land, RIVER_HALF_WIDTH, relief};
use crate::plane::{Point, Ring, lines, shapes};
use crate::towns::names::{self, Names};
use crate::towns::{Class, Rank, Road, Towns, Use};

const STOREY_METRES: u32 = 3;

fn line(line: &[Point]) -> Geometry {
    Geometry::Lines(vec![line.to_vec()])
}

pub(crate) fn water(land: &Land, names: &mut Names) -> Vec<Feature> {
    let mut sea = vec![Frame::of_region().bounds_of(EARTH).ring()];
    sea.extend(land.coast.iter().map(|ring| ring.iter().rev().copied().collect()));
    let mut features = vec![Feature::new("water", 0, Geometry::Area(sea)).text("class", "ocean")];
    for river in &land.rivers {
        let wide = river.reaches(RIVER_HALF_WIDTH);
        let stream = &river.line[..wide.map_or(river.line.len(), |first| first + 1)];
        if stream.len() > 1 {
            features.push(Feature::new("waterway", 11, line(stream)).text("class", "stream"));
        }
        if let Some(first) = wide {
            let middle = Feature::new("waterway", 8, line(&river.line[first..]));
            features.push(middle.text("class", "river").text("name", names.river()));
            let banks = Geometry::Area(vec![river.outline(first, 0.0)]);
            features.push(Feature::new("water", 9, banks).text("class", "river"));
        }
    }
    features
}

pub(crate) fn hills(land: &Land, towns: &Towns, names: &mut Names) -> Vec<Feature> {
    let mut features = Vec::new();
    for (rings, level) in relief::shadows(&land.heights, &towns.spread.density).into_iter().zip(1..)
    {
        features.push(Feature::new("hillshade", 7, Geometry::Area(rings)).number("level", level));
    }
    for (metres, rings) in relief::contours(&land.heights) {
        let closed = rings.iter().map(|ring| [ring, &ring[..1]].concat()).collect();
        let (from, nth) = if metres % 100 == 0 { (11, 5) } else { (12, 1) };
        let contour = Feature::new("contour", from, Geometry::Lines(closed));
        features.push(contour.number("height", metres).number("nth_line", nth));
    }
    for ((at, metres), rank) in relief::summits(&land.heights).into_iter().zip(1..) {
        let peak = Feature::new("mountain_peak", 9, Geometry::Point(at)).text("class", "peak");
        let peak = peak.text("name", names.place(names::SUMMIT));
        features.push(peak.number("ele", metres as u32).number("rank", rank));
    }
    features
}

pub(crate) fn landcover((cover, rings): (Cover, Vec<Ring>)) -> Feature {
    let (from, class, subclass) = match cover {
        Cover::Arable => (9, "farmland", "farmland"),
        Cover::Meadow => (9, "grass", "meadow"),
        Cover::Bank => (12, "grass", "grass"),
        Cover::Wood => (7, "wood", "forest"),
        Cover::Heath => (7, "grass", "heath"),
        Cover::Beach => (9, "sand", "beach"),
    };
    Feature::new("landcover", from, Geometry::Area(rings))
        .text("class", class)
        .text("subclass", subclass)
}

/// A road's stretches, and whether each is a bridge.
fn spans(road: &Road, land: &Land) -> Vec<(bool, Vec<Point>)> {
    const STEP_METRES: f64 = 6.0;
    let mut spans: Vec<(bool, Vec<Point>)> = Vec::new();
    for &[a, b] in road.line.array_windows() {
        let is_wet =
            |at: Point, reach: f64| land.by_sea(at, reach) || land.river_near(at, reach) > 0.0;
        let near_water = is_wet(a.towards(b, 0.5), a.distance(b) / 2.0 + STEP_METRES);
        let steps = if near_water { (a.distance(b) / STEP_METRES).ceil() as u32 } else { 1 };
        for step in 0..steps {
            let [from, middle, to] = [0.0, 0.5, 1.0]
                .map(|part| a.towards(b, (f64::from(step) + part) / f64::from(steps)));
            let wet = near_water && is_wet(middle, STEP_METRES);
            match spans.last_mut() {
                Some((bridge, line)) if *bridge == wet => line.push(to),
                _ => spans.push((wet, vec![from, to])),
            }
        }
    }
    spans
}

pub(crate) fn roads(towns: &Towns, land: &Land, names: &mut Names) -> Vec<Feature> {
    let mut features = Vec::new();
    for (number, road) in towns.roads.iter().enumerate() {
        let is_street = number >= towns.highways;
        let (from, class, kinds) = match road.class {
            Class::Trunk => (6, "trunk", "Road"),
            Class::Primary => (7, "primary", "Road"),
            Class::Secondary => (9, "secondary", "Road"),
            Class::Tertiary if is_street => (10, "tertiary", "Avenue Road Way"),
            Class::Tertiary => (9, "tertiary", "Lane Road"),
            Class::Minor if is_street => {
                (12, "minor", "Street Street Street Row Lane Place Walk Close")
            }
            Class::Minor => (12, "minor", "Lane"),
        };
        for (bridge, span) in spans(road, land) {
            let span = Feature::new("transportation", from, line(&span)).text("class", class);
            features.push(if bridge { span.text("brunnel", "bridge") } else { span });
        }
        if lines::length(&road.line) > 110.0 {
            let from = if road.class == Class::Minor { MAP_ZOOM } else { 13 };
            let label = Feature::new("transportation_name", from, line(&road.line));
            features.push(label.text("class", class).text("name", names.common(kinds)));
        }
    }
    features
}

pub(crate) fn building(building: &Building) -> Feature {
    Feature::new("building", 13, Geometry::Area(vec![building.outline.clone()]))
        .number("render_height", STOREY_METRES * u32::from(building.storeys))
}

pub(crate) fn blocks(towns: &Towns, names: &mut Names) -> Vec<Feature> {
    let built_up = Feature::new("landuse", 6, Geometry::Area(towns.ground.concat()));
    let mut features = vec![built_up.text("class", "residential")];
    for block in &towns.blocks {
        let area = |layer| Feature::new(layer, 10, Geometry::Area(block.shape.clone()));
        features.push(match block.purpose {
            Use::Homes => continue,
            Use::Park => area("landcover").text("class", "grass").text("subclass", "park"),
            Use::Works => area("landuse").text("class", "industrial"),
            Use::School => area("landuse").text("class", "school"),
            Use::Cemetery => area("landuse").text("class", "cemetery"),
        });
        let middle = shapes::centre(&block.shape[0]);
        if block.purpose == Use::Park && shapes::area(&block.shape) > 8000.0 {
            let label =
                Feature::new("poi", MAP_ZOOM, Geometry::Point(middle)).text("class", "park");
            features.push(label.text("name", names.common("Park Gardens Green")).number("rank", 1));
        }
    }
    features.extend(towns.buildings().map(building));
    features
}

pub(crate) fn places(towns: &Towns, names: &mut Names) -> Vec<Feature> {
    let label = |from, class, name: &str, at, rank| {
        let label = Feature::new("place", from, Geometry::Point(at));
        label.text("class", class).text("name", name).number("rank", rank)
    };
    let mut features = Vec::new();
    for (place, rank) in towns.places.iter().zip(3..) {
        let (from, class) = match place.rank {
            Rank::City => (4, "city"),
            Rank::Town => (7, "town"),
            Rank::Village => (10, "village"),
            Rank::Hamlet => (13, "hamlet"),
        };
        features.push(label(from, class, &place.name, place.centre, rank));
    }
    let mut named: Vec<_> = towns.places.iter().map(|place| place.centre).collect();
    for at in towns.blocks.iter().map(|block| shapes::centre(&block.shape[0])) {
        if towns.spread.density.at(at) > 0.25
            && named.iter().all(|other| other.distance(at) > 1400.0)
        {
            named.push(at);
            features.push(label(11, "suburb", &names.place(names::INLAND), at, named.len() as u32));
        }
    }
    features
}
