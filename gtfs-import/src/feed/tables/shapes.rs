//! `shapes.txt`: the lines that runs follow. No fault here costs more than shapes.

use crate::feed::dropped::DropList;
use crate::feed::files::{Feed, Row, Table};
use crate::feed::{LatLon, limits};
use authoring::quoting::quoted;

const TABLE: Table = Table {
    name: "shapes.txt",
    columns: &["shape_id", "shape_pt_lat", "shape_pt_lon", "shape_pt_sequence"],
    most_rows: limits::STREAMED_ROWS,
};

/// A shape's numbered points, or the first by sort order of the faults in its rows.
type Points = Result<Vec<Point>, String>;

/// A point's number, its place and its `shape_dist_traveled`.
type Point = (usize, LatLon, Option<f64>);

pub(in crate::feed) struct Shape {
    pub(in crate::feed) points: Vec<LatLon>,
    /// For each point, the feed's distance and the metres from the first, if the feed's never fall.
    distances: Option<Vec<(f64, f64)>>,
}

impl Shape {
    /// How far along it some distances in the feed's unit are, in millionths.
    pub(in crate::feed) fn shares(&self, distances: &[f64]) -> Option<Vec<u32>> {
        let own = self.distances.as_ref().filter(|_| distances.is_sorted())?;
        let share = |&distance: &f64| {
            let next = own.partition_point(|point| point.0 < distance).clamp(1, own.len() - 1);
            let ((from, start), (to, end)) = (own[next - 1], own[next]);
            let part =
                if to > from { ((distance - from) / (to - from)).clamp(0.0, 1.0) } else { 0.0 };
            (1e6 * (start + part * (end - start)) / own[own.len() - 1].1) as u32
        };
        Some(distances.iter().map(share).collect())
    }
}

/// The usable shapes among the sorted `ids`, in the same order.
pub(in crate::feed) fn read<'a>(
    feed: &mut Feed,
    ids: &[&'a str],
    dropped: &mut DropList,
) -> Vec<(&'a str, Shape)> {
    if ids.is_empty() {
        return Vec::new();
    }
    let mut shapes: Vec<Points> = vec![Ok(Vec::new()); ids.len()];
    let mut count = 0;
    let outcome = feed.each_row(&TABLE, dropped, |row, _| {
        if let Ok(place) = ids.binary_search(&row.text("shape_id")) {
            count += 1;
            match (&mut shapes[place], parse(row)) {
                (Ok(points), Ok(point)) => points.push(point),
                (Err(_), Ok(_)) => {}
                (Err(first), Err(why)) if *first <= why => {}
                (shape, Err(why)) => *shape = Err(why),
            }
        }
        limits::check(count, limits::SHAPE_POINTS, "points in its rail shapes")
    });
    if let Err(error) = outcome {
        dropped.note("every shape".to_owned(), error.to_string());
        return Vec::new();
    }
    let mut lines = Vec::new();
    for (&id, points) in ids.iter().zip(shapes) {
        match line(points) {
            Ok(line) => lines.push((id, line)),
            Err(why) => dropped.note(format!("shape {}", quoted(id)), why),
        }
    }
    lines
}

fn parse(row: &Row) -> Result<Point, String> {
    row.check()?;
    let (latitude, longitude) = (row.degrees("shape_pt_lat")?, row.degrees("shape_pt_lon")?);
    let sequence = row.number("shape_pt_sequence")? as usize;
    Ok((
        sequence,
        crate::feed::timetable::checked_place(latitude, longitude)?,
        row.text("shape_dist_traveled").parse().ok().filter(|it: &f64| it.is_finite()),
    ))
}

fn line(points: Points) -> Result<Shape, String> {
    let mut points = points?;
    points.sort_by_key(|point| (point.0, point.2.map(f64::to_bits)));
    points.dedup_by_key(|point| (point.0, point.1));
    if let Some(pair) = points.windows(2).find(|pair| pair[0].0 == pair[1].0) {
        return Err(format!("two different points have shape_pt_sequence {}", pair[0].0));
    }
    points.dedup_by_key(|point| point.1);
    let line: Vec<LatLon> = points.iter().map(|point| point.1).collect();
    let metres = line.windows(2).scan(0.0, |sum, pair| {
        *sum += pair[0].metres_to(pair[1]);
        Some(*sum)
    });
    let distances: Option<Vec<_>> = points
        .iter()
        .zip([0.0].into_iter().chain(metres))
        .map(|(it, metres)| Some((it.2?, metres)))
        .collect();
    let rises = |all: &Vec<(f64, f64)>| {
        all.is_sorted_by_key(|it| it.0) && all.first().map(|it| it.0) < all.last().map(|it| it.0)
    };
    match line.len() {
        0 => Err("trips name it, but the feed has no points for it".to_owned()),
        1 => Err("it has only one point".to_owned()),
        _ => Ok(Shape { points: line, distances: distances.filter(rises) }),
    }
}
