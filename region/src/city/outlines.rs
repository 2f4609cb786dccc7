//! Areas from ways that come in any order and direction, and that the extract's edge may have cut.
//!
//! Ways are joined where their ends meet. An end that is still loose goes to another that is near, or
//! else to the edge of the map. That parts the map in two, and it remains to say which part is meant.

use std::collections::BTreeMap;

use crate::plane::{Bounds, Point, Ring, lines, point, shapes};

type Line = Vec<Point>;

/// Loose ends of one area that are tried against each other.
const MOST_ENDS: usize = 2000;
/// Stretches of coast that are asked on which side the sea is.
const VOTERS: usize = 101;

fn ends(line: &[Point]) -> [Point; 2] {
    [line[0], line[line.len() - 1]]
}

fn is_closed(line: &[Point]) -> bool {
    line.first() == line.last()
}

/// The fewest lines that these make, end to end.
pub(super) fn joined(mut lines: Vec<Line>) -> Vec<Line> {
    let key = |at: Point| [at.x, at.y].map(f64::to_bits);
    let mut ending = BTreeMap::<_, Vec<usize>>::new();
    for (index, line) in lines.iter().enumerate().filter(|it| !is_closed(it.1)) {
        ends(line).into_iter().for_each(|end| ending.entry(key(end)).or_default().push(index));
    }
    for index in 0..lines.len() {
        let mut line = std::mem::take(&mut lines[index]);
        for _both_ends in 0..2 {
            while let Some(&end) = line.last().filter(|_| !is_closed(&line)) {
                let waiting = ending.entry(key(end)).or_default();
                let Some(other) = waiting.pop() else { break };
                // One that has been lengthened is gone, or no longer ends here.
                if other > index && !lines[other].is_empty() {
                    let mut next = std::mem::take(&mut lines[other]);
                    if next[0] != end {
                        next.reverse();
                    }
                    line.extend(&next[1..]);
                }
            }
            line.reverse();
        }
        lines[index] = line;
    }
    lines.retain(|line| !line.is_empty());
    lines
}

/// How far the edge is from a point within it, and a way over it and round to one corner.
fn way_out(from: Point, bounds: Bounds) -> (f64, Line) {
    let Bounds { min, max } = bounds.grown(1.0);
    let ways = [
        vec![from, point(min.x, from.y), min],
        vec![from, point(from.x, min.y), min],
        vec![from, point(max.x, from.y), point(max.x, min.y), min],
        vec![from, point(from.x, max.y), point(min.x, max.y), min],
    ];
    let ways = ways.into_iter().map(|way| (from.distance(way[1]) - 1.0, way));
    ways.min_by(|a, b| a.0.total_cmp(&b.0)).expect("there are four")
}

/// Makes rings of open lines, the shortest gaps first.
fn mended(open: &[Line], bounds: Bounds) -> Vec<Line> {
    let mut lines: Vec<_> = open.iter().flat_map(|line| lines::within(line, bounds)).collect();
    let loose: Vec<_> = lines.iter().flat_map(|line| ends(line)).collect();
    let mut exits: Vec<_> = loose.iter().map(|&end| Some(way_out(end, bounds))).collect();
    let to_edge = |end: usize| exits[end].as_ref().map_or(0.0, |exit| exit.0);
    let pairs = (0..loose.len().min(MOST_ENDS)).flat_map(|a| (0..a).map(move |b| (a, b)));
    let gaps = pairs.map(|(a, b)| (loose[a].distance(loose[b]), a, b));
    let mut gaps: Vec<_> = gaps.filter(|&(gap, a, b)| gap < to_edge(a) + to_edge(b)).collect();
    gaps.sort_by(|a, b| a.0.total_cmp(&b.0));
    for (_, a, b) in gaps {
        if exits[a].is_some() && exits[b].is_some() {
            (exits[a], exits[b]) = (None, None);
            lines.push(vec![loose[a], loose[b]]);
        }
    }
    lines.extend(exits.into_iter().flatten().map(|exit| exit.1));
    joined(lines)
}

/// All of the map that an area is not.
pub(super) fn outside(area: &[Ring], bounds: Bounds) -> Vec<Ring> {
    shapes::even_odd(&[area, &[bounds.ring()]].concat()).concat()
}

/// What ways enclose within the map. Where they are cut, it is the smaller of the two parts.
pub(super) fn enclosed(ways: Vec<Line>, bounds: Bounds) -> Vec<Ring> {
    let (mut rings, open): (Vec<_>, Vec<_>) =
        joined(ways).into_iter().partition(|line| is_closed(line));
    if !open.is_empty() {
        rings.extend(mended(&open, bounds));
    }
    rings.iter_mut().for_each(|ring| _ = ring.pop());
    let mut rings = shapes::within(&rings, bounds);
    match &mut rings[..] {
        [] => {}
        [ring] if open.is_empty() && shapes::ring_area(ring) < 0.0 => ring.reverse(),
        [_] if open.is_empty() => {}
        _ => rings = shapes::even_odd(&rings).concat(),
    }
    let is_larger = shapes::area(&rings) > shapes::ring_area(&bounds.ring()) / 2.0;
    if is_larger && !open.is_empty() { outside(&rings, bounds) } else { rings }
}

/// The sea, which lies to the right of a coastline on a map with north at the top.
pub(super) fn sea(coast: Vec<Line>, bounds: Bounds) -> Vec<Ring> {
    let stretches = coast.iter().flat_map(|line| line.array_windows());
    // With `y` to the south, the plane's left is that map's right.
    let offshore = stretches.map(|&[a, b]| a.towards(b, 0.5) + (b - a).unit().left() * 0.1);
    let offshore: Vec<_> = offshore.filter(|&at| bounds.holds(Bounds::square(at, 0.0))).collect();
    if offshore.is_empty() {
        return Vec::new();
    }
    let part = enclosed(coast, bounds);
    let voters = offshore.iter().step_by(offshore.len().div_ceil(VOTERS));
    let votes: i32 = voters.map(|&at| if shapes::encloses(&part, at) { 1 } else { -1 }).sum();
    if votes < 0 { outside(&part, bounds) } else { part }
}
