//! Trains at their true length along the curve, and the track that they hold.

use std::collections::BTreeMap;
use std::ops::Range;

use egui::{Color32, Pos2, vec2};

use super::SceneInput;
use super::palette::{CAUTION, CLEAR, DANGER, EMPTY, OUTLINE, SELECTION};
use super::stroke::{Pen, Projection, Stroke, by_zoom};
use super::track::{FORMATION, RAILS_FROM, boldness};
use crate::railway::{Bounds, MapItem, Railway};
use crate::viewer::{TrainSummary, ViewSnapshot, VisibleTrain};

const PATHS_FROM: f64 = 12.5;
const ALL_TRAINS_FROM: f64 = 15.0;
/// A train is drawn as cars of about this many metres, once one is this many pixels long.
const CAR: f64 = 20.0;
const SHORTEST_CAR: f64 = 22.0;
const HALF_WIDTH: f32 = 1.5;

/// Half the width of a train that is too far off to draw to scale. The closer that a railway's
/// trains are to each other on the screen, the less it is.
pub(super) fn marker(projection: Projection, railway: &Railway) -> f32 {
    (0.4 * (railway.metres_per_train * projection.metre).sqrt()).clamp(1.3, 4.4)
}

/// A line that is `length` pixels long, through the middle of a train and along its heading.
fn needle(
    pen: &Pen,
    snapshot: &ViewSnapshot,
    train: &VisibleTrain,
    front: f64,
    length: f32,
) -> Vec<[Pos2; 2]> {
    let mut ends = None;
    snapshot.along(train, (front - train.length).max(0.0)..front.max(0.0), &mut |curve| {
        ends.get_or_insert([curve.0[0]; 2])[1] = curve.0[3];
    });
    let line = ends.map(|[rear, front]| {
        let heading = vec2((front.x - rear.x) as f32, (front.y - rear.y) as f32).normalized();
        let [rear, front] = pen.projection.line([rear, front]);
        [-0.5, 0.5].map(|side| rear.lerp(front, 0.5) + heading * side * length)
    });
    line.into_iter().collect()
}

fn lines(
    pen: &Pen,
    snapshot: &ViewSnapshot,
    train: &VisibleTrain,
    stretch: Range<f64>,
) -> Vec<[Pos2; 2]> {
    let (projection, mut lines) = (&pen.projection, Vec::new());
    snapshot.along(train, stretch, &mut |curve| {
        curve.flatten(projection.region, projection.pixel, &mut |ends| {
            lines.push(projection.line(ends))
        });
    });
    lines
}

fn point(pen: &Pen, snapshot: &ViewSnapshot, train: &VisibleTrain, metres: f64) -> Option<Pos2> {
    let mut point = None;
    snapshot
        .along(train, metres..metres, &mut |curve| point = Some(pen.projection.point(curve.0[0])));
    point
}

fn colour_of(snapshot: &ViewSnapshot, summary: &TrainSummary) -> Color32 {
    snapshot.route_of(summary).map_or(EMPTY, |route| route.colour)
}

/// Lights the track that each train holds. Returns the aspect of each signal that is not at danger.
pub(super) fn reservations(
    pen: &mut Pen,
    snapshot: &ViewSnapshot,
    shot: SceneInput<'_>,
) -> BTreeMap<u32, Color32> {
    let (railway, zoom, mut aspects) = (&snapshot.railway, shot.view.zoom, BTreeMap::new());
    let half = match zoom >= RAILS_FROM {
        true => 0.22 * pen.projection.metre,
        false => 0.45 * (boldness(zoom) + FORMATION * pen.projection.metre),
    };
    for train in &snapshot.near {
        let is_selected =
            shot.selected == Some(MapItem::Train(railway.trains[train.train as usize]));
        if zoom < PATHS_FROM && !is_selected {
            continue;
        }
        let (front, mut start, mut last) = (train.front_at(shot.progress), 0.0, None);
        for step in &snapshot.steps[train.path.clone()] {
            let track = &railway.tracks[step.track as usize];
            // A train stands right at its signal, so it has passed only once it is beyond.
            if let Some(marker) =
                track.guards[usize::from(step.backward)].filter(|_| front < start + 1.0)
            {
                aspects.extend(last.replace(marker).map(|earlier| (earlier, CLEAR)));
            }
            start += track.metres;
        }
        aspects.extend(last.map(|marker| (marker, CAUTION)));
        let (half, colour) = match (is_selected, zoom >= RAILS_FROM) {
            (true, _) => (half.max(1.2), SELECTION),
            (false, true) => (half, colour_of(snapshot, &train.summary)),
            (false, false) => {
                (half, colour_of(snapshot, &train.summary).lerp_to_gamma(pen.palette.text, 0.6))
            }
        };
        if front + 1.0 < start {
            lines(pen, snapshot, train, front..start)
                .into_iter()
                .for_each(|ends| pen.line(ends, half, colour));
        }
    }
    aspects
}

/// How one train is to look.
#[derive(Clone, Copy)]
struct Livery {
    thing: MapItem,
    colour: Color32,
    /// What is drawn around it, and how far.
    glow: Option<(Color32, f32)>,
    half: f32,
}

