//! A city in the words of the OpenMapTiles schema.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::outlines::joined;
use super::survey::{Placed, Survey};
use super::tags::{Area, PLACES, Route, STOREY_METRES};
use crate::output::MAP_ZOOM;
use crate::output::vector::{Feature, Geometry};
use crate::plane::{Point, Ring, shapes};

/// An area of this side shows from the finest zoom, and one of twice the side from a zoom earlier.
const SMALLEST_METRES: f64 = 8.0;
/// Smaller parks and ponds are not named.
const NAMED_M2: f64 = 5000.0;

fn from_zoom(rings: &[Ring]) -> u8 {
    let sides = (shapes::area(rings).sqrt() / SMALLEST_METRES) as u32;
    MAP_ZOOM.saturating_sub(sides.max(1).ilog2() as u8)
}

fn with(feature: Feature, key: &'static str, text: Option<impl Into<String>>) -> Feature {
    text.into_iter().fold(feature, |feature, text| feature.text(key, text))
}

fn label(area: &Placed<Area, Vec<Ring>>, rank: u32) -> Option<Feature> {
    let (name, rings) = (area.name.as_ref()?, &area.geometry);
    let (layer, class, from) = match (area.what.layer, area.what.subclass) {
        _ if shapes::area(rings) < NAMED_M2 => return None,
        ("water", _) => ("water_name", "lake", (from_zoom(rings) + 4).min(MAP_ZOOM)),
        (_, class @ ("park" | "cemetery")) => ("poi", class, MAP_ZOOM),
        _ => return None,
    };
    let outline =
        rings.iter().max_by(|a, b| shapes::ring_area(a).total_cmp(&shapes::ring_area(b)))?;
    let middle = Some(shapes::centre(outline)).filter(|&at| shapes::encloses(rings, at))?;
    let label = Feature::new(layer, from, Geometry::Point(middle));
    Some(label.text("class", class).text("name", name).number("rank", rank))
}

fn area(Placed { what, geometry, .. }: Placed<Area, Vec<Ring>>) -> Feature {
    let from = from_zoom(&geometry).max(if what.layer == "transportation" { 13 } else { 0 });
    let area = Feature::new(what.layer, from, Geometry::Area(geometry)).text("class", what.class);
    with(area, "subclass", (what.layer == "landcover").then_some(what.subclass))
}

fn route(Placed { what, geometry, .. }: Placed<Route, Vec<Vec<Point>>>) -> Feature {
    let Route { class, subclass, from_zoom, service, brunnel } = what;
    let line = Feature::new("transportation", from_zoom, Geometry::Lines(geometry));
    let has_subclass = class == "path" || what.is_railway();
    let line = with(line.text("class", class), "subclass", has_subclass.then_some(subclass));
    let line = with(with(line, "service", service), "brunnel", brunnel);
    if subclass.ends_with("_link") { line.number("ramp", 1) } else { line }
}

/// A street is mapped in many short ways, and a name needs a long one.
fn street_names(routes: &[Placed<Route, Vec<Vec<Point>>>]) -> Vec<Feature> {
    let mut streets = BTreeMap::<_, Vec<_>>::new();
    for Placed { what, name, geometry } in routes {
        let is_square = what.subclass == "pedestrian";
        let is_street = is_square || !(what.is_railway() || matches!(what.class, "path" | "track"));
        if let Some(name) = name.as_ref().filter(|_| is_street && what.brunnel != Some("tunnel")) {
            let from = if what.from_zoom < 12 { 13 } else { MAP_ZOOM };
            streets
                .entry((name, what.class, is_square, from))
                .or_default()
                .extend_from_slice(geometry);
        }
    }
    let mut labels = Vec::new();
    for ((name, class, is_square, from), ways) in streets {
        labels.extend(joined(ways).into_iter().map(|line| {
            let label = Feature::new("transportation_name", from, Geometry::Lines(vec![line]));
            let label = label.text("class", class).text("name", name);
            with(label, "subclass", is_square.then_some("pedestrian"))
        }));
    }
    labels
}

/// `storeys` are those of each building, as tagged or as estimated.
pub(super) fn features(mut survey: Survey, storeys: &[f64]) -> Vec<Feature> {
    let mut all = street_names(&survey.routes);
    all.extend(survey.areas.iter().zip(1..).filter_map(|(area, rank)| label(area, rank)));
    all.extend(survey.areas.into_iter().map(area));
    all.extend(survey.routes.into_iter().map(route));
    for Placed { what: [layer, class], name, geometry } in survey.lines {
        let from = if matches!(class, "river" | "canal" | "runway") { 9 } else { 13 };
        let line = Feature::new(layer, from, Geometry::Lines(geometry));
        all.push(with(line.text("class", class), "name", name));
    }
    for ((building, rings), storeys) in survey.buildings.into_iter().zip(storeys) {
        let metres = building.metres_high.unwrap_or(storeys * STOREY_METRES);
        let outline = Feature::new("building", from_zoom(&rings).max(13), Geometry::Area(rings));
        all.push(outline.number("render_height", metres.round() as u32));
    }
    for Placed { name, geometry, .. } in survey.bays {
        let label = Feature::new("water_name", 11, Geometry::Point(geometry));
        all.push(with(label.text("class", "bay"), "name", name));
    }
    survey.places.sort_by_key(|place| (place.what.0, Reverse(place.what.1)));
    // The first two ranks are for the great cities of the world.
    for (Placed { what: (kind, people), name, geometry }, rank) in
        survey.places.into_iter().zip(3..)
    {
        let (class, from) = PLACES[kind];
        let label = Feature::new("place", from, Geometry::Point(geometry)).text("class", class);
        let label = with(label, "name", name).number("rank", rank);
        all.push(people.into_iter().fold(label, |label, it| label.number("population", it)));
    }
    all
}
