//! Stations: discs and names from afar, and platform numbers and crowds close up.

use std::cmp::Reverse;

use egui::{Color32, Pos2, Rect, Vec2};

use super::names::Names;
use super::palette::{OUTLINE, Palette, SELECTION};
use super::people::crowd;
use super::sheet::Sheet;
use super::station_plan::{Building, EDGE, StationPlan};
use super::stroke::{Pen, by_zoom};
use super::trains::marker;
use crate::fonts::semibold;
use crate::railway::{Located, MapItem, Place, Railway};
use crate::viewer::ViewSnapshot;

/// From here a disc would hide the platforms, which have numbers and crowds.
const PLATFORMS_FROM: f64 = 17.0;
/// Stations within this many pixels are shown as one, or this many on the selected route.
const GRAIN: f64 = 16.0;
const ROUTE_GRAIN: f64 = 4.0;
/// The most stations whose names are tried.
const MOST_NAMES: usize = 160;
const SPECK: f64 = 60.0;
/// The letters that fit on a platform's sign, and the pixels from one of its signs to the next.
const LONGEST_NUMBER: usize = 6;
const SIGN_SPACING: f32 = 520.0;

fn mark_text(pen: &mut Pen, thing: MapItem, rect: Rect) {
    let half = rect.height() / 2.0;
    let ends = [rect.left_center() + Vec2::X * half, rect.right_center() - Vec2::X * half];
    pen.marks.push((thing, ends, half - 4.0));
}

/// The numbers and the crowds of a station's platforms.
fn close_up(
    pen: &mut Pen,
    names: &mut Names,
    (snapshot, plan): (&ViewSnapshot, &StationPlan),
    to_view: impl Fn(Pos2) -> Pos2,
) {
    let projection = pen.projection;
    let thing = MapItem::Station(snapshot.railway.stations[plan.station as usize].key);
    let size = by_zoom(projection.view.zoom, &[(PLATFORMS_FROM, 9.0), (19.0, 13.0)]).round();
    let has_number = |name: &str| (1..=LONGEST_NUMBER).contains(&name.chars().count());
    for platform in plan.platforms.iter().filter(|it| has_number(&it.name)) {
        let pixels = platform.length * projection.metre;
        // They come in pairs, so that none is in the middle, where the footbridge is.
        let count = 2 * (pixels / SIGN_SPACING / 2.0).ceil().max(1.0) as u32;
        for share in (0..count).map(|sign| 0.09 + 0.82 * sign as f32 / (count - 1) as f32) {
            // One that meets the sign of the next platform moves in along its own.
            let step = (0.5 - share).signum() * (1.35 * size + 4.0) / pixels;
            let sign = (0..4_u8).find_map(|tried| {
                let axes = platform.at(share + step * f32::from(tried));
                let at = to_view(axes.at(0.0, EDGE + 0.6 * platform.width));
                projection.shows(at, 2.0 * size).then(|| names.sign(at, &platform.name, size))?
            });
            sign.into_iter().for_each(|rect| mark_text(pen, thing, rect));
        }
    }
    // The world counts people by station, so they are shared among the platforms in use.
    let waiting = snapshot.finance.crowds.iter().find(|it| it.0 == plan.station);
    let served = || plan.platforms.iter().filter(|platform| platform.is_served);
    let (waiting, count) = (waiting.map_or(0, |it| it.1), served().count() as u64);
    for (place, platform) in (0..).zip(served()) {
        let seed = u64::from(plan.station) << 8 | place;
        crowd(pen, (platform, seed), (waiting + place) / count, &to_view);
    }
}

/// The stations in view, from the most important: the one that is selected, those on the selected
/// route, and then the rest.
fn in_view<'a>(
    pen: &Pen,
    railway: &'a Railway,
    (chosen, route): (Option<&'a Place>, Option<u32>),
    to_scale: &[StationPlan],
) -> Vec<&'a Place> {
    let (projection, mut places) = (pen.projection, Vec::<&Place>::new());
    let is_on_route = |place: &Place| route.is_some_and(|route| place.routes.contains(&route));
    railway.stations.index.visit(projection.region, GRAIN * projection.pixel, &mut |entry| {
        places.push(&railway.stations[entry.item as usize]);
    });
    if route.is_some() {
        let grain = ROUTE_GRAIN * projection.pixel;
        railway.stations.index.visit(projection.region, grain, &mut |entry| {
            places
                .extend(Some(&railway.stations[entry.item as usize]).filter(|it| is_on_route(it)));
        });
    }
    places.extend(to_scale.iter().map(|plan| &railway.stations[plan.station as usize]));
    places.retain(|place| chosen.is_none_or(|it| it.key != place.key) && !pen.hides(place.key));
    places.sort_unstable_by_key(|place| (!is_on_route(place), Reverse(place.weight()), place.key));
    places.dedup_by_key(|place| place.key);
    places.splice(..0, chosen);
    places
}

