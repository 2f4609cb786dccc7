//! Laying a tool's track on the ground.

use std::collections::{BTreeMap, BTreeSet};

use sim_deterministic::Key;
use sim_deterministic::design::{Joint, Node, Piece, Platform, Side};
use sim_deterministic::units::Millimetres;

use super::Land;
use super::profile::{self, HeightConstraint, RULING_GRADIENT};
use crate::geometry::millimetres;
use crate::plan::Plan;
use crate::ramps::{level_at, lift};
use crate::trail::Trail;

/// Track follows the ground in pieces of at least this length, which leaves room for a platform.
const STRIDE_METRES: f64 = 250.0;
const MOST_STRIDES: u32 = 100;
/// Ground that strays less than this from an even slope needs no cuts.
const ROUGHNESS_METRES: f64 = 1.0;

/// Cuts a new piece on uneven ground into strides. Bridges and tunnels run evenly from end to end.
pub(crate) fn divide(plan: &mut Plan<'_>, key: Key<Piece>, land: &Land) -> Option<()> {
    let piece = plan.site().get(key).filter(|piece| piece.depth == 0)?.clone();
    let curve = plan.site().curve(key)?;
    let (strides, ruler) =
        (((curve.metres() / STRIDE_METRES) as u32).min(MOST_STRIDES), curve.ruler());
    let shares: Vec<f64> = (1..strides).map(|it| f64::from(it) / f64::from(strides)).collect();
    let ground = |share: f64| land.height(curve.point(ruler(share)));
    let (from, to) = (ground(0.0)?, ground(1.0)?);
    let is_rough = |&share: &f64| {
        ground(share).is_some_and(|it| (from + (to - from) * share - it).abs() > ROUGHNESS_METRES)
    };
    shares.iter().any(is_rough).then_some(())?;
    let mut last = key;
    for at in shares.into_iter().map(&ruler) {
        let node = plan.node(curve.point(at), curve.heading(at), Millimetres(0));
        plan.edit(last, |it| it.ends[1] = Joint { node, side: Side::Back })?;
        let ends = [Joint { node, side: Side::Front }, piece.ends[1]];
        last = plan.add(Piece { ends, ..piece.clone() });
        plan.laid.push(last);
        plan.offcuts.push((last, plan.whole(key)));
    }
    Some(())
}

/// The nodes that a plan has moved, and the new ones that lie on no older track.
fn loose_nodes(plan: &Plan<'_>) -> BTreeSet<Key<Node>> {
    let (site, laid) = (plan.site(), BTreeSet::from_iter(&plan.laid));
    let is_loose = |&key: &Key<Node>| match (plan.before.get(key), site.get(key)) {
        (Some(before), Some(after)) => before.position != after.position,
        (None, Some(_)) => site.users::<Piece>(key).iter().all(|it| laid.contains(&it.0)),
        (_, None) => false,
    };
    plan.changes.objects.keys().filter_map(|id| id.key()).filter(is_loose).collect()
}

fn follow_the_ground(plan: &mut Plan<'_>, land: &Land) -> Option<()> {
    let (site, loose) = (plan.site(), loose_nodes(plan));
    let pieces: BTreeMap<_, _> = loose.iter().flat_map(|&it| site.users::<Piece>(it)).collect();
    let (mut places, mut constraints, mut links) = (BTreeMap::new(), Vec::new(), Vec::new());
    for (&key, piece) in &pieces {
        for Joint { node, .. } in piece.ends {
            if places.contains_key(&node) {
                continue;
            }
            places.insert(node, constraints.len());
            let level = level_at(site, node).unwrap_or(0);
            constraints.push(match (loose.contains(&node), land.height(site.place(node)?)) {
                (false, _) => HeightConstraint::Fixed(site.height(node)?),
                // A bridge does not follow the bed of the sea.
                (true, Some(ground)) if level > 0 => {
                    HeightConstraint::Ground(ground.max(0.0) + lift(level))
                }
                (true, Some(ground)) => HeightConstraint::Ground(ground + lift(level)),
                (true, None) => HeightConstraint::Unknown,
            });
        }
        let gradient = if site.is_platform(key) { 0.0 } else { RULING_GRADIENT };
        links.push((piece.ends.map(|end| places[&end.node]), gradient * site.curve(key)?.metres()));
    }
    let heights = profile::fit(&constraints, &links);
    for node in loose {
        if let Some(metres) = places.get(&node).and_then(|&place| heights[place]) {
            plan.edit(node, |node| node.height = millimetres(metres));
        }
    }
    Some(())
}

/// Levels a platform that is cut out of sloping track, if the track at its ends can take that up.
/// One that is lengthened keeps its height.
fn level(plan: &mut Plan<'_>, key: Key<Platform>) -> Option<()> {
    let site = plan.site();
    let trail = Trail::of_platform(site, site.get(key)?)?;
    let nodes: Vec<_> = trail.joints().into_iter().map(|it| it.1.node).collect();
    let older = plan.before.get(key).and_then(|it| Trail::of_platform(plan.before, it));
    let [from, to] = older.unwrap_or(trail).end_nodes().map(|node| site.height(node));
    let middle = from?.midpoint(to?);
    for (key, piece) in nodes.iter().flat_map(|&node| site.users::<Piece>(node)) {
        let Some(far) = piece.ends.iter().find(|end| !nodes.contains(&end.node)) else { continue };
        let steepest = if site.is_platform(key) { 0.0 } else { 2.0 * RULING_GRADIENT };
        ((site.height(far.node)? - middle).abs() <= steepest * site.curve(key)?.metres())
            .then_some(())?;
    }
    let height = millimetres(middle);
    nodes.into_iter().try_for_each(|node| plan.edit(node, |node| node.height = height))
}

pub(super) fn grade(plan: &mut Plan<'_>, land: &Land) {
    follow_the_ground(plan, land);
    let platforms = plan.changes.objects.keys().filter_map(|id| id.key());
    for platform in platforms.collect::<Vec<_>>() {
        level(plan, platform);
    }
}
