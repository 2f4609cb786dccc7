//! Changes of level, each of which takes a ramp.
//!
//! A ramp is on the level that is nearer to the ground, so a bridge begins where its track has
//! risen, and a tunnel where its track has sunk. It is made of the track outside a bridge or a
//! tunnel if there is room there, and otherwise of the first of the track that changes level.

use sim_deterministic::Key;
use sim_deterministic::design::{Node, Piece};

use crate::design_view::DesignView;
use crate::geometry::millimetres;
use crate::plan::Plan;
use crate::trail::{Trail, across, ways_from};

/// The height of one level above the next.
const LEVEL_METRES: f64 = 6.0;
/// The length of a ramp for one level, which keeps within the ruling gradient.
pub(crate) const RAMP_METRES: f64 = 175.0;
/// The least that is left between two ramps, or beyond one.
const LANDING_METRES: f64 = 10.0;
const SNAP_METRES: f64 = 2.0;

/// How many metres a level is above the ground.
pub(crate) fn lift(depth: i8) -> f64 {
    LEVEL_METRES * f64::from(depth)
}

fn furthest_from_the_ground<'a>(pieces: impl Iterator<Item = &'a Piece>) -> Option<i8> {
    // A sketch does not say what level the real track is on.
    pieces.filter(|it| !it.is_sketch).map(|it| it.depth).max_by_key(|it| it.abs())
}

/// The level of a node. The end of a ramp is on the level that it leads to.
pub(crate) fn level_at(site: DesignView<'_>, node: Key<Node>) -> Option<i8> {
    furthest_from_the_ground(site.users::<Piece>(node).into_iter().map(|it| it.1))
}

fn length(levels: [i8; 2]) -> f64 {
    RAMP_METRES * f64::from(levels[0].abs_diff(levels[1]).max(1))
}

fn set_height(plan: &mut Plan<'_>, node: Key<Node>, metres: f64) -> Option<()> {
    plan.edit(node, |node| node.height = millimetres(metres))
}

/// Makes the start of a trail a ramp between two levels. `start` gives the height at which it
/// begins, from that at which it ends.
fn slope(
    plan: &mut Plan<'_>,
    trail: &Trail,
    [from, to]: [i8; 2],
    start: impl Fn(f64) -> f64,
) -> Option<()> {
    let (sign, mut nodes, mut metres) = ((to - from).signum(), Vec::new(), 0.0);
    for step in 0..(to - from).abs().max(1) {
        let begins = RAMP_METRES * f64::from(step);
        let part = trail.cut_out(plan, begins..begins + RAMP_METRES, SNAP_METRES)?;
        let depth =
            [step, step + 1].map(|it| from + sign * it).into_iter().min_by_key(|it| it.abs())?;
        part.legs().iter().try_for_each(|leg| plan.set_depth(leg.way.piece, depth))?;
        nodes.extend(part.joints().into_iter().map(|(along, joint)| (metres + along, joint.node)));
        metres += part.metres();
    }
    let end = plan.site().height(nodes.last()?.1)?;
    let start = start(end);
    let mut nodes = nodes.into_iter();
    nodes.try_for_each(|(along, node)| {
        set_height(plan, node, start + (end - start) * along / metres)
    })
}

/// The plain line that leads away from the start of a stretch, if a ramp fits on it.
fn room_outside(
    site: DesignView<'_>,
    stretch: &Trail,
    [inside, outside]: [i8; 2],
) -> Option<Trail> {
    let start = stretch.first().ends[0];
    let (&[way], 1) = (&ways_from(site, across(start))[..], ways_from(site, start).len()) else {
        return None;
    };
    let is_plain = |key| {
        site.get::<Piece>(key).is_some_and(|it| it.depth == outside && !it.is_sketch)
            && !site.is_platform(key)
            && !stretch.has(key)
    };
    let mut trail = Trail::of(site, way).filter(|_| is_plain(way.piece))?;
    let needed = length([inside, outside]);
    trail.extend(site, needed + RAMP_METRES - trail.metres(), is_plain);
    // Its far end may be a ramp the other way already.
    let beyond = level_at(site, trail.end_nodes()[1])?;
    let taken = if (beyond - outside) * (inside - outside) < 0 { RAMP_METRES } else { 0.0 };
    (trail.metres() - taken >= needed - SNAP_METRES).then_some(trail)
}

/// Gives a stretch that has been laid on a level, or put on one, its heights and a ramp at each
/// end where it meets another level.
pub(crate) fn connect(plan: &mut Plan<'_>, stretch: &Trail, depth: i8) -> Option<()> {
    let (mut inside, mut joined) = (Vec::new(), Vec::new());
    for trail in [stretch.clone(), stretch.reversed()] {
        let (site, node) = (plan.site(), trail.end_nodes()[0]);
        let mut others = site.users::<Piece>(node);
        others.retain(|it| !stretch.has(it.0));
        joined.extend((!others.is_empty()).then_some(node));
        let Some(outside) = furthest_from_the_ground(others.iter().map(|it| it.1)) else {
            continue;
        };
        let was = level_at(plan.before, node).unwrap_or(outside);
        if outside == depth && was == depth {
            continue;
        }
        let (height, rise) = (site.height(node)?, lift(depth) - lift(was));
        let leads_away = outside * depth >= 0 && depth.abs() >= outside.abs();
        match room_outside(site, &trail, [depth, outside]).filter(|_| leads_away) {
            // Track that climbs already need not be made steeper.
            Some(room) => slope(plan, &room, [depth, outside], |foot| {
                let (lowest, highest) = (height + rise.min(0.0), height + rise.max(0.0));
                (foot + lift(depth) - lift(outside)).clamp(lowest, highest)
            })?,
            None if outside == depth => {}
            None => {
                set_height(plan, node, height + rise)?;
                inside.push((trail, outside, height));
            }
        }
    }
    for (_, joint) in stretch.joints().into_iter().filter(|it| !joined.contains(&it.1.node)) {
        let height = match plan.before.height(joint.node) {
            Some(height) => {
                height + lift(depth) - level_at(plan.before, joint.node).map_or(0.0, lift)
            }
            None => plan.site().height(*joined.first().unwrap_or(&joint.node))?,
        };
        set_height(plan, joint.node, height)?;
    }
    let needed: f64 = inside.iter().map(|it| length([it.1, depth])).sum();
    if needed > 0.0 && stretch.legs().iter().any(|leg| plan.site().is_platform(leg.way.piece)) {
        return plan.refuse(format!(
            "a platform cannot be a ramp, and there is not {} of plain line beyond it for one",
            plan.units.length(RAMP_METRES)
        ));
    } else if needed > 0.0 && stretch.metres() < needed + LANDING_METRES {
        return plan.refuse(format!(
            "a change of level needs a ramp: that takes {} of track, and this is {}",
            plan.units.length(needed + LANDING_METRES),
            plan.units.length(stretch.metres().floor())
        ));
    }
    let mut ramps = inside.into_iter();
    ramps.try_for_each(|(trail, outside, height)| slope(plan, &trail, [outside, depth], |_| height))
}
