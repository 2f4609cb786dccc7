//! Works out which way track runs through nodes from where their neighbours lie.
//!
//! The rules are tried in order, and each pass sees only what earlier passes settled, so the order
//! of a file never shows in the result.

use std::collections::{BTreeMap, BTreeSet};

use sim_deterministic::{Bearing, Position, limits};

use super::plane;
use authoring::earth::Offset;

/// Directions are parallel when the sine of their angle is below this: a tenth of a degree.
const PARALLEL: f64 = 0.002;

pub(super) struct Point<'a> {
    pub(super) position: Position,
    /// The direction of the track, either way along it, once it is known.
    pub(super) axis: Option<Offset>,
    pub(super) neighbours: BTreeSet<&'a str>,
}

/// The straight line to a neighbour, and that neighbour's axis.
struct Chord {
    line: Offset,
    direction: Offset,
    far_axis: Option<Offset>,
}

type Rule = fn(&[Chord]) -> Option<Offset>;

fn are_parallel(one: Offset, other: Offset) -> bool {
    one.dot(other.right()).abs() < PARALLEL
}

/// The two chords that come nearest to making a straight line.
fn straightest(chords: &[Chord]) -> Option<(&Chord, &Chord)> {
    let pairs =
        (0..chords.len()).flat_map(|one| (0..one).map(move |other| (&chords[one], &chords[other])));
    let bend = |(one, other): &(&Chord, &Chord)| one.direction.dot(other.direction);
    pairs.filter(|pair| bend(pair) < 0.0).min_by(|a, b| bend(a).total_cmp(&bend(b)))
}

/// A main line runs straight through, whatever branches off it.
fn straight_through(chords: &[Chord]) -> Option<Offset> {
    let (one, other) = straightest(chords)?;
    are_parallel(one.direction, other.direction).then(|| (one.line + other.line * -1.0).unit())
}

/// A fork lies along the one track that leads to it.
fn along_trunk(chords: &[Chord]) -> Option<Offset> {
    let is_alone = |chord: &&Chord| {
        chords.iter().filter(|other| other.line.dot(chord.line) > 0.0).count() == 1
    };
    chords.iter().find(is_alone).filter(|_| chords.len() > 2).map(|chord| chord.direction)
}

/// Track that is drawn in line with a neighbour, or beside it as a loop is, stays parallel to it.
fn parallel_to_neighbour(chords: &[Chord]) -> Option<Offset> {
    let axes = || chords.iter().filter_map(|chord| chord.far_axis);
    let mut directions = chords.iter().map(|chord| chord.direction);
    directions.find(|&direction| axes().any(|axis| are_parallel(axis, direction)))
}

/// A bend favours its longer piece, which is the likelier to be meant as straight.
fn round_bend(chords: &[Chord]) -> Option<Offset> {
    let (one, other) = straightest(chords).or_else(|| Some((chords.first()?, chords.get(1)?)))?;
    Some((one.line + other.line * -1.0).unit())
}

/// A dead end finishes a circular arc.
fn end_of_arc(chords: &[Chord]) -> Option<Offset> {
    let Chord { direction, far_axis, .. } = *chords.first()?;
    Some(far_axis.map_or(direction, |axis| direction * (2.0 * axis.dot(direction)) + axis * -1.0))
}

/// Applies a rule to some points at once, and returns the neighbours of those that it settled.
fn settle<'a>(
    points: &mut BTreeMap<&'a str, Point<'a>>,
    among: &BTreeSet<&'a str>,
    rule: Rule,
) -> BTreeSet<&'a str> {
    let axis_of = |id: &&'a str| {
        let point = points.get(id).filter(|point| point.axis.is_none())?;
        let neighbours = point.neighbours.iter().filter_map(|id| points.get(id));
        let chords = neighbours.take(2 * limits::BRANCHES).map(|far| {
            let line = plane::between(point.position, far.position);
            Chord { line, direction: line.unit(), far_axis: far.axis }
        });
        Some((*id, rule(&chords.collect::<Vec<_>>())?))
    };
    let settled: Vec<_> = among.iter().filter_map(axis_of).collect();
    let mut next = BTreeSet::new();
    for (id, axis) in settled {
        points.entry(id).and_modify(|point| {
            point.axis = Some(axis);
            next.extend(&point.neighbours);
        });
    }
    next
}

/// Gives an axis to every point that has a neighbour.
pub(super) fn infer<'a>(points: &mut BTreeMap<&'a str, Point<'a>>) {
    let all: BTreeSet<&str> = points.keys().copied().collect();
    settle(points, &all, straight_through);
    settle(points, &all, along_trunk);
    let mut frontier = all.clone();
    while !frontier.is_empty() {
        frontier = settle(points, &frontier, parallel_to_neighbour);
    }
    settle(points, &all, round_bend);
    settle(points, &all, end_of_arc);
}

impl Point<'_> {
    /// Of the two bearings along its axis, the one from north to just short of south.
    pub(super) fn bearing(&self) -> Bearing {
        Bearing(self.axis.map_or(9000, |axis| axis.bearing().0 % 18_000))
    }
}
