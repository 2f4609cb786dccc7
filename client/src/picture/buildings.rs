//! Roofs: station buildings, their footbridges, and the sheds of depots.

use std::ops::Range;

use basemap::Mercator;
use egui::{Color32, Vec2};
use sim_deterministic::design::DepotKind;

use super::axes::{Axes, SHADOW, about, spaced};
use super::layers::storey;
use super::palette::{Palette, lit};
use super::sheet::Drawing;
use super::station_plan::Building;
use super::stroke::{Projection, Stroke};
use crate::railway::{DepotMark, Railway};

/// The length and width of a depot's shed, in metres.
pub(super) const SHED: Vec2 = Vec2::new(44.0, 9.0);
/// Pixels for a metre, from which tiles and glazing bars can be made out.
const TEXTURE_FROM: f32 = 4.5;

/// Two slopes that meet at a ridge along `x`.
fn pitched(axes: Axes, (x, half): (Range<f32>, f32), colour: Color32) -> Vec<Stroke> {
    let (eaves, dark) = (0.7 * axes.pixel(), lit(colour, -0.45));
    let mut strokes =
        vec![axes.rect(x.start - eaves..x.end + eaves, about(0.0, half + eaves), dark)];
    for side in [-1.0, 1.0] {
        let facing = (axes.across * side).normalized().dot(SHADOW.normalized());
        let slope = lit(colour, -0.08 * (facing + facing.signum()));
        strokes.push(axes.rect(x.clone(), 0.0..side * half, slope));
        if axes.pixel() <= TEXTURE_FROM.recip() {
            let course = |y: f32| axes.rect(x.clone(), about(side * y, 0.02), lit(slope, -0.09));
            strokes.extend(spaced(0.0..half, 0.8).map(course));
        }
    }
    strokes.push(axes.rect(x, about(0.0, 0.12), lit(colour, 0.3)));
    strokes
}

/// A glazed panel.
fn glazing(axes: Axes, (x, y): (Range<f32>, Range<f32>), palette: Palette) -> Vec<Stroke> {
    let frame = 0.1 + 0.4 * axes.pixel();
    let grown = |it: &Range<f32>| it.start - frame..it.end + frame;
    let mut strokes = vec![
        axes.rect(grown(&x), grown(&y), lit(palette.shed_roof, -0.35)),
        axes.rect(x.clone(), y.clone(), palette.glass),
    ];
    if axes.pixel() <= TEXTURE_FROM.recip() {
        let bar = |x| axes.rect(about(x, 0.03), y.clone(), palette.shed_roof);
        strokes.extend(spaced(x, 1.2).map(bar));
    }
    strokes
}

/// The same axes, with `x` across.
fn turned(axes: Axes) -> Axes {
    Axes { along: axes.across, across: axes.along, ..axes }
}

/// It crosses from the building to the farthest platform, with stairs down to each.
fn footbridge(drawing: &mut Drawing<'_>, Building { axes, depth, landings, .. }: &Building) {
    let [farthest, _, ..] = landings[..] else { return };
    let (palette, across) = (drawing.subject.palette, turned(*axes));
    let (layers, span) = (&mut drawing.depths[storey(depth + 1)], farthest - 1.0..0.0);
    layers.shadows.push(across.shadow(4.0).rect(span.clone(), about(0.0, 1.4), palette.shadow));
    for &y in landings {
        let rail = 0.1 + 0.5 * axes.pixel();
        layers.walls.push(axes.rect(0.0..7.0, about(y, 0.75 + rail), palette.wall));
        layers.floors.push(axes.rect(0.0..7.0, about(y, 0.75), lit(palette.paving, 0.4)));
        if axes.pixel() <= TEXTURE_FROM.recip() {
            let step = |x| axes.rect(about(x, 0.03), about(y, 0.75), palette.wall);
            layers.markings.extend(spaced(1.5..7.0, 0.5).map(step));
        }
    }
    layers.floors.extend(glazing(across, (span, about(0.0, 1.3)), palette));
}

/// A long range by the platform, crossed by the gable of the booking hall.
pub(super) fn station(drawing: &mut Drawing<'_>, building: &Building) {
    footbridge(drawing, building);
    let (palette, &Building { size, depth, .. }) = (drawing.subject.palette, building);
    let (axes, half) = (building.axes.moved(0.0, size.y / 2.0), size / 2.0);
    let (hall, reach) = (turned(axes), -half.y..half.y + 0.2 * size.y);
    let (range, gable) = (about(0.0, half.x), 0.8 * half.y);
    drawing
        .cover
        .add([half.y - half.x, half.x - half.y].map(|x| axes.at(x, 0.0)), half.y / axes.pixel());
    let roofs = &mut drawing.depths[storey(depth.max(0) + 1)].roofs;
    roofs.push(axes.shadow(4.5).rect(range.clone(), about(0.0, half.y), palette.shadow));
    roofs.push(hall.shadow(4.5).rect(half.y..reach.end, about(0.0, gable), palette.shadow));
    roofs.extend(pitched(axes, (range, half.y), palette.station_roof));
    for side in [-1.0, 1.0] {
        let middle = side * gable.midpoint(half.x);
        let light = (about(middle, 0.3 * (half.x - gable)), about(0.0, 0.18 * half.y));
        roofs.extend(glazing(axes, light, palette));
    }
    let over_range = hall.shadow(1.5).rect(reach.clone(), about(0.0, gable), palette.shadow);
    roofs.push(over_range);
    roofs.extend(pitched(hall, (reach, gable), palette.station_roof));
}

/// Where a depot's shed goes, with `x` into it from its door. Only a dead end has room for one.
pub(super) fn shed_site(
    projection: &Projection,
    railway: &Railway,
    door: Mercator,
) -> Option<Axes> {
    let [(track, end)] = railway.tracks_at(door)[..] else { return None };
    Some(projection.beyond(&track.curve, end))
}

pub(super) fn sheds(drawing: &mut Drawing<'_>) {
    let (projection, railway, palette) =
        (drawing.projection, drawing.railway, drawing.subject.palette);
    let region = projection.region.grown(f64::from(SHED.x * projection.metre) * projection.pixel);
    railway.depot_marks.index.visit(region, 0.0, &mut |entry| {
        let DepotMark { key, kind, door, .. } = railway.depot_marks[entry.item as usize];
        let is_shown = kind == DepotKind::Built && !drawing.subject.hidden.contains(&key.into());
        let Some(axes) = shed_site(&projection, railway, door).filter(|_| is_shown) else { return };
        let (length, half) = (0.5..SHED.x, SHED.y / 2.0);
        drawing.cover.add([half, SHED.x - half].map(|x| axes.at(x, 0.0)), half * projection.metre);
        // It lies under any track that it meets, so it hides no train.
        let layers = &mut drawing.depths[storey(0)];
        layers.shadows.push(axes.shadow(4.5).rect(
            length.clone(),
            about(0.0, half),
            palette.shadow,
        ));
        layers.markings.extend(pitched(axes, (length, half), palette.shed_roof));
        layers.roofs.push(axes.rect(-0.2..0.9, about(0.0, 2.4), lit(palette.shed_roof, -0.6)));
        for (x, side) in spaced(1.0..SHED.x - 2.0, 10.0).flat_map(|x| [(x, -1.0), (x, 1.0)]) {
            let light = (about(x, 3.0), about(side * half / 2.0, 0.6));
            layers.markings.extend(glazing(axes, light, palette));
        }
    });
}
