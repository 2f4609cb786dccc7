//! The loop template: a second track beside the line, with a signal at each way out of both.

use sim_deterministic::design::{DirectedTrack, Joint, SignalKind};

use super::{Event, Reply, TRACK_SPACING_METRES, Tool, ToolContext};
use crate::geometry::millimetres;
use crate::plan::Plan;
use crate::signalling::{self, runs_along};
use crate::trail::{Trail, across};

/// The length of the points at each end.
const POINTS_METRES: f64 = 80.0;
/// A loop is this much longer than a platform at each end.
const MARGIN_METRES: f64 = 10.0;
const SNAP_METRES: f64 = 2.0;

#[derive(Default)]
pub(super) struct PassingLoop {
    is_flipped: bool,
}

impl Tool for PassingLoop {
    fn handle(&mut self, event: Event, _: &ToolContext<'_>) -> Reply {
        self.is_flipped ^= matches!(event, Event::Turn(_));
        Reply::confirm_if(event == Event::Release)
    }

    fn plan(&self, cx: &ToolContext<'_>, plan: &mut Plan<'_>) -> Option<()> {
        let (site, spot) = (cx.site, cx.spot()?);
        // A loop at a platform goes round all of that.
        let platform = site.platform_on(spot.piece).and_then(|it| Trail::of_platform(site, it.1));
        let (middle, inner) =
            platform.as_ref().map_or((spot.at, cx.settings.platform_metres()), |it| {
                (it.place(it.metres() / 2.0).0, it.metres())
            });
        let length = inner + 2.0 * (MARGIN_METRES + POINTS_METRES);
        let core =
            platform.clone().or_else(|| Trail::of(site, DirectedTrack::forward(spot.piece)))?;
        let line = core.widened(site, length, |it| site.is_plain_like(it, spot.piece));
        let (part, middle) = (line.centred(line.along(middle), length), line.along(middle));
        let is_off_centre = (part.start.midpoint(part.end) - middle).abs() > MARGIN_METRES / 2.0;
        if line.metres() < length || platform.is_some() && is_off_centre {
            let length = plan.units.length(length);
            return plan.refuse(format!(
                "a loop here needs {length} of line on one level, with no points or other platform"
            ));
        }
        let (one_way, (at, heading)) = (runs_along(site, &line), line.place(middle));
        // Beside double track there is room only on the outside.
        let is_right =
            site.twin(spot).map_or(self.is_flipped, |twin| heading.offset(at, twin.at).1 < 0.0);
        let right = if is_right { TRACK_SPACING_METRES } else { -TRACK_SPACING_METRES };

        let ends = [part.start, part.end].map(|along| line.cut(plan, along, SNAP_METRES));
        let main =
            line.cut_out(plan, part.start + POINTS_METRES..part.end - POINTS_METRES, SNAP_METRES)?;
        let mut nodes = vec![(ends[0]?.node, plan.site().leaving(ends[0]?)?)];
        for (_, joint) in main.joints() {
            let (site, node) = (plan.site(), joint.node);
            let (at, heading, height) =
                (site.place(node)?, site.leaving(joint)?, site.height(node)?);
            nodes.push((
                plan.node(heading.step(at, 0.0, right), heading, millimetres(height)),
                heading,
            ));
        }
        nodes.push((ends[1]?.node, plan.site().leaving(ends[1]?)?));
        let settings = cx.settings.like(site.get(spot.piece)?);
        for &ends in nodes.array_windows() {
            plan.lay(ends, &settings)?;
        }
        plan.is_graded = true;
        plan.remark = Some(Ok(format!("Loop for trains of {}", plan.units.length(main.metres()))));
        if !cx.settings.lays_signals {
            return Some(());
        }
        // No train is to wait on the points.
        for points in [part.start..part.start + POINTS_METRES, part.end - POINTS_METRES..part.end] {
            let points = line.cut_out(plan, points, SNAP_METRES)?;
            signalling::clear(plan, &points);
        }
        let [first, last] =
            [1, nodes.len() - 2].map(|it| plan.site().joint(nodes[it].0, nodes[it].1));
        let ahead: [Joint; 2] = [across(main.last().ends[1]), last?];
        let back = [main.first().ends[0], first?].map(across);
        let (exits, kind) = match one_way {
            Some(is_along) => (if is_along { ahead } else { back }.to_vec(), SignalKind::OneWay),
            None => ([ahead, back].concat(), SignalKind::Path),
        };
        exits.into_iter().for_each(|exit| plan.signal(exit, kind));
        Some(())
    }

    fn hint(&self) -> &'static str {
        "Click track or a platform for a loop beside it, where trains can pass. R changes its side."
    }
}
