//! Open lines.

use std::f64::consts::FRAC_PI_6;

use super::{Bounds, Point, Ring, Segment};

pub(crate) fn length(line: &[Point]) -> f64 {
    line.array_windows().map(|&[a, b]| a.distance(b)).sum()
}

/// The point at a distance along a line, and the direction there.
pub(crate) fn along(line: &[Point], mut distance: f64) -> (Point, Point) {
    let mut found = (line[0], Point::default());
    for &[a, b] in line.array_windows() {
        let (length, direction) = (a.distance(b), (b - a).unit());
        found = (a + direction * distance.min(length), direction);
        distance -= length;
        if distance <= 0.0 {
            break;
        }
    }
    found
}

/// The fewest of its points that stay within a tolerance of it, after Douglas and Peucker.
pub(crate) fn simplified(line: &[Point], tolerance: f64) -> Vec<Point> {
    let mut kept = line[..1].to_vec();
    let (mut from, mut ends) = (0, vec![line.len() - 1]);
    while let Some(&to) = ends.last() {
        let chord = Segment { a: line[from], b: line[to], half_width: 0.0 };
        let (mut furthest, mut most) = (None, tolerance * tolerance);
        for (index, at) in line.iter().enumerate().take(to).skip(from + 1) {
            let apart = chord.nearest(*at) - *at;
            if apart.dot(apart) > most {
                (furthest, most) = (Some(index), apart.dot(apart));
            }
        }
        match furthest {
            Some(index) => ends.push(index),
            None => {
                kept.push(line[to]);
                from = to;
                ends.pop();
            }
        }
    }
    kept
}

/// A smooth curve through the same points, with one more between each two.
pub(crate) fn subdivided(line: &[Point]) -> Vec<Point> {
    let mut curve = vec![line[0]];
    for (index, &[a, b]) in line.array_windows().enumerate() {
        let before = index.checked_sub(1).map_or(a * 2.0 - b, |index| line[index]);
        let after = line.get(index + 2).copied().unwrap_or(b * 2.0 - a);
        curve.extend([(a + b) * (9.0 / 16.0) - (before + after) * (1.0 / 16.0), b]);
    }
    curve
}

/// The outline of a line whose half-width at each point is given, with round ends. It may loop
/// at tight bends.
pub(crate) fn widened(line: &[Point], half_width: impl Fn(usize) -> f64) -> Ring {
    let bank = |index: usize, side: f64| {
        let ahead = line[(index + 1).min(line.len() - 1)] - line[index.saturating_sub(1)];
        line[index] + ahead.unit().left() * (side * half_width(index))
    };
    let end = |index: usize, side: f64| {
        let (middle, out) = (line[index], bank(index, side) - line[index]);
        (1..6).map(move |nth| middle + out.turned(Point::heading(f64::from(nth) * FRAC_PI_6)))
    };
    let right = (0..line.len()).map(|index| bank(index, -1.0)).chain(end(line.len() - 1, -1.0));
    right.chain((0..line.len()).rev().map(|index| bank(index, 1.0))).chain(end(0, 1.0)).collect()
}

/// The stretches of a line on the side of `edge` to which `inward` points.
fn cut(line: &[Point], edge: Point, inward: Point) -> Vec<Vec<Point>> {
    let (mut stretches, mut stretch) = (Vec::new(), Vec::new());
    let depth = |at: Point| (at - edge).dot(inward);
    for (index, &at) in line.iter().enumerate() {
        let before = line[index.saturating_sub(1)];
        if (depth(before) < 0.0) != (depth(at) < 0.0) {
            stretch.push(before.towards(at, depth(before) / (depth(before) - depth(at))));
        }
        if depth(at) >= 0.0 {
            stretch.push(at);
        } else if !stretch.is_empty() {
            stretches.push(std::mem::take(&mut stretch));
        }
    }
    stretches.push(stretch);
    stretches.retain(|stretch| stretch.len() > 1);
    stretches
}

/// The stretches of a line that are inside a rectangle.
pub(crate) fn within(line: &[Point], bounds: Bounds) -> Vec<Vec<Point>> {
    bounds.sides().into_iter().fold(vec![line.to_vec()], |stretches, (edge, inward)| {
        stretches.iter().flat_map(|stretch| cut(stretch, edge, inward)).collect()
    })
}