/// The whole train as one rounded bar.
fn bar(pen: &mut Pen, snapshot: &ViewSnapshot, train: &VisibleTrain, front: f64, livery: Livery) {
    let Livery { thing, colour, glow, half } = livery;
    // Round ends reach past the line, so that is shortened to keep the length true.
    let inset = f64::from(half / pen.projection.metre);
    let body = match train.length < 3.6 * inset {
        true => needle(pen, snapshot, train, front, 1.6 * half),
        false => lines(
            pen,
            snapshot,
            train,
            (front - train.length + inset).max(0.0)..(front - inset).max(0.0),
        ),
    };
    let rim = (0.3 * half).min(1.2);
    let coats = [(OUTLINE, rim), (Color32::WHITE, 0.0), (colour, -rim)];
    for (colour, beyond) in glow.into_iter().chain(coats) {
        body.iter().for_each(|&ends| pen.line(ends, half + beyond, colour));
    }
    if let Some([_, nose]) = body.last() {
        pen.disc(*nose, 0.55 * half, Color32::WHITE);
    }
    pen.marks.extend(body.iter().map(|&ends| (thing, ends, half)));
}

/// Each car as a straight body with its ends on the track.
fn cars(pen: &mut Pen, snapshot: &ViewSnapshot, train: &VisibleTrain, front: f64, livery: Livery) {
    let Livery { thing, colour, glow, half } = livery;
    let count = (train.length / CAR).round().max(1.0);
    let joint = |car: u32| {
        point(pen, snapshot, train, (front - train.length * f64::from(car) / count).max(0.0))
    };
    let joints: Vec<Pos2> = (0..=count as u32).filter_map(joint).collect();
    let cars = || joints.array_windows::<2>().copied();
    if let Some((colour, beyond)) = glow {
        cars().for_each(|ends| pen.line(ends, half + beyond, colour));
    }
    joints.iter().skip(1).rev().skip(1).for_each(|&joint| pen.disc(joint, 0.6 * half, OUTLINE));
    for (place, [front, rear]) in cars().enumerate() {
        let back = (rear - front).normalized();
        let mut slab = |inset: [f32; 2], half: f32, round: f32, colour| {
            let ends =
                [front + back * (inset[0] + half * round), rear - back * (inset[1] + half * round)];
            pen.strokes.push(Stroke { round, ..Stroke::new(ends, half, colour) });
        };
        let (gap, round) = (0.12 * half, if place == 0 { 0.75 } else { 0.4 });
        let (nose, length) =
            (if place == 0 { 1.5 * half } else { 0.5 * half }, front.distance(rear));
        slab([gap - 1.0; 2], half + 1.0, round, OUTLINE);
        slab([gap + 0.2; 2], half, round, colour);
        slab([nose, 0.5 * half], 0.6 * half, 0.4, colour.lerp_to_gamma(Color32::WHITE, 0.9));
        if place == 0 && length > 3.0 * half {
            slab([0.55 * half, length - 1.15 * half], 0.7 * half, 0.3, OUTLINE);
        }
        pen.marks.push((thing, [front, rear], half));
    }
}

pub(super) fn draw(
    pen: &mut Pen,
    snapshot: &ViewSnapshot,
    shot: SceneInput<'_>,
    only_route: Option<u32>,
) {
    let (projection, railway) = (pen.projection, &snapshot.railway);
    // Close in, a train is no wider than leaves room for one on the next track.
    let least =
        marker(projection, railway).min(by_zoom(shot.view.zoom, &[(14.5, 4.4), (16.0, 3.6)]));
    let half = least.max(HALF_WIDTH * projection.metre);
    if snapshot.is_crowded {
        for summary in
            snapshot.roster.iter().flat_map(|part| part.iter()).filter(|it| it.depot.is_none())
        {
            if let Some(at) = summary.at.filter(|&at| Bounds::at(at).meets(projection.region)) {
                let colour = colour_of(snapshot, summary).lerp_to_gamma(Color32::WHITE, 0.5);
                pen.disc(projection.point(at), 0.7 * half, colour);
            }
        }
    }
    let thing = |train: &VisibleTrain| MapItem::Train(railway.trains[train.train as usize]);
    let is_selected = |train: &&VisibleTrain| shot.selected == Some(thing(train));
    // From afar, a route that is selected is shown with no other's trains.
    let only_route = only_route.filter(|_| shot.view.zoom < ALL_TRAINS_FROM);
    let is_shown =
        |train: &&VisibleTrain| only_route.is_none() || only_route == train.summary.route;
    let others = snapshot.near.iter().filter(|train| is_shown(train) && !is_selected(train));
    for train in
        others.chain(snapshot.near.iter().find(is_selected)).filter(|train| train.length > 0.0)
    {
        let reach =
            2.0 * (train.length + train.moved) * f64::from(projection.metre) * projection.pixel
                + f64::from(train.summary.reach);
        if train.summary.at.is_none_or(|at| !Bounds::at(at).grown(reach).meets(projection.region)) {
            continue;
        }
        let is_stuck =
            train.summary.is_kept_waiting() && snapshot.lateness(&train.summary).0 >= 6000;
        let livery = Livery {
            thing: thing(train),
            colour: colour_of(snapshot, &train.summary),
            glow: is_selected(&train)
                .then_some((SELECTION, 4.5))
                .or(is_stuck.then_some((DANGER, 3.2))),
            half,
        };
        let draw = if CAR * f64::from(projection.metre) >= SHORTEST_CAR { cars } else { bar };
        draw(pen, snapshot, train, train.front_at(shot.progress), livery);
    }
}
