//! Signals and depots.

use std::collections::BTreeMap;

use egui::{Color32, Pos2, Vec2};
use sim_deterministic::Key;
use sim_deterministic::design::{DepotKind, Signal};

use super::axes::{Axes, about};
use super::buildings::{SHED, shed_site};
use super::names::Names;
use super::palette::{DANGER, OUTLINE, Palette, SELECTION};
use super::sheet::CLOSE_FROM;
use super::stroke::{Pen, Stroke, by_zoom};
use super::track::{FORMATION, boldness};
use crate::fonts::regular;
use crate::railway::{DepotMark, MapItem, Railway};

/// What a player built is shown from as far off as they build.
const SIGNALS_FROM: f64 = 13.5;
const DEPOTS_FROM: f64 = 12.0;
const DEPOT_NAMES_FROM: f64 = 14.0;
/// An import has too many of them to show over a whole city.
const IMPORTED_FROM: f64 = 15.0;
const IMPORTED_NAMES_FROM: f64 = 16.5;

/// The colour of each signal that is not at danger.
pub(super) type Aspects = BTreeMap<Key<Signal>, Color32>;

fn signals(pen: &mut Pen, railway: &Railway, aspects: &Aspects, selected: Option<MapItem>) {
    let (projection, zoom) = (pen.projection, pen.projection.view.zoom);
    let radii = [
        by_zoom(zoom, &[(SIGNALS_FROM, 2.2), (15.0, 3.2), (17.0, 3.8), (19.0, 5.0)]),
        by_zoom(zoom, &[(IMPORTED_FROM, 1.8), (16.0, 2.6), (19.0, 5.0)]),
    ];
    railway.markers.index.visit(projection.region, 0.0, &mut |entry| {
        let marker = &railway.markers[entry.item as usize];
        if (marker.is_imported && zoom < IMPORTED_FROM) || pen.hides(marker.key) {
            return;
        }
        let radius = radii[usize::from(marker.is_imported)];
        let beside = boldness(zoom) + (FORMATION + 0.3) * projection.metre + 1.4 * radius + 1.0;
        // It stands on the driver's right, and its post trails back towards the train.
        let head = projection.point(marker.at) - marker.heading.rot90() * beside;
        let (thing, axes) = (MapItem::Signal(marker.key), Axes::new(head, marker.heading, radius));
        if selected == Some(thing) {
            pen.disc(head, radius + 6.0, SELECTION);
        }
        let post = if marker.is_inferred { pen.palette.inferred } else { pen.palette.text };
        pen.line([head, axes.at(-3.0, 0.0)], 0.26 * radius, post);
        pen.line([-0.7, 0.7].map(|side| axes.at(-3.0, side)), 0.26 * radius, post);
        match marker.is_inferred {
            true => pen.disc(head, 1.4 * radius + 1.8, post),
            false => pen.disc(head, 1.4 * radius + 0.9, Color32::WHITE),
        }
        let (rim, lamp) = match marker.can_stop {
            true => (OUTLINE, aspects.get(&marker.key).copied().unwrap_or(DANGER)),
            false => (DANGER, Color32::WHITE),
        };
        pen.disc(head, 1.4 * radius, rim);
        pen.disc(head, radius, lamp);
        pen.marks.push((thing, [head; 2], radius));
    });
}

/// A tile with the front of a shed on it.
fn depot_sign(pen: &mut Pen, at: Pos2, half: f32) {
    let (axes, Palette { casing, bare, .. }) = (Axes::new(at, Vec2::X, half), pen.palette);
    let tile = |half, colour| axes.rounded(about(0.0, half), about(0.0, half), 0.3 * half, colour);
    pen.strokes.extend([
        tile(1.0 + 1.2 / half, casing),
        tile(1.0, bare),
        axes.rect(about(0.0, 0.56), -0.2..0.6, casing),
        Stroke::new([axes.at(-0.66, -0.12), axes.at(0.0, -0.52)], 0.13 * half, casing),
        Stroke::new([axes.at(0.66, -0.12), axes.at(0.0, -0.52)], 0.13 * half, casing),
        axes.disc(0.0, -0.22, 0.26, casing),
        axes.rounded(about(0.0, 0.27), -0.04..0.9, 0.22, bare),
    ]);
}

