//! From a tile and a style to a mesh.
//!
//! Each feature that a rule of the style picks becomes triangles, by `fill` for polygons and
//! `stroke` for lines.

mod fill;
mod stroke;

use std::sync::atomic::{AtomicU64, Ordering};

use crate::archive::Format;
use crate::decode::{self, Shape};
use crate::geometry::{Bounds, Point};
use crate::style::{Paint, Rule};
use crate::{Batch, Image, Label, Mesh, Style, TileId, Vertex, Zooms, label};

/// Over ten times what the centre of a large city takes.
const MAX_VERTICES: usize = 4_000_000;
/// What lies further than this from the square is cut away.
const KEPT: Bounds = Bounds::UNIT.grown(1.0);

/// Which mesh to make.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Plan {
    /// The tile that is read.
    pub(crate) source: TileId,
    /// The source, or a part of it where its whole would be too large for `f32` pixels.
    pub(crate) square: TileId,
    /// Rules that show only outside these zooms are left out. They can treble a mesh.
    pub(crate) zooms: Zooms,
}

impl Plan {
    /// Turns positions in the source into positions in the square.
    fn onto_square(self) -> impl Fn(&Point) -> Point {
        let (corner, scale) = self.source.locate(self.square);
        move |point| [(point[0] - corner[0]) * scale, (point[1] - corner[1]) * scale]
    }
}

/// The triangles of one step.
#[derive(Default)]
struct Triangles {
    vertices: Vec<Vertex>,
    indices: Vec<u32>,
}

impl Triangles {
    fn push(&mut self, position: Point, extrude: Point, like: Vertex) -> u32 {
        let [position, extrude] = [position, extrude].map(|point| point.map(|unit| unit as f32));
        self.vertices.push(Vertex { position, extrude, ..like });
        self.vertices.len() as u32 - 1
    }
}

pub(crate) fn build(
    format: Format,
    bytes: &[u8],
    style: &Style,
    plan: Plan,
) -> Result<Mesh, String> {
    static NEXT_ID: AtomicU64 = AtomicU64::new(1);
    let mut mesh = Mesh { id: NEXT_ID.fetch_add(1, Ordering::Relaxed), ..Mesh::default() };
    if format == Format::Raster {
        mesh.image = Some(crop(decode::image(bytes)?, plan));
        return Ok(mesh);
    }

    let mut steps: Vec<_> = style.0.steps.iter().map(|_| Triangles::default()).collect();
    let mut filler = fill::Filler::default();
    let mut count = 0;
    let wanted = |rule: &Rule| rule.zooms.min < plan.zooms.max && plan.zooms.min < rule.zooms.max;
    style.apply(format, bytes, wanted, |rule, feature, shape| {
        let mut add = |step: usize, draw: &mut dyn FnMut(&mut Triangles)| {
            if count <= MAX_VERTICES {
                let before = steps[step].vertices.len();
                draw(&mut steps[step]);
                count += steps[step].vertices.len() - before;
            }
        };
        match (&rule.paint, shape) {
            (Paint::Fill { step, color }, Shape::Polygons(polygons)) => {
                for rings in polygons {
                    add(*step, &mut |into| filler.fill(rings, *color, plan, into));
                }
            }
            (Paint::Fill { .. }, _) => {}
            (Paint::Strokes(strokes), _) => {
                for line in stroke::lines(shape, plan) {
                    for stroke in strokes {
                        add(stroke.step, &mut |into| stroke::draw(&line, stroke, into));
                    }
                }
            }
            (Paint::Text(text), _) => {
                label::propose(text, rule.zooms, feature, shape, plan, &mut mesh.labels);
            }
        }
    })?;
    if count > MAX_VERTICES {
        return Err(format!("in this style it needs more than {MAX_VERTICES} vertices"));
    }

    mesh.vertices.reserve_exact(count);
    mesh.indices.reserve_exact(steps.iter().map(|step| step.indices.len()).sum());
    for ((triangles, &zooms), step) in steps.into_iter().zip(&style.0.steps).zip(0..) {
        if !triangles.indices.is_empty() {
            let (base, start) = (mesh.vertices.len() as u32, mesh.indices.len() as u32);
            mesh.vertices.extend(triangles.vertices);
            mesh.indices.extend(triangles.indices.iter().map(|index| base + index));
            mesh.batches.push(Batch { step, zooms, indices: start..mesh.indices.len() as u32 });
        }
    }
    mesh.labels.shrink_to_fit();
    Ok(mesh)
}

/// The pixels of a source's picture that cover the square.
fn crop(image: Image, plan: Plan) -> Image {
    if plan.square == plan.source {
        return image;
    }
    let (corner, across) = plan.source.locate(plan.square);
    let cut = |corner: f64, side: u32| {
        let first = (corner * f64::from(side)) as usize;
        first..first + ((f64::from(side) / across) as usize).max(1)
    };
    let (columns, rows) = (cut(corner[0], image.width), cut(corner[1], image.height));
    let lines = image.rgba.chunks(image.width as usize * 4).skip(rows.start).take(rows.len());
    let rgba = lines.flat_map(|line| &line[columns.start * 4..columns.end * 4]).copied().collect();
    Image { width: columns.len() as u32, height: rows.len() as u32, rgba }
}

impl Mesh {
    /// The memory that it holds.
    pub(crate) fn bytes(&self) -> usize {
        size_of_val(self.vertices.as_slice())
            + size_of_val(self.indices.as_slice())
            + size_of_val(self.batches.as_slice())
            + self.image.as_ref().map_or(0, |image| image.rgba.len())
            + self.labels.iter().map(|label| size_of::<Label>() + label.text.len()).sum::<usize>()
    }
}
