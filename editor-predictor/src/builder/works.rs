//! The track, signals, stations and depot of a route.
//!
//! Trains keep to the right of two one-way tracks. Each terminus has two platforms, and in front
//! of them a pair of crossovers.

use std::collections::{BTreeMap, BTreeSet};

use sim_deterministic::Key;
use sim_deterministic::design::{
    Depot, DirectedTrack, Joint, Node, Piece, Platform, Side, Signal, SignalKind, Station,
};
use sim_deterministic::units::KmPerHour;

use super::route::{Berth, OUTSKIRTS, Route, THROAT};
use crate::geometry::{millimetres, on_earth};
use crate::plan::Plan;
use crate::tools::TRACK_SPACING_METRES;

const LIMIT: KmPerHour = KmPerHour(160);
/// In route points: the longest piece, the least between signals, and the furthest that a depot is out.
const PIECE: usize = 6;
const BLOCK: usize = 30;
const DEPOT_REACH: usize = 70;

/// The tracks, by the way that their trains go.
pub(super) const OUT: usize = 0;
pub(super) const HOME: usize = 1;

/// What a line needs of the works.
pub(super) struct Works {
    /// For each station in order, its platform on each track.
    pub(super) platforms: Vec<[Key<Platform>; 2]>,
    pub(super) depot: Key<Depot>,
}

/// On the ground if it can be, and before the first halt, which is where a day's last run ends.
fn depot_peg(route: &Route) -> usize {
    let first = route.berths[0].route_points.end + OUTSKIRTS + 2;
    let last = (route.berths[1].route_points.start - OUTSKIRTS - 2).min(DEPOT_REACH);
    let is_open = |&route_point: &usize| {
        route.depths[route_point - 2..route_point + 2].iter().all(|&depth| depth == 0)
    };
    (first..=last).find(is_open).unwrap_or(first)
}

/// The route points that have nodes.
fn cuts(route: &Route, depot: usize) -> BTreeSet<usize> {
    let (platform, last) = (route.berths[0].route_points.end, route.last());
    let terminus = [1, THROAT - 1, THROAT, OUTSKIRTS].map(|beyond| platform + beyond);
    let mut cuts = BTreeSet::from([depot]);
    cuts.extend(terminus.into_iter().flat_map(|route_point| [route_point, last - route_point]));
    cuts.extend(route.berths.iter().flat_map(|it| [it.route_points.start, it.route_points.end]));
    cuts.extend(
        (1..last).filter(|&route_point| route.depths[route_point - 1] != route.depths[route_point]),
    );
    for &[from, to] in Vec::from_iter(cuts.iter().copied()).array_windows() {
        if route.berths.iter().all(|it| it.route_points.start != from) {
            let parts = (to - from).div_ceil(PIECE);
            cuts.extend((1..parts).map(|part| from + (to - from) * part / parts));
        }
    }
    cuts
}

/// Each signal's peg and track, and the side of that node which it guards.
fn signals(route: &Route, cuts: &BTreeSet<usize>) -> Vec<(usize, usize, Side, SignalKind)> {
    let (platform, last) = (route.berths[0].route_points.end, route.last());
    let mut found = Vec::new();
    for track in [OUT, HOME] {
        found.push((platform, track, Side::Front, SignalKind::Path));
        found.push((last - platform, track, Side::Back, SignalKind::Path));
    }
    for (track, side) in [(OUT, Side::Front), (HOME, Side::Back)] {
        // Pegs are counted here in the direction of travel.
        let turned =
            |route_point: usize| if track == OUT { route_point } else { last - route_point };
        let halts = &route.berths[1..route.berths.len() - 1];
        let mut needed = BTreeSet::from([platform + OUTSKIRTS, last - platform - THROAT]);
        needed.extend(
            halts.iter().flat_map(|it| [it.route_points.start, it.route_points.end]).map(turned),
        );
        for &[from, to] in Vec::from_iter(needed.iter().copied()).array_windows() {
            let blocks = (to - from) / BLOCK;
            let wanted = (1..blocks).map(|block| from + (to - from) * block / blocks);
            needed.extend(wanted.filter_map(|route_point| {
                (route_point..to).find(|&it| cuts.contains(&turned(it)))
            }));
        }
        found.extend(
            needed
                .into_iter()
                .map(|route_point| (turned(route_point), track, side, SignalKind::OneWay)),
        );
    }
    found
}

fn station(plan: &mut Plan<'_>, Berth { place, station, .. }: &Berth) -> Key<Station> {
    // Another player may have deleted it since the survey.
    let existing = station.filter(|&key| plan.site().get(key).is_some());
    existing.unwrap_or_else(|| plan.add(Station::new(&place.name, on_earth(place.centre))))
}

pub(super) fn lay(plan: &mut Plan<'_>, route: &Route) -> Works {
    let depot = depot_peg(route);
    let cuts = cuts(route, depot);
    let pair = |&number: &usize| {
        let (route_point, height) =
            (route.route_points[number], millimetres(route.heights[number]));
        let node = |side: f64| {
            plan.node(route_point.aside(side * TRACK_SPACING_METRES), route_point.heading, height)
        };
        (number, [0.5, -0.5].map(node))
    };
    let nodes: BTreeMap<usize, [Key<Node>; 2]> = cuts.iter().map(pair).collect();
    let mut piece = |[from, to]: [usize; 2], [leaves, joins]: [usize; 2]| {
        let ends = [
            Joint { node: nodes[&from][leaves], side: Side::Front },
            Joint { node: nodes[&to][joins], side: Side::Back },
        ];
        let key = plan.add(Piece { depth: route.depths[from], ..Piece::new(ends, LIMIT) });
        plan.laid.push(key);
        key
    };
    let mut pieces = BTreeMap::new();
    for &route_points in Vec::from_iter(cuts.iter().copied()).array_windows() {
        pieces.insert(route_points[0], [OUT, HOME].map(|track| piece(route_points, [track; 2])));
    }
    let [near, far] = [1, THROAT - 1].map(|beyond| route.berths[0].route_points.end + beyond);
    for route_points in [[near, far], [route.last() - far, route.last() - near]] {
        piece(route_points, [OUT, HOME]);
        piece(route_points, [HOME, OUT]);
    }
    for (route_point, track, side, kind) in signals(route, &cuts) {
        let guards = Joint { node: nodes[&route_point][track], side };
        plan.add(Signal::new(guards, kind));
    }
    let platforms = |berth: &Berth| {
        let station = station(plan, berth);
        pieces[&berth.route_points.start]
            .map(|piece| plan.platform(station, &[DirectedTrack::forward(piece)]))
    };
    let platforms = route.berths.iter().map(platforms).collect();
    let name = format!("{} depot", route.name());
    Works { platforms, depot: plan.add(Depot::new(name, nodes[&depot].to_vec())) }
}
