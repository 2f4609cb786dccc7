//! Tracks that cross with no node between them are on different levels, whatever their tags say.

use std::collections::BTreeMap;

use authoring::track::{Links, Span, Track, Way};
use rstar::RTree;
use sim_deterministic::design::TrackMode;
use sim_deterministic::limits;

use crate::graph::Graph;

/// A crossing this many metres from a junction's node is part of that junction.
const AT_A_NODE: f64 = 25.0;
/// The metres of track on each side of a crossing that change their level.
const RAMP: f64 = 20.0;

pub(crate) fn part(track: &mut Track, links: &mut Links, graph: &Graph) {
    let junctions = graph.vertices.iter().filter(|vertex| vertex.arms.len() > 2);
    let junctions = RTree::bulk_load(junctions.map(|vertex| vertex.at.in_space()).collect());
    let crossings = links.crossings();
    let mut crossed: BTreeMap<usize, Vec<_>> = BTreeMap::new();
    for &[one, other] in &crossings {
        crossed.entry(one.0).or_default().push((one.1, other));
        crossed.entry(other.0).or_default().push((other.1, one));
    }
    for places in crossings {
        let [one, other] = places.map(|(link, metres)| links.piece_at(track, link, metres));
        // Trams in a street cannot but cross on the level.
        let is_in_street =
            [one, other].iter().all(|it| it.survey.is_some_and(|it| it.mode == TrackMode::Tram));
        if one.depth != other.depth || is_in_street && one.depth == 0 {
            continue;
        }
        let (depth, (link, metres)) = (one.depth, places[1]);
        let at = links.point(track, link, metres);
        if junctions.locate_within_distance(at.in_space(), AT_A_NODE * AT_A_NODE).next().is_some() {
            continue;
        }
        let span = Span::between(Way { link, backward: false }, metres - RAMP, metres + RAMP);
        let nearby = crossed[&link].iter().filter(|it| (it.0 - metres).abs() <= RAMP + 2.0);
        let taken: Vec<i8> =
            nearby.map(|&(_, (link, at))| links.piece_at(track, link, at).depth).collect();
        let is_underground = depth < 0 || one.survey.is_some_and(|it| it.mode == TrackMode::Subway);
        let order = |it: &i8| ((it - depth).abs(), (*it < depth) != is_underground);
        let Some(free) = limits::DEPTH.filter(|it| !taken.contains(it)).min_by_key(order) else {
            continue;
        };
        for way in links.cut_out(track, span) {
            track.pieces.entry(way.piece).and_modify(|piece| piece.depth = free);
        }
        track.infer("level", "two tracks cross here on one layer, but share no node", at, 0.0);
    }
    links.cut_at_crossings(track);
}
