//! `shapes.txt`: the track from stop to stop. Trips of a line with the same stops share one shape.

use std::collections::HashMap;
use std::io::{self, Seek, Write};

use authoring::earth::{Course, LatLon};
use sim_deterministic::design::DirectedTrack;
use sim_deterministic::{Pathfinder, World};

use super::archive::Archive;
use super::shift::Shift;
use super::stops::Stops;
use crate::THERE;
use crate::patterns::{Halt, Pattern};
use crate::polyline::Curve;
use crate::week::Week;

/// Points that are within this many metres of the line without them are left out.
const TOLERANCE: f64 = 0.5;
/// Distances are written to the centimetre, and must rise from each point to the next.
const CLOSEST: f64 = 0.05;

#[derive(Clone)]
pub(super) struct Shape {
    pub(super) id: String,
    /// The metres along it to each call.
    pub(super) distances: Vec<f64>,
}

pub(super) fn distance(metres: f64) -> String {
    format!("{metres:.2}")
}

struct Tracer<'a> {
    world: &'a World,
    paths: Pathfinder<'a>,
}

impl Tracer<'_> {
    /// Adds the way from the middle of one halt's piece to the middle of the next's.
    fn leg(&mut self, line: &mut Vec<LatLon>, [from, to]: &[Halt<'_>; 2]) -> Option<()> {
        let (design, path) = (self.world.design(), self.paths.leg(from.piece, to.via, to.piece)?);
        let (first, last) = (path.first()?, path.len() - 1);
        let entry = design.get(first.piece)?.ends[usize::from(first.backward)];
        let exit = design.get(from.piece)?.ends[0];
        let backward = exit.node == entry.node && exit.side != entry.side;
        Curve::along(DirectedTrack { piece: from.piece, backward }, self.world)
            .extend(line, [0.5, 1.0]);
        for (step, &way) in path.iter().enumerate() {
            Curve::along(way, self.world).extend(line, [0.0, if step == last { 0.5 } else { 1.0 }]);
        }
        Some(())
    }

    /// A pattern's course and the metres to each call, unless there is no plain way along it.
    fn trace(&mut self, pattern: &Pattern<'_>) -> Option<(Course, Vec<f64>)> {
        let (mut points, mut calls) = (Vec::<LatLon>::new(), vec![0]);
        for hop in pattern.calls.array_windows() {
            let mut line = Vec::new();
            pattern.hop(hop).array_windows().try_for_each(|leg| self.leg(&mut line, leg))?;
            for &point in Course::simplified(&line, TOLERANCE).points() {
                if points.last().is_none_or(|last| last.metres_to(point) >= CLOSEST) {
                    points.push(point);
                }
            }
            calls.push(points.len() - 1);
        }
        let course = Course::through(points);
        let distances = calls.iter().map(|&point| course.chainage()[point]).collect();
        calls.is_sorted_by(|a, b| a < b).then_some((course, distances))
    }
}

/// Returns the shape of each pattern.
pub(super) fn write(
    archive: &mut Archive<impl Write + Seek>,
    week: &Week<'_>,
    stops: &Stops,
    (world, shift): (&World, Shift),
) -> io::Result<Vec<Option<Shape>>> {
    let mut tracer = Tracer { world, paths: world.query().pathfinder() };
    let (mut known, mut shapes) = (HashMap::new(), Vec::new());
    let rows = week.patterns.iter().zip(&stops.of_calls).flat_map(|(pattern, stops)| {
        let (line, id) = (pattern.service.line_key(world.design()).expect(THERE), known.len() + 1);
        let mut rows = Vec::new();
        let shape = known.entry((line, stops)).or_insert_with(|| {
            let (course, distances) = tracer.trace(pattern)?;
            let points = course.points().iter().zip(course.chainage()).enumerate();
            rows.extend(points.map(|(number, (&point, &metres))| {
                let [lat, lon] = shift.coordinates(point);
                [id.to_string(), lat, lon, (number + 1).to_string(), distance(metres)]
            }));
            Some(Shape { id: id.to_string(), distances })
        });
        shapes.push(shape.clone());
        rows
    });
    let columns =
        ["shape_id", "shape_pt_lat", "shape_pt_lon", "shape_pt_sequence", "shape_dist_traveled"];
    archive.table("shapes.txt", columns, rows)?;
    Ok(shapes)
}
