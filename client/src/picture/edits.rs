//! Edits in progress, in flight and waiting, drawn translucent over the railway.

use editor_predictor::geometry::Heading;
use editor_predictor::{Mark, Sketch, is_waypoint};
use egui::{Color32, Pos2, Vec2};

use super::palette::{CAUTION, DANGER, OUTLINE, SELECTION};
use super::stroke::{Pen, Stroke};
use super::track::{FORMATION, PLATFORM};
use crate::building::Edits;
use crate::railway::{Curve, Railway};

const WAYPOINTS_FROM: f64 = 14.0;
const DETAIL_FROM: f64 = 14.0;
const FEW_MARKS: usize = 24;
const REMOVED: Color32 = Color32::from_rgb(0xff, 0x95, 0x00);
const WAITING: Color32 = Color32::from_rgb(0xa7, 0x8b, 0xfa);
const PLAYERS: [Color32; 6] = [
    Color32::from_rgb(0xf4, 0x72, 0xb6),
    Color32::from_rgb(0xa3, 0xe6, 0x35),
    Color32::from_rgb(0xc0, 0x84, 0xfc),
    Color32::from_rgb(0x2d, 0xd4, 0xbf),
    Color32::from_rgb(0xfd, 0xe0, 0x47),
    Color32::from_rgb(0xfd, 0xba, 0x74),
];

/// The same on every peer.
pub(crate) fn player_colour(name: &str) -> Color32 {
    PLAYERS[name.bytes().map(usize::from).sum::<usize>() % PLAYERS.len()]
}

fn curve(pen: &mut Pen, curve: &Curve, half_width: f32, colour: Color32) {
    let projection = pen.projection;
    // Round ends would overlap, and show as beads.
    curve.flatten(projection.region, projection.pixel, &mut |ends| {
        pen.strokes
            .push(Stroke { round: 0.02, ..Stroke::new(projection.line(ends), half_width, colour) });
    });
}

fn diamond(pen: &mut Pen, at: Pos2, colour: Color32) {
    for (half, colour) in [(5.5, OUTLINE), (4.0, colour)] {
        let ends = [-0.7, 0.7].map(|side| at + Vec2::splat(side * half));
        pen.strokes.push(Stroke { round: 0.02, ..Stroke::new(ends, half, colour) });
    }
}

fn mark(pen: &mut Pen, at: Pos2, mark: Mark, colour: Color32) {
    let mut ring = |at, radius: f32| {
        pen.disc(at, radius + 1.8, colour);
        pen.disc(at, radius, Color32::WHITE);
    };
    match mark {
        Mark::Node => ring(at, 2.2),
        Mark::Station => ring(at, 5.0),
        Mark::Waypoint => diamond(pen, at, colour),
        Mark::Removed => pen.disc(at, 8.0, REMOVED.gamma_multiply(0.7)),
        Mark::Depot => {
            let ends = [-5.0, 5.0].map(|side| at + Vec2::X * side);
            pen.strokes.push(Stroke { round: 0.3, ..Stroke::new(ends, 7.0, colour) });
        }
        // An arrow shows which way its trains go.
        Mark::Signal(Heading(angle)) => {
            let ahead = Vec2::angled(angle as f32).rot90();
            let (right, tip) = (-ahead.rot90(), at - ahead.rot90() * 11.0 + ahead * 20.0);
            let head = at + right * 11.0;
            for from in [head, tip - ahead * 6.0 + right * 4.0, tip - ahead * 6.0 - right * 4.0] {
                pen.line([from, tip], 1.1, colour);
            }
            pen.disc(head, 5.5, colour);
            pen.disc(head, 3.2, DANGER);
        }
    }
}

fn sketch(pen: &mut Pen, sketch: &Sketch, colour: Color32) {
    let metre = pen.projection.metre;
    // From afar, the joints and signals of a whole railway would hide it.
    let is_crowded = sketch.marks.len() > FEW_MARKS && pen.projection.view.zoom < DETAIL_FROM;
    let half_width = FORMATION * metre + if is_crowded { 2.4 } else { 1.2 };
    for stretch in &sketch.stretches {
        let colour = if stretch.is_removed && colour != DANGER { REMOVED } else { colour };
        if stretch.is_platform {
            curve(pen, &stretch.curve, PLATFORM * metre + 3.5, colour.gamma_multiply(0.35));
        }
        let strength = if stretch.depth < 0 { 0.45 } else { 0.75 };
        curve(pen, &stretch.curve, half_width, colour.gamma_multiply(strength));
    }
    let is_shown = |mark: Mark| !is_crowded || !matches!(mark, Mark::Node | Mark::Signal(_));
    for &(at, what) in sketch.marks.iter().filter(|it| is_shown(it.1)) {
        mark(pen, pen.projection.point(at), what, colour);
    }
}

pub(super) fn waypoints(pen: &mut Pen, railway: &Railway) {
    let projection = pen.projection;
    if projection.view.zoom < WAYPOINTS_FROM {
        return;
    }
    railway.tracks.index.visit(projection.region, 0.0, &mut |entry| {
        let track = &railway.tracks[entry.item as usize];
        let piece = railway.design().get(track.key).filter(|_| !track.is_platform());
        if piece.is_some_and(|piece| is_waypoint(piece, track.metres)) && !pen.hides(track.key) {
            diamond(pen, projection.point(track.curve.point(0.5)), CAUTION);
        }
    });
}

pub(super) fn draw(pen: &mut Pen, edits: &Edits) {
    for (name, gesture) in &edits.others {
        let (half_width, colour) = (FORMATION * pen.projection.metre + 1.2, player_colour(name));
        gesture.curves.iter().for_each(|it| curve(pen, it, half_width, colour.gamma_multiply(0.6)));
    }
    sketch(pen, &edits.flying, pen.palette.rail);
    sketch(pen, &edits.waiting, WAITING);
    sketch(pen, &edits.highlights, CAUTION);
    sketch(pen, &edits.preview, if edits.is_faulty { DANGER } else { SELECTION });
}
