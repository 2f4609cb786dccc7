//! Where a route is on the ground, on a bridge and in a tunnel.

use super::route::{Others, Route, RoutePoint};
use crate::Land;

const DEPTHS: [i8; 7] = [-3, -2, -1, 0, 1, 2, 3];
/// How far from the middle of the route its level must be clear of obstacles, and of other track.
const CLEARANCE_METRES: f64 = 4.5;
const TRACK_CLEARANCE_METRES: f64 = 16.0;
/// Costs, in spans of plain track.
const BRIDGE: f64 = 3.0;
const TUNNEL: f64 = 4.0;
const CHANGE: f64 = 4.0;
/// A bank or a cutting of this many metres doubles the cost of track.
const EARTHWORKS_METRES: f64 = 6.0;

/// What is in the way between two route points.
pub(super) struct Span {
    is_blocked: [bool; DEPTHS.len()],
    is_built_up: bool,
    pub(super) is_wet: bool,
}

pub(super) fn inspect(
    route_points: &[RoutePoint],
    land: &Land,
    others: &Others,
) -> Result<Vec<Span>, String> {
    let span = |&[from, to]: &[RoutePoint; 2]| {
        let [left, right] = [-CLEARANCE_METRES, CLEARANCE_METRES];
        // Round the strip, and across it for anything small enough to lie within.
        let corners =
            [(from, left), (to, left), (to, right), (from, right), (from, left), (to, right)];
        let outline = corners.map(|(route_point, right)| route_point.aside(right));
        let places = [from.at, crate::geometry::mix(from.at, to.at, 0.5), to.at];
        let taken = places.map(|at| others.depths_near(at, TRACK_CLEARANCE_METRES)).concat();
        let mut span = Span { is_blocked: [false; _], is_built_up: false, is_wet: false };
        for (level, depth) in DEPTHS.into_iter().enumerate() {
            let kinds = land.met(&outline, depth)?;
            span.is_blocked[level] = !kinds.is_empty() || taken.contains(&depth);
            span.is_wet |= kinds.iter().any(|kind| kind == "water");
            span.is_built_up |= kinds.iter().any(|kind| kind != "water" && kind != "road");
        }
        Ok(span)
    };
    route_points.array_windows().map(span).collect()
}

/// `above` is how many metres the track is above the ground.
fn cost(span: &Span, depth: i8, above: f64) -> f64 {
    let (further, earthworks) = (f64::from(depth.abs() - 1), above / EARTHWORKS_METRES);
    match depth {
        0 => 1.0 + earthworks * earthworks,
        // Nobody wants a viaduct over their roof.
        1.. => BRIDGE + further + (-above).max(0.0) + if span.is_built_up { 20.0 } else { 0.0 },
        _ => TUNNEL + further + above.max(0.0) + if span.is_wet { BRIDGE } else { 0.0 },
    }
}

/// The cheapest depth for each span, with no change within a station.
pub(super) fn choose(
    route: &Route,
    spans: &[Span],
    ground: &[Option<f64>],
) -> Result<Vec<i8>, String> {
    let mut may_change = vec![true; spans.len()];
    route
        .yards()
        .flat_map(|yard| yard.skip(1))
        .for_each(|route_point| may_change[route_point] = false);
    let cheapest = |costs: &mut dyn Iterator<Item = (usize, f64)>| {
        costs.min_by(|a, b| a.1.total_cmp(&b.1)).expect("there are levels")
    };
    let (mut costs, mut sources) = ([0.0; DEPTHS.len()], Vec::new());
    for (route_point, span) in spans.iter().enumerate() {
        let above = ground[route_point].map_or(0.0, |ground| route.heights[route_point] - ground);
        let best: [(usize, f64); DEPTHS.len()] = std::array::from_fn(|level| {
            let before = (0..DEPTHS.len()).filter(|&it| it == level || may_change[route_point]);
            let change = |it: usize| CHANGE * (it.abs_diff(level) * it.abs_diff(level)) as f64;
            let (source, so_far) = cheapest(&mut before.map(|it| (it, costs[it] + change(it))));
            let here = cost(span, DEPTHS[level], above);
            (source, if span.is_blocked[level] { f64::INFINITY } else { so_far + here })
        });
        costs = best.map(|it| it.1);
        sources.push(best.map(|it| it.0));
        if costs.iter().all(|cost| cost.is_infinite()) {
            let kilometres = route_point as f64 * route.spacing / 1000.0;
            let start = &route.berths[0].place.name;
            return Err(format!("every level is taken {kilometres:.1} km from “{start}”"));
        }
    }
    let mut level = cheapest(&mut costs.into_iter().enumerate()).0;
    let mut depths = vec![0; spans.len()];
    for (depth, sources) in depths.iter_mut().zip(sources).rev() {
        (*depth, level) = (DEPTHS[level], sources[level]);
    }
    Ok(depths)
}
