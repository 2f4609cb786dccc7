//! Triangles along a line, which the renderer widens to suit each zoom.

use std::f64::consts::PI;

use bytemuck::Zeroable;

use super::{KEPT, Plan, Triangles};
use crate::Vertex;
use crate::decode::Shape;
use crate::geometry::{Point, cross, distance, dot, minus};
use crate::style::Stroke;

/// The angle of one facet of a round cap or join. Gentler bends are mitred.
const FACET: f64 = PI / 5.0;
/// A line too thin for its joins to be seen is mitred up to this bend, with a third of the vertices.
const HAIRLINE_MITRE: f64 = PI * 2.0 / 3.0;

/// The lines to stroke for a shape, placed in the square and with no point twice in a row.
pub(super) fn lines(shape: &Shape, plan: Plan) -> Vec<Vec<Point>> {
    let whole: Vec<&[Point]> = match shape {
        Shape::Points(points) => points.chunks(1).collect(),
        Shape::Lines(lines) => lines.iter().map(Vec::as_slice).filter(|l| l.len() > 1).collect(),
        Shape::Polygons(polygons) => (polygons.iter().flatten())
            .flat_map(|ring| ring.chunk_by(|a, b| !is_cut_edge(*a, *b)))
            .filter(|stretch| stretch.len() > 1)
            .collect(),
    };
    let placed = whole.into_iter().map(|line| line.iter().map(plan.onto_square()).collect());
    let mut lines: Vec<_> = placed.flat_map(|line| KEPT.clip_line(line)).collect();
    lines.iter_mut().for_each(Vec::dedup);
    lines
}

/// Whether a polygon has this edge only because it was cut to fit its tile.
fn is_cut_edge(a: Point, b: Point) -> bool {
    (0..2).any(|axis| a[axis] == b[axis] && (a[axis] <= 0.0 || a[axis] >= 1.0))
}

/// Strokes a line. A single point becomes a dot.
pub(super) fn draw(line: &[Point], stroke: &Stroke, into: &mut Triangles) {
    let Stroke { color, half_metres, half_pixels, .. } = *stroke;
    let mut pen =
        Pen { into, like: Vertex { color, half_metres, half_pixels, ..Vertex::zeroed() } };
    let hairline = half_metres == 0.0 && half_pixels <= 1.0;
    let (first, last) = match *line {
        [] => return,
        [point] => return pen.fan(point, [1.0, 0.0], 2.0 * PI),
        [first, .., last] => (first, last),
    };
    let mitre_limit = (if hairline { HAIRLINE_MITRE } else { FACET }).cos();
    let capped = !hairline && (stroke.round_caps || first == last);

    let mut normal = normal_of(first, line[1]);
    if capped {
        pen.fan(first, normal, PI);
    }
    let mut rung = pen.rung(first, normal);
    for &[corner, next] in line[1..].array_windows() {
        let onward = normal_of(corner, next);
        let cosine = dot(normal, onward);
        if cosine >= mitre_limit {
            let mitre = [0, 1].map(|axis| (normal[axis] + onward[axis]) / (1.0 + cosine));
            rung = pen.stretch(rung, corner, mitre);
        } else {
            pen.stretch(rung, corner, normal);
            let turn = cross(normal, onward).atan2(cosine);
            pen.fan(corner, normal.map(|unit| -turn.signum() * unit), turn);
            rung = pen.rung(corner, onward);
        }
        normal = onward;
    }
    pen.stretch(rung, last, normal);
    if capped {
        pen.fan(last, normal, -PI);
    }
}

/// The direction from `a` to `b`, turned a quarter from `x` towards `y`.
fn normal_of(a: Point, b: Point) -> Point {
    let ([x, y], length) = (minus(b, a), distance(a, b));
    [-y / length, x / length]
}

struct Pen<'a> {
    into: &'a mut Triangles,
    like: Vertex,
}

impl Pen<'_> {
    /// A vertex on each side of the line.
    fn rung(&mut self, at: Point, [x, y]: Point) -> [u32; 2] {
        [[x, y], [-x, -y]].map(|out| self.into.push(at, out, self.like))
    }

    /// Carries the stroke from one rung to a new one.
    fn stretch(&mut self, from: [u32; 2], at: Point, out: Point) -> [u32; 2] {
        let to = self.rung(at, out);
        self.into.indices.extend([from[0], from[1], to[0], from[1], to[1], to[0]]);
        to
    }

    /// A sector, which sweeps through `angle` from the direction given.
    fn fan(&mut self, at: Point, mut out: Point, angle: f64) {
        let facets = (angle.abs() / FACET).ceil();
        let (sine, cosine) = (angle / facets).sin_cos();
        let hub = self.into.push(at, [0.0; 2], self.like);
        self.into.push(at, out, self.like);
        for _ in 0..facets as u32 {
            out = [out[0] * cosine - out[1] * sine, out[0] * sine + out[1] * cosine];
            let rim = self.into.push(at, out, self.like);
            self.into.indices.extend([hub, rim - 1, rim]);
        }
    }
}
