//! The tools that take one click and remember nothing.

use sim_deterministic::design::{Depot, Kind};

use super::{Tool, ToolContext};
use crate::indexed_world::WAYPOINT_METRES;
use crate::plan::Plan;

pub(super) struct Look;

impl Tool for Look {
    fn hint(&self) -> &'static str {
        ""
    }
}

pub(super) struct Split;

impl Tool for Split {
    fn plan(&self, cx: &ToolContext<'_>, plan: &mut Plan<'_>) -> Option<()> {
        plan.cut(cx.spot()?).map(drop)
    }

    fn hint(&self) -> &'static str {
        "Click track to cut it in two."
    }
}

pub(super) struct Waypoint;

impl Tool for Waypoint {
    fn plan(&self, cx: &ToolContext<'_>, plan: &mut Plan<'_>) -> Option<()> {
        let spot = cx.spot().filter(|spot| !cx.site.is_platform(spot.piece))?;
        let piece = plan.cut_out(spot, WAYPOINT_METRES)?;
        plan.edit(piece, |it| {
            if it.name.is_empty() {
                it.name = format!("Waypoint {piece}");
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
            plan.add(Depot::new(format!("Depot {}", cx.site.count(Kind::Depot) + 1), doors));
        })
    }

    fn hint(&self) -> &'static str {
        "Click track, best at its end. Trains are bought into a depot and come out there."
    }
}
