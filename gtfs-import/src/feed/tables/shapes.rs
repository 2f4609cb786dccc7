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
type Points = Result<Vec<(usize, LatLon)>, String>;

/// The usable shapes among the sorted `ids`, in the same order.
pub(in crate::feed) fn read<'a>(
    feed: &mut Feed,
    ids: &[&'a str],
    dropped: &mut DropList,
) -> Vec<(&'a str, Vec<LatLon>)> {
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

fn parse(row: &Row) -> Result<(usize, LatLon), String> {
    row.check()?;
    let (latitude, longitude) = (row.degrees("shape_pt_lat")?, row.degrees("shape_pt_lon")?);
    let sequence = row.number("shape_pt_sequence")? as usize;
    Ok((sequence, crate::feed::timetable::checked_place(latitude, longitude)?))
}

fn line(points: Points) -> Result<Vec<LatLon>, String> {
    let mut points = points?;
    points.sort_by_key(|&(sequence, _)| sequence);
    points.dedup();
    if let Some(pair) = points.windows(2).find(|pair| pair[0].0 == pair[1].0) {
        return Err(format!("two different points have shape_pt_sequence {}", pair[0].0));
    }
    let mut line: Vec<LatLon> = points.into_iter().map(|(_, at)| at).collect();
    line.dedup();
    match line.len() {
        0 => Err("trips name it, but the feed has no points for it".to_owned()),
        1 => Err("it has only one point".to_owned()),
        _ => Ok(line),
    }
}
