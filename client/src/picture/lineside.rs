//! Signals, depots and stations.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use egui::{Color32, Vec2};
use sim_deterministic::design::DepotKind;

use super::names::Names;
use super::palette::{DANGER, OUTLINE, Palette, SELECTION};
use super::stroke::{Pen, Stroke, by_zoom};
use super::track::{FORMATION, boldness};
use super::trains::marker;
use crate::fonts::{regular, semibold};
use crate::railway::{MapItem, Place, Railway};

const SIGNALS_FROM: f64 = 15.0;
const DEPOTS_FROM: f64 = 15.0;
const DEPOT_NAMES_FROM: f64 = 16.5;
/// Stations within this many pixels are shown as one.
const GRAIN: f64 = 16.0;
/// The most stations whose names are tried.
const MOST_NAMES: usize = 160;
const SPECK: f64 = 60.0;

fn signals(
    pen: &mut Pen,
    railway: &Railway,
    aspects: &BTreeMap<u32, Color32>,
    selected: Option<MapItem>,
) {
    let projection = pen.projection;
    let radius = by_zoom(projection.view.zoom, &[(SIGNALS_FROM, 1.8), (16.0, 2.6), (19.0, 5.0)]);
    let beside =
        boldness(projection.view.zoom) + (FORMATION + 0.5) * projection.metre + radius + 2.0;
    railway.marker_index.visit(projection.region, 0.0, &mut |entry| {
        let marker = &railway.markers[entry.item as usize];
        if pen.hides(marker.key) {
            return;
        }
        // It stands on the driver's right, and its post trails back towards the train.
        let head = projection.point(marker.at) - marker.heading.rot90() * beside;
        let thing = MapItem::Signal(marker.key);
        if selected == Some(thing) {
            pen.disc(head, radius + 5.0, SELECTION);
        }
        let post = if marker.is_inferred { pen.palette.inferred } else { pen.palette.rail };
        pen.line([head, head - marker.heading * 2.6 * radius], 0.28 * radius, post);
        if marker.is_inferred {
            pen.disc(head, 1.4 * radius + 1.8, post);
        }
        let (rim, lamp) = match marker.can_stop {
            true => (OUTLINE, aspects.get(&entry.item).copied().unwrap_or(DANGER)),
            false => (DANGER, Color32::WHITE),
        };
        pen.disc(head, 1.4 * radius, rim);
        pen.disc(head, radius, lamp);
        pen.marks.push((thing, [head; 2], radius));
    });
}

fn depots(pen: &mut Pen, names: &mut Names, railway: &Railway, selected: Option<MapItem>) {
    let projection = pen.projection;
    railway.depot_index.visit(projection.region, 0.0, &mut |entry| {
        let (key, kind, at) = railway.depot_marks[entry.item as usize];
        if pen.hides(key) {
            return;
        }
        let (thing, at) = (MapItem::Depot(key), projection.point(at));
        let half = by_zoom(projection.view.zoom, &[(DEPOTS_FROM, 3.0), (17.0, 7.0)])
            .max(3.0 * projection.metre);
        let glow = (selected == Some(thing)).then_some((half + 5.0, SELECTION));
        let Palette { casing, bare, inferred, .. } = pen.palette;
        let (rim, fill) = match kind {
            DepotKind::Built => ((half + 1.0, casing), bare),
            DepotKind::Inferred | DepotKind::OffMap => ((half + 2.0, inferred), casing),
        };
        // The edge of the map is no building, and gets a diamond.
        let along = if kind == DepotKind::OffMap { Vec2::splat(0.5) } else { Vec2::X * 0.7 };
        for (half, colour) in glow.into_iter().chain([rim, (half, fill)]) {
            let ends = [-half, half].map(|side| at + along * side);
            pen.strokes.push(Stroke { round: 0.3, ..Stroke::new(ends, half, colour) });
        }
        pen.marks.push((thing, [at; 2], half));
        if let Some(name) = railway.name(thing).filter(|_| projection.view.zoom >= DEPOT_NAMES_FROM)
        {
            names.beside(at, half + 5.0, &name, regular(11.0), pen.palette);
        }
    });
}

