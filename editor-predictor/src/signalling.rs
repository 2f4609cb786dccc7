//! The signals that come with track and stations.
//!
//! Double track gets one-way signals. Single track gets none on plain line, where they would only
//! let a train wait in the way of one that is coming towards it.

use sim_deterministic::design::{DirectedTrack, Joint, Signal, SignalKind, UsualDirection};

use crate::Settings;
use crate::design_view::{DesignView, Spot};
use crate::geometry::Heading;
use crate::plan::Plan;
use crate::trail::{Limit, Trail, across};

/// How far along the line a one-way signal is looked for.
const SEARCH_METRES: f64 = 5000.0;
/// A train that waits this far beyond points is clear of them.
const TRAIN_METRES: f64 = 250.0;
/// A signal stands this far before points, where the tracks have not yet come together.
pub(crate) const FOULING_METRES: f64 = 150.0;
/// This much is left before the end of the track, for a platform and a crossover to turn back by.
const TURN_BACK_METRES: f64 = 300.0;
/// A block signal takes a node that is this close.
const SNAP_METRES: f64 = 40.0;

fn is_one_way(site: DesignView<'_>, joint: Joint) -> bool {
    site.stop_signal(joint).is_some_and(|(_, signal)| signal.kind == SignalKind::OneWay)
}

/// Whether trains run along a trail or against it, if they only run one way.
pub(crate) fn runs_along(site: DesignView<'_>, trail: &Trail) -> Option<bool> {
    let signalled = |trail: &Trail| {
        trail.joints().into_iter().find_map(|(_, joint)| {
            let [along, against] = [joint, across(joint)].map(|it| is_one_way(site, it));
            (along != against).then_some(along)
        })
    };
    let DirectedTrack { piece, backward } = trail.first().way;
    let usual = site.get(piece)?.survey.map(|it| it.direction);
    let usual = usual.filter(|&it| it != UsualDirection::Either);
    signalled(trail)
        .or_else(|| usual.map(|it| (it == UsualDirection::Forward) != backward))
        .or_else(|| signalled(&trail.widened(site, SEARCH_METRES, |_| true)))
}

/// The same for the track at a spot, taken in about a direction.
pub(crate) fn runs_towards(site: DesignView<'_>, spot: Spot, heading: Heading) -> Option<bool> {
    let backward = spot.heading.along(heading) != spot.heading;
    runs_along(site, &Trail::of(site, DirectedTrack { piece: spot.piece, backward })?)
}

impl Settings {
    /// Whether trains go ahead on a track whose partner lies so far to its right.
    pub(crate) fn runs_ahead(&self, partner: f64) -> bool {
        (partner < 0.0) != self.keeps_left
    }
}

/// What decides where the blocks of new track begin or end.
#[derive(Clone, Copy)]
enum Bound {
    /// A signal that stands this far beyond its end.
    Signal(f64),
    /// The line ends this far beyond, and may be laid further.
    Buffers(f64),
    /// Points or a platform are this far beyond.
    Obstacle(f64),
}

/// What lies beyond the end of a trail. `faces` turns a joint to the side whose signal counts.
fn bound(site: DesignView<'_>, trail: &Trail, within: f64, faces: fn(Joint) -> Joint) -> Bound {
    let (mut beyond, own) = (trail.clone(), trail.metres());
    let limit = beyond.extend(site, within, |it| !site.is_platform(it));
    let mut joints = beyond.joints().into_iter().skip(trail.legs().len());
    match (joints.find(|&(_, joint)| site.stop_signal(faces(joint)).is_some()), limit) {
        (Some((along, _)), _) => Bound::Signal(along - own),
        (None, Limit::Buffers) => Bound::Buffers(beyond.metres() - own),
        (None, _) => Bound::Obstacle((beyond.metres() - own).min(TRAIN_METRES)),
    }
}

