//! The places where a feature's name could be written.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::Arc;

use super::{CLASS_SHIFT, Label};
use crate::Zooms;
use crate::decode::{Feature, Shape, Value};
use crate::geometry::{
    Bounds, Point, between, cross, distance, distance_to_segment, encloses, minus, nearest_fraction,
};
use crate::mesh::Plan;
use crate::style::Text;

const MAX_CHARS: usize = 80;
const MAX_PER_TILE: usize = 20_000;
/// A longer name at a point is broken into lines.
const WRAP_CHARS: usize = 16;
/// One pixel of a tile at its own zoom.
const PIXEL: f64 = 1.0 / 512.0;
/// How far a line may stray from a label that lies along it.
const STRAIGHT: f64 = 1.5 * PIXEL;
const SHORTEST_RUN: f64 = 6.0 * PIXEL;
/// A longer run offers its halves too, for views that show only part of it.
const LONGEST_RUN: f64 = 48.0 * PIXEL;

/// A position in the source tile, an angle, and the room there.
type Spot = (Point, f64, f64);

/// Adds the labels that a feature offers.
pub(crate) fn propose(
    style: &Text,
    zooms: Zooms,
    feature: &Feature,
    shape: &Shape,
    plan: Plan,
    labels: &mut Vec<Label>,
) {
    let name = match style.attribute.of(feature) {
        Some(Value::Text(text)) => text.replace(char::is_control, " "),
        Some(Value::Number(number)) => number.to_string(),
        _ => return,
    };
    let words: Vec<_> = name.split_whitespace().collect();
    if words.is_empty() || name.chars().count() > MAX_CHARS {
        return;
    }
    let line = words.join(" ");
    let name = BuildHasherDefault::<DefaultHasher>::new().hash_one(line.to_lowercase());
    let text = if matches!(shape, Shape::Lines(_)) { line } else { wrapped(&words) };
    let text: Arc<str> = if style.uppercase { text.to_uppercase() } else { text }.into();

    let order = (style.rank_by.as_ref())
        .and_then(|(attribute, sign)| Some(attribute.of(feature)?.number()? * sign))
        .unwrap_or(f64::INFINITY);
    let (corner, across) = plan.source.locate(plan.square);
    let square = Bounds { min: corner, max: corner.map(|unit| unit + 1.0 / across) };
    let spots = spots(shape).into_iter().filter(|spot| square.contains(spot.0));
    for (at, angle, room) in spots.take(MAX_PER_TILE.saturating_sub(labels.len())) {
        let crampedness = u16::MAX - (room / PIXEL * 16.0) as u16;
        labels.push(Label {
            text: text.clone(),
            position: plan.source.exact_point(at),
            angle: angle as f32,
            rank: u64::from(style.class) << CLASS_SHIFT
                | u64::from(ordered_bits(order as f32)) << 16
                | u64::from(crampedness),
            size: style.size,
            color: style.color,
            halo_color: style.halo_color,
            halo_pixels: style.halo_pixels,
            zooms,
            room: (room * plan.source.side()) as f32,
            padding_pixels: style.padding_pixels,
            name,
        });
    }
}

/// Bits that sort as their number does.
fn ordered_bits(number: f32) -> u32 {
    if number.is_sign_negative() { !number.to_bits() } else { number.to_bits() | 1 << 31 }
}

/// Breaks a name into lines of about equal length, after a space or a hyphen.
fn wrapped(words: &[&str]) -> String {
    let line = words.join(" ");
    let length = line.chars().count();
    let even = length.div_ceil(length.div_ceil(WRAP_CHARS));
    let (mut text, mut used) = (String::new(), 0);
    for piece in line.split_inclusive([' ', '-']) {
        let piece_length = piece.chars().count();
        if length > WRAP_CHARS && used > 3 && used + piece_length / 2 > even {
            text.truncate(text.trim_end().len());
            text.push('\n');
            used = 0;
        }
        text.push_str(piece);
        used += piece_length;
    }
    text
}

fn spots(shape: &Shape) -> Vec<Spot> {
    let level = |at| (at, 0.0, f64::INFINITY);
    match shape {
        Shape::Points(points) => points.iter().copied().map(level).collect(),
        Shape::Polygons(polygons) => middle(polygons).map(level).into_iter().collect(),
        Shape::Lines(lines) => {
            let mut spots = Vec::new();
            let kept = Bounds::UNIT.grown(0.25);
            for line in lines.iter().flat_map(|line| kept.clip_line(line.clone())) {
                along(&line, &mut spots);
            }
            spots
        }
    }
}

/// The centroid of the largest polygon, unless that falls outside it.
fn middle(polygons: &[Vec<Vec<Point>>]) -> Option<Point> {
    let weighed = polygons.iter().filter_map(|rings| {
        let (mut area, mut sum) = (0.0, [0.0; 2]);
        for &[a, b] in rings.first()?.array_windows() {
            area += cross(a, b);
            sum = [0, 1].map(|axis| sum[axis] + (a[axis] + b[axis]) * cross(a, b));
        }
        Some((f64::abs(area), sum.map(|sum| sum / (3.0 * area)), rings))
    });
    let (_, centroid, rings) = weighed.max_by(|a, b| a.0.total_cmp(&b.0))?;
    encloses(rings, centroid).then_some(centroid)
}

/// Splits a line at its sharpest bends until each run is straight enough to write along.
fn along(line: &[Point], spots: &mut Vec<Spot>) {
    let mut runs = vec![line];
    while let Some(run) = runs.pop() {
        let [first, .., last] = *run else { continue };
        let strays = run.iter().map(|point| distance_to_segment(first, last, *point)).enumerate();
        if let Some((bend, _)) =
            strays.filter(|s| s.1 > STRAIGHT).max_by(|a, b| a.1.total_cmp(&b.1))
        {
            runs.extend([&run[..=bend], &run[bend..]]);
            continue;
        }
        let ([x, y], mut room, mut parts) = (minus(last, first), distance(first, last), 1);
        while room >= SHORTEST_RUN {
            for part in 0..parts {
                let near = between(first, last, (f64::from(part) + 0.5) / f64::from(parts));
                spots.push((nearest_on(run, near), (y / x).atan(), room));
            }
            if room <= LONGEST_RUN {
                break;
            }
            (room, parts) = (room / 2.0, parts * 2);
        }
    }
}

fn nearest_on(line: &[Point], point: Point) -> Point {
    let feet = line.array_windows().map(|&[a, b]| between(a, b, nearest_fraction(a, b, point)));
    feet.min_by(|a, b| distance(*a, point).total_cmp(&distance(*b, point))).unwrap_or(point)
}
