//! The checks that wait for confirmation: the map's obstacles, and the rules for stations.

use basemap::Mercator;
use sim_deterministic::Key;
use sim_deterministic::design::{Node, ObjectId, Piece, Platform};

use crate::Land;
use crate::design_view::DesignView;
use crate::geometry::{Curve, Heading};
use crate::plan::Plan;

const SHORTEST_PLATFORM_METRES: f64 = 20.0;

/// Points about 10 m apart.
fn path(curve: &Curve) -> Vec<Mercator> {
    curve.points(((curve.metres() / 10.0) as u32).clamp(4, 256)).collect()
}

fn cross(first: &Curve, second: &Curve) -> bool {
    let straddles = |[from, to]: [Mercator; 2], ends: [Mercator; 2]| {
        let [a, b] = ends.map(|end| Heading::between(from, to).offset(from, end).1);
        (a > 0.0) != (b > 0.0)
    };
    let [ours, theirs] = [first, second].map(|curve| curve.points(16).collect::<Vec<_>>());
    (ours.array_windows())
        .any(|&a| theirs.array_windows().any(|&b| straddles(a, b) && straddles(b, a)))
}

fn check_platforms(site: DesignView<'_>, key: Key<Piece>) -> Option<&'static str> {
    let (piece, curve, is_platform) = (site.get(key)?, site.curve(key)?, site.is_platform(key));
    if is_platform && curve.metres() < SHORTEST_PLATFORM_METRES {
        return Some("a platform must be at least 20 m long");
    }
    let is_in_the_way = |(other, shape): &(Key<Piece>, Curve)| {
        site.get(*other).is_some_and(|it| {
            it.depth == piece.depth
                && !it.is_sketch
                && it.ends.iter().all(|end| piece.ends.iter().all(|own| own.node != end.node))
        }) && (is_platform || site.is_platform(*other))
            && cross(&curve, shape)
    };
    (site.pieces(curve.bounds()).iter().any(is_in_the_way))
        .then_some("track cannot cross a platform on its level: use a bridge or a tunnel")
}

pub(crate) fn check(plan: &Plan<'_>, land: &Land) -> Result<(), String> {
    let site = plan.site();
    let changed = || plan.changes.objects.keys().copied();
    // Track that is only cut lies where it did, whatever is there.
    let placing = |site: DesignView<'_>, id: ObjectId| {
        site.get::<Node>(id.key()?).map(|node| (node.position, node.bearing))
    };
    let moved = changed()
        .filter(|&id| placing(plan.before, id).is_some_and(|it| Some(it) != placing(site, id)));
    let mut shaped: Vec<Key<Piece>> =
        moved.flat_map(|id| site.referrers(id)).filter_map(ObjectId::key).collect();
    shaped.extend(&plan.laid);
    shaped.retain(|&key| site.get(key).is_some_and(|piece| !piece.is_sketch));
    shaped.sort_unstable();
    shaped.dedup();
    let platforms =
        changed().filter_map(|id| site.get::<Platform>(id.key()?)).flat_map(Platform::pieces);
    if let Some(fault) =
        platforms.chain(shaped.iter().copied()).find_map(|it| check_platforms(site, it))
    {
        return Err(fault.to_owned());
    }
    for (piece, curve) in shaped.iter().filter_map(|&key| site.get(key).zip(site.curve(key))) {
        if let Some(kind) = land.met(&path(&curve), piece.depth)?.first() {
            return Err(format!(
                "it would cross the map's {kind}: go round, or use a bridge or a tunnel (Page Up, Page Down)"
            ));
        }
    }
    Ok(())
}
