//! One signal, or a row of them along the shortest way between two places.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use basemap::Mercator;
use sim_deterministic::design::{DirectedTrack, Joint, Signal, SignalKind};

use super::track::EXACT;
use super::{Event, Reply, Tool, ToolContext};
use crate::design_view::{DesignView, Spot};
use crate::geometry::{Curve, Heading};
use crate::plan::Plan;
use crate::trail::{across, ways_from};
use crate::{Settings, SignalType};

/// The search for a stretch gives up after this many pieces.
const MOST_PIECES: usize = 2000;
const MOST_SIGNALS: usize = 200;
/// A signal in a row takes a node that is this close, and cuts no sliver.
const SNAP_METRES: f64 = 15.0;

#[derive(Default)]
pub(super) struct Signals {
    /// Where the button went down, as pointed at and on the track.
    from: Option<(Mercator, Mercator)>,
    is_flipped: bool,
}

/// The shortest way that a train could take from one spot's piece to another's.
fn way_between(site: DesignView<'_>, from: Spot, to: Spot) -> Option<Vec<DirectedTrack>> {
    let first = DirectedTrack::forward(from.piece);
    if from.piece == to.piece {
        let curve = site.curve(from.piece)?;
        return Some(vec![DirectedTrack {
            backward: curve.nearest(to.at) < curve.nearest(from.at),
            ..first
        }]);
    }
    let mut came: BTreeMap<DirectedTrack, Option<DirectedTrack>> = BTreeMap::new();
    let mut open = BinaryHeap::from([first, first.reversed()].map(|way| Reverse((0, way, None))));
    while let Some(Reverse((millimetres, way, before))) =
        open.pop().filter(|_| came.len() < MOST_PIECES)
    {
        if came.contains_key(&way) {
            continue;
        }
        came.insert(way, before);
        if way.piece == to.piece {
            let mut ways: Vec<_> = std::iter::successors(Some(way), |way| came[way]).collect();
            ways.reverse();
            return Some(ways);
        }
        let end = site.get(way.piece)?.ends[usize::from(!way.backward)];
        for next in ways_from(site, across(end)) {
            let further = millimetres + (site.curve(next.piece)?.metres() * 1000.0) as u64;
            open.push(Reverse((further, next, Some(way))));
        }
    }
    None
}

fn kind(settings: &Settings) -> SignalKind {
    match settings.signal {
        SignalType::Path => SignalKind::Path,
        SignalType::OneWay => SignalKind::OneWay,
        SignalType::Speed => SignalKind::Speed { limit: settings.limit, range: settings.spacing },
    }
}

fn guarded(plan: &mut Plan<'_>, spot: Spot, heading: Heading) -> Option<Joint> {
    let spot = plan.before.off_platform(spot);
    let node = plan.cut(spot)?;
    plan.site().joint(node, spot.heading.along(heading))
}

fn row(from: Spot, to: Spot, cx: &ToolContext<'_>, plan: &mut Plan<'_>) -> Option<()> {
    let Some(ways) = way_between(cx.site, from, to) else {
        return plan.refuse(format!("no way there is found within {MOST_PIECES} pieces"));
    };
    let (spacing, kind) = (cx.settings.spacing_metres(), kind(cx.settings));
    let (mut due, mut placed) = (0.0, 0);
    for (place, way) in ways.iter().enumerate() {
        let whole = cx.site.curve(way.piece)?;
        let whole: Curve = if way.backward { whole.part(1.0..0.0) } else { whole };
        let start = if place == 0 { whole.nearest(from.at) } else { 0.0 };
        let end = if place + 1 == ways.len() { whole.nearest(to.at) } else { 1.0 };
        let part = whole.part(start..end);
        let (length, ruler) = (part.metres(), part.ruler());
        while due <= length && placed < MOST_SIGNALS {
            let at = part.point(ruler(due / length.max(EXACT)));
            let spot = cx.site.spot_on(way.piece, at, SNAP_METRES)?;
            let guards = guarded(plan, spot, whole.heading(whole.nearest(at)))?;
            if plan.site().users::<Signal>(guards.node).iter().all(|(_, it)| it.guards != guards) {
                plan.add(Signal::new(guards, kind));
            }
            (due, placed) = (due + spacing, placed + 1);
        }
        if due <= length {
            plan.remark = Some(Ok(format!("a row ends after {MOST_SIGNALS} signals")));
            break;
        }
        due -= length;
    }
    Some(())
}

impl Tool for Signals {
    fn handle(&mut self, event: Event, cx: &ToolContext<'_>) -> Reply {
        match event {
            Event::Press => self.from = cx.spot().map(|spot| (cx.pointer.at, spot.at)),
            Event::Turn(_) => self.is_flipped ^= true,
            _ => {}
        }
        Reply::confirm_if(event == Event::Release)
    }

    fn plan(&self, cx: &ToolContext<'_>, plan: &mut Plan<'_>) -> Option<()> {
        let spot = cx.spot()?;
        if let Some((_, from)) = self.from.filter(|(pressed, _)| cx.has_left(*pressed)) {
            return row(cx.site.spot(from, EXACT)?, spot, cx, plan);
        }
        // A signal stands on the driver's right.
        let is_right = spot.heading.offset(spot.at, cx.pointer.at).1 >= 0.0;
        let heading =
            if is_right != self.is_flipped { spot.heading } else { spot.heading.reversed() };
        let guards = guarded(plan, spot, heading)?;
        plan.add(Signal::new(guards, kind(cx.settings)));
        Some(())
    }

    fn let_go(&mut self) {
        self.from = None;
    }

    fn is_busy(&self) -> bool {
        self.from.is_some()
    }

    fn hint(&self) -> &'static str {
        "Click beside the track, on the driver's right (R flips). Drag along it for a row."
    }
}
