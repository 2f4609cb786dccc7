//! The tools that take one click and remember nothing.

use sim_deterministic::design::{Depot, DirectedTrack, Kind};

use super::{Tool, ToolContext};
use crate::indexed_world::{WAYPOINT, WAYPOINT_METRES};
use crate::naming::numbered;
use crate::plan::Plan;
use crate::trail::Trail;

pub(super) struct Look;

impl Tool for Look {
    fn hint(&self) -> &'static str {
        ""
    }
}

pub(super) struct Split;

impl Tool for Split {
    fn plan(&self, cx: &ToolContext<'_>, plan: &mut Plan<'_>) -> Option<()> {
        let spot = cx.spot()?;
        let platform = cx.site.platform_on(spot.piece).filter(|it| it.1.track.len() > 1);
        let Some((key, platform)) = platform else { return plan.cut(spot).map(drop) };
        // A platform of several pieces keeps those on the longer side.
        let trail = Trail::of_platform(cx.site, platform)?;
        let (cut, whole) = (trail.along(spot.at), trail.metres());
        let kept =
            trail.cut_out(plan, if 2.0 * cut > whole { 0.0..cut } else { cut..whole }, 1.0)?;
        plan.edit(key, |platform| platform.track = kept.ways())
    }

    fn hint(&self) -> &'static str {
        "Click track to cut it in two."
    }
}

pub(super) struct Waypoint;

impl Tool for Waypoint {
    fn plan(&self, cx: &ToolContext<'_>, plan: &mut Plan<'_>) -> Option<()> {
        let spot = cx.spot().filter(|spot| !cx.site.is_platform(spot.piece))?;
        let trail = Trail::of(cx.site, DirectedTrack::forward(spot.piece))?;
        let part = trail.centred(trail.along(spot.at), WAYPOINT_METRES);
        let piece = trail.cut_out(plan, part, 1.0)?.first().way.piece;
        plan.edit(piece, |it| {
            if it.name.is_empty() {
                it.name = numbered(cx.site, Kind::Piece, WAYPOINT);
            }
        })
    }

    fn hint(&self) -> &'static str {
        "Click track that is no platform. A line can then be sent through the waypoint."
    }
}

pub(super) struct Depots;

impl Tool for Depots {
    fn plan(&self, cx: &ToolContext<'_>, plan: &mut Plan<'_>) -> Option<()> {
        let spot = cx.cutting_spot()?;
        let spots = [spot].into_iter().chain(cx.site.alongside(spot));
        let doors = spots.map(|spot| plan.cut(cx.site.off_platform(spot)));
        let doors: Vec<_> = doors.collect::<Option<_>>()?;
        cx.site.users::<Depot>(doors[0]).is_empty().then(|| {
            plan.add(Depot::new(numbered(cx.site, Kind::Depot, "Depot"), doors));
        })
    }

    fn hint(&self) -> &'static str {
        "Click track, best at its end. Trains are bought into a depot and come out there."
    }
}
