//! Heights for nodes, from the ground under them.
//!
//! Real track runs in cuttings and on banks, so it is never steeper than its kind can be. Bridges and
//! tunnels take their heights from the track at their ends.

use std::cmp::Reverse;
use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BinaryHeap};

use authoring::track::{Dropped, Links, Track};
use sim_deterministic::design::{Node, TrackMode};
use sim_deterministic::units::Millimetres;
use sim_deterministic::{Key, limits};

use crate::Ground;

/// For each node, its neighbours and the most millimetres by which their heights may differ.
type Rises = BTreeMap<Key<Node>, Vec<(Key<Node>, i64)>>;

/// In millimetres to the metre.
fn steepest(mode: Option<TrackMode>) -> f64 {
    match mode {
        None | Some(TrackMode::Rail) => 30.0,
        Some(TrackMode::Subway | TrackMode::NarrowGauge | TrackMode::Monorail) => 50.0,
        Some(TrackMode::Tram | TrackMode::LightRail) => 80.0,
        Some(TrackMode::Funicular) => 120.0,
    }
}

/// The highest that each node can be, if none is to be above its known height times `sign`.
fn ceiling(rises: &Rises, known: &BTreeMap<Key<Node>, i64>, sign: i64) -> BTreeMap<Key<Node>, i64> {
    let mut open: BinaryHeap<_> =
        known.iter().map(|(&node, it)| Reverse((sign * it, node))).collect();
    let mut heights = BTreeMap::new();
    while let Some(Reverse((height, node))) = open.pop() {
        if let Entry::Vacant(entry) = heights.entry(node) {
            entry.insert(height);
            open.extend(rises[&node].iter().map(|&(next, rise)| Reverse((height + rise, next))));
        }
    }
    heights
}

/// Sets the heights, and says so if the ground is not known under all the track.
pub(crate) fn set(track: &mut Track, links: &Links, ground: Ground<'_>) -> Option<Dropped> {
    let (mut rises, mut is_on_ground) = (Rises::new(), BTreeMap::<_, bool>::new());
    for step in links.numbers().flat_map(|link| &links[link].steps) {
        let piece = &track.pieces[&step.way.piece];
        let rise = (step.range[1] - step.range[0]) * steepest(piece.survey.map(|it| it.mode));
        for [node, other] in [[0, 1], [1, 0]].map(|ends| ends.map(|end| piece.ends[end].node)) {
            rises.entry(node).or_default().push((other, rise as i64));
            *is_on_ground.entry(node).or_default() |= piece.depth == 0;
        }
    }
    let under = |&node: &Key<Node>| {
        let height = Millimetres((ground(track.nodes[&node].position.into())? * 1000.0) as i32);
        Some((node, height.clamp(*limits::HEIGHT.start(), *limits::HEIGHT.end()).0.into()))
    };
    let mut known: BTreeMap<Key<Node>, i64> = rises.keys().filter_map(under).collect();
    let unknown = rises.len() - known.len();
    // A railway that is nowhere on the ground has only the ground to go by.
    let grounded =
        known.iter().filter(|it| is_on_ground[it.0]).map(|(&node, &height)| (node, height));
    let reached = ceiling(&rises, &grounded.collect(), 1);
    known.retain(|node, _| is_on_ground[node] || !reached.contains_key(node));
    let floor = ceiling(&rises, &known, -1);
    for (node, highest) in ceiling(&rises, &known, 1) {
        let height = Millimetres(((highest - floor[&node]) / 2) as i32);
        track.nodes.entry(node).and_modify(|node| node.height = height);
    }
    (unknown > 0).then(|| Dropped {
        fault: None,
        what: format!("the heights of {unknown} of the {} nodes", rises.len()),
        why: "the archive of heights does not cover them, so they follow the track that they join"
            .to_owned(),
    })
}
