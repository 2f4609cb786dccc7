//! The tools' own checks, beyond the world's: the map's obstacles, and the rules for platforms and
//! ramps.

use basemap::Mercator;
use sim_deterministic::Key;
use sim_deterministic::design::{Node, ObjectId, Piece, Platform};

use crate::Land;
use crate::design_view::DesignView;
use crate::geometry::{Curve, Heading};
use crate::land::profile::RULING_GRADIENT;
use crate::plan::Plan;
use crate::ramps::level_at;
use crate::trail::Trail;

const SHORTEST_PLATFORM_METRES: f64 = 20.0;
const STEEPEST_RAMP: f64 = 2.0 * RULING_GRADIENT;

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

/// A piece with its shape, and whether it has a platform.
struct Track<'a> {
    key: Key<Piece>,
    piece: &'a Piece,
    curve: Curve,
    is_platform: bool,
}

impl<'a> Track<'a> {
    fn of(site: DesignView<'a>, key: Key<Piece>) -> Option<Self> {
        let (piece, curve) = (site.get(key)?, site.curve(key)?);
        Some(Self { key, piece, curve, is_platform: site.is_platform(key) })
    }

    fn fouls(&self, other: &Self) -> bool {
        let nodes = other.piece.ends.map(|end| end.node);
        (self.is_platform || other.is_platform)
            && self.piece.depth == other.piece.depth
            && !self.piece.is_sketch
            && !other.piece.is_sketch
            && self.curve.bounds().meets(other.curve.bounds())
            && self.piece.ends.iter().all(|end| !nodes.contains(&end.node))
            && cross(&self.curve, &other.curve)
    }
}

fn check_platforms(plan: &Plan<'_>, shaped: &[Key<Piece>]) -> Result<(), &'static str> {
    let (site, changed) = (plan.site(), || plan.changes.objects.keys());
    let mut tested = shaped.to_vec();
    for platform in changed().filter_map(|id| site.get::<Platform>(id.key()?)) {
        tested.extend(platform.pieces());
    }
    let tested: Vec<_> = tested.into_iter().filter_map(|key| Track::of(site, key)).collect();
    let own = changed().filter_map(|id| Track::of(site, id.key()?));
    let own: Vec<_> = own.collect();
    for track in &tested {
        let platform = site.platform_on(track.key).and_then(|it| Trail::of_platform(site, it.1));
        if platform.is_some_and(|it| it.metres() < SHORTEST_PLATFORM_METRES) {
            return Err("a platform must be at least 20 m long");
        }
        let older = plan.before.pieces(track.curve.bounds()).into_iter();
        if own.iter().chain(&tested).any(|other| track.fouls(other))
            || older.filter_map(|it| Track::of(site, it.0)).any(|other| track.fouls(&other))
        {
            return Err("track cannot cross a platform on its level: use a bridge or a tunnel");
        }
    }
    Ok(())
}

fn gradient(site: DesignView<'_>, key: Key<Piece>) -> Option<f64> {
    let [from, to] = site.get(key)?.ends.map(|end| site.height(end.node));
    Some((to? - from?).abs() / site.curve(key)?.metres())
}

/// Whether a plan makes a piece at a change of level too steep, as by shortening a ramp.
fn is_too_steep(plan: &Plan<'_>, key: Key<Piece>, piece: &Piece) -> bool {
    let site = plan.site();
    let steepest = gradient(plan.before, key).map_or(0.0, |it| it + 1e-3).max(STEEPEST_RAMP);
    gradient(site, key).is_some_and(|it| it > steepest)
        && piece.ends.iter().any(|end| level_at(site, end.node) != Some(piece.depth))
}

pub(crate) fn check(plan: &Plan<'_>, land: &Land) -> Result<(), String> {
    let site = plan.site();
    // Track that is only cut lies where it did, whatever is there.
    let placing = |site: DesignView<'_>, id: ObjectId| {
        site.get::<Node>(id.key()?).map(|node| (node.position, node.bearing))
    };
    let moved = (plan.changes.objects.keys().copied())
        .filter(|&id| placing(plan.before, id).is_some_and(|it| Some(it) != placing(site, id)));
    let mut shaped: Vec<Key<Piece>> =
        moved.flat_map(|id| site.referrers(id)).filter_map(ObjectId::key).collect();
    shaped.extend(plan.laid.iter().chain(&plan.relevelled));
    shaped.retain(|&key| site.get(key).is_some_and(|piece| !piece.is_sketch));
    shaped.sort_unstable();
    shaped.dedup();
    check_platforms(plan, &shaped)?;
    for Track { key, piece, curve, .. } in shaped.iter().filter_map(|&key| Track::of(site, key)) {
        if is_too_steep(plan, key, piece) {
            return Err("its ramp would be steeper than 7%: give it more room".to_owned());
        }
        let Some(kind) = land.met(&path(&curve), piece.depth)?.into_iter().next() else { continue };
        let is_ramp = piece.ends.iter().any(|end| level_at(site, end.node) != Some(piece.depth));
        return Err(match is_ramp && plan.relevelled.contains(&key) {
            true => {
                format!("its ramp would cross the map's {kind}: change level further from that")
            }
            false => format!(
                "it would cross the map's {kind}: go round, or use a bridge or a tunnel (Page Up, Page Down)"
            ),
        });
    }
    Ok(())
}