fn stations(
    pen: &mut Pen,
    names: &mut Names,
    railway: &Railway,
    (selected, route): (Option<MapItem>, Option<u32>),
) {
    let (projection, mut places) = (pen.projection, Vec::<&Place>::new());
    let grain = if route.is_some() { 4.0 } else { GRAIN };
    railway.station_index.visit(projection.region, grain * projection.pixel, &mut |entry| {
        places.push(&railway.stations[entry.item as usize]);
    });
    let chosen =
        if let Some(MapItem::Station(key)) = selected { railway.station(key) } else { None };
    let is_chosen = |place: &Place| chosen.is_some_and(|chosen| chosen.key == place.key);
    places.retain(|place| {
        !is_chosen(place)
            && !pen.hides(place.key)
            && route.is_none_or(|route| place.routes.contains(&route))
    });
    places.sort_unstable_by_key(|place| (Reverse(place.weight()), place.key));
    places.splice(..0, chosen);

    let zoom = projection.view.zoom;
    let plain =
        marker(projection, railway) * by_zoom(zoom, &[(12.0, 0.7), (14.0, 0.85), (16.0, 1.0)]);
    let radius = |place: &Place| if place.routes.len() > 1 { 1.3 * plain } else { plain };
    // Close in, the platforms speak for themselves, and a disc would hide them.
    for place in places.iter().rev().filter(|_| zoom < 17.0) {
        let (at, radius) = (projection.point(place.at), radius(place));
        let ring = match place.routes[..] {
            [only] => railway.routes[only as usize].colour,
            _ => OUTLINE,
        };
        if is_chosen(place) {
            pen.disc(at, 1.45 * radius + 4.5, SELECTION);
        }
        pen.disc(at, 1.45 * radius, ring);
        pen.disc(at, radius, Color32::WHITE);
        pen.marks.push((MapItem::Station(place.key), [at; 2], radius));
        if zoom >= 13.0 {
            names.keep_clear(at, radius);
        }
    }
    let size = (2.0 * by_zoom(zoom, &[(9.0, 11.0), (11.0, 12.0), (14.0, 12.5), (17.0, 14.5)]))
        .round()
        / 2.0;
    // A railway that is only a speck is better known by the map's name for its town.
    let is_speck = railway
        .station_index
        .bounds()
        .is_some_and(|all| all.longest_side() < SPECK * projection.pixel);
    for place in places.iter().take(if is_speck && zoom < 10.0 { 0 } else { MOST_NAMES }) {
        let Some(station) = railway.design().get(place.key) else { continue };
        let gap = (1.45 * radius(place)).max(9.0 * projection.metre) + 5.0;
        if let Some(rect) = names.beside(
            projection.point(place.at),
            gap,
            &station.name,
            semibold(size),
            pen.palette,
        ) {
            let half = rect.height() / 2.0;
            let ends = [rect.left_center() + Vec2::X * half, rect.right_center() - Vec2::X * half];
            pen.marks.push((MapItem::Station(place.key), ends, half - 4.0));
        }
    }
}

/// `chosen` is what is selected, and the route that stands out.
pub(super) fn draw(
    pen: &mut Pen,
    names: &mut Names,
    railway: &Railway,
    aspects: &BTreeMap<u32, Color32>,
    chosen: (Option<MapItem>, Option<u32>),
) {
    let projection = pen.projection;
    if let Some(MapItem::Piece(key)) = chosen.0
        && let Some(track) = railway.track(key)
    {
        let half = boldness(projection.view.zoom) + 0.6 * projection.metre;
        track.curve.flatten(projection.region, projection.pixel, &mut |ends| {
            pen.line(projection.line(ends), half, SELECTION)
        });
    }
    if projection.view.zoom >= SIGNALS_FROM {
        signals(pen, railway, aspects, chosen.0);
    }
    stations(pen, names, railway, chosen);
    if projection.view.zoom >= DEPOTS_FROM {
        depots(pen, names, railway, chosen.0);
    }
}
