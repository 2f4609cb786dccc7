//! What track lies on and ends at: its bed, bridges, tunnels and buffer stops.

use super::axes::{SHADOW, about, spaced};
use super::layers::storey;
use super::palette::DANGER;
use super::sheet::{CLOSE_FROM, Drawing};
use super::stroke::Stroke;
use super::track::{LEVELS_FROM, RAILS_FROM, boldness};
use crate::railway::{Bounds, Track};

const PIERS_FROM: f64 = 15.5;
/// Half the width of a deck or a bore, in metres. Those of two tracks side by side meet.
const FLOOR: f32 = 2.7;
const WALL: f32 = 0.3;
/// From one pier to the next, and from one level to the next.
const SPAN: f32 = 26.0;
const HEIGHT: f32 = 9.0;

/// The bed, the deck or the bore under a stretch of track, which is as wide as `track`.
pub(super) fn beneath(drawing: &mut Drawing<'_>, depth: i8, track: Stroke) {
    let (projection, palette) = (drawing.projection, drawing.subject.palette);
    let (zoom, metre) = (projection.view.zoom, projection.metre);
    let (layers, pixel) = (&mut drawing.depths[storey(depth)], boldness(zoom).recip());
    let floor = Stroke { ground: FLOOR * metre, bold: track.bold + 0.9, round: 0.1, ..track };
    let (ground, bold) = (floor.ground + WALL * metre, floor.bold + 1.3 * pixel);
    let wall = Stroke { ground, bold, round: 0.06, colour: palette.wall, ..floor };
    if depth > 0 {
        let fall = SHADOW * (HEIGHT * f32::from(depth) * metre).max(7.0);
        // It is translucent, so its strokes must not overlap.
        let (ends, colour) = (track.ends.map(|end| end + fall), palette.shadow);
        layers.shadows.push(Stroke { ends, colour, ground: 2.4 * metre, round: 0.0, ..floor });
        layers.walls.push(wall);
        layers.floors.push(Stroke { colour: palette.concrete, ..floor });
    } else if depth < 0 && zoom >= CLOSE_FROM {
        layers.walls.extend(projection.dashes(wall));
        layers.floors.push(Stroke { colour: palette.tunnel_floor, ..floor });
    } else if zoom >= RAILS_FROM {
        layers.beds.push(Stroke { bold: 0.0, round: 0.3, colour: palette.bed, ..floor });
    }
}

/// The piers of a bridge, and the wing walls where a bridge or a tunnel meets the ground.
fn piers_and_portals(drawing: &mut Drawing<'_>, track: &Track) {
    let (projection, palette) = (drawing.projection, drawing.subject.palette);
    let zoom = projection.view.zoom;
    if track.depth == 0 || zoom < if track.is_imported { PIERS_FROM } else { LEVELS_FROM } {
        return;
    }
    let pixel = projection.metre.recip();
    let edge = FLOOR + WALL + (1.9 * boldness(zoom) + 0.7) * pixel;
    if track.depth > 0 && zoom >= PIERS_FROM {
        let (ruler, layers) = (track.curve.ruler(), &mut drawing.depths[storey(track.depth)]);
        for metres in spaced(0.0..track.metres as f32, SPAN) {
            let axes = projection.axes(&track.curve, ruler(f64::from(metres) / track.metres));
            if !projection.shows(axes.origin, SPAN * projection.metre) {
                continue;
            }
            let reach = edge + 1.0 + pixel;
            let pier = |inset: f32, colour| {
                axes.rounded(about(0.0, 1.3 - inset), about(0.0, reach - inset), 0.5, colour)
            };
            layers.piers.extend([pier(0.0, palette.wall), pier(0.15 + pixel, palette.concrete)]);
        }
    }
    for end in [0.0, 1.0] {
        let others = drawing.railway.tracks_at(track.curve.point(end));
        if others.iter().all(|(other, _)| other.depth != 0) {
            continue;
        }
        let outward = projection.beyond(&track.curve, end);
        let (half, wing) = (0.3 * projection.metre + 0.6, (4.0 * pixel).max(3.0));
        let wings = [-1.0, 1.0].map(|side| {
            let ends = [
                outward.at(0.0, side * (edge - 0.3)),
                outward.at(wing, side * (edge + 0.7 * wing)),
            ];
            Stroke::new(ends, half, palette.wall)
        });
        drawing.depths[storey(0)].walls.extend(wings);
        if track.depth < 0 {
            let headwall = outward.rect(-1.2 - pixel..0.3, about(0.0, edge), palette.wall);
            drawing.depths[storey(1)].roofs.push(headwall);
        }
    }
}

fn buffer_stops(drawing: &mut Drawing<'_>, track: &Track) {
    let (projection, railway) = (drawing.projection, drawing.railway);
    for end in [0.0, 1.0] {
        let (at, mut is_door) = (track.curve.point(end), false);
        railway
            .depot_marks
            .index
            .visit(Bounds::at(at).grown(projection.pixel), 0.0, &mut |_| is_door = true);
        if !is_door && railway.tracks_at(at).len() == 1 {
            let outward = projection.beyond(&track.curve, end);
            drawing.depths[storey(track.depth)].roofs.extend([
                outward.rect(0.0..1.6, about(0.0, 1.1), drawing.subject.palette.wall),
                outward.rounded(-0.1..0.6, about(0.0, 1.4), 0.15, DANGER),
            ]);
        }
    }
}

/// What stands at points along a piece.
pub(super) fn along(drawing: &mut Drawing<'_>, track: &Track) {
    piers_and_portals(drawing, track);
    if drawing.projection.view.zoom >= RAILS_FROM {
        buffer_stops(drawing, track);
    }
}
