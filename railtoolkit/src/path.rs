//! The running-path schema: limits and gradients from station to station along a line.
//!
//! A station here is the schema's word for a distance along the line, in metres.

use sim_deterministic::units::{Gradient, Millimetres, Speed};
use sim_deterministic::{PathSection, limits};

use super::document::Node;
use super::error::Fault;
use super::vehicle::speeds;

/// How far from zero a station may be, in metres.
const FARTHEST: f64 = 100_000_000.0;

/// A path, which is run from its first row to its last, whether its stations rise or fall.
#[derive(Debug)]
pub struct RunningPath {
    /// Its first and last stations, in metres.
    pub ends: [f64; 2],
    /// What lies between them.
    pub sections: Vec<PathSection>,
}

/// Where a section starts, and its gradient as the train meets it. What a row leaves out stays as
/// it was.
struct Row<'a> {
    node: &'a Node,
    station: f64,
    limit: Option<f64>,
    gradient: Option<f64>,
}

pub(super) fn path(root: &Node) -> Result<RunningPath, Fault> {
    const KEY: &str = "characteristic_sections";
    let path = root.only("paths", &["trains", "vehicles"])?;
    path.check_keys("a path", &[KEY])?;
    let table = path.require(KEY)?;
    let rows = table.list(KEY)?.iter().map(row).collect::<Result<Vec<_>, _>>()?;
    // The first step sets the direction. A row that goes back is likely a slip, and is refused.
    let second = rows.iter().find(|row| row.station != rows[0].station);
    let is_falling = second.is_some_and(|row| row.station < rows[0].station);

    let (mut sections, mut limit, mut gradient) = (Vec::new(), None, 0.0);
    for (start, end) in rows.iter().zip(rows.iter().skip(1)) {
        limit = start.limit.or(limit);
        gradient = start.gradient.unwrap_or(gradient);
        let limit = limit.ok_or_else(|| start.node.fault("the first section needs a speed"))?;
        let length = length(start, end, is_falling)?;
        if length.0 > 0 {
            sections.push(PathSection {
                length,
                limit: Speed::from_metres_per_hour((limit * 1000.0).round() as u32),
                gradient: Gradient((gradient * 1000.0).round() as i32),
            });
        }
    }
    if sections.is_empty() {
        return Err(table.fault("a path needs at least two rows with different stations"));
    }
    Ok(RunningPath { ends: [rows[0].station, rows[rows.len() - 1].station], sections })
}

/// Version 2022.05 writes a row as a list, and 2024.07 as a map.
fn row(node: &Node) -> Result<Row<'_>, Fault> {
    let (station, limit, gradient) = if node.is_map() {
        node.check_keys("a row", &["position", "speed", "resistance"])?;
        (node.require("position")?, node.get("speed"), node.get("resistance"))
    } else {
        let [station, limit, gradient] = node.row(["station", "speed limit", "resistance"])?;
        (station, Some(limit), Some(gradient))
    };
    let steepest = f64::from(limits::GRADIENT.0);
    Ok(Row {
        node,
        station: station.number("the station", -FARTHEST..=FARTHEST, "m")?,
        limit: limit.map(|node| node.number("the speed limit", speeds(), "km/h")).transpose()?,
        gradient: gradient
            .map(|node| node.number("the resistance", -steepest..=steepest, "per mille"))
            .transpose()?,
    })
}

fn length(start: &Row, end: &Row, is_falling: bool) -> Result<Millimetres, Fault> {
    let (from, to) = (start.station, end.station);
    if to != from && (to < from) != is_falling {
        return Err(end.node.fault(format!("stations must be in order, but {to} follows {from}")));
    }
    // Rounding the ends, not the length, keeps errors from adding up along the path.
    let length = ((to * 1000.0).round() - (from * 1000.0).round()).abs();
    i32::try_from(length as i64).map(Millimetres).map_err(|_| {
        let limit = f64::from(i32::MAX) / 1000.0;
        end.node.fault(format!(
            "the section from {from} to {to} m is longer than the limit of {limit} m"
        ))
    })
}
