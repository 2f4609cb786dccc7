//! Making platforms longer. Each keeps its key, so the lines that call there go on calling.

use sim_deterministic::Key;
use sim_deterministic::design::{DirectedTrack, Piece, Platform};

use super::ToolContext;
use super::station::SNAP_METRES;
use super::track::{End, join};
use crate::design_view::{DesignView, Spot};
use crate::plan::Plan;
use crate::signalling;
use crate::trail::{Limit, Trail, across, ways_from};

/// The least and the most that a platform is lengthened by at once.
const METRES: std::ops::RangeInclusive<f64> = 5.0..=2000.0;

/// The platform that is being lengthened.
#[derive(Clone, Copy)]
pub(super) struct Grip(Key<Platform>);

impl Grip {
    /// The platform that a spot is on, or at the end of.
    pub(super) fn at(site: DesignView<'_>, spot: Spot) -> Option<Self> {
        let others = spot.node.into_iter().flat_map(|node| site.users::<Piece>(node));
        let mut pieces = [spot.piece].into_iter().chain(others.map(|it| it.0));
        pieces.find_map(|piece| site.platform_on(piece)).map(|it| Self(it.0))
    }

    /// The nearest platform along the line from a spot, if it ends within so many metres.
    pub(super) fn near(site: DesignView<'_>, spot: Spot, reach: f64) -> Option<Self> {
        let forward = Trail::of(site, DirectedTrack::forward(spot.piece))?;
        let found = [forward.reversed(), forward].into_iter().filter_map(|mut trail| {
            let here = trail.along(spot.at);
            (trail.extend(site, reach, |it| !site.is_platform(it)) == Limit::Other).then_some(())?;
            let next = *ways_from(site, across(trail.last().ends[1])).first()?;
            Some((trail.metres() - here, site.platform_on(next.piece)?.0))
        });
        found.filter(|it| it.0 <= reach).min_by(|a, b| a.0.total_cmp(&b.0)).map(|it| Self(it.1))
    }
}

/// A platform and the plain line beyond one of its ends.
struct Room {
    key: Key<Platform>,
    trail: Trail,
    /// The length of the platform.
    own: f64,
    limit: Limit,
}

impl Room {
    fn of(site: DesignView<'_>, key: Key<Platform>, mut trail: Trail) -> Self {
        let (own, last) = (trail.metres(), trail.last().way.piece);
        let limit = trail.extend(site, *METRES.end(), |it| site.is_plain_like(it, last));
        Self { key, trail, own, limit }
    }

    /// How far the pointer is from the platform's other end, going straight on where this ends.
    fn wanted(&self, cx: &ToolContext<'_>) -> f64 {
        let along = self.trail.along(cx.pointer.at);
        let (at, heading) = self.trail.place(along);
        along + heading.offset(at, cx.pointer.at).0
    }

    /// Makes the platform so long, with new track if that takes it past the buffers.
    fn fill(&self, plan: &mut Plan<'_>, cx: &ToolContext<'_>, length: f64) -> Option<f64> {
        let (old, beyond) = (plan.before.get(self.key)?, length - self.trail.metres());
        let mut trail = self.trail.cut_out(plan, 0.0..length, SNAP_METRES)?;
        if self.limit == Limit::Buffers && beyond > SNAP_METRES {
            let (last, (at, heading)) = (self.trail.last().way.piece, self.trail.place(length));
            let (piece, spot) = (cx.site.get(last)?, cx.site.spot_on(last, at, 1.0));
            let to = End { at: heading.step(at, beyond, 0.0), heading, spot: None };
            join(plan, [End { at, heading, spot }, to], &cx.settings.like(piece))?;
            trail.extend(plan.site(), 1.0, |_| true);
        }
        let (_, was) = *trail.joints().get(old.track.len())?;
        let (metres, end) = *trail.joints().last()?;
        // Its signals go to its new end, in place of any that are there or on the way.
        for (from, to) in
            [(was, end), (across(was), across(end))].into_iter().filter(|_| was != end)
        {
            if let Some((signal, _)) = plan.before.stop_signal(from) {
                let standing = plan.before.stop_signal(to);
                standing.inspect(|it| plan.changes.remove(it.0.into()));
                plan.edit(signal, |signal| signal.guards = to)?;
            }
        }
        let added = self.trail.cut_out(plan, self.own..length, SNAP_METRES);
        added.inspect(|added| signalling::clear(plan, added));
        let is_reversed = trail.first().way != old.track[0];
        let track = if is_reversed { trail.reversed() } else { trail }.ways();
        plan.edit(self.key, |platform| platform.track = track)?;
        Some(metres)
    }
}

/// Takes a platform on to the pointer, and those of its station that lie beside it as far.
pub(super) fn plan(plan: &mut Plan<'_>, cx: &ToolContext<'_>, Grip(key): Grip) -> Option<()> {
    let (site, platform) = (cx.site, cx.site.get(key)?);
    let trail = Trail::of_platform(site, platform)?;
    let is_ahead = 2.0 * trail.along(cx.pointer.at) > trail.metres();
    let room = Room::of(site, key, if is_ahead { trail } else { trail.reversed() });
    let (wanted, free) = (room.wanted(cx).min(room.own + METRES.end()), room.trail.metres());
    if wanted - room.own < *METRES.start() {
        return None;
    } else if room.limit != Limit::Buffers && free - room.own < *METRES.start() {
        return plan.refuse(match room.limit {
            Limit::Points => "there are points at this end of the platform",
            _ => "another platform or a change of level is at this end of the platform",
        });
    }
    let length = room.fill(plan, cx, wanted)?;
    let (middle, heading) = room.trail.place(room.own / 2.0);
    let spots = room.trail.legs().iter().filter_map(|leg| site.spot_on(leg.way.piece, middle, 0.0));
    let gap = |spot: &Spot| crate::geometry::metres(middle, spot.at);
    let spot = spots.min_by(|a, b| gap(a).total_cmp(&gap(b)))?;
    for other in site.alongside(spot).into_iter().filter(|_| !cx.pointer.is_shifted) {
        let beside = site.platform_on(other.piece);
        let Some((other, record)) =
            beside.filter(|it| it.0 != key && it.1.station == platform.station)
        else {
            continue;
        };
        let trail = Trail::of_platform(site, record)?.towards(heading, middle);
        let room = Room::of(site, other, trail);
        let wanted = room.wanted(cx).min(room.own + METRES.end());
        if wanted - room.own >= *METRES.start() {
            room.fill(plan, cx, wanted)?;
        }
    }
    let [own, length] = [room.own, length].map(|it| plan.units.length(it));
    plan.remark = Some(Ok(format!("Platform of {own}, lengthened to {length}")));
    Some(())
}