/// `route` is the one that stands out. Stations that are not on it are grey, but still there to
/// be added to it.
pub(super) fn draw(
    pen: &mut Pen,
    names: &mut Names,
    (snapshot, sheet): (&ViewSnapshot, &Sheet),
    (selected, route): (Option<MapItem>, Option<u32>),
) {
    let (projection, zoom, railway) = (pen.projection, pen.projection.view.zoom, &snapshot.railway);
    let (origin, scale) = sheet.placing(&projection.view);
    let to_view = |at: Pos2| Pos2::from(origin) + at.to_vec2() * scale;
    let to_scale = if zoom >= PLATFORMS_FROM { &sheet.stations[..] } else { &[] };
    to_scale.iter().for_each(|plan| close_up(pen, names, (snapshot, plan), to_view));

    let chosen =
        if let Some(MapItem::Station(key)) = selected { railway.station(key) } else { None };
    let places = in_view(pen, railway, (chosen, route), to_scale);
    let is_faded = |place: &Place| route.is_some_and(|route| !place.routes.contains(&route));
    let plain =
        marker(projection, railway) * by_zoom(zoom, &[(12.0, 0.7), (14.0, 0.85), (16.0, 1.0)]);
    let radius = |place: &Place| match place.routes.len() > 1 && !is_faded(place) {
        true => 1.3 * plain,
        false => plain,
    };
    for place in places.iter().rev().filter(|_| zoom < PLATFORMS_FROM) {
        let (at, radius) = (projection.point(place.at), radius(place));
        let ring = match place.routes[..] {
            _ if is_faded(place) => pen.palette.faded_text,
            [only] => railway.routes[only as usize].colour,
            _ => OUTLINE,
        };
        if selected == Some(MapItem::Station(place.key)) {
            pen.disc(at, 1.45 * radius + 4.5, SELECTION);
        }
        pen.disc(at, 1.45 * radius, ring);
        pen.disc(at, radius, Color32::WHITE);
        pen.marks.push((MapItem::Station(place.key), [at; 2], radius));
        if zoom >= 13.0 {
            names.keep_clear(at, radius);
        }
    }
    let sizes = [(9.0, 11.0), (11.0, 12.0), (14.0, 12.5), (17.0, 14.5), (19.0, 17.0)];
    let size = (2.0 * by_zoom(zoom, &sizes)).round() / 2.0;
    // A railway that is only a speck is better known by the map's name for its town.
    let is_speck = railway
        .stations
        .index
        .bounds()
        .is_some_and(|all| all.longest_side() < SPECK * projection.pixel);
    for place in places.iter().take(if is_speck && zoom < 10.0 { 0 } else { MOST_NAMES }) {
        let Some(station) = railway.design().get(place.key) else { continue };
        let (thing, name, font) = (MapItem::Station(place.key), &station.name, semibold(size));
        let text = if is_faded(place) { pen.palette.faded_text } else { pen.palette.text };
        let palette = Palette { text, ..pen.palette };
        let plan =
            to_scale.iter().find(|it| railway.stations[it.station as usize].key == place.key);
        let written = plan.and_then(|plan| {
            let Building { axes, size, .. } = plan.building.as_ref()?;
            let half = *size / 2.0;
            let ends = [half.y - half.x, half.x - half.y].map(|x| to_view(axes.at(x, half.y)));
            pen.marks.push((thing, ends, half.y * projection.metre));
            let door = to_view(axes.at(0.0, 1.2 * size.y + 1.5));
            names.beyond((door, axes.across.normalized()), name, font.clone(), palette)
        });
        let (at, gap) =
            (projection.point(place.at), (1.45 * radius(place)).max(9.0 * projection.metre));
        if let Some(rect) = written.or_else(|| names.beside(at, gap + 5.0, name, font, palette)) {
            mark_text(pen, thing, rect);
        }
    }
}