/// What an import put there is hollow. The edge of the map is no building, and gets a diamond.
fn inferred_depot_sign(pen: &mut Pen, at: Pos2, half: f32, kind: DepotKind) {
    let along = if kind == DepotKind::OffMap { Vec2::splat(0.5) } else { Vec2::X * 0.7 };
    for (half, colour) in [(half + 2.0, pen.palette.inferred), (half, pen.palette.casing)] {
        let ends = [-half, half].map(|side| at + along * side);
        pen.strokes.push(Stroke { round: 0.3, ..Stroke::new(ends, half, colour) });
    }
}

pub(super) fn depots(
    pen: &mut Pen,
    names: &mut Names,
    railway: &Railway,
    selected: Option<MapItem>,
) {
    let (projection, zoom) = (pen.projection, pen.projection.view.zoom);
    if zoom < DEPOTS_FROM {
        return;
    }
    let region = projection.region.grown(f64::from(SHED.x * projection.metre) * projection.pixel);
    railway.depot_marks.index.visit(region, 0.0, &mut |entry| {
        let DepotMark { key, kind, door, is_imported, .. } =
            railway.depot_marks[entry.item as usize];
        if (is_imported && zoom < IMPORTED_FROM) || pen.hides(key) {
            return;
        }
        let (thing, mut at) = (MapItem::Depot(key), projection.point(door));
        let has_shed = kind == DepotKind::Built && zoom >= CLOSE_FROM;
        let mut gap = 0.0;
        if let Some(shed) = has_shed.then(|| shed_site(&projection, railway, door)).flatten() {
            let half = SHED.y / 2.0;
            let ends = [half, SHED.x - half].map(|x| shed.at(x, 0.0));
            pen.marks.push((thing, ends, half * projection.metre));
            (at, gap) = (shed.at(SHED.x / 2.0, 0.0), half * projection.metre);
        }
        let half = match is_imported {
            true => by_zoom(zoom, &[(IMPORTED_FROM, 3.5), (17.0, 8.0)]),
            false => by_zoom(zoom, &[(DEPOTS_FROM, 5.5), (14.0, 8.0), (17.0, 9.0)]),
        };
        if selected == Some(thing) {
            pen.disc(at, 1.4 * half + 5.0, SELECTION);
        }
        match kind {
            DepotKind::Built => depot_sign(pen, at, half),
            DepotKind::Inferred | DepotKind::OffMap => inferred_depot_sign(pen, at, half, kind),
        }
        pen.marks.push((thing, [at; 2], half));
        if zoom >= if is_imported { IMPORTED_NAMES_FROM } else { DEPOT_NAMES_FROM }
            && let Some(name) = railway.name(thing)
        {
            names.keep_clear(at, half);
            names.beside(at, half.max(gap) + 5.0, &name, regular(11.5), pen.palette);
        }
    });
}

/// The signals, and the piece that is selected.
pub(super) fn draw(pen: &mut Pen, railway: &Railway, aspects: &Aspects, selected: Option<MapItem>) {
    let projection = pen.projection;
    if let Some(MapItem::Piece(key)) = selected
        && let Some(track) = railway.track(key)
    {
        let half = boldness(projection.view.zoom) + 0.6 * projection.metre;
        track.curve.flatten(projection.region, projection.pixel, &mut |ends| {
            pen.at_depth(track.depth).push(Stroke::new(projection.line(ends), half, SELECTION));
        });
    }
    if projection.view.zoom >= SIGNALS_FROM {
        signals(pen, railway, aspects, selected);
    }
}