/// Where the signals of new track go, in metres from its start. Some may lie just beyond it, in
/// the room that was left at the end of the line.
fn block_ends([behind, ahead]: [Bound; 2], length: f64, block: f64) -> Vec<f64> {
    let first = match behind {
        Bound::Signal(gap) => -gap,
        Bound::Buffers(room) | Bound::Obstacle(room) => TRAIN_METRES - room,
    };
    let last = match ahead {
        Bound::Signal(gap) => length + gap,
        Bound::Buffers(room) => length + room - TURN_BACK_METRES,
        Bound::Obstacle(room) => length + room - FOULING_METRES,
    };
    let blocks = (last - first) / block;
    let steps = || (0..=blocks as u32).map(f64::from).filter(|_| blocks >= 0.0);
    let mut places: Vec<f64> = match [behind, ahead] {
        [_, Bound::Buffers(_)] => steps().map(|it| first + it * block).collect(),
        [Bound::Buffers(_), _] => steps().map(|it| last - it * block).collect(),
        _ if last - first < FOULING_METRES => Vec::new(),
        _ => {
            let count = (blocks - 0.25).ceil().max(1.0);
            (0..=count as u32).map(|it| first + (last - first) * f64::from(it) / count).collect()
        }
    };
    places.retain(|it| (-TURN_BACK_METRES..=length + TURN_BACK_METRES).contains(it));
    places
}

/// Divides new track into blocks for trains that follow it, going on from the signals on either side.
pub(crate) fn divide_into_blocks(plan: &mut Plan<'_>, trail: &Trail, block: f64) -> Option<()> {
    let (site, length, within) = (plan.site(), trail.metres(), 2.0 * block + TURN_BACK_METRES);
    let bounds =
        [bound(site, &trail.reversed(), within, across), bound(site, trail, within, |it| it)];
    let line = trail.widened(site, TURN_BACK_METRES, |it| !site.is_platform(it));
    let start = line.joints().into_iter().find(|it| it.1 == trail.first().ends[0])?.0;
    let is_open = bounds.iter().any(|it| matches!(it, Bound::Buffers(_)));
    for along in block_ends(bounds, length, block) {
        let guards = line.cut(plan, start + along, SNAP_METRES.min(block / 4.0))?;
        plan.signal(guards, SignalKind::OneWay);
    }
    // However short it is, it takes one signal to make it one-way.
    let whole = trail.cut_out(plan, 0.0..length, 1.0)?;
    if !is_open && runs_along(plan.site(), &whole).is_none() {
        let guards = whole.cut(plan, length / 2.0, length / 4.0)?;
        plan.signal(guards, SignalKind::OneWay);
    }
    Some(())
}

/// Puts a one-way signal at the start of a trail, unless there is one just before it.
pub(crate) fn guard_entry(plan: &mut Plan<'_>, trail: &Trail) {
    let behind = bound(plan.site(), &trail.reversed(), FOULING_METRES, across);
    if !matches!(behind, Bound::Signal(..=FOULING_METRES)) {
        plan.signal(trail.first().ends[0], SignalKind::OneWay);
    }
}

/// Takes away the signals between the ends of a trail, at which a train would stand in the way.
pub(crate) fn clear(plan: &mut Plan<'_>, trail: &Trail) {
    for leg in &trail.legs()[1..] {
        let signals = plan.site().users::<Signal>(leg.ends[0].node).into_iter();
        let stops = signals.filter(|it| !matches!(it.1.kind, SignalKind::Speed { .. }));
        for signal in stops.map(|it| it.0).collect::<Vec<_>>() {
            plan.changes.remove(signal.into());
        }
    }
}

/// Makes a block of a new platform on one-way track. Near the end of the line, where trains may
/// have to turn back, it gets only a starting signal that they can pass from behind.
pub(crate) fn protect_platform(plan: &mut Plan<'_>, platform: &Trail) -> Option<()> {
    let site = plan.site();
    let platform = if runs_along(site, platform)? { platform.clone() } else { platform.reversed() };
    let is_near_buffers = |mut trail: Trail| {
        let own = trail.metres();
        trail.extend(site, TURN_BACK_METRES, |it| !site.is_platform(it)) == Limit::Buffers
            && trail.metres() - own < TURN_BACK_METRES
    };
    let is_terminus = [platform.clone(), platform.reversed()].into_iter().any(is_near_buffers);
    let exit = across(platform.last().ends[1]);
    clear(plan, &platform);
    if is_terminus {
        plan.signal(exit, SignalKind::Path);
    } else {
        plan.signal(exit, SignalKind::OneWay);
        guard_entry(plan, &platform);
    }
    Some(())
}
