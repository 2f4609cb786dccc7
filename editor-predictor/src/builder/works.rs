//! The track, signals, stations and depot of a route.
//!
//! Trains keep to the right of two one-way tracks. Each terminus has two platforms, and in front
//! of them a pair of crossovers.

use std::collections::{BTreeMap, BTreeSet};

use sim_deterministic::Key;
use sim_deterministic::design::{
    Depot, Joint, Node, Piece, Platform, Side, Signal, SignalKind, Station,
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
    let first = route.berths[0].pegs.end + OUTSKIRTS + 2;
    let last = (route.berths[1].pegs.start - OUTSKIRTS - 2).min(DEPOT_REACH);
    let is_open = |&peg: &usize| route.depths[peg - 2..peg + 2].iter().all(|&depth| depth == 0);
    (first..=last).find(is_open).unwrap_or(first)
}

/// The route points that have nodes.
fn cuts(route: &Route, depot: usize) -> BTreeSet<usize> {
    let (platform, last) = (route.berths[0].pegs.end, route.last());
    let terminus = [1, THROAT - 1, THROAT, OUTSKIRTS].map(|beyond| platform + beyond);
    let mut cuts = BTreeSet::from([depot]);
    cuts.extend(terminus.into_iter().flat_map(|peg| [peg, last - peg]));
    cuts.extend(route.berths.iter().flat_map(|it| [it.pegs.start, it.pegs.end]));
    cuts.extend((1..last).filter(|&peg| route.depths[peg - 1] != route.depths[peg]));
    for &[from, to] in Vec::from_iter(cuts.iter().copied()).array_windows() {
        if route.berths.iter().all(|it| it.pegs.start != from) {
            let parts = (to - from).div_ceil(PIECE);
            cuts.extend((1..parts).map(|part| from + (to - from) * part / parts));
        }
    }
    cuts
}

/// Each signal's peg and track, and the side of that node which it guards.
fn signals(route: &Route, cuts: &BTreeSet<usize>) -> Vec<(usize, usize, Side, SignalKind)> {
    let (platform, last) = (route.berths[0].pegs.end, route.last());
    let mut found = Vec::new();
    for track in [OUT, HOME] {
        found.push((platform, track, Side::Front, SignalKind::Path));
        found.push((last - platform, track, Side::Back, SignalKind::Path));
    }
    for (track, side) in [(OUT, Side::Front), (HOME, Side::Back)] {
        // Pegs are counted here in the direction of travel.
        let turned = |peg: usize| if track == OUT { peg } else { last - peg };
        let halts = &route.berths[1..route.berths.len() - 1];
        let mut needed = BTreeSet::from([platform + OUTSKIRTS, last - platform - THROAT]);
        needed.extend(halts.iter().flat_map(|it| [it.pegs.start, it.pegs.end]).map(turned));
        for &[from, to] in Vec::from_iter(needed.iter().copied()).array_windows() {
            let blocks = (to - from) / BLOCK;
            let wanted = (1..blocks).map(|block| from + (to - from) * block / blocks);
            needed
                .extend(wanted.filter_map(|peg| (peg..to).find(|&it| cuts.contains(&turned(it)))));
        }
        found.extend(needed.into_iter().map(|peg| (turned(peg), track, side, SignalKind::OneWay)));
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
        let (peg, height) = (route.pegs[number], millimetres(route.heights[number]));
        let node =
            |side: f64| plan.node(peg.aside(side * TRACK_SPACING_METRES), peg.heading, height);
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
    for &pegs in Vec::from_iter(cuts.iter().copied()).array_windows() {
        pieces.insert(pegs[0], [OUT, HOME].map(|track| piece(pegs, [track; 2])));
    }
    let [near, far] = [1, THROAT - 1].map(|beyond| route.berths[0].pegs.end + beyond);
    for pegs in [[near, far], [route.last() - far, route.last() - near]] {
        piece(pegs, [OUT, HOME]);
        piece(pegs, [HOME, OUT]);
    }
    for (peg, track, side, kind) in signals(route, &cuts) {
        let guards = Joint { node: nodes[&peg][track], side };
        plan.add(Signal { name: String::new(), guards, kind });
    }
    let platforms = |berth: &Berth| {
        let station = station(plan, berth);
        pieces[&berth.pegs.start].map(|piece| plan.platform(station, piece))
    };
    let platforms = route.berths.iter().map(platforms).collect();
    let name = format!("{} depot", route.name());
    Works { platforms, depot: plan.add(Depot { name, doors: nodes[&depot].to_vec() }) }
}
