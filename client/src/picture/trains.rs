//! Trains at their true length along the curve, and the track that they hold.

use std::ops::Range;

use egui::{Color32, Pos2, vec2};

use super::lineside::Aspects;
use super::palette::{CAUTION, CLEAR, DANGER, EMPTY, OUTLINE, SELECTION};
use super::sheet::CLOSE_FROM;
use super::stroke::{Pen, Projection, Stroke, by_zoom};
use super::track::{FORMATION, RAILS_FROM, boldness};
use super::{SceneInput, cars};
use crate::railway::{Bounds, MapItem, Railway};
use crate::viewer::{TrainSummary, ViewSnapshot, VisibleTrain};

const PATHS_FROM: f64 = 12.5;
const ALL_TRAINS_FROM: f64 = 15.0;

/// Half the width of a train that is too far off to draw to scale. The closer that a railway's
/// trains are to each other on the screen, the less it is.
pub(super) fn marker(projection: Projection, railway: &Railway) -> f32 {
    (0.4 * (railway.metres_per_train() * projection.metre).sqrt()).clamp(1.3, 4.4)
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

fn colour_of(snapshot: &ViewSnapshot, summary: &TrainSummary) -> Color32 {
    snapshot.route_of(summary).map_or(EMPTY, |route| route.colour)
}

/// Lights the track that each train holds. Returns what that makes the signals show.
pub(super) fn reservations(
    pen: &mut Pen,
    snapshot: &ViewSnapshot,
    input: SceneInput<'_>,
) -> Aspects {
    let (railway, zoom, mut aspects) = (&snapshot.railway, input.view.zoom, Aspects::new());
    let half = match zoom >= RAILS_FROM {
        true => 0.22 * pen.projection.metre,
        false => 0.45 * (boldness(zoom) + FORMATION * pen.projection.metre),
    };
    for train in &snapshot.near {
        let is_selected =
            input.selected == Some(MapItem::Train(railway.trains[train.train as usize]));
        // The train that leads a formation holds the track for it.
        if (zoom < PATHS_FROM || train.is_coupled[0]) && !is_selected {
            continue;
        }
        let (front, mut start, mut last) = (train.front_at(input.progress), 0.0, None);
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
        if front + 1.0 >= start {
            continue;
        }
        let mut light = |stretch: Range<f64>, depth| {
            let strokes = lines(pen, snapshot, train, stretch).into_iter();
            pen.at_depth(depth).extend(strokes.map(|ends| Stroke::new(ends, half, colour)));
        };
        if zoom < CLOSE_FROM {
            light(front..start, 0);
            continue;
        }
        let mut end = 0.0;
        for step in &snapshot.steps[train.path.clone()] {
            let track = &railway.tracks[step.track as usize];
            end += track.metres;
            if end > front {
                light(front.max(end - track.metres)..end, track.depth);
            }
        }
    }
    aspects
}

/// How one train is to look.
#[derive(Clone, Copy)]
pub(super) struct Livery {
    pub(super) thing: MapItem,
    pub(super) colour: Color32,
    /// What is drawn around it, and how far.
    pub(super) glow: Option<(Color32, f32)>,
    /// Half its width, in pixels.
    pub(super) half: f32,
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

pub(super) fn draw(
    pen: &mut Pen,
    snapshot: &ViewSnapshot,
    input: SceneInput<'_>,
    only_route: Option<u32>,
) {
    let (projection, railway) = (pen.projection, &snapshot.railway);
    // Close in, a train is no wider than leaves room for one on the next track.
    let least =
        marker(projection, railway).min(by_zoom(input.view.zoom, &[(14.5, 4.4), (16.0, 3.6)]));
    let half = least.max(cars::HALF_WIDTH * projection.metre);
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
    let is_selected = |train: &&VisibleTrain| input.selected == Some(thing(train));
    // From afar, a route that is selected is shown with no other's trains.
    let only_route = only_route.filter(|_| input.view.zoom < ALL_TRAINS_FROM);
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
        let draw = if projection.metre >= cars::LEAST_SCALE { cars::draw } else { bar };
        draw(pen, snapshot, train, train.front_at(input.progress), livery);
    }
}
