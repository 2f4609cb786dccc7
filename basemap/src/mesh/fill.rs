//! Triangles that fill a polygon.

use bytemuck::Zeroable;
use earcut::Earcut;

use super::{KEPT, Plan, Triangles};
use crate::geometry::{Bounds, Point};
use crate::{Color, Vertex};

/// Keeps its buffers from one polygon to the next.
#[derive(Default)]
pub(super) struct Filler {
    earcut: Earcut<f64>,
    points: Vec<Point>,
    holes: Vec<u32>,
    indices: Vec<u32>,
}

impl Filler {
    pub(super) fn fill(
        &mut self,
        rings: &[Vec<Point>],
        color: Color,
        plan: Plan,
        into: &mut Triangles,
    ) {
        self.points.clear();
        self.holes.clear();
        // The shortest ring is a triangle and its first point again.
        if rings.first().is_none_or(|outer| outer.len() < 4) {
            return;
        }
        for ring in rings.iter().filter(|ring| ring.len() >= 4) {
            if !self.points.is_empty() {
                self.holes.push(self.points.len() as u32);
            }
            self.points.extend(ring[1..].iter().map(plan.onto_square()));
        }
        let bounds = Bounds::around(&self.points);
        if !bounds.meets(Bounds::UNIT) {
            return;
        }
        self.earcut.earcut(self.points.iter().copied(), &self.holes, &mut self.indices);

        let like = Vertex { color, ..Vertex::zeroed() };
        if KEPT.contains(bounds.min) && KEPT.contains(bounds.max) {
            let base = into.vertices.len() as u32;
            for point in &self.points {
                into.push(*point, [0.0; 2], like);
            }
            into.indices.extend(self.indices.iter().map(|index| base + index));
            return;
        }
        // Cutting triangles cannot go wrong as cutting a ring with holes can.
        for triangle in self.indices.as_chunks::<3>().0 {
            let corners = triangle.map(|index| self.points[index as usize]);
            if Bounds::around(&corners).meets(Bounds::UNIT) {
                let first = into.vertices.len() as u32;
                for corner in KEPT.clip_convex(corners.into()) {
                    let index = into.push(corner, [0.0; 2], like);
                    if index >= first + 2 {
                        into.indices.extend([first, index - 1, index]);
                    }
                }
            }
        }
    }
}
